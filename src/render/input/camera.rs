//! A turntable camera in 64-bit floats, so that it moves smoothly at survey coordinates.
//!
//! Pixels are counted from the view's top left corner, in whatever unit `size` has.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, PI, TAU};

use nalgebra::{Matrix3, Vector3};

use crate::data::Bounds;

/// Radians turned by a drag as long as the view is high.
const ORBIT_RATE: f64 = 1.2 * PI;
/// The share of the view that a fitted scene fills.
const FIT_FILL: f64 = 0.88;
/// In perspective, nothing nearer than this share of the distance to the pivot is seen.
const NEAR: f64 = 1e-3;
/// Points lie on a surface if their variance across it is below this share of the least along it.
const FLAT: f64 = 0.3;
/// In radians from its normal: the furthest to the side that a surface is still seen well from.
const MOST_OBLIQUE: f64 = 0.65;

/// The axis that points up on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    Y,
    #[default]
    Z,
}

impl Up {
    /// Z, unless the points are those of a compact object that plainly stands on its XZ plane, as
    /// the models of many scanners and 3-D editors do. What stands is heavier below than above.
    pub fn suited_to(points: &[[f64; 3]]) -> Self {
        let mut bounds = Bounds::EMPTY;
        points.iter().for_each(|&point| bounds.include(point));
        let sides = Vector3::from(bounds.max) - Vector3::from(bounds.min);
        let centroid = points
            .iter()
            .map(|&point| Vector3::from(point))
            .sum::<Vector3<f64>>()
            / points.len() as f64;
        let lowness = (Vector3::from(bounds.centre()) - centroid).component_div(&sides);
        // Terrain and streets are thin along Z, and map coordinates lie far from the origin.
        let is_object = points.len() >= 1000
            && sides.z > 0.4 * sides.max()
            && centroid.norm() < 10.0 * sides.max();
        if is_object && lowness.y > lowness.z.max(0.0) + 0.05 {
            Self::Y
        } else {
            Self::Z
        }
    }

    /// The column of a position that holds its height.
    pub fn axis(self) -> usize {
        match self {
            Self::Y => 1,
            Self::Z => 2,
        }
    }

    /// Turns a direction from a Z-up frame into the world's.
    fn frame(self) -> Matrix3<f64> {
        match self {
            Self::Y => Matrix3::from_columns(&[Vector3::x(), -Vector3::z(), Vector3::y()]),
            Self::Z => Matrix3::identity(),
        }
    }
}

/// A standard direction to look from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Top,
    Bottom,
    Front,
    Back,
    Left,
    Right,
    /// From above the front right corner, where the three axes look equally long.
    Isometric,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The pivot, at the centre of the view.
    pub target: [f64; 3],
    /// From the eye to the target.
    pub distance: f64,
    /// Radians around the up axis; at 0, X points right.
    pub yaw: f64,
    /// Radians above the horizon.
    pub pitch: f64,
    pub up: Up,
    /// Radians from the top of the view to its bottom.
    pub field_of_view: f64,
    /// Whether everything has the size that perspective would give it at the target, and nothing is
    /// behind the eye.
    pub orthographic: bool,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            target: [0.0; 3],
            distance: 5.0,
            yaw: 0.5,
            pitch: 0.45,
            up: Up::Z,
            field_of_view: 40f64.to_radians(),
            orthographic: false,
        }
    }
}

impl Camera {
    /// Takes a world direction to the view's: its rows are right, up and forward.
    pub fn rotation(&self) -> Matrix3<f64> {
        let ((sin_yaw, cos_yaw), (sin_pitch, cos_pitch)) =
            (self.yaw.sin_cos(), self.pitch.sin_cos());
        let right = Vector3::new(cos_yaw, sin_yaw, 0.0);
        let forward = Vector3::new(-sin_yaw * cos_pitch, cos_yaw * cos_pitch, -sin_pitch);
        (self.up.frame() * Matrix3::from_columns(&[right, right.cross(&forward), forward]))
            .transpose()
    }

    /// A position as its offsets right, up and forward from the eye.
    pub fn to_view(&self, point: [f64; 3]) -> Vector3<f64> {
        self.rotation() * (Vector3::from(point) - Vector3::from(self.target))
            + Vector3::z() * self.distance
    }

