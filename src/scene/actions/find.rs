//! Turns what the user typed into a row: a name, an index, coordinates, or part of any
//! text, in that order.

use std::sync::Arc;

use super::selection;
use crate::compute::Run;
use crate::data::{Matrix, Progress};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, JobError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{Layer, Searcher};

pub fn find(cx: &mut Context, text: String) -> Result {
    let layer = cx.scene.active_layer().ok_or(ActionError::NoLayer)?;
    if text.trim().is_empty() {
        return Ok(());
    }
    // Only the rows that are shown could be found, and the nearest of those is not the nearest.
    if layer.survey().is_some() {
        return Err(ActionError::Streamed);
    }
    let id = layer.id();
    let layer = layer.clone();
    let device = cx.settings.devices.first();
    let look_up = move |progress: &Progress| {
        let run = Run {
            device,
            progress: progress.clone(),
        };
        let found = row_for(text.trim(), &layer, &run);
        // Remarks on the device belong to the timings, which the selection is about to renew.
        progress.take_notes();
        found
    };
    cx.request(Task::Find, "Find", look_up, move |cx, row| {
        selection::go_to(cx, id, row)
    });
    Ok(())
}

fn row_for(text: &str, layer: &Layer, run: &Run) -> Result<u32, JobError> {
    let dataset = &layer.dataset;
    let names = dataset.names.as_deref().map_or(&[][..], Vec::as_slice);
    if let Some(row) = names.iter().position(|name| name == text) {
        return Ok(row as u32);
    }
    if let Ok(number) = text.replace('\u{202f}', "").parse::<u64>() {
        // Where nodes are named by numbers, an index would select a node with another name.
        if names.iter().any(|name| name.parse::<u64>().is_ok()) {
            return Err(format!("Nothing is named “{text}”.").into());
        }
        return row_numbered(number, layer);
    }
    let index = layer.spaces.main.as_ref().map(Searcher::whole);
    let conversion = layer.frame.conversion.as_ref();
    let points = dataset.searched();
    if let (Some(index), Some(points), Some(numbers)) = (index, points, coordinates(text)) {
        if numbers.len() != points.dim() {
            return Err(format!(
                "Give a whole index or {} coordinates, not “{text}”.",
                points.dim()
            )
            .into());
        }
        let mut query = Arc::new(Matrix::new(numbers, points.dim()));
        if let Some(conversion) = conversion {
            query = conversion.positions(&query);
        }
        // A query in another precision would need a second tree.
        let query = if matches!(**index.points(), Matrix::F32(_)) {
            Matrix::F32(query.to_rows())
        } else {
            Arc::unwrap_or_clone(query)
        };
        let nearest = index.nearest(&query, run)?.value;
        return nearest
            .of(0)
            .next()
            .map(|(row, _)| row)
            .ok_or_else(|| format!("No point is near {text}.").into());
    }
    match layer.rows_named(text).first() {
        Some(&row) => Ok(row),
        None if layer.texts().is_empty() => {
            Err(format!("“{text}” is neither an index nor coordinates.").into())
        }
        None => Err(format!("Nothing is named “{text}”.").into()),
    }
}

fn row_numbered(number: u64, layer: &Layer) -> Result<u32, JobError> {
    let last = layer.dataset.len() as u32 - 1;
    if layer.source_rows().is_some() {
        let row = (0..=last).find(|&row| layer.row_number(row) == number);
        return row.ok_or_else(|| format!("Row {number} is not in {}.", layer.name).into());
    }
    let row = u32::try_from(number).ok().filter(|&row| row <= last);
    row.ok_or_else(|| format!("Indices run from 0 to {last}, not {number}.").into())
}

/// Finite numbers between spaces, commas or brackets, as other programs print a position.
fn coordinates(text: &str) -> Option<Vec<f64>> {
    let words = text.split(|letter: char| letter.is_whitespace() || ",;()[]".contains(letter));
    words
        .filter(|word| !word.is_empty())
        .map(|word| word.parse().ok().filter(|value: &f64| value.is_finite()))
        .collect()
}
