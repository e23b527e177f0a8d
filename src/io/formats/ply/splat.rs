//! Gaussian splats as PlayCanvas and SuperSplat compress them, unpacked into the properties of a
//! plain splat file.
//!
//! Each 256 splats share a row of the `chunk` element, which gives the ranges that their few bits
//! span.

use crate::data::{Table, Values, parallel};
use crate::io::ErrorKind;
use crate::io::shared::binary::{Packed, Scalar};
use crate::io::shared::points::{Column, Content};

const CHUNK: usize = 256;
const PACKED: [&str; 4] = [
    "packed_position",
    "packed_color",
    "packed_scale",
    "packed_rotation",
];
/// The shift and the width of each field of a word.
const VECTOR_FIELDS: [(u32, u32); 3] = [(21, 11), (11, 10), (0, 11)];
const COLOUR_FIELDS: [(u32, u32); 4] = [(24, 8), (16, 8), (8, 8), (0, 8)];
const ROTATION_FIELDS: [(u32, u32); 3] = [(20, 10), (10, 10), (0, 10)];
/// The spherical harmonic of degree 0.
const HARMONIC_0: f64 = 0.282_094_791_773_878_14;

pub fn is_compressed(columns: &[Column]) -> bool {
    let has = |name: &str| columns.iter().any(|column| column.name == name);
    has(PACKED[0]) && !has("x")
}

/// The vertices' columns. The tables that went into them are removed.
pub fn unpack<'a>(
    columns: Vec<Column<'a>>,
    tables: &mut Vec<Table>,
) -> Result<Vec<Column<'a>>, ErrorKind> {
    let words = |name: &str| {
        let numbers = columns
            .iter()
            .find(|column| column.name == name)
            .and_then(Column::numbers);
        let words = numbers.filter(|numbers| numbers.scalar == Scalar::U32);
        words.ok_or_else(|| {
            ErrorKind::invalid(format!("compressed splats need the property uint {name}"))
        })
    };
    let [positions, colours, scales, rotations] = PACKED.map(words);
    let positions = positions?;
    let colours = colours?;
    let scales = scales?;
    let rotations = rotations?;
    let len = positions.len;
    let mut take = |name: &str, fits: &dyn Fn(usize) -> bool| {
        let place = tables
            .iter()
            .position(|table| table.name == name && fits(table.len))?;
        Some(tables.remove(place))
    };
    let chunks = take("chunk", &|chunks| chunks >= len.div_ceil(CHUNK)).ok_or_else(|| {
        ErrorKind::invalid(format!(
            "compressed splats need a chunk for every {CHUNK} vertices"
        ))
    })?;
    let range = |of: &str| {
        let bound = |end: &str| {
            chunks
                .columns
                .iter()
                .find(|column| column.name == format!("{end}_{of}"))
        };
        Some([&*bound("min")?.values, &*bound("max")?.values])
    };
    let required = |of: &str| {
        range(of).ok_or_else(|| ErrorKind::invalid(format!("the chunks lack min_{of} or max_{of}")))
    };

    let mut unpacked = Vec::new();
    let mut add = |name: String, value: &(dyn Fn(usize) -> f64 + Sync)| {
        unpacked.push(Column {
            name,
            content: Content::Decoded(parallel::collect(len, |row| value(row) as f32).into()),
        });
    };
    for (axis, field) in ["x", "y", "z"].into_iter().zip(VECTOR_FIELDS) {
        let range = required(axis)?;
        add(axis.to_owned(), &|row| {
            within(range, row, fraction(positions, row, field))
        });
    }
    for (index, channel) in ["r", "g", "b"].into_iter().enumerate() {
        // Early files have no ranges of colour.
        let range = range(channel);
        add(format!("f_dc_{index}"), &|row| {
            let fraction = fraction(colours, row, COLOUR_FIELDS[index]);
            (range.map_or(fraction, |range| within(range, row, fraction)) - 0.5) / HARMONIC_0
        });
    }
    for harmonic in take("sh", &|rows| rows == len)
        .iter()
        .flat_map(|table| &table.columns)
    {
        add(harmonic.name.clone(), &|row| {
            coefficient(harmonic.values.number(row))
        });
    }
    add("opacity".to_owned(), &|row| {
        // Plain files hold the logit, which must stay finite where a splat is wholly opaque or
        // clear.
        let alpha = fraction(colours, row, COLOUR_FIELDS[3]).clamp(1e-6, 1.0 - 1e-6);
        (alpha / (1.0 - alpha)).ln()
    });
    for (index, axis) in ["scale_x", "scale_y", "scale_z"].into_iter().enumerate() {
        let range = required(axis)?;
        add(format!("scale_{index}"), &|row| {
            within(range, row, fraction(scales, row, VECTOR_FIELDS[index]))
        });
    }
    for index in 0..4 {
        add(format!("rot_{index}"), &|row| {
            quaternion(rotations, row, index)
        });
    }
    unpacked.extend(
        columns
            .into_iter()
            .filter(|column| !PACKED.contains(&column.name.as_str())),
    );
    Ok(unpacked)
}

/// A field of a row's word, from 0 to 1.
fn fraction(words: Packed, row: usize, (shift, width): (u32, u32)) -> f64 {
    let largest = (1 << width) - 1;
    f64::from((words.get(row) as u32 >> shift) & largest) / f64::from(largest)
}

fn within([low, high]: [&Values; 2], row: usize, fraction: f64) -> f64 {
    low.number(row / CHUNK) * (1.0 - fraction) + high.number(row / CHUNK) * fraction
}

/// A byte is one of 256 steps from −4 to 4. The first and the last stand for the ends themselves.
fn coefficient(byte: f64) -> f64 {
    match byte {
        0.0 => -4.0,
        255.0 => 4.0,
        _ => (byte + 0.5) / 32.0 - 4.0,
    }
}

/// One component. The largest is not stored, but follows from the unit length, and the top two bits
/// give its place.
fn quaternion(words: Packed, row: usize, component: usize) -> f64 {
    let stored =
        ROTATION_FIELDS.map(|field| (fraction(words, row, field) - 0.5) * std::f64::consts::SQRT_2);
    let largest = (words.get(row) as u32 >> 30) as usize;
    if component == largest {
        (1.0 - stored.iter().map(|part| part * part).sum::<f64>())
            .max(0.0)
            .sqrt()
    } else {
        stored[component - usize::from(component > largest)]
    }
}
