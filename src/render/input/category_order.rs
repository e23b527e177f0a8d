//! The order in which categories get their hues.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::ScalarField;
use crate::data::parallel::{self, BLOCK, blocks};

/// The label that clusterings and classifiers give to rows of no group.
pub const NO_GROUP: &str = "-1";
/// Among more categories than this, no hue is told from the others anyway.
const MOST_KEPT: usize = 4096;

/// Categories whose hues are settled, so that they keep them when others come or go. Any others
/// follow in their own order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CategoryOrder(pub Arc<Vec<String>>);

impl CategoryOrder {
    /// With the hues of all that a field of `len` rows has now settled too.
    pub fn settled(&self, field: &ScalarField, len: usize) -> Self {
        let present = field.categories(len, MOST_KEPT).unwrap_or_default();
        let grouped = &present[usize::from(present.first().is_some_and(|it| it == NO_GROUP))..];
        let known = HashSet::from_iter(self.0.iter());
        let new = grouped.iter().filter(|name| !known.contains(name));
        Self(Arc::new(self.0.iter().chain(new).cloned().collect()))
    }

    /// The number of each one's hue. `names` are in their own order.
    pub fn hues(&self, names: impl ExactSizeIterator<Item = String>) -> Vec<usize> {
        if self.0.is_empty() {
            return (0..names.len()).collect();
        }
        let settled: HashMap<_, _> = self.0.iter().zip(0..).collect();
        let mut unused = self.0.len()..;
        let hue = |name| settled.get(&name).copied().or_else(|| unused.next());
        names.filter_map(hue).collect()
    }
}

impl ScalarField {
    /// The values of `len` rows in order, as a legend names them, unless there are more than `most`.
    pub fn categories(&self, len: usize, most: usize) -> Option<Vec<String>> {
        let field = self.single();
        if let Some(texts) = field.texts() {
            let mut names = distinct(len, most, |row| &texts[row])?;
            names.retain(|name| !name.is_empty());
            names.sort_unstable();
            return Some(names.into_iter().cloned().collect());
        }
        let bits = distinct(len, most, |row| field.number(row).to_bits())?;
        let mut numbers = Vec::from_iter(bits.into_iter().map(f64::from_bits));
        numbers.retain(|number| !number.is_nan());
        numbers.sort_unstable_by(f64::total_cmp);
        Some(numbers.iter().map(f64::to_string).collect())
    }
}

fn distinct<T: Eq + std::hash::Hash + Send>(
    len: usize,
    most: usize,
    value_of: impl Fn(usize) -> T + Sync,
) -> Option<Vec<T>> {
    let parts = parallel::try_map(blocks(len, 4 * BLOCK), |rows| {
        let mut seen = HashSet::default();
        seen.extend(rows.map(&value_of));
        if seen.len() <= most {
            Ok(seen)
        } else {
            Err(())
        }
    });
    let all = HashSet::from_iter(parts.ok()?.into_iter().flatten());
    (all.len() <= most).then(|| all.into_iter().collect())
}
