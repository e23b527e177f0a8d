use nearwalk::data::{Kind, Lists, Matrix, Values};
use nearwalk::io::ReadOptions;

use crate::io::{assert_refused, edges, open, read};

const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
const FACES: &str = "property list uchar int vertex_indices\n";

fn ascii(header: &str, body: &str) -> String {
    format!("ply\nformat ascii 1.0\n{header}end_header\n{body}")
}

/// A face before its vertices, which have coordinates out of order and attributes, and an unknown
/// element after.
fn mixed(encoding: &str) -> Vec<u8> {
    let header = format!(
        "ply\nformat {encoding} 1.0\ncomment made here\nobj_info scanner 7\nelement face 1\n{FACES}property uchar part\n\
         element vertex 3\nproperty short label\nproperty double z\nproperty float y\nproperty float x\n\
         property bool seen\nproperty int64 Return (#1)\nelement camera 1\nproperty float focal\nend_header\n"
    );
    let mut file = header.into_bytes();
    macro_rules! row {
        ($($value:expr),+) => {{
            $(match encoding {
                "ascii" => file.extend(format!("{} ", $value).bytes()),
                "binary_big_endian" => file.extend($value.to_be_bytes()),
                _ => file.extend($value.to_le_bytes()),
            })+
            file.extend((encoding == "ascii").then_some(b'\n'));
        }};
    }
    row!(3u8, 2i32, 0i32, 1i32, 9u8);
    row!(-5i16, 0.1f64, 2f32, 1f32, 1u8, i64::MAX);
    row!(6i16, 6f64, 5f32, 4f32, 0u8, -1i64);
    row!(7i16, 9f64, 8f32, 7f32, 1u8, 0i64);
    row!(35f32);
    file
}

#[test]
fn every_encoding_keeps_every_property() {
    for encoding in ["ascii", "binary_little_endian", "binary_big_endian"] {
        let cloud = read("a.PLY", mixed(encoding));
        assert_eq!(cloud.kind(), Kind::Cloud);
        assert_eq!(
            **cloud.positions.as_ref().unwrap(),
            Matrix::new(vec![1.0, 2.0, 0.1, 4., 5., 6., 7., 8., 9.], 3)
        );
        let attributes: Vec<_> = cloud
            .attributes
            .iter()
            .map(|a| (a.name.as_str(), (*a.values).clone()))
            .collect();
        let expected = [
            ("label", Values::I16(vec![-5, 6, 7])),
            ("seen", Values::U8(vec![1, 0, 1])),
            ("Return (#1)", Values::I64(vec![i64::MAX, -1, 0])),
        ];
        assert_eq!(attributes, expected);
        let face = &cloud.table("face").unwrap().columns;
        assert_eq!(
            *face[0].values,
            Values::List(Box::new(Lists {
                offsets: vec![0, 3],
                items: vec![2, 0, 1].into()
            }))
        );
        assert_eq!(*face[1].values, Values::U8(vec![9]));
        assert_eq!(
            *cloud.table("camera").unwrap().columns[0].values,
            Values::F32(vec![35.0])
        );
        assert_eq!(
            cloud.provenance.comments,
            ["made here", "obj_info scanner 7"]
        );
        assert_eq!(edges(&cloud), ["0 1 1", "0 2 1", "1 2 1"]);
        crate::io::mutation::survives("a.ply", &mixed(encoding));
    }
}

#[test]
fn a_binary_body_may_start_with_a_line_break() {
    let value = f32::from_le_bytes([b'\n', 0, 0x80, 0x3f]);
    for ending in ["\n", "\r\n", "\r"] {
        let header =
            format!("ply\nformat binary_little_endian 1.0\nelement vertex 1\n{XYZ}end_header\n");
        let file = [
            header.replace('\n', ending).as_bytes(),
            &value.to_le_bytes().repeat(3),
        ]
        .concat();
        assert_eq!(
            *read("a.ply", file).positions.unwrap(),
            Matrix::new(vec![value; 3], 3)
        );
    }
}

#[test]
fn ascii_numbers_have_many_spellings() {
    let header = format!("element vertex 3\n{XYZ}property uchar red\n");
    let cloud = read(
        "a.ply",
        ascii(
            &header,
            "1E2 .5 0. 255.0\r\n\r\nnan inf -nan(ind) 1\n\t+1 -.25  1e-1 2e1",
        ),
    );
    let positions = cloud.positions.unwrap();
    assert_eq!(positions.finite_rows(), 2);
    assert_eq!(
        positions.select(&[0, 2]),
        Matrix::new(vec![100f32, 0.5, 0.0, 1.0, -0.25, 0.1], 3)
    );
    assert_eq!(*cloud.attributes[0].values, Values::U8(vec![255, 1, 20]));
}

