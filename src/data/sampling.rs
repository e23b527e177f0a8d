//! Evenly spread samples of rows, for estimates that need not read them all.

/// Enough rows to place a percentile well, and few enough to sort many times a second.
const SAMPLE_ROWS: usize = 8192;
/// The share of values at either end that a robust range leaves out.
const RANGE_TAIL: f64 = 0.02;
/// Below this many values, each one matters and the range holds them all.
const FEWEST_FOR_TAILS: usize = 1000;

/// Evenly spread rows out of `len`, all of them if there are few.
#[doc(hidden)]
pub fn sample_rows(len: usize) -> impl Iterator<Item = usize> {
    spread_rows(len, SAMPLE_ROWS)
}

/// At most `most` rows out of `len`, evenly spread.
#[doc(hidden)]
pub fn spread_rows(len: usize, most: usize) -> impl Iterator<Item = usize> {
    let count = len.min(most);
    // The wobble keeps the sample from falling on one column of a scanner's grid.
    (0..count).map(move |step| step * len / count + step * 7919 % (len / count))
}

/// The range of `len` values without its extreme tails, so that a few wild ones do not wash out the
/// rest.
#[doc(hidden)]
pub fn robust_range(len: usize, value_of: impl Fn(usize) -> f64) -> [f64; 2] {
    let mut values: Vec<_> = sample_rows(len)
        .map(value_of)
        .filter(|value| value.is_finite())
        .collect();
    values.sort_unstable_by(f64::total_cmp);
    let Some(last) = values.len().checked_sub(1) else {
        return [0.0, 1.0];
    };
    let tail = if values.len() < FEWEST_FOR_TAILS {
        0
    } else {
        (values.len() as f64 * RANGE_TAIL) as usize
    };
    if values[tail] < values[last - tail] {
        [values[tail], values[last - tail]]
    } else {
        [values[0], values[last]]
    }
}
