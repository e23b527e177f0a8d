//! What is still in doubt or wrong, and the buttons.

use eframe::egui::{Button, Label, RichText, Ui, vec2};

use crate::app::{theme, widgets};
use crate::io::Content;
use crate::scene::{PendingTable, PreviewStep, preview_question};

pub fn show(ui: &mut Ui, table: &PendingTable) -> Option<PreviewStep> {
    let (message, colour) = match (table.doubt(), &table.preview.error) {
        (Some((cause, remedy)), _) => (
            format!("{}: {cause}.", preview_question(remedy)),
            theme::colours().accent,
        ),
        (None, Some(error)) => (
            format!("This does not read: {error}."),
            theme::colours().error,
        ),
        (None, None) if !matches!(table.preview.content, Content::Table(_)) => {
            (String::new(), theme::colours().muted)
        }
        (None, None) => (
            "The first rows read without an error.".to_owned(),
            theme::colours().muted,
        ),
    };
    let mut step = None;
    let buttons = |ui: &mut Ui| {
        let size = vec2(84.0, theme::ROW_HEIGHT);
        let open = Button::new(RichText::new("Open").color(theme::colours().bright))
            .fill(theme::colours().accent_fill);
        let can_open = table.doubt().is_none();
        let open = ui.add_enabled_ui(can_open, |ui| ui.add_sized(size, open));
        if open.inner.clicked() || (can_open && widgets::is_confirmed(ui)) {
            step = Some(PreviewStep::Open);
        }
        if ui.add_sized(size, Button::new("Cancel")).clicked() {
            step = Some(PreviewStep::Dismiss);
        }
    };
    ui.add(Label::new(RichText::new(message).color(colour)).wrap());
    widgets::ends(ui, |_| {}, buttons);
    step
}
