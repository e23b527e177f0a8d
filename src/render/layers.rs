//! Keeps what the device holds for each layer in step with the scene, without making a frame wait.

use std::collections::HashMap;
use std::sync::Arc;

use super::chunks::SMALL_LAYER;
use super::edge_look::EdgeLook;
use super::edges::{EdgeRequest, Edges};
use super::gpu::{Error, Gpu};
use super::latest::{Latest, Same};
use super::lens::Lens;
use super::node_sizes::NodeSizes;
use super::palette::{SELECTED_COLOUR, with_alpha};
use super::prepared::{Geometry, Placement, Prepared};
use super::shaders::Tint;
use super::shades::Shading;
use super::sizing::Sizing;
use super::tint::{Legend, steps_of};
use crate::data::faces_of;
use crate::scene::region::{RowSet, VisibilityFilter};
use crate::scene::{ColourMap, Layer, LayerId, Scene};

/// Up to this many arcs, edges are remade within the frame, so they never lag behind a layout's
/// nodes.
const FEW_ARCS: usize = 100_000;
/// Chosen points keep a trace of their own colours.
const MARK_STRENGTH: f32 = 0.8;

/// A layer as it can be drawn now, which may be a little older than the scene's.
#[derive(Clone, PartialEq)]
pub struct Shown {
    pub id: LayerId,
    pub prepared: Same<Prepared>,
    pub edges: Option<Same<Edges>>,
    pub tint: Tint,
    pub ramp: wgpu::Buffer,
    pub marks: Option<Same<Marks>>,
    pub has_faces: bool,
    pub point_size: f32,
    pub is_overlay: bool,
}

/// The chosen points of one geometry.
pub struct Marks {
    geometry: Same<Geometry>,
    pub pages: Vec<wgpu::Buffer>,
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

#[derive(Default)]
struct Slot {
    points: Latest<(Placement, Shading), Same<Prepared>>,
    edges: Latest<EdgeRequest, Same<Edges>>,
    marks: Latest<(Same<Geometry>, Same<RowSet>), Same<Marks>>,
    ramp: Latest<ColourMap, wgpu::Buffer>,
    /// These wait for the shades that they belong to.
    tint: Tint,
    legend: Option<Legend>,
}

pub struct Layers {
    slots: HashMap<LayerId, Slot>,
    edge_budget: usize,
}

impl Layers {
    pub fn new(edge_budget: usize) -> Self {
        Self {
            slots: HashMap::new(),
            edge_budget,
        }
    }

    /// The visible layers that are ready, or all of them if `wait`.
    pub fn update(&mut self, gpu: &Gpu, scene: &Scene, lens: &Lens, wait: bool) -> Vec<Shown> {
        self.slots.retain(|&id, _| scene.layer(id).is_some());
        let update = |layer: &Layer| {
            let slot = self.slots.entry(layer.id()).or_default();
            let prepared = slot.update_points(gpu, layer, lens, wait)?;
            let edges = slot.update_edges(gpu, scene, layer, self.edge_budget, lens, wait);
            let marks =
                slot.update_marks(gpu, scene.region.selected_in(layer.id()), &prepared, wait);
            let mark = with_alpha(
                SELECTED_COLOUR,
                if marks.is_some() { MARK_STRENGTH } else { 0.0 },
            );
            Some(Shown {
                id: layer.id(),
                has_faces: layer.appearance.show_faces && prepared.geometry.triangles.count > 0,
                tint: Tint { mark, ..slot.tint },
                ramp: slot.ramp.get()?.clone(),
                prepared,
                edges,
                marks,
                point_size: layer.appearance.point_size,
                is_overlay: layer.is_overlay,
            })
        };
        scene.visible_layers().filter_map(update).collect()
    }

    pub fn are_busy(&self, scene: &Scene) -> bool {
        self.visible(scene)
            .any(|slot| slot.points.is_busy() || slot.edges.is_busy() || slot.marks.is_busy())
    }

