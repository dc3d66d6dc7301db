//! `throng render`

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgAction, Args};
use throng::{Alpha, Aov, Checkpoint, Codec, Device, Export, Exported, Fit, FrameRate, Value, World};

use super::failure::{Failure, Outcome, note, say, warn, warn_all};
use super::progress::ProgressMeter;
use super::scene::{OpenedScene, SceneArgs, parse_pair, parse_range, parse_size};

/// The named sizes of paper, in millimetres, with the longer side first.
const PAPERS: [(&str, [f64; 2]); 7] = [
    ("a0", [1189.0, 841.0]),
    ("a1", [841.0, 594.0]),
    ("a2", [594.0, 420.0]),
    ("a3", [420.0, 297.0]),
    ("a4", [297.0, 210.0]),
    ("a5", [210.0, 148.0]),
    ("letter", [279.4, 215.9]),
];

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub scene: SceneArgs,

    /// film.mp4, .mov, .webm, .mkv, .gif or .y4m; - (Y4M on standard output); still.png; frames/%05d.png or .exr; plot.svg;
    /// the particle caches cache/%05d.ply, cache/%05d.csv and cache.usda
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,

    /// Play these recorded commands
    #[arg(long, value_name = "FILE")]
    take: Option<PathBuf>,

    #[command(flatten)]
    frames: Frames,

    #[command(flatten)]
    encoding: Encoding,

    #[command(flatten)]
    print: Print,

    #[command(flatten)]
    long: Long,
}

#[derive(Args)]
#[command(next_help_heading = "Frames")]
struct Frames {
    /// The length [default: the take's, or the scene's `world.loop`, or 5]
    #[arg(long, value_name = "S", conflicts_with = "frames", allow_negative_numbers = true)]
    seconds: Option<f64>,

    /// The length in frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,

    /// Frames a second, such as 24 or 30000/1001 [default: 60; 25 for a GIF]
    #[arg(long, value_name = "F")]
    fps: Option<FrameRate>,

    /// In pixels [default: the world's size, or in 3D 1920x1080]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,

    /// For another aspect ratio than the world's: contain (bars, the default), cover (crop) or stretch
    #[arg(long)]
    fit: Option<Fit>,

    /// Motion blur: 180 is a film camera's, and 360 the most
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    shutter: Option<f64>,

    /// Moments averaged in a blurred frame [default: 4 to 32, by speed; 16 in 3D]
    #[arg(long, value_name = "N")]
    samples: Option<u32>,

    /// Make a loop, by a cross-fade of so many seconds [default: 1]; with a `world.loop`, the handover's length
    #[arg(long = "loop", value_name = "S", num_args = 0..=1, default_missing_value = "1")]
    cross_fade: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Encoding")]
struct Encoding {
    /// h264 (built in); or through ffmpeg x264, hevc, vp9, prores422, prores4444
    #[arg(long)]
    codec: Option<Codec>,

    /// From 0, the smallest film, to 100, the best [default: 75]
    #[arg(long, value_name = "Q")]
    quality: Option<u32>,

    /// Any of ffmpeg's video encoders, such as h264_nvenc or hevc_videotoolbox; it is tried on one frame first
    #[arg(long, value_name = "NAME", conflicts_with = "codec")]
    encoder: Option<String>,

    /// A ceiling on the video, in megabits a second, as sites ask of uploads
    #[arg(long, value_name = "MBITS", allow_negative_numbers = true)]
    max_bitrate: Option<f64>,

    /// Bits a channel: in a PNG 8 or 16, and in an EXR 16 or 32
    #[arg(long, value_name = "BITS")]
    depth: Option<u32>,

    /// More channels in an EXR: any of flocks (a layer for each), motion and depth
    #[arg(long = "aov", value_name = "NAME,...", value_delimiter = ',')]
    aovs: Option<Vec<Aov>>,

    /// Make the background transparent
    #[arg(long)]
    transparent: bool,

    /// How alpha is stored: straight (the default) or premultiplied
    #[arg(long, value_name = "KIND", value_parser = parse_alpha)]
    alpha: Option<Alpha>,

    /// Leave the scene's sound out; --mute=false puts it back into a recipe's film
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    mute: Option<bool>,
}

#[derive(Args)]
#[command(next_help_heading = "Prints and plots")]
struct Print {
    /// The page: a0 to a5, letter, or millimetres like 420x297; with --dpi, a PNG's size [default for an SVG: a4]
    #[arg(long, value_name = "SIZE", value_parser = parse_paper)]
    paper: Option<Paper>,

    /// Pixels to an inch, which a PNG states so that it prints at the right size
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    dpi: Option<f64>,

