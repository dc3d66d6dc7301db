//! Submitting whatever a farm's work still lacks.

use std::ffi::OsString;
use std::fs;

use super::pieces::Work;
use super::scripts::{Job, Scripts};
use super::{Farm, slurm, watch};
use crate::cli::failure::{Failure, Outcome, say, warn, warn_all};

/// Returns indices as `--array` takes them, such as `0-3,7`.
fn index_list(indices: &[usize]) -> String {
    let runs = indices.chunk_by(|before, after| before + 1 == *after).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}

impl Farm {
    /// Hands the script of each job that the `work` needs to `submit`, which returns the job's id.
    fn each_script(
        &self,
        work: &Work,
        command: &[OsString],
        round: u32,
        mut submit: impl FnMut(Job, Vec<u8>) -> Outcome<String>,
    ) -> Outcome {
        let scripts = Scripts { command, folder: work.folder(), job_name: &work.job_name(), round };
        let mut submit = |job: Job, options: &[String]| submit(job, scripts.script(job, options)?);
        let mut ids = Vec::new();
        if work.first().needs_simulation() {
            ids.push(submit(Job::Simulate, &[])?);
        }
        let tasks = work.missing_tasks();
        if !tasks.is_empty() {
            let at_once = if work.pieces.len() > 1 { format!("%{}", self.cluster.jobs) } else { String::new() };
            let mut options = vec![format!("--array={}{at_once}", index_list(&tasks))];
            // The array starts once the simulation has begun, and takes each checkpoint as it appears.
            options.extend(ids.first().map(|simulation| format!("--dependency=after:{simulation}")));
            ids.push(submit(Job::Render, &options)?);
        }
        let dependency = (!ids.is_empty()).then(|| format!("--dependency=afterany:{}", ids.join(":")));
        submit(Job::Join, dependency.as_slice()).map(drop)
    }

    /// Submits the jobs for the `round`th time. If Slurm refuses one, the others are cancelled.
    pub(super) fn submit(&self, work: &Work, command: &[OsString], round: u32) -> Outcome {
        let task_count = work.missing_tasks().len();
        let mut ids = Vec::new();
        let submitted = self.each_script(work, command, round, |_, script| {
            let id = slurm::submit(&script, &self.cluster.sbatch)?;
            ids.push(id.clone());
            Ok(id)
        });
        submitted.inspect_err(|_| slurm::cancel(&ids))?;
        let (all, name, logs) = (work.task_count(), work.job_name(), work.folder().display());
        say(format!(
            "submitted {task_count} of {all} tasks as {name}, in the jobs {}; the logs are in {logs}",
            ids.join(", ")
        ))
    }

    fn print_scripts(&self, work: &Work, command: &[OsString]) -> Outcome {
        let arguments = shlex::try_join(self.cluster.sbatch.iter().map(String::as_str)).unwrap_or_default();
        self.each_script(work, command, 1, |job, script| {
            let heading = format!("# The {} job, for: sbatch {}", job.name(), arguments.replace(char::is_control, " "));
            say(format!("{}\n{}", heading.trim_end(), String::from_utf8_lossy(&script)))?;
            Ok(format!("{}_JOB_ID", job.name().to_uppercase()))
        })
    }

    fn warn_of_fewer_stretches(&self, work: &Work) {
        let (asked, count) = (self.cluster.jobs as usize, work.task_count());
        if self.variation.is_given() || count == asked {
            return;
        }
        if work.first().has_begun() {
            warn(format_args!("this render was begun in {count} stretches, and keeps them"));
        } else {
            warn(format_args!(
                "this output can be cut into only {count} of the {asked} stretches: a sequence at any frame, the \
                 built-in MP4 every 2 seconds, and ffmpeg's films but ProRes every 5"
            ));
        }
    }

    /// Readies each output's folder, and forgets how earlier jobs failed.
    fn begin(&self, work: &Work) -> Outcome {
        for (piece, split) in work.pieces.iter().filter(|(_, split)| !split.is_finished()) {
            let (_, world) = self.open(piece, "auto")?;
            split.begin(&world)?;
        }
        let files = fs::read_dir(work.folder()).into_iter().flatten().flatten().map(|entry| entry.path());
        for file in files.filter(|file| file.extension().is_some_and(|ending| ending == "error" || ending == "notes")) {
            _ = fs::remove_file(file);
        }
        work.leave_job_name()
    }

    /// Does what the user has asked for: prints the scripts, or submits them unless that has been done, and perhaps waits.
    pub(super) fn submit_and_watch(&self, command: &[OsString]) -> Outcome {
        let work = self.work()?;
        for (_, split) in &work.pieces {
            warn_all(split.warnings());
        }
        if work.is_finished() {
            return say(format!("nothing is missing from {}", work.describe()));
        }
        self.warn_of_fewer_stretches(&work);
        if self.cluster.dry_run {
            return self.print_scripts(&work, command);
        }
        let mut job_names = work.earlier_job_names().unwrap_or_else(|| work.job_name());
        let how_to_cancel = slurm::how_to_cancel(&job_names);
        let output = work.describe();
        if !slurm::has_jobs(&job_names)? {
            self.begin(&work)?;
            self.submit(&work, command, 1)?;
            job_names = work.job_name();
        } else if work.pieces.iter().all(|(_, split)| split.has_begun()) {
            say(format!("the jobs for {output} are in the queue already; {how_to_cancel}"))?;
        } else {
            return Err(Failure::Failed(format!("jobs with other settings are writing {output}; {how_to_cancel}")));
        }
        if self.cluster.wait { watch::until_done(&work, &job_names) } else { Ok(()) }
    }
}
