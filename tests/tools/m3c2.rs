//! M3C2, against its formula and against changes that are known.

use nalgebra::Vector3;
use nearwalk::checks::inputs::gaussian;
use nearwalk::compute::Run;
use nearwalk::data::Values;
use nearwalk::tools::Error;
use nearwalk::tools::compare::{Axes, Changes, Cylinder, Scales, m3c2};
use nearwalk::tools::normals::Normals;

use crate::support::on_every_device;
use crate::support::points::{Point, UTM, displaced, index, plus, rows, scanned, terrain};

fn by_default(scan: &[Point], reference: &[Point], axes: Axes) -> Changes {
    let (scan, reference) = (index(scan), index(reference));
    let scales = Scales::suited_to(&scan, &reference);
    on_every_device(|run| {
        m3c2(&scan, &reference, &scan, axes, scales, run)
            .unwrap()
            .value
    })
}

fn level(count: usize, left: f64, seed: u64, height: f64) -> Vec<Point> {
    scanned(count, left, seed, |x, y| [x, y, height])
}

#[test]
fn distances_and_levels_of_detection_follow_the_formula() {
    let [scan, reference, core] = [(3000, 1), (2000, 2), (300, 3)]
        .map(|(count, seed)| displaced(&rows(&gaussian::<f64>(count, 3, seed)), [0.0; 3], UTM));
    let mut axes = rows(&gaussian::<f64>(300, 3, 4));
    axes[..3].copy_from_slice(&[[0.0, 0.0, 1.0], [0.0, -1.0, 0.0], [0.0; 3]]);
    let columns =
        [0, 1, 2].map(|part| Values::from(Vec::from_iter(axes.iter().map(|axis| axis[part]))));
    let scales = Scales {
        normal_radius: 1.0,
        cylinder_radius: 0.2,
        max_distance: 1.5,
        takes_nearest_surface: false,
        registration_error: 0.01,
    };
    let found = on_every_device(|run| {
        let axes = Axes::Given(Normals(columns.each_ref()));
        m3c2(
            &index(&scan),
            &index(&reference),
            &index(&core),
            axes,
            scales,
            run,
        )
        .unwrap()
        .value
    });
    let agree = |a: f64, b: f64| (a - b).abs() < 1e-9 || (a.is_nan() && b.is_nan());
    for (row, &centre) in core.iter().enumerate() {
        let axis = Vector3::from(axes[row]).normalize();
        let [(a, a_error, a_count), (b, b_error, b_count)] = [&scan, &reference].map(|cloud| {
            let offsets = cloud
                .iter()
                .map(|&point| Vector3::from(point) - Vector3::from(centre));
            let inside =
                offsets.filter(|it| it.cross(&axis).norm() <= 0.2 && it.dot(&axis).abs() <= 1.5);
            let heights = Vec::from_iter(inside.map(|offset| offset.dot(&axis)));
            let count = heights.len() as f64;
            let mean = heights.iter().sum::<f64>() / count;
            let squares: f64 = heights.iter().map(|height| (height - mean).powi(2)).sum();
            (mean, squares / (count - 1.0) / count, count)
        });
        let lod95 = 1.96 * ((a_error + b_error).sqrt() + 0.01);
        assert!(
            agree(found.distances.get(row), a - b) && agree(found.lod95.get(row), lod95),
            "{row}"
        );
        assert_eq!(
            found.significant[row] == 1,
            a_count.min(b_count) >= 4.0 && (a - b).abs() > lod95
        );
    }
}

#[test]
fn neither_spacing_nor_missing_coverage_is_change() {
    let scan = terrain(12_000, -10.0, 1);
    let found = by_default(&scan, &terrain(5000, -3.0, 2), Axes::Fitted);
    for (row, &[x, ..]) in scan.iter().enumerate() {
        let has_data = !found.distances.get(row).is_nan();
        assert!(if has_data { x > -4.5 } else { x < -2.5 }, "{x}");
    }
    let changed = found.significant.iter().filter(|&&flag| flag == 1).count();
    assert!(found.stats.signed_mean.unwrap().abs() < 0.003 && found.stats.mean < 0.02);
    assert!(changed < scan.len() / 10, "{changed}");
}

