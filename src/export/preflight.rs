//! What is made sure of before any work starts: every output can be written, and none is an input or another output.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::io;
use std::ops::Bound;
use std::path::{self, Path, PathBuf};

use same_file::Handle;

use super::format::Format;
use super::links::real_path;
use super::output::create_folder_for;
use super::plan::Plan;
use super::scratch_dir::ScratchDir;
use super::take_file::missing_take_files;
use crate::error::{Diagnostic, Error, Result};
use crate::scene::Pattern;
use crate::world::World;

/// Returns what tells an ordinary file from all others, under any of its names. `None` if `path` is no such file.
fn file_identity(path: &Path) -> Option<Handle> {
    // Opening a pipe could wait for ever.
    if path.is_file() { Handle::from_path(path).ok() } else { None }
}

/// Returns `path` in the form in which two that name one place are equal.
fn comparable_path(path: &Path) -> Result<PathBuf> {
    let real = real_path(path).map_err(Error::write(path))?;
    let ignores_case = cfg!(any(windows, target_vendor = "apple"));
    Ok(if ignores_case { real.to_string_lossy().to_lowercase().into() } else { real })
}

fn refusal(message: String) -> Error {
    Diagnostic::new(message).with_help("nothing has been written; give the output another name").into()
}

fn replaces_input_error(output: &Path, input: &Path) -> Error {
    let what = if output == input { "a file".into() } else { format!("{}, a file", input.display()) };
    refusal(format!("writing {} would replace {what} that this run reads", output.display()))
}

/// Refuses an output that is one of `inputs`, that is another output, or that another needs as its folder.
fn check_no_overlap(outputs: &[PathBuf], inputs: &[PathBuf]) -> Result<()> {
    let inputs: HashMap<Handle, &PathBuf> =
        inputs.iter().filter_map(|path| Some((file_identity(path)?, path))).collect();
    let mut places = BTreeMap::<PathBuf, &PathBuf>::new();
    for output in outputs {
        let place = comparable_path(output)?;
        if let Some(input) = file_identity(&place).or_else(|| file_identity(output)).and_then(|file| inputs.get(&file))
        {
            return Err(replaces_input_error(output, input));
        }
        if let Some(other) = places.insert(place, output) {
            return Err(refusal(format!("two outputs, {} and {}, are one file", other.display(), output.display())));
        }
    }
    // Paths sort by their components, so whatever is inside a folder comes right after it.
    for (place, output) in &places {
        let next = places.range::<Path, _>((Bound::Excluded(place.as_path()), Bound::Unbounded)).next();
        if let Some((next_place, inner)) = next
            && next_place.starts_with(place)
        {
            let message = format!("the output {} cannot also be the folder of {}", output.display(), inner.display());
            return Err(refusal(message));
        }
    }
    Ok(())
}

/// Refuses an output that would be a frame of any of `inputs` that is a sequence, such as `frames/%04d.png`.
fn check_not_in_sequence(outputs: &[PathBuf], inputs: &[PathBuf]) -> Result<()> {
    for input in inputs.iter().filter(|input| !input.exists()) {
        let Ok(place) = comparable_path(input) else { continue };
        let place = place.to_string_lossy();
        let Some(pattern) = Pattern::of(&place) else { continue };
        for output in outputs {
            if pattern.number_in(&comparable_path(output)?.to_string_lossy()).is_some() {
                let (output, input) = (output.display(), input.display());
                return Err(refusal(format!("{output} would be a frame of {input}, a sequence that this run reads")));
            }
        }
    }
    Ok(())
}

/// Makes the folder of `path`, and a nameless file in that unless it is among the folders that have been `tried`.
fn try_writing(path: &Path, tried: &mut BTreeSet<PathBuf>) -> io::Result<()> {
    if path.file_name().is_none() || path.to_string_lossy().ends_with(path::is_separator) {
        return Err(io::Error::other("it names a folder, and not a file"));
    }
    let folder = create_folder_for(path)?;
    // This finds a name that is too long for the file system.
    if let Err(error) = fs::metadata(path)
        && error.kind() != io::ErrorKind::NotFound
    {
        return Err(error);
    }
    if !tried.contains(&folder) {
        tempfile::tempfile_in(&folder).map_err(|error| io::Error::from(error.kind()))?;
        tried.insert(folder);
    }
    Ok(())
}

