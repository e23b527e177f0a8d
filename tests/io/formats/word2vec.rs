//! Word vectors as text, and the names and labels of other feature files.

use nearwalk::data::{Dataset, Kind, Matrix, Values};

use crate::io::{assert_refused, column, mutation, read, read_as};

const VECTORS: &str = "3 2\nNew%20York 1 -2.5\n007 3e-2 4\n10%ab nan 6\n";

fn names(dataset: &Dataset) -> &[String] {
    dataset.names.as_ref().unwrap()
}

#[test]
fn names_are_decoded_and_the_count_line_is_optional() {
    let plain = VECTORS.replace("nan", "5");
    let dataset = read("a.emb", &plain);
    assert_eq!(dataset.kind(), Kind::Features);
    assert_eq!(names(&dataset), ["New York", "007", "10%ab"]);
    assert_eq!(
        dataset.features.as_deref(),
        Some(&Matrix::new(vec![1f32, -2.5, 0.03, 4., 5., 6.], 2))
    );
    for variant in [
        plain[4..].into(),
        plain.replace('\n', " \r\n\r\n"),
        format!("\u{feff}{}", plain.replace(' ', "\t")),
    ] {
        assert_eq!(read("a.vec", variant), dataset);
    }
    assert_eq!(read("a.emb", VECTORS).features.unwrap().finite_rows(), 2);
    assert_eq!(read("a.emb", "0 5\n").features.unwrap().dim(), 5);
}

#[test]
fn any_word_is_a_name_in_a_glove_file() {
    let vocabulary = [
        "the", ",", "\"", "#", "%", "//", "\u{a0}", ". . .", "1", "1",
    ];
    let text: String = vocabulary
        .iter()
        .map(|name| format!("{name}{}\n", " 0.25".repeat(25)))
        .collect();
    for text in [format!("10 25\n{text}"), text] {
        let dataset = read("glove.25d.txt", text);
        assert_eq!(names(&dataset), vocabulary);
        assert_eq!(dataset.features.unwrap().dim(), 25);
    }
}

#[test]
fn rows_keep_their_order_across_blocks() {
    let dataset = read(
        "a.vec",
        String::from_iter((0..150_000).map(|row| format!("w{row} {row} 0.5\n"))),
    );
    let features = dataset.features.as_ref().unwrap();
    assert_eq!(features.len(), 150_000);
    assert!(
        (0..150_000)
            .all(|row| features.get(row, 0) == row as f64
                && names(&dataset)[row] == format!("w{row}"))
    );
}

#[test]
fn faults_name_their_line() {
    assert_refused(
        "a.emb",
        "2 2\na 1 2\nb 1\n",
        "line 3: this row has 1 value after its name, not 2",
    );
    assert_refused(
        "a.emb",
        "a 1 2\nb 1 2 3\n",
        "line 2: this row has 3 values after its name, not 2",
    );
    assert_refused("a.emb", "a 1 2\nb 1 x\n", "line 2: \"x\" is not a number");
    assert_refused("a.emb", "a 1 1e60\n", "line 1: \"1e60\" is beyond 32 bits");
    assert_refused(
        "a.emb",
        "4000000000 2\na 1 2\n",
        "declares 4000000000 rows, but it has 1",
    );
    assert_refused("a.emb", "a,1,2\n", "between spaces");
}

#[test]
fn damage_is_survived() {
    mutation::survives("a.emb", VECTORS.as_bytes());
}

#[test]
fn a_table_of_features_brings_names_and_labels() {
    let dataset = read_as(
        Kind::Features,
        "a.csv",
        "id,f0,f1,label,kind\nant,0.5,1,3,x\nbee,1.5,2,7,y\n",
    );
    assert_eq!(names(&dataset), ["ant", "bee"]);
    assert_eq!(dataset.features.as_ref().unwrap().dim(), 2);
    assert_eq!(column(&dataset, "label"), Values::U8(vec![3, 7]));
    assert_eq!(column(&dataset, "kind").text(1), "y");
}

#[test]
fn binary_vectors_are_known_by_their_header() {
    let file = |end: &[u8]| {
        let row = |name: &str, values: [f32; 2]| {
            [
                name.as_bytes(),
                b" ",
                &values.map(f32::to_le_bytes).concat(),
                end,
            ]
            .concat()
        };
        [
            b"2 2\n".to_vec(),
            row("Zoë", [0.5, 10.0]),
            row("bo", [-2.0, 0.0]),
        ]
        .concat()
    };
    let text = "2 2\nZoë 0.5 10.\nbo -2. 0.0\n";
    for name in ["a.bin", "a.vec", "a.w2v"] {
        assert_eq!(
            [read(name, file(b"\n")), read(name, file(b""))],
            [read("a.emb", text), read("a.bin", text)]
        );
    }
    assert_refused("a.bin", &file(b"")[..24], "ends after 1 of 2 rows");
    mutation::survives("a.bin", &file(b"\n"));
}
