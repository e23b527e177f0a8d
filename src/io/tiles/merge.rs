//! Clouds end to end, in one coordinate system and under one header.

use std::path::Path;
use std::sync::Arc;

use super::{columns, listed};
use crate::data::{
    Crs, Dataset, Edge, Graph, Kind, Matrix, Progress, Provenance, Table, concatenate_rows,
    face_lists,
};
use crate::geo;
use crate::io::formats::las;
use crate::io::shared::points::check_row_count;
use crate::io::write::note_left_out;
use crate::io::{Error, ErrorKind, note_withheld};

/// Makes one cloud of named ones, with their rows in this order and in the system of the first that
/// names one. The attribute [`FILE`](crate::data::FILE) tells where each row came from. An error has
/// the name of the cloud that it concerns.
///
/// # Panics
/// If there are no clouds.
pub fn merge(clouds: Vec<(String, Dataset)>, progress: &Progress) -> Result<Dataset, Error> {
    progress.begin("Merging", 0);
    let (names, mut clouds) = with_points(clouds, progress)?;
    let blame = |number: usize, cause: ErrorKind| cause.in_file(Path::new(&names[number]));
    check_shapes(&names, &clouds).map_err(|(number, cause)| blame(number, cause))?;
    let unified = geo::unify(&mut clouds).map_err(|(number, cause)| {
        let cause = format!("it cannot be merged with the others: {cause}");
        blame(number, ErrorKind::invalid(cause))
    })?;
    let mut merged = join(&names, clouds, progress).map_err(|cause| blame(0, cause))?;

    if let Some(crs) = unified
        .crs
        .filter(|crs| merged.provenance.crs().as_ref() != Some(crs))
    {
        declare(&mut merged, crs);
    }
    let system = geo::System::of(&merged).ok().flatten();
    let system = system.map_or("the system of the others".to_owned(), |it| it.to_string());
    for (numbers, what) in [
        (unified.converted, format!("Converted into {system}")),
        (
            unified.undeclared,
            format!("Taken to be in {system}, for naming no system"),
        ),
    ] {
        let names = Vec::from_iter(numbers.into_iter().map(|number| &names[number]));
        if !names.is_empty() {
            progress.note(format!("{what}: {}.", listed(&names)));
        }
    }
    note_withheld(&merged, progress);
    Ok(merged)
}

/// GeoTIFF keys get their WKT too if they name a code, since the newer point formats take only that.
fn declare(cloud: &mut Dataset, mut crs: Crs) {
    cloud.provenance.set_crs(Some(&crs));
    if let (None, Ok(Some(system))) = (&crs.text, geo::System::of(cloud)) {
        crs.text = system.code().map(|_| system.to_wkt());
        cloud.provenance.set_crs(Some(&crs));
    }
}

/// A delivery may have a sound file for a tile where nothing was measured.
fn with_points(
    clouds: Vec<(String, Dataset)>,
    progress: &Progress,
) -> Result<(Vec<String>, Vec<Dataset>), Error> {
    let (empty, filled): (Vec<_>, Vec<_>) = clouds.into_iter().partition(|it| it.1.is_empty());
    let empty = Vec::from_iter(empty.into_iter().map(|(name, _)| name));
    if filled.is_empty() {
        let cause = ErrorKind::invalid("it has no points, and no other file has any");
        return Err(cause.in_file(Path::new(&empty[0])));
    }
    if !empty.is_empty() {
        progress.note(format!("There are no points in {}.", listed(&empty)));
    }
    Ok(filled.into_iter().unzip())
}

fn check_shapes(names: &[String], clouds: &[Dataset]) -> Result<(), (usize, ErrorKind)> {
    let dim = |cloud: &Dataset| cloud.positions.as_ref().map_or(0, |points| points.dim());
    let mut rows = 0;
    for (number, cloud) in clouds.iter().enumerate() {
        let refuse = |cause: String| Err((number, ErrorKind::invalid(cause)));
        if cloud.kind() != Kind::Cloud {
            return refuse(
                "it holds a graph or features, and only clouds can be merged".to_owned(),
            );
        }
        let (own, first) = (dim(cloud), dim(&clouds[0]));
        if own != first {
            return refuse(format!(
                "it has {own} coordinates, and {} has {first}",
                names[0]
            ));
        }
        rows += cloud.len();
        check_row_count(rows).map_err(|cause| (number, cause))?;
    }
    Ok(())
}

