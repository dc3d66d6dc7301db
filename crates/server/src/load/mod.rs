//! The load tool: many clients at once, against a server on this machine, for a set time.

mod client;
mod report;

use std::cell::RefCell;
use std::net::{SocketAddr, ToSocketAddrs};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::Uri;
use clap::{Parser, value_parser};
use futures_util::StreamExt;
use tokio::task::{LocalSet, spawn_local};
use tokio::time::{Instant, sleep};

use crate::net::raise_file_limit;
use client::{Client, Role};
pub use report::Report;
use report::Tally;

/// How many clients connect at a time.
const CONNECTING_AT_ONCE: usize = 256;
/// How long all the clients together may take to connect.
const CONNECTING_TIME: Duration = Duration::from_secs(60);

/// Connects many clients to a throng-server on this machine, and measures what they get.
///
/// In the colony game each one watches 4x4 chunks, and pans every 5 seconds. Players also drop food every 3.
/// In lockstep they only take the turns.
#[derive(Parser, Debug)]
#[command(name = "throng-load", version)]
pub struct LoadOptions {
    /// The server, such as ws://127.0.0.1:8090; it must be on loopback
    #[arg(value_name = "ws://HOST:PORT")]
    server: Uri,

    /// How many clients connect
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..=100_000))]
    clients: u32,

    /// How many of them ask for a nest; the rest only watch
    #[arg(long, value_name = "N", default_value_t = 1000)]
    players: u32,

    /// How many of them, evenly spread, keep a mirror and check it; a mirror costs this tool more than a client costs
    /// the server
    #[arg(long, value_name = "N", default_value_t = 250)]
    mirrors: u32,

    /// How long to measure
    #[arg(long, value_name = "S", default_value_t = 10, value_parser = value_parser!(u64).range(1..=3600))]
    seconds: u64,

    /// How long to run after all have connected, before measuring
    #[arg(long, value_name = "S", default_value_t = 2, value_parser = value_parser!(u64).range(0..=3600))]
    warm_up: u64,

    /// Print the figures as JSON
    #[arg(long)]
    pub json: bool,
}

/// Runs the load, and returns what was measured.
pub fn run(options: &LoadOptions) -> Result<Report> {
    let addresses = loopback_addresses(&options.server)?;
    if let Some(warning) = raise_file_limit(options.clients) {
        eprintln!("note: {warning}");
    }
    // One thread, which leaves the others to the server.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    LocalSet::new().block_on(&runtime, measure(options, &addresses))
}

fn loopback_addresses(server: &Uri) -> Result<Vec<SocketAddr>> {
    let form = || format!("`{server}` is no server's address; write it like ws://127.0.0.1:8090");
    let is_bare = server.scheme_str() == Some("ws") && server.path() == "/";
    let authority = server.authority().filter(|authority| is_bare && authority.port().is_some()).with_context(form)?;
    // A name is not even looked up, unless it is `localhost`.
    let is_loopback = authority.host() == "localhost"
        || authority.as_str().parse::<SocketAddr>().is_ok_and(|address| address.ip().is_loopback());
    ensure!(
        is_loopback,
        "{} is not on loopback, and this tool loads only a server on its own machine",
        authority.host()
    );
    let addresses = authority.as_str().to_socket_addrs().with_context(form)?;
    Ok(addresses.filter(|address| address.ip().is_loopback()).collect())
}

async fn measure(options: &LoadOptions, addresses: &[SocketAddr]) -> Result<Report> {
    let tally = Rc::new(RefCell::new(Tally::default()));
    let connect = |index: u32| {
        let clients_per_mirror = options.clients.div_ceil(options.mirrors.max(1));
        let has_mirror = options.mirrors > 0 && index.is_multiple_of(clients_per_mirror);
        Client::connect(addresses, Role { index, wants_nest: index < options.players, has_mirror }, tally.clone())
    };
    let start = |client: Client| _ = spawn_local(client.run());
    // If the first cannot connect, neither can the rest.
    start(connect(0).await.with_context(|| format!("cannot connect to {}", options.server))?);
    let others = futures_util::stream::iter(1..options.clients).map(connect).buffer_unordered(CONNECTING_AT_ONCE);
    let start_others = others.for_each(|outcome| {
        match outcome {
            Ok(client) => start(client),
            Err(error) => tally.borrow_mut().note_failure(&error),
        }
        std::future::ready(())
    });
    if tokio::time::timeout(CONNECTING_TIME, start_others).await.is_err() {
        eprintln!("note: not all of the clients had connected after {} seconds", CONNECTING_TIME.as_secs());
    }

    sleep(Duration::from_secs(options.warm_up)).await;
    tally.borrow_mut().start_measuring();
    let start = Instant::now();
    sleep(Duration::from_secs(options.seconds)).await;
    let tally = tally.borrow();
    for (cause, clients) in &tally.failures {
        eprintln!("note: {clients} of the clients failed: {cause}");
    }
    Ok(tally.report(start.elapsed()))
}
