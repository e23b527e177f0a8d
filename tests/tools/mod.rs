//! The tools, in the library.

mod align;
mod audit;
mod clouds;
mod contract;
mod python_source;
