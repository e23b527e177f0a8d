//! What a traversal keeps: the nearest candidates, or their number.

use super::traverse::{Bounds, Collector};
use super::tree::LEAF;
use crate::compute::host::set_bits;
use crate::data::Float;

/// Up to this length a list stays sorted; past it, shifting costs more than selecting now and then.
const SORTED_LIMIT: usize = 48;

/// A float that joins a row in one integer, which orders by distance and then by row.
pub trait Ranked: Float {
    type Rank: Copy + Default + Ord + Send;

    /// `self` must not be negative.
    fn rank(self, row: u32) -> Self::Rank;
    fn unrank(rank: Self::Rank) -> (Self, u32);
}

macro_rules! impl_ranked {
    ($float:ty, $rank:ty) => {
        impl Ranked for $float {
            type Rank = $rank;

            #[inline(always)]
            fn rank(self, row: u32) -> $rank {
                <$rank>::from(self.to_bits()) << 32 | <$rank>::from(row)
            }

            #[inline(always)]
            fn unrank(rank: $rank) -> (Self, u32) {
                (Self::from_bits((rank >> 32) as _), rank as u32)
            }
        }
    };
}
impl_ranked!(f32, u64);
impl_ranked!(f64, u128);

/// The best candidates of each query in a group. It is reused from group to group.
#[derive(Default)]
pub struct Nearest<T: Ranked> {
    lists: [Vec<T::Rank>; LEAF],
    wanted: [usize; LEAF],
    own_rows: [u32; LEAF],
}

impl<T: Ranked> Nearest<T> {
    /// Starts a list of at most `wanted` points that leaves out `own_row`.
    #[inline(always)]
    pub fn start(&mut self, lane: usize, wanted: usize, own_row: u32) {
        self.lists[lane].clear();
        (self.wanted[lane], self.own_rows[lane]) = (wanted, own_row);
    }

    /// A query's neighbours as (distance, row), nearest first.
    #[inline(always)]
    pub fn finish(&mut self, lane: usize) -> impl Iterator<Item = (T, u32)> {
        if self.wanted[lane] > SORTED_LIMIT {
            keep_best(&mut self.lists[lane], self.wanted[lane]);
            self.lists[lane].sort_unstable();
        }
        self.lists[lane].iter().map(|&rank| T::unrank(rank))
    }
}

impl<T: Ranked> Collector<T> for Nearest<T> {
    #[inline(always)]
    fn take(&mut self, lane: usize, hits: u32, distances: &[T; LEAF], rows: &[u32; LEAF], bounds: &mut Bounds<T>) {
        let (list, wanted, own_row) = (&mut self.lists[lane], self.wanted[lane], self.own_rows[lane]);
        let ranks =
            set_bits(hits).filter(|&point| rows[point] != own_row).map(|point| distances[point].rank(rows[point]));
        let is_full = if wanted <= SORTED_LIMIT {
            ranks.for_each(|rank| insert_sorted(list, wanted, rank));
            list.len() == wanted
        } else {
            let was_short = list.len() < wanted;
            list.extend(ranks);
            let is_due = list.len() >= if was_short { wanted } else { wanted + wanted / 2 };
            if is_due {
                keep_best(list, wanted);
            }
            is_due
        };
        if is_full {
            (bounds.distances[lane], bounds.rows[lane]) = T::unrank(list[wanted - 1]);
        }
    }
}

#[inline(always)]
fn insert_sorted<R: Copy + Ord>(list: &mut Vec<R>, wanted: usize, rank: R) {
    if list.len() < wanted {
        list.push(rank);
    } else if rank > list[wanted - 1] {
        return;
    }
    let mut place = list.len() - 1;
    while place > 0 && list[place - 1] > rank {
        list[place] = list[place - 1];
        place -= 1;
    }
    list[place] = rank;
}

/// Keeps the `wanted` lowest, with the highest of them last.
fn keep_best<R: Ord>(list: &mut Vec<R>, wanted: usize) {
    if list.len() >= wanted {
        list.select_nth_unstable(wanted - 1);
        list.truncate(wanted);
    }
}

/// The number of points within each query's bound, which never moves.
pub struct Counts(pub [u32; LEAF]);

impl<T> Collector<T> for Counts {
    #[inline(always)]
    fn take(&mut self, lane: usize, hits: u32, _: &[T; LEAF], _: &[u32; LEAF], _: &mut Bounds<T>) {
        self.0[lane] += hits.count_ones();
    }
}
