//! The search commands: their options, results and refusals.

use std::fs;

use npyz::WriterBuilder;
use serde_json::json;

use super::Folder;
use crate::io::writers::array;

/// Six points on a line, in two interleaved parts, and two queries.
fn folder() -> Folder {
    let folder = Folder::new();
    folder.put(
        "six.csv",
        "x,y,z,part,size\n0,0,0,7,0.5\n1,0,0,-2,1\n3,0,0,7,2\n4,0,0,-2,3\n9,0,0,7,4\n20,0,0,-2,5\n",
    );
    folder.put("two.csv", "x,y,z,part\n0,3,0,-2\n8,0,0,5\n");
    folder
}

impl Folder {
    /// An array of `out.npz`.
    fn array<T: npyz::Deserialize>(&self, name: &str) -> Vec<T> {
        array(&self.0.path().join("out.npz"), name).1
    }

    fn indices(&self, line: &str) -> Vec<i32> {
        self.succeed(&format!("{line} -o out.npz"));
        self.array("indices")
    }

    fn put_array<T: npyz::AutoSerialize>(&self, name: &str, shape: &[u64], values: &[T]) {
        let file = fs::File::create(self.0.path().join(name)).unwrap();
        let mut writer = npyz::WriteOptions::<T>::new()
            .default_dtype()
            .shape(shape)
            .writer(file)
            .begin_nd()
            .unwrap();
        values.iter().for_each(|value| writer.push(value).unwrap());
        writer.finish().unwrap();
    }
}

#[test]
fn the_metric_can_be_l1() {
    let folder = folder();
    folder.put("query.csv", "x,y,z\n0.5,3,1\n");
    folder.succeed("nearest six.csv --queries query.csv --metric l1 -o out.txt");
    assert_eq!(folder.get("out.txt"), "0 0 4.5\n");
}

#[test]
fn batches_come_from_attributes_text_and_arrays() {
    let folder = folder();
    folder.put(
        "sheet.csv",
        "\u{feff}batch\r\n7\r\n-2\r\n\"7\"\r\n-2\r\n7\r\n-2\r\n\r\n",
    );
    folder.put(
        "floats.txt",
        &format!("# ids\n{}", "1.0e+00\n0.0e+00\n".repeat(3)),
    );
    folder.put_array("large.npy", &[6], &[i64::MAX, i64::MAX - 1].repeat(3));
    folder.put_array("column.npy", &[6, 1], &[1f32, 0.0].repeat(3));
    for batch in ["part", "sheet.csv", "floats.txt", "large.npy", "column.npy"] {
        assert_eq!(
            folder.indices(&format!("knn six.csv -k 1 --batch {batch}")),
            [2, 3, 0, 1, 2, 3],
            "{batch}"
        );
    }
    assert_eq!(
        folder.indices("nearest six.csv --queries two.csv --batch part --query-batch part"),
        [1, -1]
    );
}

#[test]
fn splits_may_hold_empty_batches() {
    let folder = folder();
    folder.put("splits.txt", "0\n3\n3\n6\n");
    folder.put("query-splits.txt", "0\n0\n1\n2\n");
    assert_eq!(
        folder.indices("knn six.csv -k 1 --splits splits.txt"),
        [1, 0, 1, 4, 3, 4]
    );
    let line = "radius six.csv -r 10 --queries two.csv --splits splits.txt --query-splits query-splits.txt";
    assert_eq!(folder.indices(line), [4, 3]);
    assert_eq!(folder.array::<i64>("offsets"), [0, 0, 2]);
}

#[test]
fn radius_writes_ragged_lists_in_every_format() {
    let folder = folder();
    assert_eq!(folder.indices("radius six.csv -r 3"), [1, 0, 2, 3, 1, 2]);
    assert_eq!(folder.array::<i64>("offsets"), [0, 1, 3, 5, 6, 6, 6]);
    let pairs = "0 1 1.0\n1 0 1.0\n1 2 2.0\n2 3 1.0\n2 1 2.0\n3 2 1.0\n";
    for extension in ["txt", "csv", "ply", "graphml"] {
        folder.succeed(&format!("radius six.csv -r 3 -o out.{extension}"));
    }
    assert_eq!(folder.get("out.txt"), pairs);
    assert_eq!(
        folder.get("out.csv"),
        format!("query,neighbour,distance\n{}", pairs.replace(' ', ","))
    );
    assert_eq!(folder.json("info out.ply")["edges"], 6);
    assert_eq!(folder.json("info out.graphml")["edges"], 6);
    assert_eq!(folder.indices("radius six.csv -r 0"), [0; 0]);
}

#[test]
fn a_cap_keeps_the_nearest_and_counts_the_rest() {
    let folder = folder();
    let report = folder.json("radius six.csv -r 3 --max 1 -o out.npz");
    assert_eq!(
        json!([report["neighbours"], report["dropped"]]),
        json!([4, 2])
    );
    assert_eq!(folder.array::<i32>("indices"), [1, 0, 3, 2]);
    assert!(
        folder
            .succeed("radius six.csv -r 3 --max 1 -o out.npz")
            .0
            .contains("dropped 2 neighbours")
    );
}

