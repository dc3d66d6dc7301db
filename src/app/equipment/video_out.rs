//! Frames out: the window's picture, at a steady size and rate, to a pipe or to ffmpeg.
//!
//! The engine only says which texture is the newest. This thread reads it back, so a slow receiver costs frames here, and
//! never a tick.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::ffmpeg::{self, WATCH_INTERVAL};
use super::{RETRY_DELAY, locked};
use crate::app::messages::SharedStatus;
use crate::export::free_name;
use crate::gpu::catch_fatal;
use crate::scene::resized;
use crate::{Device, Error, Fit, Result};

const MAX_SIDE: u32 = 8192;
const RATES: std::ops::RangeInclusive<f64> = 0.1..=240.0;
/// Frames that are later than this are dropped, and not sent in a burst.
const MAX_LAG: Duration = Duration::from_millis(250);
/// How long the receiver is given to finish, as the window closes.
const CLOSING_TIME: Duration = Duration::from_secs(10);

/// The size and the rate of the frames that go out.
#[derive(Clone, Copy)]
pub(in crate::app) struct FrameFormat {
    /// `None` stands for the size of the first picture, made even.
    pub size: Option<[u32; 2]>,
    pub fps: f64,
}

impl Default for FrameFormat {
    fn default() -> Self {
        Self { size: None, fps: 30.0 }
    }
}

enum Target {
    Stdout,
    Pipe(PathBuf),
    /// ffmpeg's arguments for an output.
    Ffmpeg(Vec<String>),
}

/// What the engine and the sending thread share.
#[derive(Default)]
struct Mailbox {
    /// The picture that has not been read back yet, with its device.
    newest: Mutex<Option<(Device, wgpu::Texture)>>,
    stops: AtomicBool,
    /// Whether a film or a stream is open, and so should be given time to end.
    has_encoder: AtomicBool,
}

pub(in crate::app) struct VideoOut {
    mailbox: Arc<Mailbox>,
    thread: JoinHandle<()>,
}

fn is_pipe(path: &Path) -> bool {
    #[cfg(unix)]
    return path.metadata().is_ok_and(|metadata| std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()));
    #[cfg(not(unix))]
    path.to_string_lossy().starts_with(r"\\.\pipe\")
}

impl Target {
    fn parse(text: &str, size: Option<[u32; 2]>, shared: &SharedStatus) -> Result<Self> {
        if text == "-" {
            return Ok(Self::Stdout);
        }
        if is_pipe(Path::new(text)) {
            return Ok(Self::Pipe(text.into()));
        }
        ffmpeg::check_installed("sending frames out")?;
        let odd_size = size.filter(|size| size.iter().any(|side| side % 2 == 1));
        if let Some([width, height]) = odd_size.filter(|_| !text.starts_with('-')) {
            return Err(Error::input(format!("frames out are {width}x{height}, but a film's sides must be even")));
        }
        let plain = || ["-pix_fmt", "yuv420p", text].map(String::from).into();
        let mut arguments: Vec<String> = ffmpeg::own_arguments(text)?.unwrap_or_else(plain);
        // A kiosk that starts again finds its own film there.
        if let Some(file) = arguments.last_mut().filter(|last| Path::new(last).is_file()) {
            let free = free_name(Path::new(file)).display().to_string();
            shared.warn(format!("{file} is there already, so frames go out to {free}"));
            *file = free;
        }
        Ok(Self::Ffmpeg(arguments))
    }

    /// Whether the target can be opened again after a failure. A film that has been begun would be lost by that.
    fn can_reopen(&self) -> bool {
        match self {
            Self::Stdout => false,
            Self::Pipe(_) => true,
            Self::Ffmpeg(arguments) => !arguments.last().is_some_and(|last| Path::new(last).is_file()),
        }
    }
}

/// Copies a picture to the host. Returns its rows of RGBA, cut to `size`, or `None` if its device has failed.
fn read_back(presenter: &Device, texture: &wgpu::Texture, [width, height]: [u32; 2]) -> Option<Vec<u8>> {
    let (device, queue) = presenter.wgpu()?;
    let row_bytes = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("frame out"),
        size: u64::from(row_bytes) * u64::from(height),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
    let extent = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        extent,
    );
    presenter.between_submissions(|| queue.submit([encoder.finish()]));

    let (sender, mapped) = mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
    // A poll that waits would hold locks that the engine needs.
    loop {
        device.poll(wgpu::PollType::Poll).ok().filter(|_| !presenter.is_lost())?;
        if let Ok(outcome) = mapped.recv_timeout(Duration::from_millis(1)) {
            outcome.ok()?;
            break;
        }
    }
    let rows = buffer.get_mapped_range(..).ok()?;
    Some(rows.chunks(row_bytes as usize).map(|row| &row[..4 * width as usize]).collect::<Vec<_>>().concat())
}

fn made_even(texture: &wgpu::Texture) -> [u32; 2] {
    [texture.width(), texture.height()].map(|side| (side & !1).max(1))
}

/// The sending thread's own state.
struct Sender {
    mailbox: Arc<Mailbox>,
    size: [u32; 2],
    fps: f64,
    /// The last frame, which is sent again until there is another.
    frame: Vec<u8>,
}

impl Sender {
    fn stops(&self) -> bool {
        self.mailbox.stops.load(Ordering::Relaxed)
    }

