//! Keeps each layer's GPU buffers in step with the draw data, without making a frame wait.

use std::collections::HashMap;

use super::by_address::ByAddress;
use super::cache::BackgroundCache;
use super::chunks::SMALL_LAYER;
use super::edge_style::EdgeStyle;
use super::edges::{EdgeRequest, Edges};
use super::geometry::{Geometry, GeometrySource, PreparedPoints};
use super::sizing::Sizing;
use crate::render::colour::buffer::ColourSource;
use crate::render::colour::mapping::{ColourMapping, Legend, ramp_steps};
use crate::render::draw_data::{DrawData, LayerData};
use crate::render::gpu::shaders::ColourParams;
use crate::render::gpu::{Error, Gpu};
use crate::render::view_projection::ViewProjection;
use crate::render::{ColourMap, LayerId, RowSet};

/// Up to this many arcs, edges are remade within the frame, so they never lag behind a layout's
/// nodes.
const FEW_ARCS: usize = 100_000;

/// A layer as it can be drawn now, which may be a little older than the draw data.
#[derive(Clone, PartialEq)]
pub struct PreparedLayer {
    pub id: LayerId,
    pub prepared: ByAddress<PreparedPoints>,
    pub edges: Option<ByAddress<Edges>>,
    pub colour_params: ColourParams,
    pub ramp: wgpu::Buffer,
    pub selection_mask: Option<ByAddress<SelectionMask>>,
    pub has_faces: bool,
    pub point_size: f32,
    pub is_sparse: bool,
    pub is_overlay: bool,
}

/// A bit for each point of one geometry, set if the point is selected.
pub struct SelectionMask {
    geometry: ByAddress<Geometry>,
    pub pages: Vec<wgpu::Buffer>,
}

impl PreparedLayer {
    /// Whether its points are drawn as rimmed discs, and not as a lit surface.
    pub fn has_discs(&self) -> bool {
        self.is_overlay || self.prepared.geometry.is_nodes()
    }

    pub fn sizing(&self, projection: &ViewProjection) -> Sizing {
        let geometry = &self.prepared.geometry;
        if self.is_overlay {
            Sizing::of_overlay(geometry.rows.len(), self.point_size, projection)
        } else if self.is_sparse {
            Sizing::of_sparse(self.point_size, projection)
        } else {
            Sizing::of(geometry, self.point_size, projection)
        }
    }
}

/// The points, their colours, and the rows that are drawn if not all are.
type PointsRequest = (GeometrySource, ColourSource, Option<ByAddress<RowSet>>);

/// What is kept for one layer from frame to frame.
#[derive(Default)]
struct LayerCache {
    points: BackgroundCache<PointsRequest, ByAddress<PreparedPoints>>,
    edges: BackgroundCache<EdgeRequest, ByAddress<Edges>>,
    selection_mask:
        BackgroundCache<(ByAddress<Geometry>, ByAddress<RowSet>), ByAddress<SelectionMask>>,
    ramp: BackgroundCache<ColourMap, wgpu::Buffer>,
    /// These two change only once the colour buffer that they describe is ready.
    colour_params: ColourParams,
    legend: Option<Legend>,
}

pub struct Layers {
    caches: HashMap<LayerId, LayerCache>,
    edge_budget: usize,
}

impl Layers {
    pub fn new(edge_budget: usize) -> Self {
        Self {
            caches: HashMap::new(),
            edge_budget,
        }
    }

    /// The layers that are ready, or all of them if `wait`.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        data: &DrawData,
        projection: &ViewProjection,
        wait: bool,
    ) -> Vec<PreparedLayer> {
        self.caches.retain(|&id, _| data.has_layer(id));
        let update = |layer: &LayerData| {
            let cache = self.caches.entry(layer.id).or_default();
            let prepared = cache.update_points(gpu, layer, wait)?;
            let edges = cache.update_edges(gpu, layer, self.edge_budget, projection, wait);
            let selection_mask = cache.update_selection(gpu, layer, &prepared, wait);
            let mut colour_params = cache.colour_params;
            if prepared.passing.is_some() && colour_params.is_filtered == 0 {
                colour_params.is_filtered = 1;
                colour_params.limits = [0, u32::MAX];
            }
            if let Some(selected) = &layer.selected
                && selection_mask.is_some()
            {
                colour_params.selection_colour = selected.colour;
            }
            Some(PreparedLayer {
                id: layer.id,
                has_faces: layer.show_faces && prepared.geometry.triangles.count > 0,
                colour_params,
                ramp: cache.ramp.get()?.clone(),
                prepared,
                edges,
                selection_mask,
                point_size: layer.point_size,
                is_sparse: layer.is_sparse,
                is_overlay: layer.is_overlay,
            })
        };
        data.layers.iter().filter_map(update).collect()
    }

    pub fn are_busy(&self, data: &DrawData) -> bool {
        self.visible(data).any(|cache| {
            cache.points.is_busy() || cache.edges.is_busy() || cache.selection_mask.is_busy()
        })
    }

    /// Why a visible layer, or its edges, cannot be drawn.
    pub fn failure(&self, data: &DrawData) -> Option<Error> {
        self.visible(data).find_map(LayerCache::failure)
    }

    pub fn legend(&self, layer: LayerId) -> Option<&Legend> {
        self.caches.get(&layer)?.legend.as_ref()
    }

    fn visible(&self, data: &DrawData) -> impl Iterator<Item = &LayerCache> {
        data.layers
            .iter()
            .filter_map(|layer| self.caches.get(&layer.id))
    }
}

