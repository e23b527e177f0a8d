//! Attributes that tools add to a layer. They never take the place of one from the file.

use std::sync::Arc;

use super::study::HEAT_ROLES;
use super::{Appearance, ColourBy, DISTANCE, Layer, LayerId, SIMILARITY, Workspace};
use crate::data::{Attribute, Values};

/// The roles of attributes that only follow the selection or the walks.
pub(super) fn live_roles() -> impl Iterator<Item = &'static str> {
    [DISTANCE, SIMILARITY].into_iter().chain(HEAT_ROLES)
}

impl Workspace {
    /// The colouring by a tool's attribute, if the layer has that now.
    pub fn derived_colouring(&self, layer: &Layer, role: &str) -> Option<ColourBy> {
        self.details(layer).derived.get(role).cloned().map(ColourBy::Attribute)
    }

    pub(super) fn derived_values(&self, id: LayerId, role: &str) -> Option<Arc<Values>> {
        let name = self.details.get(&id)?.derived.get(role)?;
        Some(Arc::clone(&self.scene.layer(id)?.dataset.attribute(name)?.values))
    }

    /// Adds or renews the attribute with this role, or removes it if there are no `values`.
    pub(super) fn derive(&mut self, id: LayerId, role: &'static str, values: Option<Values>) {
        self.derive_shared(id, role, values.map(Arc::new));
    }

    pub(super) fn derive_shared(&mut self, id: LayerId, role: &str, values: Option<Arc<Values>>) {
        let (Some(layer), Some(details)) = (self.scene.layer_mut(id), self.details.get_mut(&id)) else { return };
        let name = details.derived.remove(role).unwrap_or_else(|| layer.dataset.free_name(role));
        let attribute = values.map(|values| Attribute { name: name.clone(), values });
        for searcher in details.searchers_mut().filter(|searcher| searcher.batch() == Some(&name)) {
            searcher.set_batch(attribute.as_ref());
        }
        if let Some(attribute) = attribute {
            layer.dataset.set_attribute(attribute);
            details.derived.insert(role.to_owned(), name);
        } else {
            layer.dataset.attributes.retain(|attribute| attribute.name != name);
            layer.stop_colouring_by(&ColourBy::Attribute(name));
        }
    }
}

impl Layer {
    /// Goes back to the first colours, if the present ones come from something that is gone.
    pub(super) fn stop_colouring_by(&mut self, gone: &ColourBy) {
        if self.appearance.colour_by == *gone {
            self.appearance.set_colour_by(Appearance::suited_to(&self.dataset).colour_by, &self.dataset);
        }
    }
}
