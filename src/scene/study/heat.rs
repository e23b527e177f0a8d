//! Visit counts over many walks, as attributes of the nodes and as heat on the edges.

use std::sync::Arc;

use super::Inquiry;
use crate::analysis;
use crate::compute::Run;
use crate::compute::walk::Plan;
use crate::data::{Progress, Values};
use crate::scene::{Appearance, ColourMap, LayerId, Task, Workspace};

/// The role of the attribute that holds how often walks stood on each node.
pub const VISITS: &str = "visits";
const LOG_VISITS: &str = "log10_visits";
const GAIN: &str = "log2_gain";
pub const HEAT_ROLES: [&str; 3] = [VISITS, LOG_VISITS, GAIN];
/// From half as many visits to twice as many.
const GAIN_RANGE: [f64; 2] = [-1.0, 1.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HeatSettings {
    /// Whether walks start everywhere even though something is selected.
    pub from_every_node: bool,
    /// The fewest walks in all. Every start gets the same number.
    pub count: u64,
    pub length: usize,
    /// Whether nodes show their visits against those under p = q = 1.
    pub as_gain: bool,
}

impl Default for HeatSettings {
    /// Short, since long walks forget their start.
    fn default() -> Self {
        Self { from_every_node: false, count: 1_000_000, length: 5, as_gain: false }
    }
}

impl Workspace {
    pub(super) fn request_heat(&mut self, inquiry: Inquiry, start: Option<u32>, settings: HeatSettings) {
        let Inquiry { layer: id, walker, walks, devices, .. } = inquiry;
        let graph = Arc::clone(walker.graph());
        let count = move |progress: &Progress| {
            let graph = walker.graph();
            let starts = start.map_or_else(|| (0..graph.node_count() as u32).collect(), |start| vec![start]);
            let walks_per_start = settings.count.div_ceil(starts.len() as u64);
            let plan = Plan { length: settings.length, walks_per_start, ..walks.plan(starts) };
            let title = format!("Visits, {} × {} steps", plan.count(), plan.length);
            let (visits, measurement) = devices.measure(title, progress, |run| walker.visits(&plan, run))?;
            let (shown, range) = if settings.as_gain {
                let run = Run { device: devices.leading(), progress: progress.clone() };
                let unbiased = walker.visits(&Plan { p: 1.0, q: 1.0, ..plan }, &run)?.value;
                (analysis::gains(&visits.nodes, &unbiased.nodes), GAIN_RANGE)
            } else {
                (analysis::log_visits(&visits.nodes), analysis::log_visits_range(&visits.nodes))
            };
            // The timings already have any remark on the device.
            progress.take_notes();
            Ok((analysis::edge_heat(&visits.arcs), visits.nodes, shown, range, measurement))
        };
        self.request(Task::Study, "Counting visits", count, move |this, (heat, counts, shown, range, measurement)| {
            this.record(Task::Study, measurement);
            // The heat is by arc, so it suits no other graph.
            let is_current = |shown: &Arc<_>| Arc::ptr_eq(shown, &graph);
            let Some(layer) = this.scene.layer_mut(id).filter(|layer| layer.graph.as_ref().is_some_and(is_current))
            else {
                return;
            };
            layer.edge_heat = Some(Arc::new(heat));
            this.studies.own_look.get_or_insert_with(|| layer.appearance.clone());
            this.derive(id, VISITS, Some(counts.into()));
            this.colour_by_heat(id, settings.as_gain, shown.into(), range);
        });
    }

    /// Colours by the values when they are first there; after that, a user's other choice of colours stands.
    fn colour_by_heat(&mut self, id: LayerId, as_gain: bool, values: Values, range: [f64; 2]) {
        let (role, other, map) =
            if as_gain { (GAIN, LOG_VISITS, ColourMap::Diverging) } else { (LOG_VISITS, GAIN, ColourMap::Inferno) };
        let colouring = |this: &Self| this.derived_colouring(this.scene.layer(id)?, role);
        let is_new = colouring(self).is_none();
        self.derive(id, other, None);
        self.derive(id, role, Some(values));
        let (Some(colour_by), Some(layer)) = (colouring(self), self.scene.layer_mut(id)) else { return };
        if is_new {
            layer.appearance = Appearance { colour_by, map, range: Some(range), ..layer.appearance.clone() };
        } else if layer.appearance.colour_by == colour_by {
            layer.appearance.range = Some(range);
        }
    }

    pub(super) fn remove_heat(&mut self, id: LayerId) {
        self.scene.layer_mut(id).into_iter().for_each(|layer| layer.edge_heat = None);
        HEAT_ROLES.into_iter().for_each(|role| self.derive(id, role, None));
    }
}
