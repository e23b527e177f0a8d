//! One header for the points of several files: a point format with all of their fields, and a grid
//! that holds all of their coordinates.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use las::raw::Header;

use super::fields::Layout;
use super::grid::Grid;
use super::header::{self, EXTRA_BYTES, WAVEFORMS};
use super::{invalid, standard, text_of};
use crate::data::{Bounds, Dataset, LasHeader, LasRecord, Matrix, Progress};
use crate::io::ErrorKind;

const FORMAT_COUNT: u8 = 11;
const FIRST_EXTENDED_FORMAT: u8 = 6;
/// The owners of records that index one file's points, or describe its place among the tiles.
const INDEX_OWNERS: [&str; 2] = ["copc", "LAStools"];
/// The flags of the global encoding that say where a file's waveforms are.
const WAVEFORM_FLAGS: u16 = 0b110;

/// The box that a LAS file's header gives. It reads no points.
pub fn declared_bounds(path: &Path) -> Option<Bounds> {
    let header = Header::read_from(BufReader::new(File::open(path).ok()?)).ok()?;
    Some(header::bounds(&header))
}

/// Puts the finer scan angle of the newer point formats in place of one in whole degrees.
pub fn refine_scan_angle(cloud: &mut Dataset) {
    if let Ok(layout) = Layout::standard(FIRST_EXTENDED_FORMAT) {
        standard::refine_scan_angle(&layout, &mut cloud.attributes);
    }
}

/// Whether some point format has a field of this name, in which 0 stands for no value.
pub fn is_standard_field(name: &str) -> bool {
    let mut layouts = (0..FORMAT_COUNT).filter_map(|format| Layout::standard(format).ok());
    layouts.any(|layout| has_field(&layout, name))
}

fn has_field(layout: &Layout, name: &str) -> bool {
    layout.fields.iter().any(|field| field.name == name)
}

/// The header for `clouds` end to end, whose points are `positions`, if any of them came from LAS.
/// Their scan angles are put in its unit.
pub fn merged_header(
    clouds: &mut [Dataset],
    positions: &Matrix,
    progress: &Progress,
) -> Result<Option<LasHeader>, ErrorKind> {
    let parse = |cloud: &Dataset| {
        let las = cloud.provenance.las.clone()?;
        Some((Header::read_from(&las.header[..]).ok()?, las))
    };
    let files = Vec::from_iter(clouds.iter().filter_map(parse));
    let newness = |header: &Header| (is_extended(header), header.version.minor);
    // Of equals, that gives the last, and so here the first.
    let Some((newest, las)) = files.iter().rev().max_by_key(|file| newness(&file.0)) else {
        return Ok(None);
    };
    let (mut merged, mut las) = (newest.clone(), LasHeader::clone(las));
    let headers = Vec::from_iter(files.iter().map(|file| &file.0));

    let has_other_colours = |cloud: &Dataset| cloud.provenance.las.is_none() && cloud.has_colours();
    let format = common_format(&headers, clouds.iter().any(has_other_colours))?;
    let layout = Layout::standard(format)?;
    if is_extended(newest) {
        for cloud in clouds.iter_mut().filter(|it| it.provenance.las.is_some()) {
            refine_scan_angle(cloud);
        }
    }
    // Where the extra fields differ, the writer describes each anew, by its values.
    let extras = Vec::from_iter(files.iter().map(|(header, las)| extra_fields(header, las)));
    let shared_extras = Some(extras[0])
        .filter(|first| files.len() == clouds.len() && extras.iter().all(|other| other == first));
    merged.point_data_record_format = format;
    merged.point_data_record_length = (layout.length + shared_extras.map_or(0, |it| it.0)) as u16;
    merged.global_encoding &= !WAVEFORM_FLAGS;
    if headers
        .iter()
        .any(|it| it.file_source_id != merged.file_source_id)
    {
        merged.file_source_id = 0;
    }
    settle_time(&mut merged, &headers, progress)?;
    common_grid(&headers, files.len() == clouds.len(), positions)?.write_to(&mut merged);

    if files
        .iter()
        .any(|file| header::find(&file.1, WAVEFORMS).is_some())
    {
        progress.note("Left out the waveforms, which are numbered within each file.");
    }
    let holds_for_all = |record: &LasRecord| {
        !(INDEX_OWNERS.contains(&text_of(&record.owner).as_str())
            || header::is(record, WAVEFORMS)
            || header::is(record, EXTRA_BYTES) && shared_extras.is_none())
    };
    las.before.retain(holds_for_all);
    las.after.retain(holds_for_all);
    las.header.clear();
    merged.write_to(&mut las.header).map_err(invalid)?;
    Ok(Some(las))
}

