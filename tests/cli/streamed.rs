//! Under a tiny budget, commands give what they give in memory.

use std::fs;
use std::path::PathBuf;

use nearwalk::data::{Attribute, Dataset, Matrix, Progress};
use nearwalk::io::{self, ReadOptions};
use serde_json::Value;

use super::Folder;
use crate::support::surveys::{
    CORNER, TILE, cut_short, ground, misplace, write_cloud, write_tiles,
};

const TINY: &str = "--memory 48K";

impl Folder {
    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Its JSON without the times, and its notes.
    fn facts(&self, line: &str) -> (Value, String) {
        let (text, notes) = self.succeed(&format!("{line} --json"));
        let mut facts: Value = serde_json::from_str(&text).unwrap();
        facts["timings_ms"].take();
        (facts, notes)
    }

    /// Runs a command in memory and under `budget`. Its last word is its output, if it has one.
    #[track_caller]
    fn assert_streams_alike(&self, line: &str, budget: &str) {
        let output = line.rsplit(' ').next().filter(|it| it.starts_with("out."));
        let content = |name: &str| {
            let bytes = fs::read(self.at(name)).unwrap();
            // A streamed PLY may pad its count.
            let read = || {
                io::read(
                    &self.at(name),
                    &ReadOptions::default(),
                    &Progress::default(),
                )
            };
            let written = |cloud| format!("{cloud:?}").into_bytes();
            if name == "out.ply" {
                written(read().unwrap())
            } else {
                bytes
            }
        };
        let (whole, notes) = self.facts(line);
        assert!(!notes.contains("Streaming"), "{line}");
        let expected = output.map(content);
        output.inspect(|name| fs::remove_file(self.at(name)).unwrap());
        let (streamed, notes) = self.facts(&format!("{line} {budget}"));
        assert!(notes.contains("Streaming"), "{line}");
        assert_eq!(streamed, whole, "{line}");
        assert!(
            output.map(content) == expected,
            "{line} wrote something else"
        );
    }

    /// `survey` lies around [`CORNER`], as `other` and `queries.ply` do.
    fn assert_all_stream_alike(&self, survey: &str, other: &str) {
        for line in [
            "info SURVEY",
            "convert SURVEY out.laz",
            "convert SURVEY out.ply",
            "crop SURVEY --box 500005,5400005,500022,5400013 --where classification>0 -o out.npz",
            "outliers SURVEY -k 7 -o out.npz",
            "outliers SURVEY --sigma 1 --remove -o out.las",
            "voxel SURVEY --size 3 -o out.csv",
            "voxel SURVEY",
            &format!("compare SURVEY {other} -o out.laz"),
            "knn SURVEY -k 9 --queries queries.ply -o out.npz",
            "nearest SURVEY --metric l1 --queries queries.ply -o out.txt",
            "radius SURVEY -r 2.5 --max 20 --queries queries.ply -o out.csv",
        ] {
            self.assert_streams_alike(&line.replace("SURVEY", survey), TINY);
        }
    }
}

/// With queries in and far around the surveys, and a second survey to compare with.
fn folder(seed: u64) -> Folder {
    let folder = Folder::new();
    let around = CORNER.map(|low| low - 2.0 * TILE);
    write_cloud(
        &folder.at("queries.ply"),
        &ground(60, around, 7.0 * TILE, 100 + seed),
    );
    write_tiles(&folder.at("before"), &["las"], 0.0, 200 + seed);
    folder
}

#[test]
fn tiles_side_by_side_or_overlapping_give_the_same_results() {
    let kinds: [(&[&str], f64); 3] = [
        (&["laz"], 0.0),
        (&["las", "laz"], 6.0),
        (&["laz", "ply"], 1.0),
    ];
    for (seed, (extensions, overlap)) in (0..).zip(kinds) {
        let folder = folder(seed);
        write_tiles(&folder.at("tiles"), extensions, overlap, seed);
        folder.assert_all_stream_alike("tiles", "before");
    }
}

#[test]
fn wrong_bounds_in_headers_change_nothing() {
    let folder = folder(3);
    write_tiles(&folder.at("tiles"), &["laz"], 0.0, 3);
    misplace(&folder.at("tiles/1.laz"));
    folder.assert_all_stream_alike("tiles", "before");
    let (_, notes) = folder.succeed(&format!("outliers tiles {TINY}"));
    assert!(notes.contains("1.laz are wrong"), "{notes}");
}

