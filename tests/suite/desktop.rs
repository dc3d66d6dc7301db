//! A real window on a display of its own, driven by real pointer and key events.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::*;

/// Where the picture lies in a window of the usual size.
pub const PICTURE: [u32; 4] = [0, 36, 640, 360];
pub const WINDOW: &str = "--size 1000x468";

/// It ends with the test, however that ends.
struct Running(Child);

impl Running {
    fn signal(&self, name: &str) {
        Command::new("sh").args(["-c", &format!("kill -{name} {}", self.0.id())]).status().unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Desktop {
    program: Option<Running>,
    server: Running,
    display: String,
    window: String,
}

/// Waits for `find` to give something. The limit is only there to end a hang.
#[track_caller]
pub fn until<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(120), "never saw {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

/// Returns a new X server with a screen of this size, and its display.
fn start_server(screen: &str) -> (Running, String) {
    let mut server = Command::new("Xvfb");
    server
        .args(format!("-displayfd 1 -screen 0 {screen}x24 -nolisten tcp -noreset").split(' '))
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let (mut server, mut number) = (Running(server.spawn().expect("Xvfb is needed")), String::new());
    BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
    (server, format!(":{}", number.trim()))
}

impl Desktop {
    /// Standard error of a program that has a display, and must end by itself with `status`.
    #[track_caller]
    pub fn refusal(mut program: Command, status: i32) -> String {
        let (server, display) = start_server("320x240");
        program.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY");
        let _desktop = Self { program: None, server, display, window: String::new() };
        finished(program.output(), status).1
    }

    /// Starts `program`, and waits until its window shows a paused world.
    pub fn open(program: Command) -> Self {
        let desktop = Self::start(program);
        desktop.title_with("paused at tick 0,");
        desktop
    }

    pub fn start(program: Command) -> Self {
        Self::start_on(program, "2048x1024")
    }

    /// Starts `program` on a screen of this size.
    pub fn start_on(mut program: Command, screen: &str) -> Self {
        let (server, display) = start_server(screen);
        if program.get_envs().all(|(name, _)| name != "WINIT_X11_SCALE_FACTOR") {
            program.env("WINIT_X11_SCALE_FACTOR", "1");
        }
        program.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").stdout(Stdio::piped());
        let mut desktop =
            Self { program: Some(Running(program.spawn().unwrap())), server, display, window: String::new() };
        desktop.window = until("a window", || {
            assert!(desktop.program.as_mut().unwrap().0.try_wait().unwrap().is_none(), "the program ended");
            Some(desktop.xdotool("search --onlyvisible --name throng")).filter(|id| !id.is_empty())
        });
        desktop.act("windowfocus --sync WINDOW");
        desktop
    }

    fn xdotool(&self, words: &str) -> String {
        let output = Command::new("xdotool")
            .env("DISPLAY", &self.display)
            .args(words.replace("WINDOW", &self.window).split(' '))
            .output();
        String::from_utf8_lossy(&output.expect("xdotool is needed").stdout).trim().into()
    }

    /// Commands of xdotool, with semicolons between them.
    pub fn act(&self, commands: &str) {
        commands.split("; ").for_each(|command| _ = self.xdotool(command));
    }

    /// As [`act`](Self::act), while the program is stopped: it finds all of the events at once, as after a slow frame.
    pub fn act_at_once(&self, commands: &str) {
        let program = self.program.as_ref().unwrap();
        program.signal("STOP");
        self.act(commands);
        program.signal("CONT");
    }

    pub fn drag(&self, button: u32, [x, y]: [u32; 2], [x2, y2]: [u32; 2]) {
        self.act(&format!("mousemove {x} {y} mousedown {button} mousemove {x2} {y2} mouseup {button}"));
    }

    pub fn title(&self) -> String {
        self.xdotool("getwindowname WINDOW")
    }

    #[track_caller]
    pub fn title_with(&self, part: &str) -> String {
        until(part, || Some(self.title()).filter(|title| title.contains(part)))
    }

    /// The digest that the window shows, once it is paused at `tick`.
    #[track_caller]
    pub fn digest_at(&self, tick: u64) -> String {
        self.title_with(&format!("paused at tick {tick},")).split_once("digest ").unwrap().1[..16].into()
    }

    /// What the screen shows in `[x, y, width, height]`.
    pub fn grab(&self, [x, y, width, height]: [u32; 4]) -> Vec<u8> {
        let arguments = format!(
            "-v error -f x11grab -draw_mouse 0 -video_size {width}x{height} -i {}+{x},{y} -frames:v 1 -f rawvideo -pix_fmt rgb24 -",
            self.display
        );
        Command::new("ffmpeg").args(arguments.split(' ')).output().unwrap().stdout
    }

    /// Waits until that part of the screen is the picture in a file.
    #[track_caller]
    pub fn shows(&self, area: [u32; 4], picture: &Path) {
        let expected = decoded(picture, "rgb24");
        until(&format!("{picture:?} on the screen"), || (self.grab(area) == expected).then_some(()));
    }

    /// The program's memory, in kilobytes.
    pub fn resident_memory(&self) -> u64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.program.as_ref().unwrap().0.id())).unwrap();
        status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
    }

    /// The window's width and height.
    pub fn size(&self) -> String {
        self.xdotool("getwindowgeometry WINDOW").rsplit(' ').next().unwrap().into()
    }

    pub fn kill(&mut self) {
        self.program = None;
    }

    pub fn quit(self) -> String {
        self.act("key ctrl+q");
        self.ended()
    }

    /// Waits for the program to end, and returns what it printed.
    pub fn ended(self) -> String {
        self.ended_with(0)
    }

    pub fn ended_with(mut self, status: i32) -> String {
        let mut program = self.program.take().unwrap();
        assert_eq!(until("the program end", || program.0.try_wait().unwrap()).code(), Some(status));
        std::io::read_to_string(program.0.stdout.take().unwrap()).unwrap()
    }
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.program = None;
        // Asked to stop, the server removes its socket.
        self.server.signal("TERM");
        _ = self.server.0.wait();
    }
}
