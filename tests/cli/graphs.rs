//! The tools on graphs, as commands.

use serde_json::json;

use super::Folder;

/// A triangle with a long side, a tail, and a pair apart.
fn roads() -> Folder {
    let folder = Folder::new();
    folder.put(
        "roads.csv",
        "source,target,weight\na,b,1\nb,c,1\na,c,5\nc,-d,1\nx,y,2\n",
    );
    folder
}

#[test]
fn a_path_goes_by_names_and_weights() {
    let folder = roads();
    let facts = |line: &str| {
        let found = folder.json(line);
        json!([found["nodes"], found["length"]])
    };
    assert_eq!(
        facts("path roads.csv a -d"),
        json!([["a", "b", "c", "-d"], 3.0])
    );
    assert_eq!(
        facts("path roads.csv -d a --unweighted"),
        json!([["-d", "c", "a"], 2.0])
    );
    assert_eq!(facts("path mesh.ply 1 1"), json!([[1], 0.0]));
    folder.assert_fails(
        "path roads.csv c a --directed",
        1,
        "no path leads from c to a",
    );
    folder.assert_fails("path roads.csv a z", 1, "no node \"z\"");
    folder.assert_fails("path roads.csv a", 2, "<TO>");
}

#[test]
fn several_measures_come_in_one_file_and_a_sample_says_so() {
    let folder = roads();
    folder.succeed("centrality roads.csv --directed --measure core,degree -o out.csv");
    let table = folder.get("out.csv");
    assert!(
        table.starts_with("name,core,degree,in_degree,out_degree\na,2,2,0,2\n"),
        "{table}"
    );

    let between = |options: &str| {
        folder.json(&format!(
            "centrality roads.csv --measure betweenness{options}"
        ))
    };
    assert_eq!(between("")["betweenness_is"], "exact");
    assert_eq!(
        between(" --samples 3")["betweenness_is"],
        "estimated from 3 sources"
    );
    let leaders = |options| json!(between(options)["top_betweenness"].as_array().unwrap()[..2]);
    assert_eq!(
        [leaders(""), leaders(" --weights all")],
        [json!(["c", "a"]), json!(["b", "c"])]
    );
    folder.assert_fails("centrality roads.csv --damping 1", 2, "below 1");
    folder.assert_fails("centrality roads.csv --measure fame", 2, "one of pagerank");
}

#[test]
fn groups_come_with_their_sizes() {
    let folder = roads();
    assert_eq!(folder.json("components roads.csv")["sizes"], json!([4, 2]));
    assert_eq!(
        folder.json("components roads.csv --directed --strong")["components"],
        6
    );
    let found = folder.json("communities roads.csv");
    assert_eq!(found["sizes"], json!([4, 2]));
    assert!((found["modularity"].as_f64().unwrap() - 0.32).abs() < 1e-12);
    assert_eq!(
        folder.json("communities roads.csv --resolution 50")["communities"],
        6
    );
}

#[test]
fn what_is_no_sound_graph_is_refused() {
    let folder = roads();
    folder.put("signed.csv", "source,target,weight\na,b,1\nb,c,-2\n");
    folder.assert_fails("communities signed.csv", 1, "from b to c has the weight -2");
    folder.succeed("communities signed.csv --unweighted");
    folder.assert_fails("centrality line.ply", 1, "it has no edges");
    folder.assert_fails(
        "communities roads.csv -o out.edgelist",
        1,
        "holds no values",
    );
}

#[test]
fn crop_keeps_the_induced_subgraph() {
    let folder = Folder::new();
    folder.put(
        "kite.csv",
        "source,target,weight\n0,1,1\n1,2,2\n2,3,3\n3,1,4\n",
    );
    let (text, _) = folder.succeed("crop kite.csv --where degree>1 -o core.csv");
    assert!(text.contains("3 of 4 nodes"), "{text}");
    let edges = "1,2,Undirected,2.0\n1,3,Undirected,4.0\n2,3,Undirected,3.0\n";
    assert_eq!(
        folder.get("core.csv"),
        format!("Source,Target,Type,Weight\n{edges}")
    );
    folder.succeed("crop kite.csv --where degree>1 -o core.graphml");
    assert_eq!(folder.json("info core.graphml")["edges"], 3);
    folder.assert_fails("crop kite.csv --box 0,0,1,1", 2, "a box needs coordinates");
}

#[test]
fn a_flat_graph_is_rendered_as_svg_with_its_names_as_text() {
    let folder = roads();
    folder.put("odd.csv", "source,target\n<b>&,two\ntwo,three\n");
    let report = folder.json("render odd.csv --directed --names --background light -o odd.svg");
    assert_eq!(report["edges_drawn"], 2);
    let svg = folder.get("odd.svg");
    let part = |id: &str| {
        let (_, rest) = svg.split_once(&format!("<g id=\"{id}\">")).unwrap();
        rest.split_once("</g>").unwrap().0
    };
    let counts = [
        ("edges", "<line"),
        ("edges", "<polygon"),
        ("nodes", "<circle"),
    ];
    assert_eq!(
        counts.map(|(id, element)| part(id).matches(element).count()),
        [2, 2, 3]
    );
    assert!(part("labels").contains(">&lt;b&gt;&amp;</text>") && !svg.contains("<b>"));

    folder.succeed("render odd.csv --filter 2,2 -o hub.svg");
    assert_eq!(folder.get("hub.svg").matches("<title>").count(), 1);
    folder.assert_fails("render line.ply -o cloud.svg", 1, "SVG is for a flat view");
}

