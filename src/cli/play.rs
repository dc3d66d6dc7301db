//! `throng play`

use std::path::PathBuf;

use clap::Args;
use throng::{Player, Recipe, Scene, Take};

use super::failure::{Outcome, say};
use super::scene::{Opened, SceneArgs, size};

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    scene: SceneArgs,

    /// Of the window, in logical pixels [default: 1480x738]
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,

    /// Start paused
    #[arg(long)]
    paused: bool,

    /// Do not play the scene's sound
    #[arg(long)]
    mute: bool,

    /// Where the take goes; no file is ever written over [default: the scene's name and .take]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,

    /// Start with this take on the timeline
    #[arg(long, value_name = "FILE")]
    take: Option<PathBuf>,
}

impl Play {
    pub fn run(self) -> Outcome {
        let (opened, path) = (self.scene.open(None)?, &self.scene.scene);
        Opened::warn(&opened.scene);
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut player = match opened.recipe.as_ref().map(Recipe::take) {
            Some(take) => Player::new(&name, opened.scene).take(take),
            None if !path.is_file() && Scene::built_in_names().contains(&&*name) => Player::built_in(&name)?,
            None => Player::open(path)?,
        };
        player = self.scene.changes()?.into_iter().try_fold(player, |player, (path, value)| player.set(path, value))?;
        player = self.take.map(Take::load).transpose()?.into_iter().fold(player, Player::take);
        player = self.record.into_iter().fold(self.size.into_iter().fold(player, Player::size), Player::record);
        let played =
            player.device(self.scene.device.as_deref().unwrap_or("auto")).paused(self.paused).mute(self.mute).run()?;
        played.into_iter().try_for_each(|played| {
            let take = played.take.map(|take| format!("; the take is {}", take.display())).unwrap_or_default();
            say(format!("closed at tick {} on {}, digest {}{take}", played.tick, played.device, played.digest))
        })
    }
}
