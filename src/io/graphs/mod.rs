//! Graph formats other than edge lists. Each parser tells one `Builder` of the nodes and edges that
//! it meets.

pub mod adjacency;
mod builder;
pub mod gexf;
pub mod gml;
pub mod graphml;
pub mod matrix_market;
pub mod pajek;
pub mod sif;
mod xml;

use builder::Builder;

/// Real files nest less than ten deep.
const MAX_DEPTH: usize = 256;

fn check_depth(depth: usize) -> Result<(), String> {
    if depth < MAX_DEPTH {
        Ok(())
    } else {
        Err(format!(
            "this is nested deeper than the limit of {MAX_DEPTH}"
        ))
    }
}
