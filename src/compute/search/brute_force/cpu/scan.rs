//! One task of a search: streams points past a block of queries, and measures a point exactly as
//! soon as it passes the filter, which tightens the query's bound for the rest.

use std::ops::Range;

use super::cells::Cells;
use super::filter::Filter;
use super::piles::Piles;
use super::rounding::Terms;
use super::rows::Rows;
use super::scores::{PANEL, Pair, QUERIES};
use crate::compute::Result;
use crate::compute::host::{set_bits, with_simd};
use crate::compute::search::Neighbourhood;
use crate::compute::search::brute_force::Side;
use crate::compute::search::request::Request;
use crate::data::{Float, Progress, parallel};

/// Places between two looks at the cancel flag.
const STRETCH: usize = 1 << 12;
/// Values in one part of a scan that threads share.
const PART_VALUES: usize = 1 << 20;

/// One query's candidates.
#[derive(Clone)]
pub struct List<T> {
    pub query: u32,
    pub own_row: u32,
    /// Until the scan ends: in no order, and up to twice as many as are wanted.
    pub best: Vec<(T, u32)>,
    bound: T,
    pub within_limit: u64,
}

impl<T: Float> List<T> {
    /// An empty list for the points that are at most `bound` away.
    pub fn new(request: &Request<T>, query: u32, bound: T) -> Self {
        Self {
            query,
            own_row: request.own_row(query),
            best: Vec::new(),
            bound,
            within_limit: 0,
        }
    }
}

/// The places to scan next, given the lists so far.
type NextPlaces<'a, T> = dyn FnMut(&[List<T>]) -> Option<Range<usize>> + 'a;

pub struct Scan<'a, T: Float> {
    pub points: Rows<'a, T>,
    pub queries: Rows<'a, T>,
    pub request: &'a Request<'a, T>,
    pub progress: &'a Progress,
    /// By place: the point's row. The first row of a pile stands for all of it.
    pub order: &'a [u32],
    pub piles: &'a Piles,
    pub filter: Option<&'a Filter<T>>,
}

