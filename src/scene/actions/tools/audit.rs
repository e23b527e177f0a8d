//! Steps through what an audit found.

use std::path::PathBuf;
use std::sync::Arc;

use nalgebra::Vector3;

use super::Tools;
use super::run::ToolJob;
use crate::compute::search::{Metric, Neighbourhood};
use crate::io::{self, Output};
use crate::scene::actions::settings::{self, Setting};
use crate::scene::actions::{export, selection};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{LayerId, Space, ToolResult};
use crate::tools::Product;
use crate::tools::audit::{Audit, Finding, Kind, Rule, TOOL};

/// How much further back than a tight fit the camera stops at a finding.
const MARGIN: f64 = 1.8;

/// The list behind a layer's audit. It can be long, so it is made again when needed, and neither
/// undone nor saved.
#[derive(Clone)]
pub struct Inspection {
    pub layer: LayerId,
    /// Absent while it is being made again, or if that failed.
    pub audit: Option<Arc<Audit>>,
    /// The kind that is listed, if not all of the mismatches.
    pub kind: Option<Kind>,
    pub place: Option<usize>,
    of: ToolResult,
}

impl Inspection {
    pub(super) fn new(layer: LayerId, of: ToolResult, audit: Option<Arc<Audit>>) -> Self {
        Self {
            layer,
            audit,
            kind: None,
            place: None,
            of,
        }
    }

    pub fn listed(&self) -> &[Finding] {
        self.audit.as_ref().map_or(&[], |audit| {
            self.kind
                .map_or(audit.mismatches(), |kind| audit.of_kind(kind))
        })
    }

    pub fn current(&self) -> Option<&Finding> {
        self.listed().get(self.place?)
    }
}

impl Tools {
    pub(super) fn sync_inspection(&mut self, cx: &mut Context) -> Result {
        let wanted = cx
            .scene
            .active_layer()
            .and_then(|layer| Some((layer.id(), layer.result(&TOOL)?)));
        self.inspection
            .take_if(|open| Some((open.layer, &open.of)) != wanted);
        let Some((id, result)) = wanted else {
            return Ok(());
        };
        let task = Task::Tool(&TOOL, id);
        if self.inspection.is_some() || cx.jobs.is_running(&task) {
            return Ok(());
        }
        let request = result.request.clone();
        self.inspection = Some(Inspection::new(id, result.clone(), None));
        let job = ToolJob::new(cx, &TOOL, id, request)?;
        cx.request_for(
            task.clone(),
            TOOL.activity,
            |progress| job.run(progress),
            move |this: &mut Self, cx, finished| {
                let open = this
                    .inspection
                    .as_mut()
                    .filter(|open| open.layer == id && open.of.request == finished.request);
                if let (Some(open), Product::Audit(audit)) = (open, finished.outcome.product) {
                    open.audit = Some(audit);
                }
                if let Some(measurement) = finished.measurement {
                    cx.measurements.record(task, measurement);
                }
                Ok(())
            },
        );
        Ok(())
    }

    pub(super) fn list_kind(&mut self, kind: Option<Kind>) -> Result {
        let open = self.inspection.as_mut().ok_or(ActionError::NoResult)?;
        open.kind = kind;
        open.place = None;
        Ok(())
    }

    /// Selects the centre under the audit's rule, so that its true neighbours show beside the
    /// finding.
    pub(super) fn inspect(&mut self, cx: &mut Context, place: usize) -> Result {
        let open = self.inspection.as_mut().ok_or(ActionError::NoResult)?;
        let finding = *open.listed().get(place).ok_or(ActionError::NoResult)?;
        open.place = Some(place);
        let by_features = open.of.request.by_features;
        selection::clear(cx);
        let rule = Rule::of(&open.of.request.params);
        let is_negative =
            matches!(rule.neighbourhood, Neighbourhood::Radius { radius, .. } if radius <= 0.0);
        // The window searches positions only under L2 and L1, and within a radius above 0.
        if (by_features || matches!(rule.metric, Metric::L2 | Metric::L1)) && !is_negative {
            for setting in settings_of(rule, by_features) {
                settings::set(cx, setting)?;
            }
        }
        selection::select(cx, open.layer, finding.centre)?;

        let layer = cx.scene.get(open.layer)?;
        if let Some(centre) = layer.position(finding.centre).map(Vector3::from) {
            let reach = if by_features { 0.0 } else { finding.limit };
            let around = (0..3)
                .flat_map(|axis| [reach, -reach].map(|step| centre + Vector3::ith(axis, step)));
            let points: Vec<_> = around
                .map(<[f64; 3]>::from)
                .chain(layer.position(finding.neighbour))
                .collect();
            cx.view.fly_to_points(cx.scene, &points, MARGIN);
        }
        Ok(())
    }

    pub(super) fn export_findings(&self, cx: &mut Context, path: PathBuf) -> Result {
        let audit = self
            .inspection
            .as_ref()
            .and_then(|open| open.audit.clone())
            .ok_or(ActionError::NoResult)?;
        export::write_file(cx, path, move |path, _| {
            let output = Output::for_table(path, [])?;
            Ok(io::write_atomically(output.path(), |file| {
                audit.write_csv(file)
            })?)
        });
        Ok(())
    }
}

/// Those that make the selection's neighbours the ones that the rule wants.
fn settings_of(rule: Rule, by_features: bool) -> [Setting; 4] {
    let (space, metric) = if by_features {
        (Space::Features, Setting::FeatureMetric(rule.metric))
    } else {
        (Space::Positions, Setting::Metric(rule.metric))
    };
    let (by_radius, size) = match rule.neighbourhood {
        // Under `loops`, the point itself takes one of its places.
        Neighbourhood::Knn(k) => (false, Setting::K(k - usize::from(rule.loops && k > 1))),
        Neighbourhood::Radius { radius, .. } => (true, Setting::Radius(radius)),
    };
    [
        Setting::Space(space),
        metric,
        Setting::ByRadius(by_radius),
        size,
    ]
}
