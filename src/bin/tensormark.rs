fn main() -> std::process::ExitCode {
    tensormark::cli::main()
}
