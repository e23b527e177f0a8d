//! Standard output and standard error. Neither panics when its reader has gone.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write, stderr, stdout};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::{Error, Result};
use crate::data::Progress;

/// Work that ends within this time shows no bar at all.
const REFRESH: Duration = Duration::from_millis(150);
const BAR_STEPS: u64 = 1000;

/// Prints a line of results. A reader that stops early, as `head` does, is no error.
pub fn print(line: impl Display) -> Result<()> {
    match writeln!(stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Error::Print(error)),
        _ => Ok(()),
    }
}

/// Prints a note or an error.
pub fn remark(label: &str, text: impl Display) {
    // With standard error gone, there is nowhere left to say so.
    let _ = writeln!(stderr(), "{label}: {text}");
}

/// Does some work, and draws its progress meanwhile if standard error is a terminal.
pub fn with_bar<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        // Where no thread can start, the work goes without a bar.
        let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
            let bar = ProgressBar::new(BAR_STEPS);
            while finished.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                draw(&bar, progress);
            }
            bar.finish_and_clear();
        });
        work()
    })
}

fn draw(bar: &ProgressBar, progress: &Progress) {
    let fraction = progress.fraction();
    let template = if fraction.is_some() {
        "{msg} {bar:32.cyan/dim} {percent}%"
    } else {
        "{msg} {spinner:.cyan}"
    };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("━╸─"));
    }
    bar.set_message(progress.stage());
    bar.set_position((fraction.unwrap_or(0.0) * BAR_STEPS as f32) as u64);
    bar.tick();
}
