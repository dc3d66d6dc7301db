//! A server in a process of its own, and a plain blocking client.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use throng_protocol::{ClientMessage, ColonyFacts, Mirror, Overview, Receipts, ServerMessage, Viewport, kind};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

pub const PATIENCE: Duration = Duration::from_secs(60);

/// 8x6 chunks with no food, and room for two nests beside a wild one.
pub const MEADOW: &str = "world = { size = [256, 192], tick_rate = 50 }\n\
                          [ants.a]\ncount = 60\nnests = [[20, 20]]\ncapacity = 3\ncells = [256, 192]\npiles = 0";

pub fn folder_with(scene: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("scene.toml"), scene).unwrap();
    folder
}

fn server_command(folder: &Path, flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throng-server"));
    command.current_dir(folder).args(["--data", "data"]).args(flags.split_whitespace());
    for (flag, default) in [("--listen", "127.0.0.1:0"), ("--device", "cpu")] {
        if !flags.contains(flag) {
            command.args([flag, default]);
        }
    }
    command
}

/// Runs the server where it must end by itself, and returns all that it printed.
#[track_caller]
pub fn finished(folder: &Path, flags: &str, status: i32) -> String {
    let mut child = server_command(folder, flags).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(10));
    }
    _ = child.kill();
    let output = child.wait_with_output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "{text:?} lacks one of {parts:?}");
}

#[track_caller]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never came true");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Dropping it is kill -9.
pub struct Server {
    child: Child,
    pub address: String,
}

impl Server {
    /// Serves `scene.toml` in `folder`, and logs to `log` there.
    pub fn start(folder: &TempDir, flags: &str) -> Self {
        let log = folder.path().join("log");
        let mut command = server_command(folder.path(), &format!("scene.toml {flags}"));
        let mut child = command.stdout(Stdio::piped()).stderr(std::fs::File::create(&log).unwrap()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let address = line.trim().strip_prefix("Listening on http://").map(String::from);
        Self { child, address: address.unwrap_or_else(|| panic!("{}", std::fs::read_to_string(log).unwrap())) }
    }

    pub fn stop(mut self) -> ExitStatus {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), rustix::process::Signal::TERM)
            .unwrap();
        wait_until(|| self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }

