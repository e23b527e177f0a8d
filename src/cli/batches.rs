//! Batches, as the command line gives them.

use std::path::{Path, PathBuf};

use super::{Error, Result};
use crate::compute::search::Batches;
use crate::data::{Dataset, Progress};
use crate::io::{self, Encoding};

#[derive(Clone, Copy)]
pub enum Batching<'a> {
    /// An attribute's name, or else a file.
    Ids(&'a Path),
    Splits(&'a Path),
}

impl<'a> Batching<'a> {
    pub fn new(ids: &'a Option<PathBuf>, splits: &'a Option<PathBuf>) -> Option<Self> {
        ids.as_deref()
            .map(Self::Ids)
            .or(splits.as_deref().map(Self::Splits))
    }

    pub fn path(self) -> &'a Path {
        let (Self::Ids(path) | Self::Splits(path)) = self;
        path
    }

    /// The batch of each row of `dataset`, which came from `source`.
    pub fn read(
        self,
        dataset: &Dataset,
        source: &Path,
        encoding: Option<Encoding>,
        progress: &Progress,
    ) -> Result<Batches> {
        let rows = dataset.len();
        let name = source.display();
        let mismatch =
            |found| Error::unsuitable(self.path(), format!("{found}, but {name} has {rows} rows"));
        match self {
            Self::Ids(path) => match read_ids(path, dataset, source, encoding, progress)? {
                ids if ids.len() == rows => Ok(Batches::from_ids(&ids)),
                ids => Err(mismatch(format!("it has {} batch ids", ids.len()))),
            },
            Self::Splits(path) => match &io::read_integers(path, encoding, progress)?[..] {
                &[.., last] if last != rows as i64 => {
                    Err(mismatch(format!("its last split is {last}")))
                }
                splits => Batches::from_splits(splits)
                    .map_err(|error| Error::unsuitable(path, error.to_string())),
            },
        }
    }
}

fn read_ids(
    given: &Path,
    dataset: &Dataset,
    source: &Path,
    encoding: Option<Encoding>,
    progress: &Progress,
) -> Result<Vec<i64>> {
    if let Some(attribute) = given.to_str().and_then(|name| dataset.attribute(name)) {
        return Ok(io::attribute_integers(source, attribute)?);
    }
    if !given.exists() {
        let source = source.display();
        let cause = format!(
            "there is no such file, and {source} has no such attribute. `nearwalk info` lists them"
        );
        return Err(Error::unsuitable(given, cause));
    }
    Ok(io::read_integers(given, encoding, progress)?)
}
