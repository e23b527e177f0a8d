//! The scan tools: their settings, their jobs, and what they found.
//!
//! A result is an attribute or a layer, with its figures in [`Findings`]. While it shows, it follows its settings.

mod align;
mod audit;
mod cloud;
mod command;
mod compare;
mod dials;
mod findings;
mod line;
mod outliers;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use align::Pairs;
pub use audit::{FAULTS, Inspection};
pub use command::Repeatable;
pub use dials::{AuditDials, ClusterDials, CompareDials, Dials, OutlierDials};
pub use findings::{Aligned, Compared, Findings, Found, LayerFindings, Outliers};
use serde::{Deserialize, Serialize};

use super::{ColourBy, Details, Layer, LayerId, NEAREST_DISTANCE, NEAREST_INDEX, Task, Workspace};
use crate::analysis::audit::Kind;
use crate::analysis::{CLUSTER, CURVATURE, DENSITY, NORMAL_NAMES, OUTLIER, REFERENCE_DISTANCE, SPACING};
use crate::data::Dataset;

/// The roles of attributes that no longer hold once points are taken out, and once they are moved.
const STALE_IF_THINNED: &[&str] = &[SPACING, OUTLIER, FAULTS];
const STALE_IF_MOVED: &[&str] = &[REFERENCE_DISTANCE, NEAREST_INDEX, NEAREST_DISTANCE];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Outliers,
    Normals,
    Clusters,
    Voxels,
    Compare,
    Align,
    Audit,
}

/// What the tools are set to, and what they keep at hand.
#[derive(Clone, Default)]
pub struct Tools {
    pub settings: ToolSettings,
    pub pairs: Option<Pairs>,
    /// Of the active layer's audit.
    pub inspection: Option<Inspection>,
    marks: Option<outliers::Marks>,
}

/// The part of [`Tools`] that is saved with a scene.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolSettings {
    dials: BTreeMap<LayerId, Dials>,
}

#[derive(Clone, Debug)]
pub enum ToolChange {
    /// Also renews the results that the new settings bear on.
    Set(LayerId, Box<Dials>),
    Run(Tool, LayerId),
    /// Drops a result and its attributes.
    Remove(Tool, LayerId),
    /// Makes a layer of the points that are not outliers.
    Clean(LayerId),
    /// Starts to take clicks, on this layer and on its reference in turn, as pairs.
    PickPairs(LayerId),
    StopPicking,
    RemoveLastPair,
    /// Audits the edges in this file.
    ChooseEdges(LayerId, PathBuf),
    /// Lists one kind of finding, or all of the faults.
    ListKind(Option<Kind>),
    /// Flies to the finding at this place in the list.
    Inspect(usize),
    ExportFaults(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ToolTask {
    Run(Tool, LayerId),
    Clean(LayerId),
    Marks,
}

impl Tool {
    /// Those whose results are attributes.
    const LIVE: [Self; 5] = [Self::Outliers, Self::Normals, Self::Clusters, Self::Compare, Self::Audit];

    pub fn task(self, layer: LayerId) -> Task {
        Task::Tool(ToolTask::Run(self, layer))
    }

    fn roles(self) -> &'static [&'static str] {
        match self {
            Self::Outliers => &[SPACING, OUTLIER],
            Self::Normals => &[NORMAL_NAMES[0], NORMAL_NAMES[1], NORMAL_NAMES[2], CURVATURE, DENSITY],
            Self::Clusters => &[CLUSTER],
            Self::Compare => &[REFERENCE_DISTANCE],
            Self::Audit => &[FAULTS],
            Self::Voxels | Self::Align => &[],
        }
    }
}

impl Workspace {
    pub(super) fn change_tool(&mut self, change: ToolChange) {
        match change {
            ToolChange::Set(id, dials) => self.set_dials(id, *dials),
            ToolChange::Run(tool, id) => _ = self.run_tool(tool, id),
            ToolChange::Remove(tool, id) => self.remove_result(tool, id),
            ToolChange::Clean(id) => _ = self.clean(id),
            ToolChange::PickPairs(id) => _ = self.pick_pairs(id),
            ToolChange::StopPicking => self.stop_picking(),
            ToolChange::RemoveLastPair => self.remove_last_pair(),
            ToolChange::ChooseEdges(id, path) => _ = self.choose_edges(id, path),
            ToolChange::ListKind(kind) => self.tools.inspection.iter_mut().for_each(|open| open.list(kind)),
            ToolChange::Inspect(place) => _ = self.inspect(place),
            ToolChange::ExportFaults(path) => _ = self.export_faults(path),
        }
    }

