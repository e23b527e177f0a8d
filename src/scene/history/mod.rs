//! Undo and redo, which no tool has to know of.
//!
//! After each action and each finished job, the scene is compared with a [`Snapshot`] of what it
//! was, and any difference is an edit. Snapshots share the large arrays with the scene, so a step
//! costs only what it replaced.

mod edit;
mod restore;
mod snapshot;
mod weight;

use std::collections::VecDeque;
use std::sync::Arc;

use edit::{Edit, Scope};
pub(super) use snapshot::{LayerSnapshot, Snapshot};

use self::restore::restore;
use super::Workspace;
use super::actions::{self, Action, ToolChange};
use super::error::Result;
use super::jobs::Task;

const MOST_STEPS: usize = 100;
/// The most memory that only the steps hold. The latest is kept even if it alone needs more.
const MOST_BYTES: usize = 2 << 30;

/// One action, or all those of one drag, and the jobs that follow. Whatever they change is one
/// step.
pub(super) type Cause = Arc<()>;

struct Step {
    edit: Edit,
    cause: Cause,
    /// What taking the step brings back.
    state: State,
}

#[derive(Clone, Default)]
struct State {
    snapshot: Snapshot,
    /// No two states of a workspace have the same.
    revision: u64,
    /// Whether more was done than to open, hide, clip and close layers.
    has_work: bool,
}

/// The steps behind and ahead of the present scene.
#[derive(Default)]
pub struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
    present: State,
    revisions: u64,
    /// Of what is happening now. Changes without one only complete a scene that was brought back.
    pub(super) cause: Option<Cause>,
    drag: Option<Cause>,
}

impl History {
    /// The edit that undo would take back, such as "opening scan.ply".
    pub fn to_undo(&self) -> Option<&str> {
        self.done.back().map(|step| step.edit.name.as_str())
    }

    pub fn to_redo(&self) -> Option<&str> {
        self.undone.last().map(|step| step.edit.name.as_str())
    }

    /// The scene as it would be undone to or saved.
    pub(super) fn present(&self) -> &Snapshot {
        &self.present.snapshot
    }

    pub(super) fn revision(&self) -> u64 {
        self.present.revision
    }

    pub(super) fn has_work(&self) -> bool {
        self.present.has_work
    }

    pub(super) fn count_as_work(&mut self) {
        self.present.has_work = true;
    }

    pub(super) fn new_cause(&self) -> Cause {
        self.drag.clone().unwrap_or_default()
    }

    pub(super) fn set_dragging(&mut self, is_dragging: bool) {
        self.drag = is_dragging.then(Cause::default);
    }

    fn record(&mut self, snapshot: Snapshot) {
        let before = std::mem::replace(&mut self.present.snapshot, snapshot);
        let (Some(cause), Some(_)) = (self.cause.clone(), Edit::between(&before, self.present()))
        else {
            return;
        };
        let State {
            revision, has_work, ..
        } = self.present;
        let state = match self
            .done
            .pop_back_if(|last| Arc::ptr_eq(&last.cause, &cause))
        {
            Some(last) => last.state,
            None => State {
                snapshot: before,
                revision,
                has_work,
            },
        };
        self.undone.clear();
        let Some(edit) = Edit::between(&state.snapshot, self.present()) else {
            // A slider came back to where it started.
            return (self.present.revision, self.present.has_work) =
                (state.revision, state.has_work);
        };
        self.revisions += 1;
        (self.present.revision, self.present.has_work) =
            (self.revisions, state.has_work || edit.is_work);
        self.done.push_back(Step { edit, cause, state });
        self.trim(MOST_BYTES);
    }

    fn trim(&mut self, most_bytes: usize) {
        let states = self
            .done
            .iter()
            .rev()
            .take(MOST_STEPS)
            .map(|step| &step.state.snapshot);
        let kept = weight::how_many_fit(self.present(), states, most_bytes).max(1);
        self.done.drain(..self.done.len().saturating_sub(kept));
    }
}

