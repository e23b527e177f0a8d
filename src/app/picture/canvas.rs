//! Paints with egui over a renderer's picture, with no window.

use std::sync::Arc;

use eframe::egui::{Context, FullOutput, LayerId, Painter, Pos2, RawInput, Rect, ViewportId, vec2};
use eframe::egui_wgpu::{self, RendererOptions, ScreenDescriptor};
use egui_system_font_provider::SystemFontProvider;

use super::svg::Svg;
use crate::app::overlays::{labels, legend, plot};
use crate::app::theme;
use crate::render::figure::Figure;
use crate::render::{self, Backdrop, Renderer, Viewport};
use crate::scene::{Layer, Scene};

/// In points. A legend would hide too much of a picture with a shorter side.
const SMALLEST_WITH_LEGEND: f32 = 320.0;

pub struct Canvas {
    context: Context,
    painter: egui_wgpu::Renderer,
}

/// What a command writes over a layer's picture.
#[derive(Clone, Copy)]
pub struct Captions<'a> {
    pub scene: &'a Scene,
    /// The layer whose legend is shown.
    pub legend: Option<&'a Layer>,
    pub names: bool,
}

impl Captions<'_> {
    /// Adds them to the picture that `renderer` last drew.
    pub fn paint(self, renderer: &Renderer, viewport: Viewport) {
        let has_legend = self
            .legend
            .is_some_and(|layer| renderer.legend(layer.id()).is_some());
        let has_plot = self
            .scene
            .visible_layers()
            .any(|layer| layer.shown_plot().is_some());
        if self.names || has_legend || has_plot {
            Canvas::new(renderer).paint(renderer, viewport, |painter, view| {
                self.add(painter, view, renderer)
            });
        }
    }

    /// The scene as shapes, with them.
    pub fn svg(self, renderer: &mut Renderer, viewport: Viewport) -> Result<Svg, render::Error> {
        let figure = renderer.figure(&self.scene.draw_data(), viewport)?;
        Ok(
            Canvas::new(renderer).svg(figure, renderer, viewport, |painter, view| {
                self.add(painter, view, renderer)
            }),
        )
    }

    fn add(self, painter: &Painter, view: Rect, renderer: &Renderer) {
        let mut covered = plot::paint(painter, view, self.scene);
        let has_room = view.size().min_elem() >= SMALLEST_WITH_LEGEND;
        if let Some(layer) = self.legend.filter(|layer| layer.visible && has_room)
            && let Some(shown) = renderer.legend(layer.id())
        {
            covered.push(legend::paint(painter, view, shown, layer));
        }
        if self.names {
            painter.add(labels::shapes(
                painter, view, &covered, self.scene, renderer,
            ));
        }
    }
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
    fn lay_out(
        &self,
        renderer: &Renderer,
        viewport: Viewport,
        paint: impl Fn(&Painter, Rect),
    ) -> FullOutput {
        let (device, _) = renderer.device();
        let is_light = renderer.backdrop() == Backdrop::Light;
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

        self.context.run_ui(input, |ui| {
            let painter = ui.ctx().layer_painter(LayerId::background());
            theme::with(is_light, || paint(&painter, rect));
        })
    }

    /// A figure, with what `paint` adds.
    pub fn svg(
        self,
        figure: Figure,
        renderer: &Renderer,
        viewport: Viewport,
        paint: impl Fn(&Painter, Rect),
    ) -> Svg {
        let mut output = self.lay_out(renderer, viewport, paint);
        output.textures_delta.clear();
        Svg {
            figure,
            overlays: output.shapes.into_iter().map(|it| it.shape).collect(),
            backdrop: renderer.backdrop(),
            pixels: viewport.size,
        }
    }

    /// Has `paint` add to the picture that `renderer` last drew.
    pub fn paint(
        &mut self,
        renderer: &Renderer,
        viewport: Viewport,
        paint: impl Fn(&Painter, Rect),
    ) {
        let Some(picture) = renderer.view() else {
            return;
        };
        let mut output = self.lay_out(renderer, viewport, paint);
        let Self { context, painter } = self;
        let (device, queue) = renderer.device();
        let Viewport {
            size,
            pixels_per_point,
        } = viewport;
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
