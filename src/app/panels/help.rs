//! The sheet that lists what the mouse and the keys do.

use eframe::egui::{Align, Context, Label, Layout, RichText, ScrollArea, Ui};

use crate::app::frame::FrameContext;
use crate::app::keys::{self, Command};
use crate::app::{theme, widgets, zoom};

/// What the mouse can do in the view, and how.
const MOUSE: &[(&str, &str)] = &[
    ("Select", "Click"),
    ("Compare with a second", "Shift click"),
    ("Orbit, or pan a flat layout", "Left drag"),
    ("Move and pin a node", "Drag it, in a flat layout"),
    ("Pan", "Right, middle, Shift or Ctrl drag"),
    ("Zoom at the cursor", "Wheel or pinch"),
    ("Set the pivot", "Double-click"),
    ("Select, add, subtract", "Drag, Shift drag, Ctrl drag"),
    ("Orbit while selecting", "Right drag"),
    ("Resize, move the clipping box", "Drag, Shift drag a handle"),
    ("Measure", "Click two points"),
    ("Draw a section", "Click each corner, double-click the last"),
];

/// Of the whole window, what the sheet's margins, title and foot take.
const MARGINS: [f32; 2] = [80.0, 130.0];
const GUTTER: f32 = 32.0;

pub fn show(context: &Context, frame: &mut FrameContext) {
    if !frame.window.help_open {
        return;
    }
    let room = context.content_rect().size() - MARGINS.into();
    frame.window.help_open =
        widgets::sheet(context, "help", keys::HELP.name, room.x.min(960.0), |ui| {
            ScrollArea::vertical()
                .min_scrolled_height(room.y)
                .max_height(room.y)
                .show(ui, |ui| {
                    let mouse = MOUSE
                        .iter()
                        .map(|&(name, gesture)| (name, gesture.to_owned()));
                    let zooms = zoom::COMMANDS
                        .map(|(name, shortcut, _)| (name, keys::written(context, shortcut)));
                    // The scroll bar floats over the right edge.
                    let width = ui.available_width() - 2.3 * GUTTER;
                    ui.horizontal_top(|ui| {
                        ui.spacing_mut().item_spacing.x = GUTTER;
                        column(ui, 0.46 * width, |ui| {
                            group(ui, "Mouse", mouse);
                            group(ui, "Walks", rows(context, keys::WALKS));
                            group(ui, "Rows", rows(context, keys::rows::ALL));
                        });
                        column(ui, 0.27 * width, |ui| {
                            group(ui, "View", rows(context, keys::view::ALL));
                            group(ui, "Graphs", rows(context, keys::graph::ALL));
                        });
                        column(ui, 0.27 * width, |ui| {
                            group(ui, "File", rows(context, keys::FILES));
                            group(ui, "Edit", rows(context, keys::EDITING));
                            group(
                                ui,
                                "Window",
                                zooms
                                    .into_iter()
                                    .chain(rows(context, &[keys::PALETTE, keys::HELP])),
                            );
                        });
                    });
                });
            widgets::divider(ui);
            let credit = concat!(
                "Nearwalk ",
                env!("CARGO_PKG_VERSION"),
                ". Set in Inter, by the Inter Project Authors."
            );
            widgets::hint(ui, credit);
        });
}

/// A command that has two shortcuts gets one line.
fn rows(context: &Context, commands: &[Command]) -> impl Iterator<Item = (&'static str, String)> {
    let keys = |same: &[Command]| {
        Vec::from_iter(same.iter().map(|command| command.keys(context))).join(" or ")
    };
    commands
        .chunk_by(|a, b| a.name == b.name)
        .map(move |same| (same[0].name, keys(same)))
}

fn column(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui)) {
    ui.vertical(|ui| {
        ui.set_width(width);
        ui.spacing_mut().item_spacing = [10.0, 4.0].into();
        ui.spacing_mut().interact_size.y = 0.0;
        contents(ui);
    });
}

fn group(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (&'static str, String)>) {
    ui.add_space(6.0);
    ui.label(
        RichText::new(title)
            .heading()
            .color(theme::colours().accent),
    );
    for (name, input) in rows {
        ui.horizontal_top(|ui| {
            ui.weak(name.trim_end_matches('…'));
            ui.with_layout(Layout::top_down(Align::Max), |ui| {
                ui.add(Label::new(input).wrap())
            });
        });
    }
}
