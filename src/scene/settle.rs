//! Lays a graph out in turns, so that it settles while the user watches.

use std::time::{Duration, Instant};

use super::{Layer, LayerId, Task, Workspace};
use crate::compute::layout::Layout;
use crate::compute::{self, Run};
use crate::data::Progress;

/// No faster than this, so that a small graph unfolds visibly instead of jumping into place.
const STEPS_A_SECOND: f64 = 300.0;
/// Turns lengthen between these as the layout ages: nodes move less by then, and a slow frame must not hold it up.
const SHORTEST_TURN: Duration = Duration::from_millis(30);
const LONGEST_TURN: Duration = Duration::from_secs(2);

struct Settling {
    layout: Layout,
    /// A copy of the layer, whose new extent can be measured off the window's thread.
    draft: Layer,
    started: Instant,
    steps: usize,
}

impl Settling {
    fn take_turn(mut self, run: &Run) -> compute::Result<Self> {
        let end = Instant::now() + (self.started.elapsed() / 3).clamp(SHORTEST_TURN, LONGEST_TURN);
        loop {
            self.layout.step(run)?;
            self.steps += 1;
            let is_ahead = self.steps as f64 > self.started.elapsed().as_secs_f64() * STEPS_A_SECOND;
            if self.layout.is_settled() || is_ahead || Instant::now() > end {
                self.draft.set_positions(self.layout.positions().into());
                return Ok(self);
            }
        }
    }
}

impl Workspace {
    pub(super) fn lay_out(&mut self, id: LayerId, dim: usize) {
        let Some(draft) = self.scene.layer(id).cloned() else { return };
        let (Some(graph), Some(details)) = (draft.graph.clone(), self.details.get_mut(&id)) else { return };
        details.layout_dim = Some(dim);
        self.jobs.cancel(|task| *task == Task::Layout(id));
        self.view.follow(id);
        let begin = move || Settling { layout: Layout::new(graph, dim, 0), draft, started: Instant::now(), steps: 0 };
        self.request_turn(id, Box::new(begin));
    }

    fn request_turn(&mut self, id: LayerId, settling: Box<dyn FnOnce() -> Settling + Send>) {
        let Some(layer) = self.scene.layer(id) else { return };
        let device = self.settings.devices.leading();
        let turn = move |progress: &Progress| Ok(settling().take_turn(&Run { device, progress: progress.clone() })?);
        self.request(Task::Layout(id), format!("Laying out {}", layer.name), turn, move |this, settling| {
            let Some(layer) = this.scene.layer_mut(id) else { return };
            layer.copy_positions_from(&settling.draft);
            this.keep_framed(id);
            if !settling.layout.is_settled() {
                this.request_turn(id, Box::new(move || settling));
            }
        });
    }
}
