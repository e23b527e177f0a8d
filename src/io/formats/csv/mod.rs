//! Writes CSV, by rows or by edges. `io::table` reads it, with all other text tables.

mod edges;
mod rows;

pub use edges::write as write_edges;
pub use rows::{write as write_rows, write_part};
