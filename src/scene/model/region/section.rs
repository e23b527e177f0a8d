//! The line of a section, and what it cuts.

use crate::data::Kind;
use crate::scene::{Layer, LayerId, Scene, Up};
use crate::tools::section::{Profile, Section};

/// As it is drawn, so it may have only one corner yet.
#[derive(Clone, Debug, PartialEq)]
pub struct SectionLine {
    /// Their heights only say where the view draws them.
    pub corners: Vec<[f64; 3]>,
    pub width: f64,
    pub up: Up,
}

/// A section through each of the visible clouds.
pub struct Profiles {
    pub section: Section,
    pub layers: Vec<(LayerId, Profile)>,
}

impl SectionLine {
    /// `None` until it has a length.
    pub fn section(&self) -> Option<Section> {
        Section::across(&self.corners, self.width, self.up.axis()).ok()
    }
}

impl Scene {
    /// The layers that a section shows: the visible ones, and those that they were measured against,
    /// which the tools hide. On geocentric axes there are no heights.
    pub fn sectioned_layers(&self) -> impl Iterator<Item = &Layer> {
        let is_input = |id: LayerId| {
            let mut results = self
                .visible_layers()
                .flat_map(|layer| layer.results.values());
            results.any(|it| {
                it.made_from.is_none()
                    && [it.request.reference, it.request.scan].contains(&Some(id))
            })
        };
        let shown = self
            .layers
            .iter()
            .filter(move |layer| layer.visible || is_input(layer.id()));
        shown.filter(|layer| {
            let conversion = layer.frame.conversion.as_ref();
            layer.dataset.kind() == Kind::Cloud
                && layer.placement.layout_dim.is_none()
                && layer.survey().is_none()
                && !conversion.is_some_and(|conversion| conversion.to().is_geocentric())
        })
    }
}
