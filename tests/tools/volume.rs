//! Cut and fill come out as the known volumes of simple shapes.

use std::f64::consts::PI;

use nearwalk::compute::Run;
use nearwalk::data::Matrix;
use nearwalk::tools::Error;
use nearwalk::tools::volume::{Gridding, Reference, Surface, Volumes, volume};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::points::{Point, UTM, plus};

fn matrix(points: impl IntoIterator<Item = Point>) -> Matrix {
    Matrix::new(
        points
            .into_iter()
            .flat_map(|point| plus(point, UTM))
            .collect(),
        3,
    )
}

/// Places at random on a square of 40.
fn places(count: usize, seed: u64) -> impl Iterator<Item = [f64; 2]> {
    let mut random = SmallRng::seed_from_u64(seed);
    (0..count).map(move |_| [(); 2].map(|()| 40.0 * random.random::<f64>()))
}

fn lifted(places: impl Iterator<Item = [f64; 2]>, height: impl Fn(f64, f64) -> f64) -> Matrix {
    matrix(places.map(|[x, y]| [x, y, height(x, y)]))
}

fn slope(x: f64, y: f64) -> f64 {
    0.8 * x - 0.3 * y
}

/// A heap of 64π and a pit of 32π.
fn cones(x: f64, y: f64) -> f64 {
    let cone = |at: f64| (1.0 - (x - at).hypot(y - 20.0) / 8.0).max(0.0);
    3.0 * cone(10.0) - 1.5 * cone(30.0)
}

fn measure(scan: &Matrix, reference: Reference, gridding: Gridding) -> Result<Volumes, Error> {
    Ok(volume(Surface::Cloud(scan), reference, gridding, &Run::default())?.value)
}

fn between(scan: &Matrix, reference: &Matrix) -> Result<Volumes, Error> {
    measure(
        scan,
        Reference::Surface(Surface::Cloud(reference)),
        Gridding::default(),
    )
}

fn above_zero(scan: &Matrix, gridding: Gridding) -> Volumes {
    measure(scan, Reference::Level(UTM[2]), gridding).unwrap()
}

#[track_caller]
fn assert_near(found: f64, truth: f64, share: f64) {
    assert!(
        (found - truth).abs() <= share * truth,
        "{found}, not {truth}"
    );
}

#[test]
fn a_heap_and_a_pit_on_a_slope_keep_their_volumes_at_any_density() {
    // The right half is twenty times as sparse.
    let uneven = places(60_000, 1)
        .enumerate()
        .filter(|(row, [x, _])| *x < 20.0 || row % 20 == 0);
    let scan = lifted(uneven.map(|(_, place)| place), |x, y| {
        slope(x, y) + cones(x, y)
    });
    let found = between(&scan, &lifted(places(5000, 2), slope)).unwrap();
    assert_near(found.fill, 64.0 * PI, 0.003);
    assert_near(found.cut, 32.0 * PI, 0.015);
    assert_near(found.area, 1600.0, 0.025);
    let error = |row| {
        let [x, y, _] = scan.position(row);
        (found.heights.get(row) - cones(x - UTM[0], y - UTM[1])).abs()
    };
    let under = |limit| (0..scan.len()).filter(|&row| error(row) < limit).count() as f64;
    assert_near(under(f64::INFINITY), scan.len() as f64, 0.03);
    // A sliver of the reference's rim can be too thin to show its slope.
    assert_near(under(1e-4), under(f64::INFINITY), 1e-3);
    assert_eq!(under(0.06), under(f64::INFINITY));
}

#[test]
fn holes_concave_edges_and_stray_points_cover_nothing() {
    let is_scanned =
        |&[x, y]: &[f64; 2]| (x < 20.0 || y < 20.0) && (x - 10.0).hypot(y - 10.0) > 5.0;
    let strays = [[35.0, 35.0], [90.0, -40.0], [-UTM[0], -UTM[1]]];
    let scan = lifted(
        places(50_000, 1).filter(is_scanned).chain(strays),
        |_, _| 2.0,
    );
    let area = 1200.0 - 25.0 * PI;
    for cell in [None, Some(0.7)] {
        let found = above_zero(
            &scan,
            Gridding {
                cell,
                max_gap: None,
            },
        );
        assert_near(found.area, area, 0.01);
        assert_near(found.fill, 2.0 * found.area, 1e-9);
        assert_eq!(found.cut, 0.0);
    }
    // The hole is bridged, and so is a corner of the notch.
    let bridged = above_zero(
        &scan,
        Gridding {
            cell: None,
            max_gap: Some(10.5),
        },
    );
    assert_near(bridged.area, 1200.0 + 10.5 * 10.5 / 4.0, 0.01);
}

