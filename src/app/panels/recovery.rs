//! The offer to restore work that an earlier window left unsaved.

use eframe::egui::{
    Context, Frame, Label, Margin, RichText, Role, ScrollArea, Sense, Stroke, Ui, UiBuilder,
    WidgetInfo,
};

use crate::app::frame::FrameContext;
use crate::app::state::RecoveryState;
use crate::app::{format, theme, widgets};
use crate::scene::recovery::{Offer, Recovery};
use crate::scene::{Action, Notice};

/// Room for four offers and a glimpse of the fifth.
const LIST_HEIGHT: f32 = 250.0;

pub fn show(context: &Context, frame: &mut FrameContext, recovery: &mut Recovery) {
    if frame.window.recovery.wants_offers {
        frame.window.recovery = RecoveryState::default();
        recovery.find_offers();
        if recovery.offers.is_empty() {
            frame.emit(Action::Post(Notice::note(
                "Nothing to restore",
                "No earlier window has left unsaved work.",
            )));
        }
    }
    let workspace = frame.workspace;
    let offers = &mut recovery.offers;
    let document = &workspace.document;
    let has_other_sheet = document.leaving.is_some()
        || document.missing().is_some()
        || !workspace.controllers.previews.waiting.is_empty();
    if offers.is_empty() || has_other_sheet {
        return;
    }
    let stays_open = widgets::sheet(context, "recovery", "Restore unsaved work?", 440.0, |ui| {
        ui.add(Label::new("Nearwalk ended before this work was saved.").wrap());
        ui.add_space(4.0);
        let selected = list(ui, offers, &mut frame.window.recovery);
        ui.add_space(4.0);
        widgets::hint(
            ui,
            "Later keeps it for the next start, or for File > Restore unsaved work.",
        );
        match (
            widgets::answers(ui, &["Restore", "Discard", "Later"]),
            selected,
        ) {
            (Some(0), Some(selected)) => {
                frame.emit(Action::Open(offers[selected].path()));
                ui.close();
            }
            (Some(1), Some(selected)) => {
                frame.window.recovery.has_discarded = true;
                if let Err(cause) = offers.remove(selected).discard() {
                    frame.emit(Action::Post(Notice::error(
                        "Discarding the recovery scene",
                        cause,
                    )));
                }
            }
            (Some(2), _) => ui.close(),
            _ => {}
        }
    });
    if !stays_open {
        offers.clear();
    }
}

/// Returns the place of the selected offer.
fn list(ui: &mut Ui, offers: &[Offer], state: &mut RecoveryState) -> Option<usize> {
    let clicked = offers
        .iter()
        .position(|offer| Some(offer.path()) == state.selected);
    let selected = clicked.or((!state.has_discarded).then_some(0));
    ScrollArea::vertical()
        .max_height(LIST_HEIGHT)
        .show(ui, |ui| {
            for (place, offer) in offers.iter().enumerate() {
                if row(ui, offer, selected == Some(place)) {
                    state.selected = Some(offer.path());
                }
            }
        });
    if selected.is_none() {
        ui.label("Click the one to restore or discard next.");
    }
    selected
}

/// Returns whether it was clicked.
fn row(ui: &mut Ui, offer: &Offer, is_selected: bool) -> bool {
    let summary = &offer.summary;
    let colours = theme::colours();
    let file_name = summary
        .scene_file
        .as_ref()
        .and_then(|path| path.file_name());
    let name = file_name
        .map(|name| name.display().to_string())
        .or_else(|| summary.layers.first().cloned());
    let name = name.unwrap_or_else(|| "A scene".to_owned());
    let edit = summary
        .last_edit
        .as_ref()
        .map(|edit| format!("after {edit}"));
    let place = summary.scene_file.as_ref().and_then(|path| path.parent());
    let place = place.map_or("never saved".to_owned(), |folder| {
        format!("in {}", folder.display())
    });
    let details = [
        Some(format::count(summary.layers.len(), "layer")),
        edit,
        Some(place),
    ];
    let detail = Vec::from_iter(details.into_iter().flatten()).join(" · ");
    let age = format::age(offer.written.elapsed().unwrap_or_default());

    let row = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
        let is_hovered = ui.response().hovered() || ui.response().has_focus();
        let outline = Stroke::new(
            1.0,
            if is_selected {
                colours.accent
            } else {
                colours.line
            },
        );
        let fill = if is_hovered && !is_selected {
            colours.hover
        } else {
            colours.deep
        };
        let border = Frame::new()
            .fill(fill)
            .stroke(outline)
            .corner_radius(theme::RADIUS)
            .inner_margin(Margin {
                top: 4,
                ..Margin::same(8)
            });
        border.show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.style_mut().interaction.selectable_labels = false;
            widgets::ends(
                ui,
                |ui| {
                    _ = ui.add(
                        Label::new(
                            RichText::new(&name)
                                .font(theme::strong())
                                .color(colours.bright),
                        )
                        .truncate(),
                    )
                },
                |ui| _ = ui.weak(age),
            );
            ui.add(Label::new(RichText::new(detail).small().weak()).truncate());
        });
    });
    row.response
        .widget_info(|| WidgetInfo::selected(Role::RadioButton, true, is_selected, &name));
    row.response.clicked()
}
