//! Any tool's panel, made from its description: its inputs, its parameters, its buttons and its
//! statistics.

use eframe::egui::Ui;

use super::button::button;
use super::{core, cylinder, lists, params, statistics};
use crate::app::dialog::Dialog;
use crate::app::frame::FrameContext;
use crate::app::panels::search;
use crate::app::{format, widgets};
use crate::scene::{Action, Layer, Searcher, Task, ToolChange};
use crate::tools::{Inputs, NeedsReference, ParamKind, ParamSpec, Tool, compare};

/// Fewer pairs than this fix no pose.
const FEWEST_PAIRS: usize = 3;

pub fn show(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    searcher: &Searcher,
    tool: &'static Tool,
) {
    if tool.inputs == Inputs::TwoClouds && !two_layers(ui, frame, layer, tool) {
        return;
    }
    if tool.inputs == Inputs::CloudAndEdges {
        edges(ui, frame, layer, tool);
    }
    params::show(ui, frame, layer, Some(searcher), tool);
    if tool.takes_core {
        core::show(ui, frame, layer, tool);
    }
    if tool.inputs != Inputs::TwoClouds && !tool.filters_rows {
        batch(ui, frame, layer, searcher, tool);
    }
    outcome(ui, frame, layer, tool);
}

pub fn on_graph(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, tool: &'static Tool) {
    params::show(ui, frame, layer, None, tool);
    outcome(ui, frame, layer, tool);
}

/// The button that starts the tool, or its result.
fn outcome(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, tool: &'static Tool) {
    let result = layer.result(tool);
    if result.is_none() || tool.output.makes_layer() {
        start(ui, frame, layer, tool);
    } else {
        colouring(ui, frame, layer, tool);
        mask(ui, frame, layer, tool);
        button(
            ui,
            frame,
            "Clear the result",
            "Take its attributes off the layer",
            ToolChange::Clear(tool, layer.id()),
        );
    }
    match result {
        Some(result) => {
            ui.add_space(2.0);
            if *tool == compare::TOOL {
                cylinder::show(ui, &frame.workspace.scene, layer);
            }
            statistics::show(ui, layer, tool, &result.statistics);
            lists::show(ui, frame, layer, tool, &result.statistics);
        }
        None => _ = widgets::hint(ui, format!("{}. {}", tool.summary, tool.details)),
    }
    let (marks, total) = frame
        .workspace
        .controllers
        .tools
        .marks(&frame.workspace.scene);
    if result.is_some() && tool.output.mask().is_some() && marks.len() < total {
        widgets::hint(
            ui,
            format!("The view marks {} of them.", format::grouped(marks.len())),
        );
    }
}

pub fn start(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, tool: &'static Tool) {
    let workspace = frame.workspace;
    let takes_pairs = tool.params.iter().any(|spec| spec.kind == ParamKind::Pairs);
    let pairs = workspace
        .controllers
        .tools
        .pairs_of(&workspace.scene, layer)
        .filter(|_| takes_pairs);
    let count = pairs.map_or(0, |pairs| pairs.whole().len());
    let params = workspace.controllers.tools.params(layer, tool);
    let is_given =
        |spec: &ParamSpec| spec.kind == ParamKind::Matrix && !params.value(spec.name).is_null();
    let has_matrix = tool.params.iter().any(is_given);
    let label = match count {
        _ if has_matrix => "Apply the matrix".to_owned(),
        0 => tool.button.to_owned(),
        _ => format!("{} from {}", tool.label, format::count(count, "pair")),
    };
    let run = Action::Tool(ToolChange::Run(tool, layer.id()));
    ui.add_enabled_ui(has_matrix || count == 0 || count >= FEWEST_PAIRS, |ui| {
        search::start(ui, frame, Task::Tool(tool, layer.id()), &label, run);
    });
}

/// The menu of batches. A result that shows follows it.
pub fn batch(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    searcher: &Searcher,
    tool: &'static Tool,
) {
    let emitted = frame.actions.len();
    search::batch(ui, frame, layer, searcher);
    if frame.actions.len() > emitted && layer.result(tool).is_some() && !tool.output.makes_layer() {
        frame.emit(Action::Tool(ToolChange::Run(tool, layer.id())));
    }
}

