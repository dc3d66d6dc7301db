//! Choosing between two variants of a kernel by timing them on the device. They give the same bits.

use std::time::Duration;

use web_time::Instant;

use super::stream::Stream;
use crate::error::Result;

/// The fewest items worth tuning for. A smaller dispatch is too short to time, or to gain from either variant.
const MIN_ITEMS: u32 = 100_000;
/// The use of a kernel that is its first *trial*, or timed run. A shorter life does not earn back the time to compile
/// the second pipeline.
const FIRST_TRIAL: u64 = 8;
/// Uses in one round of trials. The variants take turns, and the best time of each counts.
const TRIALS: u64 = 6;
/// Uses from one round to the next. Which variant is faster can change as a flock clumps.
const PERIOD: u64 = 600;

/// Which variants of its kernels a GPU runs. They all give the same bits, at speeds that differ from GPU to GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernels {
    /// Times both variants now and then while a large flock runs, and uses the faster.
    #[default]
    Tuned,
    /// 32-bit products in the neighbour loop, and marks that go straight to the canvas.
    Plain,
    /// 24-bit products in the neighbour loop, and marks that are merged in workgroup memory first.
    Alternative,
}

/// One of a kernel's two variants. [`Kernels`] says how they differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variant {
    Plain,
    Alternative,
}

/// An auto-tuner for one kernel, which times its variants now and then and keeps the faster.
pub(crate) struct Tuner {
    /// The variant that runs outside trials.
    chosen: Variant,
    /// Whether there are any trials. If not, `chosen` never changes.
    is_tuning: bool,
    /// How often the kernel has run.
    uses: u64,
    /// The best time of each variant in this round.
    best: [Duration; 2],
}

impl Tuner {
    /// Makes a tuner for dispatches over `items`. If those are enough to tune for, `likely` runs until the first
    /// trials.
    pub(crate) fn new(kernels: Kernels, items: u32, likely: Variant) -> Self {
        let is_tuning = kernels == Kernels::Tuned && items >= MIN_ITEMS;
        let chosen = match kernels {
            Kernels::Tuned if is_tuning => likely,
            Kernels::Tuned | Kernels::Plain => Variant::Plain,
            Kernels::Alternative => Variant::Alternative,
        };
        Self { chosen, is_tuning, uses: 0, best: [Duration::MAX; 2] }
    }

    /// Returns the variant that runs outside trials.
    pub(crate) fn chosen(&self) -> Variant {
        self.chosen
    }

    /// Has `record` add one variant's dispatches to the stream. On a trial, it waits before and after them.
    pub(crate) async fn run(
        &mut self,
        stream: &mut Stream,
        record: impl FnOnce(&mut Stream, Variant) -> Result<()>,
    ) -> Result<()> {
        let Some(variant) = self.next_trial() else { return record(stream, self.chosen) };
        stream.finish().await?;
        let start = Instant::now();
        record(stream, variant)?;
        stream.finish().await?;
        self.record_trial(variant, start.elapsed());
        Ok(())
    }

    /// Counts a use of the kernel. If that is a trial, returns the variant to time.
    fn next_trial(&mut self) -> Option<Variant> {
        self.uses += 1;
        let trial = self.uses.checked_sub(FIRST_TRIAL)? % PERIOD;
        if !self.is_tuning || trial >= TRIALS {
            return None;
        }
        Some(if trial.is_multiple_of(2) { Variant::Plain } else { Variant::Alternative })
    }

    /// Records the time of a trial. After a round's last, it chooses the faster variant.
    fn record_trial(&mut self, variant: Variant, time: Duration) {
        self.best[variant as usize] = self.best[variant as usize].min(time);
        let is_last_of_round = (self.uses - FIRST_TRIAL) % PERIOD == TRIALS - 1;
        if is_last_of_round {
            let [plain, alternative] = std::mem::replace(&mut self.best, [Duration::MAX; 2]);
            self.chosen = if alternative < plain { Variant::Alternative } else { Variant::Plain };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_the_faster_variant_and_overlooks_the_time_to_compile() {
        let mut tuner = Tuner::new(Kernels::Tuned, MIN_ITEMS, Variant::Plain);
        let mut chosen = Vec::new();
        let mut trials = 0;
        for index in 0..2 * PERIOD {
            if let Some(variant) = tuner.next_trial() {
                let faster = if index < PERIOD { Variant::Alternative } else { Variant::Plain };
                let compiling = if trials == 1 { 900 } else { 0 };
                tuner.record_trial(variant, Duration::from_millis(compiling + if variant == faster { 2 } else { 3 }));
                trials += 1;
            }
            chosen.push(tuner.chosen());
        }
        chosen.dedup();
        assert_eq!(chosen, [Variant::Plain, Variant::Alternative, Variant::Plain]);
        assert_eq!(trials, 2 * TRIALS);
    }

    #[test]
    fn small_dispatches_and_fixed_kernels_have_no_trials() {
        for (kernels, items) in [(Kernels::Tuned, 5), (Kernels::Plain, u32::MAX), (Kernels::Alternative, u32::MAX)] {
            let mut tuner = Tuner::new(kernels, items, Variant::Alternative);
            assert!((0..2 * PERIOD).all(|_| tuner.next_trial().is_none()));
        }
    }
}
