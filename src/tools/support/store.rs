//! A value for each row of a streamed cloud, which waits on disk.

use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::ScopedJoinHandle;

use bytemuck::Pod;

use super::field::Totals;
use super::work::Work;
use crate::data::parallel::{self, BLOCK};
use crate::data::{Chunked, Matrix, Scratch, cache, read_at};
use crate::tools::{Error, Result};

/// Values that are added up at once. So few stay in the cache.
const MOST_READ: usize = 1 << 19;

/// Where a tool's results for each part go.
#[doc(hidden)]
pub struct PartStore {
    pub folder: PathBuf,
    /// If present, each part's result is a file that is named for this, and a sound one that is
    /// there already is used. It must stand for all that the results depend on.
    pub key: Option<u64>,
    /// Computes only the parts in this share, counted from 0, of so many.
    pub share: Option<[usize; 2]>,
}

enum Place {
    Scratch(Arc<Scratch>, u64),
    File(PathBuf),
}

pub(crate) struct Column<T> {
    parts: Vec<(Range<u64>, Place)>,
    /// How many are read at once. It is a multiple of [`BLOCK`].
    batch: usize,
    folder: PathBuf,
    values: std::marker::PhantomData<T>,
}

/// A [share](PartStore::share) of `count` things that lie in a row, or else all of them.
pub fn share_of(share: Option<[usize; 2]>, count: usize) -> Range<usize> {
    let [own, shares] = share.unwrap_or([0, 1]);
    own * count / shares..(own + 1) * count / shares
}

impl PartStore {
    /// Has `compute` make a value for each row of each part, from its number and its points, while
    /// the next is read. `None` if that was only a share of them.
    pub(crate) fn column<T: Pod + Send>(
        &self,
        stage: &'static str,
        cloud: &dyn Chunked,
        work: &mut Work,
        compute: impl FnMut(usize, Matrix, &mut Work) -> Result<Vec<T>>,
    ) -> Result<Option<Column<T>>> {
        self.prepared_column(stage, cloud, work, |_| Ok(compute))
    }

    /// The same, where `compute` is costly to make. It is made only if a part is missing.
    pub(crate) fn prepared_column<
        T: Pod + Send,
        F: FnMut(usize, Matrix, &mut Work) -> Result<Vec<T>>,
    >(
        &self,
        stage: &'static str,
        cloud: &dyn Chunked,
        work: &mut Work,
        prepare: impl FnOnce(&mut Work) -> Result<F>,
    ) -> Result<Option<Column<T>>> {
        let (chunking, progress) = (cloud.chunking(), work.run.progress.clone());
        let rows_of = |part: usize| chunking.rows(chunking.parts()[part].clone());
        let failed = |error| failure(&self.folder, &error);
        let key_of = |part: usize| Some(hash_of((self.key?, stage, part)));
        let file = |key| Place::File(cache::path(&self.folder, key));
        let size = |part: usize| (rows_of(part).end - rows_of(part).start) * size_of::<T>() as u64;
        let own = share_of(self.share, chunking.parts().len());
        let mut places = Vec::new();
        for part in 0..chunking.parts().len() {
            progress.check()?;
            let is_sound =
                |&key: &u64| own.contains(&part) && cache::read(&self.folder, key).is_some();
            places.push(key_of(part).filter(is_sound).map(file));
        }
        let waiting = Vec::from_iter(own.clone().filter(|&part| places[part].is_none()));
        if waiting.len() < own.len() {
            let (done, all) = (own.len() - waiting.len(), own.len());
            progress.note(format!(
                "{stage}: {done} of {all} parts were there already."
            ));
        }
        let mut compute = (!waiting.is_empty()).then(|| prepare(work)).transpose()?;
        let scratch = self.key.is_none().then(|| Scratch::new(&self.folder));
        let scratch = scratch.transpose().map_err(failed)?.map(Arc::new);
        progress.begin(stage, waiting.iter().map(|&part| size(part)).sum());
        let read = |part: usize| {
            let points = cloud.points_of(chunking.parts()[part].clone(), &progress);
            Ok::<_, Error>((part, points?))
        };
        let write = |part: usize, values: Vec<T>| {
            let bytes = bytemuck::cast_slice(&values);
            let place = match (key_of(part), &scratch) {
                (Some(key), _) => cache::write(&self.folder, key, bytes).map(|()| file(key)),
                (None, scratch) => {
                    let scratch = Arc::clone(scratch.as_ref().expect("parts have no files"));
                    scratch.append(bytes).map(|at| Place::Scratch(scratch, at))
                }
            };
            place.map(|place| (part, place)).map_err(failed)
        };
        std::thread::scope(|scope| {
            // A part is written while the next is computed.
            let mut writing = None;
            let mut finish = |writing: Option<ScopedJoinHandle<Result<(usize, Place)>>>| {
                if let Some(writing) = writing {
                    let (part, place) = writing.join().unwrap_or_else(|it| resume_unwind(it))?;
                    places[part] = Some(place);
                }
                Ok::<_, Error>(())
            };
            parallel::one_ahead(waiting, read, |(part, points)| {
                let compute = compute.as_mut().expect("a part was waiting");
                let values = compute(part, points, work)?;
                finish(writing.take())?;
                writing = Some(scope.spawn(move || write(part, values)));
                Ok(progress.advance(size(part))?)
            })?;
            finish(writing)
        })?;
        let parts = places.into_iter().enumerate();
        let parts = parts.map(|(part, place)| Some((rows_of(part), place?)));
        let parts = parts
            .collect::<Option<_>>()
            .filter(|_| self.share.is_none());
        Ok(parts.map(|parts| Column {
            parts,
            batch: (cloud.budget().part_rows().min(MOST_READ)).next_multiple_of(BLOCK),
            folder: self.folder.clone(),
            values: Default::default(),
        }))
    }
}

fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

fn failure(folder: &Path, error: &std::io::Error) -> Error {
    Error::Store(format!("{}: {error}", folder.display()))
}

impl<T: Pod + Send + Sync> Column<T> {
    pub fn len(&self) -> u64 {
        self.parts.last().map_or(0, |(rows, _)| rows.end)
    }

    pub fn read(&self, rows: Range<u64>) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec((rows.end - rows.start) as usize);
        let first = self.parts.partition_point(|(own, _)| own.end <= rows.start);
        for (own, place) in self.parts[first..]
            .iter()
            .take_while(|it| it.0.start < rows.end)
        {
            let (start, end) = (own.start.max(rows.start), own.end.min(rows.end));
            let share = (start - rows.start) as usize..(end - rows.start) as usize;
            let bytes = bytemuck::cast_slice_mut(&mut values[share]);
            let offset = (start - own.start) * size_of::<T>() as u64;
            let read = match place {
                Place::Scratch(scratch, place) => scratch.read(place + offset, bytes),
                Place::File(path) => File::open(path).and_then(|it| read_at(&it, offset, bytes)),
            };
            read.map_err(|error| failure(&self.folder, &error))?;
        }
        Ok(values)
    }

    /// The totals of several functions of the values, added in the order of [`Totals::of`].
    pub fn totals<const N: usize>(
        &self,
        work: &Work,
        of: [&(dyn Fn(T) -> f64 + Sync); N],
    ) -> Result<[Totals; N]> {
        let mut totals = [Totals::default(); N];
        work.run.progress.begin("Adding up", self.len());
        let starts = (0..self.len()).step_by(self.batch);
        let read = |start: u64| self.read(start..self.len().min(start + self.batch as u64));
        parallel::one_ahead(starts, read, |values| {
            for (totals, of) in totals.iter_mut().zip(of) {
                *totals = totals.continued(values.len(), |row| of(values[row]));
            }
            Ok(work.run.progress.advance(values.len() as u64)?)
        })?;
        Ok(totals)
    }

    /// As [`Totals::rms`], for the totals of `of`.
    pub fn rms(&self, totals: Totals, work: &Work, of: impl Fn(T) -> f64 + Sync) -> Result<f64> {
        totals.rms_or(|largest| Ok(self.totals(work, [&|value| of(value) / largest])?[0]))
    }
}