#[test]
fn one_file_in_no_order_gives_the_same_results() {
    let folder = folder(4);
    let cloud = ground(1200, CORNER, 3.0 * TILE, 4);
    write_cloud(&folder.at("shuffled.las"), &cloud);
    folder.assert_all_stream_alike("shuffled.las", "before");
    // A cloud that cannot be streamed is read whole, and may be on either side.
    folder.succeed("convert before before.npz");
    folder.assert_streams_alike("compare shuffled.las before.npz -o out.npz", TINY);
    folder.assert_streams_alike("compare before.npz shuffled.las -o out.csv", TINY);
}

#[test]
fn a_ply_of_32_bit_floats_keeps_its_precision_and_its_ranges() {
    let folder = Folder::new();
    for (name, count, seed) in [("scan.ply", 1500, 5), ("queries.ply", 40, 6)] {
        let mut cloud = ground(count, [0.0; 2], TILE, seed);
        let lattice = cloud
            .positions
            .take()
            .unwrap()
            .to_rows::<f32>()
            .into_values();
        let mut values = Vec::from_iter(lattice.into_iter().map(|value| value * 0.37));
        values[30] = f32::NAN;
        cloud.positions = Some(Matrix::new(values, 3).into());
        let rising = Vec::from_iter((0..count).map(|row| row as f32 / 500.0));
        cloud.attributes.push(Attribute::new("intensity", rising));
        write_cloud(&folder.at(name), &cloud);
    }
    for line in [
        "info scan.ply",
        "convert scan.ply out.laz",
        "outliers scan.ply -o out.ply",
        "voxel scan.ply -o out.npz",
        "compare scan.ply queries.ply -o out.npz",
        "knn scan.ply -k 5 --queries queries.ply -o out.npz",
        "radius scan.ply -r 0.4 --queries queries.ply -o out.npz",
    ] {
        folder.assert_streams_alike(line, TINY);
    }
}

#[test]
fn a_survey_in_degrees_or_in_another_zone_is_measured_in_the_same_frame() {
    let folder = folder(22);
    write_tiles(&folder.at("tiles"), &["las"], 0.0, 22);
    for line in [
        "tiles degrees.las --to-crs EPSG:4326",
        "before zone.las --to-crs EPSG:32633",
        "queries.ply queries.las",
    ] {
        folder.succeed(&format!("convert {line} --crs EPSG:32632"));
    }
    for line in [
        "outliers degrees.las -o out.npz",
        "voxel degrees.las --size 2 -o out.las",
        "knn degrees.las -k 4 --queries queries.las -o out.npz",
        "knn zone.las -k 4 --queries queries.las -o out.npz",
        "compare zone.las degrees.las -o out.npz",
        "compare degrees.las zone.las --signed -o out.npz",
    ] {
        folder.assert_streams_alike(line, TINY);
    }
}

/// Ground with a wall across it, under scattered points whose normals point anywhere. With a `rise`,
/// a patch is lifted by that much and another is missing.
fn epoch(rise: f64, seed: u64) -> Dataset {
    let mut cloud = ground(1500, CORNER, 3.0 * TILE, seed);
    let points = cloud.positions.take().unwrap();
    let moved = |row: usize| {
        let [x, y, z] = points.position(row);
        let [east, north] = [x - CORNER[0], y - CORNER[1]];
        match row % 6 {
            0 => [CORNER[0] + 20.0, y, east / 4.0],
            1 if north > 20.0 => [x, y, (row % 41) as f64 / 4.0],
            _ if east < 8.0 && north < 8.0 => [x, y, z + rise],
            _ if rise > 0.0 && east > 22.0 && north < 9.0 => [x - 12.0, y, z],
            _ => [x, y, z],
        }
    };
    cloud.positions = Some(Matrix::new((0..points.len()).flat_map(moved).collect(), 3).into());
    in_strips(cloud)
}

fn in_strips(cloud: Dataset) -> Dataset {
    let points = cloud.positions.as_ref().unwrap();
    let mut rows = Vec::from_iter(0..points.len() as u32);
    rows.sort_by_cached_key(|&row| points.get(row as usize, 1) as u64 / 4);
    cloud.select(&rows)
}

/// They point anywhere, and every `gap`-th point has none.
fn with_normals(mut cloud: Dataset, gap: usize) -> Dataset {
    for (name, step) in [("nx", 3), ("ny", 5), ("nz", 11)] {
        let part = |row: usize| f32::from(row % gap != gap - 1) * ((row * step % 7) as f32 - 2.5);
        let parts = Vec::from_iter((0..cloud.len()).map(part));
        cloud.attributes.push(Attribute::new(name, parts));
    }
    cloud
}

