//! A layer: its dataset, where its rows are shown, its look, and what was built on it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::archive::{Reader, Writer};
use super::check;
use super::columns::{GraphRecord, MatrixRecord, Record};
use super::dataset::DatasetRecord;
use super::source::SourceRecord;
use crate::compute;
use crate::data::{Dataset, Matrix};
use crate::samples::Sample;
use crate::scene::jobs::Fault;
use crate::scene::learn::Parked;
use crate::scene::open::{prepare, read_sample};
use crate::scene::origin::Origin;
use crate::scene::undo::Kept;
use crate::scene::{Appearance, BuiltGraph, Edges, GraphKind, Layer, LayerId, Projection, Searcher, Space};

#[derive(Clone, Serialize, Deserialize)]
pub struct LayerRecord {
    pub id: LayerId,
    pub name: String,
    visible: bool,
    overlay: bool,
    frame: Option<LayerId>,
    pub source: Option<SourceRecord>,
    sample: Option<String>,
    pub dataset: DatasetRecord,
    /// The attributes that tools added, by their roles.
    roles: BTreeMap<String, String>,
    appearance: Appearance,
    place: Place,
    projection: Option<Projection>,
    /// Where a graph was before its embedding placed it.
    parked: Option<Place>,
    built: Option<(GraphKind, GraphRecord)>,
    space: Space,
    batch: Option<String>,
    /// Of the search and of the graph, in each of the layer's spaces.
    radii: Vec<[f64; 2]>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Place {
    /// Absent if they are the dataset's own.
    positions: Option<MatrixRecord>,
    layout_dim: Option<usize>,
    settled: bool,
}

impl LayerRecord {
    pub fn write(kept: &Kept, scene_folder: &Path, out: &mut Writer) -> Result<Self, Fault> {
        let Kept { layer, details, is_settling, .. } = kept;
        let origin = details.origin.as_deref();
        let source = origin.and_then(|origin| SourceRecord::of(origin, scene_folder));
        // Another release may generate a sample differently, so one that has any results is stored whole.
        let is_plain_sample = details.sample.is_some()
            && details.built.is_none()
            && details.layout_dim.is_none()
            && origin.is_some_and(|origin| origin.has_all_of(&layer.dataset));
        let dataset =
            DatasetRecord::write(&layer.dataset, origin.filter(|_| source.is_some() || is_plain_sample), out)?;
        let built = details.built.as_ref().zip(layer.graph.as_ref());
        let parked = |parked: &Parked| Place::write(&parked.layer, parked.layout_dim, parked.is_settled, out);
        Ok(Self {
            id: layer.id(),
            name: layer.name.clone(),
            visible: layer.visible,
            overlay: layer.is_overlay,
            frame: details.frame,
            source: source.filter(|_| dataset.uses_source()),
            sample: details.sample.map(|sample| sample_name(sample).to_owned()),
            dataset,
            roles: details.derived.clone().into_iter().collect(),
            appearance: layer.appearance.clone(),
            parked: details.parked.as_ref().map(parked).transpose()?,
            place: Place::write(layer, details.layout_dim, !is_settling, out)?,
            projection: details.projection,
            built: built.map(|(built, graph)| GraphRecord::write(graph, out).map(|it| (built.kind, it))).transpose()?,
            space: details.space,
            batch: details.searchers().find_map(Searcher::batch).map(str::to_owned),
            radii: details.searchers().map(|searcher| [searcher.radius, searcher.graph_radius]).collect(),
        })
    }

    /// `source` is what the layer's file holds, if it has one.
    pub fn read(&self, source: Option<(Dataset, Arc<Origin>)>, archive: &mut Reader) -> Result<Kept, Fault> {
        let sample = Sample::ALL.into_iter().find(|&sample| self.sample.as_deref() == Some(sample_name(sample)));
        let (source, origin) =
            source.or_else(|| sample.filter(|_| self.dataset.uses_source()).map(read_sample)).unzip();
        let dataset = self.dataset.read(&source.unwrap_or_default(), archive)?;
        let (layer, mut details) = prepare(self.name.clone(), dataset, &archive.progress)?;
        let mut layer = layer.with_id(self.id);
        (layer.visible, layer.is_overlay, layer.appearance) = (self.visible, self.overlay, self.appearance.clone());
        (details.origin, details.sample, details.frame) = (origin, sample, self.frame);
        (details.layout_dim, details.projection) = (self.place.layout_dim, self.projection);
        details.derived = self.roles.clone().into_iter().collect();
        if let Some(place) = &self.parked {
            let mut layer = layer.clone();
            place.read(&mut layer, archive)?;
            details.parked = Some(Parked { layer, layout_dim: place.layout_dim, is_settled: place.settled });
        }
        if let Some(positions) = self.place.read(&mut layer, archive)?.filter(|_| layer.is_projected()) {
            details.set_second_searcher(Searcher::new(positions, &layer.dataset));
        }
        if let Some((kind, graph)) = &self.built {
            let graph = Arc::new(graph.read(archive)?);
            check(graph.node_count() == layer.dataset.len(), "a graph belongs to another layer")?;
            details.built = Some(BuiltGraph { kind: *kind, edges: Edges::of(&graph, &compute::components(&graph)) });
            layer.graph = Some(graph);
        }
        details.space = if details.features().is_some() { self.space } else { Space::Positions };
        let batch = self.batch.as_ref().and_then(|name| layer.dataset.attribute(name));
        for (searcher, &[radius, graph_radius]) in details.searchers_mut().zip(&self.radii) {
            (searcher.radius, searcher.graph_radius) = (radius, graph_radius);
            searcher.set_batch(batch);
        }
        Ok(Kept { layer, details, is_settling: !self.place.settled, graph_settings: None })
    }
}

impl Place {
    fn write(layer: &Layer, layout_dim: Option<usize>, settled: bool, out: &mut Writer) -> Result<Self, Fault> {
        let is_own = |shown: &Arc<Matrix>| layer.dataset.positions.as_ref().is_some_and(|own| Arc::ptr_eq(own, shown));
        let placed = layer.positions().filter(|shown| !is_own(shown));
        Ok(Self { positions: placed.map(|shown| MatrixRecord::write(shown, out)).transpose()?, layout_dim, settled })
    }

    /// Puts the layer there, and returns the positions unless they are its own.
    fn read(&self, layer: &mut Layer, archive: &mut Reader) -> Result<Option<Arc<Matrix>>, Fault> {
        check(matches!(self.layout_dim, None | Some(2 | 3)), "a layout is not 2-D or 3-D")?;
        let Some(positions) = &self.positions else { return Ok(None) };
        let positions = Arc::new(positions.read(archive)?);
        check(positions.len() == layer.dataset.len(), "a layout belongs to another layer")?;
        layer.set_positions(Arc::clone(&positions));
        Ok(Some(positions))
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
