//! The renderer, and what it keeps from one frame to the next.

pub mod figure;
mod frame_budget;
mod parts;
mod pick;
mod picture;
mod progressive_frame;
mod timings;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use pick::Pick;
pub use picture::Picture;

use self::frame_budget::FrameBudget;
use self::progressive_frame::ProgressiveFrame;
use super::LayerId;
use super::draw_data::DrawData;
use super::gpu::Gpu;
use super::highlights::{self, Highlights, Uploaded};
use super::passes::{PassContext, Passes, begin_pass};
use super::prepare::draw_list::Detail;
use super::prepare::layers::{Layers, PreparedLayer};
use super::prepare::sizing::Sizing;
use super::view_projection::ViewProjection;
use super::{Backdrop, Error, Legend, Viewport};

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
    /// Whether calling again will improve the picture, though the draw data stays the same.
    pub needs_another: bool,
    /// Whether the rest of a partial picture is being drawn. Each call draws some more of it.
    pub refining: bool,
    /// Whether a layer is being made ready in the background.
    pub preparing: bool,
    /// Whether a sample stands in for a layer that is not ready.
    pub has_overview: bool,
    /// From when the layers were ready until the adapter had finished.
    pub time: Duration,
    /// Leaves out chunks that are out of view, and on a weak adapter part of the rest while the
    /// view moves.
    pub points_drawn: u64,
    pub points_total: u64,
    pub edges_drawn: u64,
    pub edges_total: u64,
    /// Whether a graph has more edges than can be drawn. Filters hide edges too.
    pub exceeds_edge_budget: bool,
}

/// Draws [`DrawData`] into a texture, and keeps on the GPU what the next frame can use again.
pub struct Renderer {
    gpu: Gpu,
    adapter: wgpu::AdapterInfo,
    passes: Passes,
    backdrop: Backdrop,
    layers: Layers,
    budget: FrameBudget,
    drawn: Option<ProgressiveFrame>,
    /// The full-detail picture that will replace a partial `drawn`, while it is being drawn.
    refining: Option<ProgressiveFrame>,
    /// Those in the picture. `None` until they have been drawn over `drawn`.
    highlights: Option<Arc<dyn Highlights>>,
    frame: Frame,
    failure: Option<Error>,
}

impl Renderer {
    /// Draws with a device made from [`device_descriptor`](super::device_descriptor), such as a window's.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, adapter: &wgpu::AdapterInfo) -> Self {
        log::info!(
            "drawing with {} ({:?}, {:?})",
            adapter.name,
            adapter.device_type,
            adapter.backend
        );
        let gpu = Gpu::new(device.clone(), queue.clone());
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
            budget: FrameBudget::new(is_software),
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

