//! Strokes that lie over the layers, attached to their rows.
//!
//! Their sizes depend on the view and on how large each row is drawn, so the caller gives a recipe
//! for them, and the renderer asks for the strokes only when something has changed.

use std::any::Any;

use nalgebra::Vector3;

use super::colour::palette::invert_lightness;
use super::gpu::shaders::{Stroke, StrokeBatch};
use super::gpu::{Error, Gpu};
use super::passes::strokes::Strokes;
use super::prepare::chunks::offset_from;
use super::prepare::geometry::{Geometry, finite_position};
use super::prepare::layers::PreparedLayer;
use super::prepare::sizing::Sizing;
use super::view_projection::ViewProjection;
use super::{Backdrop, Camera, LayerId};
use crate::data::Matrix;

/// How much of a highlight shows through a cloud in front of it.
const HIDDEN_ALPHA: f32 = 0.6;

pub trait Highlights: Any + Send + Sync {
    /// In drawing order, as offsets from the camera's target, and in colours for a dark backdrop.
    fn strokes(&self, layers: &DrawnLayers) -> Vec<Stroke>;

    /// `None` leaves the layers as they are.
    fn focus(&self, layers: &DrawnLayers) -> Option<Focus>;

    /// Whether both give the same strokes for the same layers and view.
    fn is_same_as(&self, other: &dyn Highlights) -> bool;
}

/// How far the layers step back behind the highlights, and where they do not.
pub struct Focus {
    /// The share of their contrast with the backdrop that the layers keep.
    pub strength: f32,
    /// Each from [`Stroke::spotlight`].
    pub spotlights: Vec<Stroke>,
}

/// Highlights on the device.
pub struct Uploaded {
    pub strokes: Strokes,
    /// A [`Focus`]'s strength and spotlights.
    pub focus: Option<(f32, Strokes)>,
}

/// The layers as they are in the picture, which may lag behind the draw data.
pub struct DrawnLayers<'a> {
    layers: &'a [PreparedLayer],
    projection: &'a ViewProjection,
}

pub struct DrawnLayer<'a> {
    geometry: &'a Geometry,
    positions: &'a Matrix,
    has_discs: bool,
    sizing: Sizing,
    projection: &'a ViewProjection,
}

/// Where a row is drawn, and how large.
#[derive(Clone, Copy)]
pub struct Anchor {
    /// From the camera's target.
    pub offset: [f32; 3],
    /// The length in the world of one point on screen.
    pub unit: f32,
    /// Its radius in points, if the row is drawn as a disc.
    pub disc: Option<f32>,
}

/// The strokes in the backdrop's colours, and the focus.
pub fn resolve(
    highlights: &dyn Highlights,
    layers: &[PreparedLayer],
    projection: &ViewProjection,
) -> (Vec<Stroke>, Option<Focus>) {
    let layers = DrawnLayers { layers, projection };
    let mut strokes = highlights.strokes(&layers);
    if projection.backdrop == Backdrop::Light {
        for stroke in &mut strokes {
            stroke.start_colour = invert_lightness(stroke.start_colour);
            stroke.end_colour = invert_lightness(stroke.end_colour);
        }
    }
    (strokes, highlights.focus(&layers))
}

pub fn upload(
    gpu: &Gpu,
    highlights: &dyn Highlights,
    layers: &[PreparedLayer],
    projection: &ViewProjection,
) -> Result<Uploaded, Error> {
    let (strokes, focus) = resolve(highlights, layers, projection);
    let style = StrokeBatch {
        hidden_alpha: HIDDEN_ALPHA,
        opacity: 1.0,
        ..StrokeBatch::default()
    };
    let upload = |label, strokes: &[Stroke]| {
        Strokes::upload(gpu, label, strokes, projection.camera.target, style)
    };
    let focus = match focus {
        Some(focus) => Some((focus.strength, upload("spotlights", &focus.spotlights)?)),
        None => None,
    };
    Ok(Uploaded {
        strokes: upload("highlights", &strokes)?,
        focus,
    })
}

impl DrawnLayers<'_> {
    pub fn get(&self, id: LayerId) -> Option<DrawnLayer<'_>> {
        let layer = self.layers.iter().find(|layer| layer.id == id)?;
        Some(DrawnLayer {
            geometry: &layer.prepared.geometry,
            positions: &layer.prepared.geometry.source.positions,
            has_discs: layer.has_discs(),
            sizing: layer.sizing(self.projection),
            projection: self.projection,
        })
    }
}

impl<'a> DrawnLayer<'a> {
    /// For rows that are not yet those in the picture.
    pub fn with_positions(self, positions: &'a Matrix) -> Self {
        Self { positions, ..self }
    }

    pub fn camera(&self) -> &Camera {
        &self.projection.camera
    }

    /// Whether its rows are drawn as rimmed discs, and not as a lit surface.
    pub fn has_discs(&self) -> bool {
        self.has_discs
    }

    /// `None` if the row does not exist or is not finite.
    pub fn anchor(&self, row: u32) -> Option<Anchor> {
        let position = finite_position(self.positions, row)?;
        let depth = self.projection.spread_at(position).max(f64::MIN_POSITIVE);
        let pixels_per_point = self.projection.viewport.pixels_per_point;
        let radius = || self.sizing.radius(self.geometry.node_size(row), depth) / pixels_per_point;
        Some(Anchor {
            offset: offset_from(self.projection.camera.target, position),
            unit: (depth / self.projection.focal_length) as f32 * pixels_per_point,
            disc: self.has_discs.then(radius),
        })
    }
}

impl Anchor {
    pub fn vector_to(self, other: Self) -> Vector3<f32> {
        Vector3::from(other.offset) - Vector3::from(self.offset)
    }

    pub fn towards(self, other: Self, share: f32) -> [f32; 3] {
        (Vector3::from(self.offset) + self.vector_to(other) * share).into()
    }

    /// The ends of a line that goes `share` of the way to another row, less the parts inside the
    /// discs of nodes.
    pub fn line_to(self, other: Self, share: f32) -> Option<[[f32; 3]; 2]> {
        let length = self.vector_to(other).norm();
        let [start, short_by] = [self, other]
            .map(|anchor| anchor.disc.map_or(0.0, |disc| (disc + 1.0) * anchor.unit) / length);
        let end = share.min(1.0 - short_by);
        (start < end).then(|| [start, end].map(|share| self.towards(other, share)))
    }
}
