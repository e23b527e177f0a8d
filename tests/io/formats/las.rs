//! LAS and LAZ. Fixtures are laid out here byte by byte, from the specification.

use nearwalk::data::{Attribute, Crs, Dataset, Matrix, Progress, Values};
use nearwalk::io::{self, Edition, Output, ReadOptions, Subject};
use nearwalk::tools::align::{self, RigidTransform};
use rand::rngs::SmallRng;
use rand::{RngCore, SeedableRng};

use crate::io::mutation::survives;
use crate::io::{assert_refused, column, read};

const LENGTHS: [usize; 11] = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67];

fn put(bytes: &mut [u8], at: usize, value: impl AsRef<[u8]>) {
    bytes[at..][..value.as_ref().len()].copy_from_slice(value.as_ref());
}

fn record(owner: &str, number: u16, data: &[u8], extended: bool) -> Vec<u8> {
    let mut head = vec![0; if extended { 60 } else { 54 }];
    put(&mut head, 2, owner);
    put(&mut head, 18, number.to_le_bytes());
    put(&mut head, 20, (data.len() as u16).to_le_bytes());
    [&head, data].concat()
}

/// A LAS 1.4 file in steps of 0.01 from (500 000, 5 000 000, 0), with a coordinate system and an
/// extended record.
fn file(format: u8, points: &[Vec<u8>], descriptors: &[u8]) -> Vec<u8> {
    let before = [
        record("LASF_Projection", 2112, b"PROJCS[]", false),
        record("LASF_Spec", 4, descriptors, false),
    ]
    .concat();
    let (mut header, body) = (vec![0; 375], points.concat());
    put(&mut header, 0, "LASF");
    put(&mut header, 24, [1, 4]);
    put(&mut header, 94, 375_u16.to_le_bytes());
    put(&mut header, 96, (375 + before.len() as u32).to_le_bytes());
    put(&mut header, 100, [2, 0, 0, 0, format]);
    put(&mut header, 105, (points[0].len() as u16).to_le_bytes());
    put(
        &mut header,
        131,
        [0.01, 0.01, 0.01, 5e5, 5e6, 0.0_f64]
            .map(f64::to_le_bytes)
            .concat(),
    );
    put(
        &mut header,
        235,
        ((375 + before.len() + body.len()) as u64).to_le_bytes(),
    );
    put(&mut header, 243, [1]);
    put(&mut header, 247, (points.len() as u64).to_le_bytes());
    [
        header,
        before,
        body,
        record("survey", 7, b"field notes", true),
    ]
    .concat()
}

fn noise(count: usize, length: usize) -> Vec<Vec<u8>> {
    let mut bytes = vec![0; count * length];
    SmallRng::seed_from_u64(1).fill_bytes(&mut bytes);
    bytes.chunks(length).map(Vec::from).collect()
}

fn descriptor(name: &str, kind: u8, scale: Option<f64>) -> Vec<u8> {
    let mut bytes = vec![0; 192];
    put(&mut bytes, 2, [kind, if scale.is_some() { 8 } else { 0 }]);
    put(&mut bytes, 4, name);
    put(&mut bytes, 112, scale.unwrap_or(0.0).to_le_bytes());
    bytes
}

/// The file and the notes.
fn write(name: &str, cloud: &Dataset) -> (Vec<u8>, String) {
    let (folder, progress) = (tempfile::tempdir().unwrap(), Progress::default());
    let path = folder.path().join(name);
    io::write_dataset(
        &Output::new(&path, Subject::Dataset, []).unwrap(),
        cloud,
        &progress,
    )
    .unwrap();
    (
        std::fs::read(path).unwrap(),
        progress.take_notes().join("\n"),
    )
}

