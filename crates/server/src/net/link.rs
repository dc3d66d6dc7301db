//! One client's WebSocket, with the limits on what it sends and on how slowly it may read.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, Utf8Bytes, WebSocket};
use governor::{DefaultDirectRateLimiter, RateLimiter};
use throng_protocol::{ClientMessage, MAX_MESSAGE_BYTES, ServerMessage, VERSION, close_code};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite;

use crate::limits::{MESSAGES, STALL_TIMEOUT, UNANSWERED_COMMANDS};
use crate::metrics::Metrics;
use crate::store::Reply;

/// How long a client is given to answer a close frame.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
/// The most bytes in the reason of a close frame.
const MAX_REASON_BYTES: usize = 123;

/// Why a connection ends.
#[derive(Debug)]
pub enum Ending {
    /// The client closed it, or the network failed.
    Left,
    Malformed(String),
    TooLarge,
    TooManyMessages,
    TooSlow,
    Full,
    WrongVersion,
    ShuttingDown,
}

impl Ending {
    /// Returns the ending's label in the metrics, its close code, and a sentence for the client.
    fn describe(self) -> (&'static str, u16, String) {
        match self {
            Self::Left => ("left", close_code::GOING_AWAY, String::new()),
            Self::Malformed(why) => ("malformed", close_code::POLICY, format!("A message is malformed: {why}")),
            Self::TooLarge => {
                ("too_large", close_code::TOO_LARGE, format!("A message is over {MAX_MESSAGE_BYTES} bytes."))
            }
            Self::TooManyMessages => ("too_many_messages", close_code::POLICY, "Messages came too fast.".into()),
            Self::TooSlow => ("too_slow", close_code::TRY_LATER, "The connection fell too far behind.".into()),
            Self::Full => ("full", close_code::TRY_LATER, "The server is full.".into()),
            Self::WrongVersion => (
                "wrong_version",
                close_code::WRONG_VERSION,
                format!("The server speaks protocol {VERSION}. Reload the page."),
            ),
            Self::ShuttingDown => ("shutting_down", close_code::GOING_AWAY, "The server is shutting down.".into()),
        }
    }

    fn of_error(error: axum::Error) -> Self {
        use tungstenite::error::{Error, ProtocolError};
        match error.into_inner().downcast_ref() {
            Some(Error::Capacity(_)) => Self::TooLarge,
            Some(Error::Io(error)) if error.kind() == std::io::ErrorKind::QuotaExceeded => Self::TooManyMessages,
            Some(Error::Protocol(ProtocolError::ResetWithoutClosingHandshake)) => Self::Left,
            Some(error @ (Error::Protocol(_) | Error::Utf8(_))) => Self::Malformed(error.to_string()),
            _ => Self::Left,
        }
    }
}

/// A WebSocket that speaks the protocol.
pub struct Link {
    socket: WebSocket,
    message_rate: DefaultDirectRateLimiter,
    pub metrics: Arc<Metrics>,
}

impl Link {
    pub fn new(socket: WebSocket, metrics: Arc<Metrics>) -> Self {
        Self { socket, message_rate: RateLimiter::direct(MESSAGES), metrics }
    }

    /// Waits for a message. Dropping the future loses nothing.
    pub async fn receive(&mut self) -> Result<ClientMessage, Ending> {
        loop {
            let message = self.socket.recv().await.ok_or(Ending::Left)?.map_err(Ending::of_error)?;
            self.message_rate.check().map_err(|_| Ending::TooManyMessages)?;
            let text = match message {
                Message::Text(text) => text,
                Message::Binary(_) => return Err(Ending::Malformed("it is binary".into())),
                Message::Close(_) => return Err(Ending::Left),
                Message::Ping(_) | Message::Pong(_) => continue,
            };
            return serde_json::from_str(&text).map_err(|error| Ending::Malformed(error.to_string()));
        }
    }

    pub async fn send_text(&mut self, text: Utf8Bytes) -> Result<(), Ending> {
        self.metrics.sent_bytes.inc_by(text.len() as u64);
        self.send_unless_stalled(Message::Text(text)).await
    }

    pub async fn send_binary(&mut self, bytes: Vec<u8>) -> Result<(), Ending> {
        self.metrics.sent_bytes.inc_by(bytes.len() as u64);
        self.send_unless_stalled(bytes.into()).await
    }

    pub async fn send(&mut self, message: &ServerMessage) -> Result<(), Ending> {
        if let ServerMessage::Refused { .. } = message {
            self.metrics.refusals.inc();
        }
        self.send_text(message.to_text().into()).await
    }

    async fn send_unless_stalled(&mut self, message: Message) -> Result<(), Ending> {
        let outcome = timeout(STALL_TIMEOUT, self.socket.send(message)).await.map_err(|_| Ending::TooSlow)?;
        outcome.map_err(|_| Ending::Left)
    }

    /// Tells the client that its command has changed nothing.
    pub async fn refuse(&mut self, id: u32, reason: &str) -> Result<(), Ending> {
        self.send(&ServerMessage::Refused { id, reason: reason.into() }).await
    }

    /// Ends the connection, and tells the client why if it is still listening.
    pub async fn close(mut self, ending: Ending) {
        let (cause, code, mut reason) = ending.describe();
        self.metrics.count_close(cause);
        reason.truncate(reason.floor_char_boundary(MAX_REASON_BYTES));
        let handshake = async {
            _ = self.socket.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
            // Closing with input unread would reset the connection, and the client might miss the reason.
            while let Some(Ok(_)) = self.socket.recv().await {}
        };
        _ = timeout(CLOSE_TIMEOUT, handshake).await;
    }
}

/// One connection's way to the world's thread, and the way back for replies.
pub struct Outbox<Request> {
    requests: mpsc::Sender<Request>,
    reply_sender: mpsc::Sender<ServerMessage>,
    pub replies: mpsc::Receiver<ServerMessage>,
}

impl<Request> Outbox<Request> {
    pub fn new(requests: mpsc::Sender<Request>) -> Self {
        let (reply_sender, replies) = mpsc::channel(UNANSWERED_COMMANDS);
        Self { requests, reply_sender, replies }
    }

    /// Queues the request that `make` returns. It never waits: if there is no room, it returns why.
    pub fn ask(&self, make: impl FnOnce(Reply) -> Request) -> Result<(), &'static str> {
        let reply = self.reply_sender.clone().try_reserve_owned().map_err(|_| "Too many commands are unanswered.")?;
        self.requests.try_send(make(reply)).map_err(|_| "The server is busy.")
    }

    /// Ends a session. If the server is shutting down, this first sends the replies that the store still owes.
    pub async fn finish(self, link: &mut Link, ending: Ending) -> Ending {
        let Self { reply_sender, mut replies, .. } = self;
        drop(reply_sender);
        if let Ending::ShuttingDown = ending {
            while let Some(reply) = replies.recv().await {
                _ = link.send(&reply).await;
            }
        }
        ending
    }
}
