//! The tools on the right, the choice among them, and the command that repeats the chosen one.

mod align;
mod audit;
mod cloud;
mod compare;
mod marks;
mod parts;

use eframe::egui::{Button, Frame, Label, Margin, Panel, RichText, ScrollArea, Ui};
pub use marks::paint;

use super::{Shared, graph, nearest, neighbours, sample, walks};
use crate::app::widgets::{self, Choice};
use crate::scene::tools::{Repeatable, Tool, ToolChange};
use crate::scene::{Action, Layer, LayerId, Searcher, Study};

/// How long the button says that it has copied.
const COPIED_SECONDS: f64 = 1.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Neighbours,
    Graph,
    Walks,
    OneCloud,
    TwoClouds,
    Audit,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum OneCloud {
    #[default]
    Outliers,
    Normals,
    Clusters,
    Voxels,
    Sample,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum TwoClouds {
    #[default]
    Align,
    Compare,
    Nearest,
}

/// The tools' state that belongs to the window.
#[derive(Default)]
pub struct ToolControls {
    /// The layer picked under To in the Nearest tool.
    pub(super) nearest_in: Option<LayerId>,
    one: OneCloud,
    two: TwoClouds,
    /// When the command was last copied, by egui's clock.
    copied: Option<f64>,
    /// The finding that the audit's list last scrolled to.
    scrolled_to: Option<usize>,
    /// Whether the audit shows its settings in place of its list.
    shows_rule: bool,
}

pub fn show(ui: &mut Ui, shared: &mut Shared) {
    choose(ui, shared);
    let Some(layer) = shared.workspace.active_layer() else {
        widgets::hint(ui, "Open a point cloud or a graph to explore it.");
        return;
    };
    let what = repeatable(shared, layer);
    if what != Some(Repeatable::Tool(Tool::Align))
        && shared.workspace.tools.pairs.as_ref().is_some_and(|pairs| pairs.is_picking)
    {
        shared.emit(Action::Tool(ToolChange::StopPicking));
    }
    if let Some(what) = what {
        let strip = Panel::bottom("command").frame(Frame::new().inner_margin(Margin { top: 4, ..Margin::ZERO }));
        strip.resizable(false).show_separator_line(false).show(ui, |ui| command(ui, shared, layer, what));
    }
    match (shared.controls.tab, &shared.workspace.details(layer).searcher) {
        (Tab::Neighbours, _) => neighbours::show(ui, shared, layer),
        (Tab::Graph, _) => graph::show(ui, shared, layer),
        (Tab::Walks, _) => walks::show(ui, shared, layer),
        (Tab::Audit, _) => audit::show(ui, shared, layer),
        (_, Some(searcher)) => _ = ScrollArea::vertical().show(ui, |ui| on_clouds(ui, shared, layer, searcher)),
        (_, None) => _ = widgets::hint(ui, "This tool needs coordinates, and the layer's file has none."),
    }
}

fn choose(ui: &mut Ui, shared: &mut Shared) {
    let tabs = [
        Choice::new(Tab::Neighbours, "Neighbours", "The nearest points to the selection, or the nodes joined to it"),
        Choice::new(Tab::Graph, "Graph", "Join every point to its neighbours; degrees and components"),
        Choice::new(Tab::Walks, "Walks", "node2vec walks from the selection"),
        Choice::new(Tab::OneCloud, "One cloud", "Outliers, normals, clusters and thinning"),
        Choice::new(Tab::TwoClouds, "Two clouds", "Align a layer with another, compare them, or link nearest points"),
        Choice::new(Tab::Audit, "Audit", "Hold an edge_index against exact search"),
    ];
    let controls = &mut *shared.controls;
    controls.tab = widgets::tabs(ui, controls.tab, &tabs).unwrap_or(controls.tab);
    let ToolControls { one, two, .. } = &mut controls.tools;
    if controls.tab == Tab::OneCloud {
        let tools = [
            Choice::new(OneCloud::Outliers, "Outliers", "Find and remove stray points"),
            Choice::new(OneCloud::Normals, "Normals", "Normals, curvature and density"),
            Choice::new(OneCloud::Clusters, "Clusters", "The groups that gaps keep apart"),
            Choice::new(OneCloud::Voxels, "Voxels", "One point from each cube of a grid, into a new layer"),
            Choice::new(OneCloud::Sample, "Sample", "Farthest-point sampling, into a new layer"),
        ];
        *one = widgets::segmented(ui, *one, &tools).unwrap_or(*one);
    } else if controls.tab == Tab::TwoClouds {
        let tools = [
            Choice::new(TwoClouds::Align, "Align", "Lay a scan on a reference"),
            Choice::new(TwoClouds::Compare, "Compare", "See where a scan differs from a reference"),
            Choice::new(TwoClouds::Nearest, "Nearest", "Assign each point to its nearest in another layer"),
        ];
        *two = widgets::segmented(ui, *two, &tools).unwrap_or(*two);
    }
    ui.add_space(2.0);
}

fn on_clouds(ui: &mut Ui, shared: &mut Shared, layer: &Layer, searcher: &Searcher) {
    let tool = match (shared.controls.tab, shared.controls.tools.one, shared.controls.tools.two) {
        (Tab::OneCloud, OneCloud::Outliers, _) => cloud::outliers,
        (Tab::OneCloud, OneCloud::Normals, _) => cloud::normals,
        (Tab::OneCloud, OneCloud::Clusters, _) => cloud::clusters,
        (Tab::OneCloud, OneCloud::Voxels, _) => cloud::voxels,
        (Tab::OneCloud, OneCloud::Sample, _) => sample::show,
        (_, _, TwoClouds::Align) => align::show,
        (_, _, TwoClouds::Compare) => compare::show,
        (_, _, TwoClouds::Nearest) => nearest::show,
    };
    tool(ui, shared, layer, searcher);
}

/// The studies of walks are views with no command of their own.
fn repeatable(shared: &Shared, layer: &Layer) -> Option<Repeatable> {
    let ToolControls { one, two, .. } = shared.controls.tools;
    Some(match (shared.controls.tab, one, two) {
        (Tab::Neighbours, ..) => Repeatable::Neighbours,
        (Tab::Graph, ..) => Repeatable::Graph,
        (Tab::Walks, ..) => match shared.workspace.studies.chosen {
            Study::Play => Repeatable::Walks,
            Study::Learn => Repeatable::Learn,
            Study::Step | Study::Heat | Study::Compare => return None,
        },
        (Tab::Audit, ..) => Repeatable::Tool(Tool::Audit),
        (Tab::OneCloud, OneCloud::Outliers, _) => Repeatable::Tool(Tool::Outliers),
        (Tab::OneCloud, OneCloud::Normals, _) => Repeatable::Tool(Tool::Normals),
        (Tab::OneCloud, OneCloud::Clusters, _) => Repeatable::Tool(Tool::Clusters),
        (Tab::OneCloud, OneCloud::Voxels, _) => Repeatable::Tool(Tool::Voxels),
        (Tab::OneCloud, OneCloud::Sample, _) => Repeatable::Sample,
        (Tab::TwoClouds, _, TwoClouds::Align) => Repeatable::Tool(Tool::Align),
        (Tab::TwoClouds, _, TwoClouds::Compare) => Repeatable::Tool(Tool::Compare),
        (Tab::TwoClouds, _, TwoClouds::Nearest) => Repeatable::Nearest(nearest::target(shared, layer)?),
    })
}

fn command(ui: &mut Ui, shared: &mut Shared, layer: &Layer, what: Repeatable) {
    let (command, now) = (shared.workspace.command(layer, what), ui.input(|input| input.time));
    let copied = &mut shared.controls.tools.copied;
    let left = copied.map_or(0.0, |at| at + COPIED_SECONDS - now);
    if left > 0.0 {
        ui.ctx().request_repaint_after_secs(left as f32);
    }
    let remark = match &command {
        Ok(_) if left > 0.0 => "Copied",
        Ok(_) => "",
        Err(reason) => reason.split(". ").next().unwrap_or(reason).trim_end_matches('.'),
    };
    let remark = |ui: &mut Ui| _ = ui.add(Label::new(RichText::new(remark).small().weak()).truncate());
    widgets::ends(ui, remark, |ui| {
        let (Ok(tooltip) | Err(tooltip)) = &command;
        let button = ui.add_enabled(command.is_ok(), Button::new("Copy command"));
        if button.on_hover_text(tooltip).on_disabled_hover_text(tooltip).clicked() {
            ui.ctx().copy_text(tooltip.clone());
            *copied = Some(now);
        }
    });
}