#[test]
fn fields_are_found_in_both_families_of_records() {
    let start = [
        [1, -2, 350].map(i32::to_le_bytes).concat(),
        vec![0x34, 0x12],
    ]
    .concat();
    let colour = [1_u16, 2, 65_535].map(u16::to_le_bytes).concat();
    let legacy = [
        &start[..],
        &[0b1001_1010, 0b1000_0110, 0xf6, 9, 7, 0],
        &1.5_f64.to_le_bytes(),
        &colour,
    ]
    .concat();
    let extended = [
        &start[..],
        &[0x32, 0b1000_0100, 6, 9, 0xf6, 0xff, 7, 0],
        &1.5_f64.to_le_bytes(),
        &colour,
    ]
    .concat();
    for (format, point, angle) in [(3, legacy, "scan_angle_rank"), (7, extended, "scan_angle")] {
        let cloud = read("a.LAS", file(format, &[point], &[]));
        assert_eq!(
            cloud.positions.as_ref().unwrap().position(0),
            [500_000.01, 4_999_999.98, 3.5]
        );
        let names = [
            "intensity",
            "return_number",
            "number_of_returns",
            "edge_of_flight_line",
            "classification",
            "withheld",
            "synthetic",
            angle,
            "user_data",
            "point_source_id",
            "gps_time",
            "blue",
        ];
        assert_eq!(
            names.map(|name| column(&cloud, name).text(0)).join(" "),
            "4660 2 3 1 6 1 0 -10 9 7 1.5 65535"
        );
    }
}

#[test]
fn extra_bytes_are_typed_scaled_listed_or_left_as_bytes() {
    let descriptors = [
        descriptor("height", 4, Some(0.5)),
        descriptor("intensity", 9, None),
        descriptor("pair", 11, None),
    ];
    let point = [
        &[0; 20][..],
        &(-3_i16).to_le_bytes(),
        &0.25_f32.to_le_bytes(),
        &[1, 2, 7, 8, 9],
    ]
    .concat();
    let mut cloud = read("a.las", file(0, &[point], &descriptors.concat()));
    cloud.set_attribute(Attribute::new("distance", vec![0.1_f64]));
    for cloud in [read("a.laz", write("a.laz", &cloud).0), cloud] {
        assert_eq!(column(&cloud, "height"), Values::F64(vec![-1.5]));
        assert_eq!(column(&cloud, "intensity_2"), Values::F32(vec![0.25]));
        assert_eq!(
            ["pair", "ExtraBytes", "distance"].map(|name| column(&cloud, name).text(0)),
            ["1 2", "7 8 9", "0.1"]
        );
    }
}

#[test]
fn every_bit_of_every_point_format_comes_back() {
    for (format, length) in (0..).zip(LENGTHS) {
        let original = file(
            format,
            &noise(40, length + 7),
            &descriptor("height", 6, Some(0.001)),
        );
        for name in ["a.las", "a.laz"] {
            let (between, notes) = write(name, &read("a.las", &original));
            let copy = write("a.las", &read(name, between)).0;
            assert!(
                copy[375..] == original[375..] && copy[..107] == original[..107],
                "{name}, format {format}"
            );
            assert_eq!((&copy[131..179], notes.as_str()), (&original[131..179], ""));
        }
    }
}

#[test]
fn other_clouds_keep_their_values_and_hear_of_losses() {
    let mut cloud = Dataset::cloud(Matrix::new(
        vec![
            500_000.125,
            5e6,
            1.0,
            f64::NAN,
            0.0,
            0.0,
            500_900.5,
            5e6,
            2.0625,
        ],
        3,
    ));
    cloud.attributes = ["red", "green", "blue"]
        .map(|name| Attribute::new(name, vec![255_u8, 0, 1]))
        .to_vec();
    cloud.set_attribute(Attribute::new("intensity", vec![0.5_f32, 0.0, 1.0]));
    cloud.set_attribute(Attribute::new("GpsTime", vec![1.0, 2.0, 3.0]));
    cloud.set_attribute(Attribute::new("id", vec![u64::MAX, 0, 1]));
    cloud.set_attribute(Attribute::new("label", vec![String::new(); 3]));
    let (bytes, notes) = write("a.laz", &cloud);
    let copy = read("a.laz", bytes);
    assert_eq!(
        **copy.positions.as_ref().unwrap(),
        cloud.positions.unwrap().select(&[0, 2])
    );
    assert_eq!(column(&copy, "red"), Values::U16(vec![65_535, 257]));
    assert_eq!(column(&copy, "intensity_2"), Values::F32(vec![0.5, 1.0]));
    assert_eq!(
        column(&copy, "intensity"),
        Values::U16(vec![32_768, 65_535])
    );
    assert_eq!(column(&copy, "gps_time"), Values::F64(vec![1.0, 3.0]));
    assert_eq!(column(&copy, "id"), Values::U64(vec![u64::MAX, 1]));
    assert!(
        ["1 point without", "\"label\"", "intensity_2", "257"]
            .iter()
            .all(|part| notes.contains(part)),
        "{notes}"
    );
}

