//! The sheet that saves the view as a picture, or the walks as an animation.

use eframe::egui::{Context, DragValue, Label, Rect, RichText, Ui};

use crate::app::dialog::Dialog;
use crate::app::frame::FrameContext;
use crate::app::picture::{Limit, Medium, SMALLEST_SIDE};
use crate::app::theme;
use crate::app::widgets::{self, Choice};

pub fn show(context: &Context, frame: &mut FrameContext, view: Rect, limit: Limit) {
    let Some(mut medium) = frame.window.picture_sheet else {
        return;
    };
    let is_flat = frame.workspace.scene.is_flat();
    if medium == Medium::Figure && !is_flat {
        medium = Medium::Still;
    }
    let (title, hint) = match medium {
        Medium::Still => (
            "Save a picture",
            "A PNG of all that is in view, with every point drawn.",
        ),
        Medium::Figure => (
            "Save a picture",
            "An SVG of all that is in view, with every edge drawn and names as text.",
        ),
        Medium::Animation => (
            "Save the walks as an animation",
            "A name ending in .png keeps more colours than .gif.",
        ),
    };
    // The Enter that ends one number leaves the sheet open for the next.
    let is_typing = context.text_edit_focused();
    let stays_open = widgets::sheet(context, "picture", title, 380.0, |ui| {
        let settings = &mut frame.window.picture;
        if is_flat && medium != Medium::Animation {
            let formats = [
                Choice::new(Medium::Still, "PNG", "Pixels, as on screen"),
                Choice::new(
                    Medium::Figure,
                    "SVG",
                    "Shapes and text, to edit or to print at any size",
                ),
            ];
            let chosen = widgets::row(ui, "Format", "What kind of file", |ui| {
                widgets::segmented(ui, medium, &formats)
            });
            medium = chosen.unwrap_or(medium);
        }
        size(ui, settings.size(medium), medium, view);
        if medium == Medium::Animation {
            let tooltip = "How long the walks take from start to end, in seconds";
            settings.seconds = widgets::slider(ui, "Seconds", tooltip, settings.seconds, 1..=120)
                .unwrap_or(settings.seconds);
        }
        let backdrops = [
            Choice::new(None, "As the theme", "The window's own"),
            Choice::new(Some(false), "Dark", "For slides and screens"),
            Choice::new(Some(true), "Light", "For print"),
        ];
        let chosen = widgets::row(ui, "Backdrop", "What lies behind the scene", |ui| {
            widgets::segmented(ui, settings.is_light, &backdrops)
        });
        settings.is_light = chosen.unwrap_or(settings.is_light);
        let fits = limit.check(*settings.size(medium));
        match &fits {
            Ok(()) => widgets::hint(ui, hint),
            Err(cause) => ui
                .add(Label::new(RichText::new(cause).small().color(theme::colours().error)).wrap()),
        };
        ui.add_space(6.0);
        let save = ui.add_enabled_ui(fits.is_ok(), |ui| {
            widgets::wide_button(ui, "Save…", fits.is_ok())
        });
        if save.inner.clicked() || (fits.is_ok() && !is_typing && widgets::is_confirmed(ui)) {
            frame.window.wants_dialog = Some(Dialog::Picture(medium));
            ui.close();
        }
    });
    frame.window.picture_sheet = stays_open.then_some(medium);
}

fn size(ui: &mut Ui, size: &mut [u32; 2], medium: Medium, view: Rect) {
    let window = |times: f32| {
        [view.width(), view.height()]
            .map(|side| (side * ui.pixels_per_point() * times).round() as u32)
    };
    let own = Choice::new(window(1.0), "View", "The size that the view has now");
    let presets = match medium {
        Medium::Still | Medium::Figure => vec![
            own,
            Choice::new(
                window(3.0),
                "View × 3",
                "Three times as wide and as high as the view",
            ),
            Choice::new([1920, 1080], "1080p", "1920 × 1080 pixels"),
            Choice::new([3840, 2160], "4K", "3840 × 2160 pixels"),
            Choice::new(
                [3508, 2480],
                "A4",
                "3508 × 2480 pixels: 297 × 210 mm at 300 dots an inch",
            ),
        ],
        Medium::Animation => vec![
            own,
            Choice::new([960, 540], "540p", "960 × 540 pixels"),
            Choice::new([1280, 720], "720p", "1280 × 720 pixels"),
            Choice::new([1920, 1080], "1080p", "1920 × 1080 pixels"),
        ],
    };
    *size = widgets::row(ui, "Size", "A usual size", |ui| {
        widgets::segmented(ui, *size, &presets)
    })
    .unwrap_or(*size);
    for (side, label) in size.iter_mut().zip(["Width", "Height"]) {
        widgets::row(ui, label, "Drag it, or click and type", |ui| {
            let number = DragValue::new(side).range(SMALLEST_SIDE..=999_999).speed(4);
            ui.add_sized([90.0, theme::ROW_HEIGHT], number);
            ui.weak("pixels");
        });
    }
}
