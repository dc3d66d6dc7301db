//! The frames of a video, a GIF or an image sequence, each with the time at which it appears.
//!
//! All of them are decoded with the scene, and kept compressed. So the picture at a tick depends on nothing but that tick.

use std::io::Cursor;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;

use super::bitmap::Bitmap;
use super::moving::MovingMask;
use crate::error::{Diagnostic, Error};
use crate::gpu::check_memory;
use crate::scene::assets::files::{Loader, MAX_MEDIA_BYTES, cannot_read};
use crate::scene::assets::sequence::Pattern;
use crate::scene::timeline::pixels::Pixels;

/// The most bytes in all of a mask's frames.
const MAX_BYTES: usize = 3 << 30;
/// Free memory is checked for this many more bytes of frames at a time.
const BYTES_A_CHECK: usize = 64 << 20;
/// The longest footage, in seconds.
const MAX_SECONDS: f64 = 4.0 * 3600.0;
/// A GIF's frame that asks for less than this many seconds gets `SLOW_GIF_DELAY`, as it does in a browser.
const MIN_GIF_DELAY: f64 = 0.02;
const SLOW_GIF_DELAY: f64 = 0.1;
/// A frame that rounding has put up to this many ticks after a tick starts on that tick.
const SLACK_TICKS: f64 = 1e-4;

pub(crate) struct Footage {
    /// Each frame, fitted to the mask, with the time at which it starts, in ticks. The first starts at 0.
    frames: Vec<(f64, Pixels)>,
    /// The time at which the last frame ends, in ticks. It is not rounded, so that footage that repeats does not drift.
    ticks: f64,
    /// The memory that the frames take.
    pub bytes: usize,
}

/// Collects frames as a decoder gives them.
struct Reel<'a> {
    mask: &'a MovingMask,
    tick_rate: f64,
    footage: Footage,
    /// The last frame as it was given.
    last: Option<Pixels>,
}

fn message_of(error: Error) -> String {
    error.to_string()
}

impl Reel<'_> {
    /// Adds a frame that follows the last, and ends so many `seconds` from the start.
    fn add(&mut self, size: [u32; 2], rgba: &[u8], seconds: f64) -> Result<(), String> {
        if seconds > MAX_SECONDS {
            return Err(format!("it is longer than the limit of {} hours", MAX_SECONDS / 3600.0));
        }
        let footage = &mut self.footage;
        let start = std::mem::replace(&mut footage.ticks, seconds * self.tick_rate);
        let pixels = Pixels::new(size, rgba).map_err(message_of)?;
        if self.last.as_ref() == Some(&pixels) {
            return Ok(());
        }
        let frame = self.mask.fitted(&pixels).map_err(message_of)?.compressed();
        self.last = Some(pixels);

        let bytes = footage.bytes + frame.memory();
        let smaller = "give the mask a `threshold`, or a lower `resolution`";
        if bytes > MAX_BYTES {
            return Err(format!("its frames take more than the limit of {} GiB; {smaller}", MAX_BYTES >> 30));
        }
        if bytes / BYTES_A_CHECK != footage.bytes / BYTES_A_CHECK {
            check_memory(BYTES_A_CHECK as u64).map_err(|why| format!("{why}; {smaller}"))?;
        }
        footage.bytes = bytes;
        footage.frames.push((start, frame));
        Ok(())
    }

    fn add_gif(&mut self, file: &[u8]) -> Result<(), String> {
        let broken = |error: image::ImageError| format!("it is not a whole GIF: {error}");
        let mut decoder = GifDecoder::new(Cursor::new(file)).map_err(broken)?;
        image::ImageDecoder::set_limits(&mut decoder, image::Limits::default()).map_err(broken)?;
        let mut seconds = 0.0;
        for frame in decoder.into_frames() {
            let frame = frame.map_err(broken)?;
            let delay = std::time::Duration::from(frame.delay()).as_secs_f64();
            seconds += if delay < MIN_GIF_DELAY { SLOW_GIF_DELAY } else { delay };
            self.add(frame.buffer().dimensions().into(), frame.buffer(), seconds)?;
        }
        Ok(())
    }

    /// Adds the files that match `pattern`. A frame lasts until the number of the next.
    fn add_sequence(&mut self, pattern: &Pattern, loader: &mut Loader) -> Result<(), Diagnostic> {
        let files = loader.numbered_files(pattern)?;
        let first = files[0].0;
        let after_last = files[files.len() - 1].0 + 1;
        let mut warnings = Vec::new();
        if let Some([(before, _), _]) = files.array_windows().find(|[(a, _), (b, _)]| a + 1 != *b) {
            warnings.push(format!("lacks frame {}; the frame before a gap is held", before + 1));
        }
        let mut ends = files.iter().skip(1).map(|(number, _)| *number);
        loader.sequence(pattern, &files, |bytes| {
            let decoded = Bitmap::decode(bytes)?.finest()?;
            if warnings.is_empty() {
                warnings = decoded.warnings;
            }
            let seconds = (ends.next().unwrap_or(after_last) - first) as f64 / self.mask.settings.fps;
            self.add(decoded.picture.size.into(), decoded.picture.pixels.as_flattened(), seconds)
        })?;
        loader.warnings.extend(warnings.iter().map(|warning| format!("{} {warning}", pattern.text)));
        Ok(())
    }

    #[cfg(not(feature = "export"))]
    fn add_video(&mut self, _: &[u8]) -> Result<Option<String>, String> {
        Err("a video needs ffmpeg, which this build of throng cannot run; use a GIF, or a live mask".into())
    }

    /// Adds a video's frames. Returns a warning if ffmpeg met damage in it.
    #[cfg(feature = "export")]
    fn add_video(&mut self, file: &[u8]) -> Result<Option<String>, String> {
        let size = self.mask.size().into();
        super::video::decode(file, size, self.mask.settings.fit, self.tick_rate, |rgba, seconds| {
            self.add(size, rgba, seconds)
        })
    }
}

