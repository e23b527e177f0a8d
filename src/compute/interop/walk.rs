//! Walks on a list of arcs that is already on a GPU. The results are written there too.

use super::{DeviceSlice, StreamGuard};
use crate::compute::cuda::abi::Survey;
use crate::compute::cuda::primitives::{Pairs, Primitives, bits_for};
use crate::compute::cuda::{Buffer, Grid};
use crate::compute::walk::cuda::Launcher;
use crate::compute::walk::{ARCS_PER_STEP, DeviceGraph, Plan, SHORT_ROW, check_bias};
use crate::compute::{Error, Result, Timings};
use crate::data::{GraphError, MAX_ROWS, NONE, Progress};

/// One walk from each start, along arcs of equal weight in any order. A repeated arc counts each
/// time.
#[derive(Clone, Copy, Debug)]
pub struct DeviceWalks {
    pub sources: DeviceSlice<i64>,
    pub targets: DeviceSlice<i64>,
    pub starts: DeviceSlice<i64>,
    /// What errors call those three.
    pub names: [&'static str; 3],
    /// One more than the largest id, if not given.
    pub node_count: Option<usize>,
    pub p: f64,
    pub q: f64,
    pub length: usize,
    pub seed: u64,
    /// Starts × (length + 1). After a dead end a walk repeats its last node.
    pub nodes: DeviceSlice<i64>,
    /// Starts × length: each step's arc, and −1 after a dead end.
    pub arcs: Option<DeviceSlice<i64>>,
    /// Whether arcs are numbered as listed, and not in the order of their sources and targets.
    pub numbers_as_listed: bool,
}

/// The largest id among the sources, the targets and the starts.
fn largest(survey: &Survey) -> [u64; 3] {
    [
        survey.largest_source,
        survey.largest_target,
        survey.largest_start,
    ]
}

impl DeviceWalks {
    fn check(&self) -> Result<()> {
        let count = self.starts.len();
        let arcs = self.sources.len();
        check_bias(self.p, self.q)?;
        Error::check_limit("the length of a walk", MAX_ROWS, self.length)?;
        Error::check_limit("the number of walks", MAX_ROWS, count)?;
        Error::check_equal(
            "entries",
            ("the sources", arcs),
            ("the targets", self.targets.len()),
        )?;
        if arcs >= NONE as usize {
            return Err(GraphError::TooManyEdges(arcs).into());
        }
        self.nodes
            .check_len(count.saturating_mul(self.length + 1))?;
        self.arcs
            .map_or(Ok(()), |taken| taken.check_len(count * self.length))
    }

    fn check_nodes(&self, survey: &Survey) -> Result<()> {
        let limit = self.node_count.unwrap_or(MAX_ROWS).min(MAX_ROWS);
        for (list, nodes) in [self.sources, self.targets, self.starts]
            .into_iter()
            .enumerate()
        {
            if !nodes.is_empty() && largest(survey)[list] >= limit as u64 {
                return Err(Error::Node {
                    list: self.names[list],
                    limit,
                    node: largest(survey)[list].cast_signed(),
                });
            }
        }
        Ok(())
    }
}

impl StreamGuard {
    /// Takes the walks that a [`Walker`](crate::compute::walk::Walker) would with this seed.
    pub fn walks(&self, walks: DeviceWalks) -> Result<()> {
        walks.check()?;
        let DeviceWalks {
            p, q, length, seed, ..
        } = walks;
        let gpu = self.gpu;
        let count = walks.starts.len();
        let arcs = walks.sources.len();
        let [sources_i64, targets_i64, starts_i64] =
            [walks.sources, walks.targets, walks.starts].map(|ids| self.borrow(ids));
        let targets = gpu.allocate(arcs)?;
        let starts = gpu.allocate(count)?;
        let survey = gpu.filled::<Survey>(1, 0)?;
        // SAFETY: every arc has a source and a target, and every target and start a 32-bit copy.
        unsafe {
            self.converters()?.survey_walks(
                gpu.striding(arcs.max(count)),
                &sources_i64,
                &targets_i64,
                arcs,
                &targets,
                &starts_i64,
                count,
                &starts,
                SHORT_ROW,
                &survey,
            )
        }?;
        let survey = gpu.read(&survey, 0)?;
        walks.check_nodes(&survey)?;

        let (graph, places) = self.graph(&walks, &survey, targets)?;
        let plan = Plan {
            p,
            q,
            length,
            seed,
            starts: Vec::new(),
            walks_per_start: 1,
            with_edges: walks.arcs.is_some(),
        };
        let launcher =
            Launcher::starting_at(gpu, &graph, &plan, starts, &mut Timings::discarded())?;
        let taken = walks.arcs.map(|taken| self.borrow(taken));
        let numbers = places.filter(|_| walks.numbers_as_listed);
        // SAFETY: the outputs' lengths were checked, and every arc has a place.
        unsafe {
            launcher.write(
                0..count as u64,
                &self.borrow(walks.nodes),
                taken.as_ref(),
                numbers.as_ref(),
                &Progress::default(),
            )
        }
    }

    /// The arcs in compressed rows, from their `targets` as listed, and where each was listed if
    /// they may have moved.
    fn graph(
        &self,
        walks: &DeviceWalks,
        survey: &Survey,
        targets: Buffer<u32>,
    ) -> Result<(DeviceGraph, Option<Buffer<u32>>)> {
        let gpu = self.gpu;
        let kernels = self.converters()?;
        let arcs = targets.len();
        let nodes = largest(survey).into_iter().fold(0, u64::max) as usize + 1;
        let sources = self.borrow(walks.sources);
        let offsets = gpu.allocate(nodes + 1)?;
        let wants_sets = (survey.has_long_rows != 0 || survey.is_unsorted != 0)
            && walks.nodes.len() > arcs / ARCS_PER_STEP;
        if survey.is_unsorted == 0 && survey.has_repeats == 0 {
            // SAFETY: every node has an offset, and so has the end.
            unsafe {
                kernels.find_offsets(Grid::covering(nodes + 1), &sources, arcs, nodes, &offsets)
            }?;
            return Ok((
                DeviceGraph::unweighted(offsets, targets, None, wants_sets),
                None,
            ));
        }

        let node_bits = bits_for(nodes);
        let mut pairs = Pairs::allocate(gpu, arcs)?;
        // SAFETY: every arc has a pair.
        unsafe {
            kernels.key_arcs(
                Grid::covering(arcs),
                &sources,
                &targets,
                arcs,
                node_bits,
                &pairs.keys,
                &pairs.values,
            )
        }?;
        if survey.is_unsorted != 0 {
            pairs = Primitives::load(gpu, &mut Timings::discarded())?.sort(pairs, 2 * node_bits)?;
        }
        let heaviest = (walks.p != 1.0 || walks.q != 1.0)
            .then(|| gpu.filled::<f64>(nodes, 0))
            .transpose()?;
        // SAFETY: the keys are sorted and name nodes, each of which has an offset and, if needed, a
        // heaviest target.
        unsafe {
            let grid = Grid::covering(arcs.max(nodes + 1));
            kernels.unpack_arcs(
                grid,
                &pairs.keys,
                arcs,
                nodes,
                node_bits,
                &offsets,
                &targets,
            )?;
            if let Some(heaviest) = &heaviest {
                kernels.find_heaviest(grid, &pairs.keys, arcs, node_bits, &offsets, heaviest)?;
            }
        }
        Ok((
            DeviceGraph::unweighted(offsets, targets, heaviest, wants_sets),
            Some(pairs.values),
        ))
    }
}