#[test]
fn m3c2_gives_the_same_results() {
    let folder = folder(12);
    write_tiles(&folder.at("tiles"), &["laz", "las"], 2.0, 12);
    write_cloud(&folder.at("a.las"), &epoch(0.0, 13));
    write_cloud(&folder.at("b.las"), &epoch(9.0, 14));
    // A far point makes the cylinders long.
    for (name, rise, seed) in [("far-a.las", 0.0, 15), ("far-b.las", 20.0, 16)] {
        let mut cloud = epoch(rise, seed);
        let mut values = cloud.positions.unwrap().to_rows::<f64>().into_values();
        for row in [0, 1, 2] {
            values[3 * row + 2] = 3000.0;
        }
        cloud.positions = Some(Matrix::new(values, 3).into());
        write_cloud(&folder.at(name), &cloud);
    }
    for line in [
        "tiles before -o out.laz",
        "b.las a.las --max-distance 12 --registration-error 0.1 -o out.npz",
        "far-b.las far-a.las --cylinder-radius 0.7 -o out.npz",
        "far-a.las far-b.las --cylinder-radius 0.5 --normal-radius 1.2 -o out.csv",
        "far-a.las far-b.las --cylinder-radius 0.7 --core b.las -o out.npz",
        "tiles before --core queries.ply -o out.ply",
    ] {
        folder.assert_streams_alike(&format!("compare --signed {line}"), TINY);
    }
    let no_data = format!("compare a.las b.las --signed --normal-radius 0.01 {TINY}");
    folder.assert_fails(&no_data, 1, "no point has a normal");
}

#[test]
fn m3c2_takes_the_same_normals_from_files() {
    let folder = Folder::new();
    write_cloud(&folder.at("a.las"), &epoch(0.0, 17));
    for (name, gap) in [("all.ply", usize::MAX), ("some.ply", 3), ("none.ply", 1)] {
        write_cloud(&folder.at(name), &with_normals(epoch(1.0, 18), gap));
    }
    for files in [
        "a.las all.ply",
        "some.ply none.ply",
        "a.las none.ply --core some.ply",
    ] {
        folder.assert_streams_alike(&format!("compare --signed {files} -o out.npz"), TINY);
    }
}

#[test]
fn m3c2_orients_a_sample_of_a_large_cloud_alike() {
    let folder = Folder::new();
    write_cloud(
        &folder.at("scan.las"),
        &in_strips(ground(270_000, CORNER, 300.0, 19)),
    );
    write_cloud(&folder.at("old.las"), &ground(30_000, CORNER, 300.0, 20));
    let line = "compare scan.las old.las --signed --normal-radius 0.8 --cylinder-radius 1 \
                --max-distance 2 -o out.npz";
    folder.assert_streams_alike(line, "--memory 24M");
}

#[test]
fn distances_to_a_mesh_are_the_same() {
    let folder = folder(21);
    let corners = [[0, 0, 0], [30, 0, 1], [30, 20, 0], [0, 20, 2], [15, 10, -1]];
    let vertex = |[x, y, z]: [i32; 3]| {
        let [x, y] = [CORNER[0] + f64::from(x), CORNER[1] + f64::from(y)];
        format!("v {x} {y} {z}\n")
    };
    let mesh = corners.map(vertex).concat() + "f 1 2 5\nf 2 3 4 5\nf 4 1 5\n";
    fs::write(folder.at("design.obj"), mesh).unwrap();
    for options in ["-o out.npz", "--signed -o out.laz", "--to vertices"] {
        folder.assert_streams_alike(&format!("compare before design.obj {options}"), TINY);
    }
    folder.assert_fails(&format!("compare design.obj before {TINY}"), 1, "crop");
}

/// Hills with more points than a picture has pixels. One lone point above them has a class of its own.
#[cfg(feature = "window")]
fn hills() -> Dataset {
    const SIDE: usize = 180;
    const LONE: usize = 20_001;
    let point = |row: usize| {
        let wobble = (row * row % 997) as f64 / 2000.0;
        let [x, y] = [row % SIDE, row / SIDE].map(|step| step as f64 + wobble);
        let z = 9.0 * (x / 17.0).sin() * (y / 23.0).cos();
        [
            CORNER[0] + x,
            CORNER[1] + y,
            if row == LONE { 70.0 } else { z },
        ]
    };
    let class = |row: usize| {
        if row == LONE {
            1
        } else {
            2 + (row / 9000) as u8
        }
    };
    let rows = 0..SIDE * SIDE;
    Dataset {
        attributes: vec![Attribute::new(
            "user_class",
            Vec::from_iter(rows.clone().map(class)),
        )],
        ..Dataset::cloud(Matrix::new(rows.flat_map(point).collect(), 3))
    }
}

