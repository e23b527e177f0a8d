//! Edge lists: a row for each edge, with the names of its ends and perhaps a weight.

mod columns;
mod listing;
mod names;
mod properties;
mod run;

pub use columns::{Columns, named_ends};
pub use listing::{Listing, edge_table};
use names::Listed;
pub use properties::{Properties, Type};
use run::Run;

use super::binary::Packed;
use super::error::{counted, quoted};
use super::escapes::EDGE_LIST_HEADING;
use super::table::{Decimal, Field, TextTable, is_number};
use super::{Fault, Place, Source, lines, words};
use crate::data::{Dataset, Edge, Graph, Progress, parallel};

/// Reads a file whose extension says that it lists edges.
pub fn read(source: &Source) -> Result<Dataset, Fault> {
    let text = source.text()?;
    if let Some(rest) = text.strip_prefix(EDGE_LIST_HEADING) {
        return read_encoded(&text, rest.starts_with("directed"), source);
    }
    let table = TextTable::new(&text, names_ends, source);
    read_table(&table, &Columns::of(&table), source)
}

/// Reads an edge list that Nearwalk wrote, in which nothing needs guessing.
fn read_encoded(text: &str, directed: bool, source: &Source) -> Result<Dataset, Fault> {
    let runs = parallel::try_map(lines::blocks(text.as_bytes(), 0), |range| {
        let mut run = Run::default();
        words::each_line(text, range, source.progress, |line| run.push_encoded(line)).map(|()| run)
    })?;
    assemble(runs, Listing { directed, ..Listing::default() }, source)
}

pub fn names_ends(header: &[Field]) -> bool {
    named_ends(header).is_some()
}

pub fn read_table(table: &TextTable, columns: &Columns, source: &Source) -> Result<Dataset, Fault> {
    let progress = source.progress;
    // A name such as "1,5" says nothing of the decimal mark, and nor does a remark beside weights with a point.
    let weights = || table.sample.iter().filter_map(|row| Some(&**row.get(columns.weight?)?));
    let others =
        table.sample.iter().flat_map(|row| columns.attributes.iter().filter_map(|(at, _)| Some(&**row.get(*at)?)));
    let has_points = weights().any(|weight| weight.contains('.'));
    let decimal = Decimal::of(source.options.decimal, weights().chain(others.filter(|_| !has_points)));
    let mut runs = table.fold(progress, |run: &mut Run, fields| run.push(fields, columns, decimal))?;
    if runs.iter().all(|run| run.listed.edges.is_empty()) {
        return Err(Fault::invalid("it lists no edges"));
    }
    columns.note_choices(table, progress);
    if runs.iter().any(|run| run.unguarded) {
        progress.note("Removed the apostrophes that keep a spreadsheet from running names as formulas.");
    }
    let (mut listing, mut first) = (Listing::default(), 0);
    for run in &mut runs {
        for (edge, name, value) in run.cells.drain(..) {
            listing.properties.set(&name, first + edge, value).map_err(Fault::invalid)?;
        }
        first += run.listed.edges.len();
    }
    let dataset = assemble(runs, listing, source)?;
    if table.header.is_none() && source.options.header.is_none() {
        note_possible_header(table, &dataset, progress);
    }
    Ok(dataset)
}

/// Column names that nothing marks as such end up as two nodes that touch only each other.
fn note_possible_header(table: &TextTable, dataset: &Dataset, progress: &Progress) {
    let (Some([first, _, ..]), Some(graph), Some(names)) = (table.sample.get(..), &dataset.graph, &dataset.names)
    else {
        return;
    };
    let arcs = |name: &Field| {
        let row = names.iter().position(|known| known == name).filter(|_| !is_number(name));
        row.map(|row| graph.arcs().filter(|arc| [arc.source, arc.target].contains(&(row as u32))).count())
    };
    let alone = if graph.is_directed() { 1 } else { 2 };
    if first.len() == 2 && first.iter().all(|name| !is_number(name) && arcs(name) == Some(alone)) {
        let row = quoted(&first.join(" "));
        progress.note(format!("Took the first row, {row}, for an edge. If it names the columns, use --header."));
    }
}

/// Reads two columns of whole numbers as edges, and a third as their weights.
pub fn from_columns(source: &Source, columns: &[Packed]) -> Result<Dataset, Fault> {
    let columns = columns.iter().take(4).map(|column| column.decode(source.progress)).collect::<Result<Vec<_>, _>>()?;
    let (sources, targets, weights) = match &columns[..] {
        [sources, targets] => (sources, targets, None),
        [sources, targets, weights] => (sources, targets, Some(weights)),
        _ => return Err(Fault::invalid("an array of edges has the shape E × 2, 2 × E, or E × 3 with weights")),
    };
    let mut listed = Listed::default();
    for row in 0..sources.len() {
        if [sources, targets].iter().any(|ends| ends.number(row).fract() != 0.0) {
            return Err(Place::Row { table: "edge".to_owned(), row }.fault("its nodes are not whole numbers"));
        }
        let [source, target] = [sources, targets].map(|ends| listed.key(&ends.text(row).into()));
        listed.edges.push(Edge { source, target, weight: weights.map_or(1.0, |weights| weights.number(row)) });
    }
    let weighted = weights.map_or(0, |weights| weights.len());
    assemble(vec![Run { listed, weighted, ..Run::default() }], Listing::default(), source)
}

fn assemble(runs: Vec<Run>, mut listing: Listing, source: &Source) -> Result<Dataset, Fault> {
    let mut first = 0;
    for run in &runs {
        listing.weighted += run.weighted;
        listing.directed |= run.directed;
        listing.undirected.extend(run.undirected.iter().map(|edge| first + edge));
        first += run.listed.edges.len();
    }
    let (names, edges) = names::resolve(runs.into_iter().map(|run| run.listed).collect());
    note_strays(&names, source.progress);
    Listing { edges, ..listing }.finish(names, source)
}

/// A few words among numbered nodes are often no nodes at all, but a row of units or a missing value.
fn note_strays(names: &[String], progress: &Progress) {
    const FEW: usize = 3;
    let is_word = |name: &&String| !name.bytes().all(|byte| byte.is_ascii_digit());
    let words: Vec<_> = names.iter().filter(is_word).take(FEW + 1).map(|name| quoted(name)).collect();
    if (1..=FEW).contains(&words.len()) && names.len() > 2 * words.len() {
        progress.note(format!("The nodes are numbered, apart from {}.", words.join(", ")));
    }
}

/// Builds the graph of a file's edges, and notes how many were merged.
pub fn merge(nodes: usize, edges: Vec<Edge>, directed: bool, weighted: bool, source: &Source) -> Result<Graph, Fault> {
    let progress = source.progress;
    progress.check()?;
    progress.begin("Sorting edges", 0);
    let (graph, merges) = Graph::merged_as(nodes, edges, directed, weighted, source.options.edition.is_first())?;
    if merges.repeated > 0 {
        let how = if weighted { ", adding the weights" } else { "" };
        progress.note(format!("Merged {}{how}.", counted(merges.repeated, "repeated edge")));
    }
    if merges.reversed > 0 {
        let how = match (weighted, merges.is_symmetric) {
            (false, _) => "",
            (true, true) => ", each with the weight of one way",
            (true, false) => ", adding the weights, as the listing is not symmetric",
        };
        let pairs = counted(merges.reversed, "pair");
        progress.note(format!("Merged {pairs} listed both ways{how}. Use --directed to keep the directions apart."));
    }
    Ok(graph)
}
