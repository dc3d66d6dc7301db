//! The figures in `docs/performance.md`, each beside a plain float baseline from the same run.
//!
//! `cargo bench -- [--device NAME]... [--agents N,N] [--settle TICKS] [TABLE]...`
//!
//! By default it runs every table at a million agents, on the CPU device and the best adapter.

#[cfg(feature = "colonies")]
mod colonies;
mod flock;
mod land;
#[cfg(feature = "colonies")]
mod plain_ants;
mod plain_cpu;
mod plain_gpu;
mod timing;

use std::error::Error;

use throng::Device;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Options {
    agents: Vec<u32>,
    /// The tick at which flocks count as formed.
    settle: u64,
}

type Table = fn(&Device, &Options) -> Outcome;
const TABLES: &[(&str, Table)] = &[
    ("flock", flock::ticks),
    ("crowd", flock::crowds),
    ("draw", flock::frames),
    ("sand", land::sand),
    ("routes", land::routes),
    #[cfg(feature = "colonies")]
    ("mites", colonies::mites),
    #[cfg(feature = "colonies")]
    ("ants", colonies::ants),
    #[cfg(feature = "colonies")]
    ("depots", colonies::depots),
];

fn main() -> Outcome {
    let (mut options, mut devices, mut tables) =
        (Options { agents: vec![1_000_000], settle: 300 }, Vec::new(), Vec::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
        match argument.as_str() {
            "--bench" => {}
            "--device" => devices.push(Device::named(&value()?)?),
            "--agents" => options.agents = value()?.split(',').map(str::parse).collect::<Result<_, _>>()?,
            "--settle" => options.settle = value()?.parse()?,
            name => {
                tables.push(*TABLES.iter().find(|table| table.0 == name).ok_or(format!("unknown argument {name}"))?)
            }
        }
    }
    if devices.is_empty() {
        devices.push(Device::cpu());
        devices.extend(Device::named("gpu").inspect_err(|error| eprintln!("no WGSL figures: {error}")));
    }
    for device in &devices {
        let kind = match (device.wgpu(), device.is_hardware()) {
            (None, _) => format!("{} threads", rayon::current_num_threads()),
            (_, true) => "hardware".into(),
            (_, false) => "a software driver: these are no GPU's times".into(),
        };
        println!("\n{} ({kind})", device.name());
        let chosen = if tables.is_empty() { TABLES } else { &tables };
        chosen.iter().try_for_each(|(_, table)| table(device, &options))?;
    }
    Ok(())
}
