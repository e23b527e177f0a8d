//! What an audit finds.

use crate::data::NONE;

/// What an edge is. Each has one kind, and the mismatches come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Listed, but no neighbour.
    Wrong,
    /// A neighbour that is not listed.
    Missing,
    /// Joins two batches.
    AcrossBatches,
    /// Joins a point to itself.
    SelfLoop,
    /// Listed before.
    Repeat,
    /// Exactly as far as the neighbour that it replaces, or exactly at the radius.
    Tie,
    /// The same, but for the rounding of 32-bit floats.
    NearTie,
    /// Within the radius, in the place of a nearer point. Some searches keep the first that they
    /// meet.
    Capped,
}

impl Kind {
    /// In order.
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

    /// Whether exact search rules it out.
    pub fn is_mismatch(self) -> bool {
        self < Self::Tie
    }

    /// As the CSV spells it.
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

    /// In words for the user.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Wrong => "Listed, but no neighbour",
            Self::Missing => "A neighbour that is not listed",
            Self::AcrossBatches => "Joins two batches",
            Self::SelfLoop => "Joins a point to itself",
            Self::Repeat => "Listed before",
            Self::Tie => "No mismatch: exactly at the limit, so either choice is right",
            Self::NearTie => "No mismatch: at the limit but for 32-bit rounding",
            Self::Capped => "No mismatch: within the radius, though not among the nearest",
        }
    }
}

/// An edge that differs from exact search.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Finding {
    /// How it differs.
    pub kind: Kind,
    /// The point whose neighbour it is, or should be.
    pub centre: u32,
    /// Its other end.
    pub neighbour: u32,
    /// The edge's place in the list, or [`NONE`] if it is not there.
    pub edge: u32,
    /// Infinite if an end is not finite.
    pub distance: f64,
    /// Where the centre's neighbours end: at the last of them, or at the radius.
    pub limit: f64,
    /// Whether a mismatch is as small as the error of a 32-bit search at these coordinates.
    pub may_be_rounding: bool,
}

/// All that an audit found.
#[derive(Clone, Debug, PartialEq)]
pub struct Audit {
    /// How many edges were listed.
    pub edges: usize,
    /// By kind, and then by centre.
    pub findings: Vec<Finding>,
    /// Whether the edges' first ends repeat as centres do, while their second ends do not, or the
    /// other way round.
    pub seems_reversed: bool,
}

impl Audit {
    /// The findings of one kind, by centre.
    pub fn of_kind(&self, kind: Kind) -> &[Finding] {
        let before =
            |end: &dyn Fn(Kind) -> bool| self.findings.partition_point(|finding| end(finding.kind));
        &self.findings[before(&|other| other < kind)..before(&|other| other <= kind)]
    }

    /// The findings that exact search rules out.
    pub fn mismatches(&self) -> &[Finding] {
        &self.findings[..self
            .findings
            .partition_point(|finding| finding.kind.is_mismatch())]
    }

    /// How many mismatches each of `rows` points is the centre of.
    pub fn mismatches_by_point(&self, rows: usize) -> Vec<u32> {
        let mut counts = vec![0; rows];
        self.mismatches()
            .iter()
            .for_each(|mismatch| counts[mismatch.centre as usize] += 1);
        counts
    }

    /// How many mismatches may be a 32-bit search's rounding.
    pub fn rounded_mismatches(&self) -> usize {
        self.mismatches()
            .iter()
            .filter(|mismatch| mismatch.may_be_rounding)
            .count()
    }

    /// What may explain the mismatches.
    pub fn remarks(&self) -> Vec<String> {
        let rounded = self.rounded_mismatches();
        let rounding = format!(
            "{rounded} of the mismatches are as small as the error of a 32-bit search at these coordinates. Centre the \
            points, or search in 64 bits."
        );
        let flow = "The edges seem to have the other flow: the row taken for the neighbours repeats as centres do.";
        [
            (rounded > 0).then_some(rounding),
            self.seems_reversed.then(|| flow.to_owned()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// A line for each finding. A missing edge has no number.
    pub fn write_csv(&self, file: &mut impl std::io::Write) -> std::io::Result<()> {
        writeln!(
            file,
            "kind,edge,centre,neighbour,distance,limit,is_fault,may_be_rounding"
        )?;
        self.findings.iter().try_for_each(|finding| {
            let Finding {
                kind,
                centre,
                neighbour,
                edge,
                distance,
                limit,
                may_be_rounding,
            } = *finding;
            let edge = if edge == NONE {
                String::new()
            } else {
                edge.to_string()
            };
            let [is_fault, rounding] = [kind.is_mismatch(), may_be_rounding].map(u8::from);
            writeln!(
                file,
                "{},{edge},{centre},{neighbour},{distance},{limit},{is_fault},{rounding}",
                kind.name()
            )
        })
    }
}
