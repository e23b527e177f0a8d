//! Chooses the frame in which clouds are measured: one system, with one unit along every axis.

use nalgebra::Vector3;

use super::projection::{Projection, up_at};
use super::system::Axes;
use super::{Conversion, Error, LengthUnit, System};
use crate::data::{Attribute, Dataset, Matrix, Progress, parallel, spread_rows};

/// Points from which a cloud's middle is found.
#[doc(hidden)]
pub const FRAMING_ROWS: usize = 1024;
/// In radians, about 290 km. This far from its meridian, transverse Mercator is 0.1% too large.
const REACH: f64 = 0.045;
/// How far a frame's scale may be from true, at a cloud that is projected into it.
const DISTORTION: f64 = 0.05;

/// A cloud as searches and tools should see it.
#[derive(Clone, Default)]
pub struct Measured {
    /// With its positions and normals in the frame.
    pub dataset: Dataset,
    /// From the cloud's own system into the frame, if its system is known.
    pub conversion: Option<Conversion>,
}

impl Measured {
    /// The unit of lengths, if it is known.
    pub fn unit(&self) -> Option<LengthUnit> {
        self.conversion.as_ref()?.to().unit()
    }

    /// As [`Conversion::height_scale`].
    pub fn height_scale(&self) -> Option<f64> {
        self.conversion
            .as_ref()
            .map_or(Some(1.0), Conversion::height_scale)
    }

    /// Whether the frame lies about this scan, so that another scan would get another.
    #[doc(hidden)]
    pub fn has_own_frame(&self, reference: Option<&Self>) -> bool {
        let is_alone = reference.is_none_or(|it| it.conversion.is_none());
        is_alone && self.conversion.as_ref().is_some_and(Conversion::projects)
    }

    /// Turns any normals among a tool's results from the frame into the cloud's own system.
    pub fn turn_back(&self, results: &mut [Attribute]) {
        if let Some((conversion, positions)) = self
            .conversion
            .as_ref()
            .zip(self.dataset.positions.as_ref())
        {
            conversion.inverse().turn_normals(results, positions);
        }
    }
}

/// [`measure`], or one like it.
#[doc(hidden)]
pub type Framing = fn(&[(&str, &Dataset)], &Progress) -> Result<Vec<Measured>, (usize, Error)>;

/// Brings named clouds into the frame of the first that has a system, and notes what that changed.
/// A cloud whose system is not known stays as it is. An error comes with its cloud's number.
pub fn measure(
    clouds: &[(&str, &Dataset)],
    progress: &Progress,
) -> Result<Vec<Measured>, (usize, Error)> {
    let own = Vec::from_iter(
        clouds
            .iter()
            .map(|(name, cloud)| Conversion::into_own_frame(name, cloud, progress)),
    );
    let first = (0..clouds.len())
        .filter_map(|number| Some((own[number].as_ref()?, clouds[number].1)))
        .min_by_key(|(conversion, _)| conversion.from().is_local());
    let into = |first: &Conversion, known: &Dataset| {
        let each = clouds.iter().zip(&own).enumerate();
        each.map(|(number, ((_, cloud), own))| {
            let joined = first.join(known, cloud, own.as_ref());
            joined.map_err(|error| (number, error))
        })
        .collect::<Result<Vec<_>, _>>()
    };
    let conversions = match first {
        None => own.clone(),
        Some((first, known)) => into(first, known).or_else(|error| {
            // A frame that was only chosen for the first cloud can give way to one that holds all.
            let is_outside = first.projects() && matches!(error.1, Error::Outside(_));
            let whole = first.from().geocentric().filter(|_| is_outside);
            match whole.and_then(|whole| Conversion::new(first.from(), &whole).ok()) {
                Some(first) => into(&first, known),
                None => Err(error),
            }
        })?,
    };
    let measured = |(&(name, cloud), conversion): (&(&str, &Dataset), Option<Conversion>)| {
        let mut dataset = cloud.clone();
        if let Some(conversion) = &conversion {
            dataset = conversion.apply(cloud);
            conversion.note(name, cloud, dataset.positions.as_deref(), progress);
        } else if let Some((first, _)) = first.filter(|(first, _)| !first.is_identity()) {
            let unit = first.to().horizontal_unit();
            progress.note(format!(
                "{name} has no known system, and is taken to be in {unit}."
            ));
        }
        Measured {
            dataset,
            conversion,
        }
    };
    Ok(clouds.iter().zip(conversions).map(measured).collect())
}

