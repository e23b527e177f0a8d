//! Walks as they play: trails and heads, a second set to compare with, and the candidates of one
//! step.
//!
//! A crowd of walks on a graph would share every edge and hide it. There each walk is a short
//! streak, a little behind the one before, so that a busy edge reads as a stream.

use std::f64::consts::GOLDEN_RATIO;

use super::palette::{CONTRAST_COLOURS, turn_colour, walk_colour};
use crate::compute::walk::TransitionDistribution;
use crate::data::{Walks, spread_rows};
use crate::render::{Anchor, ByAddress, DrawnLayer, Stroke, lighten, with_alpha, with_casing};
use crate::scene::{LayerId, Playback};

/// A trail fades to a third over this many steps.
const TRAIL_STEPS: f64 = 5.0;
/// What is left of the oldest part of a trail, so that the whole path can still be traced.
const FAINTEST_TRAIL: f32 = 0.55;
/// With many walks, trails shorten to stay within this many segments.
const TRAIL_SEGMENTS: usize = 40_000;
/// Beyond this many walks, strokes thin out and lose their glow and casing.
pub const FEW_WALKS: usize = 64;
/// The length of a streak, in points.
const STREAK: f32 = 14.0;
/// How far each of two compared sets keeps to its side of an edge, in points.
const LANE: f32 = 1.6;
/// Of more candidates of one kind than this, an even sample is drawn.
const MOST_BRANCHES: usize = 2048;
/// A crowd has one colour, so that it is brightest where it is thickest.
const STREAM_COLOUR: [u8; 3] = [255, 214, 140];
const WHITE: [u8; 3] = [240, 242, 246];

/// All that decides how walks are drawn.
#[derive(PartialEq)]
pub struct WalkHighlights {
    pub layer: LayerId,
    walks: ByAddress<Walks>,
    rivals: Option<ByAddress<Walks>>,
    transitions: Option<ByAddress<TransitionDistribution>>,
    /// The walk that stands out.
    followed: Option<usize>,
    step: f64,
}

impl WalkHighlights {
    pub fn of(playback: &Playback) -> Self {
        Self {
            layer: playback.layer,
            walks: ByAddress(playback.walks.clone()),
            rivals: playback.rivals.clone().map(ByAddress),
            transitions: playback.transitions.clone().map(ByAddress),
            followed: (playback.rides || playback.transitions.is_some())
                .then_some(playback.followed),
            step: playback.step,
        }
    }

    pub fn strokes(&self, layer: &DrawnLayer) -> Vec<Stroke> {
        let followed = self.followed.map(|walk| Trail {
            path: self.walks.path(walk),
            colour: WHITE,
            lane: 0.0,
        });
        let followed = followed.as_slice();
        if let Some(transitions) = &self.transitions {
            // Only the way in is drawn, since an older trail would look like a candidate.
            let length = 1 + usize::from(self.step.fract() > 0.0);
            let way_in = trails(layer, followed, self.step, length);
            return [way_in, candidates(layer, transitions)].concat();
        }
        let all: Vec<_> = (0..self.walks.count())
            .flat_map(|walk| self.trails_of(walk))
            .take(TRAIL_SEGMENTS)
            .collect();
        let crowd = if layer.has_discs() && all.len() > FEW_WALKS {
            streaks(layer, &all, self.step)
        } else {
            trails(layer, &all, self.step, TRAIL_SEGMENTS / all.len().max(1))
        };
        [crowd, trails(layer, followed, self.step, TRAIL_SEGMENTS)].concat()
    }

    /// The rows that the strokes touch, with repeats.
    pub fn visited(&self) -> Vec<u32> {
        if let Some(transitions) = &self.transitions {
            let targets = transitions.branches.iter().map(|branch| branch.target);
            return targets.chain([transitions.node]).collect();
        }
        let reached = self.step.round() as usize + 1;
        let trails = (0..self.walks.count()).flat_map(|walk| self.trails_of(walk));
        let length = (TRAIL_SEGMENTS / self.walks.count().max(1)).max(2);
        trails
            .flat_map(|trail| trail.path.iter().take(reached).rev().take(length))
            .copied()
            .collect()
    }

    /// One walk, or in a comparison the walk of that number from each set.
    fn trails_of(&self, walk: usize) -> Vec<Trail<'_>> {
        let Some(rivals) = &self.rivals else {
            return vec![Trail {
                path: self.walks.path(walk),
                colour: walk_colour(walk),
                lane: 0.0,
            }];
        };
        let sets = [
            (&self.walks, CONTRAST_COLOURS[0], -LANE),
            (rivals, CONTRAST_COLOURS[1], LANE),
        ];
        sets.into_iter()
            .filter(|(walks, ..)| walk < walks.count())
            .map(|(walks, colour, lane)| Trail {
                path: walks.path(walk),
                colour,
                lane,
            })
            .collect()
    }
}

/// One walk, and how to draw it.
struct Trail<'a> {
    path: &'a [u32],
    colour: [u8; 3],
    /// Points to the side of each edge.
    lane: f32,
}

