//! Visits lists on the host, in slices that take bounded memory.

use super::{List, Neighbourhoods};
use crate::compute::search::{Index, Queries, Search};
use crate::compute::{Backend, Phase, Result, Run, Timed, Timings};
use crate::data::{Neighbours, parallel};

/// Neighbours in one slice: 256 MB in 32 bits, which is enough to keep a GPU busy.
const SLICE_ENTRIES: usize = 1 << 25;
/// A query's own copy and its place in the order cost about as much as this many neighbours.
const QUERY_ENTRIES: usize = 8;
/// The first cap of a radius search that has none, and what each further round multiplies it by.
const FIRST_CAP: usize = 64;
const CAP_GROWTH: usize = 8;
const TASK_LISTS: usize = 1 << 10;

type Visit<'a> = dyn Fn(List) + Sync + 'a;

impl Index {
    /// Hands `visit` the whole list of each of the queries in `rows`, which must ascend, or else of
    /// all. Many threads call it, in no fixed order.
    #[doc(hidden)]
    pub fn for_each_list(
        &self,
        lists: Neighbourhoods,
        rows: Option<Vec<u32>>,
        visit: &Visit,
        run: &Run,
    ) -> Result<Timed<()>> {
        lists.neighbourhood.check(lists.metric)?;
        let count = lists.queries.unwrap_or(self).points().len();
        let rows = rows.unwrap_or_else(|| parallel::collect(count, |row| row as u32));
        let timings = self.visit_in_slices(lists, rows, SLICE_ENTRIES, visit, run)?;
        Ok(Timed { value: (), timings })
    }

    /// Without a limit to the lists' length, a query that fills its cap asks again with a larger one,
    /// in a smaller slice.
    fn visit_in_slices(
        &self,
        lists: Neighbourhoods,
        mut rows: Vec<u32>,
        slice_entries: usize,
        visit: &Visit,
        run: &Run,
    ) -> Result<Timings> {
        let mut timings = Timings::new(Backend::Cpu);
        let longest = lists.neighbourhood.most().unwrap_or(usize::MAX);
        let longest = longest.min(self.points().len().max(1));
        let mut cap = (lists.neighbourhood.most().unwrap_or(FIRST_CAP)).min(longest);
        while !rows.is_empty() {
            let mut crowded = Vec::new();
            let slices = rows.chunks(slice_entries.div_ceil(cap + QUERY_ENTRIES));
            for (number, slice) in slices.enumerate() {
                // The first slice shows its own progress, as it may build the index.
                let progress = match number {
                    0 => run.progress.clone(),
                    _ => run.progress.part(),
                };
                let found = self.find_rows(lists.cut_to(cap), slice, &Run { progress, ..*run })?;
                timings.add(&found.timings);
                let may_be_cut = |length| length == cap && cap < longest;
                crowded.extend(timings.measure(Phase::Query, || {
                    visit_whole(&found.value, slice, &may_be_cut, visit)
                }));
                if number == 0 {
                    run.progress.begin("Finding neighbours", rows.len() as u64);
                }
                run.progress.advance(slice.len() as u64)?;
            }
            rows = crowded;
            cap = cap.saturating_mul(CAP_GROWTH).min(longest);
        }
        Ok(timings)
    }

    fn find_rows(
        &self,
        lists: Neighbourhoods,
        rows: &[u32],
        run: &Run,
    ) -> Result<Timed<Neighbours>> {
        let all = lists.search();
        let (selected, batches);
        let search = match lists.queries {
            _ if rows.len() == lists.queries.unwrap_or(self).points().len() => all,
            None => Search {
                queries: Queries::Rows(rows),
                ..all
            },
            Some(queries) => {
                selected = queries.points().select(rows);
                batches = queries.batches().map(|batches| batches.select(rows));
                Search {
                    queries: Queries::Points(&selected),
                    batches: batches.as_ref(),
                    ..all
                }
            }
        };
        let found = self.find(search, lists.neighbourhood, run)?;
        Ok(found.map(|found| found.neighbours))
    }
}

/// Gives the rows whose lists may be cut, which it does not visit.
fn visit_whole(
    found: &Neighbours,
    rows: &[u32],
    may_be_cut: &(dyn Fn(usize) -> bool + Sync),
    visit: &Visit,
) -> Vec<u32> {
    let crowded = parallel::map(parallel::blocks(rows.len(), TASK_LISTS), |queries| {
        let mut crowded = Vec::new();
        let mut distances = Vec::new();
        for query in queries {
            let indices = found.indices_of(query);
            if may_be_cut(indices.len()) {
                crowded.push(rows[query]);
                continue;
            }
            distances.clear();
            distances.extend(found.of(query).map(|(_, distance)| distance));
            visit(List {
                row: rows[query] as usize,
                indices,
                distances: &distances,
            });
        }
        crowded
    });
    crowded.concat()
}

#[cfg(test)]
mod tests {
    use std::sync::OnceLock;

    use super::*;
    use crate::checks::inputs::gaussian;
    use crate::compute::search::Neighbourhood;

    #[test]
    fn slices_of_any_size_give_the_lists_of_one_search() {
        let run = Run::default();
        let index = Index::new(gaussian::<f32>(700, 3, 1).into());
        let queries = Index::new(gaussian::<f32>(333, 3, 2).into());
        let cases = [
            Neighbourhoods::own(Neighbourhood::Knn(5)),
            Neighbourhoods::nearest_to(&queries),
            // Lists of all three rounds' lengths.
            Neighbourhoods::own(Neighbourhood::Radius {
                radius: 2.5,
                cap: None,
            }),
        ];
        for lists in cases {
            let whole = index.find(lists.search(), lists.neighbourhood, &run);
            let whole = whole.unwrap().value.neighbours;
            let count = whole.query_count();
            for slice_entries in [1000, 13 * 699, 13 * 700] {
                let seen = vec![OnceLock::new(); count];
                let keep = |list: List| seen[list.row].set(list.indices.to_vec()).unwrap();
                let rows = (0..count as u32).collect();
                (index.visit_in_slices(lists, rows, slice_entries, &keep, &run)).unwrap();
                assert!((0..count).all(|row| seen[row].get().unwrap() == whole.indices_of(row)));
            }
        }
    }
}
