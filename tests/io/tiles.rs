//! Folders of tiles, and merged clouds.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use nearwalk::data::{Attribute, Dataset, Matrix, Progress, Table, Values, face_lists};
use nearwalk::geo;
use nearwalk::io::{self, Output, ReadOptions, Subject, Tiles};

use crate::support::Files;

fn write(files: &Files, name: &str, cloud: &Dataset) -> PathBuf {
    let path = files.path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let output = Output::new(&path, Subject::Dataset, []).unwrap();
    io::write_dataset(&output, cloud, &Progress::default()).unwrap();
    path
}

fn read(files: &Files, name: &str) -> Result<(Dataset, String), String> {
    let progress = Progress::default();
    let cloud = io::read(&files.path(name), &ReadOptions::default(), &progress);
    Ok((
        cloud.map_err(|error| error.to_string())?,
        progress.take_notes().join("\n"),
    ))
}

/// Two corners of a square of ten metres, the given number of squares east.
fn tile(crs: &str, east: u32) -> Dataset {
    let x = 7e5 + 10.0 * f64::from(east);
    crate::geo::cloud(crs, &[[x, 54e5, 1.0], [x + 9.0, 54e5 + 9.0, 2.0]])
}

fn column(cloud: &Dataset, name: &str) -> Vec<String> {
    let values = &cloud.attribute(name).unwrap().values;
    (0..cloud.len()).map(|row| values.text(row)).collect()
}

/// A LAS file of one point, 1, 2 and 3 steps from its offset, with every other byte 1.
fn las(format: u8, scale: f64, offset: f64) -> Vec<u8> {
    let version = las::Version::new(1, if format < 6 { 2 } else { 4 });
    let length = las::point::Format::new(format).unwrap().len();
    let header = las::raw::Header {
        version,
        header_size: version.header_size(),
        offset_to_point_data: version.header_size().into(),
        point_data_record_format: format,
        point_data_record_length: length,
        number_of_point_records: 1,
        x_scale_factor: scale,
        y_scale_factor: scale,
        z_scale_factor: scale,
        x_offset: offset,
        ..Default::default()
    };
    let mut bytes = Vec::new();
    header.write_to(&mut bytes).unwrap();
    bytes.extend([1, 2, 3].map(i32::to_le_bytes).as_flattened());
    bytes.resize(bytes.len() + usize::from(length) - 12, 1);
    bytes
}

#[test]
fn a_delivery_is_read_in_the_order_of_its_names_without_its_side_files() {
    let files = Files::new();
    for (name, east) in [
        ("b.LAZ", 1),
        ("a.las", 0),
        ("c.ply", 2),
        ("old/a.laz", 7),
        ("a.laz", 0),
    ] {
        write(&files, &format!("site/{name}"), &tile("EPSG:32632", east));
    }
    for name in ["._a.laz", "a.lax", "a.prj", "README.txt", "control.csv"] {
        files.write(&format!("site/{name}"), "x,y,z\n1,2,3\n");
    }
    write(&files, "site/d.las", &tile("EPSG:32632", 3).select(&[]));
    let (cloud, notes) = read(&files, "site").unwrap();
    let points = cloud.positions.as_ref().unwrap();
    let eastings = Vec::from_iter((0..cloud.len()).map(|row| points.get(row, 0) - 7e5));
    assert_eq!(eastings, [0.0, 9.0, 10.0, 19.0, 20.0, 29.0]);
    assert_eq!(cloud.provenance.file_names(), ["a.las", "b.LAZ", "c.ply"]);
    assert_eq!(column(&cloud, "file"), ["0", "0", "1", "1", "2", "2"]);
    for said in [
        "control.csv, old/",
        "two formats: a.laz",
        "no points in d.las",
    ] {
        assert!(notes.contains(said), "{notes}");
    }

    // With no scans of its own, a folder has those within it.
    assert_eq!(
        read(&files, "").unwrap().0.provenance.file_names()[0],
        "site/a.las"
    );
    for name in ["all.laz", "all.ply", "all.npz"] {
        write(&files, name, &cloud);
        let again = read(&files, name).unwrap().0;
        assert_eq!(
            again.provenance.file_names(),
            cloud.provenance.file_names(),
            "{name}"
        );
        assert_eq!(
            geo::System::of(&again).unwrap().unwrap().code().unwrap(),
            "EPSG:32632"
        );
    }
    write(&files, "all.csv", &cloud);
    assert_eq!(
        column(&read(&files, "all.csv").unwrap().0, "file")[2],
        "b.LAZ"
    );
}

#[test]
fn a_damaged_tile_is_named_and_no_tile_can_be_written_over() {
    let files = Files::new();
    fs::create_dir(files.path("site")).unwrap();
    assert!(read(&files, "site").unwrap_err().contains("no scans"));
    let sound = write(&files, "site/a.las", &tile("EPSG:32632", 0));
    let bytes = fs::read(&sound).unwrap();
    for (content, cause) in [
        (&bytes[..0], "empty"),
        (&bytes[..bytes.len() - 5], "cut short"),
    ] {
        fs::write(files.path("site/b.las"), content).unwrap();
        let error = read(&files, "site").unwrap_err();
        assert!(
            error.contains("b.las: ") && error.contains(cause),
            "{error}"
        );
    }
    assert!(Output::new(&sound, Subject::Dataset, [&*files.path("site")]).is_err());
}

