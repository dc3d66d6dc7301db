//! Rendering whole frames: the device simulates and draws while earlier frames come back and a thread encodes them.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::cache::CacheFrame;
use super::ffmpeg::Encoding;
use super::format::Format;
use super::hdr_frame::HdrFrame;
use super::output::publish;
use super::plan::Plan;
use super::progress::ProgressReporter;
use super::resume::{self, ResumePoint};
use super::sampling::{average_samples, draw_sample, to_rgba};
use super::scratch_dir::ScratchDir;
use super::second_run::SecondRun;
use super::sink::{Content, Sink};
use super::take_file::write_take_files;
use crate::error::{Error, Result};
use crate::gpu::block_on;
use crate::view::{Picture, RING, View};
use crate::world::{Checkpoint, World};

const DEFAULT_CHECKPOINT_INTERVAL: Duration = Duration::from_secs(30);

/// What a render leaves on the disk.
pub(super) struct Written {
    /// How many frames the output holds.
    pub frames: u64,
    /// Whether a checkpoint is left to resume from.
    pub resumable: bool,
}

/// Some frames to render, and all that they are drawn with.
pub(super) struct FrameLoop<'a> {
    pub plan: &'a Plan<'a>,
    pub world: &'a mut World,
    pub view: &'a mut View,
    pub second_run: Option<SecondRun>,
    /// Where checkpoints go, if anywhere.
    pub scratch: Option<&'a ScratchDir>,
    /// The number of the frame after the last.
    pub end_frame: u64,
}

/// What the render loop sends to the encoder's thread.
enum Message {
    /// The next frame.
    Frame(Content),
    /// A checkpoint to save, once the frames before it are on the disk.
    Checkpoint(Checkpoint),
}

/// Steps the world, draws each frame, and sends it to the encoder's thread.
struct RenderLoop<'a, 'b> {
    plan: &'a Plan<'a>,
    world: &'a mut World,
    view: &'a mut View,
    second_run: Option<SecondRun>,
    progress: &'a mut ProgressReporter<'b>,
    to_encoder: SyncSender<Message>,
    /// The buffers of frames that have been encoded, to be used again.
    spent_buffers: Receiver<Vec<u8>>,
    /// The number of the next frame to draw.
    next_frame: u64,
    /// The number of the frame after the last.
    end_frame: u64,
    /// When the last checkpoint was taken, or the render began. `None` if there is nowhere to save one.
    last_checkpoint: Option<Instant>,
}

/// Renders the plan's frames to a film, a sequence or a still. `encoding` is given if the format is ffmpeg's.
pub(super) fn run(
    plan: &Plan,
    encoding: Option<&Encoding>,
    world: &mut World,
    progress: &mut ProgressReporter,
) -> Result<Written> {
    let export = plan.export;
    let mut view = plan.view(world, true, 0)?;
    let second_run = SecondRun::new(plan, world, &plan.frames)?;
    let mut scratch = open_scratch(plan)?;
    let ResumePoint { next_frame, sink_state } = resume::begin(plan, world, &mut view, scratch.as_ref(), progress)?;
    let sink = Sink::open(plan, encoding, scratch.as_ref(), world, next_frame, sink_state.as_deref())?;
    progress.frames = next_frame - plan.frames.start;
    progress.total_frames = plan.frame_count();
    let frame_loop =
        FrameLoop { plan, world, view: &mut view, second_run, scratch: scratch.as_ref(), end_frame: plan.frames.end };
    let sink = frame_loop.render(sink, progress)?;

    let has_checkpoint = scratch.as_ref().is_some_and(ScratchDir::has_checkpoint);
    let frames = sink.frames_written();
    let resumable = progress.stopped && has_checkpoint;
    if let Some(scratch) = &mut scratch {
        finish_and_publish(plan, sink, scratch, resumable, &mut progress.warnings)?;
    }
    // This comes last, so that the film is safe if it fails.
    if let Some(path) = &export.save_checkpoint
        && progress.run_to(world, &mut view, plan.clock_of_frame(plan.frames.end))?
    {
        block_on(view.begin_capture(world))?.wait()?.save(path)?;
    }
    Ok(Written { frames, resumable })
}

