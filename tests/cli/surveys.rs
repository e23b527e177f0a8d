//! Folders of tiles, `merge`, `crop` and `section`.

use serde_json::json;

use super::Folder;

/// Two tiles with heights in feet, whose rows are 0 to 3 m east.
fn delivery() -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.0.path().join("site")).unwrap();
    for (name, rows) in [("a", "0,0,10,2\n1,0,20,6\n"), ("b", "2,0,30,2\n3,5,40,2\n")] {
        folder.put("tile.csv", &format!("x,y,z,classification\n{rows}"));
        folder.succeed(&format!(
            "convert tile.csv site/{name}.laz --crs EPSG:32632+6360"
        ));
    }
    folder
}

#[test]
fn info_counts_the_points_of_each_class_and_file() {
    let folder = delivery();
    let info = folder.json("info site");
    assert_eq!(
        info["classes"][0],
        json!({ "value": 2, "name": "Ground", "points": 3 })
    );
    assert_eq!(
        info["files"][1],
        json!({ "value": 1, "name": "b.laz", "points": 2 })
    );
    assert!(
        folder
            .succeed("info site")
            .0
            .contains("6 Building: 1 point")
    );
    folder.succeed("merge site/b.laz site/a.laz -o both.laz");
    assert_eq!(
        folder.json("info both.laz")["files"][0]["name"],
        "site/b.laz"
    );
}

#[test]
fn crop_goes_by_the_files_own_coordinates_across_the_seams() {
    let folder = delivery();
    for (options, heights) in [
        ("", &[10.0, 40.0]),
        (" --box 3,1,20,-1,-1,inf", &[20.0, 30.0]),
        (
            " --box 0,0,2,0 --where classification==ground",
            &[10.0, 30.0],
        ),
        (" --where file=='b.laz'&z>35", &[40.0, 40.0]),
    ] {
        folder.succeed(&format!("crop site -o out.las{options}"));
        let info = folder.json("info out.las");
        assert_eq!(
            [&info["bounds_min"][2], &info["bounds_max"][2]],
            [heights[0], heights[1]],
            "{options}"
        );
        assert_eq!(info["crs"], "EPSG:32632+6360");
    }
    folder.assert_fails(
        "crop site --box 7,7,9,9 -o none.las",
        1,
        "The points lie from 0.000,0.000,10.000",
    );
    folder.assert_fails(
        "crop site --where clas==2 -o none.las",
        1,
        "clas==2\n  ^^^^",
    );
    folder.assert_fails(
        "crop site --where z> -o none.las",
        2,
        "expected a column or a value",
    );
    folder.assert_fails("crop site --box 1,2,3 -o none.las", 2, "six numbers");
    folder.assert_fails("crop site -o site/a.laz", 1, "never overwritten");
    assert!(!folder.0.path().join("none.las").exists());
}

#[test]
fn a_cropped_mesh_keeps_the_faces_within_it() {
    let folder = Folder::new();
    folder.put(
        "roof.obj",
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 5 5 0\nf 1 2 3\nf 2 4 3\n",
    );
    folder.succeed("crop roof.obj --where x<2 -o part.ply");
    assert_eq!(folder.json("info part.ply")["faces"], 1);
}

#[test]
fn a_section_has_one_unit_along_both_axes() {
    let folder = delivery();
    let report = folder.json("section site --line -1,0.25,2.5,0.25 --width 1 -o section.csv");
    assert_eq!(
        (&report["length"], &report["unit"]),
        (&json!(3.5), &json!("m"))
    );
    let written = folder.get("section.csv");
    let lines = Vec::from_iter(written.lines().map(|line| Vec::from_iter(line.split(','))));
    assert_eq!(
        lines[0][3..],
        ["distance", "height", "offset", "unit", "cloud", "row"]
    );
    assert_eq!(
        (lines.len(), lines[3][3], &lines[3][5..]),
        (4, "3.0", &["0.25", "m", "site", "2"][..])
    );
    assert!((lines[3][4].parse::<f64>().unwrap() - 30.0 * 1200.0 / 3937.0).abs() < 1e-9);
    folder.assert_fails(
        "section site --line 0,9,1,9 -w 1 -o none.csv",
        1,
        "no point lies along",
    );
    folder.assert_fails(
        "section site --line 1,1,1,1 -o none.csv",
        2,
        "different corners",
    );
}
