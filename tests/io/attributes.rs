//! Attributes from a second file.

use nearwalk::data::{Dataset, Lists, Progress, Values};
use nearwalk::io;

use super::{column, read};

const NAMED: &str = "ada bob\nbob cleo\ncleo dirk\n";
/// Its nodes stand in the order 3, 1, 2, 0 unless the reader sorts them, so tests go by name.
const NUMBERED: &str = "3 1\n1 2\n2 0\n";

/// The graph with the table's attributes and the notes, or the message.
fn annotated(edges: &str, table: &str) -> Result<(Dataset, String), String> {
    keyed(read("graph.edgelist", edges), table, None)
}

fn keyed(
    mut dataset: Dataset,
    table: &str,
    key: Option<&str>,
) -> Result<(Dataset, String), String> {
    let progress = Progress::default();
    let file = tempfile::Builder::new().suffix(".txt").tempfile().unwrap();
    std::fs::write(&file, table).unwrap();
    let attributes = io::read_attributes(file.path(), &dataset, key, None, &progress)
        .map_err(|error| error.message(|remedy| format!("Remedy::{remedy:?}")))?;
    dataset.attributes.extend(attributes);
    Ok((dataset, progress.take_notes().join("\n")))
}

/// An attribute's values, in the order of the nodes' names.
fn by_name(edges: &str, table: &str, name: &str) -> Vec<String> {
    let (dataset, _) = annotated(edges, table).unwrap();
    let mut rows: Vec<_> = (0..dataset.len()).collect();
    rows.sort_by_key(|&row| dataset.name_of(row));
    rows.into_iter()
        .map(|row| column(&dataset, name).text(row))
        .collect()
}

#[test]
fn rows_are_matched_by_name_with_or_without_a_header() {
    assert_eq!(
        by_name(NUMBERED, "0 7\n1 5\n2 5\n3 6\n", "label"),
        ["7", "5", "5", "6"]
    );
    assert_eq!(
        by_name(NUMBERED, "class,id\n7,0\n5,1\n5,2\n6,3\n", "class"),
        ["7", "5", "5", "6"]
    );
    for table in [
        "who,club\ndirk,Mr. Hi\nada,red\nbob,red\n",
        ",who,club\n0,dirk,Mr. Hi\n1,ada,red\n2,bob,red\n",
    ] {
        assert_eq!(by_name(NAMED, table, "club"), ["red", "red", "", "Mr. Hi"]);
    }
    assert_eq!(
        by_name(
            NAMED,
            "\u{feff}name;score\r\nbob;1,5\r\nada;2\r\ncleo;NA\r\n",
            "score"
        ),
        ["2", "1.5", "NaN", "NaN"]
    );
    assert_eq!(
        by_name(NAMED, "ada,007,a\nbob,12,b\n", "column_1"),
        ["007", "12", "", ""]
    );
}

#[test]
fn several_labels_are_all_kept_whether_on_one_row_or_many() {
    let expected = Values::List(Box::new(Lists {
        offsets: vec![0, 3, 4, 4, 6],
        items: vec![6i64, 16, 37, 30, 5, 6].into(),
    }));
    let long = "node,label\nada,6\nbob,30\ndirk,5\nada,16\ndirk,6\nada,37\nada,6\n";
    for table in [
        "ada 6 16 37 \nbob 30\ndirk 5 6\n",
        "node label\nada 6 16 37\nbob 30\ndirk 5 6\n",
        long,
    ] {
        assert_eq!(
            column(&annotated(NAMED, table).unwrap().0, "label"),
            expected,
            "{table}"
        );
    }
}

#[test]
fn a_table_without_names_goes_by_row() {
    for (table, name) in [
        ("1\n1\n0\n1\n", "label"),
        ("class\n1\n1\n0\n1\n", "class"),
        ("a,b\n1,9\n1,8\n0,7\n1,6\n", "a"),
    ] {
        let (dataset, notes) = annotated(NUMBERED, table).unwrap();
        assert_eq!(column(&dataset, name), vec![1i64, 1, 0, 1].into());
        assert!(notes.contains("in the order of the nodes"), "{notes}");
    }
    assert_eq!(
        by_name(NAMED, "club\nred\nred\nblue\nred\n", "club"),
        ["red", "red", "blue", "red"]
    );
}

