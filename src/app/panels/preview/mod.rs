//! The sheet that shows a file's first rows, and asks how to read them.

mod columns;
mod footer;
mod settings;

use eframe::egui::{Context, Frame, Id, Label, Modal, ScrollArea, Ui};

use crate::app::frame::FrameContext;
use crate::app::{theme, widgets};
use crate::data::Remedy;
use crate::io::{Content, ReadOptions};
use crate::scene::{Action, PreviewStep};

const WIDTH: f32 = 800.0;

pub fn show(context: &Context, frame: &mut FrameContext) {
    let Some(table) = frame.workspace.controllers.previews.waiting.front() else {
        return;
    };
    let mut options = table.reading.options.clone();
    let sheet = Modal::new(Id::unique("preview"))
        .frame(theme::floating().inner_margin(theme::PADDING))
        .show(context, |ui| {
            ui.set_width(WIDTH.min(context.content_rect().width() - 60.0));
            widgets::heading(ui, &format!("Open {}", table.reading.name()), |_| {});
            ui.add_space(4.0);
            settings::file(ui, &mut options);
            if let Content::Table(grid) = &table.preview.content {
                settings::table(
                    ui,
                    grid,
                    matches!(table.doubt(), Some((_, Remedy::Matrix))),
                    &mut options,
                );
            }
            ui.add_space(4.0);
            Frame::new()
                .fill(theme::colours().deep)
                .corner_radius(theme::RADIUS)
                .inner_margin(8)
                .show(ui, |ui| {
                    ScrollArea::horizontal()
                        .auto_shrink([false, true])
                        .show(ui, |ui| content(ui, &table.preview.content, &mut options));
                });
            ui.add_space(4.0);
            footer::show(ui, table)
        });
    let step = match sheet.inner {
        _ if options != table.reading.options => Some(PreviewStep::Choose(options)),
        None if sheet.should_close() => Some(PreviewStep::Dismiss),
        step => step,
    };
    frame.actions.extend(step.map(Action::Preview));
}

fn content(ui: &mut Ui, content: &Content, options: &mut ReadOptions) {
    match content {
        Content::Table(grid) => {
            ui.horizontal_top(|ui| columns::show(ui, grid, options));
        }
        Content::Floats => settings::floats(ui, options),
        Content::Lines(lines) if lines.is_empty() => {
            ui.weak("This file is not plain text.");
        }
        Content::Lines(lines) => {
            for line in lines {
                ui.add(Label::new(line).extend());
            }
        }
    }
}
