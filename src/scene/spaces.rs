//! The spaces in which a layer's rows can be compared: where they are shown, and their features.

use super::{Details, Searcher, Settings};
use crate::compute::search::Metric;

/// Where the selection's neighbours are looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    /// Among the positions, or along the edges of a graph.
    Positions,
    Features,
    Both,
}

impl Details {
    /// Present if the layer has coordinates of its own, or a projection's.
    pub fn positions(&self) -> Option<&Searcher> {
        self.searchers().find(|searcher| !searcher.is_of_features())
    }

    pub fn features(&self) -> Option<&Searcher> {
        self.searchers().find(|searcher| searcher.is_of_features())
    }

    /// Where distances from the selection are measured: among the features, unless only positions were chosen.
    pub fn measured(&self) -> Option<&Searcher> {
        if self.space == Space::Positions { self.positions() } else { self.features() }
    }

    pub(super) fn measured_mut(&mut self) -> Option<&mut Searcher> {
        let wants_features = self.space != Space::Positions;
        self.searchers_mut().find(|searcher| searcher.is_of_features() == wants_features)
    }

    pub(super) fn searchers(&self) -> impl Iterator<Item = &Searcher> {
        self.searcher.iter().chain(&self.second_searcher)
    }

    pub(super) fn searchers_mut(&mut self) -> impl Iterator<Item = &mut Searcher> {
        self.searcher.iter_mut().chain(&mut self.second_searcher)
    }

    /// Keeps to the same batches as the first.
    pub(super) fn set_second_searcher(&mut self, mut second: Searcher) {
        if let Some(first) = &self.searcher {
            second.share_batch(first);
        }
        self.second_searcher = Some(second);
    }
}

impl Settings {
    /// The metric of the selection's neighbours in a space.
    pub fn metric_in(&self, searcher: &Searcher) -> Metric {
        if searcher.is_of_features() { self.feature_metric } else { self.metric }
    }

    /// A radius is a length in one space, so it suits neither two at once nor a similarity.
    pub fn allows_radius(&self, details: &Details) -> bool {
        let is_length = |searcher| matches!(self.metric_in(searcher), Metric::L2 | Metric::L1);
        details.space != Space::Both && details.measured().is_some_and(is_length)
    }
}
