//! Chooses the edges to draw.
//!
//! A graph within the budget is drawn whole. Beyond the budget:
//!
//! - A cloud shows every edge of the points nearest the eye and the middle of the view, since its
//!   edges mean something only close up.
//! - A graph layer shows a random sample of the edges in view, since they mean something in the mass.
//!   Edges with heat come first, hottest first.
//!
//! Either way, any prefix of the list is a smaller sample of the same kind.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashSet, HashSetExt};
use nalgebra::Vector3;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng, seq::SliceRandom};

use super::by_address::ByAddress;
use super::chunks::{median, offset_from};
use super::draw_list::visible_chunks;
use super::edge_style::{EdgeStats, EdgeStyle};
use super::geometry::Geometry;
use crate::data::{Graph, parallel};
use crate::render::VisibilityFilter;
use crate::render::gpu::shaders::{FAINTEST_LONG_STROKE, Stroke, StrokeBatch};
use crate::render::gpu::{Error, Gpu};
use crate::render::passes::strokes::Strokes;
use crate::render::view_projection::ViewProjection;

/// Chunks overlap in remoteness, so this many times the points needed are ranked.
const CANDIDATES_PER_POINT: usize = 8;
/// Where a cloud's edges stop for lack of budget, this last share of them fades out, so that the
/// graph does not seem to end there.
const PATCH_RIM: f32 = 0.5;
/// A share of the edges never means fewer than this, so that small graphs stay whole.
const FEWEST_EDGES: usize = 6_000;
/// Against the median length, the longest edge that keeps its strength in a crowd.
const SHORT_EDGE: f64 = 0.4;
/// Edges keep their full strength until a pixel in the thick of the graph reaches this density.
const CLEAR_DENSITY: f64 = 0.5;
/// Fewer edges stay on the calling thread, which then never queues behind a long job.
const TASK_EDGES: usize = 1 << 17;

/// All that decides which edges are drawn.
#[derive(PartialEq)]
pub struct EdgeRequest {
    geometry: ByAddress<Geometry>,
    graph: ByAddress<Graph>,
    style: EdgeStyle,
    /// An edge shows if both of its ends do.
    visibility: VisibilityFilter,
    budget: usize,
    /// Absent if every edge is drawn or the nodes are moving, so that the camera changes nothing.
    projection: Option<ViewProjection>,
}

pub struct Edges {
    pub strokes: Strokes,
    pub stats: EdgeStats,
    pub is_over_budget: bool,
    /// The density of lines that are a unit wide, in the thick of the graph.
    crowding: f64,
    /// While a layout moves: the edges that were chosen, and under which filter.
    chosen: Option<(Arc<Vec<EdgeRef>>, VisibilityFilter)>,
}

/// An edge's source, and its place in the graph's targets.
type EdgeRef = (u32, usize);

impl EdgeRequest {
    pub fn new(
        geometry: ByAddress<Geometry>,
        graph: ByAddress<Graph>,
        style: EdgeStyle,
        visibility: VisibilityFilter,
        budget: usize,
        projection: &ViewProjection,
    ) -> Self {
        let follows_camera = is_over_budget(&graph, budget) && !geometry.holds_moving_nodes();
        let projection = follows_camera.then_some(*projection);
        Self {
            geometry,
            graph,
            style,
            visibility,
            budget,
            projection,
        }
    }