#[test]
fn many_chunks_keep_their_order_and_rounding_is_reported() {
    let mut values: Vec<f64> = (0..120_000).map(|index| f64::from(index).sqrt()).collect();
    values[0] = f64::NAN;
    let (bytes, notes) = write("a.laz", &Dataset::cloud(Matrix::new(values.clone(), 2)));
    let copy = read("a.laz", bytes).positions.unwrap();
    assert_eq!(copy.len(), 59_999);
    assert!((0..copy.len()).all(|row| (copy.get(row, 1) - values[row * 2 + 3]).abs() < 5.1e-8));
    assert!(notes.contains("up to 5.0e-8"), "{notes}");
}

#[test]
fn a_far_point_never_flattens_the_rest() {
    let cloud = |far: f64| {
        let mut values = Vec::from_iter((0..300).map(|index| f64::from(index * 37 % 101).sqrt()));
        values[17] = far;
        Matrix::new(values, 3)
    };
    let folder = tempfile::tempdir().unwrap();
    let output = Output::new(&folder.path().join("a.las"), Subject::Dataset, []).unwrap();
    for far in [-3.4028235e38, 1e20, -1e9] {
        for points in [Matrix::F32(cloud(far).to_rows()), cloud(far)] {
            let error = io::write_dataset(&output, &Dataset::cloud(points), &Progress::default())
                .unwrap_err();
            assert!(
                error.to_string().contains("z runs from") && !output.path().exists(),
                "{error}"
            );
        }
    }
    let (bytes, notes) = write("a.las", &Dataset::cloud(cloud(-9999.0)));
    let (points, copy) = (cloud(-9999.0), read("a.las", bytes).positions.unwrap());
    let moved = (0..100)
        .map(|row| (copy.get(row, 2) - points.get(row, 2)).abs())
        .fold(0.0, f64::max);
    assert!(
        moved < 1e-5 && notes.contains(&format!("{moved:.1e}")),
        "{moved} {notes}"
    );
}

#[test]
fn no_data_is_nan_and_goes_back_as_it_was() {
    let with_gap = |name, kind, scale, word: [u8; 8]| {
        let mut bytes = descriptor(name, kind, scale);
        bytes[3] |= 1;
        put(&mut bytes, 40, word);
        bytes
    };
    let descriptors = [
        with_gap("height", 4, Some(0.5), (-9999_i64).to_le_bytes()),
        with_gap("width", 9, None, (-0.1_f64).to_le_bytes()),
        with_gap("tree", 7, None, u64::MAX.to_le_bytes()),
        // As a byte, this would be 241.
        with_gap("kind", 1, None, (-9999_i64).to_le_bytes()),
    ];
    let point = |height: i16, width: f32, tree: u64| {
        [
            &[0; 20][..],
            &height.to_le_bytes(),
            &width.to_le_bytes(),
            &tree.to_le_bytes(),
            &[241],
        ]
        .concat()
    };
    let original = file(
        0,
        &[point(-9999, 2.0, u64::MAX), point(3, -0.1, 5)],
        &descriptors.concat(),
    );
    for (edition, expected) in [
        (Edition::default(), ["NaN 1.5", "2 NaN", "NaN 5", "241 241"]),
        (
            Edition::First,
            ["-4999.5 1.5", "2 -0.1", "18446744073709551615 5", "241 241"],
        ),
    ] {
        let cloud = crate::io::open(
            "a.las",
            &original,
            ReadOptions {
                edition,
                ..ReadOptions::default()
            },
        )
        .unwrap()
        .0;
        let texts = |name| [0, 1].map(|row| column(&cloud, name).text(row)).join(" ");
        assert_eq!(["height", "width", "tree", "kind"].map(texts), expected);
        assert_eq!(write("a.las", &cloud).0[375..], original[375..]);
    }
}

#[test]
fn withheld_points_are_not_searched() {
    let point = |flags: u8| [&[1; 15][..], &[flags], &[0; 14]].concat();
    let (cloud, notes) = crate::io::open(
        "a.las",
        file(6, &[point(0), point(4)], &[]),
        ReadOptions::default(),
    )
    .unwrap();
    assert!(notes.contains("1 point marked as withheld"), "{notes}");
    let points = cloud.positions.clone().unwrap();
    let searched = cloud.searchable(points.clone());
    assert!(
        points.finite_rows() == 2
            && searched.position(0) == points.position(0)
            && searched.get(1, 0).is_nan()
    );
}

