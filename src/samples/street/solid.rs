//! The two shapes that the street is made of: convex solids, and balls of leaves that light partly
//! passes.

use std::f32::consts::TAU;

use super::Vector;
use super::surface::Surface;

pub struct Ray {
    origin: Vector,
    /// Of unit length.
    pub direction: Vector,
    reciprocal: Vector,
}

impl Ray {
    pub fn new(origin: Vector, direction: Vector) -> Self {
        Self {
            origin,
            direction,
            reciprocal: direction.map(f32::recip),
        }
    }

    pub fn at(&self, range: f32) -> Vector {
        self.origin + self.direction * range
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy)]
pub struct Extent {
    pub min: Vector,
    pub max: Vector,
}

impl Extent {
    /// For each axis, the ranges at which the ray enters and leaves the space between the two
    /// faces.
    #[inline]
    fn slabs(&self, ray: &Ray) -> (Vector, Vector) {
        let [low, high] =
            [self.min, self.max].map(|corner| (corner - ray.origin).component_mul(&ray.reciprocal));
        (low.inf(&high), low.sup(&high))
    }

    #[inline]
    pub fn is_met_within(&self, ray: &Ray, range: f32) -> bool {
        let (enter, leave) = self.slabs(ray);
        enter.max().max(0.0) <= leave.min().min(range)
    }
}

pub struct Solid {
    pub extent: Extent,
    pub surface: Surface,
    shape: Shape,
}

enum Shape {
    /// The extent, less what lies beyond each plane. A plane is its outward normal and its distance
    /// along that.
    Convex(Vec<(Vector, f32)>),
    /// The ellipsoid that fills the extent.
    Foliage,
}

/// The stretch of a ray inside a solid.
pub struct Passage {
    pub enter: f32,
    pub leave: f32,
    pub normal: Vector,
}

impl Solid {
    /// A box between two values on each axis, in either order.
    pub fn block(x: [f32; 2], y: [f32; 2], z: [f32; 2], surface: Surface) -> Self {
        let [a, b] = [0, 1].map(|end| Vector::new(x[end], y[end], z[end]));
        Self {
            extent: Extent {
                min: a.inf(&b),
                max: a.sup(&b),
            },
            surface,
            shape: Shape::Convex(Vec::new()),
        }
    }

    /// A twelve-sided rod.
    pub fn rod(
        from: impl Into<Vector>,
        to: impl Into<Vector>,
        radius: f32,
        surface: Surface,
    ) -> Self {
        let (from, to) = (from.into(), to.into());
        let axis = (to - from).normalize();
        let side = axis.cross(&Vector::ith(axis.iamin(), 1.0)).normalize();
        let flank = |index| {
            let (sin, cos) = (TAU * index as f32 / 12.0).sin_cos();
            let normal = side * cos + axis.cross(&side) * sin;
            (normal, normal.dot(&from) + radius)
        };
        let planes = (0..12)
            .map(flank)
            .chain([(axis, axis.dot(&to)), (-axis, -axis.dot(&from))])
            .collect();
        let extent = Extent {
            min: from.inf(&to).add_scalar(-radius),
            max: from.sup(&to).add_scalar(radius),
        };
        Self {
            extent,
            surface,
            shape: Shape::Convex(planes),
        }
    }

    pub fn foliage(centre: Vector, radius: f32, surface: Surface) -> Self {
        let reach = Vector::new(radius, radius, 0.8 * radius);
        Self {
            extent: Extent {
                min: centre - reach,
                max: centre + reach,
            },
            surface,
            shape: Shape::Foliage,
        }
    }

    /// Cuts away what lies beyond the plane through a point.
    pub fn cut(mut self, through: [f32; 3], outward: [f32; 3]) -> Self {
        if let Shape::Convex(planes) = &mut self.shape {
            let normal = Vector::from(outward).normalize();
            planes.push((normal, normal.dot(&Vector::from(through))));
        }
        self
    }

    pub fn is_porous(&self) -> bool {
        matches!(self.shape, Shape::Foliage)
    }

    /// The part of the ray ahead of its origin that is inside, if any.
    pub fn passage(&self, ray: &Ray) -> Option<Passage> {
        let passage = match &self.shape {
            Shape::Convex(planes) => self.through_planes(planes, ray),
            Shape::Foliage => self.through_ellipsoid(ray)?,
        };
        let enter = passage.enter.max(0.0);
        (enter < passage.leave).then_some(Passage { enter, ..passage })
    }

    fn through_planes(&self, planes: &[(Vector, f32)], ray: &Ray) -> Passage {
        let (enter, leave) = self.extent.slabs(ray);
        let axis = enter.imax();
        let normal = Vector::ith(axis, -ray.direction[axis].signum());
        let mut passage = Passage {
            enter: enter[axis],
            leave: leave.min(),
            normal,
        };
        for &(normal, distance) in planes {
            let slope = normal.dot(&ray.direction);
            let range = (distance - normal.dot(&ray.origin)) / slope;
            if slope.is_sign_positive() {
                passage.leave = passage.leave.min(range);
            } else if range > passage.enter {
                (passage.enter, passage.normal) = (range, normal);
            }
        }
        passage
    }

    fn through_ellipsoid(&self, ray: &Ray) -> Option<Passage> {
        let reach = (self.extent.max - self.extent.min) / 2.0;
        let origin = (ray.origin - self.extent.min - reach).component_div(&reach);
        let direction = ray.direction.component_div(&reach);
        let closest = -origin.dot(&direction) / direction.norm_squared();
        let depth = 1.0 - (origin + direction * closest).norm_squared();
        let half = (depth > 0.0).then(|| (depth / direction.norm_squared()).sqrt())?;
        Some(Passage {
            enter: closest - half,
            leave: closest + half,
            normal: origin + direction * (closest - half),
        })
    }
}
