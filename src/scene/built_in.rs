//! The scenes that come with the crate.

use std::sync::Arc;

use super::definition::Scene;
use super::setting::suggest;
use crate::error::{Diagnostic, Result, Source};

macro_rules! built_in {
    ($($name:literal),*) => {
        const NAMES: &[&str] = &[$($name),*];
        const TEXTS: &[&str] = &[$(include_str!(concat!("../../examples/scenes/", $name, ".toml"))),*];
    };
}

built_in!("aquarium", "boids", "hourglass", "labyrinth", "murmuration");

impl Scene {
    /// The names of the built-in scenes.
    pub fn built_in_names() -> &'static [&'static str] {
        NAMES
    }

    /// The file of a built-in scene, with its comments.
    pub fn built_in_toml(name: &str) -> Result<&'static str> {
        let missing =
            || Diagnostic::new(format!("there is no built-in scene `{name}`")).with_help(suggest(name, NAMES));
        Ok(TEXTS[NAMES.iter().position(|&known| known == name).ok_or_else(missing)?])
    }

    /// A built-in scene, such as `murmuration`.
    pub fn built_in(name: &str) -> Result<Self> {
        Self::from_source(&Arc::new(Source { name: name.into(), text: Self::built_in_toml(name)?.into() }))
    }
}
