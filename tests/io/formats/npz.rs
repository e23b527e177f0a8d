use std::io::{Cursor, Write};

use nearwalk::data::{Kind, Matrix};
use nearwalk::io::ReadOptions;
use zip::write::SimpleFileOptions;

use super::npy::{doubles, npy};
use crate::io::{assert_refused, edges, open, read, read_as};

/// Deflated, as `numpy.savez_compressed` writes it.
fn npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        archive
            .start_file(format!("{name}.npy"), SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn longs(shape: &str, values: &[i64]) -> Vec<u8> {
    npy(
        "'<i8'",
        false,
        shape,
        &Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes())),
    )
}

fn triangle() -> Vec<u8> {
    doubles("(3, 3)", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0])
}

#[test]
fn a_pytorch_geometric_batch_is_one_layer() {
    let file = npz(&[
        ("x", doubles("(3, 1)", &[7.0, 8.0, 9.0])),
        ("pos", triangle()),
        ("edge_index", longs("(2, 3)", &[1, 0, 0, 0, 1, 2])),
        ("batch", longs("(3,)", &[0, 0, 1])),
        ("normal", triangle()),
        ("ptr", longs("(2,)", &[0, 3])),
    ]);
    let (cloud, notes) = open("a.npz", &file, ReadOptions::default()).unwrap();
    assert_eq!(
        (cloud.kind(), cloud.positions.as_ref().unwrap().position(1)),
        (Kind::Cloud, [1.0, 0.0, 0.0])
    );
    assert_eq!(
        Vec::from_iter(cloud.attributes.iter().map(|attribute| &*attribute.name)),
        ["batch", "nx", "ny", "nz"]
    );
    assert_eq!(edges(&cloud), ["0 1 1", "0 2 1", "1 0 1"]);
    assert!(notes.contains("\"ptr\""), "{notes}");
    assert_eq!(
        *read_as(Kind::Features, "a.npz", &file).features.unwrap(),
        Matrix::new(vec![7.0, 8.0, 9.0], 1)
    );
    crate::io::mutation::survives("a.npz", &file);
}

#[test]
fn edges_listed_both_ways_are_undirected() {
    let graph = read(
        "a.npz",
        npz(&[("edge_index", longs("(2, 2)", &[0, 2, 2, 0]))]),
    );
    assert_eq!(
        (graph.kind(), graph.len(), edges(&graph)),
        (Kind::Graph, 3, vec!["0 2 1".to_owned()])
    );
}

#[test]
fn triangles_become_faces() {
    let mesh = read(
        "a.npz",
        npz(&[("pos", triangle()), ("face", longs("(3, 1)", &[2, 0, 1]))]),
    );
    assert_eq!(
        mesh.table("face").unwrap().columns[0].values.text(0),
        "2 0 1"
    );
    assert_eq!(edges(&mesh).len(), 3);
}

#[test]
fn arrays_of_other_names_are_told_by_their_shape() {
    assert_eq!(
        read("a.npz", npz(&[("arr_0", triangle())])).kind(),
        Kind::Cloud
    );
    assert_eq!(
        read(
            "a.npz",
            npz(&[
                ("z", doubles("(1, 4)", &[0.0; 4])),
                ("ids", longs("(1,)", &[5]))
            ])
        )
        .kind(),
        Kind::Features
    );
    let columns = ["X", "Y", "Z"].map(|axis| (axis, doubles("(1,)", &[2.0])));
    assert_eq!(
        read("a.npz", npz(&columns)).positions.unwrap().position(0),
        [2.0; 3]
    );
    assert_refused(
        "a.npz",
        npz(&[("a", triangle()), ("b", triangle())]),
        "a, b could be the data",
    );
}

#[test]
fn arrays_that_disagree_are_refused() {
    assert_refused(
        "a.npz",
        npz(&[("pos", triangle()), ("x", doubles("(1, 1)", &[0.0]))]),
        "3 and 1",
    );
    assert_refused(
        "a.npz",
        npz(&[
            ("pos", triangle()),
            ("edge_index", longs("(2, 1)", &[0, 3])),
        ]),
        "node 3",
    );
    assert_refused(
        "a.npz",
        npz(&[("edge_index", longs("(2, 1)", &[0, 2_000_000_000]))]),
        "far fewer",
    );
}

#[test]
fn edge_attr_gives_weights_or_attributes() {
    let with = |values: Vec<u8>| {
        read(
            "a.npz",
            npz(&[
                ("edge_index", longs("(2, 2)", &[0, 1, 1, 0])),
                ("edge_attr", values),
            ]),
        )
    };
    for shape in ["(2,)", "(2, 1)"] {
        let graph = with(doubles(shape, &[0.5, 0.5]));
        assert_eq!(
            (edges(&graph), graph.attributes.len()),
            (vec!["0 1 0.5".to_owned()], 0)
        );
    }
    let graph = with(doubles("(2, 2)", &[1.0, 2.0, 3.0, 4.0]));
    assert_eq!(
        super::graphs::edge_values(&graph, "edge_attr_1"),
        ["2", "4"]
    );
    assert_eq!(edges(&with(longs("(2,)", &[0, 0]))), ["0 1 1"]);
}

#[test]
fn the_unpacked_size_has_a_limit() {
    let declaring = |size: u32| {
        let mut file = npz(&[("pos", triangle())]);
        let entry = file
            .windows(4)
            .rposition(|bytes| bytes == b"PK\x01\x02")
            .unwrap();
        file[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        file
    };
    assert_refused("a.npz", declaring(1 << 30), "more than 256 MiB");
    assert_refused("a.npz", declaring(16), "damaged");
}
