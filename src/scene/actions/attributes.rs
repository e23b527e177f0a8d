//! Gives a layer more to be coloured by: attributes from a second file, and what its graph's
//! structure says.

use std::path::PathBuf;

use crate::data::{Graph, Progress, Values};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::roles::COMPONENT;
use crate::scene::model::{LayerId, degrees, file_name};
use crate::scene::wording;
use crate::{compute, io};

/// What a graph says about each of its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Structure {
    Component,
    Community,
    /// Whether no edge leaves the node, so that a walk stops there.
    DeadEnd,
}

impl Structure {
    /// The role of the attribute that holds it.
    pub fn role(self) -> &'static str {
        match self {
            Self::Component => COMPONENT,
            Self::Community => "community",
            Self::DeadEnd => "dead_end",
        }
    }

    fn values(self, graph: &Graph, progress: &Progress) -> compute::Result<Values> {
        let answer = |degree| if degree == 0 { "yes" } else { "no" }.to_owned();
        Ok(match self {
            Self::Component => compute::components(graph).into(),
            Self::Community => compute::communities(graph, progress)?.into(),
            Self::DeadEnd => Vec::from_iter(degrees(graph).map(answer)).into(),
        })
    }
}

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

pub fn colour_by_structure(cx: &mut Context, id: LayerId, structure: Structure) -> Result {
    let graph = cx
        .scene
        .get(id)?
        .graph
        .clone()
        .ok_or(ActionError::NoGraph)?;
    let find = move |progress: &Progress| Ok(structure.values(&graph, progress)?);
    cx.request(
        Task::Structure(id),
        "Studying the graph",
        find,
        move |cx, values| {
            let layer = cx.scene.get_mut(id)?;
            layer.set_role(structure.role(), values);
            layer.colour_by_role(structure.role());
            Ok(())
        },
    );
    Ok(())
}
