//! The `throng-server` command.

use std::io::{IsTerminal, stderr};
use std::process::ExitCode;

use clap::Parser;
use throng_server::Options;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// Logs to standard error: as text on a terminal, and otherwise as a JSON object a line.
fn start_logging() {
    let log = tracing_subscriber::fmt::layer().with_writer(stderr).with_target(false).log_internal_errors(false);
    let log = if stderr().is_terminal() { log.boxed() } else { log.json().flatten_event(true).boxed() };
    let levels = Targets::new().with_default(Level::ERROR).with_target("throng_server", Level::INFO);
    tracing_subscriber::registry().with(log).with(levels).init();
}

fn main() -> ExitCode {
    let options = Options::parse();
    start_logging();
    match throng_server::run(&options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}
