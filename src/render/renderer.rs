//! The renderer, and what it keeps from one frame to the next.

use std::time::{Duration, Instant};

use super::gpu::Gpu;
use super::highlights::Highlights;
use super::layers::{Layers, Shown};
use super::lens::Lens;
use super::pace::{Detail, Pace};
use super::sizing::Sizing;
use super::sketch::{Passes, Sketch};
use super::targets::{Canvas, begin_pass};
use super::{Backdrop, Error, Legend, Viewport};
use crate::scene::{LayerId, Scene};

/// The most edges drawn for one layer by a software adapter, and by any other.
const SOFTWARE_EDGE_BUDGET: usize = 120_000;
const EDGE_BUDGET: usize = 2_000_000;
/// The least share of a still picture that one call draws, since each call costs the window a frame
/// too.
const LEAST_REFINED: f64 = 0.08;

/// What a call to [`Renderer::render`] did. The counts cover the visible layers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    /// False if nothing had changed; the figures are then those of the last frame drawn.
    pub redrawn: bool,
    /// Whether calling again will improve the picture, though the scene stays the same.
    pub needs_another: bool,
    /// Whether the rest of a partial picture is being drawn, which takes calls and not time.
    pub refining: bool,
    /// Whether a layer is being made ready in the background.
    pub preparing: bool,
    /// From when the layers were ready until the adapter had finished.
    pub time: Duration,
    /// Leaves out chunks that are out of view, and on a weak adapter part of the rest while the
    /// view moves.
    pub points_drawn: u64,
    pub points_total: u64,
    pub edges_drawn: u64,
    pub edges_total: u64,
}

pub struct Renderer {
    pub(super) gpu: Gpu,
    adapter: wgpu::AdapterInfo,
    passes: Passes,
    backdrop: Backdrop,
    layers: Layers,
    pace: Pace,
    pub(super) drawn: Option<Sketch>,
    /// The whole of a partial picture, until it is ready to take that one's place.
    refining: Option<Sketch>,
    /// Those in the picture; absent while it has yet to be painted over `drawn`.
    highlights: Option<Highlights>,
    frame: Frame,
    failure: Option<Error>,
}

