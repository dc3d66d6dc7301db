//! Exports, with progress.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;
use throng::{Alpha, Aov, Export, Exported, FrameRate};

use crate::errors::{Failure, Interrupts, Outcome};
use crate::files::Checkpoint;
use crate::world::Session;

/// The arguments of `World.export`. Each is `None` if it has its default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options<'py> {
    path: PathBuf,
    seconds: Option<f64>,
    frames: Option<u64>,
    fps: Option<String>,
    size: Option<[u32; 2]>,
    fit: Option<String>,
    shutter: Option<f64>,
    samples: Option<u32>,
    cross_fade: Option<f64>,
    codec: Option<String>,
    encoder: Option<String>,
    quality: Option<u32>,
    max_bitrate: Option<f64>,
    depth: Option<u32>,
    aovs: Option<Vec<String>>,
    alpha: Option<String>,
    mute: Option<bool>,
    paper: Option<[f64; 2]>,
    dpi: Option<f64>,
    margin: Option<f64>,
    pen_widths: Option<Vec<f64>>,
    paths: Option<u32>,
    tile_rows: Option<u32>,
    range: Option<[u64; 2]>,
    start_from: Option<Bound<'py, Checkpoint>>,
    save_checkpoint: Option<PathBuf>,
    checkpoint_every: Option<f64>,
    resume: Option<bool>,
    audit: Option<bool>,
}

fn parse_alpha(name: String) -> Outcome<Alpha> {
    match name.as_str() {
        "straight" => Ok(Alpha::Straight),
        "premultiplied" => Ok(Alpha::Premultiplied),
        _ => Err(Failure::input(format!("the alpha is `{name}`, but must be straight or premultiplied"))),
    }
}

fn parse_interval(seconds: f64) -> Outcome<Duration> {
    let refusal = |_| Failure::input(format!("`checkpoint_every` is {seconds}, but must be 0 or more seconds"));
    Duration::try_from_secs_f64(seconds).map_err(refusal)
}

impl Options<'_> {
    pub fn into_export(self) -> Outcome<Export> {
        if self.seconds.is_some() && self.frames.is_some() {
            return Err(Failure::input("give `seconds` or `frames`, but not both"));
        }
        let mut export = Export::to(self.path);
        // Passes each option that was given to the setter of the same name, through a conversion if it has one.
        macro_rules! pass_on {
            ($($option:ident $(=> $convert:expr)?),*) => {
                $(if let Some(value) = self.$option {
                    $(let value = $convert(value)?;)?
                    export = export.$option(value);
                })*
            };
        }
        pass_on!(seconds, frames, size, shutter, samples, cross_fade, encoder, quality, max_bitrate, depth, mute);
        pass_on!(paper, dpi, margin, pen_widths, paths, tile_rows, save_checkpoint, resume, audit);
        pass_on!(
            fps => |rate: String| rate.parse::<FrameRate>(),
            fit => |name: String| name.parse(),
            codec => |name: String| name.parse(),
            aovs => |names: Vec<String>| names.iter().map(|name| name.parse()).collect::<throng::Result<Vec<Aov>>>(),
            alpha => parse_alpha,
            checkpoint_every => parse_interval
        );
        if let Some([start, end]) = self.range {
            export = export.range(start..end);
        }
        if let Some(checkpoint) = self.start_from {
            export = export.start_from(checkpoint.get().0.clone());
        }
        Ok(export)
    }
}

/// Runs an export. `on_progress` gets the ticks and the frames that are done, and how many there are of each. If it
/// raises, or Ctrl-C comes, the frames so far are finished as a shorter film.
pub fn run(export: &Export, session: &mut Session, on_progress: Option<&Py<PyAny>>) -> Outcome<Exported> {
    let mut interrupts = Interrupts::new();
    let mut frames_reported = None;
    let mut totals = (0, 0);
    let tick_before = session.world.tick();
    let exported = export.run_with(&mut session.world, |progress| {
        let is_new_frame = frames_reported.replace(progress.frames) != Some(progress.frames);
        totals = (progress.total_ticks, progress.total_frames);
        interrupts.check_with(is_new_frame && on_progress.is_some(), |py| match on_progress {
            Some(callback) => callback.call1(py, (progress.ticks, totals.0, progress.frames, totals.1)).map(drop),
            None => Ok(()),
        })
    });
    if session.world.tick() != tick_before {
        session.forget_trails()?;
    }
    let exported = exported?;
    interrupts.finish()?;
    if let Some(callback) = on_progress {
        let (ticks, frames) = totals;
        Python::attach(|py| callback.call1(py, (ticks, ticks, frames, frames)).map(drop))?;
    }
    Ok(exported)
}
