//! Plain edge lists. They are read as any text table of edges is.

use std::fs::File;
use std::io::{BufWriter, Write};

use crate::data::{Dataset, Progress};
use crate::io::ErrorKind;
use crate::io::shared::escapes::{EDGE_LIST_HEADING, to_word};
pub use crate::io::table::read_edge_list as read;
use crate::io::write::edges::Listed;
use crate::io::write::text::Spellings;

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
    let words = Spellings::of(listed.names, |name| match to_word(name) {
        word if word.contains('#') => word.replace('#', "%23").into(),
        word => word,
    });
    progress.begin("Writing", listed.place_count() as u64);
    listed.write_lines(file, progress, |_, edge, text| {
        words.push(text, edge.source, ' ');
        words.push(text, edge.target, ' ');
        listed.push_weight(text, edge, ' ');
        text.pop();
        text.push('\n');
    })
}
