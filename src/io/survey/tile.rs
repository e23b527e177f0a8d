//! One of a survey's files.

use std::fs::{File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::data::{Bounds, Dataset, Kind, Progress, parallel};
use crate::io::formats::{las, ply};
use crate::io::shared::ranges::OpenFile;
use crate::io::shared::source::extension_of;
use crate::io::{ErrorKind, ReadOptions};

/// A tile with fewer chunks than this gives as many of its first rows to the sample.
const FEWEST_SAMPLED: usize = 16;

pub enum Reader {
    Las(las::Chunks),
    Ply(ply::Rows),
    /// A small cloud that is compared with a survey.
    Loaded(Box<Dataset>),
    /// It could not be opened.
    Damaged(String),
}

pub struct Tile {
    pub path: PathBuf,
    /// As the attribute `file` names it.
    pub label: String,
    /// Of the file's size and times.
    pub stamp: u64,
    pub reader: Reader,
    /// The number of rows in each chunk.
    pub lengths: Vec<usize>,
    /// A box for each chunk, on the file's word.
    pub declared: Vec<Bounds>,
    /// The survey's numbers for its chunks.
    pub chunks: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Streamable {
    Las,
    Ply,
}

impl Streamable {
    /// By the options and the name. A pipe cannot be read twice.
    pub fn of(path: &Path, options: &ReadOptions) -> Option<Self> {
        let is_cloud = options.wanted_kind().is_none_or(|it| it == Kind::Cloud);
        if !is_cloud || options.edition.is_first() || (path.exists() && !path.is_file()) {
            return None;
        }
        let chosen = options.format.map(|format| format.id.to_owned());
        match chosen.or_else(|| extension_of(path))?.as_str() {
            "las" | "laz" => Some(Self::Las),
            "ply" => Some(Self::Ply),
            _ => None,
        }
    }
}

pub fn open_file(path: &Path) -> std::io::Result<(OpenFile, u64)> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let size = metadata.len() as usize;
    Ok((OpenFile { file, size }, stamp_of(&metadata)))
}

fn stamp_of(file: &Metadata) -> u64 {
    let mut hasher = DefaultHasher::new();
    (file.len(), file.modified().ok()).hash(&mut hasher);
    // Unlike the time above, a copy cannot keep this one.
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        (file.ctime(), file.ctime_nsec(), file.ino()).hash(&mut hasher);
    }
    hasher.finish()
}

fn even_lengths(rows: usize, chunk_rows: usize) -> Vec<usize> {
    let chunks = parallel::blocks(rows, chunk_rows);
    chunks.map(|rows| rows.len()).collect()
}

impl Tile {
    fn new(path: &Path, reader: Reader, lengths: Vec<usize>, bounds: Bounds) -> Self {
        Self {
            path: path.to_owned(),
            label: String::new(),
            stamp: 0,
            reader,
            declared: vec![bounds; lengths.len()],
            lengths,
            chunks: 0..0,
        }
    }

    /// Where the format leaves it open, chunks get `chunk_rows`.
    pub fn open(
        path: &Path,
        format: Streamable,
        chunk_rows: usize,
        progress: &Progress,
    ) -> Result<Self, ErrorKind> {
        let (file, stamp) = open_file(path)?;
        let tile = match format {
            Streamable::Las => {
                let chunks = las::Chunks::open(&file, chunk_rows, progress)?;
                let (lengths, listed) = (chunks.lengths(), chunks.listed_bounds());
                let bounds = las::Declared::of(&file)?.bounds;
                let tile = Self::new(path, Reader::Las(chunks), lengths, bounds);
                let declared = listed.unwrap_or(tile.declared);
                Self { declared, ..tile }
            }
            Streamable::Ply => {
                let cause = "only a binary PLY of nothing but vertices can be streamed";
                let rows = ply::Rows::open(&file)?.ok_or_else(|| ErrorKind::invalid(cause))?;
                rows.check_size(&file)?;
                let lengths = even_lengths(rows.count(), chunk_rows);
                Self::new(path, Reader::Ply(rows), lengths, Bounds::EVERYTHING)
            }
        };
        Ok(Self { stamp, ..tile })
    }

    /// A sound header still tells where the gap is, and how many rows it has.
    pub fn damaged(path: &Path, cause: &ErrorKind) -> Self {
        let file = open_file(path).ok();
        let declared = file.and_then(|(file, _)| las::Declared::of(&file).ok());
        let declared = declared.filter(|it| (1..1 << 40).contains(&it.rows));
        let lengths = Vec::from_iter(declared.map(|it| it.rows));
        let bounds = declared.map_or(Bounds::EMPTY, |it| it.bounds);
        Self::new(path, Reader::Damaged(cause.to_string()), lengths, bounds)
    }

    pub fn loaded(path: &Path, cloud: Dataset, chunk_rows: usize) -> Self {
        let lengths = even_lengths(cloud.len(), chunk_rows);
        let stamp = open_file(path).map_or(0, |(_, stamp)| stamp);
        let tile = Self::new(
            path,
            Reader::Loaded(cloud.into()),
            lengths,
            Bounds::EVERYTHING,
        );
        Self { stamp, ..tile }
    }

    pub fn row_count(&self) -> usize {
        self.lengths.iter().sum()
    }

    /// Each read opens the file anew, since a survey may have more tiles than a process may open.
    pub fn file(&self) -> Result<OpenFile, ErrorKind> {
        match open_file(&self.path)? {
            (file, stamp) if stamp == self.stamp => Ok(file),
            _ => Err(ErrorKind::invalid(
                "the file has changed since it was opened",
            )),
        }
    }

    /// The first rows of its chunks, as a chunk and a number of rows, and what they hold.
    pub fn sample(&self, progress: &Progress) -> Result<(Vec<(usize, usize)>, Dataset), ErrorKind> {
        let mut heads = Vec::from_iter((0..self.lengths.len()).map(|chunk| (chunk, 1)));
        if (1..FEWEST_SAMPLED).contains(&heads.len()) {
            heads[0].1 = self.lengths[0].min(FEWEST_SAMPLED);
        }
        let sample = self.heads(&heads, progress)?;
        Ok((heads, sample))
    }

    /// So many first rows of each of these chunks.
    pub fn heads(
        &self,
        heads: &[(usize, usize)],
        progress: &Progress,
    ) -> Result<Dataset, ErrorKind> {
        match &self.reader {
            Reader::Las(chunks) => chunks.heads(&self.file()?, heads, progress),
            _ => self.read_evenly_cut(heads, progress),
        }
    }

    /// A chunk, by its number within the file.
    pub fn read(&self, chunk: usize, progress: &Progress) -> Result<Dataset, ErrorKind> {
        match &self.reader {
            Reader::Las(chunks) => chunks.read(&self.file()?, chunk, progress),
            _ => self.read_evenly_cut(&[(chunk, self.lengths[chunk])], progress),
        }
    }

    fn read_evenly_cut(
        &self,
        heads: &[(usize, usize)],
        progress: &Progress,
    ) -> Result<Dataset, ErrorKind> {
        let ranges = heads.iter().map(|&(chunk, rows)| {
            let first = chunk * self.lengths[0];
            first..first + rows
        });
        match &self.reader {
            Reader::Ply(rows) => rows.read(&self.file()?, ranges, progress),
            Reader::Loaded(cloud) => {
                Ok(cloud.select(&Vec::from_iter(ranges.flatten().map(|row| row as u32))))
            }
            Reader::Damaged(cause) => Err(ErrorKind::invalid(cause)),
            Reader::Las(_) => unreachable!("LAS has a table of its chunks"),
        }
    }
}
