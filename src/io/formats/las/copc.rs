//! The octree of a COPC file, each of whose nodes is one LAZ chunk.

use std::collections::HashMap;

use super::{bytes_at, header};
use crate::data::{Bounds, LasHeader};

const INFO: header::Key = ("copc", 1);
const HIERARCHY: header::Key = ("copc", 1000);
/// A level and three cells, the chunk's place and size, and its number of points.
const ENTRY: usize = 32;

/// The cube of each node that has points, grown by `margin`, by the place of its chunk in the file.
pub fn nodes(metadata: &LasHeader, margin: [f64; 3]) -> Option<HashMap<u64, Bounds>> {
    let info = header::find(metadata, INFO)?;
    let float = |place: usize| bytes_at(info, 8 * place).map(f64::from_le_bytes);
    let (centre, half) = ([float(0)?, float(1)?, float(2)?], float(3)?);
    let node = |entry: &[u8]| {
        let integer = |place: usize| bytes_at(entry, 4 * place).map(i32::from_le_bytes);
        integer(7).filter(|&points| points > 0)?;
        let side = 2.0 * half / 2_f64.powi(integer(0)?);
        let cell = [integer(1)?, integer(2)?, integer(3)?].map(f64::from);
        let low = |axis: usize| centre[axis] - half + cell[axis] * side;
        let cube = Bounds {
            min: [0, 1, 2].map(|axis| low(axis) - margin[axis]),
            max: [0, 1, 2].map(|axis| low(axis) + side + margin[axis]),
        };
        Some((u64::from_le_bytes(bytes_at(entry, 16)?), cube))
    };
    let entries = header::find(metadata, HIERARCHY)?.chunks_exact(ENTRY);
    Some(entries.filter_map(node).collect())
}
