//! The limit on connections from one address.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Arc, Mutex};

/// Returns what the limits for one address count by: an IPv4 address, or the /64 network of an IPv6 one.
///
/// Loopback has no such limits, and gives `None`: it is the operator, or a proxy that speaks for everybody.
pub fn client_of(address: IpAddr) -> Option<IpAddr> {
    match address.to_canonical() {
        address if address.is_loopback() => None,
        IpAddr::V6(address) => Some(Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into()),
        address => Some(address),
    }
}

/// Counts the open connections of each address.
pub struct Addresses {
    max_per_address: u32,
    counts: Mutex<HashMap<IpAddr, u32>>,
}

/// One counted connection. Dropping it makes room for another.
pub struct Counted {
    addresses: Arc<Addresses>,
    /// The connection's [`client_of`].
    pub client: Option<IpAddr>,
}

impl Addresses {
    /// Starts with no connections.
    pub fn new(max_per_address: u32) -> Arc<Self> {
        Arc::new(Self { max_per_address, counts: Mutex::default() })
    }

    /// Counts a connection, unless its address has all that it may have.
    pub fn admit(self: &Arc<Self>, address: IpAddr) -> Option<Counted> {
        let client = client_of(address);
        if let Some(client) = client {
            let mut counts = self.counts.lock().expect("no holder panics");
            let count = counts.entry(client).or_default();
            if *count >= self.max_per_address {
                return None;
            }
            *count += 1;
        }
        Some(Counted { addresses: self.clone(), client })
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        let Some(client) = self.client else { return };
        let mut counts = self.addresses.counts.lock().expect("no holder panics");
        match counts.get_mut(&client) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = counts.remove(&client),
        }
    }
}
