//! The view of the scene: the renderer's picture, the mouse on it, and what is written over it.

pub mod commands;
mod guides;
mod hover;
mod labels;
mod legend;
mod mouse;
mod pair;

use std::time::Duration;

use eframe::egui::emath::GuiRounding;
use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Sense, Stroke, StrokeKind, TextureId, Ui, Vec2, pos2, vec2};
use eframe::egui_wgpu::RenderState;
pub use legend::paint_ramp;

use super::panels::{Shared, tools};
use super::{format, theme};
use crate::render::{self, Frame, Legend, Renderer};
use crate::scene::{Action, Camera, History, Task, ViewChange, Workspace};

/// Between the view's edge and what is written over it.
const MARGIN: f32 = 14.0;

/// How often to ask the renderer for more while it prepares a layer or waits for the view to rest.
const REFINING_INTERVAL: Duration = Duration::from_millis(40);

/// The view's state that belongs to the window.
#[derive(Default)]
pub struct ViewControls {
    pub overlays: Overlays,
}

/// What is written over the picture.
#[derive(Clone, Copy)]
pub struct Overlays {
    pub axes: bool,
    pub legend: bool,
    pub labels: bool,
}

impl Default for Overlays {
    fn default() -> Self {
        Self { axes: true, legend: true, labels: true }
    }
}

/// What the panels may know about drawing.
#[derive(Default)]
pub struct Statistics {
    pub adapter: String,
    pub frame: Frame,
    pub frame_times: History<Duration>,
    /// Of the active layer.
    pub legend: Option<Legend>,
}

pub struct Viewport {
    graphics: RenderState,
    renderer: Renderer,
    /// The renderer's picture as egui knows it.
    texture: Option<(TextureId, wgpu::TextureView)>,
    rect: Rect,
    statistics: Statistics,
    hover: hover::Hover,
}