    /// For painting over [`Self::view`].
    pub(crate) fn device(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.gpu.device, &self.gpu.queue)
    }

    pub fn backdrop(&self) -> Backdrop {
        self.backdrop
    }

    pub fn set_backdrop(&mut self, backdrop: Backdrop) {
        self.backdrop = backdrop;
    }

    /// Brings [`Self::view`] up to date with the draw data, as far as that can be done at once. It
    /// costs next to nothing if nothing has changed.
    pub fn render(&mut self, data: &DrawData, viewport: Viewport) -> Frame {
        if viewport.size.contains(&0) {
            return Frame::default();
        }
        self.failure = self
            .draw(data, viewport, false)
            .err()
            .or_else(|| self.layers.failure(data));
        self.frame
    }

    /// As [`Self::render`], but draws everything, however long that takes.
    pub fn render_whole(&mut self, data: &DrawData, viewport: Viewport) -> Result<Frame, Error> {
        self.draw(data, viewport, true)?;
        self.layers.failure(data).map_or(Ok(self.frame), Err)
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
    pub fn node_radii(&self, id: LayerId) -> Option<impl Fn(u32) -> f32> {
        let ProgressiveFrame {
            projection, layers, ..
        } = self.drawn.as_ref()?;
        let layer = layers
            .iter()
            .find(|layer| layer.id == id && layer.prepared.geometry.is_nodes())?;
        let geometry = &*layer.prepared.geometry;
        let sizing = Sizing::of(geometry, layer.point_size, projection);
        let pixels = move |node| {
            Some(sizing.radius(
                geometry.node_size(node),
                projection.spread_at(geometry.position(node)?),
            ))
        };
        Some(move |node| pixels(node).unwrap_or(0.0) / projection.viewport.pixels_per_point)
    }

    fn draw(&mut self, data: &DrawData, viewport: Viewport, in_full: bool) -> Result<(), Error> {
        self.frame = Frame {
            redrawn: false,
            needs_another: false,
            preparing: false,
            ..self.frame
        };
        let projection = ViewProjection::new(data.camera, viewport, self.backdrop, data.clip);
        let layers = self.layers.update(&self.gpu, data, &projection, in_full);
        let start = Instant::now();
        let unchanged = self
            .drawn
            .as_ref()
            .filter(|drawn| drawn.projection == projection && drawn.layers == layers);
        match unchanged.map(ProgressiveFrame::is_partial) {
            Some(false) => self.refining = None,
            _ if in_full => self.draw_layers(projection, layers, Detail::FULL)?,
            Some(true) if self.budget.is_still() => self.refine(projection, layers)?,
            Some(true) => {}
            None if self.is_filling_in(&projection, &layers) => {
                self.refining.take_if(|refining| refining.layers != layers);
                self.refine(projection, layers)?;
            }
            None => {
                let detail = self.budget.while_moving(&layers);
                self.draw_layers(projection, layers, detail)?;
                self.budget.record(start.elapsed());
            }
        }
        let are_current = self
            .highlights
            .as_ref()
            .is_some_and(|drawn| drawn.is_same_as(data.highlights.as_ref()));
        if !are_current {
            self.draw_highlights(&data.highlights)?;
            self.frame.redrawn = true;
            self.frame.time = start.elapsed();
        }
        self.frame.preparing = self.layers.are_busy(data);
        self.frame.needs_another = self.frame.preparing
            || self.refining.is_some()
            || self
                .drawn
                .as_ref()
                .is_some_and(ProgressiveFrame::is_partial);
        self.frame.refining = self.refining.is_some();
        Ok(())
    }

    /// Whether a still view gets other rows of a streamed layer. The picture then stays until the new
    /// one is whole, where a coarse one in between would flicker.
    fn is_filling_in(&self, projection: &ViewProjection, layers: &[PreparedLayer]) -> bool {
        let latest = self.refining.as_ref().or(self.drawn.as_ref());
        let has_other_rows = |(old, new): (&PreparedLayer, &PreparedLayer)| {
            let [old, new] = [old, new].map(|layer| &layer.prepared.geometry.source);
            new.is_streamed && old != new
        };
        latest.is_some_and(|latest| {
            let is_new = latest.layers.iter().zip(layers).any(has_other_rows);
            self.budget.is_still()
                && latest.projection == *projection
                && (is_new || latest.layers == layers)
        })
    }

    fn draw_layers(
        &mut self,
        projection: ViewProjection,
        layers: Vec<PreparedLayer>,
        detail: Detail,
    ) -> Result<(), Error> {
        self.refining = None;
        let mut progressive = ProgressiveFrame::new(
            &self.gpu,
            projection,
            layers,
            detail,
            self.drawn.take().map(|drawn| drawn.targets),
        )?;
        progressive.advance(&self.gpu, &self.passes, 1.0)?;
        self.show(progressive);
        Ok(())
    }

    fn refine(
        &mut self,
        projection: ViewProjection,
        layers: Vec<PreparedLayer>,
    ) -> Result<(), Error> {
        let mut progressive = match self.refining.take() {
            Some(progressive) => progressive,
            None => ProgressiveFrame::new(&self.gpu, projection, layers, Detail::FULL, None)?,
        };
        let share = self.budget.share().max(LEAST_REFINED);
        if progressive.advance(&self.gpu, &self.passes, share)? {
            self.show(progressive);
        } else {
            self.refining = Some(progressive);
        }
        Ok(())
    }

    fn show(&mut self, progressive: ProgressiveFrame) {
        progressive.count(&mut self.frame);
        self.drawn = Some(progressive);
        self.highlights = None;
    }

    fn draw_highlights(&mut self, highlights: &Arc<dyn Highlights>) -> Result<(), Error> {
        let Some(ProgressiveFrame {
            drawing_projection,
            layers,
            targets,
            ..
        }) = &self.drawn
        else {
            return Ok(());
        };
        let Uploaded { strokes, focus } =
            highlights::upload(&self.gpu, highlights.as_ref(), layers, drawing_projection)?;
        let context = PassContext::new(&self.gpu, targets, drawing_projection);
        let below = targets.layers.texture();
        let picture = targets.picture.texture();
        self.gpu.run("highlights", |encoder| {
            if focus.is_none() {
                encoder.copy_texture_to_texture(
                    below.as_image_copy(),
                    picture.as_image_copy(),
                    below.size(),
                );
            }
            let mut pass = begin_pass(encoder, "highlights", &targets.picture, wgpu::LoadOp::Load);
            if let Some((strength, spotlights)) = &focus {
                self.passes
                    .dimming
                    .draw(&context, &mut pass, *strength, spotlights);
            }
            self.passes
                .strokes
                .draw(&context, &mut pass, &strokes, strokes.count);
            Ok(())
        })?;
        self.highlights = Some(highlights.clone());
        Ok(())
    }
}
