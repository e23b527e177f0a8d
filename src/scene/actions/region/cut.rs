//! New layers from some of a layer's points. The source stays as it is.

use std::sync::Arc;

use crate::data::{Degree, Progress, subset};
use crate::scene::actions::layers;
use crate::scene::context::Context;
use crate::scene::error::JobError;
use crate::scene::jobs::Task;
use crate::scene::model::region::{RowSet, VisibilityFilter};
use crate::scene::model::{Layer, Scene};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// Keeps the points, and hides the source.
    Crop,
    /// Copies the points, and goes on working in the source.
    Extract,
    /// Keeps all the other points, and hides the source.
    Delete,
}

/// What each cut makes.
const NOUNS: [&str; 3] = ["Crop", "Extract", "Rest"];

/// Acts on the selected points, or without any on those in sight.
pub(super) fn cut(cx: &mut Context, source: Layer, cut: Cut) {
    let id = source.id();
    let selected = cx.scene.region.selected_in(id).cloned();
    let uses_the_clip = selected.is_none();
    let filter = VisibilityFilter::of(cx.scene, &source);
    let name = free_layer_name(cx.scene, &source.name, NOUNS[cut as usize]);
    let title = match cut {
        Cut::Crop => "Cropping",
        Cut::Extract => "Extracting",
        Cut::Delete => "Deleting points",
    };
    let work = move |progress: &Progress| {
        let passing = source.passing(&source.appearance.conditions, progress)?;
        let filter = filter.among(passing.rows);
        let rows = kept_rows(&source, selected.as_deref(), &filter, cut, progress)?;
        progress.begin("Copying points", 0);
        let mut layer = part_of(&source, name, &rows, progress)?;
        layer.appearance.filter.take_if(|_| uses_the_clip);
        // Rows that met a condition may fail it in the new layer, where they have fewer edges.
        if uses_the_clip || cut != Cut::Delete {
            layer.appearance.conditions.clear();
        }
        Ok(layer)
    };
    cx.request(Task::Region, title, work, move |cx, layer| {
        let new = layers::add_beside(cx, id, layer);
        if cut == Cut::Extract {
            return Ok(());
        }
        let region = &mut cx.scene.region;
        region.selection = None;
        // All that the clip still shows has just been deleted.
        if cut == Cut::Delete && uses_the_clip {
            region.clip = None;
            region.slice = None;
        }
        layers::activate(cx, new)?;
        layers::set_visible(cx, id, false)
    });
}

fn kept_rows(
    source: &Layer,
    selected: Option<&RowSet>,
    filter: &VisibilityFilter,
    cut: Cut,
    progress: &Progress,
) -> Result<Vec<u32>, JobError> {
    if selected.is_none() && filter.is_open() {
        return Err("Select some points first, or clip or filter the layer.".into());
    }
    let rows = source.dataset.len();
    let is_delete = cut == Cut::Delete;
    let in_sight = filter.test();
    let is_meant =
        |row| selected.map_or_else(|| in_sight(row).is_some(), |rows| rows.contains(row));
    let kept = RowSet::of(rows, progress, &|row| is_meant(row) != is_delete)?;
    let meant = if is_delete {
        rows - kept.count()
    } else {
        kept.count()
    };
    if meant == 0 {
        return Err(format!("No point of {} is in sight.", source.name).into());
    }
    if kept.count() == 0 {
        return Err(format!("No point of {} would be left.", source.name).into());
    }
    Ok(kept.rows())
}

/// Some rows as a layer, placed and shown as in their source.
fn part_of(
    source: &Layer,
    name: String,
    rows: &[u32],
    progress: &Progress,
) -> Result<Layer, JobError> {
    // The nodes have fewer edges there, and these would hide their new degrees.
    let degrees = Degree::ALL.map(Degree::name);
    let mut layer = Layer::prepare(
        name,
        subset(&source.dataset_without(degrees), rows)?,
        source.frame.clone(),
        progress,
    )?;
    if let Some(shown) = source
        .positions()
        .filter(|_| source.placement.layout_dim.is_some() || source.is_rearranged())
    {
        layer.set_searchable_positions(Arc::new(shown.select(rows)));
    }
    layer.placement.layout_dim = source.placement.layout_dim;
    layer.placement.projection = source.placement.projection;
    layer.set_batch(source.spaces.batch());
    layer.appearance = source.appearance.clone();
    for gone in degrees
        .iter()
        .filter_map(|role| source.role_colouring(role))
    {
        layer.stop_colouring_by(&gone);
    }
    layer.placement.forces = source.placement.forces;
    layer.is_overlay = source.is_overlay;
    Ok(layer.derived_from(source, rows))
}

/// Such as "Crop 2 of scan.las". It ends as its source does, since that tells the format to export
/// to. Cutting a cut does not make the name longer.
fn free_layer_name(scene: &Scene, source: &str, noun: &str) -> String {
    let is_of_cut =
        |first: &str| NOUNS.contains(&first.trim_end_matches(char::is_numeric).trim_end());
    let whole = source
        .split_once(" of ")
        .filter(|(first, _)| is_of_cut(first))
        .map_or(source, |(_, whole)| whole);
    let numbered = (2..).map(|number| format!("{noun} {number} of {whole}"));
    let mut names = std::iter::once(format!("{noun} of {whole}")).chain(numbered);
    names
        .find(|name| scene.layers.iter().all(|layer| layer.name != *name))
        .expect("the names never run out")
}
