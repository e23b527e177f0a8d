//! What a layer that is made of another's rows keeps of that one: the rows' numbers, their labels,
//! and the colours of their categories.

use std::sync::Arc;

use super::Layer;
use super::appearance::is_categorical;
use crate::data::{Attribute, Categories};
use crate::render::{CategoryOrder, ScalarField};

/// The attribute with the number that each row had in the first layer that it came from.
pub const SOURCE_ROW: &str = "source_row";

impl Layer {
    /// Makes this layer the heir of `source`, whose `rows` it holds. It reads the source's
    /// categories, so it belongs in a job.
    pub(crate) fn derived_from(mut self, source: &Self, rows: &[u32]) -> Self {
        if self.dataset.attribute(SOURCE_ROW).is_none() {
            let numbers = Attribute::new(SOURCE_ROW, rows.to_vec());
            self.dataset.attributes.push(numbers);
        }
        self.appearance.label_by = source.appearance.label_by.clone();
        let is_coloured_by = |name: &str| source.classes().is_some_and(|it| it.name == name);
        for attribute in &source.dataset.attributes {
            let name = &attribute.name;
            let has_hues = is_coloured_by(name) || is_categorical(attribute, &source.dataset);
            let has_own_colours = source.dataset.categories(name) == Some(Categories::Classes);
            if has_hues && !has_own_colours && self.dataset.attribute(name).is_some() {
                let order = source.settled_order(attribute);
                self.category_orders.insert(name.clone(), order);
            }
        }
        self
    }

    /// For a layer with all the rows of `source`.
    pub(crate) fn with_hues_of(mut self, source: &Self) -> Self {
        self.category_orders = source.category_orders.clone();
        self
    }

    /// The order that keeps each of an attribute's categories in the colour that it has now.
    pub(crate) fn settled_order(&self, attribute: &Attribute) -> CategoryOrder {
        let field = ScalarField::Column(Arc::clone(&attribute.values));
        let order = self.category_order(&attribute.name);
        order.settled(&field, self.dataset.len())
    }

    pub(crate) fn category_order(&self, attribute: &str) -> CategoryOrder {
        let order = self.category_orders.get(attribute);
        order.cloned().unwrap_or_default()
    }

    /// Present if the layer was made of another's rows, or is streamed.
    pub fn source_rows(&self) -> Option<&Attribute> {
        let is_made = self.source.origin.is_none() || self.survey().is_some();
        let numbers = self.dataset.attribute(SOURCE_ROW);
        numbers.filter(|numbers| is_made && numbers.values.is_integer())
    }

    /// A row's number in the file that it came from.
    pub fn row_number(&self, row: u32) -> u64 {
        let in_source = |numbers: &Attribute| numbers.values.number(row as usize) as u64;
        self.source_rows().map_or(row.into(), in_source)
    }
}