#[cfg(feature = "window")]
#[test]
fn render_draws_every_point_as_in_memory() {
    let folder = Folder::new();
    write_cloud(&folder.at("hills.laz"), &hills());
    folder.succeed("convert hills.laz hills.las");
    let corners = "v 500020 5400020 3\nv 500120 5400020 3\nv 500020 5400120 3\n";
    folder.put("roof.obj", &format!("{corners}f 1 2 3\n"));
    let draw = |options: &str| {
        let (facts, notes) = folder.facts(&format!("render hills.las -o out.png {options}"));
        let file = std::io::Cursor::new(fs::read(folder.at("out.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut rgba = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut rgba).unwrap();
        (facts, notes.contains("Streaming"), rgba)
    };
    // Where points are larger than pixels, their sizes depend a little on how they are cut up.
    for (options, most_unlike) in [
        ("--size 64x48", 0.002),
        (
            "--size 64x48 --colour-by user_class --map categories",
            0.002,
        ),
        ("--size 64x48 roof.obj --view top", 0.002),
        ("--size 64x48 --filter -5,5", 0.002),
        (
            "--size 400x300 --clip 500000,5400000,-9,500060,5400060,9",
            0.03,
        ),
    ] {
        let (facts, _, whole) = draw(options);
        let (streamed_facts, is_streamed, streamed) = draw(&format!("{options} --memory 2M"));
        assert!(is_streamed);
        assert_eq!(streamed_facts, facts);
        let pairs = whole.chunks(4).zip(streamed.chunks(4));
        let gaps = pairs.map(|(a, b)| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max());
        let unlike = gaps.filter(|gap| *gap > Some(16)).count() as f64;
        let share = unlike / (whole.len() / 4) as f64;
        assert!(share <= most_unlike, "{options}: {share}");
    }
}

#[test]
fn a_laz_of_several_chunks_is_written_in_the_same_chunks() {
    let folder = Folder::new();
    write_cloud(&folder.at("large.laz"), &ground(120_000, CORNER, 300.0, 7));
    folder.assert_streams_alike(
        "crop large.laz --where classification>0 -o out.laz",
        "--memory 4M",
    );
    folder.assert_streams_alike("voxel large.laz -o out.laz", "--memory 4M");
}

#[test]
fn a_damaged_or_missing_tile_is_named_and_nothing_is_written() {
    let folder = Folder::new();
    write_tiles(&folder.at("tiles"), &["laz"], 0.0, 8);
    let files = || fs::read_dir(&folder.0).unwrap().count();
    let before = files();
    let fail = |cause: &str| {
        for line in [
            "convert tiles out.laz",
            "outliers tiles -o out.npz",
            "info tiles",
        ] {
            folder.assert_fails(&format!("{line} {TINY}"), 1, cause);
            assert_eq!(files(), before);
        }
    };
    // The sizes of the first chunk's layers, which follow its first record and its count.
    let mut bytes = fs::read(folder.at("tiles/5.laz")).unwrap();
    let start = u32::from_le_bytes(bytes[96..100].try_into().unwrap()) as usize;
    bytes[start + 8 + 34..][..8].fill(0x7f);
    fs::write(folder.at("tiles/5.laz"), bytes).unwrap();
    fail("5.laz");
    cut_short(&folder.at("tiles/2.laz"));
    fail("2.laz");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("gone.laz", folder.at("tiles/1b.laz")).unwrap();
        fail("1b.laz");
    }
}

#[test]
fn lists_within_a_radius_keep_to_the_budget() {
    let folder = folder(23);
    let line = "radius before --queries queries.ply -r";
    let cause = "neighbours of these queries cannot be held in 48K";
    folder.assert_fails(&format!("{line} 99 -o out.npz {TINY}"), 1, cause);
    folder.assert_fails(&format!("{line} 99 --max 1400 -o out.npz {TINY}"), 1, cause);
    // Some lists are longer than their share of the budget, but all fit together.
    assert_ne!(
        folder.json(&format!("{line} 30 --max 1100 -o out.npz"))["dropped"],
        0
    );
    folder.assert_streams_alike(&format!("{line} 30 -o out.npz"), TINY);
}

#[test]
fn an_attribute_of_lists_goes_into_npz() {
    let folder = Folder::new();
    let mut cloud = ground(900, CORNER, TILE, 24);
    let echoes = Attribute::new("echo", Vec::from_iter(0..900_u16));
    cloud.attributes.push(echoes);
    write_cloud(&folder.at("echoes.las"), &cloud);
    // The field's type, which comes before its name, becomes a pair of bytes.
    let mut bytes = fs::read(folder.at("echoes.las")).unwrap();
    let name = bytes.windows(4).position(|it| it == b"echo").unwrap();
    bytes[name - 2] = 11;
    fs::write(folder.at("echoes.las"), bytes).unwrap();
    folder.assert_streams_alike("crop echoes.las --where classification>0 -o out.npz", TINY);
    let written = fs::read(folder.at("out.npz")).unwrap();
    assert!(String::from_utf8_lossy(&written).contains("echo::offsets"));
}

#[test]
fn notes_tell_of_withheld_points_and_of_an_output_among_the_tiles() {
    let folder = folder(25);
    let left_out = |line: &str| {
        let notes = folder.succeed(line).1;
        notes
            .split_once("leave out ")
            .unwrap()
            .1
            .split_once('.')
            .unwrap()
            .0
            .to_owned()
    };
    for line in ["info", "outliers", "voxel"] {
        assert_eq!(
            left_out(&format!("{line} before {TINY}")),
            left_out("info before")
        );
    }
    for line in [
        "convert before before/all.las",
        "voxel before -o before/few.laz --memory 48K",
    ] {
        let (_, notes) = folder.succeed(line);
        assert!(notes.contains("now counts as a tile of before"), "{notes}");
    }
    let (_, notes) = folder.succeed("outliers before -o before/marks.npz");
    assert!(!notes.contains("counts as a tile"), "{notes}");
}

#[test]
fn a_damaged_part_is_computed_again() {
    let folder = folder(26);
    let parts = format!("{TINY} --parts work");
    folder.succeed(&format!("outliers before {parts}"));
    for file in fs::read_dir(folder.at("work")).unwrap() {
        let path = file.unwrap().path();
        fs::write(&path, vec![0; fs::read(&path).unwrap().len()]).unwrap();
    }
    folder.assert_streams_alike("outliers before -o out.npz", &parts);
    let into_a_file = format!("info before {TINY} --parts line.ply --share 1/2");
    folder.assert_fails(&into_a_file, 1, "cannot be kept in this folder");
}

#[test]
fn work_that_cannot_stream_names_crop() {
    let folder = folder(9);
    for line in [
        "cluster before -r 1",
        "knn before -k 3 -o out.npz",
        "compare before before --signed --to vertices",
        "outliers before --batch classification",
    ] {
        folder.assert_fails(&format!("{line} {TINY}"), 1, "`nearwalk crop`");
    }
    folder.assert_fails(
        &format!("crop before --box 0,0,1,1 -o out.las {TINY}"),
        1,
        "no point passes",
    );
    assert!(!folder.at("out.las").exists());
    folder.assert_fails("info before --memory 512", 2, "such as 512M");
}

#[test]
fn shares_that_are_computed_apart_join_into_the_whole() {
    let folder = folder(10);
    write_tiles(&folder.at("tiles"), &["laz"], 1.0, 10);
    let parts = format!("{TINY} --parts work");
    for line in [
        "info tiles",
        "outliers tiles",
        "compare tiles before",
        "compare tiles before --signed",
    ] {
        for share in [3, 1, 2] {
            folder.succeed(&format!("{line} {parts} --share {share}/3"));
        }
    }
    let (_, notes) = folder.succeed(&format!("outliers tiles {parts}"));
    assert!(notes.contains("6 of 6 parts were there already"), "{notes}");
    folder.assert_streams_alike("outliers tiles --sigma 1 -o out.laz", &parts);
    folder.assert_streams_alike("compare tiles before -o out.npz", &parts);
    let (_, notes) = folder.succeed(&format!("compare tiles before --signed {parts}"));
    assert!(notes.contains("6 of 6 parts were there already"), "{notes}");
    folder.assert_streams_alike("compare tiles before --signed -o out.npz", &parts);
    // Neither another k nor a changed tile may use them.
    folder.assert_streams_alike("outliers tiles -k 3 -o out.npz", &parts);
    write_cloud(
        &folder.at("tiles/0.laz"),
        &ground(300, CORNER, 2.0 * TILE, 11),
    );
    folder.assert_streams_alike("outliers tiles -o out.npz", &parts);
    // Nor may a table that is read in another way.
    folder.put("marks.csv", "500003,5400011,1,5\n500011,5400003,2,0\n");
    for roles in ["x,y,z,attribute", "x,y,attribute,z"] {
        let line = format!("compare tiles marks.csv --columns {roles} -o out.npz");
        folder.assert_streams_alike(&line, &parts);
    }
    folder.assert_fails("outliers tiles --share 1/2", 2, "--parts");
}
