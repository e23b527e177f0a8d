//! The view of the scene: the renderer's picture, the mouse on it, and what is written over it.

mod blit;
mod card;
mod clip_box;
mod drag;
mod hover;
mod invitation;
mod lasso;
mod messages;
mod mouse;
mod section;
mod toolbar;

use std::time::Duration;

use blit::Blitter;
use eframe::egui::emath::GuiRounding;
use eframe::egui::{Painter, Rect, Sense, Stroke, Ui, Vec2};
use eframe::egui_wgpu::RenderState;

use super::frame::{FrameContext, RenderStats};
use super::overlays::{self, rulers};
use super::paint::project;
use super::state::{Mode, ViewState};
use super::theme;
use crate::render::{self, Backdrop, Pick, Renderer};
use crate::scene::region::Ruler;
use crate::scene::{Action, Notice, RegionChange, ViewChange, Workspace};

/// How often to ask the renderer for more while it prepares a layer or waits for the view to rest.
const REFINING_INTERVAL: Duration = Duration::from_millis(40);
/// A software adapter takes the cores from the work that the window waits for, so it waits this many
/// times as long between frames.
const SOFTWARE_PATIENCE: u32 = 3;

pub struct Viewport {
    renderer: Renderer,
    blitter: Blitter,
    rect: Rect,
    /// Where the toolbar and other buttons lie over the picture.
    controls: Vec<Rect>,
    statistics: RenderStats,
    hover: hover::Hover,
    lasso: lasso::Lasso,
    drag: drag::NodeDrag,
    /// From the first end of a measurement to the point under the pointer.
    loose_ruler: Option<Ruler>,
    /// The renderer's panic that has been reported, while it lasts.
    reported_panic: Option<String>,
}

