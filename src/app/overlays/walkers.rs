//! A tag beside each walker, in its colour: the name of the row that it is at, or else its number.

use eframe::egui::{Align2, Painter, Rect, Stroke, StrokeKind, Vec2, vec2};

use crate::app::paint::project;
use crate::app::{format, theme};
use crate::scene::Scene;
use crate::scene::draw::walk_colour;

/// More tags than this would hide the walks.
const MOST_TAGGED: usize = 24;
const MOST_LETTERS: usize = 28;
const PADDING: Vec2 = vec2(5.0, 1.5);
/// From a walker's centre to a corner of its tag.
const GAP: f32 = 7.0;
const CORNERS: [(Align2, Vec2); 4] = [
    (Align2::LEFT_BOTTOM, vec2(1.0, -1.0)),
    (Align2::RIGHT_BOTTOM, vec2(-1.0, -1.0)),
    (Align2::LEFT_TOP, vec2(1.0, 1.0)),
    (Align2::RIGHT_TOP, vec2(-1.0, 1.0)),
];

/// Adds each tag to `covered`, and keeps clear of what is there.
pub fn paint(painter: &Painter, view: Rect, covered: &mut Vec<Rect>, scene: &Scene) {
    // A step's candidates have names of their own, and compared walks are told by their colours.
    let Some(playback) = scene
        .playback
        .as_ref()
        .filter(|playback| playback.transitions.is_none() && playback.rivals.is_none())
    else {
        return;
    };
    let Some(layer) = scene.layer(playback.layer).filter(|layer| layer.visible) else {
        return;
    };
    let walks = match playback.walks.count() {
        count @ ..=MOST_TAGGED => 0..count,
        _ => playback.followed..playback.followed + usize::from(playback.rides),
    };
    let has_names = layer.is_graph() || layer.is_labelled();
    let mut named = Vec::new();
    for walk in walks {
        let Some((row, head)) = playback
            .nearest_row(walk)
            .zip(playback.head_of(walk, layer))
        else {
            continue;
        };
        let Some(at) = project(&scene.camera, view, head) else {
            continue;
        };
        // Walkers that stand together share a tag, and the start has its own name.
        let is_at_start = playback.step < 0.5;
        if is_at_start || named.contains(&(row, at)) {
            continue;
        }
        named.push((row, at));
        let text = if has_names {
            format::cut_short(&layer.label_of(row), MOST_LETTERS)
        } else {
            (walk + 1).to_string()
        };
        let colour = theme::ink(walk_colour(walk));
        let galley = painter.layout_no_wrap(text, theme::small(), theme::colours().bright);
        let size = galley.size() + 2.0 * PADDING;
        let places = CORNERS.map(|(anchor, away)| anchor.anchor_size(at + away * GAP, size));
        let is_free = |rect: &Rect| {
            view.contains_rect(*rect) && !covered.iter().any(|other| other.intersects(*rect))
        };
        if let Some(rect) = places.into_iter().find(is_free) {
            let outline = Stroke::new(1.2, colour);
            let fill = theme::colours().panel;
            painter.rect(rect, theme::RADIUS, fill, outline, StrokeKind::Inside);
            painter.galley(rect.min + PADDING, galley, colour);
            covered.push(rect);
        }
    }
}
