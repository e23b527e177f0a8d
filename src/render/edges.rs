//! Chooses the edges to draw, and their look.
//!
//! A graph within the budget is drawn whole. Beyond it, a cloud shows every edge of the points nearest the eye and
//! the middle of the view, since its edges mean something only close up; a graph layer shows a fair sample of
//! those in view, since its edges mean something in the mass. Either way, any prefix of the choice is a smaller
//! choice of the same kind.

use foldhash::{HashSet, HashSetExt};
use nalgebra::Vector3;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng, seq::SliceRandom};

use super::chunks::{median, offset_from};
use super::gpu::{Error, Gpu};
use super::latest::Same;
use super::lens::Lens;
use super::palette::with_alpha;
use super::plan::seen_chunks;
use super::prepared::Geometry;
use super::shaders::{Stroke, StrokeBatch};
use super::strokes::Strokes;
use crate::data::Graph;

const GRAPH_EDGE_COLOUR: [u8; 3] = [140, 154, 182];
const CLOUD_EDGE_COLOUR: [u8; 3] = [226, 236, 255];
/// Chunks overlap in remoteness, so this many times the points needed are ranked.
const CANDIDATES_PER_POINT: usize = 8;
/// Where a cloud's edges stop for lack of budget, this last share of them fades out, so that the graph does not
/// seem to end there.
const PATCH_RIM: f32 = 0.5;
/// A share of the edges never means fewer than this, so that small graphs stay whole.
const FEWEST_EDGES: usize = 6_000;
/// Edges keep their full strength until this many cross a pixel.
const CLEAR_CROSSINGS: f64 = 0.5;
/// A cloud's edges keep their full strength up to this mean degree. Beyond it they would paint the cloud white.
const CLEAR_DEGREE: f64 = 10.0;
/// Any fainter, and an edge would not change an 8-bit colour.
const FAINTEST_EDGES: f64 = 0.02;

/// All that decides which edges are drawn.
#[derive(PartialEq)]
pub struct EdgeRequest {
    geometry: Same<Geometry>,
    graph: Same<Graph>,
    budget: usize,
    /// Absent if every edge is drawn, so that moving the camera changes nothing.
    lens: Option<Lens>,
}

pub struct Edges {
    pub strokes: Strokes,
    pub census: Census,
    /// The length of edge in a unit of area, in the thick of the graph.
    crowding: f64,
}

/// What takes a pass over the whole graph, and so is kept while only the view changes.
#[derive(Clone)]
pub struct Census {
    graph: Same<Graph>,
    pub edge_count: usize,
    /// The least and greatest weight, if they differ.
    weights: Option<[f64; 2]>,
}

/// An edge's source, and its place in the graph's targets.
type Chosen = (u32, usize);

impl EdgeRequest {
    pub fn new(geometry: Same<Geometry>, graph: Same<Graph>, budget: usize, lens: &Lens) -> Self {
        let lens = (graph.targets().len() > budget * arcs_per_edge(&graph)).then_some(*lens);
        Self { geometry, graph, budget, lens }
    }

    pub fn fulfil(&self, gpu: &Gpu, previous: Option<&Edges>) -> Result<Edges, Error> {
        let kept = previous.map(|edges| &edges.census).filter(|census| census.graph == self.graph);
        let census = kept.cloned().unwrap_or_else(|| Census::of(&self.graph));
        let arcs = match &self.lens {
            Some(lens) if !self.geometry.is_nodes() => self.nearest(lens),
            _ => self.fair_sample(),
        };
        let origin = self.origin_of(&arcs);
        let (colour, alpha, style) = if self.geometry.is_nodes() {
            (GRAPH_EDGE_COLOUR, 0.5, StrokeBatch { hidden_alpha: 0.3, ..StrokeBatch::default() })
        } else {
            // With more neighbours, a point's edges are longer as well as more.
            let degree = self.graph.targets().len() as f64 / self.graph.node_count() as f64;
            let alpha = (0.55 * (CLEAR_DEGREE / degree).min(1.0).powf(1.5)).max(FAINTEST_EDGES);
            (
                CLOUD_EDGE_COLOUR,
                alpha as f32,
                StrokeBatch { hidden_alpha: 0.08, fade_below: 32.0, ..StrokeBatch::default() },
            )
        };
        let is_patch = !self.geometry.is_nodes() && self.lens.is_some() && arcs.len() == self.budget;
        let stroke = |(rank, &(source, arc)): (usize, &Chosen)| {
            let fade = if is_patch { ((1.0 - rank as f32 / arcs.len() as f32) / PATCH_RIM).min(1.0) } else { 1.0 };
            let [start, end] = [source, self.graph.targets()[arc]].map(|row| self.geometry.position(row));
            let (width, emphasis) =
                census.heaviness(arc).map_or((1.1, 1.0), |heavy| (1.0 + 3.5 * heavy, 0.7 + 1.1 * heavy));
            Some(Stroke::line(
                offset_from(origin, start?),
                offset_from(origin, end?),
                width,
                with_alpha(colour, alpha * emphasis * fade),
            ))
        };
        let strokes: Vec<_> = arcs.iter().enumerate().filter_map(stroke).collect();
        let crowding = if self.geometry.is_nodes() { crowding(&strokes) } else { 0.0 };
        Ok(Edges { strokes: Strokes::upload(gpu, &strokes, origin, style)?, census, crowding })
    }

