//! Weighs one centre's listed edges against its exact neighbours.

use super::listed::Listed;
use super::{Finding, Kind, Rule};
use crate::compute::search::{Index, Metric, Neighbourhood};
use crate::data::{Matrix, NONE};
use crate::tools::error::is_finite;

/// Distances that differ by this share are a near tie. It is about eighty steps of a 32-bit float,
/// which covers a sum over many dimensions, and coordinates near the origin that were rounded
/// first.
const NEAR: f64 = 1e-5;
/// A 32-bit search by |a|² + |b|² − 2 a·b errs in a squared distance by up to this share of the
/// first two terms.
const EXPANSION_ERROR: f64 = 4.0 * f32::EPSILON as f64;

pub struct Judge<'a> {
    points: &'a Matrix,
    batches: Option<&'a [u32]>,
    rule: Rule,
    listed: &'a Listed,
}

impl<'a> Judge<'a> {
    pub fn new(index: &'a Index, listed: &'a Listed, rule: Rule) -> Self {
        Self {
            points: index.points(),
            batches: index.batches().map(|batches| batches.of_row()),
            rule,
            listed,
        }
    }

    fn sum(&self, a: u32, b: u32, term: impl Fn(f64, f64) -> f64) -> f64 {
        let value = |row: u32, axis| self.points.get(row as usize, axis);
        (0..self.points.dim())
            .map(|axis| term(value(a, axis), value(b, axis)))
            .sum()
    }

    fn square(&self, row: u32) -> f64 {
        self.sum(row, row, |a, b| a * b)
    }

    /// The length of the vector of terms, at any scale.
    fn length(&self, a: u32, b: u32, term: impl Fn(f64, f64) -> f64) -> f64 {
        let square = self.sum(a, b, |a, b| term(a, b) * term(a, b));
        if square.is_normal() {
            return square.sqrt();
        }
        let value = |row: u32, axis| self.points.get(row as usize, axis);
        (0..self.points.dim())
            .map(|axis| term(value(a, axis), value(b, axis)))
            .fold(0.0, f64::hypot)
    }

    fn cosine(&self, a: u32, b: u32) -> f64 {
        let squares = self.square(a) * self.square(b);
        if squares.is_normal() {
            return self.sum(a, b, |a, b| a * b) / squares.sqrt();
        }
        let [of_a, of_b] = [a, b].map(|row| self.length(row, row, |value, _| value));
        if of_a.min(of_b) == 0.0 {
            0.0
        } else {
            self.sum(a, b, |a, b| (a / of_a) * (b / of_b))
        }
    }

    /// In 64 bits, whatever the data's precision.
    fn distance(&self, a: u32, b: u32) -> f64 {
        match self.rule.metric {
            _ if !is_finite(self.points, a as usize) || !is_finite(self.points, b as usize) => {
                f64::INFINITY
            }
            Metric::L2 => self.length(a, b, |a, b| a - b),
            Metric::L1 => self.sum(a, b, |a, b| (a - b).abs()),
            Metric::Dot => -self.sum(a, b, |a, b| a * b),
            Metric::Cosine => 1.0 - self.cosine(a, b),
        }
    }

    /// Whether an edge's distance is as good as `rival`.
    fn tie(&self, edge: &Finding, rival: f64) -> Option<Kind> {
        // A product's rounding goes by the rows' lengths, and not by the result.
        let scale = match self.rule.metric {
            Metric::L2 | Metric::L1 => rival,
            Metric::Cosine => 0.1,
            Metric::Dot => 0.1 * (self.square(edge.centre) * self.square(edge.neighbour)).sqrt(),
        };
        match (edge.distance - rival).abs() {
            0.0 => Some(Kind::Tie),
            gap => (gap.is_finite() && gap <= NEAR * scale).then_some(Kind::NearTie),
        }
    }

    fn may_be_rounding(&self, edge: &Finding, rival: f64) -> bool {
        let error = EXPANSION_ERROR * (self.square(edge.centre) + self.square(edge.neighbour));
        let gap = (edge.distance.powi(2) - rival.powi(2)).abs();
        self.rule.metric == Metric::L2 && gap.is_finite() && gap <= error
    }

