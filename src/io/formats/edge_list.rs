//! Plain edge lists. They are read as any text table of edges is.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::data::{Dataset, Progress};
use crate::io::ErrorKind;
use crate::io::shared::escapes::{EDGE_LIST_HEADING, to_word};
pub use crate::io::table::read_edge_list as read;
use crate::io::write::edges::Listed;
use crate::io::write::text::write_items;

/// Two words and perhaps a weight on each line, under a comment that says how to read them.
pub fn write(
    file: &mut BufWriter<File>,
    dataset: &Dataset,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let listed = Listed::of(dataset, false)?;
    listed.note_left_out("an edge list", dataset, progress);
    writeln!(
        file,
        "{EDGE_LIST_HEADING}{}",
        if listed.graph.is_directed() {
            "directed"
        } else {
            "undirected"
        }
    )?;
    // NetworkX takes a # anywhere for the start of a comment.
    let words: Vec<_> = listed
        .names
        .iter()
        .map(|name| to_word(name).replace('#', "%23"))
        .collect();
    progress.begin("Writing", listed.edges.len() as u64);
    write_items(file, listed.edges.len(), 3, progress, |index, text| {
        let edge = listed.edges[index];
        text.extend([
            &words[edge.source as usize],
            " ",
            &words[edge.target as usize],
        ]);
        listed.push_weight(text, " ", edge);
        text.push('\n');
    })
}
