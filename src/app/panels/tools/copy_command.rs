//! The button that copies the shell command for the tool on show.

use eframe::egui::{Button, Label, RichText, Ui};

use super::tabs::Page;
use crate::app::frame::FrameContext;
use crate::app::panels::nearest;
use crate::app::state::Tab;
use crate::app::widgets;
use crate::scene::{Layer, Repeatable, Study};
use crate::tools;

/// How long the button says that it has copied.
const COPIED_SECONDS: f64 = 1.5;

/// The studies of walks are views with no command of their own.
pub fn repeatable(frame: &FrameContext, layer: &Layer) -> Option<Repeatable> {
    Some(match frame.window.tab {
        Tab::Neighbours => Repeatable::Neighbours,
        Tab::Walks => match frame.workspace.controllers.studies.chosen {
            Study::Play => Repeatable::Walks,
            Study::Learn => Repeatable::Learn,
            Study::Step | Study::Heat | Study::Compare => return None,
        },
        Tab::Audit => Repeatable::Tool(&tools::audit::TOOL),
        Tab::Graph | Tab::Clean | Tab::Shape | Tab::TwoLayers => {
            match Page::shown(frame.window, layer)? {
                Page::Edges => Repeatable::Graph,
                Page::Tool(tool) => Repeatable::Tool(tool),
                Page::Sample => Repeatable::Sample,
                Page::Nearest => Repeatable::Nearest(nearest::target(frame, layer)?),
            }
        }
    })
}

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, what: Repeatable) {
    let command = what.command(frame.workspace, layer);
    let now = ui.input(|input| input.time);
    let copied = &mut frame.window.tools.copied;
    let left = copied.map_or(0.0, |at| at + COPIED_SECONDS - now);
    if left > 0.0 {
        ui.ctx().request_repaint_after_secs(left as f32);
    }
    let remark = match &command {
        Ok(_) if left > 0.0 => "Copied",
        Ok(_) => "",
        Err(reason) => reason
            .split(". ")
            .next()
            .unwrap_or(reason)
            .trim_end_matches('.'),
    };
    let remark =
        |ui: &mut Ui| _ = ui.add(Label::new(RichText::new(remark).small().weak()).truncate());
    widgets::ends(ui, remark, |ui| {
        let (Ok(tooltip) | Err(tooltip)) = &command;
        let button = ui.add_enabled(command.is_ok(), Button::new("Copy command"));
        if button
            .on_hover_text(tooltip)
            .on_disabled_hover_text(tooltip)
            .clicked()
        {
            ui.ctx().copy_text(tooltip.clone());
            *copied = Some(now);
        }
    });
}