/// Opens the output's scratch folder. Standard output has none.
fn open_scratch(plan: &Plan) -> Result<Option<ScratchDir>> {
    if plan.format == Format::Pipe {
        return Ok(None);
    }
    let is_one_file = !plan.format.is_sequence() && !plan.frames.is_empty();
    ScratchDir::open(&plan.export.path, plan.export.range.as_ref(), is_one_file).map(Some)
}

impl FrameLoop<'_> {
    /// Returns how many ticks are yet to be run, those of a loop's second run included.
    fn ticks_left(&self) -> u64 {
        let own = self.plan.clock_of_frame(self.end_frame.saturating_sub(1)).saturating_sub(self.world.clock);
        own + self.second_run.as_ref().map_or(0, |second_run| second_run.ticks_left(self.plan))
    }

    /// Renders into `sink`, from the frame that it expects next, and then hands it back.
    pub(super) fn render<'a>(self, sink: Sink<'a>, progress: &mut ProgressReporter) -> Result<Sink<'a>> {
        write_take_files(&self.plan.take_files, &self.plan.export.path)?;
        progress.total_ticks = progress.ticks + self.ticks_left();
        let Self { plan, world, view, second_run, scratch, end_frame } = self;
        let (to_encoder, messages) = mpsc::sync_channel(RING);
        let (hand_back, spent_buffers) = mpsc::channel();
        let render_loop = RenderLoop {
            plan,
            world,
            view,
            second_run,
            progress,
            to_encoder,
            spent_buffers,
            next_frame: sink.next_frame,
            end_frame,
            last_checkpoint: scratch.is_some().then(Instant::now),
        };
        let (rendered, encoded) = thread::scope(|scope| {
            let encoder = scope.spawn(|| encode(plan, sink, scratch, messages, hand_back));
            // The loop drops its end of the channel when it returns, which ends the encoder's thread.
            let rendered = render_loop.run();
            let encoded = encoder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            (rendered, encoded)
        });
        let sink = encoded?;
        let has_checkpoint = scratch.is_some_and(ScratchDir::has_checkpoint);
        rendered.map_err(|error| if has_checkpoint { with_resume_hint(error) } else { error })?;
        Ok(sink)
    }
}

/// Finishes a film, and gives it its name. If that fails once every frame is encoded, the parts are kept.
pub(super) fn finish_and_publish(
    plan: &Plan,
    mut sink: Sink,
    scratch: &mut ScratchDir,
    resumable: bool,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let output = &plan.export.path;
    sink.pause()?;
    let finished = match sink.finish(resumable, warnings) {
        Ok(finished) => finished,
        Err(error) => {
            let parts = scratch.keep_parts(output);
            return Err(with_note(error, &format!("the encoded frames are kept in {}", parts.display())));
        }
    };
    if let Some(film) = finished {
        let published = publish(&film, output);
        scratch.is_kept = film.exists();
        published.map_err(Error::write(output))?;
    }
    if !resumable {
        scratch.clear();
    }
    Ok(())
}

/// Adds `note` to a failure to write or to encode. Other errors are returned as they are.
fn with_note(error: Error, note: &str) -> Error {
    match error {
        Error::Write { path, source } => {
            Error::Write { path, source: io::Error::new(source.kind(), format!("{source}; {note}")) }
        }
        Error::Encoder(cause) => Error::Encoder(format!("{cause}; {note}")),
        other => other,
    }
}

/// Adds to a device's failure how to go on from the last checkpoint. Other errors are returned as they are.
fn with_resume_hint(error: Error) -> Error {
    match error {
        Error::Device(cause) => Error::Device(format!(
            "{cause}; the same command with `--resume` goes on from its last checkpoint, on any device"
        )),
        other => other,
    }
}

/// The encoder's thread: writes each frame and checkpoint until `messages` end, and then returns the sink.
fn encode<'a>(
    plan: &Plan,
    mut sink: Sink<'a>,
    scratch: Option<&ScratchDir>,
    messages: Receiver<Message>,
    hand_back: Sender<Vec<u8>>,
) -> Result<Sink<'a>> {
    for message in messages {
        match message {
            Message::Frame(content) => {
                sink.push(&content)?;
                if let Content::Pixels(pixels) = content {
                    _ = hand_back.send(pixels);
                }
            }
            Message::Checkpoint(checkpoint) => {
                let Some(scratch) = scratch else { continue };
                let sink_state = sink.pause()?;
                resume::save(plan, scratch, &checkpoint, sink.next_frame, &sink_state)?;
            }
        }
    }
    Ok(sink)
}

