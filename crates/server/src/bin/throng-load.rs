//! The `throng-load` command.

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use throng_server::load::{LoadOptions, run};

fn main() -> ExitCode {
    let options = LoadOptions::parse();
    match run(&options) {
        Ok(report) => {
            _ = writeln!(std::io::stdout(), "{}", report.to_text(options.json));
            if report.mismatches == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
