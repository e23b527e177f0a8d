//! What the panels call a layer's rows.

use crate::scene::Layer;

/// What a layer's rows are called.
pub fn noun(layer: &Layer) -> &'static str {
    if layer.is_graph() {
        "node"
    } else if layer.is_projected() {
        "row"
    } else {
        "point"
    }
}

/// A row as a heading names it: "Valjean", "Node 33" or "Point 48211".
pub fn row_title(layer: &Layer, row: u32) -> String {
    let name = layer.label_of(row);
    match name.parse::<i64>() {
        Ok(_) if layer.is_graph() => format!("Node {name}"),
        Ok(_) if layer.is_projected() => format!("Row {name}"),
        Ok(_) => format!("Point {name}"),
        Err(_) => name,
    }
}

/// A row in a list: its label, and among features its class too.
pub fn listed(layer: &Layer, row: u32) -> String {
    let classes = layer.classes().filter(|_| layer.is_projected());
    match classes.map(|classes| layer.value_of(classes, row)) {
        Some(class) if !class.is_empty() => format!("{} · {class}", layer.label_of(row)),
        _ => layer.label_of(row),
    }
}