impl Footage {
    /// Reads the `file` of `mask`.
    pub(super) fn read(mask: &MovingMask, tick_rate: u32, loader: &mut Loader) -> Result<Self, Diagnostic> {
        let name = &mask.settings.file;
        let path = loader.path(name);
        let footage = Self { frames: Vec::new(), ticks: 0.0, bytes: 0 };
        let mut reel = Reel { mask, tick_rate: tick_rate.into(), footage, last: None };
        if let Some(pattern) = Pattern::of(name) {
            reel.add_sequence(&pattern, loader)?;
        } else {
            let file = loader.bytes(name, MAX_MEDIA_BYTES)?;
            let warning =
                if file.starts_with(b"GIF8") { reel.add_gif(&file).map(|()| None) } else { reel.add_video(&file) };
            let warning = warning.map_err(|why| cannot_read(&path, why))?;
            loader.warnings.extend(warning.map(|warning| format!("{name} {warning}")));
        }
        let footage = reel.footage;
        let is_shown = |(_, frame): &(f64, Pixels)| mask.image(frame).is_ok_and(|image| !image.is_blank());
        if !footage.frames.iter().any(is_shown) {
            let mistake = Diagnostic::new(format!("no frame of {} covers anything in the world", path.display()));
            return Err(mistake.with_help("check the mask's `position`, `channel` and `threshold`"));
        }
        Ok(footage)
    }

    /// Returns the last frame to have started by `tick`, and its index. Unless the footage `repeats`, its first and last
    /// frames stay.
    ///
    /// An export shows the first tick that is not before its frame's time. So at the footage's own rate, up to the tick
    /// rate, it gets each frame once.
    pub(crate) fn frame_at(&self, tick: i64, repeats: bool) -> (usize, &Pixels) {
        let time = tick as f64 + SLACK_TICKS;
        let time = if repeats { time.rem_euclid(self.ticks) } else { time.max(0.0) };
        let index = self.frames.partition_point(|(start, _)| *start <= time) - 1;
        (index, &self.frames[index].1)
    }
}
