//! The one place where bytes come in.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use memmap2::Mmap;

use super::{Fault, ReadOptions, lines};
use crate::data::Progress;

/// A file's content, with all that a reader needs beside it.
pub struct Source<'a> {
    content: Box<dyn AsRef<[u8]> + Sync>,
    /// In lower case.
    pub extension: Option<String>,
    pub options: &'a ReadOptions,
    /// Counts in bytes.
    pub progress: &'a Progress,
}

impl<'a> Source<'a> {
    pub fn open(path: &Path, options: &'a ReadOptions, progress: &'a Progress) -> Result<Self, Fault> {
        if path.is_dir() {
            return Err(Fault::invalid("this is a folder, not a file"));
        }
        let source = Self { content: load(File::open(path)?)?, extension: extension_of(path), options, progress };
        if source.bytes().is_empty() {
            return Err(Fault::invalid("the file is empty"));
        }
        if source.bytes().starts_with(b"version https://git-lfs") {
            return Err(Fault::invalid("this is a Git LFS pointer, not the data. Fetch the file with `git lfs pull`"));
        }
        progress.begin("Reading", source.bytes().len() as u64);
        Ok(source)
    }

    pub fn bytes(&self) -> &[u8] {
        (*self.content).as_ref()
    }

    /// The content as UTF-8, or as UTF-16 where a byte order mark says so.
    pub fn text(&self) -> Result<Cow<'_, str>, Fault> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(self.bytes());
        let (flaw, cause) = if malformed {
            (text.find(char::REPLACEMENT_CHARACTER), "this is not UTF-8 text. Save the file as UTF-8")
        } else {
            (memchr::memchr(0, text.as_bytes()), "it holds a NUL byte, so this is not plain UTF-8 text")
        };
        match flaw {
            Some(at) => Err(lines::place(text.as_bytes(), at).fault(cause)),
            None => Ok(text),
        }
    }
}

/// Maps a large file, so that threads decode straight from the page cache. The rest, pipes included, is copied.
fn load(mut file: File) -> std::io::Result<Box<dyn AsRef<[u8]> + Sync>> {
    const WORTH_MAPPING: u64 = 1 << 22;
    if file.metadata()?.len() >= WORTH_MAPPING {
        // SAFETY: the map is read-only and ends with the read, and Nearwalk replaces files but never changes one in
        // place. Like every program that maps its input, this relies on no other program cutting it short meanwhile.
        return Ok(Box::new(unsafe { Mmap::map(&file) }?));
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Box::new(bytes))
}

pub fn extension_of(path: &Path) -> Option<String> {
    path.extension().map(|extension| extension.to_string_lossy().to_lowercase())
}
