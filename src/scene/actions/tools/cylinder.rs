//! Finds the selected point's cylinder, while its layer has M3C2's distances.

use std::sync::Arc;

use super::Tools;
use crate::compute::{Device, Run};
use crate::data::{Matrix, Progress};
use crate::scene::context::Context;
use crate::scene::jobs::{Identity, Task};
use crate::scene::model::{Scene, Searcher};
use crate::tools::compare::{self, Cylinder, Scales};

/// All that a cylinder depends on.
#[derive(Clone, PartialEq)]
pub(super) struct CylinderInputs {
    centre: [f64; 3],
    clouds: [Identity<Matrix>; 2],
    scales: Scales,
}

impl CylinderInputs {
    /// With the scan and the reference.
    fn of(scene: &Scene) -> Option<(Self, [Searcher; 2])> {
        let (selection, layer) = scene.selected()?;
        let result = layer.result(&compare::TOOL)?;
        let reference = scene.layer(result.request.reference?)?;
        let scan = scene.layer(result.request.scan.unwrap_or(layer.id()))?;
        let clouds = [scan.searcher().ok()?, reference.searcher().ok()?];
        let inputs = Self {
            centre: layer.position(selection.row)?,
            clouds: clouds.map(|cloud| Identity::of(cloud.whole().points())),
            scales: compare::scales_used(&result.request.params, &result.statistics)?,
        };
        Some((inputs, clouds.map(Searcher::clone)))
    }
}

impl Tools {
    pub(super) fn sync_cylinder(&mut self, cx: &mut Context) {
        let (inputs, clouds) = CylinderInputs::of(cx.scene).unzip();
        if inputs == self.cylinder_inputs {
            return;
        }
        self.forget_cylinder(cx);
        self.cylinder_inputs.clone_from(&inputs);
        let Some((CylinderInputs { centre, scales, .. }, [scan, reference])) = inputs.zip(clouds)
        else {
            return;
        };
        let find = move |progress: &Progress| {
            let run = Run {
                device: Device::Cpu,
                progress: progress.clone(),
            };
            Ok(Cylinder::around(
                centre,
                scan.whole(),
                reference.whole(),
                scales,
                &run,
            )?)
        };
        cx.request(Task::Cylinder, "Finding the cylinder", find, |cx, found| {
            cx.scene.cylinder = found.map(Arc::new);
            Ok(())
        });
    }

    /// The next [`Self::sync_cylinder`] finds it anew.
    pub(in crate::scene::actions) fn forget_cylinder(&mut self, cx: &mut Context) {
        self.cylinder_inputs = None;
        cx.scene.cylinder = None;
        cx.jobs.cancel_task(&Task::Cylinder);
    }
}
