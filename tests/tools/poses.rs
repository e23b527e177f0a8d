//! Alignment finds a pose from any start, and refuses where there is not exactly one.

use nearwalk::checks::inputs::gaussian;
use nearwalk::compute::Run;
use nearwalk::tools::Error;
use nearwalk::tools::align::{self, Alignment, RigidTransform};

use crate::support::on_every_device;
use crate::support::points::{NOISE, Point, UTM, displaced, gap, index, rows, scanned};

const TURNS: [Point; 3] = [[2.0, -1.0, 0.5], [0.0, 0.0, 3.0], [-0.4, 1.3, 0.9]];

/// Ground that never repeats, and is other ground for each seed.
fn ground(seed: u64) -> impl Fn(f64, f64) -> Point + Copy {
    let waves: [Point; 12] = rows(&gaussian::<f64>(12, 3, seed)).try_into().unwrap();
    move |x, y| {
        let wave = |[a, b, phase]: &Point| 0.3 * (0.4 * (a * x + b * y) + 3.0 * phase).sin();
        [x, y, waves.iter().map(wave).sum()]
    }
}

fn aligned(scan: &[Point], reference: &[Point], run: &Run) -> Result<Alignment, Error> {
    Ok(align::align(&index(scan), &index(reference), &[], run)?.value)
}

fn assert_lands(found: Alignment, scan: &[Point], truth: &[Point], tolerance: f64) {
    let gaps = scan.iter().zip(truth);
    let gaps = gaps.map(|(&point, &truth)| gap(found.transform.point(point), truth));
    let worst = gaps.fold(0.0, f64::max);
    assert!(worst < tolerance, "off by {worst}: {found:?}");
}

#[test]
fn half_an_overlap_is_found_from_any_pose() {
    for (seed, turn) in (1..).zip(TURNS) {
        let placed =
            |count, left, draw| displaced(&scanned(count, left, draw, ground(seed)), [0.0; 3], UTM);
        let (truth, reference) = (placed(3000, 0.0, 1), placed(4000, -10.0, 2));
        let scan = displaced(&truth, turn, [40.0; 3]);
        let found = on_every_device(|run| aligned(&scan, &reference, run).unwrap());
        assert_lands(found, &scan, &truth, 4.0 * NOISE);
    }
}

#[test]
fn a_crowd_of_points_at_the_scanner_does_not_outweigh_the_rest() {
    // Most points lie on a patch too small to fix a pose, which each scan has in another place.
    let uneven = |at: f64, seed| {
        let crowd = scanned(12_000, -10.0, seed, |x, y| {
            ground(4)(at + x / 50.0, y / 50.0)
        });
        [crowd, scanned(3000, -10.0, seed + 1, ground(4))].concat()
    };
    let (truth, reference) = (uneven(-4.0, 1), uneven(5.0, 3));
    let scan = displaced(&truth, TURNS[0], [0.0; 3]);
    let found = aligned(&scan, &reference, &Run::default()).unwrap();
    assert_lands(found, &scan, &truth, 4.0 * NOISE);
}

#[test]
fn a_large_part_that_has_risen_does_not_tilt_the_fit() {
    let mut truth = scanned(5000, -10.0, 1, ground(5));
    for point in truth.iter_mut().filter(|[x, y, _]| *x < 4.0 && *y > 2.0) {
        point[2] += 0.4;
    }
    let scan = displaced(&truth, [0.01, 0.0, 0.02], [0.1; 3]);
    let found = aligned(&scan, &scanned(8000, -10.0, 2, ground(5)), &Run::default()).unwrap();
    assert_lands(found, &scan, &truth, 3.0 * NOISE);
}

#[test]
fn a_symmetric_shape_is_refused_unless_it_lies_in_place() {
    let twofold = |x: f64, y: f64| [x, y, ground(6)(x, y)[2] + ground(6)(-x, -y)[2]];
    let [truth, reference] = [1, 2].map(|seed| scanned(3000, -10.0, seed, twofold));
    // The second turn leaves it close to the other pose that fits, though not in place.
    for turn in [TURNS[0], [0.0, 0.0, 2.6]] {
        let scan = displaced(&truth, turn, [0.0; 3]);
        assert_eq!(
            aligned(&scan, &reference, &Run::default()),
            Err(Error::Ambiguous)
        );
    }
    let scan = displaced(&truth, [0.0, 0.02, 0.05], [0.3; 3]);
    let found = aligned(&scan, &reference, &Run::default()).unwrap();
    assert_lands(found, &scan, &truth, 4.0 * NOISE);
}

#[test]
fn other_ground_a_mirror_image_and_a_plane_are_refused_from_afar() {
    let reference = scanned(1500, -10.0, 1, ground(7));
    let mirrored = |x: f64, y: f64| [x, y, ground(7)(-x, y)[2]];
    let refusal = |scan: Vec<Point>, reference: &[Point]| {
        aligned(&displaced(&scan, TURNS[2], UTM), reference, &Run::default()).unwrap_err()
    };
    assert_eq!(
        refusal(scanned(1500, -10.0, 2, ground(8)), &reference),
        Error::NoFit
    );
    assert_eq!(
        refusal(scanned(1500, -10.0, 2, mirrored), &reference),
        Error::NoFit
    );
    let plane = |seed| scanned(1500, -10.0, seed, |x, y| [x, y, 0.0]);
    assert_eq!(refusal(plane(1), &plane(2)), Error::Slides);
    for few in [vec![[1.0; 3]], vec![[1.0; 3]; 40], reference[..4].to_vec()] {
        assert!(!matches!(refusal(few, &reference), Error::Compute(_)));
    }
}

#[test]
fn a_matrix_is_read_from_text_unless_it_is_not_rigid() {
    let turn: RigidTransform = "[[0, -1, 0, 5e5], [1, 0, 0, 0.25], [0, 0, 1, -2]]"
        .parse()
        .unwrap();
    assert_eq!(turn.point([1.0, 0.0, 0.0]), [5e5, 1.25, -2.0]);
    assert_eq!(turn.to_string().parse(), Ok(turn));
    for (text, cause) in [
        ("1 0 0 0 1 0 0 0 1", "there are 9"),
        ("1 0 0 0  0 1 0 0  0 0 1 x", "\"x\" is not a number"),
        ("1 0 0 0  0 1 0 0  0 0 1 nan", "finite"),
        ("1 0 0 0  0 1 0 0  0 0 1 0  5 6 7 1", "by columns"),
        ("2 0 0 0  0 2 0 0  0 0 2 0", "scales"),
        ("0 1 0 0  1 0 0 0  0 0 1 0", "mirrors"),
    ] {
        let message = text.parse::<RigidTransform>().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
