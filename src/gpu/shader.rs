//! The WGSL of one pass, put together from its files and from what Rust declares for it.
//!
//! A file names what it needs with lines such as `// import land/cells`. Each file is included once. The files of
//! [`PRELUDE`] need no import.

use super::batch::{GROUP_SIZE, Launch};
use super::shared::{Shared, shared};
use super::uniform::{Field, Layout};
use crate::math::ONE;

/// The name and text of each file under `shaders/`. A name is a path with no extension, such as `land/cells`.
pub(crate) const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/shader_files.rs"));

/// The files that every pass has.
const PRELUDE: [&str; 5] = ["gpu/launch", "shared/fixed", "shared/vector", "shared/angle", "shared/random"];
/// The constants that the [`PRELUDE`] takes from Rust.
const PRELUDE_SHARED: Shared = shared!(constants: [GROUP_SIZE, ONE]);

/// A compute pass. Its entry point is `main`, its uniform is `params`, and its buffers are in group 1.
pub(crate) struct Shader {
    /// The pass's label in timings and in wgpu's errors.
    pub name: &'static str,
    /// The struct of the uniform `params`, or `None` if the pass has none.
    pub params: Option<&'static Layout>,
    /// The file with `main`, and then any files that define functions which it calls but does not import.
    pub files: &'static [&'static str],
    /// The flags that the pass can be specialised on.
    pub flags: &'static [Flag],
    /// The constants and structs that the pass takes from Rust.
    pub shared: Shared,
}

/// A boolean constant that a pipeline is specialised on. It is declared with [`flags`], so the compiler refuses a
/// misspelt one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Flag(pub &'static str);

/// The whole WGSL of a pass, with the file that each line came from.
pub(crate) struct Module {
    pub text: String,
    /// The files in `text`, in order.
    files: Vec<IncludedFile>,
}

/// One file of a [`Module`].
struct IncludedFile {
    name: &'static str,
    /// The byte of the module's text at which the file starts.
    start: usize,
}

/// Returns the text of a file under `shaders/`.
pub(crate) fn text_of(name: &str) -> &'static str {
    match FILES.iter().find(|(known, _)| *known == name) {
        Some((_, text)) => text,
        None => panic!("there is no shaders/{name}.wgsl"),
    }
}

impl Module {
    /// Appends a file and all that it imports, unless the module has it already.
    fn include(&mut self, name: &'static str) {
        if self.files.iter().any(|file| file.name == name) {
            return;
        }
        let text = text_of(name);
        self.files.push(IncludedFile { name, start: self.text.len() });
        self.text += text;
        for import in text.lines().filter_map(|line| line.strip_prefix("// import ")) {
            self.include(import);
        }
    }

    /// Returns the file and line of a byte of the text, such as `shaders/land/cells.wgsl:12`.
    pub(crate) fn place_of(&self, offset: usize) -> String {
        match self.files.iter().rfind(|file| file.start <= offset) {
            Some(IncludedFile { name, start }) => {
                let line = 1 + self.text[*start..offset].matches('\n').count();
                format!("shaders/{name}.wgsl:{line}")
            }
            None => "the declarations that Rust writes".into(),
        }
    }
}

impl Shader {
    /// Returns the whole module. Those of its flags that are in `on` are true, and the others false.
    pub(crate) fn module(&self, on: &[Flag]) -> Module {
        self.module_of(self.files, on)
    }

    /// Returns the module with `files` in place of the shader's own.
    pub(crate) fn module_of(&self, files: &[&'static str], on: &[Flag]) -> Module {
        let mut text: String = self.structs().into_iter().map(Layout::wgsl).collect();
        let uniforms = [("launch", Launch::LAYOUT), ("params", self.params)];
        for (binding, (variable, layout)) in uniforms.iter().enumerate() {
            if let Some(layout) = layout {
                text += &format!("@group(0) @binding({binding}) var<uniform> {variable}: {};\n", layout.name);
            }
        }
        for flag in self.flags {
            text += &format!("const {} = {};\n", flag.0, on.contains(flag));
        }
        text += &PRELUDE_SHARED.constants_wgsl();
        text += &self.shared.constants_wgsl();

        let mut module = Module { text, files: Vec::new() };
        for name in PRELUDE.iter().chain(files) {
            module.include(name);
        }
        module
    }

    /// Returns every struct that Rust declares for the pass, each once.
    pub(crate) fn structs(&self) -> Vec<&'static Layout> {
        let uniforms = [Launch::LAYOUT, self.params].into_iter().flatten();
        Layout::with_nested(uniforms.chain(self.shared.structs()))
    }
}

/// Declares a [`Shader`]: `shader!("label", Params, ["folder/file"], flags: [A, B], ...)`. The flags are optional, and
/// so is the rest, which is what [`shared`] takes.
macro_rules! shader {
    ($name:literal, $params:ty, [$($file:literal),*], flags: [$($flag:expr),*] $(, $($shared:tt)*)?) => {
        $crate::gpu::Shader {
            name: $name,
            params: <$params as $crate::gpu::Field>::LAYOUT,
            files: &[$($file),*],
            flags: &[$($flag),*],
            shared: $crate::gpu::shared!($($($shared)*)?),
        }
    };
    ($name:literal, $params:ty, [$($file:literal),*] $(, $($shared:tt)*)?) => {
        $crate::gpu::shader!($name, $params, [$($file),*], flags: [] $(, $($shared)*)?)
    };
}
pub(crate) use shader;

/// Declares [`Flag`]s, each under its name in WGSL.
macro_rules! flags {
    ($($(#[$doc:meta])* $visibility:vis $name:ident,)*) => {
        $($(#[$doc])* $visibility const $name: $crate::gpu::Flag = $crate::gpu::Flag(stringify!($name));)*
    };
}
pub(crate) use flags;
