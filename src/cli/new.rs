//! `throng new`

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use clap::Args;
use throng::Scene;

use super::failure::{Failure, Outcome, say};

#[derive(Args)]
pub struct New {
    /// The scene's name; `.toml` is added if it is missing
    name: PathBuf,
    /// The built-in scene to start from
    #[arg(long, value_name = "BUILT_IN", default_value = "boids")]
    from: String,
}

impl New {
    pub fn run(self) -> Outcome {
        let text = Scene::built_in_toml(&self.from)?;
        let is_toml = self.name.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"));
        let path = if is_toml { self.name } else { self.name.with_added_extension("toml") };
        let name = path.display();
        let write = || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            File::create_new(&path)?.write_all(text.as_bytes())
        };
        write().map_err(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                Failure::BadInput(format!("{name} exists already, and was left as it is; choose another name"))
            }
            _ => Failure::Failed(format!("cannot write {name}: {error}")),
        })?;
        say(format!("wrote {name}; try `throng render {name} -o film.mp4`"))
    }
}
