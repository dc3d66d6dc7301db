//! Passing each tick on to every client.
//!
//! One task for each core writes to its share of the sockets in turn. Waking each connection's own task for that would
//! cost nearly as much again as the writes do.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc};

use super::game::News;
use super::viewer::{Outgoing, Viewer};
use crate::metrics::Metrics;
use crate::net::Ending;

/// The clients that a task writes to before it lets others run.
const CLIENTS_PER_YIELD: usize = 128;
/// The new clients that may wait for a task.
const QUEUED_NEWCOMERS: usize = 1024;

/// A viewer that its connection's task shares with the fan-out. It is `None` once either has ended it.
pub(super) type SharedViewer = Arc<Mutex<Option<Viewer>>>;

/// Hands new clients to the tasks.
pub(super) struct FanOut {
    tasks: Vec<mpsc::Sender<SharedViewer>>,
    /// How many clients there have been.
    clients: AtomicUsize,
}

impl FanOut {
    /// Starts the tasks. They end when `news` is dropped.
    pub fn start(news: &broadcast::Sender<Arc<News>>, metrics: &Arc<Metrics>) -> Self {
        let start_task = |_| {
            let (sender, newcomers) = mpsc::channel(QUEUED_NEWCOMERS);
            tokio::spawn(run(news.subscribe(), newcomers, metrics.clone()));
            sender
        };
        let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        Self { tasks: (0..cores).map(start_task).collect(), clients: AtomicUsize::new(0) }
    }

    pub async fn add(&self, viewer: SharedViewer) -> Result<(), Ending> {
        let task = self.clients.fetch_add(1, Ordering::Relaxed) % self.tasks.len();
        self.tasks[task].send(viewer).await.map_err(|_| Ending::ShuttingDown)
    }
}

async fn run(
    mut news: broadcast::Receiver<Arc<News>>,
    mut newcomers: mpsc::Receiver<SharedViewer>,
    metrics: Arc<Metrics>,
) {
    let mut viewers = Vec::new();
    let mut out = Outgoing::default();
    loop {
        tokio::select! {
            Some(viewer) = newcomers.recv() => viewers.push(viewer),
            news = news.recv() => match news {
                Ok(news) => pass_on_to_all(&mut viewers, &news, &mut out).await,
                // Each subscription will see the gap, and send snapshots.
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => break,
            },
        }
        metrics.sent_bytes.inc_by(std::mem::take(&mut out.sent_bytes));
        metrics.resyncs.inc_by(std::mem::take(&mut out.resyncs));
    }
    newcomers.close();
    while let Some(viewer) = newcomers.recv().await {
        viewers.push(viewer);
    }
    for viewer in viewers.iter().filter_map(|viewer| viewer.lock().expect("no holder panics").take()) {
        viewer.end(Ending::ShuttingDown);
    }
}

async fn pass_on_to_all(viewers: &mut Vec<SharedViewer>, news: &News, out: &mut Outgoing) {
    let mut index = 0;
    while index < viewers.len() {
        if !pass_on(&viewers[index], news, out) {
            viewers.swap_remove(index);
            continue;
        }
        index += 1;
        if index.is_multiple_of(CLIENTS_PER_YIELD) {
            tokio::task::yield_now().await;
        }
    }
}

/// Passes a tick on to one client. Returns whether it is still connected.
fn pass_on(shared: &SharedViewer, news: &News, out: &mut Outgoing) -> bool {
    let mut slot = shared.lock().expect("no holder panics");
    if let Some(Err(ending)) = slot.as_mut().map(|viewer| viewer.pass_on(news, out))
        && let Some(viewer) = slot.take()
    {
        viewer.end(ending);
    }
    slot.is_some()
}
