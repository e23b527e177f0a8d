//! The section below the view: its settings, its key and its plot.

mod axis;
mod plot;

use eframe::egui::{Button, Color32, DragValue, RichText, Sense, Ui, vec2};

use self::plot::{Plot, Series};
use crate::app::dialog::Dialog;
use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::keys::view::region;
use crate::app::state::Mode;
use crate::app::widgets::{self, Choice};
use crate::app::{format, theme};
use crate::render::category_colour;
use crate::scene::region::{Profiles, SectionLine};
use crate::scene::{Action, ColourBy, Layer, RegionChange, Repeatable, Scene};

/// It opens as soon as a line is begun, so that the view does not move between two clicks.
pub fn is_shown(frame: &FrameContext) -> bool {
    frame.workspace.scene.region.section.is_some() || frame.window.view.mode == Mode::Section
}

pub fn show(ui: &mut Ui, frame: &mut FrameContext) {
    let scene = &frame.workspace.scene;
    widgets::heading(ui, "Section", |ui| controls(ui, frame));
    let Some(profiles) = &scene.profiles else {
        frame.window.section.zoom = None;
        let text = "Click two or more corners in the view. T looks from the top.";
        return widgets::placeholder(ui, ui.available_height(), text);
    };
    let series = series(scene, profiles);
    key(ui, &series);
    if series.iter().all(|series| series.profile.is_empty()) {
        let text = "No point in sight lies along the line.";
        return widgets::placeholder(ui, ui.available_height(), text);
    }
    let plot = Plot {
        section: &profiles.section,
        series: &series,
        unit: scene.unit(),
    };
    plot.show(ui, &mut frame.window.section);
}

/// From right to left.
fn controls(ui: &mut Ui, frame: &mut FrameContext) {
    let workspace = frame.workspace;
    if Icon::Close.button(ui, "Remove the section").clicked() {
        frame.window.view.mode = Mode::Pick;
        region(frame, RegionChange::SetSection(None));
    }
    let (Some(line), Some(layer)) = (&workspace.scene.region.section, workspace.active_layer())
    else {
        return;
    };
    ui.menu_button("Export", |ui| {
        if ui.button("As CSV…").clicked() {
            frame.window.wants_dialog = Some(Dialog::Write("section.csv", Action::ExportSection));
        }
        let command = Repeatable::Section.command(workspace, layer);
        let (Ok(text) | Err(text)) = &command;
        let button = ui.add_enabled(command.is_ok(), Button::new("Copy command"));
        if button
            .on_hover_text(text)
            .on_disabled_hover_text(text)
            .clicked()
        {
            ui.ctx().copy_text(text.clone());
        }
    });
    let scales = [
        Choice::new(false, "Fit", "Stretch the heights to fill the plot"),
        Choice::new(true, "1:1", "Give heights the scale of distances"),
    ];
    let is_true = &mut frame.window.section.is_true_to_scale;
    let chosen = ui.allocate_ui(vec2(76.0, theme::ROW_HEIGHT), |ui| {
        widgets::segmented(ui, *is_true, &scales)
    });
    *is_true = chosen.inner.unwrap_or(*is_true);

    let mut width = line.width;
    let field = DragValue::new(&mut width)
        .suffix(format::length(String::new(), workspace.scene.unit()))
        .custom_formatter(|value, _| format::significant(value, 3))
        .speed(line.width * 0.01)
        .range(1e-30..=1e30)
        .update_while_editing(false);
    ui.name_inputs("Width", |ui| ui.add(field))
        .on_hover_text("Of the whole strip, half on each side of the line");
    ui.weak("Width");
    if width != line.width {
        let line = SectionLine {
            width,
            ..line.clone()
        };
        region(frame, RegionChange::SetSection(Some(line)));
    }
}

/// A layer keeps its colour here while others are hidden. One that the view shows in a single colour
/// has that.
fn series<'a>(scene: &'a Scene, profiles: &'a Profiles) -> Vec<Series<'a>> {
    let colour = |place: usize, layer: &Layer| -> Color32 {
        let colour_by = &layer.appearance.colour_by;
        let alike = scene
            .layers
            .iter()
            .filter(|it| it.appearance.colour_by == *colour_by);
        theme::ink(match colour_by {
            &ColourBy::Uniform(own) if alike.count() == 1 => own,
            _ => category_colour(place),
        })
    };
    let of_layer = |(place, layer): (usize, &'a Layer)| {
        let (_, profile) = profiles.layers.iter().find(|(id, _)| *id == layer.id())?;
        Some(Series {
            name: &layer.name,
            colour: colour(place, layer),
            profile,
        })
    };
    scene
        .layers
        .iter()
        .enumerate()
        .filter_map(of_layer)
        .collect()
}

fn key(ui: &mut Ui, series: &[Series]) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(4.0, 0.0);
        ui.spacing_mut().interact_size.y = 14.0;
        for Series {
            name,
            colour,
            profile,
        } in series
        {
            let (dot, _) = ui.allocate_exact_size(vec2(9.0, 14.0), Sense::hover());
            ui.painter().circle_filled(dot.center(), 4.0, *colour);
            ui.label(RichText::new(format::shortened(name)).small());
            let count = match profile.segments.len() {
                0 => format::count(profile.points.len(), "point"),
                _ => "mesh".to_owned(),
            };
            ui.label(RichText::new(count).small().weak());
            ui.add_space(8.0);
        }
    });
}
