//! `throng run`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde_json::{Map, Value, json};
use throng::{ItemStats, Stats, Take, World};

use super::dump::Dump;
use super::failure::{Outcome, say};
use super::scene::{OpenedScene, SceneArgs};
use crate::export::try_outputs;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    scene: SceneArgs,
    /// How many ticks to run, from time 0, after any preroll [default: the take's]
    #[arg(long, value_name = "N", required_unless_present = "take")]
    ticks: Option<u64>,
    /// Play these recorded commands
    #[arg(long, value_name = "FILE")]
    take: Option<PathBuf>,

    /// Print one JSON object: tick, digest, device, ms_per_tick and stats
    #[arg(long)]
    json: bool,
    /// Write the state into this folder as CSV
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
}

impl Run {
    pub fn run(self) -> Outcome {
        let opened = self.scene.open(self.take.as_deref())?;
        let mut world = opened.build_world(self.scene.open_device(&opened.scene)?)?;
        let dump = self.prepare_dump(&opened, &world)?;
        let end = self.ticks.or(opened.take.as_ref().map(Take::ticks)).unwrap_or(0);
        let ms_per_tick = time_run(&mut world, end)?;
        // A take's commands are applied as the world leaves their tick, which leaves out those of the last one.
        if let Some(take) = &opened.take {
            for (_, command) in take.commands().iter().filter(|(tick, _)| *tick == end) {
                world.apply(command.clone())?;
            }
        }

        let tick = world.tick();
        let stats = world.stats()?;
        let digest = world.digest()?;
        let device = world.device().name();
        if let Some(dump) = &dump {
            dump.write(&mut world)?;
        }
        if self.json {
            say(json!({
                "tick": tick,
                "digest": digest.to_string(),
                "device": device,
                "ms_per_tick": ms_per_tick,
                "stats": stats_json(&stats),
            }))
        } else {
            let agents = stats.agents;
            say(format!("tick {tick} on {device}: {agents} agents, {ms_per_tick:.3} ms a tick, digest {digest}"))
        }
    }

    /// Lists the files of `--dump`, and checks before any work that they can be written and are no inputs.
    fn prepare_dump(&self, opened: &OpenedScene, world: &World) -> Outcome<Option<Dump>> {
        let Some(folder) = &self.dump else { return Ok(None) };
        let dump = Dump::new(world, folder)?;
        let mut inputs = opened.scene.files();
        inputs.extend(self.take.clone());
        inputs.push(self.scene.scene.clone());
        try_outputs(&dump.paths(), &inputs)?;
        Ok(Some(dump))
    }
}

/// Runs the world up to the tick `end`. Returns the mean milliseconds of a tick, without the preroll.
fn time_run(world: &mut World, end: u64) -> Outcome<f64> {
    // Runs any preroll.
    world.step(0)?;
    world.wait()?;
    let ticks = end.saturating_sub(world.tick());
    let start = Instant::now();
    world.step(ticks)?;
    world.wait()?;
    Ok(if ticks == 0 { 0.0 } else { start.elapsed().as_secs_f64() * 1e3 / ticks as f64 })
}

fn stats_json(stats: &Stats) -> Value {
    let pass_ms: Map<_, _> = stats.pass_ms.iter().map(|&(pass, ms)| (pass.to_string(), ms.into())).collect();
    let mut figures: Value = stats.figures().into_iter().collect();
    figures["pass_ms"] = pass_ms.into();
    let items: Map<_, _> = stats.colonies.items.iter().map(|(name, item)| (name.clone(), item_json(item))).collect();
    figures["items"] = items.into();
    figures
}

fn item_json(item: &ItemStats) -> Value {
    let ItemStats { stored, moving, made, used, scrapped, .. } = item;
    json!({ "stored": stored, "moving": moving, "made": made, "used": used, "scrapped": scrapped })
}
