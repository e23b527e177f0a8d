//! The statistics that are lists: nodes to go to, and the sizes of groups.

use eframe::egui::Ui;
use serde_json::Value;

use crate::app::format;
use crate::app::frame::FrameContext;
use crate::app::table::{self, Row};
use crate::scene::{Action, Layer};
use crate::tools::graph::node_name;
use crate::tools::{Statistics, Tool, Unit};

/// A longer list scrolls.
const ROWS_IN_SIGHT: usize = 12;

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
                let pointed = table::show(ui, ["", label, ""], items.len(), height, |place| Row {
                    name: node_name(&items[place]),
                    value: String::new(),
                    share: 0.0,
                    swatch: None,
                    tint: None,
                });
                let find = |place: usize| Action::Find(node_name(&items[place]));
                frame.actions.extend(pointed.clicked.map(find));
            }
            Unit::Sizes => sizes(ui, frame, layer, tool, items, height),
            _ => {}
        }
    }
}

/// A click goes to the best connected node of a group.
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
    let pointed = table::show(ui, ["", "Largest", "Nodes"], sizes.len(), height, |place| {
        Row {
            name: format!("{role} {place}"),
            value: format::grouped(size(place)),
            share: size(place) as f32 / size(0) as f32,
            swatch: None,
            tint: None,
        }
    });
    if let (Some(group), Some(labels), Some(graph)) =
        (pointed.clicked, layer.role_values(role), &layer.graph)
    {
        let members =
            (0..labels.len() as u32).filter(|&row| labels.number(row as usize) == group as f64);
        let hub = members.max_by_key(|&row| graph.neighbours(row).len());
        frame
            .actions
            .extend(hub.map(|row| Action::GoTo(layer.id(), row)));
    }
}
