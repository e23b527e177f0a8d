//! Turns draw data into GPU buffers, off the calling thread where that takes long, and lists what
//! each frame draws from them.

mod buckets;
pub mod by_address;
mod cache;
pub mod chunks;
pub mod draw_list;
pub mod edge_style;
pub mod edges;
pub mod geometry;
pub mod layers;
mod moving;
pub mod node_sizes;
pub mod sizing;
mod triangles;
