//! Repeats the search that some edges claim to come from, and has each point's edges judged.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::judge::Judge;
use super::listed::{Listed, degrees};
use super::{Audit, Finding};
use crate::compute::search::reduce::{Kernel, List, Neighbourhoods, Reduction};
use crate::compute::search::{Index, Metric, Neighbourhood};
use crate::compute::{Run, Timed};
use crate::data::NONE;
use crate::data::parallel::{self, BLOCK, blocks};
use crate::tools::error::{check_filled, is_finite, parameter};
use crate::tools::support::work::Work;
use crate::tools::{Error, Result};

/// A radius search without a cap is screened with lists of at most this length.
const LONGEST_SCREENED: usize = 256;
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
    let listed = work.build(|| Listed::new(edges, usize::from(!rule.centre_first), count));
    let suspects = suspects(index, &listed, rule, &mut work)?;

    let judge = Judge::new(index, &listed, rule);
    let findings = Mutex::new(Vec::new());
    let weigh = |list: List| {
        let mut own = Vec::new();
        judge.weigh(list.row as u32, list.indices, &mut own);
        if !own.is_empty() {
            (findings.lock().unwrap_or_else(PoisonError::into_inner)).extend(own);
        }
    };
    let lists = rule.lists(rule.neighbourhood);
    if suspects.as_ref().is_none_or(|rows| !rows.is_empty()) {
        work.take(index.for_each_list(lists, suspects, &weigh, run))?;
    }
    let mut findings = findings
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner);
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
        seems_reversed: seems_reversed(edges, &listed, rule),
        findings,
    })
}

impl Rule {
    fn lists(self, neighbourhood: Neighbourhood) -> Neighbourhoods<'static> {
        Neighbourhoods {
            metric: self.metric,
            ..Neighbourhoods::own(neighbourhood)
        }
    }
}

/// The centres whose edges are not plainly right. Only their lists come to the judge. `None` stands
/// for all.
fn suspects(
    index: &Index,
    listed: &Listed,
    rule: Rule,
    work: &mut Work,
) -> Result<Option<Vec<u32>>> {
    let points = index.points();
    let longest_listed = || {
        listed
            .offsets
            .windows(2)
            .map(|ends| ends[1] - ends[0])
            .max()
    };
    let length = match rule.neighbourhood.most() {
        Some(most) => most.saturating_sub(rule.loops.into()),
        None => LONGEST_SCREENED.min(longest_listed().unwrap_or(0) as usize + 1),
    };
    let (neighbourhood, has_room) = match rule.neighbourhood {
        Neighbourhood::Knn(_) => (Neighbourhood::Knn(length), true),
        Neighbourhood::Radius { radius, .. } => {
            let cap = Some(length);
            (Neighbourhood::Radius { radius, cap }, radius > 0.0)
        }
    };
    // Only under a length is a point sure to be its own nearest.
    if length == 0 || (rule.loops && !(rule.metric.is_length() && has_room)) {
        return Ok(None);
    }
    let reduction = Reduction {
        on_cpu: &|list: List| [listed.leads_to(list).into()],
        on_cuda: Some(Kernel {
            file: "tools/audit.cu",
            given: Some([&listed.offsets, &listed.neighbours]),
        }),
    };
    let lists = rule.lists(neighbourhood);
    let [agrees] = work.take(index.reduce::<u32, 1>(lists, reduction, work.run))?;
    let is_right = |row: usize| {
        let has_loop = listed.has_loop(row);
        let others = listed.neighbours_of(row).len() - usize::from(has_loop);
        let may_be_cut = rule.neighbourhood.most().is_none() && others == length;
        agrees[row] == 1 && !may_be_cut && has_loop == (rule.loops && is_finite(points, row))
    };
    let parts = parallel::map(blocks(points.len(), BLOCK), |rows| {
        Vec::from_iter(rows.filter(|&row| !is_right(row)).map(|row| row as u32))
    });
    Ok(Some(parts.concat()))
}

/// A centre has k edges, while a neighbour has any number.
fn seems_reversed(edges: &[[u32; 2]], listed: &Listed, rule: Rule) -> bool {
    let Neighbourhood::Knn(k) = rule.neighbourhood else {
        return false;
    };
    let count = listed.offsets.len() - 1;
    let has_k = |degree: u32| degree as usize == k;
    let centres = (listed.offsets.windows(2)).filter(|ends| has_k(ends[1] - ends[0]));
    let most_by_chance = (2 * centres.count() + FEWEST_TO_TELL).max(count / 2);
    most_by_chance < count && {
        let others = degrees(edges, rule.centre_first.into(), count).into_iter();
        others.filter(|degree| has_k(degree.load(Relaxed))).count() > most_by_chance
    }
}