impl LayerCache {
    fn failure(&self) -> Option<Error> {
        self.points
            .failure()
            .or_else(|| self.edges.failure())
            .or_else(|| self.selection_mask.failure())
            .or_else(|| self.ramp.failure())
    }

    fn update_points(
        &mut self,
        gpu: &Gpu,
        layer: &LayerData,
        wait: bool,
    ) -> Option<ByAddress<PreparedPoints>> {
        let wait = wait || layer.positions.len() <= SMALL_LAYER;
        let source = GeometrySource {
            positions: ByAddress(layer.positions.clone()),
            nodes: layer.node_sizes.clone(),
            faces: layer.faces.clone().map(ByAddress),
            is_overview: false,
            is_moving: layer.is_moving,
            is_streamed: layer.is_streamed,
        };
        let is_blank = !wait && self.points.get().is_none() && self.points.failure().is_none();
        let overview = source.overview().filter(|_| is_blank);
        for source in overview.into_iter().chain([source]) {
            let gpu = gpu.clone();
            // While the overview is being made, the request for the whole is dropped.
            self.points.request(
                (
                    source,
                    layer.colour_source.clone(),
                    layer.passing.clone().map(ByAddress),
                ),
                wait,
                move |(source, colour_source, passing), previous| {
                    PreparedPoints::new(&gpu, source, colour_source, passing, previous.as_deref())
                        .map(ByAddress::new)
                },
            );
        }
        let prepared = self.points.get()?.clone();
        let is_scalar = matches!(prepared.colour_source, ColourSource::Scalar(_));
        if prepared.colour_source == layer.colour_source {
            (self.colour_params, self.legend) = layer.colour_mapping.resolve(&prepared.encoding);
            let gpu = gpu.clone();
            self.ramp
                .request(layer.colour_mapping.map, true, move |&map, _| {
                    gpu.storage("colour ramp", &ramp_steps(map))
                });
        } else if self.colour_params.is_ramp != u32::from(is_scalar) {
            // This colour buffer was out of date when it arrived, and the parameters in hand are
            // for another encoding.
            self.colour_params = ColourMapping::default().resolve(&prepared.encoding).0;
        }
        Some(prepared)
    }

    fn update_selection(
        &mut self,
        gpu: &Gpu,
        layer: &LayerData,
        prepared: &PreparedPoints,
        wait: bool,
    ) -> Option<ByAddress<SelectionMask>> {
        let Some(selected) = &layer.selected else {
            self.selection_mask = BackgroundCache::default();
            return None;
        };
        let gpu = gpu.clone();
        let geometry = ByAddress(prepared.geometry.clone());
        let wait = wait || geometry.rows.len() <= SMALL_LAYER;
        let input = (geometry.clone(), ByAddress(selected.rows.clone()));
        self.selection_mask
            .request(input, wait, move |(geometry, rows), _| {
                Ok(ByAddress::new(SelectionMask {
                    pages: geometry.upload_mask(&gpu, rows)?,
                    geometry: geometry.clone(),
                }))
            });
        self.selection_mask
            .get()
            .cloned()
            .filter(|mask| mask.geometry.rows == geometry.rows)
    }

    fn update_edges(
        &mut self,
        gpu: &Gpu,
        layer: &LayerData,
        budget: usize,
        projection: &ViewProjection,
        wait: bool,
    ) -> Option<ByAddress<Edges>> {
        let Some(edges) = &layer.edges else {
            self.edges = BackgroundCache::default();
            return None;
        };
        let graph = &edges.graph;
        let wait = wait || graph.targets().len().max(graph.node_count()) <= FEW_ARCS;
        let prepared = self.points.get()?;
        // After an undo, the points of a layer with other rows may still be showing.
        let source = &prepared.geometry.source;
        if source.is_overview || source.positions.len() != graph.node_count() {
            return None;
        }
        let request = EdgeRequest::new(
            ByAddress(prepared.geometry.clone()),
            ByAddress(graph.clone()),
            EdgeStyle::of(
                edges,
                layer.colour_mapping.map,
                prepared,
                projection.backdrop,
            ),
            edges.visibility.clone(),
            budget,
            projection,
        );
        let gpu = gpu.clone();
        self.edges.request(request, wait, move |request, previous| {
            request
                .upload(&gpu, previous.as_deref())
                .map(ByAddress::new)
        });
        self.edges.get().cloned()
    }
}
