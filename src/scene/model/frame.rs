//! The coordinates in which a layer is shown and measured. Its dataset keeps the file's own, for
//! exports.

use std::sync::Arc;

use super::roles::DISTANCE;
use super::{ColourBy, Layer, LayerId, Scene, Searcher, Space};
use crate::compute::search::Metric;
use crate::data::{Dataset, Matrix};
use crate::geo::{Conversion, LengthUnit, Measured};
use crate::tools::audit;

/// Layers that are made from another inherit its frame.
#[derive(Clone, Default)]
pub struct Frame {
    /// From the dataset's system, if that is known.
    pub conversion: Option<Conversion>,
    /// The layer that began this frame, if it could not join the one that files share.
    pub apart: Option<LayerId>,
}

impl Frame {
    pub(super) fn positions_of(&self, dataset: &Dataset) -> Option<Arc<Matrix>> {
        let own = dataset.positions.as_ref()?;
        Some(match &self.conversion {
            Some(conversion) => conversion.positions(own),
            None => Arc::clone(own),
        })
    }

    pub fn unit(&self) -> Option<LengthUnit> {
        self.conversion.as_ref()?.to().unit()
    }
}

impl Layer {
    /// `dataset`, which has this layer's rows, as tools should see it. It belongs in a job.
    pub(crate) fn measured(&self, mut dataset: Dataset) -> Measured {
        let conversion = self.frame.conversion.clone();
        if let Some((conversion, own)) = conversion.as_ref().zip(dataset.positions.take()) {
            conversion.adapt(&mut dataset, &own);
        }
        dataset.positions = self.framed.clone();
        Measured {
            dataset,
            conversion,
        }
    }

    /// The unit of what it is coloured by, if that is a height or a length that was measured here.
    pub fn colour_unit(&self) -> Option<LengthUnit> {
        match &self.appearance.colour_by {
            ColourBy::Height if self.placement.layout_dim.is_none() => self.frame.unit(),
            ColourBy::Attribute(name) => self.attribute_unit(name),
            _ => None,
        }
    }

    /// The unit of an attribute, if that is a length that was measured here.
    pub fn attribute_unit(&self, attribute: &str) -> Option<LengthUnit> {
        let (role, _) = self.roles.iter().find(|(_, name)| *name == attribute)?;
        let is_of_features = role == DISTANCE && self.spaces.active != Space::Positions;
        let is_length = role.ends_with(DISTANCE)
            || ["spacing", "lod95", "height_difference"].contains(&role.as_str());
        self.frame.unit().filter(|_| is_length && !is_of_features)
    }

    /// The unit of its audit's distances, if those are lengths.
    pub fn unit_of_audit(&self) -> Option<LengthUnit> {
        let request = &self.result(&audit::TOOL)?.request;
        let metric = Metric::named(request.params.value("metric").as_str()?)?;
        self.frame
            .unit()
            .filter(|_| metric.is_length() && !request.by_features)
    }

    /// The unit of the lengths in one of its spaces, if they have one.
    pub fn unit_in(&self, searcher: &Searcher) -> Option<LengthUnit> {
        self.frame.unit().filter(|_| !searcher.is_of_features())
    }
}

impl Scene {
    /// The unit of lengths in the view, if it is known.
    pub fn unit(&self) -> Option<LengthUnit> {
        self.visible_layers()
            .filter(|layer| layer.placement.layout_dim.is_none())
            .find_map(|layer| layer.frame.unit())
    }
}
