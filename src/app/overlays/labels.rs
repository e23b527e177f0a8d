//! Names of nodes and of projected rows that never overlap.
//!
//! Names are placed greedily, the selection and its neighbours first and then by falling degree.
//! Each takes the first side of its node that is free, or is left out; zooming in makes room for
//! more.

use std::collections::HashSet;
use std::iter::once;

use eframe::egui::{Align2, Painter, Pos2, Rect, Shape, Vec2, vec2};

use crate::app::paint::{plate_colour, project};
use crate::app::{format, theme};
use crate::render::Renderer;
use crate::scene::region::VisibilityFilter;
use crate::scene::{Layer, Scene};

/// These two bound a frame's work on a large graph.
const MOST_PROJECTED: usize = 50_000;
const MOST_TRIED: usize = 300;
/// Among more nodes than are tried, many names would hide the graph.
const MOST_IN_A_CROWD: usize = 30;
/// In letters.
const LONGEST_NAME: usize = 40;
/// Around a name, on its plate.
const PADDING: Vec2 = vec2(3.0, 0.5);
/// Rows of features may be labelled by sentences. In a crowd those cover at most this share of the
/// view, and lie this far apart, so that each stands for a part of the map.
const MOST_COVERED: f32 = 0.045;
const CROWD_SPACING: Vec2 = vec2(30.0, 34.0);
const SIDES: [(Align2, Vec2); 4] = [
    (Align2::LEFT_CENTER, Vec2::RIGHT),
    (Align2::RIGHT_CENTER, Vec2::LEFT),
    (Align2::CENTER_BOTTOM, Vec2::UP),
    (Align2::CENTER_TOP, Vec2::DOWN),
];

/// The names that have a place, and what else they keep clear of.
struct Names<'a> {
    covered: &'a [Rect],
    placed: Vec<Rect>,
    shapes: Vec<Shape>,
}

pub fn shapes(
    painter: &Painter,
    view: Rect,
    covered: &[Rect],
    scene: &Scene,
    renderer: &Renderer,
) -> Shape {
    let mut names = Names {
        covered,
        placed: Vec::new(),
        shapes: Vec::new(),
    };
    for layer in scene
        .visible_layers()
        .filter(|layer| layer.is_graph() || (layer.is_projected() && layer.is_labelled()))
    {
        if let Some(radius) = renderer.node_radii(layer.id()) {
            place(painter, view, scene, layer, radius, &mut names);
        }
    }
    Shape::Vec(names.shapes)
}

