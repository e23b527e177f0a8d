//! The bottom line: the devices in use, what is drawn, and the job under way.

use std::time::Duration;

use eframe::egui::{Button, Label, Rect, RichText, Ui, vec2};

use super::notices;
use crate::app::frame::{FrameContext, RenderStats};
use crate::app::{format, theme, widgets};
use crate::compute::Device;
use crate::scene::{Action, Activity, Devices, Layer, Task, Workspace};

/// A job that ends sooner would only flicker.
const NOTICEABLE: Duration = Duration::from_millis(120);

pub fn show(ui: &mut Ui, frame: &mut FrameContext, statistics: &RenderStats) {
    let facts = facts(frame.workspace, statistics);
    let cuda = frame.workspace.cuda;
    let left = |ui: &mut Ui| {
        let response = ui.add(Label::new(RichText::new(facts).small().weak()).truncate());
        if let Some(Err(reason)) = cuda {
            response.on_hover_text(format!("No CUDA: {reason}"));
        }
    };
    widgets::ends(ui, left, |ui| {
        notices::list(ui, frame);
        let noticeable = |activity: &Activity| match activity.task {
            Task::WarmUp | Task::Show(_) => false,
            // Each is a long run of short jobs.
            Task::Layout(_) | Task::Overview(_) | Task::Detail(_) => true,
            _ => activity.age > NOTICEABLE,
        };
        for activity in frame.workspace.activities().filter(noticeable).take(2) {
            job(ui, frame, &activity);
        }
    });
}

fn facts(workspace: &Workspace, statistics: &RenderStats) -> String {
    let compute = match workspace.cuda {
        Some(Ok(gpu)) if workspace.settings.devices != Devices::One(Device::Cpu) => {
            format!("CUDA on {gpu}")
        }
        _ => format!(
            "CPU, {}",
            format::count(rayon::current_num_threads(), "thread")
        ),
    };
    let mut facts = vec![compute];
    if let Some(Err(_)) = workspace.cuda {
        facts.push("no CUDA".to_owned());
    }
    facts.push(format!("drawn by {}", statistics.adapter));
    if statistics.frame.points_total > 0 {
        let noun = if workspace.scene.visible_layers().all(Layer::is_graph) {
            "node"
        } else {
            "point"
        };
        facts.push(format::count(statistics.frame.points_total as usize, noun));
        facts.push(format!(
            "{} a frame",
            format::duration(statistics.frame.time)
        ));
    }
    facts.join("  ·  ")
}

/// Laid out from the right.
fn job(ui: &mut Ui, frame: &mut FrameContext, activity: &Activity) {
    let verb = if matches!(activity.task, Task::Layout(_)) {
        "Stop"
    } else {
        "Cancel"
    };
    if ui
        .add(Button::new(RichText::new(verb).small()).small())
        .clicked()
    {
        frame.emit(Action::Cancel(activity.task.clone()));
    }
    progress_bar(ui, 120.0, activity.progress.fraction());
    ui.small(activity.title)
        .on_hover_text(activity.progress.stage());
    ui.add_space(10.0);
}

/// Without a `fraction`, a short piece swings to and fro. Unlike egui's spinner it asks for no
/// frames of its own, which on a software adapter would take the processor from the job.
pub fn progress_bar(ui: &mut Ui, width: f32, fraction: Option<f32>) {
    let (_, track) = ui.allocate_space(vec2(width, 4.0));
    let swing = ui.input(|input| input.time * 2.0).sin() as f32 * 0.375 + 0.375;
    let [start, end] = fraction.map_or([swing, swing + 0.25], |done| [0.0, done]);
    ui.painter().rect_filled(track, 2, theme::colours().hover);
    let done = Rect::from_min_max(
        track.lerp_inside([start, 0.0]),
        track.lerp_inside([end, 1.0]),
    );
    ui.painter().rect_filled(done, 2, theme::colours().accent);
}