#[test]
fn a_rise_is_positive_unless_the_normals_point_down() {
    let (scan, reference) = (level(4000, 0.0, 1, 2.0), level(4000, 0.0, 2, 0.0));
    let up = by_default(&scan, &reference, Axes::Fitted);
    assert!((0..4000).all(|row| (up.distances.get(row) - 2.0).abs() < 0.03));
    let [zero, down] = [0.0f32, -1.0].map(|value| Values::from(vec![value; 4000]));
    let guide = index(&reference);
    let found = by_default(
        &scan,
        &reference,
        Axes::FittedLike(&guide, Normals([&zero, &zero, &down])),
    );
    assert!((0..4000).all(|row| (found.distances.get(row) + up.distances.get(row)).abs() < 1e-12));
}

#[test]
fn a_second_surface_is_neither_averaged_in_nor_taken_for_a_missing_one() {
    let scan = [level(8000, 0.0, 1, 0.1), level(8000, 0.0, 2, 2.0)].concat();
    let mut floor = level(8000, 0.0, 3, 0.0);
    floor.retain(|&[x, ..]| x < 10.0);
    let found = by_default(
        &scan,
        &[floor, level(8000, 0.0, 4, 2.0)].concat(),
        Axes::Fitted,
    );
    for (row, &[x, y, _]) in scan[..8000].iter().enumerate() {
        let distance = found.distances.get(row);
        let is_right = match x {
            ..9.5 => (distance - 0.1).abs() < 0.03,
            11.0.. => distance.is_nan(),
            _ => true,
        };
        assert!(is_right, "{distance} at {x}, {y}");
    }
}

#[test]
fn clouds_that_no_cylinder_joins_are_refused() {
    let (scan, reference) = (
        index(&level(500, 0.0, 1, 2.0)),
        index(&level(500, 0.0, 2, 0.0)),
    );
    let scales = Scales {
        max_distance: 1.0,
        ..Scales::suited_to(&scan, &reference)
    };
    let found = m3c2(
        &scan,
        &reference,
        &scan,
        Axes::Fitted,
        scales,
        &Run::default(),
    );
    assert_eq!(found.map(drop), Err(Error::NoData));
}

/// A scanner's own surroundings hold whole boxes of points in every ball, and no-data heights make
/// the cylinders very long.
#[test]
fn a_look_at_every_point_agrees_among_crowds_and_wild_values() {
    let [scan, reference] = [1, 2].map(|seed| {
        let mut points = terrain(2000, -10.0, seed);
        let middle = points[0];
        let crowd = rows(&gaussian::<f64>(1200, 3, seed));
        let crowd = crowd
            .into_iter()
            .map(|[x, y, z]| [0.1 * x, 0.1 * y, 0.01 * z]);
        points.extend(crowd.map(|offset| plus(middle, offset)));
        points.extend([[0.0, 0.0, -3e38], [f64::NAN; 3]]);
        points
    });
    let found = by_default(&scan, &reference, Axes::Fitted);
    let (after, before) = (index(&scan), index(&reference));
    let scales = Scales::suited_to(&after, &before);
    let mut measured = 0;
    for row in (0..scan.len()).step_by(20) {
        let cylinder = Cylinder::around(scan[row], &after, &before, scales, &Run::default());
        let size = found.distances.get(row).abs();
        match cylinder.unwrap().filter(|cylinder| cylinder.has_data) {
            Some(Cylinder { means: [a, b], .. }) => assert_eq!(size, (a - b).abs(), "{row}"),
            None => assert!(size.is_nan(), "{row}"),
        }
        measured += usize::from(size < 0.1);
    }
    assert!(measured > 100, "{measured}");
}
