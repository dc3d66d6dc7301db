//! Whether OpenH264 has its x86 assembly. Its build leaves that out, in silence, where `nasm` is missing.
#![expect(unsafe_code)]

// SAFETY: this is the declaration in OpenH264's `cpu.h`. The function only writes a count through the pointer.
unsafe extern "C" {
    /// The instruction sets that the library has code for and the CPU can run; 0 in a build without assembly.
    safe fn WelsCPUFeatureDetect(logical_processors: &mut i32) -> u32;
}

/// Returns whether this is an x86 build whose OpenH264 has no assembly.
pub(in super::super) fn lacks_assembly() -> bool {
    cfg!(any(target_arch = "x86", target_arch = "x86_64")) && WelsCPUFeatureDetect(&mut 0) == 0
}
