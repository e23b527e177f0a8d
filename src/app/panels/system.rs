//! The active layer's coordinate system, and the sheet that declares another.

use eframe::egui::{Button, Context, Label, RichText, TextEdit, Ui};

use crate::app::frame::FrameContext;
use crate::app::{theme, widgets};
use crate::data::Kind;
use crate::geo::{Conversion, System};
use crate::io::ReadOptions;
use crate::scene::{Action, Layer};

/// The line below the list of layers.
pub fn summary(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer) {
    if layer.dataset.kind() != Kind::Cloud || layer.source.sample.is_some() {
        return;
    }
    let conversion = layer.frame.conversion.as_ref();
    let text = conversion.map_or("No coordinate system".to_owned(), describe);
    let link = Button::new(RichText::new(text).small().weak())
        .frame(false)
        .wrap();
    if ui
        .add(link)
        .on_hover_text("Set the coordinate system")
        .clicked()
    {
        open(frame, layer);
    }
}

pub fn open(frame: &mut FrameContext, layer: &Layer) {
    let code = layer
        .frame
        .conversion
        .as_ref()
        .and_then(|it| it.from().code());
    frame.window.system_sheet = Some(code.unwrap_or_default());
}

/// The layer's coordinate system, and how it is measured.
fn describe(conversion: &Conversion) -> String {
    let (own, frame) = (conversion.from(), conversion.to());
    let unit = frame.horizontal_unit();
    if conversion.projects() {
        format!("{own}, shown in {}. Lengths are in {unit}.", frame.name())
    } else {
        format!("{own}. Lengths are in {unit}.")
    }
}

pub fn show(context: &Context, frame: &mut FrameContext) {
    let (Some(mut text), Some(layer)) = (
        frame.window.system_sheet.take(),
        frame.workspace.active_layer(),
    ) else {
        return;
    };
    let title = format!("Coordinate system of {}", layer.name);
    let stays_open = widgets::sheet(context, "system", &title, 420.0, |ui| {
        widgets::hint(
            ui,
            "This says what the layer's numbers mean, and changes none of them.",
        );
        let is_known = field(ui, &mut text);
        if !layer.results.is_empty() {
            widgets::hint(
                ui,
                "The tools' results on this layer go, since they were measured in the old system.",
            );
        }
        let has_file = layer
            .source
            .file()
            .is_some_and(|file| file.options.crs.is_some());
        let labels = ["Use it", "No system", "As the file says"];
        let answer = widgets::answers(ui, &labels[..2 + usize::from(has_file)]);
        let crs = match answer {
            Some(0) if is_known => Some(text.trim().to_owned()),
            Some(1) => Some(ReadOptions::NO_CRS.to_owned()),
            Some(2) => None,
            _ => return,
        };
        frame.emit(Action::SetSystem(layer.id(), crs));
        ui.close();
    });
    frame.window.system_sheet = stays_open.then_some(text);
}

/// Says below the field what its text means, and tells whether that is a system.
fn field(ui: &mut Ui, text: &mut String) -> bool {
    let edit = TextEdit::singleline(text)
        .hint_text("EPSG:32632, EPSG:26910+6360, or WKT")
        .desired_width(f32::INFINITY);
    let response = ui.add(edit).accessible_name("Coordinate system");
    if ui.memory(|memory| memory.focused().is_none()) {
        response.request_focus();
    }
    let system = text.parse::<System>();
    let meaning = match &system {
        Ok(system) => {
            let (across, up) = (system.horizontal_unit(), system.height_unit());
            RichText::new(format!("{system}: x and y in {across}, heights in {up}"))
        }
        Err(_) if text.trim().is_empty() => RichText::new("Type or paste a code or WKT").weak(),
        Err(_) => RichText::new("No system is known by this").color(theme::colours().error),
    };
    ui.add(Label::new(meaning).wrap());
    system.is_ok()
}