    /// A blank border inside the page, in millimetres; a PNG's needs --dpi [default for an SVG: 10]
    #[arg(long, value_name = "MM", allow_negative_numbers = true)]
    margin: Option<f64>,

    /// Draw an SVG's lines as wide as their marks, with the nearest of these pens [default: 0.1 to 2]
    #[arg(long, value_name = "MM,...", num_args = 0..=1, value_delimiter = ',')]
    pen_widths: Option<Vec<f64>>,

    /// Agents of each flock or colony that an SVG traces [default: 1000]
    #[arg(long, value_name = "N")]
    paths: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = "Long renders")]
struct Long {
    /// Go on from where the same render was stopped or killed
    #[arg(long)]
    resume: bool,

    /// Seconds of rendering between the checkpoints that --resume uses [default: 30]
    #[arg(long, value_name = "S", value_parser = parse_duration)]
    checkpoint_every: Option<Duration>,

    /// Only the frames from A up to B, under their own numbers
    #[arg(long, value_name = "A..B", value_parser = parse_range)]
    range: Option<Range<u64>>,

    /// End by saving a checkpoint for the next range
    #[arg(long, value_name = "FILE")]
    save_checkpoint: Option<PathBuf>,

    /// Simulate from this checkpoint instead of from the start
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,

    /// Draw a still in tiles of so many rows, to take less memory
    #[arg(long, value_name = "N")]
    tile_rows: Option<u32>,

    /// Do not check a sample of an adapter's steering on the CPU
    #[arg(long = "no-audit", action = ArgAction::SetFalse)]
    audit: bool,
}

#[derive(Clone, Copy)]
struct Paper {
    /// The width and height in millimetres.
    size: [f64; 2],
    /// Whether the page turns to portrait for a tall world, as a named size does.
    turns: bool,
}

fn parse_paper(text: &str) -> Result<Paper, String> {
    if let Some(&(_, size)) = PAPERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)) {
        return Ok(Paper { size, turns: true });
    }
    let size = parse_pair(text.trim_end_matches("mm")).ok_or("write it like a3 or 420x297")?;
    Ok(Paper { size, turns: false })
}

fn parse_alpha(text: &str) -> Result<Alpha, String> {
    match text.to_lowercase().as_str() {
        "straight" => Ok(Alpha::Straight),
        "premultiplied" => Ok(Alpha::Premultiplied),
        _ => Err("it must be straight or premultiplied".into()),
    }
}

fn parse_duration(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("it must be 0 or more seconds".into())
}

/// Runs an export with a progress meter, and prints its warnings as they come.
fn run_with_meter(export: &Export, world: &mut World) -> Outcome<Exported> {
    let mut meter = ProgressMeter::new();
    let exported = export.run_with(world, |progress| {
        warn_all(progress.warnings);
        let message = match progress.frames {
            0 => format!("tick {}", progress.ticks),
            frames => format!("frame {frames}/{}", progress.total_frames),
        };
        meter.show(progress.fraction(), message)
    })?;
    drop(meter);
    warn_all(&exported.warnings);
    Ok(exported)
}

impl Render {
    /// Returns `export` with the settings that the flags give.
    fn apply_flags(&self, mut export: Export, world: &World) -> Export {
        let Self { frames, encoding, print, long, .. } = self;
        // Passes each flag that was given to the `Export` setter of the same name.
        macro_rules! pass_on {
            ($($group:ident.$flag:ident),*) => {
                $(if let Some(value) = $group.$flag.clone() {
                    export = export.$flag(value);
                })*
            };
        }
        pass_on!(
            frames.seconds,
            frames.frames,
            frames.fps,
            frames.size,
            frames.fit,
            frames.shutter,
            frames.samples,
            frames.cross_fade
        );
        pass_on!(encoding.codec, encoding.quality, encoding.depth, encoding.aovs, encoding.alpha);
        pass_on!(print.dpi, print.margin, print.pen_widths, print.paths);
        pass_on!(encoding.encoder, encoding.max_bitrate, encoding.mute);
        pass_on!(long.checkpoint_every, long.range, long.save_checkpoint, long.tile_rows);
        if let Some(Paper { size: [width, height], turns }) = print.paper {
            let is_portrait = turns && world.picture_shape().x < world.picture_shape().y;
            export = export.paper(if is_portrait { [height, width] } else { [width, height] });
        }
        for input in [&self.take, &long.from].into_iter().flatten() {
            export = export.protect(input);
        }
        export.resume(long.resume).audit(long.audit)
    }