/// As [`measure`], for a scan and its reference. A scan in degrees takes the reference's frame, so
/// that a transform which was found for one scan suits another.
#[doc(hidden)]
pub fn measure_to_align(
    clouds: &[(&str, &Dataset)],
    progress: &Progress,
) -> Result<Vec<Measured>, (usize, Error)> {
    let projects = |(name, cloud)| {
        Conversion::into_own_frame(name, cloud, &Progress::default())
            .is_some_and(|it| it.projects())
    };
    match *clouds {
        [scan, reference] if projects(scan) => match measure(&[reference, scan], progress) {
            Ok(both) => Ok(both.into_iter().rev().collect()),
            Err((number, error)) => Err((1 - number, error)),
        },
        _ => measure(clouds, progress),
    }
}

/// Takes a scan that was aligned in a frame into the system that it names now: the reference's, or
/// its own. Gives the way back into the frame too.
pub fn out_of_frame(
    moved: Dataset,
    scan: &Measured,
    reference: &Measured,
) -> (Dataset, Option<Conversion>) {
    let (scan, reference) = (scan.conversion.as_ref(), reference.conversion.as_ref());
    let named = System::of(&moved).ok().flatten();
    match reference.or(scan.filter(|scan| Some(scan.from()) == named.as_ref())) {
        Some(conversion) => (conversion.inverse().apply(&moved), Some(conversion.clone())),
        None => (moved, None),
    }
}

impl Conversion {
    /// The way into the frame that suits a cloud by itself. There is none if it names no system, or
    /// one that cannot be used, which is noted.
    pub fn into_own_frame(name: &str, cloud: &Dataset, progress: &Progress) -> Option<Self> {
        let make = || match System::of(cloud)?.zip(cloud.positions.as_ref()) {
            Some((system, positions)) => Self::new(&system, &system.frame(positions)?).map(Some),
            None => Ok(None),
        };
        make().unwrap_or_else(|error| {
            progress.note(format!(
                "{name}: {error}. Its coordinates are taken as they are."
            ));
            None
        })
    }

    /// The way for another cloud into the frame that this one takes `known` to. `own` leads into
    /// that cloud's own frame. One that has no system is taken to share that of `known` if its
    /// coordinates lie among those, and otherwise to be in the frame already.
    pub fn join(
        &self,
        known: &Dataset,
        cloud: &Dataset,
        own: Option<&Self>,
    ) -> Result<Option<Self>, Error> {
        let Some((own, positions)) = own.zip(cloud.positions.as_ref()) else {
            let is_shared = !self.is_identity() && lies_among(cloud, known);
            return Ok(is_shared.then(|| self.clone()));
        };
        let joined = Self::new(own.from(), self.to())?;
        joined.check(positions, DISTORTION)?;
        Ok(Some(joined))
    }

    /// Tells the user how a cloud is measured, unless that is just as its file has it.
    #[doc(hidden)]
    pub fn note(
        &self,
        name: &str,
        cloud: &Dataset,
        converted: Option<&Matrix>,
        progress: &Progress,
    ) {
        let (from, to) = (self.from(), self.to());
        let (unit, frame) = (to.horizontal_unit(), to.name());
        if System::of(cloud).ok().flatten().is_none() {
            progress.note(format!(
                "{name} is taken to be in {from}, since it lies among such points."
            ));
        } else if from.is_local() && from.horizontal != to.horizontal {
            progress.note(format!(
                "{name} is in {from}, which has no known place in {frame}. It is measured in {unit} where it lies."
            ));
        } else if self.projects() {
            progress.note(format!(
                "{name} is in {from}, and is measured in {frame}, in {unit}."
            ));
        } else if !self.is_identity() {
            let own = from.height_unit();
            progress.note(format!(
                "{name} has heights in {own}. All lengths are in {unit}."
            ));
        }
        if let Some((own, converted)) = cloud.positions.as_ref().zip(converted)
            && self.projects()
            && let lost @ 1.. = own.finite_rows().saturating_sub(converted.finite_rows())
        {
            progress.note(format!(
                "{name}: left out {lost} of its points, which lie outside {from}."
            ));
        }
    }
}