fn join(
    names: &[String],
    mut clouds: Vec<Dataset>,
    progress: &Progress,
) -> Result<Dataset, ErrorKind> {
    let positions = matrices(&clouds, |cloud| &cloud.positions).expect("they are all clouds");
    let mut merged = Dataset::cloud(positions);
    let first = &clouds[0];
    if clouds
        .iter()
        .all(|it| it.feature_names == first.feature_names)
    {
        merged.features = matrices(&clouds, |cloud| &cloud.features).map(Arc::new);
        merged.feature_names.clone_from(&first.feature_names);
    }
    merged.tables.extend(faces(&clouds));
    merged.graph = edges(&clouds)?.map(Arc::new);
    note_losses(&clouds, &merged, progress);

    let positions = merged.positions.as_deref().expect("it is a cloud");
    merged.provenance = Provenance {
        las: las::merged_header(&mut clouds, positions, progress)?.map(Arc::new),
        comments: shared_comments(&clouds),
        axes: Vec::new(),
    };
    let files;
    (merged.attributes, files) = columns::join(names, clouds, progress)?;
    merged.provenance.set_file_names(&files);
    Ok(merged)
}

/// `None` unless every cloud has one, and all are equally wide.
fn matrices(clouds: &[Dataset], part: fn(&Dataset) -> &Option<Arc<Matrix>>) -> Option<Matrix> {
    let all: Vec<_> = clouds
        .iter()
        .map(|cloud| part(cloud).as_deref())
        .collect::<Option<_>>()?;
    let are_alike = all.iter().all(|matrix| matrix.dim() == all[0].dim());
    are_alike.then(|| concatenate_rows(&all))
}

/// Each cloud with the number of its first row.
fn with_starts(clouds: &[Dataset]) -> impl Iterator<Item = (u32, &Dataset)> {
    clouds.iter().scan(0, |end, cloud| {
        let start = *end;
        *end += cloud.len() as u32;
        Some((start, cloud))
    })
}

fn faces(clouds: &[Dataset]) -> Option<Table> {
    let mut offsets = vec![0];
    let mut corners = Vec::new();
    for (start, cloud) in with_starts(clouds) {
        if let Some(own) = face_lists(cloud) {
            offsets.extend(own.offsets[1..].iter().map(|offset| corners.len() + offset));
            corners.extend((0..own.items.len()).map(|item| start + own.items.number(item) as u32));
        }
    }
    (offsets.len() > 1).then(|| Table::of_faces(offsets, corners))
}

/// The edges of meshes. Any others mean something only within their own cloud.
fn edges(clouds: &[Dataset]) -> Result<Option<Graph>, ErrorKind> {
    let mut all = Vec::new();
    let mut is_weighted = false;
    for (start, cloud) in with_starts(clouds) {
        let Some(graph) = cloud.graph.as_ref().filter(|_| has_only_mesh_edges(cloud)) else {
            continue;
        };
        is_weighted |= graph.weights().is_some();
        all.extend(graph.edges().map(|edge| Edge {
            source: start + edge.source,
            target: start + edge.target,
            ..edge
        }));
    }
    let rows = clouds.iter().map(Dataset::len).sum();
    let graph = (!all.is_empty()).then(|| Graph::new(rows, &all, false, is_weighted));
    Ok(graph.transpose()?)
}

fn has_only_mesh_edges(cloud: &Dataset) -> bool {
    face_lists(cloud).is_some() && cloud.table("edge").is_none_or(|edges| edges.len == 0)
}

fn shared_comments(clouds: &[Dataset]) -> Vec<String> {
    let mut comments = clouds[0].provenance.comments.clone();
    comments.retain(|comment| {
        clouds
            .iter()
            .all(|it| it.provenance.comments.contains(comment))
    });
    comments
}

fn note_losses(clouds: &[Dataset], merged: &Dataset, progress: &Progress) {
    let any = |test: fn(&Dataset) -> bool| clouds.iter().any(test);
    let has_other_tables = |cloud: &Dataset| {
        let columns = cloud
            .tables
            .iter()
            .filter(|it| it.len > 0)
            .map(|it| it.columns.len());
        columns.sum::<usize>() > usize::from(face_lists(cloud).is_some())
    };
    let losses = [
        (
            any(|it| it.features.is_some()) && merged.features.is_none(),
            "features that differ",
        ),
        (
            any(|it| it.graph.is_some() && !has_only_mesh_edges(it)),
            "edges",
        ),
        (
            any(has_other_tables),
            "tables other than the faces' corners",
        ),
    ];
    let lost = losses.into_iter().filter(|loss| loss.0);
    note_left_out(
        "a merged cloud",
        lost.map(|loss| loss.1.to_owned()),
        progress,
    );
}
