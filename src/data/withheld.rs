//! Points that LAS flags as withheld keep their rows, and take no part in searches.

use std::sync::Arc;

use super::parallel::{self, BLOCK, blocks};
use super::{Dataset, Float, Kind, Matrix, Rows, Values};
use crate::with_rows;

impl Dataset {
    /// How many rows the file marks as withheld, as LAS can.
    pub fn withheld_count(&self) -> usize {
        let Some(flags) = self.withheld_flags() else {
            return 0;
        };
        let of_block = |rows: std::ops::Range<usize>| match flags {
            // Every LAS file comes this way, so it gets a loop that the compiler can vectorise.
            Values::U8(flags) => flags[rows].iter().filter(|&&flag| flag == 1).count(),
            _ => rows.filter(|&row| flags.number(row) == 1.0).count(),
        };
        parallel::map(blocks(flags.len(), 16 * BLOCK), of_block)
            .into_iter()
            .sum()
    }

    /// What to search in place of `points`, which has a row for each of the dataset's. Withheld
    /// rows are NaN there, so every search and tool passes them by. Without any, this is `points`
    /// itself.
    pub fn searchable(&self, points: Arc<Matrix>) -> Arc<Matrix> {
        match self.withheld_flags() {
            Some(flags) if self.withheld_count() > 0 => {
                Arc::new(with_rows!(&*points, rows => blanked(rows, flags)))
            }
            _ => points,
        }
    }

    fn withheld_flags(&self) -> Option<&Values> {
        self.attribute("withheld")
            .filter(|_| self.kind() == Kind::Cloud)
            .map(|flags| &*flags.values)
    }
}

fn blanked<T: Float>(rows: &Rows<T>, flags: &Values) -> Matrix {
    let values = rows.values();
    let dim = rows.dim();
    let value = |index: usize| {
        if flags.number(index / dim) == 1.0 {
            T::from_f64(f64::NAN)
        } else {
            values[index]
        }
    };
    Matrix::new(parallel::collect(values.len(), value), dim)
}
