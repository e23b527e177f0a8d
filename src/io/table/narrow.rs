//! Gives each column of attributes the narrowest type that holds all of its cells.

use bytemuck::Zeroable;

use crate::data::parallel::{self, BLOCK};
use crate::data::{Values, memory};

/// `f64` holds every whole number of this many digits.
pub const EXACT_DIGITS: usize = 15;

/// Each holds all that those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Type {
    U8,
    U16,
    I32,
    I64,
    F64,
}

impl Type {
    #[inline]
    fn of(number: f64) -> Self {
        const TOO_LONG: u64 = 10u64.pow(EXACT_DIGITS as u32);
        match number as i64 {
            whole if whole as f64 != number || whole.unsigned_abs() >= TOO_LONG => Self::F64,
            whole if u8::try_from(whole).is_ok() => Self::U8,
            whole if u16::try_from(whole).is_ok() => Self::U16,
            whole if i32::try_from(whole).is_ok() => Self::I32,
            _ => Self::I64,
        }
    }
}

/// The numbers of one block of rows, row after row.
#[derive(Default)]
pub struct Numbers {
    values: Vec<f64>,
    /// By column.
    types: Vec<Type>,
}

impl Numbers {
    /// A row's columns must all come, in order.
    #[inline]
    pub fn push(&mut self, column: usize, number: f64) {
        self.values.push(number);
        match self.types.get_mut(column) {
            Some(widest) => *widest = Type::of(number).max(*widest),
            None => self.types.push(Type::of(number)),
        }
    }

    fn row_count(&self) -> usize {
        self.values.len() / self.types.len()
    }
}

/// The `width` columns of some blocks, each of which has a row. Threads share the columns of a wide
/// table, and the blocks of a long one.
pub fn columns(blocks: &[Numbers], width: usize) -> Vec<Values> {
    if width == 0 {
        return Vec::new();
    }
    let rows: usize = blocks.iter().map(Numbers::row_count).sum();
    let blocks_per_task = (BLOCK * blocks.len()).div_ceil(rows.max(1)).max(1);
    let groups = Vec::from_iter(blocks.chunks(blocks_per_task).map(Group::new));
    let column = |column: usize| -> Values {
        let types = blocks.iter().map(|block| block.types[column]);
        match types.max().unwrap_or(Type::U8) {
            Type::U8 => gather(&groups, column, |number| number as u8).into(),
            Type::U16 => gather(&groups, column, |number| number as u16).into(),
            Type::I32 => gather(&groups, column, |number| number as i32).into(),
            Type::I64 => gather(&groups, column, |number| number as i64).into(),
            Type::F64 => gather(&groups, column, |number| number).into(),
        }
    };
    let tasks = parallel::blocks(width, BLOCK.div_ceil(rows.max(1)));
    let columns = parallel::map(tasks, |columns| Vec::from_iter(columns.map(column)));
    columns.into_iter().flatten().collect()
}

/// Blocks with enough rows for a task.
struct Group<'a> {
    blocks: &'a [Numbers],
    rows: usize,
}

impl<'a> Group<'a> {
    fn new(blocks: &'a [Numbers]) -> Self {
        let rows = blocks.iter().map(Numbers::row_count).sum();
        Self { blocks, rows }
    }
}

fn gather<T: Zeroable + Send>(
    groups: &[Group],
    column: usize,
    convert: impl Fn(f64) -> T + Sync,
) -> Vec<T> {
    let mut all = memory::zeroed(groups.iter().map(|group| group.rows).sum());
    let mut rest = &mut all[..];
    let tasks = groups
        .iter()
        .filter_map(|group| Some((rest.split_off_mut(..group.rows)?, group.blocks)));
    parallel::for_each(tasks, |(slots, blocks)| {
        let mut slots = slots.iter_mut();
        for block in blocks {
            for (row, slot) in block.values.chunks(block.types.len()).zip(&mut slots) {
                *slot = convert(row[column]);
            }
        }
    });
    all
}

/// Whole numbers too long for `f64`, such as times in nanoseconds, are integers if that keeps each
/// as it was written.
pub fn long_integers(texts: Vec<String>) -> Values {
    let exact = |text: &String| {
        text.parse::<i64>()
            .ok()
            .filter(|&number| itoa::Buffer::new().format(number) == text)
    };
    texts
        .iter()
        .map(exact)
        .collect::<Option<Vec<_>>>()
        .map_or_else(|| texts.into(), Values::from)
}
