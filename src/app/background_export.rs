//! An export of the take, on a thread of its own, while the window goes on.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use super::messages::{ExportOptions, SharedStatus};
use super::run::Run;
use crate::export::free_name;
use crate::{Export, World};

/// When this is dropped the export stops, and leaves the frames so far as a shorter film.
pub(super) struct BackgroundExport {
    stop: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl BackgroundExport {
    pub(super) fn start(
        run: &Run,
        name: &str,
        ExportOptions { side, suffix }: ExportOptions,
        board: SharedStatus,
    ) -> Self {
        let (scene, device, take) = (run.scene.clone(), run.world.device().clone(), run.recorder.take(&run.timeline));
        let path: PathBuf = match suffix.strip_prefix('/') {
            Some(pattern) => free_name(Path::new(&format!("{name}-frames"))).join(pattern),
            None => free_name(Path::new(&format!("{name}{suffix}"))),
        };
        let size = ((run.world.size() * f64::from(side) / run.world.size().max_element() / 2.0)
            .round()
            .max(glam::DVec2::splat(8.0))
            * 2.0)
            .as_uvec2();
        let export = Export::to(&path).size(size.into()).seconds(take.seconds(run.world.tick_rate()));
        let stop = Arc::new(AtomicBool::new(false));
        let stopped = stop.clone();
        board.post(|status| status.exporting = Some(0.0));
        let thread =
            thread::spawn(move || {
                let outcome = World::on(&scene, device).and_then(|mut world| {
                    world.play(take)?;
                    export.run_with(&mut world, |progress| {
                        board.post(|status| status.exporting = Some(progress.fraction() as f32));
                        if stopped.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                    })
                });
                board.post(|status| status.exporting = None);
                match outcome {
                    Ok(exported) if exported.frames == 0 => board.notify("The export was stopped"),
                    Ok(exported) => {
                        board.notify(exported.warnings.iter().fold(
                            format!("Wrote {} frames to {}", exported.frames, path.display()),
                            |text, warning| format!("{text}; {warning}"),
                        ))
                    }
                    Err(error) => board.show_error(error),
                }
            });
        Self { stop, thread: Some(thread) }
    }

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
        self.thread.take().into_iter().for_each(|thread| _ = thread.join());
    }
}
