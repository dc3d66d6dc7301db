//! A compiled pass, and the buffers that it is bound to.

use super::batch::SLOT;
use super::device::Gpu;
use super::shader::{Flag, Shader};
use super::texture::FORMAT;
use super::trusted;
use crate::error::{Error, Result};

/// The prefix of the crate's own names in a module that holds a user's WGSL. Binding by name ignores it.
pub(crate) const HIDDEN: &str = "throng_";

/// A compute pipeline. Its bindings are found by reflection on the WGSL, and bound by name.
#[derive(Clone)]
pub(crate) struct Kernel {
    name: &'static str,
    device: wgpu::Device,
    pipeline: wgpu::ComputePipeline,
    /// The layout of bind group 1.
    layout: wgpu::BindGroupLayout,
    bindings: Vec<Binding>,
}

/// A kernel with its buffers, ready to dispatch.
#[derive(Clone)]
pub(crate) struct Bound {
    /// The pass's label in timings.
    pub(super) name: &'static str,
    pub(super) pipeline: wgpu::ComputePipeline,
    /// Bind group 1, with the kernel's buffers and textures.
    pub(super) buffers: wgpu::BindGroup,
}

/// Returns the layout entry of a buffer in a compute shader. A uniform gets a dynamic offset.
fn buffer_entry(binding: u32, ty: wgpu::BufferBindingType) -> wgpu::BindGroupLayoutEntry {
    let has_dynamic_offset = ty == wgpu::BufferBindingType::Uniform;
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
}

/// Creates the layout of every kernel's bind group 0: `launch` and `params`, each a slot of one buffer.
pub(super) fn uniform_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let entries = [0, 1].map(|binding| buffer_entry(binding, wgpu::BufferBindingType::Uniform));
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("uniforms"), entries: &entries })
}

/// Returns the globals that `main` can reach. Only those are bound, so the passes of a system can share one list of
/// buffers.
pub(crate) fn used_variables(
    module: &naga::Module,
) -> Result<Vec<&naga::GlobalVariable>, Box<naga::WithSpan<naga::valid::ValidationError>>> {
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::empty(), Default::default());
    let info = validator.validate(module)?;
    let Some(main_index) = module.entry_points.iter().position(|entry| entry.name == "main") else {
        return Ok(Vec::new());
    };
    let uses = info.get_entry_point(main_index);
    let used = module.global_variables.iter().filter(|(handle, _)| !uses[*handle].is_empty());
    Ok(used.map(|(_, variable)| variable).collect())
}

/// The key of a device's cache of compiled pipelines.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum KernelKey {
    /// One of the crate's own shaders.
    BuiltIn {
        name: &'static str,
        files: &'static [&'static str],
        /// Those of the shader's flags that are on.
        flags: Vec<Flag>,
    },
    /// The whole text of a module that holds a user's WGSL.
    User(String),
}

/// A buffer or texture of bind group 1.
#[derive(Clone)]
struct Binding {
    /// The name of its variable in WGSL, without any [`HIDDEN`] prefix.
    name: String,
    entry: wgpu::BindGroupLayoutEntry,
}

/// Why naga refused a module.
struct SourceError {
    /// The byte of the source that is at fault, or 0 if naga does not say.
    offset: usize,
    message: String,
}

impl SourceError {
    fn new(location: Option<naga::SourceLocation>, message: String) -> Self {
        Self { offset: location.map_or(0, |location| location.offset as usize), message }
    }
}

/// Parses a module, and returns the variables of bind group 1 that `main` uses.
fn reflect_bindings(source: &str) -> Result<Vec<Binding>, SourceError> {
    let module = naga::front::wgsl::parse_str(source)
        .map_err(|error| SourceError::new(error.location(source), error.message().to_string()))?;
    let variables =
        used_variables(&module).map_err(|error| SourceError::new(error.location(source), error.to_string()))?;
    let mut bindings = Vec::new();
    for variable in variables {
        let Some(at) = variable.binding.as_ref().filter(|at| at.group == 1) else { continue };
        let writes = variable.space.access().contains(naga::StorageAccess::STORE);
        let storage = buffer_entry(at.binding, wgpu::BufferBindingType::Storage { read_only: !writes });
        let view_dimension = wgpu::TextureViewDimension::D2;
        let ty = match module.types[variable.ty].inner {
            naga::TypeInner::Image { class: naga::ImageClass::Storage { .. }, .. } => {
                wgpu::BindingType::StorageTexture {
                    access: wgpu::StorageTextureAccess::WriteOnly,
                    format: FORMAT,
                    view_dimension,
                }
            }
            naga::TypeInner::Image { .. } => wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Uint,
                view_dimension,
                multisampled: false,
            },
            _ => storage.ty,
        };
        let name = variable.name.as_deref().unwrap_or_default().trim_start_matches(HIDDEN);
        bindings.push(Binding { name: name.into(), entry: wgpu::BindGroupLayoutEntry { ty, ..storage } });
    }
    Ok(bindings)
}

