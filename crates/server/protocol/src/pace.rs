//! Flow control. A client says how many updates it has had, and the server does not run far ahead of that.
//!
//! TCP alone would not do: its buffers hold many minutes of a stream this thin.

use crate::messages::ClientMessage;

/// The seconds of updates that the server sends beyond the client's last receipt.
pub const WINDOW_SECONDS: u32 = 5;
/// The seconds of updates between a client's receipts.
const RECEIPT_SECONDS: u64 = 2;

/// Counts a connection's updates, or its turns, and says when a receipt is due.
pub struct Receipts {
    updates: u64,
    updates_per_receipt: u64,
}

impl Receipts {
    /// Starts counting for a server that sends so many updates a second.
    pub fn new(updates_per_second: u32) -> Self {
        Self { updates: 0, updates_per_receipt: RECEIPT_SECONDS * u64::from(updates_per_second) }
    }

    /// Counts one update, and returns a receipt to send if one is due.
    pub fn count(&mut self) -> Option<ClientMessage> {
        self.updates += 1;
        self.updates
            .is_multiple_of(self.updates_per_receipt)
            .then_some(ClientMessage::Receipt { updates: self.updates })
    }
}
