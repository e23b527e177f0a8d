//! Parts of the scene that users mark out: a clipping box, chosen points and measurements.

use serde::{Deserialize, Serialize};

use super::Workspace;

/// Undone and saved with the scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Region {}

#[derive(Clone, Debug)]
pub enum RegionChange {}

impl Workspace {
    pub(super) fn change_region(&mut self, change: RegionChange) {
        match change {}
    }

    /// Drops what belongs to layers that are gone.
    pub(super) fn refresh_region(&mut self) {}
}
