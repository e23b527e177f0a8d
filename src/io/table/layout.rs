//! Decides what a table holds and what each column is for: by the options, the header, the
//! extension and the values, in that order. Where two readings are both likely, it asks.

use foldhash::HashSet;

use super::numbers::is_figure;
use super::roles::{self, AXES, Role};
use super::{Field, TextTable, cells, matrix};
use crate::data::{Attribute, Kind, Remedy};
use crate::io::error::counted;
use crate::io::shared::edges::{Columns, names_ends, whole_float};
use crate::io::shared::points;
use crate::io::{Edition, ErrorKind, Source};

pub const CLOUD_EXTENSIONS: &[&str] = &["xyz", "xyzn", "xyzrgb", "pts", "asc"];
pub const EDGE_EXTENSIONS: &[&str] = &["edgelist", "edges", "el"];

/// Two ends, a weight and a little more. Beyond that, whole numbers are as likely to be counts or
/// pixels.
const WIDEST_PLAIN_GRAPH: usize = 5;
/// Positions, an intensity, colours and normals.
const WIDEST_PLAIN_CLOUD: usize = 10;

/// Colours that never pass this would be all but black.
const LARGEST_COUNT: f64 = 31.0;
const LEAST_MAP_COORDINATE: u64 = 10_000;

/// So many whole numbers, of which none repeats, are ids and no measure.
const TELLING_IDS: usize = 20;

pub struct Layout {
    pub kind: Kind,
    /// One for each column.
    pub roles: Vec<Role>,
}

/// What the sample shows of a column.
#[derive(Clone, Copy, PartialEq)]
enum Look {
    Empty,
    Words,
    /// Whole numbers that go up by one.
    Count,
    Whole,
    Measure,
}

/// Whether fields are column names that any kind of table knows.
pub fn is_known(header: &[Field]) -> bool {
    // Only the full names of axes show by themselves that a row is a header.
    names_ends(header) || roles::of_cloud(header, Edition::First).is_some()
}

impl Layout {
    pub fn kind_of(table: &TextTable, source: &Source) -> Result<Kind, ErrorKind> {
        source
            .options
            .wanted_kind()
            .map_or_else(|| Survey::of(table).kind(source), Ok)
    }

    pub fn of(table: &TextTable, source: &Source) -> Result<Self, ErrorKind> {
        let survey = Survey::of(table);
        if let Some(doubt) = survey.graph_doubt(source) {
            return Err(doubt);
        }
        table.check_header()?;
        let kind = Self::kind_of(table, source)?;
        let roles = match kind {
            _ if !source.options.columns.is_empty() => {
                chosen(&source.options.columns, kind, table.width())?
            }
            Kind::Cloud => survey.cloud(source)?,
            Kind::Graph => survey.graph(),
            Kind::Features => survey.features(source)?,
        };
        let needed: &[Role] = match kind {
            Kind::Cloud => &[Role::X, Role::Y],
            Kind::Graph => &[Role::Source, Role::Target],
            Kind::Features => &[Role::Feature],
        };
        match needed.iter().find(|role| !roles.contains(role)) {
            Some(role) => Err(ErrorKind::ambiguous(
                Remedy::Columns,
                format!("no column has the role {}", role.name()),
            )),
            None => Ok(Self { kind, roles }),
        }
    }
}

/// The user's roles, and for the columns after them the usual one.
pub fn completed(given: &[Role], kind: Kind, width: usize) -> Vec<Role> {
    let rest = if kind == Kind::Features {
        Role::Feature
    } else {
        Role::Attribute
    };
    given
        .iter()
        .copied()
        .chain(std::iter::repeat(rest))
        .take(width)
        .collect()
}

fn chosen(given: &[Role], kind: Kind, width: usize) -> Result<Vec<Role>, ErrorKind> {
    let is_repeated =
        |role: &Role| role.is_single() && given.iter().filter(|&other| other == role).count() > 1;
    let cause = if given.len() > width {
        format!(
            "{} are given, but the table has {}",
            counted(given.len(), "role"),
            counted(width, "column")
        )
    } else if let Some(role) = given.iter().find(|role| !role.suits(kind)) {
        format!(
            "the role {} does not go with the others, or with the kind of table",
            role.name()
        )
    } else if let Some(role) = Role::ALL.into_iter().find(is_repeated) {
        format!("two columns have the role {}", role.name())
    } else {
        return Ok(completed(given, kind, width));
    };
    Err(ErrorKind::ambiguous(Remedy::Columns, cause))
}

