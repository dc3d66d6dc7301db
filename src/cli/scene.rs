//! The arguments of every command that takes a scene.

use std::path::{Path, PathBuf};

use clap::Args;
use throng::{Device, Error, Scene, Value};

use super::failure::{Failure, Outcome};

#[derive(Args)]
pub struct SceneArgs {
    #[arg(help = format!("A scene file, or a built-in scene: {}", Scene::built_in_names().join(", ")))]
    scene: PathBuf,
    /// Use this seed instead of the scene's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Set a parameter, such as flock.birds.cohesion=1.2; may be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    set: Vec<String>,
    /// auto (a hardware GPU, else the CPU), gpu (software included), cpu, or part of an adapter's name
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
}

impl SceneArgs {
    pub fn scene(&self) -> Outcome<Scene> {
        let mut scene = open(&self.scene)?;
        for setting in &self.set {
            let no_value = || Failure::BadInput(format!("`--set {setting}` has no value; write `--set PATH=VALUE`"));
            let (path, value) = setting.split_once('=').ok_or_else(no_value)?;
            scene.set(path, Value::parse(value))?;
        }
        Ok(self.seed.into_iter().fold(scene, Scene::seed))
    }

    pub fn device(&self) -> Outcome<Device> {
        Ok(Device::named(self.device.as_deref().unwrap_or("auto"))?)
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

/// Parses `1920x1080`.
pub fn size(text: &str) -> Result<[u32; 2], String> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([width.trim().parse().ok()?, height.trim().parse().ok()?]));
    sides.ok_or_else(|| "write it like 1920x1080".into())
}
