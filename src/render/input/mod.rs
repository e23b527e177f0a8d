//! The plain values that say how to draw. They need no graphics stack, so scenes hold them too.

mod camera;
mod category_order;
mod clip;
mod colour_map;
mod layer_id;
mod row_set;
mod scalar_field;
mod visibility;

pub use camera::{Camera, Side, Up};
pub use category_order::{CategoryOrder, NO_GROUP};
pub use clip::Clip;
pub use colour_map::ColourMap;
pub use layer_id::LayerId;
pub use row_set::RowSet;
pub use scalar_field::ScalarField;
pub use visibility::{Filter, VisibilityFilter};
