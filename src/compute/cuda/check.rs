//! Checks that need NVRTC but no GPU: each kernel compiles, is as the host declares it, and fits
//! each kind of GPU.

use super::nvrtc::{self, Nvrtc};
use super::{Grid, Limits, Program, WARP, abi};
use crate::compute::{Error, Result};
use crate::data::parallel;

/// Turing, Ampere, Ada, Hopper and Blackwell, from the table of compute capabilities in CUDA's
/// programming guide.
const GPUS: [Limits; 5] = [
    Limits {
        architecture: 75,
        shared_bytes: 64 << 10,
    },
    Limits {
        architecture: 86,
        shared_bytes: 99 << 10,
    },
    Limits {
        architecture: 89,
        shared_bytes: 99 << 10,
    },
    Limits {
        architecture: 90,
        shared_bytes: 227 << 10,
    },
    Limits {
        architecture: 120,
        shared_bytes: 99 << 10,
    },
];
/// In a block, on all of those.
const MOST_THREADS: usize = 1024;
const MOST_REGISTERS: usize = 64 << 10;
/// A thread's registers are handed out so many at a time.
const REGISTER_STEP: usize = 8;

/// A program to check. Each kernel is tried with the usual block, and with those that are named for
/// it.
pub struct Variant {
    program: Program,
    grids: Vec<(&'static str, Grid)>,
}

impl From<Program> for Variant {
    fn from(program: Program) -> Self {
        Self {
            program,
            grids: Vec::new(),
        }
    }
}

/// What the compiler reports of one kernel.
struct Usage<'a> {
    kernel: &'a str,
    registers: usize,
    static_bytes: usize,
}

impl Variant {
    pub fn launching(
        mut self,
        kernel: &'static str,
        grids: impl IntoIterator<Item = Grid>,
    ) -> Self {
        self.grids
            .extend(grids.into_iter().map(|grid| (kernel, grid)));
        self
    }

    fn check(&self, nvrtc: &Nvrtc, limits: Limits) -> Result<()> {
        let report = self.program.report(
            nvrtc,
            limits.architecture,
            &abi::assertions(self.program.file()),
        )?;
        let failure = |what: String| {
            Error::Cuda(format!(
                "{:?} on sm_{}: {what}",
                self.program, limits.architecture
            ))
        };
        let usages =
            usages(&report).ok_or_else(|| failure(format!("the report is unclear: {report}")))?;
        let usual = usages.iter().map(|usage| (usage.kernel, Grid::covering(1)));
        for (kernel, grid) in usual.chain(self.grids.iter().copied()) {
            let usage = usages.iter().find(|usage| usage.kernel == kernel);
            let usage = usage.ok_or_else(|| failure(format!("there is no kernel {kernel}")))?;
            let registers = usage.registers.next_multiple_of(REGISTER_STEP)
                * grid.threads.next_multiple_of(WARP);
            let needs = [
                ("threads", grid.threads, MOST_THREADS),
                ("registers", registers, MOST_REGISTERS),
                (
                    "bytes of shared memory",
                    usage.static_bytes + grid.shared_bytes,
                    limits.shared_bytes,
                ),
                (
                    "bytes of dynamic shared memory",
                    grid.shared_bytes,
                    limits.dynamic_bytes(usage.static_bytes, grid),
                ),
            ];
            if let Some((unit, needed, most)) =
                needs.into_iter().find(|(_, needed, most)| needed > most)
            {
                return Err(failure(format!(
                    "{kernel} needs {needed} {unit}, and gets {most}"
                )));
            }
        }
        Ok(())
    }
}

/// Reads ptxas's lines: "Compiling entry function 'walk' …", then "Used 32 registers, …, 8704 bytes
/// smem".
fn usages(report: &str) -> Option<Vec<Usage<'_>>> {
    fn usage(section: &str) -> Option<Usage<'_>> {
        let line = section.split_once("Used ")?.1.lines().next()?;
        let number = |unit| {
            line.split(", ")
                .find_map(|part| part.strip_suffix(unit)?.parse().ok())
        };
        let kernel = section.split_once('\'')?.0;
        Some(Usage {
            kernel,
            registers: number(" registers")?,
            static_bytes: number(" bytes smem").unwrap_or(0),
        })
    }
    let usages: Vec<_> = report
        .split("Compiling entry function '")
        .skip(1)
        .map(usage)
        .collect::<Option<_>>()?;
    (!usages.is_empty()).then_some(usages)
}

fn compiler() -> Result<Nvrtc> {
    nvrtc::find(nvrtc::NEWEST, GPUS[GPUS.len() - 1].architecture).map_err(Error::Cuda)
}

/// Checks the variants that each kind of GPU would run, and counts them.
pub fn check_variants(variants: impl Fn(Limits) -> Vec<Variant>) -> Result<usize> {
    let nvrtc = compiler()?;
    let for_gpu = |limits| {
        variants(limits)
            .into_iter()
            .map(move |variant| (variant, limits))
    };
    let all = Vec::from_iter(GPUS.into_iter().flat_map(for_gpu));
    parallel::try_for_each(&all, |(variant, limits)| variant.check(&nvrtc, *limits))?;
    Ok(all.len())
}

#[cfg(all(test, not(target_os = "macos")))]
mod tests {
    use super::*;
    use crate::compute::cuda::primitives;
    use crate::compute::interop::converters;

    #[test]
    fn a_block_that_is_too_large_is_found() {
        let nvrtc = compiler().unwrap();
        let [sort, _] = primitives::programs();
        let check = |grid| {
            Variant::from(sort.clone())
                .launching("sort_by_digit", [grid])
                .check(&nvrtc, GPUS[0])
        };
        assert_eq!(check(Grid::covering(1).with_shared(16 << 10)), Ok(()));
        // This fits by itself, but not beside the kernel's own arrays.
        assert!(
            check(Grid::covering(1).with_shared(32 << 10))
                .unwrap_err()
                .to_string()
                .contains("shared memory")
        );
        assert!(check(Grid::new(1, 2 * MOST_THREADS)).is_err());
    }

    #[test]
    fn a_declaration_that_differs_from_its_kernel_is_found() {
        let nvrtc = compiler().unwrap();
        let sound = abi::assertions("interop/convert.cu");
        let to_i64 = "host::Pointer<4>, u64, host::Pointer<8>), decltype(to_i64)";
        let changes = [
            (to_i64, "host::Pointer<4>, u64), decltype(to_i64)"),
            (
                to_i64,
                "host::Pointer<4>, u32, host::Pointer<8>), decltype(to_i64)",
            ),
            (
                to_i64,
                "host::Pointer<8>, u64, host::Pointer<8>), decltype(to_i64)",
            ),
            ("is_unsorted) == 24", "is_unsorted) == 32"),
            (
                "u64, decltype(Survey::has_repeats)",
                "double, decltype(Survey::has_repeats)",
            ),
            ("sizeof(Survey) == 48", "sizeof(Survey) == 40"),
        ];
        assert!(converters().report(&nvrtc, 75, &sound).is_ok());
        for (from, to) in changes {
            assert!(
                converters()
                    .report(&nvrtc, 75, &sound.replace(from, to))
                    .is_err(),
                "{to}"
            );
        }
    }
}
