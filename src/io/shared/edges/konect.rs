//! KONECT's edge lists, whose first line says what kind of graph follows, as in `% bip unweighted`.

use crate::data::{Attribute, Edge, NONE};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Structure {
    Undirected,
    Directed,
    /// The two columns number different nodes, each from 1.
    Bipartite,
}

impl Structure {
    pub fn of(text: &str) -> Option<Self> {
        let line = text
            .trim_start()
            .strip_prefix('%')?
            .split(['\n', '\r'])
            .next()?;
        // A second word gives the kind of weights. A longer line is a remark.
        match line.split_ascii_whitespace().take(3).collect::<Vec<_>>()[..] {
            ["sym"] | ["sym", _] => Some(Self::Undirected),
            ["asym"] | ["asym", _] => Some(Self::Directed),
            ["bip"] | ["bip", _] => Some(Self::Bipartite),
            _ => None,
        }
    }
}

/// Gives the sources and the targets nodes of their own, named as those of a rectangular Matrix
/// Market file are. The attribute tells the sides apart, under the name that NetworkX uses.
pub fn split_sides(names: &mut Vec<String>, edges: &mut [Edge]) -> Attribute {
    let mut rows = [vec![NONE; names.len()], vec![NONE; names.len()]];
    for edge in edges.iter() {
        rows[0][edge.source as usize] = 0;
        rows[1][edge.target as usize] = 0;
    }
    let shared = std::mem::take(names);
    let mut sides = Vec::new();
    for (side, prefix) in ["row", "column"].into_iter().enumerate() {
        for (row, name) in rows[side]
            .iter_mut()
            .zip(&shared)
            .filter(|(row, _)| **row != NONE)
        {
            *row = names.len() as u32;
            names.push(format!("{prefix}{name}"));
            sides.push(side as u8);
        }
    }
    for edge in edges {
        (edge.source, edge.target) = (rows[0][edge.source as usize], rows[1][edge.target as usize]);
    }
    Attribute::new("bipartite", sides)
}
