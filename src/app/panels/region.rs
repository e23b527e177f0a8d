//! Clipping, chosen points and measurements.

use eframe::egui::Ui;

use super::Shared;

pub fn show(_: &mut Ui, _: &mut Shared) {}
