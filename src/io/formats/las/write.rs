//! Writes the variable-length records and the points, a few chunks at a time. The header comes last, when all its
//! sums are known.

use std::fs::File;
use std::io::{BufWriter, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use las::raw::Header;
use las::raw::header::{Evlr, LargeFile};
use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::{LazVlr, LazVlrBuilder};

use super::grid::Grid;
use super::header::{self, COMPRESSED, EXTRA_BYTES, LASZIP, LONG, SHORT, WAVEFORMS};
use super::placement::Placement;
use super::{compressed, invalid, records, text_of};
use crate::data::{Bounds, Dataset, LasRecord, Matrix, Progress, Values, parallel};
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
    let mut writer = Writer::begin(file, cloud, compress, progress)?;
    let columns = std::mem::take(&mut writer.placement.columns);
    writer.write_points(file, positions_of(cloud)?, &columns, 0, true, progress)?;
    writer.finish(file, progress)
}

fn positions_of(cloud: &Dataset) -> Result<&Matrix, ErrorKind> {
    let positions = cloud.positions.as_deref();
    positions.ok_or_else(|| invalid("LAS holds points, and these rows have no positions"))
}

/// A file whose points may come in several parts.
pub struct Writer {
    placement: Placement,
    grid: Grid,
    laszip: Option<LazVlr>,
    table: ChunkTable,
    /// Too few records for a chunk, since every chunk but the last must be full.
    waiting: Vec<u8>,
    /// The number of points with each return number.
    returns: [u64; 16],
    bounds: Bounds,
    not_finite: usize,
    moved: f64,
}

impl Writer {
    /// Takes its fields and its grid from `cloud`, and writes none of its points.
    pub fn begin(
        file: &mut BufWriter<File>,
        cloud: &Dataset,
        compress: bool,
        progress: &Progress,
    ) -> Result<Self, ErrorKind> {
        let positions = positions_of(cloud)?;
        note_losses(cloud, progress);
        let mut placement = Placement::new(cloud, progress)?;
        let las = cloud.provenance.las.as_ref();
        let keeps_scales = las.is_some_and(|las| !las.header.is_empty());
        let (grid, moved) = Grid::of(&placement.header)?.fitted(positions, keeps_scales)?;
        let laszip = compress.then(|| laszip(&placement)).transpose()?;
        renew_records(&mut placement, laszip.as_ref(), progress)?;

        file.write_all(&vec![0; placement.header.header_size.into()])?;
        for record in &placement.metadata.before {
            write_record(file, record, SHORT)?;
        }
        file.write_all(&placement.metadata.gap)?;
        let start = file.stream_position()?;
        placement.header.offset_to_point_data = start.try_into().map_err(invalid)?;
        if laszip.is_some() {
            file.write_all(&[0; ChunkTable::OFFSET_SIZE])?;
        }
        Ok(Self {
            placement,
            grid,
            laszip,
            table: ChunkTable::default(),
            waiting: Vec::new(),
            returns: [0; 16],
            bounds: Bounds::EMPTY,
            not_finite: 0,
            moved,
        })
    }

    /// Whether the grid is that of the cloud's own header, and so owes nothing to its points.
    pub fn has_given_grid(&self) -> bool {
        Grid::of(&self.placement.header).is_ok_and(|given| given == self.grid)
    }

    /// Writes the rows from `first` on, unless they need other fields or another grid. Tells
    /// whether it did.
    pub fn push(
        &mut self,
        file: &mut BufWriter<File>,
        cloud: &Dataset,
        first: usize,
        progress: &Progress,
    ) -> Result<bool, ErrorKind> {
        let positions = positions_of(cloud)?;
        self.placement.columns.clear();
        let own = Placement::new(cloud, progress)?;
        let is_alike = own.layout.descriptors == self.placement.layout.descriptors
            && own.layout.length == self.placement.layout.length
            && own.header.global_encoding == self.placement.header.global_encoding;
        let Some(moved) = self.grid.greatest_move(positions).filter(|_| is_alike) else {
            return Ok(false);
        };
        self.moved = self.moved.max(moved);
        self.write_points(file, positions, &own.columns, first, false, progress)?;
        Ok(true)
    }

