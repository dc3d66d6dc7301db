//! `throng farm`: a render on Slurm.
//!
//! The command `submit`s three jobs, whose `scripts` run the same command again with the job's name in its environment.
//! That leads to `jobs`. What they compute is the library's `SplitExport`; `slurm` is all that talks to Slurm.

mod jobs;
mod pieces;
mod scripts;
mod slurm;
mod submit;
mod watch;

use std::ffi::OsString;

use clap::Args;

use super::failure::Outcome;
use super::render::Render;
use super::variation::Variation;
use scripts::Job;

#[derive(Args)]
pub struct Farm {
    #[command(flatten)]
    render: Render,

    #[command(flatten)]
    cluster: Cluster,

    #[command(flatten, next_help_heading = "One render for each value, with the value in place of {} in OUT")]
    variation: Variation,
}

#[derive(Args)]
#[command(next_help_heading = "The cluster")]
struct Cluster {
    /// How many stretches the frames are cut into; with --seeds or --vary, how many renders run at once
    #[arg(long, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u32).range(1..=1000))]
    jobs: u32,

    /// Show progress until the render is done
    #[arg(long, conflicts_with = "dry_run")]
    wait: bool,

    /// Print the jobs' scripts, and submit nothing
    #[arg(long)]
    dry_run: bool,

    /// One argument for sbatch, such as --partition=gpu; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, value_parser = slurm::parse_argument)]
    sbatch: Vec<String>,

    /// The --device of one node; may be repeated
    #[arg(long, value_name = "NODE=NAME", value_parser = parse_node_device)]
    device_on: Vec<(String, String)>,
}

fn parse_node_device(text: &str) -> Result<(String, String), String> {
    let (node, device) = text.split_once('=').ok_or("write it like node7=cpu")?;
    Ok((node.into(), device.into()))
}

impl Farm {
    /// Submits the jobs, or in one of them does its work. `command` is all the words of this command line.
    pub fn run(self, command: Vec<OsString>) -> Outcome {
        match Job::of_this_process() {
            Some(job) => self.do_job(job, &command),
            None => self.submit_and_watch(&command),
        }
    }
}
