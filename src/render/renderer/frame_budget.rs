//! Keeps the view fluid on a weak adapter, by drawing less while it moves.
//!
//! A large cloud first gives up half of its resolution, since on such an adapter the pixels cost as
//! much as the points. After that the share of points and edges falls, and when that saves little,
//! the resolution again. Both follow the measured time of the frames, so a fast adapter always
//! draws everything.

use std::time::{Duration, Instant};

use crate::render::LayerId;
use crate::render::gpu::shaders::{CHUNK_POINTS, WORKGROUP_POINTS};
use crate::render::prepare::draw_list::{Detail, FEWEST_POINTS};
use crate::render::prepare::layers::PreparedLayer;

/// A moving frame should take no longer.
const FRAME_TIME: Duration = Duration::from_millis(60);
/// The view counts as still after this long. Gaps between the events of one drag are
/// shorter.
const STILL_AFTER: Duration = Duration::from_millis(200);
const LEAST_SHARE: f64 = 0.002;
/// Below this a chunk fills less than one workgroup, whose idle threads cost a software adapter
/// nearly as much.
const THIN_SHARE: f64 = WORKGROUP_POINTS as f64 / CHUNK_POINTS as f64;
const COARSEST: u32 = 4;
/// The points that a software adapter is trusted with before any frame has been timed.
const SOFTWARE_POINTS: f64 = 600_000.0;
/// An edge takes a software adapter about as long as this many points.
const POINTS_PER_EDGE: f64 = 50.0;
const POINTS_PER_TRIANGLE: f64 = 8.0;
/// Learns the level of detail that a moving frame has time for.
pub struct FrameBudget {
    is_software: bool,
    detail: Detail,
    /// The layers that `detail` was learnt on, and their size in points.
    layers: Vec<LayerId>,
    load: f64,
    may_coarsen: bool,
    last_change: Instant,
}

impl FrameBudget {
    pub fn new(is_software: bool) -> Self {
        Self {
            is_software,
            detail: Detail::FULL,
            layers: Vec::new(),
            load: 0.0,
            may_coarsen: false,
            last_change: Instant::now(),
        }
    }

    pub fn while_moving(&mut self, layers: &[PreparedLayer]) -> Detail {
        let points: f64 = layers
            .iter()
            .map(|layer| layer.prepared.geometry.rows.len() as f64)
            .sum();
        let edges: f64 = layers
            .iter()
            .flat_map(|layer| &layer.edges)
            .map(|edges| edges.strokes.count as f64)
            .sum();
        let meshes = layers.iter().filter(|layer| layer.has_faces);
        let triangles: f64 = meshes
            .map(|layer| layer.prepared.geometry.triangles.count as f64)
            .sum();
        let load = points + POINTS_PER_EDGE * edges + POINTS_PER_TRIANGLE * triangles;
        let ids = layers.iter().map(|layer| layer.id);
        if !(self.load / 2.0..=self.load * 2.0).contains(&load)
            || !ids.clone().eq(self.layers.iter().copied())
        {
            self.layers = ids.collect();
            self.load = load;
            let share = if self.is_software {
                (SOFTWARE_POINTS / load).min(1.0)
            } else {
                1.0
            };
            self.detail = Detail {
                share,
                coarseness: if share < 1.0 { 2 } else { 1 },
                drops_faces: share < 0.5,
            };
            if share < 1.0 {
                log::debug!("software adapter: moving frames start at {:?}", self.detail);
            }
        }
        self.may_coarsen = points > FEWEST_POINTS;
        if !self.may_coarsen {
            self.detail.coarseness = 1;
        }
        self.detail
    }

    /// Learns from a moving frame. Times near the goal change nothing, so that the picture does not
    /// shimmer.
    pub fn record(&mut self, time: Duration) {
        let Detail {
            share,
            coarseness,
            drops_faces,
        } = &mut self.detail;
        let coarsest = if *share < THIN_SHARE { COARSEST } else { 2 };
        match FRAME_TIME.div_duration_f64(time) {
            0.8..1.3 => {}
            ..0.8 if self.may_coarsen && *coarseness < coarsest => *coarseness += 1,
            1.3.. if *coarseness > 2 && *share > 2.0 * THIN_SHARE => *coarseness -= 1,
            4.0.. if *share == 1.0 => *coarseness = 1,
            headroom => *share = (*share * headroom.clamp(0.4, 1.5)).clamp(LEAST_SHARE, 1.0),
        }
        *drops_faces |= *share < 0.5;
        self.last_change = Instant::now();
    }

    /// The share of the points that one call has time for.
    pub fn share(&self) -> f64 {
        self.detail.share
    }

    pub fn is_still(&self) -> bool {
        self.last_change.elapsed() >= STILL_AFTER
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_frames_cost_resolution_then_points_and_fast_ones_win_both_back() {
        let mut budget = FrameBudget {
            may_coarsen: true,
            ..FrameBudget::new(false)
        };
        budget.record(2 * FRAME_TIME);
        assert_eq!(
            budget.detail,
            Detail {
                coarseness: 2,
                ..Detail::FULL
            }
        );
        budget.record(2 * FRAME_TIME);
        budget.record(FRAME_TIME);
        assert_eq!(
            budget.detail,
            Detail {
                share: 0.5,
                coarseness: 2,
                ..Detail::FULL
            }
        );
        (0..20).for_each(|_| budget.record(2 * FRAME_TIME));
        assert_eq!(
            (budget.detail.share, budget.detail.coarseness),
            (LEAST_SHARE, COARSEST)
        );
        (0..20).for_each(|_| budget.record(FRAME_TIME / 10));
        assert_eq!((budget.detail.share, budget.detail.coarseness), (1.0, 1));
    }
}