fn place(
    painter: &Painter,
    view: Rect,
    scene: &Scene,
    layer: &Layer,
    radius: impl Fn(u32) -> f32,
    Names {
        covered,
        placed,
        shapes,
    }: &mut Names,
) {
    let selection = scene
        .selection
        .as_ref()
        .filter(|selection| selection.layer == layer.id());
    let selected = selection
        .iter()
        .map(|selection| (selection.row, theme::colours().bright));
    let playback = scene
        .playback
        .as_ref()
        .filter(|playback| playback.layer == layer.id());
    let transitions = playback.and_then(|playback| playback.transitions.as_deref());
    // An inspected step's candidates take the place of the selection's neighbours.
    let candidates = transitions.iter().flat_map(|transitions| {
        once(transitions.node).chain(transitions.branches.iter().map(|branch| branch.target))
    });
    let path = scene
        .shown_path()
        .filter(|&(id, _)| id == layer.id())
        .map(|(_, rows)| rows);
    // Walkers carry their own names, and all others would bury them or a path.
    let has_route = playback.is_some() || path.is_some();
    let neighbours = selection.iter().filter(|_| !has_route);
    let near = candidates
        .chain(path.into_iter().flatten())
        .chain(neighbours.flat_map(|selection| selection.all_neighbours()))
        .map(|node| (node, theme::colours().bright));
    let plain = if selection.is_some() {
        theme::colours().muted
    } else {
        theme::colours().text
    };
    // Among a graph's nodes that were selected together, only those are named.
    let together = scene
        .region
        .selected_in(layer.id())
        .filter(|_| layer.is_graph());
    let is_meant = |node: &&u32| together.is_none_or(|rows| rows.contains(**node as usize));
    let rest = layer
        .labels
        .naming_order
        .iter()
        .filter(is_meant)
        .map(|&node| (node, plain));
    let rest = rest.take(if has_route { 0 } else { usize::MAX });

    let mut seen = HashSet::new();
    let visibility = VisibilityFilter::of(scene, layer);
    let in_sight = visibility.test();
    let in_view = |(node, colour)| {
        let at = project(
            &scene.camera,
            view,
            layer.position(node).and_then(|_| in_sight(node as usize))?,
        )?;
        (view.contains(at) && !covered.iter().any(|cover| cover.contains(at)) && seen.insert(node))
            .then_some((node, at, colour))
    };
    let nodes: Vec<_> = selected
        .chain(near)
        .chain(rest)
        .take(MOST_PROJECTED)
        .filter_map(in_view)
        .take(MOST_TRIED)
        .collect();
    let disc = |&(node, at, _): &(u32, Pos2, _)| {
        Rect::from_center_size(at, Vec2::splat(1.7 * radius(node)))
    };
    let discs: Vec<_> = nodes.iter().map(disc).collect();
    let most = if nodes.len() < MOST_TRIED {
        MOST_TRIED
    } else {
        MOST_IN_A_CROWD
    };

    let is_map = layer.is_projected() && nodes.len() == MOST_TRIED;
    let mut area_left = MOST_COVERED * view.area();

    for (rank, &(node, at, colour)) in nodes.iter().enumerate() {
        if placed.len() >= most || (is_map && area_left < 0.0) {
            break;
        }
        // On a map, a selection's neighbours are the only others that are named.
        if is_map && selection.is_some() && colour == plain {
            break;
        }
        let is_selected = selection.is_some_and(|selection| selection.row == node);
        let font = if is_selected {
            theme::strong()
        } else {
            theme::small()
        };
        let galley = painter.layout_no_wrap(
            format::cut_short(&layer.label_of(node), LONGEST_NAME),
            font,
            colour,
        );
        // The selection's ring needs room too.
        let gap = radius(node) + if is_selected { 5.0 } else { 2.5 };
        // A name had best cover no node at all, but may cover those that matter less than its own.
        let side = |discs: &[Rect]| {
            free_side(
                at,
                gap,
                galley.size() + 2.0 * PADDING,
                view,
                &[covered, placed, discs],
            )
        };
        let Some(rect) = side(&discs).or_else(|| side(&discs[..rank])) else {
            continue;
        };
        shapes.push(Shape::rect_filled(rect, theme::RADIUS, plate_colour()));
        shapes.push(Shape::galley(rect.min + PADDING, galley, colour));
        area_left -= rect.area();
        placed.push(if is_map && selection.is_none() {
            rect.expand2(CROWD_SPACING)
        } else {
            rect
        });
    }
}

/// The first place beside a node where a name of `size` is in view and touches no obstacle.
fn free_side(node: Pos2, gap: f32, size: Vec2, view: Rect, obstacles: &[&[Rect]]) -> Option<Rect> {
    let is_free = |rect: &Rect| {
        !obstacles
            .iter()
            .copied()
            .flatten()
            .any(|other| other.intersects(*rect))
    };
    let places = SIDES.map(|(anchor, direction)| anchor.anchor_size(node + direction * gap, size));
    places
        .into_iter()
        .find(|rect| view.contains_rect(*rect) && is_free(rect))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_of_nodes_in_one_spot_take_different_sides_until_none_is_left() {
        let view = Rect::from_min_size(Pos2::ZERO, Vec2::splat(200.0));
        let mut placed = Vec::new();
        while let Some(rect) = free_side(view.center(), 9.0, vec2(40.0, 12.0), view, &[&placed]) {
            assert!(placed.iter().all(|other: &Rect| !other.intersects(rect)));
            placed.push(rect);
        }
        assert_eq!(placed.len(), SIDES.len());
    }
}
