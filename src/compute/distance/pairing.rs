//! Pairs the rows of two datasets by their names.

use foldhash::{HashMap, HashMapExt};

/// Why two lists of names do not pair up. Each holds the first name that is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unpaired<'a> {
    /// The second list lacks it.
    OnlyInFirst(&'a str),
    /// The first list lacks it.
    OnlyInSecond(&'a str),
    /// One list has it twice.
    Repeated(&'a str),
}

/// For each of the `first` names, its row among the `second`. Both must hold the same names, each
/// once.
pub fn pair_by_name<'a>(
    first: &'a [String],
    second: &'a [String],
) -> Result<Vec<u32>, Unpaired<'a>> {
    let mut free_rows = HashMap::with_capacity(second.len());
    for (row, name) in (0..).zip(second) {
        if free_rows.insert(name, Some(row)).is_some() {
            return Err(Unpaired::Repeated(name));
        }
    }
    let mut rows = Vec::with_capacity(first.len());
    for name in first {
        let row = free_rows.get_mut(name).ok_or(Unpaired::OnlyInFirst(name))?;
        rows.push(row.take().ok_or(Unpaired::Repeated(name))?);
    }
    match second.iter().find(|name| free_rows[name].is_some()) {
        Some(name) => Err(Unpaired::OnlyInSecond(name)),
        None => Ok(rows),
    }
}
