//! Declares a layer's coordinate system, whatever its file says.

use super::{join, layers, open};
use crate::data::Progress;
use crate::geo::{Conversion, System};
use crate::io::ReadOptions;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{Frame, Layer, LayerId, Reading};

impl Layer {
    /// How it was read, if reading it again would give all that it has but for the tools' results.
    pub fn rereadable(&self) -> Option<&Reading> {
        let origin = self.source.origin.as_ref()?;
        let (reading, stamp) = origin.file.as_ref()?;
        let own = self.dataset_without(self.roles.keys().map(String::as_str));
        let is_as_read = origin.has_all_of(&own) && !reading.options.edition.is_first();
        (is_as_read && stamp.holds()).then_some(reading)
    }
}

/// `crs` is as in [`ReadOptions::crs`]. A new layer takes this one's place, without the results that
/// were measured in the old system.
pub fn declare(cx: &mut Context, id: LayerId, crs: Option<String>) -> Result {
    let layer = cx.scene.get(id)?;
    if let Some(mut reading) = layer.rereadable().cloned() {
        reading.options.crs = crs;
        open::read(cx, reading, Some(id));
        return Ok(());
    }
    let crs = crs.ok_or(ActionError::NoFile)?;
    let name = layer.name.clone();
    let mut cloud = layer.dataset_without(layer.roles.keys().map(String::as_str));
    let task = Task::Open(name.clone().into());
    let work = move |progress: &Progress| {
        let system = (crs != ReadOptions::NO_CRS).then(|| crs.parse::<System>());
        let crs = system.transpose()?.map(|system| system.to_crs());
        cloud.provenance.set_crs(crs.as_ref());
        let frame = Frame {
            conversion: Conversion::into_own_frame(&name, &cloud, progress),
            apart: None,
        };
        Layer::prepare(name, cloud, frame, progress)
    };
    cx.request(
        task.clone(),
        "Setting the coordinate system",
        work,
        move |cx, layer| {
            layers::remove(cx, id);
            join::add(cx, task, layer)
        },
    );
    Ok(())
}
