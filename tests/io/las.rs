//! LAS and LAZ. Fixtures are laid out here byte by byte, from the specification.

use nearwalk::data::{Attribute, Dataset, Matrix, Progress, Values};
use nearwalk::io::{self, Output, Subject};
use rand::rngs::SmallRng;
use rand::{RngCore, SeedableRng};

use super::mutation::survives;
use super::{assert_refused, column, read};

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

/// A LAS 1.4 file in steps of 0.01 from (500 000, 5 000 000, 0), with a coordinate system and an extended record.
fn file(format: u8, points: &[Vec<u8>], descriptors: &[u8]) -> Vec<u8> {
    let before =
        [record("LASF_Projection", 2112, b"PROJCS[]", false), record("LASF_Spec", 4, descriptors, false)].concat();
    let (mut header, body) = (vec![0; 375], points.concat());
    put(&mut header, 0, "LASF");
    put(&mut header, 24, [1, 4]);
    put(&mut header, 94, 375_u16.to_le_bytes());
    put(&mut header, 96, (375 + before.len() as u32).to_le_bytes());
    put(&mut header, 100, [2, 0, 0, 0, format]);
    put(&mut header, 105, (points[0].len() as u16).to_le_bytes());
    put(&mut header, 131, [0.01, 0.01, 0.01, 5e5, 5e6, 0.0_f64].map(f64::to_le_bytes).concat());
    put(&mut header, 235, ((375 + before.len() + body.len()) as u64).to_le_bytes());
    put(&mut header, 243, [1]);
    put(&mut header, 247, (points.len() as u64).to_le_bytes());
    [header, before, body, record("survey", 7, b"field notes", true)].concat()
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
    io::write_dataset(&Output::new(&path, Subject::Dataset, []).unwrap(), cloud, &progress).unwrap();
    (std::fs::read(path).unwrap(), progress.take_notes().join("\n"))
}

#[test]
fn fields_are_found_in_both_families_of_records() {
    let start = [[1, -2, 350].map(i32::to_le_bytes).concat(), vec![0x34, 0x12]].concat();
    let colour = [1_u16, 2, 65_535].map(u16::to_le_bytes).concat();
    let legacy = [&start[..], &[0b1001_1010, 0b1000_0110, 0xf6, 9, 7, 0], &1.5_f64.to_le_bytes(), &colour].concat();
    let extended = [&start[..], &[0x32, 0b1000_0100, 6, 9, 0xf6, 0xff, 7, 0], &1.5_f64.to_le_bytes(), &colour].concat();
    for (format, point, angle) in [(3, legacy, "scan_angle_rank"), (7, extended, "scan_angle")] {
        let cloud = read("a.LAS", file(format, &[point], &[]));
        assert_eq!(cloud.positions.as_ref().unwrap().position(0), [500_000.01, 4_999_999.98, 3.5]);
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
        assert_eq!(names.map(|name| column(&cloud, name).text(0)).join(" "), "4660 2 3 1 6 1 0 -10 9 7 1.5 65535");
    }
}

#[test]
fn extra_bytes_are_typed_scaled_listed_or_left_as_bytes() {
    let descriptors =
        [descriptor("height", 4, Some(0.5)), descriptor("intensity", 9, None), descriptor("pair", 11, None)];
    let point = [&[0; 20][..], &(-3_i16).to_le_bytes(), &0.25_f32.to_le_bytes(), &[1, 2, 7, 8, 9]].concat();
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
        let original = file(format, &noise(40, length + 7), &descriptor("height", 6, Some(0.001)));
        for name in ["a.las", "a.laz"] {
            let (between, notes) = write(name, &read("a.las", &original));
            let copy = write("a.las", &read(name, between)).0;
            assert!(copy[375..] == original[375..] && copy[..107] == original[..107], "{name}, format {format}");
            assert_eq!((&copy[131..179], notes.as_str()), (&original[131..179], ""));
        }
    }
}

#[test]
fn other_clouds_keep_their_values_and_hear_of_losses() {
    let mut cloud =
        Dataset::cloud(Matrix::new(vec![500_000.125, 5e6, 1.0, f64::NAN, 0.0, 0.0, 500_900.5, 5e6, 2.0625], 3));
    cloud.attributes = ["red", "green", "blue"].map(|name| Attribute::new(name, vec![255_u8, 0, 1])).to_vec();
    cloud.set_attribute(Attribute::new("intensity", vec![0.5_f32, 0.0, 1.0]));
    cloud.set_attribute(Attribute::new("GpsTime", vec![1.0, 2.0, 3.0]));
    cloud.set_attribute(Attribute::new("id", vec![u64::MAX, 0, 1]));
    cloud.set_attribute(Attribute::new("label", vec![String::new(); 3]));
    let (bytes, notes) = write("a.laz", &cloud);
    let copy = read("a.laz", bytes);
    assert_eq!(**copy.positions.as_ref().unwrap(), cloud.positions.unwrap().select(&[0, 2]));
    assert_eq!(column(&copy, "red"), Values::U16(vec![65_535, 257]));
    assert_eq!(column(&copy, "intensity_2"), Values::F32(vec![0.5, 1.0]));
    assert_eq!(column(&copy, "gps_time"), Values::F64(vec![1.0, 3.0]));
    assert_eq!(column(&copy, "id"), Values::U64(vec![u64::MAX, 1]));
    assert!(["1 point without", "\"label\"", "intensity_2", "257"].iter().all(|part| notes.contains(part)), "{notes}");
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
fn damage_is_named_and_survived() {
    for format in [3, 10] {
        let plain = file(format, &noise(12, LENGTHS[usize::from(format)] + 2), &descriptor("a", 3, None));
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
    let cloud = read("a.las", file(format, &noise(count, LENGTHS[usize::from(format)]), &[]));
    let bytes = write("a.laz", &cloud).0;
    let (settings, start) = (memchr::memmem::find(&bytes, b"laszip encoded").unwrap() + 52, word(&bytes, 96));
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
    table.push(laz::laszip::ChunkTableEntry { point_count: 30, byte_count: (address - start - 8) as u64 });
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
            super::open("a.laz", erased, Default::default()).is_err()
        };
        assert!((start + 8..end).step_by(3).filter(is_refused).count() > 100);
    }
}
