//! Progress on standard error, and Ctrl-C.

use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// How often progress is printed where there is no terminal to draw a bar on.
const LOG_INTERVAL: Duration = Duration::from_secs(5);
/// The length of the bar, in indicatif's units.
const STEPS: u64 = 100_000;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Shows progress as a bar on a terminal, or else as occasional lines. The bar is cleared when this is dropped.
pub struct ProgressMeter {
    bar: ProgressBar,
    /// When the last line was printed.
    logged_at: Option<Instant>,
}

impl ProgressMeter {
    /// Also takes over Ctrl-C, so that an interrupt is reported by `show` and does not end the process.
    pub fn new() -> Self {
        // Without the handler an interrupt only loses the film, so failing to set it is no reason to stop.
        _ = ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed));
        let style = ProgressStyle::with_template("{msg:>16} {wide_bar} {percent:>3}%  {eta} left");
        Self {
            bar: ProgressBar::new(STEPS).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
            logged_at: None,
        }
    }

    /// Shows that the share `done`, from 0 to 1, is finished. Returns `Break` once the user has interrupted.
    pub fn show(&mut self, done: f64, message: String) -> ControlFlow<()> {
        if io::stderr().is_terminal() {
            self.bar.set_position((done * STEPS as f64) as u64);
            self.bar.set_message(message);
        } else if self.logged_at.is_none_or(|logged_at| logged_at.elapsed() >= LOG_INTERVAL) {
            self.logged_at = Some(Instant::now());
            _ = writeln!(io::stderr(), "rendering: {:.0}%, {message}", 100.0 * done);
        }
        if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Drop for ProgressMeter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
