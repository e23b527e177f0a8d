//! Runs any [`Tool`] on a layer. A result is attributes or a new layer, and while it shows it
//! follows its settings.

mod audit;
mod cylinder;
mod graph;
mod marks;
mod pairs;
mod run;
mod setup;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use audit::Inspection;
pub(super) use graph::clear_results as clear_graph_results;
pub use pairs::Pairs;
pub use setup::Setup;

use self::run::Reuse;
use crate::scene::context::Context;
use crate::scene::error::Result;
use crate::scene::jobs::Task;
use crate::scene::model::LayerId;
use crate::tools::audit::Kind;
use crate::tools::{self, Params, Tool};

/// What the tools are set to, and what they keep at hand.
#[derive(Clone, Default)]
pub struct Tools {
    /// Each layer has its own, since lengths go by its units and its spacing.
    pub setups: BTreeMap<LayerId, Setup>,
    pub pairs: Option<Pairs>,
    /// Of the active layer's audit.
    pub inspection: Option<Inspection>,
    marks: Option<marks::Marks>,
    cylinder_inputs: Option<cylinder::CylinderInputs>,
}

#[derive(Clone, Debug)]
pub enum ToolChange {
    /// This and the next two also renew the results that depend on them.
    SetParams(&'static Tool, LayerId, Params),
    SetReference(LayerId, LayerId),
    /// The layer that is measured at this one's points. Without one, this layer is measured itself.
    SetScan(LayerId, Option<LayerId>),
    /// Measures what the first layer is set to measure at the second's points, which get the result.
    UseCore(&'static Tool, LayerId, LayerId),
    /// Whether a tool that takes edges searches the layer's features.
    SetByFeatures(LayerId, bool),
    /// Runs a tool on the edges in a file, or on the layer's own.
    ChooseEdges(&'static Tool, LayerId, Option<PathBuf>),
    Run(&'static Tool, LayerId),
    /// Drops a result and its attributes.
    Clear(&'static Tool, LayerId),
    ShowMarks(LayerId, bool),
    /// Makes a layer of the rows that a tool's mask does not mark.
    RemoveMarked(&'static Tool, LayerId),
    /// Starts to take clicks, on this layer and on its reference in turn, as pairs.
    PickPairs(LayerId),
    StopPicking,
    RemoveLastPair,
    /// Forgets the pair at this place among them.
    RemovePair(usize),
    /// Gives a scan and its reference a colour each.
    ColourApart([LayerId; 2]),
    /// Lists one kind of an audit's findings, or all of its mismatches.
    ListKind(Option<Kind>),
    /// Flies to the finding at this place in the list.
    Inspect(usize),
    ExportFindings(PathBuf),
}

impl Tools {
    pub(super) fn change(&mut self, cx: &mut Context, change: ToolChange) -> Result {
        match change {
            ToolChange::SetParams(tool, id, params) => {
                self.change_setup(cx, id, |setup| _ = setup.params.insert(tool.name, params))
            }
            ToolChange::SetReference(id, reference) => {
                self.change_setup(cx, id, |setup| setup.reference = Some(reference))
            }
            ToolChange::SetScan(id, scan) => self.change_setup(cx, id, |setup| setup.scan = scan),
            ToolChange::UseCore(tool, from, core) => self.use_core(cx, tool, from, core),
            ToolChange::SetByFeatures(id, is_on) => {
                self.change_setup(cx, id, |setup| setup.by_features = is_on)
            }
            ToolChange::ChooseEdges(tool, id, path) => {
                self.setup_mut(id).edges = path;
                self.run(cx, tool, id, Reuse::Nothing)
            }
            ToolChange::Run(tool, id) => self.run(cx, tool, id, Reuse::Nothing),
            ToolChange::Clear(tool, id) => clear(cx, tool, id),
            ToolChange::ShowMarks(id, shown) => {
                self.change_setup(cx, id, |setup| setup.hides_marks = !shown)
            }
            ToolChange::RemoveMarked(tool, id) => marks::remove_marked(cx, tool, id),
            ToolChange::PickPairs(id) => self.pick_pairs(cx, id),
            ToolChange::StopPicking => self.stop_picking(cx),
            ToolChange::RemoveLastPair => self.remove_last_pair(cx),
            ToolChange::RemovePair(place) => self.remove_pair(place),
            ToolChange::ColourApart(pair) => {
                self.stop_picking(cx)?;
                run::colour_apart(cx, pair)
            }
            ToolChange::ListKind(kind) => self.list_kind(kind),
            ToolChange::Inspect(place) => self.inspect(cx, place),
            ToolChange::ExportFindings(path) => self.export_findings(cx, path),
        }
    }

    /// Measures a result again, in full. One that made a layer is not made twice.
    pub(super) fn repeat(&mut self, cx: &mut Context, tool: &'static Tool, id: LayerId) -> Result {
        let is_live = !tool.output.makes_layer() && cx.scene.get(id)?.result(tool).is_some();
        if is_live {
            self.run(cx, tool, id, Reuse::Nothing)
        } else {
            Ok(())
        }
    }

    /// Drops what belongs to layers that are gone, and makes again what an undo or a scene file
    /// does not bring.
    pub(super) fn sync(&mut self, cx: &mut Context) -> Result {
        let ids: Vec<_> = cx.scene.layers.iter().map(|layer| layer.id()).collect();
        for layer in &mut cx.scene.layers {
            // A layer that a tool made still says how, though its reference is gone.
            layer.results.retain(|_, result| {
                let inputs = [result.request.reference, result.request.scan];
                result.made_from.is_some() || inputs.iter().flatten().all(|id| ids.contains(id))
            });
        }
        self.pairs
            .take_if(|pairs| pairs.layers.iter().any(|id| !ids.contains(id)));
        self.recall_setup(cx);
        self.take_pick(cx)?;
        self.sync_marks(cx);
        self.sync_cylinder(cx);
        self.sync_inspection(cx)
    }
}

/// The tools whose results stay on the layer that they ran on, and follow their settings.
fn live_tools() -> impl Iterator<Item = &'static Tool> {
    tools::ALL
        .iter()
        .copied()
        .filter(|tool| !tool.output.makes_layer())
}

fn clear(cx: &mut Context, tool: &'static Tool, id: LayerId) -> Result {
    cx.jobs.cancel_task(&Task::Tool(tool, id));
    let layer = cx.scene.get_mut(id)?;
    layer.results.remove(tool.name);
    for role in tool.output.attributes() {
        layer.remove_role(role);
    }
    Ok(())
}
