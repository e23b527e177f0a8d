//! Edge lists: a row for each edge, with the names of its ends and perhaps a weight.

mod columns;
mod names;

use columns::Columns;
use names::Listed;

use super::binary::Packed;
use super::error::{counted, quoted};
use super::table::{Decimal, Field, TextTable, is_dictionary, is_number};
use super::{Fault, Place, Source, points};
use crate::data::{Dataset, Edge, Graph, Kind, Progress};

/// Reads a file whose extension says that it lists edges.
pub fn read(source: &Source) -> Result<Dataset, Fault> {
    let text = source.text()?;
    let table = TextTable::new(&text, names_ends, source);
    read_table(&table, &Columns::of(&table), source)
}

/// Reads a table that could hold anything, if its header or values say that it lists edges.
pub fn read_if_graph(source: &Source) -> Result<Dataset, Fault> {
    let text = source.text()?;
    let table = TextTable::new(&text, |fields| names_ends(fields) || names_axes(fields), source);
    let columns = Columns::of(&table);
    let header = table.header.as_deref().unwrap_or_default();
    if source.options.wanted_kind() != Some(Kind::Graph) && !names_ends(header) {
        let mut ends = table.sample.iter().flat_map(|row| columns.ends.iter().filter_map(|&end| row.get(end)));
        let is_measure = |field: &Field| is_number(field) && field.contains(['.', ',']);
        if source.options.kind.is_some() || names_axes(header) || ends.any(is_measure) {
            return Err(Fault::invalid(
                "points and features are read from PLY and NPY files, not from text. If this lists edges, use --as graph",
            ));
        }
        source.progress.note("Read as a graph, since the first two columns hold names or whole numbers.");
    }
    read_table(&table, &columns, source)
}

fn names_ends(header: &[Field]) -> bool {
    columns::named_ends(header).is_some()
}

fn names_axes(header: &[Field]) -> bool {
    header.iter().filter(|name| points::is_axis(name)).count() >= 2
}

/// The edges in one block of rows.
#[derive(Default)]
struct Run<'a> {
    listed: Listed<'a>,
    weighted: usize,
    directed: usize,
    /// Which edges are declared undirected.
    undirected: Vec<usize>,
}

impl<'a> Run<'a> {
    #[inline]
    fn push(&mut self, fields: &[Field<'a>], columns: &Columns, decimal: Decimal) -> Result<(), String> {
        if fields.len() > columns.width {
            let (found, width) = (fields.len(), columns.width);
            return Err(format!("this row has {found} fields, not {width}. Quote a name that holds the separator"));
        }
        let field = |column: usize| fields.get(column).filter(|field| !field.is_empty());
        let [Some(source), Some(target)] = columns.ends.map(field) else {
            let (end, row) = (if field(columns.ends[0]).is_none() { "source" } else { "target" }, fields.join(" "));
            return Err(format!("an edge needs two nodes, but the row {} has no {end}", quoted(row.trim())));
        };
        let mut edge = Edge::new(self.listed.key(source), self.listed.key(target));
        let weight = columns.weight.and_then(field);
        if let Some(text) = weight.and_then(|f| if is_dictionary(f) { columns::dictionary_weight(f) } else { Some(f) })
        {
            edge.weight = decimal.parse(text).map_err(|cause| format!("the weight {cause}"))?;
            self.weighted += 1;
        }
        if let Some(kind) = columns.direction.and_then(field) {
            match columns::is_directed(kind) {
                Some(true) => self.directed += 1,
                Some(false) => self.undirected.push(self.listed.edges.len()),
                None => return Err(format!("the type {} is neither Directed nor Undirected", quoted(kind))),
            }
        }
        self.listed.edges.push(edge);
        Ok(())
    }

    /// Gives each undirected edge its way back, for a graph in which others are directed.
    fn add_returns(&mut self) {
        for &index in &self.undirected {
            let edge = self.listed.edges[index];
            if edge.source != edge.target {
                self.listed.edges.push(Edge { source: edge.target, target: edge.source, ..edge });
            }
        }
    }
}

fn read_table(table: &TextTable, columns: &Columns, source: &Source) -> Result<Dataset, Fault> {
    let progress = source.progress;
    let mut runs = table.fold(progress, |run: &mut Run, fields| run.push(fields, columns, table.decimal))?;
    let total = |count: fn(&Run) -> usize| runs.iter().map(count).sum::<usize>();
    let (listed, weighted) = (total(|run| run.listed.edges.len()), total(|run| run.weighted));
    let (directed, undirected) = (total(|run| run.directed), total(|run| run.undirected.len()));
    if listed == 0 {
        return Err(Fault::invalid("it lists no edges"));
    }
    columns.note_choices(table, progress);
    if (1..listed).contains(&weighted) {
        progress.note(format!("Gave weight 1 to {} without one.", counted(listed - weighted, "edge")));
    }
    if source.options.directed != Some(false) && directed > 0 && undirected > 0 {
        runs.iter_mut().for_each(Run::add_returns);
        progress.note(format!("Listed {} both ways, as others are directed.", counted(undirected, "undirected edge")));
    }
    let directed = source.options.directed.unwrap_or(directed > 0);
    let dataset = assemble(runs.into_iter().map(|run| run.listed).collect(), directed, weighted > 0, progress)?;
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
    assemble(vec![listed], source.options.directed.unwrap_or(false), weights.is_some(), source.progress)
}

fn assemble(runs: Vec<Listed>, directed: bool, weighted: bool, progress: &Progress) -> Result<Dataset, Fault> {
    let (names, edges) = names::resolve(runs);
    note_strays(&names, progress);
    let graph = merge(names.len(), edges, directed, weighted, progress)?;
    Ok(Dataset { names: Some(names.into()), graph: Some(graph.into()), ..Dataset::default() })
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
pub fn merge(
    nodes: usize,
    edges: Vec<Edge>,
    directed: bool,
    weighted: bool,
    progress: &Progress,
) -> Result<Graph, Fault> {
    progress.check()?;
    progress.begin("Sorting edges", 0);
    let (graph, merges) = Graph::merged(nodes, edges, directed, weighted)?;
    if merges.repeated > 0 {
        let how = if weighted { ", adding the weights" } else { "" };
        progress.note(format!("Merged {}{how}.", counted(merges.repeated, "repeated edge")));
    }
    if merges.reversed > 0 {
        let how = if weighted { ", keeping the larger weight" } else { "" };
        let pairs = counted(merges.reversed, "pair");
        progress.note(format!("Merged {pairs} listed both ways{how}. Use --directed to keep the directions apart."));
    }
    Ok(graph)
}
