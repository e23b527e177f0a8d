fn main() -> std::process::ExitCode {
    nearwalk::cli::main()
}
