//! PTX, COLMAP's points and compressed splats.

use nearwalk::data::Values;

use crate::io::mutation::survives;
use crate::io::{assert_refused, column, read};

/// A quarter turn about z, and a move.
const SCAN: &str = "2\n1\n10 20 0\n0 1 0\n-1 0 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0\n10 20 0 1\n\
    0 0 0 0.5\n1 2 3 0.25 10 20 30\n";
const COLMAP: &str = "# 3D point list with one line of data per point:\n17 0.5 1.25 6.5 90 80 70 0.75 1 10 2 14\n\
    4 -0.25 2.5 5.75 20 30 40 1.5\n";

#[test]
fn ptx_scans_are_posed_and_numbered() {
    let transposed = SCAN.replace(
        "0 1 0 0\n-1 0 0 0\n0 0 1 0\n10 20 0 1",
        "0 -1 0 5\n1 0 0 0\n0 0 1 0\n0 0 0 1",
    );
    let file = format!("{SCAN}\n{transposed}");
    let cloud = read("a.ptx", &file);
    let positions = cloud.positions.as_ref().unwrap();
    assert_eq!(
        [1, 3].map(|row| positions.position(row)),
        [[8.0, 21.0, 3.0], [3.0, 1.0, 3.0]]
    );
    assert_eq!((positions.len(), positions.finite_rows()), (4, 2));
    assert_eq!(column(&cloud, "scan"), Values::U32(vec![0, 0, 1, 1]));
    assert_eq!(
        (
            cloud.colours().unwrap().get(3),
            column(&cloud, "intensity").number(3)
        ),
        ([10, 20, 30], 0.25)
    );
    assert_refused(
        "a.ptx",
        SCAN.replace("0 0 0 0.5\n", ""),
        "declares 2 points, but 1 follow",
    );
    assert_refused("a.ptx", &SCAN[2..], "line 2");
    survives("a.ptx", file.as_bytes());
}

#[test]
fn colmap_points_read_alike_in_text_and_binary() {
    let point = |id: u64, position: [f64; 3], colour: [u8; 3], error: f64, track: &[u32]| {
        let mut bytes = id.to_le_bytes().to_vec();
        bytes.extend(
            position
                .into_iter()
                .flat_map(f64::to_le_bytes)
                .chain(colour)
                .chain(error.to_le_bytes()),
        );
        bytes.extend((track.len() as u64 / 2).to_le_bytes());
        bytes.extend(track.iter().flat_map(|number| number.to_le_bytes()));
        bytes
    };
    let first = point(17, [0.5, 1.25, 6.5], [90, 80, 70], 0.75, &[1, 10, 2, 14]);
    let binary = [
        2u64.to_le_bytes().to_vec(),
        first,
        point(4, [-0.25, 2.5, 5.75], [20, 30, 40], 1.5, &[]),
    ]
    .concat();
    let cloud = read("a.txt", COLMAP);
    assert_eq!(
        cloud.positions.as_ref().unwrap().position(1),
        [-0.25, 2.5, 5.75]
    );
    assert_eq!(cloud.colours().unwrap().get(0), [90, 80, 70]);
    assert_eq!(
        ["id", "track_length", "image_ids"].map(|name| column(&cloud, name).text(0)),
        ["17", "2", "1 2"]
    );
    assert_eq!(read("a.bin", &binary), cloud);
    assert_eq!(
        read("points3D.txt", COLMAP.split_once('\n').unwrap().1),
        cloud
    );
    assert_eq!(
        read("points3D.txt", "0.5 1 2\n")
            .positions
            .unwrap()
            .position(0),
        [0.5, 1.0, 2.0]
    );
    assert_refused("points3D.bin", &binary[..112], "ends after 1 of");
    survives("points3D.txt", COLMAP.as_bytes());
    survives("points3D.bin", &binary);
}

#[test]
fn compressed_splats_are_unpacked_chunk_by_chunk() {
    let mut header = "ply\nformat binary_little_endian 1.0\nelement chunk 2\n".to_owned();
    for of in ["x", "y", "z", "scale_x", "scale_y", "scale_z"] {
        header += &format!("property float min_{of}\nproperty float max_{of}\n");
    }
    header += "element vertex 257\n";
    for of in ["position", "rotation", "scale", "color"] {
        header += &format!("property uint packed_{of}\n");
    }
    header += "element sh 257\nproperty uchar f_rest_0\nend_header\n";
    let mut file = header.into_bytes();
    file.extend(
        [[0f32, 1.0].repeat(6), [10.0, 20.0].repeat(6)]
            .concat()
            .into_iter()
            .flat_map(f32::to_le_bytes),
    );
    let splat = [
        0x7ff << 21 | 0x7ff,
        2 << 30 | 512 << 20 | 512 << 10 | 512,
        0x3ff << 11,
        0xff00_80ff,
    ];
    file.extend(splat.map(u32::to_le_bytes).concat().repeat(257));
    file.extend([255; 257]);
    let cloud = read("a.ply", &file);
    let positions = cloud.positions.as_ref().unwrap();
    assert_eq!(
        [255, 256].map(|row| positions.position(row)),
        [[1.0, 0.0, 1.0], [20.0, 10.0, 20.0]]
    );
    assert_eq!(cloud.colours().unwrap().get(0), [255, 0, 128]);
    let values = ["scale_1", "rot_2", "rot_3", "f_rest_0", "opacity"]
        .map(|name| column(&cloud, name).number(256).round());
    assert_eq!(
        (values, cloud.tables.len()),
        ([20.0, 1.0, 0.0, 4.0, 14.0], 0)
    );
    survives("a.ply", &file);
}
