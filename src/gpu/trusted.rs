//! Compiling the crate's own shaders without wgpu's loop counters.
#![expect(unsafe_code)]

/// Compiles one of this crate's shaders. wgpu would add a 64-bit counter to every loop in case it never ends, which
/// costs several instructions for each neighbour. Bounds checks stay on.
pub(super) fn compile(device: &wgpu::Device, label: &str, source: &str) -> wgpu::ShaderModule {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Wgsl(source.into()) };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the source is built from `shaders/` alone, where every loop advances a counter toward a fixed end.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}
