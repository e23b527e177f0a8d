//! KITTI's Velodyne scans: no header, and four little-endian floats a point.

use super::binary::{Packed, Scalar};
use super::points::{self, Column, Content};
use super::{Fault, Source};
use crate::data::{Dataset, parallel};

const FIELDS: [&str; 4] = ["x", "y", "z", "intensity"];
const STRIDE: usize = 16;

pub fn read(source: &Source) -> Result<Dataset, Fault> {
    let bytes = source.bytes();
    let refuse =
        |cause| Fault::invalid(format!("a .bin file must be a KITTI scan of x, y, z and intensity, but {cause}"));
    if !bytes.len().is_multiple_of(STRIDE) {
        return Err(refuse(format!("its {} bytes do not make points of {STRIDE}", bytes.len())));
    }
    let len = bytes.len() / STRIDE;
    points::check_row_count(len)?;
    // Many programs call their files .bin. In other layouts, coordinates or arbitrary bits land in the fourth place.
    let intensity = |row| Scalar::F32.read(&bytes[row * STRIDE + 12..], false);
    if let Some(row) = parallel::position(len, |row| intensity(row) < 0.0 || intensity(row) > 65_535.0) {
        return Err(refuse(format!("point {row} would have an intensity of {:e}", intensity(row) as f32)));
    }
    let first = Packed { bytes, len, stride: STRIDE, scalar: Scalar::F32, big_endian: false };
    let column = |(index, name): (usize, &str)| Column {
        name: name.to_owned(),
        content: Content::Packed(first.shifted(index * 4)),
    };
    points::cloud(FIELDS.into_iter().enumerate().map(column).collect(), &[0, 1, 2], source.progress)
}
