//! What the explorer shows and does. Nothing here knows of egui or wgpu.
//!
//! A [`Scene`] is plain state. A [`Workspace`] holds one and changes it in answer to [`Action`]s.

mod actions;
mod context;
#[cfg(feature = "window")]
pub mod draw;
mod error;
mod file;
mod history;
mod jobs;
mod model;
mod wording;
mod workspace;

pub use actions::{
    Action, Arrangement, Contrast, Controllers, Cut, HeatSettings, Hop, Inspection, Pairs,
    PendingTable, PreviewStep, RegionChange, Relabel, Repeatable, Setting, Setup, Studies, Study,
    StudyChange, ToolChange, Tools, Transport, ViewChange, table,
};
pub use context::KnownFiles;
pub use error::{ActionError, JobError};
pub use file::{
    Document, DocumentStep, FromScene, Leaving, Missing, SCENE_EXTENSION, is_scene, pack,
    read_active_layer, read_scene, recovery, unpack,
};
pub use history::History;
#[cfg(feature = "window")]
pub(crate) use jobs::catch_panic;
pub use jobs::{Comparison, Devices, Measurement, Measurements, RECENT_LENGTH, Recent, Task};
pub use model::*;
pub use wording::preview_question;
pub use workspace::{Activity, Workspace};
