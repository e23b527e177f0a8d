//! Turns neighbour lists into a graph.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use crate::compute::host::Scatter;
use crate::compute::{Phase, Result, Timed};
use crate::data::{Graph, GraphError, NONE, Neighbours, Progress};

/// Keeps every listed arc, and adds its reverse where that is not listed too.
pub fn undirected(neighbours: Timed<Neighbours>, progress: &Progress) -> Result<Timed<Graph>> {
    let Timed { value: neighbours, mut timings } = neighbours;
    let (count, k) = (neighbours.query_count(), neighbours.k());
    let list = |node: usize| {
        let padded = &neighbours.indices[node * k..][..k];
        &padded[..padded.partition_point(|&index| index != NONE)]
    };
    let one_way = |node: usize| list(node).iter().filter(move |&&other| !list(other as usize).contains(&(node as u32)));

    let value = timings.measure(Phase::Build, || -> Result<Graph> {
        progress.begin("Linking neighbours", 0);
        let ends: Vec<AtomicU32> = (0..count).into_par_iter().map(|node| (list(node).len() as u32).into()).collect();
        let reversed: Vec<(u32, u32, u32)> = (0..count)
            .into_par_iter()
            .flat_map_iter(|node| one_way(node).map(move |&other| (other, node as u32)))
            .map(|(source, target)| (source, ends[source as usize].fetch_add(1, Relaxed), target))
            .collect();
        progress.check()?;
        let arcs: usize = ends.par_iter().map(|end| end.load(Relaxed) as usize).sum();
        if arcs >= NONE as usize {
            return Err(GraphError::TooManyEdges(arcs).into());
        }
        let mut offsets = vec![0];
        ends.iter().for_each(|end| offsets.push(offsets[offsets.len() - 1] + end.load(Relaxed)));
        let mut targets = vec![0; arcs];
        let scatter = Scatter::new(&mut targets);
        reversed.par_iter().for_each(|&(source, place, target)| {
            let arc = (offsets[source as usize] + place) as usize;
            // SAFETY: the counter gave each reversed arc its own place in its source's row.
            (unsafe { scatter.part(arc..arc + 1) })[0] = target;
        });
        (0..count).into_par_iter().for_each(|node| {
            // SAFETY: rows do not overlap.
            let row = unsafe { scatter.part(offsets[node] as usize..offsets[node + 1] as usize) };
            row[..list(node).len()].copy_from_slice(list(node));
            row.sort_unstable();
        });
        Ok(Graph::from_sorted_rows(offsets, targets, false))
    })?;
    Ok(Timed { value, timings })
}
