//! Exact search in a cloud that is read part by part.
//!
//! Each query has a ball, and each part that the ball reaches gives the points near it to an
//! ordinary [`Index`]. The lists are merged in the order that one index of the whole cloud would
//! give. A list is final once its k-th distance lies inside the ball, which is widened until it does.
//! Nothing here depends on the order of the rows, or on parts lying apart: those only save time.

mod balls;
mod lists;
mod nearest;

use std::iter::successors;
use std::sync::Arc;

pub use balls::{Balls, Halo, halves};
use lists::Answer;
pub use lists::{Lists, Neighbour};
pub use nearest::nearest_distances;

use super::reduce::{Kernel, Neighbourhoods, OfDistances, Reduction};
use super::{Index, Metric, Neighbourhood, Queries, Search};
use crate::compute::{Backend, Error, Result, Run, Timed, Timings};
use crate::data::{Chunked, Matrix};

/// A ball that held too few points is widened by this, so many times, and then holds everything.
const WIDENING: f64 = 4.0;
const WIDENINGS: usize = 12;
/// The lists of one slice of the queries take this share of the budget.
const SHARE_OF_LISTS: u64 = 8;
/// Each slice reads its halos anew.
const FEWEST_QUERIES: u64 = 64;

/// What is asked of a cloud.
#[derive(Clone, Copy)]
pub struct StreamedSearch<'a> {
    pub cloud: &'a dyn Chunked,
    pub neighbourhood: Neighbourhood,
    /// L2 or L1.
    pub metric: Metric,
}

/// Queries that are rows of a part which is in memory.
#[derive(Clone, Copy)]
struct Own<'a> {
    part: usize,
    index: &'a Index,
    rows: &'a [u32],
}

impl<'a> StreamedSearch<'a> {
    /// The `k` nearest under L2.
    pub fn knn(cloud: &'a dyn Chunked, k: usize) -> Self {
        Self {
            cloud,
            neighbourhood: Neighbourhood::Knn(k),
            metric: Metric::L2,
        }
    }

    /// The neighbours of each query, as [`Index::find`] would give them.
    pub fn find(self, queries: &Matrix, run: &Run) -> Result<Timed<Lists>> {
        self.neighbourhood.check(self.metric)?;
        if !self.metric.is_length() {
            let expected = "l2 or l1 in a cloud that is streamed";
            return Err(Error::parameter("the metric", expected, self.metric.name()));
        }
        Error::check_equal(
            "values in a row",
            ("the points", 3),
            ("the queries", queries.dim()),
        )?;
        let mut timings = Timings::new(Backend::Cpu);
        let value = self.lists(queries, None, run, &mut timings)?;
        Ok(Timed { value, timings })
    }

    /// A number for each row of one of the cloud's parts, from the distances of its neighbours. Only
    /// those whose k-th nearest in the part is as far as another part need more than the part's own index.
    /// The `kernel` gives the same number as `reduce`, and then the list's last distance.
    pub fn reduce_part(
        self,
        part: usize,
        points: Matrix,
        (reduce, kernel): (fn(&[f64]) -> f64, Kernel),
        run: &Run,
    ) -> Result<Timed<Vec<f64>>> {
        let Neighbourhood::Knn(k) = self.neighbourhood else {
            return Err(Error::parameter(
                "the neighbourhood",
                "k nearest",
                "a radius",
            ));
        };
        let index = Index::new(Arc::new(points));
        let with_reach = |distances: &[f64]| [reduce(distances), *distances.last().unwrap_or(&0.0)];
        let reduction = Reduction {
            on_cpu: &OfDistances(with_reach),
            on_cuda: Some(kernel),
        };
        let lists = Neighbourhoods {
            metric: self.metric,
            ..Neighbourhoods::own(self.neighbourhood)
        };
        let Timed {
            value: [mut value, mut reaches],
            mut timings,
        } = index.reduce::<f64, 2>(lists, reduction, &quiet(run))?;
        let mut finite = (0..reaches.len()).filter(|&row| is_finite(index.points(), row));
        if finite.nth(k).is_none() {
            reaches.fill(f64::INFINITY);
        }
        let at_seams = Balls::new(index.points(), reaches).reaching_others(self.cloud, part);
        for rows in at_seams.chunks(self.queries_at_once()) {
            let own = Own {
                part,
                index: &index,
                rows,
            };
            let lists = self.lists(&index.points().select(rows), Some(own), run, &mut timings)?;
            for (&row, reduced) in rows.iter().zip(lists.reduced(reduce)) {
                value[row as usize] = reduced;
            }
        }
        Ok(Timed { value, timings })
    }

    fn queries_at_once(self) -> usize {
        let most = self.neighbourhood.most().unwrap_or(1) as u64;
        let bytes = 128 + most * 3 * size_of::<Neighbour>() as u64;
        (self.cloud.budget().0 / SHARE_OF_LISTS / bytes).max(FEWEST_QUERIES) as usize
    }

