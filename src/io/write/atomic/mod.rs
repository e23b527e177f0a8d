//! Files that appear whole or not at all: written beside their place, then renamed into it.

#[cfg(unix)]
mod access;
mod unfinished;

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use unfinished::Unfinished;
pub use unfinished::remove_unfinished_files;

use crate::io::{Error, ErrorKind};

/// Writes a file through `write`. If anything fails, what was at `path` stays as it was.
#[doc(hidden)]
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), Error> {
    Draft::write(path, |file| Ok(write(file)?))
}

/// An unfinished file, which is removed if dropped.
pub struct Draft {
    temporary: TempPath,
    target: PathBuf,
    /// Dropped last, so that the file is on the list for as long as it exists.
    _listed: Unfinished,
}

impl Draft {
    pub fn write(
        path: &Path,
        write: impl FnOnce(&mut BufWriter<File>) -> Result<(), ErrorKind>,
    ) -> Result<(), Error> {
        let written = Self::create(path).and_then(|(draft, mut file)| {
            write(&mut file)?;
            draft.publish(file)
        });
        written.map_err(|error| error.in_file(path))
    }

    pub fn create(path: &Path) -> Result<(Self, BufWriter<File>), ErrorKind> {
        let target = follow_links(path)?;
        let folder = target
            .parent()
            .filter(|_| target.is_file() || !target.exists());
        let folder =
            folder.ok_or_else(|| ErrorKind::invalid("this is a folder or a device, not a file"))?;
        if !folder.is_dir() {
            return Err(ErrorKind::invalid(format!(
                "there is no folder {}",
                folder.display()
            )));
        }
        let old = target
            .exists()
            .then(|| open_to_replace(&target))
            .transpose()?;

        // Opened as any new file is, because a temporary file's own permissions would shut others
        // out.
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        #[cfg(unix)]
        if let Some(old) = &old {
            if !access::may_replace(&old.metadata()?, folder)? {
                return Err(ErrorKind::invalid(
                    "the file is another user's, and in this folder only they may replace it",
                ));
            }
            // Private until it has the old file's permissions.
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let open = |path: &Path| Ok((Unfinished::new(path)?, options.open(path)?));
        let made = tempfile::Builder::new()
            .prefix("nearwalk-")
            .suffix(".part")
            .make_in(folder, open);
        let made = made.map_err(|error| match error.kind() {
            io::ErrorKind::PermissionDenied => {
                ErrorKind::invalid(format!("the folder {} is read-only", folder.display()))
            }
            _ => error.into(),
        })?;
        let ((listed, file), temporary) = made.into_parts();
        let draft = Self {
            temporary,
            target,
            _listed: listed,
        };
        if let Some(old) = &old {
            #[cfg(unix)]
            access::inherit(&file, old)?;
            #[cfg(not(unix))]
            file.set_permissions(old.metadata()?.permissions())?;
        }
        Ok((draft, BufWriter::with_capacity(1 << 16, file)))
    }

    /// A nameless file on the same disk, for what must wait its turn.
    pub fn scratch(&self) -> io::Result<File> {
        tempfile::tempfile_in(self.target.parent().unwrap_or(&self.target))
    }

    pub fn publish(self, file: BufWriter<File>) -> Result<(), ErrorKind> {
        let file = file.into_inner().map_err(|error| error.into_error())?;
        // Waiting for the disk is slow, and only matters when there is an older file to lose.
        if self.target.exists() {
            file.sync_data()?;
        }
        drop(file);
        Ok(self
            .temporary
            .persist(&self.target)
            .map_err(|error| error.error)?)
    }
}

/// A symbolic link stays one, and what it leads to gets the content, even if that does not exist
/// yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    while path.is_symlink() {
        // The system refuses a loop here, and a link that this user may not follow.
        path.try_exists()?;
        path = path.with_file_name(path.read_link()?);
    }
    Ok(path)
}

/// A rename asks only the folder for permission, so the file is asked by opening it, which changes
/// nothing.
fn open_to_replace(path: &Path) -> Result<File, ErrorKind> {
    // Root may write any file, but one that nobody may write is meant to be kept.
    if path.metadata()?.permissions().readonly() {
        return Err(ErrorKind::invalid("the file is read-only"));
    }
    OpenOptions::new()
        .write(true)
        .open(path)
        .map_err(|error| match error.kind() {
            io::ErrorKind::PermissionDenied => {
                ErrorKind::invalid("the file is read-only: you have no permission to write it")
            }
            _ => error.into(),
        })
}
