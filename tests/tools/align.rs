//! Alignment finds a known transform, or says that there is none to find.

use std::sync::Arc;

use nearwalk::checks::inputs::gaussian;
use nearwalk::compute::Run;
use nearwalk::compute::search::Index;
use nearwalk::data::{Attribute, Dataset, LasRecord, Matrix, Progress};
use nearwalk::io::{self, Output, ReadOptions, Subject};
use nearwalk::tools::Error;
use nearwalk::tools::align::{self, RigidTransform};

use crate::support::on_every_device;
use crate::support::points::{
    NOISE, Point, UTM, displaced, gap, hills, index, plus, rows, scanned, terrain,
};

fn worst(transform: RigidTransform, moved: &[Point], truth: &[Point]) -> f64 {
    moved
        .iter()
        .zip(truth)
        .map(|(&point, &truth)| gap(transform.point(point), truth))
        .fold(0.0, f64::max)
}

fn refusal(scan: &[Point], reference: &[Point], pairs: &[[u32; 2]]) -> Error {
    align::align(&index(scan), &index(reference), pairs, &Run::default()).unwrap_err()
}

#[test]
fn half_an_overlap_with_noise_and_a_change_is_aligned_in_both_precisions() {
    let (reference, mut truth) = (terrain(8000, -10.0, 1), terrain(3000, 0.0, 2));
    truth
        .iter_mut()
        .filter(|point| point[0] < 4.0 && point[1] > 2.0)
        .for_each(|point| point[2] += 0.6);
    let moved = displaced(&truth, [0.02, -0.03, 0.06], [0.4, -0.3, 0.2]);
    for origin in [UTM, [0.0; 3]] {
        let [reference, truth, moved] =
            [&reference, &truth, &moved].map(|points| displaced(points, [0.0; 3], origin));
        let [scan, target] = [&moved, &reference].map(|points| match origin {
            UTM => index(points),
            _ => Index::new(Matrix::F32(index(points).points().to_rows()).into()),
        });
        let found = on_every_device(|run| align::align(&scan, &target, &[], run).unwrap().value);
        assert!(
            worst(found.transform, &moved, &truth) < 2.0 * NOISE,
            "{}",
            worst(found.transform, &moved, &truth)
        );
        assert!(
            (0.35..0.5).contains(&found.overlap) && (NOISE..2.5 * NOISE).contains(&found.rms),
            "{found:?}"
        );
    }
}

#[test]
fn pairs_start_a_scan_that_is_far_away_and_turned() {
    let (reference, truth) = (
        displaced(&terrain(4000, -10.0, 1), [0.0; 3], UTM),
        terrain(1500, -10.0, 2),
    );
    let (moved, truth) = (
        displaced(&truth, [0.3, 0.1, 2.5], [7.0; 3]),
        displaced(&truth, [0.0; 3], UTM),
    );
    let nearest = |points: &[Point], to: Point| {
        (0..points.len())
            .min_by(|&a, &b| gap(points[a], to).total_cmp(&gap(points[b], to)))
            .unwrap() as u32
    };
    let pair = |(x, y)| [&truth, &reference].map(|points| nearest(points, plus(hills(x, y), UTM)));
    let pairs = [(-8.0, -8.0), (8.0, -6.0), (0.0, 8.0)].map(pair);
    let found = on_every_device(|run| {
        align::align(&index(&moved), &index(&reference), &pairs, run)
            .unwrap()
            .value
    });
    assert!(worst(found.transform, &moved, &truth) < 2.0 * NOISE);

    let message = |pairs: &[[u32; 2]]| refusal(&moved, &reference, pairs).to_string();
    assert!(message(&pairs[..2]).contains("three or more"));
    assert!(message(&[pairs[0], pairs[1], pairs[0]]).contains("along one line"));
    assert!(
        message(&[pairs[0], pairs[1], [1500, 0]]).contains("the scan has no finite point 1500")
    );
    assert!(
        message(&[pairs[0], pairs[1], [pairs[2][0], pair((8.0, 0.0))[1]]])
            .contains("lie differently")
    );
}

#[test]
fn shapes_that_slide_are_refused() {
    let shapes: [fn(f64, f64) -> Point; 4] = [
        |x, y| [x, y, 0.0],
        |x, y| [x, y, (0.7 * x).sin()],
        |x, y| [3.0 * (0.3 * x).cos(), 3.0 * (0.3 * x).sin(), y],
        |x, y| [x, y, (400.0 - x * x - y * y).sqrt()],
    ];
    for shape in shapes {
        let scan = displaced(&scanned(1200, -10.0, 1, shape), [0.0; 3], [0.1, 0.2, 0.05]);
        assert_eq!(
            refusal(&scan, &scanned(2500, -10.0, 2, shape), &[]),
            Error::Slides
        );
    }
    let line = Vec::from_iter((0..50).map(|step| [f64::from(step), 0.0, 0.0]));
    assert_eq!(refusal(&line, &line, &[]), Error::Slides);
}

