//! A mobile LiDAR scan of a street, simulated by casting each laser pulse into a model of it.
//!
//! As on survey vans, two profile scanners spin in crossed planes while the vehicle drives along x.
//! So the cloud has what real ones have: scan lines, gaps behind obstacles, noise along the beam,
//! and density that falls with range.

mod furniture;
mod houses;
mod model;
mod solid;
mod surface;
mod tracer;

use std::f32::consts::TAU;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use solid::Ray;
use tracer::Tracer;

use super::{Vector, coloured_cloud};
use crate::data::{Attribute, Dataset};

pub const VIEWPOINT: ([f64; 3], [f64; 3]) = ([-17.6, -10.1, 3.0], [-12.0, -6.1, 0.6]);
/// On the open pavement, far enough from the scanner that its points can be told apart.
pub const SHOWCASE: [f64; 3] = [-12.0, -6.15, 0.14];

/// The scan is cropped to this distance from the middle of the street, as a survey's tiles are.
const HALF_LENGTH: f32 = 24.0;

/// The drive starts and ends this far outside the crop, since the scanners look ahead and behind.
const RUN_UP: f32 = 9.0;
const PROFILES: u32 = 1800;
const PULSES_PER_PROFILE: u32 = 900;

/// The standard deviation of a measured range, in metres.
const RANGE_NOISE: f32 = 0.006;

/// The direction towards the sun.
const SUN: Vector = Vector::new(-0.48, -0.6, 0.64);

struct Echo {
    position: Vector,
    colour: Vector,
    intensity: u16,
    class: u8,
}

pub fn scan() -> Dataset {
    let tracer = Tracer::new(model::build());
    let echoes: Vec<_> = (0..PROFILES)
        .into_par_iter()
        .flat_map_iter(|index| profile(&tracer, index))
        .collect();
    let mut cloud = coloured_cloud(&echoes, |echo| echo.position, |echo| echo.colour);
    cloud.attributes.extend([
        Attribute::new(
            "intensity",
            echoes.iter().map(|echo| echo.intensity).collect::<Vec<_>>(),
        ),
        Attribute::new(
            "classification",
            echoes.iter().map(|echo| echo.class).collect::<Vec<_>>(),
        ),
    ]);
    cloud
}

/// The echoes of one turn of a scanner. The two scanners take turns.
fn profile(tracer: &Tracer, index: u32) -> impl Iterator<Item = Echo> {
    let mut random = SmallRng::seed_from_u64(index.into());
    let across = Vector::new(if index.is_multiple_of(2) { 0.6 } else { -0.6 }, 0.8, 0.0);
    let phase: f32 = random.random();
    (0..PULSES_PER_PROFILE).filter_map(move |pulse| {
        let turn = (pulse as f32 + phase) / PULSES_PER_PROFILE as f32;
        let x = (HALF_LENGTH + RUN_UP) * (2.0 * (index as f32 + turn) / PROFILES as f32 - 1.0);
        let origin = Vector::new(x, -0.8 + 0.2 * (x * 0.15).sin(), 2.9);
        // The angle from straight down. Pulses are thinned there, or the road below would take most
        // of them.
        let (sin, cos) =
            (TAU * turn + 0.36 * (TAU * turn).sin() + 0.25 * (2.0 * TAU * turn).sin()).sin_cos();
        echo(
            tracer,
            &Ray::new(origin, across * sin - Vector::z() * cos),
            &mut random,
        )
    })
}

fn echo(tracer: &Tracer, ray: &Ray, random: &mut SmallRng) -> Option<Echo> {
    let hit = tracer.first_hit(ray, random)?;
    let place = ray.at(hit.range);
    if place.x.abs() > HALF_LENGTH - 0.01 {
        return None;
    }
    let albedo = hit.surface.colour_at(place) * random.random_range(0.96..1.04);
    let facing = hit.normal.dot(&SUN);
    let direct = if facing > 0.0 {
        facing * tracer.clearness(&Ray::new(place + hit.normal * 0.01, SUN))
    } else {
        0.0
    };
    let skylight = Vector::new(0.56, 0.6, 0.7) * (0.92 + 0.12 * hit.normal.z);
    let light = skylight + Vector::new(0.6, 0.53, 0.36) * direct.sqrt();

    let incidence = hit.normal.dot(&ray.direction).abs();
    let strength =
        hit.surface.reflectance(albedo) * (0.55 + 0.45 * incidence) / (1.0 + 0.02 * hit.range);
    Some(Echo {
        position: ray.at(hit.range + RANGE_NOISE * random.sample::<f32, _>(StandardNormal)),
        colour: albedo.component_mul(&light),
        intensity: (strength * f32::from(u16::MAX)) as u16,
        class: hit.surface.class as u8,
    })
}