/// As GeoTIFF keys, with a citation.
fn keys(code: u16) -> Crs {
    let words = [1, 1, 0, 2, 1026, 34_737, 5, 0, 3072, 0, 1, code];
    Crs {
        text: None,
        geotiff: [
            words.map(u16::to_le_bytes).concat(),
            Vec::new(),
            b"Site|\0".to_vec(),
        ],
    }
}

fn wkt(code: u16) -> Crs {
    let text = format!(
        "PROJCS[\"{}\",AUTHORITY[\"EPSG\",\"{code}\"]]",
        "Zoné  ".repeat(400)
    );
    Crs {
        text: Some(text),
        ..Crs::default()
    }
}

/// Some points in LAS 1.2 if the system is keys, and otherwise in LAS 1.4.
fn survey(crs: &Crs) -> Dataset {
    let format = if crs.has_keys() { 1 } else { 6 };
    let mut points = noise(20, LENGTHS[usize::from(format)]);
    points.iter_mut().for_each(|point| {
        [2, 3, 6, 7, 10, 11]
            .into_iter()
            .for_each(|high| point[high] = 0)
    });
    let mut cloud = read("a.las", file(format, &points, &[]));
    cloud.provenance.set_crs(Some(crs));
    if crs.has_keys() {
        let las = std::sync::Arc::make_mut(cloud.provenance.las.as_mut().unwrap());
        las.after.clear();
        las.header.truncate(227);
        put(&mut las.header, 25, [2]);
        put(&mut las.header, 94, 227_u16.to_le_bytes());
    }
    read("a.las", write("a.las", &cloud).0)
}

#[test]
fn an_aligned_scan_is_valid_and_keeps_its_scale() {
    let turn = RigidTransform([
        [0.6, -0.8, 0.0, 4e7],
        [0.8, 0.6, 0.0, 0.123_456],
        [0.0, 0.0, 1.0, 0.123_456],
        [0.0, 0.0, 0.0, 1.0],
    ]);
    // The scan's system and the reference's, and then the result's minor version, point format and
    // system.
    for (own, other, minor, format, expected) in [
        (wkt(32_632), keys(32_632), 4, 6, wkt(32_632)),
        (wkt(32_633), keys(32_632), 4, 1, keys(32_632)),
        (keys(32_633), keys(32_632), 2, 1, keys(32_632)),
        (keys(32_633), wkt(32_632), 4, 1, wkt(32_632)),
    ] {
        let moved = align::moved(&survey(&own), turn, &survey(&other));
        let (bytes, notes) = write("a.las", &moved);
        assert_eq!(
            (bytes[25], bytes[104], bytes[6] & 16 != 0),
            (minor, format, !expected.has_keys())
        );
        assert_eq!(
            bytes[131..155],
            [0.01_f64; 3].map(f64::to_le_bytes).concat()
        );
        let copy = read("a.las", bytes);
        assert_eq!(copy.provenance.crs(), Some(expected));
        let (wanted, got) = (
            moved.positions.as_ref().unwrap(),
            copy.positions.as_ref().unwrap(),
        );
        assert!((0..60).all(|item| {
            (wanted.get(item / 3, item % 3) - got.get(item / 3, item % 3)).abs() < 0.0051
        }));
        assert!(
            notes.contains("moved them")
                && column(&copy, "intensity") == column(&moved, "intensity"),
            "{notes}"
        );
    }
}

#[test]
fn the_coordinate_system_and_the_kind_of_time_come_back_from_other_formats() {
    for (crs, is_standard) in [(wkt(32_632), true), (keys(32_632), false)] {
        let mut cloud = survey(&crs);
        std::sync::Arc::make_mut(cloud.provenance.las.as_mut().unwrap()).header[6] |=
            u8::from(is_standard);
        cloud.set_attribute(Attribute::new("gps_time", vec![1000.0; 20]));
        for name in ["a.ply", "a.npz"] {
            let between = read(name, write(name, &cloud).0);
            assert!(
                between
                    .provenance
                    .comments
                    .iter()
                    .all(|comment| comment.len() < 1000)
            );
            let (bytes, notes) = write("a.las", &between);
            let copy = read("a.las", bytes).provenance;
            assert_eq!(
                (copy.crs(), copy.has_standard_time()),
                (Some(crs.clone()), Some(is_standard))
            );
            assert!(!notes.contains("Left out"), "{notes}");
        }
    }
}

