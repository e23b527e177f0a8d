//! What lies over the layers: the selection with its neighbours, links between layers, a
//! shortest path, and walks.

use std::any::Any;

use super::palette::NEIGHBOUR_COLOUR;
use super::region::RegionEdges;
use super::walks::WalkHighlights;
use super::{cylinder, path, selection, spotlights};
use crate::data::Matrix;
use crate::render::{
    ByAddress, DrawnLayer, DrawnLayers, Focus, Highlights, Stroke, lighten, with_alpha,
};
use crate::scene::model::roles::LIVE_ROLES;
use crate::scene::{Assignment, Layer, LayerId, Scene, Selection};
use crate::tools::compare::Cylinder;

/// All that decides the highlights, apart from the layers and the view.
#[derive(PartialEq)]
pub struct SceneHighlights {
    selection: Option<Selection>,
    /// Of the selection's layer if that is streamed, since the picture may still have other rows.
    positions: Option<ByAddress<Matrix>>,
    cylinder: Option<ByAddress<Cylinder>>,
    links: Option<Links>,
    /// The active layer, and the rows of its shortest path.
    path: Option<(LayerId, Vec<u32>)>,
    walks: Option<WalkHighlights>,
    region: Option<RegionEdges>,
    dims: bool,
}

/// From each row of one layer to its nearest in another.
#[derive(PartialEq)]
struct Links {
    from: LayerId,
    to: LayerId,
    nearest: ByAddress<Vec<u32>>,
}

impl SceneHighlights {
    pub fn of(scene: &Scene, dimming: bool) -> Self {
        let assignment = scene
            .assignment
            .as_ref()
            .filter(|assignment| assignment.show_links);
        let selected = scene.selected().map(|(_, layer)| layer);
        let streamed = selected.filter(|layer| layer.survey().is_some());
        Self {
            selection: shown_selection(scene),
            positions: streamed.and_then(Layer::positions).cloned().map(ByAddress),
            cylinder: scene.cylinder.clone().map(ByAddress),
            links: assignment.map(|assignment| Links {
                from: assignment.from,
                to: assignment.to,
                nearest: ByAddress(assignment.nearest.clone()),
            }),
            path: scene.shown_path(),
            walks: scene.playback.as_ref().map(WalkHighlights::of),
            region: RegionEdges::of(scene),
            dims: dimming && !colours_are_the_answer(scene),
        }
    }

    fn selected<'a>(&'a self, layers: &'a DrawnLayers) -> Option<(&'a Selection, DrawnLayer<'a>)> {
        let selection = self.selection.as_ref()?;
        let mut layer = layers.get(selection.layer)?;
        if let Some(positions) = &self.positions {
            layer = layer.with_positions(positions);
        }
        Some((selection, layer))
    }
}

impl Highlights for SceneHighlights {
    fn strokes(&self, layers: &DrawnLayers) -> Vec<Stroke> {
        let mut strokes = Vec::new();
        if let Some(region) = &self.region
            && let Some(layer) = layers.get(region.layer)
        {
            strokes.extend(region.strokes(&layer));
        }
        if let Some(links) = &self.links
            && let Some(from) = layers.get(links.from)
            && let Some(to) = layers.get(links.to)
        {
            strokes.extend(link_strokes(&from, &to, &links.nearest));
        }
        if let Some((selection, layer)) = self.selected(layers) {
            if let Some((centre, shown)) = layer.anchor(selection.row).zip(self.cylinder.as_ref()) {
                strokes.extend(cylinder::strokes(centre, &shown.0));
            }
            strokes.extend(selection::strokes(&layer, selection));
        }
        if let Some((id, rows)) = &self.path
            && let Some(layer) = layers.get(*id)
        {
            strokes.extend(path::strokes(&layer, rows));
        }
        if let Some(walks) = &self.walks
            && let Some(layer) = layers.get(walks.layer)
        {
            strokes.extend(walks.strokes(&layer));
        }
        strokes
    }

    fn focus(&self, layers: &DrawnLayers) -> Option<Focus> {
        if !self.dims {
            return None;
        }
        let route = self
            .walks
            .as_ref()
            .map(|walks| (walks.layer, walks.visited()));
        let route = route.or_else(|| self.path.clone());
        if let Some((id, rows)) = route {
            return Some(Focus {
                strength: spotlights::BEHIND_ROUTES,
                spotlights: spotlights::on_discs(&layers.get(id)?, rows),
            });
        }
        let (selection, layer) = self.selected(layers)?;
        Some(Focus {
            strength: spotlights::BEHIND_SELECTION,
            spotlights: spotlights::on_selection(&layer, selection),
        })
    }

    fn is_same_as(&self, other: &dyn Highlights) -> bool {
        let other: &dyn Any = other;
        other.downcast_ref::<Self>() == Some(self)
    }
}

/// Whether the active layer's colours show what was asked about: distances to the selection, the
/// visits of walks, the change that a cylinder measured, or points selected together, round which
/// the rest is dimmed already.
fn colours_are_the_answer(scene: &Scene) -> bool {
    scene.active_layer().is_some_and(|layer| {
        let colouring = Some(&layer.appearance.colour_by);
        let is_shown = |role| layer.role_colouring(role).as_ref() == colouring;
        let has_region = scene.region.selected_in(layer.id()).is_some();
        LIVE_ROLES.into_iter().any(is_shown)
            || layer.edge_heat.is_some()
            || scene.cylinder.is_some()
            || (has_region && scene.playback.is_none())
    })
}

/// Lines to the neighbours run along the edges that walks take and would look like
/// trails. So while there are walks or heat, the selection is shown without its neighbours. They
/// would also hide a path, or the points in a cylinder.
fn shown_selection(scene: &Scene) -> Option<Selection> {
    let (selection, layer) = scene.selected()?;
    let has_walks = scene.playback.is_some() || (layer.is_graph() && layer.edge_heat.is_some());
    let has_path = scene.shown_path().is_some();
    if has_walks || has_path || scene.cylinder.is_some() {
        Some(Selection::new(selection.layer, selection.row))
    } else {
        Some(selection.clone())
    }
}

/// Lines that brighten towards the nearest rows.
fn link_strokes(from: &DrawnLayer, to: &DrawnLayer, nearest: &[u32]) -> Vec<Stroke> {
    let start_colour = with_alpha(NEIGHBOUR_COLOUR, 0.4);
    let end_colour = with_alpha(lighten(NEIGHBOUR_COLOUR, 0.5), 0.85);
    let link = |(row, nearest_row)| {
        let [start, end] = from.anchor(row)?.line_to(to.anchor(nearest_row)?, 1.0)?;
        Some(Stroke {
            start_colour,
            ..Stroke::line(start, end, 1.1, end_colour)
        })
    };
    Assignment::links(nearest).filter_map(link).collect()
}
