//! The engine's errors and warnings as Python's, and Ctrl-C.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use throng::ErrorKind;

pyo3::import_exception!(throng.errors, InputError);
pyo3::import_exception!(throng.errors, DeviceError);
pyo3::import_exception!(throng.errors, EncoderError);
pyo3::import_exception!(throng.errors, WriteError);

/// How often a long call lets Python see to its signals.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

pub type Outcome<T = ()> = Result<T, Failure>;

/// An exception on its way to Python.
pub struct Failure(PyErr);

impl Failure {
    pub fn input(message: impl Into<String>) -> Self {
        Self(InputError::new_err(message.into()))
    }
}

impl From<throng::Error> for Failure {
    fn from(error: throng::Error) -> Self {
        let message = error.to_string();
        Self(match error.kind() {
            ErrorKind::Invalid | ErrorKind::Unreadable | ErrorKind::TooLarge => InputError::new_err(message),
            ErrorKind::Unwritable => WriteError::new_err(message),
            ErrorKind::Encoder => EncoderError::new_err(message),
            _ => DeviceError::new_err(message),
        })
    }
}

impl From<PyErr> for Failure {
    fn from(exception: PyErr) -> Self {
        Self(exception)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

/// Looks in on Python now and then during a call that has released the GIL, and keeps any exception that is raised.
pub struct Interrupts {
    last_look: Instant,
    raised: Option<PyErr>,
}

impl Interrupts {
    pub fn new() -> Self {
        Self { last_look: Instant::now(), raised: None }
    }

    /// Runs Python's signal handlers and then `callback`, if that is due or `is_urgent`. Breaks if either raises.
    pub fn check_with(
        &mut self,
        is_urgent: bool,
        callback: impl FnOnce(Python<'_>) -> PyResult<()>,
    ) -> ControlFlow<()> {
        if is_urgent || self.last_look.elapsed() >= SIGNAL_INTERVAL {
            self.raised = Python::attach(|py| py.check_signals().and_then(|()| callback(py))).err();
            self.last_look = Instant::now();
        }
        if self.raised.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    pub fn check(&mut self) -> ControlFlow<()> {
        self.check_with(false, |_| Ok(()))
    }

    /// Fails with the exception that stopped the call, if one did.
    pub fn finish(self) -> Outcome {
        self.raised.map_or(Ok(()), |exception| Err(exception.into()))
    }
}
