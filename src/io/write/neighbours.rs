//! Neighbours as arrays, as a line for each pair, or as the edges of a graph.

use std::io::{Seek, Write};
use std::ops::Range;

use super::text::{push_number, write_items};
use super::{Draft, Output, write_dataset};
use crate::data::{
    Attribute, Dataset, Edge, Graph, Matrix, Neighbours, Progress, Table, memory, parallel,
};
use crate::io::formats::npz::Npz;
use crate::io::formats::npz::keys;
use crate::io::{Error, ErrorKind};
use crate::with_rows;

/// A search and its result.
#[derive(Clone, Copy)]
pub struct Searched<'a> {
    /// The rows that were searched.
    pub points: &'a Dataset,
    /// `None` if the points queried each other.
    pub queries: Option<&'a Dataset>,
    /// Each query's neighbours.
    pub found: &'a Neighbours,
    /// Whether the arrays are one-dimensional, for one neighbour a query.
    pub is_flat: bool,
}

/// Writes neighbours as arrays, as a line for each pair, or as a graph, by the output's extension.
pub fn write_neighbours(
    output: &Output,
    searched: Searched,
    progress: &Progress,
) -> Result<(), Error> {
    match output.extension {
        _ if output.holds_lists() => write_lists(output, searched, None, progress),
        extension => {
            let link = if extension == "ply" {
                with_edge_table
            } else {
                with_graph
            };
            let dataset = link(searched, progress).map_err(|error| error.in_file(&output.path))?;
            write_dataset(output, &dataset, progress)
        }
    }
}

/// The rows of a survey that its neighbours stand for.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct SurveyRows<'a> {
    /// For each entry of the lists, with `u64::MAX` as padding.
    pub rows: &'a [u64],
    /// Whether the survey has too many rows for 32 bits.
    pub is_wide: bool,
}

/// As [`write_neighbours`], in a format that holds no points.
#[doc(hidden)]
pub fn write_lists(
    output: &Output,
    searched: Searched,
    survey: Option<SurveyRows>,
    progress: &Progress,
) -> Result<(), Error> {
    Draft::write(&output.path, |file| match output.extension {
        "npz" => write_arrays(file, searched, survey, progress),
        "csv" => {
            file.write_all(b"query,neighbour,distance\n")?;
            write_pairs(file, searched.found, survey, ',', progress)
        }
        _ => write_pairs(file, searched.found, survey, ' ', progress),
    })
}

fn write_arrays(
    file: impl Write + Seek,
    searched: Searched,
    survey: Option<SurveyRows>,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let found = searched.found;
    let flat = [found.indices.len() as u64];
    let padded = [found.query_count() as u64, found.k() as u64];
    let shape = if searched.is_flat || found.offsets.is_some() {
        &flat[..]
    } else {
        &padded[..]
    };
    progress.begin("Writing", 0);
    let mut npz = Npz::new(file, progress);
    if let Some(offsets) = &found.offsets {
        npz.begin("offsets", "i8", &[offsets.len() as u64])?;
        npz.extend(offsets)?;
    }
    if let Some(SurveyRows { rows, .. }) = survey.filter(|survey| survey.is_wide) {
        npz.begin("indices", "i8", shape)?;
        npz.extend(rows)?;
        npz.matrix("distances", &found.distances, shape)?;
        npz.begin(keys::EDGES, "i8", &[2, searched.edge_count() as u64])?;
        let list = |query| &rows[found.entries(query)][..found.indices_of(query).len()];
        for query in 0..found.query_count() {
            npz.extend(list(query))?;
        }
        for query in 0..found.query_count() {
            npz.extend(&vec![query as u64; list(query).len()])?;
        }
        return npz.finish().map(drop);
    }
    // Read as a signed number, `NONE` is −1.
    npz.begin("indices", "i4", shape)?;
    npz.extend(&found.indices)?;
    npz.matrix("distances", &found.distances, shape)?;

    let (queries, mean_length) = (found.query_count(), mean_length(found));
    npz.begin(keys::EDGES, "i4", &[2, searched.edge_count() as u64])?;
    npz.extend_with(queries, mean_length, |queries| {
        let lists = Vec::from_iter(queries.map(|query| found.indices_of(query)));
        lists.concat()
    })?;
    npz.extend_with(queries, mean_length, |queries| {
        let mut centres = Vec::with_capacity(queries.len() * mean_length);
        for query in queries {
            centres.resize(centres.len() + found.indices_of(query).len(), query as u32);
        }
        centres
    })?;
    npz.finish().map(drop)
}

fn mean_length(found: &Neighbours) -> usize {
    found.indices.len() / found.query_count().max(1)
}

fn write_pairs(
    file: &mut impl Write,
    found: &Neighbours,
    survey: Option<SurveyRows>,
    separator: char,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    progress.begin("Writing", found.query_count() as u64);
    write_items(
        file,
        found.query_count(),
        3 * mean_length(found),
        progress,
        |query, text| {
            for (&neighbour, entry) in found.indices_of(query).iter().zip(found.entries(query)) {
                push_number(text, query, separator);
                let row = survey.map_or(neighbour.into(), |survey| survey.rows[entry]);
                push_number(text, row, separator);
                with_rows!(&found.distances, rows => text.push_str(ryu::Buffer::new().format(rows.values()[entry])));
                text.push('\n');
            }
        },
    )
}