#[test]
fn a_table_gets_the_standard_fields_that_its_values_settle() {
    let text = "x,y,z,gps_time,red,green,blue,scan_angle_rank\n1,2,3,3.1e8,1000,65535,1,-30\n";
    let mut cloud = read("a.csv", text);
    cloud.provenance.set_crs(Some(&Crs {
        text: Some("epsg:4326".into()),
        ..Crs::default()
    }));
    let copy = read("a.las", write("a.las", &cloud).0);
    assert_eq!(copy.provenance.has_standard_time(), Some(true));
    assert_eq!(
        ["red", "green", "blue"].map(|name| column(&copy, name).number(0)),
        [1000.0, 65_535.0, 1.0]
    );
    let words = [1_u16, 1, 0, 2, 1024, 0, 1, 2, 2048, 0, 1, 4326];
    assert_eq!(
        copy.provenance.crs().unwrap().geotiff[0],
        words.map(u16::to_le_bytes).concat()
    );
    let copy = read("a.las", write("a.las", &read("a.csv", text)).0);
    assert!(
        column(&copy, "scan_angle") == Values::I16(vec![-5000])
            && copy.attribute("red_2").is_none()
    );
}

#[test]
fn damage_is_named_and_survived() {
    for format in [3, 10] {
        let plain = file(
            format,
            &noise(12, LENGTHS[usize::from(format)] + 2),
            &descriptor("a", 3, None),
        );
        survives("a.las", &plain);
        survives("a.laz", &write("a.laz", &read("a.las", &plain)).0);
    }
    let mut greedy = file(0, &noise(2, 20), &[]);
    put(&mut greedy, 247, 2_000_000_000_u64.to_le_bytes());
    assert_refused("a.las", greedy, "holds 2 of its 2000000000 points");
}

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize
}

/// A cloud, its LAZ file, and where in that the LASzip settings and the points start.
fn compressed(format: u8, count: usize) -> (Dataset, Vec<u8>, usize, usize) {
    let cloud = read(
        "a.las",
        file(format, &noise(count, LENGTHS[usize::from(format)]), &[]),
    );
    let bytes = write("a.laz", &cloud).0;
    let (settings, start) = (
        memchr::memmem::find(&bytes, b"laszip encoded").unwrap() + 52,
        word(&bytes, 96),
    );
    (cloud, bytes, settings, start)
}

#[test]
fn unchunked_streams_and_chunks_of_any_size_are_read() {
    let (cloud, mut unchunked, settings, start) = compressed(1, 30);
    let mut copc = unchunked.clone();
    put(&mut unchunked, settings, [1]);
    put(&mut unchunked, 96, (start as u32 + 8).to_le_bytes());

    let address = word(&copc, start);
    put(&mut copc, settings + 12, [0xff; 4]);
    put(&mut copc, 243, [0]);
    copc.truncate(address);
    let mut table = laz::laszip::ChunkTable::default();
    table.push(laz::laszip::ChunkTableEntry {
        point_count: 30,
        byte_count: (address - start - 8) as u64,
    });
    let vlr = laz::LazVlr::from_buffer(&copc[settings..]).unwrap();
    table.write_to(&mut copc, &vlr).unwrap();
    for bytes in [unchunked, copc] {
        assert_eq!(read("a.laz", bytes).positions, cloud.positions);
    }
}

#[test]
fn erased_stretches_do_not_overflow_the_stack() {
    for format in [1, 6] {
        let (_, sound, _, start) = compressed(format, 100);
        let end = word(&sound, start);
        let is_refused = |&at: &usize| {
            let mut erased = sound.clone();
            erased[at..end].fill(0xff);
            crate::io::open("a.laz", erased, Default::default()).is_err()
        };
        assert!((start + 8..end).step_by(3).filter(is_refused).count() > 100);
    }
}

#[test]
fn a_few_erased_bytes_among_the_times_do_not_overflow_the_stack() {
    let (_, sound, _, start) = compressed(6, 100);
    // After the table's address, a plain record and a count come the nine layers' sizes. That of
    // times is the last.
    let sizes = start + 8 + LENGTHS[6] + 4;
    let times = sizes
        + 9 * 4
        + (0..8)
            .map(|layer| word(&sound, sizes + layer * 4))
            .sum::<usize>();
    for (length, next) in (1..8).flat_map(|length| [0, 0x80, 0xfe].map(|next| (length, next))) {
        let mut erased = sound.clone();
        put(
            &mut erased,
            times,
            [vec![0xff; length], vec![next]].concat(),
        );
        _ = crate::io::open("a.laz", erased, ReadOptions::default());
    }
}
