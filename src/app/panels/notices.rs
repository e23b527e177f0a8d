//! Errors and notes. Each floats over the view for long enough to be read, and then fades. The status
//! line lists them until they are dismissed.

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{
    Align2, Area, Button, Context, Id, Label, PopupCloseBehavior, Rect, RichText, ScrollArea,
    Stroke, Ui, vec2,
};

use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::paint::MARGIN;
use crate::app::{format, theme, widgets};
use crate::scene::{Action, Notice};

const WIDTH: f32 = 360.0;
const TALLEST_TEXT: f32 = 120.0;
const TALLEST_LIST: f32 = 420.0;
/// The top of the view is left to its hint.
const BELOW_HINT: f32 = 46.0;
/// How long a note floats, and an error, besides the time to read it.
const NOTE_SECONDS: f64 = 4.0;
const ERROR_SECONDS: f64 = 10.0;
const LETTERS_A_SECOND: f64 = 30.0;
const LONGEST_READING_SECONDS: f64 = 8.0;
const FADE_SECONDS: f64 = 0.6;

pub fn show(context: &Context, frame: &mut FrameContext, view: Rect) {
    let floating = floating(context, frame);
    if floating.is_empty() {
        return;
    }
    let area = Area::new(Id::unique("notices"))
        .pivot(Align2::RIGHT_TOP)
        .fixed_pos(view.right_top() + vec2(-MARGIN, BELOW_HINT));
    area.show(context, |ui| {
        ui.set_width(WIDTH.min(view.width() - 2.0 * MARGIN));
        ui.set_max_height(view.height());
        for (number, notice, opacity) in floating {
            let card = ui.push_id(&notice.title, |ui| {
                ui.multiply_opacity(opacity);
                show_one(ui, frame, notice);
            });
            // One that is being read stays.
            if ui.rect_contains_pointer(card.response.rect) {
                frame.window.notices_since.remove(&number);
            }
        }
    });
}

/// The notices that have not faded yet, newest first, each with its number and its opacity.
fn floating<'a>(context: &Context, frame: &mut FrameContext<'a>) -> Vec<(u64, &'a Notice, f32)> {
    let now = context.input(|input| input.time);
    let notices = &frame.workspace.notices;
    let since = &mut frame.window.notices_since;
    since.retain(|&number, _| notices.numbered().any(|(other, _)| other == number));
    let mut floating = Vec::new();
    for (place, (number, notice)) in notices.numbered().rev().enumerate() {
        let left = *since.entry(number).or_insert(now) + seconds_of(notice) - now;
        if left > 0.0 && place < notices.shown().len() {
            context.request_repaint_after_secs((left - FADE_SECONDS).max(0.0) as f32);
            floating.push((number, notice, (left / FADE_SECONDS).min(1.0) as f32));
        }
    }
    floating
}

fn seconds_of(notice: &Notice) -> f64 {
    let reading = (notice.text.len() as f64 / LETTERS_A_SECOND).min(LONGEST_READING_SECONDS);
    reading
        + if notice.is_error {
            ERROR_SECONDS
        } else {
            NOTE_SECONDS
        }
}

/// The button in the status line, and the list that it opens.
pub fn list(ui: &mut Ui, frame: &mut FrameContext) {
    let notices = Vec::from_iter(
        frame
            .workspace
            .notices
            .numbered()
            .rev()
            .map(|(_, notice)| notice),
    );
    if notices.is_empty() {
        return;
    }
    let colour = if notices.iter().any(|notice| notice.is_error) {
        theme::colours().error
    } else {
        theme::colours().text
    };
    let count = RichText::new(format::count(notices.len(), "notice"));
    let button = Button::new(count.small().color(colour)).small();
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    MenuButton::from_button(button).config(config).ui(ui, |ui| {
        ui.set_width(WIDTH);
        let area = ScrollArea::vertical().min_scrolled_height(TALLEST_LIST);
        area.max_height(TALLEST_LIST).show(ui, |ui| {
            for notice in &notices {
                ui.push_id(&notice.title, |ui| show_one(ui, frame, notice));
            }
        });
        if ui.button("Dismiss all").clicked() {
            let all = notices
                .iter()
                .map(|&notice| Action::Dismiss(notice.clone()));
            frame.actions.extend(all);
            ui.close();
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
