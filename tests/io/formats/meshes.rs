//! OBJ, OFF and STL.

use nearwalk::data::Dataset;
use nearwalk::io::ReadOptions;

use super::graphs::values;
use crate::io::{assert_refused, edges, open, read};

const OBJ: &[u8] =
    b"# caf\xe9\nv 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 \\\n0 0 1\nvt 0 0\nvn 0 0 1\n\
    f -3/1/1 -2//1 3 # one\nv 5000000.25 0 0 0 0 0\nl 3 4\n";
const OFF: &str = "CNOFF # note\n\n3 1 0\n0 0 0 0 0 1 255 0 0 255\n1 0 0 0 0 1 0 9 0 255 # b\n0 1 0 0 0 1 0 0 7 255\n\
    3 0 1 2 0.5 0 0\n";
const SOLID: &str = "solid a\nFACET normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 2\nendloop\n\
    endfacet\nendsolid a\n";
const TRIANGLE: [&str; 3] = ["0 1 1", "0 2 1", "1 2 1"];

fn faces(mesh: &Dataset) -> Vec<String> {
    let table = mesh.table("face").unwrap();
    (0..table.len)
        .map(|row| table.columns[0].values.text(row))
        .collect()
}

fn binary_stl() -> Vec<u8> {
    let numbers = [0f32, 0., 1., 0., 0., 0., 1., 0., 0., 0., 1., 2.]
        .map(f32::to_le_bytes)
        .concat();
    [
        format!("{:80}", "solid a").as_bytes(),
        &1u32.to_le_bytes(),
        &numbers,
        &[0, 0],
    ]
    .concat()
}

#[test]
fn obj_keeps_colours_lines_and_precision() {
    let (mesh, notes) = open("a.OBJ", OBJ, ReadOptions::default()).unwrap();
    assert_eq!(faces(&mesh), ["0 1 2"]);
    assert_eq!(edges(&mesh), ["0 1 1", "0 2 1", "1 2 1", "2 3 1"]);
    assert_eq!(mesh.colours().unwrap().get(2), [0, 0, 255]);
    assert_eq!(mesh.positions.unwrap().get(3, 0), 5_000_000.25);
    assert_eq!(
        notes,
        "Left out: texture coordinates, normals of face corners."
    );
    assert_eq!(
        values(&read("a.obj", "vn 0 1 0\nv 1 2 3\n"), "ny").number(0),
        1.0
    );
}

#[test]
fn obj_counts_backwards_across_blocks() {
    let content = format!("{}f 1 -200000 -1\n", "v 0 0 0\n".repeat(200_002));
    assert_eq!(faces(&read("a.obj", content)), ["0 2 200001"]);
}

#[test]
fn off_keeps_normals_and_both_kinds_of_colour() {
    let mesh = read("a.off", OFF);
    assert_eq!(edges(&mesh), TRIANGLE);
    assert_eq!(
        (
            mesh.colours().unwrap().get(1),
            values(&mesh, "nz").number(0)
        ),
        ([0, 9, 0], 1.0)
    );
    assert_eq!(mesh.table("face").unwrap().columns[1].values.number(0), 0.5);
    assert_eq!(
        edges(&read("a.off", "OFF3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2")),
        TRIANGLE
    );
}

#[test]
fn stl_is_text_or_binary_whatever_it_starts_with() {
    assert_eq!(faces(&read("a.stl", SOLID.repeat(2))), ["0 1 2", "3 4 5"]);
    for content in [
        SOLID.into(),
        binary_stl(),
        [binary_stl(), vec![b'\n']].concat(),
    ] {
        let mesh = read("a.stl", content);
        assert_eq!(edges(&mesh), TRIANGLE);
        assert_eq!(mesh.positions.unwrap().position(2), [0.0, 1.0, 2.0]);
    }
}

#[test]
fn faults_are_named() {
    assert_refused("a.obj", "v 0 0 0\nv 1 1\n", "line 2: a vertex needs");
    assert_refused(
        "a.obj",
        "v 0 0 0\nf 1 1 2\n",
        "names vertex 2, but there are 1",
    );
    assert_refused("a.obj", "v 0 0 0\nf 1 1 -2\n", "past the first vertex");
    assert_refused(
        "a.off",
        "OFF\n4000000000 1 0\n0 0 0\n",
        "ends after 1 of 4000000000 vertices",
    );
    assert_refused("a.stl", &binary_stl()[..100], "ends after 0 of 1 triangles");
    assert_refused(
        "a.stl",
        SOLID.replace("vertex 1 0 0\n", ""),
        "three vertices",
    );
}

#[test]
fn damaged_meshes_are_read_or_refused() {
    for (name, content) in [
        ("a.obj", OBJ),
        ("a.off", OFF.as_bytes()),
        ("a.stl", SOLID.as_bytes()),
        ("a.stl", &binary_stl()),
    ] {
        crate::io::mutation::survives(name, content);
    }
}

#[test]
fn stl_triangles_meet_where_their_corners_coincide() {
    let neighbour = SOLID
        .replace("vertex 0 0 0", "vertex 1 1 1")
        .replace("vertex 1 0 0", "vertex 1 -0 0");
    let mesh = read("a.stl", format!("{SOLID}{neighbour}"));
    assert_eq!(faces(&mesh), ["0 1 2", "3 4 5"]);
    assert_eq!(
        edges(&mesh),
        [
            "0 1 1", "0 2 1", "1 2 1", "1 3 1", "1 5 1", "2 3 1", "2 4 1", "3 4 1", "3 5 1"
        ]
    );
}
