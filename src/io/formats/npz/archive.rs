//! The members of a zip archive.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use zip::{CompressionMethod, ZipArchive};

use crate::io::error::quoted;
use crate::io::shared::source::unpacked_limit;
use crate::io::{ErrorKind, Source};

const MAX_ARRAYS: usize = 1 << 16;

/// An array's name and bytes. Those stored without compression are not copied.
type Member<'a> = (String, Cow<'a, [u8]>);

pub fn unpack<'a>(source: &'a Source) -> Result<Vec<Member<'a>>, ErrorKind> {
    let damaged = |cause: &dyn std::fmt::Display| {
        ErrorKind::invalid(format!("the archive is damaged or cut short: {cause}"))
    };
    let mut archive =
        ZipArchive::new(Cursor::new(source.bytes())).map_err(|cause| damaged(&cause))?;
    if archive.len() > MAX_ARRAYS {
        return Err(ErrorKind::invalid(format!(
            "{} arrays are more than the limit of {MAX_ARRAYS}",
            archive.len()
        )));
    }
    let mut unpacked = 0;
    for index in 0..archive.len() {
        unpacked = archive
            .by_index_raw(index)
            .map_err(|cause| damaged(&cause))?
            .size()
            .saturating_add(unpacked);
    }
    let limit = unpacked_limit(source.bytes().len()).max(source.bytes().len() as u64);
    if unpacked > limit && !source.options.edition.is_first() {
        return Err(ErrorKind::invalid(format!(
            "it unpacks to more than {} MiB, the limit for its size. Save it without compression, as numpy.savez does",
            limit >> 20
        )));
    }
    let mut members = Vec::new();
    let mut packed = 0;
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(|cause| damaged(&cause))?;
        let name = String::from_utf8_lossy(member.name_raw()).into_owned();
        // Members that overlap could make a small file unpack without bound.
        packed = member.compressed_size().saturating_add(packed);
        if packed > source.bytes().len() as u64 {
            return Err(damaged(&"its members are larger than itself"));
        }
        let stored = member
            .data_start()
            .filter(|_| member.compression() == CompressionMethod::Stored);
        let bytes = match stored.and_then(|start| {
            source
                .bytes()
                .get(start as usize..)?
                .get(..member.compressed_size() as usize)
        }) {
            Some(bytes) if crc32fast::hash(bytes) == member.crc32() => Cow::Borrowed(bytes),
            Some(_) => return Err(damaged(&format!("{} fails its checksum", quoted(&name)))),
            None => {
                let declared = member.size();
                let mut bytes = Vec::new();
                // One byte more reaches the end, where the checksum is tested, or shows that the
                // size was false.
                member
                    .take(declared.saturating_add(1))
                    .read_to_end(&mut bytes)
                    .map_err(|cause| damaged(&cause))?;
                if bytes.len() as u64 > declared {
                    return Err(damaged(&format!(
                        "{} is larger than it declares",
                        quoted(&name)
                    )));
                }
                Cow::Owned(bytes)
            }
        };
        source.progress.check()?;
        members.push((name.strip_suffix(".npy").unwrap_or(&name).to_owned(), bytes));
    }
    Ok(members)
}
