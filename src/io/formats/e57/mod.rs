//! E57, decoded by the `e57` crate. All scans join into one cloud, each moved by its pose.

mod declared;
mod scan;

use std::io::Cursor;

use declared::Scans;
use e57::{E57Reader, PointCloud};
use quick_xml::events::Event;
use scan::{Columns, Part};

use crate::data::{Attribute, Crs, Dataset, Matrix, parallel};
use crate::io::error::counted;
use crate::io::shared::contain::contain;
use crate::io::shared::points;
use crate::io::{ErrorKind, Source};

pub const SIGNATURE: &[u8] = b"ASTM-E57";
const MAX_NESTING: usize = 64;
/// Each task parses the description anew, so scans share tasks.
const MAX_TASKS: usize = 16;

type Reader<'a> = E57Reader<Cursor<&'a [u8]>>;

impl From<e57::Error> for ErrorKind {
    fn from(error: e57::Error) -> Self {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
            error.source()
        });
        let text = causes
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(": ");
        Self::invalid(text.replace(char::is_control, " "))
    }
}

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let bytes = source.bytes();
    let open = || Ok(Reader::new(Cursor::new(bytes))?);
    let reader = contain("the description of the scans", || {
        check_description(bytes).and_then(|()| open())
    })?;
    let scans = reader.pointclouds();
    let count = count_points(&scans, bytes.len())?;
    let columns = Columns::of(&scans, source.progress)?;

    source.progress.begin("Reading", count as u64);
    let parts = parallel::try_map(
        scans.chunks(scans.len().div_ceil(MAX_TASKS).max(1)),
        |scans| {
            contain("a scan", || {
                let mut reader = open()?;
                let mut part = Part::new(&columns);
                scans
                    .iter()
                    .try_for_each(|scan| part.read(&mut reader, scan, &columns, source.progress))?;
                Ok(part)
            })
        },
    )?;
    let whole = parts
        .into_iter()
        .reduce(Part::append)
        .unwrap_or_else(|| Part::new(&columns));

    let mut cloud = Dataset::cloud(Matrix::new(whole.positions, 3));
    cloud.attributes = columns
        .names()
        .zip(whole.columns)
        .map(|(name, values)| Attribute::new(name, values))
        .collect();
    if scans.len() > 1 {
        let rows = scans
            .iter()
            .zip(0_u32..)
            .flat_map(|(scan, index)| std::iter::repeat_n(index, scan.records as usize));
        cloud
            .attributes
            .push(Attribute::new("scan", rows.collect::<Vec<_>>()));
    }
    let declared = Scans::new(&scans);
    if !source.options.edition.is_first() {
        declared.turn_normals(&mut cloud);
        declared.spread_colours(&mut cloud, source.progress);
        declared.date_time_stamps(&mut cloud);
    }
    if let Some(range) = declared.intensity_range() {
        cloud.provenance.set_intensity_range(range);
    }
    let text = reader.coordinate_metadata().map(str::to_owned);
    cloud.provenance.set_crs(Some(&Crs {
        text,
        ..Crs::default()
    }));
    if let images @ 1.. = reader.images().len() {
        source
            .progress
            .note(format!("Ignored {}.", counted(images, "image")));
    }
    Ok(cloud)
}

/// The crate allocates what the header asks for, and its XML parser recurses.
fn check_description(bytes: &[u8]) -> Result<(), ErrorKind> {
    if !bytes.starts_with(SIGNATURE) {
        return Err(ErrorKind::invalid(
            "this is not an E57 file: it does not start with ASTM-E57",
        ));
    }
    let header = e57::Header::read(&mut &bytes[..])?;
    if header.phys_xml_offset.saturating_add(header.xml_length) > bytes.len() as u64 {
        return Err(ErrorKind::invalid(
            "the file is cut short before the description of its scans ends",
        ));
    }
    let xml = Reader::raw_xml(Cursor::new(bytes))?;
    let mut events = quick_xml::Reader::from_reader(&xml[..]);
    let mut depth = 0_usize;
    while depth <= MAX_NESTING {
        match events.read_event().map_err(|_| {
            ErrorKind::invalid("the description of the scans is not well-formed XML")
        })? {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
    Err(ErrorKind::invalid(format!(
        "the description of the scans is nested over the limit of {MAX_NESTING} levels"
    )))
}

fn count_points(scans: &[PointCloud], file_size: usize) -> Result<usize, ErrorKind> {
    let mut count = 0;
    let mut free_bits = file_size as u64 * 8;
    for (index, scan) in scans
        .iter()
        .enumerate()
        .filter(|(_, scan)| scan.records > 0)
    {
        let bits: u64 = scan
            .prototype
            .iter()
            .map(|field| scan::bits(&field.data_type))
            .sum();
        // The crate would make such points without end.
        if bits == 0 {
            return Err(ErrorKind::invalid(format!(
                "scan {index} stores nothing for its points"
            )));
        }
        let too_many = || {
            ErrorKind::invalid(format!(
                "the file is too small for the {} points of scan {index}",
                scan.records
            ))
        };
        free_bits = free_bits
            .checked_sub(bits.saturating_mul(scan.records))
            .ok_or_else(too_many)?;
        count += scan.records as usize;
    }
    points::check_row_count(count)?;
    Ok(count)
}
