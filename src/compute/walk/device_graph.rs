//! A graph and its sampling tables on the GPU; see `kernels/walk/graph.cuh`.

use super::step::SHORT_ROW;
use super::tables::{Alias, Tables};
use crate::compute::cuda::abi::{self, Arg};
use crate::compute::cuda::{Buffer, Gpu, Grid, Module, Program, WARP};
use crate::compute::host::Cached;
use crate::compute::{Phase, Result, Timings};
use crate::data::Graph;

pub fn bipartite_program() -> Program {
    Program::new("walk/bipartite.cu")
}

pub struct DeviceGraph {
    offsets: Buffer<u32>,
    targets: Buffer<u32>,
    aliases: Option<Buffer<Alias>>,
    shares: Option<Buffer<f64>>,
    sums: Option<Buffer<f64>>,
    heaviest: Option<Buffer<f64>>,
    wants_sets: bool,
    /// Two slots for each arc, made for the first biased walk.
    sets: Cached<Buffer<u32>>,
    is_bipartite: Cached<bool>,
}

impl DeviceGraph {
    pub fn upload(gpu: &Gpu, graph: &Graph, tables: &Tables) -> Result<Self> {
        let weighting = tables.weighting.as_ref();
        Ok(Self {
            offsets: gpu.upload(graph.offsets())?,
            targets: gpu.upload(graph.targets())?,
            aliases: weighting
                .map(|weighting| gpu.upload(&weighting.aliases))
                .transpose()?,
            shares: weighting
                .map(|weighting| gpu.upload(&weighting.shares))
                .transpose()?,
            sums: weighting
                .map(|weighting| gpu.upload(&weighting.sums))
                .transpose()?,
            heaviest: tables
                .heaviest
                .as_ref()
                .map(|heaviest| gpu.upload(heaviest))
                .transpose()?,
            wants_sets: graph
                .offsets()
                .windows(2)
                .any(|ends| (ends[1] - ends[0]) as usize > SHORT_ROW),
            sets: Cached::default(),
            is_bipartite: Cached::default(),
        })
    }

    /// Biased walks need `heaviest` if arcs may repeat.
    pub fn unweighted(
        offsets: Buffer<u32>,
        targets: Buffer<u32>,
        heaviest: Option<Buffer<f64>>,
        wants_sets: bool,
    ) -> Self {
        Self {
            offsets,
            targets,
            aliases: None,
            shares: None,
            sums: None,
            heaviest,
            wants_sets,
            sets: Cached::default(),
            is_bipartite: Cached::default(),
        }
    }

    pub(super) fn arc_count(&self) -> usize {
        self.targets.len()
    }

    pub(super) fn is_weighted(&self) -> bool {
        self.aliases.is_some()
    }

    /// Whether it has neither weights nor repeated arcs.
    pub(super) fn is_simple(&self) -> bool {
        self.heaviest.is_none()
    }

    pub(super) fn is_bipartite(&self, gpu: &Gpu, timings: &mut Timings) -> Result<bool> {
        let answer = self.is_bipartite.get_or_make(|| {
            let kernels = gpu.module(bipartite_program(), timings)?;
            gpu.measure(timings, Phase::Build, || {
                let nodes = self.offsets.len() - 1;
                let links = gpu.filled::<u64>(nodes, 0xff)?;
                let is_found = gpu.filled::<u32>(1, 0)?;
                let grid = gpu.striding(self.targets.len());
                // SAFETY: every node has a link, and the arcs lead to nodes.
                unsafe {
                    kernels.find_odd_cycle(
                        grid,
                        &self.offsets,
                        &self.targets,
                        nodes,
                        &links,
                        &is_found,
                    )
                }?;
                Ok(gpu.read(&is_found, 0)? == 0)
            })
        })?;
        Ok(*answer)
    }

    /// Gives the long rows their hash sets, if they want them and have none yet.
    pub(super) fn prepare_sets(
        &self,
        gpu: &Gpu,
        kernels: &Module,
        timings: &mut Timings,
    ) -> Result<()> {
        if self.wants_sets {
            self.sets.get_or_make(|| {
                gpu.measure(timings, Phase::Build, || self.make_sets(gpu, kernels))
            })?;
        }
        Ok(())
    }

    fn make_sets(&self, gpu: &Gpu, kernels: &Module) -> Result<Buffer<u32>> {
        let sets = gpu.filled(2 * self.targets.len(), 0xff)?;
        let nodes = self.offsets.len() - 1;
        // SAFETY: every arc has two slots.
        unsafe { kernels.fill_sets(Grid::covering(nodes * WARP), self, nodes, &sets) }?;
        Ok(sets)
    }
}

impl Arg<abi::Graph> for DeviceGraph {
    fn arg(&self) -> abi::Graph {
        abi::Graph {
            offsets: self.offsets.arg(),
            targets: self.targets.arg(),
            aliases: self.aliases.arg(),
            shares: self.shares.arg(),
            sums: self.sums.arg(),
            heaviest: self.heaviest.arg(),
            sets: self.sets.get().as_deref().arg(),
        }
    }
}
