//! The Audit tab: the search that some edges claim to come from, and the list of where they differ
//! from it.

use eframe::egui::{Align2, Button, Label, RichText, ScrollArea, Ui, vec2};

use super::button::button;
use super::{generic, params};
use crate::app::dialog::Dialog;
use crate::app::frame::FrameContext;
use crate::app::overlays::marks;
use crate::app::{format, table, theme, widgets};
use crate::scene::{Action, Inspection, Layer, ToolChange};
use crate::tools::audit::{Audit, K, Kind, RADIUS, TOOL};

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    let tools = &frame.workspace.controllers.tools;
    let Ok(searcher) = layer.searched_by(&TOOL, tools.by_features(layer)) else {
        widgets::hint(
            ui,
            "Open the points or features that the edges were made from, and then choose the edges here.",
        );
        return;
    };
    let result = tools
        .inspection
        .as_ref()
        .and_then(|open| Some((open, open.audit.as_deref()?)));
    if let Some((inspection, audit)) = result {
        let params = tools.params(layer, &TOOL);
        let search = match params.get(&RADIUS) {
            Some(radius) => format!("r = {radius}"),
            None => format!("k = {}", params.value(K.spec.name)),
        };
        let title =
            |ui: &mut Ui| _ = ui.add(Label::new(format!("Checked against {search}")).truncate());
        widgets::ends(ui, title, |ui| {
            _ = ui.toggle_value(&mut frame.window.tools.shows_audit_settings, "Settings")
        });
        // A small window has room for the list or the settings, and not for both.
        if !frame.window.tools.shows_audit_settings {
            summary(ui, frame, layer, inspection, audit);
            return list(ui, frame, inspection);
        }
    }
    ScrollArea::vertical().show(ui, |ui| {
        generic::edges(ui, frame, layer, &TOOL);
        params::show(ui, frame, layer, Some(searcher), &TOOL);
        generic::batch(ui, frame, layer, searcher, &TOOL);
        if let Some((inspection, audit)) = result {
            return summary(ui, frame, layer, inspection, audit);
        }
        let has_edges = tools.setup(layer.id()).edges.is_some() || layer.own_edges().is_some();
        ui.add_enabled_ui(has_edges, |ui| generic::start(ui, frame, layer, &TOOL));
        widgets::hint(ui, TOOL.details);
    });
}

fn summary(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    inspection: &Inspection,
    audit: &Audit,
) {
    let mismatches = match audit.mismatches().len() {
        1 => "1 mismatch".to_owned(),
        count => format!("{} mismatches", format::grouped(count)),
    };
    let edges = format::count(audit.edges, "edge");
    let verdict = RichText::new(format!("{mismatches} in {edges}"))
        .font(theme::strong())
        .color(theme::colours().bright);
    ui.label(verdict);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 4.0);
        for (kind, count) in Kind::ALL
            .map(|kind| (kind, audit.of_kind(kind).len()))
            .into_iter()
            .filter(|pair| pair.1 > 0)
        {
            let text = RichText::new(format!("{} {}", format::grouped(count), kind.name()))
                .color(marks::ink(kind));
            let is_listed = inspection.kind == Some(kind);
            if ui
                .add(Button::new(text).selected(is_listed))
                .on_hover_text(kind.meaning())
                .clicked()
            {
                frame.emit(Action::Tool(ToolChange::ListKind(
                    (!is_listed).then_some(kind),
                )));
            }
        }
    });
    for remark in audit.remarks() {
        widgets::hint(ui, remark);
    }
    let listed = inspection.listed();
    ui.columns_const(|[back, forth, export, clear]| {
        let count = listed.len().max(1);
        let [before, after] = inspection.place.map_or([count - 1, 0], |at| {
            [(at + count - 1) % count, (at + 1) % count]
        });
        for (ui, label, place) in [(back, "Previous", before), (forth, "Next", after)] {
            ui.add_enabled_ui(!listed.is_empty(), |ui| {
                button(ui, frame, label, "Fly to it", ToolChange::Inspect(place))
            });
        }
        if widgets::wide_button(export, "Export…", false)
            .on_hover_text("Every mismatch and tie, as CSV")
            .clicked()
        {
            let action = |path| Action::Tool(ToolChange::ExportFindings(path));
            frame.window.wants_dialog = Some(Dialog::Write("findings.csv", action));
        }
        button(
            clear,
            frame,
            "Clear",
            "Drop the audit and its attribute",
            ToolChange::Clear(&TOOL, layer.id()),
        );
    });
}

fn list(ui: &mut Ui, frame: &mut FrameContext, inspection: &Inspection) {
    let listed = inspection.listed();
    if listed.is_empty() {
        return widgets::placeholder(ui, ui.available_height(), "Every edge is right");
    }
    let has_moved = std::mem::replace(&mut frame.window.tools.scrolled_to, inspection.place)
        != inspection.place;
    let unit = frame
        .workspace
        .active_layer()
        .and_then(Layer::unit_of_audit);
    let wanted = inspection.place.filter(|_| has_moved);
    let pointed = table::rows(
        ui,
        "findings",
        listed.len(),
        ui.available_height(),
        |ui, rect, place| {
            // Only the rows in sight are laid out, so any one of them says where the wanted one is.
            if let Some(wanted) = wanted {
                let row = rect.translate(vec2(0.0, (wanted as f32 - place as f32) * rect.height()));
                ui.scroll_to_rect(row.expand2(vec2(0.0, rect.height())), None);
            }
            let finding = &listed[place];
            let inner = rect.shrink2(vec2(6.0, 0.0));
            let painter = ui.painter();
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
            let distance = format::length(format::significant(finding.distance, 3), unit);
            painter.text(
                inner.right_center(),
                Align2::RIGHT_CENTER,
                distance,
                theme::small(),
                theme::colours().muted,
            );
            format!("Go to {} {ends}", finding.kind.name())
        },
    );
    frame.highlighted = pointed
        .hovered
        .map(|place| listed[place].centre)
        .or(frame.highlighted);
    frame.actions.extend(
        pointed
            .clicked
            .map(|place| Action::Tool(ToolChange::Inspect(place))),
    );
}