/// The latest `length` steps of each walk, and its head.
fn trails(layer: &DrawnLayer, walks: &[Trail], step: f64, length: usize) -> Vec<Stroke> {
    let boldness = (FEW_WALKS as f32 / walks.len() as f32)
        .powf(0.25)
        .clamp(0.4, 1.0);
    let mut trails = Vec::new();
    let mut glows = Vec::new();
    let mut heads = Vec::new();
    for trail @ &Trail { path, colour, .. } in walks {
        let Some(last) = path.len().checked_sub(1) else {
            continue;
        };
        let reached = step.clamp(0.0, last as f64);
        let freshness = |at: f64| ((at - reached) / TRAIL_STEPS).exp() as f32;
        let colour_at = |at: f64| with_alpha(colour, freshness(at).max(FAINTEST_TRAIL * boldness));
        let newest = reached.ceil() as usize;
        for segment in newest.saturating_sub(length)..newest {
            let from = segment as f64;
            let to = reached.min(from + 1.0);
            let Some([left, next]) = ends(layer, trail, [segment, segment + 1]) else {
                continue;
            };
            let Some([start, end]) = left.line_to(next, (to - from) as f32) else {
                continue;
            };
            let width = (1.5 + 2.2 * freshness(to)) * boldness;
            let stroke = Stroke {
                start_colour: colour_at(from),
                ..Stroke::line(start, end, width, colour_at(to))
            };
            trails.push((newest - segment, stroke));
        }
        if let Some([left, next]) = ends(layer, trail, [reached as usize, newest]) {
            let head = left.towards(next, reached.fract() as f32);
            glows.push(Stroke::glow(head, 16.0, with_alpha(colour, 0.9)));
            heads.push(Stroke::dot(
                head,
                4.6 * boldness,
                with_alpha(lighten(colour, 0.4), 1.0),
            ));
        }
    }
    // Where walks share an edge, the one that passed last shows.
    trails.sort_by_key(|&(age, _)| std::cmp::Reverse(age));
    let trails = trails.into_iter().map(|(_, stroke)| stroke).collect();
    if walks.len() <= FEW_WALKS {
        [with_casing(trails), glows, with_casing(heads)].concat()
    } else {
        [trails, heads].concat()
    }
}

/// Each walk on the edge of its present step. Walks are spread over that step, so a pause shows
/// them under way.
fn streaks(layer: &DrawnLayer, walks: &[Trail], step: f64) -> Vec<Stroke> {
    let width = (16.0 / (walks.len() as f32).powf(0.25)).clamp(1.8, 4.0);
    let alpha = (30.0 / (walks.len() as f32).sqrt()).clamp(0.3, 1.0);
    let streak = |(place, trail): (usize, &Trail)| {
        let lag = (place as f64 * GOLDEN_RATIO).fract();
        let reached = (step - lag).clamp(0.0, trail.path.len().checked_sub(1)? as f64);
        let [left, next] = ends(layer, trail, [reached as usize, reached.ceil() as usize])?;
        let [from, to] = left
            .line_to(next, 1.0)?
            .map(|offset| Anchor { offset, ..left });
        let share = reached.fract() as f32;
        let tail = (share - STREAK * left.unit / from.vector_to(to).norm()).max(0.0);
        let [start, end] = [tail, share].map(|share| from.towards(to, share));
        let colour = if trail.lane == 0.0 {
            STREAM_COLOUR
        } else {
            trail.colour
        };
        let line = Stroke::line(start, end, width, with_alpha(colour, alpha));
        Some(Stroke {
            start_colour: with_alpha(colour, 0.0),
            ..line
        })
    };
    walks.iter().enumerate().filter_map(streak).collect()
}

/// Where a walk is at two of its steps, in its lane.
fn ends(layer: &DrawnLayer, trail: &Trail, steps: [usize; 2]) -> Option<[Anchor; 2]> {
    let [from, to] = steps.map(|step| trail.path[step]);
    let ends = [layer.anchor(from)?, layer.anchor(to)?];
    if trail.lane == 0.0 {
        return Some(ends);
    }
    // The side belongs to the edge, whichever way it is walked.
    let along = ends[0].vector_to(ends[1]) * if from < to { 1.0 } else { -1.0 };
    let forward = layer.camera().rotation().row(2).transpose().cast();
    let side = along.cross(&forward).try_normalize(0.0).unwrap_or_default() * trail.lane;
    Some(ends.map(|end| Anchor {
        offset: std::array::from_fn(|axis| end.offset[axis] + side[axis] * end.unit),
        ..end
    }))
}

/// A line to each candidate in the colour of its kind, the wider the likelier.
fn candidates(layer: &DrawnLayer, transitions: &TransitionDistribution) -> Vec<Stroke> {
    let Some(centre) = layer.anchor(transitions.node) else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    let mut rings = Vec::new();
    // The rare kinds come last, and so lie on top.
    for kind in transitions.kinds().collect::<Vec<_>>().into_iter().rev() {
        let strength = (FEW_WALKS as f32 / kind.len() as f32)
            .sqrt()
            .clamp(0.2, 1.0);
        for branch in spread_rows(kind.len(), MOST_BRANCHES).map(|place| kind[place]) {
            let Some(anchor) = layer.anchor(branch.target) else {
                continue;
            };
            let colour = turn_colour(branch.turn);
            let weight = branch.probability.sqrt() as f32;
            let line = |[start, end]: [_; 2]| {
                Stroke::line(
                    start,
                    end,
                    0.7 + 11.0 * weight,
                    with_alpha(colour, strength),
                )
            };
            lines.extend(centre.line_to(anchor, 1.0).map(line));
            rings.push(Stroke::ring(
                anchor.offset,
                anchor.disc.unwrap_or(2.0),
                2.2 * strength.sqrt(),
                with_alpha(colour, 1.0),
            ));
        }
    }
    rings.push(Stroke::ring(
        centre.offset,
        centre.disc.unwrap_or(4.0) + 1.0,
        2.6,
        with_alpha(WHITE, 1.0),
    ));
    if transitions.branches.len() <= FEW_WALKS {
        [with_casing(lines), with_casing(rings)].concat()
    } else {
        [lines, rings].concat()
    }
}
