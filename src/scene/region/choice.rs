//! Points chosen with a box or a lasso.
//!
//! What is undone and saved is the gestures that led to them, which are small. The rows are worked out from those.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Clip, Outline, RowSet, Sieve};
use crate::data::{Cancelled, Progress};
use crate::scene::{Appearance, Layer, LayerId, Notice, Task, Up, Workspace};

const TITLE: &str = "Choosing points";

/// What becomes of the points that were chosen before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Combine {
    Replace,
    Add,
    Subtract,
    Invert,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Choice {
    pub layer: LayerId,
    pub count: usize,
    gestures: Vec<Gesture>,
    #[serde(skip)]
    rows: Option<Arc<RowSet>>,
}

/// One change of the choice, with all that decided which points were in sight for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Gesture {
    combine: Combine,
    /// Without one, it covers every point in sight.
    outline: Option<Outline>,
    clip: Option<Clip>,
    /// Present if it has a filter.
    appearance: Option<Appearance>,
    up: Up,
}

impl PartialEq for Choice {
    fn eq(&self, other: &Self) -> bool {
        (self.layer, self.count, &self.gestures) == (other.layer, other.count, &other.gestures)
    }
}

impl Choice {
    /// Absent for a moment after a scene is opened.
    pub fn rows(&self) -> Option<&Arc<RowSet>> {
        self.rows.as_ref()
    }
}

impl Gesture {
    fn apply(&self, layer: &Layer, before: Option<&RowSet>, progress: &Progress) -> Result<RowSet, Cancelled> {
        let sieve = Sieve::new(layer, &self.appearance.clone().unwrap_or_default(), self.up, self.clip);
        let (in_sight, inside) = (sieve.test(), self.outline.as_ref().map(Outline::test));
        let covers = |row| in_sight(row).is_some_and(|point| inside.as_ref().is_none_or(|inside| inside(point)));
        let was_chosen = |row| before.is_some_and(|rows| rows.contains(row));
        RowSet::of(layer.dataset.len(), progress, &|row| match self.combine {
            Combine::Replace => covers(row),
            Combine::Add => was_chosen(row) || covers(row),
            Combine::Subtract => was_chosen(row) && !covers(row),
            Combine::Invert => !was_chosen(row) && covers(row),
        })
    }
}

impl Workspace {
    pub(super) fn gesture(&self, layer: &Layer, combine: Combine, outline: Option<Outline>) -> Gesture {
        let appearance = layer.appearance.filter.is_some().then(|| layer.appearance.clone());
        Gesture { combine, outline, clip: self.scene.region.shown(), appearance, up: self.scene.camera.up }
    }

    pub(super) fn choose(&mut self, layer: Layer, gesture: Gesture) {
        let (id, name, combine) = (layer.id(), layer.name.clone(), gesture.combine);
        let start = self.scene.region.choice.clone();
        let before = start.clone().filter(|choice| choice.layer == id && combine != Combine::Replace);
        let work = move |progress: &Progress| {
            let (mut gestures, earlier) = before.map(|choice| (choice.gestures, choice.rows)).unwrap_or_default();
            let rows = gesture.apply(&layer, earlier.as_deref(), progress)?;
            let is_same = earlier.map_or(rows.count() == 0, |earlier| *earlier == rows);
            gestures.push(gesture);
            Ok((!is_same).then(|| Choice { layer: id, count: rows.count(), gestures, rows: Some(rows.into()) }))
        };
        self.request(Task::Region, TITLE, work, move |this, choice| match choice {
            // It was cleared or undone meanwhile.
            _ if this.scene.region.choice != start => {}
            Some(choice) => this.scene.region.choice = Some(choice).filter(|choice| choice.count > 0),
            None => {
                let which = match combine {
                    Combine::Add if start.is_some() => "further point",
                    Combine::Subtract => "chosen point",
                    _ => "point",
                };
                this.notices.post(Notice::fault(TITLE, format!("No {which} of {name} is in sight there.")));
            }
        });
    }

    /// Works the rows out again for a choice that came from a file.
    pub(super) fn replay_choice(&mut self, layer: Layer, choice: Choice) {
        let gestures = choice.gestures.clone();
        let work = move |progress: &Progress| {
            let next = |rows: Option<_>, gesture: &Gesture| gesture.apply(&layer, rows.as_ref(), progress).map(Some);
            Ok(gestures.iter().try_fold(None, next)?)
        };
        self.request(Task::Region, TITLE, work, move |this, rows| {
            let Some(present) = this.scene.region.choice.as_mut().filter(|present| **present == choice) else { return };
            present.rows = rows.filter(|rows| rows.count() == choice.count).map(Arc::new);
            if present.rows.is_none() {
                this.notices.post(Notice::fault(TITLE, "The layer has changed since its points were chosen."));
            }
        });
    }
}
