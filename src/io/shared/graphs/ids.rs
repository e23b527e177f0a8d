//! Finds a node's row by its id.

use foldhash::HashMap;

use crate::data::NONE;
use crate::io::shared::edges::plain_number;

/// A table of serial ids has at most this many slots, and so many more for each node.
const FREE_SLOTS: usize = 1 << 12;
const SLOTS_PER_NODE: usize = 16;

/// Most writers call their nodes `7` or `n7`. Such ids index a table, which stays in the cache where
/// a hash map of strings would not.
#[derive(Default)]
pub struct Rows {
    /// For ids without the `n`, and with it.
    serial: [Vec<u32>; 2],
    others: HashMap<String, u32>,
}

impl Rows {
    #[inline]
    pub fn get(&self, id: &str) -> Option<u32> {
        let serial = slot_of(id).and_then(|(table, slot)| self.serial[table].get(slot));
        serial
            .filter(|&&row| row != NONE)
            .or_else(|| self.others.get(id))
            .copied()
    }

    /// Rows are given out in order.
    pub fn insert(&mut self, id: &str, row: u32) {
        let most_slots = FREE_SLOTS + SLOTS_PER_NODE * row as usize;
        let Some((table, slot)) = slot_of(id).filter(|&(_, slot)| slot < most_slots) else {
            self.others.insert(id.to_owned(), row);
            return;
        };
        let table = &mut self.serial[table];
        table.resize(table.len().max(slot + 1), NONE);
        table[slot] = row;
    }
}

#[inline]
fn slot_of(id: &str) -> Option<(usize, usize)> {
    let digits = id.strip_prefix('n').unwrap_or(id);
    Some((id.len() - digits.len(), plain_number(digits)? as usize))
}
