//! The scan tools: their settings, their jobs, and what they found.

use serde::{Deserialize, Serialize};

use super::Workspace;

/// Results that are neither an attribute nor a layer. They are undone and saved with the scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Findings {}

/// What the tools are set to.
#[derive(Clone, Default)]
pub struct Tools {
    pub settings: ToolSettings,
}

/// The part of [`Tools`] that is saved with a scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolSettings {}

#[derive(Clone, Debug)]
pub enum ToolChange {}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolTask {}

impl Workspace {
    pub(super) fn change_tool(&mut self, change: ToolChange) {
        match change {}
    }

    pub(super) fn repeat_tool(&mut self, task: ToolTask) {
        match task {}
    }

    /// Drops what belongs to layers that are gone.
    pub(super) fn refresh_tools(&mut self) {}
}
