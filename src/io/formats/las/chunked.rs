//! A LAS or LAZ file that is read a chunk at a time.

use std::borrow::Cow;
use std::sync::Arc;

use las::raw::Header;

use super::compressed::{Chunk, Decoder, Wanted};
use super::fields::Layout;
use super::grid::Grid;
use super::{bytes_at, check_body, copc, header, records};
use crate::data::{Bounds, Dataset, LasHeader, Matrix, Progress, parallel};
use crate::io::ErrorKind;
use crate::io::shared::binary::Scalar;
use crate::io::shared::ranges::Ranges;

/// Among [`Steps`]: the next point is withheld, and the next difference takes two words.
const WITHHELD: i16 = i16::MIN;
const LONG: i16 = i16::MIN + 1;

/// A chunk's coordinates, as differences from the point before. They take a quarter of the room of
/// floats, and unpack many times faster than LAZ.
pub type Steps = Vec<i16>;

/// What the header says of a file.
#[derive(Clone, Copy)]
pub struct Declared {
    pub rows: usize,
    /// Of a row in memory.
    pub row_bytes: usize,
    pub bounds: Bounds,
}

impl Declared {
    pub fn of(file: &dyn Ranges) -> Result<Self, ErrorKind> {
        /// Coordinates become floats, and flags get a byte each.
        const GROWTH: usize = 20;
        let header = header::read_public_block(file)?;
        let Grid(axes) = Grid::of(&header)?;
        // Writers often give the bounds from before they rounded the points.
        let step = axes.map(|axis| axis.scale.abs());
        let Bounds { min, max } = header::bounds(&header);
        Ok(Self {
            rows: header::point_count(&header),
            row_bytes: usize::from(header.point_data_record_length) + GROWTH,
            bounds: Bounds {
                min: [0, 1, 2].map(|axis| min[axis] - step[axis]),
                max: [0, 1, 2].map(|axis| max[axis] + step[axis]),
            },
        })
    }
}

pub struct Chunks {
    metadata: Arc<LasHeader>,
    layout: Layout,
    grid: Grid,
    decoder: Option<Decoder>,
    chunks: Vec<Chunk>,
}

impl Chunks {
    /// A file that is not compressed is cut into chunks of `chunk_rows`.
    pub fn open(
        file: &dyn Ranges,
        chunk_rows: usize,
        progress: &Progress,
    ) -> Result<Self, ErrorKind> {
        let (header, metadata) = header::read(file)?;
        let mut layout = Layout::of(&header, &metadata)?;
        for field in &mut layout.fields {
            // Every chunk must give a column the same type, whether or not it has a gap.
            if matches!(field.scalar, Scalar::I64 | Scalar::U64) && field.scaling.is_none() {
                field.no_data = None;
            }
            if field.no_data.is_some() && field.scalar != Scalar::F32 {
                field.scaling.get_or_insert([(1.0, 0.0); 3]);
            }
        }
        let (decoder, chunks) = Self::find(file, &header, &metadata, chunk_rows, progress)?;
        Ok(Self {
            grid: Grid::of(&header)?,
            metadata: Arc::new(metadata),
            layout,
            decoder,
            chunks,
        })
    }

    fn find(
        file: &dyn Ranges,
        header: &Header,
        metadata: &LasHeader,
        chunk_rows: usize,
        progress: &Progress,
    ) -> Result<(Option<Decoder>, Vec<Chunk>), ErrorKind> {
        let start = header.offset_to_point_data as usize;
        let count = header::point_count(header);
        let length = usize::from(header.point_data_record_length);
        if count > 0 && header::is_compressed(header) {
            let decoder = Decoder::new(metadata, length)?;
            let chunks = decoder.chunks(file, start, count)?;
            return Ok((Some(decoder), chunks));
        }
        check_body(header, file.size(), progress)?;
        let chunks = parallel::blocks(count, chunk_rows).map(|rows| Chunk {
            bytes: start + rows.start * length..start + rows.end * length,
            rows: rows.len(),
        });
        Ok((None, chunks.collect()))
    }

    pub fn lengths(&self) -> Vec<usize> {
        self.chunks.iter().map(|chunk| chunk.rows).collect()
    }

    pub fn is_compressed(&self) -> bool {
        self.decoder.is_some()
    }

    /// Each chunk's box, if the file is COPC and its hierarchy lists them all.
    pub fn listed_bounds(&self) -> Option<Vec<Bounds>> {
        let nodes = copc::nodes(&self.metadata, self.grid.0.map(|axis| axis.scale.abs()))?;
        let of_chunk = |chunk: &Chunk| nodes.get(&(chunk.bytes.start as u64)).copied();
        self.chunks.iter().map(of_chunk).collect()
    }

