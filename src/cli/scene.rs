//! The arguments of every command that takes a scene.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;
use throng::{Device, Error, Recipe, Scene, Take, Value, World};

use super::failure::{Failure, Outcome, warn, warn_all};

#[derive(Args)]
pub struct SceneArgs {
    #[arg(help = format!("A scene file, an export with its recipe, or a built-in scene: {}", Scene::built_in_names().join(", ")))]
    pub scene: PathBuf,

    /// Use this seed instead of the scene's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Set a parameter, such as flock.birds.cohesion=1.2; may be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,

    /// auto (a hardware GPU, else the CPU), gpu (software included), cpu, or part of an adapter's name
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,

    /// Where a recipe's files are [default: beside the export]
    #[arg(long, value_name = "DIR")]
    assets: Option<PathBuf>,
}

/// A scene, with the recipe that it came from and the take to play on it, if there are any.
pub struct OpenedScene {
    pub scene: Scene,
    pub recipe: Option<Recipe>,
    pub take: Option<Take>,
}

impl SceneArgs {
    /// Returns the paths and values that `--set` and `--seed` give, with the seed last.
    pub fn changes(&self) -> Outcome<Vec<(&str, Value)>> {
        let mut changes = Vec::new();
        for setting in &self.set {
            let Some((path, value)) = setting.split_once('=') else {
                return Err(Failure::BadInput(format!("`--set {setting}` has no value; write `--set PATH=VALUE`")));
            };
            changes.push((path, Value::parse(value)));
        }
        if let Some(seed) = self.seed {
            changes.push(("seed", seed.into()));
        }
        Ok(changes)
    }

    /// Loads the scene and any take. The take's own starting values replace the scene's, and the flags override both.
    pub fn open(&self, take: Option<&Path>) -> Outcome<OpenedScene> {
        let recipe = self.load_recipe()?;
        let mut scene = match &recipe {
            Some(recipe) => recipe.scene()?,
            None => load_scene(&self.scene)?,
        };
        let take = take.map(Take::load).transpose()?;
        if let Some(take) = &take {
            let takes_scene = take.scene(&scene)?;
            if takes_scene.to_toml() != scene.to_toml() {
                warn(format_args!(
                    "the take started from other values than {} has now, and plays from its own",
                    self.scene.display()
                ));
            }
            scene = takes_scene;
        }
        for (path, value) in self.changes()? {
            scene.set(path, value)?;
        }
        Ok(OpenedScene { scene, recipe, take })
    }

    /// Loads the recipe, if the scene argument names an export.
    fn load_recipe(&self) -> Outcome<Option<Recipe>> {
        if !Recipe::may_be_in(&self.scene) {
            if self.assets.is_some() {
                return Err(Failure::BadInput("`--assets` is for a recipe; a scene's files are relative to it".into()));
            }
            return Ok(None);
        }
        let mut recipe = Recipe::load(&self.scene)?;
        if let Some(folder) = &self.assets {
            recipe = recipe.assets(folder);
        }
        Ok(Some(recipe))
    }

    pub fn device_name(&self) -> &str {
        self.device.as_deref().unwrap_or("auto")
    }

    /// Opens the device that `--device` names, or the best one for `scene`.
    pub fn open_device(&self, scene: &Scene) -> Outcome<Device> {
        Ok(Device::named_for(self.device_name(), scene)?)
    }
}

impl OpenedScene {
    /// Builds a world that will play the take's commands, or else the recipe's. Prints all of their warnings.
    pub fn build_world(&self, device: Device) -> Outcome<World> {
        let mut world = World::on(&self.scene, device)?;
        if let Some(recipe) = &self.recipe {
            warn_all(recipe.warnings(&world));
            recipe.prepare(&mut world)?;
        }
        if let Some(take) = &self.take {
            warn_all(world.doubts(take));
            world.play(take.clone())?;
        }
        warn_all(world.warnings());
        Ok(world)
    }
}

/// Prints the scene's warnings, for a command that builds no world of its own.
pub fn print_warnings(scene: &Scene) {
    // An error in the scene is reported by whatever goes on to use it.
    if let Ok(report) = scene.check() {
        warn_all(&report.warnings);
    }
}

/// Loads a scene file or a built-in scene. A file comes before a built-in scene of the same name; a folder does not.
fn load_scene(path: &Path) -> Outcome<Scene> {
    let name = path.to_string_lossy();
    if path.is_file() || name.contains(['.', '/', '\\']) {
        return Ok(Scene::load(path)?);
    }
    Scene::built_in(&name).map_err(|error| match error {
        Error::Input(_) if path.with_extension("toml").is_file() => {
            Failure::BadInput(format!("there is no scene `{name}`; did you mean `{name}.toml`?"))
        }
        other => other.into(),
    })
}

/// Parses two numbers with an `x` between them.
pub fn parse_pair<T: FromStr>(text: &str) -> Option<[T; 2]> {
    let (width, height) = text.split_once(['x', 'X', '×'])?;
    Some([width.trim().parse().ok()?, height.trim().parse().ok()?])
}

/// Parses a size like `1920x1080`.
pub fn parse_size(text: &str) -> Result<[u32; 2], String> {
    parse_pair(text).ok_or_else(|| "write it like 1920x1080".into())
}

/// Parses a range like `100..200`.
pub fn parse_range(text: &str) -> Result<Range<u64>, String> {
    if let Some((start, end)) = text.split_once("..")
        && let (Ok(start), Ok(end)) = (start.trim().parse(), end.trim().parse())
    {
        return Ok(start..end);
    }
    Err("write it like 100..200, which stops before 200".into())
}
