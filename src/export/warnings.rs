//! Settings of an export that are good, but have no effect on it.

use super::format::Format;
use super::h264;
use super::options::Export;
use super::plan::Plan;
use crate::world::World;

impl Plan<'_> {
    pub(super) fn warnings(&self, world: &World) -> Vec<String> {
        let drops_sound = self.export.has_sound(world)
            && !matches!(self.format, Format::Ffmpeg { .. } | Format::Still | Format::Plot);
        let (pointing, name) = (world.pointer_paths(), self.export.path.display());
        let unguided = !pointing.is_empty() && !world.may_change("world.pointer") && world.commands.is_empty();
        let warnings = [
            drops_sound.then(|| format!("{name} cannot hold the scene's sound; an .mp4, .mov, .webm or .mkv can")),
            self.format.guess_about(&self.export.path),
            unguided.then(|| {
                format!(
                    "`{}` follows the pointer, and with no take that stays at {}",
                    pointing[0], world.scene.world.pointer
                )
            }),
            (self.format == Format::Mp4 && h264::lacks_assembly()).then(|| {
                "this throng was built without nasm, so it encodes MP4 at under half speed; install nasm, and build \
                 again after `cargo clean --release -p openh264-sys2`"
                    .into()
            }),
            self.recipe_gap.map(|why| format!("{why}, so this export carries no recipe")),
        ];
        world.warnings().into_iter().chain(self.ignored_settings(world)).chain(warnings.into_iter().flatten()).collect()
    }

    /// A warning for each. Those that came with a recipe were not asked for now, and get none.
    pub(super) fn ignored_settings(&self, world: &World) -> Vec<String> {
        let export = self.export;
        let blank = Export::default();
        let original = export.original.as_deref().unwrap_or(&blank);
        let is_plot = self.format == Format::Plot;
        let has_sound = world.scene.timing.sound.is_some();
        let on_format = "on this format";
        let on_plot = "on an SVG, which shows the whole world on its `--paper`";
        let off_plot = "except on an SVG";
        macro_rules! is_set {
            ($setting:ident) => {
                export.$setting.is_some() && export.$setting != original.$setting
            };
        }
        let settings = [
            ("--samples", is_set!(samples) && export.shutter == 0.0, "without `--shutter`"),
            ("--quality", is_set!(quality) && !self.format.has_quality(), on_format),
            ("--depth", is_set!(depth) && export.depth == Some(8) && !self.format.is_png(), on_format),
            ("--paths", is_set!(paths) && !is_plot, off_plot),
            ("--paper", is_set!(paper) && !is_plot, off_plot),
            ("--size", is_set!(size) && is_plot, on_plot),
            ("--fit", is_set!(fit) && is_plot, on_plot),
            ("--fit", is_set!(fit) && !is_plot && export.size.is_none(), "without `--size`"),
            ("--alpha", is_set!(alpha) && is_plot, on_format),
            ("--alpha", is_set!(alpha) && !is_plot && !self.transparent, "without a transparent background"),
            ("--mute", is_set!(mute) && export.mute == Some(true) && !has_sound, "on a scene with no sound"),
            ("--mute", is_set!(mute) && has_sound && (is_plot || self.format == Format::Still), on_format),
            ("--checkpoint-every", is_set!(interval) && (is_plot || self.format == Format::Pipe), on_format),
        ];
        let ignored = settings.into_iter().filter(|(_, is_ignored, _)| *is_ignored);
        ignored.map(|(flag, _, why)| format!("`{flag}` has no effect {why}")).collect()
    }
}
