//! Builds the scene from the files and the options.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::streamed::{Streamed, stand_in};
use super::{Arguments, appearance};
use crate::cli::{Context, Error, Result, input};
use crate::compute::layout::Layout;
use crate::compute::search::{Index, Links, Metric, Queries};
use crate::data::{Dataset, Matrix};
use crate::io::{Origin, Output, Tiles};
use crate::scene::region::Clip;
use crate::scene::{self, Layer, Scene, Selection};

/// By layer: the survey that it stands in for, if any.
pub type Surveys = Vec<Option<Streamed>>;

/// The scene, and the index of the layer that `--select` and `--attributes` apply to.
pub fn scene(arguments: &Arguments, context: &Context) -> Result<(Scene, usize, Surveys)> {
    let mut surveys = Vec::new();
    let (mut scene, subject) = match arguments.files.iter().find(|path| scene::is_scene(path)) {
        Some(path) => open_scene(arguments, path, context)?,
        None => (open_files(arguments, &mut surveys, context)?, 0),
    };
    if scene.layers[subject].survey().is_some()
        && (arguments.select.is_some() || arguments.knn_graph)
    {
        return Err(Error::Usage(
            "--select and --knn-graph need all of a layer, and this one is streamed".to_owned(),
        ));
    }
    if let Some(row) = arguments.select {
        scene.selection = Some(selection(arguments, &scene.layers[subject], row, context)?);
        scene.pair = None;
    }
    if let Some(corners) = arguments.clip {
        // The box is in the file's coordinates, and becomes the one around its corners.
        let conversion = scene.layers[subject].frame.conversion.as_ref();
        let corner = |number: usize| {
            let own = [0, 1, 2].map(|axis| corners[axis + 3 * (number >> axis & 1)]);
            conversion.map_or(own, |conversion| conversion.point(own))
        };
        let ends = |axis: usize| (0..8).map(move |number| corner(number)[axis]);
        scene.region.clip = Some(Clip {
            min: std::array::from_fn(|axis| ends(axis).fold(f64::INFINITY, f64::min)),
            max: std::array::from_fn(|axis| ends(axis).fold(f64::NEG_INFINITY, f64::max)),
        });
        if scene.clipped_corners().is_empty() {
            return Err(Error::Usage(
                "the box of --clip lies outside all of the files".to_owned(),
            ));
        }
    }
    Ok((scene, subject, surveys))
}

fn open_files(arguments: &Arguments, surveys: &mut Surveys, context: &Context) -> Result<Scene> {
    let (files, datasets): (Vec<_>, Vec<_>) =
        read_files(arguments, surveys, context)?.into_iter().unzip();
    let mut scene = Scene::default();
    let measured = context.measure(&Vec::from_iter(files.iter().copied().zip(&datasets)))?;
    for (path, measured) in files.iter().zip(measured) {
        let mut layer = Layer::new(path.display().to_string(), measured.dataset);
        layer.frame.conversion = measured.conversion;
        if arguments.names {
            layer.labels = scene::labels_of(&layer);
        }
        prepare(arguments, &mut layer, path, context)?;
        scene.add(layer);
    }
    Ok(scene)
}

/// Tiles become one cloud, in the place of the first of them.
fn read_files<'a>(
    arguments: &'a Arguments,
    surveys: &mut Surveys,
    context: &Context,
) -> Result<Vec<(&'a Path, Dataset)>> {
    let paths = &arguments.files;
    let files = Vec::from_iter(paths.iter().map(PathBuf::as_path));
    let found = context.watch(|run| Tiles::among(paths, &context.read_options(), &run.progress));
    let (mut tiles, others) = found.map_or((None, paths.to_vec()), |(tiles, others)| {
        (Some(tiles), others)
    });
    let mut datasets = Vec::new();
    for path in paths {
        let (dataset, survey) = if !others.contains(path) {
            let Some(tiles) = tiles.take() else { continue };
            let (origin, options) = (Origin::Tiles(tiles.clone()), context.read_options());
            match origin
                .weigh(&options)
                .filter(|it| !it.fits(context.budget()))
            {
                Some(_) => stand_in(context.open_origin(&origin, options)?, arguments, context)?,
                None => (context.read_tiles(&tiles)?, None),
            }
        } else if context.should_stream(&[path]) {
            stand_in(context.open_survey(path, &files)?, arguments, context)?
        } else {
            (context.read_one_of(path, &files)?, None)
        };
        datasets.push((path.as_path(), dataset));
        surveys.push(survey);
    }
    Ok(datasets)
}

