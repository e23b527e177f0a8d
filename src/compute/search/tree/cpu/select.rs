//! Finds a split in about one and a half passes over the items, and moves few of them.
//!
//! As in Floyd and Rivest's method, a sample gives pivots that lie close to the one sought. The
//! standard library's selection, which is linear whatever the input, does the rest.

use std::cmp::Ordering;

use crate::data::Float;

/// Fewer items lie in the cache, where moving them all costs little.
const FEWEST_SAMPLED: usize = 1000;
const MOST_SAMPLES: usize = 1023;
/// Nearly always enough, unless many values are equal.
const ROUNDS: usize = 6;
/// Items that are tested before any is moved.
const BLOCK: usize = 128;

/// Puts the `nth` lowest item in its place, with none higher before it and none lower after it.
pub fn select<I, T: Float>(mut items: &mut [I], mut nth: usize, key: impl Fn(&I) -> T + Copy) {
    for _ in 0..ROUNDS {
        if items.len() < FEWEST_SAMPLED {
            break;
        }
        let pivot = pivot(items, nth, key);
        match partition(items, move |item| key(item) < pivot) {
            0 => break,
            below if nth < below => items = &mut items[..below],
            below => (items, nth) = (&mut items[below..], nth - below),
        }
    }
    items.select_nth_unstable_by(nth, move |a, b| compare(key(a), key(b)));
}

/// A little nearer the middle than the `nth` lowest, which should so end up in the smaller part.
fn pivot<I, T: Float>(items: &[I], nth: usize, key: impl Fn(&I) -> T) -> T {
    let count = items.len().isqrt().min(MOST_SAMPLES);
    let step = items.len() / count;
    let mut sample = Vec::from_iter((0..count).map(|place| key(&items[place * step + step / 2])));
    let own = (nth / step).min(count - 1);
    let margin = 1 + own.min(count - 1 - own).isqrt();
    let place = (count / 2).clamp(own.saturating_sub(margin), own + margin);
    *sample
        .select_nth_unstable_by(place, |&a, &b| compare(a, b))
        .1
}

/// Puts the low items first, and gives their number. No branch depends on an item.
#[inline(never)]
fn partition<I>(items: &mut [I], is_low: impl Fn(&I) -> bool) -> usize {
    let (mut start, mut end) = (0, items.len());
    // The places of high items before `start`, and of low ones from `end` on.
    let (mut highs, mut lows) = ([0; BLOCK], [0; BLOCK]);
    let (mut high, mut low) = (0..0, 0..0);
    while start < end {
        if high.is_empty() {
            let block = start..end.min(start + BLOCK);
            (high, start) = (0..0, block.end);
            for (place, item) in block.clone().zip(&items[block]) {
                highs[high.end % BLOCK] = place;
                high.end += usize::from(!is_low(item));
            }
        }
        if low.is_empty() {
            let block = start.max(end.saturating_sub(BLOCK))..end;
            (low, end) = (0..0, block.start);
            for (place, item) in block.clone().zip(&items[block]).rev() {
                lows[low.end % BLOCK] = place;
                low.end += usize::from(is_low(item));
            }
        }
        let pairs = high.len().min(low.len());
        for (&a, &b) in highs[high.clone()].iter().zip(&lows[low.clone()]) {
            items.swap(a, b);
        }
        high.start += pairs;
        low.start += pairs;
    }
    for &place in highs[high].iter().rev() {
        start -= 1;
        items.swap(place, start);
    }
    for &place in lows[low].iter().rev() {
        items.swap(place, start);
        start += 1;
    }
    start
}

#[inline(always)]
pub fn compare<T: Float>(a: T, b: T) -> Ordering {
    if a < b {
        Ordering::Less
    } else {
        (a > b).cmp(&false)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn any_rank_is_found_among_few_or_many_values_and_none_is_lost() {
        let mut random = SmallRng::seed_from_u64(1);
        for distinct in [1, 2, 7, 1 << 20].into_iter().cycle().take(100) {
            let count = random.random_range(1..8000);
            let mut items = Vec::from_iter((0..count).map(|_| random.random_range(0..distinct)));
            let (nth, mut sorted) = (random.random_range(0..count), items.clone());
            sorted.sort_unstable();
            select(&mut items, nth, |&item| f64::from(item));
            items[..nth].sort_unstable();
            items[nth + 1..].sort_unstable();
            assert_eq!(items, sorted);
        }
    }
}
