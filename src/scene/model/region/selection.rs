//! Points selected with a box or a lasso.
//!
//! What is undone and saved is the gestures that led to them, which are small. The rows are worked
//! out from those.

use std::sync::Arc;

use super::{Clip, Outline, RowRuns, RowSet, VisibilityFilter};
use crate::data::{Cancelled, Progress};
use crate::scene::model::{Appearance, Layer, LayerId, Scene, Up};

/// What becomes of the points that were selected before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Replace,
    Add,
    Subtract,
    Invert,
}

#[derive(Clone, Debug)]
pub struct RegionSelection {
    pub layer: LayerId,
    pub count: usize,
    pub(in crate::scene) gestures: Vec<Gesture>,
    pub(in crate::scene) rows: Option<Arc<RowSet>>,
}

/// One change of the selection, with all that decided which points were in sight for it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Gesture {
    pub combine: Combine,
    /// Without one, it covers every point in sight.
    pub outline: Option<Outline>,
    pub clip: Option<Clip>,
    /// Present if it has a filter.
    pub appearance: Option<Appearance>,
    pub up: Up,
    /// If present, it covers these rows, whether or not they are in sight.
    pub rows: Option<RowRuns>,
}

impl PartialEq for RegionSelection {
    fn eq(&self, other: &Self) -> bool {
        (self.layer, self.count, &self.gestures) == (other.layer, other.count, &other.gestures)
    }
}

impl RegionSelection {
    /// Absent for a moment after a scene is opened.
    pub fn rows(&self) -> Option<&Arc<RowSet>> {
        self.rows.as_ref()
    }

    /// The selection that a gesture on `layer` leaves, unless the gesture changes nothing.
    pub(crate) fn after(
        before: Option<Self>,
        gesture: Gesture,
        layer: &Layer,
        progress: &Progress,
    ) -> Result<Option<Self>, Cancelled> {
        let before = before
            .filter(|before| before.layer == layer.id() && gesture.combine != Combine::Replace);
        let (mut gestures, earlier) = before
            .map(|before| (before.gestures, before.rows))
            .unwrap_or_default();
        let rows = gesture.apply(layer, earlier.as_deref(), progress)?;
        let is_same = earlier.map_or(rows.count() == 0, |earlier| *earlier == rows);
        gestures.push(gesture);
        // A layout or a drag may move the rows out from under an outline.
        if layer.is_graph() || layer.is_projected() {
            gestures = vec![Gesture::of_rows(
                Combine::Replace,
                rows.rows().into_iter().collect(),
            )];
        }
        Ok((!is_same).then(|| Self {
            layer: layer.id(),
            count: rows.count(),
            gestures,
            rows: Some(rows.into()),
        }))
    }

    /// The same rows, by a gesture that depends on no attribute's values.
    pub(crate) fn without_filters(mut self) -> Self {
        let has_filter = self.gestures.iter().any(|it| it.appearance.is_some());
        if let Some(rows) = self.rows.as_ref().filter(|_| has_filter) {
            let rows = rows.rows().into_iter().collect();
            self.gestures = vec![Gesture::of_rows(Combine::Replace, rows)];
        }
        self
    }

    /// With its rows, unless the gestures no longer give as many as they did.
    pub(crate) fn replayed(
        self,
        layer: &Layer,
        progress: &Progress,
    ) -> Result<Option<Self>, Cancelled> {
        let mut rows = None;
        for gesture in &self.gestures {
            rows = Some(gesture.apply(layer, rows.as_ref(), progress)?);
        }
        let rows = rows.filter(|rows| rows.count() == self.count);
        Ok(rows.map(|rows| Self {
            rows: Some(rows.into()),
            ..self
        }))
    }
}

impl Gesture {
    pub fn new(scene: &Scene, layer: &Layer, combine: Combine, outline: Option<Outline>) -> Self {
        let appearance = &layer.appearance;
        let appearance = appearance.is_filtered().then(|| appearance.clone());
        Self {
            combine,
            outline,
            clip: scene.region.shown(),
            appearance,
            up: scene.camera.up,
            rows: None,
        }
    }

    pub fn of_rows(combine: Combine, rows: RowRuns) -> Self {
        Self {
            combine,
            outline: None,
            clip: None,
            appearance: None,
            up: Up::Z,
            rows: Some(rows),
        }
    }

    fn apply(
        &self,
        layer: &Layer,
        before: Option<&RowSet>,
        progress: &Progress,
    ) -> Result<RowSet, Cancelled> {
        let appearance = self.appearance.clone().unwrap_or_default();
        let passing = layer.passing(&appearance.conditions, progress)?;
        let filter = VisibilityFilter::new(layer, &appearance, self.up, self.clip);
        let filter = filter.among(passing.rows);
        let in_sight = filter.test();
        let inside = self.outline.as_ref().map(Outline::test);
        let covers = |row| match &self.rows {
            Some(rows) => rows.contains(row),
            None => in_sight(row)
                .is_some_and(|point| inside.as_ref().is_none_or(|inside| inside(point))),
        };
        let was_selected = |row| before.is_some_and(|rows| rows.contains(row));
        RowSet::of(layer.dataset.len(), progress, &|row| match self.combine {
            Combine::Replace => covers(row),
            Combine::Add => was_selected(row) || covers(row),
            Combine::Subtract => was_selected(row) && !covers(row),
            Combine::Invert => !was_selected(row) && covers(row),
        })
    }
}
