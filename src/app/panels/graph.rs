//! The Graph tab: join every point to its neighbours, and see the degrees and components that result.

use eframe::egui::{Align2, Rect, Sense, Ui, pos2, vec2};

use super::{Shared, noun, search};
use crate::app::widgets::{self, Choice};
use crate::app::{format, theme};
use crate::scene::{Action, COMPONENT, ColourBy, GraphKind, Layer, Searcher, Setting, Task};

/// A graph's memory grows with points × k.
const LARGEST_K: usize = 256;
const MOST_BARS: usize = 48;

pub fn show(ui: &mut Ui, shared: &mut Shared, layer: &Layer) {
    let (workspace, id) = (shared.workspace, layer.id());
    let details = workspace.details(layer);
    if let Some(searcher) = details.searcher.as_ref().filter(|_| !layer.is_graph()) {
        let kinds = [
            Choice::new(GraphKind::Nearest, "kNN", "Join two points if either is among the other's k nearest"),
            Choice::new(GraphKind::Mutual, "Mutual", "Join two points if each is among the other's k nearest"),
            Choice::new(GraphKind::Radius, "Radius", "Join points that lie within a radius of each other"),
        ];
        let kind = workspace.settings.graph_kind;
        let chosen = widgets::row(ui, "Join", "Which points get an edge", |ui| widgets::segmented(ui, kind, &kinds));
        shared.set(chosen.map(Setting::GraphKind));
        reach(ui, shared, searcher);
        if kind == GraphKind::Radius {
            search::cap(ui, shared);
        }
        search::scope(ui, shared, layer, searcher);
        match &details.built {
            None => search::start(
                ui,
                shared,
                Task::Graph(id),
                &format!("Build the {}", kind.name()),
                Action::BuildGraph(id),
            ),
            Some(built) => {
                let components = workspace.derived_colouring(layer, COMPONENT);
                search::colouring(ui, shared, layer, [("Degree", Some(ColourBy::Degree)), ("Component", components)]);
                if widgets::wide_button(ui, &format!("Remove the {}", built.kind.name()), false).clicked() {
                    shared.emit(Action::RemoveGraph(id));
                }
            }
        }
    }
    let Some(edges) = details.edges() else { return };
    ui.add_space(2.0);
    widgets::fact(ui, "Edges", format::grouped(edges.count));
    if let Some(built) = &details.built {
        let share = 100.0 * built.largest_component as f64 / layer.dataset.len() as f64;
        // Rounded down, so that 100% means all.
        let share = (share * 10.0).floor() / 10.0;
        widgets::fact(ui, "Components", format!("{}, the largest {share}%", format::grouped(built.component_count)));
    }
    histogram(ui, &edges.degree_counts, noun(layer));
}

/// The slider that decides how far the graph's edges reach.
pub fn reach(ui: &mut Ui, shared: &mut Shared, searcher: &Searcher) {
    let settings = &shared.workspace.settings;
    shared.set(if settings.graph_kind == GraphKind::Radius {
        let tooltip = "The graph joins points that are closer than this";
        search::radius(ui, "Graph r", tooltip, searcher.graph_radius, searcher.graph_radii()).map(Setting::GraphRadius)
    } else {
        let tooltip = "The graph looks at this many of each point's nearest";
        widgets::slider(ui, "Graph k", tooltip, settings.graph_k, 1..=LARGEST_K).map(Setting::GraphK)
    });
}

/// A bar for each degree, or for each run of them where there are many.
fn histogram(ui: &mut Ui, counts: &[usize], noun: &str) {
    let size = vec2(ui.available_width(), ui.available_height().clamp(56.0, 170.0));
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, theme::RADIUS, theme::DEEP);
    let lowest = counts.iter().position(|&count| count > 0).unwrap_or(0);
    let (inner, run) = (rect.shrink2(vec2(8.0, 5.0)), (counts.len() - lowest).div_ceil(MOST_BARS));
    let plot = inner.shrink2(vec2(0.0, 16.0));
    let bars: Vec<usize> = counts[lowest..].chunks(run).map(|counts| counts.iter().sum()).collect();
    let (tallest, width) = (bars.iter().copied().fold(1, usize::max), plot.width() / bars.len() as f32);
    let ends: usize = counts.iter().enumerate().map(|(degree, count)| degree * count).sum();
    let mut caption = format!("Degree: mean {:.1}", ends as f64 / bars.iter().sum::<usize>() as f64);
    let label = |at, align, text: String, colour| _ = painter.text(at, align, text, theme::small(), colour);
    for (place, &count) in bars.iter().enumerate() {
        let (left, degree) = (plot.left() + place as f32 * width, lowest + place * run);
        let is_hovered = response.hover_pos().is_some_and(|pointer| (left..left + width).contains(&pointer.x));
        // Rare degrees still show.
        let height = (plot.height() * count as f32 / tallest as f32).max(count.min(1) as f32 * 1.5);
        let bar = Rect::from_min_max(pos2(left, plot.bottom() - height), pos2(left + width - 1.0, plot.bottom()));
        painter.rect_filled(bar, 1, if is_hovered { theme::BRIGHT } else { theme::ACCENT });
        if place % bars.len().div_ceil(8) == 0 {
            label(pos2(bar.center().x, inner.bottom()), Align2::CENTER_BOTTOM, degree.to_string(), theme::MUTED);
        }
        if is_hovered {
            let last = if run > 1 { format!(" to {}", degree + run - 1) } else { String::new() };
            caption = format!("Degree {degree}{last}: {}", format::count(count, noun));
        }
    }
    label(inner.left_top(), Align2::LEFT_TOP, caption, theme::TEXT);
    label(inner.right_top(), Align2::RIGHT_TOP, format!("highest {}", counts.len() - 1), theme::MUTED);
}
