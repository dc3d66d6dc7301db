//! The masks, fields and scents that a user's rule reads, each through a function that is named after it.
//!
//! A rule's pass has no storage binding to spare, so each is a texture. `shaders/effects/inputs.wgsl` reads them.

use glam::{DAffine2, DVec2, UVec2, UVec4};

use super::params::TickContext;
use crate::error::Source;
use crate::land::{FieldNow, TEXEL_BITS};
use crate::math::Noise;
use crate::scene::{Kind, Rect, Resolved};
use crate::user_rule::calls;

/// The most inputs of one rule.
pub(super) const MAX_INPUTS: usize = 6;
/// The vectors of the rule's uniform that describe one input.
pub(super) const INPUT_ROWS: usize = 4;
/// The binding of the first input's texture.
const FIRST_BINDING: usize = 20;

/// One thing that a rule reads. Each holds the index of its table among those of its kind.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RuleInput {
    MaskStrength(usize),
    MaskColor(usize),
    Field(usize),
    Scent(usize),
}

/// Returns what `rule` reads of the scene.
pub(super) fn inputs_of(scene: &Resolved, rule: &Source) -> Vec<RuleInput> {
    let masks = (0..scene.masks.len()).flat_map(|mask| [RuleInput::MaskStrength(mask), RuleInput::MaskColor(mask)]);
    let fields = (0..scene.fields.len()).map(RuleInput::Field);
    let scents = (0..scene.scents.len()).map(RuleInput::Scent);
    let is_called = |input: &RuleInput| {
        let function = input.function(scene);
        rule.text.contains(&function) && calls(rule, &function)
    };
    masks.chain(fields).chain(scents).filter(is_called).collect()
}

/// Returns the map from points to the texels of a grid of `size` that lies over `area`.
fn to_texels(area: Rect, size: UVec2) -> DAffine2 {
    let per_point = size.as_dvec2() * f64::from(1 << TEXEL_BITS) / area.size;
    DAffine2::from_scale(per_point) * DAffine2::from_translation(-area.origin)
}

impl RuleInput {
    /// Returns the first word of the input's function, and the kind and index of its table.
    fn parts(self) -> (&'static str, Kind, usize) {
        match self {
            Self::MaskStrength(index) => ("mask", Kind::Mask, index),
            Self::MaskColor(index) => ("color", Kind::Mask, index),
            Self::Field(index) => ("field", Kind::Field, index),
            Self::Scent(index) => ("scent", Kind::Scent, index),
        }
    }

    /// Returns the name of the function that the rule calls, such as `mask_logo`.
    fn function(self, scene: &Resolved) -> String {
        let (word, kind, index) = self.parts();
        format!("{word}_{}", scene.names(kind)[index].replace('-', "_"))
    }

    /// Returns the name of the texture of the input in `slot`.
    pub(super) fn texture_name(slot: usize) -> String {
        format!("input_texture_{slot}")
    }

    /// Returns the WGSL of the input's texture and function.
    pub(super) fn wgsl(self, scene: &Resolved, slot: usize) -> String {
        let (word, ..) = self.parts();
        let result = match self {
            Self::MaskStrength(_) | Self::Scent(_) => "f32",
            Self::MaskColor(_) => "vec4f",
            Self::Field(_) => "vec2f",
        };
        let texture = Self::texture_name(slot);
        let binding = FIRST_BINDING + slot;
        let function = self.function(scene);
        format!(
            "@group(1) @binding({binding}) var {texture}: texture_2d<u32>;\n\
             fn user_{function}(point: vec2f) -> {result} {{ return read_{word}_input({texture}, {slot}u, point); }}\n"
        )
    }

    /// Returns the id of the mask's image that the input comes from, if it comes from one.
    pub(super) fn image_id(self, scene: &Resolved) -> Option<u64> {
        let mask = match self {
            Self::MaskStrength(mask) | Self::MaskColor(mask) => &scene.masks[mask],
            Self::Field(field) => scene.mask(&scene.fields[field].settings.mask)?,
            Self::Scent(_) => return None,
        };
        Some(mask.image.id)
    }

    /// Returns the size and the words of the input's texture, unless those change: a scent's, or noise, which has none.
    pub(super) fn texels(self, scene: &Resolved) -> (UVec2, Option<&[u32]>) {
        match self {
            Self::MaskStrength(mask) => {
                let grid = scene.masks[mask].image.grid();
                (grid.size, Some(&grid.weights))
            }
            Self::MaskColor(mask) => {
                let grid = scene.masks[mask].image.grid();
                (grid.size, Some(&grid.colors))
            }
            Self::Field(field) => match &scene.fields[field].map {
                Some(map) => (map.size, Some(&map.directions)),
                None => (UVec2::ONE, None),
            },
            Self::Scent(scent) => (scene.scents[scent].settings.cells, None),
        }
    }

    /// Returns the input's rows of the uniform, which `inputs.wgsl` describes.
    pub(super) fn rows(self, now: &TickContext) -> [UVec4; INPUT_ROWS] {
        let scene = now.scene;
        let (size, _) = self.texels(scene);
        let plain = |from_world: DAffine2| FieldNow { noise: Noise::default(), from_world, turn: DVec2::X };
        let mut along = 0;
        let FieldNow { noise, from_world, turn } = match self {
            Self::MaskStrength(mask) | Self::MaskColor(mask) => {
                let mask = &scene.masks[mask];
                plain(to_texels(mask.image.area(), size) * mask.pose().unwrap_or_default().inverse())
            }
            Self::Scent(_) => plain(to_texels(scene.world.size.xy.into(), size)),
            Self::Field(field) => {
                let field = &scene.fields[field];
                along = field.settings.along as u32;
                let mut field_now = FieldNow::new(scene, field, now.clock);
                if let Some(mask) = scene.mask(&field.settings.mask).filter(|_| field.map.is_some()) {
                    field_now.from_world = to_texels(mask.image.area(), size) * field_now.from_world;
                }
                field_now
            }
        };
        let bits = |numbers: [f64; 4]| UVec4::from(numbers.map(|number| (number as f32).to_bits()));
        let halves = |pair: glam::IVec2| (pair.x | pair.y << 16) as u32;
        [
            bits(from_world.matrix2.to_cols_array()),
            bits([from_world.translation.x, from_world.translation.y, turn.x, turn.y]),
            bytemuck::cast([noise.earlier, noise.later]),
            UVec4::new(halves(noise.cells), halves(noise.density_q15), noise.blend_q15 as u32, along),
        ]
    }
}
