//! Rigid motions: fitted to pairs of points, and applied to a whole dataset.

use std::f64::consts::SQRT_2;
use std::fmt;
use std::sync::Arc;

use crate::data::{Attribute, Dataset, Matrix, Provenance, Values, parallel};
use crate::tools::compare::check_overlap;
use crate::tools::normals;
use crate::tools::support::patch::{Vector, distance, dot};
use nalgebra::{Matrix3, Vector3};
use serde::Deserialize;
use serde_json::Value;

/// Pairs whose spread across their line is under about a fiftieth of its length leave the turn
/// around it to chance.
const LEAST_BREADTH: f64 = 4e-4;
/// A 32-bit cloud stays so if it ends within this many of its own diagonals of the origin.
const F32_REACH: f64 = 4.0;

/// A rotation and a translation, as a 4 × 4 matrix by rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RigidTransform(pub [[f64; 4]; 4]);

impl RigidTransform {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self([
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]);

    /// Turns around `from`, and takes that to `to`.
    pub(super) fn new(rotation: Matrix3<f64>, from: Vector3<f64>, to: Vector3<f64>) -> Self {
        let mut matrix = rotation.to_homogeneous();
        matrix
            .fixed_view_mut::<3, 1>(0, 3)
            .copy_from(&(to - rotation * from));
        Self(matrix.transpose().into())
    }

    pub(super) fn rotation(&self) -> Matrix3<f64> {
        Matrix3::from_fn(|row, column| self.0[row][column])
    }

    #[inline]
    /// Rotates a vector.
    pub fn direction(&self, direction: Vector) -> Vector {
        let along = |[x, y, z, _]: [f64; 4]| dot([x, y, z], direction);
        [along(self.0[0]), along(self.0[1]), along(self.0[2])]
    }

    #[inline]
    /// Rotates and translates a position.
    pub fn point(&self, point: Vector) -> Vector {
        let [x, y, z] = self.direction(point);
        [x + self.0[0][3], y + self.0[1][3], z + self.0[2][3]]
    }

    /// From its rows, as the tool's statistics have them.
    #[doc(hidden)]
    pub fn from_json(rows: &Value) -> Option<Self> {
        Deserialize::deserialize(rows).ok().map(Self)
    }

    /// The angle of the rotation.
    pub fn degrees(&self) -> f64 {
        let rotation = self.rotation();
        let twice_sine = (rotation - rotation.transpose()).norm() / SQRT_2;
        twice_sine.atan2(rotation.trace() - 1.0).to_degrees()
    }

    pub(super) fn after(self, first: Self) -> Self {
        Self::new(
            self.rotation() * first.rotation(),
            Vector3::zeros(),
            self.point(first.point([0.0; 3])).into(),
        )
    }

    pub(super) fn inverse(self) -> Self {
        Self::new(
            self.rotation().transpose(),
            self.point([0.0; 3]).into(),
            Vector3::zeros(),
        )
    }

    /// The transform that best takes each pair's first point to its second, by Kabsch's method.
    /// There is none if they lie along a line.
    pub(super) fn fitted(pairs: &[[Vector; 2]]) -> Option<Self> {
        let ends = || pairs.iter().map(|pair| pair.map(Vector3::from));
        let [from, to] = [0, 1]
            .map(|side| ends().map(|pair| pair[side]).sum::<Vector3<f64>>() / pairs.len() as f64);
        let products: Matrix3<f64> = ends()
            .map(|[start, end]| (end - to) * (start - from).transpose())
            .sum();
        if !products.sum().is_finite() {
            return None;
        }
        let factors = products.svd(true, true);
        if factors.singular_values[1] <= LEAST_BREADTH * factors.singular_values[0] {
            return None;
        }
        let (left, right) = factors.u.zip(factors.v_t)?;
        let handedness = Vector3::new(1.0, 1.0, (left * right).determinant().signum());
        let rotation = left * Matrix3::from_diagonal(&handedness) * right;
        Some(Self::new(rotation, from, to))
    }

    /// The mean distance between where this and the `other` take the points.
    pub(super) fn gap(self, other: Self, points: &[Vector]) -> f64 {
        let gap = |&point: &Vector| distance(self.point(point), other.point(point));
        points.iter().map(gap).sum::<f64>() / points.len() as f64
    }
}

/// A line for each row, with every digit: at survey coordinates, the ninth decimal of a rotation is
/// a centimetre.
impl fmt::Display for RigidTransform {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|[a, b, c, d]| {
            writeln!(formatter, "{a:19.16} {b:19.16} {c:19.16} {d:18.8}")
        })
    }
}

/// The scan in the reference's coordinates, with its normals turned and all else as it was. It
/// widens to 64 bits where 32 would round it more than before.
pub fn moved(scan: &Dataset, transform: RigidTransform, reference: &Dataset) -> Dataset {
    let mut moved = scan.clone();
    if let Some(points) = &scan.positions {
        let values = parallel::collect(points.len(), |row| transform.point(points.position(row)));
        let exact = Matrix::new(values.into_flattened(), 3);
        let stays_f32 = matches!(**points, Matrix::F32(_))
            && exact.bounds().is_some_and(|bounds| {
                bounds
                    .min
                    .iter()
                    .chain(&bounds.max)
                    .all(|end| end.abs() <= F32_REACH * bounds.diagonal())
            });
        moved.positions = Some(
            if stays_f32 {
                Matrix::F32(exact.to_rows())
            } else {
                exact
            }
            .into(),
        );
    }
    for columns in moved
        .tables
        .iter_mut()
        .map(|table| &mut table.columns)
        .chain([&mut moved.attributes])
    {
        turn_normals(columns, transform);
    }
    let [before, after] =
        [scan, &moved].map(|cloud| cloud.positions.as_ref().and_then(|points| points.bounds()));
    let has_left = before
        .zip(after)
        .is_some_and(|(before, after)| check_overlap(before, after).is_err());
    adopt_coordinate_system(&mut moved.provenance, &reference.provenance, has_left);
    moved
}

fn turn_normals(attributes: &mut [Attribute], transform: RigidTransform) {
    for places in normals::places(attributes) {
        let before = places.map(|place| Arc::clone(&attributes[place].values));
        for (axis, place) in places.into_iter().enumerate() {
            let count = before[axis].len();
            let turned =
                |row| transform.direction(before.each_ref().map(|part| part.number(row)))[axis];
            attributes[place].values = Arc::new(match *before[axis] {
                Values::F64(_) => parallel::collect(count, turned).into(),
                _ => parallel::collect(count, |row| turned(row) as f32).into(),
            });
        }
    }
}

/// Where the reference names no system, the scan's own holds unless the scan `has_left` its place.
fn adopt_coordinate_system(own: &mut Provenance, reference: &Provenance, has_left: bool) {
    match reference.crs() {
        Some(mut crs) => {
            // WKT lets a scan keep a point format that GeoTIFF keys would rule out.
            own.crs().iter().for_each(|own| crs.borrow_wkt(own));
            own.set_crs(Some(&crs));
        }
        None if has_left => own.set_crs(None),
        None => {}
    }
}