#[test]
fn las_of_any_scales_and_formats_is_written_back_with_no_loss() {
    let files = Files::new();
    fs::create_dir(files.path("site")).unwrap();
    let tiles = [
        (3, 0.01, 500_000.0),
        (6, 0.000_25, 500_100.0),
        (0, 0.001, 500_200.123_4),
    ];
    for (number, (format, scale, offset)) in tiles.into_iter().enumerate() {
        fs::write(
            files.path(&format!("site/{number}.las")),
            las(format, scale, offset),
        )
        .unwrap();
    }
    let cloud = read(&files, "site").unwrap().0;
    let path = write(&files, "all.las", &cloud);
    assert_eq!(fs::read(path).unwrap()[104], 7, "the point format");
    let again = read(&files, "all.las").unwrap().0;
    for (row, (_, scale, offset)) in tiles.into_iter().enumerate() {
        let point = again.positions.as_ref().unwrap().position(row);
        let expected = [offset + scale, 2.0 * scale, 3.0 * scale];
        assert!(crate::geo::distance(point, expected) < 1e-9, "{point:?}");
    }
    assert_eq!(column(&again, "red"), ["257", "0", "0"]);
    assert_eq!(column(&again, "scan_angle"), ["167", "257", "167"]);
    assert_eq!(column(&again, "classification"), ["1", "1", "1"]);
    assert_eq!(again.attributes.len(), cloud.attributes.len());
}

#[test]
fn tiles_are_brought_into_one_system_unless_their_datums_differ() {
    let files = Files::new();
    write(&files, "site/a.ply", &tile("EPSG:32632+5703", 0));
    let there = tile("EPSG:32632+5703", 1);
    write(
        &files,
        "site/b.ply",
        &geo::reproject(&there, &"EPSG:32633+6360".parse().unwrap()).unwrap(),
    );
    let (cloud, notes) = read(&files, "site").unwrap();
    let point = cloud.positions.unwrap().position(3);
    assert!(crate::geo::distance(point, there.positions.unwrap().position(1)) < 1e-6);
    assert!(
        notes.contains("Converted into") && notes.contains("b.ply"),
        "{notes}"
    );

    write(&files, "site/c.ply", &tile("EPSG:25832", 2));
    let error = read(&files, "site").unwrap_err();
    assert!(
        error.contains("c.ply") && error.contains("datum"),
        "{error}"
    );
}

#[test]
fn merged_columns_hold_every_value_and_faces_keep_their_corners() {
    let cloud = |name: &str, attributes: Vec<Attribute>| {
        let corners = Matrix::new(vec![0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0], 3);
        let tables = vec![Table::of_faces(vec![0, 3], vec![0, 1, 2])];
        (
            name.to_owned(),
            Dataset {
                attributes,
                tables,
                ..Dataset::cloud(corners)
            },
        )
    };
    let rgb = |values: Values| {
        let values = Arc::new(values);
        ["red", "green", "blue"].map(|name| Attribute {
            name: name.to_owned(),
            values: values.clone(),
        })
    };
    let mut first = vec![
        Attribute::new("level", vec![255_u8; 3]),
        Attribute::new("label", vec![4_u8; 3]),
        Attribute::new("id", vec![u64::MAX; 3]),
    ];
    first.extend(rgb(vec![255_u8; 3].into()));
    let mut second = vec![
        Attribute::new("Level", vec![-1_i8; 3]),
        Attribute::new("id", vec![-1_i64; 3]),
    ];
    second.extend(rgb(vec![300_u16; 3].into()));
    let progress = Progress::default();
    let merged = io::merge(vec![cloud("a", first), cloud("b", second)], &progress).unwrap();
    for (name, ends) in [
        ("level", ["255", "-1"]),
        ("label", ["4", "NaN"]),
        ("id", ["18446744073709551615", "-1"]),
        ("red", ["65535", "300"]),
    ] {
        assert_eq!(column(&merged, name)[2..4], ends, "{name}");
    }
    assert_eq!(
        face_lists(&merged).unwrap().items,
        Values::U32((0..6).collect())
    );

    let again = io::merge(
        vec![cloud("c", vec![]), ("both".to_owned(), merged)],
        &progress,
    )
    .unwrap();
    assert_eq!(again.provenance.file_names(), ["c", "a", "b"]);
    assert_eq!(column(&again, "file")[2..7], ["0", "1", "1", "1", "2"]);
}

#[test]
fn files_opened_together_are_tiles_if_they_are_many_or_lie_side_by_side() {
    for (extension, places, are_tiles) in [
        ("las", &[0, 1][..], true),
        ("ply", &[0, 1, 2], true),
        ("las", &[0, 0], false),
        ("las", &[0, 9], false),
        ("ply", &[0, 0, 0], false),
        ("ply", &[0; 8], true),
    ] {
        let files = Files::new();
        let write = |(number, &east)| {
            write(
                &files,
                &format!("{number}.{extension}"),
                &tile("EPSG:32632", east),
            )
        };
        let mut paths = Vec::from_iter(places.iter().enumerate().map(write));
        paths.extend(["0.lax", "design.obj"].map(|name| files.path(name)));
        let found = Tiles::among(&paths, &ReadOptions::default(), &Progress::default());
        let expected = are_tiles.then(|| (places.len(), vec![files.path("design.obj")]));
        assert_eq!(
            found.map(|(tiles, others)| (tiles.names.len(), others)),
            expected,
            "{places:?}"
        );
    }
}