impl Gpu {
    /// Returns the pipeline for `shader`, with those of its flags set that are in `on`. Each is compiled once for a
    /// device.
    pub(crate) fn kernel(&self, shader: &Shader, on: &[Flag]) -> Result<Kernel> {
        let flags = shader.flags.iter().copied().filter(|flag| on.contains(flag)).collect();
        let key = KernelKey::BuiltIn { name: shader.name, files: shader.files, flags };
        self.cached(key, || {
            let module = shader.module(on);
            let source = &module.text;
            #[cfg(test)]
            let source = &match self.fault.get() {
                Some((right, wrong)) => source.replace(right, wrong),
                None => source.clone(),
            };
            let bindings = reflect_bindings(source)
                .map_err(|error| Error::Device(format!("{}: {}", module.place_of(error.offset), error.message)))?;
            self.compile(shader.name, bindings, || trusted::compile(&self.device, shader.name, source))
        })
    }

    /// Returns the pipeline for a module that holds a user's WGSL. It keeps all of wgpu's checks.
    pub(crate) fn foreign_kernel(&self, name: &'static str, source: &str) -> Result<Kernel> {
        self.cached(KernelKey::User(source.into()), || {
            let bindings = reflect_bindings(source).map_err(|error| Error::Device(error.message))?;
            let source = wgpu::ShaderSource::Wgsl(source.into());
            let descriptor = wgpu::ShaderModuleDescriptor { label: Some(name), source };
            self.compile(name, bindings, || self.device.create_shader_module(descriptor))
        })
    }

    /// Returns the kernel for `key` from the device's cache, calling `compile` if it is not there yet.
    fn cached(&self, key: KernelKey, compile: impl FnOnce() -> Result<Kernel>) -> Result<Kernel> {
        if let Some(kernel) = self.kernels().get(&key) {
            return Ok(kernel.clone());
        }
        let kernel = compile()?;
        self.kernels().insert(key, kernel.clone());
        Ok(kernel)
    }

    fn compile(
        &self,
        name: &'static str,
        bindings: Vec<Binding>,
        create_module: impl FnOnce() -> wgpu::ShaderModule,
    ) -> Result<Kernel> {
        let entries: Vec<_> = bindings.iter().map(|binding| binding.entry).collect();
        self.guard(|| {
            let device = &self.device;
            let label = Some(name);
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
            let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&self.uniform_layout), Some(&layout)],
                immediate_size: 0,
            });
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&pipeline_layout),
                module: &create_module(),
                entry_point: Some("main"),
                // Shaders write workgroup memory before they read it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            });
            Ok(Kernel { name, device: device.clone(), pipeline, layout, bindings })
        })
    }

    /// Creates a bind group for the caller's shaders, and its layout. `buffers` are read-only, at bindings 0, 1 and so
    /// on.
    pub(crate) fn read_only_group(&self, buffers: &[&wgpu::Buffer]) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
        let storage = wgpu::BufferBindingType::Storage { read_only: true };
        let entries: Vec<_> = (0..buffers.len() as u32).map(|binding| buffer_entry(binding, storage)).collect();
        let layout =
            self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let entries: Vec<_> = (buffers.iter().zip(0..))
            .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &layout,
            entries: &entries,
        });
        (layout, group)
    }

    /// Creates bind group 0 over a buffer of uniform slots.
    pub(super) fn bind_uniforms(&self, buffer: &wgpu::Buffer) -> wgpu::BindGroup {
        let slot = wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(SLOT as u64) };
        let entries = [0, 1]
            .map(|binding| wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(slot.clone()) });
        let layout = &self.uniform_layout;
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("uniforms"), layout, entries: &entries })
    }
}

impl Kernel {
    /// Binds whole buffers to the WGSL variables of those names. Names that the kernel lacks are passed over, so one
    /// list can serve several kernels; wgpu reports a variable left unbound.
    pub(crate) fn bind(&self, buffers: &[(&str, &wgpu::Buffer)]) -> Bound {
        self.bind_with(buffers, &[])
    }

    /// Binds buffers and textures by name, as [`bind`](Self::bind) does for buffers alone.
    pub(crate) fn bind_with(
        &self,
        buffers: &[(&str, &wgpu::Buffer)],
        textures: &[(&str, &wgpu::TextureView)],
    ) -> Bound {
        let buffers = buffers.iter().map(|(name, buffer)| (name, buffer.as_entire_binding()));
        let textures = textures.iter().map(|(name, view)| (name, wgpu::BindingResource::TextureView(view)));
        let resources: Vec<_> = buffers.chain(textures).collect();
        let mut entries = Vec::new();
        for binding in &self.bindings {
            if let Some((_, resource)) = resources.iter().find(|(name, _)| **name == binding.name) {
                entries.push(wgpu::BindGroupEntry { binding: binding.entry.binding, resource: resource.clone() });
            }
        }
        let descriptor = wgpu::BindGroupDescriptor { label: Some(self.name), layout: &self.layout, entries: &entries };
        Bound { name: self.name, pipeline: self.pipeline.clone(), buffers: self.device.create_bind_group(&descriptor) }
    }
}