    /// Replaces the frame, if there is a newer picture.
    fn update_frame(&mut self) {
        let Some((presenter, texture)) = locked(&self.mailbox.newest).take() else { return };
        let own_size = if made_even(&texture) == self.size { self.size } else { [texture.width(), texture.height()] };
        let Ok(Some(rgba)) = catch_fatal(|| read_back(&presenter, &texture, own_size)) else { return };
        self.frame = if own_size == self.size {
            rgba
        } else {
            resized(&rgba, own_size.into(), self.size.into(), Fit::Contain).into_raw()
        };
        for [_, _, _, alpha] in self.frame.as_chunks_mut().0 {
            *alpha = u8::MAX;
        }
    }

    /// Writes frames to `receiver` until that fails or the window closes.
    fn send(&mut self, mut receiver: impl Write) -> io::Result<()> {
        let mut due = Instant::now();
        while !self.stops() {
            if let Some(wait) = due.checked_duration_since(Instant::now()) {
                thread::sleep(wait.min(WATCH_INTERVAL));
                continue;
            }
            self.update_frame();
            receiver.write_all(&self.frame)?;
            receiver.flush()?;
            due = if due.elapsed() > MAX_LAG { Instant::now() } else { due } + Duration::from_secs_f64(1.0 / self.fps);
        }
        Ok(())
    }

    fn send_to_ffmpeg(&mut self, arguments: &[String]) -> io::Result<()> {
        let [width, height] = self.size;
        let is_device = arguments.last().map(Path::new).is_some_and(|path| path.exists() && !path.is_file());
        let mut command = crate::ffmpeg::command();
        command.arg(if is_device { "-y" } else { "-n" }).args(["-f", "rawvideo", "-pix_fmt", "rgba"]);
        command.args(["-s", &format!("{width}x{height}"), "-r", &self.fps.to_string(), "-i", "-"]).args(arguments);
        let mut child = command.stdin(Stdio::piped()).spawn()?;
        let complaint = ffmpeg::watch_for_complaint(&mut child);
        self.mailbox.has_encoder.store(true, Ordering::Relaxed);
        let sent = self.send(child.stdin.take().expect("the input is piped"));
        child.wait()?;
        sent.map_err(|error| complaint.join().ok().flatten().map_or(error, io::Error::other))
    }

    fn send_until_stopped(&mut self, target: &Target, shared: &SharedStatus) {
        while !self.stops() {
            let sent = match target {
                Target::Stdout => self.send(io::stdout()),
                Target::Pipe(path) => File::options().write(true).open(path).and_then(|pipe| self.send(pipe)),
                Target::Ffmpeg(arguments) => self.send_to_ffmpeg(arguments),
            };
            match sent {
                Ok(()) => {}
                Err(error) if !target.can_reopen() => return shared.warn(format!("frames no longer go out: {error}")),
                Err(error) => {
                    shared.warn(format!("frames cannot go out ({error}), and will be tried again"));
                    thread::sleep(RETRY_DELAY);
                }
            }
        }
    }
}

impl VideoOut {
    pub(super) fn open(target: &str, FrameFormat { size, fps }: FrameFormat, shared: SharedStatus) -> Result<Self> {
        if let Some([width, height]) = size.filter(|size| size.iter().any(|side| !(1..=MAX_SIDE).contains(side))) {
            return Err(Error::input(format!("frames out are {width}x{height}, but a side must be 1 to {MAX_SIDE}")));
        }
        if !RATES.contains(&fps) {
            let (least, most) = RATES.into_inner();
            return Err(Error::input(format!("frames out are {fps} a second, but must be from {least} to {most}")));
        }
        let target = Target::parse(target, size, &shared)?;
        let mailbox = Arc::<Mailbox>::default();
        let own_mailbox = mailbox.clone();
        let thread = thread::spawn(move || {
            let Some(first_size) = own_mailbox.wait_for_first_size() else { return };
            let [width, height] = size.unwrap_or(first_size);
            if size.is_none() && !matches!(target, Target::Ffmpeg(_)) {
                shared.warn(format!("frames go out as raw RGBA, {width}x{height}"));
            }
            let frame = vec![0; 4 * (width * height) as usize];
            Sender { mailbox: own_mailbox, size: [width, height], fps, frame }.send_until_stopped(&target, &shared);
        });
        Ok(Self { mailbox, thread })
    }

    /// Says that `texture`, which is on `presenter`, holds a new picture.
    pub(in crate::app) fn offer(&self, presenter: &Device, texture: &wgpu::Texture) {
        *locked(&self.mailbox.newest) = Some((presenter.clone(), texture.clone()));
    }
}

impl Mailbox {
    /// Returns the even size of the first picture, or `None` if the window closes before there is one.
    fn wait_for_first_size(&self) -> Option<[u32; 2]> {
        while !self.stops.load(Ordering::Relaxed) {
            if let Some((_, texture)) = &*locked(&self.newest) {
                return Some(made_even(texture));
            }
            thread::sleep(WATCH_INTERVAL);
        }
        None
    }
}

impl Drop for VideoOut {
    /// The thread is never joined, since a pipe that nobody reads would hold it for ever.
    fn drop(&mut self) {
        self.mailbox.stops.store(true, Ordering::Relaxed);
        let patience = if self.mailbox.has_encoder.load(Ordering::Relaxed) { CLOSING_TIME } else { RETRY_DELAY };
        let began = Instant::now();
        while !self.thread.is_finished() && began.elapsed() < patience {
            thread::sleep(WATCH_INTERVAL);
        }
    }
}
