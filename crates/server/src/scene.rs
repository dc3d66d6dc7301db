//! Building the world that the flags describe, and deciding how it is shared.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use axum::body::Bytes;
use throng::{Device, Scene, Value, World};

use crate::colony::check_room;
use crate::lockstep::with_attractors;
use crate::options::{Action, Mode, Options};

/// A world at its start, with what clients need to know of it.
pub struct SharedScene {
    pub world: World,
    pub mode: Mode,
    /// What visitors may do.
    pub actions: Vec<Action>,
    /// The scene's TOML, with the flags' changes.
    pub text: String,
    /// The name and contents of each file that a client in lockstep needs.
    pub files: Vec<(String, Bytes)>,
}

impl SharedScene {
    /// Loads the scene at `path`, logs its warnings, and builds its world.
    pub fn open(path: &Path, options: &Options) -> Result<Self> {
        let mut scene = load(path, &options.set)?;
        ensure!(
            !scene.needs_adapter(),
            "the scene has a WGSL rule, which gives other results on other drivers, and so cannot be shared"
        );
        let report = scene.check()?;
        for warning in &report.warnings {
            tracing::warn!("{warning}");
        }
        if !report.flocks.is_empty() {
            scene = with_attractors(scene);
        }
        let world = World::on(&scene, Device::named(&options.device)?)?;
        let mode = choose_mode(&world, options.mode)?;
        if mode == Mode::Colony {
            check_room(&world)?;
        }
        let actions = choose_actions(&world, options.allow.as_deref())?;
        let files = if mode == Mode::Lockstep { read_files(&scene, path)? } else { Vec::new() };
        Ok(Self { world, mode, actions, text: scene.to_toml(), files })
    }
}

/// Loads a scene file or a built-in scene, and applies each `PATH=VALUE` of `settings`.
fn load(path: &Path, settings: &[String]) -> Result<Scene> {
    let name = path.to_string_lossy();
    let is_file = path.is_file() || name.contains(['.', '/', '\\']);
    let mut scene = if is_file { Scene::load(path)? } else { Scene::built_in(&name)? };
    for setting in settings {
        let Some((key, value)) = setting.split_once('=') else {
            bail!("`--set {setting}` has no value; write `--set PATH=VALUE`");
        };
        scene.set(key, Value::parse(value))?;
    }
    Ok(scene)
}

/// Reads the files that the scene at `path` names.
fn read_files(scene: &Scene, path: &Path) -> Result<Vec<(String, Bytes)>> {
    let mut files = Vec::new();
    for name in scene.file_names() {
        let contents = match scene.attachments().find(|(attached, _)| *attached == name) {
            Some((_, contents)) => contents.to_vec(),
            None => std::fs::read(path.with_file_name("").join(name))
                .with_context(|| format!("cannot read {name}, which every visitor needs"))?,
        };
        files.push((name.into(), contents.into()));
    }
    Ok(files)
}

fn choose_mode(world: &World, asked_for: Option<Mode>) -> Result<Mode> {
    const UNDRAWN_TABLES: [&str; 5] = ["flock.", "terrain.", "mites.", "depot.", "carriers."];
    let is_undrawn = |path: &str| UNDRAWN_TABLES.iter().any(|table| path.starts_with(table));
    let has_only_ants = world.ant_names().len() == 1 && !world.paths().iter().any(|(path, _)| is_undrawn(path));
    match asked_for {
        Some(Mode::Colony) if !has_only_ants => {
            bail!("the colony game needs one [ants.NAME], and no terrain or other agents; use `--mode lockstep`")
        }
        Some(mode) => Ok(mode),
        None if has_only_ants => Ok(Mode::Colony),
        None => Ok(Mode::Lockstep),
    }
}

/// Returns the flocks whose `capacity` is more than the `count` that they start with.
pub fn flocks_with_room(world: &World) -> Vec<String> {
    let has_room = |name: &String| {
        let count = world.get(&format!("flock.{name}.count")).ok().and_then(|count| count.as_f64());
        count.zip(world.capacity(name).ok()).is_some_and(|(count, capacity)| count < capacity.into())
    };
    world.flock_names().into_iter().filter(has_room).collect()
}

/// Returns the actions that were asked for, or else all that the world can use.
fn choose_actions(world: &World, asked_for: Option<&[Action]>) -> Result<Vec<Action>> {
    let needs = [
        (Action::Attract, !world.flock_names().is_empty(), "`--allow attract` needs a flock"),
        (
            Action::Spawn,
            !flocks_with_room(world).is_empty(),
            "`--allow spawn` needs a flock whose `capacity` is over its `count`",
        ),
        (Action::Paint, world.has_terrain(), "`--allow paint` needs a [terrain]"),
        (Action::Food, !world.ant_names().is_empty(), "`--allow food` needs ants"),
    ];
    if let Some(asked_for @ [_, _, ..]) = asked_for {
        ensure!(!asked_for.contains(&Action::None), "`--allow none` cannot go with other actions");
    }
    let mut actions = Vec::new();
    for (action, is_possible, need) in needs {
        let is_wanted = asked_for.map_or(is_possible, |asked_for| asked_for.contains(&action));
        if is_wanted {
            ensure!(is_possible, "{need}, and the scene has none");
            actions.push(action);
        }
    }
    Ok(actions)
}
