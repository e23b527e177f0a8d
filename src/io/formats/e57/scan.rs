//! One scan's records as positions and columns. Scans may differ in their fields, so the columns
//! are those of all.

use e57::RecordDataType::{self, Double, Integer, ScaledInteger, Single};
use e57::RecordName::{self, *};
use e57::{PointCloud, Record, RecordValue};
use nalgebra::{Isometry3, Point3, Quaternion, Translation3, UnitQuaternion};

use super::Reader;
use crate::data::{Progress, Values, parallel};
use crate::io::ErrorKind;
use crate::io::error::quoted;
use crate::io::shared::binary::Scalar;
use crate::with_numbers;

const MAX_FIELDS: usize = 256;
const CARTESIAN: [RecordName; 4] = [CartesianX, CartesianY, CartesianZ, CartesianInvalidState];
const SPHERICAL: [RecordName; 4] = [
    SphericalRange,
    SphericalAzimuth,
    SphericalElevation,
    SphericalInvalidState,
];

/// The bits that a value takes in the file.
pub fn bits(kind: &RecordDataType) -> u64 {
    match *kind {
        Single { .. } => 32,
        Double { .. } => 64,
        Integer { min, max } | ScaledInteger { min, max, .. } => {
            (64 - max.abs_diff(min).leading_zeros()).into()
        }
    }
}

pub fn pose(scan: &PointCloud) -> Isometry3<f64> {
    scan.transform
        .as_ref()
        .map_or_else(Isometry3::identity, |pose| {
            let turn = &pose.rotation;
            let shift = &pose.translation;
            // Some writers leave all four numbers at zero for no rotation.
            let turn =
                UnitQuaternion::try_new(Quaternion::new(turn.w, turn.x, turn.y, turn.z), 0.0);
            Isometry3::from_parts(
                Translation3::new(shift.x, shift.y, shift.z),
                turn.unwrap_or_default(),
            )
        })
}

/// Where a scan's records have their coordinates.
struct Geometry {
    axes: [usize; 3],
    invalid: Option<usize>,
    is_spherical: bool,
    pose: Isometry3<f64>,
}

impl Geometry {
    fn of(scan: &PointCloud) -> Result<Self, ErrorKind> {
        let pose = pose(scan);
        let with = |names: [RecordName; 4], is_spherical| {
            let [a, b, c, invalid] =
                names.map(|name| scan.prototype.iter().position(|field| field.name == name));
            Some(Self {
                axes: [a?, b?, c?],
                invalid,
                is_spherical,
                pose,
            })
        };
        let found = with(CARTESIAN, false).or_else(|| with(SPHERICAL, true));
        found.ok_or_else(|| {
            ErrorKind::invalid("a scan has neither Cartesian nor spherical coordinates")
        })
    }

    fn position(&self, number: impl Fn(usize) -> f64) -> [f64; 3] {
        if self.invalid.is_some_and(|field| number(field) != 0.0) {
            return [f64::NAN; 3];
        }
        let mut local = self.axes.map(number);
        if self.is_spherical {
            let [range, azimuth, elevation] = local;
            let level = range * elevation.cos();
            local = [
                level * azimuth.cos(),
                level * azimuth.sin(),
                range * elevation.sin(),
            ];
        }
        (self.pose * Point3::from(local)).into()
    }
}

/// Each field that is not a coordinate, with the narrowest type that holds it in every scan.
pub struct Columns(Vec<(RecordName, Scalar)>);

impl Columns {
    pub fn of(scans: &[PointCloud], progress: &Progress) -> Result<Self, ErrorKind> {
        let mut found: Vec<(&RecordName, Vec<&RecordDataType>)> = Vec::new();
        let filled = || scans.iter().filter(|scan| scan.records > 0);
        for scan in filled() {
            let axes = Geometry::of(scan)?.axes;
            for (_, field) in scan
                .prototype
                .iter()
                .enumerate()
                .filter(|(index, _)| !axes.contains(index))
            {
                match found.iter_mut().find(|(name, _)| **name == field.name) {
                    Some((_, kinds)) => kinds.push(&field.data_type),
                    None => found.push((&field.name, vec![&field.data_type])),
                }
                if found.len().max(scan.prototype.len()) > MAX_FIELDS {
                    return Err(ErrorKind::invalid(format!(
                        "the scans have more fields than the limit of {MAX_FIELDS}"
                    )));
                }
            }
        }
        for (name, _) in found
            .iter()
            .filter(|(_, kinds)| kinds.len() < filled().count())
        {
            progress.note(format!(
                "Some scans have no {}. It is 0 there, or NaN for floats.",
                quoted(&name_of(name))
            ));
        }
        Ok(Self(
            found
                .into_iter()
                .map(|(name, kinds)| (name.clone(), narrowest(&kinds)))
                .collect(),
        ))
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(name, _)| name_of(name))
    }
}

