//! Which of a layer's rows the clip and its filter leave in sight. The shaders make the same test.

use std::sync::Arc;

use super::{Clip, ColourMap, RowSet, ScalarField};
use crate::data::Matrix;

/// Hides rows by the value that they are coloured by.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    /// Keeps the values from one end to the other, and so no missing value.
    Within([f64; 2]),
    /// Hides the categories with these names.
    Without(Vec<String>),
}

#[derive(Clone)]
pub struct VisibilityFilter {
    positions: Option<Arc<Matrix>>,
    clip: Clip,
    filter: Option<(ScalarField, Filter)>,
    /// The rows that meet the layer's conditions.
    passing: Option<Arc<RowSet>>,
}

/// Positions are left out: whoever keeps a result watches those for other reasons too.
impl PartialEq for VisibilityFilter {
    fn eq(&self, other: &Self) -> bool {
        let passing = |it: &Self| it.passing.as_ref().map(Arc::as_ptr);
        self.clip == other.clip && self.filter == other.filter && passing(self) == passing(other)
    }
}

impl VisibilityFilter {
    /// A filter that does not suit how `map` shows the field, such as a range over categories, is
    /// ignored.
    pub(crate) fn from_parts(
        positions: Option<Arc<Matrix>>,
        clip: Clip,
        filter: Option<(ScalarField, Filter)>,
        map: ColourMap,
    ) -> Self {
        let suits = |(field, filter): &(ScalarField, Filter)| {
            field.is_categorical(map) == matches!(filter, Filter::Without(_))
        };
        Self {
            positions,
            clip,
            filter: filter.filter(suits),
            passing: None,
        }
    }

    /// The same filter, among only these rows if there are any.
    pub(crate) fn among(self, passing: Option<Arc<RowSet>>) -> Self {
        Self { passing, ..self }
    }

    /// The same filter within another clip.
    pub fn with_clip(&self, clip: Clip) -> Self {
        Self {
            clip,
            ..self.clone()
        }
    }

    /// Whether it hides nothing.
    pub fn is_open(&self) -> bool {
        self.clip == Clip::EVERYTHING && self.filter.is_none() && self.passing.is_none()
    }

    /// Gives the position of a row that is in sight.
    pub fn test(&self) -> impl Fn(usize) -> Option<[f64; 3]> + Sync {
        let passes = self.row_test();
        move |row| {
            let position = self.positions.as_ref()?.position(row);
            (self.clip.contains(position) && passes(row)).then_some(position)
        }
    }

    /// Tells whether a row passes the filters, wherever it lies.
    pub fn row_test(&self) -> impl Fn(usize) -> bool + Sync {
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
            self.passing.as_ref().is_none_or(|rows| rows.contains(row)) && passes()
        }
    }
}