/// Refuses `outputs` that would replace any of `inputs` or each other, by whatever path or link, and then those that
/// cannot be written. Missing folders are made.
pub(crate) fn try_outputs(outputs: &[PathBuf], inputs: &[PathBuf]) -> Result<()> {
    check_no_overlap(outputs, inputs)?;
    check_not_in_sequence(outputs, inputs)?;
    let mut tried = BTreeSet::new();
    for path in outputs {
        try_writing(path, &mut tried).map_err(Error::write(path))?;
    }
    Ok(())
}

/// Returns the frames of a sequence whose names could be trouble: those that are taken already, by a file, a link's
/// target or the checkpoint's path, and the last, whose name is the longest. There may be too many to try them all.
fn frames_to_try(plan: &Plan) -> Result<BTreeSet<u64>> {
    let export = plan.export;
    let pattern = real_path(&export.path).map_err(Error::write(&export.path))?;
    let folder = pattern.parent().unwrap_or(&pattern);
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        names.push(entry.file_name());
        // One frame's name may be a link to another's, which is not there yet.
        if entry.file_type().is_ok_and(|kind| kind.is_symlink())
            && let Ok(target) = real_path(&entry.path())
            && let Some(name) = target.file_name()
        {
            names.push(name.into());
        }
    }
    if let Some(checkpoint) = &export.save_checkpoint {
        let checkpoint = real_path(checkpoint).map_err(Error::write(checkpoint))?;
        names.extend(checkpoint.iter().map(Into::into));
    }
    let taken = names.iter().filter_map(|name| plan.format.frame_named(name.to_str()?));
    let last = plan.frames.end.saturating_sub(1);
    Ok(taken.chain([last]).filter(|frame| plan.frames.contains(frame)).collect())
}

/// Returns the files that the export will write, but of a sequence only the frames that are worth trying.
fn outputs_to_try(plan: &Plan) -> Result<Vec<PathBuf>> {
    let path = &plan.export.path;
    let mut outputs = match plan.format {
        _ if plan.format.is_sequence() => {
            frames_to_try(plan)?.into_iter().map(|frame| plan.format.frame_path(path, frame)).collect()
        }
        Format::Pipe => Vec::new(),
        _ if plan.frames.is_empty() => Vec::new(),
        _ => vec![path.clone()],
    };
    outputs.extend(missing_take_files(&plan.take_files, path).into_iter().map(|(path, _)| path));
    outputs.extend(plan.export.save_checkpoint.clone());
    Ok(outputs)
}

/// Refuses any of `files` that standard output has been redirected to.
fn check_not_stdout(files: &[&PathBuf]) -> Result<()> {
    let Ok(stdout) = Handle::stdout() else { return Ok(()) };
    for file in files {
        if file_identity(file).is_some_and(|identity| identity == stdout) {
            return Err(refusal(format!("standard output is {}", file.display())));
        }
    }
    Ok(())
}

/// Refuses any of `files` that is in the export's scratch folder, since that is emptied.
fn check_not_in_scratch(plan: &Plan, files: &[&PathBuf]) -> Result<()> {
    let path = &plan.export.path;
    let scratch = ScratchDir::folder_for(path, plan.export.range.as_ref()).map_err(Error::write(path))?;
    let scratch = comparable_path(&scratch)?;
    for file in files {
        if comparable_path(file).is_ok_and(|place| place.starts_with(&scratch)) {
            return Err(Error::input(format!(
                "{} is in the working folder of {}, which is emptied; keep it somewhere else",
                file.display(),
                path.display()
            )));
        }
    }
    Ok(())
}

/// Refuses a plan whose outputs would lose a file, or cannot be written.
pub(super) fn check_outputs(plan: &Plan, world: &World) -> Result<()> {
    let inputs = [&world.origin.files[..], &plan.export.protected].concat();
    let must_survive: Vec<_> = inputs.iter().chain(&plan.export.save_checkpoint).collect();
    if plan.format == Format::Pipe {
        check_not_stdout(&must_survive)?;
    } else {
        check_not_in_scratch(plan, &must_survive)?;
    }
    try_outputs(&outputs_to_try(plan)?, &inputs)
}