#[test]
fn a_grid_and_scan_lines_are_covered_to_their_edges() {
    for [columns, rows] in [[40, 40], [800, 20]] {
        let place = move |step: i32| {
            [
                40.0 * f64::from(step % (columns + 1)) / f64::from(columns),
                40.0 * f64::from(step / (columns + 1)) / f64::from(rows),
            ]
        };
        let scan = lifted((0..(columns + 1) * (rows + 1)).map(place), |x, _| {
            x / 4.0 - 2.5
        });
        let found = above_zero(&scan, Gridding::default());
        assert_near(found.area, 1600.0, 1e-3);
        assert_near(found.fill, 40.0 * 30.0 * 7.5 / 2.0, 1e-3);
        assert_near(found.cut, 40.0 * 10.0 * 2.5 / 2.0, 1e-3);
    }
}

#[test]
fn only_the_area_under_a_mesh_counts_and_its_highest_face() {
    let scan = lifted(places(8000, 1), |x, y| slope(x, y) + 1.0);
    let corners = [[5.0, 5.0], [35.0, 5.0], [5.0, 25.0]];
    let layer = |lift: f64| corners.map(|[x, y]| [x, y, slope(x, y) + lift]);
    let vertices = matrix([layer(0.0), layer(-9.0)].concat());
    let against = |triangles: &[[u32; 3]]| {
        measure(
            &scan,
            Reference::Surface(Surface::Mesh(&vertices, triangles)),
            Gridding::default(),
        )
    };
    let found = against(&[[3, 4, 5], [2, 1, 0], [0, 1, 3]]).unwrap();
    assert_near(found.area, 300.0, 1e-3);
    assert_near(found.fill, 300.0, 1e-3);
    assert_near(found.coverage, 300.0 / 1600.0, 0.06);
    assert_eq!(
        against(&[[0, 1, 3], [0, 0, 2]]),
        Err(Error::NoFacesFromAbove)
    );
    assert_eq!(
        against(&[[0, 1, 6]]),
        Err(Error::UnknownVertex {
            vertex: 6,
            count: 6
        })
    );
}

#[test]
fn a_large_cloud_has_fine_cells_under_a_small_design() {
    let scan = lifted(places(600_000, 1), cones);
    let pad = matrix([
        [8.0, 18.0, 0.0],
        [12.0, 18.0, 0.0],
        [12.0, 22.0, 0.0],
        [8.0, 22.0, 0.0],
    ]);
    let design = Reference::Surface(Surface::Mesh(&pad, &[[0, 1, 2], [0, 2, 3]]));
    let found = measure(&scan, design, Gridding::default()).unwrap();
    // The mean distance from the middle of a unit square is 0.382598.
    assert_near(found.fill, 16.0 * 3.0 * (1.0 - 4.0 * 0.382598 / 8.0), 1e-4);
    assert!(found.cell < Some(0.045), "{:?}", found.cell);
}

#[test]
fn clouds_with_no_area_in_common_are_refused() {
    let part =
        |is_kept: fn(f64) -> bool| lifted(places(3000, 1).filter(|[x, y]| is_kept(x + y)), slope);
    let (low, high) = (part(|sum| sum < 35.0), part(|sum| sum > 45.0));
    assert_eq!(between(&low, &high), Err(Error::NoCommonArea));
    let far = lifted(
        places(3000, 1).map(|[x, y]| [x - UTM[0], y - UTM[1]]),
        slope,
    );
    assert_eq!(between(&low, &far), Err(Error::NoCommonArea));
    let line = matrix((0..50).map(|step| [f64::from(step), 0.0, 1.0]));
    assert_eq!(between(&line, &low), Err(Error::NoArea("the scan")));
    assert_eq!(
        between(&low, &matrix([[1.0; 3]])),
        Err(Error::NoArea("the reference"))
    );
    assert_eq!(
        between(&matrix([[f64::NAN; 3]]), &low),
        Err(Error::Empty("the scan"))
    );
}
