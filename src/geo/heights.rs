//! The vertical part of a system.

use super::datum::Datum;
use super::system::Axes;
use super::wkt::Node;
use super::{LengthUnit, epsg};

const VERTICAL_DATUM: [&str; 5] = ["VERT_DATUM", "VDATUM", "VERTICALDATUM", "VRF", "ENSEMBLE"];

/// What z is.
#[derive(Clone, Debug, PartialEq)]
pub struct Heights {
    pub datum: Option<Datum>,
    pub unit: LengthUnit,
    pub is_depth: bool,
}

impl Heights {
    pub fn above(datum: Datum, unit: LengthUnit) -> Self {
        Self {
            datum: Some(datum).filter(Datum::is_named),
            unit,
            is_depth: false,
        }
    }

    pub fn implied_by(axes: Axes) -> Self {
        Self::above(Datum::named(""), axes.unit().unwrap_or(LengthUnit::METRE))
    }

    pub fn read(vertical: &Node) -> Option<Self> {
        let mut datum = Datum::named(vertical.find(&VERTICAL_DATUM).map_or("", Node::name));
        if let Some(registered) = vertical.code().and_then(epsg::vertical) {
            datum = datum.registered_as(registered.datum);
        }
        let mut directions = vertical.axes().map(|axis| axis.text(1));
        Some(Self {
            is_depth: directions.any(|direction| direction.eq_ignore_ascii_case("down")),
            ..Self::above(datum, vertical.length_unit()?)
        })
    }

    pub fn registered(&self) -> Option<epsg::Vertical> {
        epsg::vertical_of(self.datum.as_ref()?, self.unit, self.is_depth)
    }

    pub fn wkt(&self, is_first_version: bool) -> String {
        let registered = self.registered();
        let datum = self.datum.as_ref().map_or("unknown", |datum| &datum.name);
        let name = registered.map_or(datum, |vertical| vertical.name);
        let (unit, direction) = (self.unit.wkt(), if self.is_depth { "down" } else { "up" });
        let id = |keyword| {
            let cited = |row: epsg::Vertical| format!(r#",{keyword}["EPSG","{}"]"#, row.code);
            registered.map(cited).unwrap_or_default()
        };
        if is_first_version {
            let (id, direction) = (id("AUTHORITY"), direction.to_uppercase());
            format!(
                r#"VERT_CS["{name}",VERT_DATUM["{datum}",2005],{unit},AXIS["H",{direction}]{id}]"#
            )
        } else {
            let id = id("ID");
            format!(
                r#"VERTCRS["{name}",VDATUM["{datum}"],CS[vertical,1],AXIS["(H)",{direction},{unit}]{id}]"#
            )
        }
    }
}

impl From<epsg::Vertical> for Heights {
    fn from(vertical: epsg::Vertical) -> Self {
        Self {
            is_depth: vertical.is_depth,
            ..Self::above(Datum::named(vertical.datum), vertical.unit)
        }
    }
}
