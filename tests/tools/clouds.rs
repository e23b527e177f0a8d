//! The tools that take one cloud or measure two, against plain loops.

use nearwalk::checks::inputs::gaussian;
use nearwalk::compute::search::{Batches, Index};
use nearwalk::compute::{self, Run};
use nearwalk::data::{Matrix, Values};
use nearwalk::tools::cluster::clusters;
use nearwalk::tools::compare::{self, Sides};
use nearwalk::tools::normals::{Normals, surface};
use nearwalk::tools::voxel::voxel_sample;
use nearwalk::tools::{Error, align, outliers};

use crate::support::on_every_device;
use crate::support::points::{Point, UTM, gap, index, plus, rows};

/// Around a leaf, and a task of queries.
const SIZES: [usize; 5] = [3, 31, 33, 1024, 1025];

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Each size in both precisions, with the error to expect.
fn clouds(seed: u64) -> impl Iterator<Item = (Matrix, f64)> {
    SIZES.into_iter().flat_map(move |n| {
        [
            (gaussian::<f32>(n, 3, seed), 1e-5),
            (gaussian::<f64>(n, 3, seed), 1e-12),
        ]
    })
}

fn sphere(count: usize, radius: f64) -> Vec<Point> {
    rows(&gaussian::<f64>(count, 3, 7))
        .into_iter()
        .map(|p| p.map(|x| x * radius / gap(p, [0.0; 3])))
        .collect()
}

fn sheet(side: usize, height: f64) -> Vec<Point> {
    (0..side * side)
        .map(|row| [(row % side) as f64, (row / side) as f64, height])
        .collect()
}

#[test]
fn a_comparison_matches_brute_force() {
    let reference = gaussian::<f32>(200, 3, 9);
    for (scan, error) in clouds(1) {
        let [a, b] = [&scan, &reference].map(|points| Index::new(points.clone().into()));
        let found =
            on_every_device(|run| compare::compare(&a, &b, Sides::None, run).unwrap().value);
        let nearest = |from: &Matrix, to: &Matrix| {
            let to = rows(to);
            Vec::from_iter(
                rows(from)
                    .into_iter()
                    .map(|a| to.iter().map(|&b| gap(a, b)).fold(f64::MAX, f64::min)),
            )
        };
        let (there, back, stats) = (
            nearest(&scan, &reference),
            nearest(&reference, &scan),
            found.stats,
        );
        assert!(
            there
                .iter()
                .enumerate()
                .all(|(row, wanted)| (found.distances.get(row) - wanted).abs() < error)
        );
        let rms = mean(&Vec::from_iter(there.iter().map(|gap| gap * gap))).sqrt();
        let hausdorff = there.iter().chain(&back).copied().fold(0.0, f64::max);
        let wanted = [mean(&there), rms, hausdorff, mean(&there) + mean(&back)];
        for (found, wanted) in [stats.mean, stats.rms, stats.hausdorff, stats.chamfer]
            .into_iter()
            .zip(wanted)
        {
            assert!((found - wanted).abs() < error, "{found} is not {wanted}");
        }
        let within = there.iter().filter(|&&gap| gap <= 0.4).count() as f64 / there.len() as f64;
        assert_eq!(compare::share_within(&found.distances.0, 0.4), within);
    }
}

#[test]
fn signs_follow_given_normals_or_point_outward() {
    let (reference, scan) = (
        index(&sheet(8, 0.0)),
        index(&[[2.0, 2.0, 0.5], [3.0, 3.0, -0.25], [f64::NAN; 3]]),
    );
    let signed = |scan: &Index, reference: &Index, sign| {
        on_every_device(|run| compare::compare(scan, reference, sign, run).unwrap().value)
    };
    let up = signed(&scan, &reference, Sides::Estimated(8));
    assert_eq!(
        [up.distances.get(0), up.distances.get(1), up.stats.mean],
        [0.5, -0.25, 0.375]
    );
    assert!(up.distances.get(2).is_nan() && up.stats.signed_mean == Some(0.125));
    let [zero, down] = [0.0f32, -1.0].map(|value| Values::from(vec![value; 64]));
    assert_eq!(
        signed(
            &scan,
            &reference,
            Sides::Given(Normals([&zero, &zero, &down]))
        )
        .distances
        .get(0),
        -0.5
    );

    let shells = [sphere(300, 1.2), sphere(300, 0.8)].concat();
    let found = signed(
        &index(&shells),
        &index(&sphere(2000, 1.0)),
        Sides::Estimated(12),
    );
    assert!((0..600).all(|row| (found.distances.get(row) > 0.0) == (row < 300)));
}

