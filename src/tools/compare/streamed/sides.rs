//! The side to which M3C2's normals point, as the whole of a streamed cloud decides it.

use crate::compute::Run;
use crate::compute::search::Index;
use crate::compute::search::streamed::StreamedSearch;
use crate::data::{Chunked, Dataset, Matrix, Values, concatenate_alike, parallel};
use crate::tools::Result;
use crate::tools::error::is_finite;
use crate::tools::normals::{MOST_SAMPLES, Normals, in_morton_order, orient, places, turn_towards};
use crate::tools::support::work::{Work, candidates};

/// The normals that [`Normals::of`] would find in a whole cloud.
#[derive(Clone, Copy)]
pub(super) struct FileNormals<'a> {
    cloud: &'a dyn Chunked,
    places: [usize; 3],
    /// Whether some point lacks one.
    has_gaps: bool,
}

impl<'a> FileNormals<'a> {
    pub fn of(cloud: &'a dyn Chunked, run: &Run) -> Result<Option<Self>> {
        let chunks = cloud.chunking().chunk_count();
        for places in places(&cloud.sample().attributes) {
            run.progress.begin("Reading normals", chunks as u64);
            let seen = parallel::try_map(0..chunks, |chunk| -> Result<_> {
                let own = cloud.dataset(chunk, &run.progress)?;
                let normals = Normals(places.map(|at| &*own.attributes[at].values));
                let points = own.searchable(own.positions.clone().expect("it is a cloud"));
                let lacks = |row| normals.get(row).is_none();
                let has_gaps =
                    (0..own.len()).any(|row| lacks(row) && points.get(row, 0).is_finite());
                run.progress.advance(1)?;
                Ok((!(0..own.len()).all(lacks), has_gaps))
            })?;
            if seen.iter().any(|&(has_some, _)| has_some) {
                return Ok(Some(Self {
                    cloud,
                    places,
                    has_gaps: seen.iter().any(|&(_, has_gaps)| has_gaps),
                }));
            }
        }
        Ok(None)
    }

    pub fn of_part(self, part: usize, run: &Run) -> Result<[Values; 3]> {
        let chunking = self.cloud.chunking();
        let rows = chunking.rows(chunking.parts()[part].clone());
        Ok(self.at(&Vec::from_iter(rows), run)?.normals)
    }

    /// Those of the points that are nearest to the `centres`, if there are any.
    fn nearest_to(self, centres: &Matrix, work: &mut Work) -> Result<Option<Guides>> {
        let lists = work.take(StreamedSearch::knn(self.cloud, 1).find(centres, work.run))?;
        let mut rows = Vec::from_iter(lists.lists.into_iter().flatten().map(|it| it.row));
        rows.sort_unstable();
        rows.dedup();
        (!rows.is_empty())
            .then(|| self.at(&rows, work.run))
            .transpose()
    }

    /// The rows ascend, and there is one at least.
    fn at(self, rows: &[u64], run: &Run) -> Result<Guides> {
        let chunking = self.cloud.chunking();
        let by_chunk = rows.chunk_by(|&a, &b| chunking.chunk_of(a) == chunking.chunk_of(b));
        let each = parallel::try_map(by_chunk, |rows| -> Result<_> {
            let chunk = chunking.chunk_of(rows[0]);
            let own = self.cloud.dataset(chunk, &run.progress)?;
            let needed = Dataset {
                attributes: self.places.map(|at| own.attributes[at].clone()).into(),
                positions: own.positions,
                ..Dataset::default()
            };
            let first = chunking.rows_of(chunk).start;
            Ok(needed.select(&Vec::from_iter(rows.iter().map(|row| (row - first) as u32))))
        })?;
        let all = concatenate_alike(&Vec::from_iter(&each));
        Ok(Guides {
            normals: [0, 1, 2].map(|axis| (*all.attributes[axis].values).clone()),
            index: Index::new(all.positions.expect("it is a cloud")),
        })
    }
}

/// Points whose normals give their side to those that are nearest to them.
struct Guides {
    index: Index,
    normals: [Values; 3],
}

/// Turns normals as [`orient`] would, and then like a file's.
#[derive(Default)]
pub(super) struct Sides<'a> {
    sample: Option<Guides>,
    file: Option<FileNormals<'a>>,
}

impl<'a> Sides<'a> {
    /// `fit` gives the normals at some of the `core` points.
    pub fn new(
        core: &dyn Chunked,
        file: Option<FileNormals<'a>>,
        fit: impl Fn(&Index, &mut Work) -> Result<[Vec<f32>; 3]>,
        work: &mut Work,
    ) -> Result<Self> {
        let sample = match file {
            Some(file) if !file.has_gaps => None,
            _ => oriented_sample(core, fit, work)?,
        };
        Ok(Self { sample, file })
    }

    /// The `centres` have 64 bits.
    pub fn turn(
        &self,
        centres: &Index,
        normals: &mut [Vec<f32>; 3],
        work: &mut Work,
    ) -> Result<()> {
        work.in_quiet(|work| {
            let nearest = self.file.map(|it| it.nearest_to(centres.points(), work));
            for guides in self.sample.iter().chain(&nearest.transpose()?.flatten()) {
                let theirs = Normals(guides.normals.each_ref());
                turn_towards(
                    &guides.index,
                    &|row| theirs.get(row),
                    centres,
                    normals,
                    work,
                )?;
            }
            Ok(())
        })
    }
}

/// The points that [`orient`] would take of the whole cloud, if any has a normal.
fn oriented_sample(
    core: &dyn Chunked,
    fit: impl Fn(&Index, &mut Work) -> Result<[Vec<f32>; 3]>,
    work: &mut Work,
) -> Result<Option<Guides>> {
    let (chunking, progress) = (core.chunking(), &work.run.progress);
    let len = chunking.len() as usize;
    let count = len.min(MOST_SAMPLES);
    let (mut points, mut normals) = (Vec::new(), <[Vec<f32>; 3]>::default());
    progress.begin("Sampling normals", count as u64);
    for chunks in chunking.parts() {
        // The steps that start in the part. The last may end beyond it.
        let rows = chunking.rows(chunks.clone());
        let [first, end] = [rows.start, rows.end].map(|row| (row as usize * count).div_ceil(len));
        let last = chunking.chunk_of((end * len / count) as u64 - 1);
        let own = core.points_of(chunks.start..last + 1, progress)?;
        let pick = |step| {
            let mut places = candidates(step, count, len).map(|row| row - rows.start as usize);
            Some(own.position(places.find(|&place| is_finite(&own, place))?))
        };
        let picked = Vec::from_iter((first..end).filter_map(pick).flatten());
        drop(own);
        points.extend_from_slice(&picked);
        let fitted = fit(&Index::new(Matrix::new(picked, 3).into()), work)?;
        for (all, own) in normals.iter_mut().zip(fitted) {
            all.extend(own);
        }
        progress.advance((end - first) as u64)?;
    }
    let sample = Index::new(Matrix::new(points, 3).into());
    orient(&sample, &mut normals, work)?;
    // That order decides between guides that are as near.
    let all = Vec::from_iter(0..sample.points().len() as u32);
    let mut rows = in_morton_order(sample.points(), &all);
    rows.retain(|&row| !normals[0][row as usize].is_nan());
    Ok((!rows.is_empty()).then(|| Guides {
        index: Index::new(sample.points().select(&rows).into()),
        normals: normals.map(|axis| Values::from(axis).select(&rows)),
    }))
}
