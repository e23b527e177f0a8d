//! The layout's forces and motion on the CPU.
//!
//! Each node gathers its own forces, so threads share nothing. It moves with momentum, which
//! unfolds long chains and meshes quickly, and at its own speed, which drops when it overshoots and
//! recovers while it keeps its course.

use nalgebra::Vector3;

use super::springs::Springs;
use super::tree::{Body, Tree};
use super::{Vector, start};
use crate::data::{Graph, parallel};

pub const MOMENTUM: f32 = 0.9;
pub const FIRST_SPEED: f32 = 0.1;

/// The layout's squared radius over the spread of its parts. At 2, gravity alone would balance
/// repulsion; at 6 it carries a third, and the springs still give the shape.
pub const ROOM: f64 = 6.0;

/// The distance that nodes keep, as a share of what each would have if all were spread evenly over
/// the layout.
pub const SPACING: f32 = 0.5;

const TASK_NODES: usize = 128;

#[derive(Clone, Copy)]
struct Node {
    mass: f32,
    velocity: Vector,
    speed: f32,
}

pub struct Simulation {
    pub springs: Springs,
    pub parts: Vec<Vec<u32>>,
    pub positions: Vec<Vector>,
    nodes: Vec<Node>,
    pub total_mass: f32,
}

impl Simulation {
    pub fn new(graph: &Graph, dim: usize, seed: u64) -> Self {
        let springs = Springs::new(graph);
        let parts = springs.parts();
        let positions = start::positions(&springs, &parts, dim, seed);
        let node = |node| Node {
            mass: springs.mass(node),
            velocity: Vector::zeros(),
            speed: FIRST_SPEED,
        };
        let nodes: Vec<_> = (0..graph.node_count() as u32).map(node).collect();
        let total_mass = nodes.iter().map(|node| f64::from(node.mass)).sum::<f64>() as f32;
        Self {
            springs,
            parts,
            positions,
            nodes,
            total_mass,
        }
    }

    /// Moves each node by at most `limit`, and returns the longest move. Both are shares of the
    /// layout's radius.
    pub fn step(&mut self, limit: f32) -> f32 {
        let radius = self.radius();
        // This balances the repulsion of everything else at the radius, so that is where loose
        // nodes end up.
        let gravity = self.total_mass / (radius * radius);
        let spacing = SPACING * radius / (self.nodes.len() as f32).sqrt();
        let Self {
            springs,
            positions,
            nodes,
            ..
        } = self;
        let bodies = positions.iter().zip(&*nodes).map(|(&position, node)| Body {
            position,
            mass: node.mass,
        });
        let tree = Tree::new(bodies.collect());

        parallel::for_each(nodes.chunks_mut(TASK_NODES).enumerate(), |(task, nodes)| {
            for (index, node) in (task * TASK_NODES..).zip(nodes) {
                let at = positions[index];
                let push = tree.push(at, spacing);
                let mut force = (push.force - at * gravity) * node.mass;
                let mut stiffness = (push.stiffness + gravity) * node.mass;
                for &(far, strength) in springs.of(index as u32) {
                    force += (positions[far as usize] - at) * strength;
                    stiffness += strength;
                }
                node.accelerate(force / stiffness, limit * radius);
            }
        });

        let mut longest = 0.0_f32;
        for (position, node) in positions.iter_mut().zip(&*nodes) {
            *position += node.velocity;
            longest = longest.max(node.velocity.norm());
        }
        longest / radius
    }

    /// The radius of a disc with room for every connected part at its present size.
    fn radius(&self) -> f32 {
        let variance = |part: &Vec<u32>| {
            let mut mass = 0.0;
            let mut moment = Vector3::zeros();
            let mut inertia = 0.0;
            for &node in part {
                let position = self.positions[node as usize].cast::<f64>();
                let weight = f64::from(self.nodes[node as usize].mass);
                mass += weight;
                moment += position * weight;
                inertia += position.norm_squared() * weight;
            }
            inertia / mass - (moment / mass).norm_squared()
        };
        ((ROOM * self.parts.iter().map(variance).sum::<f64>()) as f32 + self.total_mass).sqrt()
    }
}

impl Node {
    /// `pull` is the move that would balance the node's forces if all others stood still.
    fn accelerate(&mut self, pull: Vector, limit: f32) {
        if pull.dot(&self.velocity) < 0.0 {
            self.speed = (self.speed * 0.7).max(0.01);
            self.velocity *= 0.5;
        } else {
            self.speed = (self.speed * 1.1).min(1.0);
        }
        self.velocity = (self.velocity * MOMENTUM + pull * self.speed).cap_magnitude(limit);
    }
}
