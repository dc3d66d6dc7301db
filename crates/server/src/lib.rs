//! Shared throng worlds that many people join from a browser.
//!
//! Three kinds of thread share the work, joined by bounded channels. The world's thread applies commands and steps. The
//! store's thread makes commands durable, and only then acknowledges them. Tokio's threads serve the connections.
//!
//! This library exists for the two programs and their tests, and its names are no stable interface.

pub mod colony;
mod export;
mod history;
mod limits;
pub mod load;
mod lockstep;
mod metrics;
pub mod net;
mod options;
mod scene;
mod server;
mod simulation;
mod store;

pub use options::Options;
pub use server::run;
