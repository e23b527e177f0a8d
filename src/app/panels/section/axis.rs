//! One axis of a plot: from values to places, and its round ticks.

use eframe::egui::Rangef;

use crate::scene::region::round_below;

#[derive(Clone, Copy)]
pub struct Axis {
    pub values: [f64; 2],
    /// Where those two lie. Along a vertical axis, the places descend.
    pub places: Rangef,
}

impl Axis {
    pub fn place(&self, value: f64) -> f32 {
        let share = (value - self.values[0]) / (self.values[1] - self.values[0]);
        self.places.min + share as f32 * self.places.span()
    }

    pub fn value(&self, place: f32) -> f64 {
        let share = f64::from((place - self.places.min) / self.places.span());
        self.values[0] + share * (self.values[1] - self.values[0])
    }

    /// The length that one point of the screen stands for.
    pub fn resolution(&self) -> f64 {
        (self.values[1] - self.values[0]) / f64::from(self.places.span().abs())
    }

    /// Each tick's place and label. They are at most `gap` apart, and at least two fifths of that.
    pub fn ticks(&self, gap: f32) -> impl Iterator<Item = (f32, String)> {
        let step = round_below(self.resolution() * f64::from(gap));
        let first = (self.values[0] / step).ceil();
        // Far from zero, a step may be too small to change the value.
        let most = (2.5 * self.places.span().abs() / gap) as u32 + 1;
        let values = (0..=most).map(move |number| (first + f64::from(number)) * step);
        let within = values.take_while(|&value| value <= self.values[1]);
        within.map(move |value| (self.place(value), to_step(value, step)))
    }

    /// The value at a place, with the digits that the screen can tell.
    pub fn reading(&self, place: f32) -> String {
        to_step(self.value(place), self.resolution())
    }
}

fn to_step(value: f64, step: f64) -> String {
    let decimals = (-step.log10() - 1e-9).ceil().clamp(0.0, 12.0) as usize;
    format!("{:.decimals$}", value + 0.0)
}
