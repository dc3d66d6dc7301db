//! What can go wrong.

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
        /// The file.
        path: PathBuf,
        /// The cause.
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
    /// The driver reset or lost the device. A checkpoint from before goes on on another.
    DeviceLost,
    /// The device failed in another way.
    DeviceFailed,
    /// ffmpeg is missing, or failed.
    Encoder,
    /// A window could not be opened, or a sketch was misused.
    Window,
}

// `Error::Device` holds only a text, so these phrases in it are what tell its kinds apart.
pub(crate) const DEVICE_LOST: &str = "the device was lost";
pub(crate) const NO_ADAPTER: &str = "needs a GPU adapter, and none was found";
pub(crate) const OUT_OF_MEMORY: &str = "out of memory; lower the count or the size";

impl Error {
    /// Returns what sort of trouble this is.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Input(diagnostic) => diagnostic.kind,
            Self::Device(text) if text.contains(DEVICE_LOST) => ErrorKind::DeviceLost,
            Self::Device(text) if text.contains(NO_ADAPTER) => ErrorKind::NoAdapter,
            Self::Device(text) if text.contains(OUT_OF_MEMORY) => ErrorKind::TooLarge,
            Self::Device(_) => ErrorKind::DeviceFailed,
            Self::Encoder(_) => ErrorKind::Encoder,
            Self::Window(_) => ErrorKind::Window,
            Self::Write { .. } => ErrorKind::Unwritable,
        }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }

    pub(crate) fn unreadable(message: String) -> Self {
        Diagnostic::new(message).of_kind(ErrorKind::Unreadable).into()
    }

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

/// A text that was read, and what it is called.
#[derive(Debug)]
pub(crate) struct Source {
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

    pub(crate) fn about(self, path: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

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
        Some((&source.name, 1 + source.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count()))
    }

    /// The text of that file, and the bytes at fault.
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
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
