//! `nearwalk embed`, and ranges of `nearwalk walk`.

use nearwalk::data::Progress;
use nearwalk::io::{self, ReadOptions};

use super::Folder;

#[test]
fn ranges_of_walks_join_into_the_same_output() {
    let folder = Folder::new();
    for output in ["out.txt", "out.csv"] {
        let walks = |range: &str| {
            folder.succeed(&format!(
                "walk chain.csv -q 2 --length 9 --seed 4 {range}-o {output}"
            ));
            folder.get(output)
        };
        let ranges = [
            "--count 7 ",
            "--first 7 --count 1 ",
            "--first 8 --count 12 ",
            "--first 20 --count 99 ",
        ];
        assert_eq!(ranges.map(walks).concat(), walks(""));
    }
    assert_eq!(
        folder.json("walk chain.csv --first 26 -o out.npz")["walks"],
        4
    );
    folder.assert_fails("walk chain.csv --first 30 -o out.txt", 2, "only 30 walks");
}

#[test]
fn embeddings_read_back_with_their_names() {
    let folder = Folder::new();
    // So few nodes train on one thread, which makes both runs the same.
    let [text, arrays] = ["nodes.emb", "nodes.npz"].map(|output| {
        let report = folder.json(&format!(
            "embed chain.csv --dim 5 --window 2 --epochs 1 --length 6 -o {output}"
        ));
        assert_eq!(
            [&report["nodes"], &report["dim"], &report["walks"]],
            [3, 5, 30]
        );
        assert!(report["loss"][0].as_f64().unwrap() > 0.0);
        io::read(
            &folder.0.path().join(output),
            &ReadOptions::default(),
            &Progress::default(),
        )
        .unwrap()
    });
    assert!(folder.get("nodes.emb").starts_with("3 5\nNew%20York "));
    assert_eq!(**text.names.as_ref().unwrap(), ["New York", "b", "007"]);
    assert_eq!(text.features.as_ref().unwrap().dim(), 5);
    assert_eq!((text.names, text.features), (arrays.names, arrays.features));

    folder.succeed("embed mesh.ply --dim 2 --length 3 -o nodes.emb");
    assert!(folder.get("nodes.emb").starts_with("2 2\n0 "));
}

#[test]
fn embed_names_what_is_wrong() {
    let folder = Folder::new();
    folder.put("negative.edgelist", "a b -1\n");
    folder.assert_fails("embed negative.edgelist -o nodes.emb", 1, "between a and b");
    folder.assert_fails("embed chain.csv --start nowhere -o nodes.emb", 1, "nowhere");
    folder.assert_fails("embed chain.csv -o nodes.txt", 1, ".emb, .npz");
    folder.assert_fails("embed chain.csv --dim 0 -o nodes.emb", 2, "--dim");
    folder.assert_fails(
        "embed chain.csv --length 0 -o nodes.emb",
        2,
        "--length is 0",
    );
    folder.assert_fails(
        "embed chain.csv --length -1 -o nodes.emb",
        2,
        "'-1' for '--length",
    );
    folder.assert_fails("embed chain.csv -q -inf -o nodes.emb", 2, "'-inf' for '-q");
    assert!(!folder.0.path().join("nodes.emb").exists());
}

#[test]
fn starts_may_have_a_header_and_be_written_as_floats() {
    let folder = Folder::new();
    folder.put("pair.edgelist", "3 12\n");
    folder.put("starts.csv", "node,\n1.200000e+01\n3.0,\n");
    folder
        .succeed("walk pair.edgelist --starts starts.csv --length 1 --walks-per-node 1 -o out.txt");
    assert_eq!(folder.get("out.txt"), "12 3\n3 12\n");
}