impl Workspace {
    /// Makes a change, and keeps a way back if it turns out to be an edit.
    pub(super) fn edit(
        &mut self,
        cause: Option<Cause>,
        change: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        self.history.cause = cause;
        self.history.present.snapshot.camera = self.scene.camera;
        let changed = change(self);
        let synced = self.sync();
        self.history.record(Snapshot::of(self));
        self.history.cause = None;
        changed.and(synced)
    }

    /// While pairs are being picked, it takes those back, and no edit.
    pub(super) fn undo(&mut self) -> Result {
        if let Some(pairs) = self.controllers.tools.picking() {
            let change = if pairs.rows.is_empty() {
                ToolChange::StopPicking
            } else {
                ToolChange::RemoveLastPair
            };
            let (controllers, mut cx) = self.split();
            controllers.carry_out(&mut cx, Action::Tool(change))?;
        } else if let Some(step) = self.history.done.pop_back() {
            let (back, outcome) = self.take_step(step);
            self.history.undone.push(back);
            outcome?;
        }
        Ok(())
    }

    pub(super) fn redo(&mut self) -> Result {
        let Some(step) = self.history.undone.pop() else {
            return Ok(());
        };
        let (back, outcome) = self.take_step(step);
        self.history.done.push_back(back);
        outcome
    }

    /// Returns the step that leads back, even if the scene's jobs could not all be started again.
    fn take_step(&mut self, Step { edit, cause, state }: Step) -> (Step, Result) {
        self.history.cause = None;
        self.history.drag = None;
        // Jobs work on copies of the scene, and would bring back part of what is going. Few can
        // depend on a look.
        let has_jobs = Arc::strong_count(&cause) > 1;
        if edit.scope == Scope::Data || has_jobs {
            self.jobs.cancel(|task| {
                !task.outlasts_scene() && !matches!(task, Task::Open(_) | Task::Layout(_))
            });
        }
        let outcome = restore(self, state.snapshot.clone());
        let state = std::mem::replace(&mut self.history.present, state);
        (
            Step {
                edit,
                cause: Cause::default(),
                state,
            },
            outcome,
        )
    }

    /// Puts another scene in place, with no way back.
    pub(super) fn start_afresh(&mut self, snapshot: Snapshot) -> Result {
        self.jobs.cancel(|task| !task.outlasts_scene());
        actions::clear_selection(&mut self.split().1);
        self.scene.layers.clear();
        self.scene.active = None;
        let revisions = self.history.revisions + 1;
        let present = State {
            snapshot: snapshot.clone(),
            revision: revisions,
            has_work: false,
        };
        self.history = History {
            present,
            revisions,
            ..History::default()
        };
        restore(self, snapshot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::Device;
    use crate::data::{Dataset, Matrix, Progress, Values};
    use crate::scene::model::Layer;
    use crate::scene::model::roles::COMPONENT;

    #[test]
    fn the_oldest_steps_go_when_there_are_too_many_or_they_hold_too_much() {
        let mut workspace = Workspace::new(Default::default(), Device::Cpu, || {});
        let cloud = Dataset::cloud(Matrix::new(Vec::from_iter((0..3000_u16).map(f32::from)), 3));
        let id = workspace.scene.add(
            Layer::prepare(
                "line".into(),
                cloud,
                Default::default(),
                &Progress::default(),
            )
            .unwrap(),
        );
        for value in 0..150_u32 {
            let values = Values::from(vec![value; 1000]);
            let set = |this: &mut Workspace| {
                this.scene
                    .get_mut(id)
                    .map(|layer| layer.set_role(COMPONENT, values))
            };
            workspace.edit(Some(Cause::default()), set).unwrap();
        }
        assert_eq!(workspace.history.done.len(), MOST_STEPS);
        // Each step holds an attribute of 4,000 bytes. The points are the scene's, and cost
        // nothing.
        for (most_bytes, steps) in [(12_000, 3), (11_999, 2), (0, 1)] {
            workspace.history.trim(most_bytes);
            assert_eq!(workspace.history.done.len(), steps);
        }
    }
}
