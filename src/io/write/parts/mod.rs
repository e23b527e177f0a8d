//! A cloud that is written a part at a time.
//!
//! LAS and PLY take their types, ranges and grid from the values. Those of the first part nearly
//! always suit the rest. If not, a pass over all parts finds their `extremes`, which then go before
//! each part while its types are chosen, so that all choose as the whole cloud would.

mod archive;
mod extremes;

use std::fs::File;
use std::io::{BufWriter, Seek, Write};

use archive::Archive;
use extremes::Extremes;

use super::row_arrays::with_arrays;
use super::{Draft, Output, RowArray};
use crate::data::{Dataset, Note, Progress, concatenate_alike};
use crate::io::formats::{csv, las, ply};
use crate::io::{Error, ErrorKind};

/// Some of the rows that are written. All parts have the same columns.
#[derive(Default)]
#[doc(hidden)]
pub struct Part {
    /// It may be empty if there are arrays and the output [is an archive](Output::is_archive).
    pub cloud: Dataset,
    /// Their numbers in the source, if they are only some of its rows.
    pub rows: Option<Vec<u64>>,
    /// Each has one column.
    pub arrays: Vec<RowArray>,
}

/// Takes the parts in order.
#[doc(hidden)]
pub type PartSink<'a> = &'a mut dyn FnMut(Part) -> Result<(), Error>;

/// Writes what `parts` gives to its sink, out of a source of `source_rows`. It may be called again,
/// and must then give the same. Tells how many rows there were. With none, nothing is written.
#[doc(hidden)]
pub fn write_in_parts<E: From<Error>>(
    output: &Output,
    source_rows: u64,
    progress: &Progress,
    parts: impl Fn(PartSink) -> Result<(), E>,
) -> Result<u64, E> {
    let in_file = |cause: ErrorKind| cause.in_file(&output.path);
    let mut extremes = None;
    loop {
        let mut writer =
            Writer::new(output, source_rows, extremes.take(), progress).map_err(in_file)?;
        match parts(&mut |part| writer.push(part).map_err(in_file)) {
            Ok(()) => return Ok(writer.finish(progress).map_err(in_file)?),
            Err(_) if writer.is_unsuited && writer.extremes.is_none() => drop(writer),
            Err(error) => return Err(error),
        }
        let mut found = Extremes::default();
        parts(&mut |part| {
            found.add(&with_arrays(
                &part.cloud,
                &part.arrays,
                &Progress::default(),
            ));
            Ok(())
        })?;
        extremes = Some(found.into_rows());
    }
}

enum Format {
    Las(Box<las::Writer>),
    /// With its header.
    Ply(String),
    Csv,
    Npz(Box<Archive>),
}

struct Writer<'a> {
    output: &'a Output,
    file: BufWriter<File>,
    draft: Draft,
    source_rows: u64,
    extremes: Option<Dataset>,
    /// From the first part on.
    format: Option<Format>,
    rows: u64,
    /// Whether it stopped at a part that the format's choices did not suit.
    is_unsuited: bool,
    progress: Progress,
    /// Every part would leave them again.
    notes: Vec<Note>,
}

impl<'a> Writer<'a> {
    fn new(
        output: &'a Output,
        source_rows: u64,
        extremes: Option<Dataset>,
        progress: &Progress,
    ) -> Result<Self, ErrorKind> {
        let (draft, file) = Draft::create(&output.path)?;
        Ok(Self {
            output,
            file,
            draft,
            source_rows,
            extremes,
            format: None,
            rows: 0,
            is_unsuited: false,
            progress: progress.part_with_own_notes(),
            notes: Vec::new(),
        })
    }

    fn push(&mut self, part: Part) -> Result<(), ErrorKind> {
        let of_arrays = part.arrays.first().map(|it| it.columns[0].values.len());
        let rows = of_arrays.unwrap_or(part.cloud.len());
        if rows > 0 && !self.write(part)? {
            self.is_unsuited = true;
            return Err(ErrorKind::invalid(
                "the parts of the cloud need different fields or grids in this format. Write NPZ or CSV",
            ));
        }
        self.rows += rows as u64;
        for note in self.progress.take_typed_notes() {
            if !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
        Ok(())
    }

    /// Tells whether the part suits what was chosen.
    fn write(&mut self, part: Part) -> Result<bool, ErrorKind> {
        let (file, progress) = (&mut self.file, &self.progress);
        if self.output.is_archive() {
            let archive = || Format::Npz(Archive::new(self.source_rows).into());
            if let Format::Npz(archive) = self.format.get_or_insert_with(archive) {
                archive.push(&part, &self.draft, progress)?;
            }
            return Ok(true);
        }
        let mut cloud = with_arrays(&part.cloud, &part.arrays, progress);
        let mut first = 0;
        if let Some(extremes) = &self.extremes {
            (cloud, first) = (concatenate_alike(&[extremes, &cloud]), extremes.len());
        }
        match (self.output.extension, &mut self.format) {
            (_, Some(Format::Las(writer))) => writer.push(file, &cloud, first, progress),
            ("las" | "laz", format) => {
                // What is derived from other formats' values depends on their ranges.
                if cloud.provenance.las.is_none() && first == 0 {
                    return Ok(false);
                }
                let compress = self.output.extension == "laz";
                let mut writer = las::Writer::begin(file, &cloud, compress, progress)?;
                let is_suited = (first > 0 || writer.has_given_grid())
                    && writer.push(file, &cloud, first, progress)?;
                *format = Some(Format::Las(writer.into()));
                Ok(is_suited)
            }
            ("ply", format) => {
                let positions = cloud.positions.as_deref().expect("it is a cloud");
                let vertices = ply::Vertices::of(&cloud, positions, progress);
                match format {
                    Some(Format::Ply(header)) if *header == vertices.header => {}
                    Some(_) => return Ok(false),
                    None => {
                        let header = ply::Vertices::counted(&vertices.header, 0, self.source_rows);
                        file.write_all(header.as_bytes())?;
                        *format = Some(Format::Ply(vertices.header.clone()));
                    }
                }
                vertices.write(file, first, progress).map(|()| true)
            }
            ("csv", format) => {
                let is_first = format.replace(Format::Csv).is_none();
                csv::write_part(file, &cloud, is_first, progress).map(|()| true)
            }
            _ => Err(ErrorKind::invalid(
                "this format is for graphs, and there are no edges",
            )),
        }
    }

    fn finish(mut self, progress: &Progress) -> Result<u64, ErrorKind> {
        self.notes.into_iter().for_each(|note| progress.note(note));
        match self.format {
            None => return Ok(0),
            Some(Format::Las(writer)) => writer.finish(&mut self.file, progress)?,
            Some(Format::Ply(header)) => {
                let header = ply::Vertices::counted(&header, self.rows, self.source_rows);
                self.file.rewind()?;
                self.file.write_all(header.as_bytes())?;
            }
            Some(Format::Csv) => {}
            Some(Format::Npz(archive)) => archive.finish(&mut self.file, progress)?,
        }
        progress.check()?;
        self.draft.publish(self.file)?;
        Ok(self.rows)
    }
}
