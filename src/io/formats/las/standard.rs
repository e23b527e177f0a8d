//! Fills the standard fields of LAS from attributes that hold the same in other units, or under
//! other names.
//!
//! What is derived comes first, and so gets the field. The attribute stays too, unless the field
//! can give it back.

use std::sync::Arc;

use super::fields::Layout;
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Attribute, Dataset, Progress, Values};

const CHANNELS: [&str; 3] = ["red", "green", "blue"];
const FULL_SCALE: f64 = u16::MAX as f64;
const WEEK: f64 = 7.0 * 24.0 * 3600.0;
/// Adjusted standard time reaches this in 2043, so a later time counts from another start.
const LATEST_TIME: f64 = 1e9;
const DEGREES_PER_STEP: f64 = 0.006;

/// `GpsTime` is `gps_time`.
pub fn is_same_word(a: &str, b: &str) -> bool {
    a.replace('_', "").eq_ignore_ascii_case(&b.replace('_', ""))
}

fn find(attributes: &[Attribute], name: &str) -> Option<Arc<Values>> {
    let found = attributes
        .iter()
        .find(|attribute| is_same_word(&attribute.name, name) && attribute.values.is_numeric());
    found.map(|attribute| attribute.values.clone())
}

/// The lowest and the highest of the finite values.
fn range(values: &Values) -> [f64; 2] {
    const EMPTY: [f64; 2] = [f64::INFINITY, f64::NEG_INFINITY];
    let union = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let of_block = |rows: std::ops::Range<usize>| {
        rows.map(|row| values.number(row))
            .filter(|value| value.is_finite())
            .map(|value| [value; 2])
            .fold(EMPTY, union)
    };
    parallel::map(blocks(values.len(), BLOCK), of_block)
        .into_iter()
        .fold(EMPTY, union)
}

/// For a cloud that did not come from LAS.
pub fn fill(cloud: &Dataset, attributes: &mut Vec<Attribute>, progress: &Progress) {
    fill_returns(cloud, attributes);
    fill_time(attributes, progress);
    fill_intensity(cloud, attributes, progress);
    fill_colours(cloud, attributes, progress);
}

/// Returns count from 1, and in E57 from 0.
fn fill_returns(cloud: &Dataset, attributes: &mut Vec<Attribute>) {
    for (name, in_e57, shift) in [
        ("return_number", "return_index", 1.0),
        ("number_of_returns", "return_count", 0.0),
    ] {
        if find(attributes, name).is_some() {
            continue;
        }
        let given = find(attributes, in_e57)
            .filter(|values| values.is_integer() && range(values)[1] + shift <= 15.0);
        let number = |row| {
            given
                .as_ref()
                .map_or(1, |values| (values.number(row) + shift).max(1.0) as u8)
        };
        attributes.retain(|attribute| given.is_none() || !is_same_word(&attribute.name, in_e57));
        attributes.push(Attribute::new(name, parallel::collect(cloud.len(), number)));
    }
}

fn fill_time(attributes: &mut [Attribute], progress: &Progress) {
    let is_stamp = |attribute: &&mut Attribute| {
        attribute.name == "time_stamp"
            && attribute.values.is_numeric()
            && range(&attribute.values)[1] < LATEST_TIME
    };
    if find(attributes, "gps_time").is_none()
        && let Some(stamps) = attributes.iter_mut().find(is_stamp)
    {
        "gps_time".clone_into(&mut stamps.name);
        progress.note("Wrote \"time_stamp\" as \"gps_time\".");
    }
}

/// Where the source does not say, a time that lies outside a week does.
pub fn has_standard_time(cloud: &Dataset, attributes: &[Attribute]) -> bool {
    let exceeds_week = |[first, last]: [f64; 2]| first < 0.0 || last > WEEK;
    let by_values =
        || find(attributes, "gps_time").is_some_and(|times| exceeds_week(range(&times)));
    cloud
        .provenance
        .has_standard_time()
        .unwrap_or_else(by_values)
}

