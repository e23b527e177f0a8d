//! Everything that a user can ask for. Panels emit these, and [`Workspace::apply`] alone carries them out.

use std::path::PathBuf;

use super::region::RegionChange;
use super::study::StudyChange;
use super::tools::ToolChange;
use super::{
    Appearance, Devices, DocumentStep, LayerId, Notice, PreviewStep, Projection, Setting, Structure, Task, Transport,
    ViewChange, WalkSettings, Workspace,
};
use crate::data::Dataset;
use crate::io::ReadOptions;
use crate::io::Subject;
use crate::samples::Sample;

#[derive(Clone, Debug)]
pub enum Action {
    /// Opens a file as a layer, or a scene in place of this one.
    Open(PathBuf),
    OpenSample(Sample),
    /// Makes a layer of this name, with no file behind it.
    OpenDataset(String, Dataset),
    /// Shows the preview of the table that a layer was read from, to read it another way.
    Reopen(LayerId),
    Preview(PreviewStep),
    /// Writes the active layer, its neighbours or its walks.
    Export(Subject, PathBuf),
    Document(DocumentStep),
    Undo,
    Redo,
    /// A mouse button went down, or the last one came up. What is done in between is one step to undo.
    Drag(bool),
    /// Makes a layer the one that the panels show and act on.
    Activate(LayerId),
    SetVisible(LayerId, bool),
    Remove(LayerId),
    SetAppearance(LayerId, Appearance),
    /// Lays a graph out afresh, in 2 or 3 dimensions.
    LayOut(LayerId, usize),
    /// Pauses a layout, or resumes it.
    PauseLayout(LayerId, bool),
    UseFilePositions(LayerId),
    /// Reads attributes for a layer's rows from a table.
    AddAttributes(LayerId, PathBuf),
    ColourByStructure(LayerId, Structure),
    /// Places a feature matrix afresh, in 2 or 3 dimensions.
    Project(LayerId, Projection, usize),
    /// Gives a cloud or a graph the features in a file.
    AttachFeatures(LayerId, PathBuf),
    /// Makes these attributes its features.
    UseAsFeatures(LayerId, Vec<String>),
    View(ViewChange),
    Region(RegionChange),

    Select(LayerId, u32),
    /// Compares a row with the selection. The selection itself ends the comparison.
    SelectSecond(LayerId, u32),
    /// Selects a row and brings it into view.
    GoTo(LayerId, u32),
    /// Goes to the active layer's row with this name or index, or to the one nearest to these coordinates.
    Find(String),
    /// Drops the selection and its walks.
    Clear,
    Set(Setting),

    /// Joins each point of a layer to its neighbours, and shows the edges.
    BuildGraph(LayerId),
    RemoveGraph(LayerId),
    /// Assigns each point of one layer to its nearest in another.
    Assign {
        from: LayerId,
        to: LayerId,
    },
    ShowLinks(bool),
    RemoveAssignment,
    /// Makes a new layer by farthest-point sampling.
    Thin(LayerId),
    Tool(ToolChange),

    /// Walks from the selection, building a graph first if its layer has no edges.
    StartWalks,
    StopWalks,
    SetWalkSettings(WalkSettings),
    Transport(Transport),
    Study(StudyChange),
    /// Learns an embedding from walks on a layer's graph, which becomes the layer's features.
    Train(LayerId),
    /// Places a graph's nodes by their features, or as they were before.
    ShowEmbedding(LayerId, bool),

    SetDevices(Devices),
    Cancel(Task),
    Post(Notice),
    Dismiss(Notice),
}

impl From<PathBuf> for Action {
    fn from(path: PathBuf) -> Self {
        Self::Open(path)
    }
}

