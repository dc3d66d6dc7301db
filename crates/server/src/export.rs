//! `--export`: writing a world's history as a take, which `throng render` can film.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::store::Database;

/// Writes the take to `path`, and each checkpoint after the start beside it. Returns a note on how to film them,
/// which names the `scene` if that is known.
pub fn export(folder: &Path, path: &Path, scene: Option<&Path>) -> Result<String> {
    let database = Database::open_to_read(folder)?;
    let world = database.world()?.with_context(|| format!("the world in {} never started", folder.display()))?;
    let checkpoints = database.checkpoints()?;
    let oldest = checkpoints.first().context("the world has no checkpoint")?;
    let later = checkpoints.iter().filter(|row| row.tick > 0);
    let beside: Vec<(u64, PathBuf)> =
        later.map(|row| (row.tick, path.with_extension(format!("{}.check", row.tick)))).collect();
    for taken in beside.iter().map(|(_, file)| file.as_path()).chain([path]) {
        ensure!(!taken.exists(), "{} exists already; export to another name", taken.display());
    }

    write_new(path, |file| database.write_take(&world, oldest.next_command, file))?;
    let mut note = format!("Wrote {}: ticks {} to {}.\n", path.display(), oldest.tick, world.tick);
    let scene = scene.unwrap_or(Path::new("SCENE")).display();
    let render = format!("throng render {scene} --take {} -o film.mp4", path.display());
    if oldest.tick == 0 {
        note += &format!("Film it from the start:\n  {render}\n");
    }
    for (tick, file) in beside {
        write_new(&file, |to| Ok(to.write_all(&database.checkpoint_bytes(tick)?)?))?;
        let range = format!("--fps {} --range {tick}..{}", world.tick_rate, world.tick + 1);
        note += &format!("Film it from tick {tick}:\n  {render} --from {} {range}\n", file.display());
    }
    Ok(note)
}

/// Makes a file that `fill` writes. If that fails, the file is removed, since a short take would look whole.
fn write_new(path: &Path, fill: impl FnOnce(&mut BufWriter<File>) -> Result<()>) -> Result<()> {
    let cannot_write = || format!("cannot write {}", path.display());
    let mut file = BufWriter::new(File::create_new(path).with_context(cannot_write)?);
    let outcome = fill(&mut file).and_then(|()| Ok(file.flush()?));
    if outcome.is_err() {
        _ = std::fs::remove_file(path);
    }
    outcome.with_context(cannot_write)
}
