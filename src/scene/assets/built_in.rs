//! The scenes that come with the crate.

use crate::error::{Diagnostic, Result};
use crate::scene::definition::Scene;
use crate::scene::schema::setting::suggest;

macro_rules! built_in {
    ($($name:literal),*) => {
        const NAMES: &[&str] = &[$($name),*];
        const TEXTS: &[&str] = &[$(include_str!(concat!("../../../examples/scenes/", $name, ".toml"))),*];
    };
}

built_in!(
    "aquarium",
    "boids",
    "bridge",
    "forage",
    "foundry",
    "hourglass",
    "ink",
    "labyrinth",
    "lettering",
    "mites",
    "murmuration",
    "particle-life",
    "predators",
    "pulse",
    "siege",
    "slime"
);

type Contents = fn() -> Vec<u8>;

/// The files that built-in scenes name.
const FILES: [(&str, Contents); 2] = [
    ("particle-life.wgsl", || include_bytes!("../../../examples/scenes/particle-life.wgsl").into()),
    ("pulse.wav", super::tune::wav),
];

#[cfg(feature = "export")]
pub(crate) fn file(name: &str) -> Option<Vec<u8>> {
    FILES.iter().find(|(known, _)| *known == name).map(|(_, contents)| contents())
}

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
        let text = Self::built_in_toml(name)?;
        let scene = Self::from_text(name, text)?;
        let named = FILES.iter().filter(|(file, _)| text.contains(&format!("\"{file}\"")));
        Ok(named.fold(scene, |scene, (file, contents)| scene.attach(file, contents())))
    }
}
