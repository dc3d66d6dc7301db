//! The command line: one file a command.

mod bench;
mod check;
mod devices;
mod dump;
mod failure;
mod farm;
mod libraries;
mod new;
#[cfg(feature = "window")]
mod play;
mod progress;
mod render;
mod run;
mod scene;
mod sheet;
mod variation;
mod verify;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use failure::Outcome;

/// Makes the list of examples that ends a help page.
macro_rules! examples {
    ($($line:literal),*) => { concat!("Examples:", $("\n  throng ", $line),*) };
}

const EXAMPLES: &str = concat!(
    examples!("render murmuration -o flock.mp4", "new mine", "play mine.toml", "help render"),
    "\n\nExit status: 0 done, 1 failed, 2 bad input."
);

/// Swarms of a million agents and more, with the same bits on every device.
#[derive(Parser)]
#[command(name = "throng", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Export a film, a still, a sequence of frames or a particle cache
    #[command(after_help = examples!(
        "render murmuration -o flock.mp4",
        "render mine.toml -o still.png --size 3840x2160 --set flock.birds.cohesion=1.2",
        "render mine.toml -o loop.gif --size 480x270 --seconds 3 --loop",
        "render mine.toml --take mine.take -o mine.mp4 --resume",
        "render mine.toml -o cache/%05d.ply --fps 24",
        "render still.png -o print.png --size 7680x4320"
    ))]
    Render(Box<render::Render>),
    /// Render on a Slurm cluster, through a folder that its nodes share
    #[command(after_help = examples!(
        "farm mine.toml -o film.mov --size 3840x2160 --shutter 180 --seconds 60 --jobs 12 --wait",
        "farm mine.toml -o f/%05d.exr --jobs 40 --sbatch=--partition=gpu --sbatch=--gpus=1",
        "farm mine.toml -o 'seeds/{}.mp4' --seeds 1..25 --jobs 8"
    ))]
    Farm(Box<farm::Farm>),
    /// Open a live window, and record what is done in it as a take
    #[cfg(feature = "window")]
    #[command(after_help = examples!("play aquarium", "play mine.toml --seed 2"))]
    Play(play::Play),
    /// Make a labelled contact sheet over seeds, or over one parameter
    #[command(after_help = examples!("sheet mine.toml -o sheet.png --vary flock.birds.cohesion=0..2"))]
    Sheet(sheet::Sheet),
    /// Simulate without drawing, and print the digest
    #[command(after_help = examples!("run boids --ticks 600 --json", "run mine.toml --ticks 60 --dump state"))]
    Run(run::Run),
    /// Run on the CPU and on every adapter, and name the first difference
    #[command(after_help = examples!("verify boids --ticks 100"))]
    Verify(verify::Verify),
    /// Check this machine's GPU against the CPU, time it, and print a report to paste
    #[command(after_help = examples!("bench", "bench --json > report.json", "bench flock draw --device cpu"))]
    Bench(bench::Bench),
    /// Validate a scene; print it resolved, with its memory and advice on its numbers
    #[command(after_help = examples!("check mine.toml", "check mine.toml --freeze > final.toml"))]
    Check(check::Check),
    /// Write a commented scene to start from
    #[command(after_help = examples!("new mine", "new tank --from aquarium"))]
    New(new::New),
    /// List the devices, and what fits on them
    Devices,
    /// Print a script that completes throng's commands and flags in a shell
    #[command(after_help = examples!(
        "completions bash > ~/.local/share/bash-completion/completions/throng",
        "completions fish > ~/.config/fish/completions/throng.fish"
    ))]
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

fn completions(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "throng", &mut script);
    failure::say(String::from_utf8_lossy(&script).trim_end())
}

/// Runs the `throng` command with these `arguments`, and returns its exit status. `program` is the words that start the
/// command again, for a farm's jobs. It takes over the process, and must be called before there is any other thread.
///
/// It is public for the sake of the command and the Python package, and is no part of the API.
#[doc(hidden)]
pub fn run_command(program: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    libraries::prepare();
    let cli = Cli::parse_from(std::iter::once("throng".into()).chain(arguments.clone()));
    let outcome: Outcome = match cli.command {
        Command::Farm(command) => command.run([program, arguments].concat()),
        Command::Render(command) => command.run(),
        #[cfg(feature = "window")]
        Command::Play(command) => command.run(),
        Command::Sheet(command) => command.run(),
        Command::Run(command) => command.run(),
        Command::Verify(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::New(command) => command.run(),
        Command::Devices => devices::run(),
        Command::Completions { shell } => completions(shell),
    };
    match outcome {
        Ok(()) => 0,
        Err(failure) => failure.report(),
    }
}
