//! Running an export: the device simulates and draws while earlier frames come back and a thread encodes.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::ffmpeg::Encoding;
use super::format::Format;
use super::output::publish;
use super::plan::Plan;
use super::progress::ProgressReporter;
use super::resume::{self, ResumePoint};
use super::scratch_dir::ScratchDir;
use super::sink::Sink;
use super::take_file::write_take_files;
use crate::error::{Error, Result};
use crate::view::{Picture, RING, Share, View};
use crate::world::{Checkpoint, World};

const INTERVAL: Duration = Duration::from_secs(30);
/// The sum of a cross-fade's two weights.
const WHOLE: u64 = 1 << 15;

enum Message {
    Frame(Vec<u8>),
    /// The frames so far are to be made safe, and then this saved.
    Checkpoint(Checkpoint),
}

struct RenderLoop<'a, 'b> {
    plan: &'a Plan<'a>,
    world: &'a mut World,
    view: View,
    /// For a loop: a second run, which supplies the start that the end fades into.
    twin: Option<(World, View)>,
    progress: &'a mut ProgressReporter<'b>,
    sender: SyncSender<Message>,
    /// The pixels of frames that have been encoded.
    spent: Receiver<Vec<u8>>,
    /// The next frame of the film.
    next: u64,
    /// `None` if checkpoints would be of no use.
    saved: Option<Instant>,
}

