//! The best candidates of each query in a group.

use super::lanes::{Ranked, Simd};
use super::network::{self, BATCH, Block};
use super::rank::{Key, Rank, WIDTH};
use super::traverse::{Bounds, Collector, Group};
use super::tree::{LEAF, Leaf};
use crate::compute::host::set_bits;
use crate::compute::search::tree::geometry::smaller;
use crate::data::NONE;

/// A batch of padding, less than a batch that waits, and a leaf.
const STACK: usize = 2 * BATCH + LEAF;

/// How lists are kept, by the length of a group's longest.
#[derive(Clone, Copy, PartialEq)]
enum Keeping {
    /// Only the best so far.
    Single,
    /// Candidates wait on a stack, and are merged in a batch at a time.
    Sorted,
    /// Candidates pile up, and the best are selected now and then.
    Selected,
}

/// It is reused from group to group.
pub struct Nearest<T, R: Rank<T>> {
    keeping: Keeping,
    wanted: [usize; LEAF],
    own_rows: [u32; LEAF],
    singles: [R; LEAF],
    /// For each [`WIDTH`] queries, `blocks` of them.
    sorted: Vec<Block<R>>,
    blocks: usize,
    stacks: [[R; STACK]; LEAF],
    tops: [usize; LEAF],
    selected: [Vec<R>; LEAF],
    /// Of the leaf at hand.
    hits: [u32; LEAF],
    distances: [[T; LEAF]; LEAF],
}

impl<T: Ranked, R: Rank<T>> Default for Nearest<T, R> {
    fn default() -> Self {
        let none = R::new(T::INFINITY, NONE);
        Self {
            keeping: Keeping::Single,
            wanted: [0; LEAF],
            own_rows: [NONE; LEAF],
            singles: [none; LEAF],
            sorted: Vec::new(),
            blocks: 0,
            stacks: [[none; STACK]; LEAF],
            tops: [BATCH; LEAF],
            selected: Default::default(),
            hits: [0; LEAF],
            distances: [[T::ZERO; LEAF]; LEAF],
        }
    }
}

impl<T: Ranked, R: Rank<T>> Nearest<T, R> {
    /// Finds points within `limit`. `asked` tells of a query how many, and which row to leave out.
    #[inline(always)]
    pub fn search(&mut self, group: &Group<T>, limit: T, asked: impl Fn(u32) -> (usize, u32)) {
        self.wanted = [0; LEAF];
        for (lane, &query) in group.queries.rows[..group.queries.len].iter().enumerate() {
            (self.wanted[lane], self.own_rows[lane]) = asked(query);
        }
        self.fill(group, limit);
    }

    #[inline(never)]
    fn fill(&mut self, group: &Group<T>, limit: T) {
        let none = R::new(limit, NONE);
        self.keeping = match self.wanted.into_iter().fold(0, usize::max) {
            ..=1 => {
                self.singles = [none; LEAF];
                Keeping::Single
            }
            longest if longest <= R::SORTED_LIMIT => {
                self.blocks = longest.div_ceil(BATCH);
                self.sorted.clear();
                let empty = [R::pack([none; WIDTH]); BATCH];
                self.sorted.resize(self.blocks * LEAF / WIDTH, empty);
                Keeping::Sorted
            }
            _ => {
                self.selected.iter_mut().for_each(Vec::clear);
                Keeping::Selected
            }
        };
        let asking = |lanes, lane: usize| lanes | u32::from(self.wanted[lane] > 0) << lane;
        let lanes = (0..LEAF).fold(0, asking);
        group.traverse(lanes, limit, self);
        if self.keeping == Keeping::Sorted {
            self.merge_waiting(lanes, 1, &mut Bounds::within(limit));
        }
    }

    /// Writes a query's neighbours, nearest first, and pads the rest.
    #[inline(always)]
    pub fn write(&mut self, lane: usize, rows: &mut [u32], distances: &mut [T]) {
        let entries = rows.iter_mut().zip(distances);
        let write = |((row, distance), rank): ((&mut u32, &mut T), R)| {
            (*distance, *row) = rank.parts();
        };
        match self.keeping {
            Keeping::Single => entries.zip([self.singles[lane]]).for_each(write),
            Keeping::Sorted => {
                let list = self.sorted[lane / WIDTH * self.blocks..].as_flattened();
                let ranks = list.iter().map(|packet| R::unpack(packet, lane % WIDTH));
                entries.zip(ranks).for_each(write);
            }
            Keeping::Selected => {
                let list = &mut self.selected[lane];
                keep_best(list, self.wanted[lane]);
                list.sort_unstable_by(R::order);
                list.resize(self.wanted[lane], R::new(T::INFINITY, NONE));
                entries.zip(list.iter().copied()).for_each(write);
            }
        }
    }

    /// Gives whether a batch is waiting.
    #[inline(always)]
    fn push(&mut self, lane: usize, rows: &[u32; LEAF]) -> bool {
        let (hits, distances) = (self.hits[lane], &self.distances[lane]);
        let (stack, own_row) = (&mut self.stacks[lane], self.own_rows[lane]);
        let mut top = self.tops[lane];
        if hits == u32::MAX {
            let none = R::new(T::INFINITY, NONE);
            for (point, slot) in stack[top..][..LEAF].iter_mut().enumerate() {
                let rank = R::new(distances[point], rows[point]);
                *slot = std::hint::select_unpredictable(rows[point] == own_row, none, rank);
            }
            top += LEAF;
        } else {
            for point in set_bits(hits) {
                stack[top] = R::new(distances[point], rows[point]);
                top += usize::from(rows[point] != own_row);
            }
        }
        self.tops[lane] = top;
        top >= 2 * BATCH
    }

