//! HTTP and WebSockets: who may connect, the routes, and what both kinds of session share.

mod addresses;
mod link;
mod listener;
mod origin;
mod routes;
mod stream;
mod window;

pub use addresses::{Addresses, client_of};
pub(crate) use link::{Ending, Link, Outbox};
pub(crate) use listener::{accept_connections, listen, raise_file_limit};
pub use origin::{Origin, is_allowed};
pub(crate) use routes::{Sessions, Site};
pub(crate) use stream::Wire;
pub(crate) use window::Window;
