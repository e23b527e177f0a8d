//! `nearwalk completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::{Result, console};

/// Print a script with which a shell completes Nearwalk's commands and options
#[derive(Args)]
#[command(
    after_help = "Example:\n  nearwalk completions bash > ~/.local/share/bash-completion/completions/nearwalk"
)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(&Arguments { shell }: &Arguments) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut super::Arguments::command(),
        "nearwalk",
        &mut script,
    );
    console::print(String::from_utf8_lossy(&script).trim_end())
}