    pub fn upload(&self, gpu: &Gpu, previous: Option<&Edges>) -> Result<Edges, Error> {
        let previous = previous.filter(|edges| edges.stats.graph == self.graph);
        let stats =
            previous.map_or_else(|| EdgeStats::of(&self.graph), |edges| edges.stats.clone());
        let keeps_choice = self.geometry.holds_moving_nodes() && !self.style.has_heat();
        let (arcs, is_patch) = match previous.and_then(|edges| edges.chosen.as_ref()) {
            Some((arcs, visibility)) if keeps_choice && *visibility == self.visibility => {
                (arcs.clone(), false)
            }
            _ => self.choose(),
        };
        let origin = self.origin_of(&arcs);
        let stroke = |(rank, &(source, arc)): (usize, &EdgeRef)| {
            let fade = if is_patch {
                ((1.0 - rank as f32 / arcs.len() as f32) / PATCH_RIM).min(1.0)
            } else {
                1.0
            };
            let target = self.graph.targets()[arc];
            let [start, end] =
                [source, target].map(|row| Some(offset_from(origin, self.geometry.position(row)?)));
            let (width, colour) = self.style.of_edge(&stats, source, arc, fade);
            Some(Stroke {
                end_size: self.geometry.node_size(target),
                ..Stroke::line(start?, end?, width, colour)
            })
        };
        let strokes = parallel::map(parallel::blocks(arcs.len(), TASK_EDGES), |ranks| {
            Vec::from_iter(ranks.clone().zip(&arcs[ranks]).filter_map(stroke))
        });
        let strokes = strokes.concat();
        let (style, crowding) = if self.geometry.is_nodes() {
            // In a crowd, short edges show what belongs together, and long ones only veil it.
            let is_crowd = strokes.len() > FEWEST_EDGES && !self.style.has_heat();
            let fade_above = if is_crowd {
                SHORT_EDGE * median(sample(&strokes).map(length).collect())
            } else {
                0.0
            };
            let style = StrokeBatch {
                hidden_alpha: 0.3,
                fade_above: fade_above as f32,
                ..StrokeBatch::default()
            };
            (style, crowding(&strokes, fade_above))
        } else {
            (
                StrokeBatch {
                    hidden_alpha: 0.08,
                    fade_below: 32.0,
                    ..StrokeBatch::default()
                },
                0.0,
            )
        };
        log::debug!("uploading {} of {} edges", strokes.len(), stats.edge_count);
        Ok(Edges {
            strokes: Strokes::upload(gpu, "edges", &strokes, origin, style)?,
            stats,
            is_over_budget: is_over_budget(&self.graph, self.budget),
            crowding,
            chosen: keeps_choice.then(|| (arcs, self.visibility.clone())),
        })
    }

    /// The edges to draw, and whether they are a patch of a cloud's that the budget cut short.
    fn choose(&self) -> (Arc<Vec<EdgeRef>>, bool) {
        let test = self.visibility.test();
        let shows = |row: u32| test(row as usize).is_some();
        let mut arcs = match &self.projection {
            Some(projection) if !self.geometry.is_nodes() && !self.style.has_heat() => {
                self.nearest(projection, &shows)
            }
            _ => self.random_sample(&shows),
        };
        let is_patch =
            !self.geometry.is_nodes() && self.projection.is_some() && arcs.len() == self.budget;
        arcs.retain(|&(_, arc)| shows(self.graph.targets()[arc]));
        (Arc::new(arcs), is_patch)
    }

    fn origin_of(&self, arcs: &[EdgeRef]) -> [f64; 3] {
        let sample: Vec<_> = arcs
            .iter()
            .take(255)
            .filter_map(|&(source, _)| self.geometry.position(source))
            .collect();
        if sample.is_empty() {
            return [0.0; 3];
        }
        std::array::from_fn(|axis| median(sample.iter().map(|position| position[axis]).collect()))
    }

    fn random_sample(&self, shows: &dyn Fn(u32) -> bool) -> Vec<EdgeRef> {
        let graph = &*self.graph;
        let is_seen = |node| match (&self.projection, self.geometry.position(node)) {
            (Some(projection), Some(position)) => {
                projection.intersects_frustum(projection.view_of(position), 0.0)
            }
            (_, position) => position.is_some(),
        };
        let seen: Vec<_> = (0..graph.node_count() as u32)
            .map(|node| is_seen(node) && shows(node))
            .collect();
        let sources = || (0..graph.node_count() as u32).filter(|&node| seen[node as usize]);
        let arc_count: usize = sources().map(|node| graph.arcs_of(node).len()).sum();
        let chance = (self.budget * arcs_per_edge(graph)) as f64 / arc_count as f64;
        let heat = |&(source, arc): &EdgeRef| self.style.heat(graph, source, arc);

        let stands_for_its_edge = |&(source, arc): &EdgeRef| {
            let target = graph.targets()[arc];
            graph.is_directed() || source <= target || !seen[target as usize]
        };
        let mut random = SmallRng::seed_from_u64(0);
        let arcs = sources().flat_map(|source| graph.arcs_of(source).map(move |arc| (source, arc)));
        let is_drawn = |edge: &EdgeRef| random.random::<f64>() < chance || heat(edge) > 0.0;
        let mut arcs: Vec<_> = arcs.filter(stands_for_its_edge).filter(is_drawn).collect();
        arcs.shuffle(&mut random);
        if self.style.has_heat() {
            // Positive floats order as their bits do.
            arcs.sort_by_cached_key(|edge| Reverse(heat(edge).to_bits()));
        }
        arcs.truncate(self.budget);
        arcs
    }

