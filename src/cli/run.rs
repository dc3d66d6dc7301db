//! `throng run`

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use serde_json::{Map, json};
use throng::{ItemStats, Take, try_outputs};

use super::dump::Dump;
use super::failure::{Outcome, say};
use super::scene::SceneArgs;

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
        let mut world = opened.world(self.scene.device(&opened.scene)?)?;
        let dump = self.dump.as_ref().map(|folder| Dump::of(&world, folder)).transpose()?;
        if let Some(dump) = &dump {
            let mut inputs = opened.scene.files();
            inputs.extend(self.take.iter().chain([&self.scene.scene]).cloned());
            try_outputs(&dump.paths(), &inputs)?;
        }
        world.step(0)?;
        world.wait()?;
        let end = self.ticks.or(opened.take.as_ref().map(Take::ticks)).unwrap_or(0);
        let (start, ticks) = (Instant::now(), end.saturating_sub(world.tick()));
        world.step(ticks)?;
        world.wait()?;
        let ms_per_tick = if ticks == 0 { 0.0 } else { start.elapsed().as_secs_f64() * 1e3 / ticks as f64 };
        // What was done while the window stood at the last tick.
        for (_, command) in opened.take.iter().flat_map(Take::commands).filter(|(tick, _)| *tick == end) {
            world.apply(command.clone())?;
        }

        let (tick, stats, digest, device) = (world.tick(), world.stats()?, world.digest()?, world.device().name());
        dump.iter().try_for_each(|dump| dump.write(&mut world))?;
        if !self.json {
            return say(format!(
                "tick {tick} on {device}: {} agents, {ms_per_tick:.3} ms a tick, digest {digest}",
                stats.agents
            ));
        }
        let mut figures = json!({
            "agents": stats.agents,
            "neighbour_checks": stats.neighbour_checks,
            "crowded_agents": stats.crowded_agents,
            "moving_grains": stats.moving_grains,
            "live_routes": stats.live_routes,
            "peak_routes": stats.peak_routes,
            "memory_bytes": stats.memory,
            "pass_ms": stats.pass_ms.iter().map(|&(pass, ms)| (pass.to_string(), ms.into())).collect::<Map<_, _>>(),
        });
        stats.colonies.figures().into_iter().for_each(|(name, figure)| figures[name] = figure.into());
        let item = |&ItemStats { stored, moving, made, used, scrapped, .. }| {
            json!({
                "stored": stored, "moving": moving, "made": made, "used": used, "scrapped": scrapped,
            })
        };
        figures["items"] =
            stats.colonies.items.iter().map(|(name, stats)| (name.clone(), item(stats))).collect::<Map<_, _>>().into();
        say(
            json!({ "tick": tick, "digest": digest.to_string(), "device": device, "ms_per_tick": ms_per_tick, "stats": figures }),
        )
    }
}
