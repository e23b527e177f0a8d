//! Errors and notes, which float over the view and stay until they are dismissed.

use eframe::egui::{
    Align2, Area, Context, Id, Label, Rect, RichText, ScrollArea, Stroke, Ui, vec2,
};

use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::{theme, widgets};
use crate::scene::{Action, Notice};

const WIDTH: f32 = 360.0;
const TALLEST_TEXT: f32 = 120.0;

pub fn show(context: &Context, frame: &mut FrameContext, view: Rect) {
    let notices = frame.workspace.notices.shown();
    if notices.is_empty() {
        return;
    }
    let area = Area::new(Id::unique("notices"))
        .pivot(Align2::RIGHT_TOP)
        .fixed_pos(view.right_top() + vec2(-12.0, 12.0));
    area.show(context, |ui| {
        ui.set_width(WIDTH.min(view.width() - 24.0));
        ui.set_max_height(view.height());
        for notice in notices.iter().rev() {
            ui.push_id(&notice.title, |ui| show_one(ui, frame, notice));
        }
    });
}

fn show_one(ui: &mut Ui, frame: &mut FrameContext, notice: &Notice) {
    let (colour, border) = if notice.is_error {
        (
            theme::colours().error,
            theme::colours().error.gamma_multiply(0.5),
        )
    } else {
        (theme::colours().bright, theme::colours().hover)
    };
    theme::floating()
        .stroke(Stroke::new(1.0, border))
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            let title = Label::new(RichText::new(&notice.title).heading().color(colour)).truncate();
            let dismiss = |ui: &mut Ui| {
                frame.actions.extend(
                    Icon::Close
                        .button(ui, "Dismiss")
                        .clicked()
                        .then(|| Action::Dismiss(notice.clone())),
                );
            };
            widgets::ends(ui, |ui| _ = ui.add(title), dismiss);
            let text = Label::new(&notice.text).wrap().selectable(true);
            ScrollArea::vertical()
                .max_height(TALLEST_TEXT)
                .show(ui, |ui| ui.add(text));
        });
}
