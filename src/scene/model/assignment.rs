//! Each point of one layer, linked to its nearest in another.

use std::sync::Arc;

use super::LayerId;
use super::spread_rows;
use crate::data::NONE;

#[derive(Clone, Debug)]
pub struct Assignment {
    pub from: LayerId,
    pub to: LayerId,
    /// For each row of `from`, a row of `to` or [`NONE`].
    pub nearest: Arc<Vec<u32>>,
    /// How many rows have a nearest point, and the mean and the greatest of their distances.
    pub assigned: usize,
    pub mean: f64,
    pub furthest: f64,
    pub show_links: bool,
}

impl Assignment {
    /// More lines than this would only fill the view.
    pub const MOST_LINKS: usize = 10_000;

    /// The links to draw, as rows of the two layers: all of them, or a share spread over the rows.
    pub fn links(nearest: &[u32]) -> impl Iterator<Item = (u32, u32)> {
        let rows = spread_rows(nearest.len(), Self::MOST_LINKS);
        rows.map(|row| (row as u32, nearest[row]))
            .filter(|&(_, to)| to != NONE)
    }
}
