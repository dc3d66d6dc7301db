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
use crate::world::World;

/// What tells an ordinary file from all others, under any of its names.
fn identity(path: &Path) -> Option<Handle> {
    // Opening a pipe could wait for ever.
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

/// A path in the form in which two that name one place are equal.
fn place_of(path: &Path) -> Result<PathBuf> {
    let real = real_path(path).map_err(Error::write(path))?;
    let ignores_case = cfg!(any(windows, target_vendor = "apple"));
    Ok(if ignores_case { real.to_string_lossy().to_lowercase().into() } else { real })
}

fn refusal(message: String) -> Error {
    Diagnostic::new(message).with_help("nothing has been written; give the output another name").into()
}

fn over_input(output: &Path, input: &Path) -> Error {
    let what = if output == input { "a file".into() } else { format!("{}, a file", input.display()) };
    refusal(format!("writing {} would replace {what} that this run reads", output.display()))
}

/// Refuses an output that is one of `inputs`, that is another output, or that another needs as its folder.
fn check_apart(outputs: &[PathBuf], inputs: &[PathBuf]) -> Result<()> {
    let inputs: HashMap<Handle, &PathBuf> = inputs.iter().filter_map(|path| Some((identity(path)?, path))).collect();
    let mut places = BTreeMap::<PathBuf, &PathBuf>::new();
    for output in outputs {
        let place = place_of(output)?;
        if let Some(input) = identity(&place).or_else(|| identity(output)).and_then(|file| inputs.get(&file)) {
            return Err(over_input(output, input));
        }
        if let Some(other) = places.insert(place, output) {
            return Err(refusal(format!("two outputs, {} and {}, are one file", other.display(), output.display())));
        }
    }
    for (place, output) in &places {
        let next = places.range::<Path, _>((Bound::Excluded(place.as_path()), Bound::Unbounded)).next();
        if let Some((_, inner)) = next.filter(|(next, _)| next.starts_with(place)) {
            let (output, inner) = (output.display(), inner.display());
            return Err(refusal(format!("the output {output} cannot also be the folder of {inner}")));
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
    fs::metadata(path).err().filter(|error| error.kind() != io::ErrorKind::NotFound).map_or(Ok(()), Err)?;
    if !tried.contains(&folder) {
        tempfile::tempfile_in(&folder).map_err(|error| io::Error::from(error.kind()))?;
        tried.insert(folder);
    }
    Ok(())
}

/// Refuses `outputs` that would replace any of `inputs` or each other, by whatever path or link, and then those that
/// cannot be written. Missing folders are made.
///
/// It is public for the command's sake, and is no part of the API.
#[doc(hidden)]
pub fn try_outputs(outputs: &[PathBuf], inputs: &[PathBuf]) -> Result<()> {
    check_apart(outputs, inputs)?;
    let mut tried = BTreeSet::new();
    outputs.iter().try_for_each(|path| try_writing(path, &mut tried).map_err(Error::write(path)))
}

impl Plan<'_> {
    /// The frames of a sequence whose names could be trouble. There may be too many to try them all.
    fn frames_to_try(&self) -> Result<BTreeSet<u64>> {
        let pattern = real_path(&self.export.path).map_err(Error::write(&self.export.path))?;
        let entries = fs::read_dir(pattern.parent().unwrap_or(&pattern)).into_iter().flatten().flatten();
        let mut names = Vec::new();
        for entry in entries {
            names.push(entry.file_name());
            // One frame's name may be a link to another's, which is not there yet.
            if entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                names.extend(real_path(&entry.path()).ok().and_then(|target| target.file_name().map(Into::into)));
            }
        }
        if let Some(checkpoint) = &self.export.save_checkpoint {
            names.extend(real_path(checkpoint).map_err(Error::write(checkpoint))?.iter().map(Into::into));
        }
        let named = names.iter().filter_map(|name| self.format.frame_named(name.to_str()?));
        let last = self.frames.end.saturating_sub(1);
        Ok(named.chain([last]).filter(|frame| self.frames.contains(frame)).collect())
    }

    fn outputs(&self) -> Result<Vec<PathBuf>> {
        let path = &self.export.path;
        let mut outputs = match self.format {
            Format::Sequence { .. } => {
                self.frames_to_try()?.into_iter().map(|frame| self.format.numbered(path, frame)).collect()
            }
            Format::Pipe => Vec::new(),
            _ if self.frames.is_empty() => Vec::new(),
            _ => vec![path.clone()],
        };
        outputs.extend(missing_take_files(&self.take_files, path).into_iter().map(|(path, _)| path));
        outputs.extend(self.export.save_checkpoint.clone());
        Ok(outputs)
    }

    /// Refuses files that the export's other work would spoil: its standard output, or emptying its scratch folder.
    fn check_surroundings<'a>(&self, mut files: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        if self.format == Format::Pipe {
            let output = Handle::stdout().ok();
            let file = files.find(|file| output.is_some() && identity(file) == output);
            return file.map_or(Ok(()), |file| Err(refusal(format!("standard output is {}", file.display()))));
        }
        let path = &self.export.path;
        let scratch = place_of(&ScratchDir::folder_for(path, self.export.range.as_ref()).map_err(Error::write(path))?)?;
        match files.find(|file| place_of(file).is_ok_and(|place| place.starts_with(&scratch))) {
            Some(file) => Err(Error::input(format!(
                "{} is in the working folder of {}, which is emptied; keep it somewhere else",
                file.display(),
                path.display()
            ))),
            None => Ok(()),
        }
    }

    /// Refuses outputs that would lose a file, or that cannot be written.
    pub(super) fn preflight(&self, world: &World) -> Result<()> {
        let inputs = [&world.origin.files[..], &self.export.protected].concat();
        self.check_surroundings(inputs.iter().chain(&self.export.save_checkpoint))?;
        try_outputs(&self.outputs()?, &inputs)
    }
}