impl Searched<'_> {
    /// The nodes of a graph of the search. Separate queries follow the points.
    fn nodes(&self, progress: &Progress) -> Dataset {
        self.queries.map_or_else(
            || self.points.clone(),
            |queries| joined(self.points, queries, progress),
        )
    }

    fn first_query(&self) -> usize {
        self.queries.map_or(0, |_| self.points.len())
    }

    fn edge_count(&self) -> usize {
        self.blocks().iter().map(|(_, edges)| edges).sum()
    }

    /// The queries in ranges for threads to share, and how many edges each range has.
    fn blocks(&self) -> Vec<(Range<usize>, usize)> {
        let block = parallel::BLOCK.div_ceil(mean_length(self.found).max(1));
        parallel::map(
            parallel::blocks(self.found.query_count(), block),
            |queries| {
                let lists = queries.clone().map(|query| self.found.indices_of(query));
                (queries, lists.map(<[u32]>::len).sum())
            },
        )
    }

    /// The edges from a query to its neighbours, weighted by distance.
    fn edges_of(&self, query: usize) -> impl Iterator<Item = Edge> {
        let source = (self.first_query() + query) as u32;
        self.found.of(query).map(move |(target, weight)| Edge {
            source,
            target,
            weight,
        })
    }
}

fn check_room(bytes: usize) -> Result<(), ErrorKind> {
    memory::check(bytes as u128)
        .map_err(|shortage| ErrorKind::invalid(format!("{shortage}. NPZ and CSV need less")))
}

/// PLY lists edges as a table, which takes a third of the memory when it is made with no graph
/// between.
fn with_edge_table(searched: Searched, progress: &Progress) -> Result<Dataset, ErrorKind> {
    let mut dataset = searched.nodes(progress);
    let len = searched.edge_count();
    check_room(len * size_of::<Edge>())?;
    let mut sources: Vec<i32> = memory::zeroed(len);
    let mut targets: Vec<i32> = memory::zeroed(len);
    let mut weights: Vec<f64> = memory::zeroed(len);
    let mut free = (&mut sources[..], &mut targets[..], &mut weights[..]);
    let tasks = searched.blocks().into_iter().filter_map(|(queries, len)| {
        let sources = free.0.split_off_mut(..len)?;
        let targets = free.1.split_off_mut(..len)?;
        Some((queries, sources, targets, free.2.split_off_mut(..len)?))
    });
    parallel::for_each(tasks, |(queries, sources, targets, weights)| {
        let mut edges = Vec::from_iter(queries.flat_map(|query| searched.edges_of(query)));
        for list in edges.chunk_by_mut(|a, b| a.source == b.source) {
            list.sort_unstable_by_key(|edge| edge.target);
        }
        for (place, edge) in edges.into_iter().enumerate() {
            sources[place] = edge.source as i32;
            targets[place] = edge.target as i32;
            weights[place] = edge.weight;
        }
    });
    let columns = vec![
        Attribute::new("vertex1", sources),
        Attribute::new("vertex2", targets),
        Attribute::new("weight", weights),
    ];
    // The writer takes the edges from the table, and only their direction from the graph.
    dataset.graph = Some(Graph::new(dataset.len(), &[], true, true)?.into());
    dataset
        .tables
        .retain(|table| !table.name.eq_ignore_ascii_case("edge"));
    dataset.tables.push(Table {
        name: "edge".to_owned(),
        len,
        columns,
    });
    Ok(dataset)
}

fn with_graph(searched: Searched, progress: &Progress) -> Result<Dataset, ErrorKind> {
    /// The edges as listed, as sorted, and in the graph.
    const EDGE_BYTES: usize = 3 * size_of::<Edge>();
    /// A node's name, and the copies that the writer makes of it.
    const NODE_BYTES: usize = 128;
    let mut dataset = searched.nodes(progress);
    let len = searched.edge_count();
    let nodes = searched.first_query() + searched.found.query_count();
    check_room(len * EDGE_BYTES + nodes * NODE_BYTES)?;
    let mut edges = Vec::with_capacity(len);
    edges.extend((0..searched.found.query_count()).flat_map(|query| searched.edges_of(query)));
    dataset.replace_graph(Graph::new(nodes, &edges, true, true)?.into());
    Ok(dataset)
}

fn joined(points: &Dataset, queries: &Dataset, progress: &Progress) -> Dataset {
    progress.note("The points and the queries share the file, with their positions alone; is_query tells them apart.");
    let positions = points
        .positions
        .as_ref()
        .zip(queries.positions.as_ref())
        .map(|(points, queries)| {
            let values = [points, queries]
                .map(|matrix| matrix.to_rows::<f64>().into_values())
                .concat();
            Matrix::new(values, points.dim()).into()
        });
    let is_query =
        Vec::from_iter((0..points.len() + queries.len()).map(|row| u8::from(row >= points.len())));
    let mut joined = Dataset {
        positions,
        attributes: vec![Attribute::new("is_query", is_query)],
        ..Dataset::default()
    };
    joined.provenance.set_crs(points.provenance.crs().as_ref());
    joined
}
