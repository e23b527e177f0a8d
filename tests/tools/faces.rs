//! Distances to a mesh, against shapes whose distances are known.

use nalgebra::Vector3;
use nearwalk::checks::inputs::gaussian;
use nearwalk::compute::Run;
use nearwalk::data::Matrix;
use nearwalk::tools::Error;
use nearwalk::tools::compare::{Comparison, to_faces};

use crate::support::on_every_device;
use crate::support::points::{Point, UTM, index, plus, rows};

/// The triangles share no vertices, as in an STL file.
fn measure(points: &[Point], triangles: &[[Point; 3]], run: &Run) -> Result<Comparison, Error> {
    let vertices = Matrix::new(triangles.as_flattened().as_flattened().to_vec(), 3);
    let faces = (0..triangles.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
    Ok(to_faces(&index(points), &vertices, &Vec::from_iter(faces), true, run)?.value)
}

fn distances(points: &[Point], triangles: &[[Point; 3]]) -> Vec<f64> {
    let found = on_every_device(|run| measure(points, triangles, run).unwrap());
    (0..points.len())
        .map(|row| found.distances.get(row))
        .collect()
}

/// In `parts` × `parts` smaller ones.
fn divided(triangle: [Point; 3], parts: usize) -> Vec<[Point; 3]> {
    let [a, b, c] = triangle.map(Vector3::from);
    let at =
        |i: usize, j: usize| (a + ((b - a) * i as f64 + (c - a) * j as f64) / parts as f64).into();
    let mut triangles = Vec::new();
    for i in 0..parts {
        for j in 0..parts - i {
            triangles.push([at(i, j), at(i + 1, j), at(i, j + 1)]);
            if i + j + 1 < parts {
                triangles.push([at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)]);
            }
        }
    }
    triangles
}

#[test]
fn a_cube_of_large_and_small_triangles_is_exact_at_survey_coordinates() {
    let mut triangles = Vec::new();
    for (side, parts) in [1, 40, 3, 1, 17, 2].into_iter().enumerate() {
        let sign = if side < 3 { 1.0 } else { -1.0 };
        let corner = |u: f64, v: f64| {
            let mut point = [sign, sign * u, v];
            point.rotate_right(side % 3);
            plus(point, UTM)
        };
        let [a, b, c, d] = [
            corner(-1.0, -1.0),
            corner(1.0, -1.0),
            corner(1.0, 1.0),
            corner(-1.0, 1.0),
        ];
        triangles.extend([divided([a, b, c], parts), divided([a, c, d], 1)].concat());
    }
    // The lattice lies exactly on faces, and on the borders between their regions.
    let lattice =
        (0..729).map(|row| [row % 9, row / 9 % 9, row / 81].map(|step| f64::from(step - 4) / 2.0));
    let points = [rows(&gaussian::<f64>(3000, 3, 1)), lattice.collect()].concat();
    let moved = Vec::from_iter(points.iter().map(|&point| plus(point, UTM)));
    for (point, found) in points.iter().zip(distances(&moved, &triangles)) {
        let beyond = Vector3::from(*point).abs().add_scalar(-1.0);
        let wanted = beyond.sup(&Vector3::zeros()).norm() + beyond.max().min(0.0);
        assert!(
            (found - wanted).abs() < 1e-8,
            "{point:?}: {found}, {wanted}"
        );
    }
}

#[test]
fn signs_are_right_at_sharp_edges_and_corners() {
    let [a, b, c, tip] = [[0.0; 3], [1.0, 0.0, 0.0], [0.1, 0.3, 0.0], [0.2, 0.1, 3.0]];
    let sides = [[a, c, b], [a, b, tip], [b, c, tip], [c, a, tip]];
    // The sides meet at T-junctions, and a fan at the tip would outvote the others if unweighted.
    let along = |step: usize| [step as f64 / 50.0, 0.0, 0.0];
    let mut triangles = Vec::from_iter((0..50).map(|step| [along(step), along(step + 1), tip]));
    triangles.extend(
        [
            divided(sides[0], 1),
            divided(sides[2], 7),
            divided(sides[3], 3),
        ]
        .concat(),
    );
    let points = Vec::from_iter(
        rows(&gaussian::<f64>(6000, 3, 2))
            .into_iter()
            .map(|[x, y, z]| [0.3 + 0.5 * x, 0.1 + 0.3 * y, 1.5 + 2.0 * z]),
    );
    let is_inside = |point: Point| {
        sides.iter().all(|side| {
            let [a, b, c] = side.map(Vector3::from);
            (b - a).cross(&(c - a)).dot(&(Vector3::from(point) - a)) < 0.0
        })
    };
    assert!(points.iter().filter(|&&point| is_inside(point)).count() > 30);
    // Turned inside out, every convex edge is a concave one.
    let reversed = Vec::from_iter(triangles.iter().map(|&[a, b, c]| [a, c, b]));
    let (outward, inward) = (
        distances(&points, &triangles),
        distances(&points, &reversed),
    );
    for (row, &point) in points.iter().enumerate() {
        assert_eq!(outward[row] < 0.0, is_inside(point), "{point:?}");
        assert!((outward[row] + inward[row]).abs() < 1e-12, "{point:?}");
    }
}

#[test]
fn faces_without_area_take_no_part() {
    let point = [0.25, 0.25, 0.5];
    let useless = [
        [point; 3],
        [[0.0, 0.0, 0.4], [0.1, 0.1, 0.4], [0.7, 0.7, 0.4]],
        [point, [1.0; 3], [f64::NAN; 3]],
    ];
    let run = Run::default();
    assert_eq!(measure(&[point], &useless, &run), Err(Error::NoFaces));
    assert_eq!(measure(&[point], &[], &run), Err(Error::NoFaces));
    let floor = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let found = distances(&[point, [f64::NAN; 3]], &[&useless[..], &[floor]].concat());
    assert!(found[0] == 0.5 && found[1].is_nan());

    let scan = index(&floor);
    let found = to_faces(&scan, scan.points(), &[[0, 1, 3]], false, &run);
    assert_eq!(
        found.map(drop),
        Err(Error::UnknownVertex {
            vertex: 3,
            count: 3
        })
    );
}
