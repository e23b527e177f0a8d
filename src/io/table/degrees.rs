//! A table whose header calls its x and y longitude and latitude.

use super::titles::key;
use super::{Role, TextTable};
use crate::data::{Dataset, spread_rows};
use crate::geo::{LengthUnit, System};
use crate::io::Source;

const SAMPLE: usize = 256;

/// Takes them for degrees of WGS 84, as GPS gives them, if most of the values could be.
pub fn declare(cloud: &mut Dataset, table: &TextTable, roles: &[Role], source: &Source) {
    let name = |role: Role| {
        let column = roles.iter().position(|&own| own == role);
        column
            .and_then(|column| table.name(column))
            .unwrap_or_default()
    };
    let is_named = ["longitude", "lon", "lng", "long"].contains(&&*key(name(Role::X)))
        && ["latitude", "lat"].contains(&&*key(name(Role::Y)));
    let Some(positions) = cloud.positions.as_ref().filter(|_| is_named) else {
        return;
    };
    let sample = spread_rows(positions.len(), SAMPLE).map(|row| positions.position(row));
    let beyond = sample.filter(|[x, y, _]| x.abs() > 360.0 || y.abs() > 90.0);
    if source.options.crs.is_some() || 2 * beyond.count() > positions.len().min(SAMPLE) {
        return;
    }
    let height = name(Role::Z).to_lowercase();
    let is_in_feet = ["ft", "feet"].iter().any(|unit| height.contains(unit));
    let unit = if is_in_feet {
        LengthUnit::FOOT
    } else {
        LengthUnit::METRE
    };
    let system: System = "EPSG:4326".parse().expect("WGS 84 is known");
    cloud
        .provenance
        .set_crs(Some(&system.with_height_unit(unit).to_crs()));
    source
        .progress
        .note("Read longitude and latitude as degrees of WGS 84.");
}
