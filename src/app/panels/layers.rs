//! The list of layers.

use eframe::egui::{
    Align, Frame, Label, Layout, Margin, Rect, RichText, Role, ScrollArea, Sense, Ui, UiBuilder,
    WidgetInfo,
};

use super::names::noun;
use super::system;
use crate::app::dialog::Dialog;
use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::paint::name_within;
use crate::app::{format, theme, widgets};
use crate::data::faces_of;
use crate::scene::{Action, Layer, ViewChange};

/// The most of the window's height that the list takes, so that the layer's settings stay in sight.
const LIST_SHARE: f32 = 0.32;
/// In a longer list, only the active layer has more than its name.
const MOST_WITH_COUNTS: usize = 4;

pub fn show(ui: &mut Ui, frame: &mut FrameContext) {
    widgets::heading(ui, "Layers", |ui| {
        if Icon::Add.button(ui, "Open files").clicked() {
            frame.window.wants_dialog = Some(Dialog::Open);
        }
        let can_merge = frame.workspace.scene.mergeable().nth(1).is_some();
        if can_merge && Icon::Merge.button(ui, "Merge the visible clouds").clicked() {
            frame.emit(Action::Merge);
        }
    });
    let workspace = frame.workspace;
    let tallest = LIST_SHARE * ui.ctx().content_rect().height();
    let area = ScrollArea::vertical().id_salt("layers").animated(false);
    area.max_height(tallest)
        .show_viewport(ui, |ui, viewport| list(ui, frame, viewport));
    match workspace.active_layer() {
        None => _ = widgets::hint(ui, "Nothing is open."),
        Some(layer) => {
            if let Some(credit) = layer
                .source
                .sample
                .as_ref()
                .and_then(|sample| sample.credit())
            {
                widgets::hint(ui, credit);
            }
            system::summary(ui, frame, layer);
        }
    }
}

/// `viewport` is the part in sight, measured from the list's corner.
fn list(ui: &mut Ui, frame: &mut FrameContext, viewport: Rect) {
    let origin = ui.max_rect().min.to_vec2();
    let scene = &frame.workspace.scene;
    let is_long = scene.layers.len() > MOST_WITH_COUNTS;
    if is_long {
        ui.spacing_mut().item_spacing.y = 0.0;
    }
    for layer in &scene.layers {
        let is_active = scene.active == Some(layer.id());
        let entry = UiBuilder::new().id_salt(layer.id()).sense(Sense::click());
        let response = ui
            .scope_builder(entry, |ui| {
                show_entry(ui, frame, layer, is_active || !is_long)
            })
            .response;
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Button, true, format!("Layer {}", layer.name))
        });
        // While layers are still arriving, one try may fall short.
        if is_active && frame.window.listed_layer != scene.active {
            response.scroll_to_me(None);
            if viewport.contains(response.rect.center() - origin) {
                frame.window.listed_layer = scene.active;
            }
        }
        if response.double_clicked() {
            frame.emit(Action::View(ViewChange::FitLayer(layer.id())));
        } else if response.clicked() {
            frame.emit(Action::Activate(layer.id()));
        }
    }
}

fn show_entry(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, has_counts: bool) {
    let id = layer.id();
    let is_active = frame
        .workspace
        .active_layer()
        .is_some_and(|active| active.id() == id);
    let fill = if is_active {
        theme::colours().control
    } else {
        theme::colours().panel
    };
    let margin = Margin {
        left: 3,
        right: 3,
        top: if has_counts { 2 } else { 0 },
        bottom: if has_counts { 5 } else { 0 },
    };
    Frame::new()
        .fill(fill)
        .corner_radius(theme::RADIUS)
        .inner_margin(margin)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing = [2.0, -2.0].into();
            let mut asked = [None, None];
            let [left, right] = &mut asked;
            let name = |ui: &mut Ui| {
                let (icon, verb) = if layer.visible {
                    (Icon::Shown, "Hide")
                } else {
                    (Icon::Hidden, "Show")
                };
                *left = icon
                    .button(ui, verb)
                    .clicked()
                    .then_some(Action::SetVisible(id, !layer.visible));
                let colour = if layer.visible {
                    theme::colours().bright
                } else {
                    theme::colours().muted
                };
                let name = name_within(ui.painter(), &layer.name, ui.available_width());
                let is_whole = name == layer.name;
                let label = ui.add(Label::new(RichText::new(name).color(colour)).truncate());
                if !is_whole {
                    label.on_hover_text(&layer.name);
                }
            };
            widgets::ends(ui, name, |ui| {
                let remove = Icon::Close
                    .button(ui, "Remove")
                    .clicked()
                    .then_some(Action::Remove(id));
                let fit = Icon::Fit
                    .button(ui, "Fit")
                    .clicked()
                    .then_some(Action::View(ViewChange::FitLayer(id)));
                *right = remove.or(fit);
            });
            frame.actions.extend(asked.into_iter().flatten());
            if !has_counts {
                return;
            }

            let mut rows = format::count(layer.row_count(), noun(layer));
            if let tiles @ 1.. = layer.source.tile_count() {
                rows += &format!(" · {}", format::count(tiles, "tile"));
            }
            let faces = faces_of(&layer.dataset).filter(|_| layer.graphs.built.is_none());
            let edges = match (faces, layer.graphs.stats()) {
                (Some(faces), _) => Some(format::count(faces.values.len(), "face")),
                (None, edges) => edges.map(|edges| format::count(edges.edge_count, "edge")),
            };
            let features = layer
                .dataset
                .features
                .as_ref()
                .map(|features| format::count(features.dim(), "feature"));
            let summary = match (edges, features) {
                (Some(edges), Some(features)) => format!("{rows} · {edges}\n{features}"),
                (Some(more), None) | (None, Some(more)) => format!("{rows} · {more}"),
                (None, None) => rows,
            };
            ui.allocate_ui_with_layout(
                [ui.available_width(), 14.0].into(),
                Layout::left_to_right(Align::Min),
                |ui| {
                    ui.add_space(theme::ROW_HEIGHT + 2.0);
                    ui.add(Label::new(RichText::new(summary).small().weak()).wrap());
                },
            );
        });
}