    fn nearest(&self, projection: &ViewProjection, shows: &dyn Fn(u32) -> bool) -> Vec<EdgeRef> {
        let geometry = &*self.geometry;
        let graph = &*self.graph;
        // Distance from the line of sight counts too, or on a floor the whole budget would go to
        // the bottom of the view.
        let remoteness = |point: Vector3<f64>| point.z + 1.5 * point.xy().norm();
        let nearest_possible = |&chunk: &usize| {
            let chunk = geometry.chunks[chunk];
            remoteness(projection.view_of(chunk.origin)) - chunk.radius
        };
        let mut chunks = visible_chunks(geometry, projection);
        chunks.sort_by(|a, b| nearest_possible(a).total_cmp(&nearest_possible(b)));

        let points_needed =
            self.budget * arcs_per_edge(graph) * graph.node_count() / graph.targets().len() + 1;
        let rank = |&row: &u32| {
            let point = projection.view_of(geometry.position(row)?);
            (projection.intersects_frustum(point, 0.0) && shows(row))
                .then(|| (remoteness(point), row))
        };
        let rows = chunks.iter().flat_map(|&chunk| geometry.rows_of(chunk));
        let mut candidates: Vec<_> = rows
            .filter_map(rank)
            .take(points_needed * CANDIDATES_PER_POINT)
            .collect();
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let mut arcs = Vec::new();
        let mut done = HashSet::new();
        for (_, source) in candidates {
            let fresh = graph
                .arcs_of(source)
                .filter(|&arc| graph.is_directed() || !done.contains(&graph.targets()[arc]));
            arcs.extend(
                fresh
                    .map(|arc| (source, arc))
                    .take(self.budget - arcs.len()),
            );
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
        ((self.strokes.count as f64 * share) as usize)
            .max(FEWEST_EDGES)
            .min(self.strokes.count)
    }

    /// The more edges cross a pixel, the fainter each must be for the mass to show as density and
    /// not as a blot. Where there is room it passes 1, which gives long edges their strength back.
    pub fn opacity(&self, share: f64, projection: &ViewProjection) -> f32 {
        let line_width = projection.camera.distance / projection.focal_length
            * f64::from(projection.viewport.pixels_per_point);
        let drawn = self.count_for(share) as f64 / self.strokes.count.max(1) as f64;
        (CLEAR_DENSITY / (self.crowding * drawn * line_width))
            .min(1.0 / f64::from(FAINTEST_LONG_STROKE)) as f32
    }
}

/// Half of the edges start within their median distance from the origin, which lies in the middle
/// of them.
fn crowding(strokes: &[Stroke], fade_above: f64) -> f64 {
    if strokes.is_empty() {
        return 0.0;
    }
    let radius = median(
        sample(strokes)
            .map(|stroke| Vector3::from(stroke.start).cast::<f64>().norm())
            .collect(),
    );
    let radius = radius
        .max(median(sample(strokes).map(length).collect()))
        .max(f64::from(f32::MIN_POSITIVE));
    let coverage = |stroke: &Stroke| {
        let shortness = if fade_above > 0.0 {
            fade_above / length(stroke)
        } else {
            1.0
        };
        let alpha = f64::from(stroke.end_colour[3]) / 255.0
            * shortness.powi(2).clamp(FAINTEST_LONG_STROKE.into(), 1.0);
        length(stroke).min(2.0 * radius) * f64::from(2.0 * stroke.radius) * alpha
    };
    let mean_coverage = sample(strokes).map(coverage).sum::<f64>() / sample(strokes).count() as f64;
    strokes.len() as f64 / 2.0 * mean_coverage / (std::f64::consts::PI * radius * radius)
}

fn sample(strokes: &[Stroke]) -> impl Iterator<Item = &Stroke> {
    strokes.iter().step_by(strokes.len() / FEWEST_EDGES + 1)
}

fn length(stroke: &Stroke) -> f64 {
    (Vector3::from(stroke.end) - Vector3::from(stroke.start))
        .cast::<f64>()
        .norm()
}

fn arcs_per_edge(graph: &Graph) -> usize {
    if graph.is_directed() { 1 } else { 2 }
}

fn is_over_budget(graph: &Graph, budget: usize) -> bool {
    graph.targets().len() > budget * arcs_per_edge(graph)
}
