//! PCD.

use nearwalk::data::{Kind, Values};

use crate::io::mutation::survives;
use crate::io::{assert_refused, column, read};

fn file(encoding: &str, body: &[u8]) -> Vec<u8> {
    let fields = "FIELDS x y z rgb h\nSIZE 4 4 4 4 1\nTYPE F F F F U\nCOUNT 1 1 1 1 2";
    [
        format!("# .PCD v0.7\n{fields}\nWIDTH 1\nHEIGHT 2\nDATA {encoding}\n").as_bytes(),
        body,
    ]
    .concat()
}

#[test]
fn three_encodings_give_one_cloud() {
    let colour = f32::from_bits(0x0010_2030);
    let floats = |values: &[f32]| {
        values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect::<Vec<_>>()
    };
    let records = [
        floats(&[1.0, 2.0, 2.0, colour]),
        vec![5, 6],
        floats(&[f32::NAN, 2.0, 2.0, colour]),
        vec![7, 8],
    ];
    // Twelve literal bytes, twelve that repeat the last four, and twelve more literals.
    let lzf = [
        vec![11],
        floats(&[1.0, f32::NAN, 2.0]),
        vec![0xe0, 3, 3, 11],
        floats(&[colour; 2]),
        vec![5, 6, 7, 8],
    ]
    .concat();
    for content in [
        file(
            "ascii",
            format!("1 2 2 {colour:e} 5 6\nnan 2 2 4279246896 7 8\n").as_bytes(),
        ),
        file("binary", &records.concat()),
        file(
            "binary_compressed",
            &[&[lzf.len() as u8, 0, 0, 0, 36, 0, 0, 0], &lzf[..]].concat(),
        ),
    ] {
        let cloud = read("a.pcd", &content);
        let positions = cloud.positions.as_ref().unwrap();
        assert_eq!(
            (
                positions.position(0),
                positions.len(),
                positions.finite_rows()
            ),
            ([1.0, 2.0, 2.0], 2, 1)
        );
        assert_eq!(
            [0, 1].map(|row| cloud.colours().unwrap().get(row)),
            [[0x10, 0x20, 0x30]; 2]
        );
        assert_eq!(column(&cloud, "h_1"), Values::U8(vec![6, 8]));
        survives("a.pcd", &content);
    }
}

#[test]
fn padding_is_skipped_and_descriptors_are_features() {
    let header =
        "FIELDS X _ Y rgba\nSIZE 1 1 1 4\nTYPE U U U U\nCOUNT 1 2 1 1\nPOINTS 1\nDATA binary\n";
    let cloud = read(
        "a.pcd",
        [header.as_bytes(), b"\n\0\0\x02\x01\x02\x03\x04"].concat(),
    );
    assert_eq!(
        cloud.positions.as_ref().unwrap().position(0),
        [10.0, 2.0, 0.0]
    );
    assert_eq!(
        (cloud.attributes.len(), column(&cloud, "alpha")),
        (4, Values::U8(vec![4]))
    );
    assert_eq!(
        read(
            "a.pcd",
            "FIELDS fpfh\nCOUNT 4\nPOINTS 1\nDATA ascii\n1 2 3 4"
        )
        .kind(),
        Kind::Features
    );
    assert_refused("a.pcd", file("binary", &[0; 20]), "holds 1 of its 2 points");
}

#[test]
fn padding_may_be_written_in_text_or_not() {
    let header =
        "FIELDS x _ y z\nSIZE 4 1 4 4\nTYPE F U F F\nCOUNT 1 2 1 1\nPOINTS 1\nDATA ascii\n";
    for row in ["1 2 3", "1 128 63 2 3"] {
        let cloud = read("a.pcd", format!("{header}{row}"));
        assert_eq!(
            (cloud.positions.unwrap().position(0), cloud.attributes.len()),
            ([1.0, 2.0, 3.0], 0)
        );
    }
}
