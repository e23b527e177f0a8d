//! The command line. Each command is a file with its arguments and a `run` that calls the library.

mod batches;
mod bench;
mod completions;
mod console;
mod context;
mod convert;
mod distance;
mod early_cuda;
mod embed;
mod error;
mod graph;
mod info;
mod input;
mod knn;
mod layout;
mod merge;
mod mistakes;
mod nearest;
mod out_of_memory;
mod pipeline;
mod radius;
#[cfg(feature = "window")]
mod render;
mod report;
mod sample;
mod search;
mod section;
mod selftest;
mod signals;
mod streamed;
mod tool;
mod walk;
mod wording;

use std::ffi::OsString;
use std::panic;
use std::path::PathBuf;

use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};
use context::Context;
use error::{Error, Result};
pub use out_of_memory::Allocator;

use crate::compute::Device;

/// Explore point clouds and graphs: exact neighbour search and node2vec walks, on CUDA or the CPU.
///
/// With no command, Nearwalk opens its window.
#[derive(Parser)]
#[command(name = "nearwalk", version, max_term_width = 110)]
#[command(override_usage = "nearwalk [OPTIONS] [FILE]...\n       nearwalk <COMMAND> [OPTIONS]")]
struct Arguments {
    /// Files to open in the window. A folder of scans, or many of them, make one layer
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    Info(info::Arguments),
    Knn(knn::Arguments),
    Nearest(nearest::Arguments),
    Radius(radius::Arguments),
    Sample(sample::Arguments),
    Distance(distance::Arguments),
    Graph(graph::Arguments),
    Walk(walk::Arguments),
    Embed(embed::Arguments),
    Layout(layout::Arguments),
    #[command(flatten)]
    Tool(tool::Arguments),
    Section(section::Arguments),
    Convert(convert::Arguments),
    Merge(merge::Arguments),
    #[cfg(feature = "window")]
    Render(render::Arguments),
    Bench(bench::Arguments),
    Selftest(selftest::Arguments),
    Completions(completions::Arguments),
}

/// Runs the program on its name and arguments, and gives its exit status: 1 for an error, 2 for
/// wrong usage, and 130 for a cancelled command. A command takes over the process: its signals, its
/// panic hook, its threads and its memory limit.
pub fn run_with(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    report::since_launch();
    // An interpreter that runs this may have its own logger already.
    _ = env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("off"))
        .try_init();
    silence_contained_panics();
    // A negative number is then refused by its own option, and not as an unknown one.
    let signed = |option: Arg| {
        let takes_values = option.get_action().takes_values();
        option.allow_negative_numbers(takes_values)
    };
    let parser = Arguments::command().mut_subcommands(|command| command.mut_args(signed));
    let arguments = Vec::from_iter(arguments);
    let outcome = mistakes::check_command(&parser, &arguments).and_then(|()| {
        let matches = parser.get_matches_from(arguments);
        run(Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
    });
    let status = match outcome {
        Ok(()) => 0,
        Err(error) => {
            console::remark("error", &error);
            #[cfg(feature = "window")]
            if matches!(error, Error::Render(_)) {
                out_of_memory::note_tight_limit();
            }
            error.exit_code()
        }
    };
    early_cuda::exit_if_starting(status);
    status
}

/// A decoder's panic at a corrupt file becomes an error, which says all there is to say.
fn silence_contained_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !crate::io::is_panic_contained() {
            report(info);
        }
    }));
}

impl Command {
    fn prepare_process(&self, context: &mut Context) -> Result<()> {
        // The self-test watches no progress and writes no file, so a signal may simply end it.
        if !matches!(self, Self::Selftest(_)) {
            context.stop_on_signals();
        }
        out_of_memory::keep_to_limits(self.may_draw())?;
        if !self.uses_gpu() {
            context.keep_to_cpu();
        }
        if context.device() == Device::Cuda && self.reads_and_computes() {
            early_cuda::start();
        }
        Ok(())
    }

    fn uses_gpu(&self) -> bool {
        match self {
            Self::Tool(arguments) => arguments.tool.uses_gpu,
            _ => !matches!(self, Self::Merge(_) | Self::Section(_)),
        }
    }

    fn reads_and_computes(&self) -> bool {
        let only_reads = matches!(self, Self::Info(_) | Self::Convert(_));
        let reads_nothing = matches!(self, Self::Selftest(_) | Self::Completions(_));
        !(only_reads || reads_nothing || self.may_draw())
    }

    fn may_draw(&self) -> bool {
        match self {
            #[cfg(feature = "window")]
            Self::Render(_) | Self::Bench(_) => true,
            _ => false,
        }
    }
}

fn run(
    Arguments {
        files,
        command,
        mut context,
    }: Arguments,
) -> Result<()> {
    context.streaming.check(match &command {
        Some(Command::Tool(arguments)) => {
            arguments.tool.streaming.is_some() && !arguments.tool.filters_rows
        }
        command => matches!(command, Some(Command::Info(_))),
    })?;
    match &command {
        Some(command) => command.prepare_process(&mut context)?,
        None => mistakes::check_files(&files)?,
    }
    match command {
        Some(_) if !files.is_empty() => Err(Error::Usage(
            "the command comes first, before any file".to_owned(),
        )),
        Some(Command::Info(arguments)) => info::run(&arguments, &context),
        Some(Command::Knn(arguments)) => knn::run(&arguments, &context),
        Some(Command::Nearest(arguments)) => nearest::run(&arguments, &context),
        Some(Command::Radius(arguments)) => radius::run(&arguments, &context),
        Some(Command::Sample(arguments)) => sample::run(&arguments, &context),
        Some(Command::Distance(arguments)) => distance::run(&arguments, &context),
        Some(Command::Graph(arguments)) => graph::run(&arguments, &context),
        Some(Command::Walk(arguments)) => walk::run(&arguments, &context),
        Some(Command::Layout(arguments)) => layout::run(&arguments, &context),
        Some(Command::Embed(arguments)) => embed::run(&arguments, &context),
        Some(Command::Tool(arguments)) => tool::run(&arguments, &context),
        Some(Command::Completions(arguments)) => completions::run(&arguments),
        Some(Command::Convert(arguments)) => convert::run(&arguments, &context),
        Some(Command::Merge(arguments)) => merge::run(&arguments, &context),
        Some(Command::Section(arguments)) => section::run(&arguments, &context),
        Some(Command::Bench(arguments)) => bench::run(&arguments, &context),
        Some(Command::Selftest(_)) => selftest::run(&context),
        #[cfg(feature = "window")]
        Some(Command::Render(arguments)) => render::run(&arguments, &context),
        #[cfg(feature = "window")]
        None => Ok(crate::app::run(
            files,
            context.read_options(),
            context.device(),
        )?),
        #[cfg(not(feature = "window"))]
        None => Err(Error::Usage(
            "this build has no window. `nearwalk --help` lists its commands".to_owned(),
        )),
    }
}
