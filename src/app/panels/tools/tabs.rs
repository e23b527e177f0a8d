//! The tabs at the top of the right panel, and the pages of those that have several. A layer offers
//! those that suit it.

use eframe::egui::Ui;

use crate::app::frame::FrameContext;
use crate::app::keys::Entry;
use crate::app::state::{Tab, WindowState};
use crate::app::widgets::{self, Choice};
use crate::scene::{Action, Layer, ToolChange};
use crate::tools::{self, Inputs, Tool, graph};

/// Each with its name and its tooltip.
#[rustfmt::skip]
const TABS: [(Tab, &str, &str); 7] = [
    (Tab::Neighbours, "Neighbours", "The nearest points to the selection, or the nodes joined to it"),
    (Tab::Graph, "Graph", "Edges, communities, centrality, components and shortest paths"),
    (Tab::Walks, "Walks", "node2vec walks from the selection"),
    (Tab::Clean, "Clean", "Find outliers, thin the points, or keep some of them"),
    (Tab::Shape, "Shape", "The surfaces and the groups that the points make"),
    (Tab::TwoLayers, "Align & compare", "Bring a layer into line with another, and measure what differs"),
    (Tab::Audit, "Audit", "Check an edge_index against exact search"),
];

/// These take the points for a surface in space, which a feature matrix is not.
static ON_SURFACES: [&Tool; 4] = [
    &tools::normals::TOOL,
    &tools::voxel::TOOL,
    &tools::align::TOOL,
    &tools::volume::TOOL,
];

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
    let Some(layer) = layer else { return };
    let tabs = tabs_of(layer);
    if tabs.iter().all(|tab| tab.value != window.tab) {
        window.tab = Tab::Graph;
    }
    window.tab = widgets::tabs(ui, window.tab, &tabs).unwrap_or(window.tab);
    let choices = Vec::from_iter(pages(window.tab, layer).into_iter().map(Page::choice));
    if let Some(shown) = Page::shown(window, layer).filter(|_| choices.len() > 1)
        && let Some(chosen) = widgets::segmented(ui, shown, &choices)
    {
        chosen.open(window);
    }
    ui.add_space(2.0);
}

/// For the palette: every tab and page, with the reason if the layer does not offer it.
pub fn entries(layer: Option<&Layer>) -> Vec<Entry> {
    const NO_LAYER: Option<&str> = Some("Open a file first");
    let without_pages = TABS
        .into_iter()
        .filter(|&(tab, ..)| Page::all().all(|page| page.tab() != tab));
    let tabs = without_pages.map(|(tab, name, help)| {
        Entry::new(name, move |_, frame| frame.window.tab = tab)
            .help(help)
            .refused(layer.map_or(NO_LAYER, |layer| refusal(tab, layer)))
    });
    let pages = Page::all().map(|page| {
        let Choice { label, tooltip, .. } = page.choice();
        let entry = Entry::new(label, move |_, frame| page.open(frame.window))
            .help(tooltip)
            .refused(layer.map_or(NO_LAYER, |layer| page.refusal(layer)));
        match page {
            Page::Tool(tool) => {
                entry.found_by(format!("{} {} {}", tool.name, tool.button, tool.details))
            }
            _ => entry,
        }
    });
    tabs.chain(pages).collect()
}

/// The usual questions about a graph, each answered by one click.
pub fn first_steps(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    ui.add_space(4.0);
    for (tool, label) in [
        (&graph::centrality::TOOL, "Most central nodes"),
        (&graph::communities::TOOL, "Colour by community"),
        (&graph::path::TOOL, "Path between two nodes…"),
    ] {
        if widgets::wide_button(ui, label, false)
            .on_hover_text(tool.summary)
            .clicked()
        {
            Page::Tool(tool).open(frame.window);
            if *tool != graph::path::TOOL {
                frame.emit(Action::Tool(ToolChange::Run(tool, layer.id())));
            }
        }
    }
}

