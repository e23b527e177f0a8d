//! The values that `nearwalk render`'s options take.

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::render::Backdrop;
use crate::scene::{ColourMap, Side};

#[derive(Clone, Copy, ValueEnum)]
pub enum View {
    Top,
    Bottom,
    Front,
    Back,
    Left,
    #[value(alias = "side")]
    Right,
    Isometric,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Background {
    Dark,
    Light,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Axis {
    Y,
    Z,
}

impl From<View> for Side {
    fn from(view: View) -> Self {
        match view {
            View::Top => Self::Top,
            View::Bottom => Self::Bottom,
            View::Front => Self::Front,
            View::Back => Self::Back,
            View::Left => Self::Left,
            View::Right => Self::Right,
            View::Isometric => Self::Isometric,
        }
    }
}

impl From<Background> for Backdrop {
    fn from(background: Background) -> Self {
        match background {
            Background::Dark => Self::Dark,
            Background::Light => Self::Light,
        }
    }
}

pub fn colour_map() -> impl TypedValueParser<Value = ColourMap> {
    PossibleValuesParser::new(ColourMap::ALL.map(ColourMap::name)).try_map(|name| {
        ColourMap::ALL
            .into_iter()
            .find(|map| map.name() == name)
            .ok_or("no such map")
    })
}

pub fn picture_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&pixels| pixels > 0);
    let size = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or("give a width and a height in pixels, such as 1920x1080")
}

pub fn factor(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|factor| (1e-3..=1e9).contains(factor))
        .ok_or("give a number from 0.001 to 1e9")
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers = text.split(',').map(|text| {
        text.trim()
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
    });
    let numbers = numbers
        .collect::<Option<Vec<_>>>()
        .and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| format!("give {N} numbers with commas between them"))
}

pub fn limits(text: &str) -> Result<[f64; 2], String> {
    numbers(text).map(|[low, high]| [low.min(high), high.max(low)])
}