#[test]
fn clouds_that_are_empty_or_apart_are_not_compared() {
    let moved = |by: Point| {
        index(&Vec::from_iter(
            sheet(8, 0.0).into_iter().map(|point| plus(point, by)),
        ))
    };
    let compare = |scan: Index| {
        compare::compare(&scan, &moved([0.0; 3]), Sides::None, &Run::default()).map(drop)
    };
    assert_eq!(compare(moved([0.0, 0.0, 3.0])), Ok(()));
    assert_eq!(compare(moved([9.0, 0.0, 0.0])), Err(Error::Apart));
    assert_eq!(compare(moved([0.0, 0.0, 300.0])), Err(Error::Apart));
    assert_eq!(compare(moved([f64::NAN; 3])), Err(Error::Empty("the scan")));
    assert_eq!(compare(index(&[])), Err(Error::Empty("the scan")));
}

#[test]
fn outliers_match_brute_force() {
    for (cloud, error) in clouds(2) {
        let (points, index) = (rows(&cloud), Index::new(cloud.into()));
        let found = on_every_device(|run| outliers::spacing(&index, 5, run).unwrap().value);
        let spacing = Vec::from_iter(points.iter().map(|&a| {
            let mut gaps = Vec::from_iter(points.iter().map(|&b| gap(a, b)));
            gaps.sort_by(f64::total_cmp);
            mean(&gaps[1..points.len().min(6)])
        }));
        let middle = mean(&spacing);
        let threshold = middle
            + 1.5
                * mean(&Vec::from_iter(
                    spacing.iter().map(|x| (x - middle).powi(2)),
                ))
                .sqrt();
        assert!((found.stats.threshold(1.5) - threshold).abs() < error);
        let flags = Vec::from_iter(spacing.iter().map(|&spacing| u8::from(spacing > threshold)));
        assert_eq!(found.stats.flags(&found.of_point.0, 1.5), flags);
    }
}

#[test]
fn normals_curvature_and_density_suit_a_sphere_at_survey_coordinates() {
    let directions = sphere(3000, 1.0);
    let index = index(&Vec::from_iter(
        directions.iter().map(|&direction| plus(direction, UTM)),
    ));
    let found = on_every_device(|run| surface(&index, 16, run).unwrap().value);
    for (row, &outward) in directions.iter().enumerate() {
        let normal = found.normals.each_ref().map(|axis| axis.get(row));
        assert!(
            gap(normal, outward) < 0.15 && (gap(normal, [0.0; 3]) - 1.0).abs() < 1e-6,
            "{normal:?} {outward:?}"
        );
        assert!((1e-5..0.02).contains(&found.curvature.get(row)));
    }
    // The k-th neighbour's disc overstates the density by k / (k − 1).
    let density = mean(&Vec::from_iter((0..3000).map(|row| found.density.get(row)))) * 15.0 / 16.0;
    assert!(
        (density * 4.0 * std::f64::consts::PI / 3000.0 - 1.0).abs() < 0.03,
        "{density}"
    );
}

#[test]
fn a_point_with_no_plane_gets_nan() {
    let line = (0..4).map(|step| [f64::from(step), 2.0 * f64::from(step), 0.0]);
    let points = [
        sheet(3, 1.0),
        line.collect(),
        vec![[1.0; 3]; 3],
        sheet(1, 0.0),
        vec![[f64::INFINITY; 3]],
    ]
    .concat();
    let batches = Batches::from_ids(&[[0; 9].as_slice(), &[1; 4], &[2; 3], &[3], &[0]].concat());
    let index = Index::batched(index(&points).points().clone(), batches).unwrap();
    let found = on_every_device(|run| surface(&index, 4, run).unwrap().value);
    assert!((0..9).all(|row| found.normals[2].get(row) == 1.0 && found.curvature.get(row) < 1e-9));
    assert!(
        (9..18).all(|row| found.normals[0].get(row).is_nan() && found.curvature.get(row).is_nan())
    );
    assert!((13..18).all(|row| found.density.get(row).is_nan()) && found.fitted() == 9);
}

