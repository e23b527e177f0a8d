//! Gives a layer more to be coloured by: attributes from a second file, and its graph's dead ends.

use std::path::PathBuf;

use crate::data::{Degree, Progress, Values};
use crate::io;
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::roles::DEAD_END;
use crate::scene::model::{LayerId, file_name};
use crate::scene::wording;

pub fn add(cx: &mut Context, id: LayerId, path: PathBuf) -> Result {
    let layer = cx.scene.get(id)?;
    let dataset = layer.dataset.clone();
    // Files that go together were most likely saved alike.
    let encoding = layer
        .source
        .file()
        .and_then(|file| file.options.encoding)
        .or(cx.settings.read.encoding);
    cx.files.inputs.push(path.clone());
    let title = format!("Reading {}", file_name(&path));
    let task = Task::Open(path.clone());
    let read = move |progress: &Progress| match io::read_attributes(
        &path, &dataset, None, encoding, progress,
    ) {
        Err(error) if !error.is_cancelled() => Err(wording::attributes_error(&error).into()),
        read => Ok(read?),
    };
    cx.request(task, title, read, move |cx, mut attributes| {
        let layer = cx.scene.get_mut(id)?;
        for attribute in &mut attributes {
            // The layer may have gained the name while the file was being read.
            attribute.name = layer.dataset.free_name(&attribute.name);
            layer.dataset.attributes.push(attribute.clone());
        }
        layer
            .appearance
            .colour_by_one_of(&attributes, &layer.dataset);
        Ok(())
    });
    Ok(())
}

pub fn colour_by_dead_ends(cx: &mut Context, id: LayerId) -> Result {
    let graph = cx
        .scene
        .get(id)?
        .graph
        .clone()
        .ok_or(ActionError::NoGraph)?;
    let answer = |degree| if degree == 0 { "yes" } else { "no" }.to_owned();
    let find = move |_: &Progress| {
        let leaving = Degree::Out.counts(&graph).into_iter();
        Ok(Values::Text(leaving.map(answer).collect()))
    };
    cx.request(
        Task::DeadEnds(id),
        "Finding dead ends",
        find,
        move |cx, values| {
            let layer = cx.scene.get_mut(id)?;
            layer.set_role(DEAD_END, values);
            layer.colour_by_role(DEAD_END);
            Ok(())
        },
    );
    Ok(())
}
