//! `nearwalk selftest`.

use clap::Args;
use serde_json::json;

use super::{Context, Error, Result, console};
use crate::checks::selftest;
use crate::compute::{self, Device};

/// Check this machine's results against brute force, and CUDA against the CPU bit for bit
///
/// Without a usable card, the CUDA comparisons are skipped; with --device cuda, that is a failure.
#[derive(Args)]
pub struct Arguments {}

pub fn run(context: &Context) -> Result<()> {
    let card = if context.device() == Device::Cpu {
        Err("--device cpu was given")
    } else {
        compute::cuda_status()
    };
    if let (Device::Cuda, Err(reason)) = (context.device(), card) {
        return Err(compute::Error::NoCuda(reason).into());
    }
    let (mut cases, mut failed) = (Vec::new(), 0);
    for case in selftest::cases() {
        let fault = case.run(card.is_ok()).err();
        if !context.json {
            console::print(
                fault
                    .as_ref()
                    .map_or(format!("ok    {}", case.name), |fault| {
                        format!("FAIL  {}: {fault}", case.name)
                    }),
            )?;
        }
        failed += usize::from(fault.is_some());
        cases.push(json!({ "name": case.name, "fault": fault }));
    }
    let passed = cases.len() - failed;
    let scope = match card {
        Ok(name) => format!("on the CPU and on the {name}"),
        Err(reason) => format!("on the CPU alone. CUDA was skipped: {reason}"),
    };
    let facts = json!({ "passed": passed, "failed": failed, "card": card.ok(), "cuda_skipped": card.err(), "cases": cases });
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