#[test]
fn clouds_that_share_no_surface_are_refused() {
    let reference = terrain(2500, -10.0, 1);
    // These hills nearly repeat.
    let beside = refusal(&terrain(1000, 11.0, 2), &reference, &[]);
    assert!(matches!(beside, Error::NoFit | Error::Ambiguous));
    let other = scanned(1200, -10.0, 2, |x, y| {
        [x, y, (0.45 * x + 0.3 * y).sin() * (0.8 * y).cos()]
    });
    assert_eq!(refusal(&other, &reference, &[]), Error::NoFit);
    assert_eq!(refusal(&[], &reference, &[]), Error::Empty("the scan"));
}

#[test]
fn a_moved_cloud_keeps_its_normals_its_digits_and_its_las_grid() {
    let quarter_turn = RigidTransform([
        [0.0, -1.0, 0.0, UTM[0]],
        [1.0, 0.0, 0.0, UTM[1]],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]);
    let mut scan = Dataset::cloud(Matrix::new(vec![0.125f32, 0.0, 0.0, 4.0, 8.0, 1.0], 3));
    for (name, value) in [
        ("normal_x", 1.0f32),
        ("normal_y", 0.0),
        ("normal_z", 0.0),
        ("intensity", 7.0),
    ] {
        scan.attributes.push(Attribute::new(name, vec![value; 2]));
    }
    let folder = tempfile::tempdir().unwrap();
    let through_las = |dataset: &Dataset| {
        let (path, progress) = (folder.path().join("scan.las"), Progress::default());
        io::write_dataset(
            &Output::new(&path, Subject::Dataset, []).unwrap(),
            dataset,
            &progress,
        )
        .unwrap();
        io::read(&path, &ReadOptions::default(), &progress).unwrap()
    };
    let mut reference = through_las(&scan);
    let system = LasRecord {
        reserved: [0; 2],
        owner: *b"LASF_Projection\0",
        number: 2112,
        description: [0; 32],
        data: b"PROJCS[]".to_vec(),
    };
    Arc::make_mut(reference.provenance.las.as_mut().unwrap())
        .before
        .push(system);
    for scan in [through_las(&scan), scan.clone()] {
        let moved = through_las(&align::moved(&scan, quarter_turn, &reference));
        assert!(
            gap(
                moved.positions.as_ref().unwrap().position(0),
                [UTM[0], UTM[1] + 0.125, 0.0]
            ) < 1e-8
        );
        let values = ["normal_x", "normal_y", "intensity"]
            .map(|name| moved.attribute(name).unwrap().values.number(1));
        assert_eq!(values, [0.0, 1.0, 7.0]);
        assert_eq!(moved.provenance.crs(), reference.provenance.crs());
    }

    // On a reference that names no system, a scan keeps its own only while it stays in place.
    let nudge = RigidTransform([
        [1.0, 0.0, 0.0, 0.5],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]);
    for (transform, is_kept) in [(nudge, true), (quarter_turn, false)] {
        let moved = through_las(&align::moved(&reference, transform, &scan));
        assert_eq!(moved.provenance.crs().is_some(), is_kept);
    }
}

#[test]
fn a_pose_that_fits_only_the_ground_is_refused() {
    // The two clouds share the mounds on one diagonal, and only the scan has the rest.
    let mounds = |is_there: fn([f64; 2]) -> bool| {
        move |x: f64, y: f64| {
            let [a, b] = [x, y].map(|value| (value / 5.0).floor() * 5.0 + 2.5);
            [
                x,
                y,
                if is_there([a, b]) {
                    (1.5 - (x - a).hypot(y - b)).max(0.0)
                } else {
                    0.0
                },
            ]
        }
    };
    let reference = scanned(8000, -10.0, 1, mounds(|[a, b]| a == b && a.abs() > 5.0));
    assert_eq!(
        refusal(&scanned(4000, -10.0, 2, mounds(|_| true)), &reference, &[]),
        Error::NoFit
    );
}

#[test]
fn noise_as_large_as_the_spacing_neither_hides_a_shape_nor_passes_for_one() {
    let rough = |points: Vec<Point>, seed| {
        let noise = rows(&gaussian::<f64>(points.len(), 3, seed));
        Vec::from_iter(
            points
                .into_iter()
                .zip(noise)
                .map(|(point, noise)| plus(point, noise.map(|part| 0.2 * part))),
        )
    };
    let (reference, truth) = (
        rough(terrain(8000, -10.0, 1), 3),
        rough(terrain(3000, -10.0, 2), 4),
    );
    let moved = displaced(&truth, [0.02, -0.03, 0.06], [0.4, -0.3, 0.2]);
    let found = align::align(&index(&moved), &index(&reference), &[], &Run::default())
        .unwrap()
        .value;
    assert!(
        worst(found.transform, &moved, &truth) < 0.1,
        "{}",
        worst(found.transform, &moved, &truth)
    );

    let [a, b] = [1, 2].map(|seed| {
        rough(
            scanned(4000, -10.0, seed, |x, y| [x / 2.0, y / 2.0, 0.0]),
            seed + 2,
        )
    });
    assert_eq!(refusal(&a, &b, &[]), Error::Slides);
    let [a, b] = [1, 2].map(|seed| rows(&gaussian::<f64>(1500, 3, seed)));
    assert_eq!(refusal(&a, &b, &[]), Error::Slides);
}
