//! Coordinate systems. Expected coordinates are those of PROJ 9.5.

use nearwalk::data::{Attribute, Crs, Dataset, Matrix, Progress};
use nearwalk::geo::{self, Conversion, Error, LengthUnit, Measured, System};

fn system(text: &str) -> System {
    text.parse().unwrap()
}

pub fn cloud(crs: &str, points: &[[f64; 3]]) -> Dataset {
    let mut cloud = Dataset::cloud(Matrix::new(points.as_flattened().to_vec(), 3));
    cloud.provenance.set_crs(Some(&Crs {
        text: Some(crs.to_owned()),
        ..Crs::default()
    }));
    cloud
}

fn measure(clouds: &[&Dataset]) -> (Vec<Measured>, String) {
    let progress = Progress::default();
    let named = Vec::from_iter(clouds.iter().map(|&cloud| ("a", cloud)));
    (
        geo::measure(&named, &progress).unwrap(),
        progress.take_notes().join(" "),
    )
}

fn point(cloud: &Dataset, row: usize) -> [f64; 3] {
    cloud.positions.as_ref().unwrap().position(row)
}

pub fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

#[test]
fn projections_agree_with_proj() {
    for (from, to, [x, y], expected) in [
        (4326, 32632, [9.5, 48.7], [536790.3393, 5394227.6773]),
        (
            32632,
            32633,
            [700000.0, 5400000.0],
            [258724.7817, 5401625.6295],
        ),
        (4269, 2992, [-123.07, 44.05], [636891.1850, 848943.5147]),
        (4269, 2263, [-73.98, 40.75], [989791.4573, 212522.5192]),
        (4277, 27700, [-1.5, 52.5], [433938.1586, 289280.1642]),
        (4150, 2056, [8.5, 47.4], [2680037.4531, 1250297.1976]),
        (4289, 28992, [4.9, 52.4], [121816.3858, 490238.7837]),
        (4326, 3857, [9.5, 48.7], [1057535.1625, 6224110.1317]),
        (4326, 3031, [166.7, -77.8], [306055.5144, -1294705.9368]),
        (4148, 2053, [28.2, -25.7], [80298.1479, 2843841.9764]),
        (4807, 27572, [1.0, 52.0], [668698.6896, 2200393.3253]),
        (4326, 4978, [9.5, 48.7], [4159714.9349, 696097.5502]),
    ] {
        let [from, to] = [from, to].map(|code| system(&format!("EPSG:{code}")));
        let conversion = Conversion::new(&from, &to).unwrap();
        let found = conversion.point([x, y, 0.0]);
        assert!(
            distance(found, [expected[0], expected[1], found[2]]) < 1e-3,
            "{to}: {found:?}"
        );
        let back = conversion.inverse().point(found);
        assert!(distance(back, [x, y, 0.0]) < 1e-6, "{to}: {back:?}");
    }
}

#[test]
fn datums_are_never_shifted() {
    for (from, to) in [
        ("EPSG:26710", "EPSG:26910"),
        ("EPSG:4326", "EPSG:25832"),
        ("EPSG:26910+5702", "EPSG:26910+5703"),
        ("EPSG:4979", "EPSG:32632+3855"),
    ] {
        let refusal = Conversion::new(&system(from), &system(to)).err();
        assert!(matches!(refusal, Some(Error::Datum { .. })), "{from}");
    }
}

#[test]
fn one_system_in_two_spellings_moves_nothing() {
    let esri = r#"PROJCS["NAD_1983_UTM_Zone_10N",GEOGCS["GCS_North_American_1983",
        DATUM["D_North_American_1983",SPHEROID["GRS_1980",6378137.0,298.257222101]],
        PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],
        PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],
        PARAMETER["Central_Meridian",-123.0],PARAMETER["Scale_Factor",0.9996],
        PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]],
        VERTCS["NAVD_1988",VDATUM["North_American_Vertical_Datum_1988"],UNIT["Foot_US",0.3048006096]]"#;
    let coded = system("EPSG:26910+6360");
    assert!(
        Conversion::new(&system(esri), &coded)
            .unwrap()
            .is_identity()
    );
    assert_eq!(system(&coded.to_wkt()).code().unwrap(), "EPSG:26910+6360");
}

