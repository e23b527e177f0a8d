//! The Audit tab: the search that some edges claim to come from, and the list of where they differ from it.

use eframe::egui::{Align2, Button, Label, RichText, ScrollArea, Ui, vec2};

use super::{marks, parts};
use crate::analysis::audit::{Audit, Kind};
use crate::app::dialog::Dialog;
use crate::app::panels::{Shared, search};
use crate::app::{format, table, theme, widgets};
use crate::compute::search::Metric;
use crate::scene::tools::{AuditDials, Inspection, Tool, ToolChange};
use crate::scene::{Action, Layer, Searcher};

const LARGEST_K: usize = 1024;

pub fn show(ui: &mut Ui, shared: &mut Shared, layer: &Layer) {
    let (workspace, dials) = (shared.workspace, shared.workspace.dials(layer).audit);
    let Some(searcher) = workspace.audited(layer, &dials) else {
        widgets::hint(ui, "Open the points or features that the edges were made from, and then choose the edges here.");
        return;
    };
    let inspection = workspace.tools.inspection.as_ref();
    let result = inspection.and_then(|open| Some((open, open.audit.as_deref()?)));
    let has_edges = dials.edges.is_some() || workspace.own_edges(layer).is_some();
    if let Some((inspection, audit)) = result {
        let reach = if dials.by_radius { format!("r = {}", dials.radius) } else { format!("k = {}", dials.k) };
        let title = |ui: &mut Ui| _ = ui.add(Label::new(format!("Held against {reach}")).truncate());
        widgets::ends(ui, title, |ui| _ = ui.toggle_value(&mut shared.controls.tools.shows_rule, "Settings"));
        // A small window has room for the list or the settings, and not for both.
        if !shared.controls.tools.shows_rule {
            findings(ui, shared, layer, inspection, audit);
            return list(ui, shared, inspection);
        }
    }
    ScrollArea::vertical().show(ui, |ui| {
        source(ui, shared, layer, &dials);
        parts::dials(ui, shared, layer, |ui, dials| {
            let has_both = workspace.details(layer).features().is_some() && layer.dataset.positions.is_some();
            rule(ui, &mut dials.audit, searcher, has_both);
        });
        parts::batch(ui, shared, layer, searcher, Tool::Audit);
        if let Some((inspection, audit)) = result {
            return findings(ui, shared, layer, inspection, audit);
        }
        ui.add_enabled_ui(has_edges, |ui| parts::start(ui, shared, layer, Tool::Audit, "Audit the edges"));
        widgets::hint(ui, "Say which search made the edges. Nearwalk repeats it exactly, and lists where they differ.");
    });
}

fn source(ui: &mut Ui, shared: &mut Shared, layer: &Layer, dials: &AuditDials) {
    let has_own = shared.workspace.own_edges(layer).is_some();
    let file = dials.edges.as_ref().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
    let name = file.as_deref().unwrap_or(if has_own { "the layer's edge_index" } else { "none chosen" });
    widgets::row(ui, "Edges", "2 × E indices: an NPZ's edge_index, an NPY array, or two columns of text", |ui| {
        widgets::menu(ui, "Edges", name).show_ui(ui, |ui| {
            parts::dials(ui, shared, layer, |ui, dials| {
                if has_own {
                    ui.selectable_value(&mut dials.audit.edges, None, "the layer's edge_index");
                }
            });
            if ui.selectable_label(false, "From a file…").clicked() {
                let action = |id, path| Action::Tool(ToolChange::ChooseEdges(id, path));
                shared.controls.wants_dialog = Some(Dialog::Read("Edges to audit", layer.id(), action));
            }
        });
    });
}

fn rule(ui: &mut Ui, dials: &mut AuditDials, searcher: &Searcher, has_both_spaces: bool) {
    let second = |ui: &mut Ui, label, tooltip, is_second: &mut bool, names| {
        *is_second = widgets::switch(ui, label, tooltip, !*is_second, names).map_or(*is_second, |is_first| !is_first);
    };
    if has_both_spaces {
        second(ui, "Space", "What the search compared", &mut dials.by_features, ["Positions", "Features"]);
    }
    let offered = if dials.by_features { 4 } else { 2 };
    let metric = widgets::row(ui, "Metric", "How the search measured", |ui| {
        widgets::segmented(ui, dials.metric, &search::metrics()[..offered])
    });
    let is_offered = |metric: &Metric| Metric::ALL[..offered].contains(metric);
    dials.metric = metric.or(Some(dials.metric)).filter(is_offered).unwrap_or_default();
    second(
        ui,
        "Search",
        "A number of nearest points, or all within a distance",
        &mut dials.by_radius,
        ["k nearest", "Radius"],
    );
    if dials.by_radius {
        parts::length(
            ui,
            "r",
            "Each centre should have the points closer than this",
            &mut dials.radius,
            searcher.radii(),
        );
        search::cap_of(ui, &mut dials.is_capped, &mut dials.cap);
    } else {
        parts::count(ui, "k", "Each centre should have this many nearest", &mut dials.k, 1..=LARGEST_K);
    }
    let tooltip =
        "What the first row holds. In PyTorch Geometric it is the neighbours, unless the flow is target_to_source";
    second(ui, "Flow", tooltip, &mut dials.centre_first, ["Neighbours first", "Centres first"]);
    let tooltip = "Whether each point should be its own neighbour, as with loop=True";
    second(ui, "Self-loops", tooltip, &mut dials.loops, ["None", "Expected"]);
}

