//! Assigns each point of one layer to its nearest in another.

use std::sync::Arc;

use super::{Layer, LayerId, Task, Workspace};
use crate::compute::search::{Queries, Search};
use crate::data::{NONE, Progress, Values, parallel};

/// The role of the attribute that holds the row each point is assigned to, or −1.
pub const NEAREST_INDEX: &str = "nearest_index";
/// The role of the attribute that holds the distance to that row, or NaN.
pub const NEAREST_DISTANCE: &str = "nearest_distance";

#[derive(Clone, Debug)]
pub struct Assignment {
    pub from: LayerId,
    pub to: LayerId,
    /// For each row of `from`, a row of `to` or [`NONE`].
    pub nearest: Arc<Vec<u32>>,
    /// How many rows have a nearest point, and the mean and the greatest of their distances.
    pub assigned: usize,
    pub mean: f64,
    pub furthest: f64,
    pub show_links: bool,
}

impl Assignment {
    /// More lines than this would only fill the view.
    pub const MOST_LINKS: usize = 10_000;

    /// The links to draw, as rows of the two layers: all of them, or a share spread over the rows.
    pub fn links(nearest: &[u32]) -> impl Iterator<Item = (u32, u32)> {
        let rows = super::extent::spread_rows(nearest.len(), Self::MOST_LINKS);
        rows.map(|row| (row as u32, nearest[row])).filter(|&(_, to)| to != NONE)
    }
}

impl Workspace {
    /// The other layers whose points lie in the same frame of reference.
    pub fn partners<'a>(&'a self, layer: &'a Layer) -> impl Iterator<Item = &'a Layer> {
        self.scene.layers.iter().filter(move |other| {
            let details = self.details(other);
            other.id() != layer.id() && details.searcher.is_some() && details.frame == self.details(layer).frame
        })
    }

    /// Keeps to batches of the same id if both layers have batches.
    pub(super) fn assign(&mut self, from: LayerId, to: LayerId) {
        let (Some(asking), Some(asked)) = (self.searcher(from), self.searcher(to)) else { return };
        let (metric, devices) = (self.settings.metric, self.settings.devices);
        let search = move |progress: &Progress| {
            let batches = asked.batch().and_then(|_| asking.batches());
            let index = if batches.is_some() { asked.index()? } else { asked.whole() };
            let search =
                Search { queries: Queries::Points(asking.whole().points()), metric, batches: batches.as_ref() };
            let (found, measurement) = devices.measure("Nearest points", progress, |run| index.knn(search, 1, run))?;
            let of = |row| found.of(row).next();
            let rows = found.query_count();
            let nearest = Arc::new(parallel::collect(rows, |row| of(row).map_or(NONE, |(to, _)| to)));
            let distances = parallel::collect(rows, |row| of(row).map_or(f64::NAN, |(_, distance)| distance));
            // Read as a signed number, `NONE` is −1.
            let indices = parallel::collect(rows, |row| nearest[row].cast_signed());
            let known = || distances.iter().copied().filter(|distance| !distance.is_nan());
            let (assigned, furthest) = (known().count(), known().fold(0.0, f64::max));
            let mean = known().sum::<f64>() / assigned as f64;
            let assignment = Assignment { from, to, nearest, assigned, mean, furthest, show_links: true };
            Ok((assignment, [Values::from(indices), distances.into()], measurement))
        };
        self.request(Task::Assign, "Finding nearest points", search, move |this, (assignment, columns, run)| {
            if this.scene.layer(from).and(this.scene.layer(to)).is_none() {
                return;
            }
            let earlier = this.scene.assignment.as_ref().filter(|earlier| (earlier.from, earlier.to) == (from, to));
            let show_links = earlier.map(|earlier| earlier.show_links);
            if show_links.is_none() {
                [from, to].into_iter().for_each(|id| this.set_visible(id, true));
            }
            this.scene.assignment = Some(Assignment { show_links: show_links.unwrap_or(true), ..assignment });
            for (role, values) in [NEAREST_INDEX, NEAREST_DISTANCE].into_iter().zip(columns) {
                this.derive(from, role, Some(values));
            }
            this.record(Task::Assign, run);
        });
    }

    pub(super) fn refresh_assignment(&mut self) {
        if let Some(&Assignment { from, to, .. }) = self.scene.assignment.as_ref() {
            self.assign(from, to);
        }
    }

    pub(super) fn remove_assignment(&mut self) {
        self.jobs.cancel(|task| *task == Task::Assign);
        if let Some(Assignment { from, .. }) = self.scene.assignment.take() {
            [NEAREST_INDEX, NEAREST_DISTANCE].into_iter().for_each(|role| self.derive(from, role, None));
        }
    }
}
