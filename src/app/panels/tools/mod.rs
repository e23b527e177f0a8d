//! The tools on the right, the choice among them, and the command that repeats the chosen one.

mod audit;
mod generic;
mod marks;
mod params;
mod statistics;

use eframe::egui::{Button, Frame, Label, Margin, Panel, RichText, ScrollArea, Ui};
pub use marks::paint;

use super::{Controls, Shared, graph, nearest, neighbours, sample, walks};
use crate::app::widgets::{self, Choice};
use crate::scene::{Action, Layer, LayerId, Repeatable, Searcher, Study, ToolChange};
use crate::tools::{self, Inputs, ParamKind, Tool};

/// More names than this do not fit side by side.
const MOST_IN_A_ROW: usize = 5;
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

/// What the tabs for one cloud and for two can show.
#[derive(Clone, Copy, PartialEq)]
enum Page {
    Tool(&'static Tool),
    Sample,
    Nearest,
}

/// The tools' state that belongs to the window.
#[derive(Default)]
pub struct ToolControls {
    /// The layer picked under To in the Nearest tool.
    pub(super) nearest_in: Option<LayerId>,
    /// Among the pages of the tab for one cloud, and of that for two.
    chosen: [usize; 2],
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
    let takes_pairs = |tool: &Tool| tool.params.iter().any(|spec| spec.kind == ParamKind::Pairs);
    let shows_pairs = matches!(what, Some(Repeatable::Tool(tool)) if takes_pairs(tool));
    if !shows_pairs && shared.workspace.controllers.tools.picking().is_some() {
        shared.emit(Action::Tool(ToolChange::StopPicking));
    }
    if let Some(what) = what {
        let strip = Panel::bottom("command").frame(Frame::new().inner_margin(Margin {
            top: 4,
            ..Margin::ZERO
        }));
        strip
            .resizable(false)
            .show_separator_line(false)
            .show(ui, |ui| command(ui, shared, layer, what));
    }
    match (shared.controls.tab, &layer.spaces.main) {
        (Tab::Neighbours, _) => neighbours::show(ui, shared, layer),
        (Tab::Graph, _) => graph::show(ui, shared, layer),
        (Tab::Walks, _) => walks::show(ui, shared, layer),
        (Tab::Audit, _) => audit::show(ui, shared, layer),
        (_, Some(searcher)) => {
            _ = ScrollArea::vertical().show(ui, |ui| on_clouds(ui, shared, layer, searcher))
        }
        (_, None) => {
            _ = widgets::hint(
                ui,
                "This tool needs coordinates, and the layer's file has none.",
            )
        }
    }
}

fn choose(ui: &mut Ui, shared: &mut Shared) {
    let tabs = [
        Choice::new(
            Tab::Neighbours,
            "Neighbours",
            "The nearest points to the selection, or the nodes joined to it",
        ),
        Choice::new(
            Tab::Graph,
            "Graph",
            "Join every point to its neighbours; degrees and components",
        ),
        Choice::new(Tab::Walks, "Walks", "node2vec walks from the selection"),
        Choice::new(
            Tab::OneCloud,
            "One cloud",
            "Outliers, normals, clusters and thinning",
        ),
        Choice::new(
            Tab::TwoClouds,
            "Two clouds",
            "Align a layer with another, compare them, or link nearest points",
        ),
        Choice::new(
            Tab::Audit,
            "Audit",
            "Check an edge_index against exact search",
        ),
    ];
    let controls = &mut *shared.controls;
    controls.tab = widgets::tabs(ui, controls.tab, &tabs).unwrap_or(controls.tab);
    let pages = pages(controls.tab);
    if !pages.is_empty() {
        let chosen = &mut controls.tools.chosen[usize::from(controls.tab == Tab::TwoClouds)];
        let choices: Vec<_> = pages
            .iter()
            .enumerate()
            .map(|(place, page)| page.choice(place))
            .collect();
        let choose = if choices.len() > MOST_IN_A_ROW {
            widgets::tabs
        } else {
            widgets::segmented
        };
        *chosen = choose(ui, *chosen, &choices).unwrap_or(*chosen);
    }
    ui.add_space(2.0);
}

fn pages(tab: Tab) -> Vec<Page> {
    let (takes_two, last) = match tab {
        Tab::OneCloud => (false, Page::Sample),
        Tab::TwoClouds => (true, Page::Nearest),
        Tab::Neighbours | Tab::Graph | Tab::Walks | Tab::Audit => return Vec::new(),
    };
    let belongs = |tool: &&Tool| {
        (tool.inputs == Inputs::TwoClouds) == takes_two && **tool != tools::audit::TOOL
    };
    tools::ALL
        .iter()
        .copied()
        .filter(belongs)
        .map(Page::Tool)
        .chain([last])
        .collect()
}

impl Page {
    fn shown(controls: &Controls) -> Option<Self> {
        let chosen = controls.tools.chosen[usize::from(controls.tab == Tab::TwoClouds)];
        pages(controls.tab).get(chosen).copied()
    }

