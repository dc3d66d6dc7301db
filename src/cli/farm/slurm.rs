//! Slurm's commands: sbatch, squeue and scancel.

use std::io::{self, Seek, Write};
use std::process::{Command, Output, Stdio};

use crate::cli::failure::{Failure, Outcome, warn_all};

/// The options of sbatch that the farm sets itself, or that would undo its scripts: long, and short if they have that.
const RESERVED: [(&str, &str); 6] = [
    ("--job-name", "-J"),
    ("--array", "-a"),
    ("--dependency", "-d"),
    ("--wait", "-W"),
    ("--clusters", "-M"),
    ("--wrap", ""),
];
/// The variables that stand for those.
const RESERVED_VARIABLES: [&str; 4] = ["SBATCH_JOB_NAME", "SBATCH_ARRAY_INX", "SBATCH_WAIT", "SBATCH_CLUSTERS"];
/// How long a job that is ending is waited for. Slurm kills one after 30 seconds, unless it is set up otherwise.
const SECONDS_TO_END: u32 = 40;

/// One job, or one task of an array, that waits or runs.
pub struct Queued {
    pub is_running: bool,
    /// Whether Slurm is stopping it, or clearing up after it. It may yet be requeued.
    pub is_ending: bool,
    /// Why it waits, in Slurm's words.
    pub reason: String,
}

/// Checks one argument for sbatch.
pub fn parse_argument(text: &str) -> Result<String, String> {
    let option = text.split(['=', ' ']).next().unwrap_or_default();
    match RESERVED.iter().find(|(long, short)| option == *long || (!short.is_empty() && text.starts_with(short))) {
        Some((long, _)) => Err(format!("a farm cannot pass on `{long}`, since its jobs depend on their own")),
        None => Ok(text.into()),
    }
}

/// Runs one of Slurm's commands, and returns its standard output.
fn run(command: &mut Command) -> Outcome<String> {
    let name = command.get_program().display().to_string();
    let Output { status, stdout, stderr } = command.output().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Failure::Failed(format!(
            "Slurm's `{name}` was not found, and a farm needs Slurm; `throng render` takes the same flags, and renders \
             on this machine"
        )),
        _ => Failure::Failed(format!("cannot run `{name}`: {error}")),
    })?;
    let complaint = String::from_utf8_lossy(&stderr);
    if !status.success() {
        let advice = "`throng render` takes the same flags, and needs no Slurm";
        return Err(Failure::Failed(format!("Slurm's `{name}` failed: {}; {advice}", complaint.trim())));
    }
    warn_all(complaint.lines());
    Ok(String::from_utf8_lossy(&stdout).into())
}

/// Submits a `script` with the user's `arguments`, and returns the job's id.
pub fn submit(script: &[u8], arguments: &[String]) -> Outcome<String> {
    let in_file = || -> io::Result<Stdio> {
        let mut file = tempfile::tempfile()?;
        file.write_all(script)?;
        file.rewind()?;
        Ok(file.into())
    };
    let mut command = Command::new("sbatch");
    command.arg("--parsable").args(arguments);
    command.stdin(in_file().map_err(|error| Failure::Failed(format!("cannot write a job's script: {error}")))?);
    for variable in RESERVED_VARIABLES {
        command.env_remove(variable);
    }
    let answer = run(&mut command)?;
    // The cluster's name may follow the id.
    let id = answer.lines().last().and_then(|line| line.split(';').next()).filter(|id| id.parse::<u64>().is_ok());
    id.map(String::from).ok_or_else(|| Failure::Failed(format!("`sbatch` gave no job's id, but `{}`", answer.trim())))
}

/// Lists the jobs that wait or run under one of these names, which have commas between them.
pub fn queue(job_names: &str) -> Outcome<Vec<Queued>> {
    let mut command = Command::new("squeue");
    command.args(["--noheader", "--all", "--array", "--format=%T %r", "--name", job_names]);
    // A user's own defaults would hide jobs.
    for (variable, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"SQUEUE_")) {
        command.env_remove(variable);
    }
    let listing = run(&mut command)?;
    let jobs = listing.lines().filter_map(|line| line.split_once(' '));
    Ok(jobs
        .map(|(state, reason)| Queued {
            is_running: state == "RUNNING",
            is_ending: state == "COMPLETING",
            reason: reason.into(),
        })
        .collect())
}

/// Cancels the jobs with these ids, as far as it can.
pub fn cancel(ids: &[String]) {
    if !ids.is_empty() {
        _ = run(Command::new("scancel").args(ids));
    }
}

/// Returns whether any job of these names waits or runs. Those that are ending get a little time to go.
pub fn has_jobs(job_names: &str) -> Outcome<bool> {
    for _ in 0..SECONDS_TO_END {
        let jobs = queue(job_names)?;
        if jobs.is_empty() || jobs.iter().any(|job| !job.is_ending) {
            return Ok(!jobs.is_empty());
        }
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    Ok(true)
}

/// Says how to cancel every job of these names.
pub fn how_to_cancel(job_names: &str) -> String {
    let commands: Vec<String> = job_names.split(',').map(|name| format!("scancel --name={name}")).collect();
    format!("`{}` cancels them", commands.join("; "))
}

/// Returns the name of the node that this job runs on.
pub fn node_name() -> String {
    std::env::var("SLURMD_NODENAME").unwrap_or("unknown".into())
}

/// Returns the index of this task in its array.
pub fn task_index() -> Option<usize> {
    std::env::var("SLURM_ARRAY_TASK_ID").ok()?.parse().ok()
}
