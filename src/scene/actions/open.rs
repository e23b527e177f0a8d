//! Files, samples and datasets become layers.

use std::path::PathBuf;
use std::sync::Arc;

use super::{join, layers, preview, selection, stream, tiles};
use crate::data::{Dataset, Progress};
use crate::geo::Conversion;
use crate::io;
use crate::samples::Sample;
use crate::scene::context::Context;
use crate::scene::error::{JobError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{Frame, Layer, LayerId, Origin, Reading, Settings, Stamp, Up, row_names};
use crate::scene::wording;

pub fn open(cx: &mut Context, path: PathBuf) {
    cx.jobs.cancel_task(&Task::OpenSample);
    cx.files.inputs.push(path.clone());
    // A folder that is called `.` or `..` has a better name.
    let real = path.canonicalize().ok().filter(|real| real.is_dir());
    read(
        cx,
        Reading::new(real.unwrap_or(path), cx.settings.read.clone()),
        None,
    );
}

/// The new layer takes the place of `replaces`. A table that turns out to be in doubt goes to the
/// preview instead.
pub fn read(cx: &mut Context, reading: Reading, replaces: Option<LayerId>) {
    let name = reading.name();
    let title = format!("Opening {name}");
    let file = reading.clone();
    let reader = |file: &Reading| {
        if stream::needs_streaming(file) {
            stream::read
        } else {
            read_file
        }
    };
    let load = move |progress: &Progress| match reader(&file)(&file, progress) {
        Err(io::Error {
            kind: io::ErrorKind::Ambiguous { cause, remedy },
            ..
        }) if file.path.is_file() => {
            progress.take_notes();
            Ok(Err((cause, remedy)))
        }
        read => prepare(name, read?, progress).map(Ok),
    };
    cx.request(
        Task::Open(reading.first_path()),
        title,
        load,
        move |cx, outcome| {
            match outcome {
                Ok(layer) => {
                    if let Some(earlier) = replaces {
                        layers::remove(cx, earlier);
                    }
                    if reading.chosen.is_empty() {
                        cx.files.remember(&reading.path);
                    }
                    cx.files.inputs.extend(layer.source.paths().cloned());
                    leave_showcase(cx);
                    join::add(cx, Task::Open(reading.first_path()), layer)?;
                }
                Err(doubt) => preview::start(cx, reading, replaces, Some(doubt)),
            }
            Ok(())
        },
    );
}

pub fn open_dataset(cx: &mut Context, name: String, dataset: Dataset) {
    cx.jobs.cancel_task(&Task::OpenSample);
    // A request replaces any waiting one for the same task, so each dataset gets a task of its own.
    let mut tasks = (0..).map(|number| Task::Open(format!("{name} {number}").into()));
    let task = tasks
        .find(|task| !cx.jobs.is_running(task))
        .expect("the numbers never run out");
    let title = format!("Opening {name}");
    let load = move |progress: &Progress| prepare(name, with_origin(None, dataset), progress);
    cx.request(task.clone(), title, load, |cx, layer| {
        leave_showcase(cx);
        join::add(cx, task, layer)
    });
}

pub fn open_sample(cx: &mut Context, sample: Sample) {
    let load = move |progress: &Progress| {
        let mut layer = prepare(sample.title().to_owned(), read_sample(sample), progress)?;
        layer.source.sample = Some(sample);
        layer.placement.frame = Some(layer.id());
        Ok((sample.showcase_row(&layer.dataset), layer))
    };
    cx.request(
        Task::OpenSample,
        format!("Opening {}", sample.title()),
        load,
        move |cx, (row, layer)| {
            leave_showcase(cx);
            if let Some(earlier) = cx
                .scene
                .layers
                .iter()
                .find(|layer| layer.source.sample == Some(sample))
            {
                layers::remove(cx, earlier.id());
            }
            let id = layers::add(cx, layer)?;
            if let Some((eye, target)) = sample.viewpoint() {
                cx.scene.camera.up = Up::Z;
                cx.scene.camera.look_at(eye, target);
            }
            cx.settings.k = sample.showcase_k().unwrap_or(cx.settings.k);
            selection::select(cx, id, row)
        },
    );
}

/// The k that makes a sample's first view would be a surprise on other data.
fn leave_showcase(cx: &mut Context) {
    let mut samples = cx
        .scene
        .visible_layers()
        .filter_map(|layer| layer.source.sample);
    if samples.any(|sample| sample.showcase_k() == Some(cx.settings.k)) {
        cx.settings.k = Settings::default().k;
    }
}

pub fn read_file(
    reading: &Reading,
    progress: &Progress,
) -> Result<(Dataset, Arc<Origin>), io::Error> {
    if reading.path.is_dir() {
        return tiles::read(reading, progress);
    }
    let stamp = Stamp::of([reading.path.clone()]);
    let dataset = io::read(&reading.path, &reading.options, progress)?;
    wording::reword_notes(&reading.path, progress);
    Ok(with_origin(Some((reading.clone(), stamp)), dataset))
}

pub fn read_sample(sample: Sample) -> (Dataset, Arc<Origin>) {
    with_origin(None, sample.load())
}

fn with_origin(file: Option<(Reading, Stamp)>, mut dataset: Dataset) -> (Dataset, Arc<Origin>) {
    dataset.names = row_names(&dataset);
    let origin = Origin::new(file, &dataset);
    (dataset, Arc::new(origin))
}

fn prepare(
    name: String,
    (dataset, origin): (Dataset, Arc<Origin>),
    progress: &Progress,
) -> Result<Layer, JobError> {
    let frame = Frame {
        conversion: Conversion::into_own_frame(&name, &dataset, progress),
        apart: None,
    };
    let mut layer = Layer::prepare(name, dataset, frame, progress)?;
    layer.source.origin = Some(origin);
    Ok(layer)
}
