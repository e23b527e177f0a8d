//! Draws points, meshes and graphs with wgpu, with or without a window, and tells what is under a
//! pixel. It takes draw data, and knows nothing of where that comes from.
//!
//! A frame has two parts, and each is drawn again only if what it shows has changed. The first is
//! the layers: points are rasterised into a visibility buffer, coloured and lit, and edges and
//! nodes go over them. The second is the highlights, on a copy of the first. Sorting, colouring and
//! sampling edges run on other threads.
//!
//! Without the feature `window`, only the plain inputs are built, such as [`Camera`] and [`Clip`].

#[cfg(feature = "window")]
mod colour;
#[cfg(feature = "window")]
mod draw_data;
#[cfg(feature = "window")]
mod gpu;
#[cfg(feature = "window")]
mod highlights;
mod input;
#[cfg(feature = "window")]
mod passes;
#[cfg(feature = "window")]
mod prepare;
#[cfg(feature = "window")]
mod renderer;
#[cfg(feature = "window")]
mod view_projection;

pub use self::input::{
    Camera, CategoryOrder, Clip, ColourMap, Filter, LayerId, NO_GROUP, RowSet, ScalarField, Side,
    Up, VisibilityFilter,
};
#[cfg(feature = "window")]
pub use self::{
    colour::{histogram::Histogram, mapping::Legend, palette::ramp},
    draw_data::DrawData,
    gpu::{Error, device_descriptor},
    renderer::{Frame, Pick, Picture, Renderer},
    view_projection::{Backdrop, Viewport},
};

// For building draw data.
#[cfg(feature = "window")]
pub(crate) use self::{
    colour::buffer::{ColourSource, RgbChannels},
    colour::mapping::ColourMapping,
    colour::palette::{MISSING_COLOUR, category_colour, lighten, with_alpha},
    draw_data::{EdgeData, LayerData, SelectedRows},
    gpu::shaders::Stroke,
    highlights::{Anchor, DrawnLayer, DrawnLayers, Focus, Highlights},
    passes::strokes::with_casing,
    prepare::{by_address::ByAddress, node_sizes::NodeSizes},
    renderer::figure,
};