    fn choice(self, place: usize) -> Choice<'static, usize> {
        match self {
            Self::Tool(tool) => Choice::new(place, tool.label, tool.summary),
            Self::Sample => {
                Choice::new(place, "Sample", "Farthest-point sampling, into a new layer")
            }
            Self::Nearest => Choice::new(
                place,
                "Nearest",
                "Assign each point to its nearest in another layer",
            ),
        }
    }
}

fn on_clouds(ui: &mut Ui, shared: &mut Shared, layer: &Layer, searcher: &Searcher) {
    match Page::shown(shared.controls) {
        Some(Page::Tool(tool)) => generic::show(ui, shared, layer, searcher, tool),
        Some(Page::Sample) => sample::show(ui, shared, layer, searcher),
        Some(Page::Nearest) => nearest::show(ui, shared, layer, searcher),
        None => {}
    }
}

/// The studies of walks are views with no command of their own.
fn repeatable(shared: &Shared, layer: &Layer) -> Option<Repeatable> {
    Some(match shared.controls.tab {
        Tab::Neighbours => Repeatable::Neighbours,
        Tab::Graph => Repeatable::Graph,
        Tab::Walks => match shared.workspace.controllers.studies.chosen {
            Study::Play => Repeatable::Walks,
            Study::Learn => Repeatable::Learn,
            Study::Step | Study::Heat | Study::Compare => return None,
        },
        Tab::Audit => Repeatable::Tool(&tools::audit::TOOL),
        Tab::OneCloud | Tab::TwoClouds => match Page::shown(shared.controls)? {
            Page::Tool(tool) => Repeatable::Tool(tool),
            Page::Sample => Repeatable::Sample,
            Page::Nearest => Repeatable::Nearest(nearest::target(shared, layer)?),
        },
    })
}

fn command(ui: &mut Ui, shared: &mut Shared, layer: &Layer, what: Repeatable) {
    let (command, now) = (
        what.command(shared.workspace, layer),
        ui.input(|input| input.time),
    );
    let copied = &mut shared.controls.tools.copied;
    let left = copied.map_or(0.0, |at| at + COPIED_SECONDS - now);
    if left > 0.0 {
        ui.ctx().request_repaint_after_secs(left as f32);
    }
    let remark = match &command {
        Ok(_) if left > 0.0 => "Copied",
        Ok(_) => "",
        Err(reason) => reason
            .split(". ")
            .next()
            .unwrap_or(reason)
            .trim_end_matches('.'),
    };
    let remark =
        |ui: &mut Ui| _ = ui.add(Label::new(RichText::new(remark).small().weak()).truncate());
    widgets::ends(ui, remark, |ui| {
        let (Ok(tooltip) | Err(tooltip)) = &command;
        let button = ui.add_enabled(command.is_ok(), Button::new("Copy command"));
        if button
            .on_hover_text(tooltip)
            .on_disabled_hover_text(tooltip)
            .clicked()
        {
            ui.ctx().copy_text(tooltip.clone());
            *copied = Some(now);
        }
    });
}
