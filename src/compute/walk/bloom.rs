//! A Bloom filter of each long row's targets, which spares the CPU most of its fruitless binary
//! searches. It changes no walk.

use std::ops::Range;

use super::step::SHORT_ROW;
use crate::compute::host::Scatter;
use crate::data::{Graph, memory, parallel};

/// A byte for each arc. A target sets two bits in one of its row's bytes.
pub struct BloomFilter(Vec<u8>);

#[inline(always)]
fn place_and_bits(target: u32, degree: usize) -> (usize, u8) {
    let hash = u64::from(target).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let place = ((hash >> 32) * degree as u64) >> 32;
    (
        place as usize,
        1 << (hash >> 29 & 7) | 1 << (hash >> 26 & 7),
    )
}

impl BloomFilter {
    pub fn new(graph: &Graph) -> Self {
        let mut bytes = memory::zeroed(graph.targets().len());
        let rows = Scatter::new(&mut bytes);
        parallel::for_each(parallel::blocks(graph.node_count(), 1 << 10), |nodes| {
            let all_arcs = nodes.map(|node| graph.arcs_of(node as u32));
            for arcs in all_arcs.filter(|arcs| arcs.len() > SHORT_ROW) {
                // SAFETY: nodes share no arcs.
                let row = unsafe { rows.part(arcs.clone()) };
                for &target in &graph.targets()[arcs] {
                    let (place, bits) = place_and_bits(target, row.len());
                    row[place] |= bits;
                }
            }
        });
        Self(bytes)
    }

    /// Whether it is certain that none of a node's `arcs` leads to `target`.
    #[inline(always)]
    pub fn rules_out(&self, arcs: &Range<usize>, target: u32) -> bool {
        let (place, bits) = place_and_bits(target, arcs.len());
        arcs.len() > SHORT_ROW && self.0[arcs.start + place] & bits != bits
    }
}
