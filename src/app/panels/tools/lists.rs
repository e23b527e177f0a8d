//! The statistics that are lists: nodes to go to, and the sizes of groups.

use eframe::egui::Ui;
use serde_json::Value;

use super::nodes::row_of;
use crate::app::frame::FrameContext;
use crate::app::table::{self, Row};
use crate::app::{format, widgets};
use crate::data::Values;
use crate::scene::region::Combine;
use crate::scene::{Action, Layer, RegionChange};
use crate::tools::graph::node_name;
use crate::tools::{Statistics, Tool, Unit};

/// A longer list scrolls.
const ROWS_IN_SIGHT: usize = 12;
/// Each takes a pass over the names. The rest of a longer path goes by name, and not by label.
const MOST_LOOKED_UP: usize = 64;

pub fn show(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    tool: &Tool,
    statistics: &Statistics,
) {
    for statistic in tool.statistics {
        let (Some(label), Value::Array(items)) =
            (statistic.label, statistics.value(statistic.name))
        else {
            continue;
        };
        let height = table::height_of(items.len().min(ROWS_IN_SIGHT));
        match statistic.unit {
            Unit::Nodes => {
                let measure = statistic.name.strip_prefix("top_");
                let values = measure.and_then(|role| layer.role_values(role));
                nodes(
                    ui,
                    frame,
                    layer,
                    label,
                    items,
                    values.map(|it| &**it),
                    height,
                );
            }
            Unit::Sizes => sizes(ui, frame, layer, tool, items, height),
            _ => {}
        }
    }
}

/// A click goes to a node. With `values`, the nodes are the leaders by those.
fn nodes(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    title: &str,
    nodes: &[Value],
    values: Option<&Values>,
    height: f32,
) {
    let rows = Vec::from_iter(
        nodes
            .iter()
            .take(MOST_LOOKED_UP)
            .map(|node| row_of(ui, layer, node)),
    );
    let row = |place: usize| rows.get(place).copied().flatten();
    let value = |place| Some(values?.number(row(place)? as usize));
    let pointed = table::show(ui, ["", title, ""], nodes.len(), height, |place| Row {
        name: row(place).map_or_else(|| node_name(&nodes[place]), |row| layer.label_of(row)),
        value: match value(place).zip(value(0)) {
            Some((value, _)) if values.is_some_and(Values::is_integer) => value.to_string(),
            Some((value, highest)) => format::aligned(value, highest, 3),
            None => String::new(),
        },
        share: 0.0,
        swatch: row(place).and_then(|row| frame.class_swatch(row)),
        tint: None,
    });
    frame.highlighted = pointed.hovered.and_then(row).or(frame.highlighted);
    frame
        .actions
        .extend(pointed.clicked.map(|place| match row(place) {
            Some(row) => Action::GoTo(layer.id(), row),
            None => Action::Find(node_name(&nodes[place])),
        }));
}

/// A click selects a group's nodes. Shift adds them.
fn sizes(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    tool: &Tool,
    sizes: &[Value],
    height: f32,
) {
    let Some(role) = tool.output.attributes().next() else {
        return;
    };
    let size = |place: usize| sizes[place].as_u64().unwrap_or(0) as usize;
    let swatch = |group: usize| {
        let colouring = layer.role_colouring(role)?;
        frame.category_swatch(colouring.name(), &group.to_string())
    };
    let pointed = table::show(ui, ["", "Largest", "Nodes"], sizes.len(), height, |place| {
        Row {
            name: format!("{role} {place}"),
            value: format::grouped(size(place)),
            share: size(place) as f32 / size(0) as f32,
            swatch: swatch(place),
            tint: None,
        }
    });
    if let (Some(group), Some(labels)) = (pointed.clicked, layer.role_values(role)) {
        let members =
            (0..labels.len() as u32).filter(|&row| labels.number(row as usize) == group as f64);
        let combine = if ui.input(widgets::is_shift_click) {
            Combine::Add
        } else {
            Combine::Replace
        };
        frame.emit(Action::Region(RegionChange::SelectRows(
            combine,
            members.collect(),
        )));
    }
}
