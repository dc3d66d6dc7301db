//! `throng run`

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use serde_json::{Map, json};
use throng::{Error, Grid, Take, World, write_whole};

use super::failure::{Failure, Outcome, say};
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

fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |source| Error::Write { path: path.into(), source }.into()
}

impl Run {
    pub fn run(self) -> Outcome {
        let opened = self.scene.open(self.take.as_deref())?;
        let mut world = opened.world(self.scene.device(&opened.scene)?)?;
        self.dump.iter().try_for_each(|folder| fs::create_dir_all(folder).map_err(cannot_write(folder)))?;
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
        self.dump.iter().try_for_each(|folder| dump(&mut world, folder))?;
        if !self.json {
            return say(format!(
                "tick {tick} on {device}: {} agents, {ms_per_tick:.3} ms a tick, digest {digest}",
                stats.agents
            ));
        }
        let stats = json!({
            "agents": stats.agents,
            "neighbour_checks": stats.neighbour_checks,
            "crowded_agents": stats.crowded_agents,
            "moving_grains": stats.moving_grains,
            "live_routes": stats.live_routes,
            "peak_routes": stats.peak_routes,
            "memory_bytes": stats.memory,
            "pass_ms": stats.pass_ms.iter().map(|&(pass, ms)| (pass.to_string(), ms.into())).collect::<Map<_, _>>(),
        });
        say(
            json!({ "tick": tick, "digest": digest.to_string(), "device": device, "ms_per_tick": ms_per_tick, "stats": stats }),
        )
    }
}

fn dump(world: &mut World, folder: &Path) -> Outcome {
    for name in world.flock_names() {
        let agents = world.agents(&name)?;
        write_whole(folder.join(format!("flock.{name}.csv")), |file| {
            writeln!(file, "id,x,y,vx,vy")?;
            agents.iter().try_for_each(|a| {
                writeln!(file, "{},{},{},{},{}", a.id, a.position.x, a.position.y, a.velocity.x, a.velocity.y)
            })
        })?;
    }
    if world.has_terrain() {
        write_grid(&folder.join("terrain.csv"), &world.terrain()?, |material| (material as u8).into())?;
    }
    for name in world.scent_names() {
        write_grid(&folder.join(format!("scent.{name}.csv")), &world.scent(&name)?, |amount| amount)?;
    }
    for name in world.route_names() {
        write_grid(&folder.join(format!("route.{name}.csv")), &world.route(&name)?, |distance| {
            distance.unwrap_or(-1.0)
        })?;
    }
    Ok(())
}

/// A row to a line, with no header.
fn write_grid<T: Copy>(path: &Path, grid: &Grid<T>, number: impl Fn(T) -> f64) -> Outcome {
    let line = |row: &[T]| row.iter().map(|&cell| number(cell).to_string()).collect::<Vec<_>>().join(",");
    Ok(write_whole(path, |file| {
        grid.cells().chunks(grid.size()[0] as usize).try_for_each(|row| writeln!(file, "{}", line(row)))
    })?)
}
