//! What a coordinate system means: its kind, datums, units and projection.

use std::fmt;
use std::str::FromStr;

use super::datum::Datum;
use super::heights::Heights;
use super::wkt::Node;
use super::{Error, LengthUnit, epsg, keys};
use crate::data::{Crs, Dataset, Kind};

const PROJECTED: [&str; 3] = ["PROJCS", "PROJCRS", "PROJECTEDCRS"];
const GEODETIC: [&str; 8] = [
    "GEOGCS",
    "GEOCCS",
    "GEOGCRS",
    "GEOGRAPHICCRS",
    "GEODCRS",
    "GEODETICCRS",
    "BASEGEOGCRS",
    "BASEGEODCRS",
];
const LOCAL: [&str; 3] = ["LOCAL_CS", "ENGCRS", "ENGINEERINGCRS"];
const VERTICAL: [&str; 4] = ["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"];
const DATUM: [&str; 4] = ["DATUM", "GEODETICDATUM", "TRF", "ENSEMBLE"];

/// A coordinate system that is understood. It parses from WKT, or from a code such as `EPSG:32632`
/// or `EPSG:26910+6360`, and displays as its name.
#[derive(Clone, Debug, PartialEq)]
pub struct System {
    pub(super) horizontal: Node,
    pub(super) axes: Axes,
    pub(super) datum: Datum,
    pub(super) heights: Heights,
}

/// What x and y are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Axes {
    /// Longitude and latitude, in a unit of this many radians.
    Angles(f64),
    Projected(LengthUnit),
    Geocentric(LengthUnit),
    /// Lengths with no known place on the Earth.
    Local(LengthUnit),
}

impl System {
    /// The system of a cloud, if it names one.
    pub fn of(dataset: &Dataset) -> Result<Option<Self>, Error> {
        let crs = dataset.provenance.crs();
        let crs = crs.filter(|_| dataset.kind() == Kind::Cloud);
        crs.as_ref().map(Self::of_crs).transpose()
    }

    /// Where a file has both, its keys count, unless the text says the same at more length.
    fn of_crs(crs: &Crs) -> Result<Self, Error> {
        let of_text = crs.text.as_deref().map(str::parse::<Self>);
        match (keys::read(crs), of_text) {
            (Some(keyed), Some(Ok(text))) => {
                let code = keyed.horizontal.code();
                let agrees = code.is_none() || code == text.horizontal.code();
                Ok(if agrees {
                    text.or_heights_of(&keyed)
                } else {
                    keyed
                })
            }
            (Some(keyed), _) => Ok(keyed),
            (None, Some(text)) => text,
            (None, None) => Err(Error::Unknown("in its GeoTIFF keys".to_owned())),
        }
    }

    pub(super) fn of_wkt(text: &str) -> Option<Self> {
        let root = Node::parse(text)?;
        let mut horizontal = root
            .find(&[&PROJECTED[..], &GEODETIC, &LOCAL].concat())?
            .clone();
        horizontal.children.retain(|child| !child.is(&VERTICAL));
        let is_cartesian = horizontal
            .child(&["CS"])
            .is_some_and(|axes| axes.name().eq_ignore_ascii_case("cartesian"));
        let axes = if horizontal.is(&PROJECTED) {
            Axes::Projected(horizontal.length_unit()?)
        } else if horizontal.is(&LOCAL) {
            Axes::Local(horizontal.length_unit()?)
        } else if horizontal.is(&["GEOCCS"]) || is_cartesian {
            Axes::Geocentric(horizontal.length_unit()?)
        } else {
            let radians = horizontal.unit()?.number(1).filter(|&unit| unit > 0.0)?;
            let degree = 1.0_f64.to_radians();
            let is_degree = (radians / degree - 1.0).abs() < 1e-6;
            Axes::Angles(if is_degree { degree } else { radians })
        };
        let third = horizontal.axes().nth(2).and_then(Node::length_unit);
        let heights = match (root.find(&VERTICAL).and_then(Heights::read), axes, third) {
            (Some(heights), ..) => heights,
            (_, Axes::Geocentric(unit), _)
            | (_, Axes::Angles(_) | Axes::Projected(_), Some(unit)) => {
                Heights::above(Datum::ellipsoid(), unit)
            }
            _ => Heights::implied_by(axes),
        };
        Some(Self {
            datum: datum_of(&horizontal),
            horizontal,
            axes,
            heights,
        })
    }

    /// The name of its horizontal part.
    pub fn name(&self) -> &str {
        self.horizontal.name()
    }

    /// The unit of x and y, unless they are angles.
    pub fn unit(&self) -> Option<LengthUnit> {
        self.axes.unit()
    }

