//! Starting the server's threads, and stopping them in order.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_blocking};

use crate::export::export;
use crate::history::resume;
use crate::limits::QUEUED_REQUESTS;
use crate::metrics::Metrics;
use crate::net::{self, Sessions, Site};
use crate::options::{Mode, Options};
use crate::scene::SharedScene;
use crate::simulation::{Game, Simulation};
use crate::store::{Database, write_batches};
use crate::{colony, lockstep};

/// The turns that may wait for the disk before the world does.
const QUEUED_BATCHES: usize = 256;

/// Does what the flags ask: serves a world until a signal stops it, or exports its history.
pub fn run(options: &Options) -> Result<()> {
    if let Some(path) = &options.export {
        let note = export(&options.data, path, options.scene.as_deref())?;
        _ = write!(std::io::stdout(), "{note}");
        return Ok(());
    }
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(serve(options));
    runtime.shutdown_background();
    outcome
}

async fn serve(options: &Options) -> Result<()> {
    // Whatever can be refused comes before the database is made.
    let listener = net::listen(options.listen)?;
    let mut scene = SharedScene::open(options.scene.as_deref().context("no scene was given")?, options)?;
    let database = Database::open(&options.data, options.history)?;
    resume(&mut scene.world, scene.mode, &database)?;

    let metrics = Arc::new(Metrics::new());
    metrics.tick.set(scene.world.tick() as i64);
    let is_stopping = Arc::new(AtomicBool::new(false));
    let (store, batches) = std::sync::mpsc::sync_channel(QUEUED_BATCHES);
    let device = scene.world.device().name();
    let simulation = |world: throng::World| Simulation {
        ticks_per_checkpoint: u64::from(options.checkpoint_every) * u64::from(world.tick_rate()),
        world,
        store,
        metrics: metrics.clone(),
        is_stopping: is_stopping.clone(),
    };
    let (sessions, mut world_thread) = match scene.mode {
        Mode::Colony => {
            let (sender, requests) = mpsc::channel(QUEUED_REQUESTS);
            let (game, hub) = colony::start(&mut scene, options, database.players()?, sender, metrics.clone())?;
            (Sessions::Colony(hub), spawn_world(simulation(scene.world), game, requests))
        }
        Mode::Lockstep => {
            let (sender, requests) = mpsc::channel(QUEUED_REQUESTS);
            let (game, hub) = lockstep::start(&scene, sender, metrics.clone());
            (Sessions::Lockstep(hub), spawn_world(simulation(scene.world), game, requests))
        }
    };
    let store_metrics = metrics.clone();
    let store_thread = spawn_blocking(move || write_batches(&database, &batches, &store_metrics));

    let files = scene.files.into_iter().map(|(_, contents)| contents).collect();
    let site = Arc::new(Site::new(options, sessions, files, metrics));
    let stop_signal = stop_signal()?;
    let address = listener.local_addr()?;
    tracing::info!(%address, mode = scene.mode.name(), device, "listening");
    _ = writeln!(std::io::stdout(), "Listening on http://{address}");

    let world_outcome = tokio::select! {
        never = net::accept_connections(listener, site.clone()) => match never {},
        outcome = &mut world_thread => outcome,
        () = stop_signal => {
            tracing::info!("stopping");
            is_stopping.store(true, Ordering::Relaxed);
            world_thread.await
        }
    };
    // The store ends after the world, and each connection after its last reply from the store.
    let store_outcome = store_thread.await;
    site.wait_for_connections().await;
    // If the store has failed, that is why the world stopped.
    store_outcome??;
    world_outcome??;
    tracing::info!("stopped");
    Ok(())
}

fn spawn_world<G: Game>(
    simulation: Simulation,
    game: G,
    requests: mpsc::Receiver<G::Request>,
) -> JoinHandle<Result<()>> {
    spawn_blocking(move || simulation.run(game, requests))
}

/// Starts listening for Ctrl-C and for a request to terminate, and returns a future that ends with either.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Starts listening for Ctrl-C, and returns a future that ends with it.
#[cfg(windows)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
