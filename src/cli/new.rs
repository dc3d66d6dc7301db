//! `throng new`

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use throng::{Scene, write_whole};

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
        let scene = Scene::built_in(&self.from)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut files = vec![(path.clone(), text.as_bytes())];
        for (file_name, contents) in scene.attachments() {
            let path = folder.join(file_name);
            let is_there_already = fs::read(&path).is_ok_and(|existing| existing == contents);
            if !is_there_already {
                files.push((path, contents));
            }
        }
        if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
            return Err(Failure::BadInput(format!(
                "{} exists already, and was left as it is; choose another name or folder",
                path.display()
            )));
        }
        for (path, contents) in &files {
            write_whole(path, |file| file.write_all(contents))?;
        }
        say(format!("wrote {name}; try `throng render {name} -o film.mp4`"))
    }
}
