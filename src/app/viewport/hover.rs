//! The node under the pointer: its edges light up, and a tag names it.

use eframe::egui::{Align2, Painter, Pos2, Rect, Response, Stroke, vec2};

use super::card;
use crate::app::paint::{callout, project};
use crate::app::{format, theme};
use crate::data::{Degree, Graph};
use crate::render::Renderer;
use crate::scene::draw::INCOMING_COLOUR;
use crate::scene::region::VisibilityFilter;
use crate::scene::{ColourBy, Layer, LayerId, Scene, spread_rows};

/// Of a hub's edges, a fair share is lit.
const MOST_LIT: usize = 2000;
/// Beyond this many, lit edges thin out and their ends get no rings.
const FEW_LIT: usize = 64;

#[derive(Default)]
pub struct Hover {
    /// Where the last pick was made. A pick waits for the adapter, so it is repeated only after a
    /// change.
    picked_at: Option<Pos2>,
    node: Option<Hovered>,
    /// The row under the pointer, whether or not it is a node.
    point: Option<(LayerId, u32)>,
}

struct Hovered {
    layer: LayerId,
    row: u32,
    /// In a directed graph, the nodes with an edge to this one.
    sources: Vec<u32>,
}

impl Hover {
    pub fn follow(&mut self, view: &Response, scene: &Scene, renderer: &Renderer) {
        let has_nodes = scene
            .visible_layers()
            .any(|layer| layer.is_graph() || card::is_offered(layer));
        let pointer = view.hover_pos().filter(|_| has_nodes && !view.dragged());
        if std::mem::replace(&mut self.picked_at, pointer) == pointer && !renderer.frame().redrawn {
            return;
        }
        let pick = pointer.and_then(|at| {
            renderer.pick(((at - view.rect.min) * view.ctx.pixels_per_point()).into())
        });
        self.point = pick.as_ref().map(|pick| (pick.layer, pick.row));
        let kept = self.node.take();
        self.node = pick.and_then(|pick| {
            let layer = scene
                .layer(pick.layer)
                .filter(|layer| layer.is_graph() && layer.position(pick.row).is_some())?;
            let graph = layer.graph.as_ref()?;
            let fresh = || Hovered {
                layer: pick.layer,
                row: pick.row,
                sources: sources_of(graph, pick.row),
            };
            Some(
                kept.filter(|kept| (kept.layer, kept.row) == (pick.layer, pick.row))
                    .unwrap_or_else(fresh),
            )
        });
    }

    pub fn paint(
        &self,
        painter: &Painter,
        view: Rect,
        scene: &Scene,
        renderer: &Renderer,
    ) -> Option<()> {
        let (id, row) = self.point?;
        if let Some(layer) = scene
            .layer(id)
            .filter(|it| it.visible && card::is_offered(it))
        {
            return card::paint(painter, view, scene, layer, row);
        }
        let hovered = self.node.as_ref()?;
        let layer = scene.layer(hovered.layer).filter(|layer| layer.visible)?;
        let graph = layer.graph.as_ref()?;
        let radius = renderer.node_radii(layer.id())?;
        let disc = |node| {
            Some((
                project(&scene.camera, view, layer.position(node)?)?,
                radius(node),
            ))
        };
        let (centre, own_radius) = disc(hovered.row)?;
        let visibility = VisibilityFilter::of(scene, layer);
        let in_sight = visibility.test();
        let disc = |node| disc(node).filter(|_| in_sight(node as usize).is_some());
        let targets = graph.neighbours(hovered.row);
        let count = targets.len() + hovered.sources.len();
        let strength = (FEW_LIT as f32 / count.min(MOST_LIT) as f32)
            .sqrt()
            .min(1.0);
        for (ends, colour) in [
            (&hovered.sources[..], theme::ink(INCOMING_COLOUR)),
            (targets, theme::colours().bright),
        ] {
            let stroke = Stroke::new(0.8 + 0.9 * strength, colour.gamma_multiply(strength));
            for (end, end_radius) in
                spread_rows(ends.len(), MOST_LIT).filter_map(|place| disc(ends[place]))
            {
                let along = (end - centre).normalized();
                if end.distance(centre) > own_radius + end_radius {
                    painter.line_segment(
                        [centre + along * own_radius, end - along * end_radius],
                        stroke,
                    );
                }
                if count <= FEW_LIT {
                    painter.circle_stroke(end, end_radius, stroke);
                }
            }
        }
        painter.circle_stroke(
            centre,
            own_radius,
            Stroke::new(2.5, theme::colours().bright),
        );
        callout(
            painter,
            view,
            Align2::CENTER_BOTTOM,
            centre - vec2(0.0, own_radius + 6.0),
            hovered.lines(layer, graph),
        );
        Some(())
    }
}

impl Hovered {
    /// The node's name, and below it its degree and the value that it is coloured by.
    fn lines(&self, layer: &Layer, graph: &Graph) -> [String; 2] {
        let row = self.row as usize;
        let leaving = graph.neighbours(self.row).len();
        let mut facts = if graph.is_directed() {
            format!(
                "{} in, {} out",
                format::grouped(self.sources.len()),
                format::grouped(leaving)
            )
        } else {
            format!(
                "degree {}",
                format::grouped(Degree::Total.of(graph, self.row))
            )
        };
        if let ColourBy::Attribute(name) = &layer.appearance.colour_by {
            let value = layer
                .dataset
                .attribute(name)
                .map(|attribute| format::value(layer, attribute, row));
            facts.extend(
                value
                    .filter(|value| !value.is_empty())
                    .map(|value| format!(" · {name} {value}")),
            );
        }
        [layer.label_of(self.row), facts]
    }
}

fn sources_of(graph: &Graph, node: u32) -> Vec<u32> {
    if !graph.is_directed() {
        return Vec::new();
    }
    graph.arcs_into(node).map(|(source, _)| source).collect()
}