fn open_scene(arguments: &Arguments, path: &Path, context: &Context) -> Result<(Scene, usize)> {
    if arguments.files.len() > 1 {
        return Err(Error::Usage(
            "a scene is drawn by itself, with no other file".to_owned(),
        ));
    }
    let saved = input::from_scene(path, context, |run| scene::read_scene(path, run))?;
    Output::check_place(
        &arguments.output,
        saved.sources.iter().map(PathBuf::as_path),
    )?;
    let (mut scene, active) = saved.content;
    let place = scene
        .layers
        .iter()
        .position(|layer| layer.id() == active)
        .expect("the active layer is there");
    prepare(arguments, &mut scene.layers[place], path, context)?;
    Ok((scene, place))
}

/// Gives a layer positions, and the appearance that the options ask for.
fn prepare(arguments: &Arguments, layer: &mut Layer, path: &Path, context: &Context) -> Result<()> {
    if let Some(table) = arguments
        .attributes
        .as_ref()
        .filter(|_| path == arguments.files[0])
    {
        let attributes =
            context.read_attributes(table, &layer.dataset, arguments.key.as_deref())?;
        layer.dataset.attributes.extend_from_slice(&attributes);
        layer
            .appearance
            .colour_by_one_of(&attributes, &layer.dataset);
    }
    match (layer.positions().cloned(), layer.graph.clone()) {
        (None, None) => {
            return Err(Error::unsuitable(
                path,
                "it holds features, which have no positions to draw",
            ));
        }
        (None, Some(graph)) => {
            let mut layout = Layout::new(graph, 2, 0);
            context.watch(|run| layout.run_to_rest(run))?;
            layer.set_positions(Arc::new(layout.positions()));
        }
        (Some(points), _) if arguments.knn_graph && !layer.is_graph() => {
            let links = Links::Nearest(k_among(arguments, &points));
            let index = Index::new(layer.dataset.searchable(points));
            let built = context.watch(|run| index.graph(links, Metric::L2, run))?;
            layer.graph = Some(Arc::new(built.value));
            layer.appearance.show_edges = true;
        }
        (Some(_), _) => {}
    }
    if layer.bounds().is_none() {
        return Err(Error::unsuitable(path, "it has no finite points to draw"));
    }
    appearance::apply(arguments, layer, path)
}

fn selection(
    arguments: &Arguments,
    layer: &Layer,
    row: u32,
    context: &Context,
) -> Result<Selection> {
    let refuse = |cause: String| {
        Err(Error::unsuitable(
            &arguments.files[0],
            format!("cannot select row {row}: {cause}"),
        ))
    };
    let points = match layer.positions() {
        Some(points) if layer.position(row).is_some() => points,
        _ if (row as usize) < layer.dataset.len() => {
            return refuse("its coordinates are not finite".to_owned());
        }
        _ => {
            return refuse(format!(
                "rows are numbered from 0 to {}",
                layer.dataset.len() - 1
            ));
        }
    };
    let mut selection = Selection::new(layer.id(), row);
    match layer.graph.as_ref().filter(|_| layer.is_graph()) {
        Some(graph) => selection.follow_edges(graph),
        None => {
            let index = Index::new(layer.dataset.searchable(points.clone()));
            let k = k_among(arguments, points);
            let found = context.watch(|run| index.knn(Queries::Rows(&[row]), k, run))?;
            selection.neighbours = found.value.of(0).collect();
        }
    }
    Ok(selection)
}

/// Lists are padded to k, so one beyond the cloud's size would only take memory.
fn k_among(arguments: &Arguments, points: &Matrix) -> usize {
    (arguments.k as usize).min(points.len())
}