    /// Returns the head and the body.
    pub fn get(&self, path: &str) -> (String, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head.into(), body.into())
    }

    pub fn health(&self) -> serde_json::Value {
        serde_json::from_str(&self.get("/healthz").1).unwrap()
    }

    pub fn metric(&self, name: &str) -> f64 {
        let (_, text) = self.get("/metrics");
        text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok()).unwrap_or(0.0)
    }

    pub fn open(&self, query: &str, headers: &[(&'static str, &str)]) -> Result<WebSocket<TcpStream>, String> {
        let mut request = format!("ws://{}/socket{query}", self.address).into_client_request().unwrap();
        for (name, value) in headers {
            request.headers_mut().insert(*name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        tungstenite::client(request, stream).map(|(socket, _)| socket).map_err(|error| error.to_string())
    }

    pub fn connect(&self) -> Client {
        let mut socket = self.open("?protocol=1", &[]).unwrap();
        let greeting: ServerMessage = serde_json::from_str(socket.read().unwrap().to_text().unwrap()).unwrap();
        let (rate, mirror) = match &greeting {
            ServerMessage::Colony(facts) => (facts.tick_rate, Some(Mirror::new(facts))),
            ServerMessage::Lockstep(facts) => (facts.turn_rate, None),
            other => panic!("{other:?}"),
        };
        Client {
            socket,
            greeting,
            mirror,
            receipts: Some(Receipts::new(rate)),
            overview: None,
            pieces: Vec::new(),
            updates: 0,
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

pub struct Client {
    pub socket: WebSocket<TcpStream>,
    pub greeting: ServerMessage,
    mirror: Option<Mirror>,
    /// With `None`, the client sends no receipts.
    pub receipts: Option<Receipts>,
    pub overview: Option<Overview>,
    /// The pieces of checkpoints so far.
    pub pieces: Vec<u8>,
    pub updates: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Nest {
    pub token: String,
    pub name: String,
    pub slot: u32,
    pub cell: [u32; 2],
}

pub const WHOLE_MEADOW: Viewport = Viewport { column: 0, row: 0, columns: 8, rows: 6 };

impl Client {
    pub fn facts(&self) -> &ColonyFacts {
        let ServerMessage::Colony(facts) = &self.greeting else { panic!("it is in lockstep") };
        facts
    }

    pub fn mirror(&self) -> &Mirror {
        self.mirror.as_ref().unwrap()
    }

    /// A failure shows in the next read.
    pub fn send(&mut self, message: ClientMessage) {
        _ = self.socket.send(message.to_text().into());
    }

    /// Takes one message, and returns it if it is text. The error is the close code and reason, or 0 and the failure.
    pub fn read(&mut self) -> Result<Option<ServerMessage>, (u16, String)> {
        let (message, is_update) = match self.socket.read().map_err(|error| (0, error.to_string()))? {
            Message::Close(frame) => {
                return Err(frame.map(|frame| (frame.code.into(), frame.reason.to_string())).unwrap());
            }
            Message::Text(text) => (Some(serde_json::from_str(&text).unwrap()), text.contains("\"turn\"")),
            message => {
                let bytes = message.into_data();
                match bytes[0] {
                    kind::UPDATE => self.mirror.as_mut().unwrap().apply(&bytes).unwrap(),
                    kind::OVERVIEW => self.overview = Some(Overview::from_message(&bytes).unwrap()),
                    _ => self.pieces.extend(&bytes[1..]),
                }
                (None, bytes[0] == kind::UPDATE)
            }
        };
        self.updates += u64::from(is_update);
        if is_update && let Some(receipt) = self.receipts.as_mut().and_then(Receipts::count) {
            self.send(receipt);
        }
        Ok(message)
    }

    /// Reads until `pick` returns something for the client and the text message, if any, that it has just taken.
    #[track_caller]
    pub fn until<T>(&mut self, mut pick: impl FnMut(&Self, Option<ServerMessage>) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            assert!(start.elapsed() < PATIENCE, "it never came");
            let message = self.read().unwrap();
            if let Some(found) = pick(self, message) {
                return found;
            }
        }
    }

    #[track_caller]
    pub fn until_mirror(&mut self, holds: impl Fn(&Mirror) -> bool) {
        self.until(|client, _| holds(client.mirror()).then_some(()));
    }

    pub fn until_closed(&mut self) -> (u16, String) {
        let start = Instant::now();
        loop {
            assert!(start.elapsed() < PATIENCE, "it stayed open");
            if let Err(ending) = self.read() {
                return ending;
            }
        }
    }

    pub fn watch(&mut self, viewport: Viewport) {
        self.send(ClientMessage::View { viewport });
        self.until_mirror(|mirror| {
            mirror.header().viewport == viewport && mirror.chunks().count() as u32 == viewport.area()
        });
    }

    pub fn join(&mut self, name: &str, token: Option<&str>) -> Result<Nest, String> {
        self.send(ClientMessage::Join { name: name.into(), token: token.map(String::from) });
        self.until(|_, message| match message? {
            ServerMessage::Joined { token, name, slot, cell } => Some(Ok(Nest { token, name, slot, cell })),
            ServerMessage::NoNest { reason } | ServerMessage::TryLater { reason } => Some(Err(reason)),
            _ => None,
        })
    }

    /// Returns the tick of the next command that is done, or why it was refused.
    pub fn answer(&mut self) -> Result<u64, String> {
        self.until(|_, message| match message? {
            ServerMessage::Done { tick, .. } => Some(Ok(tick)),
            ServerMessage::Refused { reason, .. } => Some(Err(reason)),
            _ => None,
        })
    }

    pub fn drop_food(&mut self, cell: [u32; 2]) -> Result<u64, String> {
        self.send(ClientMessage::Food { id: 1, cell });
        self.answer()
    }
}

/// `THRONG_FUZZ` multiplies the cases, and draws new ones.
pub fn cases(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    let factor: Option<u32> = std::env::var("THRONG_FUZZ").ok().map(|factor| factor.parse().unwrap());
    let rng_seed = if factor.is_some() { RngSeed::Random } else { RngSeed::Fixed(1) };
    Config { cases: cases * factor.unwrap_or(1), rng_seed, failure_persistence: None, ..Config::default() }
}
