//! A table whose header calls its x and y longitude and latitude.

use super::titles::key;
use crate::data::{Dataset, Progress, spread_rows};
use crate::geo::{LengthUnit, System};

const SAMPLE: usize = 256;

/// Takes them for degrees of WGS 84, as GPS gives them, if most of the values could be.
pub fn declare(cloud: &mut Dataset, [x, y, z]: [&str; 3], progress: &Progress) {
    let is_named = ["longitude", "lon", "lng", "long"].contains(&&*key(x))
        && ["latitude", "lat"].contains(&&*key(y));
    let Some(positions) = cloud.positions.as_ref().filter(|_| is_named) else {
        return;
    };
    let sample = spread_rows(positions.len(), SAMPLE).map(|row| positions.position(row));
    let beyond = sample.filter(|[x, y, _]| x.abs() > 360.0 || y.abs() > 90.0);
    if 2 * beyond.count() > positions.len().min(SAMPLE) {
        return;
    }
    let height = z.to_lowercase();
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
    progress.note("Read longitude and latitude as degrees of WGS 84.");
}
