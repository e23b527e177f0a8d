//! What a traversal keeps: the nearest candidates, or their number.

use super::lanes::{Ranked, WIDTH};
use super::traverse::{Bounds, Collector, Group};
use super::tree::{LEAF, Leaf, Span};
use crate::compute::host::set_bits;
use crate::compute::search::tree::geometry::smaller;
use crate::data::NONE;

/// The best candidates of each query in a group. It is reused from group to group.
#[derive(Default)]
pub struct Nearest<T: Ranked> {
    lists: [Vec<T::Rank>; LEAF],
    wanted: [usize; LEAF],
    own_rows: [u32; LEAF],
}

/// Where the `position`-th lowest of a sorted list's `len` ranks lies; see [`Ranked::insert`].
#[inline(always)]
fn slot(position: usize, len: usize) -> usize {
    match (len / WIDTH) as u32 {
        1 => position,
        registers => {
            (position as u32 % registers) as usize * WIDTH + (position as u32 / registers) as usize
        }
    }
}

impl<T: Ranked> Nearest<T> {
    /// Starts a list of at most `wanted` points within `limit` that leaves out `own_row`.
    #[inline(always)]
    pub fn start(&mut self, lane: usize, wanted: usize, limit: T, own_row: u32) {
        let list = &mut self.lists[lane];
        list.clear();
        if wanted <= T::SORTED_LIMIT && wanted > 0 {
            // The padding is lowest, so that the last slot always holds the bound.
            let len = wanted.next_multiple_of(WIDTH);
            list.resize(len, limit.rank(NONE));
            (0..len - wanted).for_each(|position| list[slot(position, len)] = Default::default());
        }
        self.wanted[lane] = wanted;
        self.own_rows[lane] = own_row;
    }

    /// Writes a query's neighbours, nearest first, and pads the rest.
    #[inline(always)]
    pub fn finish(
        &mut self,
        lane: usize,
        rows: &mut [u32],
        distances: &mut [T],
        report: impl Fn(T) -> T,
    ) {
        let list = &mut self.lists[lane];
        let wanted = self.wanted[lane];
        let mut write = |place: usize, rank| {
            let (distance, row) = T::unrank(rank);
            distances[place] = report(distance);
            rows[place] = row;
        };
        if wanted > T::SORTED_LIMIT {
            keep_best::<T>(list, wanted);
            list.sort_unstable_by(T::order);
            (0..wanted).for_each(|place| {
                write(
                    place,
                    list.get(place).copied().unwrap_or(T::INFINITY.rank(NONE)),
                )
            });
            return;
        }
        let registers = list.as_chunks::<WIDTH>().0;
        let padding = list.len() - wanted;
        for column in 0..WIDTH {
            for (position, register) in (column * registers.len()..).zip(registers) {
                if position >= padding {
                    write(position - padding, register[column]);
                }
            }
        }
    }
}

impl<T: Ranked> Collector<T> for Nearest<T> {
    #[inline(always)]
    fn take(
        &mut self,
        lane: usize,
        mut hits: u32,
        distances: &[T; LEAF],
        leaf: &Leaf<T>,
        bounds: &mut Bounds<T>,
    ) {
        let rows = leaf.rows;
        let list = &mut self.lists[lane];
        let wanted = self.wanted[lane];
        let own_row = self.own_rows[lane];
        // One nearest point is among the nearest of a leaf, so the rest need not be tried.
        if wanted == 1 && own_row == NONE && leaf.len == LEAF && hits.count_ones() > 2 {
            hits &= T::at_most(distances, &[least(distances); LEAF]);
        }
        if wanted <= T::SORTED_LIMIT {
            for point in set_bits(hits) {
                let rank = if rows[point] == own_row {
                    T::INFINITY.rank(NONE)
                } else {
                    distances[point].rank(rows[point])
                };
                T::insert(list.as_chunks_mut().0, rank);
            }
        } else {
            let due = if list.len() < wanted {
                wanted
            } else {
                wanted + wanted / 2
            };
            for point in set_bits(hits).filter(|&point| rows[point] != own_row) {
                list.push(distances[point].rank(rows[point]));
            }
            if list.len() < due {
                return;
            }
            keep_best::<T>(list, wanted);
        }
        (bounds.distances[lane], bounds.rows[lane]) = T::unrank(list[list.len() - 1]);
    }
}

/// By halving, which becomes SIMD.
#[inline(always)]
fn least<T: Ranked>(values: &[T; LEAF]) -> T {
    let mut lowest = [T::ZERO; 8];
    for (lane, lowest) in lowest.iter_mut().enumerate() {
        let of_half = |first: usize| smaller(values[first + lane], values[first + 8 + lane]);
        *lowest = smaller(of_half(0), of_half(16));
    }
    let [a, b, c, d, e, f, g, h] = lowest;
    smaller(
        smaller(smaller(a, e), smaller(b, f)),
        smaller(smaller(c, g), smaller(d, h)),
    )
}

/// Keeps the `wanted` lowest, with the highest of them last.
fn keep_best<T: Ranked>(list: &mut Vec<T::Rank>, wanted: usize) {
    if list.len() >= wanted {
        list.select_nth_unstable_by(wanted - 1, T::order);
        list.truncate(wanted);
    }
}

/// The number of points within `limit` of each query. A query stops counting once it has `enough`.
pub struct Counter<T> {
    pub counts: [u32; LEAF],
    pub limit: T,
    pub enough: u32,
}

impl<T: Ranked> Collector<T> for Counter<T> {
    /// A box that lies wholly within the limit is counted at once.
    #[inline(always)]
    fn settle(&mut self, group: &Group<T>, span: Span, mut lanes: u32) -> u32 {
        if self.enough < u32::MAX {
            for lane in set_bits(lanes) {
                lanes ^= u32::from(self.counts[lane] >= self.enough) << lane;
            }
        }
        let inside = lanes & group.holding(span, self.limit);
        if inside == 0 {
            return lanes;
        }
        for (lane, count) in self.counts.iter_mut().enumerate() {
            *count += if inside >> lane & 1 == 1 { span.len } else { 0 };
        }
        lanes & !inside
    }

    #[inline(always)]
    fn take(&mut self, lane: usize, hits: u32, _: &[T; LEAF], _: &Leaf<T>, _: &mut Bounds<T>) {
        self.counts[lane] += hits.count_ones();
    }
}