    /// Pixels covered by a unit length at unit depth, in a view `height` pixels high.
    pub fn focal_length(&self, height: f32) -> f64 {
        f64::from(height) / 2.0 / (self.field_of_view / 2.0).tan()
    }

    /// The length that spans [`Self::focal_length`] pixels at a depth.
    pub fn spread(&self, depth: f64) -> f64 {
        if self.orthographic {
            self.distance
        } else {
            depth
        }
    }

    /// The depth at which the view starts.
    pub fn near(&self) -> f64 {
        if self.orthographic {
            f64::NEG_INFINITY
        } else {
            self.distance * NEAR
        }
    }

    /// A position's pixel and depth, unless it is behind the eye.
    pub fn project(&self, point: [f64; 3], size: [f32; 2]) -> Option<([f32; 2], f64)> {
        let view = self.to_view(point);
        let offset = view.xy() * (self.focal_length(size[1]) / self.spread(view.z));
        (self.spread(view.z) > 0.0).then(|| {
            (
                [
                    size[0] / 2.0 + offset.x as f32,
                    size[1] / 2.0 - offset.y as f32,
                ],
                view.z,
            )
        })
    }

    /// The position seen at a pixel, `depth` ahead of the eye.
    pub fn unproject(&self, pixel: [f32; 2], depth: f64, size: [f32; 2]) -> [f64; 3] {
        let scale = self.spread(depth) / self.focal_length(size[1]);
        let (right, up) = (
            f64::from(pixel[0] - size[0] / 2.0),
            f64::from(size[1] / 2.0 - pixel[1]),
        );
        self.beside_target(Vector3::new(
            right * scale,
            up * scale,
            depth - self.distance,
        ))
    }

    /// Turns the scene as if dragged by `delta` pixels.
    pub fn orbit(&mut self, delta: [f32; 2], size: [f32; 2]) {
        let [across, down] = delta.map(|pixels| f64::from(pixels / size[1]) * ORBIT_RATE);
        self.yaw -= across;
        self.pitch = (self.pitch + down).clamp(-FRAC_PI_2, FRAC_PI_2);
    }

    /// Slides the scene so that the target follows a drag of `delta` pixels.
    pub fn pan(&mut self, delta: [f32; 2], size: [f32; 2]) {
        self.target = self.unproject(
            [size[0] / 2.0 - delta[0], size[1] / 2.0 - delta[1]],
            self.distance,
            size,
        );
    }

    /// Magnifies by `factor`, keeping whatever is under `cursor` there.
    pub fn zoom(&mut self, factor: f64, cursor: [f32; 2], size: [f32; 2]) {
        let anchor = Vector3::from(self.unproject(cursor, self.distance, size));
        let target = Vector3::from(self.target);
        // Any closer, and the target's own rounding would show.
        let closest = (target.amax() * 1e-12).max(1e-15);
        let distance = (self.distance / factor).clamp(closest.min(1e30), 1e30);
        self.target = (anchor + (target - anchor) * (distance / self.distance)).into();
        self.distance = distance;
    }

    /// Slides the target along the line of sight, to the depth of a position. The picture stays as it is.
    pub fn focus_on(&mut self, point: [f64; 3]) {
        let depth = self.to_view(point).z;
        if self.spread(depth) > 0.0 {
            self.target = self.beside_target(Vector3::z() * (depth - self.distance));
            self.distance = self.spread(depth);
        }
    }

    /// Centres a position and orbits around it, keeping the direction and its size on screen.
    pub fn set_pivot(&mut self, point: [f64; 3]) {
        let spread = self.spread(self.to_view(point).z);
        if spread > 0.0 {
            self.distance = spread;
        }
        self.target = point;
    }

    pub fn look_at(&mut self, eye: [f64; 3], target: [f64; 3]) {
        let back = self.up.frame().transpose() * (Vector3::from(eye) - Vector3::from(target));
        self.target = target;
        if back.norm() > 0.0 {
            self.distance = back.norm();
            self.yaw = back.x.atan2(-back.y);
            self.pitch = back.z.atan2(back.xy().norm());
        }
    }