fn findings(ui: &mut Ui, shared: &mut Shared, layer: &Layer, inspection: &Inspection, audit: &Audit) {
    let [faults, edges] =
        [(audit.faults().len(), "fault"), (audit.edges, "edge")].map(|(n, noun)| format::count(n, noun));
    let verdict = RichText::new(format!("{faults} in {edges}")).font(theme::strong()).color(theme::colours().bright);
    ui.label(verdict);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        for (kind, count) in
            Kind::ALL.map(|kind| (kind, audit.of_kind(kind).len())).into_iter().filter(|pair| pair.1 > 0)
        {
            let text = RichText::new(format!("{} {}", format::grouped(count), kind.name())).color(marks::ink(kind));
            let is_listed = inspection.kind == Some(kind);
            if ui.add(Button::new(text).selected(is_listed)).on_hover_text(kind.meaning()).clicked() {
                shared.emit(Action::Tool(ToolChange::ListKind((!is_listed).then_some(kind))));
            }
        }
    });
    audit.remarks().into_iter().for_each(|remark| _ = widgets::hint(ui, remark));
    let listed = inspection.listed();
    ui.columns_const(|[back, forth, export, clear]| {
        let count = listed.len().max(1);
        let [before, after] =
            inspection.place.map_or([count - 1, 0], |at| [(at + count - 1) % count, (at + 1) % count]);
        for (ui, label, place) in [(back, "Previous", before), (forth, "Next", after)] {
            ui.add_enabled_ui(!listed.is_empty(), |ui| {
                parts::button(ui, shared, label, "Fly to it", ToolChange::Inspect(place))
            });
        }
        if widgets::wide_button(export, "Export…", false).on_hover_text("Every fault and tie, as CSV").clicked() {
            let action = |path| Action::Tool(ToolChange::ExportFaults(path));
            shared.controls.wants_dialog = Some(Dialog::Write("faults.csv", action));
        }
        parts::button(
            clear,
            shared,
            "Clear",
            "Drop the audit and its attribute",
            ToolChange::Remove(Tool::Audit, layer.id()),
        );
    });
}

fn list(ui: &mut Ui, shared: &mut Shared, inspection: &Inspection) {
    let listed = inspection.listed();
    if listed.is_empty() {
        return widgets::placeholder(ui, ui.available_height(), "Every edge is right");
    }
    let has_moved = std::mem::replace(&mut shared.controls.tools.scrolled_to, inspection.place) != inspection.place;
    let wanted = inspection.place.filter(|_| has_moved);
    let pointed = table::rows(ui, "findings", listed.len(), ui.available_height(), |ui, rect, place| {
        // Only the rows in sight are laid out, so any one of them says where the wanted one is.
        if let Some(wanted) = wanted {
            let row = rect.translate(vec2(0.0, (wanted as f32 - place as f32) * rect.height()));
            ui.scroll_to_rect(row.expand2(vec2(0.0, rect.height())), None);
        }
        let (finding, inner, painter) = (&listed[place], rect.shrink2(vec2(6.0, 0.0)), ui.painter());
        if inspection.place == Some(place) {
            painter.rect_filled(rect, theme::RADIUS, theme::colours().accent_fill);
        }
        let ends = format!("{} → {}", finding.neighbour, finding.centre);
        painter.text(
            inner.left_center(),
            Align2::LEFT_CENTER,
            finding.kind.name(),
            theme::body(),
            marks::ink(finding.kind),
        );
        painter.text(
            inner.left_center() + vec2(100.0, 0.0),
            Align2::LEFT_CENTER,
            &ends,
            theme::body(),
            theme::colours().text,
        );
        let distance = format::significant(finding.distance, 3);
        painter.text(inner.right_center(), Align2::RIGHT_CENTER, distance, theme::small(), theme::colours().muted);
        format!("Go to {} {ends}", finding.kind.name())
    });
    shared.highlighted = pointed.hovered.map(|place| listed[place].centre).or(shared.highlighted);
    shared.actions.extend(pointed.clicked.map(|place| Action::Tool(ToolChange::Inspect(place))));
}
