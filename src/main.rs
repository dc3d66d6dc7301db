//! The `throng` command. It uses the library's public names alone.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
