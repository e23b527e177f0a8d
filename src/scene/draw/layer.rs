//! What to draw for one layer.

use super::palette::REGION_COLOUR;
use crate::data::{Categories, faces_of};
use crate::render::{
    ByAddress, ColourMapping, ColourSource, EdgeData, LayerData, MISSING_COLOUR, NodeSizes,
    RgbChannels, SelectedRows, Up, VisibilityFilter, with_alpha,
};
use crate::scene::{ColourBy, Layer, Scene, SizeBy};

/// Selected points keep a trace of their own colours.
const SELECTED_ALPHA: f32 = 0.8;
/// One turn of a spinning LiDAR has fewer points than this. A scan with more closes its surfaces.
const MOST_IN_A_SWEEP: usize = 300_000;

/// `None` if the layer is hidden, or has no positions yet.
pub fn layer_data(scene: &Scene, layer: &Layer) -> Option<LayerData> {
    if !layer.visible {
        return None;
    }
    let positions = layer.positions()?.clone();
    let appearance = &layer.appearance;
    let selected = scene
        .region
        .selected_in(layer.id())
        .map(|rows| SelectedRows {
            rows: rows.clone(),
            colour: with_alpha(REGION_COLOUR, SELECTED_ALPHA),
        });
    Some(LayerData {
        id: layer.id(),
        positions,
        is_moving: layer.placement.is_moving(),
        node_sizes: node_sizes(layer),
        faces: faces_of(&layer.dataset).map(|corners| corners.values.clone()),
        show_faces: appearance.show_faces,
        colour_source: colour_source(layer, scene.camera.up),
        colour_mapping: ColourMapping {
            title: appearance.colour_by.name().to_owned(),
            map: appearance.map,
            range: appearance.range,
            filter: appearance.filter.clone(),
        },
        passing: layer.passing_rows().cloned(),
        selected,
        edges: edges(scene, layer),
        point_size: appearance.point_size,
        is_sparse: layer.is_sparse_at(layer.dataset.len()),
        is_overlay: layer.is_overlay,
        is_streamed: layer.survey().is_some(),
    })
}

impl Layer {
    /// Whether so many points, spread as its own are, leave its surfaces open.
    pub(crate) fn is_sparse_at(&self, rows: usize) -> bool {
        self.bulk().is_some() && rows <= MOST_IN_A_SWEEP
    }
}

fn colour_source(layer: &Layer, up: Up) -> ColourSource {
    let appearance = &layer.appearance;
    match layer.scalar_field(&appearance.colour_by, up) {
        Some(field) if field.is_categorical(appearance.map) => match layer.categories() {
            Some(Categories::Classes) => ColourSource::Classes(field),
            _ => ColourSource::Categories(field, layer.category_order(appearance.colour_by.name())),
        },
        Some(field) => ColourSource::Scalar(field),
        None => match appearance.colour_by {
            ColourBy::Rgb => ColourSource::Rgb(RgbChannels(layer.dataset.clone())),
            ColourBy::Uniform(colour) => ColourSource::Uniform(colour),
            _ => ColourSource::Uniform(MISSING_COLOUR),
        },
    }
}

/// `None` unless the rows are drawn as nodes. A projection's rows are, since they sample no
/// surface.
fn node_sizes(layer: &Layer) -> Option<NodeSizes> {
    if layer.is_projected() {
        return Some(NodeSizes::Uniform);
    }
    let graph = layer.graph.clone().filter(|_| layer.is_graph())?;
    Some(match &layer.appearance.size_by {
        SizeBy::Degree => NodeSizes::Degree(ByAddress(graph)),
        SizeBy::Attribute(name) => match layer.dataset.attribute(name) {
            Some(attribute) => NodeSizes::Column(ByAddress(attribute.values.clone())),
            None => NodeSizes::Uniform,
        },
        SizeBy::Uniform => NodeSizes::Uniform,
    })
}

fn edges(scene: &Scene, layer: &Layer) -> Option<EdgeData> {
    if !layer.appearance.show_edges {
        return None;
    }
    Some(EdgeData {
        graph: layer.graph.clone()?,
        heat: layer.edge_heat.clone(),
        visibility: VisibilityFilter::of(scene, layer),
    })
}
