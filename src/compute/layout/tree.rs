//! Barnes–Hut repulsion (1986) between all nodes, in n log n time: a far group pushes as one
//! body.
//!
//! Cells split at the median of their longest side, so the depth is logarithmic however the nodes
//! pile up, and the same tree serves two and three dimensions. Cells lie in depth-first order and
//! are walked without a stack. A run of neighbouring bodies walks them together, in SIMD lanes.

use std::array::from_fn;

use super::Vector;
use super::forces::Force;
use crate::compute::host::with_simd;
use crate::data::parallel;

pub const LEAF_SIZE: usize = 8;

/// A cell acts as one body from this many of its radii away, which leaves forces within 2% on
/// average.
pub const FAR: f32 = 2.0;

/// The squared distance below which bodies count as being in one place.
pub const COINCIDENT: f32 = 1e-14;

/// How many times harder crowded bodies push at most. Without a limit, nodes could not slip past
/// each other.
pub const MAX_CROWDING: f32 = 16.0;

/// The bodies that walk the tree together. Splits fall between such runs.
const LANES: usize = 32;
const TASK_BODIES: usize = 32 * LANES;

#[derive(Clone, Copy)]
pub struct Body {
    pub position: Vector,
    pub mass: f32,
    pub node: u32,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    centre: Vector,
    mass: f32,
    far_squared: f32,
    first_body: u32,
    body_count: u32,
}

pub struct Tree<'a> {
    bodies: &'a [Body],
    cells: Vec<Cell>,
}

impl<'a> Tree<'a> {
    /// Reorders the bodies. There must be at least one.
    pub fn new(bodies: &'a mut [Body]) -> Self {
        let mut cells = vec![Cell::default(); cell_count(bodies.len())];
        build(bodies, 0, &mut cells);
        Self { bodies, cells }
    }

    /// By node, what all bodies do to a unit mass in its place.
    pub fn pushes(&self, spacing: f32) -> Vec<Force> {
        let tasks = parallel::map(self.bodies.chunks(TASK_BODIES), |bodies| {
            let mut pushes = Vec::with_capacity(bodies.len());
            let mut sources = Vec::new();
            for run in bodies.chunks(LANES) {
                self.list_sources(run, &mut sources);
                let of_run = with_simd(
                    #[inline(always)]
                    || push(run, &sources, spacing),
                );
                pushes.extend_from_slice(&of_run[..run.len()]);
            }
            pushes
        });
        let mut by_node = vec![Force::default(); self.bodies.len()];
        for (body, &push) in self.bodies.iter().zip(tasks.iter().flatten()) {
            by_node[body.node as usize] = push;
        }
        by_node
    }

    /// The cells that are far from all of a run, and the bodies that are in none of those.
    fn list_sources(&self, run: &[Body], sources: &mut Vec<(Vector, f32)>) {
        let [low, high] = bounds(run);
        sources.clear();
        let mut next = 0;
        while let Some(cell) = self.cells.get(next) {
            let count = cell.body_count as usize;
            let nearest = cell.centre.sup(&low).inf(&high);
            if (nearest - cell.centre).norm_squared() > cell.far_squared {
                sources.push((cell.centre, cell.mass));
                next += cell_count(count);
                continue;
            }
            if count <= LEAF_SIZE {
                let bodies = &self.bodies[cell.first_body as usize..][..count];
                sources.extend(bodies.iter().map(|body| (body.position, body.mass)));
            }
            next += 1;
        }
    }
}

