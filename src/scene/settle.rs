//! Lays a graph out a few steps at a time, so that it settles while the user watches.

use std::time::{Duration, Instant};

use super::{Layer, LayerId, Task, Workspace};
use crate::compute::layout::Layout;
use crate::data::Progress;

/// A turn ends after this many steps, so that a small graph unfolds visibly instead of jumping into place,
const STEPS_A_TURN: usize = 6;
/// or after this long, so that a large one is shown as often as it moves.
const LONGEST_TURN: Duration = Duration::from_millis(30);

impl Workspace {
    pub(super) fn lay_out(&mut self, id: LayerId, dim: usize) {
        let Some(layer) = self.scene.layer(id).cloned() else { return };
        let (Some(graph), Some(details)) = (layer.graph.clone(), self.details.get_mut(&id)) else { return };
        details.layout_dim = Some(dim);
        self.jobs.cancel(|task| *task == Task::Layout(id));
        self.view.follow(id);
        self.take_turn(layer, move || Layout::new(graph, dim, 0));
    }

    /// `draft` is a copy of the layer, whose new extent can be measured off the window's thread.
    fn take_turn(&mut self, mut draft: Layer, layout: impl FnOnce() -> Layout + Send + 'static) {
        let (task, title) = (Task::Layout(draft.id()), format!("Laying out {}", draft.name));
        let turn = move |_: &Progress| {
            let (mut layout, started) = (layout(), Instant::now());
            for _ in 0..STEPS_A_TURN {
                layout.step();
                if layout.is_settled() || started.elapsed() > LONGEST_TURN {
                    break;
                }
            }
            draft.set_positions(layout.positions().into());
            Ok((draft, layout))
        };
        self.request(task, title, turn, |this, (draft, layout)| this.show_turn(draft, layout));
    }

    fn show_turn(&mut self, draft: Layer, layout: Layout) {
        let Some(layer) = self.scene.layer_mut(draft.id()) else { return };
        layer.copy_positions_from(&draft);
        self.keep_framed(draft.id());
        if !layout.is_settled() {
            self.take_turn(draft, move || layout);
        }
    }
}
