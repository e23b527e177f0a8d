//! Puts points on a mesh's faces, since a design's few vertices say little of its surface.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::compute::search::Index;
use crate::data::{Matrix, concatenate_rows};
use crate::tools::support::patch::{cross, dot, minus, plus, scaled};

/// As many as the other cloud has, within these limits.
const SAMPLES: [usize; 2] = [20_000, 1_000_000];

/// The vertices, and then points spread evenly over the triangles. `None` if the vertices are about
/// as many as those would be.
pub fn sampled(vertices: &Matrix, triangles: &[[u32; 3]], others: usize) -> Option<Index> {
    let count = others.clamp(SAMPLES[0], SAMPLES[1]);
    if 2 * vertices.len() > count || vertices.dim() != 3 {
        return None;
    }
    let sides = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|row| vertices.position(row as usize));
        let (sides, normal) = ([minus(b, a), minus(c, a)], cross(minus(b, a), minus(c, a)));
        Some((a, sides, dot(normal, normal).sqrt())).filter(|it| it.2.is_normal())
    };
    let faces = Vec::from_iter(triangles.iter().filter_map(sides));
    let each = faces.iter().map(|face| face.2).sum::<f64>() / count as f64;
    let (mut random, mut points, mut due) = (SmallRng::seed_from_u64(0), Vec::new(), 0.0);
    for (corner, [a, b], area) in faces {
        due += area / each;
        while due >= 1.0 {
            let (reach, share) = (random.random::<f64>().sqrt(), random.random::<f64>());
            let offset = plus(scaled(a, 1.0 - share), scaled(b, share));
            points.extend(plus(corner, scaled(offset, reach)));
            due -= 1.0;
        }
    }
    let all = concatenate_rows(&[vertices, &Matrix::new(points, 3)]);
    Some(Index::new(all.into()))
}
