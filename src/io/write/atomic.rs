//! Files that appear whole or not at all: written beside their place, then renamed into it.

use std::fs::{File, OpenOptions};
use std::io::BufWriter;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::io::{Error, Fault};

/// Writes a file through `write`. If anything fails, what was at `path` stays as it was.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>,
) -> Result<(), Error> {
    Draft::write(path, |file| Ok(write(file)?))
}

/// An unfinished file, which is removed if dropped.
pub struct Draft {
    temporary: TempPath,
    target: PathBuf,
}

impl Draft {
    pub fn write(path: &Path, write: impl FnOnce(&mut BufWriter<File>) -> Result<(), Fault>) -> Result<(), Error> {
        let written = Self::create(path).and_then(|(draft, mut file)| {
            write(&mut file)?;
            draft.publish(file)
        });
        written.map_err(|fault| fault.in_file(path))
    }

    pub fn create(path: &Path) -> Result<(Self, BufWriter<File>), Fault> {
        // A symbolic link stays one, and its target gets the content.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let existing = target.metadata().ok();
        let folder = target.parent().filter(|_| existing.as_ref().is_none_or(|existing| existing.is_file()));
        let folder = folder.ok_or_else(|| Fault::invalid("this is a folder or a device, not a file"))?;
        if !folder.is_dir() {
            return Err(Fault::invalid(format!("there is no folder {}", folder.display())));
        }
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            return Err(Fault::invalid("the file is read-only"));
        }
        // Opened as any new file is, because a temporary file's own permissions would shut others out.
        let open = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
        let (file, temporary) =
            tempfile::Builder::new().prefix("nearwalk-").suffix(".part").make_in(folder, open)?.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok((Self { temporary, target }, BufWriter::with_capacity(1 << 16, file)))
    }

    /// A nameless file on the same disk, for what must wait its turn.
    pub fn scratch(&self) -> std::io::Result<File> {
        tempfile::tempfile_in(self.target.parent().unwrap_or(&self.target))
    }

    pub fn publish(self, file: BufWriter<File>) -> Result<(), Fault> {
        let file = file.into_inner().map_err(|error| error.into_error())?;
        // Waiting for the disk is slow, and only matters when there is an older file to lose.
        if self.target.exists() {
            file.sync_data()?;
        }
        drop(file);
        Ok(self.temporary.persist(&self.target).map_err(|error| error.error)?)
    }
}
