//! Two settings of p and q from one start: the second one's walks, and how both spread.

use std::sync::Arc;

use super::{Inputs, Studies};
use crate::compute::Run;
use crate::compute::walk::{Plan, Profile};
use crate::data::Progress;
use crate::scene::context::Context;
use crate::scene::jobs::Task;

/// Over this many walks, a rate is within half a percentage point of its true value two times in
/// three.
const PROFILED_WALKS: u64 = 10_000;

pub struct Contrast {
    /// Of the walks' own p and q, and of the rival's.
    pub profiles: [Profile; 2],
    /// How many walks each is a mean over.
    pub walks: u64,
}

pub(super) fn request(cx: &mut Context, inputs: Inputs, start: u32, [p, q]: [f64; 2]) {
    let Inputs {
        walker,
        walks,
        devices,
        ..
    } = inputs;
    let own = Plan {
        walks_per_start: PROFILED_WALKS,
        ..walks.plan(vec![start])
    };
    let rival = Plan {
        p,
        q,
        ..walks.plan(vec![start])
    };
    let compare = move |progress: &Progress| {
        let run = Run {
            device: devices.leading(),
            progress: progress.clone(),
        };
        let walk = |plan: &Plan| {
            walker
                .walks(plan, 0..plan.count(), &run)
                .map(|walks| walks.value)
        };
        let profile = |plan: &Plan| walk(plan).map(|walks| Profile::of(walker.graph(), &walks));
        let profiles = [
            profile(&own)?,
            profile(&Plan {
                p,
                q,
                ..own.clone()
            })?,
        ];
        let rivals = walk(&rival)?;
        // The walks' own timings already have any remark on the device.
        progress.take_notes();
        Ok((
            Contrast {
                profiles,
                walks: PROFILED_WALKS,
            },
            rivals,
        ))
    };
    cx.request_for(
        Task::Study,
        "Comparing walks",
        compare,
        move |studies: &mut Studies, cx, (contrast, rivals)| {
            if let Some(playback) = cx
                .scene
                .playback
                .as_mut()
                .filter(|shown| shown.walks.nodes[0] == start)
            {
                playback.rivals = Some(Arc::new(rivals));
                studies.contrast = Some(contrast);
            }
            Ok(())
        },
    );
}
