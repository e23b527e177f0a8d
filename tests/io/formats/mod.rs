//! Which reader a file gets, and in which encoding. Each format has a module below.

mod e57;
mod floats;
pub mod graphs;
mod las;
mod meshes;
mod npy;
mod npz;
mod pcd;
mod ply;
mod scans;
mod word2vec;

use std::path::Path;

use nearwalk::data::{Kind, Remedy};
use nearwalk::io::{Edition, Encoding, FORMATS, Format, ReadOptions};

use super::{doubt, edges, open, read, remedy};

pub fn in_format(id: &str) -> ReadOptions {
    ReadOptions {
        format: Some(Format::named(id).unwrap()),
        ..ReadOptions::default()
    }
}

pub fn in_first_edition() -> ReadOptions {
    ReadOptions {
        edition: Edition::First,
        ..ReadOptions::default()
    }
}

fn in_encoding(label: &str) -> ReadOptions {
    ReadOptions {
        encoding: Some(Encoding::named(label).unwrap()),
        ..ReadOptions::default()
    }
}

#[test]
fn a_chosen_format_overrules_the_extension() {
    let kind = |name, id| {
        open(name, "1 2 3\n4 5 6\n", in_format(id))
            .unwrap()
            .0
            .kind()
    };
    assert_eq!(
        [kind("a.edges", "xyz"), kind("a.xyz", "edge-list")],
        [Kind::Cloud, Kind::Graph]
    );
    assert_eq!(
        edges(
            &open("a.csv", "a b c\n", in_format("adjacency-list"))
                .unwrap()
                .0
        ),
        ["a b 1", "a c 1"]
    );
    let message = Format::named("step").unwrap_err();
    assert!(
        FORMATS.iter().all(|format| message.contains(format.id)),
        "{message}"
    );
}

#[test]
fn of_several_files_a_format_goes_to_those_whose_extension_says_least() {
    let meant = |id, names: [&str; 2]| {
        let files = names.map(Path::new);
        files.map(|file| Format::named(id).unwrap().is_meant_for(file, &files))
    };
    assert_eq!(meant("pcd", ["a.las", "b.dat"]), [false, true]);
    assert_eq!(meant("pcd", ["a.txt", "b.obj"]), [true, false]);
    assert_eq!(meant("kitti", ["a.csv", "b.bin.gz"]), [false, true]);
    assert_eq!(meant("xyz", ["a.ply", "b.PLY"]), [true, true]);
    assert_eq!(meant("xyz", ["a.1", "b.2"]), [true, true]);
}

#[test]
fn under_an_unknown_extension_only_a_table_is_read() {
    assert_eq!(edges(&read("a.edg", "1\t2\n2\t3\n")), ["1 2 1", "2 3 1"]);
    for content in [
        "PK\x03\x04",
        "\0\0 A",
        "<?xml version='1.0'?>\n<a b>\n",
        "{ \"a\": 1,\n\"b\": 2 }",
        "digraph G {\n",
    ] {
        assert_eq!(remedy("a.dat", content), Remedy::Format);
    }
}

#[test]
fn text_is_utf_8_unless_the_option_or_the_file_says_otherwise() {
    let table = b"Source;Target\nZo\xeb;Al\n";
    assert_eq!(
        doubt("a.csv", table),
        (
            "line 2: this is not UTF-8 text".to_owned(),
            Remedy::Encoding
        )
    );
    let utf_16: Vec<u8> = "from,to\nZoë,Al\n"
        .encode_utf16()
        .flat_map(u16::to_be_bytes)
        .collect();
    let xml = |name: &[u8]| {
        let start =
            b"<?xml version='1.0' encoding='UTF-8'?><graphml><graph><edge source='Al' target='";
        [start, name, b"'/></graph></graphml>"].concat()
    };
    for (name, content, label) in [
        ("a.csv", &table[..], "latin1"),
        ("a.dat", &utf_16, "utf-16be"),
        ("a.csv", "\u{feff}from,to\nZoë,Al\n".as_bytes(), "latin1"),
        ("a.graphml", &xml("Zoë".as_bytes()), "latin1"),
        ("a.graphml", &xml(b"Zo\xeb"), "latin1"),
    ] {
        assert_eq!(
            edges(&open(name, content, in_encoding(label)).unwrap().0),
            ["Al Zoë 1"]
        );
    }
}

#[test]
fn a_first_line_of_counts_shows_word_vectors_of_few_dimensions() {
    for content in ["2 2\nann .5 1\nbo 2 3\n", "2 2\n7 .5 1\n9 2.5 3\n"] {
        assert_eq!(read("a.txt", content).features.unwrap().len(), 2);
    }
    let wide = format!("a{0}\nb{0}\n", " 0.5".repeat(16));
    assert_eq!(
        open("a.txt", wide, in_first_edition())
            .unwrap()
            .0
            .names
            .unwrap()
            .len(),
        2
    );
}
