//! `nearwalk selftest`.

use clap::Args;
use serde_json::json;

use super::{Context, Error, Result, console};
use crate::checks::selftest;
use crate::compute::{self, Device};

/// Check this machine's results against brute force, and CUDA against the CPU bit for bit
///
/// Without a usable GPU, the CUDA comparisons are skipped; with --device cuda, that is a failure.
#[derive(Args)]
pub struct Arguments {}

pub fn run(context: &Context) -> Result<()> {
    let gpu = if context.device() == Device::Cpu {
        Err("--device cpu was given")
    } else {
        compute::cuda_status()
    };
    if let (Device::Cuda, Err(reason)) = (context.device(), gpu) {
        return Err(compute::Error::NoCuda(reason).into());
    }
    let mut cases = Vec::new();
    let mut failed = 0;
    for case in selftest::cases() {
        let error = case.run(gpu.is_ok()).err();
        if !context.json {
            console::print(
                error
                    .as_ref()
                    .map_or(format!("ok    {}", case.name), |error| {
                        format!("FAIL  {}: {error}", case.name)
                    }),
            )?;
        }
        failed += usize::from(error.is_some());
        cases.push(json!({ "name": case.name, "fault": error }));
    }
    let passed = cases.len() - failed;
    let scope = match gpu {
        Ok(name) => format!("on the CPU and on the {name}"),
        Err(reason) => format!("on the CPU alone. CUDA was skipped: {reason}"),
    };
    let facts = json!({ "passed": passed, "failed": failed, "card": gpu.ok(), "cuda_skipped": gpu.err(), "cases": cases });
    context.print(
        &facts,
        &format!("{passed} of {} cases passed {scope}", cases.len()),
    )?;
    if failed == 0 {
        Ok(())
    } else {
        Err(Error::WrongResults(failed))
    }
}
