//! One frame's camera and viewport, in the form that culling and the shaders need.

use nalgebra::{Matrix3, Vector2, Vector3};

use super::gpu::shaders::{LARGEST_RADIUS, View};
use super::gpu::targets::stride;
use super::{Camera, Clip};

/// What the layers are drawn on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backdrop {
    #[default]
    Dark,
    Light,
}

impl Backdrop {
    /// As one sRGB colour. The dark one is drawn as a slight gradient about it.
    pub fn colour(self) -> [u8; 3] {
        match self {
            Self::Dark => [20, 22, 28],
            Self::Light => [255; 3],
        }
    }
}

/// The size of the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// In physical pixels.
    pub size: [u32; 2],
    /// Scales lines, markers and the limits on splats; 2 on a high-density screen.
    pub pixels_per_point: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewProjection {
    pub camera: Camera,
    pub viewport: Viewport,
    pub backdrop: Backdrop,
    pub clip: Clip,
    pub focal_length: f64,
    rotation: Matrix3<f64>,
    /// Half the view's width and height at unit depth, with room for a splat that reaches in from
    /// outside.
    slopes: Vector2<f64>,
}

impl ViewProjection {
    pub fn new(camera: Camera, viewport: Viewport, backdrop: Backdrop, clip: Clip) -> Self {
        let focal_length = camera.focal_length(viewport.size[1] as f32);
        let slope =
            |pixels: u32| (f64::from(pixels) / 2.0 + f64::from(LARGEST_RADIUS)) / focal_length;
        let slopes = viewport.size.map(slope).into();
        Self {
            camera,
            viewport,
            backdrop,
            clip,
            focal_length,
            rotation: camera.rotation(),
            slopes,
        }
    }

    /// The same view in pixels that are `times` as wide.
    pub fn coarser(&self, times: u32) -> Self {
        let Viewport {
            size,
            pixels_per_point,
        } = self.viewport;
        let viewport = Viewport {
            size: size.map(|pixels| pixels.div_ceil(times)),
            pixels_per_point: pixels_per_point / times as f32,
        };
        Self::new(self.camera, viewport, self.backdrop, self.clip)
    }

    /// As [`Camera::spread`], at a position.
    pub fn spread_at(&self, position: [f64; 3]) -> f64 {
        self.camera.spread(self.view_of(position).z)
    }

    /// As [`Camera::to_view`], without working out the rotation for each point.
    pub fn view_of(&self, position: [f64; 3]) -> Vector3<f64> {
        self.rotation * (Vector3::from(position) - Vector3::from(self.camera.target))
            + Vector3::z() * self.camera.distance
    }

    /// The test for frustum culling: whether any of a sphere in view space may show.
    pub fn intersects_frustum(&self, centre: Vector3<f64>, radius: f64) -> bool {
        let within = |axis: usize| {
            let slope = self.slopes[axis];
            centre[axis].abs() - slope * self.camera.spread(centre.z)
                <= radius * (1.0 + slope * slope).sqrt()
        };
        centre.z + radius > self.camera.near() && within(0) && within(1)
    }

    pub fn pixel_count(&self) -> f64 {
        self.viewport.size.map(f64::from).iter().product()
    }

    pub fn uniform(&self) -> View {
        let [right, up, forward] =
            [0, 1, 2].map(|row| self.rotation.row(row).transpose().cast().into());
        View {
            right,
            up,
            forward,
            focal_length: self.focal_length as f32,
            near: self.camera.near().max(-1e32) as f32,
            pixels_per_point: self.viewport.pixels_per_point,
            size: self.viewport.size,
            centre: self.viewport.size.map(|pixels| pixels as f32 / 2.0),
            distance: self.camera.distance as f32,
            is_orthographic: self.camera.orthographic.into(),
            is_light: (self.backdrop == Backdrop::Light).into(),
            stride: stride(self.viewport.size[0]),
        }
    }
}
