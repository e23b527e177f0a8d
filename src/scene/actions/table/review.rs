//! Lists for checking a dataset by its features: near duplicates, and rows whose neighbours carry
//! another label. Both come from each row's exact nearest neighbours.

use std::cmp::Reverse;
use std::sync::Arc;

use super::sheet::{identifiers, labels};
use super::{Column, Sheet};
use crate::compute::search::Metric;
use crate::data::{Attribute, Neighbours, Values, sample_rows};
use crate::render::ScalarField;
use crate::scene::model::Layer;

/// How many neighbours vote on a row's label.
pub const VOTERS: usize = 10;
/// The column with the label that most of them carry.
pub const SUGGESTED: &str = "suggested";
/// By default, duplicates are this much closer than a typical row is to the last of its voters.
const CLOSENESS: f64 = 0.3;

/// Each row with its nearest, if that is within `limit`. The closest pairs come first.
pub(super) fn duplicates(
    layer: &Layer,
    nearest: &Neighbours,
    metric: Metric,
    limit: Option<f64>,
) -> Sheet {
    let limit = limit.unwrap_or_else(|| usual_limit(nearest, metric));
    let pair = |row: u32| {
        let (other, distance) = nearest.of(row as usize).next()?;
        (distance <= limit).then_some((distance, [row.min(other), row.max(other)]))
    };
    let mut pairs = Vec::from_iter((0..nearest.query_count() as u32).filter_map(pair));
    pairs.sort_unstable_by_key(|&(_, rows)| rows);
    pairs.dedup_by_key(|(_, rows)| *rows);
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));

    let ends = [0, 1].map(|end| Arc::new(Vec::from_iter(pairs.iter().map(|pair| pair.1[end]))));
    let distances = Vec::from_iter(pairs.iter().map(|pair| pair.0));
    let mut columns = vec![Column::of_values("distance", Values::from(distances))];
    for (prefix, rows) in ["", "other_"].into_iter().zip(&ends) {
        let classes = layer.classes().map(|it| Column::of_attribute(layer, it));
        for column in description(layer).chain(classes) {
            let name = format!("{prefix}{}", column.name);
            columns.push(column.at(rows).called(name));
        }
    }
    Sheet {
        limit: Some(limit),
        ..Sheet::new(columns, pairs.len(), ends.into())
    }
}

fn usual_limit(nearest: &Neighbours, metric: Metric) -> f64 {
    let reach = |row| Some(nearest.of(row).last()?.1);
    let mut reaches = Vec::from_iter(sample_rows(nearest.query_count()).filter_map(reach));
    reaches.sort_unstable_by(f64::total_cmp);
    let median = reaches.get(reaches.len() / 2).copied().unwrap_or(0.0);
    // A cosine distance grows with the square of the angle.
    median * CLOSENESS.powi(if metric.is_length() { 1 } else { 2 })
}

/// A row, and how its neighbours vote.
struct Doubt {
    row: u32,
    /// The nearest neighbour with the suggested label.
    example: u32,
    votes: u32,
    own_votes: u32,
}

/// The rows for which one other label outvotes their own, the most outvoted first. Rows without a
/// label neither vote nor are doubted.
pub(super) fn doubts(layer: &Layer, nearest: &Neighbours, classes: &Attribute) -> Sheet {
    let field = ScalarField::Column(Arc::clone(&classes.values)).single();
    let has_label = |row: u32| match field.texts() {
        Some(texts) => !texts[row as usize].is_empty(),
        None => !field.number(row as usize).is_nan() && field.number(row as usize) != -1.0,
    };
    let agree = |a: u32, b: u32| match field.texts() {
        Some(texts) => texts[a as usize] == texts[b as usize],
        None => field.number(a as usize) == field.number(b as usize),
    };
    let doubt = |row: u32| {
        let voters = nearest.indices_of(row as usize).iter().copied();
        let votes_for = |other| voters.clone().filter(|&it| agree(it, other)).count() as u32;
        let others = voters
            .clone()
            .filter(|&it| has_label(it) && !agree(it, row));
        let example = others.min_by_key(|&other| Reverse(votes_for(other)))?;
        let (votes, own_votes) = (votes_for(example), votes_for(row));
        (votes > own_votes).then_some(Doubt {
            row,
            example,
            votes,
            own_votes,
        })
    };
    let labelled = (0..nearest.query_count() as u32).filter(|&row| has_label(row));
    let mut doubts = Vec::from_iter(labelled.filter_map(doubt));
    doubts.sort_by_key(|doubt| Reverse(doubt.votes - doubt.own_votes));

    let each = |part: fn(&Doubt) -> u32| Vec::from_iter(doubts.iter().map(part));
    let rows = Arc::new(each(|doubt| doubt.row));
    let examples = Arc::new(each(|doubt| doubt.example));
    let classes = Column::of_attribute(layer, classes);
    let mut columns = Vec::from_iter(description(layer).map(|column| column.at(&rows)));
    columns.extend([
        classes.clone().at(&rows),
        classes.at(&examples).called(SUGGESTED),
        Column::of_values("votes", Values::from(each(|doubt| doubt.votes))),
        Column::of_values("own_votes", Values::from(each(|doubt| doubt.own_votes))),
    ]);
    Sheet::new(columns, doubts.len(), vec![rows])
}

fn description(layer: &Layer) -> impl Iterator<Item = Column> {
    [identifiers(layer)].into_iter().chain(labels(layer))
}
