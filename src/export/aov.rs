//! What an EXR can hold besides the picture.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result};

/// More channels for an EXR, which compositors call arbitrary output variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[doc(alias = "pass", alias = "layer")]
pub enum Aov {
    /// A layer for each flock, drawn alone: `NAME.R`, `NAME.G`, `NAME.B` and `NAME.A`.
    Flocks,
    /// How far the nearest agent moves in one frame, in pixels to the right and up: `forward.u` and `forward.v`.
    Motion,
    /// How far the nearest agent is ahead of a 3D world's camera, in points: `Z`.
    Depth,
}

impl Aov {
    const ALL: [Self; 3] = [Self::Flocks, Self::Motion, Self::Depth];

    /// Returns its name on the command line and in a recipe.
    fn name(self) -> &'static str {
        match self {
            Self::Flocks => "flocks",
            Self::Motion => "motion",
            Self::Depth => "depth",
        }
    }
}

impl FromStr for Aov {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|aov| aov.name().eq_ignore_ascii_case(name.trim()));
        known.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::input(format!("the AOV is `{name}`, but must be one of {names}"))
        })
    }
}

impl fmt::Display for Aov {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
