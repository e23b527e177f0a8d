//! The view of the scene: the renderer's picture, the mouse on it, and what is written over it.

mod clip_box;
pub mod commands;
mod guides;
mod hover;
mod labels;
mod lasso;
mod legend;
mod mouse;
mod overlays;
mod pair;
mod rulers;
mod toolbar;

use std::time::Duration;

use eframe::egui::emath::GuiRounding;
use eframe::egui::{
    Align2, Color32, Painter, Pos2, Rect, Sense, Stroke, StrokeKind, TextureId, Ui, Vec2, pos2,
};
use eframe::egui_wgpu::RenderState;
pub use legend::paint_ramp;

pub use overlays::{Overlays, paint_overlays, project, tag};
use overlays::{callout, plate, plate_colour, project_line};
pub use rulers::readings;
use serde::{Deserialize, Serialize};
pub use toolbar::Mode;

use super::panels::Shared;
use super::{format, theme};
use crate::render::{self, Backdrop, Frame, Legend, Renderer};
use crate::scene::RegionChange;
use crate::scene::region::Ruler;
use crate::scene::{Action, Notice, Recent, Task, ViewChange, Workspace};

/// Between the view's edge and what is written over it.
const MARGIN: f32 = 14.0;

/// How often to ask the renderer for more while it prepares a layer or waits for the view to rest.
const REFINING_INTERVAL: Duration = Duration::from_millis(40);

/// The view's state that belongs to the window.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewControls {
    pub overlays: Overlays,
    #[serde(skip)]
    pub mode: Mode,
    /// Whether the histogram's handles filter, or set the range.
    #[serde(skip)]
    pub handles_filter: bool,
    /// The first end of a measurement that has no second yet.
    #[serde(skip)]
    ruler_start: Option<[f64; 3]>,
}

/// What the panels may know about drawing.
#[derive(Default)]
pub struct Statistics {
    pub adapter: String,
    pub frame: Frame,
    pub frame_times: Recent<Duration>,
    /// Of the active layer.
    pub legend: Option<Legend>,
}

pub struct Viewport {
    graphics: RenderState,
    renderer: Renderer,
    /// The renderer's picture as egui knows it.
    texture: Option<(TextureId, wgpu::TextureView)>,
    rect: Rect,
    toolbar: Option<Rect>,
    statistics: Statistics,
    hover: hover::Hover,
    lasso: lasso::Lasso,
    /// From the first end of a measurement to the point under the pointer.
    loose_ruler: Option<Ruler>,
    /// The renderer's panic that has been reported, while it lasts.
    reported_panic: Option<String>,
}