fn narrowest(kinds: &[&RecordDataType]) -> Scalar {
    let widen = |(low, high): (i64, i64), kind: &&RecordDataType| match **kind {
        Integer { min, max } => Some((low.min(min), high.max(max))),
        _ => None,
    };
    match kinds.iter().try_fold((0, 0), widen) {
        Some((0, ..=0xff)) => Scalar::U8,
        Some((0, ..=0xffff)) => Scalar::U16,
        Some((-0x8000.., ..=0x7fff)) => Scalar::I16,
        Some((0, ..=0xffff_ffff)) => Scalar::U32,
        Some((-0x8000_0000.., ..=0x7fff_ffff)) => Scalar::I32,
        Some(_) => Scalar::I64,
        None if kinds.iter().all(|kind| matches!(kind, Single { .. })) => Scalar::F32,
        None => Scalar::F64,
    }
}

/// The standard's name in snake case, or the one that other formats use.
fn name_of(field: &RecordName) -> String {
    match field {
        Unknown { name, .. } => name
            .strip_prefix("normal")
            .filter(|axis| ["X", "Y", "Z"].contains(axis))
            .map_or_else(|| name.clone(), |axis| format!("n{}", axis.to_lowercase())),
        standard => {
            let snake = |c: char| {
                c.is_uppercase()
                    .then_some('_')
                    .into_iter()
                    .chain([c.to_ascii_lowercase()])
            };
            let name: String = format!("{standard:?}")
                .chars()
                .flat_map(snake)
                .skip(1)
                .collect();
            name.trim_start_matches("color_").to_owned()
        }
    }
}

/// The rows of some scans.
pub struct Part {
    pub positions: Vec<f64>,
    pub columns: Vec<Values>,
}

impl Part {
    pub fn new(columns: &Columns) -> Self {
        Self {
            positions: Vec::new(),
            columns: columns
                .0
                .iter()
                .map(|(_, scalar)| scalar.no_values())
                .collect(),
        }
    }

    #[allow(clippy::unnecessary_cast, reason = "one expression serves every type")]
    pub fn read(
        &mut self,
        reader: &mut Reader,
        scan: &PointCloud,
        columns: &Columns,
        progress: &Progress,
    ) -> Result<(), ErrorKind> {
        if scan.records == 0 {
            return Ok(());
        }
        let geometry = Geometry::of(scan)?;
        let place = |name: &RecordName| {
            scan.prototype
                .iter()
                .position(|field: &Record| field.name == *name)
        };
        let places: Vec<_> = columns.0.iter().map(|(name, _)| place(name)).collect();
        let mut records = reader.pointcloud_raw(scan)?;
        for block in parallel::blocks(scan.records as usize, parallel::BLOCK) {
            for record in records.by_ref().take(block.len()) {
                let record = record?;
                let number = |field: usize| {
                    record[field]
                        .to_f64(&scan.prototype[field].data_type)
                        .unwrap_or(f64::NAN)
                };
                self.positions.extend(geometry.position(number));
                for (column, place) in self.columns.iter_mut().zip(&places) {
                    with_numbers!(column,
                        numbers => numbers.push(match place.map(|field| &record[field]) {
                            Some(&RecordValue::Integer(whole)) => whole as _,
                            _ => place.map_or(f64::NAN, number) as _,
                        }),
                        _ => {},
                    );
                }
            }
            progress.advance(block.len() as u64)?;
        }
        Ok(())
    }

    pub fn append(mut self, other: Self) -> Self {
        self.positions.extend(other.positions);
        for (column, other) in self.columns.iter_mut().zip(&other.columns) {
            column.extend_numbers(other);
        }
        self
    }
}
