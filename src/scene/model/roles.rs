//! Attributes that were computed here. Each has a role, and never takes the place of an attribute
//! from the file.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Appearance, ColourBy, Layer};
use crate::data::{Attribute, Dataset, Values};

/// Each point's connected component, 0 being the largest.
pub const COMPONENT: &str = "component";
/// Whether no edge leaves the node, so that a walk stops there.
pub const DEAD_END: &str = "dead_end";
/// The row of another layer that each point is assigned to, or −1.
pub const NEAREST_INDEX: &str = "nearest_index";
/// The distance to that row, or NaN.
pub const NEAREST_DISTANCE: &str = "nearest_distance";
/// Each row's distance to the selection, under L2 or L1.
pub const DISTANCE: &str = "distance";
/// Its cosine similarity or its dot product.
pub const SIMILARITY: &str = "similarity";
/// How often walks stood on each node.
pub const VISITS: &str = "visits";
pub const LOG_VISITS: &str = "log10_visits";
pub const GAIN: &str = "log2_gain";

/// These only follow the selection or the walks, and are neither undone nor saved.
pub const LIVE_ROLES: [&str; 5] = [DISTANCE, SIMILARITY, VISITS, LOG_VISITS, GAIN];

/// The attributes' names, by their roles.
pub(crate) type Roles = BTreeMap<String, String>;

impl Layer {
    /// The colouring by the attribute in a role, if the layer has that now.
    pub fn role_colouring(&self, role: &str) -> Option<ColourBy> {
        self.roles.get(role).cloned().map(ColourBy::Attribute)
    }

    /// Whether the attribute of this name was computed here.
    pub fn is_computed(&self, attribute: &str) -> bool {
        self.roles.values().any(|name| name == attribute)
    }

    pub(crate) fn role_values(&self, role: &str) -> Option<&Arc<Values>> {
        Some(&self.dataset.attribute(self.roles.get(role)?)?.values)
    }

    /// Adds or renews the attribute in a role.
    pub(crate) fn set_role(&mut self, role: &str, values: impl Into<Arc<Values>>) {
        let name = self
            .roles
            .remove(role)
            .unwrap_or_else(|| self.dataset.free_name(role));
        self.dataset.set_attribute(Attribute {
            name: name.clone(),
            values: values.into(),
        });
        self.renew_batch(&name);
        self.category_orders.remove(&name);
        self.roles.insert(role.to_owned(), name);
    }

    pub(crate) fn remove_role(&mut self, role: &str) {
        let Some(name) = self.roles.remove(role) else {
            return;
        };
        self.dataset
            .attributes
            .retain(|attribute| attribute.name != name);
        self.renew_batch(&name);
        self.stop_colouring_by(&ColourBy::Attribute(name));
    }

    pub(crate) fn renew_batch(&mut self, changed: &str) {
        if self.spaces.batch() == Some(changed) {
            self.set_batch(Some(changed));
        }
    }

    pub(crate) fn colour_by_role(&mut self, role: &str) {
        if let Some(colour_by) = self.role_colouring(role) {
            self.appearance.set_colour_by(colour_by, &self.dataset);
        }
    }

    /// Goes back to the first colours, if the present ones come from something that is gone.
    pub(crate) fn stop_colouring_by(&mut self, gone: &ColourBy) {
        if self.appearance.colour_by == *gone {
            self.appearance.set_colour_by(
                Appearance::suited_to(&self.dataset).colour_by,
                &self.dataset,
            );
        }
    }

    /// The dataset without the attributes in some roles, which would not hold for a layer made from
    /// it.
    pub(crate) fn dataset_without<'a>(&self, roles: impl IntoIterator<Item = &'a str>) -> Dataset {
        let names: Vec<_> = roles
            .into_iter()
            .filter_map(|role| self.roles.get(role))
            .collect();
        let mut dataset = self.dataset.clone();
        dataset
            .attributes
            .retain(|attribute| !names.contains(&&attribute.name));
        dataset
    }
}
