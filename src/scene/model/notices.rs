//! What the user should know about finished work: errors, and remarks on what was guessed or
//! merged.

use std::collections::HashMap;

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
pub struct Notices {
    notices: Vec<Notice>,
    /// By title: when each was last posted, as the count of all posts until then.
    numbers: HashMap<String, u64>,
    posts: u64,
}

impl Notices {
    /// The newest few. The rest appear as these are dismissed.
    pub fn shown(&self) -> &[Notice] {
        &self.notices[self.notices.len().saturating_sub(MOST_SHOWN)..]
    }

    /// All of them, each with a number that changes if it is posted again.
    pub fn numbered(&self) -> impl DoubleEndedIterator<Item = (u64, &Notice)> {
        self.notices
            .iter()
            .map(|notice| (self.numbers[&notice.title], notice))
    }

    /// Adds a notice in place of any with its title, since a dragged slider repeats its errors.
    pub(crate) fn post(&mut self, notice: Notice) {
        self.notices.retain(|other| other.title != notice.title);
        self.posts += 1;
        self.numbers.insert(notice.title.clone(), self.posts);
        self.notices.push(notice);
    }

    pub(crate) fn dismiss(&mut self, notice: &Notice) {
        self.notices.retain(|other| other != notice);
    }

    /// Drops the refusal of an earlier action, once the user has gone on to another.
    pub(crate) fn move_on(&mut self) {
        let title = Notice::refusal("").title;
        self.notices.retain(|other| other.title != title);
    }

    /// Drops the error of something that has now worked.
    pub(crate) fn resolve(&mut self, doing: &str) {
        let title = Notice::error(doing, "").title;
        self.notices.retain(|other| other.title != title);
    }
}
