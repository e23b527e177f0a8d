//! Column names as a format allows them.

use std::collections::HashSet;

use crate::data::Progress;
use crate::io::error::quoted;

/// Gives each wanted name a spelling that a format allows and that no earlier one has.
pub struct Names<'a> {
    taken: HashSet<String>,
    is_allowed: fn(char) -> bool,
    progress: &'a Progress,
}

impl<'a> Names<'a> {
    pub fn new(reserved: &[&str], is_allowed: fn(char) -> bool, progress: &'a Progress) -> Self {
        Self {
            taken: reserved.iter().map(|&name| name.to_owned()).collect(),
            is_allowed,
            progress,
        }
    }

    /// For another set of names, under the same rules.
    pub fn fresh(&self) -> Self {
        Self::new(&[], self.is_allowed, self.progress)
    }

    pub fn claim(&mut self, wanted: &str) -> String {
        let plain = if wanted.is_empty() {
            "_".to_owned()
        } else {
            wanted.replace(|c| !(self.is_allowed)(c), "_")
        };
        let mut spellings =
            std::iter::once(plain.clone()).chain((2..).map(|number| format!("{plain}_{number}")));
        let name = spellings
            .find(|name| !self.taken.contains(name))
            .unwrap_or_default();
        self.taken.insert(name.clone());
        if name != wanted {
            self.progress
                .note(format!("Wrote {} as \"{name}\".", quoted(wanted)));
        }
        name
    }
}
