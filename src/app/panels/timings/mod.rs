//! Where the latest job ran and how long it took. Unfolded, each phase has a bar for that run, and
//! columns for those before it.

mod line;

use std::time::Duration;

use eframe::egui::{Label, RichText, Sense, Ui};
use line::Line;

use crate::app::frame::{FrameContext, RenderStats};
use crate::app::icons::Icon;
use crate::app::widgets::{self, Choice};
use crate::app::{format, theme};
use crate::compute::{Backend, Device, Phase, Timings};
use crate::scene::{Action, Devices, Measurement, Workspace};

/// A frame's bar is full at 30 frames a second.
const SLOW_FRAME: Duration = Duration::from_millis(33);
/// The phases that each bar adds up, its name and its tooltip. Together they make the whole job.
const BARS: [(&[Phase], &str, &str); 5] = [
    (&[Phase::Upload], "Upload", "Copying the data to the GPU"),
    (
        &[Phase::Build],
        "Build",
        "Building the search tree or the walk tables, which later runs reuse",
    ),
    (&[Phase::Query], "Query", "Searching or walking"),
    (
        &[Phase::Download],
        "Download",
        "Copying the result from the GPU",
    ),
    (
        &[Phase::Prepare, Phase::Check, Phase::Other],
        "Other",
        "The rest of the job: readying CUDA, checking the input, and making the result ready to show",
    ),
];

fn time_of(phases: &[Phase], timings: &Timings) -> Duration {
    phases.iter().map(|&phase| timings.get(phase)).sum()
}

pub fn show(ui: &mut Ui, frame: &mut FrameContext, statistics: &RenderStats) {
    let workspace = frame.workspace;
    ui.spacing_mut().item_spacing.y = 1.0;
    summary(
        ui,
        workspace.measurements.latest(),
        &mut frame.window.unfolds_timings,
    );
    if frame.window.unfolds_timings {
        ui.add_space(3.0);
        widgets::row(
            ui,
            "Run on",
            "The device for searches, walks and layouts",
            |ui| devices(ui, frame),
        );
        ui.add_space(3.0);
        chart(ui, workspace, statistics);
    }
    remarks(ui, workspace);
}

fn chart(ui: &mut Ui, workspace: &Workspace, statistics: &RenderStats) {
    let latest = workspace.measurements.latest();
    let cpu = latest.and_then(|run| Some(&run.comparison.as_ref()?.cpu));
    let runs = latest.map(|run| &run.timings).into_iter().chain(cpu);
    let scale = runs
        .flat_map(|timings| BARS.map(|(phases, ..)| time_of(phases, timings)))
        .max()
        .unwrap_or_default();
    for (phases, name, tooltip) in BARS {
        let history = workspace
            .measurements
            .iter()
            .map(|run| time_of(phases, &run.timings))
            .collect();
        Line {
            name,
            tooltip,
            history,
            on_cpu: cpu.map(|cpu| time_of(phases, cpu)),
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
        on_cpu: None,
        scale,
    }
    .show(ui);
}

fn devices(ui: &mut Ui, frame: &mut FrameContext) {
    let cuda = frame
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
        with_cuda(Devices::One(Device::Cuda), "CUDA", "The NVIDIA GPU"),
        with_cuda(
            Devices::Both,
            "Both",
            "Run on both, and compare their speed and results",
        ),
    ];
    let chosen = widgets::segmented(ui, frame.workspace.settings.devices, &choices);
    frame.actions.extend(chosen.map(Action::SetDevices));
}

/// The one line that is always in sight. A click on it unfolds the rest.
fn summary(ui: &mut Ui, latest: Option<&Measurement>, is_unfolded: &mut bool) {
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
    let name = |ui: &mut Ui| {
        let (icon, verb) = if *is_unfolded {
            (Icon::Fold, "Fold the timings")
        } else {
            (Icon::Unfold, "Unfold the timings")
        };
        let button = icon.button(ui, verb);
        let label = ui.add(Label::new(title).truncate().sense(Sense::CLICK));
        *is_unfolded ^= button.clicked() || label.clicked();
    };
    widgets::ends(ui, name, total);
}

/// How the devices compared, and why a job left the GPU.
fn remarks(ui: &mut Ui, workspace: &Workspace) {
    let latest = workspace.measurements.latest();
    if let Some((run, comparison)) = latest.and_then(|run| Some((run, run.comparison.as_ref()?))) {
        let speed = match run.ratio() {
            Some(ratio @ 1.0..) => format!("CUDA is {}× faster", format::ratio(ratio)),
            Some(ratio) => format!("The CPU is {}× faster", format::ratio(ratio.recip())),
            None => "Too quick to compare".to_owned(),
        };
        let verdict = if comparison.agree {
            RichText::new("✓ Results agree").color(theme::colours().accent)
        } else {
            RichText::new("Results differ").color(theme::colours().error)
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
    // The status line says that there is no GPU.
    let reason = workspace.cuda.and_then(Result::err);
    let is_news = |note: &&String| reason.is_none_or(|reason| !note.contains(reason));
    for note in latest.iter().flat_map(|run| &run.notes).filter(is_news) {
        widgets::hint(ui, note);
    }
}

#[cfg(test)]
mod tests {
    use egui_kittest::Harness;
    use egui_kittest::kittest::Queryable;

    use super::*;
    use crate::app::state::WindowState;
    use crate::io::ReadOptions;
    use crate::scene::Comparison;

    #[test]
    fn each_phase_is_in_one_bar() {
        for phase in Phase::ALL {
            let bars = BARS.iter().filter(|(phases, ..)| phases.contains(&phase));
            assert_eq!(bars.count(), 1, "{phase:?}");
        }
    }

    /// Few test machines have a GPU, so the panel is given a run on both devices.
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
                        &mut FrameContext::new(&workspace, &mut WindowState::default()),
                        &RenderStats::default(),
                    );
                });
            assert!(panel.query_by_label_contains("× faster").is_some());
            assert!(panel.query_by_label_contains(verdict).is_some());
        }
    }
}
