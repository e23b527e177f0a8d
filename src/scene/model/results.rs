//! What a layer keeps of the work that was done on it, beside attributes.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Layer, LayerId};
use crate::tools::{Params, Statistics, Tool};

/// All that decides what a tool gives for a layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolRequest {
    pub params: Params,
    /// The attribute within whose values searches stay.
    pub batch: Option<String>,
    /// Of a tool of two clouds.
    pub reference: Option<LayerId>,
    /// The layer that is measured, if this one only gives the core points.
    pub scan: Option<LayerId>,
    /// Of a tool that takes edges. Without a file, they are the layer's own.
    pub edges: Option<PathBuf>,
    /// Whether such a tool searches the features, and not the positions.
    pub by_features: bool,
}

/// A tool's statistics, and what they came from. They are undone and saved with the layer.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    pub request: ToolRequest,
    pub statistics: Statistics,
    /// The layer that the tool ran on, if it made this one from that.
    pub made_from: Option<LayerId>,
}

/// A run of training, under way or ended. Clones share the losses.
#[derive(Clone)]
pub struct Training {
    pub p: f64,
    pub q: f64,
    losses: Arc<Mutex<Vec<f64>>>,
}

impl Layer {
    pub fn result(&self, tool: &Tool) -> Option<&ToolResult> {
        self.results.get(tool.name)
    }
}

impl Training {
    pub(crate) fn new(p: f64, q: f64) -> Self {
        Self {
            p,
            q,
            losses: Arc::default(),
        }
    }

    /// After each slice of walks so far.
    pub fn losses(&self) -> Vec<f64> {
        self.lock().clone()
    }

    pub(crate) fn add_loss(&self, loss: f64) {
        self.lock().push(loss);
    }

    fn lock(&self) -> MutexGuard<'_, Vec<f64>> {
        self.losses.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
