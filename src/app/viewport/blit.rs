//! Paints the large areas: the renderer's picture, and the colour behind the panels.
//!
//! A software adapter runs every branch of egui's shader at every pixel, which would be most of a
//! frame's time.

use eframe::egui::{Color32, PaintCallbackInfo, Painter, Rect};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState};
use wgpu::util::{DeviceExt, TextureDataOrder};

pub struct Blitter {
    graphics: RenderState,
    pipeline: wgpu::RenderPipeline,
    sampler: wgpu::Sampler,
    /// The last colour, as a texture of one pixel.
    swatch: Option<(Color32, wgpu::TextureView)>,
}

struct Blit(wgpu::RenderPipeline, wgpu::BindGroup);

impl Blitter {
    pub fn new(graphics: RenderState) -> Self {
        let (device, format) = (&graphics.device, graphics.target_format);
        let module =
            &device.create_shader_module(wgpu::include_wgsl!("../../../shaders/blit.wgsl"));
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("blit"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("cover"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(if format.is_srgb() { "decode" } else { "copy" }),
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self {
            graphics,
            pipeline,
            sampler,
            swatch: None,
        }
    }

    pub fn paint(&self, painter: &Painter, rect: Rect, picture: &wgpu::TextureView) {
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let group = self
            .graphics
            .device
            .create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("blit"),
                layout: &self.pipeline.get_bind_group_layout(0),
                entries: &[
                    entry(0, wgpu::BindingResource::TextureView(picture)),
                    entry(1, wgpu::BindingResource::Sampler(&self.sampler)),
                ],
            });
        painter.add(Callback::new_paint_callback(
            rect,
            Blit(self.pipeline.clone(), group),
        ));
    }

    pub fn fill(&mut self, painter: &Painter, rect: Rect, colour: Color32) {
        let known = self.swatch.take().filter(|(known, _)| *known == colour);
        let swatch = known.map_or_else(|| self.swatch_of(colour), |(_, swatch)| swatch);
        self.paint(painter, rect, &swatch);
        self.swatch = Some((colour, swatch));
    }

    fn swatch_of(&self, colour: Color32) -> wgpu::TextureView {
        let pixel = wgpu::TextureDescriptor {
            label: Some("swatch"),
            size: wgpu::Extent3d::default(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let RenderState { device, queue, .. } = &self.graphics;
        let texture = device.create_texture_with_data(
            queue,
            &pixel,
            TextureDataOrder::default(),
            &colour.to_array(),
        );
        texture.create_view(&Default::default())
    }
}

impl CallbackTrait for Blit {
    fn paint(
        &self,
        _: PaintCallbackInfo,
        pass: &mut wgpu::RenderPass<'static>,
        _: &CallbackResources,
    ) {
        pass.set_pipeline(&self.0);
        pass.set_bind_group(0, &self.1, &[]);
        pass.draw(0..3, 0..1);
    }
}
