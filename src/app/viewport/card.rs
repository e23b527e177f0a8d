//! The row under the pointer, among features or labelled points: a card gives its whole label.

use eframe::egui::{Align2, Painter, Rect, Stroke, vec2};

use crate::app::paint::{callout, project};
use crate::app::{format, theme};
use crate::scene::{ColourBy, Layer, Scene};

/// Enough for a paragraph. The table has the rest.
const MOST_LETTERS: usize = 600;
const RING_RADIUS: f32 = 6.0;

pub fn is_offered(layer: &Layer) -> bool {
    !layer.is_graph() && (layer.is_projected() || layer.is_labelled())
}

pub fn paint(painter: &Painter, view: Rect, scene: &Scene, layer: &Layer, row: u32) -> Option<()> {
    let centre = project(&scene.camera, view, layer.position(row)?)?;
    painter.circle_stroke(
        centre,
        RING_RADIUS,
        Stroke::new(2.0, theme::colours().bright),
    );
    let number = format!("Row {}", layer.row_number(row));
    let (title, mut facts) = if layer.is_labelled() {
        (layer.label_of(row), vec![number])
    } else {
        (number, Vec::new())
    };
    let coloured = match &layer.appearance.colour_by {
        ColourBy::Attribute(name) => layer.dataset.attribute(name),
        _ => None,
    };
    let mut attributes = Vec::from_iter(layer.classes().into_iter().chain(coloured));
    attributes.dedup_by_key(|attribute| &attribute.name);
    facts.extend(attributes.into_iter().filter_map(|attribute| {
        let value = layer.value_of(attribute, row);
        (!value.is_empty()).then(|| format!("{}: {value}", attribute.name))
    }));
    let lines = [format::cut_short(&title, MOST_LETTERS), facts.join(" · ")];
    let above = centre - vec2(0.0, RING_RADIUS + 6.0);
    callout(painter, view, Align2::CENTER_BOTTOM, above, lines);
    Some(())
}
