//! Turns the sources in `kernels/` into machine code for one GPU, with a cache on disk.
//!
//! The output is a CUBIN and not PTX, because drivers reject PTX from a compiler newer than
//! themselves.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::nvrtc::{Compiled, Nvrtc};
use super::{HOPPER, cache};
use crate::compute::{Error, Result};

macro_rules! sources {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("../../../kernels/", $name)))),+] };
}

/// Every file that a program may name or include, by its path from `kernels/`. NVRTC sees no
/// folders, so an `#include` must give that whole path too.
const SOURCES: &[(&str, &str)] = sources![
    "cuda/cells.cuh",
    "cuda/common.cuh",
    "cuda/disjoint_sets.cuh",
    "cuda/hilbert.cuh",
    "cuda/real.cuh",
    "cuda/scan.cu",
    "cuda/sort.cu",
    "cuda/timebox.cuh",
    "distance/distance.cu",
    "embed/embed.cu",
    "interop/convert.cu",
    "layout/layout.cu",
    "project/epoch.cu",
    "project/powers.cuh",
    "project/ties.cu",
    "search/brute_force/balls.cuh",
    "search/brute_force/direct.cu",
    "search/brute_force/farthest.cu",
    "search/brute_force/features.cuh",
    "search/brute_force/filter.cu",
    "search/brute_force/hopper.cuh",
    "search/brute_force/pack.cuh",
    "search/brute_force/piles.cuh",
    "search/brute_force/rows.cu",
    "search/brute_force/scores.cuh",
    "search/brute_force/select.cu",
    "search/brute_force/stream.cu",
    "search/brute_force/tensor.cuh",
    "search/brute_force/warpgroups.cuh",
    "search/brute_force/warps.cuh",
    "search/components.cu",
    "search/farthest.cuh",
    "search/link.cu",
    "search/rank.cuh",
    "search/small/best.cuh",
    "search/small/farthest.cu",
    "search/small/pack.cu",
    "search/small/packed.cuh",
    "search/small/scan.cu",
    "search/surface/balls.cu",
    "search/surface/centres.cuh",
    "search/surface/cylinders.cu",
    "search/surface/faces.cu",
    "search/surface/patch.cuh",
    "search/surface/triangle.cuh",
    "search/surface/vector.cuh",
    "search/tree/components.cu",
    "search/tree/farthest.cu",
    "search/tree/heap.cuh",
    "search/tree/network.cu",
    "search/tree/order.cu",
    "search/tree/pool.cuh",
    "search/tree/queries.cuh",
    "search/tree/reduce.cuh",
    "search/tree/rough.cuh",
    "search/tree/search.cu",
    "search/tree/space.cuh",
    "search/tree/traverse.cuh",
    "search/tree/tree.cuh",
    "search/tree/wide.cu",
    "tools/audit.cu",
    "tools/mean_distance.cu",
    "tools/nearest_row.cu",
    "tools/normals.cu",
    "walk/bipartite.cu",
    "walk/graph.cuh",
    "walk/step.cuh",
    "walk/walk.cu",
];

/// A file in `kernels/` and the macros that specialise it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    file: &'static str,
    macros: Vec<(&'static str, u64)>,
}

impl Program {
    pub fn new(file: &'static str) -> Self {
        Self {
            file,
            macros: Vec::new(),
        }
    }

    /// The paths that start with `folder`.
    pub fn files_in(folder: &str) -> impl Iterator<Item = &'static str> {
        let files = SOURCES.iter().map(|&(file, _)| file);
        files.filter(move |file| file.starts_with(folder))
    }

    pub fn define(mut self, name: &'static str, value: impl TryInto<u64>) -> Self {
        self.macros
            .push((name, value.try_into().unwrap_or(u64::MAX)));
        self
    }

    pub(super) fn file(&self) -> &'static str {
        self.file
    }

    /// The machine code.
    pub(super) fn cubin(&self, nvrtc: &Nvrtc, architecture: i32) -> Result<Vec<u8>> {
        self.compile(nvrtc, "", self.options(architecture), |compiled| {
            compiled.cubin
        })
    }

    /// What the compiler says of each kernel's resources, with `epilogue` after the file.
    pub(super) fn report(
        &self,
        nvrtc: &Nvrtc,
        architecture: i32,
        epilogue: &str,
    ) -> Result<String> {
        let mut options = self.options(architecture);
        options.push("--ptxas-options=-v".into());
        // What NVRTC finds in its own cache comes with no report.
        if nvrtc.version >= (12, 9) {
            options.push("--no-cache".into());
        }
        let log = self.compile(nvrtc, epilogue, options, |compiled| {
            compiled.log.into_bytes()
        })?;
        Ok(String::from_utf8_lossy(&log).into_owned())
    }

    fn options(&self, architecture: i32) -> Vec<String> {
        // Hopper's warpgroup instructions exist only in code for that one architecture.
        let suffix = if architecture == HOPPER { "a" } else { "" };
        // The CPU must get the same bits, so multiplies and adds fuse only where the source says
        // so.
        let fixed = [
            format!("-arch=sm_{architecture}{suffix}"),
            "--std=c++17".into(),
            "--fmad=false".into(),
        ];
        fixed
            .into_iter()
            .chain(
                self.macros
                    .iter()
                    .map(|(name, value)| format!("-D{name}={value}")),
            )
            .collect()
    }

    /// One of the compiler's outputs, from the cache if it is there.
    fn compile(
        &self,
        nvrtc: &Nvrtc,
        epilogue: &str,
        options: Vec<String>,
        output: fn(Compiled) -> Vec<u8>,
    ) -> Result<Vec<u8>> {
        let source = format!("#include \"{}\"\n{epilogue}", self.file);
        let mut hasher = DefaultHasher::new();
        (SOURCES, &source, &options, nvrtc.version).hash(&mut hasher);
        cache::get_or_make(cache::folder().as_deref(), hasher.finish(), || {
            let compiled = nvrtc.compile(&source, SOURCES, &options);
            compiled
                .map(output)
                .map_err(|log| Error::Cuda(format!("{} did not compile: {log}", self.file)))
        })
    }
}
