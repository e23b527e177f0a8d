//! Results as NPZ, CSV or text, written whole or not at all.

mod atomic;
mod neighbours;
mod npz;
mod text;
mod walks;

use std::path::{Path, PathBuf};

use atomic::Draft;
pub use atomic::write_atomically;
pub use neighbours::write_neighbours;
pub use walks::WalkWriter;

use super::source::extension_of;
use super::{Error, Fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Npz,
    Csv,
    Text,
}

const ENCODINGS: [(&str, Encoding); 3] = [("npz", Encoding::Npz), ("csv", Encoding::Csv), ("txt", Encoding::Text)];

/// A place that a result can go to, checked before the work starts.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    encoding: Encoding,
}

impl Output {
    /// Refuses an unknown extension, a place that cannot be written, and any of `inputs`.
    pub fn new<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Self, Error> {
        Self::check_place(path, inputs)?;
        let extension = extension_of(path);
        let Some(&(_, encoding)) = ENCODINGS.iter().find(|(known, _)| extension.as_deref() == Some(known)) else {
            let known = ENCODINGS.map(|(known, _)| known).join(", .");
            return Err(
                Fault::invalid(format!("the extension picks the format, and must be one of .{known}")).in_file(path)
            );
        };
        Ok(Self { path: path.to_owned(), encoding })
    }

    /// Refuses a place that cannot be written, and any of `inputs`, whatever the format.
    pub fn check_place<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<(), Error> {
        let is_input =
            |real: PathBuf| inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == real));
        if path.canonicalize().is_ok_and(is_input) {
            return Err(Fault::invalid("this is an input, and is never overwritten. Choose another name").in_file(path));
        }
        Draft::create(path).map(drop).map_err(|fault| fault.in_file(path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}
