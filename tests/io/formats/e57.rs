use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};
use std::io::Cursor;

use e57::RecordValue::{Double, Integer, Single};
use e57::{
    DateTime, E57Writer, Extension, Quaternion, Record, RecordDataType, RecordName, Transform,
    Translation,
};
use nearwalk::data::Values;
use nearwalk::io::{Edition, ReadOptions};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::io::exports::export;
use crate::io::mutation::survives;
use crate::io::{assert_refused, column, open, read};

/// A coloured scan that is turned and moved, and a spherical one. `edit` changes the XML under
/// valid checksums.
fn file(edit: impl Fn(String) -> String) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = E57Writer::new(&mut bytes, "file").unwrap();
    let fields = vec![
        Record::CARTESIAN_X_F64,
        Record::CARTESIAN_Y_F64,
        Record::CARTESIAN_Z_F64,
        Record::COLOR_RED_U8,
        Record::COLOR_GREEN_U8,
        Record::COLOR_BLUE_U8,
    ];
    let mut scan = writer.add_pointcloud("first", fields).unwrap();
    let rotation = Quaternion {
        w: FRAC_1_SQRT_2,
        x: 0.0,
        y: 0.0,
        z: FRAC_1_SQRT_2,
    };
    scan.set_transform(Some(Transform {
        rotation,
        translation: Translation {
            x: 5e5,
            y: 5e6,
            z: 0.0,
        },
    }));
    scan.add_point(vec![
        Double(1.0),
        Double(0.0),
        Double(3.0),
        Integer(200),
        Integer(2),
        Integer(3),
    ])
    .unwrap();
    scan.finalize().unwrap();
    let fields = vec![
        Record::SPHERICAL_RANGE_F64,
        Record::SPHERICAL_AZIMUTH_F64,
        Record::SPHERICAL_ELEVATION_F64,
        Record::SPHERICAL_INVALID_STATE,
    ];
    let mut scan = writer.add_pointcloud("second", fields).unwrap();
    for state in [2, 0] {
        scan.add_point(vec![
            Double(2.0),
            Double(FRAC_PI_2),
            Double(0.0),
            Integer(state),
        ])
        .unwrap();
    }
    scan.finalize().unwrap();
    writer.finalize_customized_xml(|xml| Ok(edit(xml))).unwrap();
    drop(writer);
    bytes.into_inner()
}

#[test]
fn scans_join_under_their_poses() {
    let (cloud, notes) = open("a.e57", file(|xml| xml), ReadOptions::default()).unwrap();
    let positions = cloud.positions.as_ref().unwrap();
    for (row, expected) in [(0, [5e5, 5_000_001.0, 3.0]), (2, [0.0, 2.0, 0.0])] {
        assert!(
            (0..3).all(|axis| (positions.get(row, axis) - expected[axis]).abs() < 1e-9),
            "{positions:?}"
        );
    }
    assert!(positions.get(1, 0).is_nan());
    assert_eq!(column(&cloud, "scan"), Values::U32(vec![0, 1, 1]));
    assert_eq!(column(&cloud, "red"), Values::U8(vec![200, 0, 0]));
    assert_eq!(
        column(&cloud, "spherical_invalid_state"),
        Values::U8(vec![0, 2, 0])
    );
    assert!(notes.contains("Some scans have no \"red\""), "{notes}");
}

