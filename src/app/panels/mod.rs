//! The panels around the view, and where each one goes.

mod appearance;
mod distances;
mod document;
mod entries;
mod features;
mod filters;
mod graph;
mod grow;
mod help;
mod inspector;
mod layers;
mod layout;
mod magnifier;
mod matches;
mod menu;
mod names;
mod nearest;
mod neighbours;
mod notices;
mod palette;
mod picture;
mod preview;
pub mod recovery;
mod region;
mod relabel;
mod rows;
mod sample;
mod search;
mod section;
mod status;
mod stream;
mod system;
mod timings;
mod tools;
mod transport;
mod walks;

use eframe::egui::{Context, Margin, Panel, Rect, ScrollArea, Ui};

use super::frame::{FrameContext, RenderStats};
use super::picture::Limit;
use super::{theme, widgets};

/// Lays out the panels, which leaves the middle of `ui` to the view.
pub fn show(ui: &mut Ui, frame: &mut FrameContext, statistics: &RenderStats) {
    frame.legend = statistics.legend.clone();
    Panel::top("menu")
        .frame(theme::bar())
        .show(ui, |ui| menu::show(ui, frame));
    Panel::bottom("status")
        .frame(theme::bar())
        .show(ui, |ui| status::show(ui, frame, statistics));

    let left = Panel::left("scene")
        .frame(theme::panel().inner_margin(0))
        .default_size(252.0);
    left.size_range(230.0..=420.0).show(ui, |ui| {
        let area = ScrollArea::vertical()
            .auto_shrink(false)
            .content_margin(theme::panel().inner_margin);
        let contents = |ui: &mut Ui| {
            layers::show(ui, frame);
            stream::show(ui, frame);
            appearance::show(ui, frame, statistics.legend.as_ref());
            filters::show(ui, frame);
            region::show(ui, frame);
            distances::pair(ui, frame);
            inspector::show(ui, frame);
        };
        widgets::contained(ui, |ui| _ = area.show(ui, contents));
    });

    let right = Panel::right("tools")
        .frame(theme::panel().inner_margin(0))
        .default_size(316.0);
    right.size_range(300.0..=520.0).show(ui, |ui| {
        widgets::contained(ui, |ui| {
            Panel::bottom("timings")
                .frame(theme::panel().inner_margin(Margin::symmetric(theme::PADDING, 4)))
                .show(ui, |ui| timings::show(ui, frame, statistics));
            // A tool scrolls inside the margin, where a bar without room would cover its figures' ends.
            ui.spacing_mut().scroll.floating_allocated_width = 8.0;
            theme::panel().show(ui, |ui| tools::show(ui, frame));
        });
    });

    rows::show(ui, frame);
    if let Some(playback) = &frame.workspace.scene.playback {
        Panel::bottom("transport")
            .frame(theme::panel())
            .show(ui, |ui| transport::show(ui, frame, playback));
    }
    if section::is_shown(frame) {
        let panel = Panel::bottom("section")
            .frame(theme::panel())
            .resizable(true);
        panel
            .default_size(260.0)
            .size_range(170.0..=(0.7 * ui.available_height()).max(170.0))
            .show(ui, |ui| section::show(ui, frame));
    }
}

/// Shows what floats over the view.
pub fn show_floating(context: &Context, frame: &mut FrameContext, view: Rect, limit: Limit) {
    notices::show(context, frame, view);
    palette::show(context, frame);
    help::show(context, frame);
    features::show(context, frame);
    system::show(context, frame);
    relabel::show(context, frame);
    preview::show(context, frame);
    picture::show(context, frame, view, limit);
    document::show(context, frame);
}
