//! What the user should know about finished work: errors, and remarks on what was guessed or
//! merged.

/// More notices than this would bury the view.
const MOST_SHOWN: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub is_error: bool,
    pub title: String,
    pub text: String,
}

impl Notice {
    /// Says that `doing`, such as "Opening scan.ply", failed, and why.
    pub fn error(doing: &str, cause: impl ToString) -> Self {
        Self {
            is_error: true,
            title: format!("{doing} failed"),
            text: cause.to_string(),
        }
    }

    /// Says why an action could not be carried out.
    pub fn refusal(cause: impl ToString) -> Self {
        Self {
            is_error: true,
            title: "Nothing was done".to_owned(),
            text: cause.to_string(),
        }
    }

    pub fn note(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            is_error: false,
            title: title.into(),
            text: text.into(),
        }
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

    /// Adds a notice in place of any with its title, since a dragged slider repeats its errors.
    pub(crate) fn post(&mut self, notice: Notice) {
        self.0.retain(|other| other.title != notice.title);
        self.0.push(notice);
    }

    pub(crate) fn dismiss(&mut self, notice: &Notice) {
        self.0.retain(|other| other != notice);
    }

    /// Drops the refusal of an earlier action, once the user has gone on to another.
    pub(crate) fn move_on(&mut self) {
        let title = Notice::refusal("").title;
        self.0.retain(|other| other.title != title);
    }

    /// Drops the error of something that has now worked.
    pub(crate) fn resolve(&mut self, doing: &str) {
        let title = Notice::error(doing, "").title;
        self.0.retain(|other| other.title != title);
    }
}
