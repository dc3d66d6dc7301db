//! The crate's errors, and the diagnostics that point at a mistake in the input.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done. The text names the thing, its value and the limit.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene, a file that it names or an argument is wrong, or asks for more than the device holds.
    #[error("{0}")]
    Input(Box<Diagnostic>),
    /// There is no such adapter, or it failed.
    #[error("{0}")]
    Device(String),
    /// ffmpeg is missing, or failed.
    #[error("{0}")]
    Encoder(String),
    /// A window could not be opened, or a sketch was misused.
    #[error("{0}")]
    Window(String),
    /// A file could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file that could not be written.
        path: PathBuf,
        /// The operating system's error.
        source: std::io::Error,
    },
}

/// What sort of trouble an [`Error`] is, for a program that acts on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A scene, a command or an argument is wrong.
    Invalid,
    /// A world or a frame needs more than the device has. A smaller one, or another device, may do.
    TooLarge,
    /// A file could not be opened, read or decoded.
    Unreadable,
    /// A file could not be written.
    Unwritable,
    /// A GPU adapter was asked for, and there is none.
    NoAdapter,
    /// The driver reset or lost the device. An earlier checkpoint can be restored on another device.
    DeviceLost,
    /// Two machines of a farm disagree about the same frames.
    #[doc(hidden)]
    FaultyNode,
    /// The device failed in another way.
    DeviceFailed,
    /// ffmpeg is missing, or failed.
    Encoder,
    /// A window could not be opened, or a sketch was misused.
    Window,
}

// `Error::Device` holds only a text, so `Error::kind` tells its kinds apart by phrases in that text.

/// The phrase that marks an [`Error::Device`] as [`ErrorKind::DeviceLost`].
pub(crate) const DEVICE_LOST: &str = "the device was lost";
/// The phrase that marks an [`Error::Device`] as [`ErrorKind::NoAdapter`].
pub(crate) const NO_ADAPTER: &str = "needs a GPU adapter, and none was found";
/// The phrase that marks an [`Error::Device`] as [`ErrorKind::TooLarge`].
pub(crate) const OUT_OF_MEMORY: &str = "out of memory; lower the count or the size";
/// The phrase that marks an [`Error::Device`] as [`ErrorKind::FaultyNode`].
pub(crate) const IS_FAULTY: &str = "is faulty:";

impl Error {
    /// Returns what sort of trouble this is.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Input(diagnostic) => diagnostic.kind,
            Self::Device(text) if text.contains(DEVICE_LOST) => ErrorKind::DeviceLost,
            Self::Device(text) if text.contains(NO_ADAPTER) => ErrorKind::NoAdapter,
            Self::Device(text) if text.contains(OUT_OF_MEMORY) => ErrorKind::TooLarge,
            Self::Device(text) if text.contains(IS_FAULTY) => ErrorKind::FaultyNode,
            Self::Device(_) => ErrorKind::DeviceFailed,
            Self::Encoder(_) => ErrorKind::Encoder,
            Self::Window(_) => ErrorKind::Window,
            Self::Write { .. } => ErrorKind::Unwritable,
        }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }

    pub(crate) fn too_large(message: String) -> Self {
        Diagnostic::new(message).of_kind(ErrorKind::TooLarge).into()
    }

    pub(crate) fn unreadable(message: String) -> Self {
        Diagnostic::new(message).of_kind(ErrorKind::Unreadable).into()
    }

    /// Returns a function for `map_err` that reports a failure to write `path`.
    #[cfg(feature = "export")]
    pub(crate) fn write(path: &std::path::Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Write { path: path.into(), source }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(Box::new(diagnostic))
    }
}

/// An input file, which a diagnostic can point into.
#[derive(Debug)]
pub(crate) struct Source {
    /// What messages call the file.
    pub name: String,
    pub text: String,
}

/// A mistake in the input: what it is, where it is, and what to do.
#[derive(Clone)]
pub struct Diagnostic {
    kind: ErrorKind,
    message: String,
    help: Option<String>,
    /// The dotted path of the parameter at fault.
    pub(crate) path: Option<String>,
    /// The file that holds the mistake, and the range of bytes at fault.
    place: Option<(Arc<Source>, Range<usize>)>,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Invalid, message: message.into(), help: None, path: None, place: None }
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Names the parameter at fault, by its dotted path.
    pub(crate) fn about(self, path: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// Points at the bytes `span` of `source`.
    pub(crate) fn at(self, source: &Arc<Source>, span: Range<usize>) -> Self {
        Self { place: Some((source.clone(), span)), ..self }
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The dotted path of the parameter at fault, such as `flock.birds.count`, if the mistake is in one.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// What to do about the mistake.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The name of the file that holds the mistake, and the line, from 1.
    pub fn location(&self) -> Option<(&str, usize)> {
        let (source, span) = self.place.as_ref()?;
        let lines_before = source.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        Some((&source.name, 1 + lines_before))
    }

    /// The text of the file that holds the mistake, and the range of bytes at fault.
    pub fn excerpt(&self) -> Option<(&str, Range<usize>)> {
        self.place.as_ref().map(|(source, span)| (source.text.as_str(), span.clone()))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, line)) = self.location() {
            write!(f, "{name}:{line}: ")?;
        }
        f.write_str(&self.message)?;
        if let Some(help) = &self.help {
            write!(f, "; {help}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
