//! What the street's solids look like to the camera and to the laser.

use super::Vector;
use super::model::{CROSSING, KERB};
use crate::samples::rgb;

/// The ASPRS classes of LAS files.
#[derive(Clone, Copy)]
pub enum Class {
    Unclassified = 1,
    Ground = 2,
    Shrub = 4,
    Tree = 5,
    Building = 6,
    Road = 11,
}

#[derive(Clone, Copy)]
pub enum Finish {
    Smooth,
    Mottled,
    Brick,
    Slabs,
    Asphalt,
    Striped,
    Leaves,
}

#[derive(Clone, Copy)]
pub struct Surface {
    pub class: Class,
    pub finish: Finish,
    /// As `0xRRGGBB`.
    pub colour: u32,
}

const WHITE_PAINT: u32 = 0xf2f0e8;

impl Class {
    pub const fn surface(self, finish: Finish, colour: u32) -> Surface {
        Surface {
            class: self,
            finish,
            colour,
        }
    }

    pub const fn painted(self, colour: u32) -> Surface {
        self.surface(Finish::Smooth, colour)
    }
}

impl Surface {
    pub fn colour_at(&self, place: Vector) -> Vector {
        let shade = match self.finish {
            Finish::Asphalt if is_road_marking(place) => return rgb(WHITE_PAINT),
            Finish::Striped if repeats(place.x, 0.7, 0.35) => return rgb(WHITE_PAINT),
            Finish::Smooth | Finish::Striped => 0.0,
            Finish::Mottled => 0.05 * noise(place * 0.8),
            Finish::Brick => 0.1 * cell_noise(place.component_mul(&Vector::new(3.0, 3.0, 8.0))),
            Finish::Slabs => 0.06 * cell_noise(Vector::new(place.x, place.y, 0.0) * 1.6),
            // Tyres and repairs leave streaks along the road.
            Finish::Asphalt => 0.09 * noise(place.component_mul(&Vector::new(0.15, 1.1, 0.0))),
            Finish::Leaves => 0.14 * noise(place * 0.7) + 0.1 * cell_noise(place * 6.0),
        };
        rgb(self.colour) * (1.0 + shade)
    }

    /// The share of a pulse that comes back. Leaves are bright in the laser's near infrared.
    pub fn reflectance(&self, colour: Vector) -> f32 {
        if matches!(self.finish, Finish::Leaves) {
            colour.y
        } else {
            colour.mean().powi(2)
        }
    }
}

fn is_road_marking(place: Vector) -> bool {
    let (x, y) = (place.x - CROSSING, place.y);
    let is_line_at = |middle: f32| (y - middle).abs() < 0.07;
    match x.abs() {
        ..1.8 => y.abs() < KERB - 0.3 && repeats(y + 0.25, 1.0, 0.5),
        ..3.0 => false,
        // A stop line across each lane, on the side from which its traffic comes.
        ..3.35 => y * x.signum() > 0.0 && y.abs() < KERB - 0.3,
        _ => {
            let is_bay = y.abs() > 2.7 && repeats(x, 5.6, 0.12);
            (is_line_at(0.0) && repeats(x, 4.0, 2.2))
                || is_line_at(2.7)
                || is_line_at(-2.7)
                || is_bay
        }
    }
}

/// Whether a value is in the first `width` of its period.
fn repeats(value: f32, period: f32, width: f32) -> bool {
    value.rem_euclid(period) < width
}

/// A value from −1 to 1 that is constant in each unit cube.
fn cell_noise(place: Vector) -> f32 {
    let mix = |hash: u32, value: &f32| {
        (hash ^ (hash >> 15) ^ value.floor() as i32 as u32).wrapping_mul(0x9e37_79b1)
    };
    mix(place.iter().fold(1, mix), &0.0) as i32 as f32 / i32::MAX as f32
}

/// Smooth variation from −1 to 1, with features about a unit apart.
fn noise(place: Vector) -> f32 {
    let wave = |a: f32, b: f32| (2.1 * a + 1.7 * (1.3 * b).sin()).sin();
    (wave(place.x + place.z, place.y) + wave(place.y - 0.6 * place.z, place.x)) / 2.0
}
