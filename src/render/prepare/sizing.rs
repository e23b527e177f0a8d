//! How large a layer's points are on screen.
//!
//! A cloud's splats have a size in the world, so they close the gaps at any zoom until they reach a
//! limit in pixels. A graph's nodes have a size in pixels that follows the zoom only within narrow
//! limits, so that zooming in pulls them apart.

use nalgebra::Vector3;

use super::chunks::median;
use super::geometry::Geometry;
use crate::render::gpu::shaders::LARGEST_RADIUS;
use crate::render::view_projection::ViewProjection;

/// In points: the largest splat of a cloud too small to be a surface, and of a large one.
const MOST_SPLAT_RADIUS: [f32; 2] = [4.5, 20.0];
/// In points: the least radius of a node of size 1, in a huge graph and in a small one.
const LEAST_NODE_RADIUS: [f64; 2] = [1.3, 4.0];
/// In points: the greatest radius of a node of size 1.
const MOST_NODE_RADIUS: f64 = 8.0;
/// A node's radius, against the room that it would have if all were spread evenly.
const NODE_SHARE_OF_ROOM: f64 = 0.4;
/// In points: the radius of an overlay's markers where they are many, and where they are few.
const MARKER_RADIUS: [f32; 2] = [1.2, 6.5];
/// In points: the least and the greatest radius of a sparse cloud's points.
const SPARSE_RADIUS: [f32; 2] = [0.6, 1.4];
const NODES_SAMPLED: usize = 512;

#[derive(Clone, Copy, Debug)]
pub struct Sizing {
    pub scale: f32,
    pub min_radius: f32,
    pub max_radius: f32,
}

impl Sizing {
    pub fn of(geometry: &Geometry, point_size: f32, projection: &ViewProjection) -> Self {
        let pixels_per_point = projection.viewport.pixels_per_point;
        let natural = if geometry.is_nodes() {
            Self {
                scale: node_scale(geometry, projection),
                min_radius: 0.8 * pixels_per_point,
                max_radius: 28.0 * pixels_per_point,
            }
        } else {
            let most = ((geometry.rows.len() as f32).sqrt() / 8.0)
                .clamp(MOST_SPLAT_RADIUS[0], MOST_SPLAT_RADIUS[1]);
            Self {
                scale: projection.focal_length as f32,
                min_radius: 0.4 * pixels_per_point,
                max_radius: most * pixels_per_point,
            }
        };
        Self {
            min_radius: natural.min_radius * point_size.max(1.0),
            ..natural
        }
        .times(point_size)
    }

    /// Crisp points. Splats that closed the gaps between a scanner's rings would be blobs.
    pub fn of_sparse(point_size: f32, projection: &ViewProjection) -> Self {
        let [min_radius, max_radius] =
            SPARSE_RADIUS.map(|radius| radius * projection.viewport.pixels_per_point);
        let natural = Self {
            scale: 0.5 * projection.focal_length as f32,
            min_radius: min_radius * point_size,
            max_radius,
        };
        natural.times(point_size)
    }

    /// One size on screen for all of an overlay's points, which mark a surface and must not close
    /// it.
    pub fn of_overlay(count: usize, point_size: f32, projection: &ViewProjection) -> Self {
        let radius = (150.0 / (count as f32).sqrt()).clamp(MARKER_RADIUS[0], MARKER_RADIUS[1])
            * projection.viewport.pixels_per_point;
        let radius = (radius * point_size).min(LARGEST_RADIUS);
        Self {
            scale: 0.0,
            min_radius: radius,
            max_radius: radius,
        }
    }

    pub fn times(self, factor: f32) -> Self {
        let max_radius = (self.max_radius * factor)
            .max(self.min_radius)
            .min(LARGEST_RADIUS);
        Self {
            scale: self.scale * factor,
            min_radius: self.min_radius.min(max_radius),
            max_radius,
        }
    }

    /// In pixels, as the shaders work it out.
    pub fn radius(&self, size: f32, spread: f64) -> f32 {
        (size * self.scale / spread as f32).clamp(self.min_radius, self.max_radius)
    }
}

fn node_scale(geometry: &Geometry, projection: &ViewProjection) -> f32 {
    let ahead: Vec<_> = geometry
        .sample(NODES_SAMPLED)
        .map(|position| projection.view_of(position))
        .filter(|node| node.z > projection.camera.near())
        .collect();
    if ahead.is_empty() {
        return 0.0;
    }
    let centre = Vector3::from_fn(|axis, _| median(ahead.iter().map(|node| node[axis]).collect()));
    let depth = projection.camera.spread(centre.z);
    let spread = median(ahead.iter().map(|node| (node - centre).norm()).collect());
    let nodes_across = (geometry.rows.len() as f64).sqrt();
    let room = if spread > 0.0 {
        spread / nodes_across
    } else {
        f64::INFINITY
    };
    let least = (150.0 / nodes_across).clamp(LEAST_NODE_RADIUS[0], LEAST_NODE_RADIUS[1]);
    let [least, most] = [least, MOST_NODE_RADIUS]
        .map(|radius| radius * f64::from(projection.viewport.pixels_per_point));
    ((NODE_SHARE_OF_ROOM * room * projection.focal_length / depth).clamp(least, most) * depth)
        as f32
}