/// Returns how many frames the output holds, and whether a checkpoint is left.
pub(super) fn run(
    plan: &Plan,
    encoding: Option<&Encoding>,
    world: &mut World,
    progress: &mut ProgressReporter,
) -> Result<(u64, bool)> {
    let (export, frames) = (plan.export, plan.frames.clone());
    let mut view = View::new(world, plan.size, plan.fit())?;
    let twin =
        || world.duplicate().and_then(|mut twin| View::new(&mut twin, plan.size, plan.fit()).map(|view| (twin, view)));
    let twin = (frames.end > plan.total_frames - plan.fade_frames).then(twin).transpose()?;
    let is_one_file = !plan.format.is_sequence() && !frames.is_empty();
    let open_scratch = || ScratchDir::open(&export.path, export.range.as_ref(), is_one_file);
    let mut scratch = (plan.format != Format::Pipe).then(open_scratch).transpose()?;
    let ResumePoint { next, sink } = resume::begin(plan, (world, &mut view), scratch.as_ref(), progress)?;
    let sink = Sink::open(plan, encoding, scratch.as_ref(), world, next, sink.as_deref())?;
    write_take_files(&plan.take_files, &export.path)?;
    let twin_ticks = twin.iter().map(|(twin, _)| {
        plan.clock_at(plan.fade_frames - (plan.total_frames - frames.end), 0).saturating_sub(twin.clock)
    });
    progress.ticks[1] = plan.clock_at(frames.end.max(1) - 1 + plan.fade_frames, 0).saturating_sub(world.clock)
        + twin_ticks.sum::<u64>();
    progress.frames = [next - frames.start, frames.end - frames.start];

    let (sender, receiver) = mpsc::sync_channel(RING);
    let (hand_back, spent) = mpsc::channel();
    let render_loop = RenderLoop {
        plan,
        world,
        view,
        twin,
        progress,
        sender,
        spent,
        next,
        saved: scratch.as_ref().map(|_| Instant::now()),
    };
    let (rendered, sink) = thread::scope(|scope| {
        let encoder = scope.spawn(|| encode(plan, sink, scratch.as_ref(), receiver, hand_back));
        (render_loop.run(), encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let sink = sink?;
    let mut view = rendered.map_err(|error| with_way_back(error, scratch.as_ref()))?;
    let written = sink.next - frames.start;
    let resumable = progress.stopped && scratch.as_ref().is_some_and(|scratch| scratch.checkpoint().exists());
    if let Some(scratch) = &mut scratch {
        deliver(plan, sink, scratch, resumable, &mut progress.warnings)?;
    }
    // This comes last, so that the film is safe if it fails.
    if let Some(path) = &export.save_checkpoint
        && progress.run_to(world, &mut view, plan.clock_at(frames.end + plan.fade_frames, 0))?
    {
        view.begin_capture(world)?.wait()?.save(path)?;
    }
    Ok((written, resumable))
}

/// Finishes a film, and gives it its name. If that fails once every frame is encoded, the parts are kept.
fn deliver(
    plan: &Plan,
    mut sink: Sink,
    scratch: &mut ScratchDir,
    resumable: bool,
    warnings: &mut Vec<String>,
) -> Result<()> {
    sink.pause()?;
    let kept = |error: Error| {
        let whereabouts = format!("the encoded frames are kept in {}", scratch.keep_parts(&plan.export.path).display());
        match error {
            Error::Write { path, source } => {
                Error::Write { path, source: io::Error::new(source.kind(), format!("{source}; {whereabouts}")) }
            }
            Error::Encoder(cause) => Error::Encoder(format!("{cause}; {whereabouts}")),
            other => other,
        }
    };
    if let Some(film) = sink.finish(resumable, warnings).map_err(kept)? {
        let published = publish(&film, &plan.export.path);
        scratch.is_kept = film.exists();
        published.map_err(Error::write(&plan.export.path))?;
    }
    if !resumable {
        scratch.clear();
    }
    Ok(())
}

/// A device's failure, with how to go on from it.
fn with_way_back(error: Error, scratch: Option<&ScratchDir>) -> Error {
    match error {
        Error::Device(cause) if scratch.is_some_and(|scratch| scratch.checkpoint().exists()) => Error::Device(format!(
            "{cause}; the same command with `--resume` goes on from its last checkpoint, on any device"
        )),
        other => other,
    }
}

fn encode<'a>(
    plan: &Plan,
    mut sink: Sink<'a>,
    scratch: Option<&ScratchDir>,
    messages: Receiver<Message>,
    hand_back: Sender<Vec<u8>>,
) -> Result<Sink<'a>> {
    for message in messages {
        match (message, scratch) {
            (Message::Frame(pixels), _) => {
                sink.push(&pixels)?;
                _ = hand_back.send(pixels);
            }
            (Message::Checkpoint(checkpoint), Some(scratch)) => {
                let paused = sink.pause()?;
                resume::save(plan, scratch, &checkpoint, sink.next, &paused)?;
            }
            (Message::Checkpoint(_), None) => {}
        }
    }
    Ok(sink)
}

impl RenderLoop<'_, '_> {
    /// If the encoder has failed, this stops, and the encoder's own error is the one reported.
    fn send(&mut self, message: Message) {
        self.progress.stopped |= self.sender.send(message).is_err();
    }

    fn send_waiting(&mut self, leave: usize) -> Result<()> {
        while self.view.pictures_waiting() > leave {
            let pixels = match self.view.take_picture(self.world)? {
                Picture::Opaque(frame) => frame.rgba,
                Picture::Linear(picture) => self.plan.encode(&picture),
            };
            self.send(Message::Frame(pixels));
        }
        Ok(())
    }

    fn checkpoint_if_due(&mut self) -> Result<()> {
        let due = self.saved.is_some_and(|saved| saved.elapsed() >= self.plan.export.interval.unwrap_or(INTERVAL));
        if due && (self.next - self.plan.frames.start).is_multiple_of(self.plan.segment_frames()) {
            self.send_waiting(0)?;
            let checkpoint = self.view.begin_capture(self.world)?.wait()?;
            self.send(Message::Checkpoint(checkpoint));
            self.saved = Some(Instant::now());
        }
        Ok(())
    }

    /// Sends every frame to the encoder, and hands back the view.
    fn run(mut self) -> Result<View> {
        while self.next < self.plan.frames.end && !self.progress.stopped {
            self.checkpoint_if_due()?;
            let clock = self.plan.clock_at(self.next + self.plan.fade_frames, 0);
            if self.world.clock + 1 < clock {
                self.progress.run_to(self.world, &mut self.view, self.world.clock + 1)?;
            } else if self.progress.run_to(self.world, &mut self.view, clock)? && self.progress.report() {
                self.frame()?;
            }
        }
        self.send_waiting(0)?;
        Ok(self.view)
    }

    fn frame(&mut self) -> Result<()> {
        let (plan, frame, before) = (self.plan, self.next + self.plan.fade_frames, self.world.clock);
        self.spent.try_iter().for_each(|pixels| self.view.recycle(pixels));
        self.send_waiting(RING - 1)?;
        if let Some(((twin, twin_view), early)) = self.twin.as_mut().zip(frame.checked_sub(plan.total_frames)) {
            if !self.progress.run_to(twin, twin_view, plan.clock_at(early, 0))? {
                return Ok(());
            }
            let composite = plan.average_samples((twin, twin_view), early, &[])?;
            // The twin's passes are not counted in this world's readbacks.
            twin.check_passes()?;
            plan.average_samples((self.world, &mut self.view), frame, &[])?;
            let (weight, total) = (((early + 1) * WHOLE / (plan.fade_frames + 1)) as u32, WHOLE as u32);
            self.view.add_other_to_mean(self.world, twin_view, Share { weight, before: 0, total })?;
            self.view.add_to_mean(self.world, Share { weight: total - weight, before: weight, total })?;
            self.view.begin_linear(self.world, &composite)?;
        } else if plan.samples > 1 || plan.is_16_bit || plan.transparent {
            let composite = plan.average_samples((self.world, &mut self.view), frame, &[])?;
            self.view.begin_linear(self.world, &composite)?;
        } else {
            plan.draw_samples((self.world, &mut self.view), frame, |world, view, drawn, _| {
                view.begin_frame(world, drawn)
            })?;
        }
        self.progress.ticks[0] += self.world.clock - before;
        (self.next, self.progress.frames[0]) = (self.next + 1, self.progress.frames[0] + 1);
        Ok(())
    }
}
