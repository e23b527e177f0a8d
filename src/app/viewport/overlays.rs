//! What is written over the picture, in the window and in saved pictures alike.

use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Vec2, vec2};
use nalgebra::Vector3;
use serde::{Deserialize, Serialize};

use super::{MARGIN, ViewControls, guides, labels, legend, pair, rulers};
use crate::app::panels::tools;
use crate::app::theme;
use crate::render::Renderer;
use crate::scene::region::Clip;
use crate::scene::{Camera, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overlays {
    pub axes: bool,
    pub legend: bool,
    pub labels: bool,
}

impl Default for Overlays {
    fn default() -> Self {
        Self {
            axes: true,
            legend: true,
            labels: true,
        }
    }
}

/// Paints over the picture that `renderer` last drew of the workspace's scene, which fills `view`.
pub fn paint_overlays(
    painter: &Painter,
    view: Rect,
    toolbar: Option<Rect>,
    workspace: &Workspace,
    controls: &ViewControls,
    renderer: &Renderer,
) {
    let (scene, overlays) = (&workspace.scene, controls.overlays);
    // Names lie lowest, but are placed last, in the room that is left.
    let (names, mut covered) = (painter.add(Shape::Noop), Vec::from_iter(toolbar));
    pair::paint(painter, view, workspace);
    tools::paint(painter, view, workspace);
    // A measurement of layers that are hidden would lie across unrelated ones.
    let is_on_show = |end| {
        scene
            .bounds()
            .is_some_and(|bounds| Clip::from(bounds).contains(end))
    };
    let on_show = scene
        .region
        .rulers
        .iter()
        .filter(|ruler| is_on_show(ruler.from) || is_on_show(ruler.to));
    on_show.for_each(|ruler| rulers::paint(painter, view, &scene.camera, ruler));
    // A layout has no axes or lengths worth showing.
    if overlays.axes
        && scene
            .visible_layers()
            .any(|layer| layer.placement.layout_dim.is_none())
    {
        covered.extend(guides::paint(painter, view, &scene.camera));
    }
    if let Some(layer) = workspace
        .active_layer()
        .filter(|layer| layer.visible && overlays.legend)
        && let Some(legend) = renderer.legend(layer.id())
    {
        covered.push(legend::paint(
            painter,
            view,
            legend,
            layer.appearance.filter.as_ref(),
        ));
    }
    if overlays.labels {
        painter.set(
            names,
            labels::shapes(painter, view, &covered, workspace, renderer),
        );
    }
}

/// Where a position appears in the window, unless it is behind the eye.
pub fn project(camera: &Camera, view: Rect, point: [f64; 3]) -> Option<Pos2> {
    camera
        .project(point, view.size().into())
        .map(|(pixel, _)| view.min + Vec2::from(pixel))
}

/// The part of a line that is ahead of the eye.
pub(super) fn project_line(camera: &Camera, view: Rect, ends: [[f64; 3]; 2]) -> Option<[Pos2; 2]> {
    let ahead = ends.map(|end| camera.to_view(end).z - camera.near());
    let end = |own: usize| match (ahead[own], ahead[1 - own]) {
        (0.0.., _) => project(camera, view, ends[own]),
        (behind, other @ 0.0..) => project(
            camera,
            view,
            Vector3::from(ends[own])
                .lerp(&ends[1 - own].into(), behind / (behind - other))
                .into(),
        ),
        _ => None,
    };
    Some([end(0)?, end(1)?])
}

/// A plate, which keeps writing legible over any picture.
pub(super) fn plate(painter: &Painter, rect: Rect) {
    painter.rect_filled(rect, theme::RADIUS, plate_colour());
}

/// Dark writing needs more cover than bright.
pub(super) fn plate_colour() -> Color32 {
    theme::colours()
        .deep
        .gamma_multiply(if theme::colours().is_light {
            0.94
        } else {
            0.82
        })
}

/// Small text on a plate.
pub fn tag(painter: &Painter, corner: Pos2, text: String, colour: Color32) {
    let galley = painter.layout(
        text,
        theme::small(),
        colour,
        painter.clip_rect().width() - 4.0 * MARGIN,
    );
    let padding = vec2(8.0, 5.0);
    let rect = Rect::from_min_size(corner, galley.size() + 2.0 * padding);
    plate(painter, rect);
    painter.galley(rect.min + padding, galley, colour);
}

/// A title and a line of facts, with its `corner` at a place as far as the view allows.
pub(super) fn callout(
    painter: &Painter,
    view: Rect,
    corner: Align2,
    at: Pos2,
    [title, facts]: [String; 2],
) {
    let title = painter.layout(
        title,
        theme::strong(),
        theme::colours().bright,
        view.width() / 2.0,
    );
    let facts = painter.layout(
        facts,
        theme::small(),
        theme::colours().text,
        view.width() / 2.0,
    );
    let (padding, below) = (vec2(7.0, 4.0), vec2(0.0, title.size().y));
    let size = vec2(title.size().x.max(facts.size().x), below.y + facts.size().y) + 2.0 * padding;
    let wanted = corner.anchor_size(at, size);
    let rect = Rect::from_min_size(wanted.min.min(view.max - size).max(view.min), size);
    // Twice, so that names beneath it do not show through.
    (0..2).for_each(|_| plate(painter, rect));
    painter.galley(rect.min + padding, title, theme::colours().bright);
    painter.galley(rect.min + padding + below, facts, theme::colours().text);
}
