//! Nodes listed by their group.

use std::ops::Range;

/// The members of each group in turn.
pub struct Groups {
    /// Where each group starts in `members`, and where the last ends.
    pub offsets: Vec<u32>,
    pub members: Vec<u32>,
}

impl Groups {
    /// Each group's members keep the order that they have in `nodes`. Labels are below `count`.
    pub fn new(nodes: impl Iterator<Item = u32> + Clone, labels: &[u32], count: usize) -> Self {
        // Each group's cursor starts one slot late, so that it ends as the next group's offset.
        let mut offsets = vec![0; count + 2];
        for &label in labels {
            offsets[label as usize + 2] += 1;
        }
        for group in 1..offsets.len() {
            offsets[group] += offsets[group - 1];
        }
        let mut members = vec![0; labels.len()];
        for node in nodes {
            let cursor = &mut offsets[labels[node as usize] as usize + 1];
            members[*cursor as usize] = node;
            *cursor += 1;
        }
        offsets.pop();
        Self { offsets, members }
    }

    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Where a run of groups lies in `members`.
    #[inline]
    pub fn places_of(&self, groups: Range<usize>) -> Range<usize> {
        self.offsets[groups.start] as usize..self.offsets[groups.end] as usize
    }

    #[inline]
    pub fn members_of(&self, groups: Range<usize>) -> &[u32] {
        &self.members[self.places_of(groups)]
    }
}

/// Renumbers labels below their count from 0, in their present order. Gives how many are in use.
pub fn close_gaps(labels: &mut [u32]) -> usize {
    let mut numbers = vec![0; labels.len()];
    for &label in labels.iter() {
        numbers[label as usize] = 1;
    }
    let mut count = 0;
    for number in &mut numbers {
        count += std::mem::replace(number, count);
    }
    for label in labels {
        *label = numbers[*label as usize];
    }
    count as usize
}
