//! `throng bench`: checks a GPU against the CPU, and times the tables of `docs/performance.md`.

mod check;
#[cfg(feature = "colonies")]
mod colonies;
mod edits;
mod flock;
mod flock3d;
mod forces;
mod frames;
mod land;
mod live_mask;
#[cfg(feature = "colonies")]
mod plain_ants;
mod plain_cpu;
mod plain_cpu3d;
mod plain_gpu;
mod report;
mod setup;
mod timing;
mod workload;

use clap::{Args, ValueEnum};
use throng::Device;

use super::failure::{Failure, Outcome, warn};
use report::{Report, Row};
use setup::Setup;

/// The most agents in a flock on a software adapter, unless more are asked for.
const SOFTWARE_AGENTS: u32 = 100_000;
const DEFAULT_AGENTS: u32 = 1_000_000;
/// A second size of flock, for a hardware GPU that can hold it.
const LARGE_AGENTS: u32 = 16_000_000;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Table {
    /// The built-in scenes against the CPU, in state and pixels
    Check,
    /// A flock's tick, beside a plain float flock
    Flock,
    /// A 3D flock's tick, beside the 2D one and a plain float flock
    #[value(name = "3d")]
    Flock3d,
    /// Flocks in dense heaps
    Crowd,
    /// Flocks with forces
    Forces,
    /// Spawning, removing and finding agents
    Edits,
    /// A flock on a live mask, beside one on a mask that is not fed
    Live,
    /// Trails and frames at 1080p and 4K
    Draw,
    /// Sprites of four pixels, beside dots of that size
    Sprites,
    /// Films to Y4M and MP4
    Export,
    /// Falling sand
    Sand,
    /// Route fields
    Routes,
    /// Mites and tanks
    #[cfg(feature = "colonies")]
    Mites,
    /// Ants
    #[cfg(feature = "colonies")]
    Ants,
    /// Depots
    #[cfg(feature = "colonies")]
    Depots,
}

#[derive(Args)]
pub struct Bench {
    /// What to run [default: all]
    #[arg(value_name = "TABLE")]
    tables: Vec<Table>,

    /// cpu, gpu, or part of an adapter's name [default: the best adapter, or else cpu]
    #[arg(long, value_name = "NAME")]
    device: Option<String>,

    /// Sizes of flock; the first is for every table [default: 1000000, and 16000000 on hardware; 100000 in software]
    #[arg(long, value_name = "N,N", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1000..))]
    agents: Vec<u32>,

    /// The tick at which a flock counts as formed, and is timed again [default: 300; 0 in software]
    #[arg(long, value_name = "TICKS")]
    settle: Option<u64>,

    /// How long each scene is compared [default: 30; 4 in software]
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,

    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

impl Table {
    fn run(self, setup: &mut Setup) -> Outcome {
        match self {
            Self::Check => check::built_in_scenes(setup),
            Self::Flock => flock::ticks(setup),
            Self::Flock3d => flock3d::ticks(setup),
            Self::Crowd => flock::crowds(setup),
            Self::Forces => forces::forces(setup),
            Self::Edits => edits::edits(setup),
            Self::Live => live_mask::live_masks(setup),
            Self::Draw => frames::drawing(setup),
            Self::Sprites => frames::sprites(setup),
            Self::Export => frames::films(setup),
            Self::Sand => land::sand(setup),
            Self::Routes => land::routes(setup),
            #[cfg(feature = "colonies")]
            Self::Mites => colonies::mites(setup),
            #[cfg(feature = "colonies")]
            Self::Ants => colonies::ants(setup),
            #[cfg(feature = "colonies")]
            Self::Depots => colonies::depots(setup),
        }
    }
}

impl Bench {
    fn open_device(&self) -> Outcome<Device> {
        if self.device.is_none() && Device::adapters().is_empty() {
            warn("there is no GPU adapter, so this times the CPU device");
            return Ok(Device::cpu());
        }
        Ok(Device::named(self.device.as_deref().unwrap_or("gpu"))?)
    }

    pub fn run(self) -> Outcome {
        let device = self.open_device()?;
        let is_software = device.wgpu().is_some() && !device.is_hardware();
        let agents = match self.agents {
            agents if !agents.is_empty() => agents,
            _ if is_software => vec![SOFTWARE_AGENTS],
            _ if device.is_hardware() && device.most_agents() >= LARGE_AGENTS => vec![DEFAULT_AGENTS, LARGE_AGENTS],
            _ => vec![DEFAULT_AGENTS],
        };
        let mut setup = Setup {
            report: Report::begin(&device, self.json)?,
            device,
            is_software,
            agents,
            formed_tick: self.settle.unwrap_or(if is_software { 0 } else { 300 }),
            check_ticks: self.ticks.unwrap_or(if is_software { 4 } else { 30 }),
        };
        let tables = if self.tables.is_empty() { Table::value_variants() } else { &self.tables };
        for table in tables {
            setup.report.table = table.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default();
            // One table's failure is worth reporting beside the figures of the others.
            if let Err(failure) = table.run(&mut setup) {
                setup.report.add(Row::failed("the rest of this table", failure))?;
            }
        }
        match setup.report.end()? {
            0 => Ok(()),
            failures => Err(Failure::Failed(format!("{failures} of the report's rows failed"))),
        }
    }
}