impl System {
    pub(super) fn is_local(&self) -> bool {
        matches!(self.axes, Axes::Local(_))
    }

    /// The system itself, with heights in its horizontal unit. Angles get a projection about the
    /// points' middle, or geocentric axes if they spread too far for one.
    fn frame(&self, positions: &Matrix) -> Result<Self, Error> {
        if let Some(unit) = self.unit().filter(|_| self.has_true_lengths()) {
            return Ok(self.clone().with_height_unit(unit));
        }
        let projection = Projection::of(self)?;
        let up = |row: usize| {
            let [longitude, latitude, _] = projection.place(positions.position(row))?;
            Some(up_at(longitude, latitude))
        };
        let is_finite = |&row: &usize| positions.position(row).iter().all(|it| it.is_finite());
        let rows = Vec::from_iter(spread_rows(positions.len(), FRAMING_ROWS).filter(is_finite));
        let sample = Vec::from_iter(rows.iter().filter_map(|&row| up(row)));
        if 2 * sample.len() < rows.len() {
            return Err(Error::Outside(self.to_string()));
        }
        let middle = sample.iter().sum::<Vector3<f64>>();
        let is_far = |row| up(row).is_some_and(|up| up.dot(&middle) <= REACH.cos() * middle.norm());
        let frame = match parallel::position(positions.len(), is_far) {
            Some(_) => self.geocentric(),
            None => self.transverse_mercator(middle),
        };
        frame.ok_or_else(|| Error::NoProjection(self.to_string()))
    }

    fn transverse_mercator(&self, middle: Vector3<f64>) -> Option<Self> {
        let longitude = middle.y.atan2(middle.x).to_degrees();
        let latitude = middle.z.atan2(middle.xy().norm()).to_degrees();
        self.on_own_datum(|datum| {
            format!(
                r#"PROJCS["transverse Mercator at {longitude:.2}°, {latitude:.2}°",
                GEOGCS["",{datum},UNIT["degree",0.0174532925199433]],
                PROJECTION["Transverse_Mercator"],PARAMETER["scale_factor",1],
                PARAMETER["central_meridian",{longitude:.2}],
                PARAMETER["latitude_of_origin",{latitude:.2}],UNIT["metre",1]]"#
            )
        })
    }

    fn geocentric(&self) -> Option<Self> {
        self.on_own_datum(|datum| format!(r#"GEOCCS["geocentric axes",{datum},UNIT["metre",1]]"#))
    }

    /// A system in metres, from WKT that is given this one's datum.
    fn on_own_datum(&self, wkt: impl FnOnce(&str) -> String) -> Option<Self> {
        let ([radius, flattening], name) = (self.ellipsoid()?, &self.datum.name);
        let datum =
            format!(r#"DATUM["{name}",SPHEROID["",{radius},{flattening}]],PRIMEM["Greenwich",0]"#);
        let system = Self {
            datum: self.datum.clone(),
            heights: self.heights.clone(),
            ..Self::of_wkt(&wkt(&datum))?
        };
        Some(system.with_height_unit(LengthUnit::METRE))
    }
}

/// Whether, seen from above, its middle is no further from the other's box than that is wide.
pub fn lies_among(cloud: &Dataset, other: &Dataset) -> bool {
    let bounds = |cloud: &Dataset| cloud.positions.as_ref()?.bounds();
    bounds(cloud)
        .zip(bounds(other))
        .is_some_and(|(own, other)| {
            let side = |axis: usize| other.max[axis] - other.min[axis];
            let margin = side(0).max(side(1));
            [0, 1].into_iter().all(|axis| {
                let middle = own.min[axis].midpoint(own.max[axis]);
                (other.min[axis] - margin..=other.max[axis] + margin).contains(&middle)
            })
        })
}
