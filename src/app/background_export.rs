//! An export of the take, on a thread of its own, while the window goes on.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use glam::DVec2;

use super::messages::{ExportOptions, SharedStatus};
use super::run::Run;
use crate::export::free_name;
use crate::{Export, Exported, Result, World};

/// The fewest pixels on a side of the film.
const MIN_SIDE: f64 = 16.0;

/// A running export. Dropping it stops the export and waits for it, which leaves the frames so far as a shorter film.
pub(super) struct BackgroundExport {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl BackgroundExport {
    /// Starts to export the run's take, in a new world. Its progress and its result go to `shared`.
    pub(super) fn start(run: &Run, name: &str, options: ExportOptions, shared: SharedStatus) -> Self {
        let prepared = run.prepared.clone();
        let device = run.world.device().clone();
        let take = run.recorder.to_take(&run.timeline);
        let path = output_path(name, options.suffix);
        let size = film_size(run.world.picture_shape(), options.side);
        let export = Export::to(&path).size(size).seconds(take.seconds(run.world.tick_rate()));
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        shared.update(|status| status.exporting = Some(0.0));
        let thread = thread::spawn(move || {
            let outcome = World::from_prepared(&prepared, device).and_then(|mut world| {
                world.play(take)?;
                export.run_with(&mut world, |progress| {
                    shared.update(|status| status.exporting = Some(progress.fraction() as f32));
                    if stopped.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                })
            });
            shared.update(|status| status.exporting = None);
            report(outcome, &path, &shared);
        });
        Self { stop, thread: Some(thread) }
    }

    /// Asks the export to stop, and does not wait for it.
    pub(super) fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_done(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }
}

impl Drop for BackgroundExport {
    fn drop(&mut self) {
        self.stop();
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}

/// Returns a path in the working directory that no file or folder has yet.
fn output_path(name: &str, suffix: &str) -> PathBuf {
    match suffix.strip_prefix('/') {
        Some(pattern) => free_name(Path::new(&format!("{name}-frames"))).join(pattern),
        None => free_name(Path::new(&format!("{name}{suffix}"))),
    }
}

/// Returns a size in pixels with the world's shape. Both sides are even, as video encoders need.
fn film_size(world_size: DVec2, longer_side: u32) -> [u32; 2] {
    let exact = world_size * f64::from(longer_side) / world_size.max_element();
    let even = (exact / 2.0).round() * 2.0;
    even.max(DVec2::splat(MIN_SIDE)).as_uvec2().into()
}

/// Tells the user how an export ended.
fn report(outcome: Result<Exported>, path: &Path, shared: &SharedStatus) {
    match outcome {
        Ok(exported) if exported.frames == 0 => shared.notify("The export was stopped"),
        Ok(exported) => {
            let mut text = format!("Wrote {} frames to {}", exported.frames, path.display());
            for warning in &exported.warnings {
                text = format!("{text}; {warning}");
            }
            shared.notify(text);
        }
        Err(error) => shared.show_error(error),
    }
}
