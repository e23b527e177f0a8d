//! Audits a layer's edges, and steps through what that found.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use nalgebra::Vector3;

use super::{AuditDials, Found, Tool};
use crate::analysis::audit::{self, Audit, Finding, Kind};
use crate::data::Progress;
use crate::io::{self, Output};
use crate::scene::{ColourBy, Layer, LayerId, Notice, Searcher, Setting, Space, Task, Workspace};

/// The role of the attribute that counts the faults at each centre.
pub const FAULTS: &str = "faults";
/// How much further back than a tight fit the camera stops at a fault.
const MARGIN: f64 = 1.8;
const BACKDROP: ColourBy = ColourBy::Uniform([104, 112, 128]);

#[derive(Clone)]
pub struct Inspection {
    pub layer: LayerId,
    /// Absent while it is being made again, or if that failed.
    pub audit: Option<Arc<Audit>>,
    /// The kind that is listed, if not all of the faults.
    pub kind: Option<Kind>,
    pub place: Option<usize>,
    of: Found<AuditDials, usize>,
}

impl Inspection {
    pub fn listed(&self) -> &[Finding] {
        self.audit.as_ref().map_or(&[], |audit| self.kind.map_or(audit.faults(), |kind| audit.of_kind(kind)))
    }

    pub fn current(&self) -> Option<&Finding> {
        self.listed().get(self.place?)
    }

    pub(super) fn list(&mut self, kind: Option<Kind>) {
        (self.kind, self.place) = (kind, None);
    }
}

/// Faults would be lost among the edges that are right, and among colours that only show height.
fn recede(layer: &mut Layer) {
    layer.appearance.show_edges = false;
    if layer.appearance.colour_by == ColourBy::Height {
        layer.appearance.set_colour_by(BACKDROP, &layer.dataset);
    }
}

impl Workspace {
    /// The file whose `edge_index` is the layer's own. The layer's graph will not do, as it has lost any repeats.
    pub fn own_edges<'a>(&'a self, layer: &Layer) -> Option<&'a Path> {
        let details = self.details(layer);
        let path = &details.file().filter(|_| details.has_points_of_file(layer) && layer.dataset.graph.is_some())?.path;
        io::may_hold_edge_index(path).then_some(path)
    }

    /// The points or the features that an audit searches.
    pub fn audited(&self, layer: &Layer, dials: &AuditDials) -> Option<&Searcher> {
        let details = self.details(layer);
        if dials.by_features { details.features() } else { details.positions() }
    }

    pub(super) fn choose_edges(&mut self, id: LayerId, path: PathBuf) -> Option<()> {
        self.sources.push(path.clone());
        self.store_dials(id, |dials| dials.audit.edges = Some(path))?;
        self.audit(id, true)
    }

    /// Unless it `is_new`, this only makes the list for the result that the scene has.
    pub(super) fn audit(&mut self, id: LayerId, is_new: bool) -> Option<()> {
        let (layer, devices, task) = (self.scene.layer(id)?, self.settings.devices, Tool::Audit.task(id));
        let earlier = self.scene.findings.of(id).audit.clone().filter(|_| !is_new);
        let dials = earlier.as_ref().map_or_else(|| self.dials(layer).audit, |earlier| earlier.dials.clone());
        let path = dials.edges.clone().or_else(|| self.own_edges(layer).map(Path::to_owned))?;
        let (mut searcher, rule, rows) = (self.audited(layer, &dials)?.clone(), dials.rule(), layer.dataset.len());
        if let Some(earlier) = earlier.as_ref().filter(|earlier| earlier.batch.as_deref() != searcher.batch()) {
            searcher.set_batch(earlier.batch.as_ref().and_then(|name| layer.dataset.attribute(name)));
        }
        let batch = searcher.batch().map(String::from);
        let work = move |progress: &Progress| {
            let (edges, index) = (io::read_edge_index(&path, rows, None, progress)?, searcher.index()?);
            let (audit, measurement) =
                devices.measure("Audit", progress, |run| audit::audit(index, &edges, rule, run))?;
            Ok((audit.faults_by_point(rows), audit, measurement))
        };
        self.request(task.clone(), "Auditing the edges", work, move |this, (counts, audit, measurement)| {
            let of = earlier.unwrap_or(Found { dials, batch, result: audit.faults().len() });
            if is_new {
                let Some(found) = this.findings_for(id, rows) else { return };
                if found.audit.replace(of.clone()).is_none() && of.result > 0 {
                    this.scene.layer_mut(id).into_iter().for_each(recede);
                }
                this.derive(id, FAULTS, Some(counts.into()));
            }
            this.tools.inspection =
                Some(Inspection { layer: id, audit: Some(audit.into()), kind: None, place: None, of });
            this.record(task, measurement);
        });
        Some(())
    }

    pub(super) fn refresh_inspection(&mut self) {
        let found = self.active.and_then(|id| Some((id, self.scene.findings.of(id).audit.as_ref()?)));
        self.tools.inspection.take_if(|open| Some((open.layer, &open.of)) != found);
        if let Some((layer, of)) = found.filter(|(id, _)| !self.is_running(&Tool::Audit.task(*id)))
            && self.tools.inspection.is_none()
        {
            self.sources.extend(of.dials.edges.clone());
            self.tools.inspection = Some(Inspection { layer, audit: None, kind: None, place: None, of: of.clone() });
            self.audit(layer, false);
        }
    }

    /// Selects the centre under the audit's rule, so that its true neighbours show beside the fault.
    pub(super) fn inspect(&mut self, place: usize) -> Option<()> {
        let open = self.tools.inspection.as_mut()?;
        let (id, dials, finding) = (open.layer, open.of.dials.clone(), *open.listed().get(place)?);
        open.place = Some(place);
        self.clear_selection();
        let (space, metric) = match dials.by_features {
            true => (Space::Features, Setting::FeatureMetric(dials.metric)),
            false => (Space::Positions, Setting::Metric(dials.metric)),
        };
        let reach = if dials.by_radius {
            Setting::Radius(dials.radius)
        } else {
            Setting::K(dials.k - usize::from(dials.loops && dials.k > 1))
        };
        [Setting::Space(space), metric, Setting::ByRadius(dials.by_radius), reach]
            .into_iter()
            .for_each(|new| self.set(new));
        self.select(id, finding.centre);

        let layer = self.scene.layer(id)?;
        let centre = layer.position(finding.centre)?;
        let reach = if dials.by_features { 0.0 } else { finding.limit };
        let around =
            (0..3).flat_map(|axis| [reach, -reach].map(|step| Vector3::from(centre) + Vector3::ith(axis, step)));
        let points = Vec::from_iter(around.map(<[f64; 3]>::from).chain(layer.position(finding.neighbour)));
        self.fly_to_points(&points, MARGIN);
        Some(())
    }

    pub(super) fn export_faults(&mut self, path: PathBuf) -> Option<()> {
        let (audit, sources) = (self.tools.inspection.as_ref()?.audit.clone()?, self.sources.clone());
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let (task, title) = (Task::Export(path.clone()), format!("Exporting {name}"));
        let work = move |_: &Progress| {
            let output = Output::for_table(&path, sources.iter().map(PathBuf::as_path))?;
            io::write_atomically(output.path(), |file| audit.write_csv(file))?;
            Ok(format!("It is in {}.", path.parent().unwrap_or(Path::new("")).display()))
        };
        self.request(task, title, work, move |this, text| {
            this.notices.post(Notice::note(format!("Exported {name}"), text))
        });
        Some(())
    }
}
