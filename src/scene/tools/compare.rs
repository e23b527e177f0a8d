//! Compares a layer with its reference, and colours it by the distances.

use std::sync::Arc;

use super::{CompareDials, Compared, Found, Tool};
use crate::analysis::{self, Gaps, Normals, REFERENCE_DISTANCE, Sign};
use crate::data::{Progress, Values};
use crate::scene::jobs::Fault;
use crate::scene::{ColourMap, LayerId, Measurement, Workspace};

/// The colours end at this many tolerances, so that what is within stays pale and what is beyond stands out.
const TOLERANCES_SHOWN: f64 = 3.0;

type Measured = (Arc<Values>, Gaps, Option<Measurement>);

impl Workspace {
    pub(super) fn compare(&mut self, id: LayerId) -> Option<()> {
        let reference = self.reference_of(self.scene.layer(id)?)?;
        let (other, dataset, k) = (reference.id(), reference.dataset.clone(), self.dials(reference).normal_k);
        let (scan, target, devices) = (self.searcher(id)?, self.searcher(other)?, self.settings.devices);
        let dials = self.store_dials(id, |dials| dials.reference = Some(other))?.compare;
        self.show_distances(id, other, dials, move |progress| {
            let signed = || Normals::of(&dataset).map_or(Sign::Estimated(k), Sign::Given);
            let sign = if dials.signed { signed() } else { Sign::None };
            let compare = |run: &_| analysis::compare(scan.whole(), target.whole(), sign, run);
            let (found, measurement) = devices.measure("Comparison", progress, compare)?;
            Ok((Arc::new(found.distances.0), found.gaps, Some(measurement)))
        })
    }

    pub(super) fn move_tolerance(&mut self, id: LayerId) -> Option<()> {
        let found = self.scene.findings.of(id).compared.as_ref()?.result;
        let (distances, dials) = (self.derived_values(id, REFERENCE_DISTANCE)?, self.dials(self.scene.layer(id)?));
        self.show_distances(id, found.reference, dials.compare, move |_| Ok((distances, found.gaps, None)))
    }

    fn show_distances(
        &mut self,
        id: LayerId,
        reference: LayerId,
        dials: CompareDials,
        measure: impl FnOnce(&Progress) -> Result<Measured, Fault> + Send + 'static,
    ) -> Option<()> {
        let (reference_rows, task) = (self.scene.layer(reference)?.dataset.len(), Tool::Compare.task(id));
        let work = move |progress: &Progress| {
            let (distances, gaps, measurement) = measure(progress)?;
            let within = analysis::share_within(&distances, dials.tolerance);
            Ok((distances, Compared { reference, reference_rows, gaps, within }, measurement))
        };
        self.request(task.clone(), "Comparing", work, move |this, (distances, result, measurement)| {
            let Some(found) = this.findings_for(id, distances.len()) else { return };
            let earlier = found.compared.replace(Found { dials, batch: None, result });
            this.derive_shared(id, REFERENCE_DISTANCE, Some(distances));
            // The reference would show through the colours.
            if earlier.is_none_or(|earlier| earlier.result.reference != reference) {
                this.set_visible(reference, false);
                this.set_visible(id, true);
            }
            if let Some(layer) = this.colour_by_role(id, REFERENCE_DISTANCE) {
                let end = TOLERANCES_SHOWN * dials.tolerance;
                let (map, start) = if dials.signed { (ColourMap::Diverging, -end) } else { (ColourMap::Viridis, 0.0) };
                (layer.appearance.map, layer.appearance.range) = (map, Some([start, end]));
            }
            measurement.into_iter().for_each(|measurement| this.record(task.clone(), measurement));
        });
        Some(())
    }
}