#[test]
fn layout_takes_its_settings_and_refuses_wild_ones() {
    let folder = roads();
    let positions = |options: &str| {
        folder.succeed(&format!("layout roads.csv -o placed.csv{options}"));
        folder.get("placed.csv")
    };
    let usual = positions("");
    for options in [
        " --gravity 3",
        " --spacing 2",
        " --linlog true",
        " --unweighted",
    ] {
        assert_ne!(positions(options), usual, "{options}");
    }
    folder.assert_fails(
        "layout roads.csv --gravity 0 -o placed.csv",
        2,
        "from 0.1 to 10",
    );
}

#[test]
fn a_column_of_lengths_counts_in_paths_and_is_no_strength() {
    let folder = Folder::new();
    let found = |header: &str, more: &str| {
        let rows = ["A,B,5", "B,C,2", "A,C,10"].map(|row| format!("{row}{more}\n"));
        folder.put("a.csv", &format!("{header}\n{}", rows.concat()));
        let length = folder.json("path a.csv A C")["length"].as_f64().unwrap();
        (length, folder.succeed("path a.csv A C").1)
    };
    for (header, more, length, note) in [
        ("from,to,year", "", 1.0, "left out \"year\". To use"),
        ("from,to,cost_id", "", 1.0, "--columns"),
        ("from,to,weight,cost", ",3", 7.0, "left out \"cost\""),
        ("from,to,Length (m),Weight", ",1", 7.0, "\"Length (m)\" for"),
        ("from,to,distance", "", 7.0, "\"distance\" for"),
    ] {
        let (found, notes) = found(header, more);
        assert!(found == length && notes.contains(note), "{header}: {notes}");
    }
    assert_eq!(folder.json("path a.csv A C --unweighted")["length"], 1.0);
    folder.succeed("centrality a.csv --measure betweenness,degree --weights all -o b.csv");
    let table = folder.get("b.csv").replace(".0", "");
    assert_eq!(table, "name,betweenness,degree\nA,0,2\nB,1,2\nC,0,2\n");
    for file in ["b.graphml", "b.npz"] {
        folder.succeed(&format!("convert a.csv {file}"));
        assert_eq!(folder.json(&format!("path {file} C A"))["length"], 7.0);
    }

    folder.put(
        "a.csv",
        "from,to,type,km\nA,B,Directed,5\nC,B,Undirected,2\n",
    );
    assert_eq!(folder.json("path a.csv A C")["length"], 7.0);
    folder.put("a.csv", "from,to,km\nA,B,5\nB,C,\n");
    folder.assert_fails("path a.csv A C", 1, "NaN");
}

#[test]
fn of_repeated_edges_the_shortest_counts_in_every_format() {
    let folder = Folder::new();
    folder.put("a.edgelist", "A B 5\nB A 5\nB C 2\nB C 6\nA C 10\n");
    for file in ["b.edgelist", "b.csv", "b.graphml", "b.npz"] {
        folder.succeed(&format!("convert a.edgelist {file}"));
        let found = folder.json(&format!("path {file} A C"));
        assert_eq!([&found["length"], &found["hops"]], [7.0, 2.0], "{file}");
    }
    folder.succeed("centrality a.edgelist --measure betweenness,degree --weights all -o c.csv");
    let table = folder.get("c.csv").replace(".0", "");
    assert_eq!(table, "name,betweenness,degree\nA,0,20\nB,1,18\nC,0,18\n");

    // Only the first two points list each other.
    folder.put("a.xyz", "0 0 0\n1 0 0\n3 0 0\n");
    for file in ["k.graphml", "k.ply"] {
        folder.succeed(&format!("knn a.xyz -k 1 -o {file}"));
        let found = folder.json(&format!("path {file} 0 2 --undirected"));
        assert_eq!(found["length"], 3.0, "{file}");
    }
}

#[test]
fn text_that_looks_like_a_formula_comes_back_from_csv() {
    let folder = Folder::new();
    folder.put("a.csv", "source,target\n@ann,@bo\n");
    folder.put("b.csv", "name,'=sum\n'@bo,'-1.5\n'@ann,'- item\n");
    folder.succeed("communities a.csv -o c.csv");
    for (table, values) in [
        ("c.csv", &[">0<"][..]),
        ("b.csv", &["\"=sum\"", ">- item<"]),
    ] {
        folder.succeed(&format!("convert a.csv --attributes {table} d.graphml"));
        let graph = folder.get("d.graphml");
        assert!(values.iter().all(|it| graph.contains(it)), "{graph}");
    }
    folder.put("starts.txt", "\"'@ann\"\n");
    folder.succeed("walk a.csv --starts starts.txt --length 1 -o walks.txt");
    assert!(folder.get("walks.txt").starts_with("@ann @bo\n"));
}
