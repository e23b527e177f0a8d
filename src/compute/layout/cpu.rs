//! The layout's forces and motion on the CPU.
//!
//! Each node gathers its own forces, so threads share nothing. It moves with momentum, which
//! unfolds long chains and meshes quickly, and at its own speed, which drops when it overshoots and
//! recovers while it keeps its course.

use super::Vector;
use super::forces::{Force, Forces, LEAST_WORK, MOMENTUM, first_speed};
use super::levels::Level;
use super::tree::{Body, Tree};
use crate::data::parallel;

const TASK_NODES: usize = 128;

#[derive(Clone, Copy)]
struct Motion {
    velocity: Vector,
    speed: f32,
}

pub struct Simulation {
    motions: Vec<Motion>,
    /// The nodes as the last tree had them, which is nearly as the next will.
    bodies: Vec<Body>,
}

impl Simulation {
    /// The nodes start at rest.
    pub fn new(level: &Level, held: &[u32]) -> Self {
        let motion = |node| Motion {
            velocity: Vector::zeros(),
            speed: first_speed(node, held),
        };
        let body = |node: usize| Body {
            position: Vector::zeros(),
            mass: level.masses[node],
            node: node as u32,
        };
        Self {
            motions: parallel::collect(level.len(), motion),
            bodies: parallel::collect(level.len(), body),
        }
    }

    /// Moves each node by at most `limit`.
    pub fn step(&mut self, level: &Level, forces: Forces, positions: &mut [Vector], limit: f32) {
        for body in &mut self.bodies {
            body.position = positions[body.node as usize];
        }
        let pushes = Tree::new(&mut self.bodies).pushes(forces.spacing);

        let mut pulls = vec![Force::default(); level.len()];
        let works = parallel::map(pulls.chunks_mut(TASK_NODES).enumerate(), |(task, pulls)| {
            let nodes = (task * TASK_NODES..).zip(pulls);
            let works = nodes.map(|(node, sum)| pull(level, positions, node, forces, sum));
            works.map(f64::from).sum::<f64>()
        });
        let tension = (forces.load / works.iter().sum::<f64>().max(LEAST_WORK)) as f32;

        let tasks = positions
            .chunks_mut(parallel::BLOCK)
            .zip(self.motions.chunks_mut(parallel::BLOCK));
        parallel::for_each(tasks.enumerate(), |(task, (positions, motions))| {
            let nodes = (task * parallel::BLOCK..).zip(positions).zip(motions);
            for ((node, position), motion) in nodes {
                let (push, pull, mass) = (pushes[node], pulls[node], level.masses[node]);
                let force = (push.force - *position) * mass + pull.force * tension;
                let stiffness = (push.stiffness + 1.0) * mass + pull.stiffness * tension;
                motion.accelerate(force / stiffness, limit);
                *position += motion.velocity;
            }
        });
    }
}

/// Adds the pull of a node's springs to `sum`, and gives the sum of their forces times their
/// lengths.
fn pull(level: &Level, positions: &[Vector], node: usize, forces: Forces, sum: &mut Force) -> f32 {
    let mut work = 0.0;
    for spring in level.springs.of(node) {
        let offset = positions[spring.far as usize] - positions[node];
        let squared = offset.norm_squared();
        let stiffness = spring.strength / (squared + forces.elastic_limit.powi(2)).sqrt();
        sum.force += offset * stiffness;
        sum.stiffness += stiffness;
        work += squared * stiffness;
    }
    work
}

impl Motion {
    /// `balance` is the move that would balance the node's forces if all others stood still.
    fn accelerate(&mut self, balance: Vector, limit: f32) {
        if balance.dot(&self.velocity) < 0.0 {
            self.speed = (self.speed * 0.7).max(0.01);
            self.velocity *= 0.5;
        } else {
            self.speed = (self.speed * 1.1).min(1.0);
        }
        self.velocity = (self.velocity * MOMENTUM + balance * self.speed).cap_magnitude(limit);
    }
}
