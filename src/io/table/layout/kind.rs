//! Whether a table holds a cloud, a graph or features.

use foldhash::HashSet;

use super::survey::{Look, Survey};
use super::{CLOUD_EXTENSIONS, EDGE_EXTENSIONS};
use crate::data::{Kind, Remedy};
use crate::io::shared::edges::{Columns, names_ends, whole_float};
use crate::io::shared::points;
use crate::io::table::{cells, matrix, roles};
use crate::io::{ErrorKind, Source};

/// Two ends, a weight and a little more. Beyond that, whole numbers are as likely to be counts or
/// pixels.
const WIDEST_PLAIN_GRAPH: usize = 5;
/// Positions, an intensity, colours and normals.
const WIDEST_PLAIN_CLOUD: usize = 10;

/// Colours that never pass this would be all but black.
const LARGEST_COUNT: f64 = 31.0;
const LEAST_MAP_COORDINATE: u64 = 10_000;

impl Survey<'_> {
    pub fn kind(&self, source: &Source) -> Result<Kind, ErrorKind> {
        let header = self.table.header.as_deref().unwrap_or_default();
        if source.has_extension(EDGE_EXTENSIONS)
            || names_ends(header)
            || self.table.konect().is_some()
        {
            return Ok(Kind::Graph);
        }
        if source.has_extension(CLOUD_EXTENSIONS)
            || roles::of_cloud(header, source.options.edition).is_some()
        {
            return Ok(Kind::Cloud);
        }
        let count = self.numeric.len();
        let has_ids = self.has_ids();
        let has_ends = self.has_ends();
        let is_plain = header.is_empty();
        let (kind, reason) = match count {
            _ if has_ends && count > WIDEST_PLAIN_GRAPH => {
                let cause = format!(
                    "its first two columns could name the ends of edges, but {count} hold numbers"
                );
                return Err(ErrorKind::ambiguous(Remedy::Kind, cause));
            }
            2 | 3 if !self.table.edition.is_first() && self.has_odd_ends() => {
                return Err(ErrorKind::ambiguous(
                    Remedy::Kind,
                    "its first two columns could number nodes or be coordinates",
                ));
            }
            2 | 3 if !self.table.edition.is_first() && self.has_whole_ends_after_index() => {
                return Err(ErrorKind::ambiguous(
                    Remedy::Kind,
                    "its whole numbers could be weighted edges or points",
                ));
            }
            _ if has_ends => (
                Kind::Graph,
                "a graph, since the first two columns hold names or whole numbers",
            ),
            2 | 3 => (
                Kind::Cloud,
                "a cloud, since two or three columns hold numbers",
            ),
            4 | 5 if is_plain => {
                let cause = format!(
                    "its {count} unnamed columns of numbers could be points with attributes, or features"
                );
                return Err(ErrorKind::ambiguous(Remedy::Kind, cause));
            }
            6..=WIDEST_PLAIN_CLOUD
                if (is_plain || self.table.is_numbered()) && !self.triples().is_empty() =>
            {
                if !self.table.edition.is_first() && self.could_be_counts() {
                    return Err(ErrorKind::ambiguous(
                        Remedy::Kind,
                        "its small whole numbers could be features, or the colours or normals of points",
                    ));
                }
                (
                    Kind::Cloud,
                    "a cloud, since three columns look like colours or normals",
                )
            }
            _ if has_ids => return Ok(Kind::Features),
            _ => (
                Kind::Features,
                "features, since no columns are named as coordinates",
            ),
        };
        source.progress.note(format!("Read as {reason}."));
        Ok(kind)
    }

    fn has_ids(&self) -> bool {
        self.table
            .header
            .iter()
            .flatten()
            .take(2)
            .any(|name| points::is_row_label(name))
            && self.numeric.len() >= 2
    }

    /// Whether the first two columns could name the ends of edges.
    fn has_ends(&self) -> bool {
        let is_series =
            self.has_numbered_names() && !(self.table.is_numbered() && self.numeric.len() == 3);
        let is_end = |&end: &usize| self.looks.get(end) != Some(&Look::Measure);
        !self.has_ids() && !is_series && Columns::ends_of(self.table).iter().all(is_end)
    }

    /// Whether three columns of whole numbers have titles that suit edges and points alike: those
    /// of pandas after its index, or `node` before a weight.
    fn has_whole_ends_after_index(&self) -> bool {
        let table = self.table;
        let is_whole = |&column: &usize| matches!(self.looks[column], Look::Count | Look::Whole);
        let is_weight = |name: &str| name.eq_ignore_ascii_case("weight");
        let is_default_frame = table.is_index(0) && table.is_numbered() && self.numeric.len() == 3;
        (is_default_frame && self.numeric.iter().all(is_whole))
            || (self.has_ids() && table.name(2).is_some_and(is_weight) && is_whole(&1))
    }

    /// Whether what passes for colours or normals could as well be counts, flags or pixels.
    fn could_be_counts(&self) -> bool {
        let table = self.table;
        let is_within = |column: usize, most: f64| {
            let mut numbers = table.cells(column).map(|cell| table.decimal.parse(cell));
            numbers
                .all(|number| number.is_ok_and(|n| n.fract() == 0.0 && (0.0..=most).contains(&n)))
        };
        let varies = |column: usize| table.cells(column).collect::<HashSet<_>>().len() > 1;
        let is_pixel =
            |&column: &usize| self.looks[column] != Look::Measure && is_within(column, 255.0);
        let triples = self.triples();
        let are_small = triples
            .iter()
            .all(|&(column, _)| is_within(column, LARGEST_COUNT));
        (are_small && triples.iter().any(|&(column, _)| varies(column)))
            || self.numeric.iter().all(is_pixel)
    }

    /// Whether two columns of large whole numbers lie far apart before a measure, as the eastings
    /// and northings of a grid of heights do.
    fn is_like_a_grid(&self, ends: [usize; 2]) -> bool {
        let [Some([a_low, a_high]), Some([b_low, b_high])] = ends.map(|end| {
            let numbers = || {
                self.table
                    .cells(end)
                    .filter_map(|cell| cell.parse::<u64>().ok())
            };
            Some([numbers().min()?, numbers().max()?])
        }) else {
            return false;
        };
        let gap = a_low.max(b_low).saturating_sub(a_high.min(b_high));
        self.table.header.is_none()
            && self.looks.get(2) == Some(&Look::Measure)
            && a_low.min(b_low) >= LEAST_MAP_COORDINATE
            && gap > (a_high - a_low).max(b_high - b_low)
    }

    /// Whether the first two columns hold whole numbers that ids seldom are: below zero, floats in
    /// only one, or a map's coordinates.
    fn has_odd_ends(&self) -> bool {
        let ends = Columns::ends_of(self.table);
        let filled = |end: usize| {
            self.table
                .cells(end)
                .filter(|cell| !cells::is_missing(cell))
        };
        let is_whole = |end: usize| matches!(self.looks.get(end), Some(Look::Count | Look::Whole));
        let is_floats =
            |end: usize| !is_whole(end) && filled(end).all(|cell| whole_float(cell).is_some());
        let is_negative = |end: usize| filled(end).any(|cell| cell.starts_with('-'));
        let [a, b] = ends;
        match (is_whole(a), is_whole(b)) {
            _ if self.has_ids() || !ends.iter().all(|end| self.numeric.contains(end)) => false,
            (true, true) => {
                self.has_ends() && (is_negative(a) || is_negative(b) || self.is_like_a_grid(ends))
            }
            (true, false) => is_floats(b),
            (false, true) => is_floats(a),
            (false, false) => false,
        }
    }

    /// The doubt about a table that would be read as a list of edges, and has the shape of
    /// something else.
    pub fn graph_doubt(&self, source: &Source) -> Option<ErrorKind> {
        let table = self.table;
        let header = self.table.header.as_deref().unwrap_or_default();
        let is_cloud = source.has_extension(CLOUD_EXTENSIONS)
            || roles::of_cloud(header, source.options.edition).is_some();
        let is_graph = match source.options.wanted_kind() {
            Some(kind) => kind == Kind::Graph,
            None => {
                source.has_extension(EDGE_EXTENSIONS)
                    || names_ends(header)
                    || (!is_cloud && self.has_ends())
            }
        };
        if !is_graph || !source.options.columns.is_empty() || table.edition.is_first() {
            return None;
        }
        let in_doubt = table
            .sample
            .first()
            .filter(|_| table.check_header().is_err());
        let titles = table
            .header
            .as_ref()
            .or(in_doubt)
            .map_or(header, Vec::as_slice);
        let may_be_matrix = !names_ends(header) && table.konect().is_none();
        may_be_matrix
            .then(|| matrix::doubt(table))
            .flatten()
            .or_else(|| Columns::of(table).missing_end(titles, table))
            .or_else(|| Columns::of(table).doubt(table))
    }

    /// Whether the columns of numbers are a series, such as f0, f1 and f2.
    fn has_numbered_names(&self) -> bool {
        let stem = |&column: &usize| {
            let name = self.table.name(column)?;
            Some(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'))
                .filter(|stem| stem.len() < name.len())
        };
        let stems: Vec<_> = self.numeric.iter().take(4).map(stem).collect();
        stems
            .windows(3)
            .any(|three| three[0].is_some() && three[0] == three[1] && three[1] == three[2])
            && self.looks.get(..2) != Some(&[Look::Words; 2])
    }
}
