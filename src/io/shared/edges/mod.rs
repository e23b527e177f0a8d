//! Edge lists: a row for each edge, with the names of its ends and perhaps a weight.

mod columns;
mod dialect;
mod konect;
mod listing;
mod names;
mod plain;
mod properties;
mod run;
mod table;

pub use columns::{Columns, named_ends, named_weight};
pub use dialect::whole_float;
pub use konect::Structure;
pub use listing::{Listing, edge_table, needs_table};
use names::Listed;
pub use names::plain_number;
use plain::PlainRows;
pub use properties::{Properties, Type};
use run::Run;
pub use table::read_table;

use crate::data::{Dataset, Edge, Graph, Progress, Remedy, Repeats, parallel};
use crate::io::error::{counted, quoted};
use crate::io::shared::binary::Packed;
use crate::io::shared::escapes::EDGE_LIST_HEADING;
use crate::io::shared::{lines, words};
use crate::io::table::{Field, Separator};
use crate::io::{ErrorKind, Place, Source};

/// Reads an edge list that Nearwalk wrote, in which nothing needs guessing. `None` for any other
/// text.
pub fn read_own(text: &str, source: &Source) -> Option<Result<Dataset, ErrorKind>> {
    let directed = text
        .strip_prefix(EDGE_LIST_HEADING)?
        .starts_with("directed");
    Some(read_encoded(text, directed, source))
}

fn read_encoded(text: &str, directed: bool, source: &Source) -> Result<Dataset, ErrorKind> {
    let plain = PlainRows {
        separator: Separator::Blanks,
        needs_weight: false,
        weight: |word: &str| words::number(word).ok(),
    };
    let body = lines::next(text.as_bytes(), 0);
    let runs = parallel::try_map(lines::blocks(text.as_bytes(), body), |range| {
        let mut run = Run::default();
        let rest = plain.take(&mut run, text, range.clone());
        source.progress.advance((rest - range.start) as u64)?;
        words::each_line(text, rest..range.end, source.progress, |line| {
            run.push_encoded(line)
        })
        .map(|()| run)
    })?;
    assemble(
        runs,
        Listing {
            directed,
            ..Listing::default()
        },
        source,
    )
}

pub fn names_ends(header: &[Field]) -> bool {
    named_ends(header).is_some()
}

/// Reads two columns of whole numbers as edges, and a third as their weights.
pub fn from_columns(source: &Source, columns: &[Packed]) -> Result<Dataset, ErrorKind> {
    let columns = columns
        .iter()
        .take(4)
        .map(|column| column.decode(source.progress))
        .collect::<Result<Vec<_>, _>>()?;
    let (sources, targets, weights) = match &columns[..] {
        [sources, targets] => (sources, targets, None),
        [sources, targets, weights] => (sources, targets, Some(weights)),
        _ => {
            return Err(ErrorKind::invalid(
                "an array of edges has the shape E × 2, 2 × E, or E × 3 with weights",
            ));
        }
    };
    let has_no_loops = || (0..3).all(|node| columns[node].number(node) == 0.0);
    if weights.is_some()
        && sources.len() == 3
        && has_no_loops()
        && !source.options.edition.is_first()
    {
        return Err(ErrorKind::invalid(
            "its 3 × 3 numbers could be an adjacency matrix or three weighted edges. Save it as a text table",
        ));
    }
    let mut listed = Listed::default();
    for row in 0..sources.len() {
        if [sources, targets]
            .iter()
            .any(|ends| ends.number(row).fract() != 0.0)
        {
            return Err(Place::Row {
                table: "edge".to_owned(),
                row,
            }
            .error("its nodes are not whole numbers"));
        }
        let [source, target] = [sources, targets].map(|ends| listed.key(&ends.text(row).into()));
        listed.edges.push(Edge {
            source,
            target,
            weight: weights.map_or(1.0, |weights| weights.number(row)),
        });
    }
    let weighted = weights.map_or(0, |weights| weights.len());
    assemble(
        vec![Run {
            listed,
            weighted,
            ..Run::default()
        }],
        Listing::default(),
        source,
    )
}

fn assemble(runs: Vec<Run>, mut listing: Listing, source: &Source) -> Result<Dataset, ErrorKind> {
    let names = join(runs, &mut listing, source);
    listing.finish(names, source)
}

/// Puts the runs' edges in `listing`, and gives the names of their nodes.
fn join(runs: Vec<Run>, listing: &mut Listing, source: &Source) -> Vec<String> {
    let mut first = 0;
    for run in &runs {
        listing.weighted += run.weighted;
        listing.directed |= run.directed;
        listing
            .undirected
            .extend(run.undirected.iter().map(|edge| first + edge));
        first += run.listed.edges.len();
    }
    let (names, edges) = names::resolve(runs.into_iter().map(|run| run.listed).collect());
    note_strays(&names, source.progress);
    listing.edges = edges;
    names
}

/// A few words among numbered nodes are often no nodes at all, but a row of units or a missing
/// value.
fn note_strays(names: &[String], progress: &Progress) {
    const FEW: usize = 3;
    let is_word = |name: &&String| !name.bytes().all(|byte| byte.is_ascii_digit());
    let words: Vec<_> = names
        .iter()
        .filter(is_word)
        .take(FEW + 1)
        .map(|name| quoted(name))
        .collect();
    if (1..=FEW).contains(&words.len()) && names.len() > 2 * words.len() {
        progress.note(format!(
            "The nodes are numbered, apart from {}.",
            words.join(", ")
        ));
    }
}

/// Builds the graph of a file's edges, and notes how many were merged.
pub fn merge(
    nodes: usize,
    edges: &[Edge],
    directed: bool,
    weighted: bool,
    source: &Source,
) -> Result<Graph, ErrorKind> {
    merge_listed(
        nodes,
        edges.len(),
        &|place| edges[place],
        directed,
        weighted,
        source,
    )
}

/// As [`merge`], for `count` edges that lie elsewhere.
pub fn merge_listed(
    nodes: usize,
    count: usize,
    edge_at: &(dyn Fn(usize) -> Edge + Sync),
    directed: bool,
    weighted: bool,
    source: &Source,
) -> Result<Graph, ErrorKind> {
    let progress = source.progress;
    progress.check()?;
    progress.begin("Sorting edges", 0);
    let repeats = if source.options.edition.is_first() {
        Repeats::MergedAsSymmetric
    } else {
        Repeats::Merged
    };
    let (graph, merges) = Graph::listed(nodes, count, edge_at, directed, weighted, repeats)?;
    if merges.repeated > 0 {
        let how = if weighted { ", adding the weights" } else { "" };
        progress.note(format!(
            "Merged {}{how}.",
            counted(merges.repeated, "repeated edge")
        ));
    }
    if merges.reversed > 0 {
        let how = match (weighted, merges.is_symmetric) {
            (false, _) => "",
            (true, true) => ", each with the weight of one way",
            (true, false) => ", adding the weights, as the listing is not symmetric",
        };
        let pairs = counted(merges.reversed, "pair");
        progress.note(Remedy::Directed.note(format!("Merged {pairs} listed both ways{how}.")));
    }
    Ok(graph)
}
