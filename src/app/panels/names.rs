//! What the panels call a layer's rows.

use crate::scene::Layer;

/// What a layer's rows are called.
pub fn noun(layer: &Layer) -> &'static str {
    if layer.is_graph() { "node" } else { "point" }
}

/// A row as a heading names it: "Valjean", "Node 33" or "Point 48211".
pub fn row_title(layer: &Layer, row: u32) -> String {
    let name = layer.dataset.name_of(row as usize);
    match name.parse::<i64>() {
        Ok(_) if layer.is_graph() => format!("Node {name}"),
        Ok(_) => format!("Point {name}"),
        Err(_) => name,
    }
}