impl Viewport {
    pub fn new(graphics: RenderState) -> Self {
        let adapter = graphics.adapter.get_info();
        let renderer = Renderer::new(&graphics.device, &graphics.queue, &adapter);
        let statistics = Statistics { adapter: adapter.name, ..Statistics::default() };
        Self { graphics, renderer, texture: None, rect: Rect::ZERO, statistics, hover: hover::Hover::default() }
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// Takes the rest of `ui`, and turns what the mouse does there into actions. Returns where to paint.
    pub fn interact(&mut self, ui: &mut Ui, shared: &mut Shared) -> Painter {
        let free = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        let rect = Rect::from_min_size(free.min, free.size().max(Vec2::splat(1.0)));
        if rect != self.rect {
            self.rect = rect;
            shared.emit(Action::View(ViewChange::Resize(rect.aspect_ratio().into())));
        }
        let response = ui.allocate_rect(rect, Sense::click_and_drag()).accessible_name("Scene");
        shared.actions.extend(mouse::action(&response, shared.workspace.scene.camera, &self.renderer));
        self.hover.follow(&response, &shared.workspace.scene, &self.renderer);
        ui.painter_at(rect)
    }

    pub fn paint(
        &mut self,
        painter: &Painter,
        workspace: &Workspace,
        controls: &ViewControls,
        highlighted: Option<u32>,
    ) {
        let overlays = controls.overlays;
        self.draw_scene(painter, workspace);
        let (scene, rect) = (&workspace.scene, self.rect);
        let active = workspace.active_layer().filter(|layer| layer.visible);
        self.statistics.legend = active.and_then(|layer| self.renderer.legend(layer.id())).cloned();

        if overlays.labels {
            labels::paint(painter, rect, workspace, &self.renderer);
        }
        pair::paint(painter, rect, workspace);
        tools::paint(painter, rect, workspace);
        self.hover.paint(painter, rect, scene, &self.renderer);
        if let Some(at) = highlighted.and_then(|row| project(&scene.camera, rect, active?.position(row)?)) {
            painter.circle_stroke(at, 15.0, Stroke::new(4.0, theme::colours().deep));
            painter.circle_stroke(at, 16.0, Stroke::new(2.0, theme::colours().bright));
        }
        // A layout has no axes or lengths worth showing.
        if overlays.axes && scene.visible_layers().any(|layer| workspace.details(layer).layout_dim.is_none()) {
            guides::paint(painter, rect, &scene.camera);
        }
        if let Some(legend) = self.statistics.legend.as_ref().filter(|_| overlays.legend) {
            legend::paint(painter, rect, legend);
        }
        self.paint_messages(painter, workspace);
    }

    fn draw_scene(&mut self, painter: &Painter, workspace: &Workspace) {
        let pixels_per_point = painter.pixels_per_point();
        let size =
            [self.rect.width(), self.rect.height()].map(|side| (side * pixels_per_point).round().max(1.0) as u32);
        let frame = self.renderer.render(&workspace.scene, render::Viewport { size, pixels_per_point });
        if frame.needs_another {
            painter.ctx().request_repaint_after(REFINING_INTERVAL);
        }
        if frame.redrawn {
            self.statistics.frame_times.push(frame.time);
        }
        self.statistics.frame = frame;

        let Some(view) = self.renderer.view() else { return };
        let id = match &self.texture {
            Some((id, known)) if known == view => *id,
            stale => {
                let mut textures = self.graphics.renderer.write();
                stale.iter().for_each(|(id, _)| textures.free_texture(id));
                textures.register_native_texture(&self.graphics.device, view, wgpu::FilterMode::Linear)
            }
        };
        self.texture = Some((id, view.clone()));
        painter.image(id, self.rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
    }

    fn paint_messages(&self, painter: &Painter, workspace: &Workspace) {
        let Frame { edges_drawn, edges_total, points_drawn, preparing, .. } = self.statistics.frame;
        let corner = self.rect.left_top() + Vec2::splat(MARGIN);
        if let Some(failure) = self.renderer.failure() {
            tag(painter, corner, failure.to_string(), theme::colours().fault);
        } else if edges_drawn < edges_total && !preparing {
            let (drawn, total) = (format::grouped(edges_drawn as usize), format::count(edges_total as usize, "edge"));
            let text = format!("Drawing {drawn} of {total}, in and around the view");
            tag(painter, corner, text, theme::colours().text);
        }
        let opening = workspace.activities().find(|activity| matches!(activity.task, Task::Open(_) | Task::OpenSample));
        let message = if painter.ctx().input(|input| !input.raw.hovered_files.is_empty()) {
            let outline = Stroke::new(2.0, theme::colours().accent);
            painter.rect(
                self.rect.shrink(8.0),
                8,
                theme::colours().deep.gamma_multiply(0.8),
                outline,
                StrokeKind::Inside,
            );
            "Drop to open".to_owned()
        } else if workspace.scene.layers.is_empty() {
            let invitation = || "Drop a point cloud or a graph here, or choose File > Open".to_owned();
            opening.map_or_else(invitation, |activity| format!("{}…", activity.title))
        } else if preparing && points_drawn == 0 {
            "Preparing the view…".to_owned()
        } else {
            return;
        };
        painter.text(self.rect.center(), Align2::CENTER_CENTER, message, theme::body(), theme::colours().muted);
    }
}

/// Where a position appears in the window, unless it is behind the eye.
pub fn project(camera: &Camera, view: Rect, point: [f64; 3]) -> Option<Pos2> {
    camera.project(point, view.size().into()).map(|(pixel, _)| view.min + Vec2::from(pixel))
}

/// A dark plate, which keeps writing legible over any picture.
fn plate(painter: &Painter, rect: Rect) {
    painter.rect_filled(rect, theme::RADIUS, theme::colours().deep.gamma_multiply(0.82));
}

/// Small text on a plate.
pub fn tag(painter: &Painter, corner: Pos2, text: String, colour: Color32) {
    let galley = painter.layout(text, theme::small(), colour, painter.clip_rect().width() - 4.0 * MARGIN);
    let padding = vec2(8.0, 5.0);
    let rect = Rect::from_min_size(corner, galley.size() + 2.0 * padding);
    plate(painter, rect);
    painter.galley(rect.min + padding, galley, colour);
}
