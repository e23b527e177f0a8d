//! Writes the variable-length records and the points, a few chunks at a time. The header comes last, when all its
//! sums are known.

use std::fs::File;
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::ops::Range;

use las::raw::Header;
use las::raw::header::{Evlr, LargeFile};
use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{LazVlr, LazVlrBuilder};

use super::grid::Grid;
use super::header::{self, COMPRESSED, EXTRA_BYTES, LASZIP, LONG, SHORT, WAVEFORMS};
use super::placement::Placement;
use super::{compressed, invalid, records, text_of};
use crate::data::{Bounds, Dataset, LasRecord, Matrix, Progress, parallel};
use crate::io::ErrorKind;
use crate::io::error::counted;
use crate::io::shared::binary::Packed;
use crate::io::write::note_left_out;

/// Points in a chunk, as LASzip has it.
const CHUNK: usize = 50_000;

pub fn write_las(
    file: &mut BufWriter<File>,
    cloud: &Dataset,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    write(file, cloud, false, progress)
}

pub fn write_laz(
    file: &mut BufWriter<File>,
    cloud: &Dataset,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    write(file, cloud, true, progress)
}

fn write(
    file: &mut BufWriter<File>,
    cloud: &Dataset,
    compress: bool,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let positions = cloud
        .positions
        .as_deref()
        .ok_or_else(|| invalid("LAS holds points, and these rows have no positions"))?;
    note_losses(cloud, positions, progress);
    let mut placement = Placement::new(cloud, progress)?;
    let keeps_scales = cloud
        .provenance
        .las
        .as_ref()
        .is_some_and(|las| !las.header.is_empty());
    let grid = Grid::of(&placement.header)?.fitted(positions, keeps_scales, progress)?;
    let laszip = compress.then(|| laszip(&placement)).transpose()?;
    renew_records(&mut placement, laszip.as_ref(), progress)?;

    file.write_all(&vec![0; placement.header.header_size.into()])?;
    placement
        .metadata
        .before
        .iter()
        .try_for_each(|record| write_record(file, record, SHORT))?;
    file.write_all(&placement.metadata.gap)?;
    placement.header.offset_to_point_data = file.stream_position()?.try_into().map_err(invalid)?;
    let returns = write_points(
        file,
        positions,
        &placement,
        &grid,
        laszip.as_ref(),
        progress,
    )?;

    let Placement {
        mut header,
        metadata,
        layout,
        ..
    } = placement;
    let start_of_first_evlr = file.stream_position()?;
    let number_of_evlrs = metadata.after.len() as u32;
    header.evlr = (number_of_evlrs > 0).then_some(Evlr {
        start_of_first_evlr,
        number_of_evlrs,
    });
    header.start_of_waveform_data_packet_record = Some(0);
    for record in &metadata.after {
        if header.version.minor < 4 || header::is(record, WAVEFORMS) {
            header.start_of_waveform_data_packet_record = Some(file.stream_position()?);
        }
        write_record(file, record, LONG)?;
    }
    header.number_of_variable_length_records = metadata.before.len() as u32;
    header.point_data_record_length = layout.length as u16;
    header.point_data_record_format =
        header::point_format(&header) | if compress { COMPRESSED } else { 0 };
    set_counts(&mut header, returns);
    set_extent(&mut header, &grid, positions.bounds());
    let mut bytes = Vec::new();
    header.write_to(&mut bytes).map_err(invalid)?;
    file.rewind()?;
    Ok(file.write_all(&bytes)?)
}

fn note_losses(cloud: &Dataset, positions: &Matrix, progress: &Progress) {
    if let missing @ 1.. = positions.len() - positions.finite_rows() {
        progress.note(format!(
            "Left out {} without a finite position, which LAS cannot hold.",
            counted(missing, "point")
        ));
    }
    let parts = [
        (cloud.graph.is_some(), "edges"),
        (!cloud.tables.is_empty(), "faces and other elements"),
        (cloud.features.is_some(), "features"),
        (cloud.names.is_some(), "names"),
        (cloud.provenance.has_remarks(), "comments"),
    ];
    note_left_out(
        "LAS",
        parts
            .into_iter()
            .filter(|(present, _)| *present)
            .map(|(_, part)| part.to_owned()),
        progress,
    );
}

fn laszip(Placement { header, layout, .. }: &Placement) -> Result<LazVlr, ErrorKind> {
    compressed::check_length(layout.length)?;
    let extra = (layout.length - layout.standard_length) as u16;
    let builder = LazVlrBuilder::default()
        .with_point_format(header::point_format(header), extra)
        .map_err(invalid)?;
    Ok(builder.with_fixed_chunk_size(CHUNK as u32).build())
}

