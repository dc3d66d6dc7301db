//! Results go to standard output; what went wrong goes to standard error, with its exit status.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use throng::{Diagnostic, Error};

const STATUS_FAILED: u8 = 1;
const STATUS_BAD_INPUT: u8 = 2;

pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command failed.
pub enum Failure {
    Library(Error),
    /// A mistake in what the user asked for.
    BadInput(String),
    /// A failure that the input did not cause.
    Failed(String),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Library(error) => error.fmt(f),
            Self::BadInput(message) | Self::Failed(message) => f.write_str(message),
        }
    }
}

impl Failure {
    /// Prints the failure on standard error, and returns its exit status.
    pub fn report(self) -> u8 {
        let (text, status) = match self {
            Self::Library(Error::Input(diagnostic)) => (annotated(&diagnostic), STATUS_BAD_INPUT),
            Self::Library(error) => (format!("error: {error}"), STATUS_FAILED),
            Self::BadInput(message) => (format!("error: {message}"), STATUS_BAD_INPUT),
            Self::Failed(message) => (format!("error: {message}"), STATUS_FAILED),
        };
        _ = writeln!(io::stderr(), "{text}");
        status
    }
}

/// Renders a diagnostic as a compiler would, with the line that holds the mistake.
fn annotated(diagnostic: &Diagnostic) -> String {
    let snippet = diagnostic.location().zip(diagnostic.excerpt());
    let snippet = snippet.map(|((name, _), (text, span))| {
        Snippet::source(text).path(name).annotation(AnnotationKind::Primary.span(span))
    });
    let help = diagnostic.help().map(|help| Level::HELP.message(help));
    let group = Group::with_title(Level::ERROR.primary_title(diagnostic.message())).elements(snippet).elements(help);
    let colored = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let renderer = if colored { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group])
}

/// Prints a result on standard output. A reader that has stopped listening, like `head`, is no failure.
pub fn say(text: impl std::fmt::Display) -> Outcome {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Failed(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a line on standard error.
pub fn note(text: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{text}");
}

/// Prints a note on standard error about something that is ignored, dropped or guessed. Each text is printed only once.
pub fn warn(text: impl std::fmt::Display) {
    static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    // A warning can quote a file, which must not drive the terminal.
    let line = format!("note: {text}").replace(char::is_control, " ");
    if PRINTED.lock().is_ok_and(|mut printed| printed.insert(line.clone())) {
        note(line);
    }
}

/// Prints each of the warnings, as `warn` does.
pub fn warn_all(warnings: impl IntoIterator<Item = impl std::fmt::Display>) {
    for warning in warnings {
        warn(warning);
    }
}
