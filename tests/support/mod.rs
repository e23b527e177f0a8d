//! What the tests of several folders share.

mod devices;
mod files;
pub mod points;
pub mod surveys;
mod workspace;

pub use devices::{has_cuda, on_every_device};
pub use files::{CENTRE, Files, SIDE};
pub use workspace::{PATIENCE, empty, errors, figure, grid, opened, perform, selected};
