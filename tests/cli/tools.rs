//! The scan tools and the audit, as commands.

use serde_json::json;

use super::Folder;

impl Folder {
    /// The header and the values of one array in an NPZ.
    fn member(&self, file: &str, name: &str) -> (String, Vec<u8>) {
        let mut archive =
            zip::ZipArchive::new(std::fs::File::open(self.0.path().join(file)).unwrap()).unwrap();
        let mut bytes = Vec::new();
        std::io::copy(
            &mut archive.by_name(&format!("{name}.npy")).unwrap(),
            &mut bytes,
        )
        .unwrap();
        let values = bytes.split_off(10 + usize::from(bytes[8]));
        (String::from_utf8_lossy(&bytes).into_owned(), values)
    }
}

#[test]
fn project_writes_positions_beside_the_names_and_attributes() {
    let folder = Folder::new();
    let rows = "p,.5,.5,.5,.5,low\nq,1.5,1.5,1.5,1.5,low\nr,5.5,5.5,5.5,5.5,high\n";
    folder.put("table.csv", &format!("name,f0,f1,f2,f3,kind\n{rows}"));
    for (options, shape) in [
        ("", "(3,2,"),
        ("--dim 3", "(3,3,"),
        ("--method pca", "(3,2,"),
    ] {
        let command = format!("project table.csv -o map.npz {options}");
        assert_eq!(folder.json(command.trim())["placed"], 3);
        let (header, _) = folder.member("map.npz", "pos");
        assert!(header.contains(shape), "{options}: {header}");
        assert!(folder.member("map.npz", "kind").0.contains("(3,"));
    }
    let (_, bytes) = folder.member("map.npz", "pos");
    let values: Vec<f64> = bytemuck::pod_collect_to_vec(&bytes);
    let errors = values.iter().zip([-4.0, 0.0, -2.0, 0.0, 6.0, 0.0]);
    assert!(
        errors
            .into_iter()
            .all(|(found, right)| (found - right).abs() < 1e-9)
    );
    folder.assert_fails("project table.csv --dim 4", 2, "2 or 3");
}

#[test]
fn compare_measures_to_faces_unless_told_otherwise() {
    let folder = Folder::new();
    let corners = "v -4 -3 0\nv 4 -3 0\nv 4 3 0\nv -4 3 0\n";
    folder.put("design.obj", &format!("{corners}f 1 2 3 4\n"));
    folder.put("built.csv", "x,y,z\n0,0,0.25\n0,0,-0.75\n");
    let report = folder.json("compare built.csv design.obj --signed");
    let facts = ["method", "mean", "signed_mean", "hausdorff"].map(|key| &report[key]);
    assert_eq!(json!(facts), json!(["faces", 0.5, -0.25, null]));
    assert!(folder.json("compare built.csv design.obj --to vertices")["mean"].as_f64() > Some(5.0));
    folder.put("flat.obj", &format!("{corners}f 1 2 2\n"));
    folder.assert_fails("compare built.csv flat.obj", 1, "no usable faces");
}

#[test]
fn compare_writes_core_points_with_their_change() {
    let folder = Folder::new();
    for (name, z) in [("after.csv", 0.5), ("before.csv", 0.0)] {
        let rows = (0..100).map(|row| format!("{},{},{z}\n", row % 10, row / 10));
        folder.put(name, &format!("x,y,z\n{}", String::from_iter(rows)));
    }
    folder.put("core.csv", "x,y,z,nx,ny,nz\n4,4,0,0,0,-2\n40,4,0,0,0,1\n");
    let command = "compare after.csv before.csv --signed --core core.csv";
    let report = folder.json(&format!("{command} -o out.csv"));
    assert_eq!(
        json!([report["points"], report["no_data"]]),
        json!([2, 0.5])
    );
    let written = folder.get("out.csv");
    let lines: Vec<_> = written.lines().collect();
    assert!(
        lines[0].ends_with(",reference_distance,lod95,significant"),
        "{written}"
    );
    assert!(
        lines[1].ends_with(",-0.5,0.0,1") && lines[2].ends_with(",NaN,NaN,0"),
        "{written}"
    );
    folder.succeed(&format!("{command} -o out.npz"));
    assert!(folder.member("out.npz", "significant").0.contains("b1"));
    folder.assert_fails(&format!("{command} -o core.csv"), 1, "never overwritten");
    folder.assert_fails(&format!("{command} --to vertices"), 2, "only for M3C2");
}

