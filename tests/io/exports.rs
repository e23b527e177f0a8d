//! Whole datasets written and read again.

use std::sync::Arc;

use nearwalk::data::{
    Attribute, Dataset, Edge, Graph, Lists, Matrix, NONE, Neighbours, Progress, Table, Values,
};
use nearwalk::io::{self, Output, Searched, Subject};

use super::{edges, read};

/// The file's bytes and the notes.
pub fn export(name: &str, dataset: &Dataset) -> (Vec<u8>, String) {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let output = Output::new(&folder.path().join(name), Subject::Dataset, []).unwrap();
    io::write_dataset(&output, dataset, &progress).unwrap();
    (
        std::fs::read(output.path()).unwrap(),
        progress.take_notes().join("\n"),
    )
}

const MESH: &str = "ply\nformat ascii 1.0\ncomment made by hand\nobj_info units mm\n\
    element camera 1\nproperty double focal\n\
    element vertex 3\nproperty char label\nproperty short z\nproperty int x\nproperty double y\nproperty list uchar ushort views\n\
    element face 1\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n\
    element edge 1\nproperty int vertex1\nproperty int vertex2\nproperty uchar crease\nend_header\n\
    35.5\n-3 1 500000 5000000.01 0\n4 2 500001 5000000.02 2 7 9\n5 3 500002 nan 1 8\n3 0 1 2 2 0.25 0.5\n0 2 255\n";

#[test]
fn ply_to_ply_loses_nothing() {
    let original = read("a.ply", MESH);
    let (bytes, notes) = export("b.ply", &original);
    // By their text, because a NaN is not equal to itself.
    assert_eq!(
        format!("{:?}", read("b.ply", &bytes)),
        format!("{original:?}")
    );
    assert_eq!(notes, "");
    let header = String::from_utf8_lossy(&bytes);
    assert!(
        header
            .contains("property char label\nproperty short z\nproperty int x\nproperty double y\n"),
        "{header}"
    );
}

fn rich_cloud() -> Dataset {
    let mut cloud = Dataset::cloud(Matrix::new(
        vec![5_000_000.01, 1.0, -0.5, 5_000_000.02, 2.0, 1e-7],
        3,
    ));
    let views = Lists {
        offsets: vec![0, 0, 2],
        items: Values::U16(vec![7, 9]),
    };
    cloud.attributes = vec![
        Attribute::new("class", vec![2u8, 6]),
        Attribute::new("scan angle", vec![1.0f32, -0.1]),
        Attribute::new("id", vec![1i64, 1 << 40]),
        Attribute::new("note", vec!["=1+1".to_owned(), "é, \"x\"".to_owned()]),
        Attribute::new("views", Values::List(views.into())),
    ];
    cloud
}

#[test]
fn npz_keeps_every_part_and_type() {
    let mut cloud = rich_cloud();
    cloud.features = Some(Matrix::new(vec![1f32, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0], 4).into());
    cloud.tables.push(Table {
        name: "camera".into(),
        len: 1,
        columns: vec![Attribute::new("focal", vec![35.5])],
    });
    for directed in [false, true] {
        let both_ways = [
            Edge {
                source: 0,
                target: 1,
                weight: 0.1,
            },
            Edge {
                source: 1,
                target: 0,
                weight: 0.1,
            },
        ];
        cloud.graph = Some(Arc::new(
            Graph::new(2, &both_ways[..1 + usize::from(directed)], directed, true).unwrap(),
        ));
        let (bytes, notes) = export("a.npz", &cloud);
        assert_eq!(
            (read("a.npz", &bytes), notes),
            (cloud.clone(), String::new())
        );
    }
    super::mutation::survives("a.npz", &export("a.npz", &cloud).0);
}

#[test]
fn ply_says_what_it_changes() {
    let (bytes, notes) = export("a.ply", &rich_cloud());
    let back = read("a.ply", bytes);
    assert_eq!(back.positions, rich_cloud().positions);
    assert_eq!(
        *back.attribute("id").unwrap().values,
        Values::F64(vec![1.0, 2f64.powi(40)])
    );
    assert_eq!(
        *back.attribute("scan_angle").unwrap().values,
        Values::F32(vec![1.0, -0.1])
    );
    for told in [
        "Wrote id as double",
        "the text of note",
        "\"scan angle\" as \"scan_angle\"",
    ] {
        assert!(notes.contains(told), "{notes}");
    }
}

