//! What the libraries under throng say on standard error.

use log::{Level, LevelFilter, Log, Metadata, Record};

use super::failure::warn;

/// Passes on what resvg leaves out of a drawing, which it reports only to the log.
struct SvgWarnings;

impl Log for SvgWarnings {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn && ["usvg", "resvg"].iter().any(|name| metadata.target().starts_with(name))
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let message = record.args().to_string();
        // A character that the font lacks is an error, which is reported once, with its mask.
        if !message.starts_with("No fonts with") {
            warn(format_args!("in an SVG: {message}"));
        }
    }

    fn flush(&self) {}
}

/// Mesa's device-selection layer asks Wayland which GPU drives the screen, and without `XDG_RUNTIME_DIR` that prints
/// an error which means nothing. So the layer is then turned off, unless the user is choosing a device through it.
#[expect(unsafe_code)]
fn quiet_mesa() {
    let is_set = |name: &str| std::env::var_os(name).is_some();
    let has_runtime_dir =
        std::env::var_os("XDG_RUNTIME_DIR").is_some_and(|path| std::path::Path::new(&path).is_absolute());
    if cfg!(target_os = "linux") && !has_runtime_dir && !is_set("MESA_VK_DEVICE_SELECT") && !is_set("DRI_PRIME") {
        // SAFETY: `prepare` is called before there is any other thread to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// Quiets Mesa, and installs the logger. It must be the first thing that the program does.
pub fn prepare() {
    quiet_mesa();
    if log::set_logger(&SvgWarnings).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
}
