//! A layer: its dataset, where its rows are shown, its look, and what was built on it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::archive::{Reader, Writer};
use super::check;
use super::columns::{GraphRecord, MatrixRecord, Record};
use super::dataset::DatasetRecord;
use super::frame::FrameRecord;
use super::plain::{
    AppearanceRecord, ForcesRecord, GraphKindRecord, IdRecord, PlainRecord, PlotAxisRecord,
    ProjectionRecord, SpaceRecord,
};
use super::source::SourceRecord;
use super::tools::{self, ResultRecord};
use crate::compute;
use crate::data::{Dataset, Matrix};
use crate::render::CategoryOrder;
use crate::samples::Sample;
use crate::scene::actions::read_sample;
use crate::scene::error::JobError;
use crate::scene::history::LayerSnapshot;
use crate::scene::model::{BuiltGraph, GraphStats, Layer, Origin, Positions, SavedLayout, Source};
use crate::tools::project;

#[derive(Clone, Serialize, Deserialize)]
pub struct LayerRecord {
    pub id: IdRecord,
    pub name: String,
    visible: bool,
    overlay: bool,
    frame: Option<IdRecord>,
    coordinates: Option<FrameRecord>,
    pub source: Option<SourceRecord>,
    sample: Option<String>,
    pub dataset: DatasetRecord,
    /// The attributes that tools added, by their roles.
    roles: BTreeMap<String, String>,
    appearance: AppearanceRecord,
    /// By attribute, the categories whose hues are settled.
    #[serde(default)]
    hues: BTreeMap<String, Vec<String>>,
    place: PlacementRecord,
    projection: Option<ProjectionRecord>,
    #[serde(default)]
    umap: Map<String, Value>,
    #[serde(default)]
    forces: ForcesRecord,
    /// The rows that have pins. Those hold them where the layout has them.
    #[serde(default)]
    pins: Vec<u32>,
    plot: Option<[PlotAxisRecord; 2]>,
    /// Where a graph was before its embedding placed it.
    #[serde(rename = "parked")]
    saved_layout: Option<PlacementRecord>,
    built: Option<(GraphKindRecord, GraphRecord)>,
    space: SpaceRecord,
    batch: Option<String>,
    /// Of the search and of the graph, in each of the layer's spaces.
    radii: Vec<[f64; 2]>,
    /// By the tool's name.
    results: BTreeMap<String, ResultRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
struct PlacementRecord {
    /// Absent if they are the dataset's own.
    positions: Option<MatrixRecord>,
    layout_dim: Option<usize>,
    #[serde(rename = "settled")]
    is_at_rest: bool,
}

impl LayerRecord {
    pub fn write(
        snapshot: &LayerSnapshot,
        scene_folder: &Path,
        out: &mut Writer,
    ) -> Result<Self, JobError> {
        let layer = &snapshot.layer;
        let placement = &layer.placement;
        let origin = layer.source.origin.as_deref();
        let source = origin.and_then(|origin| SourceRecord::of(origin, scene_folder));
        // Another release may generate a sample differently, so one that has any results is stored
        // whole.
        let is_plain_sample = layer.source.sample.is_some()
            && layer.graphs.built.is_none()
            && placement.layout_dim.is_none()
            && origin.is_some_and(|origin| origin.has_all_of(&layer.dataset));
        let dataset = DatasetRecord::write(
            &layer.dataset,
            origin.filter(|_| source.is_some() || is_plain_sample),
            out,
        )?;
        let built = layer.graphs.built.as_ref().zip(layer.graph.as_ref());
        let present = SavedLayout {
            positions: placement.positions.clone(),
            layout_dim: placement.layout_dim,
            is_at_rest: !snapshot.is_moving,
        };
        Ok(Self {
            id: IdRecord::of(&layer.id()),
            name: layer.name.clone(),
            visible: layer.visible,
            overlay: layer.is_overlay,
            frame: PlainRecord::of(&placement.frame),
            coordinates: Some(FrameRecord::of(&layer.frame)),
            source: source.filter(|_| dataset.uses_source()),
            sample: layer
                .source
                .sample
                .map(|sample| sample_name(sample).to_owned()),
            dataset,
            roles: layer.roles.clone(),
            appearance: AppearanceRecord::of(&layer.appearance),
            hues: layer
                .category_orders
                .iter()
                .map(|(name, order)| (name.clone(), order.0.to_vec()))
                .collect(),
            saved_layout: placement
                .saved
                .as_ref()
                .map(|saved| PlacementRecord::write(saved, layer, out))
                .transpose()?,
            place: PlacementRecord::write(&present, layer, out)?,
            projection: PlainRecord::of(&placement.projection),
            umap: placement.umap.0.clone(),
            forces: ForcesRecord::of(&placement.forces),
            pins: placement.pins.keys().copied().collect(),
            plot: placement
                .plot
                .as_ref()
                .map(|plot| plot.axes.each_ref().map(PlotAxisRecord::of)),
            built: built
                .map(|(built, graph)| {
                    GraphRecord::write(graph, out).map(|it| (GraphKindRecord::of(&built.kind), it))
                })
                .transpose()?,
            space: SpaceRecord::of(&layer.spaces.active),
            batch: layer.spaces.batch().map(str::to_owned),
            radii: layer
                .spaces
                .iter()
                .map(|searcher| [searcher.radius, searcher.graph_radius])
                .collect(),
            results: tools::write_results(&layer.results),
        })
    }

