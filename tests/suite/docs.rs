//! The manual against the product.

use std::fs;
use std::path::Path;

use throng::Scene;

fn page(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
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
    let pages = fs::read_dir(page("docs")).unwrap().map(|entry| entry.unwrap().path()).chain([page("README.md")]);
    let texts: Vec<_> = pages
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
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