#[test]
fn compare_reports_both_directions_and_writes_the_scan() {
    let folder = Folder::new();
    folder.put(
        "wall.csv",
        "x,y,z,nx,ny,nz\n0,1,0,0,1,0\n1,-2,0,0,1,0\n3,1,0,0,-1,0\n9,0,0,0,1,0\n",
    );
    let report =
        folder.json("compare line.ply wall.csv --signed --to vertices --tolerance 1 -o out.csv");
    let facts = ["hausdorff", "within", "normals"].map(|key| &report[key]);
    assert_eq!(json!(facts), json!([6.0, 2.0 / 3.0, "file"]));
    assert!(
        folder
            .get("out.csv")
            .starts_with("x,y,z,reference_distance\n0.0,0.0,0.0,-1.0\n")
    );
    assert!(
        folder
            .get("out.csv")
            .ends_with("\n3.0,0.0,0.0,1.0\nNaN,0.0,0.0,NaN\n")
    );
    folder.succeed("compare line.ply wall.csv -o out.npz");
    assert!(folder.member("out.npz", "distances").0.contains("(4,)"));

    folder.put("far.csv", "x,y,z\n500000,5000000,0\n500001,5000000,0\n");
    folder.assert_fails(
        "compare line.ply far.csv",
        1,
        "line.ply against far.csv: the clouds do not overlap",
    );
    folder.assert_fails("align line.ply line.ply -o moved.ply", 1, "degenerate");
    folder.assert_fails(
        "align line.ply wall.csv --pairs 0:0,1",
        2,
        "two rows with a colon",
    );
    folder.assert_fails(
        "compare line.ply wall.csv -o wall.csv",
        1,
        "never overwritten",
    );
    assert!(!folder.0.path().join("moved.ply").exists());
}

#[test]
fn a_given_matrix_is_applied_as_it_is() {
    let folder = Folder::new();
    let report = folder.json("align line.ply --matrix -1,0,0,0,0,-1,0,0,0,0,1,0 -o out.csv");
    assert!(folder.get("out.csv").contains("\n-3.0,0.0,0.0\n"));
    // The points at 0, 1 and 3 move twice as far.
    assert_eq!(
        (&report["shift"], &report["degrees"]),
        (&json!(8.0 / 3.0), &json!(180.0))
    );
    folder.put("pose.json", &report.to_string());
    let again = folder.json("align line.ply line.ply --matrix pose.json --pairs 1:1,2:0");
    assert_eq!(again["residuals"], json!([2.0, 3.0]));
    folder.put("pose.txt", "1 0 0 0\n0 1 0 0\n0 0 3 0\n0 0 0 1\n");
    folder.assert_fails("align line.ply --matrix pose.txt", 2, "it scales");
    folder.assert_fails("align line.ply --matrix none.txt", 2, "nor a file");
    folder.assert_fails("align line.ply", 2, "REFERENCE");
}

#[test]
fn volumes_have_units_and_a_level_is_in_the_files_own_heights() {
    let folder = Folder::new();
    folder.put(
        "slab.csv",
        "x,y,z\n500000,5000000,20\n500010,5000000,20\n500000,5000010,20\n500010,5000010,20\n",
    );
    // Ten US survey feet.
    let (text, _) = folder.succeed("volume slab.csv --level 10 --crs EPSG:26910+6360");
    assert!(
        text.contains("304.8 m³") && text.contains("100 m²"),
        "{text}"
    );
    folder.succeed("volume slab.csv --level -1 -o out.csv");
    assert!(folder.get("out.csv").ends_with(",21.0\n"));
    folder.assert_fails(
        "volume slab.csv slab.csv --level 1",
        2,
        "cannot be used with",
    );
    folder.assert_fails("volume slab.csv", 2, "REFERENCE");
    folder.assert_fails(
        "volume slab.csv --level 1 --crs EPSG:4978",
        1,
        "z is not up",
    );
}

