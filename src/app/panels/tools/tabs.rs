//! The tabs at the top of the right panel, and the pages of those for one cloud and for two.

use eframe::egui::Ui;

use crate::app::state::{Tab, WindowState};
use crate::app::widgets::{self, Choice};
use crate::tools::{self, Inputs, Tool};

/// More names than this do not fit side by side.
const MOST_IN_A_ROW: usize = 5;

/// What the tabs for one cloud and for two can show.
#[derive(Clone, Copy, PartialEq)]
pub enum Page {
    Tool(&'static Tool),
    Sample,
    Nearest,
}

pub fn show(ui: &mut Ui, window: &mut WindowState) {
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
    window.tab = widgets::tabs(ui, window.tab, &tabs).unwrap_or(window.tab);
    let pages = pages(window.tab);
    if !pages.is_empty() {
        let shown = &mut window.tools.pages[usize::from(window.tab == Tab::TwoClouds)];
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
        *shown = choose(ui, *shown, &choices).unwrap_or(*shown);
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
    pub fn shown(window: &WindowState) -> Option<Self> {
        let shown = window.tools.pages[usize::from(window.tab == Tab::TwoClouds)];
        pages(window.tab).get(shown).copied()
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
