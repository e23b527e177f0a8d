//! The kinds of job.

use std::path::PathBuf;

use crate::scene::LayerId;
use crate::tools::Tool;

/// A kind of job. One of each kind runs at a time, and a new request replaces any that is waiting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Task {
    WarmUp,
    Open(PathBuf),
    OpenSample,
    OpenScene,
    Save,
    Export(PathBuf),
    Layout(LayerId),
    DeadEnds(LayerId),
    Features(LayerId),
    Find,
    Matches,
    /// Builds an index before any search has asked for it.
    Index(LayerId),
    Neighbours,
    Pair,
    DistanceColours,
    Graph(LayerId),
    Assign,
    Sample(LayerId),
    Walks,
    Study,
    Train(LayerId),
    Tool(&'static Tool, LayerId),
    /// Makes a layer without the rows that a tool marked.
    RemoveMarked(LayerId),
    Marks,
    Cylinder,
    Region,
    Section,
    Merge,
    Filter(LayerId),
    Table,
    /// Of a streamed layer: reading all of it, reading what is in view, showing both, and making sure
    /// of the selection's neighbours.
    Overview(LayerId),
    Detail(LayerId),
    Show(LayerId),
    Check(LayerId),
}

impl Task {
    /// Whether it goes on when the scene is replaced or an edit is undone, since it brings nothing
    /// into the scene.
    pub(crate) fn outlasts_scene(&self) -> bool {
        matches!(self, Self::WarmUp | Self::Export(_) | Self::Save)
    }

    /// Whether its result is work that a scene would save.
    pub(crate) fn makes_work(&self) -> bool {
        matches!(
            self,
            Self::Features(_)
                | Self::Graph(_)
                | Self::Assign
                | Self::Merge
                | Self::Sample(_)
                | Self::Train(_)
                | Self::Tool(..)
                | Self::RemoveMarked(_)
        )
    }

    /// The layer without which it has no purpose.
    pub(crate) fn layer(&self) -> Option<LayerId> {
        match *self {
            Self::Layout(id)
            | Self::DeadEnds(id)
            | Self::Features(id)
            | Self::Filter(id)
            | Self::Index(id)
            | Self::Overview(id)
            | Self::Detail(id)
            | Self::Show(id)
            | Self::Check(id)
            | Self::Graph(id)
            | Self::Sample(id)
            | Self::Train(id)
            | Self::Tool(_, id)
            | Self::RemoveMarked(id) => Some(id),
            _ => None,
        }
    }
}
