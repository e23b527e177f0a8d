//! Holds a list of edges against exact search, and says what is wrong with it.

mod judge;

use judge::Judge;
use serde::{Deserialize, Serialize};

use super::error::{check_filled, parameter};
use super::work::Work;
use super::{Error, Result};
use crate::compute::search::{Index, Metric, Queries, Search};
use crate::compute::{Run, Timed};
use crate::data::{NONE, Neighbours, parallel};

const TASK_ROWS: usize = 1 << 10;
/// Among fewer points, the degrees can favour a flow by chance.
const FEWEST_TO_TELL: usize = 16;

/// The search that the edges claim to come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    pub reach: Reach,
    pub metric: Metric,
    /// Whether a point is a neighbour of itself, which then takes one of its places.
    pub loops: bool,
    /// Whether each edge names its centre first. PyTorch Geometric calls that flow `target_to_source`.
    pub centre_first: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reach {
    Nearest(usize),
    Within { radius: f64, cap: Option<usize> },
}

/// What an edge is. Each has one kind, and the faults come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Wrong,
    Missing,
    AcrossBatches,
    SelfLoop,
    Repeat,
    /// Exactly as far as the neighbour that it replaces, or exactly at the radius.
    Tie,
    /// The same, but for the rounding of 32-bit floats.
    NearTie,
    /// Within the radius, in the place of a nearer point. Some searches keep the first that they meet.
    Capped,
}

impl Kind {
    pub const ALL: [Self; 8] = [
        Self::Wrong,
        Self::Missing,
        Self::AcrossBatches,
        Self::SelfLoop,
        Self::Repeat,
        Self::Tie,
        Self::NearTie,
        Self::Capped,
    ];

