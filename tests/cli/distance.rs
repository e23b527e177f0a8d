//! `nearwalk distance`.

use super::Folder;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.put("a.emb", "2 2\nant 3 4\nbee 0 0\n");
    folder.put("b.emb", "2 2\nant 1 0\nbee 0 2\n");
    folder.put("one.emb", "cat 1 0\n");
    folder.put("upstream.txt", "1\n0.5\n");
    folder
}

#[test]
fn values_and_gradients_are_written() {
    let folder = folder();
    folder.succeed("distance a.emb b.emb --op half-squared-l2 --grad upstream.txt -o d.csv");
    let expected =
        "value,grad_a_0,grad_a_1,grad_b_0,grad_b_1\n10.0,2.0,4.0,-2.0,-4.0\n2.0,0.0,-1.0,0.0,1.0\n";
    assert_eq!(folder.get("d.csv"), expected);
    assert_eq!(
        folder.json("distance a.emb one.emb --op cosine-similarity -o d.csv")["rows"],
        2
    );
    assert_eq!(folder.get("d.csv"), "value\n0.6\n0.0\n");
}

#[test]
fn mismatches_name_both_files_and_figures() {
    let folder = folder();
    let fails = |files: &str, cause| {
        folder.assert_fails(&format!("distance {files} --op l1 -o d.npz"), 1, cause)
    };
    fails(
        "a.emb line.ply",
        "line.ply: its rows have 3 values, but those of a.emb have 2",
    );
    fails(
        "one.emb a.emb --by-position",
        "a.emb: it has 2 rows, but one.emb has 1",
    );
    fails(
        "one.emb one.emb --grad upstream.txt",
        "upstream.txt: it has 2 rows, but one.emb has 1",
    );
}

#[test]
fn named_rows_pair_by_name() {
    let folder = folder();
    folder.put("three.emb", "3 1\nant 1\nbee 2\ncat 3\n");
    folder.put("turned.emb", "3 1\ncat 33\nant 11\nbee 22\n");
    folder.put("ones.txt", "1\n1\n1\n");
    folder.succeed("distance three.emb turned.emb --op dot --grad ones.txt -o d.csv");
    assert_eq!(
        folder.get("d.csv"),
        "value,grad_a_0,grad_b_0\n11.0,11.0,1.0\n44.0,22.0,2.0\n99.0,33.0,3.0\n"
    );
    folder.succeed("distance three.emb turned.emb --op dot --by-position -o d.csv");
    assert_eq!(folder.get("d.csv"), "value\n33.0\n22.0\n66.0\n");

    let fails = |rows: &str, cause| {
        folder.put("other.emb", rows);
        folder.assert_fails("distance a.emb other.emb --op l1 -o d.npz", 1, cause);
    };
    fails(
        "2 2\nant 1 0\ncat 0 1\n",
        "other.emb: it has no row named \"bee\", which a.emb has",
    );
    fails(
        "3 2\nbee 1 0\ncat 0 1\nant 1 1\n",
        "it has a row named \"cat\", which a.emb lacks",
    );
    fails("2 2\nant 1 0\ncat 0 1\n", "--by-position");
}

#[test]
fn the_rows_of_tables_pair_by_their_ids() {
    let folder = folder();
    for (header, [u, v]) in [
        ("name,x,y,z", ["u,1.5,0,0", "v,0,1.5,0"]),
        ("id,a,b,c,d", ["17,1.5,0,0,0", "4,0,1.5,0,0"]),
        ("gene,a,b,c,d", ["TP53,1.5,0,0,0", "ATM,0,1.5,0,0"]),
    ] {
        folder.put("a.csv", &format!("{header}\n{u}\n{v}\n"));
        folder.put("b.csv", &format!("{header}\n{v}\n{u}\n"));
        folder.succeed("distance a.csv b.csv --op l1 -o d.csv");
        assert_eq!(folder.get("d.csv"), "value\n0.0\n0.0\n", "{header}");
    }
    folder.put("a.csv", ",a,b,c,d\n0,1.5,0,0,0\n1,0,1.5,0,0\n");
    for (other, cause) in [
        (
            ",a,b,c,d\n1,0,1.5,0,0\n0,1.5,0,0,0\n",
            "numbered out of order",
        ),
        (",b,a,c,d\n0,0,1.5,0,0\n1,1.5,0,0,0\n", "in another order"),
    ] {
        folder.put("b.csv", other);
        folder.assert_fails("distance a.csv b.csv --op l1 -o d.csv", 1, cause);
    }
}