    fn origin_of(&self, arcs: &[Chosen]) -> [f64; 3] {
        let sample: Vec<_> = arcs.iter().take(255).filter_map(|&(source, _)| self.geometry.position(source)).collect();
        if sample.is_empty() {
            return [0.0; 3];
        }
        std::array::from_fn(|axis| median(sample.iter().map(|position| position[axis]).collect()))
    }

    fn fair_sample(&self) -> Vec<Chosen> {
        let graph = &*self.graph;
        let is_seen = |node| match (&self.lens, self.geometry.position(node)) {
            (Some(lens), Some(position)) => lens.sees(lens.view_of(position), 0.0),
            (_, position) => position.is_some(),
        };
        let seen: Vec<_> = (0..graph.node_count() as u32).map(is_seen).collect();
        let sources = || (0..graph.node_count() as u32).filter(|&node| seen[node as usize]);
        let arc_count: usize = sources().map(|node| graph.arcs_of(node).len()).sum();
        let chance = (self.budget * arcs_per_edge(graph)) as f64 / arc_count as f64;

        let stands_for_its_edge = |&(source, arc): &Chosen| {
            let target = graph.targets()[arc];
            graph.is_directed() || source <= target || !seen[target as usize]
        };
        let mut random = SmallRng::seed_from_u64(0);
        let arcs = sources().flat_map(|source| graph.arcs_of(source).map(move |arc| (source, arc)));
        let mut arcs: Vec<_> = arcs.filter(stands_for_its_edge).filter(|_| random.random::<f64>() < chance).collect();
        arcs.shuffle(&mut random);
        arcs.truncate(self.budget);
        arcs
    }

    fn nearest(&self, lens: &Lens) -> Vec<Chosen> {
        let (geometry, graph) = (&*self.geometry, &*self.graph);
        // Distance from the line of sight counts too, or a floor would spend it all at the view's foot.
        let remoteness = |point: Vector3<f64>| point.z + 1.5 * point.xy().norm();
        let nearest_possible = |&chunk: &usize| {
            let chunk = geometry.chunks[chunk];
            remoteness(lens.view_of(chunk.origin)) - chunk.reach
        };
        let mut chunks = seen_chunks(geometry, lens);
        chunks.sort_by(|a, b| nearest_possible(a).total_cmp(&nearest_possible(b)));

        let points_needed = self.budget * arcs_per_edge(graph) * graph.node_count() / graph.targets().len() + 1;
        let rank = |&row: &u32| {
            let point = lens.view_of(geometry.position(row)?);
            lens.sees(point, 0.0).then(|| (remoteness(point), row))
        };
        let rows = chunks.iter().flat_map(|&chunk| geometry.rows_of(chunk));
        let mut candidates: Vec<_> = rows.filter_map(rank).take(points_needed * CANDIDATES_PER_POINT).collect();
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let mut arcs = Vec::new();
        let mut done = HashSet::new();
        for (_, source) in candidates {
            let fresh =
                graph.arcs_of(source).filter(|&arc| graph.is_directed() || !done.contains(&graph.targets()[arc]));
            arcs.extend(fresh.map(|arc| (source, arc)).take(self.budget - arcs.len()));
            if arcs.len() == self.budget {
                break;
            }
            done.insert(source);
        }
        arcs
    }
}

impl Edges {
    /// How many to draw in a frame that has time for `share` of the scene.
    pub fn count_for(&self, share: f64) -> usize {
        ((self.strokes.count as f64 * share) as usize).max(FEWEST_EDGES).min(self.strokes.count)
    }

    /// The more edges cross a pixel, the fainter each must be for the mass to show as density and not as a blot.
    pub fn opacity(&self, share: f64, lens: &Lens) -> f32 {
        let line_width = lens.camera.distance / lens.focal_length * f64::from(lens.viewport.pixels_per_point);
        let drawn = self.count_for(share) as f64 / self.strokes.count.max(1) as f64;
        (CLEAR_CROSSINGS / (self.crowding * drawn * line_width)).clamp(FAINTEST_EDGES, 1.0) as f32
    }
}

impl Census {
    fn of(graph: &Same<Graph>) -> Self {
        let finite = graph.weights().unwrap_or_default().iter().filter(|weight| weight.is_finite());
        let [least, most] =
            finite.fold([f64::MAX, f64::MIN], |[least, most], &weight| [least.min(weight), most.max(weight)]);
        Self { graph: graph.clone(), edge_count: graph.edge_count(), weights: (least < most).then_some([least, most]) }
    }

    /// From 0 for the lightest edge to 1 for the heaviest. The root keeps one heavy edge from flattening the rest.
    fn heaviness(&self, arc: usize) -> Option<f32> {
        let [least, most] = self.weights?;
        let share = (self.graph.weights()?[arc] - least) / (most - least);
        share.is_finite().then(|| share.sqrt() as f32)
    }
}

/// Half of the edges start within their median distance from the origin, which lies in the middle of them.
fn crowding(strokes: &[Stroke]) -> f64 {
    if strokes.is_empty() {
        return 0.0;
    }
    let typical = |measure: fn(&Stroke) -> Vector3<f32>| {
        median(strokes.iter().take(FEWEST_EDGES).map(|stroke| measure(stroke).cast::<f64>().norm()).collect())
    };
    let length = typical(|stroke| Vector3::from(stroke.end) - Vector3::from(stroke.start));
    let radius = typical(|stroke| stroke.start.into()).max(length).max(f64::from(f32::MIN_POSITIVE));
    strokes.len() as f64 / 2.0 * length / (std::f64::consts::PI * radius * radius)
}

fn arcs_per_edge(graph: &Graph) -> usize {
    if graph.is_directed() { 1 } else { 2 }
}
