#[global_allocator]
static ALLOCATOR: nearwalk::cli::Allocator = nearwalk::cli::Allocator;

fn main() -> std::process::ExitCode {
    // Nearwalk has one stream, and the driver starts and stops 0.1 s sooner without queues for eight.
    const QUEUES: &str = "CUDA_DEVICE_MAX_CONNECTIONS";
    if std::env::var_os(QUEUES).is_none() {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var(QUEUES, "1") };
    }
    std::process::ExitCode::from(nearwalk::cli::run_with(std::env::args_os()))
}
