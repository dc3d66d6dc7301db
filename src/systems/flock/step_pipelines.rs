//! The pipelines that step a flock on a GPU.
//!
//! The first has just the parts that the scene starts with. If a change of weights calls for others, a general one is
//! compiled then, or beforehand by a warm-up.

use std::collections::HashMap;

use super::SHARED;
use super::forces::ForceGrid;
use super::gpu::{Arrays, SPLIT, TERRAIN, WIDE};
use super::params::SteerParams;
use crate::error::Result;
use crate::gpu::{Bound, Flag, Gpu, Shader, Variant, flags, shader, uniform};

uniform! {
    struct StepParams {
        steering: SteerParams,
        forces: ForceGrid,
        /// The first slot of the page that this dispatch steps.
        page_first: u32,
        /// The first slot in the second page of neighbour records.
        near_split: u32,
        /// Where the table of forces starts, after the accumulators.
        first_force_row: u32,
        /// Whether any pass has written the accumulators on this tick.
        has_pre_step: u32,
    }
}

flags! {
    /// Agents have a blind angle.
    CONE,
    /// Agents keep apart from their neighbours.
    SEPARATION,
    /// Agents seek, flee or arrive at a target.
    GOAL,
    /// Agents wander.
    WANDER,
    /// Agents follow the flow field.
    FLOW,
    /// Agents have gravity, wind or momentum, or the edges are open.
    FLIGHT,
    /// The neighbour loop uses 24-bit products.
    SHORT_PRODUCTS,
}

/// The step of a flock that does not look at its neighbours.
pub(super) const COAST: Shader = shader!("steer", StepParams, ["flock/coast", "flock/plain"],
    flags: [TERRAIN, GOAL, WANDER, FLOW, FLIGHT], uses: [SHARED]);
/// The step of a flock that looks at its neighbours.
pub(super) const STEP: Shader = shader!("steer", StepParams, ["flock/step", "flock/plain"],
    flags: [WIDE, SPLIT, TERRAIN, CONE, SEPARATION, GOAL, WANDER, FLOW, FLIGHT, SHORT_PRODUCTS], uses: [SHARED]);
pub(super) const DIRECTED_COAST: Shader = Shader { files: &["flock/coast", "flock/directed"], ..COAST };
pub(super) const DIRECTED_STEP: Shader = Shader { files: &["flock/step", "flock/directed"], ..STEP };

/// A part of the step that is compiled in only if a flock needs it.
struct OptionalPart {
    flag: Flag,
    is_needed: fn(&SteerParams) -> bool,
}

const OPTIONAL_PARTS: &[OptionalPart] = &[
    OptionalPart { flag: CONE, is_needed: SteerParams::has_blind_angle },
    OptionalPart { flag: SEPARATION, is_needed: |steering| steering.separation != 0 },
    OptionalPart { flag: GOAL, is_needed: SteerParams::has_goal },
    OptionalPart { flag: WANDER, is_needed: |steering| steering.wander != 0 },
    OptionalPart { flag: FLOW, is_needed: |steering| steering.flow != 0 },
    OptionalPart { flag: FLIGHT, is_needed: SteerParams::has_flight },
];

/// The parts of the step that a pipeline is compiled with.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Features {
    /// Whether the pipeline looks at neighbours.
    social: bool,
    /// Whether the pipeline has each of [`OPTIONAL_PARTS`].
    parts: [bool; OPTIONAL_PARTS.len()],
}

impl Features {
    fn needed_for(steering: &SteerParams) -> Self {
        let parts = std::array::from_fn(|index| (OPTIONAL_PARTS[index].is_needed)(steering));
        Self { social: steering.is_social(), parts }
    }

    /// Returns the features of a pipeline that has every optional part.
    fn general(social: bool) -> Self {
        Self { social, parts: [true; _] }
    }

    /// Returns whether a pipeline with these features can stand in for one with the `needed` ones.
    fn covers(&self, needed: &Self) -> bool {
        self.social == needed.social && self.parts.iter().zip(needed.parts).all(|(&has, needs)| has || !needs)
    }

    fn flags(&self) -> Vec<Flag> {
        OPTIONAL_PARTS.iter().zip(self.parts).filter(|(_, has)| *has).map(|(part, _)| part.flag).collect()
    }
}

/// A cache of the pipelines that step one flock.
pub(super) struct StepPipelines {
    directed: bool,
    /// The features that the first tick needed.
    first: Features,
    /// The pipelines compiled so far, each with a binding for every page.
    compiled: HashMap<(Features, Variant), Vec<Bound>>,
}

impl StepPipelines {
    /// Returns an empty cache. `steering` is that of the first tick.
    pub(super) fn new(steering: &SteerParams, directed: bool) -> Self {
        Self { directed, first: Features::needed_for(steering), compiled: HashMap::new() }
    }

    /// Returns a pipeline that can run `steering`, bound to each page. It is compiled if this is its first use.
    pub(super) fn get(
        &mut self,
        gpu: &Gpu,
        arrays: &Arrays,
        steering: &SteerParams,
        variant: Variant,
    ) -> Result<&[Bound]> {
        let needed = Features::needed_for(steering);
        let features = if self.first.covers(&needed) { self.first } else { Features::general(needed.social) };
        self.compile(gpu, arrays, features, variant)
    }

    /// Compiles the first pipeline and both general ones.
    pub(super) fn warm_up(&mut self, gpu: &Gpu, arrays: &Arrays, variant: Variant) -> Result<()> {
        for features in [self.first, Features::general(true), Features::general(false)] {
            self.compile(gpu, arrays, features, variant)?;
        }
        Ok(())
    }

    fn compile(&mut self, gpu: &Gpu, arrays: &Arrays, features: Features, variant: Variant) -> Result<&[Bound]> {
        let key = (features, variant);
        if !self.compiled.contains_key(&key) {
            let shader = match (self.directed, features.social) {
                (false, false) => &COAST,
                (false, true) => &STEP,
                (true, false) => &DIRECTED_COAST,
                (true, true) => &DIRECTED_STEP,
            };
            let mut flags = features.flags();
            if variant == Variant::Alternative {
                flags.push(SHORT_PRODUCTS);
            }
            self.compiled.insert(key, arrays.bind(gpu, shader, &flags, None)?);
        }
        Ok(&self.compiled[&key])
    }
}
