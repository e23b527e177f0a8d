//! A few rows that stand for all, wherever a writer asks about ranges.

use crate::data::{Dataset, concatenate_alike, parallel, spread_rows, whole};

/// Rows beside the extreme ones, which show the steps of the coordinates.
const SPREAD_ROWS: usize = 1024;
const MOST_CLOUDS: usize = 16;

#[derive(Default)]
pub struct Extremes(Vec<Dataset>);

impl Extremes {
    pub fn add(&mut self, cloud: &Dataset) {
        if self.0.len() == MOST_CLOUDS {
            let all = std::mem::take(self).into_rows();
            self.0.push(all);
        }
        self.0.push(extreme_rows(cloud));
    }

    /// There must have been a part.
    pub fn into_rows(self) -> Dataset {
        extreme_rows(&concatenate_alike(&Vec::from_iter(&self.0)))
    }
}

fn extreme_rows(cloud: &Dataset) -> Dataset {
    let positions = cloud.positions.as_deref().expect("it is a cloud");
    let of_column = |column: usize| match column.checked_sub(3) {
        Some(place) => telling_rows(cloud.len(), |row| {
            cloud.attributes[place].values.number(row)
        }),
        None => telling_rows(cloud.len(), |row| {
            let point = positions.position(row);
            let is_finite = point.iter().all(|value| value.is_finite());
            if is_finite { point[column] } else { f64::NAN }
        }),
    };
    let telling = parallel::map(0..3 + cloud.attributes.len(), of_column);
    let rows = telling.into_iter().flatten().flatten();
    let rows = rows.chain(spread_rows(cloud.len(), SPREAD_ROWS));
    let mut rows = Vec::from_iter(rows.map(|row| row as u32));
    rows.sort_unstable();
    rows.dedup();
    cloud.select(&rows)
}

/// Those with the lowest value, the highest, a fraction, and no finite value.
fn telling_rows(count: usize, value: impl Fn(usize) -> f64) -> [Option<usize>; 4] {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    let mut rows = [None; 4];
    for row in 0..count {
        let value = value(row);
        if !value.is_finite() {
            rows[3] = Some(row);
            continue;
        }
        if value < low {
            (low, rows[0]) = (value, Some(row));
        }
        if value > high {
            (high, rows[1]) = (value, Some(row));
        }
        if rows[2].is_none() && whole(value).is_none() {
            rows[2] = Some(row);
        }
    }
    rows
}
