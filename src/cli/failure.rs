//! Results go to standard output; what went wrong goes to standard error, with its exit status.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::Mutex;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use throng::{Diagnostic, Error};

pub type Outcome<T = ()> = Result<T, Failure>;

pub enum Failure {
    Library(Error),
    BadInput(String),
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
    pub fn report(self) -> ExitCode {
        let (text, status) = match self {
            Self::Library(Error::Input(diagnostic)) => (annotated(&diagnostic), 2),
            Self::Library(error) => (format!("error: {error}"), 1),
            Self::BadInput(message) => (format!("error: {message}"), 2),
            Self::Failed(message) => (format!("error: {message}"), 1),
        };
        _ = writeln!(io::stderr(), "{text}");
        ExitCode::from(status)
    }
}

/// The mistake, under the line that holds it.
fn annotated(diagnostic: &Diagnostic) -> String {
    let snippet = diagnostic.location().zip(diagnostic.excerpt());
    let snippet = snippet.map(|((name, _), (text, span))| {
        Snippet::source(text).path(name).annotation(AnnotationKind::Primary.span(span))
    });
    let help = diagnostic.help().map(|help| Level::HELP.message(help));
    let group = Group::with_title(Level::ERROR.primary_title(diagnostic.message())).elements(snippet).elements(help);
    let colored = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    if colored { Renderer::styled() } else { Renderer::plain() }.render(&[group])
}

/// Prints a result. A reader that has stopped listening, like `head`, is no failure.
pub fn say(text: impl std::fmt::Display) -> Outcome {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Failed(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// A line on standard error.
pub fn note(text: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "{text}");
}

/// Says what is ignored, dropped or guessed, unless that has been said already.
pub fn warn(text: impl std::fmt::Display) {
    static SAID: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    // A warning can quote a file, which must not drive the terminal.
    let line = format!("note: {text}").replace(char::is_control, " ");
    if SAID.lock().is_ok_and(|mut said| said.insert(line.clone())) {
        note(line);
    }
}
