//! Turns neighbour lists into a graph.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::compute::host::Scatter;
use crate::compute::{Phase, Result, Timed};
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Graph, GraphError, NONE, Neighbours, Progress};

/// Keeps every listed arc, and adds its reverse where that is not listed too.
pub fn undirected(neighbours: Timed<Neighbours>, progress: &Progress) -> Result<Timed<Graph>> {
    let Timed { value: neighbours, mut timings } = neighbours;
    let count = neighbours.query_count();
    let list = |node: usize| neighbours.indices_of(node);
    let one_way = |node: usize| list(node).iter().filter(move |&&other| !list(other as usize).contains(&(node as u32)));

    let value = timings.measure(Phase::Build, || -> Result<Graph> {
        progress.begin("Linking neighbours", 0);
        let ends = parallel::collect(count, |node| AtomicU32::new(list(node).len() as u32));
        let claim = |source: u32| ends[source as usize].fetch_add(1, Relaxed);
        let reversed = parallel::try_map(blocks(count, BLOCK), |nodes| {
            let arcs = nodes.flat_map(|node| one_way(node).map(move |&other| (other, node as u32)));
            progress.check().map(|()| Vec::from_iter(arcs.map(|(source, target)| (source, claim(source), target))))
        })?;
        let arcs: usize = ends.iter().map(|end| end.load(Relaxed) as usize).sum();
        if arcs >= NONE as usize {
            return Err(GraphError::TooManyEdges(arcs).into());
        }
        let mut offsets = vec![0];
        ends.iter().for_each(|end| offsets.push(offsets[offsets.len() - 1] + end.load(Relaxed)));
        let mut targets = vec![0; arcs];
        let scatter = Scatter::new(&mut targets);
        parallel::for_each(reversed, |arcs| {
            for (source, place, target) in arcs {
                let arc = (offsets[source as usize] + place) as usize;
                // SAFETY: the counter gave each reversed arc its own place in its source's row.
                (unsafe { scatter.part(arc..arc + 1) })[0] = target;
            }
        });
        parallel::for_each(blocks(count, BLOCK), |nodes| {
            for node in nodes {
                // SAFETY: rows do not overlap.
                let row = unsafe { scatter.part(offsets[node] as usize..offsets[node + 1] as usize) };
                row[..list(node).len()].copy_from_slice(list(node));
                row.sort_unstable();
            }
        });
        Ok(Graph::from_sorted_rows(offsets, targets, false))
    })?;
    Ok(Timed { value, timings })
}
