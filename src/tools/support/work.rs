//! A tool's searches, in slices whose lists take bounded memory, and the time that they add up to.

use std::ops::Range;

use crate::compute::search::{Index, Queries};
use crate::compute::{self, Backend, Phase, Run, Timed, Timings};
use crate::data::parallel::blocks;
use crate::data::{Matrix, Neighbours};
use crate::tools::Result;
use crate::tools::error::is_finite;

/// Neighbours in one slice: 256 MB in 32 bits, which is enough to keep a GPU busy.
const SLICE_ENTRIES: usize = 1 << 25;
/// A query's own copy and its place in the order cost about as much as this many neighbours.
const QUERY_ENTRIES: usize = 8;
/// The first cap of a radius search, and what each further round multiplies it by.
const FIRST_CAP: usize = 64;
const CAP_GROWTH: usize = 8;

type Lists = compute::Result<Timed<Neighbours>>;

pub(crate) struct Work<'a> {
    pub run: &'a Run,
    timings: Timings,
    slice_entries: usize,
}

impl<'a> Work<'a> {
    pub fn new(run: &'a Run) -> Self {
        Self {
            run,
            timings: Timings::new(Backend::Cpu),
            slice_entries: SLICE_ENTRIES,
        }
    }

    pub fn finish<T>(self, value: T) -> Result<Timed<T>> {
        self.run.progress.check()?;
        Ok(Timed {
            value,
            timings: self.timings,
        })
    }

    /// Takes an operator's result, and counts its time.
    pub fn take<T>(&mut self, result: compute::Result<Timed<T>>) -> Result<T> {
        let Timed { value, timings } = result?;
        self.timings.add(&timings);
        Ok(value)
    }

    /// Does work of the tool's own, which counts as querying.
    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.timings.measure(Phase::Query, work)
    }

    /// Makes a structure of the tool's own, which counts as building.
    pub fn build<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.timings.measure(Phase::Build, work)
    }

    /// Runs one of many searches, which would each start the progress bar anew.
    pub fn quietly<T>(
        &mut self,
        search: impl FnOnce(&Run) -> compute::Result<Timed<T>>,
    ) -> Result<T> {
        self.run.progress.check()?;
        self.take(search(&Run {
            device: self.run.device,
            progress: self.run.progress.part(),
        }))
    }

    /// Splits `count` queries for lists of `length`. The first slice shows its own progress, as it
    /// builds the index.
    fn slices(
        &mut self,
        count: usize,
        length: usize,
        search: &dyn Fn(Range<usize>, &Run) -> Lists,
        visit: &mut dyn FnMut(Range<usize>, &Neighbours),
    ) -> Result<()> {
        for slice in blocks(
            count,
            self.slice_entries
                .div_ceil(length.saturating_add(QUERY_ENTRIES)),
        ) {
            let found = if slice.start == 0 {
                let found = self.take(search(slice.clone(), self.run))?;
                self.run.progress.begin("Finding neighbours", count as u64);
                found
            } else {
                self.quietly(|run| search(slice.clone(), run))?
            };
            self.measure(|| visit(slice.clone(), &found));
            self.run.progress.advance(slice.len() as u64)?;
        }
        Ok(())
    }

    /// Hands `visit` each run of rows with their lists, of at most `length`, from a search among
    /// the other points.
    pub fn among_own(
        &mut self,
        index: &Index,
        length: usize,
        search: impl Fn(Queries, &Run) -> Lists,
        mut visit: impl FnMut(Range<usize>, &Neighbours),
    ) -> Result<()> {
        let count = index.points().len();
        let search = |rows: Range<usize>, run: &Run| match rows.len() == count {
            true => search(Queries::All, run),
            false => search(Queries::Rows(&numbered(rows)), run),
        };
        self.slices(count, length, &search, &mut visit)
    }

    /// As [`Self::among_own`], for the `k` nearest under L2.
    pub fn own_nearest(
        &mut self,
        index: &Index,
        k: usize,
        visit: impl FnMut(Range<usize>, &Neighbours),
    ) -> Result<()> {
        let k = k.min(index.points().len());
        self.among_own(index, k, |queries, run| index.knn(queries, k, run), visit)
    }

    /// Hands `visit` each run of the `asking` points with the nearest point to each.
    pub fn nearest(
        &mut self,
        index: &Index,
        asking: &Index,
        mut visit: impl FnMut(Range<usize>, &Neighbours),
    ) -> Result<()> {
        let queries = asking.points();
        let search = |rows: Range<usize>, run: &Run| match rows.len() == queries.len() {
            true => index.nearest_of(asking, run),
            false => index.nearest(&queries.select(&numbered(rows)), run),
        };
        self.slices(queries.len(), 1, &search, &mut visit)
    }

    /// Hands `visit` every row's whole list from a radius `search`, which takes a cap. A row that
    /// fills its cap asks again with a larger one, in a smaller slice. `visit` gets the lists, and
    /// each whole one's place and row.
    pub fn within(
        &mut self,
        index: &Index,
        search: impl Fn(Queries, usize, &Run) -> Lists,
        mut visit: impl FnMut(&[(u32, u32)], &Neighbours),
    ) -> Result<()> {
        let mut sort = |cap: usize,
                        found: &Neighbours,
                        row_of: &dyn Fn(usize) -> u32,
                        crowded: &mut Vec<u32>| {
            let mut whole = Vec::with_capacity(found.query_count());
            for place in 0..found.query_count() {
                match found.entries(place).len() < cap {
                    true => whole.push((place as u32, row_of(place))),
                    false => crowded.push(row_of(place)),
                }
            }
            visit(&whole, found);
        };
        let (mut cap, mut crowded) = (FIRST_CAP, Vec::new());
        self.among_own(
            index,
            cap,
            |queries, run| search(queries, cap, run),
            |rows, found| {
                sort(
                    cap,
                    found,
                    &|place| (rows.start + place) as u32,
                    &mut crowded,
                )
            },
        )?;
        while !crowded.is_empty() {
            let rows = std::mem::take(&mut crowded);
            cap *= CAP_GROWTH;
            let search =
                |places: Range<usize>, run: &Run| search(Queries::Rows(&rows[places]), cap, run);
            self.slices(rows.len(), cap, &search, &mut |places, found| {
                sort(
                    cap,
                    found,
                    &|place| rows[places.start + place],
                    &mut crowded,
                );
            })?;
        }
        Ok(())
    }
}

