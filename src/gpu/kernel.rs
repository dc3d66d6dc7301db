//! A compiled pass, and the buffers that it is bound to.

use super::batch::SLOT;
use super::device::Gpu;
use super::shader::Shader;
use super::texture::FORMAT;
use super::trusted;
use crate::error::{Error, Result};

/// What our own names start with in a module that holds a user's WGSL. Binding by name passes over it.
pub(crate) const HIDDEN: &str = "throng_";

/// A pipeline. Its storage bindings are read from the WGSL and bound by name.
#[derive(Clone)]
pub(crate) struct Kernel {
    name: &'static str,
    device: wgpu::Device,
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    bindings: Vec<(String, u32)>,
}

/// A kernel with its buffers, ready to dispatch.
#[derive(Clone)]
pub(crate) struct Bound {
    pub(super) name: &'static str,
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) buffers: wgpu::BindGroup,
}

fn entry(binding: u32, ty: wgpu::BufferBindingType) -> wgpu::BindGroupLayoutEntry {
    let has_dynamic_offset = ty == wgpu::BufferBindingType::Uniform;
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
}

/// Group 0 of every kernel: `launch` and `params`, each a slot of one buffer.
pub(super) fn uniform_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let entries = [0, 1].map(|binding| entry(binding, wgpu::BufferBindingType::Uniform));
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("uniforms"), entries: &entries })
}

/// The globals that `main` can reach. Only those are bound, so the passes of a system can share one list of buffers.
pub(crate) fn used_variables(
    module: &naga::Module,
) -> Result<Vec<&naga::GlobalVariable>, Box<naga::WithSpan<naga::valid::ValidationError>>> {
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::empty(), Default::default());
    let info = validator.validate(module)?;
    let main = module.entry_points.iter().position(|entry| entry.name == "main").map(|at| info.get_entry_point(at));
    let used = module.global_variables.iter().filter(|(handle, _)| main.is_some_and(|main| !main[*handle].is_empty()));
    Ok(used.map(|(_, variable)| variable).collect())
}

impl Gpu {
    /// The pipeline for `shader` with the flags in `on` set. Each is compiled once for a device.
    pub(crate) fn kernel(&self, shader: &Shader, on: &[&str]) -> Result<Kernel> {
        let source = shader.source(on);
        #[cfg(test)]
        let source = self.fault.get().map_or(source.clone(), |(right, wrong)| source.replace(right, wrong));
        self.compile(shader.name, source, trusted::compile)
    }

    /// The pipeline for a module that holds a user's WGSL. It keeps all of wgpu's checks.
    pub(crate) fn foreign_kernel(&self, name: &'static str, source: String) -> Result<Kernel> {
        self.compile(name, source, |device, label, source| {
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(label),
                source: wgpu::ShaderSource::Wgsl(source.into()),
            })
        })
    }

    fn compile(
        &self,
        name: &'static str,
        source: String,
        module_of: fn(&wgpu::Device, &str, &str) -> wgpu::ShaderModule,
    ) -> Result<Kernel> {
        if let Some(kernel) = self.kernels().get(&source) {
            return Ok(kernel.clone());
        }
        let module =
            naga::front::wgsl::parse_str(&source).map_err(|error| Error::Device(error.emit_to_string(&source)))?;
        let (mut bindings, mut entries) = (Vec::new(), Vec::new());
        for variable in used_variables(&module).map_err(|error| Error::Device(error.emit_to_string(&source)))? {
            let Some(at) = variable.binding.as_ref().filter(|at| at.group == 1) else { continue };
            let writes = variable.space.access().contains(naga::StorageAccess::STORE);
            let storage = entry(at.binding, wgpu::BufferBindingType::Storage { read_only: !writes });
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
            entries.push(wgpu::BindGroupLayoutEntry { ty, ..storage });
            bindings.push((variable.name.as_deref().unwrap_or_default().trim_start_matches(HIDDEN).into(), at.binding));
        }
        let kernel = self.guard(|| {
            let (device, label) = (&self.device, Some(name));
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label,
                    bind_group_layouts: &[Some(&self.uniform_layout), Some(&layout)],
                    immediate_size: 0,
                })),
                module: &module_of(device, name, &source),
                entry_point: Some("main"),
                // Shaders write workgroup memory before they read it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            });
            Ok(Kernel { name, device: device.clone(), pipeline, layout, bindings })
        })?;
        self.kernels().insert(source, kernel.clone());
        Ok(kernel)
    }

    /// A bind group for other people's shaders, with `buffers` read-only at bindings 0, 1 and so on.
    pub(crate) fn read_only_group(&self, buffers: &[&wgpu::Buffer]) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
        let storage = wgpu::BufferBindingType::Storage { read_only: true };
        let entries: Vec<_> = (0..buffers.len() as u32).map(|binding| entry(binding, storage)).collect();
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

    /// Group 0 over a buffer of uniform slots.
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

    /// The same, with textures too.
    pub(crate) fn bind_with(
        &self,
        buffers: &[(&str, &wgpu::Buffer)],
        textures: &[(&str, &wgpu::TextureView)],
    ) -> Bound {
        let buffers = buffers.iter().map(|(name, buffer)| (name, buffer.as_entire_binding()));
        let named: Vec<_> = buffers
            .chain(textures.iter().map(|(name, view)| (name, wgpu::BindingResource::TextureView(view))))
            .collect();
        let entries: Vec<_> = (self.bindings.iter())
            .filter_map(|(variable, binding)| {
                let (_, resource) = named.iter().find(|(name, _)| *name == variable)?;
                Some(wgpu::BindGroupEntry { binding: *binding, resource: resource.clone() })
            })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor { label: Some(self.name), layout: &self.layout, entries: &entries };
        Bound { name: self.name, pipeline: self.pipeline.clone(), buffers: self.device.create_bind_group(&descriptor) }
    }
}
