//! The window's state for the table, the filters and the sheet of labels. It is never undone.

use std::collections::HashMap;
use std::sync::Weak;

use crate::render::Histogram;
use crate::scene::LayerId;
use crate::scene::region::RowSet;
use crate::scene::table::{Listing, Sheet};

#[derive(Default)]
pub struct RowsState {
    pub table: TableState,
    /// What is typed as a further condition.
    pub new_condition: String,
    /// The place and the text of the condition that is being edited.
    pub edited_condition: Option<(usize, String)>,
    /// The field for a further condition should take the keyboard.
    pub wants_condition: bool,
    /// Present while it is open.
    pub label_sheet: Option<LabelSheet>,
    /// The column that was last given a label.
    pub labelled_column: Option<String>,
}

#[derive(Default)]
pub struct TableState {
    /// The place at the top. A 32-bit float could not tell the lines of a large table apart.
    pub top: f64,
    /// How far the columns are scrolled, in points.
    pub left: f64,
    /// The place of the line that was last gone to.
    pub cursor: Option<usize>,
    /// The cursor should come into sight.
    pub reveals_cursor: bool,
    /// What a key asked for.
    pub step: Option<Step>,
    /// The cursor's line is being settled, and the one that takes its place is next.
    pub awaits_next: bool,
    /// What was last shown, to tell when either changes.
    pub listing: Weak<Listing>,
    pub selected_row: Option<u32>,
    pub columns: ColumnLooks,
    /// Those that the user has dragged, by the column's name.
    pub widths: HashMap<String, f32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Previous,
    Next,
    /// Gives the cursor's row the label that its neighbours suggest.
    Accept,
}

/// What has been worked out for drawing the columns of one sheet, by their places.
#[derive(Default)]
pub struct ColumnLooks {
    pub sheet: Weak<Sheet>,
    pub widths: Vec<f32>,
    pub histograms: HashMap<usize, Histogram>,
    /// Of the lines that `selection` has: each bin's count.
    pub selected_counts: HashMap<usize, Vec<usize>>,
    pub selection: Weak<RowSet>,
}

pub struct LabelSheet {
    pub layer: LayerId,
    /// An attribute's name, or `None` for a new one.
    pub column: Option<String>,
    pub new_name: String,
    pub value: String,
    /// The values that `column` has, once they have been read.
    pub known: Option<Vec<String>>,
    pub wants_focus: bool,
}