/// Replaces the records that describe how the points are stored.
fn renew_records(
    Placement {
        metadata, layout, ..
    }: &mut Placement,
    laszip: Option<&LazVlr>,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let is_index = |record: &LasRecord| text_of(&record.owner) == "copc";
    if metadata.before.iter().any(is_index) {
        progress.note("Left out the COPC index, which holds only for the original file.");
    }
    let has_new_fields =
        header::find(metadata, EXTRA_BYTES).unwrap_or_default() != layout.descriptors;
    for records in [&mut metadata.before, &mut metadata.after] {
        records.retain(|record| {
            !(is_index(record)
                || header::is(record, LASZIP)
                || (has_new_fields && header::is(record, EXTRA_BYTES)))
        });
    }
    if has_new_fields && !layout.descriptors.is_empty() {
        metadata.before.push(header::record(
            EXTRA_BYTES,
            "Extra bytes",
            layout.descriptors.clone(),
        ));
    }
    if let Some(laszip) = laszip {
        let mut data = Vec::new();
        laszip.write_to(&mut data)?;
        // Items are a type, a size and a version. The crate calls its wave packets version 2, but
        // they are coded as version 1, and LASzip knows no other.
        data[34..]
            .chunks_exact_mut(6)
            .filter(|item| item[0] == 9)
            .for_each(|wave_packets| wave_packets[4] = 1);
        metadata
            .before
            .push(header::record(LASZIP, LazVlr::DESCRIPTION, data));
    }
    Ok(())
}

fn write_record(file: &mut impl Write, record: &LasRecord, width: usize) -> std::io::Result<()> {
    file.write_all(&header::head(record, width))?;
    file.write_all(&record.data)
}

/// Gives the number of points written with each return number.
fn write_points(
    file: &mut BufWriter<File>,
    positions: &Matrix,
    Placement {
        header,
        layout,
        columns,
        ..
    }: &Placement,
    grid: &Grid,
    laszip: Option<&LazVlr>,
    progress: &Progress,
) -> Result<[u64; 16], ErrorKind> {
    let columns: Vec<_> = columns
        .iter()
        .map(|column| Packed::view(column.as_deref()?))
        .collect();
    let return_mask = if header::point_format(header) < 6 {
        7
    } else {
        15
    };
    let encode = |rows| {
        let records = records::encode(rows, positions, &columns, layout, grid);
        let mut returns = [0; 16];
        records
            .chunks_exact(layout.length)
            .for_each(|record| returns[usize::from(record[14] & return_mask)] += 1);
        let bytes = match laszip {
            Some(laszip) => compressed::compress_chunk(&records, laszip)?,
            None => records,
        };
        Ok::<_, ErrorKind>((bytes, returns))
    };
    let chunks = chunks_of(positions);
    progress.begin("Writing", chunks.len() as u64);
    if laszip.is_some() {
        file.write_all(&[0; ChunkTable::OFFSET_SIZE])?;
    }
    let mut table = ChunkTable::default();
    let mut all_returns = [0; 16];
    parallel::stream(chunks, encode, |(bytes, returns)| {
        file.write_all(&bytes)?;
        table.push(ChunkTableEntry {
            point_count: CHUNK as u64,
            byte_count: bytes.len() as u64,
        });
        all_returns
            .iter_mut()
            .zip(returns)
            .for_each(|(sum, count)| *sum += count);
        Ok(progress.advance(1)?)
    })?;
    if let Some(laszip) = laszip {
        let address = file.stream_position()?;
        file.seek(SeekFrom::Start(header.offset_to_point_data.into()))?;
        file.write_all(&address.to_le_bytes())?;
        file.seek(SeekFrom::Start(address))?;
        table.write_to(file, laszip)?;
    }
    Ok(all_returns)
}

/// Every chunk but the last must be full, so rows without a position do not count.
fn chunks_of(positions: &Matrix) -> Vec<Range<usize>> {
    if positions.finite_rows() == positions.len() {
        return parallel::blocks(positions.len(), CHUNK).collect();
    }
    let is_finite = |&row: &usize| positions.position(row).into_iter().all(f64::is_finite);
    let finite = (0..positions.len()).filter(is_finite);
    let starts: Vec<_> = finite.step_by(CHUNK).chain([positions.len()]).collect();
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn set_counts(header: &mut Header, returns: [u64; 16]) {
    let count = returns.iter().sum();
    let by_return = std::array::from_fn(|index| returns[index + 1]);
    header.large_file = Some(LargeFile {
        number_of_point_records: count,
        number_of_points_by_return: by_return,
    });
    // The newer point formats leave the older counts at zero.
    let is_legacy = header.version.minor < 4 || header.point_data_record_format & !COMPRESSED < 6;
    let legacy = |count: u64| if is_legacy { count as u32 } else { 0 };
    header.number_of_point_records = legacy(count);
    header.number_of_points_by_return = std::array::from_fn(|index| legacy(by_return[index]));
}

fn set_extent(header: &mut Header, grid: &Grid, bounds: Option<Bounds>) {
    let Grid(axes) = grid;
    let Bounds { min, max } = bounds.unwrap_or(Bounds {
        min: axes.map(|axis| axis.offset),
        max: axes.map(|axis| axis.offset),
    });
    let stored = |corner: [f64; 3]| {
        std::array::from_fn(|index| axes[index].value(axes[index].steps(corner[index])))
    };
    grid.write_to(header);
    [header.min_x, header.min_y, header.min_z] = stored(min);
    [header.max_x, header.max_y, header.max_z] = stored(max);
}
