//! Scans of bare floats.

use nearwalk::data::{Remedy, Values};
use nearwalk::io::{ReadOptions, Role};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::{in_first_edition, in_format};
use crate::io::mutation::survives;
use crate::io::{assert_refused, column, open, read, remedy};

const POINTS: usize = 840;

fn bytes(floats: &[f32]) -> Vec<u8> {
    floats
        .iter()
        .flat_map(|float| float.to_le_bytes())
        .collect()
}

fn of_width(width: usize) -> ReadOptions {
    let mut columns = vec![Role::X, Role::Y, Role::Z];
    columns.resize(width, Role::Attribute);
    ReadOptions {
        columns,
        ..ReadOptions::default()
    }
}

/// A spinning scanner's sweep, the same in random order, a room in positive coordinates, and a
/// survey far from zero.
fn position(scene: usize, row: usize, random: &mut SmallRng) -> [f32; 3] {
    let [a, b, c]: [f32; 3] = random.random();
    let sweep = |turn: f32| {
        [
            (20.0 + a) * turn.cos(),
            (20.0 + a) * turn.sin(),
            -1.7 + 0.1 * c,
        ]
    };
    match scene {
        0 => sweep(row as f32 * 0.02),
        1 => sweep(b * 6.3),
        2 => [9.0 * a, 4.0 * b, 2.5 * c],
        _ => [5000.0 + 90.0 * a, 2000.0 + 90.0 * b, 100.0 + 5.0 * c],
    }
}

fn further(layout: usize, row: usize, random: &mut SmallRng) -> Vec<f32> {
    let [a, b, c, d]: [f32; 4] = random.random();
    let colour = [b, c, d].map(|tint| 0.8 * a + 0.2 * tint);
    match layout {
        0 => vec![],
        1 => vec![a],
        2 => vec![(255.0 * a).round()],
        3 => vec![(255.0 * a).round(), (row % 32) as f32],
        4 => colour.to_vec(),
        5 => colour.map(|channel| (255.0 * channel).round()).to_vec(),
        6 => vec![(6.3 * a).cos() * 0.6, (6.3 * a).sin() * 0.6, 0.8],
        _ => [&[b][..], &colour].concat(),
    }
}

#[test]
fn no_scan_is_read_at_another_width() {
    let mut random = SmallRng::seed_from_u64(1);
    for (scene, layout) in (0..4).flat_map(|scene| (0..8).map(move |layout| (scene, layout))) {
        let mut floats = Vec::new();
        for row in 0..POINTS {
            floats.extend(position(scene, row, &mut random));
            floats.extend(further(layout, row, &mut random));
        }
        let (width, file) = (floats.len() / POINTS, bytes(&floats));
        let points = |options| {
            open("a.bin", &file, options)
                .ok()
                .map(|(cloud, _)| cloud.len())
        };
        assert_eq!(
            points(ReadOptions::default()),
            (width == 4).then_some(POINTS),
            "scene {scene}, layout {layout}"
        );
        for tried in 3..=7 {
            assert_eq!(
                points(of_width(tried)),
                (tried == width).then_some(POINTS),
                "{scene}, {layout}, {tried}"
            );
        }
    }
}

#[test]
fn missing_points_hide_no_width() {
    let mut random = SmallRng::seed_from_u64(1);
    let mut floats = Vec::new();
    for row in 0..POINTS {
        floats.extend(if row % 3 == 0 {
            [f32::NAN; 3]
        } else {
            position(0, row, &mut random)
        });
        floats.push(255.0 * random.random::<f32>());
    }
    assert_eq!(read("a.bin", bytes(&floats)).len(), POINTS);
}

#[test]
fn numbers_that_show_no_width_need_an_option() {
    let mut random = SmallRng::seed_from_u64(1);
    let file = bytes(&Vec::from_iter((0..1200).map(|_| random.random::<f32>())));
    assert_eq!(remedy("a.bin", &file), Remedy::KittiOrFloats);
    assert_eq!(open("a.bin", &file, of_width(6)).unwrap().0.len(), 200);
    for options in [in_format("kitti"), in_first_edition()] {
        assert_eq!(open("a.bin", &file, options).unwrap().0.len(), 300);
    }
}

#[test]
fn a_kitti_scan_is_four_floats_a_point() {
    let scan = bytes(&[1.0, -2.0, 3.0, 0.5]);
    let cloud = read("a.bin", &scan);
    assert_eq!(
        cloud.positions.as_ref().unwrap().position(0),
        [1.0, -2.0, 3.0]
    );
    assert_eq!(column(&cloud, "intensity"), Values::F32(vec![0.5]));
    assert_eq!(
        read("a.bin", bytes(&[1.5, -2.0, 3.0, 0.5].repeat(3))).len(),
        3
    );
    assert_eq!(remedy("a.bin", &scan[..12]), Remedy::Floats);
    assert_refused("a.bin", bytes(&[-1.0; 4]), "intensity of -1");
    survives("a.bin", &scan);
}

#[test]
fn the_name_or_the_roles_give_other_layouts() {
    let sweep = bytes(&[1.5, -2.5, 0.5, 17.0, 31.0].repeat(8));
    assert_eq!(
        column(&read("a.pcd.bin", &sweep), "ring"),
        Values::F32(vec![31.0; 8])
    );
    assert_refused("a.bin", &sweep, "5 floats a point");
    let columns = vec![Role::Y, Role::X, Role::Z, Role::Skip, Role::Attribute];
    let cloud = open(
        "a.bin",
        &sweep,
        ReadOptions {
            columns,
            ..ReadOptions::default()
        },
    )
    .unwrap()
    .0;
    assert_eq!(
        (cloud.positions.unwrap().position(7), cloud.attributes.len()),
        ([-2.5, 1.5, 0.5], 1)
    );
    survives("a.pcd.bin", &sweep);
}

#[test]
fn other_bytes_are_not_taken_for_floats() {
    let doubles: Vec<u8> = (1..400)
        .flat_map(|step| f64::from(step).sqrt().to_le_bytes())
        .collect();
    let integers: Vec<u8> = (1..400u32).flat_map(u32::to_le_bytes).collect();
    for content in [doubles, integers, b"1.5 2.5 3.5 4.5\n".repeat(9)] {
        assert_refused("a.bin", content, "not the 32-bit floats");
    }
}
