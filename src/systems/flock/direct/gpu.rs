//! Directing on a GPU. Each pass runs over the bodies in whatever order they are stored, and finds the rest by id.

use super::super::gpu::GpuFlock;
use super::super::traits::{Member, Nudge, Traits};
use super::aftermath::Aftermath;
use super::lookout::{CATCHING, Reason, Watch};
use super::nudges::{Reaction, Sniff};
use super::orders::Direction;
use super::rule::{RuleParams, source_of};
use crate::error::Result;
use crate::gpu::{Batch, Bound, Gpu, Scan, Shader, Stream, Work, shader, uniform};
use crate::hash::Grid;
use crate::hash::crowd::{EXACT_LIMIT, LARGEST_SAMPLE, SAMPLE_BITS, counters};
use crate::land::{LandBindings, ScentBindings};
use crate::math::Key;
use crate::scene::{Resolved, ResolvedFlock};

/// Newborn agents uploaded at a time.
const LITTER: usize = 1 << 16;

uniform! {
    struct Survey {
        grid: Grid,
        sample_key: Key,
    }
}

uniform! {
    /// The ranks among the free ids that an upload is for.
    struct Births {
        first: u32,
        count: u32,
    }
}

#[cfg(test)]
pub(crate) const SHADERS: [&Shader; 7] = [&SURVEY, &REACT, &SNIFF, &AFTERMATH, &VACANCIES, &BIRTHS, &super::rule::RULE];

const SURVEY: Shader = shader!("lookout", Survey, ["hash/grid", "hash/crowd", "flock/body", "flock/traits", "direct/survey"],
    flags: [PLACES, PANIC, IDS], constants: [SAMPLE_BITS, CATCHING]);
const REACT: Shader = shader!("relate", Reaction,
    ["hash/grid", "hash/crowd", "flock/body", "flock/traits", "flock/mix", "direct/agents", "direct/look", "direct/react"],
    constants: [SAMPLE_BITS, LARGEST_SAMPLE]);
const SNIFF: Shader = shader!(
    "sniff",
    Sniff,
    ["land/overlay", "flock/body", "flock/traits", "flock/mix", "flock/space", "direct/agents", "direct/sniff"]
);
const AFTERMATH: Shader = shader!(
    "settle",
    Aftermath,
    ["land/overlay", "flock/body", "flock/traits", "flock/mix", "flock/space", "direct/agents", "direct/aftermath"]
);
const VACANCIES: Shader = shader!("births", Births, ["flock/body", "direct/vacancies"]);
const BIRTHS: Shader = shader!("births", Births, ["flock/body", "flock/traits", "direct/agents", "direct/births"]);

pub(crate) struct GpuLookout {
    watch: Watch,
    scan: Scan,
    records: wgpu::Buffer,
    /// To count the agents into cells, and then to place them.
    passes: [Bound; 2],
}

impl GpuLookout {
    pub(crate) fn new(gpu: &Gpu, watch: Watch, flocks: &[GpuFlock]) -> Result<Self> {
        let scan = Scan::new(gpu, counters(&watch.grid, watch.capacity))?;
        let [records, ranks] = [16, 4].map(|bytes| gpu.storage("lookout", bytes * u64::from(watch.capacity)));
        let own = [("records", &records), ("ranks", &ranks), ("counts", &scan.counts), ("starts", &scan.starts)];
        let buffers = [&flocks[watch.watched].whole()[..], &own].concat();
        let kind = match watch.reason {
            Reason::Panic => "PANIC",
            Reason::Rule => "IDS",
            _ => "",
        };
        let passes =
            [gpu.kernel(&SURVEY, &[kind])?.bind(&buffers), gpu.kernel(&SURVEY, &[kind, "PLACES"])?.bind(&buffers)];
        Ok(Self { watch, scan, records, passes })
    }

    pub(crate) fn survey(&self, batch: &mut Batch, sample_key: Key) {
        let (params, work) = (Survey { grid: self.watch.grid, sample_key }, Work::light(self.watch.capacity));
        batch.dispatch(&self.passes[0], &params, work);
        self.scan.record(batch);
        batch.dispatch(&self.passes[1], &params, work);
    }

    fn buffers(&self) -> [(&str, &wgpu::Buffer); 3] {
        [("records", &self.records), ("counts", &self.scan.counts), ("starts", &self.scan.starts)]
    }
}

struct Nursery {
    scan: Scan,
    newborn: wgpu::Buffer,
    vacancies: Bound,
    births: Bound,
}

struct RulePasses {
    /// The traits as the tick began, which neighbours read.
    before: wgpu::Buffer,
    steer: Bound,
    paint: Bound,
}

pub(crate) struct GpuDirector {
    capacity: u32,
    traits: wgpu::Buffer,
    nudges: wgpu::Buffer,
    /// By the index of the lookout.
    react: Vec<Option<Bound>>,
    sniff: Bound,
    aftermath: Bound,
    nursery: Option<Nursery>,
    rule: Option<RulePasses>,
}

impl GpuDirector {
    /// Besides the traits, nudges and homes.
    pub(crate) fn bytes(flock: &ResolvedFlock) -> u64 {
        u64::from(flock.settings.room()) * if flock.rule.is_some() { 8 + size_of::<Traits>() as u64 } else { 8 }
    }

