//! A button in a tool's panel.

use eframe::egui::Ui;

use crate::app::frame::FrameContext;
use crate::app::widgets;
use crate::scene::{Action, ToolChange};

pub fn button(
    ui: &mut Ui,
    frame: &mut FrameContext,
    label: &str,
    tooltip: &str,
    change: ToolChange,
) {
    if widgets::wide_button(ui, label, false)
        .on_hover_text(tooltip)
        .clicked()
    {
        frame.emit(Action::Tool(change));
    }
}
