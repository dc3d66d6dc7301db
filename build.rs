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
    let entry = |name: &String| {
        format!(r#"("{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/{name}.wgsl"))),"#)
    };
    let entries: String = names.iter().map(entry).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("shader_files.rs"), format!("&[{entries}]"))
}

fn entries_of(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}
