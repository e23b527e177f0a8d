//! The bottom line: the devices in use, what is drawn, and the job under way.

use std::time::Duration;

use eframe::egui::{Button, Label, ProgressBar, RichText, Spinner, Ui};

use super::Shared;
use crate::app::viewport::Statistics;
use crate::app::{format, theme, widgets};
use crate::compute::Device;
use crate::scene::{Action, Activity, Devices, Task, Workspace};

/// A job that ends sooner would only flicker.
const NOTICEABLE: Duration = Duration::from_millis(120);

pub fn show(ui: &mut Ui, shared: &mut Shared, statistics: &Statistics) {
    let facts = facts(shared.workspace, statistics);
    let left = |ui: &mut Ui| _ = ui.add(Label::new(RichText::new(facts).small().weak()).truncate());
    widgets::ends(ui, left, |ui| {
        let noticeable = |activity: &Activity| match activity.task {
            Task::WarmUp => false,
            // A layout is a long run of short jobs.
            Task::Layout(_) => true,
            _ => activity.age > NOTICEABLE,
        };
        for activity in shared.workspace.activities().filter(noticeable).take(2) {
            job(ui, shared, &activity);
        }
    });
}

fn facts(workspace: &Workspace, statistics: &Statistics) -> String {
    let compute = match workspace.cuda {
        Some(Ok(card)) if workspace.settings.devices != Devices::One(Device::Cpu) => format!("CUDA on {card}"),
        _ => format!("CPU, {}", format::count(rayon::current_num_threads(), "thread")),
    };
    let mut facts = vec![compute, format!("drawn by {}", statistics.adapter)];
    if statistics.frame.points_total > 0 {
        facts.push(format::count(statistics.frame.points_total as usize, "point"));
        facts.push(format!("{} a frame", format::duration(statistics.frame.time)));
    }
    facts.join("  ·  ")
}

/// Laid out from the right.
fn job(ui: &mut Ui, shared: &mut Shared, activity: &Activity) {
    let verb = if matches!(activity.task, Task::Layout(_)) { "Stop" } else { "Cancel" };
    if ui.add(Button::new(RichText::new(verb).small()).small()).clicked() {
        shared.emit(Action::Cancel(activity.task.clone()));
    }
    match activity.progress.fraction() {
        Some(done) => {
            ui.visuals_mut().extreme_bg_color = theme::CONTROL;
            ui.add(ProgressBar::new(done).desired_width(120.0).desired_height(5.0).fill(theme::ACCENT))
        }
        None => ui.add(Spinner::new().size(12.0).color(theme::ACCENT)),
    };
    ui.small(activity.title).on_hover_text(activity.progress.stage());
    ui.add_space(10.0);
}
