//! Paints with egui over a renderer's picture, with no window.

use std::sync::Arc;

use eframe::egui::{Context, LayerId, Painter, Pos2, RawInput, Rect, ViewportId, vec2};
use eframe::egui_wgpu::{self, RendererOptions, ScreenDescriptor};
use egui_system_font_provider::SystemFontProvider;

use crate::app::overlays::legend;
use crate::app::theme;
use crate::render::{Backdrop, Renderer, Viewport};
use crate::scene::Layer;

/// In points. A legend would hide too much of a picture with a shorter side.
const SMALLEST_WITH_LEGEND: f32 = 320.0;

pub struct Canvas {
    context: Context,
    painter: egui_wgpu::Renderer,
}

/// Adds a layer's legend to the picture that `renderer` last drew.
pub fn paint_legend(renderer: &Renderer, viewport: Viewport, layer: &Layer) {
    let Some(shown) = renderer.legend(layer.id()).filter(|_| layer.visible) else {
        return;
    };
    Canvas::new(renderer).paint(renderer, viewport, |painter, view| {
        if view.size().min_elem() >= SMALLEST_WITH_LEGEND {
            legend::paint(painter, view, shown, layer);
        }
    });
}

impl Canvas {
    pub fn new(renderer: &Renderer) -> Self {
        let (device, _) = renderer.device();
        let context = Context::default();
        theme::install(&context);
        context.add_font_provider(Arc::new(SystemFontProvider::new()));
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let painter = egui_wgpu::Renderer::new(device, format, RendererOptions::default());
        Self { context, painter }
    }

    /// `paint` gets the picture's rectangle, and the theme that suits its backdrop.
    pub fn paint(
        &mut self,
        renderer: &Renderer,
        viewport: Viewport,
        paint: impl Fn(&Painter, Rect),
    ) {
        let Self { context, painter } = self;
        let (device, queue) = renderer.device();
        let is_light = renderer.backdrop() == Backdrop::Light;
        let Some(picture) = renderer.view() else {
            return;
        };
        let Viewport {
            size,
            pixels_per_point,
        } = viewport;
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
            theme::with(is_light, || paint(&painter, rect));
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