    /// `source` is what the layer's file holds, if it has one.
    pub fn read(
        &self,
        source: Option<(Dataset, Arc<Origin>)>,
        archive: &mut Reader,
    ) -> Result<LayerSnapshot, JobError> {
        let sample = Sample::ALL
            .into_iter()
            .find(|&sample| self.sample.as_deref() == Some(sample_name(sample)));
        let (source, origin) = source
            .or_else(|| {
                sample
                    .filter(|_| self.dataset.uses_source())
                    .map(read_sample)
            })
            .unzip();
        let dataset = self.dataset.read(&source.unwrap_or_default(), archive)?;
        let frame = FrameRecord::read(self.coordinates.as_ref(), &dataset)?;
        let mut layer = Layer::prepare(self.name.clone(), dataset, frame, &archive.progress)?
            .with_id(self.id.to_model());
        layer.visible = self.visible;
        layer.is_overlay = self.overlay;
        layer.appearance = self.appearance.to_model();
        for (name, order) in &self.hues {
            let order = CategoryOrder(order.clone().into());
            layer.category_orders.insert(name.clone(), order);
        }
        layer.source = Source { sample, origin };
        layer.roles = self.roles.clone();
        layer.results = tools::read_results(&self.results)?;
        self.read_placement(&mut layer, archive)?;
        if let Some((kind, graph)) = &self.built {
            let graph = Arc::new(graph.read(archive)?);
            check(
                graph.node_count() == layer.dataset.len(),
                "a graph belongs to another layer",
            )?;
            let stats = GraphStats::of(&graph, &compute::components(&graph));
            layer.graphs.built = Some(BuiltGraph {
                kind: kind.to_model(),
                stats,
            });
            layer.graph = Some(graph);
        }
        layer.spaces.set_active(self.space.to_model());
        layer.set_batch(self.batch.as_deref());
        for (searcher, &[radius, graph_radius]) in layer.spaces.iter_mut().zip(&self.radii) {
            searcher.radius = radius;
            searcher.graph_radius = graph_radius;
        }
        Ok(LayerSnapshot {
            layer,
            is_moving: !self.place.is_at_rest,
            graph_settings: None,
        })
    }

    fn read_placement(&self, layer: &mut Layer, archive: &mut Reader) -> Result<(), JobError> {
        layer.placement.frame = self.frame.to_model();
        layer.placement.layout_dim = self.place.layout_dim;
        layer.placement.projection = self.projection.to_model();
        layer.placement.umap = tools::known_params(&project::TOOL, self.umap.clone());
        if let Some(place) = &self.saved_layout {
            let stored = place.read(&layer.dataset, archive)?.map(Positions::new);
            let positions = stored.or_else(|| layer.placement.positions.clone());
            layer.placement.saved = Some(SavedLayout {
                positions,
                layout_dim: place.layout_dim,
                is_at_rest: place.is_at_rest,
            });
        }
        if let Some(positions) = self.place.read(&layer.dataset, archive)? {
            layer.set_searchable_positions(positions);
        }
        self.read_arrangement(layer)
    }

    fn read_arrangement(&self, layer: &mut Layer) -> Result<(), JobError> {
        let placement = &mut layer.placement;
        placement.forces = self.forces.to_model();
        let positions = match &placement.saved {
            Some(saved) => &saved.positions,
            None => &placement.positions,
        };
        let matrix = positions.as_ref().map(Positions::matrix);
        let pin = |&row: &u32| {
            let matrix = matrix.filter(|matrix| (row as usize) < matrix.len())?;
            Some((row, matrix.position(row as usize)))
        };
        let pins: Option<BTreeMap<_, _>> = self.pins.iter().map(pin).collect();
        check(pins.is_some(), "a pin belongs to another layer")?;
        placement.pins = pins.unwrap_or_default().into();
        if let Some(axes) = &self.plot {
            let embedded = placement.projection.and(placement.positions.clone());
            // If its columns have gone, the nodes stay where they were saved.
            _ = layer.place_by(axes.each_ref().map(PlainRecord::to_model));
            layer.placement.positions = embedded.or(layer.placement.positions.take());
        }
        Ok(())
    }
}

impl PlacementRecord {
    fn write(layout: &SavedLayout, layer: &Layer, out: &mut Writer) -> Result<Self, JobError> {
        let is_own = |shown: &Arc<Matrix>| {
            layer
                .framed
                .as_ref()
                .is_some_and(|own| Arc::ptr_eq(own, shown))
        };
        let placed = layout
            .positions
            .as_ref()
            .map(Positions::matrix)
            .filter(|shown| !is_own(shown));
        let positions = placed
            .map(|shown| MatrixRecord::write(shown, out))
            .transpose()?;
        Ok(Self {
            positions,
            layout_dim: layout.layout_dim,
            is_at_rest: layout.is_at_rest,
        })
    }

    /// The positions, unless they are the dataset's own.
    fn read(
        &self,
        dataset: &Dataset,
        archive: &mut Reader,
    ) -> Result<Option<Arc<Matrix>>, JobError> {
        check(
            matches!(self.layout_dim, None | Some(2 | 3)),
            "a layout is not 2-D or 3-D",
        )?;
        let Some(positions) = &self.positions else {
            return Ok(None);
        };
        let positions = positions.read(archive)?;
        check(
            positions.len() == dataset.len(),
            "a layout belongs to another layer",
        )?;
        Ok(Some(positions.into()))
    }
}

fn sample_name(sample: Sample) -> &'static str {
    match sample {
        Sample::Street => "street",
        Sample::Sculpture => "sculpture",
        Sample::Karate => "karate",
        Sample::LesMiserables => "les_miserables",
        Sample::Digits => "digits",
    }
}