impl Workspace {
    /// Carries out the first actions. A format or an encoding that came with them speaks only of their files.
    pub fn start(&mut self, actions: Vec<Action>) {
        let path_of = |action: &Action| if let Action::Open(path) = action { Some(path.clone()) } else { None };
        let paths: Vec<_> = actions.iter().filter_map(path_of).collect();
        let files: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
        let given = self.settings.read.clone();
        for action in actions {
            if let Action::Open(path) = &action {
                self.settings.read = given.for_one_of(path, &files);
            }
            self.apply(action);
        }
        self.settings.read = ReadOptions { format: None, encoding: None, ..given };
    }

    /// Carries out an action, or starts the job that will. It never waits.
    pub fn apply(&mut self, action: Action) {
        match action {
            // It comes with every frame of a drag, and is never an edit.
            Action::View(change @ ViewChange::Set(_)) => self.change_view(change),
            action => self.edit(Some(self.edits.new_cause()), |this| this.carry_out(action)),
        }
    }

    fn carry_out(&mut self, action: Action) {
        match action {
            Action::Open(path) => self.open_any(path),
            Action::Document(step) => self.step_document(step),
            Action::Undo => self.undo(),
            Action::Redo => self.redo(),
            Action::Drag(is_dragging) => self.edits.set_dragging(is_dragging),
            Action::OpenSample(sample) => self.open_sample(sample),
            Action::OpenDataset(name, dataset) => self.open_dataset(name, dataset),
            Action::Reopen(layer) => self.reopen(layer),
            Action::Preview(step) => self.step_preview(step),
            Action::Export(subject, path) => self.export(subject, path),
            Action::Activate(layer) => self.activate(layer),
            Action::SetVisible(layer, visible) => self.set_visible(layer, visible),
            Action::Remove(layer) => self.remove(layer),
            Action::SetAppearance(layer, appearance) => {
                if let Some(layer) = self.scene.layer_mut(layer) {
                    layer.appearance = appearance;
                }
            }
            Action::LayOut(layer, dim) => self.lay_out(layer, dim),
            Action::Project(layer, projection, dim) => self.project(layer, projection, dim),
            Action::AttachFeatures(layer, path) => self.attach_features(layer, path),
            Action::UseAsFeatures(layer, names) => self.use_as_features(layer, names),
            Action::PauseLayout(layer, paused) => self.pause_layout(layer, paused),
            Action::UseFilePositions(layer) => self.use_file_positions(layer),
            Action::AddAttributes(layer, path) => self.add_attributes(layer, path),
            Action::ColourByStructure(layer, structure) => self.colour_by_structure(layer, structure),
            Action::View(change) => self.change_view(change),
            Action::Select(layer, row) => self.select(layer, row),
            Action::SelectSecond(layer, row) => self.select_second(layer, row),
            Action::GoTo(layer, row) => self.go_to(layer, row),
            Action::Find(text) => self.find(text),
            Action::Clear => self.clear_selection(),
            Action::Set(setting) => self.set(setting),
            Action::BuildGraph(layer) => self.build_graph(layer, Self::show_edges),
            Action::RemoveGraph(layer) => self.remove_graph(layer),
            Action::Assign { from, to } => self.assign(from, to),
            Action::ShowLinks(shown) => self.scene.assignment.iter_mut().for_each(|links| links.show_links = shown),
            Action::RemoveAssignment => self.remove_assignment(),
            Action::Thin(layer) => self.thin(layer),
            Action::Tool(change) => self.change_tool(change),
            Action::Region(change) => self.change_region(change),
            Action::StartWalks => self.start_walks(),
            Action::StopWalks => self.stop_walks(),
            Action::SetWalkSettings(settings) => self.set_walk_settings(settings),
            Action::Train(layer) => self.train(layer),
            Action::ShowEmbedding(layer, shown) => self.show_embedding(layer, shown),
            Action::Study(change) => self.change_study(change),
            Action::Transport(transport) => self.transport(transport),
            Action::SetDevices(devices) => self.set_devices(devices),
            Action::Cancel(task) => self.jobs.cancel(|running| *running == task),
            Action::Post(notice) => self.notices.post(notice),
            Action::Dismiss(notice) => self.notices.dismiss(&notice),
        }
    }
}
