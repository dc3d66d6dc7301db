//! The manual against the product.

use std::fs;
use std::path::Path;

use throng::Scene;

use crate::support::{files_in, throng};

fn page(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn pages() -> impl Iterator<Item = std::path::PathBuf> {
    let files = fs::read_dir(page("docs")).unwrap().map(|entry| entry.unwrap().path()).chain([page("README.md")]);
    files.filter(|path| path.extension().is_some_and(|ending| ending == "md"))
}

/// With `THRONG_WRITE_DOCS` set, this rewrites the tables instead of only comparing them.
#[test]
fn the_scene_reference_lists_the_declared_parameters() {
    const MARK: &str = "<!-- The rest is written from the declarations: THRONG_WRITE_DOCS=1 cargo test docs -->\n";
    let text = fs::read_to_string(page("docs/scenes.md")).unwrap();
    let mut expected = text.split_once(MARK).unwrap().0.to_string() + MARK;
    for (heading, parameters) in Scene::parameters() {
        let heading = if heading.is_empty() { "Top level".into() } else { format!("`[{heading}]`") };
        expected += &format!("\n### {heading}\n\n| Key | Meaning | Default | Takes | Live |\n|---|---|---|---|---|\n");
        for key in parameters {
            let default =
                if key.is_derived() { key.default_text().into() } else { format!("`{}`", key.default_text()) };
            let unit = if key.unit().is_empty() { String::new() } else { format!(" ({})", key.unit()) };
            let live = if key.is_live() { "yes" } else { "" };
            expected +=
                &format!("| `{}` | {} | {default} | {}{unit} | {live} |\n", key.name(), key.help(), key.accepts());
        }
    }
    if std::env::var_os("THRONG_WRITE_DOCS").is_some() {
        fs::write(page("docs/scenes.md"), &expected).unwrap();
    }
    assert!(fs::read_to_string(page("docs/scenes.md")).unwrap() == expected, "docs/scenes.md is out of date; {MARK}");
}

#[test]
fn every_scene_in_the_manual_is_valid() {
    let texts: Vec<_> = pages().map(|path| fs::read_to_string(path).unwrap()).collect();
    let scenes: Vec<_> = texts
        .iter()
        .flat_map(|text| text.split("```toml\n").skip(1))
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    assert!(scenes.len() >= 2);
    for scene in scenes {
        Scene::parse(scene).and_then(|scene| scene.check()).unwrap();
    }
}

/// The scene grows as the page says, and its commands run, though on fewer agents and pixels.
#[test]
fn the_tutorial_can_be_followed() {
    let (folder, text) = (tempfile::tempdir().unwrap(), fs::read_to_string(page("docs/tutorial.md")).unwrap());
    let mut scene = String::new();
    for (language, block) in text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        if language.starts_with("toml") {
            scene += &block.replace("40_000", "400").replace("[1280, 720]", "[128, 72]");
            fs::write(folder.path().join("moths.toml"), &scene).unwrap();
        }
        for arguments in block.lines().filter_map(|line| line.strip_prefix("throng ")) {
            throng(folder.path(), &arguments.replace("3840x2160", "384x216"), 0);
        }
    }
    assert_eq!(files_in(folder.path()), ["first.png", "moths.mp4", "moths.toml", "print.png", "sheet.png", "try.png"]);
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    for path in pages() {
        let text = fs::read_to_string(&path).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|link| !link.starts_with("https:"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let target = String::from_utf8_lossy(&fs::read(target).expect(link)).to_lowercase();
            let mut anchors = target.lines().filter_map(|line| line.split_once("# ")).map(|(_, heading)| {
                heading.replace(' ', "-").replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
            });
            assert!(anchor.is_empty() || anchors.any(|known| known == anchor), "{link} in {path:?}");
        }
    }
}
