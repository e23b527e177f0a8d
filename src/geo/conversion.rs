//! Takes a cloud from one system to another on the same datum.

use std::sync::Arc;

use nalgebra::{Matrix3, Vector3};

use super::projection::Projection;
use super::system::Axes;
use super::{Error, System};
use crate::data::{Attribute, Dataset, Matrix, Values, normal_places, parallel, spread_rows};

/// Points on which a conversion is tried.
const SAMPLE: usize = 256;
/// A point must come back from its projection to within this many radians, which is 6 cm.
const ROUND_TRIP: f64 = 1e-8;
/// Steps for LAS, of a millimetre or less.
const LENGTH_STEP: f64 = 1e-3;
const DEGREE_STEP: f64 = 1e-9;

/// The way from one system to another.
#[derive(Clone)]
pub struct Conversion {
    from: Arc<System>,
    to: Arc<System>,
    method: Method,
}

#[derive(Clone)]
enum Method {
    Scale([f64; 3]),
    Project(Arc<Projection>, Arc<Projection>),
}

fn height_scale(from: &System, to: &System) -> f64 {
    let scale = from.heights.unit.metres() / to.heights.unit.metres();
    if from.heights.is_depth == to.heights.is_depth {
        scale
    } else {
        -scale
    }
}

impl Conversion {
    /// Fails if the datums differ, or a projection is not known. A local system has no place on the
    /// Earth, so only its units are converted.
    pub fn new(from: &System, to: &System) -> Result<Self, Error> {
        if !from.is_local() && !to.is_local() {
            from.datum.check_is(&to.datum)?;
            if let (Some(own), Some(wanted)) = (&from.heights.datum, &to.heights.datum) {
                own.check_is(wanted)?;
            }
        }
        Self::restore(from, to)
    }

    /// As [`Self::new`], for two systems whose datums were compared before.
    #[doc(hidden)]
    pub fn restore(from: &System, to: &System) -> Result<Self, Error> {
        let is_local = from.is_local() || to.is_local();
        let height = height_scale(from, to);
        let method = match from.unit().zip(to.unit()) {
            Some((own, wanted)) if is_local => {
                let plane = own.metres() / wanted.metres();
                Method::Scale([plane, plane, height])
            }
            _ if from.has_plane_of(to) => Method::Scale([1.0, 1.0, height]),
            _ => Method::Project(Projection::of(from)?.into(), Projection::of(to)?.into()),
        };
        Ok(Self {
            from: from.clone().into(),
            to: to.clone().into(),
            method,
        })
    }

    /// The system that it starts from.
    pub fn from(&self) -> &System {
        &self.from
    }

    /// The system that it leads to.
    pub fn to(&self) -> &System {
        &self.to
    }

    /// Whether it leaves every coordinate as it is.
    pub fn is_identity(&self) -> bool {
        matches!(self.method, Method::Scale([1.0, 1.0, 1.0]))
    }

    /// Whether it does more than change units.
    pub fn projects(&self) -> bool {
        matches!(self.method, Method::Project(..))
    }

    /// What heights are multiplied by. There is none to or from geocentric axes, where z is not up.
    pub fn height_scale(&self) -> Option<f64> {
        let is_upright = |system: &System| !matches!(system.axes, Axes::Geocentric(_));
        (is_upright(&self.from) && is_upright(&self.to)).then(|| height_scale(&self.from, &self.to))
    }

    /// The way back.
    pub fn inverse(&self) -> Self {
        Self {
            from: Arc::clone(&self.to),
            to: Arc::clone(&self.from),
            method: match self.method.clone() {
                Method::Scale(factors) => Method::Scale(factors.map(f64::recip)),
                Method::Project(from, to) => Method::Project(to, from),
            },
        }
    }

    /// NaN where either system has no such point.
    pub fn point(&self, point: [f64; 3]) -> [f64; 3] {
        match &self.method {
            Method::Scale(factors) => [0, 1, 2].map(|axis| point[axis] * factors[axis]),
            Method::Project(from, to) => from
                .place(point)
                .and_then(|place| to.point(place))
                .unwrap_or([f64::NAN; 3]),
        }
    }

    /// In 64 bits, unless nothing changes. Geocentric positions always have three columns.
    pub fn positions(&self, positions: &Arc<Matrix>) -> Arc<Matrix> {
        if self.is_identity() {
            return Arc::clone(positions);
        }
        let point = |row| self.point(positions.position(row));
        let rows = positions.len();
        Arc::new(
            if positions.dim() == 3 || matches!(self.to.axes, Axes::Geocentric(_)) {
                Matrix::new(parallel::collect(rows, point).into_flattened(), 3)
            } else {
                let flat = parallel::collect(rows, |row| {
                    let [x, y, _] = point(row);
                    [x, y]
                });
                Matrix::new(flat.into_flattened(), 2)
            },
        )
    }

