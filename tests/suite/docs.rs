//! The manual against the product.

use std::fs;
use std::path::Path;

use throng::Scene;

use crate::support::{assert_says, decoded, files_in, throng};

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
    for text in scenes {
        let mut scene = Scene::parse(text).unwrap();
        for name in ["ident.svg", "leaves.svg", "portrait.svg", "portrait.wgsl"] {
            scene = scene.attach(name, fs::read(page("examples/scenes").join(name)).unwrap());
        }
        scene.check().unwrap();
    }
}

/// Each scene is saved under the name in its first line, and each command runs, though on fewer agents and pixels.
#[test]
fn every_job_in_the_cookbook_gives_a_picture_with_no_warning() {
    let (folder, text) = (tempfile::tempdir().unwrap(), fs::read_to_string(page("docs/cookbook.md")).unwrap());
    let home = folder.path();
    let mut renders = 0;
    for (language, block) in text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap()) {
        if language == "toml" {
            fs::write(home.join(&block.lines().next().unwrap()[2..]), block.replace("0_000", "00")).unwrap();
        }
        for line in block.lines().filter_map(|line| line.strip_prefix("throng ")) {
            let Some((_, rest)) = line.split_once(" -o ") else {
                throng(home, line, 0);
                continue;
            };
            let output = home.join(rest.split(' ').next().unwrap());
            let is_plot = line.contains(".svg");
            let smaller =
                line.replace("1920x1080", "192x108").replace("1080x1920", "108x192").replace("--dpi 300", "--dpi 12");
            let size = if is_plot || line.contains("--size") || line.contains("--dpi") { "" } else { "--size 192x108" };
            let length = if line.contains("loop") { "--fps 2" } else { "--fps 4 --seconds 1" };
            let (_, notes) = throng(home, &format!("{smaller} {size} {length}"), 0);
            assert!(!notes.contains("note:"), "{line}: {notes}");
            if is_plot {
                assert_says(&fs::read_to_string(output).unwrap(), &["<path"]);
            } else {
                let levels: std::collections::BTreeSet<u8> = decoded(&output, "gray").into_iter().collect();
                assert!(levels.len() > 8, "{line} is blank");
            }
            renders += 1;
        }
    }
    assert_eq!(renders, text.matches("throng render").count());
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
