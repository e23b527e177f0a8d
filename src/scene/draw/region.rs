//! The edges among the nodes that were selected together.

use super::palette::REGION_COLOUR;
use crate::data::{Graph, spread_rows};
use crate::render::{ByAddress, DrawnLayer, RowSet, Stroke, with_alpha};
use crate::scene::{LayerId, Scene};

/// These bound a frame's work. Beyond them, the nodes alone show the selection.
const MOST_NODES: usize = 1_000_000;
const MOST_ARCS: usize = 200_000;
const MOST_DRAWN: usize = 8192;
/// More edges than this fade, so that they do not hide their nodes.
const FEW_EDGES: f32 = 100.0;

#[derive(PartialEq)]
pub struct RegionEdges {
    pub layer: LayerId,
    graph: ByAddress<Graph>,
    rows: ByAddress<RowSet>,
}

impl RegionEdges {
    pub fn of(scene: &Scene) -> Option<Self> {
        let layer = scene.active_layer()?;
        let has_edges = layer.is_graph() && layer.appearance.show_edges;
        let rows = scene.region.selected_in(layer.id())?;
        (has_edges && rows.among() <= MOST_NODES).then_some(Self {
            layer: layer.id(),
            graph: ByAddress(layer.graph.clone()?),
            rows: ByAddress(rows.clone()),
        })
    }

    pub fn strokes(&self, layer: &DrawnLayer) -> Vec<Stroke> {
        let graph = &*self.graph;
        let nodes = self.rows.rows();
        let arc_count: usize = nodes.iter().map(|&node| graph.neighbours(node).len()).sum();
        if arc_count > MOST_ARCS {
            return Vec::new();
        }
        let mut edges = Vec::new();
        for source in nodes {
            let is_drawn = |&&target: &&u32| {
                self.rows.contains(target as usize) && (graph.is_directed() || source < target)
            };
            let targets = graph.neighbours(source).iter().filter(is_drawn);
            edges.extend(targets.map(|&target| [source, target]));
        }
        let alpha = (FEW_EDGES / edges.len() as f32).sqrt().clamp(0.1, 0.8);
        let line = |place: usize| {
            let [source, target] = edges[place].map(|node| layer.anchor(node));
            let [start, end] = source?.line_to(target?, 1.0)?;
            Some(Stroke::line(
                start,
                end,
                1.2,
                with_alpha(REGION_COLOUR, alpha),
            ))
        };
        spread_rows(edges.len(), MOST_DRAWN)
            .filter_map(line)
            .collect()
    }
}
