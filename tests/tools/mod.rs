//! The tools, in the library.

mod align;
mod audit;
mod clouds;
mod contract;
mod faces;
mod m3c2;
mod poses;
mod python_source;
mod section;
mod volume;
