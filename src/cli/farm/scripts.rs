//! The three jobs, and the shell scripts that run them. Every word from the user is quoted, so it stays text.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::cli::failure::{Failure, Outcome};

/// The variable that tells the command which job it is.
const JOB_VARIABLE: &str = "THRONG_FARM_JOB";
/// The variable that tells the last job how often the jobs have been submitted.
const ROUND_VARIABLE: &str = "THRONG_FARM_ROUND";
/// The variable that tells a job where its log is, and so where to leave an error.
const FOLDER_VARIABLE: &str = "THRONG_FARM_FOLDER";

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    /// Runs the simulation, and leaves checkpoints.
    Simulate,
    /// One task of the array, which renders.
    Render,
    /// Submits again whatever is missing, or else checks and joins the parts.
    Join,
}

impl Job {
    pub fn name(self) -> &'static str {
        match self {
            Self::Simulate => "simulate",
            Self::Render => "render",
            Self::Join => "join",
        }
    }

    /// Returns the job that this process is, if a script has started it.
    pub fn of_this_process() -> Option<Self> {
        let name = std::env::var(JOB_VARIABLE).ok()?;
        [Self::Simulate, Self::Render, Self::Join].into_iter().find(|job| job.name() == name)
    }

    /// Returns the path of one of the job's files in `folder`, or of one `task`'s.
    pub fn file(self, folder: &Path, task: Option<usize>, ending: &str) -> PathBuf {
        let task = task.map(|task| format!("-{task}")).unwrap_or_default();
        folder.join(format!("{}{task}.{ending}", self.name()))
    }
}

/// Returns how often the jobs of this process have been submitted.
pub fn round_of_this_process() -> u32 {
    std::env::var(ROUND_VARIABLE).ok().and_then(|round| round.parse().ok()).unwrap_or(1)
}

/// Returns the folder of this process's log.
pub fn folder_of_this_process() -> PathBuf {
    std::env::var_os(FOLDER_VARIABLE).unwrap_or_default().into()
}

/// Returns a word as a POSIX shell must be given it.
fn quoted(word: &OsStr) -> Outcome<Vec<u8>> {
    let quoted = shlex::bytes::try_quote(word.as_encoded_bytes());
    Ok(quoted.map_err(|error| Failure::BadInput(format!("{}: {error}", word.display())))?.into_owned())
}

/// What the scripts of one submission have in common.
pub struct Scripts<'a> {
    /// The words of the command line.
    pub command: &'a [OsString],
    /// The folder of the logs.
    pub folder: &'a Path,
    pub job_name: &'a str,
    pub round: u32,
}

impl Scripts<'_> {
    /// Returns the script of a `job` that has these `options` for sbatch, besides those that all have.
    pub fn script(&self, job: Job, options: &[String]) -> Outcome<Vec<u8>> {
        let Self { job_name, round, .. } = self;
        let name = job.name();
        // Slurm would expand a `%` in the log's path, so the script opens the log itself.
        let common = [format!("--job-name={job_name}"), "--requeue".into(), "--output=/dev/null".into()];
        let directives: String = common.iter().chain(options).map(|option| format!("#SBATCH {option}\n")).collect();
        let here =
            std::env::current_dir().map_err(|error| Failure::Failed(format!("there is no working folder: {error}")))?;
        let log = if job == Job::Render { "render-\"$SLURM_ARRAY_TASK_ID\"" } else { name };
        let words = self.command.iter().map(|word| quoted(word)).collect::<Outcome<Vec<_>>>()?;

        let mut script = format!("#!/bin/sh\n{directives}").into_bytes();
        script.extend([b"cd ", &quoted(here.as_os_str())?[..], b" || exit 1\n"].concat());
        script.extend(format!("export {JOB_VARIABLE}={name} {ROUND_VARIABLE}={round} {FOLDER_VARIABLE}=").bytes());
        script.extend(quoted(self.folder.as_os_str())?);
        script.extend(format!("\nexec >>\"${FOLDER_VARIABLE}\"/{log}.log 2>&1\n").bytes());
        script.extend([b"exec ", &words.join(&b' ')[..], b"\n"].concat());
        Ok(script)
    }
}
