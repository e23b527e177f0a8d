//! Visit counts over many walks, as attributes of the nodes and as heat on the edges.

use std::sync::Arc;

use super::{Inputs, Studies};
use crate::compute::Run;
use crate::compute::walk::{Plan, heat};
use crate::data::{Progress, Values};
use crate::scene::context::Context;
use crate::scene::jobs::Task;
use crate::scene::model::roles::{GAIN, LOG_VISITS, VISITS};
use crate::scene::model::{ColourMap, Layer};

pub(super) const ROLES: [&str; 3] = [VISITS, LOG_VISITS, GAIN];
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
        Self {
            from_every_node: false,
            count: 1_000_000,
            length: 5,
            as_gain: false,
        }
    }
}

/// What one count of visits shows.
struct Heat {
    of_arcs: Vec<f32>,
    visits: Values,
    /// The gains or the logarithms, and the ends of their colours.
    shown: Values,
    range: [f64; 2],
}

pub(super) fn request(
    cx: &mut Context,
    inputs: Inputs,
    start: Option<u32>,
    settings: HeatSettings,
) {
    let Inputs {
        layer: id,
        walker,
        walks,
        devices,
        ..
    } = inputs;
    let graph = Arc::clone(walker.graph());
    let count = move |progress: &Progress| {
        let starts = start.map_or_else(
            || (0..walker.graph().node_count() as u32).collect(),
            |start| vec![start],
        );
        let walks_per_start = settings.count.div_ceil(starts.len() as u64);
        let plan = Plan {
            length: settings.length,
            walks_per_start,
            ..walks.plan(starts)
        };
        let title = format!("Visits, {} × {} steps", plan.count(), plan.length);
        let (visits, measurement) =
            devices.measure(title, progress, |run| walker.visits(&plan, run))?;
        let (shown, range) = if settings.as_gain {
            let run = Run {
                device: devices.leading(),
                progress: progress.clone(),
            };
            let unbiased = walker
                .visits(
                    &Plan {
                        p: 1.0,
                        q: 1.0,
                        ..plan
                    },
                    &run,
                )?
                .value;
            (heat::gains(&visits.nodes, &unbiased.nodes), GAIN_RANGE)
        } else {
            (
                heat::log_visits(&visits.nodes),
                heat::log_visits_range(&visits.nodes),
            )
        };
        // The timings already have any remark on the device.
        progress.take_notes();
        let of_arcs = heat::edge_heat(&visits.arcs);
        Ok((
            Heat {
                of_arcs,
                visits: visits.nodes.into(),
                shown: shown.into(),
                range,
            },
            measurement,
        ))
    };
    cx.request_for(
        Task::Study,
        "Counting visits",
        count,
        move |studies: &mut Studies, cx, (heat, measurement)| {
            cx.measurements.record(Task::Study, measurement);
            let layer = cx.scene.get_mut(id)?;
            // The heat is by arc, so it suits no other graph.
            if layer
                .graph
                .as_ref()
                .is_some_and(|shown| Arc::ptr_eq(shown, &graph))
            {
                studies
                    .own_look
                    .get_or_insert_with(|| layer.appearance.clone());
                heat.show_on(layer, settings.as_gain);
            }
            Ok(())
        },
    );
}

impl Heat {
    /// Colours by the values when they are first there. After that, the user's choice of colours
    /// stands.
    fn show_on(self, layer: &mut Layer, as_gain: bool) {
        let (role, other, map) = if as_gain {
            (GAIN, LOG_VISITS, ColourMap::Diverging)
        } else {
            (LOG_VISITS, GAIN, ColourMap::Inferno)
        };
        let is_new = layer.role_colouring(role).is_none();
        layer.edge_heat = Some(Arc::new(self.of_arcs));
        layer.set_role(VISITS, self.visits);
        layer.remove_role(other);
        layer.set_role(role, self.shown);
        let colour_by = layer
            .role_colouring(role)
            .expect("the attribute was just set");
        let look = &mut layer.appearance;
        if is_new {
            look.colour_by = colour_by.clone();
            look.map = map;
        }
        if look.colour_by == colour_by {
            look.range = Some(self.range);
        }
    }
}

pub(super) fn remove(layer: &mut Layer) {
    layer.edge_heat = None;
    for role in ROLES {
        layer.remove_role(role);
    }
}
