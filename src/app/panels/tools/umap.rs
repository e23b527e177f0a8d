//! The settings of the UMAP that places a layer, which are parameters of the tool `project`.

use eframe::egui::{CollapsingHeader, Ui};

use super::{copy_command, params};
use crate::app::frame::FrameContext;
use crate::scene::{Action, Layer, Repeatable};
use crate::tools::Params;
use crate::tools::project::{DIM, METHOD, TOOL};

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    CollapsingHeader::new("UMAP settings").show_unindented(ui, |ui| {
        let values = layer.projection_params(&frame.workspace.settings);
        let has_own_row = [METHOD.spec.name, DIM.spec.name];
        for spec in TOOL
            .params
            .iter()
            .filter(|spec| !has_own_row.contains(&spec.name))
        {
            let start = spec.start.value(|| 1.0);
            let is_optional = spec.default != spec.start;
            let value = values.value(spec.name);
            if let Some(value) = params::row(ui, spec, value, &start, is_optional, 1.0, None) {
                let changed = Params([(spec.name.to_owned(), value)].into_iter().collect());
                frame.emit(Action::SetUmap(layer.id(), changed));
            }
        }
        copy_command::show(ui, frame, layer, Repeatable::Projection);
    });
}
