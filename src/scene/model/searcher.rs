//! What every search on one layer shares: its index, its batches, and radii that suit its spacing.

use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use crate::compute::search::{Batches, Index, spacing_within};
use crate::compute::{Error, Result};
use crate::data::{Attribute, Dataset, Matrix, Values, parallel};

/// Clones share the indices, so a job takes one with it.
#[derive(Clone)]
pub struct Searcher {
    /// Of the search around the selection.
    pub radius: f64,
    pub graph_radius: f64,
    spacing: f64,
    is_of_features: bool,
    /// The points with the withheld ones still in their places.
    given: Arc<Matrix>,
    whole: Arc<Index>,
    batch: Option<Attribute>,
    came_in_batches: bool,
    /// Made by the first job that needs it.
    batched: Arc<OnceLock<Result<Index>>>,
}

impl Searcher {
    /// An attribute of whole numbers called `batch` splits the points from the start.
    pub(crate) fn new(given: Arc<Matrix>, dataset: &Dataset) -> Self {
        let points = dataset.searchable(Arc::clone(&given));
        let batch = dataset
            .attribute("batch")
            .filter(|batch| batch.values.is_whole())
            .cloned();
        let spacing = spacing_within(&points, |a, b| {
            batch
                .as_ref()
                .is_none_or(|ids| ids.values.number(a) == ids.values.number(b))
        });
        let whole = Arc::new(Index::new(points));
        Self {
            radius: 2.0 * spacing,
            graph_radius: spacing,
            spacing,
            is_of_features: false,
            given,
            whole,
            came_in_batches: batch.is_some(),
            batch,
            batched: Arc::default(),
        }
    }

    pub(crate) fn of_features(dataset: &Dataset) -> Option<Self> {
        Some(Self {
            is_of_features: true,
            ..Self::new(dataset.features.clone()?, dataset)
        })
    }

    /// A copy with no index built, which holds no memory but its points.
    pub(crate) fn cold(&self) -> Self {
        Self {
            whole: Arc::new(Index::new(Arc::clone(self.whole.points()))),
            batched: Arc::default(),
            ..self.clone()
        }
    }

    pub fn is_of_features(&self) -> bool {
        self.is_of_features
    }

    /// The distance within which a typical point has 16 others.
    pub fn spacing(&self) -> f64 {
        self.spacing
    }

    /// For points that are a sample of a denser cloud.
    pub(crate) fn set_spacing(&mut self, spacing: f64) {
        (self.spacing, self.radius, self.graph_radius) = (spacing, 2.0 * spacing, spacing);
    }

    /// From radii that hold nothing to those that hold thousands of points.
    pub fn radii(&self) -> RangeInclusive<f64> {
        self.spacing / 10.0..=self.spacing * 20.0
    }

    /// A shorter range than [`Self::radii`], since a graph pays for the radius at every point.
    pub fn graph_radii(&self) -> RangeInclusive<f64> {
        self.spacing / 10.0..=self.spacing * 4.0
    }

    /// The attribute within whose values searches stay.
    pub fn batch(&self) -> Option<&str> {
        self.batch.as_ref().map(|batch| batch.name.as_str())
    }

    /// Whether an attribute is worth offering as the batch. Floats take too long to check at every
    /// frame.
    pub fn may_batch_by(&self, attribute: &Attribute) -> bool {
        attribute.values.is_integer() || self.came_in_batches && attribute.name == "batch"
    }

    pub(crate) fn set_batch(&mut self, batch: Option<&Attribute>) {
        self.batch = batch.filter(|batch| batch.values.is_whole()).cloned();
        self.batched = Arc::default();
    }

    pub(crate) fn share_batch(&mut self, other: &Self) {
        self.set_batch(other.batch.as_ref());
    }

    pub(crate) fn given(&self) -> &Arc<Matrix> {
        &self.given
    }

    /// The index that knows no batches.
    pub(crate) fn whole(&self) -> &Index {
        &self.whole
    }

    /// Reads every row, so it belongs in a job.
    pub(crate) fn batches(&self) -> Option<Batches> {
        let ids = &*self.batch.as_ref()?.values;
        // A float holds every integer of fewer bits exactly.
        let id = |row: usize| match ids {
            Values::I64(ids) => ids[row],
            Values::U64(ids) => ids[row].cast_signed(),
            _ => ids.number(row) as i64,
        };
        Some(Batches::from_ids(&parallel::collect(ids.len(), id)))
    }

    /// The index that keeps to the batches, if there are any. It belongs in a job too.
    pub(crate) fn index(&self) -> Result<&Index> {
        if self.batch.is_none() {
            return Ok(&self.whole);
        }
        let make = || {
            Index::batched(
                Arc::clone(self.whole.points()),
                self.batches().expect("there is a batch"),
            )
        };
        self.batched
            .get_or_init(make)
            .as_ref()
            .map_err(Error::clone)
    }
}
