//! The passes that run a user's rule on a GPU.

use super::params::EffectParams;
use super::rule::{RuleModule, RuleParams};
use super::rule_inputs::RuleInput;
use crate::error::Result;
use crate::gpu::{Batch, Bound, Gpu, Shader, Stream, Work, shader, uniform};
use crate::land::{LandBindings, ScentBindings};
use crate::scene::Resolved;

/// Roughly the most instructions that a rule takes to colour one agent.
const PAINT_COST: u64 = 5000;

uniform! {
    struct ScentCopy {
        columns: u32,
    }
}

pub(super) const COPY_SCENT: Shader = shader!("rule", ScentCopy, ["effects/copy_scent"]);

/// The passes of one flock's rule.
pub(super) struct RulePasses {
    attributes: wgpu::Buffer,
    /// The attributes as the tick began, which neighbours read.
    before: wgpu::Buffer,
    /// For each scent that the rule reads, the pass that copies it to a texture, and its size.
    scent_copies: Vec<(Bound, glam::UVec2)>,
    /// Each input that comes from a mask's picture, with its texture and the id of the image that this holds.
    pictures: Vec<(RuleInput, wgpu::TextureView, Option<u64>)>,
    steer: Bound,
    paint: Bound,
}

impl RulePasses {
    /// Compiles the rule. `buffers` are the flock's and its query grid's, and `attributes` is among them.
    pub(super) fn new(
        gpu: &Gpu,
        module: &RuleModule,
        buffers: &[(&str, &wgpu::Buffer)],
        attributes: &wgpu::Buffer,
        land: &LandBindings,
        scents: &[ScentBindings],
    ) -> Result<Self> {
        let mut inputs = Vec::new();
        let mut scent_copies = Vec::new();
        let mut pictures = Vec::new();
        for (slot, &input) in module.inputs.iter().enumerate() {
            let (size, words) = input.texels(module.scene);
            let texture = match words {
                Some(words) => gpu.texture_of("rule's input", size, words),
                None => gpu.texture("rule's input", size),
            };
            if let RuleInput::Scent(scent) = input {
                let kernel = gpu.kernel(&COPY_SCENT, &[])?;
                scent_copies
                    .push((kernel.bind_with(&[("amounts", &scents[scent].amounts)], &[("copy", &texture)]), size));
            }
            if words.is_some() {
                pictures.push((input, texture.clone(), input.image_id(module.scene)));
            }
            inputs.push((RuleInput::texture_name(slot), texture));
        }
        let mut textures: Vec<_> = inputs.iter().map(|(name, texture)| (name.as_str(), texture)).collect();
        textures.push(("terrain", &land.cells));

        let before = gpu.storage("attributes before", attributes.size());
        let buffers = [buffers, &[("before", &before)]].concat();
        let pass = |paints: bool| -> Result<Bound> {
            Ok(gpu.foreign_kernel("rule", &module.source(paints))?.bind_with(&buffers, &textures))
        };
        Ok(Self {
            steer: pass(false)?,
            paint: pass(true)?,
            attributes: attributes.clone(),
            before,
            scent_copies,
            pictures,
        })
    }

    /// Fills again the textures whose masks have another picture now.
    pub(super) fn update_pictures(&mut self, stream: &mut Stream, scene: &Resolved) -> Result<()> {
        for (input, texture, held) in &mut self.pictures {
            let image = input.image_id(scene);
            if std::mem::replace(held, image) != image
                && let (_, Some(words)) = input.texels(scene)
            {
                stream.write_texture(texture, words)?;
            }
        }
        Ok(())
    }

    /// Adds the rule's steering to the accumulators.
    pub(super) fn steer(&self, batch: &mut Batch, effect_params: &EffectParams, work: Work) {
        let Some((_, params)) = &effect_params.rule else { return };
        self.copy_scents(batch);
        batch.copy(&self.attributes, 0, &self.before, self.attributes.size());
        batch.dispatch(&self.steer, params, work);
    }

    /// Brings the textures of the scents up to date.
    pub(super) fn copy_scents(&self, batch: &mut Batch) {
        for (pass, size) in &self.scent_copies {
            batch.dispatch(pass, &ScentCopy { columns: size.x }, Work::light(size.element_product()));
        }
    }

    /// Gives each of so many ids its colour, and perhaps its size and angle.
    pub(super) fn paint(&self, batch: &mut Batch, params: &RuleParams, capacity: u32) {
        batch.dispatch(&self.paint, params, Work::costing(capacity, PAINT_COST));
    }
}