    /// Whether its axes go through the Earth's centre, so that z is not up.
    pub fn is_geocentric(&self) -> bool {
        matches!(self.axes, Axes::Geocentric(_))
    }

    /// The symbol of the unit of x and y.
    pub fn horizontal_unit(&self) -> String {
        match self.axes {
            Axes::Angles(radians) if radians == 1.0_f64.to_radians() => "degree".to_owned(),
            Axes::Angles(_) => self.horizontal.unit().map_or("", Node::name).to_owned(),
            Axes::Projected(unit) | Axes::Geocentric(unit) | Axes::Local(unit) => unit.to_string(),
        }
    }

    /// The unit of z. Where the system has none, that of x and y, or the metre beside angles.
    pub fn height_unit(&self) -> LengthUnit {
        self.heights.unit
    }

    /// Such as `EPSG:32632` or `EPSG:26910+6360`, if codes say all of it.
    pub fn code(&self) -> Option<String> {
        let code = self.horizontal.code()?;
        if !self.has_own_vertical() {
            return Some(format!("EPSG:{code}"));
        }
        Some(format!("EPSG:{code}+{}", self.heights.registered()?.code))
    }

    /// As WKT, which parses to the same system.
    pub fn to_wkt(&self) -> String {
        if !self.has_own_vertical() {
            return self.horizontal.to_string();
        }
        let is_first_version = self.horizontal.keyword.ends_with("CS");
        let compound = if is_first_version {
            "COMPD_CS"
        } else {
            "COMPOUNDCRS"
        };
        let vertical = self.heights.wkt(is_first_version);
        format!(r#"{compound}["{self}",{},{vertical}]"#, self.horizontal)
    }

    /// For [`Provenance::set_crs`](crate::data::Provenance::set_crs).
    pub fn to_crs(&self) -> Crs {
        Crs {
            text: Some(self.to_wkt()),
            ..Crs::default()
        }
    }

    /// The same system with heights in another unit.
    pub fn with_height_unit(mut self, unit: LengthUnit) -> Self {
        self.heights.unit = unit;
        self
    }

    /// Takes the other's heights if only that one declares any.
    pub(super) fn or_heights_of(mut self, other: &Self) -> Self {
        let implied = |system: &Self| system.heights == Heights::implied_by(system.axes);
        if implied(&self) && !implied(other) {
            self.heights = other.heights.clone();
        }
        self
    }

    /// Whether the heights are other than the horizontal part alone would have them.
    fn has_own_vertical(&self) -> bool {
        Self::of_wkt(&self.horizontal.to_string()).is_none_or(|bare| bare.heights != self.heights)
    }

    /// The semi-major axis in metres, and the inverse flattening.
    pub(super) fn ellipsoid(&self) -> Option<[f64; 2]> {
        let ellipsoid = self.horizontal.find(&["SPHEROID", "ELLIPSOID"])?;
        let unit = ellipsoid.length_unit().unwrap_or(LengthUnit::METRE);
        Some([ellipsoid.number(1)? * unit.metres(), ellipsoid.number(2)?])
    }
}

impl FromStr for System {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let of_codes = || {
            let codes = text.trim().to_ascii_uppercase();
            let mut codes = codes.split('+').map(|code| {
                let code = code.trim().trim_start_matches("EPSG:");
                code.trim().parse::<u16>().ok()
            });
            let mut system = Self::of_wkt(&epsg::horizontal(codes.next()??)?)?;
            if let Some(code) = codes.next() {
                system.heights = epsg::vertical(code?)?.into();
            }
            codes.next().is_none().then_some(system)
        };
        of_codes().or_else(|| Self::of_wkt(text)).ok_or_else(|| {
            let start = &text[..text.floor_char_boundary(60)];
            let rest = if start.len() < text.len() { "…" } else { "" };
            Error::Unknown(format!("“{start}{rest}”"))
        })
    }
}

impl fmt::Display for System {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.horizontal.name())?;
        match self.heights.registered() {
            Some(vertical) => write!(formatter, " + {}", vertical.name),
            None => Ok(()),
        }
    }
}

impl Axes {
    pub fn unit(self) -> Option<LengthUnit> {
        match self {
            Self::Angles(_) => None,
            Self::Projected(unit) | Self::Geocentric(unit) | Self::Local(unit) => Some(unit),
        }
    }
}

fn datum_of(horizontal: &Node) -> Datum {
    let own = Datum::named(horizontal.find(&DATUM).map_or("", Node::name));
    let base = horizontal.find(&GEODETIC).and_then(Node::code);
    let registered = base.or(horizontal.code()).and_then(epsg::horizontal);
    match registered.as_deref().and_then(Node::parse) {
        Some(root) => own.registered_as(root.find(&DATUM).map_or("", Node::name)),
        None => own,
    }
}
