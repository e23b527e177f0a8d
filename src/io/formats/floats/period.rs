//! How many floats make a point, as far as the numbers themselves tell.
//!
//! Two values of one column are on average more alike than values of two columns: because a scanner
//! moves little from point to point, and, in any order of points, because columns differ in sign,
//! size or spread. So values are most alike at the lags that are multiples of the width.

use std::ops::RangeInclusive;

use crate::io::shared::binary::Packed;

const WIDTHS: RangeInclusive<usize> = 3..=12;
/// A width must show at this many of its multiples. One alone may only join related columns, such
/// as x and nx.
const MULTIPLES: usize = 3;
const FEWEST_POINTS: usize = 4;
const RUNS: usize = 16;
const RUN_LENGTH: usize = 256;
const STANDARD_ERRORS: f64 = 4.0;

pub struct Period {
    /// For each width, how much more alike values are at its multiples than at the median lag.
    gains: Vec<(usize, f64)>,
    /// The gain that chance explains.
    noise: f64,
}

/// The places of a few runs of values, spread over `len`.
pub fn sample(len: usize) -> Vec<usize> {
    if len <= RUNS * RUN_LENGTH {
        return (0..len).collect();
    }
    (0..RUNS)
        .map(|run| run * (len / RUNS))
        .flat_map(|start| start..start + RUN_LENGTH)
        .collect()
}

/// From 0 for equal values to 1, whatever their scale: a term of the Canberra distance. A missing
/// value tells nothing.
fn difference(a: f64, b: f64) -> Option<f64> {
    (a.is_finite() && b.is_finite()).then(|| {
        if a == b {
            0.0
        } else {
            (a - b).abs() / (a.abs() + b.abs())
        }
    })
}

impl Period {
    pub fn of(floats: Packed) -> Self {
        let places = sample(floats.len);
        let mut means = Vec::new();
        let mut squared_errors = 0.0;
        for lag in 1..=MULTIPLES * WIDTHS.end() {
            let at_lag = |&place: &usize| {
                difference(floats.get(place), floats.get((place + lag) % floats.len))
            };
            let mut count = 0;
            let mut sum = 0.0;
            let mut squares = 0.0;
            for difference in places.iter().filter_map(at_lag) {
                count += 1;
                sum += difference;
                squares += difference * difference;
            }
            let count = f64::from(count).max(1.0);
            means.push(sum / count);
            squared_errors += (squares / count - (sum / count).powi(2)).max(0.0) / count;
        }
        let mut sorted = means.clone();
        sorted.sort_by(f64::total_cmp);
        let median = sorted[sorted.len() / 2];
        let worst = |width: usize| {
            (1..=MULTIPLES)
                .map(|multiple| means[multiple * width - 1])
                .fold(0.0, f64::max)
        };
        let widths = WIDTHS.filter(|width| floats.len >= FEWEST_POINTS * width);
        Self {
            gains: widths.map(|width| (width, median - worst(width))).collect(),
            noise: STANDARD_ERRORS * (squared_errors / means.len() as f64).sqrt(),
        }
    }

    fn gain(&self, width: usize) -> Option<f64> {
        self.gains
            .iter()
            .find(|(own, _)| *own == width)
            .map(|&(_, gain)| gain)
    }

    fn best_gain(&self) -> f64 {
        self.gains.iter().map(|&(_, gain)| gain).fold(0.0, f64::max)
    }

    /// Whether the numbers repeat at this width by more than chance.
    pub fn shows(&self, width: usize) -> bool {
        self.gain(width) > Some(self.noise)
    }

    /// Whether another width shows, and twice as clearly as this one.
    pub fn has_rival(&self, width: usize) -> bool {
        self.best_gain() > self.noise && 2.0 * self.gain(width).unwrap_or(0.0) < self.best_gain()
    }

    /// Whether another width explains the numbers far better, or a part of this one explains them
    /// as well.
    pub fn contradicts(&self, width: usize) -> bool {
        let Some(gain) = self.gain(width) else {
            return false;
        };
        let is_part = |&(part, own): &(usize, f64)| {
            part < width
                && width.is_multiple_of(part)
                && own > self.noise
                && own >= gain - self.noise / 2.0
        };
        let best = self.best_gain();
        (best - gain > self.noise && 4.0 * gain < best) || self.gains.iter().any(is_part)
    }

    /// The narrowest width that the numbers show and do not contradict.
    pub fn likeliest(&self) -> Option<usize> {
        WIDTHS
            .into_iter()
            .find(|&width| self.shows(width) && !self.contradicts(width))
    }
}
