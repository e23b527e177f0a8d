//! The table of the active layer: its rows, its edges, or the rows that are worth a second look.
//!
//! A [`Sheet`] has the columns, which share the layer's values. A [`Listing`] says which of its lines
//! show, and in what order, so sorting and filtering copy no cell.

mod column;
mod listing;
mod review;
mod sheet;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use column::Column;
pub use listing::Listing;
use listing::ListingRequest;
pub use review::{SUGGESTED, VOTERS};
pub use sheet::Sheet;

use super::write_file;
use crate::compute::search::Metric;
use crate::data::{Attribute, Graph, Matrix, Neighbours, Progress, Values};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::{Identity, Task, Tracked};
use crate::scene::model::region::{Clip, RowSet, VisibilityFilter};
use crate::scene::model::{Layer, LayerId, Settings};

/// What a table's lines are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lines {
    #[default]
    Rows,
    Edges,
    /// Pairs of rows with almost the same features.
    Duplicates,
    /// Rows whose neighbours by features carry another label.
    Doubts,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableSettings {
    pub lines: Lines,
    pub sort: Option<Sort>,
    /// While rows are selected, whether it lists those, and not all that pass the filters.
    pub only_selected: bool,
    /// How far apart near duplicates may be, if the user has said.
    pub limit: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sort {
    pub column: String,
    pub descends: bool,
}

#[derive(Clone, Debug)]
pub enum TableChange {
    Show(TableSettings),
    Close,
    /// Writes its lines in their order, as CSV.
    Export(PathBuf),
}

#[derive(Default)]
pub struct Table {
    /// Present while the table is open.
    settings: Option<TableSettings>,
    listing: Option<Arc<Listing>>,
    subject: Tracked<(LayerId, Lines)>,
    scale: Tracked<(LayerId, Metric)>,
    order: Tracked<OrderInputs>,
    sheet: Shared<SheetInputs, Arc<Sheet>>,
    nearest: Shared<Option<SearchInputs>, Neighbours>,
}

/// A value that jobs make once for the same inputs.
struct Shared<Inputs, T> {
    inputs: Tracked<Inputs>,
    cell: Arc<OnceLock<T>>,
}

/// The features, their batch and the metric.
type SearchInputs = (Identity<Matrix>, Option<Identity<Values>>, Metric);
type OrderInputs = (TableSettings, VisibilityFilter, Option<Identity<RowSet>>);

#[derive(PartialEq)]
struct SheetInputs {
    subject: (LayerId, Lines),
    label_by: Option<String>,
    attributes: Vec<Identity<Values>>,
    graph: Option<Identity<Graph>>,
    search: Option<SearchInputs>,
    limit: Option<f64>,
}

impl Lines {
    /// Why a layer has no such table.
    pub fn check(self, layer: &Layer) -> Result {
        match self {
            Self::Edges if layer.graph.is_none() => Err(ActionError::NoGraph),
            Self::Duplicates | Self::Doubts if layer.spaces.features().is_none() => {
                Err(ActionError::NoFeatures)
            }
            Self::Doubts if layer.classes().is_none() => Err(ActionError::NoClasses),
            _ => Ok(()),
        }
    }

    pub fn needs_neighbours(self) -> bool {
        matches!(self, Self::Duplicates | Self::Doubts)
    }
}

impl Settings {
    /// By which near duplicates and doubtful labels are found. A dot product is no distance.
    pub fn review_metric(&self) -> Metric {
        match self.feature_metric {
            Metric::Dot => Metric::Cosine,
            metric => metric,
        }
    }
}

impl Table {
    /// Present while the table is open.
    pub fn settings(&self) -> Option<&TableSettings> {
        self.settings.as_ref()
    }

    /// Of the active layer. It may lag behind the scene by a job.
    pub fn listing(&self) -> Option<&Arc<Listing>> {
        self.listing.as_ref()
    }

    pub(super) fn change(&mut self, cx: &mut Context, change: TableChange) -> Result {
        match change {
            TableChange::Show(settings) => {
                let layer = cx.scene.active_layer().ok_or(ActionError::NoLayer)?;
                settings.lines.check(layer)?;
                self.settings = Some(settings);
                self.repeat();
            }
            TableChange::Close => self.close(cx),
            TableChange::Export(path) => {
                let settings = self.settings.clone().unwrap_or_default();
                let layer = cx.scene.active_layer().ok_or(ActionError::NoLayer)?;
                self.renew_shared(cx.settings, layer, &settings);
                let request = self.request(cx, layer, settings);
                write_file(cx, path, move |path, progress| {
                    request.run(progress)?.write(path, progress)
                });
            }
        }
        Ok(())
    }

    fn close(&mut self, cx: &mut Context) {
        cx.jobs.cancel_task(&Task::Table);
        *self = Self::default();
    }

    /// Lists again at the next sync, since the job may have been cancelled.
    pub(super) fn repeat(&mut self) {
        self.order.forget();
    }

    pub(super) fn sync(&mut self, cx: &mut Context) {
        let Some((mut settings, layer)) = self.settings.clone().zip(cx.scene.active_layer()) else {
            return self.close(cx);
        };
        if settings.lines.check(layer).is_err() {
            settings = TableSettings::default();
        }
        if self.subject.update((layer.id(), settings.lines)) {
            cx.jobs.cancel_task(&Task::Table);
            self.listing = None;
        }
        // A distance means nothing under another metric, or in another layer.
        let scale = (layer.id(), cx.settings.review_metric());
        if self.scale.replace(scale).is_some() {
            settings.limit = None;
        }
        let has_new_sheet = self.renew_shared(cx.settings, layer, &settings);
        self.settings = Some(settings.clone());
        let selected = selected(cx, layer, &settings).map(Identity::of);
        let has_new_order = self
            .order
            .update((settings.clone(), filter(cx, layer), selected));
        if !has_new_sheet && !has_new_order {
            return;
        }
        let title = match settings.lines {
            Lines::Rows | Lines::Edges => "Making the table",
            Lines::Duplicates => "Finding near duplicates",
            Lines::Doubts => "Finding doubtful labels",
        };
        let request = self.request(cx, layer, settings);
        let work = move |progress: &Progress| request.run(progress);
        cx.request_for(Task::Table, title, work, |this: &mut Self, _, listing| {
            this.listing = Some(Arc::new(listing));
            Ok(())
        });
    }

    /// Drops what no longer holds, and tells whether the sheet is among that.
    fn renew_shared(&mut self, all: &Settings, layer: &Layer, settings: &TableSettings) -> bool {
        let identity = |attribute: &Attribute| Identity::of(&attribute.values);
        let search = layer.spaces.features().map(|features| {
            let batch = features.batch().and_then(|it| layer.dataset.attribute(it));
            let points = Identity::of(features.given());
            (points, batch.map(identity), all.review_metric())
        });
        self.nearest.renew(search.clone());
        let attributes = match settings.lines {
            Lines::Rows => Vec::from_iter(&layer.dataset.attributes),
            Lines::Edges => Vec::from_iter(layer.label_attribute()),
            _ => Vec::from_iter(layer.label_attribute().into_iter().chain(layer.classes())),
        };
        self.sheet.renew(SheetInputs {
            subject: (layer.id(), settings.lines),
            label_by: layer.appearance.label_by.clone(),
            attributes: attributes.into_iter().map(identity).collect(),
            graph: layer.graph.as_ref().map(Identity::of),
            search: search.filter(|_| settings.lines.needs_neighbours()),
            limit: settings.limit,
        })
    }

    fn request(&self, cx: &Context, layer: &Layer, settings: TableSettings) -> ListingRequest {
        ListingRequest {
            layer: layer.clone(),
            filter: filter(cx, layer),
            selected: selected(cx, layer, &settings).cloned(),
            settings,
            metric: cx.settings.review_metric(),
            device: cx.settings.devices.leading(),
            sheet: Arc::clone(&self.sheet.cell),
            nearest: Arc::clone(&self.nearest.cell),
        }
    }
}

/// Clipping is only a way to look, and leaves the table whole.
fn filter(cx: &Context, layer: &Layer) -> VisibilityFilter {
    VisibilityFilter::of(cx.scene, layer).with_clip(Clip::EVERYTHING)
}

fn selected<'a>(
    cx: &'a Context,
    layer: &Layer,
    settings: &TableSettings,
) -> Option<&'a Arc<RowSet>> {
    let selected = cx.scene.region.selected_in(layer.id());
    selected.filter(|_| settings.only_selected)
}

impl<Inputs, T> Default for Shared<Inputs, T> {
    fn default() -> Self {
        Self {
            inputs: Tracked::default(),
            cell: Arc::default(),
        }
    }
}

impl<Inputs: PartialEq, T> Shared<Inputs, T> {
    /// Starts afresh if the inputs are new, and tells whether they are.
    fn renew(&mut self, inputs: Inputs) -> bool {
        let is_new = self.inputs.update(inputs);
        if is_new {
            self.cell = Arc::default();
        }
        is_new
    }
}
