//! One of the load tool's clients. It takes all that a browser would, and draws nothing.

use std::cell::RefCell;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use throng_protocol::{
    CHUNK_SIDE, ClientMessage, ColonyFacts, Mirror, Receipts, ServerMessage, UpdateHeader, VERSION, Viewport, kind,
};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::report::Tally;
use crate::simulation::unix_milliseconds;

/// The chunks along a side of the viewport.
const VIEW_SIDE: u32 = 4;
const PAN_SECONDS: u32 = 5;
const FOOD_SECONDS: u32 = 3;
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
/// Enough for a typical update. The default would be most of the tool's memory.
const READ_BUFFER_BYTES: usize = 1024;

/// What one client is to do.
pub(super) struct Role {
    pub index: u32,
    pub wants_nest: bool,
    pub has_mirror: bool,
}

/// A client's part in the colony game.
struct Watching {
    facts: ColonyFacts,
    mirror: Option<Mirror>,
    /// The cell that the viewport stays round: the player's nest, or a watcher's random one.
    home: Option<[u32; 2]>,
    /// Whether the viewport is a chunk to the right of where it began.
    is_panned: bool,
}

pub(super) struct Client {
    socket: WebSocketStream<TcpStream>,
    /// The client's number, which also spreads the clients' pans and drops over the ticks.
    index: u32,
    receipts: Receipts,
    /// `None` in lockstep.
    watching: Option<Watching>,
    has_nest: bool,
    /// In lockstep, the tick that the next turn must start at.
    next_tick: Option<u64>,
    outgoing: Vec<ClientMessage>,
    tally: Rc<RefCell<Tally>>,
}

/// Returns a well-mixed hash of two numbers.
fn mix(first: u32, second: u32) -> u32 {
    let mut hasher = std::hash::DefaultHasher::new();
    std::hash::Hash::hash(&(first, second), &mut hasher);
    std::hash::Hasher::finish(&hasher) as u32
}

/// Returns the bytes that a message takes on the wire, with the header of its WebSocket frame.
fn frame_bytes(payload: usize) -> u64 {
    let header = match payload {
        0..=125 => 2,
        126..=65_535 => 4,
        _ => 10,
    };
    (header + payload) as u64
}

impl Watching {
    fn view(&self) -> Option<ClientMessage> {
        let [x, y] = self.home?;
        let [columns, rows] = self.facts.chunk_grid();
        let first = |cell: u32| ((cell + CHUNK_SIDE / 2) / CHUNK_SIDE).saturating_sub(VIEW_SIDE / 2);
        let column = (first(x) + u32::from(self.is_panned)).min(columns.saturating_sub(VIEW_SIDE)) as u16;
        let row = first(y).min(rows.saturating_sub(VIEW_SIDE)) as u16;
        Some(ClientMessage::View {
            viewport: Viewport { column, row, columns: VIEW_SIDE as u8, rows: VIEW_SIDE as u8 },
        })
    }

    fn watch_at_random(&mut self, index: u32) -> Option<ClientMessage> {
        let [columns, rows] = self.facts.cells;
        self.home = Some([mix(index, 0) % columns, mix(index, 1) % rows]);
        self.view()
    }

    /// Returns a random cell within a chunk's side of home.
    fn cell_near_home(&self, index: u32, tick: u32) -> Option<[u32; 2]> {
        let home = self.home?;
        let random = mix(index, tick);
        let near = |axis: usize| (home[axis] + (random >> (16 * axis)) % (2 * CHUNK_SIDE)).saturating_sub(CHUNK_SIDE);
        Some([0, 1].map(|axis| near(axis).min(self.facts.cells[axis] - 1)))
    }
}

impl Client {
    /// Connects, and waits for the server's first message.
    pub async fn connect(addresses: &[SocketAddr], role: Role, tally: Rc<RefCell<Tally>>) -> Result<Self> {
        let Role { index, wants_nest, has_mirror } = role;
        let greet = async {
            let stream = TcpStream::connect(addresses).await?;
            stream.set_nodelay(true)?;
            let url = format!("ws://{}/socket?protocol={VERSION}", stream.peer_addr()?);
            let config = WebSocketConfig::default().read_buffer_size(READ_BUFFER_BYTES);
            let (mut socket, _) = tokio_tungstenite::client_async_with_config(url, stream, Some(config)).await?;
            let greeting: ServerMessage = serde_json::from_str(next_message(&mut socket).await?.to_text()?)?;
            anyhow::Ok((socket, greeting))
        };
        let (socket, greeting) =
            tokio::time::timeout(GREETING_TIMEOUT, greet).await.context("it does not answer")??;
        let (update_rate, mut watching) = match greeting {
            ServerMessage::Colony(facts) => (
                facts.tick_rate,
                Some(Watching { mirror: has_mirror.then(|| Mirror::new(&facts)), facts, home: None, is_panned: false }),
            ),
            ServerMessage::Lockstep(facts) => (facts.turn_rate, None),
            _ => bail!("its first message is no greeting"),
        };
        let first_message = match &mut watching {
            Some(_) if wants_nest => Some(ClientMessage::Join { name: format!("Load {index}"), token: None }),
            Some(watching) => watching.watch_at_random(index),
            None => None,
        };
        let outgoing = first_message.into_iter().collect();
        Ok(Self {
            socket,
            index,
            receipts: Receipts::new(update_rate),
            watching,
            has_nest: false,
            next_tick: None,
            outgoing,
            tally,
        })
    }