#[test]
fn the_tools_of_one_cloud_write_arrays_or_attributes() {
    let folder = Folder::new();
    assert_eq!(
        folder.json("outliers line.ply -k 1 --sigma 1 -o out.npz")["outliers"],
        1
    );
    let (header, mask) = folder.member("out.npz", "outlier");
    assert!(header.contains("b1") && mask == [0, 0, 1, 0]);
    folder.succeed("outliers line.ply -k 1 --sigma 1 --remove -o out.csv");
    assert_eq!(
        folder.get("out.csv"),
        "x,y,z\n0.0,0.0,0.0\n1.0,0.0,0.0\nNaN,0.0,0.0\n"
    );

    folder.put("flat.csv", "x,y,z\n0,0,5\n1,0,5\n0,1,5\n");
    folder.succeed("normals flat.csv -o out.npz");
    let (header, normals) = folder.member("out.npz", "normals");
    assert!(
        header.contains("(3,3,)")
            && bytemuck::pod_collect_to_vec::<u8, f32>(&normals) == [0.0, 0.0, 1.0].repeat(3)
    );
    assert_eq!(folder.json("normals line.ply -o out.ply")["normals"], 0);

    folder.succeed("cluster line.ply -r 1.5 --min-size 2 -o out.npz");
    assert_eq!(
        bytemuck::pod_collect_to_vec::<u8, i32>(&folder.member("out.npz", "cluster").1),
        [0, 0, -1, -1]
    );
    folder.succeed("voxel line.ply --size 2 -o out.csv");
    assert_eq!(folder.get("out.csv"), "x,y,z\n1.0,0.0,0.0\n3.0,0.0,0.0\n");

    folder.put("void.csv", "x,y,z\nnan,0,0\n");
    for tool in ["outliers", "normals", "voxel --size 1", "cluster -r 1"] {
        folder.assert_fails(
            &format!("{tool} void.csv -o out.ply"),
            1,
            "void.csv: the cloud has no point",
        );
    }
    folder.assert_fails("voxel line.ply --size 0 -o out.ply", 2, "above 0");
}

#[test]
fn audit_reads_edges_as_they_are_listed() {
    let folder = Folder::new();
    folder.put("pairs.csv", "source,target\n1,0\n1,0\n0,1\n0,2\n");
    folder.put("rows.txt", "1.0e+00 1 0 0\n0 0 1 2\n");
    for edges in ["pairs.csv", "rows.txt"] {
        let report = folder.json(&format!("audit line.ply --edges {edges} -k 1"));
        assert_eq!(
            json!(["wrong", "missing", "repeats", "ties"].map(|key| &report[key])),
            json!([1, 1, 1, 0])
        );
    }
    folder.put(
        "batched.csv",
        "x,y,z,batch\n0,0,0,0\n1,0,0,1\n2,0,0,0\n3,0,0,1\n",
    );
    folder.succeed("graph batched.csv -r 1.5 -o dump.npz");
    assert_eq!(folder.json("audit dump.npz -r 1.5")["across_batches"], 6);
    assert_eq!(folder.json("audit dump.npz -r 1.5 --no-batch")["faults"], 0);

    folder.put("stray.txt", "0 1\n-1 2\n");
    folder.assert_fails(
        "audit line.ply --edges stray.txt -k 1",
        1,
        "stray.txt: edge 1: it names point -1, but there are 4",
    );
    folder.assert_fails("audit line.ply -k 1", 2, "add --edges");
}

