//! What each of a farm's jobs does on its node.
//!
//! Besides its log, a job leaves small files for whoever waits: its `progress`, its `error`, and any `notes`.

use std::ffi::OsString;
use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use throng::{ErrorKind, Progress};

use super::pieces::{Piece, Work};
use super::scripts::{Job, folder_of_this_process, round_of_this_process};
use super::{Farm, slurm};
use crate::cli::failure::{Failure, Outcome, note, say, warn_all};
use crate::cli::progress::ProgressMeter;

/// How often the jobs are submitted before a farm gives up.
const MAX_ROUNDS: u32 = 3;
/// How often a task writes down its progress.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);

/// Returns a callback that logs an export's progress, and keeps the share of its frames that is done in a `file`.
fn reporter(file: PathBuf) -> impl FnMut(Progress) -> ControlFlow<()> {
    let mut meter = ProgressMeter::new();
    let mut written: Option<Instant> = None;
    move |progress| {
        warn_all(progress.warnings);
        if written.is_none_or(|written| written.elapsed() >= PROGRESS_INTERVAL) {
            _ = fs::write(&file, (progress.frames as f64 / progress.total_frames.max(1) as f64).to_string());
            written = Some(Instant::now());
        }
        meter.show(
            progress.fraction(),
            format!("tick {}, frame {}/{}", progress.ticks, progress.frames, progress.total_frames),
        )
    }
}

/// Says which tasks have failed every time, and why the first of them has.
fn failure_of(work: &Work) -> Failure {
    let folder = work.folder();
    let (job, task, what) = match work.missing_tasks()[..] {
        [] => (Job::Simulate, None, "the simulation".to_string()),
        [only] => (Job::Render, Some(only), work.describe_task(only)),
        [first, ref others @ ..] => {
            (Job::Render, Some(first), format!("{} and {} more tasks", work.describe_task(first), others.len()))
        }
    };
    let why = fs::read_to_string(job.file(folder, task, "error"));
    let why =
        why.unwrap_or("it was killed, as by a limit on time or memory, or its node cannot see this folder".into());
    let log = job.file(folder, task, "log");
    Failure::Failed(format!("{what} failed in each of {MAX_ROUNDS} tries: {why}; see {}", log.display()))
}

impl Farm {
    /// Returns the name of the device that this node is to use.
    fn device_of(&self, node: &str) -> &str {
        let own = self.cluster.device_on.iter().rfind(|(name, _)| name == node);
        own.map_or(self.render.scene.device_name(), |(_, device)| device)
    }

    /// Does the work of one `job`, and leaves any error where it will be looked for.
    pub(super) fn do_job(&self, job: Job, command: &[OsString]) -> Outcome {
        let node = slurm::node_name();
        let task = slurm::task_index().filter(|_| job == Job::Render);
        let pieces = self.pieces()?;
        let began = Instant::now();
        note(format!("the {} job starts on {node}", job.name()));
        let folder = folder_of_this_process();
        let error_file = job.file(&folder, task, "error");
        _ = fs::remove_file(&error_file);
        let outcome = match job {
            Job::Join => self.join(command),
            _ => self.compute(&pieces, task, &node, &job.file(&folder, task, "progress")),
        };
        match &outcome {
            Ok(()) => note(format!("the {} job took {:.1} seconds", job.name(), began.elapsed().as_secs_f64())),
            Err(failure) if job == Job::Join => _ = fs::write(error_file, failure.to_string()),
            Err(failure) => _ = fs::write(error_file, format!("on {node}, {failure}")),
        }
        outcome
    }

    /// Renders one `task`, or without one runs the simulation.
    fn compute(&self, pieces: &[Piece], task: Option<usize>, node: &str, progress_file: &Path) -> Outcome {
        let index = task.unwrap_or(0);
        let (piece, stretch) = if pieces.len() > 1 { (pieces.get(index), 0) } else { (pieces.first(), index) };
        let piece = piece.ok_or_else(|| Failure::BadInput(format!("there is no task {index}")))?;
        let (split, mut world) = self.open(piece, self.device_of(node))?;
        note(format!("its device is {}", world.device().name()));
        let on_progress = reporter(progress_file.into());
        let is_done = match task {
            Some(_) => split.render(stretch, &mut world, node, on_progress)?,
            None => split.simulate(&mut world, node, on_progress)?,
        };
        if is_done { Ok(()) } else { Err(Failure::Failed("it was stopped, as by a limit on time".into())) }
    }

    /// Submits again whatever is missing. If nothing is, it checks and joins the parts.
    fn join(&self, command: &[OsString]) -> Outcome {
        let work = self.work()?;
        if !work.pieces.iter().all(|(_, split)| split.has_begun()) {
            return Err(Failure::BadInput("the scene or its files have changed since the jobs were submitted".into()));
        }
        if !work.missing_tasks().is_empty() || work.first().needs_simulation() {
            let round = round_of_this_process();
            return if round < MAX_ROUNDS { self.submit(&work, command, round + 1) } else { Err(failure_of(&work)) };
        }
        for (piece, split) in work.pieces.iter().filter(|(_, split)| !split.is_finished()) {
            let (_, mut world) = self.open(piece, "auto")?;
            let warnings = split.join(&mut world).map_err(|error| {
                let advice = if error.kind() == ErrorKind::FaultyNode {
                    ", and `--sbatch=--exclude=NODE` keeps a node out"
                } else {
                    ""
                };
                Failure::Failed(format!("{error}; the same command does again what is missing or in doubt{advice}"))
            })?;
            warn_all(&warnings);
            _ = fs::write(Job::Join.file(work.folder(), None, "notes"), warnings.join("\n"));
        }
        say(format!("wrote {}", work.describe()))
    }
}