    /// The centre's neighbours by the rule, nearest first, given the nearest `others`.
    fn expected(&self, centre: u32, others: &[u32]) -> Vec<u32> {
        let mut expected = others.to_vec();
        let own = if self.rule.loops {
            self.distance(centre, centre)
        } else {
            f64::INFINITY
        };
        if own < self.radius().unwrap_or(f64::INFINITY) {
            expected.insert(
                others.partition_point(|&other| self.distance(centre, other) < own),
                centre,
            );
            expected.truncate(self.rule.neighbourhood.most().unwrap_or(usize::MAX));
        }
        expected
    }

    fn radius(&self) -> Option<f64> {
        if let Neighbourhood::Radius { radius, .. } = self.rule.neighbourhood {
            Some(radius)
        } else {
            None
        }
    }

    pub fn weigh(&self, centre: u32, others: &[u32], findings: &mut Vec<Finding>) {
        let row = centre as usize;
        let listed = self.listed.edges_of(row);
        let mut expected = self.expected(centre, others);
        let (last, is_full) = (
            expected.last().copied(),
            Some(expected.len()) == self.rule.neighbourhood.most(),
        );
        expected.sort_unstable();
        if listed.iter().map(|entry| &entry.0).eq(&expected) {
            return;
        }
        let furthest = last.map_or(0.0, |last| self.distance(centre, last));
        let limit = self.radius().filter(|_| !is_full).unwrap_or(furthest);
        let finding = |kind, neighbour, edge| {
            let distance = self.distance(centre, neighbour);
            Finding {
                kind,
                centre,
                neighbour,
                edge,
                distance,
                limit,
                may_be_rounding: false,
            }
        };

        let mut extra = Vec::new();
        for (place, &(neighbour, edge)) in listed.iter().enumerate() {
            if place > 0 && listed[place - 1].0 == neighbour {
                findings.push(finding(Kind::Repeat, neighbour, edge));
            } else if neighbour == centre && !self.rule.loops {
                findings.push(finding(Kind::SelfLoop, neighbour, edge));
            } else if self
                .batches
                .is_some_and(|batches| batches[row] != batches[neighbour as usize])
            {
                findings.push(finding(Kind::AcrossBatches, neighbour, edge));
            } else if expected.binary_search(&neighbour).is_err() {
                extra.push(finding(Kind::Wrong, neighbour, edge));
            }
        }
        let is_absent = |neighbour: &u32| {
            listed
                .binary_search_by_key(neighbour, |entry| entry.0)
                .is_err()
        };
        let absent = expected
            .into_iter()
            .filter(is_absent)
            .map(|neighbour| finding(Kind::Missing, neighbour, NONE));
        self.excuse(extra, absent.collect(), findings);
    }

    /// Pairs the nearest of the extra edges with the furthest of the absent ones, for as long as
    /// either would do.
    fn excuse(
        &self,
        mut extra: Vec<Finding>,
        mut absent: Vec<Finding>,
        findings: &mut Vec<Finding>,
    ) {
        extra.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        absent.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        while let Some((edge, rival)) = extra.last().zip(absent.last()) {
            let is_inside = self
                .radius()
                .is_some_and(|radius| edge.distance < radius || self.tie(edge, radius).is_some());
            let Some(kind) = self
                .tie(edge, rival.distance)
                .or(is_inside.then_some(Kind::Capped))
            else {
                break;
            };
            findings.push(Finding { kind, ..*edge });
            _ = (extra.pop(), absent.pop());
        }
        if let Some(radius) = self.radius() {
            // A point at the radius may be left out, or added while the cap has room.
            for edge in extra.iter_mut().chain(&mut absent) {
                let has_room = edge.edge == NONE || edge.limit == radius;
                edge.kind = self
                    .tie(edge, radius)
                    .filter(|_| has_room)
                    .unwrap_or(edge.kind);
                edge.may_be_rounding =
                    edge.kind.is_mismatch() && has_room && self.may_be_rounding(edge, radius);
            }
        } else {
            for (edge, rival) in extra.iter_mut().rev().zip(absent.iter_mut().rev()) {
                edge.may_be_rounding = self.may_be_rounding(edge, rival.distance);
                rival.may_be_rounding = edge.may_be_rounding;
            }
        }
        findings.extend(extra.into_iter().chain(absent));
    }
}
