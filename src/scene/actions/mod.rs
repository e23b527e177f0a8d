//! Everything that a user can ask for, and the controllers that carry it out.
//!
//! A file here does one job. If it needs state beyond the scene, that is a controller, which sees
//! only itself and the [`Context`]. No controller tells another to refresh: after each action, each
//! one's `sync` compares what its results depend on with what they were last made from.

mod action;
mod assign;
mod attributes;
mod command;
mod distances;
mod export;
mod features;
mod filters;
mod find;
mod graph;
mod indexer;
mod join;
mod layers;
mod layout;
mod matches;
mod neighbours;
mod open;
mod preview;
mod region;
mod relabel;
mod sample;
mod section;
mod selection;
mod settings;
pub(super) mod stream;
mod study;
mod system;
pub mod table;
mod tiles;
mod tools;
mod train;
mod view;
mod walks;

pub use action::Action;
pub use command::Repeatable;
pub(super) use export::write_file;
pub use layout::Arrangement;
pub(super) use layout::lay_out;
pub(super) use open::{open, read_file, read_sample};
pub use preview::{PendingTable, PreviewStep};
pub use region::{Cut, Hop, RegionChange};
pub use relabel::Relabel;
pub(super) use selection::{clear as clear_selection, select, select_second};
pub use settings::Setting;
pub use study::{Contrast, HeatSettings, Studies, Study, StudyChange};
pub use tools::{Inspection, Pairs, Setup, ToolChange, Tools};
pub use view::ViewChange;
pub use walks::Transport;
pub(super) use walks::{is_walking, stop as stop_walks};

use super::context::Context;
use super::error::Result;
use super::jobs::{Devices, Task};

/// The state of each job that has any.
#[derive(Default)]
pub struct Controllers {
    pub previews: preview::Previews,
    pub neighbours: neighbours::NeighbourSearch,
    pub walks: walks::WalkPlayer,
    pub studies: Studies,
    pub layouts: layout::Layouts,
    pub tools: Tools,
    pub table: table::Table,
    pub text_search: matches::TextSearch,
    pub streams: stream::Streams,
    filters: filters::Filters,
    pub(super) indexer: indexer::Indexer,
    distances: distances::Distances,
    graphs: graph::GraphBuilder,
    assigner: assign::Assigner,
    regions: region::Regions,
    sections: section::Sections,
}

/// Lets a finished job find the state that it belongs to.
pub(super) trait Controller: 'static {
    fn of(controllers: &mut Controllers) -> &mut Self;
}

macro_rules! controller {
    ($($field:ident: $type:ty),*) => {$(
        impl Controller for $type {
            fn of(controllers: &mut Controllers) -> &mut Self {
                &mut controllers.$field
            }
        }
    )*};
}

controller!(
    previews: preview::Previews,
    neighbours: neighbours::NeighbourSearch,
    walks: walks::WalkPlayer,
    studies: Studies,
    layouts: layout::Layouts,
    tools: Tools,
    table: table::Table,
    text_search: matches::TextSearch,
    streams: stream::Streams,
    distances: distances::Distances
);

impl Controllers {
    /// Brings all that follows the scene in step with it. Those that change the scene come first.
    pub(super) fn sync(&mut self, cx: &mut Context) -> Result {
        let scene = &*cx.scene;
        cx.jobs
            .cancel(|task| task.layer().is_some_and(|id| scene.layer(id).is_none()));
        self.layouts.sync(cx);
        self.streams.sync(cx);
        let results = [
            self.tools.sync(cx),
            self.graphs.sync(cx),
            self.assigner.sync(cx),
            self.walks.sync(cx),
        ];
        self.regions.sync(cx);
        self.sections.sync(cx);
        self.neighbours.sync(cx, &self.streams);
        self.distances.sync(cx);
        self.studies.sync(cx);
        self.filters.sync(cx);
        self.table.sync(cx);
        self.text_search.sync(cx);
        results.into_iter().collect()
    }

    /// Lets go of what was put into the scene or worked out from it, before a snapshot takes its
    /// place.
    pub(super) fn release(&mut self, cx: &mut Context) -> Result {
        self.studies.end(cx);
        cx.jobs.cancel_task(&Task::Region);
        self.neighbours.repeat();
        self.table.repeat();
        self.text_search = Default::default();
        self.streams.repeat();
        self.filters = Default::default();
        self.indexer = Default::default();
        self.regions = Default::default();
        self.sections = Default::default();
        self.distances = Default::default();
        self.graphs = Default::default();
        self.assigner = Default::default();
        self.tools.forget_cylinder(cx);
        self.tools.stop_picking(cx)
    }

    /// Also repeats the latest work, so that the timings answer at once.
    fn set_devices(&mut self, cx: &mut Context, devices: Devices) -> Result {
        cx.settings.devices = devices;
        let has_built_graph = |id| {
            cx.scene
                .layer(id)
                .is_some_and(|layer| layer.graphs.built.is_some())
        };
        match (cx.measurements.latest_task().cloned(), &cx.scene.assignment) {
            (Some(Task::Graph(id)), _) if has_built_graph(id) => {
                graph::build(cx, id, graph::Edges::AsTheyAre)?
            }
            (Some(Task::Assign), Some(links)) => assign::assign(cx, links.from, links.to)?,
            (Some(Task::Walks), _) if is_walking(cx.scene, cx.jobs) => self.walks.repeat(),
            (Some(Task::Tool(tool, id)), _) => self.tools.repeat(cx, tool, id)?,
            (Some(Task::Study | Task::Train(_)), _) => {}
            _ => self.neighbours.repeat(),
        }
        Ok(())
    }
}
