//! The right panel: its tabs, the tool that they show, and the command that repeats it.

mod audit;
mod button;
mod copy_command;
mod core;
mod cylinder;
mod filters;
mod generic;
mod lists;
mod nodes;
mod params;
mod pose;
mod statistics;
mod tabs;
pub mod umap;

use eframe::egui::{Frame, Margin, Panel, ScrollArea, Ui};
use tabs::Page;
pub use tabs::{entries, first_steps};

use super::{graph, nearest, neighbours, sample, stream, walks};
use crate::app::frame::FrameContext;
use crate::app::state::Tab;
use crate::app::widgets;
use crate::scene::{Action, Layer, Repeatable, Searcher, ToolChange};
use crate::tools::{ParamKind, Tool};

pub fn show(ui: &mut Ui, frame: &mut FrameContext) {
    tabs::show(ui, frame.window, frame.workspace.active_layer());
    let Some(layer) = frame.workspace.active_layer() else {
        widgets::hint(ui, "Open a point cloud or a graph to explore it.");
        return;
    };
    let what = copy_command::repeatable(frame, layer);
    let takes_pairs = |tool: &Tool| tool.params.iter().any(|spec| spec.kind == ParamKind::Pairs);
    let shows_pairs = matches!(what, Some(Repeatable::Tool(tool)) if takes_pairs(tool));
    if !shows_pairs && frame.workspace.controllers.tools.picking().is_some() {
        frame.emit(Action::Tool(ToolChange::StopPicking));
    }
    if let Some(what) = what {
        let strip = Panel::bottom("command").frame(Frame::new().inner_margin(Margin {
            top: 4,
            ..Margin::ZERO
        }));
        strip
            .resizable(false)
            .show_separator_line(false)
            .show(ui, |ui| copy_command::show(ui, frame, layer, what));
    }
    match (frame.window.tab, &layer.spaces.main) {
        (Tab::Neighbours, _) => neighbours::show(ui, frame, layer),
        _ if layer.survey().is_some() => stream::offer_region(ui, frame, layer),
        (Tab::Graph, _) => match Page::shown(frame.window, layer) {
            Some(Page::Tool(tool)) => {
                _ = ScrollArea::vertical().show(ui, |ui| generic::on_graph(ui, frame, layer, tool))
            }
            _ => graph::show(ui, frame, layer),
        },
        (Tab::Walks, _) => walks::show(ui, frame, layer),
        (Tab::Audit, _) => audit::show(ui, frame, layer),
        (_, Some(searcher)) => {
            _ = ScrollArea::vertical().show(ui, |ui| on_clouds(ui, frame, layer, searcher))
        }
        (_, None) => {
            _ = widgets::hint(
                ui,
                "This tool needs coordinates, and the layer's file has none.",
            )
        }
    }
}

fn on_clouds(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, searcher: &Searcher) {
    match Page::shown(frame.window, layer) {
        Some(Page::Tool(tool)) => generic::show(ui, frame, layer, searcher, tool),
        Some(Page::Sample) => sample::show(ui, frame, layer, searcher),
        Some(Page::Nearest) => nearest::show(ui, frame, layer, searcher),
        Some(Page::Edges) | None => {}
    }
}
