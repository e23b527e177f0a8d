use nearwalk::data::{Kind, Matrix, Values};

use crate::io::{assert_refused, edges, read, read_as};

pub fn npy(dtype: &str, fortran: bool, shape: &str, body: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': {dtype}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [
        b"\x93NUMPY\x01\x00",
        &(header.len() as u16).to_le_bytes()[..],
        header.as_bytes(),
        body,
    ]
    .concat()
}

pub fn doubles(shape: &str, values: &[f64]) -> Vec<u8> {
    npy(
        "'<f8'",
        false,
        shape,
        &values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect::<Vec<_>>(),
    )
}

#[test]
fn every_numeric_type_reads_in_both_byte_orders() {
    macro_rules! check {
        ($($code:literal $type:ty => $kept:ty),+) => {$(
            let values = [1u8, 2, 3, 100].map(|value| <$type>::try_from(value).unwrap());
            for (order, body) in [('<', values.map(<$type>::to_le_bytes)), ('>', values.map(<$type>::to_be_bytes))] {
                let cloud = read("a.npy", npy(&format!("'{order}{}'", $code), false, "(2, 2)", &body.concat()));
                assert_eq!(*cloud.positions.unwrap(), Matrix::new::<$kept>(vec![1.0, 2.0, 3.0, 100.0], 2), $code);
            }
        )+};
    }
    check!("i1" i8 => f32, "u1" u8 => f32, "i2" i16 => f32, "u2" u16 => f32, "f2" half::f16 => f32, "f4" f32 => f32);
    check!("i4" i32 => f64, "u4" u32 => f64, "i8" i64 => f64, "u8" u64 => f64, "f8" f64 => f64);
}

#[test]
fn a_large_array_reads_the_same_at_every_alignment_and_in_either_order() {
    let values = Vec::from_iter((0..1200).map(f64::from));
    for padding in 0..8 {
        let shape = |text: &str| format!("{text}{}", " ".repeat(padding));
        let cloud = read("a.npy", doubles(&shape("(400, 3)"), &values));
        assert_eq!(*cloud.positions.unwrap(), Matrix::new(values.clone(), 3));
        let table = read("a.npy", doubles(&shape("(100, 12)"), &values));
        assert_eq!(*table.features.unwrap(), Matrix::new(values.clone(), 12));
        let body = Vec::from_iter(values.iter().flat_map(|value| value.to_le_bytes()));
        let cloud = read("a.npy", npy("'<f8'", true, &shape("(400, 3)"), &body));
        assert_eq!(cloud.positions.unwrap().position(1), [1.0, 401.0, 801.0]);
    }
}

#[test]
fn fortran_order_is_transposed() {
    let cloud = read("a.npy", npy("'|u1'", true, "(2, 3)", &[1, 4, 2, 5, 3, 6]));
    assert_eq!(
        *cloud.positions.unwrap(),
        Matrix::new(vec![1f32, 2.0, 3.0, 4.0, 5.0, 6.0], 3)
    );
}

#[test]
fn the_width_or_the_option_decides_the_kind() {
    let row = [1.5, 2.5, 3.5, 0.25, 255.0, 128.0, 0.0, 0.6, 0.0, -0.8];
    assert_eq!(
        *read("a.npy", doubles("(1, 10)", &row)).features.unwrap(),
        Matrix::new(row.to_vec(), 10)
    );
    assert_eq!(
        read_as(Kind::Features, "a.npy", doubles("(3, 3)", &row[..9])).kind(),
        Kind::Features
    );
    assert_eq!(
        read("a.npy", doubles("(0, 3)", &[]))
            .positions
            .unwrap()
            .len(),
        0
    );

    let cloud = read_as(Kind::Cloud, "a.npy", doubles("(1, 10)", &row));
    let names: Vec<_> = cloud
        .attributes
        .iter()
        .map(|attribute| attribute.name.as_str())
        .collect();
    assert_eq!(
        names,
        ["column_3", "red", "green", "blue", "nx", "ny", "nz"]
    );
    assert_eq!(cloud.colours().unwrap().get(0), [255, 128, 0]);

    let edge_index = doubles("(2, 3)", &[0.0, 1.0, 7.0, 1.0, 2.0, 0.0]);
    assert_eq!(
        edges(&read_as(Kind::Graph, "a.npy", edge_index)),
        ["0 1 1", "0 7 1", "1 2 1"]
    );
}

#[test]
fn records_keep_their_fields() {
    let dtype = "[('Y', '|u1'), ('', '|V1'), ('X', '>i2'), ('n', '|i1', (2,)), ('tag', '<U2')]";
    let file = npy(
        dtype,
        false,
        "(2,)",
        b"\x01.\x01\x00\xff\x02\xe9\0\0\0\0\0\0\0\x03.\x00\x04\x05\x06a\0\0\0b\0\0\0",
    );
    let cloud = read("a.npy", &file);
    assert_eq!(
        **cloud.positions.as_ref().unwrap(),
        Matrix::new(vec![256f32, 1.0, 4.0, 3.0], 2)
    );
    assert_eq!(
        *cloud.attribute("n_0").unwrap().values,
        Values::I8(vec![-1, 5])
    );
    assert_eq!(
        *cloud.attribute("tag").unwrap().values,
        Values::Text(vec!["é".into(), "ab".into()])
    );
    crate::io::mutation::survives("a.npy", &file);
}

#[test]
fn faults_name_their_cause() {
    assert_refused(
        "a.npy",
        doubles("(4000000000, 3)", &[0.0; 3]),
        "ends before its array of shape [4000000000, 3]",
    );
    assert_refused(
        "a.npy",
        doubles("(0, 4000000000)", &[]),
        "more than the limit",
    );
    assert_refused("a.npy", doubles("(2, 2, 2)", &[0.0; 8]), "Reshape");
    assert_refused("a.npy", npy("'|O'", false, "(1,)", b"pickle.."), "pickled");
    assert_refused("a.npy", npy("'<c8'", false, "(1,)", &[0; 8]), "'<c8'");
    assert_refused(
        "a.npy",
        npy(&"[".repeat(5000), false, "(1,)", &[]),
        "nested",
    );
}

#[test]
fn integers_that_floats_would_round_are_refused() {
    let file = |values: [i64; 2]| {
        npy(
            "'<i8'",
            false,
            "(1, 2)",
            &values.map(i64::to_le_bytes).concat(),
        )
    };
    assert_refused(
        "a.npy",
        file([1, -1_700_000_000_000_000_001]),
        "would round the integer -1700000000000000001",
    );
    assert_refused(
        "a.csv",
        "x,y\n1,1700000000000000001\n",
        "would round the integer 1700000000000000001",
    );
    assert_eq!(
        read("a.npy", file([1, 1 << 62]))
            .positions
            .unwrap()
            .get(0, 1),
        2f64.powi(62)
    );
}
