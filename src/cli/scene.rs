//! The arguments of every command that takes a scene.

use std::path::{Path, PathBuf};

use clap::Args;
use throng::{Device, Error, Recipe, Scene, Take, Value, World};

use super::failure::{Failure, Outcome, warn};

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
pub struct Opened {
    pub scene: Scene,
    pub recipe: Option<Recipe>,
    pub take: Option<Take>,
}

impl SceneArgs {
    /// What `--set` and `--seed` say.
    pub fn changes(&self) -> Outcome<Vec<(&str, Value)>> {
        let sets = self.set.iter().map(|setting| {
            let no_value = || Failure::BadInput(format!("`--set {setting}` has no value; write `--set PATH=VALUE`"));
            setting.split_once('=').map(|(path, value)| (path, Value::parse(value))).ok_or_else(no_value)
        });
        sets.chain(self.seed.map(|seed| Ok(("seed", seed.into())))).collect()
    }

    pub fn open(&self, take: Option<&Path>) -> Outcome<Opened> {
        let recipe = Recipe::may_be_in(&self.scene).then(|| Recipe::load(&self.scene)).transpose()?;
        let recipe = match (recipe, &self.assets) {
            (None, Some(_)) => {
                return Err(Failure::BadInput("`--assets` is for a recipe; a scene's files are relative to it".into()));
            }
            (recipe, assets) => recipe.map(|recipe| assets.iter().fold(recipe, Recipe::assets)),
        };
        let mut scene = recipe.as_ref().map_or_else(|| open(&self.scene), |recipe| Ok(recipe.scene()?))?;
        let take = take.map(Take::load).transpose()?;
        if let Some(own) = take.as_ref().map(|take| take.scene(&scene)).transpose()? {
            if own.to_toml() != scene.to_toml() {
                warn(format_args!(
                    "the take started from other values than {} has now, and plays from its own",
                    self.scene.display()
                ));
            }
            scene = own;
        }
        self.changes()?.into_iter().try_for_each(|(path, value)| scene.set(path, value))?;
        Ok(Opened { scene, recipe, take })
    }

    pub fn device(&self, scene: &Scene) -> Outcome<Device> {
        Ok(Device::named_for(self.device.as_deref().unwrap_or("auto"), scene)?)
    }
}

impl Opened {
    /// Prints the scene's warnings, for a command that builds no world of its own.
    pub fn warn(scene: &Scene) {
        // Whatever is wrong with the scene is reported by what goes on to use it.
        scene.check().iter().flat_map(|report| &report.warnings).for_each(warn);
    }

    /// With the recipe's commands, or else the take's, ready to play. Its warnings are printed.
    pub fn world(&self, device: Device) -> Outcome<World> {
        let mut world = World::on(&self.scene, device)?;
        if let Some(recipe) = &self.recipe {
            recipe.warnings(&world).iter().for_each(warn);
            recipe.prepare(&mut world)?;
        }
        if let Some(take) = &self.take {
            world.doubts(take).iter().for_each(warn);
            world.play(take.clone())?;
        }
        world.warnings().iter().for_each(warn);
        Ok(world)
    }
}

/// A file comes before a built-in scene of the same name; a folder does not.
fn open(path: &Path) -> Outcome<Scene> {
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

/// Two numbers with an `x` between them.
pub fn pair<T: std::str::FromStr>(text: &str) -> Option<[T; 2]> {
    let (width, height) = text.split_once(['x', 'X', '×'])?;
    Some([width.trim().parse().ok()?, height.trim().parse().ok()?])
}

/// Parses `1920x1080`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    pair(text).ok_or_else(|| "write it like 1920x1080".into())
}

/// Parses `100..200`.
pub fn range(text: &str) -> Result<std::ops::Range<u64>, String> {
    let ends =
        text.split_once("..").and_then(|(start, end)| Some(start.trim().parse().ok()?..end.trim().parse().ok()?));
    ends.ok_or_else(|| "write it like 100..200, which stops before 200".into())
}
