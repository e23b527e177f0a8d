//! Decides what a table holds and what each column is for: by the options, the header, the
//! extension and the values, in that order. Where two readings are both likely, it asks.

mod columns;
mod kind;
mod survey;

use survey::Survey;

use super::roles::{self, Role};
use super::{Field, TextTable};
use crate::data::{Kind, Remedy};
use crate::io::error::counted;
use crate::io::shared::edges::names_ends;
use crate::io::{Edition, ErrorKind, Source};

pub const CLOUD_EXTENSIONS: &[&str] = &["xyz", "xyzn", "xyzrgb", "pts", "asc"];
pub const EDGE_EXTENSIONS: &[&str] = &["edgelist", "edges", "el"];

pub struct Layout {
    pub kind: Kind,
    /// One for each column.
    pub roles: Vec<Role>,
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
        let wanted = source.options.wanted_kind();
        let kind = wanted.map_or_else(|| survey.kind(source), Ok)?;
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
