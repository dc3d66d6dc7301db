//! Keeping an ffmpeg running as a source: one that ends or stalls is started again.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::{RETRY_DELAY, locked};
use crate::app::messages::SharedStatus;
use crate::ffmpeg::{command, first_complaint};
use crate::{Error, Result};

/// A source has stalled if its first piece takes longer than this.
const FIRST_PIECE_TIMEOUT: Duration = Duration::from_secs(15);
/// Likewise for any later piece.
const PIECE_TIMEOUT: Duration = Duration::from_secs(3);
/// How often a running ffmpeg is looked at.
pub(super) const WATCH_INTERVAL: Duration = Duration::from_millis(50);

/// Returns ffmpeg's own arguments, if `text` is some. They start with a dash, and are split as a shell would.
pub(super) fn own_arguments(text: &str) -> Result<Option<Vec<String>>> {
    if !text.starts_with('-') {
        return Ok(None);
    }
    shlex::split(text).map(Some).ok_or_else(|| Error::input(format!("`{text}` has a quote that is not closed")))
}

/// Checks that there is an ffmpeg. `what` names the thing that needs it.
pub(super) fn check_installed(what: &str) -> Result<()> {
    match command().arg("-version").output() {
        Ok(_) => Ok(()),
        Err(error) => Err(Error::Encoder(format!("{what} needs ffmpeg, which could not be run: {error}"))),
    }
}

/// Reads what `child` prints about errors to the end, on a thread that returns the first line of it.
pub(super) fn watch_for_complaint(child: &mut Child) -> JoinHandle<Option<String>> {
    let stderr = child.stderr.take();
    thread::spawn(move || {
        let mut lines = BufReader::new(stderr?).split(b'\n').map_while(|line| line.ok());
        let first = lines.next()?;
        lines.for_each(drop);
        first_complaint(&first)
    })
}

/// A source that is being read. Dropping it stops its ffmpeg.
pub(super) struct Source {
    stops: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

/// What the thread of a `Source` works with.
struct Reader<F> {
    arguments: Vec<String>,
    piece_bytes: usize,
    deliver: F,
    stops: Arc<AtomicBool>,
}

impl<F: Fn(&[u8]) + Sync> Reader<F> {
    /// Runs ffmpeg until it ends or stalls, or the source is dropped. Returns what happened, to follow the source's name.
    fn read_once(&self) -> String {
        let mut child = match command().args(&self.arguments).stdout(Stdio::piped()).spawn() {
            Ok(child) => child,
            Err(error) => return format!("needs ffmpeg, which could not be run: {error}"),
        };
        let complaint = watch_for_complaint(&mut child);
        let mut output = child.stdout.take().expect("the output is piped");
        let deadline = Mutex::new(Instant::now() + FIRST_PIECE_TIMEOUT);
        let has_ended = thread::scope(|scope| {
            let reading = scope.spawn(|| {
                let mut piece = vec![0; self.piece_bytes];
                while output.read_exact(&mut piece).is_ok() {
                    (self.deliver)(&piece);
                    *locked(&deadline) = Instant::now() + PIECE_TIMEOUT;
                }
            });
            while !reading.is_finished() && !self.stops.load(Ordering::Relaxed) && Instant::now() < *locked(&deadline) {
                thread::sleep(WATCH_INTERVAL);
            }
            let has_ended = reading.is_finished();
            _ = child.kill();
            has_ended
        });
        _ = child.wait();
        match complaint.join().ok().flatten() {
            _ if !has_ended => "has stalled".into(),
            Some(complaint) => format!("has failed ({complaint})"),
            None => "has ended".into(),
        }
    }

    fn read_until_stopped(&self, name: &str, shared: &SharedStatus) {
        loop {
            let outcome = self.read_once();
            if !self.stops.load(Ordering::Relaxed) {
                shared.warn(format!("{name} {outcome}, and will be tried again"));
                thread::park_timeout(RETRY_DELAY);
            }
            if self.stops.load(Ordering::Relaxed) {
                return;
            }
        }
    }
}

impl Source {
    /// Starts to read `source`, which is a device, a file, an address or ffmpeg's own arguments for an input. `output`
    /// are the arguments that turn it into raw data, and `deliver` gets that in pieces of `piece_bytes`.
    pub(super) fn open(
        name: String,
        source: &str,
        output: &[&str],
        piece_bytes: usize,
        deliver: impl Fn(&[u8]) + Send + Sync + 'static,
        shared: &SharedStatus,
    ) -> Result<Self> {
        check_installed(&name)?;
        let mut arguments = match own_arguments(source)? {
            Some(arguments) if arguments.iter().any(|argument| argument == "-i") => arguments,
            Some(_) => return Err(Error::input(format!("{name} is `{source}`, but ffmpeg's arguments need an `-i`"))),
            // A file would otherwise be read as fast as it decodes.
            None if Path::new(source).is_file() => vec!["-re".into(), "-i".into(), format!("file:{source}")],
            None => vec!["-i".into(), source.into()],
        };
        // With more threads, ffmpeg holds a frame back in each.
        arguments.extend(output.iter().chain(&["-threads", "1", "-flush_packets", "1", "-"]).map(|&word| word.into()));
        let stops = Arc::<AtomicBool>::default();
        let reader = Reader { arguments, piece_bytes, deliver, stops: stops.clone() };
        let shared = shared.clone();
        Ok(Self { stops, thread: Some(thread::spawn(move || reader.read_until_stopped(&name, &shared))) })
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        self.stops.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            _ = thread.join();
        }
    }
}
