//! Structs that Rust and WGSL share. Each is declared once, in Rust, and its WGSL is written from that.

use std::sync::atomic::AtomicU32;

use bytemuck::Pod;
use glam::{IVec2, IVec3, UVec2, UVec3, UVec4};

use crate::math::{Factor, Key, Noise, Noise3};

/// A type that can be a member of a shared struct.
pub(crate) trait Field {
    /// The type's name in WGSL.
    const WGSL: &'static str;
    /// The type's members, if it is a struct that Rust declares for WGSL.
    const LAYOUT: Option<&'static Layout> = None;
}

/// A struct that a kernel takes as `params`.
pub(crate) trait Uniform: Field + Pod {}

/// The members of a shared struct. Padding is left out: WGSL's rules imply it.
pub(crate) struct Layout {
    pub name: &'static str,
    pub members: &'static [Member],
}

/// One member of a shared struct.
pub(crate) struct Member {
    pub name: &'static str,
    /// The name of the member's type in WGSL.
    pub wgsl: &'static str,
    /// The layout of the member's type, if that is a shared struct too.
    pub layout: Option<&'static Layout>,
    /// The member's offset in Rust, in bytes. A test compares it with naga's.
    #[cfg_attr(not(test), expect(dead_code))]
    pub offset: usize,
}

impl Layout {
    /// Returns `structs` and the structs inside them, innermost first, each once.
    pub(super) fn with_nested(structs: impl Iterator<Item = &'static Self>) -> Vec<&'static Self> {
        let mut all = Vec::new();
        for layout in structs {
            layout.add_to(&mut all);
        }
        all
    }

    /// Appends the structs inside this one to `all`, and then this one, unless they are there already.
    fn add_to(&'static self, all: &mut Vec<&'static Self>) {
        for nested in self.members.iter().filter_map(|member| member.layout) {
            nested.add_to(all);
        }
        if all.iter().all(|known| known.name != self.name) {
            all.push(self);
        }
    }

    /// Writes the struct's declaration.
    pub(crate) fn wgsl(&self) -> String {
        let mut members = String::new();
        let mut after_struct = false;
        for member in self.members {
            // In a uniform, whatever follows a struct must start at a multiple of 16 bytes.
            let align = if after_struct { "@align(16) " } else { "" };
            after_struct = member.layout.is_some();
            members += &format!("{align}{}: {}, ", member.name, member.wgsl);
        }
        format!("struct {} {{ {members}}}\n", self.name)
    }
}

/// Declares a shared struct. Put nested structs first, then vectors, then scalars, and end a struct that others
/// contain with `..pad N` to a multiple of 16 bytes. `member: A as B` is an `A` in Rust and a `B` of the same size in
/// WGSL, such as an atomic, or an array where a vector would be misaligned.
macro_rules! uniform {
    (
        $(#[$doc:meta])*
        struct $name:ident {
            $($(#[$member_doc:meta])* $member:ident: $rust_type:ty $(as $wgsl_type:ty)?,)*
            $(..pad $pad:literal)?
        }
    ) => {
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        pub(crate) struct $name {
            $($(#[$member_doc])* pub $member: $rust_type,)*
            $(pub _pad: [u32; $pad],)?
        }

        $crate::gpu::uniform!(describe $name {
            $($member: $crate::gpu::uniform!(last $rust_type $(, $wgsl_type)?),)*
        });
    };
    // Picks the type that WGSL sees: the one after `as`, if there is one.
    (last $rust_type:ty) => { $rust_type };
    (last $rust_type:ty, $wgsl_type:ty) => { $wgsl_type };
    // Implements `Field` and `Uniform` for a struct that is declared already.
    (describe $name:ident { $($member:ident: $rust_type:ty,)* }) => {
        impl $crate::gpu::Field for $name {
            const WGSL: &'static str = stringify!($name);
            const LAYOUT: Option<&'static $crate::gpu::Layout> = Some(&$crate::gpu::Layout {
                name: stringify!($name),
                members: &[$($crate::gpu::Member {
                    name: stringify!($member),
                    wgsl: <$rust_type as $crate::gpu::Field>::WGSL,
                    layout: <$rust_type as $crate::gpu::Field>::LAYOUT,
                    offset: std::mem::offset_of!($name, $member),
                },)*],
            });
        }

        impl $crate::gpu::Uniform for $name {}
    };
}
pub(crate) use uniform;

/// Implements [`Field`] for types that have no [`Layout`], from their names in WGSL.
macro_rules! fields {
    ($($rust:ty => $wgsl:literal,)*) => {
        $(impl Field for $rust {
            const WGSL: &'static str = $wgsl;
        })*
    };
}

fields! {
    u32 => "u32",
    i32 => "i32",
    AtomicU32 => "atomic<u32>",
    [AtomicU32; 2] => "array<atomic<u32>, 2>",
    [AtomicU32; 3] => "array<atomic<u32>, 3>",
    [i32; 2] => "array<i32, 2>",
    [u32; 2] => "array<u32, 2>",
    [u32; 4] => "array<u32, 4>",
    [u32; 5] => "array<u32, 5>",
    glam::Vec2 => "vec2f",
    IVec2 => "vec2i",
    UVec2 => "vec2u",
    IVec3 => "vec3i",
    UVec3 => "vec3u",
    glam::Vec3 => "vec3f",
    glam::IVec4 => "vec4i",
    UVec4 => "vec4u",
    [glam::IVec4; 3] => "array<vec4i, 3>",
    [glam::IVec4; 4] => "array<vec4i, 4>",
    [glam::IVec4; 32] => "array<vec4i, 32>",
    [UVec4; 2] => "array<vec4u, 2>",
    [UVec4; 8] => "array<vec4u, 8>",
    [UVec4; 24] => "array<vec4u, 24>",
    [UVec4; 32] => "array<vec4u, 32>",
    [glam::Vec4; 8] => "array<vec4f, 8>",
    f32 => "f32",
    // These two need `shared/double`.
    f64 => "Double",
    glam::DVec2 => "Double2",
    Factor => "Factor",
    Key => "Key",
}

uniform!(describe Noise { cells: IVec2, density_q15: IVec2, earlier: Key, later: Key, blend_q15: i32, });
uniform!(describe Noise3 { cells: IVec3, blend_q15: i32, stretch_q15: IVec3, earlier: Key, later: Key, });
