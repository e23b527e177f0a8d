//! Readers and writers, on small files made here.

mod attributes;
mod edge_lists;
mod exports;
mod formats;
mod graph_writers;
pub mod mutation;
mod tables;
mod tiles;
pub mod writers;

use nearwalk::data::{Dataset, Kind, Progress, Remedy, Values};
use nearwalk::io::{self, ReadOptions};

/// Reads `content` as a file called `name`. Gives the dataset and its notes, or the message.
fn open(
    name: &str,
    content: impl AsRef<[u8]>,
    options: ReadOptions,
) -> Result<(Dataset, String), String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    let progress = Progress::default();
    let dataset = io::read(&path, &options, &progress).map_err(|error| error.to_string())?;
    Ok((dataset, progress.take_notes().join("\n")))
}

fn read(name: &str, content: impl AsRef<[u8]>) -> Dataset {
    open(name, content, ReadOptions::default()).unwrap().0
}

fn read_as(kind: Kind, name: &str, content: impl AsRef<[u8]>) -> Dataset {
    open(
        name,
        content,
        ReadOptions {
            kind: Some(kind),
            ..ReadOptions::default()
        },
    )
    .unwrap()
    .0
}

fn column(dataset: &Dataset, name: &str) -> Values {
    Values::clone(&dataset.attribute(name).unwrap().values)
}

#[track_caller]
fn assert_refused(name: &str, content: impl AsRef<[u8]>, cause: &str) {
    let message = open(name, content, ReadOptions::default()).unwrap_err();
    assert!(
        message.contains(name) && message.contains(cause),
        "{message}"
    );
}

/// The cause and the remedy with which `content`, as a file called `name`, is refused as ambiguous.
#[track_caller]
fn doubt(name: &str, content: impl AsRef<[u8]>) -> (String, Remedy) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    let error = io::read(&path, &ReadOptions::default(), &Progress::default()).unwrap_err();
    assert_eq!(error.path, path);
    match error.kind {
        io::ErrorKind::Ambiguous { cause, remedy } => (cause, remedy),
        other => panic!("{other}"),
    }
}

#[track_caller]
fn remedy(name: &str, content: impl AsRef<[u8]>) -> Remedy {
    doubt(name, content).1
}

/// The graph as sorted lines of "source target weight", an undirected edge with its ends in order.
fn edges(dataset: &Dataset) -> Vec<String> {
    let graph = dataset.graph.as_ref().unwrap();
    let lines = graph.edges().map(|edge| {
        let mut ends = [edge.source, edge.target].map(|node| dataset.name_of(node as usize));
        if !graph.is_directed() {
            ends.sort();
        }
        format!("{} {}", ends.join(" "), edge.weight)
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}

#[test]
fn what_is_not_data_is_named() {
    assert_refused("a.ply", "", "empty");
    assert_refused(
        "a.ply",
        "version https://git-lfs.github.com/spec/v1\n",
        "Git LFS",
    );
}

#[test]
fn a_cancelled_read_stops() {
    let file = tempfile::Builder::new()
        .suffix(".edgelist")
        .tempfile()
        .unwrap();
    std::fs::write(&file, "a b\n").unwrap();
    let progress = Progress::default();
    progress.cancel();
    assert!(
        io::read(file.path(), &ReadOptions::default(), &progress)
            .unwrap_err()
            .is_cancelled()
    );
}
