//! Waiting for a GPU. Every wait is a future, which the blocking API drives with [`block_on`], and a browser with its
//! event loop.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use futures_channel::oneshot;

use super::device::Gpu;
use crate::error::Result;

/// A value that is on its way from a device. It borrows nothing, so it may be awaited on any thread.
pub(crate) type Later<T> = Pin<Box<dyn Future<Output = Result<T>> + Send>>;

/// Wraps a value that the host has already as a [`Later`].
pub(crate) fn ready<T: Send + 'static>(value: T) -> Later<T> {
    Box::pin(std::future::ready(Ok(value)))
}

/// Polls a future once, with nothing to wake.
pub(super) fn poll_once<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

#[cfg(not(target_family = "wasm"))]
thread_local! {
    /// Whether this thread is inside [`block_on`], and so has nothing better to do than to wait for the driver.
    static IS_BLOCKING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Returns whether the running future is under [`block_on`] natively, and so cannot be dropped while it waits.
pub(crate) fn is_blocking() -> bool {
    #[cfg(not(target_family = "wasm"))]
    return IS_BLOCKING.get();
    #[cfg(target_family = "wasm")]
    return false;
}

/// Runs `work` to its end on this thread. Only the public blocking API and exports call this.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let was_blocking = IS_BLOCKING.replace(true);
    let result = pollster::block_on(work);
    IS_BLOCKING.set(was_blocking);
    result
}

/// Runs `work`, and fails if it has to wait, which a browser's thread cannot do. The CPU device never has to.
#[cfg(target_family = "wasm")]
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    match poll_once(std::pin::pin!(work)) {
        Poll::Ready(result) => result,
        Poll::Pending => Err(crate::Error::input(
            "a browser cannot wait for a GPU in a blocking call; use the form whose name ends in `_async`",
        )),
    }
}

impl Gpu {
    /// Waits until `submission` is done or, with `None`, all that has been submitted. It then reports any error
    /// that wgpu has raised meanwhile. The only other wait is that of [`guard`](Self::guard), after an error.
    pub(super) async fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let outcome = self.wait_for_driver(submission).await;
        for scope in self.take_pending_scopes() {
            self.check(scope.await)?;
        }
        self.check(None)?;
        outcome
    }

    /// Waits for a native driver, which can only block a thread. Under [`block_on`] it blocks the caller's, and
    /// otherwise a new one.
    #[cfg(not(target_family = "wasm"))]
    async fn wait_for_driver(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let device = self.device.clone();
        let wait = wgpu::PollType::Wait { submission_index: submission, timeout: None };
        let poll = move || super::fatal::catch(|| device.poll(wait));
        let outcome = if IS_BLOCKING.get() {
            poll()
        } else {
            let (sender, receiver) = oneshot::channel();
            let thread = std::thread::Builder::new().name("throng wait".into());
            thread.spawn(move || _ = sender.send(poll())).map_err(|error| self.failure(error))?;
            receiver.await.map_err(|error| self.failure(error))?
        };
        let status = outcome.map_err(|cause| self.mark_lost(&cause))?;
        status.map_err(|error| self.failure(error))?;
        Ok(())
    }

    /// Waits for all that has been submitted, since a browser cannot wait for one submission.
    #[cfg(target_family = "wasm")]
    async fn wait_for_driver(&self, _: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let (sender, receiver) = oneshot::channel();
        self.queue.on_submitted_work_done(move || _ = sender.send(()));
        receiver.await.map_err(|error| self.failure(error))
    }
}
