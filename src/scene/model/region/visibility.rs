//! The values that a layer is coloured by, and the rows that its filter and the clip leave in
//! sight.

use crate::data::Categories;
use crate::render::{Clip, ScalarField, Up, VisibilityFilter};
use crate::scene::{Appearance, ColourBy, Layer, Scene};

impl Layer {
    /// What the values that it is coloured by stand for, if they have names.
    pub fn categories(&self) -> Option<Categories> {
        match &self.appearance.colour_by {
            ColourBy::Attribute(name) => self.dataset.categories(name),
            _ => None,
        }
    }

    /// Words an entry of its legend: `2` as `2 Ground`.
    pub fn category_labels(&self) -> impl Fn(&str) -> String + use<> {
        let categories = self.categories();
        move |entry| match categories.as_ref().zip(entry.parse().ok()) {
            Some((categories, value)) => categories.label(value),
            None => entry.to_owned(),
        }
    }

    /// `None` for colours that stand for no value, and for values that the layer lacks.
    pub(crate) fn scalar_field(&self, colour_by: &ColourBy, up: Up) -> Option<ScalarField> {
        match colour_by {
            ColourBy::Rgb | ColourBy::Uniform(_) => None,
            ColourBy::Height => Some(ScalarField::Coordinate(
                self.positions()?.clone(),
                up.axis(),
            )),
            ColourBy::Degree => self.graph.clone().map(ScalarField::Degree),
            ColourBy::Attribute(name) => Some(ScalarField::Column(
                self.dataset.attribute(name)?.values.clone(),
            )),
        }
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
        .among(layer.passing_rows().cloned())
    }

    /// Without the appearance's conditions, which take a job to apply.
    pub(crate) fn new(layer: &Layer, appearance: &Appearance, up: Up, clip: Option<Clip>) -> Self {
        let field = layer.scalar_field(&appearance.colour_by, up);
        Self::from_parts(
            layer.positions().cloned(),
            clip.unwrap_or(Clip::EVERYTHING),
            field.zip(appearance.filter.clone()),
            appearance.map,
        )
    }
}
