//! Keeps what the device holds for each layer in step with the scene, without making a frame wait.

use std::collections::HashMap;
use std::sync::Arc;

use super::chunks::SMALL_LAYER;
use super::colouring::{Colouring, Legend};
use super::edge_look::EdgeLook;
use super::edges::{EdgeRequest, Edges};
use super::gpu::{Error, Gpu};
use super::latest::{Latest, Same};
use super::lens::Lens;
use super::node_sizes::NodeSizes;
use super::prepared::{Placement, Prepared};
use super::sizing::Sizing;
use crate::scene::{Layer, LayerId, Scene};

/// Up to this many arcs, edges are remade within the frame, so they never lag behind a layout's nodes.
const FEW_ARCS: usize = 100_000;

/// A layer as it can be drawn now, which may be a little older than the scene's.
#[derive(Clone, PartialEq)]
pub struct Shown {
    pub id: LayerId,
    pub prepared: Same<Prepared>,
    pub edges: Option<Same<Edges>>,
    pub point_size: f32,
    pub is_overlay: bool,
}

impl Shown {
    /// Whether its points are drawn as rimmed discs, and not as a lit surface.
    pub fn has_discs(&self) -> bool {
        self.is_overlay || self.prepared.geometry.is_nodes()
    }

    pub fn sizing(&self, lens: &Lens) -> Sizing {
        let geometry = &self.prepared.geometry;
        match self.is_overlay {
            true => Sizing::of_marks(geometry.rows.len(), self.point_size, lens),
            false => Sizing::of(geometry, self.point_size, lens),
        }
    }
}

type Made<T> = Result<Same<T>, Error>;

#[derive(Default)]
struct Slot {
    points: Latest<(Placement, Colouring), Made<Prepared>>,
    edges: Latest<EdgeRequest, Made<Edges>>,
}

pub struct Layers {
    slots: HashMap<LayerId, Slot>,
    edge_budget: usize,
}

impl Layers {
    pub fn new(edge_budget: usize) -> Self {
        Self { slots: HashMap::new(), edge_budget }
    }

    /// The visible layers that are ready, or all of them if `wait`.
    pub fn update(&mut self, gpu: &Gpu, scene: &Scene, lens: &Lens, wait: bool) -> Vec<Shown> {
        self.slots.retain(|&id, _| scene.layer(id).is_some());
        let update = |layer: &Layer| {
            let slot = self.slots.entry(layer.id()).or_default();
            let prepared = slot.update_points(gpu, layer, lens, wait)?;
            let edges = slot.update_edges(gpu, layer, &prepared, self.edge_budget, lens, wait);
            Some(Shown {
                id: layer.id(),
                prepared,
                edges,
                point_size: layer.appearance.point_size,
                is_overlay: layer.is_overlay,
            })
        };
        scene.visible_layers().filter_map(update).collect()
    }

    pub fn are_busy(&self, scene: &Scene) -> bool {
        self.visible(scene).any(|slot| slot.points.is_busy() || slot.edges.is_busy())
    }

    /// Why a visible layer, or its edges, cannot be drawn.
    pub fn failure(&self, scene: &Scene) -> Option<Error> {
        self.visible(scene)
            .find_map(|slot| slot.points.get()?.clone().err().or_else(|| slot.edges.get()?.clone().err()))
    }

    pub fn legend(&self, layer: LayerId) -> Option<&Legend> {
        self.slots.get(&layer)?.points.get()?.as_ref().ok()?.legend.as_ref()
    }

    fn visible(&self, scene: &Scene) -> impl Iterator<Item = &Slot> {
        scene.visible_layers().filter_map(|layer| self.slots.get(&layer.id()))
    }
}

impl Slot {
    fn update_points(&mut self, gpu: &Gpu, layer: &Layer, lens: &Lens, wait: bool) -> Option<Same<Prepared>> {
        let positions = Same(layer.positions()?.clone());
        let wait = wait || positions.len() <= SMALL_LAYER;
        let placement = Placement { positions, nodes: NodeSizes::of(layer) };
        let gpu = gpu.clone();
        self.points.request(
            (placement, Colouring::of(layer, lens.camera.up)),
            wait,
            move |(placement, colouring), previous| {
                Prepared::new(&gpu, placement, colouring, previous.and_then(Result::ok).as_deref())
                    .map(Arc::new)
                    .map(Same)
            },
        );
        self.points.get()?.clone().ok()
    }

    fn update_edges(
        &mut self,
        gpu: &Gpu,
        layer: &Layer,
        prepared: &Prepared,
        budget: usize,
        lens: &Lens,
        wait: bool,
    ) -> Option<Same<Edges>> {
        let Some(graph) = layer.graph.clone().filter(|_| layer.appearance.show_edges) else {
            self.edges = Latest::default();
            return None;
        };
        let wait = wait || graph.targets().len().max(graph.node_count()) <= FEW_ARCS;
        let look = EdgeLook::of(layer, &graph, prepared);
        let request = EdgeRequest::new(Same(prepared.geometry.clone()), Same(graph), look, budget, lens);
        let gpu = gpu.clone();
        self.edges.request(request, wait, move |request, previous| {
            request.fulfil(&gpu, previous.and_then(Result::ok).as_deref()).map(Arc::new).map(Same)
        });
        self.edges.get()?.clone().ok()
    }
}
