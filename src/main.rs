#[global_allocator]
static ALLOCATOR: nearwalk::cli::Allocator = nearwalk::cli::Allocator;

fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(nearwalk::cli::run_with(std::env::args_os()))
}
