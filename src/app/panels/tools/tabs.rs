//! The tabs at the top of the right panel, and the pages of those that have several.

use eframe::egui::Ui;

use crate::app::state::{Tab, WindowState};
use crate::app::widgets::{self, Choice};
use crate::scene::Layer;
use crate::tools::{self, Inputs, Tool};

/// More names than this do not fit side by side.
const MOST_IN_A_ROW: usize = 5;

/// What a tab of several pages can show.
#[derive(Clone, Copy, PartialEq)]
pub enum Page {
    Tool(&'static Tool),
    Sample,
    Nearest,
    /// A graph's counts and degrees, and the controls that build one.
    Edges,
}

pub fn show(ui: &mut Ui, window: &mut WindowState, layer: Option<&Layer>) {
    let mut tabs = vec![
        Choice::new(
            Tab::Neighbours,
            "Neighbours",
            "The nearest points to the selection, or the nodes joined to it",
        ),
        Choice::new(
            Tab::Graph,
            "Graph",
            "Edges, communities, centrality, components and shortest paths",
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
    tabs.retain(|tab| layer.is_none_or(|layer| suits(tab.value, layer)));
    if tabs.iter().all(|tab| tab.value != window.tab) {
        window.tab = Tab::Graph;
    }
    window.tab = widgets::tabs(ui, window.tab, &tabs).unwrap_or(window.tab);
    let pages = pages(window.tab, layer);
    if pages.len() > 1 {
        let shown = window.tools.pages.entry(window.tab).or_default();
        let choices: Vec<_> = pages
            .iter()
            .enumerate()
            .map(|(place, page)| page.choice(place))
            .collect();
        let choose = if choices.len() > MOST_IN_A_ROW || window.tab == Tab::Graph {
            widgets::tabs
        } else {
            widgets::segmented
        };
        *shown = choose(ui, *shown, &choices).unwrap_or(*shown);
    }
    ui.add_space(2.0);
}

/// A graph's nodes are no cloud, even where its file places them.
fn suits(tab: Tab, layer: &Layer) -> bool {
    match tab {
        Tab::Neighbours | Tab::Graph | Tab::Walks => true,
        Tab::OneCloud | Tab::TwoClouds => !layer.is_graph(),
        Tab::Audit => {
            !layer.is_graph() || layer.own_edges().is_some() || layer.spaces.features().is_some()
        }
    }
}

fn pages(tab: Tab, layer: Option<&Layer>) -> Vec<Page> {
    let (takes_two, last) = match tab {
        Tab::OneCloud => (false, Page::Sample),
        Tab::TwoClouds => (true, Page::Nearest),
        Tab::Graph => {
            let has_graph = layer.is_some_and(|layer| layer.graph.is_some());
            let tools = tools::ALL
                .iter()
                .filter(|tool| has_graph && tool.inputs == Inputs::Graph);
            return [Page::Edges]
                .into_iter()
                .chain(tools.copied().map(Page::Tool))
                .collect();
        }
        Tab::Neighbours | Tab::Walks | Tab::Audit => return Vec::new(),
    };
    let belongs = |tool: &&Tool| {
        let has_own_place = [&tools::audit::TOOL, &tools::project::TOOL].contains(tool);
        let is_elsewhere = tool.inputs == Inputs::Graph || has_own_place;
        (tool.inputs == Inputs::TwoClouds) == takes_two && !is_elsewhere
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
    pub fn shown(window: &WindowState, layer: &Layer) -> Option<Self> {
        let shown = window.tools.pages.get(&window.tab).copied().unwrap_or(0);
        let pages = pages(window.tab, Some(layer));
        pages.get(shown).or(pages.first()).copied()
    }

    fn choice(self, place: usize) -> Choice<'static, usize> {
        match self {
            Self::Tool(tool) => Choice::new(place, tool.label, tool.summary),
            Self::Edges => Choice::new(place, "Edges", "The graph's edges and degrees"),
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
