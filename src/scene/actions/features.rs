//! Gives a cloud or a graph features, from a file or from its own attributes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::layout;
use crate::data::{Dataset, Kind, Matrix, Progress, Values, parallel};
use crate::io::{self, ReadOptions};
use crate::scene::context::Context;
use crate::scene::error::{JobError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{LayerId, Searcher, Space, file_name, row_names};

pub fn attach(cx: &mut Context, id: LayerId, path: PathBuf) -> Result {
    cx.files.inputs.push(path.clone());
    let options = ReadOptions {
        kind: Some(Kind::Features),
        ..ReadOptions::default()
    };
    set(
        cx,
        id,
        format!("Attaching {}", file_name(&path)),
        move |dataset, progress| aligned(&io::read(&path, &options, progress)?, dataset, progress),
    )
}

/// The values are taken as they are, in their own units.
pub fn take_from_attributes(cx: &mut Context, id: LayerId, names: Vec<String>) -> Result {
    set(cx, id, "Choosing features".to_owned(), move |dataset, _| {
        let column = |name: &String| {
            let values = dataset
                .attribute(name)
                .map(|found| &*found.values)
                .filter(|values| values.is_numeric());
            values.ok_or_else(|| format!("The layer has no attribute of numbers called “{name}”."))
        };
        let columns = names.iter().map(column).collect::<Result<Vec<_>, _>>()?;
        let dim = Some(columns.len())
            .filter(|&dim| dim > 0)
            .ok_or("Choose at least one attribute.")?;
        let value = |place: usize| columns[place % dim].number(place / dim);
        let fits_f32 = |values: &&Values| {
            matches!(
                values,
                Values::I8(_) | Values::U8(_) | Values::I16(_) | Values::U16(_) | Values::F32(_)
            )
        };
        Ok(Arc::new(if columns.iter().all(fits_f32) {
            Matrix::new(
                parallel::collect(dataset.len() * dim, |place| value(place) as f32),
                dim,
            )
        } else {
            Matrix::new(parallel::collect(dataset.len() * dim, value), dim)
        }))
    })
}

pub fn set(
    cx: &mut Context,
    id: LayerId,
    title: String,
    make: impl FnOnce(&Dataset, &Progress) -> Result<Arc<Matrix>, JobError> + Send + 'static,
) -> Result {
    let mut dataset = cx.scene.get(id)?.dataset.clone();
    let work = move |progress: &Progress| {
        let kind = dataset.kind();
        if kind == Kind::Features {
            return Err("The layer is a feature matrix already.".into());
        }
        dataset.features = Some(make(&dataset, progress)?);
        // Without names, a graph that has features would count as a feature matrix.
        if kind == Kind::Graph && dataset.names.is_none() {
            dataset.names = Some(Arc::new(
                (0..dataset.len()).map(|row| row.to_string()).collect(),
            ));
        }
        Ok((
            Searcher::of_features(&dataset).expect("it has features now"),
            dataset,
        ))
    };
    cx.request(
        Task::Features(id),
        title,
        work,
        move |cx, (searcher, dataset)| {
            let layer = cx.scene.get_mut(id)?;
            layer.dataset.features = dataset.features;
            layer.dataset.feature_names = None;
            layer.dataset.provenance.set_projection(None);
            layer.dataset.names = dataset.names;
            layer.spaces.set_second(searcher);
            layer.spaces.active = Space::Both;
            // Nodes that stand where earlier features put them are placed afresh.
            match layer
                .placement
                .saved
                .as_ref()
                .and(layer.placement.layout_dim)
            {
                Some(dim) => layout::lay_out(cx, id, dim),
                None => Ok(()),
            }
        },
    );
    Ok(())
}

/// The features of `file` in the order of the layer's rows: by name if both have names, and
/// otherwise by row.
fn aligned(file: &Dataset, layer: &Dataset, progress: &Progress) -> Result<Arc<Matrix>, JobError> {
    let features = file
        .features
        .as_ref()
        .ok_or("The file holds no features.")?;
    let counts = format!(
        "The file has {} rows, and the layer has {}",
        file.len(),
        layer.len()
    );
    let Some((offered, wanted)) = row_names(file)
        .zip(layer.names.clone())
        .filter(|(file, layer)| file != layer)
    else {
        return if file.len() == layer.len() {
            Ok(Arc::clone(features))
        } else {
            Err(format!("{counts}.").into())
        };
    };
    let mut row_of = HashMap::new();
    if let Some((name, _)) = offered
        .iter()
        .zip(0_u32..)
        .find(|&(name, row)| row_of.insert(name, row).is_some())
    {
        return Err(format!("The file has more than one row named “{name}”.").into());
    }
    let rows: Vec<_> = wanted
        .iter()
        .filter_map(|name| row_of.get(name).copied())
        .collect();
    if let Some(name) = wanted.iter().find(|name| !row_of.contains_key(name)) {
        let missing = wanted.len() - rows.len();
        return Err(format!(
            "{counts}. The file lacks {missing} of the layer's names, such as “{name}”."
        )
        .into());
    }
    if file.len() > layer.len() {
        progress.note(format!(
            "{counts}. Rows were matched by name, and the rest left out."
        ));
    }
    Ok(Arc::new(features.select(&rows)))
}
