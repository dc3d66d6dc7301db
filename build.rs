//! Lists the WGSL files for the crate to embed, and tells the tests whether there is outside data.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    list_shaders()?;

    // Tests that need outside data are reported as ignored without it.
    println!("cargo::rustc-check-cfg=cfg(test_data)");
    println!("cargo::rerun-if-env-changed=THRONG_TEST_DATA");
    if env::var_os("THRONG_TEST_DATA").is_some_and(|folder| !folder.is_empty()) {
        println!("cargo::rustc-cfg=test_data");
    }
    Ok(())
}

/// Writes a Rust slice that holds `("folder/file", text)` for each `shaders/folder/file.wgsl`, in order of name.
fn list_shaders() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let mut names = Vec::new();
    for folder in entries_of(Path::new("shaders"))?.iter().filter(|path| path.is_dir()) {
        for file in entries_of(folder)?.iter().filter(|path| path.extension().is_some_and(|end| end == "wgsl")) {
            names.push(format!("{}/{}", stem_of(folder), stem_of(file)));
        }
    }
    names.sort();
    let is_download = env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm");
    let mut entries = String::new();
    for name in &names {
        let text = fs::read_to_string(format!("shaders/{name}.wgsl"))?;
        let text = if is_download { without_comments(&text) } else { text };
        entries += &format!("({name:?}, {text:?}),");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("shader_files.rs"), format!("&[{entries}]"))
}

/// Returns WGSL without its comments and indentation. Imports stay, and each line keeps its number.
fn without_comments(wgsl: &str) -> String {
    let mut stripped = String::new();
    for line in wgsl.lines() {
        let code = line.split("//").next().unwrap_or_default();
        stripped += if line.starts_with("// import ") { line } else { code.trim() };
        stripped.push('\n');
    }
    stripped
}

fn entries_of(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}