    /// The first rows of each of these chunks. LAZ stores a chunk's first row as it is, so that one
    /// needs no decoding.
    pub fn heads(
        &self,
        file: &dyn Ranges,
        heads: &[(usize, usize)],
        progress: &Progress,
    ) -> Result<Dataset, ErrorKind> {
        let head = |&(chunk, rows): &(usize, usize)| match rows {
            1 => {
                let start = self.chunks[chunk].bytes.start;
                Ok(file.bytes_in(start..start + self.layout.length)?)
            }
            _ => self.records(file, chunk, rows, Wanted::All, progress),
        };
        let runs = heads.iter().map(head).collect::<Result<Vec<_>, _>>()?;
        self.decode(&runs.concat(), progress)
    }

    pub fn read(
        &self,
        file: &dyn Ranges,
        chunk: usize,
        progress: &Progress,
    ) -> Result<Dataset, ErrorKind> {
        let rows = self.chunks[chunk].rows;
        let records = self.records(file, chunk, rows, Wanted::All, progress)?;
        self.decode(&records, progress)
    }

    fn decode(&self, records: &[u8], progress: &Progress) -> Result<Dataset, ErrorKind> {
        let mut cloud = records::decode(&[records], &self.layout, &self.grid, progress)?;
        cloud.provenance.las = Some(Arc::clone(&self.metadata));
        Ok(cloud)
    }

    fn records<'a>(
        &self,
        file: &'a dyn Ranges,
        chunk: usize,
        rows: usize,
        wanted: Wanted,
        progress: &Progress,
    ) -> Result<Cow<'a, [u8]>, ErrorKind> {
        let bytes = self.chunks[chunk].bytes.clone();
        Ok(match &self.decoder {
            Some(decoder) => {
                let bytes = file.bytes_in(bytes)?;
                let records = decoder.decode(chunk, &bytes, rows, wanted, progress)?;
                records.into()
            }
            None => file.bytes_in(bytes.start..bytes.start + rows * self.layout.length)?,
        })
    }

    /// A chunk's coordinates, and the box around them all.
    pub fn steps(
        &self,
        file: &dyn Ranges,
        chunk: usize,
        progress: &Progress,
    ) -> Result<(Steps, Bounds), ErrorKind> {
        let rows = self.chunks[chunk].rows;
        let records = self.records(file, chunk, rows, Wanted::Positions, progress)?;
        let flag = self.layout.fields.iter().find(|it| it.name == "withheld");
        let flag = flag.and_then(|field| Some((field.offset, field.bits?.0)));
        let (offset, shift) = flag.expect("every point format has the flag");
        let mut steps = Vec::with_capacity(3 * rows + rows / 8);
        let (mut last, mut low, mut high) = ([0; 3], [i32::MAX; 3], [i32::MIN; 3]);
        for record in records.chunks_exact(self.layout.length) {
            if record[offset] >> shift & 1 == 1 {
                steps.push(WITHHELD);
            }
            for axis in 0..3 {
                let value = i32::from_le_bytes(bytes_at(record, 4 * axis).unwrap_or_default());
                let step = value.wrapping_sub(last[axis]);
                match i16::try_from(step) {
                    Ok(short) if short > LONG => steps.push(short),
                    _ => steps.extend([LONG, step as i16, (step >> 16) as i16]),
                }
                last[axis] = value;
                low[axis] = low[axis].min(value);
                high[axis] = high[axis].max(value);
            }
        }
        let mut bounds = Bounds::EMPTY;
        bounds.include(self.point(low));
        bounds.include(self.point(high));
        Ok((steps, bounds))
    }

    /// Withheld rows are NaN.
    pub fn unpack(&self, steps: &[i16], rows: usize) -> Matrix {
        let mut points = Vec::with_capacity(rows);
        let (mut place, mut last) = (0, [0_i32; 3]);
        while let Some(&[x, y, z]) = steps[place..].first_chunk() {
            if x.min(y).min(z) > LONG {
                for (value, step) in last.iter_mut().zip([x, y, z]) {
                    *value = value.wrapping_add(step.into());
                }
                points.push(self.point(last));
                place += 3;
                continue;
            }
            let is_withheld = steps[place] == WITHHELD;
            place += usize::from(is_withheld);
            for value in &mut last {
                let mut step = i32::from(steps[place]);
                if steps[place] == LONG {
                    step = i32::from(steps[place + 1] as u16) | i32::from(steps[place + 2]) << 16;
                    place += 2;
                }
                *value = value.wrapping_add(step);
                place += 1;
            }
            points.push(if is_withheld {
                [f64::NAN; 3]
            } else {
                self.point(last)
            });
        }
        Matrix::new(points.into_flattened(), 3)
    }

    #[inline]
    fn point(&self, steps: [i32; 3]) -> [f64; 3] {
        std::array::from_fn(|axis| self.grid.0[axis].value(steps[axis]))
    }
}
