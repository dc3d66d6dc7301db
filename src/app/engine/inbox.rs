//! Orders that wait their turn. One that acts on a tick waits for the winding that was asked for before it.

use std::collections::VecDeque;

use crate::app::messages::Request;

/// A winding with more ticks than this to go holds nothing up once the user has asked to go elsewhere, or to quit.
const LONG_WINDING: u64 = 600;

impl Request {
    fn acts_on_a_tick(&self) -> bool {
        matches!(
            self,
            Self::Apply(_)
                | Self::Edit(..)
                | Self::Hold(..)
                | Self::Release
                | Self::KeepView
                | Self::Screenshot
                | Self::Export(_)
        )
    }

    fn calls_off_a_winding(&self) -> bool {
        matches!(self, Self::Seek(_) | Self::SeekEnd | Self::Reseed | Self::Restart | Self::Abandon(_) | Self::Quit)
    }
}

#[derive(Default)]
pub(super) struct Inbox(VecDeque<Request>);

impl Inbox {
    pub(super) fn add(&mut self, requests: impl Iterator<Item = Request>) {
        self.0.extend(requests);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn drain(&mut self) -> impl Iterator<Item = Request> {
        self.0.drain(..)
    }

    pub(super) fn peek(&self) -> Option<&Request> {
        self.0.front()
    }

    /// The oldest order, unless it has to wait. `winding` is how many ticks there are to go.
    pub(super) fn next(&mut self, winding: Option<u64>) -> Option<Request> {
        let stands = |ticks: u64| ticks <= LONG_WINDING || !self.0.iter().any(Request::calls_off_a_winding);
        if self.peek()?.acts_on_a_tick() && winding.is_some_and(stands) { None } else { self.0.pop_front() }
    }
}
