//! One run of a tool: its job, and what its outcome does to the scene.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Inspection, Tools, pairs};
use crate::compute::{Device, Run};
use crate::data::{Attribute, Dataset, Progress, Values, subset};
use crate::geo::{self, Measured};
use crate::io;
use crate::scene::actions::layers;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, JobError, Result};
use crate::scene::jobs::{Devices, Measurement, Task};
use crate::scene::model::roles::{NEAREST_DISTANCE, NEAREST_INDEX};
use crate::scene::model::{
    ColourBy, ColourMap, Frame, Layer, LayerId, Searcher, ToolRequest, ToolResult,
};
use crate::tools::audit::MISMATCHES;
use crate::tools::{self, Cloud, Input, Inputs, Outcome, Output, Product, Tool, align};

/// Mismatches would be lost among colours that only show height.
const AUDIT_BACKDROP: ColourBy = ColourBy::Uniform([104, 112, 128]);

/// Orange and blue, which stay apart under every colour blindness.
const FIT_COLOURS: [[u8; 3]; 2] = [[255, 159, 54], [70, 156, 255]];

/// What a run may take over from the result that the layer has.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reuse {
    Nothing,
    /// If only thresholds have changed.
    Search,
}

/// All that a tool needs, taken from the scene so that it can run on another thread.
pub(super) struct ToolJob {
    tool: &'static Tool,
    request: ToolRequest,
    layer: Layer,
    searcher: Searcher,
    reference: Option<(Layer, Searcher)>,
    /// What is measured, if `layer` only gives the core points.
    scan: Option<(Layer, Searcher)>,
    edges: Option<PathBuf>,
    previous: Option<Outcome>,
    devices: Devices,
}

/// What a job hands back.
pub(super) struct Finished {
    pub request: ToolRequest,
    pub outcome: Outcome,
    /// Absent if nothing was searched.
    pub measurement: Option<Measurement>,
    /// One for each of the tool's attributes.
    columns: Vec<Arc<Values>>,
    made: Option<Layer>,
}

impl Tools {
    pub(super) fn run(
        &mut self,
        cx: &mut Context,
        tool: &'static Tool,
        id: LayerId,
        reuse: Reuse,
    ) -> Result {
        self.stop_picking(cx)?;
        let layer = cx.scene.get(id)?;
        let request = self.request(cx.scene, layer, tool)?;
        if request.reference.is_some() {
            self.setup_mut(id).reference = request.reference;
        }
        if tool.inputs == Inputs::Graph {
            return super::graph::run(cx, tool, id, request);
        }
        let previous = previous_outcome(layer, tool, &request).filter(|_| reuse == Reuse::Search);
        let job = ToolJob {
            previous,
            ..ToolJob::new(cx, tool, id, request)?
        };
        let task = Task::Tool(tool, id);
        cx.request_for(
            task.clone(),
            tool.activity,
            |progress| job.run(progress),
            move |this: &mut Self, cx, mut finished| {
                if let Some(measurement) = finished.measurement.take() {
                    cx.measurements.record(task, measurement);
                }
                match finished.made.take() {
                    Some(made) => this.show_layer(cx, tool, id, made, finished),
                    None => this.show_attributes(cx, tool, id, finished),
                }
            },
        );
        Ok(())
    }

    fn show_layer(
        &mut self,
        cx: &mut Context,
        tool: &Tool,
        source: LayerId,
        mut made: Layer,
        finished: Finished,
    ) -> Result {
        let Finished {
            request, outcome, ..
        } = finished;
        let reference = request.reference.filter(|&id| cx.scene.layer(id).is_some());
        let was_far =
            reference.is_some_and(|reference| !pairs::lie_together(cx.scene, [source, reference]));
        made.results.insert(
            tool.name,
            ToolResult {
                request,
                statistics: outcome.statistics,
                made_from: Some(source),
            },
        );
        let id = layers::add_instead(cx, source, made)?;
        if let Some(reference) = reference {
            self.setup_mut(id).reference = Some(reference);
            colour_apart(cx, [id, reference])?;
        }
        if was_far {
            cx.view.fly_to_all(cx.scene);
        }
        Ok(())
    }

    fn show_attributes(
        &mut self,
        cx: &mut Context,
        tool: &Tool,
        id: LayerId,
        finished: Finished,
    ) -> Result {
        let Finished {
            request,
            outcome,
            columns,
            ..
        } = finished;
        let reference = request.reference;
        let result = ToolResult {
            request,
            statistics: outcome.statistics,
            made_from: None,
        };
        let layer = cx.scene.get_mut(id)?;
        let earlier = layer.results.insert(tool.name, result.clone());
        for role in tool.output.attributes().skip(columns.len()) {
            layer.remove_role(role);
        }
        for (role, column) in tool.output.attributes().zip(columns) {
            layer.set_role(role, column);
        }
        if earlier.is_none() || outcome.colour_range.is_some() {
            colour(layer, tool, outcome.colour_range);
        }
        if let Product::Audit(audit) = outcome.product {
            if earlier.is_none() && !audit.mismatches().is_empty() {
                recede(layer);
            }
            self.inspection = Some(Inspection::new(id, result, Some(audit)));
        }
        // A new reference would show through the colours.
        if let Some(reference) = reference
            .filter(|_| earlier.is_none_or(|earlier| earlier.request.reference != reference))
        {
            layers::set_visible(cx, id, true)?;
            layers::set_visible(cx, reference, false)?;
        }
        Ok(())
    }
}