#[test]
fn samples_keep_their_order_and_attributes() {
    let folder = folder();
    assert_eq!(folder.indices("sample six.csv -n 3"), [0, 5, 4]);
    assert_eq!(
        folder.indices("sample six.csv -n 2 --batch part"),
        [1, 5, 0, 4]
    );
    folder.succeed("sample six.csv -n 2 -o out.csv");
    assert_eq!(
        folder.get("out.csv"),
        "x,y,z,part,size\n0.0,0.0,0.0,7,0.5\n20.0,0.0,0.0,-2,5.0\n"
    );
    folder.succeed("sample six.csv -n 2 -o out.laz");
    assert_eq!(
        folder.json("info out.laz")["bounds_max"],
        json!([20.0, 0.0, 0.0])
    );
    assert!(
        folder
            .succeed("sample mesh.ply -n 1 -o out.ply")
            .1
            .contains("the face table")
    );
}

#[test]
fn graphs_report_degrees_and_components() {
    let folder = folder();
    let facts = |links: &str| {
        let report = folder.json(&format!("graph six.csv {links} -o out.npz"));
        json!(
            [
                "edges",
                "degree_histogram",
                "components",
                "largest_component"
            ]
            .map(|key| &report[key])
        )
    };
    assert_eq!(facts("-k 1 --mutual"), json!([2, [2, 4], 4, 2]));
    assert_eq!(facts("-r 3"), json!([3, [2, 2, 2], 3, 4]));
    assert_eq!(facts("-r 3 --max 1"), json!([2, [2, 4], 4, 2]));
    assert_eq!(facts("-k 1"), json!([4, [0, 4, 2], 2, 4]));
    assert_eq!(folder.array::<u32>("degree"), [1, 1, 1, 2, 2, 1]);
    assert_eq!(folder.array::<u32>("component"), [1, 1, 0, 0, 0, 0]);
    assert_eq!(
        folder.array::<i64>("edge_index"),
        [0, 1, 2, 3, 3, 4, 4, 5, 1, 0, 3, 2, 4, 3, 5, 4]
    );
}

#[test]
fn cosine_goes_by_angle_and_dot_by_the_largest_product() {
    let folder = folder();
    folder.put(
        "words.emb",
        "short 0.1 0.1\nlong 100 10\nalong 2 0\nzero 0 0\n",
    );
    folder.put("query.emb", "east 1 0\n");
    let found = |line: &str| folder.indices(&format!("{line} words.emb --queries query.emb"));
    assert_eq!(found("knn -k 4 --metric cosine"), [2, 1, 0, 3]);
    assert_eq!(found("knn -k 4 --metric dot"), [1, 2, 0, 3]);
    assert_eq!(found("radius -r -1 --metric dot"), [1, 2]);
    assert_eq!(folder.array::<f32>("distances"), [-100.0, -2.0]);
}

#[test]
fn bad_numbers_and_options_are_refused_before_reading() {
    let folder = folder();
    for (line, cause) in [
        ("radius missing.ply -r -1e-3", "0 or more"),
        ("radius missing.ply -r nan --metric dot", "must be a number"),
        ("graph missing.ply -r -1 --metric cosine", "0 or more"),
        ("radius missing.ply -r 1 --max 0", "1 or more"),
        ("sample missing.ply -n 0", "1 or more"),
        ("graph missing.ply -k 0", "1 or more"),
        ("graph missing.ply", "required"),
        ("graph missing.ply -r 1 --mutual", "cannot be used with"),
        ("nearest missing.ply", "--queries"),
        (
            "knn missing.ply -k 1 --batch a --splits b",
            "cannot be used with",
        ),
        (
            "knn missing.ply -k 1 --queries a --query-batch b",
            "--batch",
        ),
        (
            "knn missing.ply -k 1 --queries a --batch b",
            "add --query-batch",
        ),
    ] {
        folder.assert_fails(&format!("{line} -o out.npz"), 2, cause);
    }
}

#[test]
fn bad_batches_are_refused_by_name() {
    let folder = folder();
    folder.put("short.txt", "0\n1\n");
    folder.put("half.txt", "0\n0.5\n");
    folder.put("falling.txt", "0\n4\n2\n6\n");
    folder.put_array("wide.npy", &[3, 2], &[0; 6]);
    for (options, cause) in [
        (
            "--batch short.txt",
            "short.txt: it has 2 batch ids, but six.csv has 6 rows",
        ),
        (
            "--batch half.txt",
            "half.txt: line 2: \"0.5\" is not a whole number",
        ),
        ("--batch wide.npy", "wide.npy: its shape is [3, 2]"),
        (
            "--batch size",
            "six.csv: size, row 0: \"0.5\" is not a whole number",
        ),
        (
            "--batch prat",
            "prat: there is no such file, and six.csv has no such attribute",
        ),
        (
            "--splits short.txt",
            "short.txt: its last split is 1, but six.csv has 6 rows",
        ),
        ("--splits falling.txt", "falling from 4 to 2"),
    ] {
        folder.assert_fails(&format!("knn six.csv -k 1 {options} -o out.npz"), 1, cause);
    }
    folder.assert_fails(
        "knn six.csv -k 1 --batch short.txt -o short.txt",
        1,
        "is an input",
    );
    folder.assert_fails(
        "nearest six.csv --batch part --queries two.csv --query-batch short.txt -o short.txt",
        1,
        "is an input",
    );
}