#[test]
fn coordinates_keep_their_digits() {
    let one = |body: &str| {
        (*read("a.ply", ascii(&format!("element vertex 1\n{XYZ}"), body))
            .positions
            .unwrap())
        .clone()
    };
    assert_eq!(
        one("5274123.456 1 2"),
        Matrix::new(vec![5_274_123.456, 1.0, 2.0], 3)
    );
    assert_eq!(
        one("0.100000001 123.456787 1.00000001490116119e-1"),
        Matrix::new(vec![0.1f32, 123.456_79, 0.1], 3)
    );
    let integers = ascii(
        &format!("element vertex 1\n{}", XYZ.replace("float", "int")),
        "16777217 0 0",
    );
    assert_eq!(
        read("a.ply", integers).positions.unwrap().get(0, 0),
        16_777_217.0
    );
}

#[test]
fn rows_stay_in_order_across_blocks() {
    let count = 150_000;
    let header = format!("element vertex {count}\n{XYZ}element face {count}\n{FACES}");
    let vertices = (0..count).map(|row| format!("{row} 0 -{row}\n"));
    let body: String = vertices
        .chain((0..count).map(|row| format!("2 {row} {}\n", (row + 1) % count)))
        .collect();
    let cloud = read("a.ply", ascii(&header, &body));
    let (positions, graph) = (cloud.positions.unwrap(), cloud.graph.unwrap());
    assert!((0..count).all(|row| positions.position(row) == [row as f64, 0.0, -(row as f64)]));
    assert!((1..count as u32 - 1).all(|row| graph.neighbours(row) == [row - 1, row + 1]));
    assert_refused(
        "a.ply",
        ascii(&header, &body.replace("\n140000 0", "\n140000 x")),
        "line 140010: y must be",
    );
}

#[test]
fn faces_and_edges_make_one_graph() {
    let header = format!(
        "element vertex 5\n{XYZ}element face 2\n{FACES}element edge 2\n\
         property int vertex1\nproperty int vertex2\nproperty float weight\n"
    );
    let file = ascii(
        &header,
        &format!(
            "{}4 0 1 2 3\n3 1 0 0\n4 0 2.5\n1 0 7\n",
            "0 0 0\n".repeat(5)
        ),
    );
    assert_eq!(
        edges(&read("a.ply", &file)),
        ["0 1 7", "0 3 1", "0 4 2.5", "1 2 1", "2 3 1"]
    );
    let (directed, _) = open(
        "a.ply",
        &file,
        ReadOptions {
            directed: Some(true),
            ..ReadOptions::default()
        },
    )
    .unwrap();
    let graph = directed.graph.unwrap();
    assert_eq!(
        (graph.neighbours(0), graph.neighbours(4)),
        (&[1, 3][..], &[0][..])
    );
}

#[test]
fn faults_name_their_place_and_cause() {
    let two = format!("element vertex 2\n{XYZ}");
    let huge = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\n{XYZ}end_header\n{:24}",
        ""
    );
    assert_refused(
        "a.ply",
        huge,
        "line 3: the header declares 4000000000 vertex rows, but the 24 bytes",
    );
    assert_refused(
        "a.ply",
        ascii(&two, "1.5 2.5 3.5\n"),
        "vertex 1: the file ends",
    );
    assert_refused(
        "a.ply",
        ascii(&two, "1 2 3\n1 2\n"),
        "line 9: this vertex ends before its z",
    );
    assert_refused(
        "a.ply",
        ascii(&two, "1 2 3 4\n1 2 3\n"),
        "line 8: this vertex has more values",
    );
    assert_refused(
        "a.ply",
        ascii(&two.replace(" z", " w"), "1 2 3\n1 2 3\n"),
        "no property z",
    );
    assert_refused(
        "a.ply",
        ascii(&two.replace("float y", "real y"), ""),
        "line 5: \"property real y\"",
    );
    assert_refused("a.ply", "solid cube\n", "line 1: this is not a PLY file");
    let mesh = ascii(
        &format!("{two}element face 2\n{FACES}"),
        "0 0 0\n1 1 1\n2 0 1\n3 0 1 2\n",
    );
    assert_refused("a.ply", mesh, "face 1: it names vertex 2");
}
