//! The HTTP routes: the pages, the WebSocket, health and metrics.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::ws::{WebSocket, WebSocketUpgrade};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Json, Router};
use serde::Deserialize;
use serde_json::json;
use throng_protocol::{MAX_MESSAGE_BYTES, VERSION};
use tokio::sync::Semaphore;
use tower_http::services::ServeDir;
use tower_http::set_header::SetResponseHeaderLayer;

use super::addresses::Addresses;
use super::link::{Ending, Link};
use super::listener::Seat;
use super::origin::{Origin, is_allowed};
use crate::metrics::Metrics;
use crate::options::{Mode, Options};
use crate::{colony, lockstep};

/// The pages load nothing from elsewhere, and run no script that is written into them.
const CONTENT_POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:";
const METRICS_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// A world that has not finished a turn for so long is reported as unhealthy.
const MAX_TURN_GAP: Duration = Duration::from_secs(10);
/// How long a server that is stopping waits for its connections to close.
const CLOSING_TIME: Duration = Duration::from_secs(3);
/// The buffer that each WebSocket reads into. The default of 128 KiB would be most of the server's memory.
const READ_BUFFER_BYTES: usize = 256;

/// What a WebSocket is joined to.
pub enum Sessions {
    Colony(colony::Hub),
    Lockstep(lockstep::Hub),
}

/// What all requests share.
pub struct Site {
    sessions: Sessions,
    /// The scene's files, for clients in lockstep.
    files: Vec<Bytes>,
    folder: PathBuf,
    origins: Vec<Origin>,
    pub(super) max_sessions: u32,
    /// A permit for each WebSocket that there is room for.
    session_permits: Semaphore,
    pub(super) addresses: Arc<Addresses>,
    pub(super) metrics: Arc<Metrics>,
}

impl Site {
    pub fn new(options: &Options, sessions: Sessions, files: Vec<Bytes>, metrics: Arc<Metrics>) -> Self {
        let site = Self {
            sessions,
            files,
            folder: options.site.clone(),
            origins: options.origin.clone(),
            max_sessions: options.max_connections,
            session_permits: Semaphore::new(options.max_connections as usize),
            addresses: Addresses::new(options.max_per_address),
            metrics,
        };
        if !site.page().is_file() {
            tracing::warn!("{} is missing; run `scripts/serve --build`, or give `--site`", site.page().display());
        }
        site
    }

    fn mode(&self) -> Mode {
        match self.sessions {
            Sessions::Colony(_) => Mode::Colony,
            Sessions::Lockstep(_) => Mode::Lockstep,
        }
    }

    /// Returns the file that is served at `/`.
    fn page(&self) -> PathBuf {
        self.folder.join(format!("{}.html", self.mode().name()))
    }

    /// Waits a short while for every WebSocket to close.
    pub async fn wait_for_connections(&self) {
        _ = tokio::time::timeout(CLOSING_TIME, self.session_permits.acquire_many(self.max_sessions)).await;
    }
}

pub(super) fn router(site: Arc<Site>) -> Router {
    let with_header = |name, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
    Router::new()
        .route("/", get(page))
        .route("/socket", get(socket))
        .route("/files/{index}", get(scene_file))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics))
        .fallback_service(ServeDir::new(&site.folder).precompressed_gzip())
        .layer(with_header(header::CONTENT_SECURITY_POLICY, CONTENT_POLICY))
        .layer(with_header(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        // A browser must ask whether its copy is current, since an old client cannot speak to a new server.
        .layer(with_header(header::CACHE_CONTROL, "no-cache"))
        .with_state(site)
}

async fn page(State(site): State<Arc<Site>>) -> Response {
    match tokio::fs::read(site.page()).await {
        Ok(page) => Html(page).into_response(),
        Err(_) => {
            (StatusCode::SERVICE_UNAVAILABLE, "The client is not built. Run `scripts/serve --build`.").into_response()
        }
    }
}

async fn scene_file(State(site): State<Arc<Site>>, Path(index): Path<usize>) -> Result<Bytes, StatusCode> {
    site.files.get(index).cloned().ok_or(StatusCode::NOT_FOUND)
}

async fn health(State(site): State<Arc<Site>>) -> Response {
    let metrics = &site.metrics;
    let is_stepping = metrics.last_turn.lock().expect("no holder panics").elapsed() < MAX_TURN_GAP;
    let mut report = json!({
        "status": if is_stepping { "ok" } else { "stalled" },
        "mode": site.mode().name(),
        "protocol": VERSION,
        "tick": metrics.tick.get(),
        "players": metrics.players.get(),
        "connections": metrics.connections.get(),
    });
    if let Some((tick, digest)) = *metrics.digest.lock().expect("no holder panics") {
        report["digest"] = digest.to_string().into();
        report["digest_tick"] = tick.into();
    }
    let status = if is_stepping { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (status, Json(report)).into_response()
}

async fn metrics(State(site): State<Arc<Site>>) -> Response {
    ([(header::CONTENT_TYPE, METRICS_TYPE)], site.metrics.to_text()).into_response()
}

#[derive(Deserialize)]
struct SocketQuery {
    protocol: Option<u32>,
}

async fn socket(
    State(site): State<Arc<Site>>,
    Extension(seat): Extension<Arc<Seat>>,
    Query(query): Query<SocketQuery>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Response {
    // A header that is not text counts as an empty one, which is allowed nothing.
    let text_of = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let origin = text_of(header::ORIGIN);
    if !is_allowed(origin, text_of(header::HOST), &site.origins) {
        let refusals = site.metrics.count_close("origin");
        if refusals.is_power_of_two() {
            tracing::warn!(origin, refusals, "refused a page from an origin that `--origin` does not list");
        }
        return (StatusCode::FORBIDDEN, "Pages from this origin may not connect.").into_response();
    }
    upgrade
        .read_buffer_size(READ_BUFFER_BYTES)
        .write_buffer_size(0)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .max_message_size(MAX_MESSAGE_BYTES)
        .on_upgrade(move |socket| run_session(site, seat, socket, query.protocol))
}

/// Serves one WebSocket to its end. A refusal comes as a close frame, since a page cannot read an HTTP status.
async fn run_session(site: Arc<Site>, seat: Arc<Seat>, socket: WebSocket, protocol: Option<u32>) {
    let mut link = Link::new(socket, site.metrics.clone());
    if protocol != Some(VERSION) {
        return link.close(Ending::WrongVersion).await;
    }
    let Ok(_permit) = site.session_permits.try_acquire() else {
        return link.close(Ending::Full).await;
    };
    site.metrics.connections.inc();
    let ending = match &site.sessions {
        Sessions::Colony(hub) => hub.serve(&mut link, seat.wire.clone(), seat.counted.client).await,
        Sessions::Lockstep(hub) => hub.serve(&mut link).await,
    };
    site.metrics.connections.dec();
    link.close(ending).await;
}