#[test]
fn names_that_do_not_match_are_counted_or_refused() {
    let (_, notes) = annotated(NAMED, "ada 1\nzoe 2\nzoe 3\nyan 1\nbob 2\ncleo 2\n").unwrap();
    assert_eq!(
        notes,
        "Left out 2 unknown names, such as \"yan\".\nIt has no row for 1 node, such as \"dirk\"."
    );
    let message = annotated(NAMED, "zoe 1\nyan 2\n").unwrap_err();
    assert!(
        message.ends_with("it has 2 rows for 4 nodes, and no column of names such as \"ada\""),
        "{message}"
    );
}

#[test]
fn numbered_nodes_may_be_named_as_floats() {
    assert_eq!(
        by_name(NUMBERED, "node,club\n2.0,c\n0.0,a\n3.0,d\n1.0,b\n", "club"),
        ["a", "b", "c", "d"]
    );
}

#[test]
fn the_column_that_names_every_node_is_the_key() {
    let saved = [
        "id,score,new_id\n9001,22,2\n9002,20,0\n9003,23,3\n9004,21,1\n",
        "score,place\n22,2\n20,0\n23,3\n21,1\n",
        "id,score,new_id\n1,22,2\n2,20,0\n3,23,3\n4,21,1\n",
        "index,score,node\n0,22,2\n1,20,0\n2,23,3\n3,21,1\n",
    ];
    for table in saved {
        assert_eq!(
            by_name(NUMBERED, table, "score"),
            ["20", "21", "22", "23"],
            "{table}"
        );
    }
    assert_eq!(
        by_name(NUMBERED, "0,1\n0,7\n1,5\n2,5\n3,6\n", "1"),
        ["7", "5", "5", "6"]
    );
    assert_eq!(
        by_name(NAMED, "ada unknown\nbob 1\ncleo 2\n", "label"),
        ["unknown", "1", "2", ""]
    );
}

#[test]
fn a_doubt_about_the_key_is_refused_until_it_is_named() {
    let cases = [
        (
            NUMBERED,
            "id,score,new_id\n0,22,2\n1,20,0\n2,23,3\n3,21,1\n",
            "new_id",
        ),
        (
            NUMBERED,
            ",score,place\n0,22,2\n1,20,0\n2,23,3\n3,21,1\n",
            "3",
        ),
        (NUMBERED, "id,score\n1,20\n2,21\n3,22\n4,23\n", "none"),
        (
            NAMED,
            "name,score\nAda,20\nBob,21\nCleo,22\nDirk,23\n",
            "none",
        ),
    ];
    for (edges, table, key) in cases {
        assert!(
            annotated(edges, table)
                .unwrap_err()
                .ends_with("Remedy::Key"),
            "{table}"
        );
        let (dataset, _) = keyed(read("graph.edgelist", edges), table, Some(key)).unwrap();
        assert_eq!(
            column(&dataset, "score"),
            vec![20i64, 21, 22, 23].into(),
            "{table}"
        );
    }
    let message = keyed(
        read("graph.edgelist", NAMED),
        "name,score\nada,1\n",
        Some("who"),
    )
    .unwrap_err();
    assert!(
        message.ends_with("Its columns are \"name\", \"score\""),
        "{message}"
    );
}

#[test]
fn rows_with_ids_of_their_own_are_matched_by_those() {
    let cloud = read("a.csv", "id,x,y\n2,0.5,1\n0,1.5,1\n1,2.5,1\n");
    let (cloud, _) = keyed(cloud, "id,score\n0,20\n1,21\n2,22\n", None).unwrap();
    assert_eq!(column(&cloud, "score"), vec![22i64, 20, 21].into());
}

#[test]
fn an_id_with_a_stray_row_still_rivals_a_column_that_names_every_node() {
    let table = "id,rank\n2,0\n0,1\n1,2\n7,3\n";
    assert!(
        annotated(NUMBERED, table)
            .unwrap_err()
            .ends_with("Remedy::Key")
    );
}
