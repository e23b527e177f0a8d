//! The Graph tab's first page: join every point to its neighbours, and see the degrees and components that
//! result.

use std::ops::Range;

use eframe::egui::{Align2, Rect, Sense, Ui, pos2, vec2};

use super::names::noun;
use super::search;
use crate::app::frame::FrameContext;
use crate::app::widgets::{self, Choice};
use crate::app::{format, theme};
use crate::scene::roles::{COMPONENT, DEAD_END};
use crate::scene::{Action, ColourBy, GraphKind, Layer, Searcher, Setting, Task};

/// A graph's memory grows with points × k.
const LARGEST_K: usize = 256;
const MOST_BARS: usize = 48;
/// A hub has this many times the mean degree.
const HUB_DEGREES: f64 = 10.0;

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    let workspace = frame.workspace;
    let id = layer.id();
    if let Some(searcher) = layer.spaces.main.as_ref().filter(|_| !layer.is_graph()) {
        let mut kinds = [
            Choice::new(
                GraphKind::Nearest,
                "kNN",
                "Join two points if either is among the other's k nearest",
            ),
            Choice::new(
                GraphKind::Mutual,
                "Mutual",
                "Join two points if each is among the other's k nearest",
            ),
            Choice::new(
                GraphKind::Radius,
                "Radius",
                "Join points that lie within a radius of each other",
            ),
        ];
        kinds[2].enabled = workspace.settings.metric_in(searcher).is_length();
        let kind = workspace.settings.graph_kind;
        let chosen = widgets::row(ui, "Join", "Which points get an edge", |ui| {
            widgets::segmented(ui, kind, &kinds)
        });
        frame.set(chosen.map(Setting::GraphKind));
        neighbourhood(ui, frame, searcher);
        if kind == GraphKind::Radius {
            search::cap(ui, frame);
        }
        search::graph_scope(ui, frame, layer, searcher);
        match &layer.graphs.built {
            None => search::start(
                ui,
                frame,
                Task::Graph(id),
                &format!("Build the {}", kind.name()),
                Action::BuildGraph(id),
            ),
            Some(built) => {
                let mut results = vec![
                    ("Degree", Some(ColourBy::Degree)),
                    ("Component", layer.role_colouring(COMPONENT)),
                ];
                results.retain(|(_, source)| source.is_some());
                search::colouring(ui, frame, layer, &results);
                if widgets::wide_button(ui, &format!("Remove the {}", built.kind.name()), false)
                    .clicked()
                {
                    frame.emit(Action::RemoveGraph(id));
                }
            }
        }
    }
    let Some(edges) = layer.graphs.stats() else {
        return;
    };
    ui.add_space(2.0);
    widgets::fact(ui, "Edges", format::grouped(edges.edge_count));
    let share = 100.0 * edges.largest_component as f64 / layer.dataset.len() as f64;
    // Rounded down, so that 100% means all.
    let share = (share * 10.0).floor() / 10.0;
    widgets::fact(
        ui,
        "Components",
        format!(
            "{}, the largest {share}%",
            format::grouped(edges.component_count)
        ),
    );
    widgets::fact(ui, "Dead ends", format::grouped(edges.dead_end_count));
    if layer.graphs.built.is_none() {
        colouring(ui, frame, layer);
    }
    histogram(ui, &edges.degree_counts, noun(layer));
}

/// Dead ends are worked out only when they are asked for.
fn colouring(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    let choices = [
        Choice::new(
            Some(false),
            "Degree",
            "The number of edges at each node, in and out",
        ),
        Choice::new(
            Some(true),
            "Dead ends",
            "Nodes that no edge leaves, where a walk stops",
        ),
    ];
    let shows_dead_ends = match &layer.appearance.colour_by {
        ColourBy::Degree => Some(false),
        other => (layer.role_colouring(DEAD_END).as_ref() == Some(other)).then_some(true),
    };
    let chosen = widgets::row(ui, "Colour", "What the nodes' colours show", |ui| {
        widgets::segmented(ui, shows_dead_ends, &choices)
    });
    match chosen.flatten() {
        Some(true) => frame.emit(Action::ColourByDeadEnds(layer.id())),
        Some(false) => {
            let mut look = layer.appearance.clone();
            look.set_colour_by(ColourBy::Degree, &layer.dataset);
            frame.emit(Action::SetAppearance(layer.id(), look));
        }
        None => {}
    }
}

