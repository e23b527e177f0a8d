//! How many floats make a point, as far as the numbers themselves tell.
//!
//! Two values of one column are on average more alike than values of two columns: because a scanner moves little from
//! point to point, and, in any order of points, because columns differ in sign, size or spread. So values are most
//! alike at the lags that are multiples of the width.

use std::ops::RangeInclusive;

use crate::io::binary::Packed;

const WIDTHS: RangeInclusive<usize> = 3..=12;
/// A width must show at this many of its multiples. One alone may only join related columns, such as x and nx.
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
    (0..RUNS).map(|run| run * (len / RUNS)).flat_map(|start| start..start + RUN_LENGTH).collect()
}

/// From 0 for equal values to 1, whatever their scale: a term of the Canberra distance.
fn difference(a: f64, b: f64) -> f64 {
    let ratio = (a - b).abs() / (a.abs() + b.abs());
    if ratio.is_nan() { f64::from(a != b && a.is_nan() != b.is_nan()) } else { ratio }
}

impl Period {
    pub fn of(floats: Packed) -> Self {
        let places = sample(floats.len);
        let count = places.len() as f64;
        let (mut means, mut variances) = (Vec::new(), 0.0);
        for lag in 1..=MULTIPLES * WIDTHS.end() {
            let (mut sum, mut squares) = (0.0, 0.0);
            for &place in &places {
                let difference = difference(floats.get(place), floats.get((place + lag) % floats.len));
                sum += difference;
                squares += difference * difference;
            }
            means.push(sum / count);
            variances += (squares / count - (sum / count).powi(2)).max(0.0);
        }
        let mut sorted = means.clone();
        sorted.sort_by(f64::total_cmp);
        let median = sorted[sorted.len() / 2];
        let worst = |width: usize| (1..=MULTIPLES).map(|multiple| means[multiple * width - 1]).fold(0.0, f64::max);
        let widths = WIDTHS.filter(|width| floats.len >= FEWEST_POINTS * width);
        Self {
            gains: widths.map(|width| (width, median - worst(width))).collect(),
            noise: STANDARD_ERRORS * (variances / means.len() as f64 / count).sqrt(),
        }
    }

    fn gain(&self, width: usize) -> Option<f64> {
        self.gains.iter().find(|(own, _)| *own == width).map(|&(_, gain)| gain)
    }

    fn best_gain(&self) -> f64 {
        self.gains.iter().map(|&(_, gain)| gain).fold(0.0, f64::max)
    }

    /// Whether the numbers repeat at this width by more than chance, and about as clearly as at any other.
    pub fn shows(&self, width: usize) -> bool {
        self.gain(width).is_some_and(|gain| gain > self.noise && 2.0 * gain >= self.best_gain())
    }

    /// Whether another width explains the numbers far better, or a part of this one explains them as well.
    pub fn contradicts(&self, width: usize) -> bool {
        let Some(gain) = self.gain(width) else { return false };
        let is_part = |&(part, own): &(usize, f64)| {
            part < width && width.is_multiple_of(part) && own > self.noise && own >= gain - self.noise / 2.0
        };
        let best = self.best_gain();
        (best - gain > self.noise && 4.0 * gain < best) || self.gains.iter().any(is_part)
    }

    /// The narrowest width that the numbers show and do not contradict.
    pub fn likeliest(&self) -> Option<usize> {
        WIDTHS.into_iter().find(|&width| self.gain(width) > Some(self.noise) && !self.contradicts(width))
    }
}
