//! Which of a scene's sound a film carries.

use std::ops::Range;
use std::sync::Arc;

use crate::export::plan::Plan;
use crate::world::World;

/// Where a loop cuts into its music, each side fades over so many seconds, so that it does not click.
const SPLICE_SECONDS: f64 = 0.005;

/// The sound of a scene.
pub(super) struct Soundtrack {
    /// The bytes of the sound file, as the scene read them.
    pub file: Arc<[u8]>,
    /// The file's length.
    seconds: f64,
    /// How far into the file time 0 is, in seconds.
    start: f64,
    /// Samples in a second.
    rate: u32,
    /// The seconds after which the sound starts again, in a scene with a `world.loop`.
    lap: Option<f64>,
}

impl Soundtrack {
    /// Returns the scene's sound, or `None` if the film is mute.
    pub(super) fn of(plan: &Plan, world: &World) -> Option<Self> {
        let timing = &world.scene.timing;
        let sound = timing.sound.as_ref().filter(|_| plan.export.has_sound(world))?;
        Some(Self {
            file: sound.file.clone(),
            seconds: sound.seconds(),
            start: timing.settings.start,
            rate: sound.rate,
            lap: timing.loop_ticks.map(|ticks| ticks as f64 / timing.tick_rate),
        })
    }

    /// Returns how many seconds into the file a run frame is.
    fn time_of(&self, plan: &Plan, run_frame: u64) -> f64 {
        let (tick, fraction) = plan.sample_time(run_frame, 0);
        self.start + (tick as f64 + fraction) / f64::from(plan.tick_rate)
    }

    /// Returns the filters that cut out the sound of these run frames, padded with silence past its end.
    fn trim_filters(&self, plan: &Plan, frames: &Range<u64>) -> String {
        let start = self.time_of(plan, frames.start);
        let seconds = (frames.end - frames.start) as f64 / plan.rate.as_f64();
        let Some(lap) = self.lap else {
            return format!("apad,atrim=start={start:.6}:duration={seconds:.6},asetpts=PTS-STARTPTS");
        };
        let in_lap = (start - self.start) % lap;
        format!("{},atrim=start={in_lap:.6}:duration={seconds:.6},asetpts=PTS-STARTPTS", self.repeat_filters(lap))
    }

    /// Returns the filters that cut out a `lap` of so many seconds from time 0, and repeat it for ever.
    fn repeat_filters(&self, lap: f64) -> String {
        let Self { start, rate, .. } = *self;
        let [first, samples] = [start, lap].map(|seconds| (seconds * f64::from(rate)).round() as u64);
        let end = first + samples;
        let mut filters = format!("aresample={rate},apad,atrim=start_sample={first}:end_sample={end},asetpts=N/SR/TB");
        if start > 0.0 || self.seconds > lap + SPLICE_SECONDS {
            let last = (lap - SPLICE_SECONDS).max(0.0);
            filters += &format!(",afade=in:d={SPLICE_SECONDS},afade=out:st={last:.6}:d={SPLICE_SECONDS}");
        }
        format!("{filters},aloop=loop=-1:size={samples},asetpts=N/SR/TB")
    }

    /// Returns ffmpeg's arguments that add the sound, from a file called `sound`, to a film of so many `frames`.
    ///
    /// A cross-faded loop starts part of the way into the run, and its end fades into what it skipped. The sound goes back to
    /// its start as that fade begins, so the loop holds all of it, in step with the picture.
    pub(super) fn arguments(&self, plan: &Plan, frames: u64) -> String {
        let run = plan.run_frame(plan.frames.start)..plan.run_frame(plan.frames.start + frames);
        let before_fade = run.start..run.end.min(plan.total_frames);
        let in_fade = run.start.saturating_sub(plan.total_frames)..run.end.saturating_sub(plan.total_frames);
        if before_fade.is_empty() || in_fade.is_empty() {
            let whole = if in_fade.is_empty() { before_fade } else { in_fade };
            return format!("-i sound -map 0:v -map 1:a:0 -af {}", self.trim_filters(plan, &whole));
        }
        let mut first = self.trim_filters(plan, &before_fade);
        let mut second = self.trim_filters(plan, &in_fade);
        if self.seconds > self.time_of(plan, plan.total_frames) + SPLICE_SECONDS {
            let end = (before_fade.end - before_fade.start) as f64 / plan.rate.as_f64();
            first += &format!(",afade=out:st={:.6}:d={SPLICE_SECONDS}", (end - SPLICE_SECONDS).max(0.0));
            second += &format!(",afade=in:d={SPLICE_SECONDS}");
        }
        let graph = format!("[1:a:0]{first}[first];[2:a:0]{second}[second];[first][second]concat=v=0:a=1[both]");
        format!("-i sound -i sound -filter_complex {graph} -map 0:v -map [both]")
    }
}
