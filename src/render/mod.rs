//! Draws a [`Scene`] with wgpu, with or without a window, and tells what is under a pixel.
//!
//! A frame has two parts, and each is drawn again only if what it shows has changed. The first is
//! the layers: points are rasterised into a visibility buffer, coloured and lit, and edges and
//! nodes go over them. The second is the highlights, on a copy of the first. Sorting, colouring and
//! choosing edges run on other threads.

#[cfg(feature = "window")]
mod chunks;
#[cfg(feature = "window")]
mod density;
#[cfg(feature = "window")]
mod edge_look;
#[cfg(feature = "window")]
mod edges;
#[cfg(feature = "window")]
mod faces;
#[cfg(feature = "window")]
mod gpu;
#[cfg(feature = "window")]
mod highlights;
#[cfg(feature = "window")]
mod histogram;
mod input;
#[cfg(feature = "window")]
mod latest;
#[cfg(feature = "window")]
mod layers;
#[cfg(feature = "window")]
mod lens;
#[cfg(feature = "window")]
mod node_sizes;
#[cfg(feature = "window")]
mod pace;
#[cfg(feature = "window")]
mod pages;
#[cfg(feature = "window")]
mod palette;
#[cfg(feature = "window")]
mod pick;
#[cfg(feature = "window")]
mod picture;
#[cfg(feature = "window")]
mod plan;
#[cfg(feature = "window")]
mod points;
#[cfg(feature = "window")]
mod polygons;
#[cfg(feature = "window")]
mod prepared;
#[cfg(feature = "window")]
mod renderer;
#[cfg(feature = "window")]
mod shaders;
#[cfg(feature = "window")]
mod shades;
#[cfg(feature = "window")]
mod sizing;
#[cfg(feature = "window")]
mod sketch;
#[cfg(feature = "window")]
mod stopwatch;
#[cfg(feature = "window")]
mod strokes;
#[cfg(feature = "window")]
mod targets;
#[cfg(feature = "window")]
mod tint;

#[cfg(feature = "window")]
pub use gpu::{Error, device_descriptor};
#[cfg(feature = "window")]
pub use highlights::FEW_WALKS;
#[cfg(feature = "window")]
pub use histogram::Histogram;
pub use input::*;
#[cfg(feature = "window")]
pub use lens::{Backdrop, Viewport};
#[cfg(feature = "window")]
pub use palette::{
    CONTRAST_COLOURS, DROPPED_COLOUR, FEATURE_COLOUR, GRADIENT_COLOUR, NEIGHBOUR_COLOUR,
    OVERLAP_COLOUR, SELECTED_COLOUR, SELECTION_COLOUR, ramp, turn_colour, walk_colour,
};
#[cfg(feature = "window")]
pub use pick::Pick;
#[cfg(feature = "window")]
pub use picture::Picture;
#[cfg(feature = "window")]
pub use tint::Legend;

#[cfg(feature = "window")]
pub use renderer::{Frame, Renderer};
