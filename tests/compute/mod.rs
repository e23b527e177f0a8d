//! The operators. Each test body runs on every device present.

mod crowds;
mod distance;
mod embed;
mod features;
mod gpu;
mod graph;
mod layout;
mod methods;
mod project;
mod reduce;
mod rough;
mod scales;
mod search;
mod small;
mod spatial;
mod walk;

use nearwalk::checks::selftest;
use nearwalk::compute;

use crate::support::has_cuda;

#[test]
#[cfg_attr(target_os = "macos", ignore = "there is no NVRTC for macOS")]
fn every_kernel_compiles_matches_its_declaration_and_fits_each_kind_of_gpu() {
    let programs = compute::check_kernels().unwrap_or_else(|error| panic!("{error}"));
    assert!(programs >= 20);
}

#[test]
fn the_self_test_passes() {
    for case in selftest::cases() {
        assert_eq!(case.run(has_cuda()), Ok(()), "{}", case.name);
    }
}