    /// The cloud with its positions converted and its normals turned. It still names the system
    /// that it named.
    pub fn apply(&self, cloud: &Dataset) -> Dataset {
        let mut converted = cloud.clone();
        if let Some(positions) = &cloud.positions {
            converted.positions = Some(self.positions(positions));
            self.adapt(&mut converted, positions);
        }
        converted
    }

    /// As [`Self::apply`], for all but the positions, which were `own`.
    #[doc(hidden)]
    pub fn adapt(&self, cloud: &mut Dataset, own: &Matrix) {
        self.turn_normals(&mut cloud.attributes, own);
        if self.from.unit().is_some() != self.to.unit().is_some() {
            self.suit_las_steps(cloud);
        }
    }

    /// Normals are true directions whatever the units, but north and up differ between systems.
    /// `positions` are in the system that it starts from.
    pub fn turn_normals(&self, attributes: &mut [Attribute], positions: &Matrix) {
        let Method::Project(from, to) = &self.method else {
            return;
        };
        let turn = |row: usize| {
            let place = from.place(positions.position(row))?;
            Some(to.directions(place)? * from.directions(place)?.transpose())
        };
        for places in normal_places(attributes) {
            let turned: Vec<[f64; 3]> = parallel::collect(positions.len(), |row| {
                let normal = Vector3::from(places.map(|at| attributes[at].values.number(row)));
                (turn(row).unwrap_or_else(Matrix3::identity) * normal).into()
            });
            for (axis, place) in places.into_iter().enumerate() {
                let parts = turned.iter().map(|normal| normal[axis]);
                attributes[place].values = Arc::new(match *attributes[place].values {
                    Values::F64(_) => Vec::from_iter(parts).into(),
                    _ => Vec::from_iter(parts.map(|part| part as f32)).into(),
                });
            }
        }
    }

    /// Tries some of the points. Far from its area, a projection gives numbers that mean nothing,
    /// and well before that its scale is off by more than `distortion`.
    pub(super) fn check(&self, positions: &Matrix, distortion: f64) -> Result<(), Error> {
        let Method::Project(from, to) = &self.method else {
            return Ok(());
        };
        let rows = spread_rows(positions.len(), SAMPLE);
        let is_sound = |place: [f64; 3]| {
            let back = to.place(to.point(place)?)?;
            let across = ((back[0] - place[0]) / 2.0).sin() * place[1].cos();
            let is_back = across.hypot(back[1] - place[1]) < ROUND_TRIP;
            Some(is_back && (to.scale(place)? - 1.0).abs() <= distortion)
        };
        let mut places = rows.filter_map(|row| from.place(positions.position(row)));
        if places.all(|place| is_sound(place) == Some(true)) {
            Ok(())
        } else {
            Err(Error::Outside(self.to.name().to_owned()))
        }
    }

    fn suit_las_steps(&self, cloud: &mut Dataset) {
        let step = |axis: usize, own: f64| match (self.from.unit(), self.to.unit()) {
            (_, None) if axis < 2 => DEGREE_STEP,
            (None, _) if axis < 2 => LENGTH_STEP,
            _ => own.min(LENGTH_STEP),
        };
        if let Some(las) = &mut cloud.provenance.las {
            Arc::make_mut(las).change_scales(step);
        }
    }
}

/// The cloud in another system. Its heights stay as it declares them, unless that system has its
/// own.
pub fn reproject(cloud: &Dataset, to: &System) -> Result<Dataset, Error> {
    let from = System::of(cloud)?.ok_or(Error::Undeclared)?;
    convert(cloud, &from, &to.clone().or_heights_of(&from))
}

/// The cloud in just that system, heights included.
pub(super) fn convert(cloud: &Dataset, from: &System, to: &System) -> Result<Dataset, Error> {
    let positions = cloud.positions.as_ref().ok_or(Error::Undeclared)?;
    let local = [from, to].into_iter().find(|system| system.is_local());
    if let Some(local) = local.filter(|_| from.horizontal.name() != to.horizontal.name()) {
        return Err(Error::NoProjection(local.to_string()));
    }
    let conversion = Conversion::new(from, to)?;
    conversion.check(positions, f64::INFINITY)?;
    let mut converted = conversion.apply(cloud);
    if converted.positions.as_ref().map(|it| it.finite_rows()) != Some(positions.finite_rows()) {
        return Err(Error::Outside(from.to_string()));
    }
    if !conversion.is_identity() {
        conversion.suit_las_steps(&mut converted);
    }
    converted.provenance.set_crs(Some(&to.to_crs()));
    Ok(converted)
}
