//! A layer whose points stay in their files. Its dataset holds the rows that are shown, each with its
//! number in the survey.

use std::sync::Arc;

use super::{Layer, SOURCE_ROW};
use crate::data::{Attribute, Bounds, Chunked, Dataset, Progress, Values};
use crate::io::{Extract, Survey};
use crate::render::Clip;
use crate::scene::error::JobError;

/// An extract as a layer's dataset.
pub(crate) fn numbered(Extract { mut cloud, rows }: Extract) -> Dataset {
    cloud.set_attribute(Attribute::new(SOURCE_ROW, Arc::unwrap_or_clone(rows)));
    cloud
}

impl Layer {
    /// Present if the layer is streamed.
    pub fn survey(&self) -> Option<&Arc<Survey>> {
        self.source.origin.as_ref()?.survey.as_ref()
    }

    /// The rows of its file, whether or not they are all in memory.
    pub fn row_count(&self) -> usize {
        let of_survey = |survey: &Arc<Survey>| survey.chunking().len() as usize;
        self.survey().map_or(self.dataset.len(), of_survey)
    }

    /// Of the box around all of a streamed layer, unless that is unknown or far beyond its sample.
    pub(crate) fn survey_corners(&self) -> Option<[[f64; 3]; 8]> {
        const MOST_GROWTH: f64 = 4.0;
        let extent = self
            .survey()?
            .searched(self.frame.conversion.as_ref())?
            .extent();
        let is_likely = extent.diagonal() <= MOST_GROWTH * self.bounds()?.diagonal();
        is_likely.then(|| Clip::from(extent).corners())
    }

    /// Where a row of a streamed layer is among those that are shown.
    pub fn place_of_row(&self, row: u64) -> Option<u32> {
        let Values::U64(rows) = &*self.dataset.attribute(SOURCE_ROW)?.values else {
            return None;
        };
        Some(rows.binary_search(&row).ok()? as u32)
    }

    /// The row that a picture has as `row`, at `position`. A streamed layer's may have changed since.
    pub fn row_drawn_as(&self, row: u32, position: [f64; 3]) -> Option<u32> {
        if self.survey().is_none() {
            return self.position(row).map(|_| row);
        }
        let mut rows = std::iter::once(row).chain(0..self.dataset.len() as u32);
        rows.find(|&row| self.position(row) == Some(position))
    }

    /// Rows for [`Self::show_rows_of`], whose searches suit the survey's `spacing`. It belongs in a job.
    pub(crate) fn with_extract(
        &self,
        extract: Extract,
        spacing: f64,
        progress: &Progress,
    ) -> Result<Self, JobError> {
        let (name, frame) = (self.name.clone(), self.frame.clone());
        let mut layer = Self::prepare(name, numbered(extract), frame, progress)?;
        // Otherwise the rows that a filter hides would show for a moment.
        layer.passing = Some(layer.passing(&self.appearance.conditions, progress)?);
        if let Some(searcher) = &mut layer.spaces.main {
            searcher.set_spacing(spacing);
            searcher.set_batch(None);
        }
        Ok(layer)
    }

    /// Shows other rows of the same survey. That is no edit.
    pub(crate) fn show_rows_of(&mut self, other: &Self) {
        let spacing = other.spaces.main.as_ref().map(|it| it.spacing());
        let own = self.spaces.main.as_ref();
        let radius = own
            .filter(|it| Some(it.spacing()) == spacing)
            .map(|it| it.radius);
        if self.as_opened.is_none() {
            self.as_opened = Some(Arc::new(self.clone()));
        }
        self.take_rows_of(other);
        if let Some((searcher, radius)) = self.spaces.main.as_mut().zip(radius) {
            searcher.radius = radius;
        }
    }

    /// Goes back to the rows that it was opened with, which are all that undo and scenes know.
    pub(crate) fn forget_shown_rows(&mut self) {
        if let Some(opened) = self.as_opened.take() {
            self.take_rows_of(&opened);
            self.passing = None;
        }
    }

    fn take_rows_of(&mut self, other: &Self) {
        self.dataset = other.dataset.clone();
        self.framed.clone_from(&other.framed);
        self.placement
            .positions
            .clone_from(&other.placement.positions);
        self.spaces = other.spaces.clone();
        self.labels = other.labels.clone();
        self.passing.clone_from(&other.passing);
    }

    /// A point of the layer's frame, in the file's coordinates.
    pub(crate) fn own_point(&self, point: [f64; 3]) -> [f64; 3] {
        let conversion = self.frame.conversion.as_ref();
        conversion.map_or(point, |it| it.inverse().point(point))
    }

    /// The box in the file's coordinates around one in the layer's frame.
    pub fn in_own_coordinates(&self, within: Clip) -> Bounds {
        let back = self.frame.conversion.as_ref().map(|it| it.inverse());
        // A projection has no answer for a box without ends.
        let limit = self
            .bounds()
            .filter(|_| back.as_ref().is_some_and(|it| it.projects()));
        let within = limit.map_or(within, |limit| within.intersection(limit.into()));
        let mut bounds = Bounds::EMPTY;
        for corner in within.corners() {
            bounds.include(back.as_ref().map_or(corner, |back| back.point(corner)));
        }
        bounds
    }
}