fn numbered(rows: Range<usize>) -> Vec<u32> {
    (rows.start as u32..rows.end as u32).collect()
}

/// Finite rows, spread evenly over the file: all of them, or at most `most`.
pub(crate) fn spread_sample(points: &Matrix, most: usize) -> Vec<u32> {
    let (len, count) = (points.len(), points.len().min(most));
    let pick = |step: usize| {
        let (start, end) = (step * len / count, (step + 1) * len / count);
        // The wobble keeps the sample from falling on one column of a scanner's grid.
        let first = start + step * 7919 % (end - start);
        (first..end)
            .chain(start..first)
            .find(|&row| is_finite(points, row))
            .map(|row| row as u32)
    };
    (0..count).filter_map(pick).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::inputs::gaussian;

    #[test]
    fn slices_of_any_size_give_the_lists_of_one_search() {
        let (index, run) = (
            Index::new(gaussian::<f32>(700, 3, 1).into()),
            Run::default(),
        );
        let lists = |found: &Neighbours| {
            Vec::from_iter((0..found.query_count()).map(|q| found.indices_of(q).to_vec()))
        };
        let queries = Index::new(gaussian::<f32>(333, 3, 2).into());
        for slice_entries in [1000, 13 * 699, 13 * 700] {
            let mut work = Work {
                slice_entries,
                ..Work::new(&run)
            };
            let mut joined = Vec::new();
            work.own_nearest(&index, 5, |_, found| joined.extend(lists(found)))
                .unwrap();
            assert_eq!(
                joined,
                lists(&index.knn(Queries::All, 5, &run).unwrap().value)
            );

            joined.clear();
            work.nearest(&index, &queries, |_, found| joined.extend(lists(found)))
                .unwrap();
            assert_eq!(
                joined,
                lists(&index.nearest(queries.points(), &run).unwrap().value)
            );

            // Lists of all three rounds' lengths.
            let search = |queries: Queries, cap, run: &Run| {
                Ok(index
                    .radius(queries, 2.5, Some(cap), run)?
                    .map(|found| found.neighbours))
            };
            joined = vec![Vec::new(); 700];
            work.within(&index, search, |whole, found| {
                whole.iter().for_each(|&(place, row)| {
                    joined[row as usize].extend(found.indices_of(place as usize))
                });
            })
            .unwrap();
            assert_eq!(
                joined,
                lists(&search(Queries::All, 700, &run).unwrap().value)
            );
        }
    }
}
