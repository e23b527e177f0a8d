//! The settings of the UMAP that places a layer, which are parameters of the tool `project`.

use eframe::egui::{CollapsingHeader, Ui};
use serde_json::json;

use super::{copy_command, params};
use crate::app::frame::FrameContext;
use crate::compute::project::UmapSettings;
use crate::scene::{Action, Layer, Repeatable};
use crate::tools::Params;
use crate::tools::project::{DIM, EPOCHS, METHOD, TOOL};

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    CollapsingHeader::new("UMAP settings").show_unindented(ui, |ui| {
        let values = layer.projection_params(&frame.workspace.settings);
        let usual_epochs = json!(UmapSettings::DEFAULT.epochs_for(layer.dataset.len()));
        let has_own_row = [METHOD.spec.name, DIM.spec.name];
        for spec in TOOL
            .params
            .iter()
            .filter(|spec| !has_own_row.contains(&spec.name))
        {
            let is_optional = spec.name == EPOCHS.spec.name;
            let value = values.value(spec.name);
            if let Some(value) = params::row(ui, spec, value, &usual_epochs, is_optional, 1.0, None)
            {
                let changed = Params([(spec.name.to_owned(), value)].into_iter().collect());
                frame.emit(Action::SetUmap(layer.id(), changed));
            }
        }
        copy_command::show(ui, frame, layer, Repeatable::Projection);
    });
}