fn is_extended(header: &Header) -> bool {
    header::point_format(header) >= FIRST_EXTENDED_FORMAT
}

/// The bytes that they take in a record, and their descriptors.
fn extra_fields<'a>(header: &Header, las: &'a LasHeader) -> (usize, Option<&'a [u8]>) {
    let layout = Layout::of(header, las);
    let length = layout.map_or(0, |layout| layout.length - layout.standard_length);
    (length, header::find(las, EXTRA_BYTES))
}

/// The first point format with every group of fields that any file has.
fn common_format(headers: &[&Header], needs_colours: bool) -> Result<u8, ErrorKind> {
    const GROUPS: [&str; 5] = ["overlap", "gps_time", "red", "nir", "wavepacket_index"];
    let mut needed = Vec::from_iter(needs_colours.then_some("red"));
    for header in headers {
        let layout = Layout::standard(header::point_format(header))?;
        needed.extend(GROUPS.iter().filter(|group| has_field(&layout, group)));
    }
    let has_all = |layout: Layout| needed.iter().all(|group| has_field(&layout, group));
    let format = (0..FORMAT_COUNT).find(|&format| Layout::standard(format).is_ok_and(has_all));
    Ok(format.expect("the last format has every group"))
}

/// Takes the kind of GPS time from the files that have times.
fn settle_time(
    merged: &mut Header,
    headers: &[&Header],
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let mut kinds = Vec::new();
    for header in headers {
        let has_time = has_field(&Layout::standard(header::point_format(header))?, "gps_time");
        kinds.extend(has_time.then_some(header.global_encoding & LasHeader::STANDARD_TIME));
    }
    if let Some(&first) = kinds.first() {
        merged.global_encoding = merged.global_encoding & !LasHeader::STANDARD_TIME | first;
        if kinds.iter().any(|&kind| kind != first) {
            progress.note(
                "Some files count gps_time in seconds of the week, and others as standard time. \
                 The values are kept as they are.",
            );
        }
    }
    Ok(())
}

/// Each axis of the file with the finest steps along it, made finer still if other points lie
/// between those steps.
fn common_grid(headers: &[&Header], are_all: bool, positions: &Matrix) -> Result<Grid, ErrorKind> {
    let grids = headers.iter().map(|header| Ok(Grid::of(header)?.0));
    let grids = grids.collect::<Result<Vec<_>, ErrorKind>>()?;
    let mut finest = grids[0];
    for (axis, own) in grids.iter().flat_map(|grid| grid.iter().enumerate()) {
        if own.scale.abs() < finest[axis].scale.abs() {
            finest[axis] = *own;
        }
    }
    if are_all && grids.iter().all(|grid| *grid == finest) {
        return Ok(Grid(finest));
    }
    // The writer refuses points that no grid spans, or tells how far it moved them.
    if let Ok((Grid(fitted), _)) = Grid(finest).fitted(positions, false) {
        for (axis, fitted) in finest.iter_mut().zip(fitted) {
            if fitted.scale.abs() <= axis.scale.abs() {
                *axis = fitted;
            }
        }
    }
    Ok(Grid(finest))
}
