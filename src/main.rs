//! The `throng` command. Its code is in the library's `cli`, where the Python package finds it too.

fn main() -> std::process::ExitCode {
    let mut arguments = std::env::args_os();
    let name = arguments.next().unwrap_or_default();
    let program = std::env::current_exe().map_or(name, Into::into);
    throng::run_command(vec![program], arguments.collect()).into()
}
