//! What is written over the picture, in the window and in saved pictures alike.

mod gaps;
mod guides;
pub mod labels;
pub mod legend;
pub mod marks;
mod pair;
pub mod plot;
pub mod rulers;
pub mod section;
mod walkers;

use eframe::egui::{Painter, Rect, Shape};
use serde::{Deserialize, Serialize};

use super::paint::project;
use crate::render::Renderer;
use crate::scene::Workspace;
use crate::scene::region::Clip;

/// Which of the optional ones are shown.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Overlays {
    pub axes: bool,
    pub legend: bool,
    pub labels: bool,
    /// Whether the layers step back behind a neighbourhood, a path or walks.
    pub dimming: bool,
}

impl Default for Overlays {
    fn default() -> Self {
        Self {
            axes: true,
            legend: true,
            labels: true,
            dimming: true,
        }
    }
}

impl Overlays {
    /// Each with its name in the menu.
    pub fn switches(&mut self) -> [(&'static str, &mut bool); 4] {
        [
            ("Axes and scale", &mut self.axes),
            ("Legend", &mut self.legend),
            ("Names", &mut self.labels),
            ("Dim the rest", &mut self.dimming),
        ]
    }
}

/// Paints over the picture that `renderer` last drew of the workspace's scene, which fills `view`.
pub fn paint(
    painter: &Painter,
    view: Rect,
    controls: &[Rect],
    workspace: &Workspace,
    overlays: Overlays,
    renderer: &Renderer,
) {
    let scene = &workspace.scene;
    // Names lie lowest, but are placed last, in the room that is left.
    let names = painter.add(Shape::Noop);
    let mut covered = controls.to_vec();
    gaps::paint(painter, view, scene);
    covered.extend(plot::paint(painter, view, scene));
    pair::paint(painter, view, workspace);
    marks::paint(painter, view, workspace);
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
    for ruler in on_show {
        rulers::paint(painter, view, &scene.camera, ruler, scene.unit());
    }
    let has_clouds = scene.sectioned_layers().next().is_some();
    if let Some(line) = scene.region.section.as_ref().filter(|_| has_clouds) {
        section::paint(painter, view, &scene.camera, line);
    }
    // A layout has no axes or lengths worth showing.
    if overlays.axes
        && scene
            .visible_layers()
            .any(|layer| layer.placement.layout_dim.is_none())
    {
        covered.extend(guides::paint(painter, view, &scene.camera, scene.unit()));
    }
    if let Some(layer) = workspace
        .active_layer()
        .filter(|layer| layer.visible && overlays.legend)
        && let Some(legend) = renderer.legend(layer.id())
    {
        // A layout under way would send it to and fro.
        let has_nodes = (layer.is_graph() || layer.is_projected()) && !layer.placement.is_moving();
        let nodes = layer.outline().iter().filter(|_| has_nodes);
        let nodes = Vec::from_iter(nodes.filter_map(|&node| project(&scene.camera, view, node)));
        // So would a pan, with nodes out of sight anyway.
        let is_whole = nodes.iter().all(|&node| view.contains(node));
        let nodes = if is_whole { &nodes[..] } else { &[] };
        covered.push(legend::paint_beside(painter, view, legend, layer, nodes));
    }
    if overlays.labels {
        walkers::paint(painter, view, &mut covered, scene);
        painter.set(
            names,
            labels::shapes(painter, view, &covered, scene, renderer),
        );
    }
}
