//! Brings a cloud that was just read into the frame of those that are open.

use super::layers;
use crate::data::Progress;
use crate::geo::{self, Conversion, lies_among};
use crate::scene::context::Context;
use crate::scene::error::{JobError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{Frame, Layer, LayerId, Scene};

/// In metres. A cloud further than this from another is better off in a projection of its own.
const NEAR: f64 = 100e3;

struct Joined {
    layer: Layer,
    /// Layers that had no system and lie among its points, made again in its frame.
    followers: Vec<(LayerId, Layer)>,
}

/// Adds a layer, which is in its own frame so far. `task` read it.
pub fn add(cx: &mut Context, task: Task, layer: Layer) -> Result {
    let others = Vec::from_iter(clouds(cx.scene).cloned());
    let has_system = |layer: &Layer| layer.frame.conversion.is_some();
    let is_plain = layer
        .frame
        .conversion
        .as_ref()
        .is_none_or(Conversion::is_identity);
    if layer.framed.is_none() || (is_plain && !others.iter().any(has_system)) {
        return layers::add(cx, layer).map(drop);
    }
    let (seen, own) = (state(cx.scene), layer.clone());
    let title = format!("Opening {}", layer.name);
    let work = move |progress: &Progress| join(layer, &others, progress);
    cx.request(task.clone(), title, work, move |cx, joined| {
        if state(cx.scene) != seen {
            return add(cx, task, own);
        }
        for (earlier, follower) in joined.followers {
            layers::remove(cx, earlier);
            cx.scene.add(follower);
        }
        layers::add(cx, joined.layer).map(drop)
    });
    Ok(())
}

fn clouds(scene: &Scene) -> impl Iterator<Item = &Layer> {
    let is_cloud = |layer: &&Layer| layer.framed.is_some() && layer.source.sample.is_none();
    scene.layers.iter().filter(is_cloud)
}

/// All that the choice of a frame depends on.
fn state(scene: &Scene) -> Vec<(LayerId, bool)> {
    clouds(scene)
        .map(|layer| (layer.id(), is_untouched(layer)))
        .collect()
}

fn is_untouched(layer: &Layer) -> bool {
    let origin = layer.source.origin.as_ref();
    origin.is_some_and(|origin| origin.has_all_of(&layer.dataset))
        && layer.graphs.built.is_none()
        && layer.placement.layout_dim.is_none()
}

fn join(mut layer: Layer, others: &[Layer], progress: &Progress) -> Result<Joined, JobError> {
    let mut frame = frame_among(&layer, others, progress);
    let changes = |frame: &Frame| {
        frame
            .conversion
            .as_ref()
            .is_some_and(|it| !it.is_identity())
    };
    let is_bare = |other: &&Layer| {
        other.frame.conversion.is_none() && lies_among(&other.dataset, &layer.dataset)
    };
    let mut bare = Vec::from_iter(others.iter().filter(|_| changes(&frame)).filter(is_bare));
    // Results that were measured in a file's own numbers would no longer hold.
    if let Some(other) = bare.iter().find(|other| !is_untouched(other)) {
        progress.note(format!(
            "{} stays in its file's own numbers, as {} is. To measure in one unit, open both in a new scene.",
            layer.name, other.name
        ));
        frame = Frame::default();
        bare.clear();
    }
    let follow = |other: &Layer| Ok((other.id(), remade(other, &frame, progress)?));
    let followers = bare
        .into_iter()
        .map(follow)
        .collect::<Result<_, JobError>>()?;
    layer = remade(&layer, &frame, progress)?;
    Ok(Joined { layer, followers })
}

/// The frame of the first layer that can take it, or else its own.
fn frame_among(layer: &Layer, others: &[Layer], progress: &Progress) -> Frame {
    let own = layer.frame.conversion.as_ref();
    let mut refusal = None;
    for other in others {
        let Some(first) = &other.frame.conversion else {
            continue;
        };
        let apart = other.frame.apart;
        let cause = match first.join(&other.dataset, &layer.dataset, own) {
            Ok(None) if apart.is_none() || !lies_among(&layer.dataset, &other.dataset) => continue,
            Ok(Some(joined)) if joined.projects() && !is_near(layer, &joined, other) => {
                geo::Error::Outside(first.to().name().to_owned())
            }
            Ok(conversion) => return Frame { conversion, apart },
            Err(cause) => cause,
        };
        refusal.get_or_insert((other, cause));
    }
    let mut frame = layer.frame.clone();
    if let Some((other, cause)) = refusal {
        let (name, other) = (&layer.name, &other.name);
        progress.note(format!(
            "{name} is shown and measured apart from {other}: {cause}."
        ));
        frame.apart = Some(layer.id());
    }
    frame
}

fn is_near(layer: &Layer, joined: &Conversion, other: &Layer) -> bool {
    let gap = || {
        let (own, bounds) = (layer.dataset.positions.as_ref()?, other.bounds()?);
        let point = (0..own.len())
            .map(|row| joined.point(own.position(row)))
            .find(|point| point[0].is_finite())?;
        let beyond =
            |axis: usize| (bounds.min[axis] - point[axis]).max(point[axis] - bounds.max[axis]);
        Some(beyond(0).max(beyond(1)) * joined.to().unit()?.metres())
    };
    gap().is_some_and(|gap| gap < NEAR)
}

/// The layer in a frame. It keeps its number and its indexes if that moves none of its points.
fn remade(layer: &Layer, frame: &Frame, progress: &Progress) -> Result<Layer, JobError> {
    let [before, after] = [&layer.frame, frame].map(|frame| {
        let conversion = frame.conversion.as_ref().filter(|it| !it.is_identity());
        conversion.map(Conversion::to)
    });
    let mut made = if before == after {
        layer.clone()
    } else {
        Layer::prepare(
            layer.name.clone(),
            layer.dataset.clone(),
            frame.clone(),
            progress,
        )?
    };
    made.frame = frame.clone();
    made.placement.frame = frame.apart;
    made.source = layer.source.clone();
    made.visible = layer.visible;
    if let Some(conversion) = &frame.conversion {
        conversion.note(&made.name, &made.dataset, made.framed.as_deref(), progress);
    }
    Ok(made)
}
