//! What the user should know about finished work: faults, and remarks on what was guessed or merged.

/// More notices than this would bury the view.
const MOST_SHOWN: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub is_fault: bool,
    pub title: String,
    pub text: String,
}

impl Notice {
    /// Says that `doing`, such as "Opening scan.ply", failed, and why.
    pub fn fault(doing: &str, cause: impl ToString) -> Self {
        Self { is_fault: true, title: format!("{doing} failed"), text: cause.to_string() }
    }

    pub fn note(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self { is_fault: false, title: title.into(), text: text.into() }
    }
}

/// The notices that have not been dismissed, oldest first.
#[derive(Debug, Default)]
pub struct Notices(Vec<Notice>);

impl Notices {
    /// The newest few. The rest appear as these are dismissed.
    pub fn shown(&self) -> &[Notice] {
        &self.0[self.0.len().saturating_sub(MOST_SHOWN)..]
    }

    /// Adds a notice in place of any with its title, since a dragged slider repeats its faults.
    pub(super) fn post(&mut self, notice: Notice) {
        self.0.retain(|other| other.title != notice.title);
        self.0.push(notice);
    }

    pub(super) fn dismiss(&mut self, notice: &Notice) {
        self.0.retain(|other| other != notice);
    }

    /// Drops the fault of something that has now worked.
    pub(super) fn resolve(&mut self, doing: &str) {
        let title = Notice::fault(doing, "").title;
        self.0.retain(|other| other.title != title);
    }
}
