//! `throng play`

use std::path::PathBuf;

use clap::Args;
use throng::{Player, Scene, Take};

use super::failure::{Outcome, say, warn_all};
use super::scene::{SceneArgs, parse_size};

#[derive(Args)]
pub struct Play {
    #[command(flatten)]
    scene: SceneArgs,

    /// Of the window, in logical pixels [default: 1480x738]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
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
        let opened = self.scene.open(None)?;
        let path = &self.scene.scene;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut player = match &opened.recipe {
            Some(recipe) => Player::new(&name, opened.scene).take(recipe.take()),
            None if !path.is_file() && Scene::built_in_names().contains(&&*name) => Player::built_in(&name)?,
            None => Player::open(path)?,
        };
        for (parameter, value) in self.scene.changes()? {
            player = player.set(parameter, value)?;
        }
        if let Some(take) = self.take {
            player = player.take(Take::load(take)?);
        }
        if let Some(size) = self.size {
            player = player.size(size);
        }
        if let Some(record) = self.record {
            player = player.record(record);
        }
        player = player.device(self.scene.device_name()).paused(self.paused).mute(self.mute);
        warn_all(&player.prepare()?.report().warnings);

        let Some(played) = player.run()? else { return Ok(()) };
        let take = played.take.map(|take| format!("; the take is {}", take.display())).unwrap_or_default();
        say(format!("closed at tick {} on {}, digest {}{take}", played.tick, played.device, played.digest))
    }
}
