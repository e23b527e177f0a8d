//! Repeats the search that some edges claim to come from, and has each point's edges judged.

use super::judge::Judge;
use super::{Audit, Finding};
use crate::compute::search::{Index, Metric, Neighbourhood, Queries, Search};
use crate::compute::{Run, Timed};
use crate::data::{NONE, Neighbours, parallel};
use crate::tools::error::{check_filled, parameter};
use crate::tools::support::work::Work;
use crate::tools::{Error, Result};

const TASK_ROWS: usize = 1 << 10;
/// Among fewer points, the degrees can favour a flow by chance.
const FEWEST_TO_TELL: usize = 16;

/// The search that the edges claim to come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    /// Which points each centre should be joined to.
    pub neighbourhood: Neighbourhood,
    /// How the search measured.
    pub metric: Metric,
    /// Whether a point is a neighbour of itself, which then takes one of its places.
    pub loops: bool,
    /// Whether each edge names its centre first. PyTorch Geometric calls that flow
    /// `target_to_source`.
    pub centre_first: bool,
}

/// Checks `edges`, as listed, with their repeats.
pub fn audit(index: &Index, edges: &[[u32; 2]], rule: Rule, run: &Run) -> Result<Timed<Audit>> {
    let (count, mut work) = (index.points().len(), Work::new(run));
    check_filled("the cloud", index.points())?;
    if edges.len() >= NONE as usize {
        return Err(parameter(
            "the number of edges",
            "below 4,294,967,295",
            edges.len(),
        ));
    }
    let highest = |edge: usize| edges[edge][0].max(edges[edge][1]);
    if let Some(edge) = parallel::position(edges.len(), |edge| highest(edge) as usize >= count) {
        return Err(Error::UnknownPoint {
            edge,
            point: highest(edge),
            count,
        });
    }
    let judge = work.measure(|| Judge::new(index, edges, rule));
    let mut findings = Vec::new();
    let mut visit =
        |count: usize, list_at: &(dyn Fn(usize) -> (u32, u32) + Sync), found: &Neighbours| {
            let parts = parallel::map(parallel::blocks(count, TASK_ROWS), |lists| {
                let mut findings = Vec::new();
                for (place, row) in lists.map(list_at) {
                    judge.weigh(row, found.indices_of(place as usize), &mut findings);
                }
                findings
            });
            findings.extend(parts.into_iter().flatten());
        };
    let search = |queries: Queries, most: usize, run: &Run| {
        let search = Search {
            queries,
            metric: rule.metric,
            batches: None,
        };
        match rule.neighbourhood {
            Neighbourhood::Knn(_) => index.knn(search, most, run),
            Neighbourhood::Radius { radius, .. } => Ok(index
                .radius(search, radius, Some(most), run)?
                .map(|near| near.neighbours)),
        }
    };
    match rule.neighbourhood.most().map(|most| most.min(count)) {
        Some(most) => work.among_own(
            index,
            most,
            |queries, run| search(queries, most, run),
            |rows, found| {
                visit(
                    rows.len(),
                    &|place| (place as u32, (rows.start + place) as u32),
                    found,
                )
            },
        )?,
        None => work.within(index, search, |whole, found| {
            visit(whole.len(), &|list| whole[list], found)
        })?,
    }
    findings.sort_unstable_by_key(|finding: &Finding| {
        (
            finding.kind,
            finding.centre,
            finding.neighbour,
            finding.edge,
        )
    });
    work.finish(Audit {
        edges: edges.len(),
        findings,
        seems_reversed: seems_reversed(edges, count, rule),
    })
}

/// A centre has k edges, while a neighbour has any number.
fn seems_reversed(edges: &[[u32; 2]], count: usize, rule: Rule) -> bool {
    let Neighbourhood::Knn(k) = rule.neighbourhood else {
        return false;
    };
    let [first, second] = [0, 1].map(|end| {
        let mut degrees = vec![0u32; count];
        edges
            .iter()
            .for_each(|edge| degrees[edge[end] as usize] += 1);
        degrees
            .into_iter()
            .filter(|&degree| degree as usize == k)
            .count()
    });
    let (centres, others) = if rule.centre_first {
        (first, second)
    } else {
        (second, first)
    };
    others > count / 2 && others > 2 * centres + FEWEST_TO_TELL
}
