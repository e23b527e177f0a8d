//! Radix sort, on one thread.

const DIGIT_BITS: u32 = 11;

/// Sorts stably by keys that differ only in their lowest `bits`.
pub(crate) fn radix_sort<T: Copy>(items: &mut [T], bits: u32, key: impl Fn(&T) -> u64) {
    let passes = bits.div_ceil(DIGIT_BITS);
    let mut spare = items.to_vec();
    // The last pass must end in `items`.
    let (mut from, mut to) = match passes % 2 {
        0 => (items, &mut spare[..]),
        _ => (&mut spare[..], items),
    };
    for pass in 0..passes {
        let digit = |item: &T| (key(item) >> (pass * DIGIT_BITS)) as usize % (1 << DIGIT_BITS);
        let mut places = [0; 1 << DIGIT_BITS];
        for item in from.iter() {
            places[digit(item)] += 1;
        }
        let mut start = 0;
        for place in &mut places {
            start += std::mem::replace(place, start);
        }
        for item in from.iter() {
            let place = &mut places[digit(item)];
            to[*place] = *item;
            *place += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
}
