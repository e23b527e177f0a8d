//! Reads the rows of a text table as edges.

use std::ops::Range;

use super::dialect::Dialect;
use super::konect::{self, Structure};
use super::plain::PlainRows;
use super::run::Run;
use super::{Columns, Listing, join};
use crate::data::Dataset;
use crate::io::error::{counted, quoted};
use crate::io::shared::escapes::UNGUARDED_NOTE;
use crate::io::table::TextTable;
use crate::io::{ErrorKind, Source};

pub fn read_table(
    table: &mut TextTable,
    columns: &Columns,
    source: &Source,
) -> Result<Dataset, ErrorKind> {
    let progress = source.progress;
    let dialect = Dialect::of(table, columns, source);
    if dialect.has_empty_cells {
        table.fewest_cells = columns.ends[0].max(columns.ends[1]) + 1;
    } else if columns.has_words(table)
        && source.options.columns.is_empty()
        && !table.edition.is_first()
    {
        // A shorter row further down would show that the words are parts of names.
        table.fewest_cells = table.width();
    }
    let may_be_plain = columns.ends == [0, 1] && table.fewest_cells <= 3;
    let is_weight_third = columns.weight == Some(2) && columns.width >= 3;
    let plain = PlainRows {
        separator: table.separator,
        needs_weight: table.fewest_cells == 3,
        weight: |field: &str| {
            dialect
                .decimal
                .parse(field)
                .ok()
                .filter(|_| is_weight_third)
        },
    };
    let take_plain = |run: &mut Run, text: &str, range: Range<usize>| {
        if may_be_plain {
            plain.take(run, text, range)
        } else {
            range.start
        }
    };
    let mut runs = table.fold_with_shortcut(progress, &take_plain, |run: &mut Run, fields| {
        run.push(fields, columns, &dialect)
    })?;
    if runs.iter().all(|run| run.listed.edges.is_empty()) {
        return Err(ErrorKind::invalid("it lists no edges"));
    }
    columns.note_choices(table, progress);
    if runs.iter().any(|run| run.unguarded) {
        progress.note(UNGUARDED_NOTE);
    }
    if let Some(example) = runs.iter().find_map(|run| run.first_lone.as_deref()) {
        let rows = counted(runs.iter().map(|run| run.listed.lone.len()).sum(), "row");
        progress.note(format!(
            "Took {rows} with one end, such as {}, for a node and no edge.",
            quoted(example)
        ));
    }
    let structure = table.konect();
    let mut listing = Listing {
        directed: structure == Some(Structure::Directed),
        ..Listing::default()
    };
    let mut first = 0;
    for run in &mut runs {
        for (edge, name, value) in run.cells.drain(..) {
            listing
                .properties
                .set(&name, first + edge, value)
                .map_err(ErrorKind::invalid)?;
        }
        first += run.listed.edges.len();
    }
    let mut names = join(runs, &mut listing, source);
    let sides = (structure == Some(Structure::Bipartite))
        .then(|| konect::split_sides(&mut names, &mut listing.edges));
    Ok(Dataset {
        attributes: Vec::from_iter(sides),
        ..listing.finish(names, source)?
    })
}
