//! Each query's best neighbours so far, as parts' own results are merged in.

use crate::compute::search::{Metric, Neighbourhood};
use crate::data::parallel::{self, BLOCK};
use crate::data::{Float, Matrix, Within};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    pub row: u64,
    pub distance: f64,
    /// What an index orders by. Two sums may have one root.
    sum: f64,
}

pub struct Lists {
    /// Nearest first.
    pub lists: Vec<Vec<Neighbour>>,
    /// Those inside the radius that a cap left out.
    pub dropped: u64,
}

/// One search of one part.
pub struct Answer<'a> {
    pub queries: &'a Matrix,
    /// Those of them that asked. They ascend.
    pub asking: &'a [u32],
    pub points: &'a Matrix,
    pub row_of: &'a (dyn Fn(u32) -> u64 + Sync),
    pub found: &'a Within,
}

impl Lists {
    pub fn new(count: usize) -> Self {
        Self {
            lists: vec![Vec::new(); count],
            dropped: 0,
        }
    }

    pub fn merge(&mut self, answer: &Answer, neighbourhood: Neighbourhood, metric: Metric) {
        let most = neighbourhood.most().unwrap_or(usize::MAX);
        let is_f32 = matches!(answer.found.neighbours.distances, Matrix::F32(_));
        let blocks = self.lists.chunks_mut(BLOCK).enumerate();
        let dropped = parallel::map(blocks, |(block, lists)| {
            let first = block * BLOCK;
            let place = |query: usize| answer.asking.partition_point(|&it| (it as usize) < query);
            let mut dropped = 0;
            for place in place(first)..place(first + lists.len()) {
                let query = answer.asking[place] as usize;
                let centre = answer.queries.position(query);
                let list = &mut lists[query - first];
                list.reserve_exact(answer.found.neighbours.indices_of(place).len());
                for (index, distance) in answer.found.neighbours.of(place) {
                    let point = answer.points.position(index as usize);
                    let sum = if is_f32 { sum::<f32> } else { sum::<f64> };
                    list.push(Neighbour {
                        row: (answer.row_of)(index),
                        distance,
                        sum: sum(metric, centre, point),
                    });
                }
                list.sort_by(|a, b| {
                    let by_distance = a.distance.total_cmp(&b.distance);
                    by_distance
                        .then(a.sum.total_cmp(&b.sum))
                        .then(a.row.cmp(&b.row))
                });
                dropped += list.len().saturating_sub(most) as u64;
                list.truncate(most);
            }
            dropped
        });
        if let Neighbourhood::Radius { .. } = neighbourhood {
            self.dropped += answer.found.dropped + dropped.into_iter().sum::<u64>();
        }
    }
}

/// As a tree adds it.
fn sum<T: Float>(metric: Metric, a: [f64; 3], b: [f64; 3]) -> f64 {
    let norm = metric.tree_norm(3).expect("the metric is a length");
    let difference = |axis: usize| T::from_f64(a[axis]) - T::from_f64(b[axis]);
    let add = |sum, axis| norm.accumulate(sum, difference(axis));
    (0..3).fold(T::ZERO, add).into()
}
