//! The header, and the variable-length records before and after the points. All are kept as the
//! file had them.

use las::raw::Header;

use super::{SIGNATURE, bytes_at, invalid, padded, text_of};
use crate::data::{Bounds, LasHeader, LasRecord};
use crate::io::shared::ranges::Ranges;
use crate::io::{ErrorKind, Place};

/// A record's owner and number, which together say what it holds.
pub type Key = (&'static str, u16);
pub const EXTRA_BYTES: Key = ("LASF_Spec", 4);
pub const WAVEFORMS: Key = ("LASF_Spec", 65_535);
pub const LASZIP: Key = (laz::LazVlr::USER_ID, laz::LazVlr::RECORD_ID);

/// The bits of the point format that mark compression.
pub const COMPRESSED: u8 = 0x80;
const FORMAT_BITS: u8 = 0x3f;

/// The width of a record's length field, before and after the points.
pub const SHORT: usize = 2;
pub const LONG: usize = 8;

pub fn read_public_block(file: &dyn Ranges) -> Result<Header, ErrorKind> {
    let bytes = &*file.bytes_in(0..u16::MAX.into())?;
    if !bytes.starts_with(SIGNATURE) {
        return Err(invalid(
            "this is not a LAS file: it does not start with LASF",
        ));
    }
    if let Some([major, minor]) =
        bytes_at(bytes, 24).filter(|&[major, minor]| major != 1 || minor > 4)
    {
        return Err(invalid(format!(
            "it is LAS {major}.{minor}, and Nearwalk reads 1.0 to 1.4"
        )));
    }
    Header::read_from(bytes).map_err(|_| invalid("the file is cut short within its header"))
}

pub fn read(file: &dyn Ranges) -> Result<(Header, LasHeader), ErrorKind> {
    let header = read_public_block(file)?;
    let size = usize::from(header.header_size);
    let start = header.offset_to_point_data as usize;
    if header.header_size < header.version.header_size() || start < size {
        return Err(invalid(format!(
            "a header of {size} bytes with points from byte {start} is impossible"
        )));
    }
    if start > file.size() {
        return Err(invalid("the file is cut short before its first point"));
    }
    let front = &*file.bytes_in(0..start)?;
    let (before, end) = records(
        &front,
        size,
        header.number_of_variable_length_records,
        SHORT,
    )?;
    let after = match trailer(&header, file.size()) {
        Some((at, _)) if at < start => {
            return Err(invalid(
                "the extended records are said to start before the points",
            ));
        }
        Some((at, count)) => records(file, at, count, LONG)?.0,
        None => Vec::new(),
    };
    Ok((
        header,
        LasHeader {
            header: front[..size].to_vec(),
            before,
            gap: front[end..].to_vec(),
            after,
        },
    ))
}

/// Where the extended records start, and how many there are. LAS 1.3 has only one, for waveforms.
fn trailer(header: &Header, file_size: usize) -> Option<(usize, u32)> {
    let listed = header.evlr.filter(|list| list.number_of_evlrs > 0);
    let waveforms = header
        .start_of_waveform_data_packet_record
        .map(|at| at as usize);
    // Tools that drop the waveforms often leave their address behind.
    let is_internal = |&at: &usize| header.global_encoding & 2 != 0 && (1..file_size).contains(&at);
    let listed = listed.map(|list| (list.start_of_first_evlr as usize, list.number_of_evlrs));
    listed.or(waveforms.filter(is_internal).map(|at| (at, 1)))
}

pub fn points_end(header: &Header, file_size: usize) -> usize {
    trailer(header, file_size).map_or(file_size, |(at, _)| at)
}

fn records(
    file: &dyn Ranges,
    mut at: usize,
    count: u32,
    width: usize,
) -> Result<(Vec<LasRecord>, usize), ErrorKind> {
    let mut records = Vec::new();
    for _ in 0..count {
        let cut_short = || Place::Byte(at).error("a variable-length record is cut short");
        let start = at.saturating_add(52 + width);
        let head = &*file.bytes_in(at..start)?;
        let length = head.get(20..20 + width).ok_or_else(cut_short)?;
        let length = length
            .iter()
            .rfold(0, |length, &byte| length << 8 | usize::from(byte));
        let end = start.saturating_add(length);
        if end > file.size() {
            return Err(cut_short());
        }
        records.push(LasRecord {
            reserved: bytes_at(head, 0).unwrap_or_default(),
            owner: bytes_at(head, 2).unwrap_or_default(),
            number: u16::from_le_bytes(bytes_at(head, 18).unwrap_or_default()),
            description: bytes_at(head, 20 + width).unwrap_or_default(),
            data: file.bytes_in(start..end)?.into_owned(),
        });
        at = end;
    }
    Ok((records, at))
}

/// All of a record that comes before its data.
pub fn head(record: &LasRecord, width: usize) -> Vec<u8> {
    let length = (record.data.len() as u64).to_le_bytes();
    [
        &record.reserved[..],
        &record.owner,
        &record.number.to_le_bytes(),
        &length[..width],
        &record.description,
    ]
    .concat()
}

pub fn record((owner, number): Key, description: &str, data: Vec<u8>) -> LasRecord {
    LasRecord {
        reserved: [0; 2],
        owner: padded(owner),
        number,
        description: padded(description),
        data,
    }
}

pub fn is(record: &LasRecord, (owner, number): Key) -> bool {
    record.number == number && text_of(&record.owner) == owner
}

pub fn find(metadata: &LasHeader, key: Key) -> Option<&[u8]> {
    metadata
        .before
        .iter()
        .chain(&metadata.after)
        .find(|record| is(record, key))
        .map(|record| &*record.data)
}

pub fn point_count(header: &Header) -> usize {
    let count_u64 = header
        .large_file
        .map(|counts| counts.number_of_point_records)
        .filter(|&count| count > 0);
    count_u64.unwrap_or(header.number_of_point_records.into()) as usize
}

pub fn bounds(header: &Header) -> Bounds {
    Bounds {
        min: [header.min_x, header.min_y, header.min_z],
        max: [header.max_x, header.max_y, header.max_z],
    }
}

pub fn point_format(header: &Header) -> u8 {
    header.point_data_record_format & FORMAT_BITS
}

pub fn is_compressed(header: &Header) -> bool {
    header.point_data_record_format & !FORMAT_BITS != 0
}
