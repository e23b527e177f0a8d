//! Everything that a user can ask for. Panels emit these, and
//! [`Workspace::apply`](crate::scene::Workspace::apply) alone carries them out.

use std::path::PathBuf;

use super::relabel::{Relabel, relabel, set_attributes};
use super::table::TableChange;
use super::{
    Arrangement, Controllers, PreviewStep, RegionChange, Setting, StudyChange, ToolChange,
    Transport, ViewChange, assign, attributes, export, features, find, graph, layers, layout, open,
    preview, sample, section, selection, settings, stream, system, tiles, train, view, walks,
};
use crate::data::{Attribute, Dataset};
use crate::io::Subject;
use crate::samples::Sample;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::file::DocumentStep;
use crate::scene::jobs::{Devices, Task};
use crate::scene::model::{Appearance, LayerId, Notice, Projection, WalkSettings};
use crate::tools::Params;

#[derive(Clone, Debug)]
pub enum Action {
    /// Opens a file or a folder of scans as a layer, or a scene in place of this one.
    Open(PathBuf),
    /// As [`Self::Open`] for each, except that the tiles among them become one layer.
    OpenTogether(Vec<PathBuf>),
    /// Opens each of a layer's tiles as a layer, in its place.
    OpenApart(LayerId),
    /// Makes an ordinary layer of a streamed one's points in the clip, or else in view.
    LoadRegion(LayerId),
    /// Stops reading through a streamed layer's tiles, or goes on.
    PauseReading(LayerId, bool),
    /// Makes one layer of the visible clouds.
    Merge,
    /// Declares a layer's coordinate system, as [`ReadOptions::crs`](crate::io::ReadOptions::crs)
    /// does.
    SetSystem(LayerId, Option<String>),
    /// Writes what the section's line cuts, as CSV.
    ExportSection(PathBuf),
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
    /// A mouse button went down, or the last one came up. What is done in between is one step to
    /// undo.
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
    Arrange(LayerId, Arrangement),
    /// Reads attributes for a layer's rows from a table.
    AddAttributes(LayerId, PathBuf),
    ColourByDeadEnds(LayerId),
    /// Places a feature matrix afresh, in 2 or 3 dimensions.
    Project(LayerId, Projection, usize),
    /// Changes these parameters of a layer's UMAP, and starts it afresh.
    SetUmap(LayerId, Params),
    /// Gives a cloud or a graph the features in a file.
    AttachFeatures(LayerId, PathBuf),
    /// Makes these attributes its features.
    UseAsFeatures(LayerId, Vec<String>),
    View(ViewChange),
    Region(RegionChange),
    Table(TableChange),
    /// Gives rows a label or a class.
    Relabel(Relabel),
    /// Gives a layer these columns, in place of any of their names.
    SetAttributes(LayerId, Vec<Attribute>),

