//! Draws a workspace as the window does, with its legend and labels, but into memory.
//!
//! It has a device of its own, so that the window's frames never queue behind a large picture.

use std::io::Write;

use eframe::egui::vec2;

use super::Shot;
use super::canvas::Canvas;
use crate::app::overlays::{self, Overlays};
use crate::render::{self, Backdrop, Picture, Renderer, Viewport};
use crate::scene::{JobError, Workspace};

/// Smaller than this, the legend could not be read.
const SMALLEST_SCALE: f32 = 0.75;

pub struct OffscreenRenderer {
    pub workspace: Workspace,
    viewport: Viewport,
    overlays: Overlays,
    renderer: Renderer,
    canvas: Canvas,
}

impl OffscreenRenderer {
    pub fn new(shot: &Shot, mut workspace: Workspace) -> Result<Self, JobError> {
        let (device, queue) = pollster::block_on(
            shot.adapter
                .request_device(&render::device_descriptor(&shot.adapter)),
        )?;
        let mut renderer = Renderer::new(&device, &queue, &shot.adapter.get_info());
        renderer.set_backdrop(if shot.is_light {
            Backdrop::Light
        } else {
            Backdrop::Dark
        });

        // All that the window shows is in the picture. If their shapes differ, the picture shows
        // more.
        let scales = vec2(shot.size[0] as f32, shot.size[1] as f32) / shot.view;
        let field = &mut workspace.scene.camera.field_of_view;
        *field = 2.0 * ((*field / 2.0).tan() * f64::from(scales.y / scales.min_elem())).atan();
        let viewport = Viewport {
            size: shot.size,
            pixels_per_point: scales.min_elem().max(SMALLEST_SCALE),
        };
        Ok(Self {
            workspace,
            viewport,
            overlays: shot.overlays,
            canvas: Canvas::new(&renderer),
            renderer,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.viewport.size
    }

    pub fn write_svg(mut self, out: impl Write) -> Result<(), JobError> {
        let workspace = &self.workspace;
        let data = workspace.scene.draw_data_with(self.overlays.dimming);
        let figure = self.renderer.figure(&data, self.viewport)?;
        let svg = self
            .canvas
            .svg(figure, &self.renderer, self.viewport, |painter, view| {
                overlays::paint(painter, view, &[], workspace, self.overlays, &self.renderer)
            });
        Ok(svg.write(&workspace.scene, out)?)
    }

    /// With every point drawn.
    pub fn picture(&mut self) -> Result<Picture, JobError> {
        let data = self.workspace.scene.draw_data_with(self.overlays.dimming);
        // A picture that was not drawn again still has its overlays.
        if self.renderer.render_whole(&data, self.viewport)?.redrawn {
            let (workspace, renderer) = (&self.workspace, &self.renderer);
            self.canvas.paint(renderer, self.viewport, |painter, view| {
                overlays::paint(painter, view, &[], workspace, self.overlays, renderer)
            });
        }
        Ok(self.renderer.picture(&data, self.viewport)?)
    }
}