impl ToolJob {
    pub fn new(
        cx: &mut Context,
        tool: &'static Tool,
        id: LayerId,
        request: ToolRequest,
    ) -> Result<Self> {
        let layer = cx.scene.get(id)?;
        let mut searcher = layer.searched_by(tool, request.by_features)?.clone();
        if tool.inputs != Inputs::TwoClouds && searcher.batch() != request.batch.as_deref() {
            searcher.set_batch(
                request
                    .batch
                    .as_ref()
                    .and_then(|name| layer.dataset.attribute(name)),
            );
        }
        let with_searcher = |id| -> Result<_> {
            let other = cx.scene.get(id)?;
            Ok((other.clone(), other.searcher()?.clone()))
        };
        let reference = request.reference.map(with_searcher).transpose()?;
        let scan = request.scan.map(with_searcher).transpose()?;
        let edges = match tool.inputs {
            Inputs::OneCloud | Inputs::TwoClouds | Inputs::Graph => None,
            Inputs::CloudAndEdges => Some(
                request
                    .edges
                    .as_deref()
                    .or(layer.own_edges())
                    .ok_or(ActionError::NoEdges)?
                    .to_owned(),
            ),
        };
        cx.files.inputs.extend(request.edges.clone());
        let devices = if tool.uses_gpu {
            cx.settings.devices
        } else {
            Devices::One(Device::Cpu)
        };
        Ok(Self {
            tool,
            request,
            layer: layer.clone(),
            searcher,
            reference,
            scan,
            edges,
            previous: None,
            devices,
        })
    }

    pub fn run(self, progress: &Progress) -> Result<Finished, JobError> {
        let measure = |layer: &Layer| layer.measured(layer.dataset.clone());
        let cloud = measure(&self.layer);
        let [reference, scan] = [&self.reference, &self.scan].map(|other| {
            other
                .as_ref()
                .map(|(layer, searcher)| (measure(layer), searcher.whole()))
        });
        let dataset = if self.tool.filters_rows {
            &self.layer.dataset
        } else {
            &cloud.dataset
        };
        let edges = self
            .edges
            .as_ref()
            .map(|path| io::read_edge_index(path, dataset.len(), None, progress))
            .transpose()?;
        let index = if self.tool.inputs == Inputs::TwoClouds {
            self.searcher.whole()
        } else {
            self.searcher.index()?
        };
        let own = Cloud { dataset, index };
        let [reference_cloud, scan_cloud] = [&reference, &scan].map(|other| {
            other.as_ref().map(|(measured, index)| Cloud {
                dataset: &measured.dataset,
                index,
            })
        });
        let input = Input {
            cloud: scan_cloud.unwrap_or(own),
            reference: reference_cloud,
            core: scan_cloud.map(|_| own),
            edges: edges.as_deref().unwrap_or_default(),
            height_scale: cloud.height_scale(),
            // All layers share one.
            has_own_frame: false,
            params: &self.request.params,
            previous: self.previous.as_ref(),
        };
        let (outcome, measurement) = if self.previous.is_some() {
            (
                (self.tool.run)(
                    &input,
                    &Run {
                        device: Device::Cpu,
                        progress: progress.clone(),
                    },
                )?
                .value,
                None,
            )
        } else {
            let (outcome, measurement) =
                self.devices.measure(self.tool.label, progress, |run| {
                    (self.tool.run)(&input, run)
                })?;
            (outcome, Some(measurement))
        };
        let columns = match &outcome.product {
            Product::Audit(audit) => {
                vec![Arc::new(audit.mismatches_by_point(dataset.len()).into())]
            }
            _ => {
                let named = self.tool.output.attributes().zip(outcome.columns());
                let mut results = Vec::from_iter(named.map(|(name, values)| Attribute {
                    name: name.to_owned(),
                    values: Arc::clone(values),
                }));
                cloud.turn_back(&mut results);
                results.into_iter().map(|result| result.values).collect()
            }
        };
        let reference = reference.map(|(measured, _)| measured);
        let made = self.new_dataset(&outcome.product, reference.as_ref())?.map(
            |(prefix, dataset, frame)| {
                Layer::prepare(
                    format!("{prefix} {}", self.layer.name),
                    dataset,
                    frame,
                    progress,
                )
            },
        );
        let made = made.transpose()?.map(|made| match &outcome.product {
            Product::Rows(rows) => made.derived_from(&self.layer, rows),
            _ => made.with_hues_of(&self.layer),
        });
        Ok(Finished {
            request: self.request,
            outcome,
            measurement,
            columns,
            made,
        })
    }