/// A source pushes by its mass over its distance, and much harder within `spacing`, so that nodes
/// do not overlap.
#[inline(always)]
fn push(run: &[Body], sources: &[(Vector, f32)], spacing: f32) -> [Force; LANES] {
    let at: [[f32; LANES]; 3] =
        from_fn(|axis| from_fn(|lane| run[lane.min(run.len() - 1)].position[axis]));
    let mut forces = [[0.0; LANES]; 3];
    let mut stiffnesses = [0.0; LANES];
    for &(source, mass) in sources {
        for lane in 0..LANES {
            let x = at[0][lane] - source.x;
            let y = at[1][lane] - source.y;
            let z = at[2][lane] - source.z;
            let squared = x * x + y * y + z * z;
            // A body does not push itself, nor one that it coincides with.
            let nearness = if squared > COINCIDENT {
                1.0 / squared
            } else {
                0.0
            };
            let closeness = spacing * spacing * nearness;
            let strength = mass * nearness;
            let crowding = strength * (closeness * closeness).min(MAX_CROWDING);
            forces[0][lane] += x * (strength + crowding);
            forces[1][lane] += y * (strength + crowding);
            forces[2][lane] += z * (strength + crowding);
            stiffnesses[lane] += crowding;
        }
    }
    from_fn(|lane| Force {
        force: Vector::from_fn(|axis, _| forces[axis][lane]),
        stiffness: 5.0 * stiffnesses[lane],
    })
}

/// The cells over so many bodies. Every leaf but the last is full.
fn cell_count(bodies: usize) -> usize {
    2 * bodies.div_ceil(LEAF_SIZE) - 1
}

fn bounds(bodies: &[Body]) -> [Vector; 2] {
    let include =
        |[low, high]: [Vector; 2], body: &Body| [low.inf(&body.position), high.sup(&body.position)];
    bodies.iter().fold([bodies[0].position; 2], include)
}

fn build(bodies: &mut [Body], first_body: usize, cells: &mut [Cell]) {
    let count = bodies.len();
    let [low, high] = bounds(bodies);
    let (cell, below) = cells.split_first_mut().expect("the bodies have a cell");
    let mut moment = Vector::zeros();
    if count <= LEAF_SIZE {
        for body in &*bodies {
            cell.mass += body.mass;
            moment += body.position * body.mass;
        }
    } else {
        let axis = (high - low).imax();
        let middle = (count / 2).next_multiple_of(if count > LANES { LANES } else { LEAF_SIZE });
        bodies.select_nth_unstable_by(middle, |a, b| a.position[axis].total_cmp(&b.position[axis]));
        let (left, right) = bodies.split_at_mut(middle);
        let (left_cells, right_cells) = below.split_at_mut(cell_count(middle));
        let mut build_left = || build(left, first_body, left_cells);
        let mut build_right = || build(right, first_body + middle, right_cells);
        if count > TASK_BODIES {
            parallel::join(build_left, build_right);
        } else {
            build_left();
            build_right();
        }
        for half in [left_cells[0], right_cells[0]] {
            cell.mass += half.mass;
            moment += half.centre * half.mass;
        }
    }
    cell.centre = moment / cell.mass;
    let to_corner = (high - cell.centre).sup(&(cell.centre - low));
    cell.far_squared = FAR * FAR * to_corner.norm_squared();
    cell.first_body = first_body as u32;
    cell.body_count = count as u32;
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
                    node: index as u32,
                }
            };
            let bodies: Vec<_> = (0..count).map(&mut body).collect();
            let pushes = Tree::new(&mut bodies.clone()).pushes(0.0);
            let mut error = 0.0;
            let mut size = 0.0;
            for (Body { position: at, .. }, push) in bodies.iter().zip(pushes) {
                let others = bodies.iter().filter(|other| other.position != *at);
                let exact: Vector = others
                    .map(|other| {
                        (at - other.position) * other.mass / (at - other.position).norm_squared()
                    })
                    .sum();
                error += (push.force - exact).norm();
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
        let body = |node| Body {
            position: Vector::x() * if node < 100 { 1.0 } else { 11.0 },
            mass: 1.0,
            node,
        };
        let pushes = Tree::new(&mut Vec::from_iter((0..101).map(body))).pushes(0.01);
        assert!((pushes[0].force + Vector::x() * 0.1).norm() < 1e-3);
        assert!((pushes[100].force - Vector::x() * 10.0).norm() < 1e-3);
    }
}
