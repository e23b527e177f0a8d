//! Draws a [`Scene`] with wgpu, with or without a window, and tells what is under a pixel.
//!
//! A frame has two parts, and each is drawn again only if what it shows has changed. The first is the layers:
//! points are rasterised into a visibility buffer, coloured and lit, and edges and nodes go over them. The second is
//! the highlights, on a copy of the first. Sorting, colouring and choosing edges run on other threads.

mod chunks;
mod colouring;
mod density;
mod edge_look;
mod edges;
mod gpu;
mod highlights;
mod latest;
mod layers;
mod lens;
mod node_sizes;
mod pace;
mod palette;
mod pick;
mod picture;
mod plan;
mod points;
mod prepared;
mod shaders;
mod sizing;
mod strokes;
mod targets;

use std::time::{Duration, Instant};

pub use colouring::Legend;
pub use gpu::{Error, device_descriptor};
pub use highlights::FEW_WALKS;
pub use lens::Viewport;
pub use palette::{
    CONTRAST_COLOURS, DROPPED_COLOUR, FEATURE_COLOUR, GRADIENT_COLOUR, NEIGHBOUR_COLOUR, OVERLAP_COLOUR,
    SELECTION_COLOUR, ramp, turn_colour, walk_colour,
};
pub use pick::Pick;
pub use picture::Picture;

use self::density::DensityPasses;
use self::gpu::Gpu;
use self::highlights::Highlights;
use self::layers::{Layers, Shown};
use self::lens::Lens;
use self::pace::{Detail, Pace};
use self::plan::Plan;
use self::points::PointPasses;
use self::sizing::Sizing;
use self::strokes::StrokePass;
use self::targets::{Canvas, Targets, begin_pass};
use crate::scene::{LayerId, Scene};

/// The most edges drawn for one layer by a software adapter, and by any other.
const SOFTWARE_EDGE_BUDGET: usize = 120_000;
const EDGE_BUDGET: usize = 2_000_000;

/// What a call to [`Renderer::render`] did. The counts cover the visible layers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frame {
    /// False if nothing had changed; the figures are then those of the last frame drawn.
    pub redrawn: bool,
    /// Whether calling again will improve the picture, though the scene stays the same.
    pub needs_another: bool,
    /// Whether a layer is being made ready in the background.
    pub preparing: bool,
    /// From the call until the adapter had finished.
    pub time: Duration,
    /// Leaves out chunks that are out of view, and on a weak adapter part of the rest while the view moves.
    pub points_drawn: u64,
    pub points_total: u64,
    pub edges_drawn: u64,
    pub edges_total: u64,
}

pub struct Renderer {
    gpu: Gpu,
    points: PointPasses,
    strokes: StrokePass,
    density: DensityPasses,
    layers: Layers,
    pace: Pace,
    drawn: Option<Drawn>,
    /// Those in the picture; absent while it has yet to be painted over `drawn`.
    highlights: Option<Highlights>,
    frame: Frame,
    failure: Option<Error>,
}

/// The layers as they were last drawn.
struct Drawn {
    lens: Lens,
    /// The same, or one of half the resolution.
    drawing_lens: Lens,
    layers: Vec<Shown>,
    plan: Plan,
    targets: Targets,
    is_partial: bool,
}

