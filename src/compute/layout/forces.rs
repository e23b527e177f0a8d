//! The constants of the layout's forces, which both devices share.
//!
//! The masses add up to 1, and gravity is a node's mass times its distance from the origin. That
//! balances the repulsion of everything else at a distance of 1, so a layout has about that radius
//! at every level. The springs' tension is set anew at each step, to what holds their share of the
//! repulsion by the virial theorem.

use std::sync::Arc;

use super::levels::Level;
use super::{LayoutSettings, Vector};

pub const MOMENTUM: f32 = 0.9;
const FIRST_SPEED: f32 = 0.1;
/// Keeps the tension finite where all springs have no length.
pub const LEAST_WORK: f64 = 1e-9;

/// How much of the repulsion within connected parts the springs hold, without [`tangle`] and with
/// it, where they would draw each community to a dot. Gravity holds the rest.
const SPRINGS_SHARES: [f32; 2] = [0.65, 0.3];
/// The distance that nodes keep, as a share of what each would have if all were spread evenly.
const SPACING: f32 = 0.4;
/// However a flat mesh is coarsened, its mean degree stays below this. A solid one has twice it.
const MESH_DEGREE: f32 = 7.0;

/// A sum of forces, and how steeply it changes with the node's position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Force {
    pub force: Vector,
    pub stiffness: f32,
}

/// What the forces of one level depend on.
#[derive(Clone, Copy)]
pub struct Forces {
    pub spacing: f32,
    /// Up to about this length a spring pulls in proportion to it, and beyond it no harder.
    pub elastic_limit: f32,
    /// What the springs' forces times their lengths must add up to, counted at both ends.
    pub load: f64,
}

/// What decides the forces at every level.
#[derive(Clone, Copy)]
pub struct Model {
    pub dim: usize,
    /// The graph's [`tangle`], unless the settings give one.
    pub tangle: f32,
    pub settings: LayoutSettings,
}

impl Forces {
    pub fn of(
        level: &Level,
        Model {
            tangle, settings, ..
        }: Model,
    ) -> Self {
        let spacing = SPACING / (level.len() as f32).sqrt();
        let [plain, tangled] = SPRINGS_SHARES;
        let usual = plain + (tangled - plain) * tangle;
        // The setting scales gravity's share against the springs'.
        let share = usual / (1.0 + (1.0 - usual) * (settings.gravity - 1.0));
        Self {
            spacing: spacing * settings.spacing,
            elastic_limit: spacing.powf(tangle),
            load: 2.0 * f64::from(share) * level.joined_pairs,
        }
    }
}

/// A node's speed only ever changes by a factor, unless it overshoots. So one that starts with none
/// never moves, which is how both devices hold it.
pub fn first_speed(node: usize, held: &[u32]) -> f32 {
    match held.binary_search(&(node as u32)) {
        Ok(_) => 0.0,
        Err(_) => FIRST_SPEED,
    }
}

/// From 0 for a graph that can be drawn with short edges, such as a tree or a mesh, to 1 for one in
/// which many must be long. Linear springs draw the first kind evenly. In the second, the long
/// ones would drag every community into the middle, so there they yield, as in LinLog (Noack, 2007).
pub fn tangle(levels: &[Arc<Level>], dim: usize) -> f32 {
    let coarse = levels.iter().skip(1);
    let degree = coarse.map(|level| level.mean_degree()).fold(0.0, f32::max);
    (degree / (MESH_DEGREE * (dim - 1) as f32) - 1.0).clamp(0.0, 1.0)
}