impl Viewport {
    pub fn new(graphics: RenderState) -> Self {
        let adapter = graphics.adapter.get_info();
        let renderer = Renderer::new(&graphics.device, &graphics.queue, &adapter);
        let statistics = RenderStats {
            adapter: adapter.name,
            ..RenderStats::default()
        };
        Self {
            renderer,
            blitter: Blitter::new(graphics),
            rect: Rect::ZERO,
            controls: Vec::new(),
            statistics,
            hover: hover::Hover::default(),
            lasso: lasso::Lasso::default(),
            loose_ruler: None,
            drag: drag::NodeDrag::default(),
            reported_panic: None,
        }
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// How long to wait for a frame that only asks after work in the background.
    pub fn polling(&self, interval: Duration) -> Duration {
        if self.renderer.is_software() {
            SOFTWARE_PATIENCE * interval
        } else {
            interval
        }
    }

    pub fn statistics(&self) -> &RenderStats {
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

    /// Fills all of `ui` with the panels' colour, which they do not paint themselves.
    pub fn paint_ground(&mut self, ui: &Ui) {
        self.blitter
            .fill(ui.painter(), ui.max_rect(), theme::colours().panel);
    }

    /// Takes the rest of `ui`, and turns what the mouse does there into actions. Returns where to
    /// paint.
    pub fn interact(&mut self, ui: &mut Ui, frame: &mut FrameContext) -> Painter {
        let free = ui
            .available_rect_before_wrap()
            .round_to_pixels(ui.pixels_per_point());
        let rect = Rect::from_min_size(free.min, free.size().max(Vec2::splat(1.0)));
        if rect != self.rect {
            self.rect = rect;
            frame.emit(Action::View(ViewChange::Resize(rect.aspect_ratio().into())));
        }
        let response = ui
            .allocate_rect(rect, Sense::click_and_drag())
            .accessible_name("Scene");
        let scene = &frame.workspace.scene;
        let state = &mut frame.window.view;
        let pick = || {
            let at = response.interact_pointer_pos().or(response.hover_pos())? - rect.min;
            let pick = self.renderer.pick((at * ui.pixels_per_point()).into())?;
            // The picture may still be that of other rows, as after an undo.
            let row = scene
                .layer(pick.layer)?
                .row_drawn_as(pick.row, pick.position)?;
            Some(Pick { row, ..pick })
        };
        frame.actions.extend(match state.mode {
            Mode::Section => section::click(&response, state, scene, pick),
            _ => mouse::click(&response, state, pick),
        });
        frame.actions.extend(
            self.drag
                .follow(&response, state.mode, scene, &self.renderer),
        );
        if !self.drag.is_held() {
            frame
                .actions
                .extend(mouse::steer(&response, state.mode, scene, pick));
        }
        self.loose_ruler = state.ruler_start.map(|from| Ruler {
            from,
            to: pick().map_or(from, |pick| pick.position),
        });
        frame.actions.extend(
            self.lasso
                .follow(&response, state.mode, scene.camera)
                .into_iter()
                .map(Action::Region),
        );
        if state.mode == Mode::Clip {
            match scene.region.clip {
                Some(clip) => {
                    let dragged = clip_box::drag(ui, rect, &scene.camera, clip);
                    frame.actions.extend(
                        dragged.map(|clip| Action::Region(RegionChange::SetClip(Some(clip)))),
                    );
                }
                // The box is gone, unless this very frame asks for it.
                None if frame.actions.is_empty() => state.mode = Mode::Pick,
                None => {}
            }
        }
        self.hover.follow(&response, scene, &self.renderer);
        let toolbar = (!scene.layers.is_empty()).then(|| toolbar::show(ui.ctx(), frame, rect));
        let invitation = invitation::show(ui.ctx(), frame, rect);
        self.controls = toolbar.into_iter().chain(invitation).collect();
        ui.painter_at(rect)
    }

    pub fn paint(
        &mut self,
        painter: &Painter,
        workspace: &Workspace,
        state: &ViewState,
        highlighted: Option<u32>,
    ) {
        self.draw_scene(painter, workspace, state);
        let scene = &workspace.scene;
        let rect = self.rect;
        let active = workspace.active_layer().filter(|layer| layer.visible);
        self.statistics.legend = active
            .and_then(|layer| self.renderer.legend(layer.id()))
            .cloned();

        if let Some(clip) = scene.region.clip {
            clip_box::paint(painter, rect, &scene.camera, clip, state.mode == Mode::Clip);
        }
        drag::paint_pins(painter, rect, scene);
        overlays::paint(
            painter,
            rect,
            &self.controls,
            workspace,
            state.overlays,
            &self.renderer,
        );
        if let Some(ruler) = &self.loose_ruler {
            rulers::paint(painter, rect, &scene.camera, ruler, scene.unit());
        }
        section::paint_next_leg(painter, rect, state, scene);
        self.lasso.paint(painter, state.mode);
        self.hover.paint(painter, rect, scene, &self.renderer);
        if let Some(at) =
            highlighted.and_then(|row| project(&scene.camera, rect, active?.position(row)?))
        {
            painter.circle_stroke(at, 15.0, Stroke::new(4.0, theme::colours().deep));
            painter.circle_stroke(at, 16.0, Stroke::new(2.0, theme::colours().bright));
        }
        messages::paint(
            painter,
            rect,
            workspace,
            state,
            &self.renderer,
            &self.statistics.frame,
        );
    }

    fn draw_scene(&mut self, painter: &Painter, workspace: &Workspace, state: &ViewState) {
        let pixels_per_point = painter.pixels_per_point();
        let size = [self.rect.width(), self.rect.height()]
            .map(|side| (side * pixels_per_point).round().max(1.0) as u32);
        self.renderer.set_backdrop(if theme::colours().is_light {
            Backdrop::Light
        } else {
            Backdrop::Dark
        });
        let frame = self.renderer.render(
            &workspace.scene.draw_data_with(state.overlays.dimming),
            render::Viewport {
                size,
                pixels_per_point,
            },
        );
        if frame.needs_another {
            painter.ctx().request_repaint_after(if frame.refining {
                Duration::ZERO
            } else {
                self.polling(REFINING_INTERVAL)
            });
        }
        if frame.redrawn {
            // The panels were laid out before this picture's legend and figures were known.
            painter.ctx().request_repaint_after(REFINING_INTERVAL);
            self.statistics.frame_times.push(frame.time);
        }
        self.statistics.frame = frame;

        if let Some(view) = self.renderer.view() {
            self.blitter.paint(painter, self.rect, view);
        }
    }
}
