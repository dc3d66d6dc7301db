//! The pipelines that step a flock on a GPU.
//!
//! The first has just the parts that the scene starts with. If a change of weights calls for others, a general one is
//! compiled then, or beforehand by a warm-up.

use std::collections::HashMap;

use super::forces::ForceGrid;
use super::gpu::Arrays;
use super::params::SteerParams;
use crate::error::Result;
use crate::gpu::{Bound, Gpu, Shader, Variant, shader, uniform};
use crate::hash::crowd::{HEADROOM, LARGEST_SAMPLE, SAMPLE_BITS};

uniform! {
    struct StepParams {
        steering: SteerParams,
        forces: ForceGrid,
        page_first: u32,
        /// The first slot in the second page of neighbour records.
        near_split: u32,
        /// Where the table of forces starts, after the accumulators.
        first_force_row: u32,
        /// Whether any pass has written the accumulators on this tick.
        has_pre_step: u32,
    }
}

/// The step of a flock that does not look round, and of one that does.
macro_rules! steps {
    ($($kind:literal),*) => {
        [
            shader!("steer", StepParams,
                ["shared/noise", "land/cells", "land/fields", "land/distance", "flock/body", "flock/attributes", $($kind,)*
                 "flock/mix", "flock/steer", "flock/collision", "flock/coast"],
                flags: [TERRAIN, GOAL, WANDER, FLOW]),
            shader!("steer", StepParams,
                ["shared/noise", "land/cells", "land/fields", "land/distance", "hash/grid", "hash/crowd", "flock/body",
                 "flock/attributes", $($kind,)* "flock/mix", "flock/steer", "flock/collision", "flock/neighbours",
                 "flock/see_short", "flock/step"],
                flags: [WIDE, SPLIT, TERRAIN, CONE, SEPARATION, GOAL, WANDER, FLOW, SHORT_PRODUCTS],
                constants: [SAMPLE_BITS, LARGEST_SAMPLE, HEADROOM]),
        ]
    };
}

pub(super) const PLAIN: [Shader; 2] = steps!("flock/plain");
pub(super) const DIRECTED: [Shader; 2] = steps!("flock/directed", "flock/forces");

/// The optional parts of the step, by their flags.
const PARTS: [&str; 5] = ["CONE", "SEPARATION", "GOAL", "WANDER", "FLOW"];

/// What a pipeline can do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Abilities {
    social: bool,
    parts: [bool; PARTS.len()],
}

impl Abilities {
    fn needed_for(steering: &SteerParams) -> Self {
        let parts = [
            steering.has_blind_angle(),
            steering.separation != 0,
            steering.has_goal(),
            steering.wander != 0,
            steering.flow != 0,
        ];
        Self { social: steering.is_social(), parts }
    }

    fn general(social: bool) -> Self {
        Self { social, parts: [true; _] }
    }

    fn covers(&self, needed: &Self) -> bool {
        self.social == needed.social && self.parts.iter().zip(needed.parts).all(|(&has, needs)| has || !needs)
    }
}

pub(super) struct StepPipelines {
    directed: bool,
    first: Abilities,
    /// Each is bound to every page.
    compiled: HashMap<(Abilities, Variant), Vec<Bound>>,
}

impl StepPipelines {
    /// `steering` are those of the first tick.
    pub(super) fn new(steering: &SteerParams, directed: bool) -> Self {
        Self { directed, first: Abilities::needed_for(steering), compiled: HashMap::new() }
    }

    /// A pipeline that can run `steering`, for each page.
    pub(super) fn get(
        &mut self,
        gpu: &Gpu,
        arrays: &Arrays,
        steering: &SteerParams,
        variant: Variant,
    ) -> Result<&[Bound]> {
        let needed = Abilities::needed_for(steering);
        let abilities = if self.first.covers(&needed) { self.first } else { Abilities::general(needed.social) };
        self.compile(gpu, arrays, abilities, variant)
    }

    pub(super) fn warm_up(&mut self, gpu: &Gpu, arrays: &Arrays, variant: Variant) -> Result<()> {
        for abilities in [self.first, Abilities::general(true), Abilities::general(false)] {
            self.compile(gpu, arrays, abilities, variant)?;
        }
        Ok(())
    }

    fn compile(&mut self, gpu: &Gpu, arrays: &Arrays, abilities: Abilities, variant: Variant) -> Result<&[Bound]> {
        let key = (abilities, variant);
        if !self.compiled.contains_key(&key) {
            let shader = &if self.directed { DIRECTED } else { PLAIN }[usize::from(abilities.social)];
            let mut flags: Vec<&str> =
                PARTS.into_iter().zip(abilities.parts).filter(|(_, on)| *on).map(|(flag, _)| flag).collect();
            flags.extend((variant == Variant::Alternative).then_some("SHORT_PRODUCTS"));
            self.compiled.insert(key, arrays.bind(gpu, shader, &flags, None)?);
        }
        Ok(&self.compiled[&key])
    }
}
