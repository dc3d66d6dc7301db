//! The scenes that come with the crate.

use crate::error::{Diagnostic, Result};
use crate::scene::definition::Scene;
use crate::scene::schema::setting::suggest;

/// Declares the `NAMES` of the built-in scenes, and their `TEXTS` in the same order.
macro_rules! built_in {
    ($($name:literal),*) => {
        const NAMES: &[&str] = &[$($name),*];
        const TEXTS: &[&str] = &[$(include_str!(concat!("../../../examples/scenes/", $name, ".toml"))),*];
    };
}

built_in!(
    "aquarium",
    "baitball",
    "boids",
    "bridge",
    "embers",
    "forage",
    "foundry",
    "hourglass",
    "ident",
    "ink",
    "labyrinth",
    "leaves",
    "lettering",
    "mirror",
    "mites",
    "murmuration",
    "nebula",
    "particle-life",
    "portrait",
    "predators",
    "pulse",
    "siege",
    "slime",
    "starlings"
);

type Contents = fn() -> Vec<u8>;

/// Pairs the name of a file beside the scenes with its contents.
macro_rules! included {
    ($name:literal) => {
        ($name, || include_bytes!(concat!("../../../examples/scenes/", $name)).into())
    };
}

/// The files that built-in scenes name.
const FILES: &[(&str, Contents)] = &[
    ("embers.wav", super::tunes::embers),
    included!("ident.svg"),
    included!("leaves.svg"),
    included!("leaves-hills.svg"),
    #[cfg(feature = "masks")]
    ("mirror.gif", super::dancer::gif),
    included!("particle-life.wgsl"),
    included!("portrait.svg"),
    included!("portrait.wgsl"),
    ("pulse.wav", super::tunes::pulse),
    included!("starlings-clouds.svg"),
    included!("starlings-horizon.svg"),
];

/// Returns the contents of the file that a built-in scene calls `name`.
#[cfg(feature = "export")]
pub(crate) fn file(name: &str) -> Option<Vec<u8>> {
    FILES.iter().find(|(known, _)| *known == name).map(|(_, contents)| contents())
}

impl Scene {
    /// Returns the names of the built-in scenes.
    pub fn built_in_names() -> &'static [&'static str] {
        NAMES
    }

    /// Returns the file of a built-in scene, with its comments.
    pub fn built_in_toml(name: &str) -> Result<&'static str> {
        let missing =
            || Diagnostic::new(format!("there is no built-in scene `{name}`")).with_help(suggest(name, NAMES));
        let index = NAMES.iter().position(|&known| known == name).ok_or_else(missing)?;
        Ok(TEXTS[index])
    }

    /// Returns a built-in scene, such as `murmuration`.
    pub fn built_in(name: &str) -> Result<Self> {
        let text = Self::built_in_toml(name)?;
        let mut scene = Self::from_text(name, text)?;
        for (file, contents) in FILES {
            if text.contains(&format!("\"{file}\"")) {
                scene = scene.attach(file, contents());
            }
        }
        Ok(scene)
    }
}
