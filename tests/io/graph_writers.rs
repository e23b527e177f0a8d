//! Graphs written as GraphML, CSV, edge lists and NPZ, and read again.

use nearwalk::data::{Attribute, Dataset, Edge, Graph, Matrix, Progress};
use nearwalk::io::{Output, Subject, write_dataset};

use super::formats::graphs::{edge_values, values};
use super::{edges, read};

const NAMES: [&str; 22] = [
    "Source",
    "007",
    "7",
    "-7",
    "NA",
    "=1+1",
    "'=1+1",
    " @x",
    "a,b",
    "1,5",
    "a;b|c",
    "\"q\" r",
    "#tag",
    "%41",
    "//c",
    "{'a': 1}",
    "<&>",
    "two\r\nlines\t",
    "bell\u{7}",
    "_x0007_",
    "_x005F\u{1}",
    "Zoë\u{a0}焹",
];

fn ring(directed: bool) -> Dataset {
    let count = NAMES.len() as u32;
    let edge = |source| Edge {
        source,
        target: (source + 1) % count,
        weight: f64::from(source) + 1.125,
    };
    let graph = Graph::new(
        NAMES.len(),
        &Vec::from_iter((0..count).map(edge)),
        directed,
        true,
    )
    .unwrap();
    Dataset {
        names: Some(Vec::from(NAMES.map(String::from)).into()),
        graph: Some(graph.into()),
        ..Dataset::default()
    }
}

/// The file's content, and the notes.
fn written(name: &str, dataset: &Dataset) -> (Vec<u8>, String) {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let output = Output::new(&folder.path().join(name), Subject::Dataset, []).unwrap();
    write_dataset(&output, dataset, &progress).unwrap();
    (
        std::fs::read(output.path()).unwrap(),
        progress.take_notes().join("\n"),
    )
}

#[test]
fn names_weights_and_direction_come_back() {
    for graph in [ring(true), ring(false)] {
        for name in ["a.graphml", "a.csv", "a.edgelist", "a.npz"] {
            let (content, notes) = written(name, &graph);
            assert_eq!(
                (edges(&read(name, content)), &*notes),
                (edges(&graph), ""),
                "{name}"
            );
        }
        assert_eq!(
            edges(&read("piped", written("a.edgelist", &graph).0)),
            edges(&graph)
        );
    }
}

#[test]
fn names_stay_text() {
    let text = |name| String::from_utf8(written(name, &ring(true)).0).unwrap();
    assert!(text("a.csv").contains("\n\"'=1+1\",\"''=1+1\",Directed,6.125\n"));
    assert!(text("a.edgelist").contains("\n%23tag %2541 13.125\n"));
    assert!(
        text("a.edgelist")
            .lines()
            .skip(1)
            .all(|line| line.split_whitespace().count() == 3 && !line.contains('#'))
    );
    assert!(
        text("a.graphml").contains("\"&lt;&amp;&gt;\"")
            && text("a.graphml").contains("bell_x0007_")
    );
    super::mutation::survives("a.edgelist", text("a.edgelist").as_bytes());
}

#[test]
fn graphml_keeps_what_a_list_notes_as_left_out() {
    let mut graph = read("a.mtx", "3 3 1\n1 2\n");
    graph.positions = Some(Matrix::new(vec![0.1f32, 2.0, 3.0, 4.0, 5.0, 6.0], 2).into());
    graph.attributes = vec![
        Attribute::new("label", ["x", "y", "007"].map(String::from).to_vec()),
        Attribute::new("a<b", vec![i64::MAX, 0, -1]),
        Attribute::new("share", vec![0.1, f64::INFINITY, 1e-30]),
    ];
    assert_eq!(read("a.graphml", written("a.graphml", &graph).0), graph);
    assert_eq!(
        values(&read("a.npz", written("a.npz", &graph).0), "a<b").text(0),
        i64::MAX.to_string()
    );
    for name in ["a.csv", "a.edgelist"] {
        let notes = written(name, &graph).1;
        assert!(
            notes.contains("1 node without edges; the positions; the nodes' attributes"),
            "{notes}"
        );
    }
}

#[test]
fn repeated_edges_keep_their_own_attributes() {
    let graph = read(
        "a.csv",
        "from,to,weight,remark\nb,a,1,=x\nb,a,2,y\nc,a,NaN,\n",
    );
    for name in ["a.graphml", "a.csv", "a.npz"] {
        let again = read(name, written(name, &graph).0);
        assert_eq!(edges(&again), ["a b 3", "a c NaN"], "{name}");
        assert_eq!(edge_values(&again, "remark"), ["=x", "y", ""], "{name}");
    }
    assert!(
        written("a.edgelist", &graph)
            .1
            .contains("the edges' attributes")
    );
}

#[test]
fn edges_come_whole_through_a_hub_and_lone_nodes_across_many_blocks() {
    const NODES: u32 = 45_000;
    let spoke = |node: u32| Edge {
        source: 7,
        target: node,
        weight: f64::from(node) + 0.5,
    };
    let spokes = Vec::from_iter((0..NODES).filter(|node| node % 5 != 0).map(spoke));
    let graph = Graph::new(NODES as usize, &spokes, false, true).unwrap();
    let positions = Matrix::new(vec![0f32; 3 * NODES as usize], 3);
    let cloud = Dataset {
        graph: Some(graph.into()),
        ..Dataset::cloud(positions)
    };
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.ply", "a.npz", "a.edgelist"] {
        let path = folder.path().join(name);
        let output = Output::new(&path, Subject::Dataset, []).unwrap();
        write_dataset(&output, &cloud, &Progress::default()).unwrap();
        let again = read(name, std::fs::read(path).unwrap());
        let number = |node: u32| again.name_of(node as usize).parse::<u32>().unwrap();
        let far_end = |edge: Edge| (number(edge.source) + number(edge.target) - 7, edge.weight);
        let mut found = Vec::from_iter(again.graph.as_ref().unwrap().edges().map(far_end));
        found.sort_by_key(|edge| edge.0);
        let expected = spokes.iter().map(|edge| (edge.target, edge.weight));
        assert!(found.into_iter().eq(expected), "{name}");
    }
}