impl Renderer {
    /// Draws with a device made from [`device_descriptor`], such as a window's.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, adapter: &wgpu::AdapterInfo) -> Self {
        let gpu = Gpu { device: device.clone(), queue: queue.clone() };
        let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
        Self {
            points: PointPasses::new(&gpu),
            strokes: StrokePass::new(&gpu),
            density: DensityPasses::new(&gpu),
            layers: Layers::new(if is_software { SOFTWARE_EDGE_BUDGET } else { EDGE_BUDGET }),
            pace: Pace::new(is_software),
            gpu,
            drawn: None,
            highlights: None,
            frame: Frame::default(),
            failure: None,
        }
    }

    /// Draws with a device of its own, on the best adapter there is.
    pub fn headless() -> Result<Self, Error> {
        Self::headless_with(|_| ())
    }

    /// As [`Self::headless`], with the features or limits of a lesser adapter if `adjust` takes some away.
    pub fn headless_with(adjust: impl FnOnce(&mut wgpu::DeviceDescriptor)) -> Result<Self, Error> {
        let (gpu, adapter) = Gpu::open(adjust)?;
        Ok(Self::new(&gpu.device, &gpu.queue, &adapter))
    }

    /// Brings [`Self::view`] up to date with the scene, as far as that can be done at once. It costs next to
    /// nothing if the scene is as it was.
    pub fn render(&mut self, scene: &Scene, viewport: Viewport) -> Frame {
        if viewport.size.contains(&0) {
            return Frame::default();
        }
        self.failure = self.draw(scene, viewport, false).err().or_else(|| self.layers.failure(scene));
        self.frame
    }

    /// The figures of the last frame or picture.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// Why the last call to [`Self::render`] left something out, if it did.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    /// The picture, as sRGB values in `Rgba8Unorm`. Stretch it over the viewport: on a weak adapter it is
    /// smaller while the view moves. A new size makes a new view.
    pub fn view(&self) -> Option<&wgpu::TextureView> {
        self.drawn.as_ref().map(|drawn| &drawn.targets.picture)
    }

    /// What a layer's colours mean, unless they are its own or all one.
    pub fn legend(&self, layer: LayerId) -> Option<&Legend> {
        self.layers.legend(layer)
    }

    /// The radius in points of each node of a graph layer, as it was last drawn.
    pub fn node_radii(&self, layer: LayerId) -> Option<impl Fn(u32) -> f32> {
        let Drawn { lens, layers, .. } = self.drawn.as_ref()?;
        let shown = layers.iter().find(|shown| shown.id == layer && shown.prepared.geometry.is_nodes())?;
        let geometry = &*shown.prepared.geometry;
        let sizing = Sizing::of(geometry, shown.point_size, lens);
        let pixels =
            move |node| Some(sizing.radius(geometry.node_size(node), lens.view_of(geometry.position(node)?).z));
        Some(move |node| pixels(node).unwrap_or(0.0) / lens.viewport.pixels_per_point)
    }

    fn draw(&mut self, scene: &Scene, viewport: Viewport, in_full: bool) -> Result<(), Error> {
        let start = Instant::now();
        self.frame = Frame { redrawn: false, needs_another: false, preparing: false, ..self.frame };
        let lens = Lens::new(scene.camera, viewport);
        let layers = self.layers.update(&self.gpu, scene, &lens, in_full);
        let unchanged = self.drawn.as_ref().filter(|drawn| drawn.lens == lens && drawn.layers == layers);
        match unchanged.map(|drawn| drawn.is_partial) {
            Some(false) => {}
            _ if in_full => self.draw_layers(lens, layers, Detail::FULL)?,
            Some(true) if self.pace.is_still() => self.draw_layers(lens, layers, Detail::FULL)?,
            Some(true) => {}
            None => {
                let (detail, started) = (self.pace.while_moving(&layers), Instant::now());
                self.draw_layers(lens, layers, detail)?;
                self.pace.record(started.elapsed());
            }
        }
        let highlights = Highlights::of(scene);
        if self.highlights.as_ref() != Some(&highlights) {
            self.draw_highlights(highlights)?;
            self.frame.redrawn = true;
            self.frame.time = start.elapsed();
        }
        self.frame.preparing = self.layers.are_busy(scene);
        self.frame.needs_another = self.frame.preparing || self.drawn.as_ref().is_some_and(|drawn| drawn.is_partial);
        Ok(())
    }

    fn draw_layers(&mut self, lens: Lens, layers: Vec<Shown>, detail: Detail) -> Result<(), Error> {
        let (drawing_lens, share) = (if detail.is_coarse { lens.halved() } else { lens }, detail.share);
        let size = drawing_lens.viewport.size;
        let kept = self.drawn.take().map(|drawn| drawn.targets).filter(|targets| targets.size == size);
        let targets = kept.map_or_else(|| Targets::new(&self.gpu, size), Ok)?;

        let plan = Plan::new(&layers, &drawing_lens, share);
        let edges = || layers.iter().filter_map(|layer| layer.edges.as_deref());
        let canvas = Canvas::new(&self.gpu, &targets, &drawing_lens);
        self.gpu.run(|encoder| {
            self.points.draw(&canvas, encoder, &plan, |encoder| {
                let clouds = layers.iter().filter(|layer| !layer.prepared.geometry.is_nodes());
                for edges in clouds.filter_map(|layer| layer.edges.as_deref()) {
                    let mut pass = begin_pass(encoder, &targets.layers, wgpu::LoadOp::Load);
                    self.strokes.draw(&canvas, &mut pass, &edges.strokes, edges.count_for(share));
                }
                self.density.draw(&canvas, encoder, &layers, share);
            })
        })?;
        self.frame.points_drawn = plan.point_count();
        self.frame.points_total = layers.iter().map(|layer| layer.prepared.geometry.rows.len() as u64).sum();
        self.frame.edges_drawn = edges().map(|edges| edges.count_for(share) as u64).sum();
        self.frame.edges_total = edges().map(|edges| edges.census.edge_count as u64).sum();
        let lacks_edges = edges().any(|edges| edges.count_for(share) < edges.strokes.count);
        let is_partial = detail.is_coarse || plan.is_partial || lacks_edges;
        self.drawn = Some(Drawn { lens, drawing_lens, layers, plan, targets, is_partial });
        self.highlights = None;
        Ok(())
    }

    fn draw_highlights(&mut self, highlights: Highlights) -> Result<(), Error> {
        let Some(Drawn { drawing_lens, layers, targets, .. }) = &self.drawn else { return Ok(()) };
        let strokes = highlights.upload(&self.gpu, layers, drawing_lens)?;
        let canvas = Canvas::new(&self.gpu, targets, drawing_lens);
        let (below, picture) = (targets.layers.texture(), targets.picture.texture());
        self.gpu.run(|encoder| {
            encoder.copy_texture_to_texture(below.as_image_copy(), picture.as_image_copy(), below.size());
            let mut pass = begin_pass(encoder, &targets.picture, wgpu::LoadOp::Load);
            self.strokes.draw(&canvas, &mut pass, &strokes, strokes.count);
            Ok(())
        })?;
        self.highlights = Some(highlights);
        Ok(())
    }
}