impl Renderer {
    /// Draws with a device made from [`device_descriptor`], such as a window's.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, adapter: &wgpu::AdapterInfo) -> Self {
        let gpu = Gpu {
            device: device.clone(),
            queue: queue.clone(),
            laps: None,
        };
        let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
        Self {
            adapter: adapter.clone(),
            passes: Passes::new(&gpu),
            backdrop: Backdrop::Dark,
            layers: Layers::new(if is_software {
                SOFTWARE_EDGE_BUDGET
            } else {
                EDGE_BUDGET
            }),
            pace: Pace::new(is_software),
            gpu,
            drawn: None,
            refining: None,
            highlights: None,
            frame: Frame::default(),
            failure: None,
        }
    }

    /// Draws without a window, on the best adapter there is.
    pub fn headless() -> Result<Self, Error> {
        Self::headless_with(|_| ())
    }

    /// As [`Self::headless`], with the features or limits of a lesser adapter if `adjust` takes
    /// some away.
    pub fn headless_with(adjust: impl FnOnce(&mut wgpu::DeviceDescriptor)) -> Result<Self, Error> {
        let (gpu, adapter) = Gpu::open(adjust)?;
        Ok(Self::new(&gpu.device, &gpu.queue, &adapter))
    }

    pub fn adapter(&self) -> &str {
        &self.adapter.name
    }

    pub fn is_software(&self) -> bool {
        self.adapter.device_type == wgpu::DeviceType::Cpu
    }

    pub fn set_backdrop(&mut self, backdrop: Backdrop) {
        self.backdrop = backdrop;
    }

    /// Brings [`Self::view`] up to date with the scene, as far as that can be done at once. It
    /// costs next to nothing if the scene is as it was.
    pub fn render(&mut self, scene: &Scene, viewport: Viewport) -> Frame {
        if viewport.size.contains(&0) {
            return Frame::default();
        }
        self.failure = self
            .draw(scene, viewport, false)
            .err()
            .or_else(|| self.layers.failure(scene));
        self.frame
    }

    /// As [`Self::render`], but draws the whole scene, however long that takes.
    pub fn render_whole(&mut self, scene: &Scene, viewport: Viewport) -> Result<Frame, Error> {
        self.draw(scene, viewport, true)?;
        self.layers.failure(scene).map_or(Ok(self.frame), Err)
    }

    /// What the last frame's points, faces and pictures take on the adapter.
    pub fn device_bytes(&self) -> u64 {
        let of_layers = self
            .drawn
            .iter()
            .flat_map(|drawn| &drawn.layers)
            .flat_map(|layer| layer.prepared.buffers());
        of_layers
            .map(wgpu::Buffer::size)
            .chain(self.drawn.iter().map(|drawn| drawn.targets.bytes()))
            .sum()
    }

    /// The figures of the last frame or picture.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// Why the last call to [`Self::render`] left something out, if it did.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    /// The picture, as sRGB values in `Rgba8Unorm`. Stretch it over the viewport: on a weak adapter
    /// it is smaller while the view moves. A new size makes a new view.
    pub fn view(&self) -> Option<&wgpu::TextureView> {
        self.drawn.as_ref().map(|drawn| &drawn.targets.picture)
    }

    /// What a layer's colours mean, unless they are its own or all one.
    pub fn legend(&self, layer: LayerId) -> Option<&Legend> {
        self.layers.legend(layer)
    }

    /// The radius in points of each node of a graph layer, as it was last drawn.
    pub fn node_radii(&self, layer: LayerId) -> Option<impl Fn(u32) -> f32> {
        let Sketch { lens, layers, .. } = self.drawn.as_ref()?;
        let shown = layers
            .iter()
            .find(|shown| shown.id == layer && shown.prepared.geometry.is_nodes())?;
        let geometry = &*shown.prepared.geometry;
        let sizing = Sizing::of(geometry, shown.point_size, lens);
        let pixels = move |node| {
            Some(sizing.radius(
                geometry.node_size(node),
                lens.spread_at(geometry.position(node)?),
            ))
        };
        Some(move |node| pixels(node).unwrap_or(0.0) / lens.viewport.pixels_per_point)
    }

    fn draw(&mut self, scene: &Scene, viewport: Viewport, in_full: bool) -> Result<(), Error> {
        self.frame = Frame {
            redrawn: false,
            needs_another: false,
            preparing: false,
            ..self.frame
        };
        let lens = Lens::new(scene, viewport, self.backdrop);
        let layers = self.layers.update(&self.gpu, scene, &lens, in_full);
        let start = Instant::now();
        let unchanged = self
            .drawn
            .as_ref()
            .filter(|drawn| drawn.lens == lens && drawn.layers == layers);
        match unchanged.map(Sketch::is_partial) {
            Some(false) => {}
            _ if in_full => self.draw_layers(lens, layers, Detail::FULL)?,
            Some(true) if self.pace.is_still() => self.refine(lens, layers)?,
            Some(true) => {}
            None => {
                let detail = self.pace.while_moving(&layers);
                self.draw_layers(lens, layers, detail)?;
                self.pace.record(start.elapsed());
            }
        }
        let highlights = Highlights::of(scene);
        if self.highlights.as_ref() != Some(&highlights) {
            self.draw_highlights(highlights)?;
            self.frame.redrawn = true;
            self.frame.time = start.elapsed();
        }
        self.frame.preparing = self.layers.are_busy(scene);
        self.frame.needs_another =
            self.frame.preparing || self.drawn.as_ref().is_some_and(Sketch::is_partial);
        self.frame.refining = self.refining.is_some();
        Ok(())
    }

    fn draw_layers(&mut self, lens: Lens, layers: Vec<Shown>, detail: Detail) -> Result<(), Error> {
        self.refining = None;
        let mut sketch = Sketch::new(
            &self.gpu,
            lens,
            layers,
            detail,
            self.drawn.take().map(|drawn| drawn.targets),
        )?;
        sketch.advance(&self.gpu, &self.passes, 1.0)?;
        self.show(sketch);
        Ok(())
    }

    fn refine(&mut self, lens: Lens, layers: Vec<Shown>) -> Result<(), Error> {
        let begin = || Sketch::new(&self.gpu, lens, layers, Detail::FULL, None);
        let mut sketch = self.refining.take().map_or_else(begin, Ok)?;
        match sketch.advance(
            &self.gpu,
            &self.passes,
            self.pace.share().max(LEAST_REFINED),
        )? {
            true => self.show(sketch),
            false => self.refining = Some(sketch),
        }
        Ok(())
    }

    fn show(&mut self, sketch: Sketch) {
        sketch.count(&mut self.frame);
        (self.drawn, self.highlights) = (Some(sketch), None);
    }

    fn draw_highlights(&mut self, highlights: Highlights) -> Result<(), Error> {
        let Some(Sketch {
            drawing_lens,
            layers,
            targets,
            ..
        }) = &self.drawn
        else {
            return Ok(());
        };
        let strokes = highlights.upload(&self.gpu, layers, drawing_lens)?;
        let canvas = Canvas::new(&self.gpu, targets, drawing_lens);
        let (below, picture) = (targets.layers.texture(), targets.picture.texture());
        self.gpu.run(|encoder| {
            encoder.copy_texture_to_texture(
                below.as_image_copy(),
                picture.as_image_copy(),
                below.size(),
            );
            let mut pass = begin_pass(encoder, &targets.picture, wgpu::LoadOp::Load);
            self.passes
                .strokes
                .draw(&canvas, &mut pass, &strokes, strokes.count);
            Ok(())
        })?;
        self.highlights = Some(highlights);
        Ok(())
    }
}