    /// Why a visible layer, or its edges, cannot be drawn.
    pub fn failure(&self, scene: &Scene) -> Option<Error> {
        let of_slot = |slot: &Slot| {
            [
                slot.points.failure(),
                slot.edges.failure(),
                slot.marks.failure(),
                slot.ramp.failure(),
            ]
            .into_iter()
            .flatten()
            .next()
        };
        self.visible(scene).find_map(of_slot)
    }

    pub fn legend(&self, layer: LayerId) -> Option<&Legend> {
        self.slots.get(&layer)?.legend.as_ref()
    }

    fn visible(&self, scene: &Scene) -> impl Iterator<Item = &Slot> {
        scene
            .visible_layers()
            .filter_map(|layer| self.slots.get(&layer.id()))
    }
}

impl Slot {
    fn update_points(
        &mut self,
        gpu: &Gpu,
        layer: &Layer,
        lens: &Lens,
        wait: bool,
    ) -> Option<Same<Prepared>> {
        let positions = Same(layer.positions()?.clone());
        let wait = wait || positions.len() <= SMALL_LAYER;
        let faces = faces_of(&layer.dataset).map(|corners| Same(corners.values.clone()));
        let placement = Placement {
            positions,
            nodes: NodeSizes::of(layer),
            faces,
        };
        let (shading, own_gpu) = (Shading::of(layer, lens.camera.up), gpu.clone());
        self.points.request(
            (placement, shading.clone()),
            wait,
            move |(placement, shading), previous| {
                Prepared::new(&own_gpu, placement, shading, previous.as_deref())
                    .map(Arc::new)
                    .map(Same)
            },
        );
        let prepared = self.points.get()?.clone();
        if prepared.shading == shading {
            (self.tint, self.legend) = prepared.meaning.tint(&layer.appearance);
            let gpu = gpu.clone();
            self.ramp
                .request(layer.appearance.map, true, move |&map, _| {
                    gpu.storage(&steps_of(map))
                });
        } else if self.tint.is_ramp != u32::from(matches!(prepared.shading, Shading::Amounts(_))) {
            // These shades were overtaken before they were ever shown.
            self.tint = prepared.meaning.tint(&Default::default()).0;
        }
        Some(prepared)
    }

    fn update_marks(
        &mut self,
        gpu: &Gpu,
        chosen: Option<&Arc<RowSet>>,
        prepared: &Prepared,
        wait: bool,
    ) -> Option<Same<Marks>> {
        let Some(chosen) = chosen.cloned().map(Same) else {
            self.marks = Latest::default();
            return None;
        };
        let (gpu, geometry) = (gpu.clone(), Same(prepared.geometry.clone()));
        let wait = wait || geometry.rows.len() <= SMALL_LAYER;
        self.marks.request(
            (geometry.clone(), chosen),
            wait,
            move |(geometry, chosen), _| {
                Ok(Same(Arc::new(Marks {
                    pages: geometry.mark(&gpu, chosen)?,
                    geometry: geometry.clone(),
                })))
            },
        );
        self.marks
            .get()
            .cloned()
            .filter(|marks| marks.geometry == geometry)
    }

    fn update_edges(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        layer: &Layer,
        budget: usize,
        lens: &Lens,
        wait: bool,
    ) -> Option<Same<Edges>> {
        let Some(graph) = layer.graph.clone().filter(|_| layer.appearance.show_edges) else {
            self.edges = Latest::default();
            return None;
        };
        let wait = wait || graph.targets().len().max(graph.node_count()) <= FEW_ARCS;
        let (prepared, visibility) = (
            self.points.get()?.clone(),
            VisibilityFilter::of(scene, layer),
        );
        // After an undo, the points of a layer with other rows may still be showing.
        if prepared.geometry.placement.positions.len() != graph.node_count() {
            return None;
        }
        let look = EdgeLook::of(layer, &graph, &prepared, lens.backdrop);
        let request = EdgeRequest::new(
            Same(prepared.geometry.clone()),
            Same(graph),
            look,
            visibility,
            budget,
            lens,
        );
        let gpu = gpu.clone();
        self.edges.request(request, wait, move |request, previous| {
            request
                .fulfil(&gpu, previous.as_deref())
                .map(Arc::new)
                .map(Same)
        });
        self.edges.get().cloned()
    }
}