    /// Merges batches into the lists of these lanes and their fellows, until fewer than `enough`
    /// candidates wait for each.
    #[inline(never)]
    fn merge_waiting(&mut self, mut lanes: u32, enough: usize, bounds: &mut Bounds<T>) {
        Simd::dispatch(
            #[inline(always)]
            |simd| {
                while lanes != 0 {
                    let first = lanes.trailing_zeros() as usize / WIDTH * WIDTH;
                    lanes &= !(((1 << WIDTH) - 1) << first);
                    let list = &mut self.sorted[first / WIDTH * self.blocks..][..self.blocks];
                    let tops = &mut self.tops.as_chunks_mut::<WIDTH>().0[first / WIDTH];
                    let stacks = &self.stacks.as_chunks::<WIDTH>().0[first / WIDTH];
                    for _ in 0..(tops.iter().copied().fold(0, usize::max) - enough) / BATCH {
                        network::merge::<R>(simd, list, pop(stacks, tops));
                    }
                    for lane in first..first + WIDTH {
                        let last = &list.as_flattened()[self.wanted[lane].saturating_sub(1)];
                        bounds.set(lane, R::unpack(last, lane - first).parts());
                    }
                }
            },
        )
    }

    #[inline(always)]
    fn take_single(
        &mut self,
        group: &Group<T>,
        lane: usize,
        leaf: &Leaf<T>,
        bounds: &mut Bounds<T>,
    ) {
        let (mut hits, distances) = group.hits(lane, leaf, bounds);
        let own_row = self.own_rows[lane];
        // One nearest point is among the nearest of a leaf, so the rest need not be tried.
        if own_row == NONE && leaf.len == LEAF {
            // In plain sight, the halving leads the compiler to vectorise the distances badly.
            hits &= group.at_most(&distances, &[least(std::hint::black_box(&distances)); LEAF]);
        }
        let mut best = self.singles[lane];
        for point in set_bits(hits) {
            let rank = R::new(distances[point], leaf.rows[point]);
            let is_better = (rank < best) & (leaf.rows[point] != own_row);
            best = std::hint::select_unpredictable(is_better, rank, best);
        }
        self.singles[lane] = best;
        bounds.set(lane, best.parts());
    }

    /// Gives the worst of the best, if they have just been selected.
    #[inline(always)]
    fn pile_up(
        &mut self,
        lane: usize,
        hits: u32,
        distances: &[T; LEAF],
        rows: &[u32; LEAF],
    ) -> Option<R> {
        let (list, wanted) = (&mut self.selected[lane], self.wanted[lane]);
        let due = if list.len() < wanted {
            wanted
        } else {
            wanted + wanted / 2
        };
        for point in set_bits(hits).filter(|&point| rows[point] != self.own_rows[lane]) {
            list.push(R::new(distances[point], rows[point]));
        }
        (list.len() >= due).then(|| {
            keep_best(list, wanted);
            list[wanted - 1]
        })
    }
}

impl<T: Ranked, R: Rank<T>> Collector<T> for Nearest<T, R> {
    #[inline(always)]
    fn scan(&mut self, group: &Group<T>, lanes: u32, leaf: &Leaf<T>, bounds: &mut Bounds<T>) {
        match self.keeping {
            Keeping::Single => {
                for lane in set_bits(lanes) {
                    self.take_single(group, lane, leaf, bounds);
                }
            }
            Keeping::Sorted => {
                let mut waiting = 0;
                for lane in set_bits(lanes) {
                    (self.hits[lane], self.distances[lane]) = group.hits(lane, leaf, bounds);
                }
                for lane in set_bits(lanes) {
                    waiting |= u32::from(self.push(lane, leaf.rows)) << lane;
                }
                if waiting != 0 {
                    self.merge_waiting(waiting, BATCH, bounds);
                }
            }
            Keeping::Selected => {
                for lane in set_bits(lanes) {
                    let (hits, distances) = group.hits(lane, leaf, bounds);
                    if let Some(last) = self.pile_up(lane, hits, &distances, leaf.rows) {
                        bounds.set(lane, last.parts());
                    }
                }
            }
        }
    }
}

/// Takes a batch off each stack. One that has less gives its padding.
#[inline(always)]
fn pop<K: Key>(stacks: &[[K; STACK]; WIDTH], tops: &mut [usize; WIDTH]) -> Block<K> {
    let mut top_of = |lane: usize| {
        let start = tops[lane] - BATCH;
        tops[lane] = start.max(BATCH);
        &stacks[lane][start..][..BATCH]
    };
    let [a, b, c, d] = [top_of(0), top_of(1), top_of(2), top_of(3)];
    let mut batch = Block::<K>::default();
    for slot in 0..BATCH {
        batch[slot] = K::pack([a[slot], b[slot], c[slot], d[slot]]);
    }
    batch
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
fn keep_best<K: Key>(list: &mut Vec<K>, wanted: usize) {
    if wanted > 0 && list.len() >= wanted {
        list.select_nth_unstable_by(wanted - 1, K::order);
        list.truncate(wanted);
    }
}