#[test]
fn audit_reads_edges_as_tables_are_saved() {
    let folder = Folder::new();
    folder.succeed("knn line.ply -k 1 -o edges.csv");
    for table in [
        &folder.get("edges.csv"),
        "target,source\n0,1\n1,0\n2,1\n",
        "My edges\n\"from\";\"to\";\"remark\"\n\"1\";\"0\";near\n;;\n0;1;\n1;2;far\n",
        ",0,1\n0,1,0\n1,0,1\n2,1,2\n",
    ] {
        folder.put("edges.csv", table);
        let report = folder.json("audit line.ply --edges edges.csv -k 1");
        assert_eq!([&report["edges"], &report["faults"]], [3, 0], "{table}");
    }
    for (table, cause) in [
        ("source,target\n1,0\n#N/A,1\n", "line 3"),
        ("1 0 7\n0 1 7\n1 2 7\n", "has 3 values"),
    ] {
        folder.put("edges.csv", table);
        folder.assert_fails("audit line.ply --edges edges.csv -k 1", 1, cause);
    }

    folder.put("batched.csv", "x,y,z,batch\n0,0,0,0.0\n1,0,0,1.0\n");
    folder.put("edges.csv", "0 1\n1 0\n");
    assert_eq!(
        folder.json("audit batched.csv --edges edges.csv -k 1")["across_batches"],
        2
    );
}

#[test]
fn batch_files_may_come_from_a_spreadsheet() {
    let folder = Folder::new();
    folder.put("batch.csv", "# made by hand\nbatch,\n0,\n1,\n0,\n1,\n");
    folder.succeed("knn line.ply -k 1 --batch batch.csv -o out.txt");
    assert_eq!(folder.get("out.txt"), "0 2 3.0\n2 0 3.0\n");
    for (splits, cause) in [
        ("0\n#REF!\n4\n", "line 2"),
        ("0,0\n1,4\n", "several values"),
    ] {
        folder.put("splits.csv", splits);
        folder.assert_fails("knn line.ply -k 1 --splits splits.csv -o out.txt", 1, cause);
    }
}

#[test]
fn removing_outliers_keeps_the_faces_among_the_rest() {
    let folder = Folder::new();
    folder.put(
        "mesh.obj",
        "v 90 0 0\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 2 3 4\n",
    );
    folder.succeed("outliers mesh.obj -k 1 --sigma 1 --remove -o clean.ply");
    let clean = folder.json("info clean.ply");
    assert_eq!([&clean["points"], &clean["faces"]], [3, 1]);
}

#[test]
fn results_for_the_nodes_of_a_drawn_graph_reach_a_csv() {
    let folder = Folder::new();
    folder.succeed("layout chain.csv -o drawn.npz");
    for (command, header) in [
        ("layout drawn.npz", "x,y,z,name\n"),
        ("layout drawn.npz --communities", "x,y,z,name,community\n"),
        ("cluster drawn.npz -r 1", "x,y,z,name,cluster\n"),
        ("graph drawn.npz -k 1", "x,y,z,name,degree,component\n"),
    ] {
        folder.succeed(&format!("{command} -o out.csv"));
        assert!(
            folder.get("out.csv").starts_with(header),
            "{}",
            folder.get("out.csv")
        );
    }
    folder.assert_fails(
        "layout chain.csv -o drawn.edgelist",
        1,
        "holds no positions",
    );
}

#[test]
fn results_that_would_mean_nothing_are_refused() {
    let folder = Folder::new();
    folder.put("lone.csv", "x,y,z\n1,2,3\n");
    folder.assert_fails(
        "outliers lone.csv -o out.npz",
        1,
        "lone.csv: no point has a neighbour",
    );
    folder.put("plan.csv", "x,y\n0,0\n1,0\n0,1\n");
    folder.assert_fails(
        "compare plan.csv plan.csv --signed --to vertices",
        1,
        "signs need 3 coordinates",
    );
}

#[test]
fn completions_name_the_commands_and_their_options() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish"] {
        let script = folder.succeed(&format!("completions {shell}")).0;
        assert!(
            script.contains("outliers") && script.contains("min-size"),
            "{shell}"
        );
    }
}
