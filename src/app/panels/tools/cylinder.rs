//! The key to the selected point's M3C2 cylinder.

use eframe::egui::{Color32, RichText, Ui};

use crate::app::{format, widgets};
use crate::scene::draw::CYLINDER_COLOURS;
use crate::scene::{Layer, Scene};
use crate::tools::compare;

pub fn show(ui: &mut Ui, scene: &Scene, layer: &Layer) {
    let Some(cylinder) = &scene.cylinder else {
        let result = layer.result(&compare::TOOL);
        if result
            .is_some_and(|it| compare::scales_used(&it.request.params, &it.statistics).is_some())
        {
            widgets::hint(ui, "Click a point to see its cylinder.");
        }
        return;
    };
    ui.horizontal_wrapped(|ui| {
        ui.label("In the cylinder:");
        for (cloud, name) in ["scan", "reference"].into_iter().enumerate() {
            let [red, green, blue] = CYLINDER_COLOURS[cloud];
            let text = format!("{} {name}", format::grouped(cylinder.points[cloud].len()));
            ui.label(RichText::new(text).color(Color32::from_rgb(red, green, blue)));
        }
    });
}