    Select(LayerId, u32),
    /// Selects these rows and no others: one as a click does, and more as a lasso does.
    SelectRows(LayerId, Vec<u32>),
    /// Compares a row with the selection. The selection itself ends the comparison.
    SelectSecond(LayerId, u32),
    /// Selects a row and brings it into view.
    GoTo(LayerId, u32),
    /// Goes to the active layer's row with this name or index, or to the one nearest to these
    /// coordinates.
    Find(String),
    /// Lists the active layer's rows that hold this text, or with none ends that.
    ListMatches(String),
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
    Sample(LayerId),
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

impl Controllers {
    /// Carries out any action but those on the scene as a whole, which are the workspace's own.
    pub(in crate::scene) fn carry_out(&mut self, cx: &mut Context, action: Action) -> Result {
        stream::check(cx.scene, &action)?;
        match action {
            Action::Open(path) => open::open(cx, path),
            Action::LoadRegion(layer) => stream::load_region(cx, layer)?,
            Action::PauseReading(layer, paused) => self.streams.set_paused(cx, layer, paused),
            Action::Cancel(Task::Overview(layer) | Task::Detail(layer)) => {
                self.streams.set_paused(cx, layer, true)
            }
            Action::OpenTogether(paths) => tiles::open_together(cx, paths),
            Action::OpenApart(layer) => tiles::open_apart(cx, layer)?,
            Action::Merge => tiles::merge(cx)?,
            Action::SetSystem(layer, crs) => system::declare(cx, layer, crs)?,
            Action::ExportSection(path) => section::export(cx, path)?,
            Action::OpenSample(sample) => open::open_sample(cx, sample),
            Action::OpenDataset(name, dataset) => open::open_dataset(cx, name, dataset),
            Action::Reopen(layer) => preview::reopen(cx, layer)?,
            Action::Preview(step) => self.previews.step(cx, step),
            Action::Export(subject, path) => export::export(cx, &self.walks, subject, path)?,
            Action::Activate(layer) => layers::activate(cx, layer)?,
            Action::SetVisible(layer, visible) => layers::set_visible(cx, layer, visible)?,
            Action::Remove(layer) => layers::remove(cx, layer),
            Action::SetAppearance(layer, appearance) => {
                cx.scene.get_mut(layer)?.appearance = appearance
            }
            Action::LayOut(layer, dim) => layout::lay_out(cx, layer, dim)?,
            Action::Project(layer, projection, dim) => layout::project(cx, layer, projection, dim)?,
            Action::SetUmap(layer, changed) => layout::set_umap(cx, layer, changed)?,
            Action::PauseLayout(layer, paused) => self.layouts.set_paused(cx, layer, paused)?,
            Action::Arrange(layer, change) => layout::arrange(cx, layer, change)?,
            Action::UseFilePositions(layer) => layout::use_file_positions(cx, layer)?,
            Action::ShowEmbedding(layer, true) => self.layouts.show_embedding(cx, layer)?,
            Action::ShowEmbedding(layer, false) => layout::hide_embedding(cx, layer)?,
            Action::AttachFeatures(layer, path) => features::attach(cx, layer, path)?,
            Action::UseAsFeatures(layer, names) => {
                features::take_from_attributes(cx, layer, names)?
            }
            Action::AddAttributes(layer, path) => attributes::add(cx, layer, path)?,
            Action::ColourByDeadEnds(layer) => attributes::colour_by_dead_ends(cx, layer)?,
            Action::View(change) => view::change(cx, change)?,
            Action::Select(layer, row) => selection::select(cx, layer, row)?,
            Action::SelectRows(layer, rows) => {
                selection::select_rows(cx, &mut self.regions, layer, rows)?
            }
            Action::SelectSecond(layer, row) => selection::select_second(cx, layer, row)?,
            Action::GoTo(layer, row) => selection::go_to(cx, layer, row)?,
            Action::Find(text) => find::find(cx, text)?,
            Action::ListMatches(part) => self.text_search.part = part,
            Action::Clear => selection::clear(cx),
            Action::Set(setting) => settings::set(cx, setting)?,
            Action::BuildGraph(layer) => graph::build(cx, layer, graph::Edges::Shown)?,
            Action::RemoveGraph(layer) => graph::remove(cx, layer)?,
            Action::Assign { from, to } => assign::assign(cx, from, to)?,
            Action::ShowLinks(shown) => {
                cx.scene
                    .assignment
                    .as_mut()
                    .ok_or(ActionError::NoResult)?
                    .show_links = shown
            }
            Action::RemoveAssignment => assign::remove(cx)?,
            Action::Sample(layer) => sample::sample(cx, layer)?,
            Action::Tool(change) => self.tools.change(cx, change)?,
            Action::Region(change) => self.regions.change(cx, change)?,
            Action::Table(change) => self.table.change(cx, change)?,
            Action::Relabel(edit) => relabel(cx, edit)?,
            Action::SetAttributes(layer, columns) => set_attributes(cx, layer, columns)?,
            Action::StartWalks => self.walks.start(cx)?,
            Action::StopWalks => walks::stop(cx),
            Action::SetWalkSettings(settings) => self.walks.set_settings(cx, settings),
            Action::Transport(transport) => self.walks.transport(cx, transport)?,
            Action::Study(change) => self.studies.change(cx, &mut self.walks, change)?,
            Action::Train(layer) => train::train(cx, layer, self.studies.embedding)?,
            Action::SetDevices(devices) => self.set_devices(cx, devices)?,
            Action::Cancel(task) => cx.jobs.cancel_task(&task),
            Action::Post(notice) => cx.notices.post(notice),
            Action::Dismiss(notice) => cx.notices.dismiss(&notice),
            Action::Document(_) | Action::Undo | Action::Redo | Action::Drag(_) => {
                unreachable!("the workspace carries these out")
            }
        }
        Ok(())
    }
}