    /// The start of a new layer's name, its rows and its frame, if the tool makes one.
    fn new_dataset(
        &self,
        product: &Product,
        reference: Option<&Measured>,
    ) -> Result<Option<(&'static str, Dataset, Frame)>, JobError> {
        let frame = self.layer.frame.clone();
        Ok(match (self.tool.output, product) {
            (Output::Rows { layer_prefix }, Product::Rows(rows)) if self.tool.filters_rows => {
                Some((layer_prefix, subset(&self.layer.dataset, rows)?, frame))
            }
            (Output::Rows { layer_prefix }, Product::Rows(rows)) => Some((
                layer_prefix,
                self.layer.dataset_without(lost_by_thinning()).select(rows),
                frame,
            )),
            (Output::Transform { layer_prefix }, &Product::Transform(transform)) => {
                let scan = self
                    .layer
                    .measured(self.layer.dataset_without(lost_by_moving()));
                let reference = reference.unwrap_or(&scan);
                let moved = align::moved(&scan.dataset, transform, &reference.dataset);
                let (moved, conversion) = geo::out_of_frame(moved, &scan, reference);
                Some((
                    layer_prefix,
                    moved,
                    Frame {
                        conversion,
                        ..frame
                    },
                ))
            }
            _ => None,
        })
    }
}

/// The outcome that the layer has, if `request` differs from its own in thresholds alone.
fn previous_outcome(layer: &Layer, tool: &Tool, request: &ToolRequest) -> Option<Outcome> {
    let result = layer
        .result(tool)
        .filter(|_| matches!(tool.output, Output::Attributes(_)))?;
    let has_same_inputs = ToolRequest {
        params: request.params.clone(),
        ..result.request.clone()
    } == *request;
    if !has_same_inputs
        || !request
            .params
            .agrees_but_for_thresholds(&result.request.params, tool)
    {
        return None;
    }
    let mut columns = Vec::new();
    for array in tool.output.arrays() {
        let roles = array.attributes().iter();
        match roles
            .map(|role| layer.role_values(role).cloned())
            .collect::<Option<Vec<_>>>()
        {
            Some(own) => columns.extend(own),
            None if array.is_optional => break,
            None => return None,
        }
    }
    Some(Outcome {
        product: Product::Attributes(columns),
        statistics: result.statistics.clone(),
        colour_range: None,
    })
}

/// The roles of the attributes that no longer hold once points are taken out.
pub(super) fn lost_by_thinning() -> impl Iterator<Item = &'static str> {
    let arrays = tools::ALL.iter().flat_map(|tool| tool.output.arrays());
    arrays
        .filter(|array| !array.survives_thinning)
        .flat_map(|array| array.attributes())
        .copied()
        .chain([MISMATCHES])
}

/// The roles of those that measure against another layer, and so no longer hold once points are
/// moved.
fn lost_by_moving() -> impl Iterator<Item = &'static str> {
    let of_two = tools::ALL
        .iter()
        .filter(|tool| tool.inputs == Inputs::TwoClouds);
    of_two
        .flat_map(|tool| tool.output.attributes())
        .chain([NEAREST_INDEX, NEAREST_DISTANCE])
}

fn colour(layer: &mut Layer, tool: &Tool, range: Option<[f64; 2]>) {
    let Some(array) = tool
        .output
        .arrays()
        .iter()
        .find(|array| array.colour_label.is_some())
    else {
        return;
    };
    layer.colour_by_role(array.attributes()[0]);
    if let Some([start, _]) = range {
        layer.appearance.map = if start < 0.0 {
            ColourMap::Diverging
        } else {
            ColourMap::Viridis
        };
        layer.appearance.range = range;
    }
}

/// Shows a scan and its reference in a colour each. Where they fit, the two mingle.
pub(super) fn colour_apart(cx: &mut Context, pair: [LayerId; 2]) -> Result {
    for (id, colour) in pair.into_iter().zip(FIT_COLOURS) {
        let layer = cx.scene.get_mut(id)?;
        layer
            .appearance
            .set_colour_by(ColourBy::Uniform(colour), &layer.dataset);
        layers::set_visible(cx, id, true)?;
    }
    Ok(())
}

/// Leaves the view to an audit's mismatches.
fn recede(layer: &mut Layer) {
    layer.appearance.show_edges = false;
    if layer.appearance.colour_by == ColourBy::Height {
        layer
            .appearance
            .set_colour_by(AUDIT_BACKDROP, &layer.dataset);
    }
}
