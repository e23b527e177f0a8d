//! Holds a sample of an operator's result against the oracle.

use super::oracle::Oracle;
use crate::compute;
use crate::compute::search::Metric;
use crate::data::{Graph, Matrix, NONE, Neighbours, Walks};
use crate::tools;

/// What is wrong, if anything is.
pub type Verdict = Result<(), String>;

/// Who searched among what.
#[derive(Clone, Copy)]
pub struct Searched<'a> {
    pub points: &'a Matrix,
    /// `None` if the points queried each other.
    pub queries: Option<&'a Matrix>,
    pub metric: Metric,
    /// Rows in each batch, if consecutive rows form batches of one size.
    pub batch_size: Option<usize>,
}

impl<'a> From<&'a Matrix> for Searched<'a> {
    fn from(points: &'a Matrix) -> Self {
        Self {
            points,
            queries: None,
            metric: Metric::L2,
            batch_size: None,
        }
    }
}

/// The result of a tool on generated data, which it has no reason to refuse.
pub(super) fn unrefused<T>(result: tools::Result<T>) -> compute::Result<T> {
    result.map_err(|error| match error {
        tools::Error::Compute(error) => error,
        refusal => unreachable!("a tool refused generated data: {refusal}"),
    })
}

/// About `sample` evenly spaced numbers below `count`.
pub(super) fn spread(count: usize, sample: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by(count.div_ceil(sample).max(1))
}

impl Searched<'_> {
    fn may_list(&self, query: usize) -> impl Fn(u32) -> bool + Sync {
        let size = self.batch_size.unwrap_or(usize::MAX);
        let has_queries = self.queries.is_some();
        move |row| (has_queries || row as usize != query) && row as usize / size == query / size
    }

    fn oracle(&self, query: usize) -> Oracle<'_> {
        Oracle::new(
            self.points,
            self.queries.unwrap_or(self.points),
            query,
            self.metric,
        )
    }

    pub fn check_nearest(&self, found: &Neighbours, sample: usize) -> Verdict {
        spread(found.query_count(), sample)
            .try_for_each(|query| self.check_list(found, query, found.k()))
    }

    pub fn check_within(
        &self,
        found: &Neighbours,
        radius: f64,
        cap: Option<usize>,
        sample: usize,
    ) -> Verdict {
        spread(found.query_count(), sample).try_for_each(|query| {
            let listed = found.indices_of(query).len();
            let oracle = self.oracle(query);
            let next = oracle
                .nearest(listed + 1, self.may_list(query))
                .get(listed)
                .map(|next| next.1);
            let misses = Some(listed) != cap
                && next.is_some_and(|next| next < radius && !oracle.agrees(next, radius));
            if misses || found.of(query).any(|(_, distance)| distance >= radius) {
                return Err(format!(
                    "query {query}: {listed} neighbours are not those inside the radius"
                ));
            }
            self.check_list(found, query, listed)
        })
    }

    fn check_list(&self, found: &Neighbours, query: usize, k: usize) -> Verdict {
        let verdict =
            self.oracle(query)
                .check(&Vec::from_iter(found.of(query)), k, self.may_list(query));
        verdict.map_err(|error| format!("query {query}: {error}"))
    }

    /// Checks that each of the first batch's `rows` was, to within rounding, the farthest from
    /// those before it.
    pub fn check_farthest(&self, rows: &[u32]) -> Verdict {
        let mut gaps = vec![f64::INFINITY; self.batch_size.unwrap_or(self.points.len())];
        for (turn, &row) in rows.iter().enumerate() {
            let oracle = self.oracle(row as usize);
            let widest = gaps.iter().copied().fold(0.0, f64::max);
            if !oracle.agrees(gaps[row as usize], widest) {
                return Err(format!(
                    "sample {turn} lies {} from the others, but a point lies {widest}",
                    gaps[row as usize]
                ));
            }
            gaps.iter_mut()
                .zip(0..)
                .for_each(|(gap, other)| *gap = gap.min(oracle.distance(other)));
        }
        Ok(())
    }

    /// Checks that a kNN graph has an edge from each sampled point to all that are plainly among
    /// its nearest.
    pub fn check_graph(&self, graph: &Graph, k: usize, sample: usize) -> Verdict {
        spread(graph.node_count(), sample).try_for_each(|node| {
            let oracle = self.oracle(node);
            let row = graph.neighbours(node as u32);
            let mut linked =
                Vec::from_iter(row.iter().map(|&other| (other, oracle.distance(other))));
            linked.sort_by(|a, b| a.1.total_cmp(&b.1));
            linked.truncate(k);
            oracle
                .check(&linked, k, self.may_list(node))
                .map_err(|error| format!("node {node}: {error}"))
        })
    }
}

/// Checks that walks follow arcs, and stop only at dead ends.
pub fn check_walks(graph: &Graph, walks: &Walks, sample: usize) -> Verdict {
    for walk in spread(walks.count(), sample) {
        for step in walks.nodes[walk * (walks.length + 1)..][..=walks.length].windows(2) {
            let onward = if step[0] == NONE {
                &[]
            } else {
                graph.neighbours(step[0])
            };
            let is_sound = if step[1] == NONE {
                onward.is_empty()
            } else {
                onward.binary_search(&step[1]).is_ok()
            };
            if !is_sound {
                return Err(format!(
                    "walk {walk} does not follow an edge from node {}",
                    step[0]
                ));
            }
        }
    }
    Ok(())
}
