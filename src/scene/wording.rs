//! The library's remedies, worded as the window's menus and choices.

use std::path::Path;

use crate::data::{Progress, Remedy};
use crate::io;

/// What the preview asks for, to settle how a file is read.
pub fn preview_question(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::Kind | Remedy::Matrix => "Choose what the rows are",
        Remedy::Header | Remedy::NoHeader => "Choose what the first row is",
        Remedy::Decimal => "Choose the decimal mark",
        Remedy::Columns | Remedy::MissingEnd | Remedy::Key | Remedy::AttributeColumn => {
            "Choose the columns' roles"
        }
        Remedy::Ends | Remedy::QuotesOrEnds => {
            "Choose the columns' roles, the separator or the format Adjacency list"
        }
        Remedy::Floats | Remedy::KittiOrFloats => "Choose the floats of a point",
        Remedy::Format => "Choose the format",
        Remedy::Encoding => "Choose the encoding",
        Remedy::Directed => "Choose whether the edges are directed",
        Remedy::Weights => "Choose the column of weights",
        Remedy::RemoveOutliers => "Remove the outliers",
    }
}

/// Points the notes on a text table to its preview. Other files have none, and keep neutral words.
pub fn reword_notes(path: &Path, progress: &Progress) {
    if !io::is_table(path) {
        return;
    }
    let advice = |remedy| match remedy {
        Remedy::NoHeader => "If it is data, use File > Reopen the table".to_owned(),
        Remedy::Directed => "Use File > Reopen the table to keep the directions apart".to_owned(),
        other => other.to_string(),
    };
    for note in progress.take_typed_notes() {
        progress.note(note.message(advice));
    }
}

/// A table of attributes has no preview, so its key is settled in the file itself.
pub fn attributes_error(error: &io::Error) -> String {
    error.message(|remedy| match remedy {
        Remedy::Key => {
            "Give the title “node” to the column that has the nodes’ names. To take the rows in the \
             order of the nodes, remove the columns of names."
                .to_owned()
        }
        other => other.to_string(),
    })
}