    pub fn is_fault(self) -> bool {
        self < Self::Tie
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Wrong => "wrong",
            Self::Missing => "missing",
            Self::AcrossBatches => "across batches",
            Self::SelfLoop => "self-loop",
            Self::Repeat => "repeat",
            Self::Tie => "tie",
            Self::NearTie => "near tie",
            Self::Capped => "capped",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Wrong => "Listed, but no neighbour",
            Self::Missing => "A neighbour that is not listed",
            Self::AcrossBatches => "Joins two batches",
            Self::SelfLoop => "Joins a point to itself",
            Self::Repeat => "Listed before",
            Self::Tie => "No fault: exactly at the limit, so either choice is right",
            Self::NearTie => "No fault: at the limit but for 32-bit rounding",
            Self::Capped => "No fault: within the radius, though not among the nearest",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    pub kind: Kind,
    pub centre: u32,
    pub neighbour: u32,
    /// The edge's place in the list, or [`NONE`] if it is not there.
    pub edge: u32,
    /// Infinite if an end is not finite.
    pub distance: f64,
    /// Where the centre's neighbours end: at the last of them, or at the radius.
    pub limit: f64,
    /// Whether a fault is as small as the error of a 32-bit search at these coordinates.
    pub may_be_rounding: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Audit {
    pub edges: usize,
    /// By kind, and then by centre.
    pub findings: Vec<Finding>,
    /// Whether the edges' first ends repeat as centres do, while their second ends do not, or the other way round.
    pub seems_reversed: bool,
}

/// Checks `edges`, as listed, with their repeats.
pub fn audit(index: &Index, edges: &[[u32; 2]], rule: Rule, run: &Run) -> Result<Timed<Audit>> {
    let (count, mut work) = (index.points().len(), Work::new(run));
    check_filled("the cloud", index.points())?;
    if edges.len() >= NONE as usize {
        return Err(parameter("the number of edges", "below 4,294,967,295", edges.len()));
    }
    let highest = |edge: usize| edges[edge][0].max(edges[edge][1]);
    if let Some(edge) = parallel::position(edges.len(), |edge| highest(edge) as usize >= count) {
        return Err(Error::UnknownPoint { edge, point: highest(edge), count });
    }
    let judge = work.measure(|| Judge::new(index, edges, rule));
    let mut findings = Vec::new();
    let mut visit = |count: usize, list_at: &(dyn Fn(usize) -> (u32, u32) + Sync), found: &Neighbours| {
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
        let search = Search { queries, metric: rule.metric, batches: None };
        match rule.reach {
            Reach::Nearest(_) => index.knn(search, most, run),
            Reach::Within { radius, .. } => {
                Ok(index.radius(search, radius, Some(most), run)?.map(|near| near.neighbours))
            }
        }
    };
    match rule.reach.most().map(|most| most.min(count)) {
        Some(most) => work.among_own(
            index,
            most,
            |queries, run| search(queries, most, run),
            |rows, found| visit(rows.len(), &|place| (place as u32, (rows.start + place) as u32), found),
        )?,
        None => work.within(index, search, |whole, found| visit(whole.len(), &|list| whole[list], found))?,
    }
    findings.sort_unstable_by_key(|finding: &Finding| (finding.kind, finding.centre, finding.neighbour, finding.edge));
    work.finish(Audit { edges: edges.len(), findings, seems_reversed: seems_reversed(edges, count, rule) })
}

impl Reach {
    /// The most neighbours that a point has.
    fn most(self) -> Option<usize> {
        match self {
            Self::Nearest(k) => Some(k),
            Self::Within { cap, .. } => cap,
        }
    }
}

/// A centre has k edges, while a neighbour has any number.
fn seems_reversed(edges: &[[u32; 2]], count: usize, rule: Rule) -> bool {
    let Reach::Nearest(k) = rule.reach else { return false };
    let [first, second] = [0, 1].map(|end| {
        let mut degrees = vec![0u32; count];
        edges.iter().for_each(|edge| degrees[edge[end] as usize] += 1);
        degrees.into_iter().filter(|&degree| degree as usize == k).count()
    });
    let (centres, others) = if rule.centre_first { (first, second) } else { (second, first) };
    others > count / 2 && others > 2 * centres + FEWEST_TO_TELL
}

impl Audit {
    pub fn of_kind(&self, kind: Kind) -> &[Finding] {
        let before = |end: &dyn Fn(Kind) -> bool| self.findings.partition_point(|finding| end(finding.kind));
        &self.findings[before(&|other| other < kind)..before(&|other| other <= kind)]
    }

    pub fn faults(&self) -> &[Finding] {
        &self.findings[..self.findings.partition_point(|finding| finding.kind.is_fault())]
    }

    /// How many faults each of `rows` points is the centre of.
    pub fn faults_by_point(&self, rows: usize) -> Vec<u32> {
        let mut counts = vec![0; rows];
        self.faults().iter().for_each(|fault| counts[fault.centre as usize] += 1);
        counts
    }

    /// How many faults may be a 32-bit search's rounding.
    pub fn rounded_faults(&self) -> usize {
        self.faults().iter().filter(|fault| fault.may_be_rounding).count()
    }

    /// What may explain the faults.
    pub fn remarks(&self) -> Vec<String> {
        let rounded = self.rounded_faults();
        let rounding = format!(
            "{rounded} of the faults are as small as the error of a 32-bit search at these coordinates. Centre the \
            points, or search in 64 bits."
        );
        let flow = "The edges seem to have the other flow: the row taken for the neighbours repeats as centres do.";
        [(rounded > 0).then_some(rounding), self.seems_reversed.then(|| flow.to_owned())]
            .into_iter()
            .flatten()
            .collect()
    }

    /// A line for each finding. A missing edge has no number.
    pub fn write_csv(&self, file: &mut impl std::io::Write) -> std::io::Result<()> {
        writeln!(file, "kind,edge,centre,neighbour,distance,limit,is_fault,may_be_rounding")?;
        self.findings.iter().try_for_each(|finding| {
            let Finding { kind, centre, neighbour, edge, distance, limit, may_be_rounding } = *finding;
            let edge = if edge == NONE { String::new() } else { edge.to_string() };
            let [is_fault, rounding] = [kind.is_fault(), may_be_rounding].map(u8::from);
            writeln!(file, "{},{edge},{centre},{neighbour},{distance},{limit},{is_fault},{rounding}", kind.name())
        })
    }
}
