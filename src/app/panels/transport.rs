//! The bar that plays walks.

use eframe::egui::{ComboBox, Label, Ui};

use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::{theme, widgets};
use crate::scene::{Action, Playback, Transport};

/// Steps a second.
const SPEEDS: [f64; 7] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 128.0];
const SPEED_WIDTH: f32 = 104.0;
const STEP_WIDTH: f32 = 100.0;

pub fn show(ui: &mut Ui, frame: &mut FrameContext, playback: &Playback) {
    let mut emit = |transport| frame.emit(Action::Transport(transport));
    let end = playback.walks.length as f64;
    let (icon, name) = if playback.playing {
        (Icon::Pause, "Pause (Space)")
    } else {
        (Icon::Play, "Play (Space)")
    };
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for (icon, name, transport) in [
            (Icon::ToStart, "To the start", Transport::Seek(0.0)),
            (Icon::StepBack, "Step back (←)", Transport::Back),
            (icon, name, Transport::Toggle),
            (Icon::StepForward, "Step forward (→)", Transport::Forward),
            (Icon::ToEnd, "To the end", Transport::Seek(end)),
        ] {
            if icon.button(ui, name).clicked() {
                emit(transport);
            }
        }
        ui.add_space(8.0);

        let mut step = playback.step;
        let width = (ui.available_width() - STEP_WIDTH - SPEED_WIDTH - 6.0).max(20.0);
        if ui
            .name_inputs("Step", |ui| {
                widgets::rail(ui, width, &mut step, 0.0..=end, false)
            })
            .changed()
        {
            emit(Transport::Seek(step));
        }
        let position = Label::new(format!("step {} / {end}", playback.step.floor()));
        ui.add_sized([STEP_WIDTH, theme::ROW_HEIGHT], position);

        let label = |speed: f64| format!("{speed} step{}/s", if speed == 1.0 { "" } else { "s" });
        let menu = ComboBox::from_id_salt("speed")
            .width(SPEED_WIDTH)
            .selected_text(label(playback.speed));
        ui.name_inputs("Speed", |ui| {
            menu.show_ui(ui, |ui| {
                for speed in SPEEDS {
                    if ui
                        .selectable_label(speed == playback.speed, label(speed))
                        .clicked()
                    {
                        emit(Transport::SetSpeed(speed));
                    }
                }
            })
        });
    });
}
