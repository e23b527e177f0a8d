//! Where the work ran and how long each phase took: a bar for the latest run, and columns for those
//! before it.

use std::time::Duration;

use eframe::egui::{Align2, Label, Rect, RichText, Sense, Ui, pos2, vec2};

use super::Shared;
use crate::app::viewport::Statistics;
use crate::app::widgets::{self, Choice};
use crate::app::{format, theme};
use crate::compute::{Backend, Device, Phase};
use crate::scene::{Action, Devices, Measurement, RECENT_LENGTH, Workspace};

const LINE_HEIGHT: f32 = 16.0;
const NAME_WIDTH: f32 = 72.0;
const TIME_WIDTH: f32 = 58.0;
const COLUMN_WIDTH: f32 = 2.0;
/// A frame's bar is full at 30 frames a second.
const SLOW_FRAME: Duration = Duration::from_millis(33);
const PHASES: [(Phase, &str, &str); 4] = [
    (Phase::Upload, "Upload", "Copying the data to the card"),
    (
        Phase::Build,
        "Build",
        "Building the search tree or the walk tables, which later runs reuse",
    ),
    (Phase::Query, "Query", "Searching or walking"),
    (
        Phase::Download,
        "Download",
        "Copying the result from the card",
    ),
];

/// One line of the chart.
struct Line<'a> {
    name: &'a str,
    tooltip: &'a str,
    /// Oldest first. The last one gets the bar.
    history: Vec<Duration>,
    /// The CPU's time for the same work, if both devices ran it.
    rival: Option<Duration>,
    /// The time that fills the bar.
    scale: Duration,
}

pub fn show(ui: &mut Ui, shared: &mut Shared, statistics: &Statistics) {
    let workspace = shared.workspace;
    widgets::heading(ui, "Timings", |ui| {
        ui.allocate_ui(
            [ui.available_width() - NAME_WIDTH, theme::ROW_HEIGHT].into(),
            |ui| devices(ui, shared),
        );
    });
    ui.spacing_mut().item_spacing.y = 1.0;
    let latest = workspace.measurements.latest();
    summary(ui, latest);

    let cpu = latest.and_then(|run| Some(&run.comparison.as_ref()?.cpu));
    let runs = latest.map(|run| &run.timings).into_iter().chain(cpu);
    let scale = runs
        .flat_map(|timings| PHASES.map(|(phase, ..)| timings.get(phase)))
        .max()
        .unwrap_or_default();
    for (phase, name, tooltip) in PHASES {
        let history = workspace
            .measurements
            .iter()
            .map(|run| run.timings.get(phase))
            .collect();
        Line {
            name,
            tooltip,
            history,
            rival: cpu.map(|cpu| cpu.get(phase)),
            scale,
        }
        .show(ui);
    }
    let history: Vec<_> = statistics.frame_times.iter().copied().collect();
    let scale = history.iter().copied().fold(SLOW_FRAME, Duration::max);
    Line {
        name: "Frame",
        tooltip: "Drawing the scene",
        history,
        rival: None,
        scale,
    }
    .show(ui);
    remarks(ui, workspace);
}

fn devices(ui: &mut Ui, shared: &mut Shared) {
    let cuda = shared
        .workspace
        .cuda
        .unwrap_or(Err("Looking for a CUDA device…"));
    let with_cuda = |value, label, tooltip| Choice {
        value,
        label,
        tooltip: cuda.err().unwrap_or(tooltip),
        enabled: cuda.is_ok(),
    };
    let choices = [
        Choice::new(
            Devices::One(Device::Auto),
            "Auto",
            "The faster device for each job",
        ),
        Choice::new(
            Devices::One(Device::Cpu),
            "CPU",
            "Every core of the processor",
        ),
        with_cuda(Devices::One(Device::Cuda), "CUDA", "The NVIDIA card"),
        with_cuda(
            Devices::Both,
            "Both",
            "Run on both, and compare their speed and results",
        ),
    ];
    let chosen = widgets::segmented(ui, shared.workspace.settings.devices, &choices);
    shared.actions.extend(chosen.map(Action::SetDevices));
}

fn summary(ui: &mut Ui, latest: Option<&Measurement>) {
    let title = latest.map_or("Nothing has run yet", |run| &run.title);
    let total = |ui: &mut Ui| {
        let Some(Measurement { timings, .. }) = latest else {
            return;
        };
        let response = ui.colored_label(theme::colours().bright, format::duration(timings.total()));
        if !timings.get(Phase::Prepare).is_zero() {
            response.on_hover_text(format!(
                "{} of it readied CUDA",
                format::duration(timings.get(Phase::Prepare))
            ));
        }
        ui.weak(if timings.backend == Backend::Cuda {
            "CUDA"
        } else {
            "CPU"
        });
    };
    widgets::ends(ui, |ui| _ = ui.add(Label::new(title).truncate()), total);
}

