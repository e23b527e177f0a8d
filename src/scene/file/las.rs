//! A LAS file's header and its variable-length records, as arrays of bytes.

use serde::{Deserialize, Serialize};

use super::archive::{Reader, Writer};
use super::columns::Record;
use super::damaged;
use crate::data::{LasHeader, LasRecord};
use crate::scene::error::JobError;

#[derive(Clone, Serialize, Deserialize)]
pub struct LasHeaderRecord {
    header: String,
    before: Vec<String>,
    gap: String,
    after: Vec<String>,
}

impl Record for LasHeaderRecord {
    type Value = LasHeader;

    fn write(las: &LasHeader, out: &mut Writer) -> Result<Self, JobError> {
        let LasHeader {
            header,
            before,
            gap,
            after,
        } = las;
        Ok(Self {
            before: write_records(before, out)?,
            after: write_records(after, out)?,
            header: out.array(header)?,
            gap: out.array(gap)?,
        })
    }

    fn read(&self, archive: &mut Reader) -> Result<LasHeader, JobError> {
        Ok(LasHeader {
            before: read_records(&self.before, archive)?,
            after: read_records(&self.after, archive)?,
            header: archive.array(&self.header)?,
            gap: archive.array(&self.gap)?,
        })
    }
}

fn write_records(records: &[LasRecord], out: &mut Writer) -> Result<Vec<String>, JobError> {
    records
        .iter()
        .map(|record| out.array(&to_bytes(record)))
        .collect()
}

fn read_records(names: &[String], archive: &mut Reader) -> Result<Vec<LasRecord>, JobError> {
    let read = |name: &String| {
        from_bytes(&archive.array(name)?).ok_or_else(|| damaged("a LAS record is short"))
    };
    names.iter().map(read).collect()
}

fn to_bytes(record: &LasRecord) -> Vec<u8> {
    let LasRecord {
        reserved,
        owner,
        number,
        description,
        data,
    } = record;
    [
        &reserved[..],
        owner,
        &number.to_le_bytes(),
        description,
        data,
    ]
    .concat()
}

fn from_bytes(bytes: &[u8]) -> Option<LasRecord> {
    let (&reserved, rest) = bytes.split_first_chunk()?;
    let (&owner, rest) = rest.split_first_chunk()?;
    let (&number, rest) = rest.split_first_chunk()?;
    let (&description, data) = rest.split_first_chunk()?;
    Some(LasRecord {
        reserved,
        owner,
        number: u16::from_le_bytes(number),
        description,
        data: data.to_vec(),
    })
}
