//! The WGSL of one pass, put together from its files.

use std::fmt::Write;

use super::batch::Launch;
use super::uniform::{Field, Layout};

/// What every pass starts with.
const PRELUDE: [&str; 5] = [
    include_str!("../../shaders/gpu/launch.wgsl"),
    include_str!("../../shaders/shared/fixed.wgsl"),
    include_str!("../../shaders/shared/vector.wgsl"),
    include_str!("../../shaders/shared/angle.wgsl"),
    include_str!("../../shaders/shared/random.wgsl"),
];

/// A pass. Its entry point is `main`, its uniform is `params`, and its buffers are in group 1.
pub(crate) struct Shader {
    pub name: &'static str,
    pub params: Option<&'static Layout>,
    /// The structs in its buffers that Rust declares.
    pub structs: &'static [Option<&'static Layout>],
    pub files: &'static [&'static str],
    /// Boolean constants that a pipeline is specialised on.
    pub flags: &'static [&'static str],
    /// Numbers that Rust and WGSL must agree on.
    pub constants: &'static [(&'static str, u32)],
}

impl Shader {
    /// The whole module, with the flags in `on` true and the others false.
    pub(crate) fn source(&self, on: &[&str]) -> String {
        let mut source = PRELUDE.concat();
        for (binding, (variable, layout)) in [("launch", Launch::LAYOUT), ("params", self.params)].iter().enumerate() {
            let Some(layout) = layout else { continue };
            source.extend(layout.all().into_iter().map(Layout::wgsl));
            _ = writeln!(source, "@group(0) @binding({binding}) var<uniform> {variable}: {};", layout.name);
        }
        source.extend(self.structs.iter().flatten().map(|layout| layout.wgsl()));
        source.extend(self.flags.iter().map(|flag| format!("const {flag} = {};\n", on.contains(flag))));
        source.extend(self.constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n")));
        source + &self.files.concat()
    }
}

/// `shader!("name", Params, ["folder/file", ...], flags: [A, B], constants: [C, D], structs: [E])`; the last three
/// are optional.
macro_rules! shader {
    ($name:literal, $params:ty, [$($file:literal),*] $(, flags: [$($flag:ident),*])?
        $(, constants: [$($constant:ident),*])? $(, structs: [$($struct:ty),*])?) => {
        $crate::gpu::Shader {
            name: $name,
            params: <$params as $crate::gpu::Field>::LAYOUT,
            structs: &[$($(<$struct as $crate::gpu::Field>::LAYOUT),*)?],
            files: &[$(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $file, ".wgsl"))),*],
            flags: &[$($(stringify!($flag)),*)?],
            constants: &[$($((stringify!($constant), $constant as u32)),*)?],
        }
    };
}
pub(crate) use shader;
