//! Gives a layer more to be coloured by: attributes from a second file, and what its graph's structure says.

use std::path::PathBuf;

use super::graphs::degrees;
use super::{COMPONENT, ColourBy, LayerId, Task, Workspace};
use crate::data::{Graph, Progress, Values};
use crate::{compute, io};

const KEY_ADVICE: &str = "Give the title “node” to the column that has the nodes’ names. To take the rows in the order of \
    the nodes, remove the columns of names.";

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

impl Workspace {
    pub(super) fn add_attributes(&mut self, id: LayerId, path: PathBuf) {
        let Some(dataset) = self.scene.layer(id).map(|layer| layer.dataset.clone()) else { return };
        self.sources.push(path.clone());
        let title = format!("Reading {}", path.file_name().unwrap_or_default().display());
        let task = Task::Open(path.clone());
        // Files that go together were most likely saved alike.
        let file = self.details.get(&id).and_then(|details| details.file());
        let encoding = file.and_then(|file| file.options.encoding).or(self.settings.read.encoding);
        let read = move |progress: &Progress| match io::read_attributes(&path, &dataset, None, encoding, progress) {
            // The reader advises a command's option.
            Err(io::Error { fault: io::Fault::Ambiguous { cause, setting: io::Setting::Key }, path }) => {
                Err(format!("{}: {cause}. {KEY_ADVICE}", path.display()).into())
            }
            read => Ok(read?),
        };
        self.request(task, title, read, move |this, mut attributes| {
            let Some(layer) = this.scene.layer_mut(id) else { return };
            for attribute in &mut attributes {
                // The layer may have gained the name while the file was being read.
                attribute.name = layer.dataset.free_name(&attribute.name);
                layer.dataset.attributes.push(attribute.clone());
            }
            layer.appearance.colour_by_one_of(&attributes, &layer.dataset);
        });
    }

    pub(super) fn colour_by_structure(&mut self, id: LayerId, structure: Structure) {
        let Some(graph) = self.scene.layer(id).and_then(|layer| layer.graph.clone()) else { return };
        let find = move |progress: &Progress| Ok(structure.values(&graph, progress)?);
        self.request(Task::Structure(id), "Studying the graph", find, move |this, values| {
            this.derive(id, structure.role(), Some(values));
            let name = this.details.get(&id).and_then(|details| details.derived.get(structure.role())).cloned();
            if let Some((layer, name)) = this.scene.layer_mut(id).zip(name) {
                layer.appearance.set_colour_by(ColourBy::Attribute(name), &layer.dataset);
            }
        });
    }
}
