//! Turns what the user typed into a row: a name, an index, coordinates, or part of a name, in that
//! order.

use std::sync::Arc;

use super::selection;
use crate::compute::Run;
use crate::compute::search::Index;
use crate::data::{Dataset, Matrix, Progress};
use crate::geo::Conversion;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, JobError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{Layer, Searcher};

impl Layer {
    /// The rows whose names hold `part` in any letter case, the best match first.
    pub fn rows_named(&self, part: &str) -> Vec<u32> {
        self.dataset
            .names
            .as_ref()
            .map_or_else(Vec::new, |names| matching(names, part))
    }
}

pub fn find(cx: &mut Context, text: String) -> Result {
    let layer = cx.scene.active_layer().ok_or(ActionError::NoLayer)?;
    if text.trim().is_empty() {
        return Ok(());
    }
    let id = layer.id();
    let dataset = layer.dataset.clone();
    let conversion = layer.frame.conversion.clone();
    let searcher = layer.spaces.main.clone();
    let device = cx.settings.devices.first();
    let look_up = move |progress: &Progress| {
        let run = Run {
            device,
            progress: progress.clone(),
        };
        let found = row_for(
            text.trim(),
            &dataset,
            conversion.as_ref(),
            searcher.as_ref().map(Searcher::whole),
            &run,
        );
        // Remarks on the device belong to the timings, which the selection is about to renew.
        progress.take_notes();
        found
    };
    cx.request(Task::Find, "Find", look_up, move |cx, row| {
        selection::go_to(cx, id, row)
    });
    Ok(())
}

fn row_for(
    text: &str,
    dataset: &Dataset,
    conversion: Option<&Conversion>,
    index: Option<&Index>,
    run: &Run,
) -> Result<u32, JobError> {
    let names = dataset.names.as_deref().map_or(&[][..], Vec::as_slice);
    if let Some(row) = names.iter().position(|name| name == text) {
        return Ok(row as u32);
    }
    // Where nodes are named by numbers, an index would select a node with another name.
    let numbered = names.iter().any(|name| name.parse::<u64>().is_ok());
    if let Some(row) = text
        .replace('\u{202f}', "")
        .parse::<u64>()
        .ok()
        .filter(|_| !numbered)
    {
        let last = dataset.len() as u64 - 1;
        return if row <= last {
            Ok(row as u32)
        } else {
            Err(format!("Indices run from 0 to {last}, not {row}.").into())
        };
    }
    let points = dataset.positions.as_ref().or(dataset.features.as_ref());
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
    match matching(names, text).first().filter(|_| !numbered) {
        Some(&row) => Ok(row),
        None if names.is_empty() => {
            Err(format!("“{text}” is neither an index nor coordinates.").into())
        }
        None => Err(format!("Nothing is named “{text}”.").into()),
    }
}

/// The shortest names come first, since the part is most of them.
fn matching(names: &[String], part: &str) -> Vec<u32> {
    let part = part.to_lowercase();
    let mut rows: Vec<_> = (0..)
        .zip(names)
        .filter(|(_, name)| name.to_lowercase().contains(&part))
        .collect();
    rows.sort_by_key(|(_, name)| name.len());
    rows.into_iter().map(|(row, _)| row).collect()
}

/// Finite numbers between spaces, commas or brackets, as other programs print a position.
fn coordinates(text: &str) -> Option<Vec<f64>> {
    let words = text.split(|letter: char| letter.is_whitespace() || ",;()[]".contains(letter));
    words
        .filter(|word| !word.is_empty())
        .map(|word| word.parse().ok().filter(|value: &f64| value.is_finite()))
        .collect()
}
