//! Reads GeoTIFF keys.

use super::datum::Datum;
use super::heights::Heights;
use super::wkt::Node;
use super::{LengthUnit, System, epsg};
use crate::data::Crs;

const MODEL_KEY: u16 = 1024;
const PROJECTED_MODEL: u16 = 1;
const UNIT_KEY: u16 = 3076;
const VERTICAL_UNIT_KEY: u16 = 4099;

pub fn read(crs: &Crs) -> Option<System> {
    let unit = crs.code(UNIT_KEY).and_then(LengthUnit::of_code);
    let is_projected =
        crs.code(MODEL_KEY) == Some(PROJECTED_MODEL) || crs.code(Crs::PROJECTED_KEY).is_some();
    let wkt = if is_projected {
        match crs.code(Crs::PROJECTED_KEY).and_then(epsg::horizontal) {
            Some(wkt) => in_unit(&wkt, unit)?,
            None => format!(r#"LOCAL_CS["a user-defined system",{}]"#, unit?.wkt()),
        }
    } else {
        epsg::horizontal(crs.code(Crs::GEOGRAPHIC_KEY)?)?
    };
    let system = System::of_wkt(&wkt)?;
    let declared = crs.code(Crs::VERTICAL_KEY).and_then(heights);
    let unit = crs.code(VERTICAL_UNIT_KEY).and_then(LengthUnit::of_code);
    let mut heights = declared.unwrap_or_else(|| system.heights.clone());
    heights.unit = unit.unwrap_or(heights.unit);
    Some(System { heights, ..system })
}

/// GeoTIFF 1.0 had codes of its own, for ellipsoids and for a few datums.
fn heights(code: u16) -> Option<Heights> {
    let code = match code {
        5001..=5033 => return Some(Heights::above(Datum::ellipsoid(), LengthUnit::METRE)),
        5101..=5103 => code + 600,
        code => code,
    };
    epsg::vertical(code).map(Heights::from)
}

/// State plane files often cite the metric system, and give feet by the key of the unit.
fn in_unit(wkt: &str, unit: Option<LengthUnit>) -> Option<String> {
    let mut system = Node::parse(wkt)?.children.pop()?;
    let changed = system.length_unit().zip(unit);
    let Some((own, unit)) = changed.filter(|(own, unit)| own != unit && system.is(&["PROJCS"]))
    else {
        return Some(wkt.to_owned());
    };
    system.children.retain(|child| !child.is(&["AUTHORITY"]));
    for child in &mut system.children {
        if child.is(&["UNIT"]) {
            *child = Node::parse(&unit.wkt())?.children.pop()?;
        } else if child.is(&["PARAMETER"]) && child.name().starts_with("false_") {
            child.values[1] = (child.number(1)? * own.metres() / unit.metres()).to_string();
        }
    }
    Some(system.to_string())
}
