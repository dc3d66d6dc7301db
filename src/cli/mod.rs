//! The command line: one file a command.

mod check;
mod devices;
mod dump;
mod failure;
mod meter;
mod new;
#[cfg(feature = "window")]
mod play;
mod render;
mod run;
mod scene;
mod sheet;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::Outcome;

const EXAMPLES: &str = "\
Examples:
  throng render murmuration -o flock.mp4
  throng new mine && throng check mine.toml
  throng render mine.toml -o still.png --size 3840x2160 --set flock.birds.cohesion=1.2
  throng play mine.toml && throng render mine.toml --take mine.take -o mine.mp4
  throng sheet mine.toml -o sheet.png --vary flock.birds.cohesion=0..2
  throng render still.png -o print.png --size 7680x4320
  throng verify boids --ticks 100

Exit status: 0 done, 1 failed, 2 bad input.";

/// Swarms of a million agents and more, with the same bits on every device.
#[derive(Parser)]
#[command(name = "throng", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Export a film, a still or a sequence of frames
    Render(Box<render::Render>),
    /// Open a live window, and record what is done in it as a take
    #[cfg(feature = "window")]
    Play(play::Play),
    /// Make a labelled contact sheet over seeds, or over one parameter
    Sheet(sheet::Sheet),
    /// Simulate without drawing, and print the digest
    Run(run::Run),
    /// Run on the CPU and on every adapter, and name the first difference
    Verify(verify::Verify),
    /// Validate a scene; print it resolved, with its memory and advice on its numbers
    Check(check::Check),
    /// Write a commented scene to start from
    New(new::New),
    /// List the devices, and what fits on them
    Devices,
}

pub fn main() -> ExitCode {
    let outcome: Outcome = match Cli::parse().command {
        Command::Render(command) => command.run(),
        #[cfg(feature = "window")]
        Command::Play(command) => command.run(),
        Command::Sheet(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::New(command) => command.run(),
        Command::Devices => devices::run(),
    };
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}