/// Where the edges come from, and the space that they were found in.
pub fn edges(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, tool: &'static Tool) {
    const OWN: &str = "the layer's edge_index";
    let tools = &frame.workspace.controllers.tools;
    let id = layer.id();
    let has_own = layer.own_edges().is_some();
    let file = tools
        .setup(id)
        .edges
        .as_ref()
        .map(|path| path.file_name().unwrap_or_default().to_string_lossy());
    let name = file
        .as_deref()
        .unwrap_or(if has_own { OWN } else { "none chosen" });
    widgets::row(
        ui,
        "Edges",
        "2 × E indices: an NPZ's edge_index, an NPY array, or two columns of text",
        |ui| {
            widgets::menu(ui, "Edges", name).show_ui(ui, |ui| {
                if has_own && ui.selectable_label(file.is_none(), OWN).clicked() {
                    frame.emit(Action::Tool(ToolChange::ChooseEdges(tool, id, None)));
                }
                if ui.selectable_label(false, "From a file…").clicked() {
                    frame.window.wants_dialog = Some(Dialog::Edges(tool, id));
                }
            });
        },
    );
    if layer.spaces.features().is_some()
        && layer.dataset.positions.is_some()
        && !layer.is_projected()
    {
        let by_positions = !tools.by_features(layer);
        let switched = widgets::switch(
            ui,
            "Space",
            "What the search compared",
            by_positions,
            ["Positions", "Features"],
        );
        frame.actions.extend(
            switched.map(|by_positions| Action::Tool(ToolChange::SetByFeatures(id, !by_positions))),
        );
    }
}

/// The pickers of a scan and its reference. Without a second layer it says so, and gives false if
/// the tool cannot do without one.
fn two_layers(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, tool: &Tool) -> bool {
    let (scene, tools) = (&frame.workspace.scene, &frame.workspace.controllers.tools);
    let Some(reference) = tools.reference_of(scene, layer) else {
        let (NeedsReference::Unless(name) | NeedsReference::InPlaceOf(name)) = tool.needs_reference
        else {
            widgets::hint(
                ui,
                "This needs two layers. Open the other scan with File > Open.",
            );
            return false;
        };
        widgets::hint(
            ui,
            format!("Open a reference with File > Open, or give a {name}."),
        );
        return true;
    };
    let others: Vec<_> = scene
        .partners(layer)
        .map(|other| (other.id(), other.name.as_str()))
        .collect();
    let all = [&[(layer.id(), layer.name.as_str())], &others[..]].concat();
    let other_scan = frame
        .workspace
        .controllers
        .tools
        .scan_of(scene, layer, tool);
    if let Some(scan) = widgets::pick(
        ui,
        "Scan",
        "The layer that is moved or measured",
        other_scan.unwrap_or(layer).id(),
        &all,
    ) {
        frame.emit(match other_scan {
            Some(_) => Action::Tool(ToolChange::SetScan(
                layer.id(),
                Some(scan).filter(|&id| id != layer.id()),
            )),
            None => Action::Activate(scan),
        });
    }
    let is_used = tool.needs_reference.is_allowed(&tools.params(layer, tool));
    let picker = ui.add_enabled_ui(is_used, |ui| {
        widgets::pick(
            ui,
            "Reference",
            "The layer that stays as it is",
            reference.id(),
            &others,
        )
    });
    if let Some(chosen) = picker.inner {
        frame.emit(Action::Tool(ToolChange::SetReference(layer.id(), chosen)));
    }
    true
}

fn colouring(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, tool: &Tool) {
    let arrays = tool.output.arrays().iter();
    let choices: Vec<_> = arrays
        .filter(|array| !array.is_optional || layer.role_colouring(array.attributes()[0]).is_some())
        .filter_map(|array| {
            Some((
                array.colour_label?,
                layer.role_colouring(array.attributes()[0]),
            ))
        })
        .collect();
    // One array is shown from the start, and the Colour menu has it too.
    if choices.len() > 1 {
        search::colouring(ui, frame, layer, &choices);
    }
}

fn mask(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, tool: &'static Tool) {
    if tool.output.mask().is_none() {
        return;
    }
    let id = layer.id();
    let shown = !frame.workspace.controllers.tools.setup(id).hides_marks;
    if let Some(shown) = widgets::switch(
        ui,
        "Marks",
        "A red dot on each point found",
        shown,
        ["Shown", "Hidden"],
    ) {
        frame.emit(Action::Tool(ToolChange::ShowMarks(id, shown)));
    }
    let remove = Action::Tool(ToolChange::RemoveMarked(tool, id));
    search::start(
        ui,
        frame,
        Task::RemoveMarked(id),
        "Make a layer without them",
        remove,
    );
}
