//! Checks on every shader that need no device.

mod chromium;

use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::gpu::{FILES, Flag, Shader};

fn shaders() -> Vec<&'static Shader> {
    let (scan, hash) = (&crate::gpu::SHADERS, &crate::hash::SHADERS);
    scan.iter()
        .chain([&crate::gpu::COUNT_PASS])
        .chain(hash)
        .chain(crate::systems::flock::SHADERS.iter().copied())
        .chain(crate::systems::flock::EFFECT_SHADERS)
        .chain(crate::systems::flock::STAMP_SHADERS)
        .chain(crate::systems::flock3d::shaders())
        .chain(crate::raster::splat::SHADERS)
        .chain(crate::systems::scent::SHADERS)
        .chain(crate::systems::terrain::SHADERS)
        .chain(crate::routing::SHADERS)
        .chain(crate::view::SHADERS.iter().copied())
        .chain(crate::colony::SHADERS)
        .chain(crate::systems::mites::SHADERS)
        .chain(crate::systems::ants::SHADERS)
        .chain(crate::systems::depots::SHADERS)
        .collect()
}

fn validated(shader: &Shader, flags: &[Flag]) -> (naga::Module, ModuleInfo) {
    let whole = shader.module(flags);
    let source = &whole.text;
    let place = |location: Option<naga::SourceLocation>| whole.place_of(location.map_or(0, |at| at.offset as usize));
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}: {}", place(error.location(source)), error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}: {}", place(error.location(source)), error.emit_to_string(source))))
}

#[test]
fn every_shader_translates_to_spirv_msl_hlsl_and_glsl() {
    for (shader, flags) in shaders().into_iter().flat_map(|shader| [(shader, &[][..]), (shader, shader.flags)]) {
        let (module, info) = validated(shader, flags);
        spv::write_vec(&module, &info, &spv::Options::default(), None).expect(shader.name);
        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        msl::write_string(&module, &info, &options, &Default::default()).expect(shader.name);
        let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), hlsl::PipelineOptions::default());
        hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).expect(shader.name);
        let options = glsl::Options { version: glsl::Version::new_gles(310), ..Default::default() };
        let pipeline = glsl::PipelineOptions {
            shader_stage: naga::ShaderStage::Compute,
            entry_point: "main".into(),
            multiview: None,
        };
        let mut writer =
            glsl::Writer::new(&mut text, &module, &info, &options, &pipeline, Default::default()).expect(shader.name);
        writer.write().expect(shader.name);
    }
}

#[test]
fn struct_layouts_match_rusts() {
    for shader in shaders() {
        let (module, _) = validated(shader, &[]);
        for layout in shader.structs() {
            let (_, found) = module.types.iter().find(|(_, found)| found.name.as_deref() == Some(layout.name)).unwrap();
            let naga::TypeInner::Struct { members, span } = &found.inner else {
                panic!("{} is no struct", layout.name)
            };
            let in_wgsl: Vec<_> =
                members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
            let in_rust: Vec<_> = layout.members.iter().map(|member| (member.name, member.offset)).collect();
            assert_eq!(in_wgsl, in_rust, "{}", layout.name);
            assert!(*span as usize <= crate::gpu::SLOT, "{} outgrew its slot", layout.name);
        }
    }
}

#[test]
fn every_wgsl_file_is_in_a_listed_shader() {
    let all: String = shaders().iter().map(|shader| shader.module(&[]).text).collect();
    for (name, text) in FILES {
        // Those are for the caller's shader, and the spatial hash's own tests compile them.
        let is_for_callers = ["hash/spatial_cell", "hash/spatial_lookup", "hash/spatial_lookup3"].contains(name);
        assert!(is_for_callers || all.contains(text), "{name}");
    }
}

#[test]
fn a_place_in_a_module_is_a_file_and_its_own_line() {
    let module = crate::systems::flock::SHADERS[2].module(&[]);
    let line = 1 + crate::gpu::text_of("flock/body").lines().position(|line| line.starts_with("fn words_of")).unwrap();
    assert_eq!(module.place_of(module.text.find("fn words_of").unwrap()), format!("shaders/flock/body.wgsl:{line}"));
}

#[test]
fn no_shader_needs_more_than_webgpus_eight_storage_buffers() {
    for shader in shaders() {
        let (module, _) = validated(shader, shader.flags);
        let storage = (crate::gpu::used_variables(&module).unwrap().into_iter())
            .filter(|variable| matches!(variable.space, naga::AddressSpace::Storage { .. }));
        assert!(storage.count() <= 8, "{}", shader.name);
    }
}
