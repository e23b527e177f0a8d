//! Feeds arbitrary bytes to the readers. An input is an extension or a format's name, a colon, and
//! the file's content.

#![no_main]

use std::panic;
use std::sync::LazyLock;

use nearwalk::data::Progress;
use nearwalk::io::{self, ReadOptions};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("a temporary folder"));

/// libFuzzer's hook aborts at any panic, even one that a reader turns into an error.
fn allow_contained_panics() {
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !io::is_panic_contained() {
            abort(info);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: allow_contained_panics(), |input: &[u8]| {
    let content_of = |name: &str| input.strip_prefix(name.as_bytes())?.strip_prefix(b":");
    let by_extension = io::readable_extensions().map(|extension| (extension, None));
    let by_format = io::FORMATS.iter().map(|format| (format.id, Some(format)));
    let found = by_extension
        .chain(by_format)
        .find_map(|(name, format)| Some((name, format, content_of(name)?)));
    if let Some((name, format, content)) = found {
        let path = FOLDER.path().join("input").with_extension(name);
        std::fs::write(&path, content).expect("room for the input");
        // A refusal is a fine answer; panics, hangs and huge allocations are what the fuzzer looks
        // for.
        _ = io::read(
            &path,
            &ReadOptions {
                format,
                ..ReadOptions::default()
            },
            &Progress::default(),
        );
    }
});
