//! Draws a workspace as the window does, with its legend and labels, but into memory.
//!
//! It has a device of its own, so that the window's frames never queue behind a large picture.

use std::sync::Arc;

use eframe::egui::{Context, LayerId, Pos2, RawInput, Rect, ViewportId, vec2};
use eframe::egui_wgpu::{self, RendererOptions, ScreenDescriptor};
use egui_system_font_provider::SystemFontProvider;

use super::Shot;
use crate::app::overlays::{self, Overlays};
use crate::app::theme;
use crate::render::{self, Backdrop, Picture, Renderer, Viewport};
use crate::scene::{JobError, Workspace};

/// Smaller than this, the legend could not be read.
const SMALLEST_SCALE: f32 = 0.75;

pub struct OffscreenRenderer {
    pub workspace: Workspace,
    viewport: Viewport,
    overlays: Overlays,
    is_light: bool,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    context: Context,
    painter: egui_wgpu::Renderer,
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
        let context = Context::default();
        theme::install(&context);
        context.add_font_provider(Arc::new(SystemFontProvider::new()));
        let painter = egui_wgpu::Renderer::new(
            &device,
            wgpu::TextureFormat::Rgba8Unorm,
            RendererOptions::default(),
        );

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
            is_light: shot.is_light,
            device,
            queue,
            renderer,
            context,
            painter,
        })
    }

    pub fn size(&self) -> [u32; 2] {
        self.viewport.size
    }

    /// With every point drawn.
    pub fn picture(&mut self) -> Result<Picture, JobError> {
        let data = self.workspace.scene.draw_data();
        // A picture that was not drawn again still has its overlays.
        if self.renderer.render_whole(&data, self.viewport)?.redrawn {
            self.draw_overlays();
        }
        Ok(self.renderer.picture(&data, self.viewport)?)
    }

    fn draw_overlays(&mut self) {
        let Self {
            workspace,
            overlays,
            device,
            queue,
            renderer,
            context,
            painter,
            ..
        } = self;
        let Some(picture) = renderer.view() else {
            return;
        };
        let Viewport {
            size,
            pixels_per_point,
        } = self.viewport;
        let rect = Rect::from_min_size(
            Pos2::ZERO,
            vec2(size[0] as f32, size[1] as f32) / pixels_per_point,
        );
        let max_texture_side = Some(device.limits().max_texture_dimension_2d as usize);
        let mut input = RawInput {
            screen_rect: Some(rect),
            max_texture_side,
            ..RawInput::default()
        };
        input
            .viewports
            .entry(ViewportId::ROOT)
            .or_default()
            .native_pixels_per_point = Some(pixels_per_point);

        let mut output = context.run_ui(input, |ui| {
            let painter = ui.ctx().layer_painter(LayerId::background());
            theme::with(self.is_light, || {
                overlays::paint(&painter, rect, None, workspace, *overlays, renderer)
            });
        });
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas.iter() {
                painter.update_texture(device, queue, id, delta);
            }
        }
        output.textures_delta.clear();
        let meshes = context.tessellate(output.shapes, pixels_per_point);
        let screen = ScreenDescriptor {
            size_in_pixels: size,
            pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor {
            label: Some("overlays"),
        });
        painter.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        let ops = wgpu::Operations {
            load: wgpu::LoadOp::Load,
            store: wgpu::StoreOp::Store,
        };
        let target = wgpu::RenderPassColorAttachment {
            view: picture,
            depth_slice: None,
            resolve_target: None,
            ops,
        };
        let pass = wgpu::RenderPassDescriptor {
            label: Some("overlays"),
            color_attachments: &[Some(target)],
            ..Default::default()
        };
        painter.render(
            &mut encoder.begin_render_pass(&pass).forget_lifetime(),
            &meshes,
            &screen,
        );
        queue.submit([encoder.finish()]);
    }
}
