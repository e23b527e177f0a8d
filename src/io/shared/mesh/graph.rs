//! The graph that a file's faces and edges draw between its vertices.

use super::corners::first_in_place;
use crate::data::{
    Dataset, Edge, Graph, GraphError, Matrix, NONE, Progress, Table, Values, parallel,
};
use crate::io::shared::edges;
use crate::io::{ErrorKind, Place, Source};

/// Joins the listed edges and the sides of the faces. A side can be walked both ways, and weighs 1.
pub fn graph(cloud: &Dataset, source: &Source) -> Result<Option<Graph>, ErrorKind> {
    let table = |name: &str| {
        cloud
            .tables
            .iter()
            .find(|table| table.len > 0 && table.name.eq_ignore_ascii_case(name))
    };
    let listed = table("edge")
        .map(|table| listed_edges(table, cloud, source))
        .transpose()?
        .flatten();
    let sides = table("face")
        .map(|table| face_sides(table, cloud.len(), source.progress))
        .transpose()?
        .flatten();
    let (listed, sides) = match (listed, sides) {
        (Some(listed), Some(sides)) => (listed, sides),
        (listed, sides) => return Ok(listed.or(sides)),
    };
    let directed = listed.is_directed();
    let unlisted = sides.arcs().filter(|arc| {
        (directed || arc.source < arc.target)
            && listed
                .neighbours(arc.source)
                .binary_search(&arc.target)
                .is_err()
    });
    let all: Vec<_> = listed.edges().chain(unlisted).collect();
    Ok(Some(Graph::new(
        cloud.len(),
        &all,
        directed,
        listed.weights().is_some(),
    )?))
}

fn column<'a>(table: &'a Table, names: &[&str]) -> Option<&'a Values> {
    let found = table.columns.iter().find(|column| {
        names
            .iter()
            .any(|name| column.name.eq_ignore_ascii_case(name))
    });
    found.map(|column| &*column.values)
}

/// Checks that each value is a vertex's index. `row_of` tells the row that a value is in.
fn vertices(
    table: &Table,
    values: &Values,
    count: usize,
    row_of: impl Fn(usize) -> usize,
) -> Result<Vec<u32>, ErrorKind> {
    let vertex = |number: f64| {
        if f64::from(number as u32) == number {
            number as u32
        } else {
            NONE
        }
    };
    let vertices = parallel::collect(values.len(), |item| vertex(values.number(item)));
    let Some(item) = parallel::position(vertices.len(), |item| vertices[item] as usize >= count)
    else {
        return Ok(vertices);
    };
    let cause = format!(
        "it names vertex {}, but there are {count}, counted from 0",
        values.text(item)
    );
    Err(Place::Row {
        table: table.name.clone(),
        row: row_of(item),
    }
    .error(cause))
}

fn listed_edges(
    table: &Table,
    cloud: &Dataset,
    source: &Source,
) -> Result<Option<Graph>, ErrorKind> {
    let count = cloud.len();
    let ends = column(table, &["vertex1", "source"]).zip(column(table, &["vertex2", "target"]));
    let Some((sources, targets)) = ends else {
        source
            .progress
            .note("The edge element has no vertex1 and vertex2, so it joins no points.");
        return Ok(None);
    };
    let sources = vertices(table, sources, count, |row| row)?;
    let targets = vertices(table, targets, count, |row| row)?;
    let weights = column(table, &["weight"]).filter(|weights| weights.is_numeric());
    let edge = |row: usize| Edge {
        source: sources[row],
        target: targets[row],
        weight: weights.map_or(1.0, |w| w.number(row)),
    };
    let is_declared = cloud.provenance.has_directed_edges() && !source.options.edition.is_first();
    let directed = source.options.directed.unwrap_or(is_declared);
    edges::merge(
        count,
        &Vec::from_iter((0..table.len).map(edge)),
        directed,
        weights.is_some(),
        source,
    )
    .map(Some)
}

fn face_sides(
    table: &Table,
    count: usize,
    progress: &Progress,
) -> Result<Option<Graph>, ErrorKind> {
    let Some(Values::List(faces)) = column(table, &["vertex_indices", "vertex_index"]) else {
        progress.note("The face element has no list called vertex_indices, so it joins no points.");
        return Ok(None);
    };
    let corners = vertices(table, &faces.items, count, |item| {
        faces.offsets.partition_point(|&at| at <= item) - 1
    })?;
    let corners = &corners;
    let sides = faces.offsets.windows(2).flat_map(|bounds| {
        let face = &corners[bounds[0]..bounds[1]];
        face.last()
            .into_iter()
            .chain(face)
            .zip(face)
            .map(|(&previous, &corner)| [previous, corner])
    });
    link(count, corners.len(), sides, progress).map(Some)
}

/// The graph of triangles that have three rows each. The first row in a place stands for all that
/// coincide with it: each corner is joined to those that stand for its two neighbours, so every
/// step follows a side.
pub fn of_separate_triangles(positions: &Matrix, progress: &Progress) -> Result<Graph, ErrorKind> {
    let firsts = first_in_place(positions);
    let sides = (0..firsts.len()).flat_map(|corner| {
        let neighbour = |step: usize| firsts[corner - corner % 3 + (corner + step) % 3];
        [[corner as u32, neighbour(1)], [corner as u32, neighbour(2)]]
    });
    link(firsts.len(), 2 * firsts.len(), sides, progress)
}

/// Fills the rows by counting rather than by sorting all sides, since a mesh has six for each
/// vertex.
fn link(
    count: usize,
    side_count: usize,
    sides: impl Iterator<Item = [u32; 2]> + Clone,
    progress: &Progress,
) -> Result<Graph, ErrorKind> {
    if 2 * side_count >= NONE as usize {
        return Err(GraphError::TooManyEdges(2 * side_count).into());
    }
    progress.begin("Linking faces", 3);
    let mut starts = vec![0u32; count + 1];
    sides
        .clone()
        .flatten()
        .for_each(|end| starts[end as usize + 1] += 1);
    (0..count).for_each(|vertex| starts[vertex + 1] += starts[vertex]);
    progress.advance(1)?;

    let mut targets = vec![0; 2 * side_count];
    sides.for_each(|[a, b]| {
        for (from, to) in [(a, b), (b, a)] {
            targets[starts[from as usize] as usize] = to;
            starts[from as usize] += 1;
        }
    });
    progress.advance(1)?;

    // Filling has moved each start to its row's end.
    let mut offsets = vec![0];
    let mut start = 0;
    let mut kept = 0;
    for (vertex, &end) in (0..count as u32).zip(&starts) {
        targets[start..end as usize].sort_unstable();
        let mut last = NONE;
        for index in start..end as usize {
            if targets[index] != last && targets[index] != vertex {
                last = targets[index];
                targets[kept] = last;
                kept += 1;
            }
        }
        offsets.push(kept as u32);
        start = end as usize;
    }
    targets.truncate(kept);
    targets.shrink_to_fit();
    Ok(Graph::from_sorted_rows(offsets, targets, false))
}
