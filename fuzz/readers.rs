//! Feeds arbitrary bytes to the readers. An input is an extension, a colon, and the file's content.

#![no_main]

use std::sync::LazyLock;

use nearwalk::data::Progress;
use nearwalk::io::{self, ReadOptions};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().expect("a temporary folder"));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let content_of = |extension: &str| input.strip_prefix(extension.as_bytes())?.strip_prefix(b":");
    if let Some((extension, content)) = io::readable_extensions().find_map(|known| Some((known, content_of(known)?))) {
        let path = FOLDER.path().join("input").with_extension(extension);
        std::fs::write(&path, content).expect("room for the input");
        // A refusal is a fine answer; panics, hangs and huge allocations are what the fuzzer looks for.
        _ = io::read(&path, &ReadOptions::default(), &Progress::default());
    }
});
