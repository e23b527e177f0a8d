//! Plain state: layers, the camera, the selection and the settings. Nothing here starts a job.

mod appearance;
mod assignment;

mod extent;
mod frame;
mod graphs;
mod layer;
mod notices;
mod placement;
mod playback;
mod prepare;
pub mod region;
mod results;
pub mod roles;
mod scene;
mod searcher;
mod selection;
mod settings;
mod source;
mod spaces;
mod view;

pub use appearance::{Appearance, ColourBy, SizeBy};
pub use assignment::Assignment;

pub use frame::Frame;
pub(crate) use graphs::degrees;
pub use graphs::{BuiltGraph, GraphStats, Graphs};
pub use layer::Layer;
pub use notices::{Notice, Notices};
pub use placement::{Placement, Projection};
pub(crate) use placement::{Positions, SavedLayout};
pub use playback::Playback;
pub use prepare::Labels;
pub(crate) use prepare::row_names;
pub use results::{ToolRequest, ToolResult, Training};
pub(crate) use roles::Roles;
pub use scene::Scene;
pub use searcher::Searcher;
pub use selection::{Ball, Pair, Selection, Wire};
pub use settings::{GraphKind, Settings, WalkSettings};
pub(crate) use source::{Fingerprint, Origin, Stamp, file_name, is, table_columns};
pub use source::{Reading, Source};
pub use spaces::{Space, Spaces};
pub(crate) use view::View;

pub(crate) use crate::data::{robust_range, spread_rows};
pub use crate::render::{Camera, ColourMap, LayerId, Side, Up};
