//! The server's side of flow control.

/// Counts a connection's updates or turns, and the client's receipts for them.
#[derive(Default)]
pub struct Window {
    sent: u64,
    received: u64,
}

impl Window {
    pub fn count_sent(&mut self) {
        self.sent += 1;
    }

    /// Takes a client's word for how many it has had, as far as that is possible.
    pub fn take_receipt(&mut self, updates: u64) {
        self.received = updates.min(self.sent);
    }

    /// Returns how many have been sent since the last that there is a receipt for.
    pub fn in_flight(&self) -> u64 {
        self.sent - self.received
    }
}