struct Survey<'t> {
    table: &'t TextTable<'t>,
    looks: Vec<Look>,
    /// The columns of numbers that no name marks as labels.
    numeric: Vec<usize>,
}

impl<'t> Survey<'t> {
    fn of(table: &'t TextTable) -> Self {
        let mut looks: Vec<_> = (0..table.width())
            .map(|column| look(table, column))
            .collect();
        // An organised scan may start with more rows of NaN than the sample holds.
        if looks.iter().all(|&look| look == Look::Empty) {
            looks.fill(Look::Measure);
        }
        let is_numeric = |&column: &usize| {
            let is_label =
                table.name(column).is_some_and(points::is_row_label) || table.is_index(column);
            !is_label && !matches!(looks[column], Look::Empty | Look::Words)
        };
        Self {
            table,
            numeric: (0..looks.len()).filter(is_numeric).collect(),
            looks,
        }
    }

    fn kind(&self, source: &Source) -> Result<Kind, ErrorKind> {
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
        !self.has_ids() && !is_series && Columns::of(self.table).ends.iter().all(is_end)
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
        let ends = Columns::of(self.table).ends;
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
    fn graph_doubt(&self, source: &Source) -> Option<ErrorKind> {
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
        let may_be_matrix = !names_ends(header) && table.konect().is_none();
        may_be_matrix
            .then(|| matrix::doubt(table))
            .flatten()
            .or_else(|| Columns::of(table).doubt(table))
    }

    /// Whether the columns of numbers are a series, such as f0, f1 and f2.
    fn has_numbered_names(&self) -> bool {
        let stem = |&column: &usize| {
            let name = self.table.name(column)?;
            Some(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'))
                .filter(|stem| stem.len() < name.len())
        };
        let stems: Vec<_> = self.numeric.iter().map(stem).collect();
        stems
            .windows(3)
            .take(2)
            .any(|three| three[0].is_some() && three[0] == three[1] && three[1] == three[2])
            && self.looks.get(..2) != Some(&[Look::Words; 2])
    }

    /// Whether the first column of numbers has no name, and seems to number the rows of the
    /// measures after it.
    fn starts_with_count(&self) -> bool {
        let look = |place: usize| self.numeric.get(place).map(|&column| self.looks[column]);
        self.table.header.is_none()
            && look(0) == Some(Look::Count)
            && look(1) == Some(Look::Measure)
    }

    /// Whether the first column of numbers holds whole ones that all but never repeat, before
    /// `measures` columns of measures. Surveyors number their points so, with gaps and in any
    /// order.
    fn starts_with_ids(&self, measures: usize) -> bool {
        let Some((&first, rest)) = self.numeric.split_first() else {
            return false;
        };
        let distinct = self.table.cells(first).collect::<HashSet<_>>().len();
        !self.table.edition.is_first()
            && self.looks[first] != Look::Measure
            && rest
                .iter()
                .take(measures)
                .all(|&column| self.looks[column] == Look::Measure)
            && distinct >= 2
            && 10 * distinct >= 9 * self.table.sample.len()
    }

    /// The columns after the positions whose values look like colours or normals.
    fn triples(&self) -> Vec<(usize, Role)> {
        let further = self.numeric.get(3..).unwrap_or_default();
        let sampled = |&column: &usize| {
            let numbers = self
                .table
                .cells(column)
                .map(|cell| self.table.decimal.parse(cell).unwrap_or(f64::NAN));
            Attribute::new(points::unnamed(column), numbers.collect::<Vec<_>>())
        };
        let mut attributes: Vec<_> = further.iter().map(sampled).collect();
        points::name_triples(&mut attributes);
        let role = |attribute: Attribute| {
            Role::ALL
                .into_iter()
                .find(|role| role.name() == attribute.name)
        };
        further
            .iter()
            .zip(attributes)
            .filter_map(|(&column, attribute)| Some((column, role(attribute)?)))
            .collect()
    }

    fn cloud(&self, source: &Source) -> Result<Vec<Role>, ErrorKind> {
        let header = self.table.header.as_deref();
        let mut roles = vec![Role::Attribute; self.looks.len()];
        if let Some(named) =
            header.and_then(|header| roles::of_cloud(header, source.options.edition))
        {
            roles.splice(..named.len(), named);
        } else if self.starts_with_count() && self.numeric.len() > 3 {
            return Err(ErrorKind::ambiguous(
                Remedy::Columns,
                "the first column counts up, so it could number the points or be x",
            ));
        } else if self.starts_with_ids(2) && self.numeric.len() > 3 {
            let cause = "the first column holds whole numbers that all differ, so it could number the points or be x";
            return Err(ErrorKind::ambiguous(Remedy::Columns, cause));
        } else {
            self.numeric
                .iter()
                .zip(AXES)
                .for_each(|(&column, axis)| roles[column] = axis);
            if header.is_none() || self.table.is_numbered() {
                for (column, role) in self.triples() {
                    roles[column] = role;
                    if let Some(meaning) = [(Role::Red, "colours"), (Role::Nx, "normals")]
                        .iter()
                        .find(|m| m.0 == role)
                    {
                        source.progress.note(format!(
                            "Took columns {} to {} for {}.",
                            column + 1,
                            column + 3,
                            meaning.1
                        ));
                    }
                }
            }
        }
        let axes = AXES
            .iter()
            .filter_map(|axis| self.table.name(roles.iter().position(|role| role == axis)?));
        let axes: Vec<_> = axes.collect();
        if !self.table.is_numbered() && !axes.iter().all(|name| points::is_axis(&roles::key(name)))
        {
            source
                .progress
                .note(format!("Took {} for the coordinates.", axes.join(", ")));
        }
        Ok(roles)
    }

    fn graph(&self) -> Vec<Role> {
        let Columns {
            ends: [source, target],
            weight,
            direction,
            attributes,
            ..
        } = Columns::of(self.table);
        let found = [
            (Some(source), Role::Source),
            (Some(target), Role::Target),
            (weight, Role::Weight),
            (direction, Role::Type),
        ];
        let other = |column| {
            if attributes
                .binary_search_by_key(&column, |(own, _)| *own)
                .is_ok()
            {
                Role::Attribute
            } else {
                Role::Skip
            }
        };
        let role = |column| {
            found
                .iter()
                .find(|(own, _)| *own == Some(column))
                .map_or_else(|| other(column), |&(_, role)| role)
        };
        (0..self.looks.len()).map(role).collect()
    }

    fn features(&self, source: &Source) -> Result<Vec<Role>, ErrorKind> {
        let has_ids = self.table.header.is_none()
            && self.numeric.len() > 2
            && self.starts_with_ids(usize::MAX);
        let numbered =
            self.starts_with_count() || (has_ids && self.table.sample.len() >= TELLING_IDS);
        if numbered {
            source
                .progress
                .note("The first column numbers the rows, so it is no feature.");
        } else if has_ids && self.table.sample.len() > 2 {
            return Err(ErrorKind::ambiguous(
                Remedy::Columns,
                "the first column could number the rows or be a feature",
            ));
        }
        let mut roles = vec![Role::Attribute; self.looks.len()];
        for &column in &self.numeric[usize::from(numbered)..] {
            let holds_codes =
                self.looks[column] != Look::Measure && self.table.cells(column).any(cells::is_code);
            let is_class = self.table.name(column).is_some_and(points::is_class_label);
            roles[column] = if holds_codes || is_class {
                Role::Attribute
            } else {
                Role::Feature
            };
        }
        Ok(roles)
    }
}

/// Goes by most cells, so that a stray word among numbers is reported and does not change the
/// table's meaning.
fn look(table: &TextTable, column: usize) -> Look {
    let filled: Vec<_> = table
        .cells(column)
        .filter(|cell| !cells::is_missing(cell))
        .collect();
    let numbers = filled
        .iter()
        .filter(|cell| is_figure(cell) || table.decimal.parse(cell).is_ok());
    let numbers: Vec<_> = numbers
        .map(|cell| {
            cell.parse::<i128>()
                .map_err(|_| cell.contains(['.', ',', 'e', 'E']))
        })
        .collect();
    let counts_up = |pair: &[Result<i128, bool>]| matches!(pair, [Ok(a), Ok(b)] if b.checked_sub(*a) == Some(1));
    match numbers.len() {
        _ if filled.is_empty() => Look::Empty,
        count if 2 * count < filled.len() => Look::Words,
        _ if numbers.contains(&Err(true)) => Look::Measure,
        3.. if numbers.windows(2).all(counts_up) => Look::Count,
        _ => Look::Whole,
    }
}