/// The slider that decides how far the graph's edges reach.
pub fn neighbourhood(ui: &mut Ui, frame: &mut FrameContext, searcher: &Searcher) {
    let settings = &frame.workspace.settings;
    frame.set(if settings.graph_kind == GraphKind::Radius {
        let unit = frame
            .workspace
            .active_layer()
            .and_then(|layer| layer.unit_in(searcher));
        let tooltip = "The graph joins points that are closer than this, in the layer's units";
        search::radius(
            ui,
            "Graph r",
            tooltip,
            searcher.graph_radius,
            searcher.graph_radii(),
            unit.filter(|_| settings.metric.is_length()),
        )
        .map(Setting::GraphRadius)
    } else {
        let tooltip = "The graph looks at this many of each point's nearest";
        widgets::slider(ui, "Graph k", tooltip, settings.graph_k, 1..=LARGEST_K)
            .map(Setting::GraphK)
    });
}

/// The degrees in each bar. Where a few hubs would squeeze all other nodes into the first bar, the
/// runs double.
fn runs(counts: &[usize], mean: f64) -> Vec<Range<usize>> {
    let lowest = counts.iter().position(|&count| count > 0).unwrap_or(0);
    let run = (counts.len() - lowest).div_ceil(MOST_BARS);
    let has_hubs = run > 1 && counts.len() as f64 > HUB_DEGREES * mean;
    let end = |start: usize| {
        if has_hubs {
            (start + 1).next_power_of_two()
        } else {
            start + run
        }
        .min(counts.len())
    };
    let next = |last: &Range<usize>| (last.end < counts.len()).then(|| last.end..end(last.end));
    std::iter::successors(Some(lowest..end(lowest)), next).collect()
}

fn histogram(ui: &mut Ui, counts: &[usize], noun: &str) {
    let size = vec2(
        ui.available_width(),
        ui.available_height().clamp(56.0, 170.0),
    );
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, theme::RADIUS, theme::colours().deep);
    let ends: usize = counts
        .iter()
        .enumerate()
        .map(|(degree, count)| degree * count)
        .sum();
    let mean = ends as f64 / counts.iter().sum::<usize>() as f64;
    let inner = rect.shrink2(vec2(8.0, 5.0));
    let runs = runs(counts, mean);
    let plot = inner.shrink2(vec2(0.0, 16.0));
    let bars: Vec<usize> = runs
        .iter()
        .map(|run| counts[run.clone()].iter().sum())
        .collect();
    let tallest = bars.iter().copied().fold(1, usize::max);
    let width = plot.width() / bars.len() as f32;
    let mut caption = format!("Degree: mean {mean:.1}");
    let label =
        |at, align, text: String, colour| _ = painter.text(at, align, text, theme::small(), colour);
    for (place, &count) in bars.iter().enumerate() {
        let left = plot.left() + place as f32 * width;
        let degree = runs[place].start;
        let is_hovered = response
            .hover_pos()
            .is_some_and(|pointer| (left..left + width).contains(&pointer.x));
        // Rare degrees still show.
        let height = (plot.height() * count as f32 / tallest as f32).max(count.min(1) as f32 * 1.5);
        let bar = Rect::from_min_max(
            pos2(left, plot.bottom() - height),
            pos2(left + width - 1.0, plot.bottom()),
        );
        painter.rect_filled(
            bar,
            1,
            if is_hovered {
                theme::colours().bright
            } else {
                theme::colours().accent
            },
        );
        if place % bars.len().div_ceil(8) == 0 {
            label(
                pos2(bar.center().x, inner.bottom()),
                Align2::CENTER_BOTTOM,
                degree.to_string(),
                theme::colours().muted,
            );
        }
        if is_hovered {
            let last = if runs[place].len() > 1 {
                format!(" to {}", runs[place].end - 1)
            } else {
                String::new()
            };
            caption = format!("Degree {degree}{last}: {}", format::count(count, noun));
        }
    }
    label(
        inner.left_top(),
        Align2::LEFT_TOP,
        caption,
        theme::colours().text,
    );
    label(
        inner.right_top(),
        Align2::RIGHT_TOP,
        format!("highest {}", counts.len() - 1),
        theme::colours().muted,
    );
}
