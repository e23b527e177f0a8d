//! Cytoscape's SIF: on each line a node, and perhaps a kind of interaction and the nodes that it
//! has it with.

use crate::data::Dataset;
use crate::io::shared::edges::Type;
use crate::io::shared::graphs::Builder;
use crate::io::shared::words;
use crate::io::{ErrorKind, Source};

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let text = source.text()?;
    let mut graph = Builder::default();
    let mut is_first = true;
    // One tab anywhere makes tabs the separator, and lets names hold spaces.
    let has_tabs = text
        .split(['\n', '\r'])
        .any(|line| line.trim().contains('\t'));
    words::each_line(&text, 0..text.len(), source.progress, |line| {
        if line.starts_with("# ") {
            return Ok(());
        }
        let mut words = line
            .split(if has_tabs { '\t' } else { ' ' })
            .map(unquoted)
            .filter(|word| !word.is_empty());
        let Some(node) = words.next() else {
            return Ok(());
        };
        let Some(interaction) = words.next() else {
            return graph.row(node).map(drop);
        };
        if std::mem::take(&mut is_first) && is_header(node, interaction) {
            return Ok(());
        }
        let mut targets = words.peekable();
        targets
            .peek()
            .ok_or("an interaction needs a node after it")?;
        targets.try_for_each(|target| {
            let edge = graph.link(node, target, None)?;
            graph
                .edges
                .properties
                .set_typed("interaction", edge, interaction, Type::Text)
        })
    })?;
    graph.finish(source)
}

/// R and spreadsheets put quotes around names.
fn unquoted(word: &str) -> &str {
    let word = word.trim();
    word.strip_prefix('"')
        .and_then(|word| word.strip_suffix('"'))
        .unwrap_or(word)
}

/// The format has no header, but a table that was saved as SIF keeps its own.
fn is_header(first: &str, second: &str) -> bool {
    ["source", "from", "participant_a"]
        .iter()
        .any(|title| first.eq_ignore_ascii_case(title))
        && ["interaction", "interaction_type", "type"]
            .iter()
            .any(|title| second.eq_ignore_ascii_case(title))
}
