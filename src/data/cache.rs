//! Files that only save work. Each ends in a checksum, so a damaged one counts as missing.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

/// One of Nearwalk's folders within the user's cache folder.
pub fn folder(name: &str) -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("nearwalk").join(name))
}

pub fn read(folder: &Path, key: u64) -> Option<Vec<u8>> {
    let stored = std::fs::read(path(folder, key)).ok()?;
    let (bytes, sum) = stored.split_last_chunk()?;
    (*sum == checksum(key, bytes)).then(|| bytes.to_vec())
}

/// Another process sees all of the file or none of it.
pub fn write(folder: &Path, key: u64, bytes: &[u8]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    // Opened as any new file is, since other users may share the folder.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.write_all(&checksum(key, bytes))?;
    file.persist(path(folder, key))?;
    Ok(())
}

/// Removes the oldest files until the rest take at most `most` bytes of disk.
pub fn trim(folder: &Path, most: u64) {
    const DISK_BLOCK: u64 = 4096;
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files = Vec::from_iter(entries.filter_map(|entry| {
        let file = entry.metadata().ok()?;
        Some((file.modified().ok()?, file.len(), entry.path()))
    }));
    files.sort();
    let mut total = 0;
    for (_, size, path) in files.into_iter().rev() {
        total += size.next_multiple_of(DISK_BLOCK);
        if total > most {
            _ = std::fs::remove_file(path);
        }
    }
}

/// A file's own bytes come first in it.
pub fn path(folder: &Path, key: u64) -> PathBuf {
    folder.join(format!("{key:016x}"))
}

fn checksum(key: u64, bytes: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&key.to_le_bytes());
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}