    fn lists(
        self,
        queries: &Matrix,
        own: Option<Own>,
        run: &Run,
        timings: &mut Timings,
    ) -> Result<Lists> {
        let is_finite = |&query: &u32| is_finite(queries, query as usize);
        let mut open = Vec::from_iter((0..queries.len() as u32).filter(is_finite));
        let mut lists = Lists::new(queries.len());
        for radius in self.radii() {
            self.search_within(radius, queries, &open, own, &mut lists, run, timings)?;
            let Neighbourhood::Knn(k) = self.neighbourhood else {
                break;
            };
            open.retain(|&query| {
                let list = &mut lists.lists[query as usize];
                let reach = list.get(k - 1).map_or(f64::INFINITY, |it| it.distance);
                if reach > radius {
                    list.clear();
                }
                reach > radius
            });
            if open.is_empty() {
                break;
            }
        }
        Ok(lists)
    }

    /// Lists, for the `open` queries, at least their neighbours within `radius`.
    #[expect(clippy::too_many_arguments, reason = "it is the body of one loop")]
    fn search_within(
        self,
        radius: f64,
        queries: &Matrix,
        open: &[u32],
        own: Option<Own>,
        lists: &mut Lists,
        run: &Run,
        timings: &mut Timings,
    ) -> Result<()> {
        let quiet = quiet(run);
        let mut radii = vec![f64::NAN; queries.len()];
        open.iter()
            .for_each(|&query| radii[query as usize] = radius);
        let mut ask = |index: &Index,
                       asked: Queries,
                       asking: &[u32],
                       row_of: &(dyn Fn(u32) -> u64 + Sync),
                       radii: &mut [f64]| {
            let search = Search {
                metric: self.metric,
                ..asked.into()
            };
            let neighbourhood = match self.neighbourhood {
                Neighbourhood::Knn(k) => Neighbourhood::Knn(k.min(index.points().len())),
                radius => radius,
            };
            let found = index.find(search, neighbourhood, &quiet)?;
            timings.add(&found.timings);
            let answer = Answer {
                queries,
                asking,
                points: index.points(),
                row_of,
                found: &found.value,
            };
            lists.merge(&answer, self.neighbourhood, self.metric);
            if let Neighbourhood::Knn(k) = self.neighbourhood {
                for query in asking.iter().map(|&query| query as usize) {
                    let last = lists.lists[query].get(k - 1);
                    radii[query] = last.map_or(radius, |last| last.distance.min(radius));
                }
            }
            Ok::<_, Error>(())
        };
        let chunking = self.cloud.chunking();
        if let Some(Own { part, index, rows }) = own {
            let first = chunking.rows(chunking.parts()[part].clone()).start;
            let rows = Vec::from_iter(open.iter().map(|&query| rows[query as usize]));
            let row_of = |row| first + u64::from(row);
            ask(index, Queries::Rows(&rows), open, &row_of, &mut radii)?;
        }
        let mut balls = Balls::new(queries, radii);
        for (part, chunks) in chunking.parts().iter().enumerate() {
            run.progress.check()?;
            if own.is_none_or(|own| own.part != part)
                && let Some(halo) = balls.halo(self.cloud, chunks.clone(), &quiet.progress)?
            {
                let (index, asked) = (Index::new(halo.points.into()), queries.select(&halo.asking));
                let row_of = |row| halo.rows[row as usize];
                ask(
                    &index,
                    Queries::Points(&asked),
                    &halo.asking,
                    &row_of,
                    &mut balls.radii,
                )?;
            }
        }
        Ok(())
    }

    /// Of the balls, in turn.
    fn radii(self) -> impl Iterator<Item = f64> {
        let widened = successors(Some(self.first_radius()), |radius| Some(WIDENING * radius));
        widened.take(WIDENINGS).chain([f64::INFINITY])
    }

    /// For k nearest, a few times the radius that would hold them if a typical part were flat.
    fn first_radius(self) -> f64 {
        const AMPLE: f64 = 2.0;
        let k = match self.neighbourhood {
            Neighbourhood::Knn(k) => k as f64,
            Neighbourhood::Radius { radius, .. } => return radius,
        };
        let chunking = self.cloud.chunking();
        let of_part = |chunks: &std::ops::Range<usize>| {
            let (bounds, rows) = (
                self.cloud.bounds_of(chunks.clone()),
                chunking.rows(chunks.clone()),
            );
            let mut sides = [0, 1, 2].map(|axis| bounds.max[axis] - bounds.min[axis]);
            sides.sort_by(f64::total_cmp);
            let share = k / (rows.end - rows.start) as f64;
            AMPLE * (sides[2] * sides[1] * share).sqrt().max(sides[2] * share)
        };
        let radii = chunking.parts().iter().map(of_part);
        let mut radii = Vec::from_iter(radii.filter(|radius| radius.is_normal() && *radius > 0.0));
        radii.sort_by(f64::total_cmp);
        radii.get(radii.len() / 2).copied().unwrap_or(1.0)
    }
}

impl Lists {
    fn reduced(&self, reduce: fn(&[f64]) -> f64) -> impl Iterator<Item = f64> {
        let mut distances = Vec::new();
        self.lists.iter().map(move |list| {
            distances.clear();
            distances.extend(list.iter().map(|neighbour| neighbour.distance));
            reduce(&distances)
        })
    }
}

fn is_finite(points: &Matrix, row: usize) -> bool {
    points.position(row).iter().all(|value| value.is_finite())
}

/// For one of many searches, which would each start the progress bar anew.
fn quiet(run: &Run) -> Run {
    Run {
        device: run.device,
        progress: run.progress.part(),
    }
}
