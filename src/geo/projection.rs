//! Between a system's coordinates and longitude, latitude and height, by proj4rs.

use std::collections::BTreeMap;

use nalgebra::{Matrix3, Vector3};
use proj4rs::Proj;

use super::system::Axes;
use super::wkt::Node;
use super::{Error, System};

/// Longitude from Greenwich and latitude in radians, and height in metres.
pub type Place = [f64; 3];

/// In radians, about 6 m: the step by which directions and scales are found.
const STEP: f64 = 1e-6;

pub struct Projection {
    own: Proj,
    angles: Proj,
    /// From each coordinate to what proj4rs takes.
    factors: [f64; 3],
    axes: Axes,
    radius: f64,
}

impl System {
    /// PROJ's parameters. Those of the datum are left out, or proj4rs would apply whichever rough
    /// shift the text happens to carry.
    pub(super) fn parameters(&self) -> Option<BTreeMap<String, String>> {
        // WKT 1 cannot say that Web Mercator uses a sphere, and has PROJ's own words for that.
        let extension = self.horizontal.child(&["EXTENSION"]).map(|it| it.text(1));
        let text = match extension.filter(|text| text.starts_with("+proj=merc ")) {
            Some(text) => text.to_owned(),
            None => proj4wkt::wkt_to_projstring(&self.horizontal.to_string()).ok()?,
        };
        let words = text
            .split(" +")
            .map(|word| word.trim().trim_start_matches('+'));
        let pairs = words.map(|word| word.split_once('=').unwrap_or((word, "")));
        let kept = pairs.filter(|(name, _)| !["towgs84", "nadgrids", "vunits"].contains(name));
        let mut parameters =
            BTreeMap::from_iter(kept.map(|(name, value)| (name.to_owned(), value.to_owned())));
        // proj4wkt drops the scale that Esri gives a conic with two parallels.
        let is_scale = |node: &&Node| node.name().eq_ignore_ascii_case("scale_factor");
        let scale = self.horizontal.children.iter().find(is_scale);
        if let Some(scale) = scale.filter(|it| it.number(1) != Some(1.0))
            && parameters.get("proj")? == "lcc"
        {
            parameters.insert("k_0".to_owned(), scale.text(1).to_owned());
        }
        // It also drops the direction of the axes, where the method does not imply it.
        let is_west = |axis: &Node| axis.text(1).eq_ignore_ascii_case("west");
        let is_lost = self.horizontal.axes().any(is_west) && !parameters.contains_key("axis");
        (!is_lost).then_some(parameters)
    }

    /// Whether x and y mean the same in both, given one datum.
    pub(super) fn has_plane_of(&self, other: &Self) -> bool {
        let is_close = |(a, b): (&String, &String)| match (a.parse::<f64>(), b.parse::<f64>()) {
            (Ok(a), Ok(b)) => (a - b).abs() <= 1e-12 * a.abs(),
            _ => a == b,
        };
        let code = self.horizontal.code();
        self.axes == other.axes
            && match self.parameters().zip(other.parameters()) {
                Some((a, b)) => a.keys().eq(b.keys()) && a.values().zip(b.values()).all(is_close),
                None => {
                    self.horizontal == other.horizontal
                        || (code.is_some() && code == other.horizontal.code())
                }
            }
    }

    /// Web Mercator's metre is a true one only at the equator.
    pub(super) fn has_true_lengths(&self) -> bool {
        let is_web = self.parameters().is_some_and(|parameters| {
            let get = |name: &str| parameters.get(name).map(String::as_str);
            get("proj") == Some("webmerc")
                || (get("proj") == Some("merc") && (get("R").is_some() || get("a") == get("b")))
        });
        self.unit().is_some() && !is_web
    }
}

impl Projection {
    pub fn of(system: &System) -> Result<Self, Error> {
        let make = || {
            let word = |(name, value): (String, String)| match value.as_str() {
                "" => format!("+{name} "),
                value => format!("+{name}={value} "),
            };
            let text: String = system.parameters()?.into_iter().map(word).collect();
            let height =
                system.heights.unit.metres() * if system.heights.is_depth { -1.0 } else { 1.0 };
            Some(Self {
                own: Proj::from_proj_string(&text).ok()?,
                angles: Proj::from_proj_string("+proj=longlat +ellps=WGS84").ok()?,
                factors: match system.axes {
                    Axes::Angles(radians) => [radians, radians, height],
                    Axes::Projected(_) => [1.0, 1.0, height],
                    Axes::Geocentric(_) => [1.0; 3],
                    Axes::Local(_) => return None,
                },
                axes: system.axes,
                radius: system.ellipsoid()?[0],
            })
        };
        make().ok_or_else(|| Error::NoProjection(system.to_string()))
    }

    pub fn place(&self, point: [f64; 3]) -> Option<Place> {
        let point = [0, 1, 2].map(|axis| point[axis] * self.factors[axis]);
        transform(&self.own, &self.angles, point).filter(|[longitude, latitude, _]| {
            longitude.to_degrees().abs() <= 360.001 && latitude.to_degrees().abs() <= 90.000_001
        })
    }

    pub fn point(&self, place: Place) -> Option<[f64; 3]> {
        let point = transform(&self.angles, &self.own, place)?;
        Some([0, 1, 2].map(|axis| point[axis] / self.factors[axis]))
    }

    /// The way north at a place, in the system's axes. Its length is the scale there.
    fn north(&self, [longitude, latitude, _]: Place) -> Option<Vector3<f64>> {
        let Some(unit) = self.axes.unit() else {
            return Some(Vector3::y());
        };
        // Toward the equator, since there is no step beyond a pole.
        let step = -STEP.copysign(latitude);
        let at = |latitude| self.point([longitude, latitude, 0.0]).map(Vector3::from);
        Some((at(latitude + step)? - at(latitude)?) * unit.metres() / (step * self.radius))
    }

    /// Within a hundredth.
    pub fn scale(&self, place: Place) -> Option<f64> {
        self.north(place).map(|north| north.norm())
    }

    /// East, north and up at a place, as columns in the system's axes.
    pub fn directions(&self, place @ [longitude, latitude, _]: Place) -> Option<Matrix3<f64>> {
        let north = self.north(place)?.normalize();
        let up = match self.axes {
            Axes::Geocentric(_) => up_at(longitude, latitude),
            _ => Vector3::z(),
        };
        Some(Matrix3::from_columns(&[north.cross(&up), north, up]))
    }
}

/// In geocentric axes.
pub fn up_at(longitude: f64, latitude: f64) -> Vector3<f64> {
    let (rise, level) = latitude.sin_cos();
    Vector3::new(level * longitude.cos(), level * longitude.sin(), rise)
}

fn transform(from: &Proj, to: &Proj, point: [f64; 3]) -> Option<[f64; 3]> {
    let is_finite = |point: &[f64; 3]| point.iter().all(|value| value.is_finite());
    let mut point: (f64, f64, f64) = Some(point).filter(is_finite)?.into();
    proj4rs::transform::transform(from, to, &mut point).ok()?;
    Some(point.into()).filter(is_finite)
}