impl RenderLoop<'_, '_> {
    /// Sends every frame to the encoder, unless the export is stopped.
    fn run(mut self) -> Result<()> {
        while self.next_frame < self.end_frame && !self.progress.stopped {
            self.checkpoint_if_due()?;
            let frame_clock = self.plan.clock_of_frame(self.next_frame);
            let next_clock = self.world.clock + 1;
            if next_clock < frame_clock {
                // One tick at a time, so that a long way to a frame, such as a preroll, gets checkpoints too.
                self.progress.run_to(self.world, self.view, next_clock)?;
            } else if self.progress.run_to(self.world, self.view, frame_clock)? && self.progress.report() {
                self.draw_frame()?;
            }
        }
        self.send_pictures(0)
    }

    /// Sends a message to the encoder. If that has failed, the loop stops, and the encoder's own error is reported.
    fn send(&mut self, message: Message) {
        if self.to_encoder.send(message).is_err() {
            self.progress.stopped = true;
        }
    }

    /// Waits for the oldest pictures and sends them to the encoder, until at most `max_left` are on their way back.
    fn send_pictures(&mut self, max_left: usize) -> Result<()> {
        while self.view.pictures_waiting() > max_left {
            let pixels = match block_on(self.view.take_picture(self.world))? {
                Picture::Opaque(frame) => frame.rgba,
                Picture::Linear(picture) => to_rgba(self.plan, &picture),
            };
            self.send(Message::Frame(Content::Pixels(pixels)));
        }
        Ok(())
    }

    /// Sends a checkpoint, if the interval has passed and the next frame starts a segment.
    fn checkpoint_if_due(&mut self) -> Result<()> {
        let interval = self.plan.export.checkpoint_interval.unwrap_or(DEFAULT_CHECKPOINT_INTERVAL);
        let is_due = self.last_checkpoint.is_some_and(|last| last.elapsed() >= interval);
        let starts_segment = (self.next_frame - self.plan.frames.start).is_multiple_of(self.plan.segment_frames);
        if is_due && starts_segment {
            self.send_pictures(0)?;
            let checkpoint = block_on(self.view.begin_capture(self.world))?.wait()?;
            self.send(Message::Checkpoint(checkpoint));
            self.last_checkpoint = Some(Instant::now());
        }
        Ok(())
    }

    /// Draws the next frame, and starts it on its way back from the device.
    fn draw_frame(&mut self) -> Result<()> {
        let plan = self.plan;
        let run_frame = plan.run_frame(self.next_frame);
        let clock_before = self.world.clock;
        for pixels in self.spent_buffers.try_iter() {
            self.view.recycle(pixels);
        }
        self.send_pictures(RING - 1)?;

        let mut second_run = self.second_run.as_mut().zip(plan.second_run_frame(self.next_frame));
        if let Some((second_run, its_frame)) = &mut second_run
            && !self.progress.run_to(&mut second_run.world, &mut second_run.view, plan.clock_at(*its_frame))?
        {
            return Ok(());
        }
        if plan.format.is_cache() {
            let frame = CacheFrame::read(plan, self.world, self.view, self.next_frame)?;
            self.send(Message::Frame(Content::Agents(frame)));
        } else if plan.format.is_exr() {
            let frame = HdrFrame::draw(plan, self.world, self.view, self.next_frame, second_run)?;
            self.send(Message::Frame(Content::Hdr(frame)));
        } else if let Some((second_run, its_frame)) = second_run {
            let composite = second_run.draw_with(plan, self.world, self.view, self.next_frame, its_frame)?;
            self.view.begin_linear(self.world, &composite)?;
        } else if plan.samples > 1 || plan.is_16_bit || plan.transparent {
            let composite = average_samples(plan, self.world, self.view, run_frame, &[])?;
            self.view.begin_linear(self.world, &composite)?;
        } else {
            let composite = draw_sample(plan, self.world, self.view, run_frame, 0)?;
            self.view.begin_frame(self.world, &composite)?;
        }

        // The samples of a blurred frame can step the world.
        self.progress.ticks += self.world.clock - clock_before;
        self.progress.frames += 1;
        self.next_frame += 1;
        Ok(())
    }
}