    /// Turns towards the surface that some points lie on, if they do and it is seen from the side.
    pub fn face(&mut self, points: &[[f64; 3]]) {
        let points = points.iter().copied().map(Vector3::from);
        let mean = points.clone().sum::<Vector3<f64>>() / points.len() as f64;
        let scatter: Matrix3<f64> = points
            .map(|point| (point - mean) * (point - mean).transpose())
            .sum();
        let Some(axes) = scatter.try_symmetric_eigen(f64::EPSILON, 100) else {
            return;
        };
        let (thinnest, least) = axes.eigenvalues.argmin();
        let middle = axes.eigenvalues.sum() - least - axes.eigenvalues.max();
        let back = -self.rotation().row(2).transpose();
        let normal = axes.eigenvectors.column(thinnest).into_owned();
        let normal = normal * normal.dot(&back).signum();
        let angle = normal.angle(&back);
        let is_flat = least < FLAT * middle && middle > 1e-6 * axes.eigenvalues.max();
        if is_flat && angle > MOST_OBLIQUE {
            let turned = normal.slerp(&back, MOST_OBLIQUE / angle);
            let eye = Vector3::from(self.target) + turned * self.distance;
            self.look_at(eye.into(), self.target);
        }
    }

    pub fn look_from(&mut self, side: Side) {
        (self.yaw, self.pitch) = match side {
            Side::Top => (0.0, FRAC_PI_2),
            Side::Bottom => (0.0, -FRAC_PI_2),
            Side::Front => (0.0, 0.0),
            Side::Back => (PI, 0.0),
            Side::Left => (-FRAC_PI_2, 0.0),
            Side::Right => (FRAC_PI_2, 0.0),
            Side::Isometric => (FRAC_PI_4, FRAC_1_SQRT_2.atan()),
        };
    }

    /// Looks straight at the XY plane, with X to the right and Y up.
    pub fn top_view(&mut self) {
        self.yaw = 0.0;
        self.pitch = if self.up == Up::Z { FRAC_PI_2 } else { 0.0 };
    }

    /// Frames positions from the present direction. `aspect` is the view's width over its height.
    pub fn fit_points(&mut self, points: &[[f64; 3]], aspect: f64) {
        let Some(&first) = points.first() else { return };
        self.target = first;
        let rotation = self.rotation();
        let seen: Vec<_> = points
            .iter()
            .map(|&point| rotation * (Vector3::from(point) - Vector3::from(first)))
            .collect();
        let highest = |measure: &dyn Fn(&Vector3<f64>) -> f64| {
            seen.iter().map(measure).fold(f64::MIN, f64::max)
        };

        // Slide each pair of opposite sides of the view in until both touch a point; they meet at
        // the eye.
        let slope = (self.field_of_view / 2.0).tan() * FIT_FILL;
        let [(x, eye_for_x), (y, eye_for_y)] =
            [(0, slope * aspect), (1, slope)].map(|(axis, slope)| {
                let lean = if self.orthographic { 0.0 } else { slope };
                let high = highest(&|point| point[axis] - lean * point.z);
                let low = highest(&|point| -point[axis] - lean * point.z);
                ((high - low) / 2.0, -(high + low) / 2.0 / slope)
            });
        let (near, far) = (-highest(&|point| -point.z), highest(&|point| point.z));
        let middle = near.midpoint(far);
        let eye = eye_for_x.min(eye_for_y);
        // Points in a line with the eye would otherwise put it on the nearest.
        let distance = if self.orthographic {
            -eye
        } else {
            middle - eye.min(near - (far - near) * 0.1)
        };
        self.target = self.beside_target(Vector3::new(x, y, middle));
        if distance.is_normal() {
            self.distance = distance;
        }
    }

    /// The camera a share `progress` of the way to `goal`, for flying there.
    pub fn towards(&self, goal: &Self, progress: f64) -> Self {
        let distance = self.distance * (goal.distance / self.distance).powf(progress);
        // Moving the target in step with the distance keeps the goal in view throughout a deep
        // zoom.
        let closing = goal.distance - self.distance;
        let travelled = if closing.abs() > self.distance * 1e-3 {
            (distance - self.distance) / closing
        } else {
            progress
        };
        Self {
            target: Vector3::from(self.target)
                .lerp(&goal.target.into(), travelled)
                .into(),
            distance,
            yaw: self.yaw + ((goal.yaw - self.yaw + PI).rem_euclid(TAU) - PI) * progress,
            pitch: self.pitch + (goal.pitch - self.pitch) * progress,
            ..*goal
        }
    }

    fn beside_target(&self, view_offset: Vector3<f64>) -> [f64; 3] {
        (Vector3::from(self.target) + self.rotation().transpose() * view_offset).into()
    }
}
