//! The role of each column, once the kind of table is known.

use foldhash::HashSet;

use super::survey::{Look, Survey};
use crate::data::Remedy;
use crate::io::shared::edges::Columns;
use crate::io::shared::points;
use crate::io::table::roles::{self, AXES, Role};
use crate::io::table::{cells, title_key};
use crate::io::{ErrorKind, Source};

/// So many whole numbers, of which none repeats, are ids and no measure.
const TELLING_IDS: usize = 20;

impl Survey<'_> {
    pub fn cloud(&self, source: &Source) -> Result<Vec<Role>, ErrorKind> {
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
        if !self.table.is_numbered() && !axes.iter().all(|name| points::is_axis(&title_key(name))) {
            source
                .progress
                .note(format!("Took {} for the coordinates.", axes.join(", ")));
        }
        Ok(roles)
    }

    pub fn graph(&self) -> Vec<Role> {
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

    pub fn features(&self, source: &Source) -> Result<Vec<Role>, ErrorKind> {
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
}
