//! The offer to restore work that an earlier window left unsaved.

use std::path::PathBuf;

use eframe::egui::{
    Context, Frame, Label, Margin, RichText, Role, ScrollArea, Sense, Stroke, Ui, UiBuilder,
    WidgetInfo,
};

use super::Shared;
use crate::app::{format, theme, widgets};
use crate::scene::recovery::{Offer, Recovery};
use crate::scene::{Action, Notice};

/// Room for four offers and a glimpse of the fifth.
const LIST_HEIGHT: f32 = 250.0;

#[derive(Default)]
pub struct RecoveryControls {
    /// The menu asked to look for offers again.
    pub wants_offers: bool,
    chosen: Option<PathBuf>,
    /// Nothing is then chosen until the user chooses, so that a double click cannot discard two.
    has_discarded: bool,
}

pub fn show(context: &Context, shared: &mut Shared, recovery: &mut Recovery) {
    if shared.controls.recovery.wants_offers {
        shared.controls.recovery = RecoveryControls::default();
        recovery.find_offers();
        if recovery.offers.is_empty() {
            shared.emit(Action::Post(Notice::note(
                "Nothing to restore",
                "No earlier window has left unsaved work.",
            )));
        }
    }
    let (workspace, offers) = (shared.workspace, &mut recovery.offers);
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
        let chosen = list(ui, offers, &mut shared.controls.recovery);
        ui.add_space(4.0);
        widgets::hint(
            ui,
            "Later keeps it for the next start, or for File > Restore unsaved work.",
        );
        match (
            widgets::answers(ui, &["Restore", "Discard", "Later"]),
            chosen,
        ) {
            (Some(0), Some(chosen)) => {
                shared.emit(Action::Open(offers[chosen].path()));
                ui.close();
            }
            (Some(1), Some(chosen)) => {
                shared.controls.recovery.has_discarded = true;
                if let Err(cause) = offers.remove(chosen).discard() {
                    shared.emit(Action::Post(Notice::error(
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

/// Returns the place of the chosen offer.
fn list(ui: &mut Ui, offers: &[Offer], controls: &mut RecoveryControls) -> Option<usize> {
    let clicked = offers
        .iter()
        .position(|offer| Some(offer.path()) == controls.chosen);
    let chosen = clicked.or((!controls.has_discarded).then_some(0));
    ScrollArea::vertical()
        .max_height(LIST_HEIGHT)
        .show(ui, |ui| {
            for (place, offer) in offers.iter().enumerate() {
                if row(ui, offer, chosen == Some(place)) {
                    controls.chosen = Some(offer.path());
                }
            }
        });
    if chosen.is_none() {
        ui.label("Click the one to restore or discard next.");
    }
    chosen
}

/// Returns whether it was clicked.
fn row(ui: &mut Ui, offer: &Offer, is_chosen: bool) -> bool {
    let (summary, colours) = (&offer.summary, theme::colours());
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
            if is_chosen {
                colours.accent
            } else {
                colours.line
            },
        );
        let fill = if is_hovered && !is_chosen {
            colours.hover
        } else {
            colours.deep
        };
        let frame = Frame::new()
            .fill(fill)
            .stroke(outline)
            .corner_radius(theme::RADIUS)
            .inner_margin(Margin {
                top: 4,
                ..Margin::same(8)
            });
        frame.show(ui, |ui| {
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
        .widget_info(|| WidgetInfo::selected(Role::RadioButton, true, is_chosen, &name));
    row.response.clicked()
}