#[test]
fn csv_keeps_every_digit_and_text_stays_text() {
    let expected = "x,y,z,class,scan angle,id,note,views\n\
        5000000.01,1.0,-0.5,2,1.0,1,\"'=1+1\",\n\
        5000000.02,2.0,1e-7,6,-0.1,1099511627776,\"é, \"\"x\"\"\",7 9\n";
    assert_eq!(
        String::from_utf8(export("a.csv", &rich_cloud()).0).unwrap(),
        expected
    );
    assert!(
        export("a.csv", &read("a.ply", MESH))
            .1
            .contains("the face table")
    );
}

#[test]
fn feature_columns_keep_their_names() {
    let table = read(
        "a.csv",
        "name,length,width,mass,depth\na,5.1,3.5,14.5,0.2\nb,4.9,3.0,13.25,0.4\n",
    )
    .select(&[1]);
    let copy = read("a.npz", export("a.npz", &table).0);
    assert_eq!(
        export("a.csv", &copy).0,
        b"name,length,width,mass,depth\nb,4.9,3.0,13.25,0.4\n"
    );
}

#[test]
fn ply_keeps_the_direction_of_edges() {
    let mut cloud = Dataset::cloud(Matrix::new(vec![0.0_f32; 6], 3));
    for directed in [true, false] {
        cloud.replace_graph(
            Graph::new(2, &[Edge::new(1, 0)], directed, false)
                .unwrap()
                .into(),
        );
        let copy = read("a.ply", export("a.ply", &cloud).0);
        assert_eq!(copy.graph, cloud.graph);
        cloud = copy;
    }
}

#[test]
fn an_attribute_never_passes_for_a_coordinate() {
    let mut cloud = Dataset::cloud(Matrix::new(vec![1f32, 2.0, 3.0], 3));
    cloud.attributes = vec![
        Attribute::new("x", vec![9u8]),
        Attribute::new("pos", vec![8u8]),
    ];
    for name in ["a.ply", "a.npz"] {
        let back = read(name, export(name, &cloud).0);
        assert_eq!(back.positions, cloud.positions);
        assert_eq!(
            Vec::from_iter(
                back.attributes
                    .iter()
                    .map(|attribute| attribute.values.number(0))
            ),
            [9.0, 8.0]
        );
    }
}

#[test]
fn neighbours_become_edges() {
    let points = Dataset::cloud(Matrix::new(vec![0f32, 0.0, 0.0, 3.0, 4.0, 0.0], 3));
    let found = Neighbours {
        offsets: None,
        indices: vec![1, NONE, 0, NONE],
        distances: Matrix::new([5.0, f32::INFINITY].repeat(2), 2),
    };
    let written = |name: &str, queries| {
        let folder = tempfile::tempdir().unwrap();
        let output = Output::new(&folder.path().join(name), Subject::Neighbours, []).unwrap();
        io::write_neighbours(
            &output,
            Searched {
                points: &points,
                queries,
                found: &found,
                is_flat: false,
            },
            &Progress::default(),
        )
        .unwrap();
        read(name, std::fs::read(output.path()).unwrap())
    };
    assert_eq!(edges(&written("a.ply", None)), ["0 1 5", "1 0 5"]);
    assert_eq!(edges(&written("a.npz", None)), ["0 1 1"]);
    assert_eq!(edges(&written("a.ply", Some(&points))), ["2 1 5", "3 0 5"]);
}

#[test]
fn a_failed_export_leaves_the_older_file() {
    let folder = tempfile::tempdir().unwrap();
    let graph = read("a.edgelist", "a b\n");
    let cancelled = Progress::default();
    cancelled.cancel();
    for (name, dataset, progress) in [
        ("a.ply", &graph, Progress::default()),
        ("a.npz", &rich_cloud(), cancelled),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, "older").unwrap();
        assert!(
            io::write_dataset(
                &Output::new(&path, Subject::Dataset, []).unwrap(),
                dataset,
                &progress
            )
            .is_err()
        );
        assert_eq!(std::fs::read(&path).unwrap(), b"older");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}
