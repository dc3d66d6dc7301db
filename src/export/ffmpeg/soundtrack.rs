//! Which of a scene's sound a film carries.

use std::ops::Range;
use std::sync::Arc;

use crate::export::plan::Plan;
use crate::world::World;

/// Where a loop cuts into its music, each side fades over so many seconds, so that it does not click.
const SPLICE: f64 = 0.005;

pub(super) struct Soundtrack {
    pub file: Arc<[u8]>,
    /// The file's length, and how far into it time 0 is, in seconds.
    seconds: f64,
    start: f64,
}

impl Soundtrack {
    /// `None` if the film is mute.
    pub(super) fn of(plan: &Plan, world: &World) -> Option<Self> {
        let timing = &world.scene.timing;
        let sound = timing.sound.as_ref().filter(|_| plan.export.has_sound(world))?;
        Some(Self { file: sound.file.clone(), seconds: sound.seconds(), start: timing.settings.start })
    }

    /// How many seconds into the file a frame of the run is.
    fn time_of(&self, plan: &Plan, frame: u64) -> f64 {
        let (tick, fraction) = plan.sample_time(frame, 0);
        self.start + (tick as f64 + fraction) / f64::from(plan.tick_rate)
    }

    /// The filters that cut out the sound of these frames of the run.
    fn cut(&self, plan: &Plan, frames: &Range<u64>) -> String {
        let start = self.time_of(plan, frames.start);
        let seconds = (frames.end - frames.start) as f64 / plan.rate.as_f64();
        format!("apad,atrim=start={start:.6}:duration={seconds:.6},asetpts=PTS-STARTPTS")
    }

    /// ffmpeg's arguments that add it, from a file called `sound`, to a film of so many `frames`.
    ///
    /// A loop starts part of the way into the run, and its end fades into what it skipped. The sound goes back to
    /// its start as that fade begins, so the loop holds all of it, in step with the picture.
    pub(super) fn arguments(&self, plan: &Plan, frames: u64) -> String {
        let run = plan.frames.start + plan.fade_frames..plan.frames.start + plan.fade_frames + frames;
        let before_fade = run.start..run.end.min(plan.total_frames);
        let in_fade = run.start.saturating_sub(plan.total_frames)..run.end.saturating_sub(plan.total_frames);
        if before_fade.is_empty() || in_fade.is_empty() {
            let whole = if in_fade.is_empty() { before_fade } else { in_fade };
            return format!("-i sound -map 0:v -map 1:a:0 -af {}", self.cut(plan, &whole));
        }
        let mut first = self.cut(plan, &before_fade);
        let mut second = self.cut(plan, &in_fade);
        if self.seconds > self.time_of(plan, plan.total_frames) + SPLICE {
            let end = (before_fade.end - before_fade.start) as f64 / plan.rate.as_f64();
            first += &format!(",afade=out:st={:.6}:d={SPLICE}", (end - SPLICE).max(0.0));
            second += &format!(",afade=in:d={SPLICE}");
        }
        let graph = format!("[1:a:0]{first}[first];[2:a:0]{second}[second];[first][second]concat=v=0:a=1[both]");
        format!("-i sound -i sound -filter_complex {graph} -map 0:v -map [both]")
    }
}
