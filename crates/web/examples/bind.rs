//! Writes the JavaScript that binds a build of the engine: `bind WASM FOLDER NAME`. `scripts/web` runs it.
//!
//! The `wasm-bindgen` command would do the same, but is not in the lock file and takes much longer to build.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, wasm, folder, name] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bind WASM FOLDER NAME".into());
    };
    let mut generator = Bindgen::new();
    generator.input_path(wasm).out_name(name).web(true)?;
    generator.omit_default_module_path(true).remove_name_section(true);
    Ok(generator.generate(folder)?)
}
