//! A scene that has been parsed, and is gathering its files.

use throng::{Scene, Take};
use wasm_bindgen::prelude::*;

use crate::failure::Outcome;
use crate::value::from_js;

#[wasm_bindgen]
pub struct Draft {
    pub(crate) scene: Scene,
    pub(crate) take: Take,
}

#[wasm_bindgen]
impl Draft {
    /// Parses a scene's file. With a `take`, the draft is of the scene that the take started from.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, bytes: &[u8], take: Option<String>) -> Outcome<Self> {
        let take = take.as_deref().map(Take::parse).transpose()?.unwrap_or_default();
        Ok(Self { scene: take.scene(&Scene::from_bytes(name, bytes)?)?, take })
    }

    pub fn set(&mut self, path: &str, value: &JsValue) -> Outcome {
        Ok(self.scene.set(path, from_js(value)?)?)
    }

    pub fn attach(&mut self, name: &str, contents: Vec<u8>) {
        self.scene = std::mem::take(&mut self.scene).attach(name, contents);
    }

    #[wasm_bindgen(js_name = fileNames)]
    pub fn file_names(&self) -> Vec<String> {
        self.scene.file_names().into_iter().map(String::from).collect()
    }

    #[wasm_bindgen(js_name = needsFullBuild)]
    pub fn needs_full_build(&self) -> bool {
        self.scene.needs_decoders() || self.scene.needs_colonies() || self.scene.is_3d()
    }

    /// Reads the scene's files and checks all of it, as `throng check` does. Returns its warnings.
    pub fn check(&self) -> Outcome<Vec<String>> {
        Ok(self.scene.check()?.warnings)
    }
}

/// Returns the contents of a file that a built-in scene names. The playground's gallery is built from these.
#[cfg(feature = "full")]
#[wasm_bindgen(js_name = builtInFile)]
pub fn built_in_file(scene: &str, name: &str) -> Outcome<Option<Vec<u8>>> {
    let scene = Scene::built_in(scene)?;
    Ok(scene.attachments().find(|(known, _)| *known == name).map(|(_, contents)| contents.into()))
}
