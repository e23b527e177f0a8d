//! Cuts a mesh's faces into triangles, by ear clipping.

use nalgebra::Vector3;

use super::{Lists, Matrix};

/// Ear clipping takes cubic time at worst, so a face with more corners is taken to be convex.
const MOST_CONCAVE_CORNERS: usize = 512;

type Corner = (u32, Vector3<f64>);

/// The rows of each triangle. A face with a corner that is not finite has none.
pub fn triangulate(faces: &Lists, positions: &Matrix) -> Vec<[u32; 3]> {
    let mut triangles = Vec::with_capacity(faces.offsets.len());
    let mut corners = Vec::new();
    for face in faces.offsets.windows(2) {
        let rows = (face[0]..face[1])
            .map(|item| faces.items.number(item) as usize)
            .filter(|&row| row < positions.len());
        corners.clear();
        corners.extend(rows.map(|row| (row as u32, Vector3::from(positions.position(row)))));
        if corners
            .iter()
            .all(|(_, position)| position.sum().is_finite())
        {
            clip_ears(&mut corners, &mut triangles);
            triangles.extend(
                (2..corners.len()).map(|last| [0, last - 1, last].map(|corner| corners[corner].0)),
            );
        }
    }
    triangles
}

/// Takes triangles off a polygon until it is convex, and so can be a fan.
fn clip_ears(corners: &mut Vec<Corner>, triangles: &mut Vec<[u32; 3]>) {
    if !(4..=MOST_CONCAVE_CORNERS).contains(&corners.len()) {
        return;
    }
    let first = corners[0].1;
    let normal: Vector3<f64> = corners
        .windows(2)
        .map(|side| (side[0].1 - first).cross(&(side[1].1 - first)))
        .sum();
    let turn = |a: Corner, b: Corner, c: Corner| (b.1 - a.1).cross(&(c.1 - a.1)).dot(&normal);
    while corners.len() > 3 {
        let around = |corner: usize| {
            [corners.len() - 1, 0, 1].map(|step| corners[(corner + step) % corners.len()])
        };
        let is_reflex =
            |corner: &usize| matches!(around(*corner), [a, b, c] if turn(a, b, c) < 0.0);
        let reflex: Vec<_> = (0..corners.len())
            .filter(is_reflex)
            .map(|corner| corners[corner])
            .collect();
        let is_ear = |corner: &usize| {
            let [a, b, c] = around(*corner);
            let covers = |&other: &Corner| {
                other.1 != a.1
                    && other.1 != c.1
                    && [(a, b), (b, c), (c, a)]
                        .iter()
                        .all(|&(from, to)| turn(from, to, other) >= 0.0)
            };
            turn(a, b, c) > 0.0 && !reflex.iter().any(covers)
        };
        let Some(ear) = (0..corners.len())
            .find(is_ear)
            .filter(|_| !reflex.is_empty())
        else {
            return;
        };
        triangles.push(around(ear).map(|(row, _)| row));
        corners.remove(ear);
    }
}