/// LAS wants the scanner's whole range spread over 16 bits.
fn fill_intensity(cloud: &Dataset, attributes: &mut Vec<Attribute>, progress: &Progress) {
    let Some(values) = find(attributes, "intensity") else {
        return;
    };
    let seen = range(&values);
    let unit = (!values.is_integer()).then_some([0.0, 1.0]);
    let likely = [
        cloud.provenance.intensity_range(),
        unit,
        Some([0.0, FULL_SCALE]),
    ]
    .into_iter()
    .flatten();
    let mut holding = likely.filter(|&[low, high]| low < high && low <= seen[0] && seen[1] <= high);
    let [low, high] = holding.next().unwrap_or(seen);
    if [low, high] != [0.0, FULL_SCALE] {
        progress.note(format!(
            "Spread the intensities from {low} to {high} over the 16 bits that LAS gives them."
        ));
    } else if values.is_whole() {
        return;
    }
    let spread = |row| ((values.number(row) - low) / (high - low) * FULL_SCALE).round() as u16;
    attributes.insert(
        0,
        Attribute::new("intensity", parallel::collect(values.len(), spread)),
    );
}

fn fill_colours(cloud: &Dataset, attributes: &mut Vec<Attribute>, progress: &Progress) {
    let given = CHANNELS.map(|name| cloud.attribute(name));
    if given
        .iter()
        .all(|channel| channel.is_some_and(|channel| matches!(*channel.values, Values::U16(_))))
    {
        return;
    }
    let Some(colours) = cloud.colours() else {
        return;
    };
    let colours_u16 = [0, 1, 2]
        .map(|channel| parallel::collect(cloud.len(), |row| colours.channel_u16(row, channel)));
    let is_factor = |&factor: &f64| {
        given.iter().zip(&colours_u16).all(|(given, channel)| {
            let differs = |values: &Values, row: usize| {
                values.number(row) * factor != f64::from(channel[row])
            };
            given.is_some_and(|given| {
                parallel::position(channel.len(), |row| differs(&given.values, row)).is_none()
            })
        })
    };
    if let Some(factor) = [1.0, 257.0].into_iter().find(is_factor) {
        attributes.retain(|attribute| {
            given
                .iter()
                .flatten()
                .all(|channel| channel.name != attribute.name)
        });
        if factor > 1.0 {
            progress.note("Multiplied the colours by 257, as LAS holds them in 16 bits.");
        }
    }
    attributes.splice(
        ..0,
        CHANNELS
            .into_iter()
            .zip(colours_u16)
            .map(|(name, channel)| Attribute::new(name, channel)),
    );
}

/// Puts the finer angle of `layout` in place of one in whole degrees, which it can give back.
pub fn refine_scan_angle(layout: &Layout, attributes: &mut Vec<Attribute>) {
    let count = attributes.len();
    fill_scan_angle(layout, attributes);
    if attributes.len() > count {
        attributes.retain(|attribute| attribute.name != "scan_angle_rank");
    }
}

/// Point formats below 6 have the angle in whole degrees, and the others in finer steps.
pub fn fill_scan_angle(layout: &Layout, attributes: &mut Vec<Attribute>) {
    let coarse = "scan_angle_rank";
    let fine = "scan_angle";
    let is_wanted = |name| {
        layout.fields.iter().any(|field| field.name == name) && find(attributes, name).is_none()
    };
    let derived = match (find(attributes, coarse), find(attributes, fine)) {
        (Some(degrees), _) if is_wanted(fine) => {
            let steps = |row| (degrees.number(row) / DEGREES_PER_STEP).round() as i16;
            Attribute::new(fine, parallel::collect(degrees.len(), steps))
        }
        (_, Some(steps)) if is_wanted(coarse) && steps.is_integer() => {
            let degrees = |row| {
                (steps.number(row) * DEGREES_PER_STEP)
                    .round()
                    .clamp(-90.0, 90.0) as i8
            };
            Attribute::new(coarse, parallel::collect(steps.len(), degrees))
        }
        _ => return,
    };
    attributes.push(derived);
}
