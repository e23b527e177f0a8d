//! Gives a cloud or a graph features, from a file or from its own attributes.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::jobs::Fault;
use super::{LayerId, Searcher, Space, Task, Workspace};
use crate::data::{Dataset, Kind, Matrix, Progress, Values, parallel};
use crate::io::{self, ReadOptions};

/// A table's column under one of these names says which row is which.
const NAMING_COLUMNS: [&str; 4] = ["name", "node", "id", "word"];

impl Workspace {
    pub(super) fn attach_features(&mut self, id: LayerId, path: PathBuf) {
        self.sources.push(path.clone());
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let options = ReadOptions { kind: Some(Kind::Features), ..ReadOptions::default() };
        self.set_features(id, format!("Attaching {name}"), move |dataset, progress| {
            aligned(&io::read(&path, &options, progress)?, dataset, progress)
        });
    }

    /// The values are taken as they are, in their own units.
    pub(super) fn use_as_features(&mut self, id: LayerId, names: Vec<String>) {
        self.set_features(id, "Choosing features".to_owned(), move |dataset, _| {
            let column = |name: &String| {
                let values = dataset.attribute(name).map(|found| &*found.values).filter(|values| values.is_numeric());
                values.ok_or_else(|| format!("The layer has no attribute of numbers called “{name}”."))
            };
            let columns = names.iter().map(column).collect::<Result<Vec<_>, _>>()?;
            let dim = Some(columns.len()).filter(|&dim| dim > 0).ok_or("Choose at least one attribute.")?;
            let value = |place: usize| columns[place % dim].number(place / dim);
            let is_narrow = |values: &&Values| {
                matches!(values, Values::I8(_) | Values::U8(_) | Values::I16(_) | Values::U16(_) | Values::F32(_))
            };
            Ok(Arc::new(match columns.iter().all(is_narrow) {
                true => Matrix::new(parallel::collect(dataset.len() * dim, |place| value(place) as f32), dim),
                false => Matrix::new(parallel::collect(dataset.len() * dim, value), dim),
            }))
        });
    }

    pub(super) fn set_features(
        &mut self,
        id: LayerId,
        title: String,
        make: impl FnOnce(&Dataset, &Progress) -> Result<Arc<Matrix>, Fault> + Send + 'static,
    ) {
        let Some(mut dataset) = self.scene.layer(id).map(|layer| layer.dataset.clone()) else { return };
        let work = move |progress: &Progress| {
            match dataset.kind() {
                Kind::Features => return Err("The layer is a feature matrix already.".into()),
                // Without names, a graph that has features would count as a feature matrix.
                Kind::Graph if dataset.names.is_none() => {
                    let features = make(&dataset, progress)?;
                    dataset.names = Some(Arc::new((0..dataset.len()).map(|row| row.to_string()).collect()));
                    dataset.features = Some(features);
                }
                _ => dataset.features = Some(make(&dataset, progress)?),
            }
            Ok((Searcher::of_features(&dataset), dataset))
        };
        self.request(Task::Features(id), title, work, move |this, (searcher, dataset)| {
            let (Some(layer), Some(details)) = (this.scene.layer_mut(id), this.details.get_mut(&id)) else { return };
            (layer.dataset.features, layer.dataset.names) = (dataset.features, dataset.names);
            layer.dataset.feature_names = None;
            searcher.into_iter().for_each(|searcher| details.set_second_searcher(searcher));
            details.space = Space::Both;
            this.refresh_embedding_view(id);
            this.request_neighbours();
            this.refresh_distances();
        });
    }
}

/// The names of a dataset's rows, which a table of features keeps in a column.
pub(super) fn row_names(dataset: &Dataset) -> Option<Arc<Vec<String>>> {
    dataset.names.clone().or_else(|| {
        let named = NAMING_COLUMNS.iter().find_map(|name| dataset.attribute(name));
        let column = named.filter(|_| dataset.kind() == Kind::Features)?;
        Some(Arc::new((0..dataset.len()).map(|row| column.values.text(row)).collect()))
    })
}

/// The features of `file` in the order of the layer's rows: by name if both have names, and otherwise by row.
fn aligned(file: &Dataset, layer: &Dataset, progress: &Progress) -> Result<Arc<Matrix>, Fault> {
    let features = file.features.as_ref().ok_or("The file holds no features.")?;
    let counts = format!("The file has {} rows, and the layer has {}", file.len(), layer.len());
    let Some((offered, wanted)) = row_names(file).zip(layer.names.clone()).filter(|(file, layer)| file != layer) else {
        return if file.len() == layer.len() { Ok(Arc::clone(features)) } else { Err(format!("{counts}.").into()) };
    };
    let mut row_of = HashMap::new();
    if let Some((name, _)) = offered.iter().zip(0_u32..).find(|&(name, row)| row_of.insert(name, row).is_some()) {
        return Err(format!("The file has more than one row named “{name}”.").into());
    }
    let rows: Vec<_> = wanted.iter().filter_map(|name| row_of.get(name).copied()).collect();
    if let Some(name) = wanted.iter().find(|name| !row_of.contains_key(name)) {
        let missing = wanted.len() - rows.len();
        return Err(format!("{counts}. The file lacks {missing} of the layer's names, such as “{name}”.").into());
    }
    if file.len() > layer.len() {
        progress.note(format!("{counts}. Rows were matched by name, and the rest left out."));
    }
    Ok(Arc::new(features.select(&rows)))
}
