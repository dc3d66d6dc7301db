//! Accepting TCP connections. `axum::serve` would do, but it has no limit on them and no timeout for headers.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::addresses::Counted;
use super::routes::{Site, router};
use super::stream::{Stream, Wire};
use crate::limits::{HEADER_TIMEOUT, HTTP_TIMEOUT};

/// The connections that may wait to be accepted, as when everybody comes back after a restart.
const BACKLOG: u32 = 4096;
/// TCP connections beyond the most WebSockets, so that pages and `/healthz` still load when the world is full.
const SPARE_CONNECTIONS: u32 = 256;
/// Open files other than connections: the database, drivers, and pages that are being sent.
const SPARE_FILES: u32 = 256;
/// How long to wait after a failure to accept, which is usually for want of a file.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// A connection's place under the limits, and its way out. A WebSocket keeps that of the request that it began as.
pub(super) struct Seat {
    pub counted: Counted,
    pub wire: Arc<Wire>,
    _permit: OwnedSemaphorePermit,
}

/// Starts listening. Connections wait until [`accept_connections`] is called.
pub fn listen(address: SocketAddr) -> Result<TcpListener> {
    let bind = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // This lets a restarted server have its port at once. On Windows it would let others steal the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        socket.listen(BACKLOG)
    };
    bind().with_context(|| format!("cannot listen on {address}"))
}

/// Asks the system to let this process have so many connections. Returns a warning if it will not.
pub fn raise_file_limit(connections: u32) -> Option<String> {
    let wanted = u64::from(connections + SPARE_FILES);
    let allowed = rlimit::increase_nofile_limit(wanted).ok()?;
    (allowed < wanted).then(|| format!("this process may open {allowed} files, and needs {wanted}; raise `ulimit -Hn`"))
}

/// Serves the site on every connection that is within the limits.
pub async fn accept_connections(listener: TcpListener, site: Arc<Site>) -> Infallible {
    let max_connections = site.max_sessions + SPARE_CONNECTIONS;
    if let Some(warning) = raise_file_limit(max_connections) {
        tracing::warn!("{warning}");
    }
    let permits = Arc::new(Semaphore::new(max_connections as usize));
    let routes = TowerToHyperService::new(router(site.clone()));
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            site.metrics.count_close("not_accepted");
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        let (Ok(_permit), Some(counted)) = (permits.clone().try_acquire_owned(), site.addresses.admit(peer.ip()))
        else {
            site.metrics.count_close("too_many_connections");
            continue;
        };
        // Without this, a small message would wait for the last one's acknowledgement.
        _ = stream.set_nodelay(true);
        let stream = Stream::new(stream);
        let seat = Arc::new(Seat { counted, wire: stream.wire.clone(), _permit });
        let routes = routes.clone();
        let service = service_fn(move |mut request| {
            request.extensions_mut().insert(seat.clone());
            routes.call(request)
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT);
        // An upgrade hands the stream on, and so ends this future.
        let connection = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
        tokio::spawn(tokio::time::timeout(HTTP_TIMEOUT, connection));
    }
}
