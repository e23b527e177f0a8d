//! Sums the weights of a few edges by the group that they lead to.

use crate::data::NONE;

/// Slots for each group, so that most are found at the first try.
const SPARSENESS: usize = 8;
/// So many slots stay in the nearest cache.
const FEWEST_SLOTS: usize = 1 << 10;

/// A hash table with linear probing, which gives its groups in the order in which they came.
#[derive(Default)]
pub struct Ties {
    slots: Vec<(u32, f32)>,
    /// The slots in use come first, with a place to spare.
    used: Vec<u32>,
    count: usize,
    mask: usize,
    /// Groups are spread over the slots by this multiplier, or by 1 if each has its own.
    multiplier: u64,
}

impl Ties {
    /// Makes room for the groups of some arcs, which are numbered below `limit`. The table is empty.
    #[inline]
    pub fn prepare(&mut self, arcs: usize, limit: usize) {
        let wanted = (SPARSENESS * arcs).clamp(FEWEST_SLOTS, limit.max(FEWEST_SLOTS));
        let size = wanted.next_power_of_two();
        if self.slots.len() < size {
            self.slots.resize(size, (NONE, 0.0));
            self.used.resize(size + 1, 0);
        }
        self.mask = size - 1;
        self.multiplier = if size >= limit {
            1 << 32
        } else {
            0x9e37_79b9_7f4a_7c15
        };
    }

    /// Adds each weight to its group's.
    #[inline(always)]
    pub fn add_all(&mut self, arcs: impl Iterator<Item = (u32, f32)>) {
        let (slots, used) = (&mut self.slots[..=self.mask], &mut self.used[..]);
        let (mask, multiplier, mut count) = (self.mask, self.multiplier, self.count);
        for (group, weight) in arcs {
            let mut slot = (u64::from(group).wrapping_mul(multiplier) >> 32) as usize & mask;
            // One test for both cases, since which of them holds cannot be predicted.
            while (slots[slot].0 ^ group).min(!slots[slot].0) != 0 {
                slot = (slot + 1) & mask;
            }
            let (held, sum) = slots[slot];
            used[count] = slot as u32;
            count += usize::from(held == NONE);
            slots[slot] = (group, sum + weight);
        }
        self.count = count;
    }

    /// Each group with its sum. Once all are taken, the table is empty.
    #[inline(always)]
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, f32)> {
        let slots = &mut self.slots[..];
        let used = self.used[..std::mem::take(&mut self.count)].iter();
        used.map(move |&slot| std::mem::replace(&mut slots[slot as usize], (NONE, 0.0)))
    }
}
