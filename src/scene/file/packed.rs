//! A whole dataset as bytes, for another process. It loses nothing, as no file format promises.

use std::io::Cursor;

use super::archive::{Reader, Writer};
use super::damaged;
use super::dataset::DatasetRecord;
use crate::data::{Dataset, Progress};
use crate::scene::error::JobError;

pub fn pack(dataset: &Dataset, progress: &Progress) -> Result<Vec<u8>, JobError> {
    let mut bytes = Cursor::new(Vec::new());
    let mut out = Writer::new(&mut bytes, progress);
    let record = DatasetRecord::write(dataset, None, &mut out)?;
    out.finish(&serde_json::to_vec(&record)?)?;
    Ok(bytes.into_inner())
}

pub fn unpack(
    bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    progress: &Progress,
) -> Result<Dataset, JobError> {
    let mut archive = Reader::in_memory(bytes, progress)?;
    let record: DatasetRecord = serde_json::from_slice(&archive.manifest()?).map_err(damaged)?;
    record.read(&Dataset::default(), &mut archive)
}
