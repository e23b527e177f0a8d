//! Gives some rows a label or a class.
//!
//! It is no job, since each of several quick edits must start from the one before.

use std::str::FromStr;
use std::sync::Arc;

use crate::data::{Attribute, Categories, Values};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::model::region::RegionSelection;
use crate::scene::model::{ColourBy, ColourMap, Layer, LayerId, Scene};
use crate::with_numbers;

/// What a new column of whole numbers holds for the other rows. It is drawn grey.
const NO_CLASS: i32 = -1;

#[derive(Clone, Debug, PartialEq)]
pub struct Relabel {
    pub layer: LayerId,
    /// Without one, the selected rows.
    pub row: Option<u32>,
    /// It is added if the layer lacks it.
    pub column: String,
    pub value: String,
}

impl Scene {
    /// The rows of a layer that were selected together, or else the one that was clicked.
    pub fn selected_rows(&self, layer: LayerId) -> Vec<u32> {
        match self.region.selected_in(layer) {
            Some(rows) => rows.rows(),
            None => self.clicked_row(layer).into_iter().collect(),
        }
    }

    /// How many rows a label would go to.
    pub fn selected_count(&self, layer: LayerId) -> usize {
        let clicked = usize::from(self.clicked_row(layer).is_some());
        let rows = self.region.selected_in(layer);
        rows.map_or(clicked, |rows| rows.count())
    }

    fn clicked_row(&self, layer: LayerId) -> Option<u32> {
        let selection = self.selection.as_ref()?;
        (selection.layer == layer).then_some(selection.row)
    }
}

impl Layer {
    /// Why a column cannot take a value. It reads no rows.
    pub fn check_label(&self, column: &str, value: &str) -> Result {
        let own = self.dataset.attribute(column.trim());
        let mut none = own.map_or_else(|| blank(value, 0), |own| own.values.select(&[]));
        self.write_label(column, &mut none, &[], value)
    }

    /// The column is the user's from now on, and no tool may renew it.
    fn set_own_attribute(&mut self, attribute: Attribute) {
        let name = attribute.name.clone();
        self.dataset.set_attribute(attribute);
        self.roles.retain(|_, attribute| *attribute != name);
        self.renew_batch(&name);
    }

    fn write_label(&self, column: &str, values: &mut Values, rows: &[u32], value: &str) -> Result {
        let (column, value) = (column.trim(), value.trim());
        if column.is_empty() {
            return Err(ActionError::NoColumnName);
        }
        let categories = self.dataset.categories(column);
        let number = match categories.and_then(|it| number_named(&it, value)) {
            Some(number) => number.to_string(),
            None if value.is_empty() => f64::NAN.to_string(),
            None => value.to_owned(),
        };
        let kind = values.type_name();
        let written = with_numbers!(values,
            numbers => fill(numbers, rows, &number),
            Values::Text(texts) => fill(texts, rows, value),
            Values::List(_) => None,
        );
        written.ok_or_else(|| ActionError::UnfitValue {
            column: column.to_owned(),
            kind,
            value: value.to_owned(),
        })
    }
}

pub fn relabel(cx: &mut Context, edit: Relabel) -> Result {
    let rows = match edit.row {
        Some(row) => vec![row],
        None => cx.scene.selected_rows(edit.layer),
    };
    let layer = cx.scene.get_mut(edit.layer)?;
    super::selection::check_row(layer, *rows.last().ok_or(ActionError::NoSelection)?)?;
    let own = layer.dataset.attribute(edit.column.trim()).cloned();
    let name = own.as_ref().map_or(edit.column.trim(), |own| &own.name);
    let mut values = match &own {
        Some(own) => Values::clone(&own.values),
        None => blank(&edit.value, layer.dataset.len()),
    };
    layer.write_label(name, &mut values, &rows, &edit.value)?;

    let order = own.as_ref().map(|own| layer.settled_order(own));
    layer
        .category_orders
        .insert(name.to_owned(), order.unwrap_or_default());
    layer.set_own_attribute(Attribute {
        name: name.to_owned(),
        values: Arc::new(values),
    });
    if own.is_none() {
        let colour_by = ColourBy::Attribute(name.to_owned());
        layer.appearance.set_colour_by(colour_by, &layer.dataset);
        layer.appearance.map = ColourMap::Categories;
    }
    pin_selection(cx.scene);
    Ok(())
}

/// Adds whole columns, in place of any of their names, and colours by one of them.
pub fn set_attributes(cx: &mut Context, id: LayerId, attributes: Vec<Attribute>) -> Result {
    let layer = cx.scene.get_mut(id)?;
    let rows = layer.dataset.len();
    if let Some(unfit) = attributes.iter().find(|it| it.values.len() != rows) {
        let column = unfit.name.clone();
        return Err(ActionError::UnfitLength { column, rows });
    }
    for attribute in &attributes {
        layer.category_orders.remove(&attribute.name);
        layer.set_own_attribute(attribute.clone());
    }
    layer
        .appearance
        .colour_by_one_of(&attributes, &layer.dataset);
    pin_selection(cx.scene);
    Ok(())
}

/// A selection that was made through a filter on the old values could not be made again.
fn pin_selection(scene: &mut Scene) {
    let selection = &mut scene.region.selection;
    *selection = selection.take().map(RegionSelection::without_filters);
}

/// A new column, of the kind that suits its first value.
fn blank(value: &str, len: usize) -> Values {
    let value = value.trim();
    if value.parse().is_ok_and(|it: i32| it.to_string() == value) {
        vec![NO_CLASS; len].into()
    } else {
        vec![String::new(); len].into()
    }
}

/// Of a category that is given as `Ground` or as `2 Ground`.
fn number_named(categories: &Categories, name: &str) -> Option<f64> {
    let mut numbers = categories.names().map(|(number, _)| number);
    let labelled = numbers.find(|&number| categories.label(number) == name);
    labelled.or(categories.values_named(name).first().copied())
}

fn fill<T: FromStr + Clone>(values: &mut [T], rows: &[u32], value: &str) -> Option<()> {
    let value: T = value.parse().ok()?;
    for &row in rows {
        values[row as usize] = value.clone();
    }
    Some(())
}
