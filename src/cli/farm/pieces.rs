//! The outputs that a farm makes: one, or one for each seed or value.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use throng::{SplitExport, Value, World, write_whole};

use super::Farm;
use crate::cli::failure::{Failure, Outcome};

/// The most seeds or values.
const MAX_PIECES: usize = 400;
/// What stands for the value in an output's name.
const PLACEHOLDER: &str = "{}";
/// The file in an output's folder that has the name of its jobs.
const JOB_NAME_FILE: &str = "job-name";

/// One output.
pub struct Piece {
    pub output: PathBuf,
    /// The path of the parameter that varies, and its value here.
    change: Option<(String, Value)>,
}

/// Every output, planned. The array has a task for each stretch of a single output, or else for each output.
pub struct Work {
    pub pieces: Vec<(Piece, SplitExport)>,
}

/// Returns a value as a part of a file's name.
fn label_of(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), String::from);
    let is_kept = |letter: char| letter.is_alphanumeric() || ".-_".contains(letter);
    let words: Vec<&str> =
        text.split(|letter| !is_kept(letter)).filter(|word| !word.trim_matches('.').is_empty()).collect();
    if words.is_empty() { "none".into() } else { words.join("_") }
}

/// Returns the name of the output that has this `value` of the parameter at `path`. Without a placeholder, a sequence
/// gets a folder of its own, and any other output a longer name.
fn output_for(output: &Path, path: &str, value: &Value) -> PathBuf {
    let label = label_of(value);
    if let Some(text) = output.to_str().filter(|text| text.contains(PLACEHOLDER)) {
        return text.replace(PLACEHOLDER, &label).into();
    }
    let label = format!("{}-{label}", path.rsplit('.').next().unwrap_or(path));
    let name = output.file_name().unwrap_or_default();
    if name.as_encoded_bytes().contains(&b'%') {
        return output.with_file_name(label).join(name);
    }
    let mut stem = output.file_stem().unwrap_or_default().to_owned();
    stem.push(format!("-{label}"));
    output.with_file_name(stem).with_added_extension(output.extension().unwrap_or_default())
}

impl Farm {
    /// Lists the outputs.
    pub(super) fn pieces(&self) -> Outcome<Vec<Piece>> {
        let output = &self.render.output;
        if !self.variation.is_given() {
            self.variation.warn_of_unused_steps();
            return Ok(vec![Piece { output: output.clone(), change: None }]);
        }
        if output == Path::new("-") {
            return Err(Failure::BadInput("a farm cannot write to standard output".into()));
        }
        if self.render.saves_checkpoint() {
            return Err(Failure::BadInput(
                "`--save-checkpoint` names one file, so it takes no `--seeds` or `--vary`".into(),
            ));
        }
        let (path, values) = self.variation.values("")?;
        if !(1..=MAX_PIECES).contains(&values.len()) {
            return Err(Failure::BadInput(format!("a farm takes from 1 to {MAX_PIECES} seeds or values")));
        }
        let piece = |value| Piece { output: output_for(output, path, &value), change: Some((path.into(), value)) };
        let pieces: Vec<Piece> = values.into_iter().map(piece).collect();
        let mut names = BTreeSet::new();
        match pieces.iter().find(|piece| !names.insert(&piece.output)) {
            Some(twice) => {
                Err(Failure::BadInput(format!("two values would both be written to {}", twice.output.display())))
            }
            None => Ok(pieces),
        }
    }

    /// Plans one output, and builds its world on the `device` of this name.
    pub(super) fn open(&self, piece: &Piece, device: &str) -> Outcome<(SplitExport, World)> {
        let change = piece.change.as_ref().map(|(path, value)| (path.as_str(), value));
        let (export, world) = self.render.prepare(&piece.output, change, device)?;
        let stretches = if change.is_some() { 1 } else { self.cluster.jobs };
        Ok((SplitExport::new(&export, &world, stretches)?, world))
    }

    /// Plans every output.
    pub(super) fn work(&self) -> Outcome<Work> {
        let mut pieces = Vec::new();
        for piece in self.pieces()? {
            let (split, _) = self.open(&piece, "auto")?;
            pieces.push((piece, split));
        }
        Ok(Work { pieces })
    }
}

impl Work {
    /// Returns the first output's export, which is the only one unless something varies.
    pub fn first(&self) -> &SplitExport {
        &self.pieces[0].1
    }

    /// Returns the folder of the jobs' logs.
    pub fn folder(&self) -> &Path {
        self.first().folder()
    }

    /// Returns the names of the jobs that were last submitted for any of these outputs, with commas between them.
    pub fn earlier_job_names(&self) -> Option<String> {
        let name_of = |(_, split): &(Piece, SplitExport)| fs::read_to_string(split.folder().join(JOB_NAME_FILE)).ok();
        let is_ours =
            |name: &String| name.strip_prefix("throng-").is_some_and(|hex| u32::from_str_radix(hex, 16).is_ok());
        let names: BTreeSet<String> = self.pieces.iter().filter_map(name_of).filter(is_ours).collect();
        (!names.is_empty()).then(|| Vec::from_iter(names).join(","))
    }

    /// Returns the name that all of this farm's jobs get, and no others.
    pub fn job_name(&self) -> String {
        let folder = self.folder().canonicalize().unwrap_or_else(|_| self.folder().into());
        let hash = Sha256::digest(folder.as_os_str().as_encoded_bytes());
        format!("throng-{:02x}{:02x}{:02x}{:02x}", hash[0], hash[1], hash[2], hash[3])
    }

    /// Leaves the jobs' name with each output, so that any farm that would write one of them finds those jobs.
    pub fn leave_job_name(&self) -> Outcome {
        let name = self.job_name();
        for (_, split) in &self.pieces {
            write_whole(split.folder().join(JOB_NAME_FILE), |file| file.write_all(name.as_bytes()))?;
        }
        Ok(())
    }

    pub fn task_count(&self) -> usize {
        self.pieces.len() * self.first().stretches().len()
    }

    /// Returns the indices of the tasks that have yet to be done.
    pub fn missing_tasks(&self) -> Vec<usize> {
        let of_piece = |(index, (_, split)): (usize, &(Piece, SplitExport))| {
            split.missing().into_iter().map(move |stretch| index + stretch)
        };
        self.pieces.iter().enumerate().flat_map(of_piece).collect()
    }

    pub fn is_finished(&self) -> bool {
        self.pieces.iter().all(|(_, split)| split.is_finished())
    }

    /// Says what a task renders.
    pub fn describe_task(&self, task: usize) -> String {
        match &self.pieces[..] {
            [(_, only)] => format!("the frames {:?}", only.stretches()[task]),
            pieces => pieces[task].0.output.display().to_string(),
        }
    }

    /// Says what the outputs are.
    pub fn describe(&self) -> String {
        match &self.pieces[..] {
            [(only, _)] => only.output.display().to_string(),
            pieces => format!("{} and {} more", pieces[0].0.output.display(), pieces.len() - 1),
        }
    }
}