impl Viewport {
    pub fn new(graphics: RenderState) -> Self {
        let adapter = graphics.adapter.get_info();
        let renderer = Renderer::new(&graphics.device, &graphics.queue, &adapter);
        let statistics = Statistics {
            adapter: adapter.name,
            ..Statistics::default()
        };
        let (hover, lasso) = Default::default();
        Self {
            graphics,
            renderer,
            texture: None,
            rect: Rect::ZERO,
            toolbar: None,
            statistics,
            hover,
            lasso,
            loose_ruler: None,
            reported_panic: None,
        }
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// Of a panic in preparing a layer, once.
    pub fn take_notice(&mut self) -> Option<Notice> {
        let Some(render::Error::Panic(cause)) = self.renderer.failure() else {
            self.reported_panic = None;
            return None;
        };
        let is_new = self.reported_panic.replace(cause.clone()).as_ref() != Some(cause);
        is_new.then(|| Notice::error("Drawing a layer", cause))
    }

    /// Takes the rest of `ui`, and turns what the mouse does there into actions. Returns where to
    /// paint.
    pub fn interact(&mut self, ui: &mut Ui, shared: &mut Shared) -> Painter {
        let free = ui
            .available_rect_before_wrap()
            .round_to_pixels(ui.pixels_per_point());
        let rect = Rect::from_min_size(free.min, free.size().max(Vec2::splat(1.0)));
        if rect != self.rect {
            self.rect = rect;
            shared.emit(Action::View(ViewChange::Resize(rect.aspect_ratio().into())));
        }
        let response = ui
            .allocate_rect(rect, Sense::click_and_drag())
            .accessible_name("Scene");
        let (scene, controls) = (&shared.workspace.scene, &mut shared.controls.view);
        let pick = || {
            let at = response.interact_pointer_pos().or(response.hover_pos())? - rect.min;
            // After an undo, the picture may still be that of other rows.
            let pick = self.renderer.pick((at * ui.pixels_per_point()).into())?;
            (scene.layer(pick.layer)?.position(pick.row).is_some()).then_some(pick)
        };
        shared
            .actions
            .extend(mouse::click(&response, controls, pick));
        shared
            .actions
            .extend(mouse::steer(&response, controls.mode, scene.camera));
        self.loose_ruler = controls.ruler_start.map(|from| Ruler {
            from,
            to: pick().map_or(from, |pick| pick.position),
        });
        shared.actions.extend(
            self.lasso
                .follow(&response, controls.mode, scene.camera)
                .into_iter()
                .map(Action::Region),
        );
        match scene.region.clip {
            _ if controls.mode != Mode::Clip => {}
            Some(clip) => {
                let dragged = clip_box::drag(ui, rect, &scene.camera, clip);
                shared
                    .actions
                    .extend(dragged.map(|clip| Action::Region(RegionChange::SetClip(Some(clip)))));
            }
            // The box is gone, unless this very frame asks for it.
            None if shared.actions.is_empty() => controls.mode = Mode::Pick,
            None => {}
        }
        self.hover.follow(&response, scene, &self.renderer);
        self.toolbar = (!scene.layers.is_empty()).then(|| toolbar::show(ui.ctx(), shared, rect));
        ui.painter_at(rect)
    }

    pub fn paint(
        &mut self,
        painter: &Painter,
        workspace: &Workspace,
        controls: &ViewControls,
        highlighted: Option<u32>,
    ) {
        self.draw_scene(painter, workspace);
        let (scene, rect) = (&workspace.scene, self.rect);
        let active = workspace.active_layer().filter(|layer| layer.visible);
        self.statistics.legend = active
            .and_then(|layer| self.renderer.legend(layer.id()))
            .cloned();

        if let Some(clip) = scene.region.clip {
            clip_box::paint(
                painter,
                rect,
                &scene.camera,
                clip,
                controls.mode == Mode::Clip,
            );
        }
        paint_overlays(
            painter,
            rect,
            self.toolbar,
            workspace,
            controls,
            &self.renderer,
        );
        self.loose_ruler
            .iter()
            .for_each(|ruler| rulers::paint(painter, rect, &scene.camera, ruler));
        self.lasso.paint(painter, controls.mode);
        self.hover.paint(painter, rect, scene, &self.renderer);
        if let Some(at) =
            highlighted.and_then(|row| project(&scene.camera, rect, active?.position(row)?))
        {
            painter.circle_stroke(at, 15.0, Stroke::new(4.0, theme::colours().deep));
            painter.circle_stroke(at, 16.0, Stroke::new(2.0, theme::colours().bright));
        }
        self.paint_messages(painter, workspace, controls);
    }

    fn draw_scene(&mut self, painter: &Painter, workspace: &Workspace) {
        let pixels_per_point = painter.pixels_per_point();
        let size = [self.rect.width(), self.rect.height()]
            .map(|side| (side * pixels_per_point).round().max(1.0) as u32);
        self.renderer.set_backdrop(if theme::colours().is_light {
            Backdrop::Light
        } else {
            Backdrop::Dark
        });
        let frame = self.renderer.render(
            &workspace.scene.draw_data(),
            render::Viewport {
                size,
                pixels_per_point,
            },
        );
        if frame.needs_another {
            painter.ctx().request_repaint_after(if frame.refining {
                Duration::ZERO
            } else {
                REFINING_INTERVAL
            });
        }
        if frame.redrawn {
            self.statistics.frame_times.push(frame.time);
        }
        self.statistics.frame = frame;

        let Some(view) = self.renderer.view() else {
            return;
        };
        let id = match &self.texture {
            Some((id, known)) if known == view => *id,
            stale => {
                let mut textures = self.graphics.renderer.write();
                stale.iter().for_each(|(id, _)| textures.free_texture(id));
                textures.register_native_texture(
                    &self.graphics.device,
                    view,
                    wgpu::FilterMode::Linear,
                )
            }
        };
        self.texture = Some((id, view.clone()));
        painter.image(
            id,
            self.rect,
            Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
            Color32::WHITE,
        );
    }

    fn paint_messages(&self, painter: &Painter, workspace: &Workspace, controls: &ViewControls) {
        let Frame {
            edges_drawn,
            edges_total,
            points_drawn,
            preparing,
            ..
        } = self.statistics.frame;
        let corner = self.rect.left_top() + Vec2::splat(MARGIN);
        if let Some(failure) = self.renderer.failure() {
            let text = match failure {
                render::Error::Panic(_) => "Part of the scene could not be drawn".to_owned(),
                failure => failure.to_string(),
            };
            tag(painter, corner, text, theme::colours().fault);
        } else if let Some(hint) = controls.mode.hint(controls.ruler_start.is_some()) {
            tag(painter, corner, hint.to_owned(), theme::colours().text);
        } else if edges_drawn < edges_total && !preparing {
            let (drawn, total) = (
                format::grouped(edges_drawn as usize),
                format::count(edges_total as usize, "edge"),
            );
            let text = format!("Drawing {drawn} of {total}, in and around the view");
            tag(painter, corner, text, theme::colours().text);
        }
        let opening = workspace
            .activities()
            .find(|activity| matches!(activity.task, Task::Open(_) | Task::OpenSample));
        let message = if painter
            .ctx()
            .input(|input| !input.raw.hovered_files.is_empty())
        {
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
            let invitation =
                || "Drop a point cloud or a graph here, or choose File > Open".to_owned();
            opening.map_or_else(invitation, |activity| format!("{}…", activity.title))
        } else if preparing && points_drawn == 0 {
            "Preparing the view…".to_owned()
        } else if workspace.scene.bounds().is_some() && workspace.scene.clipped_corners().is_empty()
        {
            "The clipping box or the slice lies outside all the layers".to_owned()
        } else {
            return;
        };
        painter.text(
            self.rect.center(),
            Align2::CENTER_CENTER,
            message,
            theme::body(),
            theme::colours().muted,
        );
    }
}
