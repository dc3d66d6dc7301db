//! Structs and constants that WGSL takes from Rust, so that each is declared once.

use glam::IVec2;

use super::uniform::Layout;

/// A list of constants and structs that Rust declares for WGSL. A folder has one list for all of its passes, and a pass
/// may add its own.
pub(crate) struct Shared {
    /// Other lists that this one includes.
    pub uses: &'static [&'static Shared],
    pub constants: &'static [Constant],
    /// The layout of each struct. A type that is no struct has `None`, and is passed over.
    pub structs: &'static [Option<&'static Layout>],
}

/// One constant of a [`Shared`].
pub(crate) struct Constant {
    /// The constant's Rust path, followed by its alias if it has one. The last word is its name in WGSL.
    pub path: &'static str,
    /// Writes the value as WGSL.
    pub value: fn() -> String,
}

/// A type whose values can be constants in WGSL.
pub(crate) trait Literal {
    fn wgsl(self) -> String;
}

impl Literal for u32 {
    fn wgsl(self) -> String {
        format!("{self}u")
    }
}

impl Literal for u8 {
    fn wgsl(self) -> String {
        format!("{self}u")
    }
}

impl Literal for usize {
    fn wgsl(self) -> String {
        format!("{self}u")
    }
}

impl Literal for i32 {
    fn wgsl(self) -> String {
        format!("{self}i")
    }
}

/// The value is a `Double` of `shaders/shared/double.wgsl`: the two words of its bits.
impl Literal for f64 {
    fn wgsl(self) -> String {
        let bits = self.to_bits();
        format!("vec2u({}u, {}u)", bits as u32, bits >> 32)
    }
}

impl Literal for IVec2 {
    fn wgsl(self) -> String {
        format!("vec2i({}, {})", self.x, self.y)
    }
}

impl Constant {
    fn wgsl(&self) -> String {
        let name = self.path.rsplit([':', ' ', '\n']).next().unwrap_or(self.path);
        format!("const {name} = {};\n", (self.value)())
    }
}

impl Shared {
    /// Returns this list and those that it uses, however indirectly. One may come more than once.
    fn lists(&self) -> Vec<&Self> {
        self.uses.iter().flat_map(|used| used.lists()).chain([self]).collect()
    }

    /// Returns the structs of this list and of those that it uses.
    pub(super) fn structs(&self) -> impl Iterator<Item = &'static Layout> {
        self.lists().into_iter().flat_map(|list| list.structs).flatten().copied()
    }

    /// Writes the constants of this list and of those that it uses, each once.
    pub(crate) fn constants_wgsl(&self) -> String {
        let mut lines: Vec<String> =
            self.lists().into_iter().flat_map(|list| list.constants).map(Constant::wgsl).collect();
        lines.sort();
        lines.dedup();
        lines.concat()
    }
}

/// Makes a [`Shared`]: `shared!(uses: [land::SHARED], constants: [A, b::B, C as D], structs: [E])`. Each part is
/// optional.
macro_rules! shared {
    ($(uses: [$($used:path),* $(,)?] $(,)?)?
     $(constants: [$($constant:path $(as $alias:ident)?),* $(,)?] $(,)?)?
     $(structs: [$($struct:ty),* $(,)?] $(,)?)?) => {
        $crate::gpu::Shared {
            uses: &[$($(&$used),*)?],
            constants: &[$($($crate::gpu::Constant {
                path: stringify!($constant $($alias)?),
                value: || $crate::gpu::Literal::wgsl($constant),
            }),*)?],
            structs: &[$($(<$struct as $crate::gpu::Field>::LAYOUT),*)?],
        }
    };
}
pub(crate) use shared;
