//! Which of a layer's rows the clip and its filter leave in sight. The shaders make the same test.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Clip, Field};
use crate::data::Matrix;
use crate::scene::{Appearance, Layer, Scene, Up};

/// Hides rows by the value that they are coloured by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    /// Keeps the amounts from one end to the other, and so no missing value.
    Within([f64; 2]),
    /// Hides the categories with these names.
    Without(Vec<String>),
}

#[derive(Clone)]
pub struct VisibilityFilter {
    positions: Option<Arc<Matrix>>,
    clip: Clip,
    filter: Option<(Field, Filter)>,
}

/// Positions are left out: whoever keeps a result watches those for other reasons too.
impl PartialEq for VisibilityFilter {
    fn eq(&self, other: &Self) -> bool {
        self.clip == other.clip && self.filter == other.filter
    }
}

impl VisibilityFilter {
    pub fn of(scene: &Scene, layer: &Layer) -> Self {
        Self::new(
            layer,
            &layer.appearance,
            scene.camera.up,
            scene.region.shown(),
        )
    }

    pub(crate) fn new(layer: &Layer, appearance: &Appearance, up: Up, clip: Option<Clip>) -> Self {
        let filter = Field::of(layer, &appearance.colour_by, up).zip(appearance.filter.clone());
        let suits = |(field, filter): &(Field, Filter)| {
            field.is_categorical(appearance.map) == matches!(filter, Filter::Without(_))
        };
        let clip = clip.unwrap_or(Clip::EVERYTHING);
        Self {
            positions: layer.positions().cloned(),
            clip,
            filter: filter.filter(suits),
        }
    }

    pub fn is_open(&self) -> bool {
        self.clip == Clip::EVERYTHING && self.filter.is_none()
    }

    /// Gives the position of a row that is in sight.
    pub fn test(&self) -> impl Fn(usize) -> Option<[f64; 3]> + Sync {
        let filter = self
            .filter
            .as_ref()
            .map(|(field, filter)| (field.single(), filter));
        let hidden_numbers: Vec<f64> = match filter {
            Some((_, Filter::Without(names))) => {
                names.iter().filter_map(|name| name.parse().ok()).collect()
            }
            _ => Vec::new(),
        };
        move |row| {
            let position = self.positions.as_ref()?.position(row);
            let passes = || match &filter {
                None => true,
                Some((field, Filter::Within([low, high]))) => {
                    (*low..=*high).contains(&field.number(row))
                }
                Some((field, Filter::Without(names))) => match field.texts() {
                    Some(texts) => !names.contains(&texts[row]),
                    None => !hidden_numbers.contains(&field.number(row)),
                },
            };
            (self.clip.contains(position) && passes()).then_some(position)
        }
    }
}
