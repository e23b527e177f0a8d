//! Whether a graph is bipartite, by a union-find that tracks each node's side.
//! `kernels/walk/bipartite.cu` answers the same question.

use crate::data::Graph;

/// A link is twice a node's parent, plus 1 if the two are on opposite sides. A root has this.
const ROOT: u64 = u64::MAX;

/// The direction and the weight of an arc play no part.
pub fn is_bipartite(graph: &Graph) -> bool {
    let mut links = vec![ROOT; graph.node_count()];
    graph.arcs().all(|arc| {
        let a = link_to_root(&mut links, arc.source);
        let b = link_to_root(&mut links, arc.target);
        let (low, high) = (a.min(b), a.max(b));
        if low >> 1 != high >> 1 {
            links[(high >> 1) as usize] = low ^ (high & 1) ^ 1;
        }
        a != b
    })
}

/// Also shortens the path that it follows.
fn link_to_root(links: &mut [u64], node: u32) -> u64 {
    let mut reached = u64::from(node) << 1;
    loop {
        let node = (reached >> 1) as usize;
        let link = links[node];
        if link == ROOT {
            return reached;
        }
        let next = links[(link >> 1) as usize];
        if next != ROOT {
            links[node] = next ^ (link & 1);
        }
        reached = link ^ (reached & 1);
    }
}
