//! Barnes–Hut repulsion (1986) between all nodes, in n log n time: a far group pushes as one
//! body.
//!
//! Cells split at the median of their longest side, so the depth is logarithmic however the nodes
//! pile up, and the same tree serves two and three dimensions. Cells lie in depth-first order and
//! are walked without a stack.

use super::Vector;
use crate::data::parallel;

pub const LEAF_SIZE: usize = 8;

/// A cell acts as one body from this many of its radii away, which leaves forces within 2% on
/// average.
pub const FAR: f32 = 2.5;

/// The squared distance below which bodies count as being in one place.
pub const COINCIDENT: f32 = 1e-6;

/// How many times harder crowded bodies push at most. Without a limit, nodes could not slip past
/// each other.
pub const MAX_CROWDING: f32 = 16.0;

#[derive(Clone, Copy)]
pub struct Body {
    pub position: Vector,
    pub mass: f32,
}

/// What bodies do to a unit mass.
#[derive(Debug, Default, PartialEq)]
pub struct Push {
    pub force: Vector,
    /// How steeply the force from bodies that are too close changes with distance.
    pub stiffness: f32,
}

impl Push {
    /// A body pushes by 1 / distance, and much harder within `spacing`, so that nodes do not
    /// overlap.
    #[inline]
    fn add(&mut self, body: &Body, at: Vector, spacing: f32) {
        let offset = at - body.position;
        let squared = offset.norm_squared();
        // A body does not push itself, nor one that it coincides with.
        let nearness = if squared > COINCIDENT {
            1.0 / squared
        } else {
            0.0
        };
        let crowding = (spacing * spacing * nearness).powi(2).min(MAX_CROWDING);
        self.force += offset * (body.mass * nearness * (1.0 + crowding));
        self.stiffness += body.mass * nearness * 5.0 * crowding;
    }
}

#[derive(Clone, Copy)]
struct Cell {
    whole: Body,
    far_squared: f32,
    first_body: u32,
    body_count: u32,
    /// The number of cells in this subtree, itself included.
    span: u32,
}

pub struct Tree {
    bodies: Vec<Body>,
    cells: Vec<Cell>,
}

impl Tree {
    /// There must be at least one body.
    pub fn new(mut bodies: Vec<Body>) -> Self {
        Self {
            cells: build(&mut bodies, 0),
            bodies,
        }
    }

    /// The push of all bodies on a unit mass.
    pub fn push(&self, at: Vector, spacing: f32) -> Push {
        let mut total = Push::default();
        let mut next = 0;
        while let Some(cell) = self.cells.get(next) {
            if (at - cell.whole.position).norm_squared() > cell.far_squared {
                total.add(&cell.whole, at, spacing);
                next += cell.span as usize;
                continue;
            }
            if cell.span == 1 {
                for body in &self.bodies[cell.first_body as usize..][..cell.body_count as usize] {
                    total.add(body, at, spacing);
                }
            }
            next += 1;
        }
        total
    }
}

fn build(bodies: &mut [Body], first_body: usize) -> Vec<Cell> {
    let mass = bodies.iter().map(|body| f64::from(body.mass)).sum::<f64>();
    let moment = |body: &Body| (body.position * body.mass).cast::<f64>();
    let position = (bodies.iter().map(moment).sum::<nalgebra::Vector3<f64>>() / mass).cast();
    let mut radius_squared = 0.0_f32;
    let mut reach = Vector::zeros();
    for body in &*bodies {
        let offset: Vector = body.position - position;
        radius_squared = radius_squared.max(offset.norm_squared());
        reach = reach.sup(&offset.abs());
    }
    let mut cell = Cell {
        whole: Body {
            position,
            mass: mass as f32,
        },
        far_squared: FAR * FAR * radius_squared,
        first_body: first_body as u32,
        body_count: bodies.len() as u32,
        span: 1,
    };
    if bodies.len() <= LEAF_SIZE {
        return vec![cell];
    }
    let axis = reach.imax();
    let middle = bodies.len() / 2;
    bodies.select_nth_unstable_by(middle, |a, b| a.position[axis].total_cmp(&b.position[axis]));
    let (low, high) = bodies.split_at_mut(middle);
    let (low, high) = parallel::join(
        || build(low, first_body),
        || build(high, first_body + middle),
    );
    cell.span += (low.len() + high.len()) as u32;
    [&[cell][..], &low, &high].concat()
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn forces_match_the_exact_sum() {
        let mut random = SmallRng::seed_from_u64(1);
        for (count, depth, tolerance) in
            [(LEAF_SIZE, 1.0, 1e-5), (2000, 0.0, 0.02), (2000, 1.0, 0.02)]
        {
            let mut body = |index: usize| {
                let scatter = Vector::new(
                    random.random(),
                    random.random(),
                    depth * random.random::<f32>(),
                );
                let clump = Vector::x() * (index % 3) as f32;
                Body {
                    position: (clump + scatter) * 100.0,
                    mass: random.random_range(1.0..20.0),
                }
            };
            let bodies: Vec<_> = (0..count).map(&mut body).collect();
            let tree = Tree::new(bodies.clone());
            let mut error = 0.0;
            let mut size = 0.0;
            for Body { position: at, .. } in &bodies {
                let others = bodies.iter().filter(|other| other.position != *at);
                let exact: Vector = others
                    .map(|other| {
                        (at - other.position) * other.mass / (at - other.position).norm_squared()
                    })
                    .sum();
                error += (tree.push(*at, 0.0).force - exact).norm();
                size += exact.norm();
            }
            assert!(
                error < tolerance * size,
                "{count} bodies are off by {}",
                error / size
            );
        }
    }

    #[test]
    fn coincident_bodies_push_others_and_not_each_other() {
        let tree = Tree::new(vec![
            Body {
                position: Vector::x(),
                mass: 1.0
            };
            100
        ]);
        assert_eq!(tree.push(Vector::x(), 5.0), Push::default());
        assert!((tree.push(Vector::x() * 11.0, 0.0).force - Vector::x() * 10.0).norm() < 1e-3);
    }
}
