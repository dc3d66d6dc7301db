//! Requests that wait their turn. One that acts on a tick waits for any seek that was asked for before it.

use std::collections::VecDeque;

use crate::app::messages::Request;

/// A seek with more ticks than this to go holds nothing up once the user has asked to go elsewhere, or to quit.
const LONG_SEEK_TICKS: u64 = 600;

/// Returns whether the request's result depends on the tick at which it is handled.
fn acts_on_a_tick(request: &Request) -> bool {
    matches!(
        request,
        Request::Apply(_)
            | Request::Edit(..)
            | Request::EditKeyframes(..)
            | Request::Hold(..)
            | Request::Release
            | Request::KeepView
            | Request::Screenshot
            | Request::Export(_)
    )
}

fn cancels_a_seek(request: &Request) -> bool {
    matches!(
        request,
        Request::Seek(_) | Request::SeekEnd | Request::Reseed | Request::Restart | Request::Abandon(_) | Request::Quit
    )
}

/// The requests that have been received and not yet handled, oldest first.
#[derive(Default)]
pub(super) struct Inbox(VecDeque<Request>);

impl Inbox {
    pub(super) fn extend(&mut self, requests: impl IntoIterator<Item = Request>) {
        self.0.extend(requests);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn take_all(&mut self) -> VecDeque<Request> {
        std::mem::take(&mut self.0)
    }

    pub(super) fn peek(&self) -> Option<&Request> {
        self.0.front()
    }

    /// Removes and returns the oldest request, unless that has to wait for a seek in progress.
    pub(super) fn next(&mut self, ticks_left_to_seek: Option<u64>) -> Option<Request> {
        if let Some(ticks_left) = ticks_left_to_seek
            && acts_on_a_tick(self.peek()?)
        {
            let gives_up_on_seek = ticks_left > LONG_SEEK_TICKS && self.0.iter().any(cancels_a_seek);
            if !gives_up_on_seek {
                return None;
            }
        }
        self.0.pop_front()
    }
}
