//! Runs a test on every device present.

use std::fmt::Debug;
use std::io::Write;
use std::sync::Once;

use nearwalk::compute::{self, Device, Run};

/// Whether CUDA cases run. If not, this says so once, or fails under `NEARWALK_REQUIRE_CUDA`.
pub fn has_cuda() -> bool {
    let Err(reason) = compute::cuda_status() else {
        return true;
    };
    assert!(
        std::env::var_os("NEARWALK_REQUIRE_CUDA").is_none(),
        "CUDA is required, but {reason}"
    );
    static SAID: Once = Once::new();
    // Straight to the stream, past the test harness, which hides what passing tests print.
    SAID.call_once(|| {
        std::io::stderr()
            .write_all(format!("\nSKIPPED: every CUDA case, because {reason}\n").as_bytes())
            .unwrap()
    });
    false
}

/// Runs `body` on every device, and returns the result that they must share bit for bit.
pub fn on_every_device<T: PartialEq + Debug>(body: impl Fn(&Run) -> T) -> T {
    let on_cpu = body(&Run::on(Device::Cpu));
    if has_cuda() {
        let on_cuda = body(&Run::on(Device::Cuda));
        assert!(
            on_cuda == on_cpu,
            "CUDA gave {:.600}\nthe CPU gave {:.600}",
            format!("{on_cuda:?}"),
            format!("{on_cpu:?}")
        );
    }
    on_cpu
}
