//! The spaces in which a layer's rows can be compared: where they are shown, and their features.

use std::sync::Arc;

use super::{Layer, Searcher};
use crate::data::Matrix;
use crate::scene::error::{ActionError, Result};

/// Where the selection's neighbours are looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    /// Among the positions, or along the edges of a graph.
    #[default]
    Positions,
    Features,
    Both,
}

#[derive(Clone, Default)]
pub struct Spaces {
    pub active: Space,
    /// What the tools search: the file's positions, or the features of a feature matrix.
    pub main: Option<Searcher>,
    /// The features of a cloud or a graph, or the projection of a feature matrix.
    pub(crate) second: Option<Searcher>,
}

impl Spaces {
    /// Present if the layer has coordinates of its own, or a projection's.
    pub fn positions(&self) -> Option<&Searcher> {
        self.iter().find(|searcher| !searcher.is_of_features())
    }

    pub fn features(&self) -> Option<&Searcher> {
        self.iter().find(|searcher| searcher.is_of_features())
    }

    /// Where distances from the selection are measured: among the features, unless the active
    /// space is that of the positions.
    pub fn measured(&self) -> Option<&Searcher> {
        if self.active == Space::Positions {
            self.positions()
        } else {
            self.features()
        }
    }

    pub(crate) fn measured_mut(&mut self) -> Option<&mut Searcher> {
        let wants_features = self.active != Space::Positions;
        self.iter_mut()
            .find(|searcher| searcher.is_of_features() == wants_features)
    }

    /// A layer without features has only its positions.
    pub(crate) fn set_active(&mut self, space: Space) {
        self.active = if self.features().is_some() {
            space
        } else {
            Space::Positions
        };
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Searcher> {
        self.main.iter().chain(&self.second)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Searcher> {
        self.main.iter_mut().chain(&mut self.second)
    }

    /// The attribute within whose values searches stay.
    pub(crate) fn batch(&self) -> Option<&str> {
        self.iter().find_map(Searcher::batch)
    }

    /// Keeps to the same batches as the main space.
    pub(crate) fn set_second(&mut self, mut second: Searcher) {
        if let Some(main) = &self.main {
            second.share_batch(main);
        }
        self.second = Some(second);
    }
}

impl Layer {
    /// The space that the tools search.
    pub(crate) fn searcher(&self) -> Result<&Searcher> {
        self.spaces.main.as_ref().ok_or(ActionError::NoCoordinates)
    }

    /// Whether a row's neighbours are just the ends of its edges.
    pub fn lists_edges(&self) -> bool {
        self.is_graph() && self.spaces.active == Space::Positions
    }

    /// Keeps every search within the values of the attribute of this name, if there is one.
    pub(crate) fn set_batch(&mut self, name: Option<&str>) {
        let batch = name.and_then(|name| self.dataset.attribute(name));
        for searcher in self.spaces.iter_mut() {
            searcher.set_batch(batch);
        }
    }

    /// As [`Self::set_positions`]. A feature matrix can then be searched where it is shown.
    pub(crate) fn set_searchable_positions(&mut self, positions: Arc<Matrix>) {
        if self.is_projected() {
            self.spaces
                .set_second(Searcher::new(Arc::clone(&positions), &self.dataset));
        }
        self.set_positions(positions);
    }
}
