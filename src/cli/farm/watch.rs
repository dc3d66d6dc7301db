//! `--wait`: showing a farm's progress until its last job has left the queue.

use std::fs;
use std::time::{Duration, Instant};

use super::pieces::Work;
use super::scripts::Job;
use super::slurm::{self, Queued};
use crate::cli::failure::{Failure, Outcome, say, warn_all};
use crate::cli::progress::ProgressMeter;

/// How soon an interrupt is noticed.
const PAUSE: Duration = Duration::from_millis(100);
/// The shortest and the longest time between two looks at the queue and the folder. The time grows with the wait, since
/// every look costs the cluster's controller.
const LOOK_INTERVALS: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(20)];
/// The wait so far is divided by this to give that time.
const LOOKS_IN_A_WAIT: u32 = 30;
/// How many times in a row the queue may fail to answer, as it does while its controller restarts.
const MAX_SILENCES: u32 = 10;

/// Returns the share of the frames that has been rendered, and a line about the jobs in the `queue`.
fn progress_of(work: &Work, queue: &[Queued]) -> (f64, String) {
    let missing = work.missing_tasks();
    let share_of = |&task: &usize| {
        fs::read_to_string(Job::Render.file(work.folder(), Some(task), "progress")).ok()?.parse::<f64>().ok()
    };
    let (all, done) = (work.task_count(), work.task_count() - missing.len());
    let share = (done as f64 + missing.iter().filter_map(share_of).sum::<f64>()) / all as f64;
    let running = queue.iter().filter(|job| job.is_running).count();
    let cause = queue.iter().map(|job| job.reason.as_str()).find(|reason| !["Dependency", "None"].contains(reason));
    let state = match cause {
        Some(reason) if running == 0 => format!("waiting ({reason})"),
        _ => format!("{running} running"),
    };
    (share, format!("{done}/{all} tasks, {state}"))
}

/// Waits for the jobs of these names, and says how the `work` ended.
pub fn until_done(work: &Work, job_names: &str) -> Outcome {
    let began = Instant::now();
    let mut meter = ProgressMeter::new();
    let mut silences = 0;
    let mut shown = (0.0, String::new());
    let going_on = format!("the jobs go on, and {}; the same command waits again", slurm::how_to_cancel(job_names));
    loop {
        match slurm::queue(job_names) {
            Ok(queue) if queue.is_empty() => break,
            // A node in trouble can take very long to clear up.
            Ok(queue) if queue.iter().all(|job| job.is_ending) && work.is_finished() => break,
            Ok(queue) => {
                silences = 0;
                shown = progress_of(work, &queue);
            }
            Err(failure) if silences == MAX_SILENCES => return Err(Failure::Failed(format!("{failure}; {going_on}"))),
            Err(_) => silences += 1,
        }
        let [shortest, longest] = LOOK_INTERVALS;
        let next_look = Instant::now() + (began.elapsed() / LOOKS_IN_A_WAIT).clamp(shortest, longest);
        while Instant::now() < next_look {
            if meter.show(shown.0, shown.1.clone()).is_break() {
                return Err(Failure::Failed(format!("interrupted; {going_on}")));
            }
            std::thread::sleep(PAUSE);
        }
    }
    drop(meter);
    outcome_of(work)
}

/// Says how the jobs ended, once they all have.
fn outcome_of(work: &Work) -> Outcome {
    let left_by_join = |ending: &str| fs::read_to_string(Job::Join.file(work.folder(), None, ending));
    if work.is_finished() {
        warn_all(left_by_join("notes").unwrap_or_default().lines());
        let checked = if work.first().stretches().len() > 1 { "; every stretch's digests agree" } else { "" };
        return say(format!("wrote {} in {} tasks{checked}", work.describe(), work.task_count()));
    }
    Err(Failure::Failed(left_by_join("error").unwrap_or_else(|_| {
        format!(
            "the jobs ended before {} was whole: they were cancelled, or their nodes cannot see this folder; the logs \
             are in {}, and the same command does what is missing",
            work.describe(),
            work.folder().display()
        )
    })))
}
