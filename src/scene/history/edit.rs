//! Whether two snapshots differ, and what to call the difference.

use std::collections::HashSet;
use std::sync::Arc;

use super::{LayerSnapshot, Snapshot};
use crate::data::{Attribute, Dataset};
use crate::scene::Assignment;
use crate::scene::model::region::Region;
use crate::scene::model::table_columns;

pub struct Edit {
    /// It follows "Undo" in the menu.
    pub name: String,
    pub scope: Scope,
    /// Whether it would be a loss, in a scene that was never saved.
    pub is_work: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Data,
    /// Nothing that a tool works on.
    Look,
}

impl Edit {
    /// Of several differences, the one that the others most likely follow from.
    pub fn between(before: &Snapshot, after: &Snapshot) -> Option<Self> {
        let pairs = || {
            after
                .layers
                .iter()
                .filter_map(|new| Some((before.layer(new.layer.id())?, new)))
        };
        let added = after
            .layers
            .iter()
            .find(|new| before.layer(new.layer.id()).is_none());
        let removed = before
            .layers
            .iter()
            .find(|old| after.layer(old.layer.id()).is_none());
        let data = |name: String, is_work| Self {
            name,
            scope: Scope::Data,
            is_work,
        };
        let look = |name: String, is_work| Self {
            name,
            scope: Scope::Look,
            is_work,
        };
        let links = |snapshot: &Snapshot| {
            let parts = |links: &Assignment| (Arc::as_ptr(&links.nearest), links.show_links);
            snapshot.assignment.as_ref().map(parts)
        };
        let restyled = pairs().find(|(old, new)| old.layer.appearance != new.layer.appearance);
        let toggled = pairs().filter(|(old, new)| old.layer.visible != new.layer.visible);
        Some(if let Some(LayerSnapshot { layer, .. }) = added {
            let is_made = layer.source.origin.is_none();
            data(
                format!(
                    "{} {}",
                    if is_made { "making" } else { "opening" },
                    layer.name
                ),
                is_made,
            )
        } else if let Some(old) = removed {
            data(format!("removing {}", old.layer.name), false)
        } else if let Some(name) = pairs().find_map(|(old, new)| change_of_data(old, new)) {
            data(name, true)
        } else if pairs().any(|(old, new)| old.layer.results != new.layer.results) {
            data("changing the results".to_owned(), true)
        } else if before.region != after.region {
            let (name, is_work) = change_of_region(&before.region, &after.region);
            look(name.to_owned(), is_work)
        } else if links(before) != links(after) {
            data("changing the links".to_owned(), true)
        } else if let Some((_, new)) = restyled {
            look(format!("changing the look of {}", new.layer.name), true)
        } else {
            let (_, LayerSnapshot { layer, .. }) =
                toggled.max_by_key(|(_, new)| new.layer.visible)?;
            look(
                format!(
                    "{} {}",
                    if layer.visible { "showing" } else { "hiding" },
                    layer.name
                ),
                false,
            )
        })
    }
}

fn change_of_data(old: &LayerSnapshot, new: &LayerSnapshot) -> Option<String> {
    let (was, is, name) = (&old.layer.dataset, &new.layer.dataset, &new.layer.name);
    let has_same_tables = table_columns(was)
        .map(Arc::as_ptr)
        .eq(table_columns(is).map(Arc::as_ptr));
    Some(if !same(&was.positions, &is.positions) {
        format!("changing the points of {name}")
    } else if !same(&old.layer.graph, &new.layer.graph) {
        format!(
            "{} the graph",
            if new.layer.graphs.built.is_some() {
                "building"
            } else {
                "removing"
            }
        )
    } else if !same(&was.features, &is.features) {
        format!("giving {name} features")
    } else if !old.layer.placement.has_epoch_of(&new.layer.placement) {
        format!("laying out {name}")
    } else if old.layer.placement.pins != new.layer.placement.pins {
        let frees = new.layer.placement.pins.len() < old.layer.placement.pins.len();
        format!("{} nodes", if frees { "unpinning" } else { "placing" })
    } else if let Some(names) = attributes_only_in(is, was) {
        let is_edit = new.layer.category_orders.contains_key(&names);
        format!("{} {names}", if is_edit { "editing" } else { "computing" })
    } else if let Some(names) = attributes_only_in(was, is) {
        format!("removing {names}")
    } else if !has_same_tables || !same(&was.graph, &is.graph) || old.layer.name != *name {
        format!("changing {name}")
    } else {
        return None;
    })
}

/// Clipping and slicing are only ways to look.
fn change_of_region(old: &Region, new: &Region) -> (&'static str, bool) {
    if old.rulers != new.rulers {
        (
            if old.rulers.len() < new.rulers.len() {
                "measuring"
            } else {
                "removing a measurement"
            },
            true,
        )
    } else if old.section != new.section {
        let name = match new.section {
            Some(_) => "drawing the section",
            None => "removing the section",
        };
        (name, true)
    } else if old.selection != new.selection {
        (
            if new.selection.is_some() {
                "selecting points"
            } else {
                "deselecting points"
            },
            true,
        )
    } else {
        (
            if old.slice != new.slice {
                "slicing"
            } else {
                "clipping"
            },
            false,
        )
    }
}

/// Whether two parts are the very same, or both absent.
pub fn same<T>(one: &Option<Arc<T>>, other: &Option<Arc<T>>) -> bool {
    one.as_ref().map(Arc::as_ptr) == other.as_ref().map(Arc::as_ptr)
}

fn attributes_only_in(one: &Dataset, other: &Dataset) -> Option<String> {
    let address = |attribute: &Attribute| Arc::as_ptr(&attribute.values);
    let shared: HashSet<_> = other.attributes.iter().map(address).collect();
    let mut own = one
        .attributes
        .iter()
        .filter(|attribute| !shared.contains(&address(attribute)));
    let first = &own.next()?.name;
    Some(match own.count() {
        0 => first.clone(),
        more => format!("{first} and {more} more"),
    })
}