/// One second return, with 12-bit colours and a normal, in a scan that is turned by a quarter.
fn described() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = E57Writer::new(&mut bytes, "file").unwrap();
    writer
        .register_extension(Extension::new(
            "nor",
            "http://www.libe57.org/E57_EXT_surface_normals.txt",
        ))
        .unwrap();
    writer.set_coordinate_metadata(Some("PROJCS[\"Site\"]".into()));
    let whole = |name, max| Record {
        name,
        data_type: RecordDataType::Integer { min: 0, max },
    };
    let normal = |axis| Record {
        name: RecordName::Unknown {
            namespace: "nor".into(),
            name: format!("normal{axis}"),
        },
        data_type: RecordDataType::F32,
    };
    let mut fields = vec![
        Record::CARTESIAN_X_F64,
        Record::CARTESIAN_Y_F64,
        Record::CARTESIAN_Z_F64,
    ];
    fields.extend(
        [
            RecordName::ColorRed,
            RecordName::ColorGreen,
            RecordName::ColorBlue,
        ]
        .map(|name| whole(name, 4095)),
    );
    fields.extend(
        [
            RecordName::Intensity,
            RecordName::ReturnIndex,
            RecordName::ReturnCount,
        ]
        .map(|name| whole(name, 5)),
    );
    fields.push(Record {
        name: RecordName::TimeStamp,
        data_type: RecordDataType::F64,
    });
    fields.extend(['X', 'Y', 'Z'].map(normal));
    let mut scan = writer.add_pointcloud("first", fields).unwrap();
    let rotation = Quaternion {
        w: FRAC_1_SQRT_2,
        x: 0.0,
        y: 0.0,
        z: FRAC_1_SQRT_2,
    };
    scan.set_transform(Some(Transform {
        rotation,
        translation: Translation {
            x: 5e5,
            y: 5e6,
            z: 0.0,
        },
    }));
    scan.set_acquisition_start(Some(DateTime {
        gps_time: 1.3e9,
        atomic_reference: true,
    }));
    let mut point = vec![Double(1.0); 3];
    point.extend([4095, 0, 819, 1, 1, 2].map(Integer));
    point.extend([Double(2.5), Single(1.0), Single(0.0), Single(0.0)]);
    scan.add_point(point).unwrap();
    scan.finalize().unwrap();
    writer.finalize().unwrap();
    drop(writer);
    bytes.into_inner()
}

#[test]
fn normals_turn_with_their_scan() {
    for (edition, expected) in [
        (Edition::default(), [0.0, 1.0, 0.0]),
        (Edition::First, [1.0, 0.0, 0.0]),
    ] {
        let (cloud, _) = open(
            "a.e57",
            described(),
            ReadOptions {
                edition,
                ..ReadOptions::default()
            },
        )
        .unwrap();
        assert_eq!(
            ["nx", "ny", "nz"].map(|name| (column(&cloud, name).number(0) * 1e6).round() / 1e6),
            expected
        );
    }
}

#[test]
fn las_gets_its_standard_fields_directly_or_through_ply() {
    let cloud = read("a.e57", described());
    for cloud in [read("a.ply", export("a.ply", &cloud).0), cloud] {
        let copy = read("a.las", export("a.las", &cloud).0);
        let names = [
            "red",
            "blue",
            "intensity",
            "intensity_2",
            "return_number",
            "number_of_returns",
            "gps_time",
        ];
        assert_eq!(
            names.map(|name| column(&copy, name).text(0)).join(" "),
            "65535 13107 13107 1 2 2 300000002.5"
        );
        assert_eq!(
            copy.provenance.crs().unwrap().wkt(),
            Some("PROJCS[\"Site\"]")
        );
        assert_eq!(copy.provenance.has_standard_time(), Some(true));
    }
}

#[test]
fn damage_is_named_and_survived() {
    survives("a.e57", &file(|xml| xml));
    assert_refused(
        "a.e57",
        file(|xml| xml.replace("recordCount=\"2\"", "recordCount=\"2000000000\"")),
        "too small",
    );
    assert_refused("a.e57", file(|_| "<a>".repeat(100_000)), "nested");
    let constant = |xml: String| {
        let (start, end) = (
            xml.find("<cartesianX").unwrap(),
            xml.find("</prototype>").unwrap(),
        );
        format!(
            "{}<cartesianX type='Integer' minimum='0' maximum='0'/>{}",
            &xml[..start],
            &xml[end..]
        )
    };
    assert_refused("a.e57", file(constant), "stores nothing");
}

/// Checksums stop most damage before it reaches the decoder, so here the description itself is
/// wrong.
#[test]
fn wrong_numbers_in_the_description_are_survived() {
    let outcomes: Vec<_> = (0..300)
        .map(|seed| {
            let damaged = file(|mut xml| {
                let mut random = SmallRng::seed_from_u64(seed);
                let digits: Vec<_> = xml
                    .match_indices(|c: char| c.is_ascii_digit())
                    .map(|(at, _)| at)
                    .collect();
                let at = digits[random.random_range(0..digits.len())];
                xml.replace_range(
                    at..=at,
                    ["0", "9", "-1", "4000000000", "9223372036854775807"]
                        [random.random_range(0..5)],
                );
                xml
            });
            open("a.e57", damaged, ReadOptions::default()).is_ok()
        })
        .collect();
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}
