//! A table that is in doubt, or that the user wants to read another way, waits in a preview until it is settled.

use std::path::PathBuf;

use super::{LayerId, Task, Workspace};
use crate::data::Progress;
use crate::io::{Excerpt, Fault, Preview, ReadOptions, Setting};

/// A file and the options to read it with.
#[derive(Clone, Debug)]
pub struct Reading {
    pub path: PathBuf,
    pub options: ReadOptions,
    /// The layer that gives way once this one has loaded.
    pub replaces: Option<LayerId>,
}

impl Reading {
    pub fn name(&self) -> String {
        super::document::file_name(&self.path)
    }
}

pub struct PendingTable {
    pub reading: Reading,
    pub preview: Preview,
    /// What the whole file left in doubt, which may lie below the previewed lines. Any new choice answers it.
    doubt: Option<(String, Setting)>,
    excerpt: Excerpt,
}

impl PendingTable {
    /// Why the table cannot be opened yet, and which choice would settle it.
    pub fn doubt(&self) -> Option<(&str, Setting)> {
        match &self.preview.fault {
            Some(Fault::Ambiguous { cause, setting }) => Some((cause, *setting)),
            _ => self.doubt.as_ref().map(|(cause, setting)| (cause.as_str(), *setting)),
        }
    }
}

/// What can be done with the table in the preview.
#[derive(Clone, Debug)]
pub enum PreviewStep {
    Choose(ReadOptions),
    Open,
    Dismiss,
}

impl Workspace {
    pub(super) fn reopen(&mut self, layer: LayerId) {
        if let Some(reading) = self.details.get(&layer).and_then(|details| details.table().cloned()) {
            self.start_preview(Reading { replaces: Some(layer), ..reading }, None);
        }
    }

    pub(super) fn start_preview(&mut self, reading: Reading, doubt: Option<(String, Setting)>) {
        let (task, title) = (Task::Open(reading.path.clone()), format!("Opening {}", reading.name()));
        let load = move |progress: &Progress| {
            let excerpt = Excerpt::read(&reading.path, progress)?;
            Ok(PendingTable { preview: excerpt.preview(&reading.options), reading, doubt, excerpt })
        };
        self.request(task, title, load, |this, table| this.pending_tables.push_back(table));
    }

    pub(super) fn step_preview(&mut self, step: PreviewStep) {
        let Some(mut table) = self.pending_tables.pop_front() else { return };
        match step {
            PreviewStep::Choose(options) => {
                (table.preview, table.doubt) = (table.excerpt.preview(&options), None);
                table.reading.options = options;
                self.pending_tables.push_front(table);
            }
            PreviewStep::Open => self.read(table.reading),
            PreviewStep::Dismiss => {}
        }
    }
}