    fn write_points(
        &mut self,
        file: &mut BufWriter<File>,
        positions: &Matrix,
        columns: &[Option<Arc<Values>>],
        first: usize,
        is_last: bool,
        progress: &Progress,
    ) -> Result<(), ErrorKind> {
        let Placement { header, layout, .. } = &self.placement;
        let columns = Vec::from_iter(columns.iter().map(|it| Packed::view(it.as_deref()?)));
        let return_mask = if header::point_format(header) < 6 {
            7
        } else {
            15
        };
        let finite = positions.finite_rows();
        let chunks = chunks_of(positions, finite, first, self.waiting.len() / layout.length);
        self.not_finite += positions.len() - finite;
        self.not_finite -= (0..first).filter(|&row| !is_finite(positions, row)).count();
        self.bounds = self
            .bounds
            .union(positions.bounds().unwrap_or(Bounds::EMPTY));
        if chunks.is_empty() {
            return Ok(());
        }
        let mut earlier = std::mem::take(&mut self.waiting);
        let encode = |(rows, earlier): (Range<usize>, Vec<u8>)| {
            let mut records = records::encode(rows, positions, &columns, layout, &self.grid);
            let mut returns = [0; 16];
            for record in records.chunks_exact(layout.length) {
                returns[usize::from(record[14] & return_mask)] += 1;
            }
            records.splice(..0, earlier);
            let must_wait = !is_last && records.len() < CHUNK * layout.length;
            let bytes = match self.laszip.as_ref().filter(|_| !must_wait) {
                Some(laszip) => compressed::compress_chunk(&records, laszip)?,
                None => records,
            };
            Ok::<_, ErrorKind>((bytes, must_wait, returns))
        };
        progress.begin("Writing", chunks.len() as u64);
        let tasks = chunks
            .into_iter()
            .map(|rows| (rows, std::mem::take(&mut earlier)));
        parallel::stream(tasks, encode, |(bytes, must_wait, returns)| {
            for (sum, count) in self.returns.iter_mut().zip(returns) {
                *sum += count;
            }
            if must_wait {
                self.waiting = bytes;
            } else {
                write_chunk(file, &bytes, &mut self.table)?;
            }
            Ok(progress.advance(1)?)
        })
    }

    pub fn finish(
        mut self,
        file: &mut BufWriter<File>,
        progress: &Progress,
    ) -> Result<(), ErrorKind> {
        self.end_points(file)?;
        self.note_changes(progress);
        let Placement {
            mut header,
            metadata,
            layout,
            ..
        } = self.placement;
        let count: u64 = self.returns.iter().sum();
        if header.version.minor < 4 && count > u32::MAX.into() {
            return Err(invalid(format!(
                "LAS 1.{} holds at most {} points, and these are {count}. Write them in parts, or as PLY",
                header.version.minor,
                u32::MAX
            )));
        }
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
            header::point_format(&header) | if self.laszip.is_some() { COMPRESSED } else { 0 };
        set_counts(&mut header, self.returns);
        set_extent(&mut header, &self.grid, (count > 0).then_some(self.bounds));
        let mut bytes = Vec::new();
        header.write_to(&mut bytes).map_err(invalid)?;
        file.rewind()?;
        Ok(file.write_all(&bytes)?)
    }

    /// Writes the records that still wait, and then any table of chunks.
    fn end_points(&mut self, file: &mut BufWriter<File>) -> Result<(), ErrorKind> {
        let Some(laszip) = &self.laszip else {
            return Ok(file.write_all(&self.waiting)?);
        };
        if !self.waiting.is_empty() {
            let bytes = compressed::compress_chunk(&self.waiting, laszip)?;
            write_chunk(file, &bytes, &mut self.table)?;
        }
        let address = file.stream_position()?;
        let start = self.placement.header.offset_to_point_data;
        file.seek(SeekFrom::Start(start.into()))?;
        file.write_all(&address.to_le_bytes())?;
        file.seek(SeekFrom::Start(address))?;
        Ok(self.table.write_to(file, laszip)?)
    }

    fn note_changes(&self, progress: &Progress) {
        if self.not_finite > 0 {
            progress.note(format!(
                "Left out {} without a finite position, which LAS cannot hold.",
                counted(self.not_finite, "point")
            ));
        }
        if self.moved > 0.0 {
            progress.note(format!(
                "LAS holds coordinates as 32-bit integers, which moved them by up to {:.1e}.",
                self.moved
            ));
        }
    }
}

fn write_chunk(file: &mut impl Write, bytes: &[u8], table: &mut ChunkTable) -> std::io::Result<()> {
    table.push(ChunkTableEntry {
        point_count: CHUNK as u64,
        byte_count: bytes.len() as u64,
    });
    file.write_all(bytes)
}

fn note_losses(cloud: &Dataset, progress: &Progress) {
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

fn is_finite(positions: &Matrix, row: usize) -> bool {
    positions.position(row).into_iter().all(f64::is_finite)
}

/// The rows from `first` on, where `waiting` records precede them. Rows without a position do not
/// count, and `finite` have one.
fn chunks_of(positions: &Matrix, finite: usize, first: usize, waiting: usize) -> Vec<Range<usize>> {
    fn starts(mut rows: impl Iterator<Item = usize>, waiting: usize) -> Vec<usize> {
        let mut starts = Vec::from_iter(rows.next());
        starts.extend(rows.skip(CHUNK - waiting - 1).step_by(CHUNK));
        starts
    }
    let rows = first..positions.len();
    let mut starts = if finite == positions.len() {
        starts(rows, waiting)
    } else {
        starts(rows.filter(|&row| is_finite(positions, row)), waiting)
    };
    starts.push(positions.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn set_counts(header: &mut Header, returns: [u64; 16]) {
    let count: u64 = returns.iter().sum();
    let by_return = std::array::from_fn(|index| returns[index + 1]);
    header.large_file = Some(LargeFile {
        number_of_point_records: count,
        number_of_points_by_return: by_return,
    });
    // The newer point formats leave the older counts at zero, as does a count beyond 32 bits.
    let is_legacy = header.version.minor < 4 || header.point_data_record_format & !COMPRESSED < 6;
    let is_legacy = is_legacy && count <= u32::MAX.into();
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
