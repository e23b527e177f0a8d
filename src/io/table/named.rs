//! What columns are for by their names alone, for a table that is in memory already.

use super::{Field, Role, roles};
use crate::io::Edition;
use crate::io::shared::edges::{named_ends, named_weight};

/// The role of each column, as a file with this header would have it. Without ends or axes among
/// them, all are attributes.
pub fn roles_by_name(names: &[String]) -> Vec<Role> {
    let header = Vec::from_iter(names.iter().map(|name| Field::from(name.as_str())));
    let ends = named_ends(&header);
    let of_cloud = roles::of_cloud(&header, Edition::default()).filter(|_| ends.is_none());
    let mut roles = of_cloud.unwrap_or_else(|| vec![Role::Attribute; names.len()]);
    if let Some([source, target]) = ends {
        (roles[source], roles[target]) = (Role::Source, Role::Target);
    }
    if let Some(weight) = named_weight(&header) {
        roles[weight] = Role::Weight;
    }
    roles
}
