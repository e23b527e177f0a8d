//! A second setting of p and q, and plots of how the two spread.

use eframe::egui::Ui;

use crate::app::frame::FrameContext;
use crate::app::plot::{Curve, Plot};
use crate::app::{format, theme, widgets};
use crate::compute::walk::Profile;
use crate::scene::draw::CONTRAST_COLOURS;
use crate::scene::{Action, Playback, StudyChange, Transport};

/// A plot's title, its values, and how one is written.
type Measure = (&'static str, fn(&Profile) -> &[f64], fn(f64) -> String);

const MEASURES: [Measure; 3] = [
    (
        "Hops from the start",
        |profile| &profile.hops,
        |hops| format!("{hops:.2}"),
    ),
    (
        "Distinct nodes",
        |profile| &profile.distinct,
        |nodes| format!("{nodes:.1}"),
    ),
    (
        "Return rate",
        |profile| &profile.returns,
        |rate| format!("{:.1}%", rate * 100.0),
    ),
];
/// Under the plots.
const CAPTION_HEIGHT: f32 = 14.0;

pub fn rival(ui: &mut Ui, frame: &mut FrameContext) {
    let changed = super::bias(
        ui,
        ["Other p", "Other q"],
        frame.workspace.controllers.studies.rival,
        Some(CONTRAST_COLOURS[1]),
    );
    frame
        .actions
        .extend(changed.map(|rival| Action::Study(StudyChange::Rival(rival))));
    super::length(ui, frame);
}

pub fn show(ui: &mut Ui, frame: &mut FrameContext, playback: &Playback) {
    let Some(contrast) = &frame.workspace.controllers.studies.contrast else {
        return;
    };
    let height = ((ui.available_height() - CAPTION_HEIGHT) / 3.0 - ui.spacing().item_spacing.y)
        .clamp(48.0, 130.0);
    for (title, values, write) in MEASURES {
        let curves = [0, 1].map(|side| Curve {
            values: values(&contrast.profiles[side]),
            colour: theme::ink(CONTRAST_COLOURS[side]),
        });
        let plot = Plot {
            title,
            curves: &curves,
            first: 1,
            marked: Some(playback.step as usize),
            write,
        };
        let clicked = plot.show(ui, height);
        frame
            .actions
            .extend(clicked.map(|step| Action::Transport(Transport::Seek(step as f64))));
    }
    let walks = format::count(contrast.walks as usize, "walk");
    let length = playback.walks.length;
    widgets::hint(ui, format!("Steps 1 to {length}; means over {walks} each"));
}
