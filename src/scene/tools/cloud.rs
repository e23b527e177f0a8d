//! Normals, clusters and voxels: the tools that take one cloud and run straight through.

use super::{Found, STALE_IF_THINNED, Tool};
use crate::analysis::{self, CLUSTER, CURVATURE, Surface};
use crate::compute::Device;
use crate::data::Progress;
use crate::scene::open::prepare;
use crate::scene::{Devices, LayerId, Workspace};

impl Workspace {
    pub(super) fn estimate_normals(&mut self, id: LayerId) -> Option<()> {
        let (searcher, devices, task) = (self.searcher(id)?, self.settings.devices, Tool::Normals.task(id));
        let (k, batch) = (self.dials(self.scene.layer(id)?).normal_k, searcher.batch().map(String::from));
        let work = move |progress: &Progress| {
            let (index, title) = (searcher.index()?, format!("Normals, k = {k}"));
            let (surface, measurement) = devices.measure(title, progress, |run| analysis::surface(index, k, run))?;
            Ok((surface.fitted(), surface, measurement))
        };
        self.request(task.clone(), "Estimating normals", work, move |this, (result, surface, measurement)| {
            let Surface { normals, curvature, density } = surface;
            let Some(found) = this.findings_for(id, density.0.len()) else { return };
            let is_new = found.normals.replace(Found { dials: k, batch, result }).is_none();
            for (role, field) in Tool::Normals.roles().iter().zip(normals.into_iter().chain([curvature, density])) {
                this.derive(id, role, Some(field.0));
            }
            if is_new {
                this.colour_by_role(id, CURVATURE);
            }
            this.record(task, measurement);
        });
        Some(())
    }

    pub(super) fn find_clusters(&mut self, id: LayerId) -> Option<()> {
        let (searcher, devices, task) = (self.searcher(id)?, self.settings.devices, Tool::Clusters.task(id));
        let (dials, batch) = (self.dials(self.scene.layer(id)?).clusters, searcher.batch().map(String::from));
        let work = move |progress: &Progress| {
            let index = searcher.index()?;
            let find = |run: &_| analysis::clusters(index, dials.radius, dials.least_size, run);
            Ok(devices.measure("Clusters", progress, find)?)
        };
        self.request(task.clone(), "Finding clusters", work, move |this, (clusters, measurement)| {
            let Some(found) = this.findings_for(id, clusters.labels.len()) else { return };
            let is_new = found.clusters.replace(Found { dials, batch, result: clusters.tally() }).is_none();
            this.derive(id, CLUSTER, Some(clusters.labels.into()));
            if is_new {
                this.colour_by_role(id, CLUSTER);
            }
            this.record(task, measurement);
        });
        Some(())
    }

    pub(super) fn thin_by_voxels(&mut self, id: LayerId) -> Option<()> {
        let (layer, searcher, task) = (self.scene.layer(id)?, self.searcher(id)?, Tool::Voxels.task(id));
        // There is no search, and so nothing for a card to do or to be compared on.
        let (size, devices) = (self.dials(layer).voxel_size, Devices::One(Device::Cpu));
        let dataset = self.dataset_without(layer, STALE_IF_THINNED);
        let name = format!("Voxels of {}", layer.name);
        let work = move |progress: &Progress| {
            let index = searcher.index()?;
            let (rows, measurement) =
                devices.measure("Voxels", progress, |run| analysis::voxel_sample(index, size, run))?;
            Ok((prepare(name, dataset.select(&rows), progress)?, measurement))
        };
        self.request(task.clone(), "Thinning by voxels", work, move |this, (made, measurement)| {
            this.succeed(id, made);
            this.record(task, measurement);
        });
        Some(())
    }
}
