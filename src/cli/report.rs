//! What a command says once it has computed something and written it.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::HumanCount;
use serde_json::{Value, json};

use super::{Context, Result};
use crate::compute::{Phase, Timings};
use crate::io::Output;

static LAUNCH: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The time since this was first called, which the program does before anything else.
pub fn since_launch() -> Duration {
    LAUNCH.elapsed()
}

/// The wall-clock time of a command's parts.
pub struct Clock {
    /// Until the clock was made: parsing the arguments, and checking the output.
    start: Duration,
    pub read: Duration,
    pub compute: Duration,
    pub write: Duration,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            start: since_launch(),
            read: Duration::ZERO,
            compute: Duration::ZERO,
            write: Duration::ZERO,
        }
    }
}

impl Clock {
    /// Each part, and the total so far that they add up to.
    fn parts(&self) -> [(&'static str, Duration); 6] {
        let total = since_launch();
        let counted = self.start + self.read + self.compute + self.write;
        [
            ("start", self.start),
            ("read", self.read),
            ("compute", self.compute),
            ("write", self.write),
            ("finish", total.saturating_sub(counted)),
            ("total", total),
        ]
    }
}

/// Does some work and adds its time to `total`.
pub fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let value = work();
    *total += start.elapsed();
    value
}

pub struct Report<'a> {
    /// What was written, in a few words.
    pub summary: String,
    /// Further lines of text.
    pub details: &'a [String],
    /// The same as a JSON object.
    pub facts: Value,
    pub output: Option<&'a Output>,
    pub clock: Clock,
    pub timings: Timings,
}

impl Report<'_> {
    pub fn print(self, context: &Context) -> Result<()> {
        let Self {
            summary,
            details,
            mut facts,
            output,
            clock,
            mut timings,
        } = self;
        timings.extend_to(clock.compute);
        if let Some(output) = output {
            context.note_if_among_tiles(output);
        }
        let device = timings.backend.name();
        let path = output.map(|output| output.path().display().to_string());
        let phases = Phase::ALL.map(|phase| (phase.name(), timings.get(phase)));
        let parts = clock.parts();
        facts["output"] = json!(path);
        facts["device"] = json!(device);
        facts["timings_ms"] = parts
            .iter()
            .chain(&phases)
            .map(|(name, time)| (*name, time.as_secs_f64() * 1e3))
            .collect();

        let show = |(name, time): (&str, Duration)| format!("{name} {}", duration(time));
        let phases: Vec<_> = phases
            .into_iter()
            .filter(|(_, time)| !time.is_zero())
            .map(show)
            .collect();
        let phases = if phases.is_empty() {
            String::new()
        } else {
            format!(" ({})", phases.join(", "))
        };
        let [_, read, compute, write, _, total] = parts.map(show);
        let device = device.to_uppercase();
        let write = if output.is_some() {
            format!(" · {write}")
        } else {
            String::new()
        };
        let times = format!("{read} · {compute} on {device}{phases}{write} · {total}");
        let written = path.map(|path| format!("Wrote {summary} to {path}"));
        context.print(
            &facts,
            &[written.as_slice(), details, &[times]].concat().join("\n"),
        )
    }
}

fn duration(time: Duration) -> String {
    match time.as_secs_f64() * 1e3 {
        milliseconds @ ..10.0 => format!("{milliseconds:.2} ms"),
        milliseconds @ ..1000.0 => format!("{milliseconds:.0} ms"),
        milliseconds => format!("{:.2} s", milliseconds / 1e3),
    }
}

/// A value to five significant digits.
pub fn figure(value: f64) -> String {
    format!("{value:.4e}").parse().unwrap_or(value).to_string()
}

/// "1 point" or "1,200 points".
pub fn counted(count: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        HumanCount(count),
        if count == 1 { "" } else { "s" }
    )
}
