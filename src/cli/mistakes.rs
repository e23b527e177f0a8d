//! Without a command, every word is a file for the window. These catch the words that cannot be.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use clap::error::{ContextKind, ContextValue};

use super::{Command, Error, Result};

/// Refuses a first word that is neither a command nor a file. This comes before the options are
/// checked, since those of the intended command would be refused first.
pub fn check_command(parser: &clap::Command, arguments: &[OsString]) -> Result<()> {
    let Ok(matches) = parser
        .clone()
        .ignore_errors(true)
        .try_get_matches_from(arguments)
    else {
        return Ok(());
    };
    let first = matches
        .get_one::<PathBuf>("files")
        .filter(|path| is_missing(path));
    let is_word = |word: &&str| !word.contains(|c| c == '.' || std::path::is_separator(c));
    let Some(word) = first.and_then(|path| path.to_str()).filter(is_word) else {
        return Ok(());
    };
    let advice = match most_similar_command(word) {
        Some(command) => format!("Did you mean `nearwalk {command}`?"),
        None => "`nearwalk --help` lists the commands".to_owned(),
    };
    Err(Error::Usage(format!(
        "there is no command or file called `{word}`. {advice}"
    )))
}

/// Refuses a missing file before the window opens.
pub fn check_files(files: &[PathBuf]) -> Result<()> {
    match files.iter().find(|path| is_missing(path)) {
        Some(path) => Err(Error::unsuitable(path, "there is no such file")),
        None => Ok(()),
    }
}

fn is_missing(path: &Path) -> bool {
    matches!(path.try_exists(), Ok(false))
}

/// clap makes the suggestion, given a parser that takes no files.
fn most_similar_command(word: &str) -> Option<String> {
    let parser = Command::augment_subcommands(clap::Command::new("nearwalk"));
    let word = word.to_lowercase();
    if parser.find_subcommand(&word).is_some() {
        return Some(word);
    }
    match parser
        .try_get_matches_from(["nearwalk", &word])
        .err()?
        .get(ContextKind::SuggestedSubcommand)?
    {
        ContextValue::Strings(by_rising_similarity) => by_rising_similarity.last().cloned(),
        _ => None,
    }
}
