//! Draws every point of a survey that does not fit in memory.
//!
//! A small stand-in takes its place in the scene, and gets the camera, the colours and the legend that the
//! whole would. That is not drawn. The survey's parts are then added to the picture.

use std::collections::HashSet;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use super::Arguments;
use crate::cli::streamed::for_each_batch;
use crate::cli::{Context, Error, Result};
use crate::data::{Bounds, Dataset, Progress, Values, concatenate_alike, spread_rows};
use crate::io::{Extract, Survey};
use crate::render::{DrawData, Renderer, RowSet};
use crate::scene::{Appearance, Layer, Scene};
use crate::tools::crop;

/// The sizes of the samples by which a layer's exposure, and its extent and range, are judged.
const SAMPLES: [usize; 2] = [4096, 8192];
/// With fewer rows, the places of those samples would often be the same.
const FEWEST_ROWS: usize = 3 * SAMPLES[1];
/// A stand-in has an example of this many values of the attribute that colours it.
const MOST_CATEGORIES: usize = 1 << 16;

/// A survey whose stand-in is a layer.
pub struct Streamed {
    survey: Survey,
    /// The finite ones.
    pub points: u64,
}

/// The stand-in, or else the whole of a survey that is no larger than one.
pub fn stand_in(
    survey: Survey,
    arguments: &Arguments,
    context: &Context,
) -> Result<(Dataset, Option<Streamed>)> {
    if arguments.select.is_some() || arguments.knn_graph || arguments.attributes.is_some() {
        let cause = "--select, --knn-graph and --attributes need all of a cloud, and this one is streamed. \
                     Take a region with `nearwalk crop`";
        return Err(Error::unsuitable(survey.path(), cause));
    }
    let (len, chunks) = (survey.chunking().len(), 0..survey.chunking().chunk_count());
    if len <= FEWEST_ROWS as u64 {
        let whole = context.reading(survey.path(), |progress| survey.read(chunks, progress))?;
        return Ok((whole, None));
    }
    let samples = SAMPLES.map(|most| spread_rows(len as usize, most).map(|row| row as u64));
    let samples = samples.map(Vec::from_iter);
    let usual = Appearance::suited_to(&survey.sample().cloud).colour_by;
    let name = arguments.colour_by.as_deref().unwrap_or(usual.name());
    let (seen, points) = (Mutex::default(), AtomicU64::new(0));
    let extract = context.reading(survey.path(), |progress| {
        survey.extract(&Vec::from_iter(chunks), u64::MAX, progress, |chunk| {
            let cloud = survey.read(chunk..chunk + 1, progress)?;
            let positions = cloud.positions.as_deref().expect("it is a cloud");
            points.fetch_add(positions.finite_rows() as u64, Relaxed);
            let own = survey.chunking().rows_of(chunk);
            let mut rows = Vec::new();
            for sample in &samples {
                let later = &sample[sample.partition_point(|&row| row < own.start)..];
                let inside = later.iter().take_while(|&&row| row < own.end);
                rows.extend(inside.map(|row| (row - own.start) as u32));
            }
            for axis in 0..3 {
                rows.extend(extremes(cloud.len(), |row| positions.get(row, axis)));
            }
            let mut named = cloud.attributes.iter();
            if let Some(colours) = named.rfind(|it| it.name.eq_ignore_ascii_case(name)) {
                rows.extend(extremes(cloud.len(), |row| colours.values.number(row)));
                rows.extend(new_values(&colours.values, &seen));
            }
            rows.sort_unstable();
            rows.dedup();
            Ok(Extract {
                cloud: cloud.select(&rows),
                rows: Arc::new(rows.iter().map(|&row| own.start + u64::from(row)).collect()),
            })
        })
    })?;
    let points = points.into_inner();
    let cloud = arranged(&extract, &samples);
    Ok((cloud, Some(Streamed { survey, points })))
}

/// The first rows with the least and the greatest finite value.
fn extremes(len: usize, value: impl Fn(usize) -> f64) -> impl Iterator<Item = u32> {
    let least = move |sign: f64| {
        let values = (0..len).map(|row| (row, sign * value(row)));
        let finite = values.filter(|(_, value)| value.is_finite());
        Some(finite.min_by(|a, b| a.1.total_cmp(&b.1))?.0 as u32)
    };
    [1.0, -1.0].into_iter().filter_map(least)
}

/// A row for each value that has not been `seen`.
fn new_values(values: &Values, seen: &Mutex<HashSet<u64>>) -> Vec<u32> {
    let mut seen = seen.lock().unwrap_or_else(PoisonError::into_inner);
    let is_new = |&row: &u32| {
        seen.len() < MOST_CATEGORIES && seen.insert(values.number(row as usize).to_bits())
    };
    (0..values.len() as u32).filter(is_new).collect()
}

/// All of an extract, with the rows of each sample where a sample of the result will look.
fn arranged(extract: &Extract, samples: &[Vec<u64>; 2]) -> Dataset {
    let count = extract.rows.len();
    let len = (count + SAMPLES[0] + SAMPLES[1]).next_multiple_of(SAMPLES[1]);
    let mut places = vec![None; len];
    for sample in samples {
        for (place, row) in spread_rows(len, sample.len()).zip(sample) {
            places[place] = extract.rows.binary_search(row).ok();
        }
    }
    let mut next = (0..count).cycle();
    let filled = places
        .into_iter()
        .filter_map(|it| it.or_else(|| next.next()));
    (extract.cloud).select(&Vec::from_iter(filled.map(|row| row as u32)))
}

impl Streamed {
    /// Keeps the stand-in, which is this `layer` of the scene, out of the picture.
    pub fn hide(&self, layer: &Layer, data: &mut DrawData) {
        let own = data.layers.iter_mut().find(|it| it.id == layer.id());
        let own = own.expect("the stand-in is visible");
        let none = RowSet::of(own.positions.len(), &Progress::default(), &|_| false);
        own.passing = none.ok().map(Arc::new);
        own.is_sparse = layer.is_sparse_at(self.survey.chunking().len() as usize);
    }

    /// Adds its points to the picture that was drawn of the scene.
    pub fn draw(
        &self,
        (scene, layer): (&Scene, &Layer),
        renderer: &mut Renderer,
        arguments: &Arguments,
        context: &Context,
    ) -> Result<()> {
        let (survey, conversion) = (&self.survey, layer.frame.conversion.as_ref());
        let clip = (arguments.clip).filter(|_| conversion.is_none_or(|it| !it.projects()));
        let within = clip.map_or(Bounds::EVERYTHING, |corners| crop::box_between(&corners));
        context.watch(|run| {
            let read = |chunks| {
                let own = survey.read(chunks, &run.progress)?;
                let part = conversion.map(|it| it.apply(&own)).unwrap_or(own);
                let mut joined = Layer::new("", concatenate_alike(&[&layer.dataset, &part]));
                joined.appearance = layer.appearance.clone();
                let data = scene.layer_data(&joined).expect("it has positions");
                Ok((data, part.positions.expect("it is a cloud")))
            };
            let chunks = survey.chunks_within(within);
            for_each_batch(survey, chunks, &run.progress, read, |(joined, points)| {
                Ok(renderer.add_part(layer.id(), &joined, points)?)
            })
        })?;
        Ok(renderer.finish_parts()?)
    }
}