    pub(crate) fn new(
        gpu: &Gpu,
        (scene, index): (&Resolved, usize),
        flock: &GpuFlock,
        lookouts: &[GpuLookout],
        land: &LandBindings,
        scents: &[ScentBindings],
    ) -> Result<Self> {
        let (ResolvedFlock { name, settings, rule, .. }, whole) = (&scene.flocks[index], flock.whole());
        let bind = |shader: &Shader, more: &[(&str, &wgpu::Buffer)]| -> Result<Bound> {
            Ok(gpu.kernel(shader, &[])?.bind(&[&whole[..], more].concat()))
        };
        let (capacity, no_scent) = (settings.room(), ScentBindings::new(gpu, 0));
        let scent = |name: &str| {
            scene.scents.iter().position(|scent| scent.name == name).map_or(&no_scent, |index| &scents[index])
        };
        let own = |lookout: &&GpuLookout| lookout.watch.watcher == index;
        let react = |lookout| Some(lookout).filter(own).map(|lookout| bind(&REACT, &lookout.buffers())).transpose();
        let nursery = || -> Result<Nursery> {
            let scan = Scan::new(gpu, capacity + 1)?;
            let newborn = gpu.storage("newborn", (LITTER.min(capacity as usize).max(1) * size_of::<Member>()) as u64);
            let buffers = [("counts", &scan.counts), ("starts", &scan.starts), ("newborn", &newborn)];
            Ok(Nursery { vacancies: bind(&VACANCIES, &buffers)?, births: bind(&BIRTHS, &buffers)?, scan, newborn })
        };
        let rule_passes = |(rule, lookout): (_, &GpuLookout)| -> Result<RulePasses> {
            let before = gpu.storage("traits before", flock.traits.size());
            let buffers = [&whole[..], &lookout.buffers(), &[("before", &before)]].concat();
            let pass = |paints: bool| -> Result<Bound> {
                let kernel = gpu.foreign_kernel("rule", source_of(rule, &settings.params, paints))?;
                Ok(kernel.bind_with(&buffers, &[("terrain", &land.cells)]))
            };
            Ok(RulePasses { steer: pass(false)?, paint: pass(true)?, before })
        };
        let rule_lookout = lookouts.iter().filter(own).find(|lookout| lookout.watch.reason == Reason::Rule);
        Ok(Self {
            capacity,
            traits: flock.traits.clone(),
            nudges: flock.nudges.clone(),
            react: lookouts.iter().map(react).collect::<Result<_>>()?,
            sniff: bind(&SNIFF, &[("amounts", &scent(&settings.smells).amounts)])?,
            aftermath: bind(&AFTERMATH, &[("fresh", &scent(&settings.lays).fresh)])?,
            nursery: scene.emitters.iter().any(|emitter| emitter.settings.flock == *name).then(nursery).transpose()?,
            rule: rule.as_deref().zip(rule_lookout).map(rule_passes).transpose()?,
        })
    }

    pub(crate) fn nudge(&self, batch: &mut Batch, direction: &Direction) {
        let looking = Work::costing(self.capacity, 100 * u64::from(EXACT_LIMIT));
        batch.clear_start(&self.nudges, u64::from(self.capacity) * size_of::<Nudge>() as u64);
        for (lookout, reaction) in &direction.reactions {
            self.react[*lookout].iter().for_each(|pass| batch.dispatch(pass, reaction, looking));
        }
        direction.sniff.iter().for_each(|sniff| batch.dispatch(&self.sniff, sniff, Work::light(self.capacity)));
        if let Some((passes, (_, params))) = self.rule.as_ref().zip(direction.rule.as_ref()) {
            batch.copy(&self.traits, 0, &passes.before, self.traits.size());
            batch.dispatch(&passes.steer, params, looking);
        }
    }

    pub(crate) fn finish(&self, stream: &mut Stream, direction: &Direction) -> Result<()> {
        let work = Work::light(self.capacity);
        stream.batch.dispatch(&self.aftermath, &direction.aftermath, work);
        if let Some(nursery) = self.nursery.as_ref().filter(|_| !direction.newborn.is_empty()) {
            stream.batch.dispatch(&nursery.vacancies, &Births::default(), work);
            nursery.scan.record(&mut stream.batch);
            for (litter, first) in direction.newborn.chunks(LITTER).zip((0..).step_by(LITTER)) {
                stream.write(&nursery.newborn, 0, litter)?;
                stream.batch.dispatch(&nursery.births, &Births { first, count: litter.len() as u32 }, work);
            }
        }
        direction.rule.iter().for_each(|(_, params)| self.paint(&mut stream.batch, &params.a_tick_later()));
        Ok(())
    }

    /// Brings the traits up to date after ticks that skipped them.
    pub(crate) fn catch_up(&self, batch: &mut Batch, aftermath: &Aftermath) {
        batch.dispatch(&self.aftermath, aftermath, Work::light(self.capacity));
    }

    /// Has the flock's rule, if there is one, colour every agent.
    pub(crate) fn paint(&self, batch: &mut Batch, params: &RuleParams) {
        self.rule.iter().for_each(|passes| batch.dispatch(&passes.paint, params, Work::costing(self.capacity, 5000)));
    }
}
