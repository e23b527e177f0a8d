//! Applies what each scan's description says of its columns, so that all scans share one frame,
//! scale and clock.

use e57::RecordDataType::{Double, Integer, ScaledInteger, Single};
use e57::RecordName::{self, ColorBlue, ColorGreen, ColorRed, Intensity, TimeStamp};
use e57::{PointCloud, RecordValue};
use nalgebra::Vector3;

use super::scan::pose;
use crate::data::{Attribute, Dataset, Progress, Values, parallel};

const NORMALS: [&str; 3] = ["nx", "ny", "nz"];
const CHANNELS: [(&str, RecordName); 3] = [
    ("red", ColorRed),
    ("green", ColorGreen),
    ("blue", ColorBlue),
];
/// Wider limits are those of a type, and not of a scanner.
const WIDEST_RANGE: f64 = (1 << 24) as f64;
/// Adjusted standard time is GPS time less this, as in LAS.
const TIME_ADJUSTMENT: f64 = 1e9;

/// The scans that have points, and the row before which each ends.
pub struct Scans<'a> {
    list: Vec<&'a PointCloud>,
    ends: Vec<usize>,
}

impl<'a> Scans<'a> {
    pub fn new(scans: &'a [PointCloud]) -> Self {
        let list = Vec::from_iter(scans.iter().filter(|scan| scan.records > 0));
        let ends = list.iter().scan(0, |end, scan| {
            *end += scan.records as usize;
            Some(*end)
        });
        Self {
            ends: ends.collect(),
            list,
        }
    }

    fn of_row(&self, row: usize) -> usize {
        self.ends.partition_point(|&end| end <= row)
    }

    /// Normals are stored in their scan's own frame, as its points are.
    pub fn turn_normals(&self, cloud: &mut Dataset) {
        let turns = Vec::from_iter(
            self.list
                .iter()
                .map(|scan| pose(scan).rotation.to_rotation_matrix()),
        );
        let [Some(x), Some(y), Some(z)] = NORMALS.map(|name| cloud.attribute(name).cloned()) else {
            return;
        };
        if turns.iter().all(|turn| turn.matrix().is_identity(0.0)) {
            return;
        }
        let normal = |row| {
            Vector3::new(
                x.values.number(row),
                y.values.number(row),
                z.values.number(row),
            )
        };
        for (axis, own) in [&x, &y, &z].into_iter().enumerate() {
            let turned = |row| (turns[self.of_row(row)] * normal(row))[axis];
            let values: Values = match *own.values {
                Values::F32(_) => parallel::collect(cloud.len(), |row| turned(row) as f32).into(),
                _ => parallel::collect(cloud.len(), turned).into(),
            };
            cloud.set_attribute(Attribute::new(&own.name, values));
        }
    }

    /// Colours of an unusual range, such as 12 bits, are spread over 16 bits, since no other format
    /// can state a range.
    pub fn spread_colours(&self, cloud: &mut Dataset, progress: &Progress) {
        let channels = CHANNELS
            .map(|(name, field)| Some((cloud.attribute(name)?.clone(), self.limits(&field)?)));
        let [Some(red), Some(green), Some(blue)] = channels else {
            return;
        };
        let channels = [red, green, blue];
        let is_usual = |(channel, limits): &(Attribute, Limits)| {
            let full = match *channel.values {
                Values::U8(_) => 255.0,
                Values::U16(_) => 65_535.0,
                _ => 1.0,
            };
            limits.iter().flatten().all(|&range| range == [0.0, full])
        };
        let share = |(channel, limits): &(Attribute, Limits), row: usize| {
            limits[self.of_row(row)].map_or(0.0, |[low, high]| {
                (channel.values.number(row) - low) / (high - low)
            })
        };
        // Limits that the values contradict would clip them.
        let is_outside = |row| {
            channels
                .iter()
                .any(|channel| !(0.0..=1.0).contains(&share(channel, row)))
        };
        if channels.iter().all(is_usual) || parallel::position(cloud.len(), is_outside).is_some() {
            return;
        }
        for channel in &channels {
            let values = parallel::collect(cloud.len(), |row| {
                (share(channel, row) * 65_535.0).round() as u16
            });
            cloud.set_attribute(Attribute::new(&channel.0.name, values));
        }
        progress.note("Spread the colours from the range that the file declares over 16 bits.");
    }

    /// Time stamps count from the start of their scan. Where every scan gives that, they become GPS
    /// time.
    pub fn date_time_stamps(&self, cloud: &mut Dataset) {
        let start = |scan: &&PointCloud| {
            let start = scan.acquisition_start.as_ref()?.gps_time;
            (start > 0.0 && scan.prototype.iter().any(|field| field.name == TimeStamp))
                .then_some(start)
        };
        let Some(starts) = self.list.iter().map(start).collect::<Option<Vec<_>>>() else {
            return;
        };
        let is_taken = cloud.attribute("gps_time").is_some();
        let Some(stamps) = cloud
            .attributes
            .iter_mut()
            .find(|stamps| stamps.name == "time_stamp")
        else {
            return;
        };
        // Some writers store whole times, in spite of the standard. No scan takes a year.
        let is_whole_time = |row| stamps.values.number(row).abs() > 365.0 * 24.0 * 3600.0;
        if is_taken || parallel::position(stamps.values.len(), is_whole_time).is_some() {
            return;
        }
        let time = |row| starts[self.of_row(row)] - TIME_ADJUSTMENT + stamps.values.number(row);
        *stamps = Attribute::new("gps_time", parallel::collect(stamps.values.len(), time));
        cloud.provenance.set_standard_time(true);
    }

    pub fn intensity_range(&self) -> Option<[f64; 2]> {
        self.limits(&Intensity)?
            .into_iter()
            .flatten()
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// If every scan that has the field gives its limits.
    fn limits(&self, name: &RecordName) -> Option<Limits> {
        let of_scan = |scan: &&PointCloud| {
            let Some(field) = scan.prototype.iter().find(|field| field.name == *name) else {
                return Some(None);
            };
            let number =
                |value: &Option<RecordValue>| value.as_ref()?.to_f64(&field.data_type).ok();
            let stated = stated_limits(scan, name)
                .and_then(|[low, high]| Some([number(low)?, number(high)?]));
            let [low, high] = stated.or(match field.data_type {
                Integer { min, max } => Some([min as f64, max as f64]),
                ScaledInteger {
                    min,
                    max,
                    scale,
                    offset,
                } => Some([min, max].map(|end| end as f64 * scale + offset)),
                Single { min, max } => min.zip(max).map(|(min, max)| [min.into(), max.into()]),
                Double { min, max } => min.zip(max).map(Into::into),
            })?;
            (low < high && high - low <= WIDEST_RANGE).then_some(Some([low, high]))
        };
        self.list.iter().map(of_scan).collect()
    }
}

/// A field's lowest and highest value in each scan, and `None` for a scan without the field.
type Limits = Vec<Option<[f64; 2]>>;

fn stated_limits<'a>(
    scan: &'a PointCloud,
    name: &RecordName,
) -> Option<[&'a Option<RecordValue>; 2]> {
    let colours = scan.color_limits.as_ref();
    match name {
        ColorRed => colours.map(|limits| [&limits.red_min, &limits.red_max]),
        ColorGreen => colours.map(|limits| [&limits.green_min, &limits.green_max]),
        ColorBlue => colours.map(|limits| [&limits.blue_min, &limits.blue_max]),
        _ => scan
            .intensity_limits
            .as_ref()
            .map(|limits| [&limits.intensity_min, &limits.intensity_max]),
    }
}
