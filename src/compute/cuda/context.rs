//! A thread's current context says which GPU its caller is using, so every way into CUDA puts it
//! back.

use cudarc::driver::result::ctx;
use cudarc::driver::sys::CUcontext;

/// Restores, when dropped, the context that was current when it was made, or the lack of one.
pub struct ContextGuard(Option<CUcontext>);

impl ContextGuard {
    pub fn save() -> Self {
        Self(current())
    }
}

impl Drop for ContextGuard {
    fn drop(&mut self) {
        if current() != self.0 {
            // SAFETY: the context is null, or was current on this thread. This fails only if the
            // context is lost, which its owner's next call will report.
            _ = unsafe { ctx::set_current(self.0.unwrap_or(std::ptr::null_mut())) };
        }
    }
}

/// Before the driver is initialised there is no context, and the call says so by failing.
fn current() -> Option<CUcontext> {
    super::has_driver().then(ctx::get_current)?.ok()?
}
