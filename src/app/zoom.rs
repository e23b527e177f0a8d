//! The size of the interface.

use eframe::egui::gui_zoom::{kb_shortcuts, zoom_in, zoom_out};
use eframe::egui::{Context, KeyboardShortcut, Vec2};

/// In points.
const SMALLEST_LAYOUT: Vec2 = Vec2::new(840.0, 470.0);

type Zoom = (&'static str, KeyboardShortcut, fn(&Context));

/// egui answers these keys itself.
pub const COMMANDS: [Zoom; 3] = [
    ("Larger interface", kb_shortcuts::ZOOM_IN, zoom_in),
    ("Smaller interface", kb_shortcuts::ZOOM_OUT, zoom_out),
    ("Usual interface", kb_shortcuts::ZOOM_RESET, |context| {
        context.set_zoom_factor(1.0)
    }),
];

/// The zoom keys stop where the panels would crowd out the view.
pub fn limit(context: &Context) {
    let zoom = context.zoom_factor();
    let room = (context.content_rect().size() / SMALLEST_LAYOUT).min_elem();
    let most = ((zoom * room * 10.0).floor() / 10.0).max(1.0);
    if zoom > most + 0.01 {
        context.set_zoom_factor(most);
    }
}
