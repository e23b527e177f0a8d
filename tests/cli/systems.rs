//! Commands on clouds in different coordinate systems.

use serde_json::json;

use super::Folder;

/// Hills in UTM zone 32, in zone 33, in degrees, and with heights in feet.
fn surveys() -> Folder {
    let folder = Folder::new();
    let row = |number: u32| {
        let (x, y) = (f64::from(number % 40), f64::from(number / 40));
        let z = 2.0 * (x / 4.0).sin() + 1.5 * (y / 3.0).cos() + (x * y / 90.0).sin();
        format!("{},{},{z:.3}\n", x + 7e5, y + 54e5)
    };
    folder.put(
        "bare.csv",
        &format!("x,y,z\n{}", String::from_iter((0..1600).map(row))),
    );
    folder.succeed("convert bare.csv utm.las --crs EPSG:32632+5703");
    folder.succeed("convert utm.las zone.las --to-crs EPSG:32633");
    folder.succeed("convert utm.las degrees.las --to-crs EPSG:4326");
    folder.succeed("convert utm.las feet.ply --to-crs EPSG:32632+6360");
    folder
}

#[test]
fn info_gives_the_system_and_its_units() {
    let folder = surveys();
    let feet = folder.json("info feet.ply");
    assert_eq!(feet["crs"], "EPSG:32632+6360");
    assert_eq!(
        feet["units"],
        json!({ "horizontal": "m", "vertical": "ftUS" })
    );
    assert_eq!(
        folder.json("info degrees.las")["units"]["horizontal"],
        "degree"
    );
    assert!(folder.json("info feet.ply --crs none")["crs"].is_null());
}

#[test]
fn one_survey_in_any_two_systems_shows_no_change() {
    let folder = surveys();
    let files = ["utm.las", "zone.las", "degrees.las", "feet.ply"];
    for (scan, reference) in files.iter().flat_map(|a| files.map(|b| (a, b))) {
        let report = folder.json(&format!("compare {scan} {reference}"));
        assert!(
            report["max"].as_f64().unwrap() < 0.002,
            "{scan} {reference}"
        );
        assert_eq!(report["unit"], "m");
    }
    folder.succeed("nearest degrees.las --queries zone.las -o near.txt");
    assert!(folder.get("near.txt").contains("\n777 777 "));
}

#[test]
fn core_points_in_a_third_system_are_measured_where_they_are_and_written_as_they_came() {
    let folder = surveys();
    let report = folder.json("compare utm.las feet.ply --signed --core degrees.las -o change.las");
    assert_eq!(report["no_data"], 0.0);
    assert!(report["signed_mean"].as_f64().unwrap().abs() < 0.002);
    let bounds = |file: &str| folder.json(&format!("info {file}"))["bounds_max"].clone();
    assert_eq!(bounds("change.las"), bounds("degrees.las"));
}

#[test]
fn exports_keep_their_coordinates_and_an_aligned_scan_takes_the_references() {
    let folder = surveys();
    let place = |file: &str| {
        let facts = folder.json(&format!("info {file}"));
        (facts["crs"].clone(), facts["bounds_max"].clone())
    };
    folder.succeed("outliers degrees.las -o marked.las");
    assert_eq!(place("marked.las"), place("degrees.las"));
    for (scan, reference) in [("degrees.las", "zone.las"), ("feet.ply", "degrees.las")] {
        folder.succeed(&format!("align {scan} {reference} -o moved.las"));
        assert_eq!(place("moved.las").0, place(reference).0);
        assert!(
            folder.json("compare moved.las utm.las")["max"]
                .as_f64()
                .unwrap()
                < 0.005
        );
    }
}

#[test]
fn a_tables_longitude_and_latitude_are_measured_in_metres() {
    let folder = Folder::new();
    folder.put("gps.csv", "lat,lon\n48,9\n48.01,9.01\n");
    folder.succeed("knn gps.csv -k 1 -o out.txt");
    assert!(folder.get("out.txt").starts_with("0 1 1339.0"));
}

#[test]
fn what_cannot_be_converted_is_refused() {
    let folder = surveys();
    folder.succeed("convert bare.csv etrs.las --crs EPSG:25832");
    folder.assert_fails("compare utm.las etrs.las", 1, "datum");
    assert!(
        folder.json("compare utm.las etrs.las --crs EPSG:25832")["max"]
            .as_f64()
            .unwrap()
            < 1e-6
    );
    folder.assert_fails("convert bare.csv out.las --to-crs EPSG:4326", 1, "--crs");
    folder.assert_fails("convert utm.las out.las --to-crs EPSG:1", 2, "not known");
    assert!(!folder.0.path().join("out.las").exists());
}