    /// `None` if the layer lacks what the tool needs.
    fn run_tool(&mut self, tool: Tool, id: LayerId) -> Option<()> {
        match tool {
            Tool::Outliers => self.find_outliers(id),
            Tool::Normals => self.estimate_normals(id),
            Tool::Clusters => self.find_clusters(id),
            Tool::Voxels => self.thin_by_voxels(id),
            Tool::Compare => self.compare(id),
            Tool::Align => self.align(id),
            Tool::Audit => self.audit(id, true),
        }
    }

    /// Measures a live result again, in full. One that made a layer is not made twice.
    pub(super) fn repeat_tool(&mut self, task: ToolTask) {
        if let ToolTask::Run(tool, id) = task
            && self.scene.findings.of(id).has(tool)
        {
            self.run_tool(tool, id);
        }
    }

    fn remove_result(&mut self, tool: Tool, id: LayerId) {
        self.jobs.cancel(|task| *task == tool.task(id));
        self.scene.findings.layers.get_mut(&id).into_iter().for_each(|found| found.remove(tool));
        tool.roles().iter().for_each(|role| self.derive(id, role, None));
    }

    /// Drops what belongs to points that are gone, and makes again what an undo or a scene file does not bring.
    pub(super) fn refresh_tools(&mut self) {
        let layers = &self.scene.layers;
        let rows_of = |id| layers.iter().find(|layer| layer.id() == id).map(|layer| layer.dataset.len());
        self.scene.findings.retain_current(rows_of);
        self.tools.pairs.take_if(|pairs| pairs.layers.map(rows_of) != pairs.sizes.map(Some));
        self.jobs.cancel(
            |task| matches!(*task, Task::Tool(ToolTask::Run(_, id) | ToolTask::Clean(id)) if rows_of(id).is_none()),
        );
        self.recall_dials();
        self.take_pick();
        self.refresh_marks();
        self.refresh_inspection();
    }

    /// Where a job's figures go, unless its layer has lost or changed its points meanwhile.
    fn findings_for(&mut self, id: LayerId, rows: usize) -> Option<&mut LayerFindings> {
        self.scene.layer(id).filter(|layer| layer.dataset.len() == rows)?;
        Some(self.scene.findings.layers.entry(id).or_insert_with(|| LayerFindings::new(rows)))
    }

    fn colour_by_role(&mut self, id: LayerId, role: &str) -> Option<&mut Layer> {
        let colour_by = self.derived_colouring(self.scene.layer(id)?, role)?;
        let layer = self.scene.layer_mut(id)?;
        layer.appearance.set_colour_by(colour_by, &layer.dataset);
        Some(layer)
    }

    /// A layer's dataset without the attributes in some roles, which would not hold for a layer made from it.
    fn dataset_without(&self, layer: &Layer, roles: &[&str]) -> Dataset {
        let (mut dataset, derived) = (layer.dataset.clone(), &self.details(layer).derived);
        let names = Vec::from_iter(roles.iter().filter_map(|role| derived.get(*role)));
        dataset.attributes.retain(|attribute| !names.contains(&&attribute.name));
        dataset
    }

    /// Shows a layer in the place of the one that it was made from, and with its look.
    fn succeed(&mut self, source: LayerId, (mut layer, mut details): (Layer, Details)) -> Option<LayerId> {
        let earlier = self.scene.layer(source)?;
        let has = |name: &str| layer.dataset.attribute(name).is_some();
        let batch = self.searcher(source).and_then(|searcher| layer.dataset.attribute(searcher.batch()?).cloned());
        details.searchers_mut().for_each(|searcher| searcher.set_batch(batch.as_ref()));
        let keeps_look = match &earlier.appearance.colour_by {
            ColourBy::Attribute(name) => has(name),
            other => *other != ColourBy::Degree,
        };
        if keeps_look {
            layer.appearance = earlier.appearance.clone();
        }
        let id = self.add_beside(source, layer, details);
        self.set_visible(source, false);
        self.bring_forward(id);
        Some(id)
    }
}
