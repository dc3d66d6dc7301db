//! The warnings that an export can give before it starts.

use super::format::Format;
use super::h264;
use super::options::Export;
use super::plan::Plan;
use super::print::paper_in_pixels;
use super::seam::{Transition, frames_in_lap, is_whole_laps};
use crate::view::Alpha;
use crate::world::World;

/// The share of a frame by which a loop's seam can be early or late, and not be noticed.
const UNSEEN_SLIP: f64 = 0.05;

/// Returns the world's own warnings, and then those about exporting it by this plan.
pub(super) fn initial_warnings(plan: &Plan, world: &World) -> Vec<String> {
    let export = plan.export;
    let mut warnings = world.warnings();
    warnings.extend(ignored_settings(plan, world));
    warnings.extend(loop_warning(plan, world));

    // Nobody expects sound of a still, an SVG or a cache.
    let has_no_time = plan.format.is_still() || plan.format == Format::Plot;
    let is_cache = plan.format.is_cache();
    if export.has_sound(world) && !matches!(plan.format, Format::Ffmpeg { .. }) && !has_no_time && !is_cache {
        let name = export.path.display();
        warnings.push(format!("{name} cannot hold the scene's sound; an .mp4, .mov, .webm or .mkv can"));
    }
    warnings.extend(plan.format.percent_warning(&export.path));
    if let Some(follower) = world.pointer_paths().first()
        && !world.may_change("world.pointer")
        && world.commands.is_empty()
    {
        let pointer = &world.scene.world.pointer;
        warnings.push(format!("`{follower}` follows the pointer, and with no take that stays at {pointer}"));
    }
    if plan.format == Format::Mp4 && h264::lacks_assembly() {
        let warning = "this throng was built without nasm, so it encodes MP4 at under half speed; install nasm, and \
                       build again after `cargo clean --release -p openh264-sys2`";
        warnings.push(warning.into());
    }
    if is_cache && world.cloud_names().is_empty() {
        warnings.push("the scene has no flock or colony, so the cache is empty".into());
    }
    if let Some(why) = plan.recipe_gap.filter(|_| !is_cache) {
        warnings.push(format!("{why}, so this export carries no recipe"));
    }
    warnings
}

/// Returns a warning if the film of a scene with a `world.loop` will not close cleanly.
fn loop_warning(plan: &Plan, world: &World) -> Option<String> {
    let is_film = !plan.format.is_still() && !plan.format.is_cache() && plan.format != Format::Plot;
    let lap = frames_in_lap(world, plan.rate).filter(|_| is_film)?;
    let frames = plan.total_frames;
    if !is_whole_laps(world, plan.rate, frames) {
        let warning = format!("a lap of `world.loop` is {lap:.0} frames, so a film of {frames} will not loop");
        return (plan.fade_frames == 0).then_some(warning);
    }
    if let Some(Transition::Dissolve(why)) = plan.seam.map(|seam| seam.transition) {
        return Some(format!("this loop closes by a dissolve of the whole picture, since {why}"));
    }
    let spare_frames = frames as f64 - lap * (frames as f64 / lap).round();
    (spare_frames.abs() > UNSEEN_SLIP).then(|| {
        format!("a lap of `world.loop` is {lap:.2} frames, so the seam slips by {:.2} of a frame", spare_frames.abs())
    })
}

/// Returns a warning for each setting that is valid, but has no effect on this export. Settings that came with a recipe
/// were not asked for now, and get none.
fn ignored_settings(plan: &Plan, world: &World) -> Vec<String> {
    let Plan { export, format, .. } = plan;
    let defaults = Export::default();
    let original = export.original.as_deref().unwrap_or(&defaults);
    let is_plot = *format == Format::Plot;
    let has_sound = world.scene.timing.sound.is_some();
    let sizes_png = paper_in_pixels(export, format).is_some();
    let closes_itself = plan.fade_frames == 0 && plan.seam.is_none();
    let is_cache = format.is_cache();
    let has_camera = !is_cache || (*format == Format::Usd && world.depth().is_some());
    let on_format = "on this format";
    let on_plot = "on an SVG, which shows the whole world on its `--paper`";
    let off_plot = "except on an SVG";
    macro_rules! is_set {
        ($setting:ident) => {
            export.$setting.is_some() && export.$setting != original.$setting
        };
    }
    // Each row has a flag, whether it is ignored, and why.
    let settings = [
        ("--samples", is_set!(samples) && export.shutter == 0.0, "without `--shutter`"),
        ("--shutter", is_cache && export.shutter != original.shutter, "on a cache, which has velocities instead"),
        ("--size", is_set!(size) && !has_camera, on_format),
        ("--quality", is_set!(quality) && !format.has_quality(), on_format),
        ("--depth", is_set!(depth) && export.depth == Some(8) && !format.is_png(), on_format),
        ("--paths", is_set!(paths) && !is_plot, off_plot),
        ("--pen-widths", is_set!(pen_widths) && !is_plot, off_plot),
        (
            "--paper",
            is_set!(paper) && !is_plot && !sizes_png,
            "except on an SVG, or on a PNG with `--dpi` and no `--size`",
        ),
        ("--dpi", is_set!(dpi) && !format.is_png(), "except on a PNG"),
        ("--margin", is_set!(margin) && !is_plot && !format.is_png(), "except on an SVG or a PNG"),
        ("--loop", is_cache && export.cross_fade != original.cross_fade, on_format),
        (
            "--loop",
            !is_cache && closes_itself && export.cross_fade != original.cross_fade,
            "on a scene that loops by itself",
        ),
        ("--size", is_set!(size) && is_plot, on_plot),
        ("--fit", is_set!(fit) && is_plot, on_plot),
        ("--fit", is_set!(fit) && !is_plot && export.size.is_none() && !sizes_png, "without `--size`"),
        ("--alpha", is_set!(alpha) && (is_plot || is_cache), on_format),
        ("--alpha", is_set!(alpha) && export.alpha == Some(Alpha::Straight) && format.is_exr(), "on an EXR"),
        ("--alpha", is_set!(alpha) && !is_plot && !plan.transparent, "without a transparent background"),
        ("--mute", is_set!(mute) && export.mute == Some(true) && !has_sound, "on a scene with no sound"),
        ("--mute", is_set!(mute) && has_sound && (is_plot || is_cache || format.is_still()), on_format),
        ("--checkpoint-every", is_set!(checkpoint_interval) && (is_plot || *format == Format::Pipe), on_format),
    ];
    let ignored = settings.into_iter().filter(|(_, is_ignored, _)| *is_ignored);
    ignored.map(|(flag, _, why)| format!("`{flag}` has no effect {why}")).collect()
}
