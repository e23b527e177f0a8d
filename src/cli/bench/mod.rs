//! `nearwalk bench`.

#[cfg(feature = "window")]
mod frames;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use serde_json::{Value, json};

use super::{Context, Error, Result, console};
use crate::checks::bench::{self, Bench, Benchmark, Measurement, on_device};
use crate::compute::{self, Device, Phase};

/// Larger inputs take minutes on a few cores, or more memory than many machines have, and run only
/// when named.
const CPU_SIZE: usize = 1_000_000;
const CUDA_SIZE: usize = 10_000_000;

/// Time the operators on generated data, and check a sample of each result
///
/// Times are medians after a warm-up. "device" is build and query, with input and output on the
/// device; "host" adds the transfers. The frame benchmarks time drawing, and the sweep varies one
/// setting at a time and shows each step. Both run only when named.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  nearwalk bench\n  nearwalk bench knn/10M/k16 click --device cuda\n  \
    nearwalk bench sweep --repeats 1\n  nearwalk bench frame/10M/surface"
)]
pub struct Arguments {
    /// Run the benchmarks whose names contain any of these. Without any, all that suit the device
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Timed runs of each benchmark
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Instead, time kNN on these files: a cloud beside as many uniform points, and features under
    /// each metric and several k
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "names")]
    clouds: Vec<PathBuf>,
    /// Print the names and run nothing
    #[arg(long)]
    list: bool,
}

pub fn run(
    Arguments {
        names,
        repeats,
        clouds,
        list,
    }: &Arguments,
    context: &Context,
) -> Result<()> {
    let mut chosen = if clouds.is_empty() {
        bench::benchmarks()
    } else {
        Vec::new()
    };
    for path in clouds {
        let dataset = context.read(path)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        match (dataset.positions, dataset.features) {
            (Some(points), _) => chosen.extend(bench::against_uniform(&name, points)),
            (None, Some(rows)) => chosen.extend(bench::of_features(&name, rows)),
            (None, None) => {
                return Err(Error::unsuitable(path, "it has no positions or features"));
            }
        }
    }
    let offered = chosen.iter().map(|benchmark| benchmark.name.clone());
    #[cfg(feature = "window")]
    let offered = offered.chain(frames::benchmarks().into_iter().map(|frames| frames.name));
    let mut offered: Vec<_> = offered.collect();
    if let Some(name) = names
        .iter()
        .find(|name| !offered.iter().any(|offered| offered.contains(*name)))
    {
        return Err(Error::Usage(format!(
            "no benchmark has `{name}` in its name; --list shows them"
        )));
    }
    let is_named = |offered: &str| names.iter().any(|name| offered.contains(name));
    chosen.retain(|benchmark| names.is_empty() || is_named(&benchmark.name));
    if *list {
        offered.retain(|offered| names.is_empty() || is_named(offered));
        return context.print(&json!({ "benchmarks": offered }), &offered.join("\n"));
    }

    let (device, hardware) = choose_device(context.device())?;
    let largest = if device == Device::Cuda {
        CUDA_SIZE
    } else {
        CPU_SIZE
    };
    chosen.retain(|benchmark| !names.is_empty() || !clouds.is_empty() || benchmark.size <= largest);
    let show = |line: String| {
        if context.json {
            Ok(())
        } else {
            console::print(line)
        }
    };
    if !chosen.is_empty() {
        show(format!(
            "{hardware}\n{}",
            row(
                "ms",
                ["build", "query", "device", "host", "M/s"].map(String::from),
                ""
            )
        ))?;
    }
    let mut results = Vec::new();
    let mut failed = 0;
    let mut previous = None;
    for benchmark in &chosen {
        let measured = context.watch(|run| {
            benchmark.measure(&Bench {
                run: compute::Run {
                    device,
                    ..run.clone()
                },
                repeats: *repeats as usize,
            })
        })?;
        failed += usize::from(measured.verdict.is_err());
        let (mut line, mut facts) = describe(benchmark, &measured);
        let time = on_device(&measured.timings);
        let latest = bench::series_of(&benchmark.name).map(|series| (series, time));
        if let (Some((series, _)), Some((earlier, before))) = (latest, previous)
            && series == earlier
        {
            let step = time.div_duration_f64(before);
            line += &format!(", {step:.2}× the row above");
            facts["step"] = step.into();
        }
        previous = latest;
        show(line)?;
        results.push(facts);
    }
    #[cfg(feature = "window")]
    for benchmark in frames::benchmarks()
        .iter()
        .filter(|benchmark| is_named(&benchmark.name))
    {
        let (lines, facts, is_right) = benchmark.measure(context, *repeats as usize)?;
        failed += usize::from(!is_right);
        show(lines)?;
        results.push(facts);
    }
    if context.json {
        let device = if device == Device::Cuda {
            "cuda"
        } else {
            "cpu"
        };
        console::print(json!({ "device": device, "hardware": hardware, "benchmarks": results }))?;
    }
    if failed == 0 {
        Ok(())
    } else {
        Err(Error::WrongResults(failed))
    }
}

/// One device for all rows: `auto` would choose row by row.
fn choose_device(asked: Device) -> Result<(Device, String)> {
    if asked != Device::Cpu {
        match compute::cuda_status() {
            Ok(gpu) => return Ok((Device::Cuda, gpu.to_owned())),
            Err(reason) if asked == Device::Cuda => {
                return Err(compute::Error::NoCuda(reason).into());
            }
            Err(reason) => console::remark("note", format_args!("running on the CPU: {reason}")),
        }
    }
    Ok((
        Device::Cpu,
        format!("CPU, {} threads", rayon::current_num_threads()),
    ))
}

fn describe(
    benchmark: &Benchmark,
    Measurement {
        timings,
        items,
        verdict,
    }: &Measurement,
) -> (String, Value) {
    let ms = |time: Duration| time.as_secs_f64() * 1e3;
    let device = ms(on_device(timings));
    let host = ms(timings.total());
    let millions_a_second = *items as f64 / device / 1e3;
    let figures = [
        ms(timings.get(Phase::Build)),
        ms(timings.get(Phase::Query)),
        device,
        host,
        millions_a_second,
    ];
    let outcome = verdict
        .as_ref()
        .map_or_else(|error| format!("WRONG: {error}"), |()| "checked".to_owned());
    let phases: Value = Phase::ALL
        .iter()
        .map(|&phase| (phase.name(), ms(timings.get(phase))))
        .collect();
    let facts = json!({
        "name": benchmark.name, "device_ms": device, "host_ms": host, "millions_a_second": millions_a_second,
        "timings_ms": phases, "fault": verdict.as_ref().err(),
    });
    (
        row(
            &benchmark.name,
            figures.map(|figure| format!("{figure:.2}")),
            &outcome,
        ),
        facts,
    )
}

fn row(name: &str, figures: [String; 5], outcome: &str) -> String {
    format!(
        "{name:<36}{}  {outcome}",
        figures.map(|figure| format!("{figure:>10}")).concat()
    )
    .trim_end()
    .to_owned()
}
