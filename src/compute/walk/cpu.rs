//! Walks on the CPU. A core advances a block of walks in turn, so that their cache misses overlap.

use std::ops::Range;

use super::draws::Draws;
use super::step::Stepper;
use super::{Plan, blank_walks};
use crate::compute::Result;
use crate::data::{Cancelled, NONE, Progress, Walks, parallel};

const BLOCK: usize = 32;
/// Steps and attempts between two looks at the cancel flag. One step between hubs can take millions of
/// attempts.
const STRETCH: usize = 1 << 14;

pub fn walks(
    stepper: &Stepper,
    plan: &Plan,
    range: Range<u64>,
    progress: &Progress,
) -> Result<Walks> {
    let mut walks = blank_walks(plan, &range);
    let mut edge_blocks = walks
        .edges
        .iter_mut()
        .flat_map(|edges| edges.chunks_mut(BLOCK * plan.length.max(1)));
    let blocks: Vec<_> = walks
        .nodes
        .chunks_mut(BLOCK * (plan.length + 1))
        .map(|nodes| (nodes, edge_blocks.next()))
        .collect();
    progress.begin("Walking", blocks.len() as u64);
    parallel::try_for_each(blocks.into_iter().enumerate(), |(block, (nodes, edges))| {
        walk_block(
            stepper,
            plan,
            range.start + (block * BLOCK) as u64,
            nodes,
            edges,
            progress,
        )?;
        progress.advance(1)
    })?;
    Ok(walks)
}

fn walk_block(
    stepper: &Stepper,
    plan: &Plan,
    first_walk: u64,
    nodes: &mut [u32],
    mut edges: Option<&mut [u32]>,
    progress: &Progress,
) -> Result<(), Cancelled> {
    let mut keys = [0; BLOCK];
    for ((walk, key), path) in (first_walk..)
        .zip(&mut keys)
        .zip(nodes.chunks_exact_mut(plan.length + 1))
    {
        *key = Draws::walk_key(plan.seed, walk);
        path[0] = plan.starts[(walk % plan.starts.len() as u64) as usize];
    }
    let mut work = 0;
    for step in 0..plan.length {
        // A biased step has too many branches for the processor to run ahead into the next walk.
        if let Some(bias) = stepper.bias.as_ref().filter(|_| step > 0) {
            let paths = nodes.chunks_exact(plan.length + 1).zip(&keys);
            for (path, &key) in paths.filter(|(path, _)| path[step] != NONE) {
                stepper.prefetch(bias, path[step - 1], path[step], Draws::new(key, step));
            }
        }
        for (row, (path, &key)) in nodes
            .chunks_exact_mut(plan.length + 1)
            .zip(&keys)
            .enumerate()
        {
            work += 1;
            if work > STRETCH {
                work = 0;
                progress.check()?;
            }
            let previous = if step == 0 { NONE } else { path[step - 1] };
            let arc = match path[step] {
                NONE => NONE,
                node => stepper.step(previous, node, Draws::new(key, step), &mut work),
            };
            path[step + 1] = if arc == NONE {
                NONE
            } else {
                stepper.graph.targets()[arc as usize]
            };
            if let Some(edges) = &mut edges {
                edges[row * plan.length + step] = arc;
            }
        }
    }
    Ok(())
}