    /// Loads the checkpoint that `--from` names. If the render has no commands, the checkpoint must have none either.
    fn load_checkpoint(&self, opened: &OpenedScene) -> Outcome<Option<Checkpoint>> {
        let Some(path) = &self.long.from else { return Ok(None) };
        let checkpoint = Checkpoint::load(path)?;
        let has_commands = opened.take.as_ref().is_some_and(|take| !take.commands().is_empty())
            || opened.recipe.as_ref().is_some_and(|recipe| !recipe.take().commands().is_empty());
        if !has_commands && !checkpoint.commands()?.commands().is_empty() {
            return Err(Failure::BadInput(format!(
                "the checkpoint {} is of another take: it has commands, and this render has none; give its `--take`",
                path.display()
            )));
        }
        Ok(Some(checkpoint))
    }

    pub fn saves_checkpoint(&self) -> bool {
        self.long.save_checkpoint.is_some()
    }

    fn ends_in(&self, endings: &[&str]) -> bool {
        self.output.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
    }

    fn is_plot(&self) -> bool {
        self.ends_in(&["svg"])
    }

    fn is_cache(&self) -> bool {
        self.ends_in(&["ply", "csv", "usda", "usd"])
    }

    /// Returns the export that the flags describe, to `output`, and its world on the device of this name. A `change`
    /// sets one more parameter.
    pub fn prepare(&self, output: &Path, change: Option<(&str, &Value)>, device: &str) -> Outcome<(Export, World)> {
        let mut opened = self.scene.open(self.take.as_deref())?;
        if let Some((path, value)) = change {
            opened.scene.set(path, value.clone())?;
        }
        if self.encoding.transparent {
            opened.scene.set("look.background", "transparent")?;
            if self.is_plot() {
                warn("`--transparent` has no effect on an SVG, which has no background");
            } else if self.is_cache() {
                warn("`--transparent` has no effect on a cache, which has no background");
            }
        }
        let checkpoint = self.load_checkpoint(&opened)?;
        if let Some(checkpoint) = &checkpoint
            && let Some(take) = opened.take.take_if(|take| take.first_tick() <= checkpoint.tick())
        {
            // The world is built at tick 0, but the export restores the checkpoint, which is all that the take lacks.
            opened.take = Some(take.with_first_tick(0));
        }
        let world = opened.build_world(Device::named_for(device, &opened.scene)?)?;
        let mut export = match opened.recipe {
            Some(recipe) => recipe.export(output),
            None => Export::to(output),
        };
        if let Some(take) = opened.take {
            export = export.seconds(take.seconds(world.tick_rate()));
        }
        if let Some(checkpoint) = checkpoint {
            export = export.start_from(checkpoint);
        }
        Ok((self.apply_flags(export, &world), world))
    }

    pub fn run(self) -> Outcome {
        let (export, mut world) = self.prepare(&self.output, None, self.scene.device_name())?;
        let exported = run_with_meter(&export, &mut world)?;
        self.report(&exported, &mut world)
    }

    /// Prints what was written. It fails if the export was interrupted.
    fn report(&self, exported: &Exported, world: &mut World) -> Outcome {
        let piped = self.output == Path::new("-");
        let frames = exported.frames;
        let [width, height] = exported.size;
        let name = if piped { "standard output".into() } else { self.output.display().to_string() };
        let resume = if exported.resumable { "; the same command with `--resume` goes on" } else { "" };
        if exported.stopped && frames == 0 {
            return Err(Failure::Failed(format!("interrupted before the first frame; {name} was not written{resume}")));
        }
        if let Some(audit) = exported.audit.filter(|audit| audit.agents > 0) {
            let throng::Audit { agents, ticks, .. } = audit;
            let seconds = audit.spent.as_secs_f64();
            note(format!(
                "audit: the CPU repeated {agents} steps on {ticks} ticks, in {seconds:.2} s, and agrees; it covers built-in steering only"
            ));
        }
        let plural = if frames == 1 { "" } else { "s" };
        let what = match &self.long.save_checkpoint {
            Some(path) if frames == 0 => format!("{}: a checkpoint", path.display()),
            _ if self.is_plot() => format!("{name}: paths"),
            _ if self.is_cache() => format!("{name}: {frames} frame{plural} of agents"),
            _ => format!("{name}: {frames} frame{plural} of {width}x{height}"),
        };
        let result =
            format!("wrote {what} on {}, tick {}, digest {}", world.device().name(), world.tick(), world.digest()?);
        if piped {
            // Standard output holds the film.
            note(result);
        } else {
            say(result)?;
        }
        if exported.stopped {
            return Err(Failure::Failed(format!("interrupted; {name} holds the frames so far{resume}")));
        }
        Ok(())
    }
}
