//! Tools made of operators. They turn results into the figures that people read, and know nothing of the window.

mod fork;
mod heat;
mod profile;

pub use fork::{Branch, Fork, Share};
pub use heat::{edge_heat, gains, log_visits, log_visits_range};
pub use profile::Profile;
