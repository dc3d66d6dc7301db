//! The colony game: each player has a nest of ants, and each client is sent the chunks in its view.
//!
//! Once a tick, the [`Encoder`] turns every watched chunk into a delta, in one [`Frame`] that all connections share.
//! For each client, the fan-out then has its [`Subscription`] copy its own chunks out of that.

mod buckets;
mod encoder;
mod fan_out;
mod frame;
mod game;
mod moves;
mod overview;
mod players;
mod session;
mod sites;
mod subscription;
mod viewer;
mod watchers;

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use throng::{Value, World};
use throng_protocol::ColonyFacts;
use tokio::sync::{broadcast, mpsc};

pub use encoder::Encoder;
pub use frame::Frame;
use game::{ColonyGame, Request};
pub(crate) use session::Hub;
pub use subscription::Subscription;
pub use watchers::Watchers;

use crate::metrics::Metrics;
use crate::options::{Action, Options};
use crate::scene::SharedScene;
use crate::store::{Player, PlayerKey};

/// The seconds of ticks that wait for a fan-out which is busy. If it misses any, its clients get snapshots again.
const QUEUED_SECONDS: usize = 2;

/// Returns what clients are told of the colony of ants called `name`.
pub fn facts_of(world: &World, name: &str, max_view_chunks: u32, allows_food: bool) -> Result<ColonyFacts> {
    let Value::List(cells) = world.get(&format!("ants.{name}.cells"))? else { bail!("`cells` is no list") };
    let side = |axis: usize| cells.get(axis).and_then(Value::as_f64).context("`cells` is not two numbers");
    let number = |key: &str| -> Result<u32> {
        let value = world.get(&format!("ants.{name}.{key}"))?;
        // `nests` is a count, or a list of points.
        let number = if let Value::List(items) = &value { Some(items.len() as f64) } else { value.as_f64() };
        Ok(number.with_context(|| format!("`{key}` is {value}, and not a number"))? as u32)
    };
    Ok(ColonyFacts {
        cells: [side(0)? as u32, side(1)? as u32],
        tick_rate: world.tick_rate(),
        nests: number("capacity")?,
        ants_per_nest: number("count")?.div_ceil(number("nests")?),
        max_view_chunks,
        allows_food,
    })
}

/// Refuses a world whose cells have no room for all the nests of its pool.
pub(crate) fn check_room(world: &World) -> Result<()> {
    for name in world.ant_names() {
        let facts = facts_of(world, &name, 0, false)?;
        sites::Sites::new(facts.cells, facts.nests)?;
    }
    Ok(())
}

/// Returns the game for the world's thread, and the hub for the connections.
pub(crate) fn start(
    scene: &mut SharedScene,
    options: &Options,
    players: Vec<(PlayerKey, Player)>,
    requests: mpsc::Sender<Request>,
    metrics: Arc<Metrics>,
) -> Result<(ColonyGame, Hub)> {
    let name = scene.world.ant_names().pop().context("the scene has no ants")?;
    let facts = facts_of(&scene.world, &name, options.max_view_chunks, scene.actions.contains(&Action::Food))?;
    let watchers = Arc::new(Watchers::new(facts.chunk_grid()));
    let news = broadcast::Sender::new(QUEUED_SECONDS * facts.tick_rate as usize);
    let hub = Hub {
        facts: facts.clone(),
        watchers: watchers.clone(),
        fan_out: fan_out::FanOut::start(&news, &metrics),
        requests,
    };
    let encoder = Encoder::new(&name, &facts, watchers);
    let players = players::Players::new(name.clone(), &facts, options, players, scene.world.tick())?;
    Ok((ColonyGame::new(name, facts, players, encoder, news, metrics), hub))
}
