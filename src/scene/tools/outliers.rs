//! Outliers: one search, a threshold that moves freely after it, and the layer that remains.

use std::sync::{Arc, Weak};

use super::{Found, OutlierDials, Outliers, STALE_IF_THINNED, Tool, ToolTask};
use crate::analysis::{self, OUTLIER, SPACING, Spread};
use crate::data::{Progress, Values, subset};
use crate::scene::extent::spread_rows;
use crate::scene::jobs::Fault;
use crate::scene::open::prepare;
use crate::scene::{LayerId, Measurement, Task, Workspace};

/// More marks than this would hide the cloud.
const MOST_MARKS: usize = 10_000;

/// The outliers to mark in the view, and the flags that they were taken from.
#[derive(Clone)]
pub(super) struct Marks {
    layer: LayerId,
    flags: Weak<Values>,
    rows: Arc<Vec<u32>>,
}

type Measured = (Arc<Values>, Spread, Option<Measurement>);

fn rows_flagged(flags: &Values, flag: u8) -> Vec<u32> {
    (0..flags.len() as u32).filter(|&row| flags.number(row as usize) == f64::from(flag)).collect()
}

impl Workspace {
    pub(super) fn find_outliers(&mut self, id: LayerId) -> Option<()> {
        let (searcher, devices) = (self.searcher(id)?, self.settings.devices);
        let dials = self.dials(self.scene.layer(id)?).outliers;
        self.flag_outliers(id, dials, searcher.batch().map(String::from), move |progress| {
            let (index, title) = (searcher.index()?, format!("Outliers, k = {}", dials.k));
            let (found, measurement) =
                devices.measure(title, progress, |run| analysis::spacing(index, dials.k, run))?;
            Ok((Arc::new(found.of_point.0), found.spread, Some(measurement)))
        });
        Some(())
    }

    pub(super) fn move_threshold(&mut self, id: LayerId) -> Option<()> {
        let (found, spacing) = (self.scene.findings.of(id).outliers.clone()?, self.derived_values(id, SPACING)?);
        let dials = self.dials(self.scene.layer(id)?).outliers;
        self.flag_outliers(id, dials, found.batch, move |_| Ok((spacing, found.result.spread, None)));
        Some(())
    }

    fn flag_outliers(
        &mut self,
        id: LayerId,
        dials: OutlierDials,
        batch: Option<String>,
        measure: impl FnOnce(&Progress) -> Result<Measured, Fault> + Send + 'static,
    ) {
        let work = move |progress: &Progress| {
            let (spacing, spread, measurement) = measure(progress)?;
            let flags = spread.flags(&spacing, dials.sigma);
            let result = Outliers { spread, count: flags.iter().filter(|&&flag| flag == 1).count() };
            Ok((spacing, flags, result, measurement))
        };
        let task = Tool::Outliers.task(id);
        self.request(task.clone(), "Finding outliers", work, move |this, (spacing, flags, result, measurement)| {
            let Some(found) = this.findings_for(id, flags.len()) else { return };
            found.outliers = Some(Found { dials, batch, result });
            this.derive_shared(id, SPACING, Some(spacing));
            this.derive(id, OUTLIER, Some(flags.into()));
            measurement.into_iter().for_each(|measurement| this.record(task.clone(), measurement));
        });
    }

    pub(super) fn clean(&mut self, id: LayerId) -> Option<()> {
        let (layer, flags) = (self.scene.layer(id)?, self.derived_values(id, OUTLIER)?);
        let dataset = self.dataset_without(layer, STALE_IF_THINNED);
        let name = format!("Cleaned {}", layer.name);
        let work = move |progress: &Progress| prepare(name, subset(&dataset, &rows_flagged(&flags, 0))?, progress);
        self.request(Task::Tool(ToolTask::Clean(id)), "Removing outliers", work, move |this, made| {
            this.succeed(id, made);
        });
        Some(())
    }

    /// The active layer's outliers, or a share of them.
    pub fn outlier_marks(&self) -> &[u32] {
        let layer = self.active_layer().filter(|layer| layer.visible && self.dials(layer).marks_outliers);
        let marks = self.tools.marks.as_ref().filter(|marks| Some(marks.layer) == layer.map(|layer| layer.id()));
        marks.map_or(&[], |marks| &marks.rows)
    }

    pub(super) fn refresh_marks(&mut self) {
        let shown = self.active.filter(|&id| self.scene.findings.of(id).has(Tool::Outliers));
        let Some((layer, flags)) = shown.and_then(|id| Some((id, self.derived_values(id, OUTLIER)?))) else {
            return self.tools.marks = None;
        };
        let (task, source) = (Task::Tool(ToolTask::Marks), Arc::downgrade(&flags));
        if self.tools.marks.as_ref().is_some_and(|marks| marks.flags.ptr_eq(&source)) || self.is_running(&task) {
            return;
        }
        let work = move |_: &Progress| {
            let rows = rows_flagged(&flags, 1);
            Ok(Arc::new(spread_rows(rows.len(), MOST_MARKS).map(|place| rows[place]).collect()))
        };
        self.request(task, "Marking outliers", work, move |this, rows| {
            this.tools.marks = Some(Marks { layer, flags: source, rows });
        });
    }
}
