//! The flags of `throng-server`.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Parser, ValueEnum, value_parser};

use crate::net::Origin;

/// Serves a throng scene as a persistent world that many people join from a browser.
#[derive(Parser, Debug)]
#[command(name = "throng-server", version)]
pub struct Options {
    /// A scene file, or the name of a built-in scene
    #[arg(required_unless_present = "export")]
    pub(crate) scene: Option<PathBuf>,

    /// The address and port to listen on; port 0 takes any free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:8090", value_parser = parse_address)]
    pub(crate) listen: SocketAddr,

    /// The folder that keeps the world; it is made if need be
    #[arg(long, value_name = "FOLDER", default_value = "throng-world")]
    pub(crate) data: PathBuf,

    /// How the world is shared [default: colony for a scene with one colony of ants and nothing else, else lockstep]
    #[arg(long)]
    pub(crate) mode: Option<Mode>,

    /// What visitors may do, with commas between [default: all that the scene can use]
    #[arg(long, value_name = "ACTIONS", value_delimiter = ',')]
    pub(crate) allow: Option<Vec<Action>>,

    /// Set a parameter of the scene, such as flock.birds.count=5000; may be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    pub(crate) set: Vec<String>,

    /// auto (a hardware GPU, else the CPU), gpu (software included), cpu, or part of an adapter's name
    #[arg(long, value_name = "NAME", default_value = "auto")]
    pub(crate) device: String,

    /// Let pages from this origin connect, such as https://ants.example.org; may be repeated
    #[arg(long, value_name = "URL")]
    pub(crate) origin: Vec<Origin>,

    /// The most WebSocket connections
    #[arg(long, value_name = "N", default_value_t = 12_000, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub(crate) max_connections: u32,

    /// The most connections, and the most nests, of one address other than loopback
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u32).range(1..))]
    pub(crate) max_per_address: u32,

    /// In the colony game, the most chunks that one client may watch
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = value_parser!(u32).range(16..=1024))]
    pub(crate) max_view_chunks: u32,

    /// In the colony game, how long a nest outlasts its player's last connection
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    pub(crate) grace: u32,

    /// The world's time between checkpoints, which is the most that a restart has to run again
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = value_parser!(u32).range(1..))]
    pub(crate) checkpoint_every: u32,

    /// How many of the latest commands are kept for --export
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    pub(crate) history: u32,

    /// The folder of pages that scripts/serve builds
    #[arg(long, value_name = "FOLDER", default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/site"))]
    pub(crate) site: PathBuf,

    /// Write the history in --data as a take, with its checkpoints beside it, and serve nothing
    #[arg(long, value_name = "FILE")]
    pub(crate) export: Option<PathBuf>,
}

/// How a world is shared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// Each player has a nest of ants, and the server sends the chunks in view
    Colony,
    /// Every browser runs the scene itself, and the server puts commands in order
    Lockstep,
}

impl Mode {
    /// Returns the word for the mode in flags, in the database and in `/healthz`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Colony => "colony",
            Self::Lockstep => "lockstep",
        }
    }
}

/// Something that the operator can allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Action {
    /// Draw flocks toward a point
    Attract,
    /// Add agents to a flock that has room
    Spawn,
    /// Paint and erase terrain
    Paint,
    /// Drop food for ants
    Food,
    /// Nothing at all
    None,
}

fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let mut addresses = std::net::ToSocketAddrs::to_socket_addrs(text)
        .map_err(|error| format!("{error}; write it like 127.0.0.1:8090"))?;
    addresses.next().ok_or_else(|| "the name has no address".into())
}