impl<T: Float> Scan<'_, T> {
    /// Fills the lists, nearest first.
    pub fn run(&self, lists: &mut [List<T>]) -> Result<()> {
        let mut stretches = parallel::blocks(self.order.len(), STRETCH);
        self.run_over(lists, &mut |_| stretches.next())
    }

    /// The same for a scan in the order of `cells`. It takes the nearest first, and passes over
    /// those that lie beyond every list's bound.
    pub fn run_by_cells(&self, lists: &mut [List<T>], cells: &Cells<T>) -> Result<()> {
        let of_list = |list: &List<T>| cells.bounds(self.queries, list.query);
        let bounds = Vec::from_iter(lists.iter().map(of_list));
        let summed = |cell: usize| bounds.iter().map(|bounds| bounds[cell]).sum::<f64>();
        let mut order = Vec::from_iter((0..cells.len()).map(|cell| (summed(cell), cell)));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut left = order.into_iter().map(|(_, cell)| cell);
        self.run_over(lists, &mut |lists| {
            let is_beyond = |cell: usize| {
                let mut pairs = lists.iter().zip(&bounds);
                pairs.all(|(list, bounds)| bounds[cell] > list.bound.into())
            };
            let cell = left.find(|&cell| !is_beyond(cell))?;
            Some(cells.places(cell))
        })
    }

    fn run_over(&self, lists: &mut [List<T>], next: &mut NextPlaces<T>) -> Result<()> {
        let mut rounded = self.filter.map(|filter| self.round(filter, lists));
        while let Some(stretch) = next(lists) {
            with_simd(
                #[inline(always)]
                || match self.filter.zip(rounded.as_mut()) {
                    Some((filter, rounded)) => self.filtered(filter, rounded, lists, stretch),
                    None => {
                        for place in stretch {
                            for list in &mut *lists {
                                self.offer(list, place);
                            }
                        }
                    }
                },
            );
            self.progress.check()?;
        }
        for list in lists {
            self.finish(list);
        }
        Ok(())
    }

    /// As [`Self::run`] without a filter, for too few queries to keep the threads busy. Each thread
    /// takes a part of the points instead, so that they are read once.
    pub fn run_in_parts(&self, lists: &mut [List<T>]) -> Result<()> {
        let fair_share = self.order.len().div_ceil(4 * rayon::current_num_threads());
        let part_len = fair_share.max(PART_VALUES.div_ceil(self.points.dim));
        let parts = parallel::try_map(self.order.chunks(part_len), |order| {
            let mut of_part = lists.to_vec();
            Scan { order, ..*self }.run(&mut of_part).map(|()| of_part)
        })?;
        for of_part in parts {
            for (list, found) in lists.iter_mut().zip(of_part) {
                list.best.extend(found.best);
                list.within_limit += found.within_limit;
            }
        }
        for list in lists {
            self.finish(list);
        }
        Ok(())
    }

    fn finish(&self, list: &mut List<T>) {
        let most = self.request.neighbourhood.max_len() as usize;
        keep_best(&mut list.best, most);
        list.best.sort_unstable_by(nearer);
        list.best.shrink_to_fit();
    }

    fn round(&self, filter: &Filter<T>, lists: &[List<T>]) -> Vec<Group> {
        let mut one = vec![[0; 2]; filter.pairs()];
        let group = |lists: &[List<T>]| {
            let pairs = vec![Default::default(); one.len()];
            let mut group = Group {
                pairs,
                terms: Default::default(),
                floors: [f32::NAN; QUERIES],
            };
            for (lane, list) in lists.iter().enumerate() {
                group.terms[lane] = filter.round(self.queries, list.query, Side::Queries, &mut one);
                group.floors[lane] = filter.floor(group.terms[lane], list.bound);
                group
                    .pairs
                    .iter_mut()
                    .zip(&one)
                    .for_each(|(lanes, &pair)| lanes[lane] = pair);
            }
            group
        };
        lists.chunks(QUERIES).map(group).collect()
    }

    #[inline(always)]
    fn filtered(
        &self,
        filter: &Filter<T>,
        groups: &mut [Group],
        lists: &mut [List<T>],
        places: Range<usize>,
    ) {
        for panel in places.start / PANEL..places.end.div_ceil(PANEL) {
            for (group, lists) in groups.iter_mut().zip(lists.chunks_mut(QUERIES)) {
                let masks = filter.passing(panel, &group.pairs, &group.floors);
                if masks == [0; QUERIES] {
                    continue;
                }
                for (lane, list) in lists
                    .iter_mut()
                    .enumerate()
                    .filter(|&(lane, _)| masks[lane] != 0)
                {
                    for place in set_bits(masks[lane])
                        .map(|point| panel * PANEL + point)
                        .filter(|place| places.contains(place))
                    {
                        self.offer(list, place);
                    }
                    group.floors[lane] = filter.floor(group.terms[lane], list.bound);
                }
            }
        }
    }

    #[inline(always)]
    fn offer(&self, list: &mut List<T>, place: usize) {
        let row = self.order[place];
        let distance = self
            .queries
            .distance(list.query, &self.points, row, self.request.metric);
        if distance <= list.bound {
            match self.piles.of(row) {
                Some(pile) => self.take_pile(list, distance, pile),
                None if row != list.own_row => {
                    list.within_limit += 1;
                    self.take(list, distance, row);
                }
                None => {}
            }
        }
    }

    #[inline(never)]
    fn take_pile(&self, list: &mut List<T>, distance: T, pile: &[u32]) {
        let own_row = list.own_row;
        list.within_limit += pile.len() as u64 - u64::from(pile.binary_search(&own_row).is_ok());
        let others = pile.iter().filter(|&&row| row != own_row);
        for &row in others.take(self.request.neighbourhood.max_len() as usize) {
            self.take(list, distance, row);
        }
    }

    #[inline(always)]
    fn take(&self, list: &mut List<T>, distance: T, row: u32) {
        list.best.push((distance, row));
        let most = self.request.neighbourhood.max_len() as usize;
        if list.best.len() > most + most / 2 {
            keep_best(&mut list.best, most);
            // A radius search must go on counting what its cap drops.
            if matches!(self.request.neighbourhood, Neighbourhood::Knn(_)) {
                list.bound = list.best[most - 1].0;
            }
        }
    }
}

/// The queries that share one tile of products.
struct Group {
    pairs: Vec<[Pair; QUERIES]>,
    terms: [Terms; QUERIES],
    floors: [f32; QUERIES],
}

fn nearer<T: Float>(a: &(T, u32), b: &(T, u32)) -> std::cmp::Ordering {
    a.partial_cmp(b).expect("no candidate's distance is NaN")
}

/// Keeps the `most` nearest, with the farthest of them last.
fn keep_best<T: Float>(best: &mut Vec<(T, u32)>, most: usize) {
    if best.len() > most {
        best.select_nth_unstable_by(most - 1, nearer);
        best.truncate(most);
    }
}
