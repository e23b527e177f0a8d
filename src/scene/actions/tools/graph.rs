//! One run of a tool on the graph that a layer shows.

use std::sync::Arc;

use serde_json::Value;

use super::clear;
use crate::compute::Device;
use crate::data::{Degree, Progress, Values};
use crate::scene::actions::selection;
use crate::scene::context::Context;
use crate::scene::error::Result;
use crate::scene::jobs::{Devices, Task};
use crate::scene::model::{Layer, LayerId, ToolRequest, ToolResult};
use crate::tools::{self, Input, Inputs, Outcome, Statistics, Tool, Unit};

/// Each step of the history has a copy of the statistics, so it keeps only the largest sizes.
const SIZES_KEPT: usize = 100;

pub(super) fn run(
    cx: &mut Context,
    tool: &'static Tool,
    id: LayerId,
    request: ToolRequest,
) -> Result {
    let dataset = cx.scene.get(id)?.with_shown_graph()?;
    let params = request.params.clone();
    let work = move |progress: &Progress| {
        let input = Input::of_graph(&dataset, &params);
        let devices = Devices::One(Device::Cpu);
        match devices.measure(tool.label, progress, |run| (tool.run)(&input, run)) {
            Err(error @ tools::Error::NoPath(..)) => Ok(Err(error)),
            found => Ok(Ok(found?)),
        }
    };
    let task = Task::Tool(tool, id);
    // An earlier run builds nothing that this one needs, and exact betweenness can take hours.
    cx.jobs.cancel_task(&task);
    cx.request(
        task.clone(),
        tool.activity,
        work,
        move |cx, found| match found {
            Ok((mut outcome, measurement)) => {
                shorten_sizes(tool, &mut outcome.statistics);
                show(cx.scene.get_mut(id)?, tool, request, outcome);
                // The neighbours of a node off the path would be shown in its place.
                if *tool == tools::graph::path::TOOL
                    && cx.scene.active == Some(id)
                    && cx.scene.shown_path().is_none()
                {
                    selection::clear(cx);
                }
                cx.measurements.record(task, measurement);
                Ok(())
            }
            // An old path would call its ends back, and the user may be half way through changing both.
            Err(no_path) => clear(cx, tool, id).and(Err(no_path.into())),
        },
    );
    Ok(())
}

/// Drops the results that speak of a graph that the layer is about to lose.
pub fn clear_results(cx: &mut Context, id: LayerId) -> Result {
    for &tool in tools::ALL
        .iter()
        .filter(|tool| tool.inputs == Inputs::Graph)
    {
        cx.jobs.cancel_task(&Task::Tool(tool, id));
        if cx.scene.get(id)?.result(tool).is_some() {
            clear(cx, tool, id)?;
        }
    }
    Ok(())
}

fn shorten_sizes(tool: &Tool, statistics: &mut Statistics) {
    for statistic in tool
        .statistics
        .iter()
        .filter(|statistic| statistic.unit == Unit::Sizes)
    {
        if let Some(Value::Array(sizes)) = statistics.0.get_mut(statistic.name) {
            sizes.truncate(SIZES_KEPT);
        }
    }
}

/// A sum of weights must not pass for the count of edges that `degree` is everywhere else.
fn name_degree(layer: &mut Layer, role: &str, values: &Arc<Values>) {
    if Degree::ALL.iter().all(|kind| kind.name() != role) {
        return;
    }
    let is_weighted = !values.is_integer();
    let was_weighted = layer.role_values(role).map(|old| !old.is_integer());
    if was_weighted == Some(is_weighted) {
        return;
    }
    let was_shown = layer.role_colouring(role).as_ref() == Some(&layer.appearance.colour_by);
    layer.remove_role(role);
    let prefix = if is_weighted { "weighted_" } else { "" };
    let name = layer.dataset.free_name(&format!("{prefix}{role}"));
    layer.roles.insert(role.to_owned(), name);
    layer.set_role(role, Arc::clone(values));
    if was_shown {
        layer.colour_by_role(role);
    }
}

/// An array that is new colours the nodes. So does the first, unless another of them does already.
fn show(layer: &mut Layer, tool: &Tool, request: ToolRequest, outcome: Outcome) {
    let arrays = tool.output.split(outcome.columns());
    let roles = Vec::from_iter(arrays.iter().map(|(array, _)| array.name));
    let colours = || {
        arrays
            .iter()
            .filter(|(array, _)| array.colour_label.is_some())
            .map(|(array, _)| array.name)
    };
    let is_new = |role: &&str| layer.role_values(role).is_none();
    let is_shown = |role| layer.role_colouring(role).as_ref() == Some(&layer.appearance.colour_by);
    let colouring = colours()
        .find(is_new)
        .or(colours().next().filter(|_| !colours().any(is_shown)));

    for role in tool
        .output
        .attributes()
        .filter(|role| !roles.contains(role))
    {
        layer.remove_role(role);
    }
    for (array, columns) in &arrays {
        name_degree(layer, array.name, &columns[0]);
        layer.set_role(array.name, Arc::clone(&columns[0]));
    }
    if let Some(role) = colouring {
        layer.colour_by_role(role);
    }
    let result = ToolResult {
        request,
        statistics: outcome.statistics,
        made_from: None,
    };
    layer.results.insert(tool.name, result);
}