fn tabs_of(layer: &Layer) -> Vec<Choice<'static, Tab>> {
    let offered = TABS
        .into_iter()
        .filter(|&(tab, ..)| refusal(tab, layer).is_none());
    let choice = |(tab, name, help)| match tab {
        Tab::Shape if layer.is_projected() => {
            Choice::new(tab, "Groups", "The groups that the rows make")
        }
        Tab::TwoLayers if layer.is_projected() => {
            Choice::new(tab, "Match", "Measure the rows against another layer's")
        }
        _ => Choice::new(tab, name, help),
    };
    offered.map(choice).collect()
}

/// Why a layer does not offer a tab. A graph's nodes are no cloud, even where its file places them.
fn refusal(tab: Tab, layer: &Layer) -> Option<&'static str> {
    let is_offered = match tab {
        Tab::Neighbours | Tab::Graph | Tab::Walks => true,
        Tab::Clean | Tab::Shape | Tab::TwoLayers => !layer.is_graph(),
        Tab::Audit => {
            !layer.is_graph() || layer.own_edges().is_some() || layer.spaces.features().is_some()
        }
    };
    (!is_offered).then_some("This is for points, and the layer is a graph")
}

fn pages(tab: Tab, layer: &Layer) -> Vec<Page> {
    Page::all()
        .filter(|page| page.tab() == tab && page.refusal(layer).is_none())
        .collect()
}

impl Page {
    pub fn shown(window: &WindowState, layer: &Layer) -> Option<Self> {
        let chosen = window.tools.pages.get(&window.tab);
        let pages = pages(window.tab, layer);
        let is_chosen = |page: &&Self| Some(&page.choice().label) == chosen;
        pages.iter().find(is_chosen).or(pages.first()).copied()
    }

    pub fn open(self, window: &mut WindowState) {
        window.tab = self.tab();
        window.tools.pages.insert(self.tab(), self.choice().label);
    }

    fn all() -> impl Iterator<Item = Self> {
        let has_own_place = |tool| [&tools::audit::TOOL, &tools::project::TOOL].contains(&tool);
        let tools = tools::ALL.iter().copied();
        let tools = tools
            .filter(move |&tool| !has_own_place(tool))
            .map(Self::Tool);
        [Self::Edges]
            .into_iter()
            .chain(tools)
            .chain([Self::Sample, Self::Nearest])
    }

    /// A tool's follows from what it takes and gives.
    fn tab(self) -> Tab {
        match self {
            Self::Edges => Tab::Graph,
            Self::Sample => Tab::Clean,
            Self::Nearest => Tab::TwoLayers,
            Self::Tool(tool) => match tool.inputs {
                Inputs::Graph => Tab::Graph,
                Inputs::TwoClouds => Tab::TwoLayers,
                _ if tool.output.makes_layer() || tool.output.mask().is_some() => Tab::Clean,
                _ => Tab::Shape,
            },
        }
    }

    fn refusal(self, layer: &Layer) -> Option<&'static str> {
        match self {
            Self::Tool(tool) if tool.inputs == Inputs::Graph && layer.graph.is_none() => {
                Some("Build a graph first, in the Graph tab")
            }
            Self::Tool(tool) if layer.is_projected() && ON_SURFACES.contains(&tool) => {
                Some("This is for scans, and the layer holds features")
            }
            _ => refusal(self.tab(), layer),
        }
    }

    fn choice(self) -> Choice<'static, Self> {
        let (label, tooltip) = match self {
            Self::Tool(tool) => (tool.label, tool.summary),
            Self::Edges => ("Edges", "Build a graph, and see its edges and degrees"),
            Self::Sample => ("Sample", "Farthest-point sampling, into a new layer"),
            Self::Nearest => (
                "Nearest",
                "Assign each point to its nearest in another layer",
            ),
        };
        Choice::new(self, label, tooltip)
    }
}
