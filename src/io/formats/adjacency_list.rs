//! Adjacency lists: on each line a node, and then all its neighbours.

use crate::data::{Dataset, Edge};
use crate::io::shared::graphs::Builder;
use crate::io::shared::words;
use crate::io::{ErrorKind, Source};

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let text = source.text()?;
    let mut graph = Builder::default();
    words::each_line(&text, 0..text.len(), source.progress, |line| {
        if line.starts_with(['#', '%']) {
            return Ok(());
        }
        let mut names = words::split(line)?;
        // Names may hold commas, so these separate only where blanks do not.
        if names == [line] || names[0].ends_with([',', ';']) && !line.starts_with('"') {
            names = line.split([',', ';']).map(str::trim).collect();
        }
        let mut names = names
            .into_iter()
            .take_while(|name| *name != "#")
            .filter(|name| !name.is_empty());
        let Some(node) = names.next() else {
            return Ok(());
        };
        let node = graph.row(node.strip_suffix(':').unwrap_or(node))?;
        for name in names {
            let edge = Edge::new(node, graph.row(name)?);
            graph.edges.push(edge, None);
        }
        Ok(())
    })?;
    graph.finish(source)
}
