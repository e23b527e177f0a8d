//! The colour, width and strength of each edge.
//!
//! Heat comes first, where a layer has it. Otherwise weight sets the width, and an edge inside a
//! category takes that category's colour, which is what makes communities stand out. Edges of hubs
//! are fainter, since hubs join everything to everything and would hide the rest.

use std::sync::Arc;

use super::by_address::ByAddress;
use super::geometry::PreparedPoints;
use crate::data::Graph;
use crate::render::colour::palette::{MISSING_COLOUR, ramp, with_alpha};
use crate::render::view_projection::Backdrop;
use crate::render::{ColourMap, EdgeData};

const GRAPH_EDGE_COLOUR: [u8; 3] = [140, 154, 182];
/// On a dark backdrop, and on a light one.
const CLOUD_EDGE_COLOURS: [[u8; 3]; 2] = [[226, 236, 255], [16, 22, 40]];
/// A cloud's edges keep their full strength up to this mean degree. Beyond it they would paint the
/// cloud white.
const CLEAR_DEGREE: f32 = 10.0;
/// Any fainter, and an edge would not change an 8-bit colour.
const FAINTEST_CLOUD_EDGES: f32 = 0.02;
/// Among more arcs than this, the cold ones and those between categories fade, so that together
/// they do not outshine the others.
const FEW_ARCS: f32 = 4000.0;
/// An edge fades once the geometric mean of its ends' degrees is above this.
const HUB_DEGREE: f32 = 24.0;
const FAINTEST_GRAPH_EDGES: f32 = 1.0 / 255.0;

/// All that decides how a graph's edges look.
#[derive(PartialEq)]
pub struct EdgeStyle {
    is_cloud: bool,
    backdrop: Backdrop,
    heat: Option<(ByAddress<Vec<f32>>, ColourMap)>,
    categories: Option<ByAddress<Vec<[u8; 3]>>>,
}

/// What takes a pass over the whole graph, and so is kept while only the view changes.
#[derive(Clone)]
pub struct EdgeStats {
    pub graph: ByAddress<Graph>,
    pub edge_count: usize,
    /// The least and greatest weight, if they differ.
    weights: Option<[f64; 2]>,
}

impl EdgeStyle {
    pub fn of(
        edges: &EdgeData,
        map: ColourMap,
        prepared: &PreparedPoints,
        backdrop: Backdrop,
    ) -> Self {
        let heat = edges
            .heat
            .as_ref()
            .filter(|heat| heat.len() == edges.graph.targets().len());
        // Heat is a magnitude, which neither a hue for each value nor a map with a middle can show.
        let map = match map {
            ColourMap::Categories => ColourMap::Inferno,
            ColourMap::Diverging => ColourMap::Greys,
            map => map,
        };
        Self {
            is_cloud: !prepared.geometry.is_nodes(),
            backdrop,
            heat: heat.map(|heat| (ByAddress(Arc::clone(heat)), map)),
            categories: prepared.categories.clone(),
        }
    }

    pub fn has_heat(&self) -> bool {
        self.heat.is_some()
    }

    /// An undirected edge is as hot as the hotter of its two arcs.
    pub fn heat(&self, graph: &Graph, source: u32, arc: usize) -> f32 {
        let Some((heat, _)) = &self.heat else {
            return 0.0;
        };
        let target = graph.targets()[arc];
        let back = graph
            .neighbours(target)
            .binary_search(&source)
            .ok()
            .filter(|_| !graph.is_directed());
        let back = back.map_or(0.0, |place| heat[graph.arcs_of(target).start + place]);
        heat[arc].max(back).clamp(0.0, 1.0)
    }

    /// An edge's width in points, and its colour.
    pub fn of_edge(&self, stats: &EdgeStats, source: u32, arc: usize, fade: f32) -> (f32, [u8; 4]) {
        let graph = &*stats.graph;
        let arc_count = graph.targets().len() as f32;
        if let Some((_, map)) = self.heat {
            let heat = self.heat(graph, source, arc);
            let cold = (0.15 * FEW_ARCS / arc_count).clamp(0.01, 0.15);
            let alpha = cold + (1.0 - cold) * heat * heat;
            return (
                1.0 + 3.5 * heat * heat,
                with_alpha(ramp(map, heat.into()), alpha * fade),
            );
        }
        let (colour, alpha) = if self.is_cloud {
            // With more neighbours, a point's edges are longer as well as more.
            let thinning = (CLEAR_DEGREE * graph.node_count() as f32 / arc_count)
                .min(1.0)
                .powf(1.5);
            (
                CLOUD_EDGE_COLOURS[self.backdrop as usize],
                (0.55 * thinning).max(FAINTEST_CLOUD_EDGES),
            )
        } else {
            let ends = [source, graph.targets()[arc]];
            let (colour, alpha) = match self
                .categories
                .as_ref()
                .map(|colours| ends.map(|end| colours[end as usize]))
            {
                Some([own, other]) if own == other && own != MISSING_COLOUR => (own, 0.6),
                Some(_) => (
                    GRAPH_EDGE_COLOUR,
                    0.2 * (FEW_ARCS / arc_count).sqrt().clamp(0.15, 1.0),
                ),
                None => (GRAPH_EDGE_COLOUR, 0.45),
            };
            let degree: f32 = ends
                .iter()
                .map(|&end| (graph.arcs_of(end).len() as f32).sqrt())
                .product();
            (
                colour,
                (alpha * (HUB_DEGREE / degree).clamp(0.05, 1.0)).max(FAINTEST_GRAPH_EDGES),
            )
        };
        let (width, emphasis) = stats
            .heaviness(arc)
            .map_or((1.1, 1.0), |heavy| (1.0 + 3.5 * heavy, 0.7 + 1.1 * heavy));
        (width, with_alpha(colour, alpha * emphasis * fade))
    }
}

impl EdgeStats {
    pub fn of(graph: &ByAddress<Graph>) -> Self {
        let finite = graph
            .weights()
            .unwrap_or_default()
            .iter()
            .filter(|weight| weight.is_finite());
        let [least, most] = finite.fold([f64::MAX, f64::MIN], |[least, most], &weight| {
            [least.min(weight), most.max(weight)]
        });
        Self {
            graph: graph.clone(),
            edge_count: graph.edge_count(),
            weights: (least < most).then_some([least, most]),
        }
    }

    /// From 0 for the lightest edge to 1 for the heaviest. The root keeps one heavy edge from
    /// flattening the rest.
    fn heaviness(&self, arc: usize) -> Option<f32> {
        let [least, most] = self.weights?;
        let share = (self.graph.weights()?[arc] - least) / (most - least);
        share.is_finite().then(|| share.sqrt() as f32)
    }
}