#[test]
fn each_voxel_keeps_the_point_nearest_to_its_centre() {
    for count in [1, 33, 1 << 14, (1 << 14) + 1] {
        let mut points = Vec::from_iter(
            rows(&gaussian::<f64>(count, 3, 3))
                .into_iter()
                .map(|point| plus(point, UTM)),
        );
        points.extend([points[0], [f64::NAN, 0.0, 0.0]]);
        let mut best = std::collections::HashMap::new();
        for (row, &point) in (0u32..).zip(&points[..=count]) {
            let cell = point.map(|x| (x / 0.5).floor());
            let candidate = (gap(point, cell.map(|step| (step + 0.5) * 0.5)), row);
            let kept = best.entry(cell.map(f64::to_bits)).or_insert(candidate);
            *kept = if candidate < *kept { candidate } else { *kept };
        }
        let mut wanted = Vec::from_iter(best.into_values().map(|(_, row)| row));
        wanted.sort_unstable();
        assert_eq!(
            on_every_device(|run| voxel_sample(&index(&points), 0.5, run).unwrap().value),
            wanted
        );
    }
    let refusal = voxel_sample(&index(&sheet(2, 0.0)), 1e-12, &Run::default()).unwrap_err();
    assert!(
        refusal
            .to_string()
            .starts_with("the voxel size must be above")
    );
}

#[test]
fn clusters_are_the_large_components_of_the_radius_graph() {
    for ((cloud, _), radius) in clouds(4).zip([0.25, 0.9].into_iter().cycle()) {
        let (points, index) = (rows(&cloud), Index::new(cloud.into()));
        let found = on_every_device(|run| clusters(&index, radius, 3, run).unwrap().value);
        let (mut groups, mut unseen) = (Vec::new(), Vec::from_iter((0..points.len()).rev()));
        while let Some(first) = unseen.pop() {
            let (mut group, mut next) = (vec![first], 0);
            while let Some(&row) = group.get(next) {
                group.extend(
                    unseen.extract_if(.., |other| gap(points[row], points[*other]) < radius),
                );
                next += 1;
            }
            groups.extend((group.len() >= 3).then_some(group));
        }
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let mut labels = vec![-1; points.len()];
        (0..)
            .zip(&groups)
            .for_each(|(label, group)| group.iter().for_each(|&row| labels[row] = label));
        assert_eq!((found.sizes.len(), found.labels), (groups.len(), labels));
    }
}

#[test]
fn a_cancelled_tool_gives_no_result() {
    let (index, run) = (index(&sheet(8, 0.0)), Run::default());
    run.progress.cancel();
    let results = [
        outliers::spacing(&index, 4, &run).map(drop),
        surface(&index, 4, &run).map(drop),
        voxel_sample(&index, 1.0, &run).map(drop),
        clusters(&index, 1.0, 1, &run).map(drop),
        compare::compare(&index, &index, Sides::None, &run).map(drop),
        align::align(&index, &index, &[], &run).map(drop),
    ];
    assert!(
        results
            .iter()
            .all(|result| matches!(result, Err(Error::Compute(compute::Error::Cancelled(_)))))
    );
}

#[test]
fn a_patch_of_no_data_heights_is_all_outliers() {
    let is_lost = |row: usize| row % 40 < 8 && row / 40 < 8;
    let height = |row| if is_lost(row) { f32::MIN } else { 0.0 };
    let values = (0..1600).flat_map(|row| [(row % 40) as f32, (row / 40) as f32, height(row)]);
    let index = Index::new(Matrix::new(values.collect::<Vec<f32>>(), 3).into());
    on_every_device(|run| {
        let found = outliers::spacing(&index, 4, run).unwrap().value;
        let flags = found.stats.flags(&found.of_point.0, 100.0);
        assert_eq!(
            flags,
            Vec::from_iter((0..1600).map(|row| u8::from(is_lost(row))))
        );
        flags
    });
}
