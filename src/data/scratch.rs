//! Numbers that wait on disk.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// A nameless file, which the system removes however the process ends. Threads share it.
pub struct Scratch(Mutex<File>, PathBuf);

impl Scratch {
    pub fn new(folder: &Path) -> io::Result<Self> {
        Ok(Self(tempfile::tempfile_in(folder)?.into(), folder.into()))
    }

    pub fn folder(&self) -> &Path {
        &self.1
    }

    /// Gives the place of the bytes.
    pub fn append(&self, bytes: &[u8]) -> io::Result<u64> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let place = file.seek(SeekFrom::End(0))?;
        file.write_all(bytes)?;
        Ok(place)
    }

    pub fn read(&self, place: u64, bytes: &mut [u8]) -> io::Result<()> {
        let file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        read_at(&file, place, bytes)
    }
}

/// This moves the file's cursor, so only one thread at a time may use the file.
pub fn read_at(mut file: &File, place: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(place))?;
    file.read_exact(bytes)
}
