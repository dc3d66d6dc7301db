//! A connection's TCP stream: a limit on what comes in, and a way out that two writers can share.

use std::io;
use std::num::NonZeroU32;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, ready};

use governor::{DefaultDirectRateLimiter, RateLimiter};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};

use crate::limits::BYTES;

/// The writing half of a connection.
///
/// The WebSocket library writes through this, and so does the colony game's fan-out, which must not wait. Each write is
/// taken whole or not at all, so their frames never interleave.
pub struct Wire {
    half: OwnedWriteHalf,
    /// The end of the last write, which the system had no room for.
    unsent: Mutex<Vec<u8>>,
}

impl Wire {
    /// Sends the bytes that `fill` returns, unless the last write is still unsent. Returns whether it did.
    pub fn try_send<'a>(&self, fill: impl FnOnce() -> &'a [u8]) -> io::Result<bool> {
        let Some(mut unsent) = self.try_drain()? else { return Ok(false) };
        let bytes = fill();
        let sent = self.write_some(bytes)?;
        unsent.extend_from_slice(&bytes[sent..]);
        Ok(true)
    }

    /// Sends what it can of the last write. If that is all of it, returns the lock for the next.
    fn try_drain(&self) -> io::Result<Option<MutexGuard<'_, Vec<u8>>>> {
        let mut unsent = self.unsent.lock().expect("no holder panics");
        if !unsent.is_empty() {
            let sent = self.write_some(&unsent)?;
            *unsent = unsent.split_off(sent);
        }
        Ok(unsent.is_empty().then_some(unsent))
    }

    /// Writes as much as the system takes now, and returns how much that was.
    fn write_some(&self, bytes: &[u8]) -> io::Result<usize> {
        match self.half.try_write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(0),
            outcome => outcome,
        }
    }

    /// Calls `attempt` whenever there is room to write, until it returns true.
    fn poll_until(&self, context: &mut Context, attempt: impl Fn() -> io::Result<bool>) -> Poll<io::Result<()>> {
        while !attempt()? {
            ready!(self.half.as_ref().poll_write_ready(context))?;
        }
        Poll::Ready(Ok(()))
    }
}

/// A TCP stream that fails if too much comes in. The limits on messages are not enough: a WebSocket's empty fragments
/// never add up to a message.
pub(super) struct Stream {
    reader: OwnedReadHalf,
    byte_rate: DefaultDirectRateLimiter,
    pub wire: Arc<Wire>,
}

impl Stream {
    pub fn new(stream: TcpStream) -> Self {
        let (reader, half) = stream.into_split();
        Self { reader, byte_rate: RateLimiter::direct(BYTES), wire: Arc::new(Wire { half, unsent: Mutex::default() }) }
    }
}

impl AsyncRead for Stream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let filled = buffer.filled().len();
        ready!(Pin::new(&mut self.reader).poll_read(context, buffer))?;
        let bytes = NonZeroU32::new((buffer.filled().len() - filled) as u32);
        if bytes.is_some_and(|bytes| !matches!(self.byte_rate.check_n(bytes), Ok(Ok(())))) {
            buffer.set_filled(filled);
            return Poll::Ready(Err(io::ErrorKind::QuotaExceeded.into()));
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Stream {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.wire.poll_until(context, || self.wire.try_send(|| bytes)).map_ok(|()| bytes.len())
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.wire.poll_until(context, || Ok(self.wire.try_drain()?.is_some()))
    }

    /// The writing half shuts down when its last owner drops it.
    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
