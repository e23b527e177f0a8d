//! How the active layer looks.

mod categories;
mod histogram;

use eframe::egui::{Sense, Ui, vec2};

use super::layout;
use crate::app::frame::FrameContext;
use crate::app::paint::paint_ramp;
use crate::app::widgets::{self, Choice};
use crate::data::faces_of;
use crate::render::Legend;
use crate::scene::region::Combine;
use crate::scene::{
    Action, Appearance, ColourBy, ColourMap, Layer, Notice, Projection, RegionChange, SizeBy, Up,
    ViewChange,
};

pub fn show(ui: &mut Ui, frame: &mut FrameContext, legend: Option<&Legend>) {
    let Some(layer) = frame.workspace.active_layer() else {
        return;
    };
    widgets::divider(ui);
    widgets::heading(ui, "Appearance", |_| {});
    let mut look = layer.appearance.clone();
    colour_source(ui, &mut look, layer);
    match &mut look.colour_by {
        ColourBy::Rgb => {}
        ColourBy::Uniform(colour) => {
            widgets::row(ui, "Tint", "The colour of every row", |ui| {
                ui.spacing_mut().interact_size.x = ui.available_width();
                ui.color_edit_button_srgb(colour);
            });
        }
        _ => colour_map(ui, &mut look),
    }
    match legend.filter(|_| look.colour_by == layer.appearance.colour_by) {
        Some(Legend::Ramp {
            range, histogram, ..
        }) => {
            let handles = &mut frame.window.view.handles;
            histogram::handles(ui, handles);
            let handles = *handles;
            let (area, response) = histogram::show(
                ui,
                &mut look,
                handles,
                histogram,
                *range,
                layer.colour_unit(),
            );
            histogram::selection(ui, frame, layer, histogram, area, &response);
        }
        Some(Legend::Categories { entries, more, .. }) => {
            let chosen = categories::show(ui, &mut look, entries, *more, layer.category_labels());
            if let Some(category) = chosen {
                select_category(frame, layer, &category);
            }
        }
        None => {}
    }
    let tooltip = "Scales points and nodes. At 1, points just close the gaps between them";
    look.point_size =
        widgets::slider(ui, "Size", tooltip, look.point_size, 0.2..=5.0).unwrap_or(look.point_size);
    if layer.is_graph() {
        size_source(ui, &mut look, layer);
    }
    label_source(ui, &mut look, layer);
    if faces_of(&layer.dataset).is_some() {
        let shown = widgets::switch(
            ui,
            "Faces",
            "Draw the mesh's surface",
            look.show_faces,
            ["Shown", "Hidden"],
        );
        look.show_faces = shown.unwrap_or(look.show_faces);
    }
    if layer.graph.is_some() {
        let shown = widgets::switch(
            ui,
            "Edges",
            "Draw the layer's graph",
            look.show_edges,
            ["Shown", "Hidden"],
        );
        look.show_edges = shown.unwrap_or(look.show_edges);
    }
    if look != layer.appearance {
        frame.emit(Action::SetAppearance(layer.id(), look));
    }
    orientation(ui, frame, layer);
}

fn select_category(frame: &mut FrameContext, layer: &Layer, category: &str) {
    let mut look = layer.appearance.clone();
    look.filter = None;
    look.conditions
        .extend(look.category_condition(&layer.dataset, category));
    frame.emit(if look.conditions == layer.appearance.conditions {
        Action::Post(Notice::refusal("No condition can name this category."))
    } else {
        Action::Region(RegionChange::SelectFiltered(Combine::Replace, look.into()))
    });
}

/// A scan's fields are numbers that no one labels by, so a cloud offers this once it has text.
fn label_source(ui: &mut Ui, look: &mut Appearance, layer: &Layer) {
    let attributes = &layer.dataset.attributes;
    let is_scan = !layer.is_graph() && !layer.is_projected() && layer.texts().is_empty();
    if attributes.is_empty() || is_scan {
        return;
    }
    let own = layer.dataset.names.as_ref().map_or("index", |_| "name");
    let mut choices = vec![(None, own)];
    choices.extend(attributes.iter().map(|it| (Some(&*it.name), &*it.name)));
    let current = layer.label_attribute().map(|it| &*it.name);
    let tooltip = "What each row is called, in the view and in lists";
    if let Some(chosen) = widgets::pick(ui, "Label by", tooltip, current, &choices) {
        look.label_by = chosen.map(str::to_owned);
    }
}

fn colour_source(ui: &mut Ui, look: &mut Appearance, layer: &Layer) {
    widgets::row(ui, "Colour by", "What decides each row's colour", |ui| {
        widgets::menu(ui, "colour by", look.colour_by.name()).show_ui(ui, |ui| {
            for choice in ColourBy::choices(&layer.dataset, layer.graph.is_some()) {
                if ui
                    .selectable_label(choice == look.colour_by, choice.name())
                    .clicked()
                {
                    look.set_colour_by(choice, &layer.dataset);
                }
            }
        });
    });
}

fn size_source(ui: &mut Ui, look: &mut Appearance, layer: &Layer) {
    let choices = SizeBy::choices(&layer.dataset);
    let named: Vec<_> = choices
        .iter()
        .map(|choice| (choice, choice.name()))
        .collect();
    if let Some(chosen) = widgets::pick(
        ui,
        "Size by",
        "What decides each node's area",
        &look.size_by,
        &named,
    ) {
        look.size_by = chosen.clone();
    }
}

fn colour_map(ui: &mut Ui, look: &mut Appearance) {
    let had_categories = look.map == ColourMap::Categories;
    widgets::row(ui, "Map", "How values become colours", |ui| {
        widgets::menu(ui, "map", look.map.name()).show_ui(ui, |ui| {
            for map in ColourMap::ALL {
                ui.horizontal(|ui| {
                    paint_ramp(
                        &ui.painter().clone(),
                        ui.allocate_exact_size(vec2(44.0, 10.0), Sense::hover()).0,
                        map,
                    );
                    ui.selectable_value(&mut look.map, map, map.name());
                });
            }
        });
    });
    look.filter
        .take_if(|_| had_categories != (look.map == ColourMap::Categories));
}

/// A layout can be flat or not; anything else has an axis that points up.
fn orientation(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    if let (Some(projection), Some(dim)) = (layer.placement.projection, layer.placement.layout_dim)
    {
        let choices = [
            Choice::new(
                Projection::Pca,
                "PCA",
                "Along the directions in which the features vary most",
            ),
            Choice::new(Projection::Umap, "UMAP", "Keep each row by its nearest"),
        ];
        let chosen = widgets::row(ui, "Place by", "How features become positions", |ui| {
            widgets::segmented(ui, projection, &choices)
        });
        frame
            .actions
            .extend(chosen.map(|projection| Action::Project(layer.id(), projection, dim)));
    }
    if layer.is_graph() || layer.placement.layout_dim.is_some() {
        layout::show(ui, frame, layer);
    }
    if layer.placement.projection == Some(Projection::Umap) {
        super::tools::umap::show(ui, frame, layer);
    }
    if layer.placement.layout_dim.is_none() && !frame.workspace.scene.is_flat() {
        let is_z = frame.workspace.scene.camera.up == Up::Z;
        let chosen = widgets::switch(
            ui,
            "Up axis",
            "The axis that points up, for all layers",
            is_z,
            ["Z", "Y"],
        );
        frame.actions.extend(
            chosen.map(|is_z| Action::View(ViewChange::SetUp(if is_z { Up::Z } else { Up::Y }))),
        );
    }
}