    /// Takes messages until the connection fails.
    pub async fn run(mut self) {
        self.tally.borrow_mut().connected += 1;
        let Err(error) = self.take_messages().await;
        let mut tally = self.tally.borrow_mut();
        tally.connected -= 1;
        tally.players -= u64::from(self.has_nest);
        tally.note_failure(&error);
    }

    async fn take_messages(&mut self) -> Result<Infallible> {
        loop {
            for message in self.outgoing.drain(..) {
                self.socket.send(message.to_text().into()).await?;
            }
            let message = next_message(&mut self.socket).await?;
            self.tally.borrow_mut().measured.bytes += frame_bytes(message.len());
            let outcome = match &message {
                Message::Text(text) => self.take_text(text),
                Message::Binary(bytes) if bytes.first() == Some(&kind::UPDATE) => self.take_update(bytes),
                _ => Ok(()),
            };
            outcome.inspect_err(|_| self.tally.borrow_mut().mismatches += 1)?;
        }
    }

    fn take_text(&mut self, text: &str) -> Result<()> {
        match (serde_json::from_str(text)?, &mut self.watching) {
            (ServerMessage::Joined { cell, .. }, Some(watching)) => {
                self.has_nest = true;
                self.tally.borrow_mut().players += 1;
                watching.home = Some(cell);
                self.outgoing.extend(watching.view());
            }
            (ServerMessage::NoNest { .. } | ServerMessage::TryLater { .. }, Some(watching)) => {
                self.outgoing.extend(watching.watch_at_random(self.index));
            }
            (ServerMessage::Done { .. }, _) => self.tally.borrow_mut().measured.acknowledged += 1,
            (ServerMessage::Refused { .. }, _) => self.tally.borrow_mut().measured.refused += 1,
            (ServerMessage::Turn(turn), _) => {
                let expected = self.next_tick.replace(turn.tick + u64::from(turn.ticks));
                anyhow::ensure!(expected.is_none_or(|tick| tick == turn.tick), "a turn is missing");
                self.count_update(turn.ticks, turn.due);
            }
            _ => {}
        }
        Ok(())
    }

    fn take_update(&mut self, bytes: &[u8]) -> Result<()> {
        let watching = self.watching.as_mut().context("an update came in lockstep")?;
        if let Some(mirror) = &mut watching.mirror {
            let checks_before = mirror.checks();
            mirror.apply(bytes)?;
            self.tally.borrow_mut().measured.checks += mirror.checks() - checks_before;
        }

        let header = UpdateHeader::of_update(bytes)?;
        let is_due =
            |seconds: u32| header.tick.wrapping_add(self.index).is_multiple_of(seconds * watching.facts.tick_rate);
        let (is_pan_due, is_food_due) = (is_due(PAN_SECONDS), is_due(FOOD_SECONDS));
        if is_pan_due {
            watching.is_panned = !watching.is_panned;
            self.outgoing.extend(watching.view());
        }
        if is_food_due && self.has_nest && watching.facts.allows_food {
            let cell = watching.cell_near_home(self.index, header.tick);
            self.outgoing.extend(cell.map(|cell| ClientMessage::Food { id: header.tick, cell }));
        }
        self.count_update(1, header.due);
        Ok(())
    }

    /// Counts an update or a turn that has been dealt with.
    fn count_update(&mut self, ticks: u32, due: u32) {
        let lag = unix_milliseconds(SystemTime::now()).wrapping_sub(due) as i32;
        let measured = &mut self.tally.borrow_mut().measured;
        measured.ticks += u64::from(ticks);
        measured.note_lag(lag.max(0) as usize);
        self.outgoing.extend(self.receipts.count());
    }
}

async fn next_message(socket: &mut WebSocketStream<TcpStream>) -> Result<Message> {
    match socket.next().await.context("the connection has ended")?? {
        Message::Close(frame) => {
            bail!("the server closed the connection: {}", frame.map(|frame| frame.reason).unwrap_or_default())
        }
        message => Ok(message),
    }
}