#[test]
fn axes_that_the_projection_would_lose_are_refused() {
    let grid = r#"PROJCS["Gusterberg Grid",GEOGCS["Gusterberg",DATUM["Gusterberg",
        SPHEROID["Zach 1812",6376045,310]],PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433]],
        PROJECTION["Cassini_Soldner"],PARAMETER["latitude_of_origin",48],
        PARAMETER["central_meridian",14],UNIT["metre",1],AXIS["X",SOUTH],AXIS["Y",WEST]]"#;
    let other = system(&grid.replace("14]", "15]"));
    let refusal = Conversion::new(&system(grid), &other).err();
    assert!(matches!(refusal, Some(Error::NoProjection(_))));
}

#[test]
fn geotiff_keys_of_units_overrule_those_of_the_codes() {
    let keys: [[u16; 4]; 5] = [
        [1, 1, 0, 4],
        [3072, 0, 1, 26_910],
        [3076, 0, 1, 9002],
        [4096, 0, 1, 5703],
        [4099, 0, 1, 9003],
    ];
    let mut scan = cloud("", &[[500_000.0 / 0.3048, 5e6 / 0.3048, 3937.0]]);
    let mut crs = Crs::default();
    crs.geotiff[0] = keys
        .as_flattened()
        .iter()
        .flat_map(|word| word.to_le_bytes())
        .collect();
    scan.provenance.set_crs(Some(&crs));
    let metric = geo::reproject(&scan, &system("EPSG:26910+5703")).unwrap();
    assert!(distance(point(&metric, 0), [500_000.0, 5e6, 1200.0]) < 1e-6);
}

#[test]
fn degrees_give_true_lengths_anywhere() {
    // Geodesics, and for the last the chord between two points of the equator.
    for (a, b, expected) in [
        ([9.0, 48.0, 0.0], [9.01, 48.01, 0.0], 1339.0734),
        ([179.999, -17.0, 0.0], [-179.999, -17.0, 0.0], 212.9717),
        ([0.0, 0.0, 0.0], [60.0, 0.0, 0.0], 6_378_137.0),
    ] {
        let degrees = cloud("EPSG:4326", &[a, b]);
        let web = geo::reproject(&degrees, &system("EPSG:3857")).unwrap();
        for own in [degrees, web] {
            let measured = &measure(&[&own]).0[0];
            let found = distance(point(&measured.dataset, 0), point(&measured.dataset, 1));
            assert!((found - expected).abs() < 1e-3, "{found}");
            assert_eq!(measured.unit(), Some(LengthUnit::METRE));
        }
    }
}

#[test]
fn normals_turn_with_grid_north() {
    let mut scan = cloud("EPSG:4326", &[[12.0, 48.0, 0.0]]);
    for (name, value) in [("nx", 0.0_f64), ("ny", 1.0), ("nz", 0.0)] {
        scan.set_attribute(Attribute::new(name, vec![value]));
    }
    let grid = geo::reproject(&scan, &system("EPSG:32632")).unwrap();
    let turn = grid
        .attribute("nx")
        .unwrap()
        .values
        .number(0)
        .asin()
        .to_degrees();
    assert!((turn + 2.2304).abs() < 1e-3, "{turn}");
}

#[test]
fn a_cloud_with_no_system_shares_that_of_the_points_around_it() {
    let survey = cloud(
        "EPSG:26910+6360",
        &[[5e5, 5e6, 0.0], [5.001e5, 5e6, 3937.0]],
    );
    let [among, local] = [[5e5, 5e6, 3937.0], [1.0, 2.0, 3.0]].map(|at| cloud("", &[at]));
    let (measured, _) = measure(&[&among, &survey, &local]);
    assert!((point(&measured[0].dataset, 0)[2] - 1200.0).abs() < 1e-9);
    assert_eq!(measured[2].dataset, local);
}

#[test]
fn an_unknown_or_impossible_system_changes_nothing() {
    let nested = "A[".repeat(100_000);
    for (crs, cause) in [
        ("site grid", "not known"),
        ("EPSG:1", "not known"),
        (&nested, "not known"),
        ("EPSG:4326", "outside the area"),
    ] {
        let scan = cloud(crs, &[[5e5, 5e6, 0.0]]);
        let (measured, notes) = measure(&[&scan]);
        assert!(
            measured[0].dataset == scan && notes.contains(cause),
            "{notes}"
        );
        assert!(geo::reproject(&scan, &system("EPSG:32632")).is_err());
    }
}
