//! A table that is in doubt, or that the user wants to read another way, waits in a preview until
//! it is settled.

use std::collections::VecDeque;

use super::open;
use crate::data::{Progress, Remedy};
use crate::io::{Edition, ErrorKind, Excerpt, Preview, ReadOptions};
use crate::scene::context::Context;
use crate::scene::error::{ActionError, Result};
use crate::scene::jobs::Task;
use crate::scene::model::{LayerId, Reading};

#[derive(Default)]
pub struct Previews {
    /// Tables that wait for the user's choices. The first is in the preview.
    pub waiting: VecDeque<PendingTable>,
}

pub struct PendingTable {
    pub reading: Reading,
    pub preview: Preview,
    /// The layer that gives way once this one has loaded.
    pub replaces: Option<LayerId>,
    /// What the whole file left in doubt, which may lie below the previewed lines. Any new choice
    /// answers it.
    doubt: Option<(String, Remedy)>,
    excerpt: Excerpt,
}

impl PendingTable {
    /// Why the table cannot be opened yet, and which choice would settle it.
    pub fn doubt(&self) -> Option<(&str, Remedy)> {
        match &self.preview.error {
            Some(ErrorKind::Ambiguous { cause, remedy }) => Some((cause, *remedy)),
            _ => self
                .doubt
                .as_ref()
                .map(|(cause, remedy)| (cause.as_str(), *remedy)),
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

pub fn reopen(cx: &mut Context, layer: LayerId) -> Result {
    let mut reading = cx
        .scene
        .get(layer)?
        .source
        .table()
        .ok_or(ActionError::NotATable)?
        .clone();
    // The layer may have come from an old scene, and its results do not follow it here.
    reading.options.edition = Edition::default();
    start(cx, reading, Some(layer), None);
    Ok(())
}

pub fn start(
    cx: &mut Context,
    reading: Reading,
    replaces: Option<LayerId>,
    doubt: Option<(String, Remedy)>,
) {
    let task = Task::Open(reading.path.clone());
    let title = format!("Opening {}", reading.name());
    let load = move |progress: &Progress| {
        let excerpt = Excerpt::read(&reading.path, progress)?;
        Ok(PendingTable {
            preview: excerpt.preview(&reading.options),
            reading,
            replaces,
            doubt,
            excerpt,
        })
    };
    cx.request_for(task, title, load, |this: &mut Previews, _, table| {
        this.waiting.push_back(table);
        Ok(())
    });
}

impl Previews {
    pub(super) fn step(&mut self, cx: &mut Context, step: PreviewStep) {
        let Some(mut table) = self.waiting.pop_front() else {
            return;
        };
        match step {
            PreviewStep::Choose(options) => {
                table.preview = table.excerpt.preview(&options);
                table.doubt = None;
                table.reading.options = options;
                self.waiting.push_front(table);
            }
            PreviewStep::Open => open::read(cx, table.reading, table.replaces),
            PreviewStep::Dismiss => {}
        }
    }
}