/// How the devices compared, and why CUDA was not used.
fn remarks(ui: &mut Ui, workspace: &Workspace) {
    ui.add_space(3.0);
    let latest = workspace.measurements.latest();
    if let Some((run, comparison)) = latest.and_then(|run| Some((run, run.comparison.as_ref()?))) {
        let speed = match run.ratio() {
            Some(ratio @ 1.0..) => format!("CUDA is {}× faster", format::ratio(ratio)),
            Some(ratio) => format!("The CPU is {}× faster", format::ratio(ratio.recip())),
            None => "Too quick to compare".to_owned(),
        };
        let verdict = match comparison.agree {
            true => RichText::new("✓ Results agree").color(theme::colours().accent),
            false => RichText::new("Results differ").color(theme::colours().fault),
        };
        let tooltip = format!(
            "With each device's index already built, the CPU (grey bars) took {}",
            format::duration(comparison.cpu.total())
        );
        widgets::ends(
            ui,
            |ui| _ = ui.label(speed).on_hover_text(tooltip),
            |ui| _ = ui.label(verdict),
        );
    }
    let reason = workspace.cuda.and_then(Result::err);
    if let Some(reason) = reason {
        widgets::hint(ui, format!("No CUDA: {reason}"));
    }
    let is_news = |note: &&String| reason.is_none_or(|reason| !note.contains(reason));
    for note in latest.iter().flat_map(|run| &run.notes).filter(is_news) {
        widgets::hint(ui, note);
    }
}

impl Line<'_> {
    fn show(self, ui: &mut Ui) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), LINE_HEIGHT), Sense::hover());
        let painter = ui.painter();
        let latest = self.history.last().copied().unwrap_or_default();
        let (time, colour) = match latest.is_zero() {
            true => ("–".to_owned(), theme::colours().muted),
            false => (format::duration(latest), theme::colours().text),
        };
        painter.text(
            rect.left_center(),
            Align2::LEFT_CENTER,
            self.name,
            theme::small(),
            theme::colours().muted,
        );
        painter.text(
            rect.right_center(),
            Align2::RIGHT_CENTER,
            time,
            theme::small(),
            colour,
        );

        let chart = rect
            .with_min_x(rect.left() + NAME_WIDTH)
            .with_max_x(rect.right() - TIME_WIDTH);
        let (bars, past) =
            chart.split_left_right_at_x(chart.right() - RECENT_LENGTH as f32 * COLUMN_WIDTH);
        let track = bars.with_max_x(bars.right() - 8.0).shrink2(vec2(0.0, 5.0));
        painter.rect_filled(track, 2, theme::colours().deep);
        let bar = |lane: Rect, time: Duration, colour| {
            if !time.is_zero() {
                let width = (lane.width() * time.div_duration_f32(self.scale)).max(2.0);
                painter.rect_filled(lane.with_max_x(lane.left() + width), 2, colour);
            }
        };
        match self.rival {
            Some(rival) => {
                let (upper, lower) = track.split_top_bottom_at_fraction(0.5);
                bar(upper, latest, theme::colours().accent);
                bar(lower, rival, theme::colours().muted);
            }
            None => bar(track, latest, theme::colours().accent),
        }

        let past = past.shrink2(vec2(0.0, 3.0));
        let longest = self.history.iter().copied().max().unwrap_or_default();
        painter.rect_filled(
            past.with_min_y(past.bottom() - 1.0),
            0,
            theme::colours().line,
        );
        for (age, time) in self
            .history
            .iter()
            .rev()
            .enumerate()
            .filter(|(_, time)| !time.is_zero())
        {
            let right = past.right() - age as f32 * COLUMN_WIDTH;
            let top = past.bottom() - (past.height() * time.div_duration_f32(longest)).max(1.0);
            let column =
                Rect::from_min_max(pos2(right - COLUMN_WIDTH, top), pos2(right, past.bottom()));
            painter.rect_filled(
                column,
                0,
                if age == 0 {
                    theme::colours().accent
                } else {
                    theme::colours().muted.gamma_multiply(0.6)
                },
            );
        }
        response.on_hover_ui(|ui| {
            ui.label(self.tooltip);
            ui.weak(format!(
                "Longest of the last {}: {}",
                self.history.len(),
                format::duration(longest)
            ));
            if let Some(rival) = self.rival {
                ui.weak(format!("On the CPU: {}", format::duration(rival)));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;

    use super::*;
    use crate::app::panels::Controls;
    use crate::compute::Timings;
    use crate::io::ReadOptions;
    use crate::scene::Comparison;

    /// Few test machines have a card, so the panel is given a run on both devices.
    #[test]
    fn a_run_on_both_devices_shows_the_ratio_and_the_verdict() {
        for (agree, verdict) in [(true, "Results agree"), (false, "Results differ")] {
            let [timings, cpu] = [Backend::Cuda, Backend::Cpu].map(|backend| {
                let mut timings = Timings::new(backend);
                timings.measure(Phase::Query, || {
                    std::thread::sleep(Duration::from_millis(1))
                });
                timings
            });
            let comparison = Some(Comparison { cpu, agree });
            let run = Measurement {
                title: "16 nearest".into(),
                timings,
                comparison,
                notes: Vec::new(),
            };
            assert_eq!(
                run.ratio(),
                Some(cpu.total().as_secs_f64() / timings.total().as_secs_f64())
            );
            let mut workspace = Workspace::new(ReadOptions::default(), Device::Cpu, || {});
            workspace
                .measurements
                .record(crate::scene::Task::Neighbours, run);
            let panel = Harness::builder()
                .with_context_setup(theme::install)
                .build_ui(|ui| {
                    show(
                        ui,
                        &mut Shared::new(&workspace, &mut Controls::default()),
                        &Statistics::default(),
                    );
                });
            assert!(panel.query_by_label_contains("× faster").is_some());
            assert!(panel.query_by_label_contains(verdict).is_some());
        }
    }
}
