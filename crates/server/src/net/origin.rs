//! The check that keeps other sites' pages from connecting through a visitor's browser.

use std::net::IpAddr;
use std::str::FromStr;

use axum::http::Uri;

/// Where a page comes from: a scheme, a host and a port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    is_https: bool,
    /// In lower case.
    host: String,
    port: u16,
}

impl FromStr for Origin {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write it like https://ants.example.org, with no path";
        let uri: Uri = text.parse().map_err(|_| FORM)?;
        let (is_https, default_port) = match uri.scheme_str() {
            Some("http") => (false, 80),
            Some("https") => (true, 443),
            _ => return Err(FORM),
        };
        let host = uri.host().filter(|_| uri.path() == "/").ok_or(FORM)?;
        Ok(Self { is_https, host: host.to_ascii_lowercase(), port: uri.port_u16().unwrap_or(default_port) })
    }
}

impl Origin {
    /// Whether the host is `localhost` or a number. Any other name could be a stranger's that has been pointed at this
    /// server, which is DNS rebinding.
    fn has_fixed_host(&self) -> bool {
        self.host == "localhost" || self.host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    }
}

/// Returns whether a request with these `Origin` and `Host` headers may open a WebSocket.
///
/// A program that is no browser sends no origin, and may. A page may if its origin is `listed`, or if it is this
/// server's own page and was reached without a name.
pub fn is_allowed(origin: Option<&str>, host: Option<&str>, listed: &[Origin]) -> bool {
    let Some(origin) = origin else { return true };
    let Ok(origin) = origin.parse::<Origin>() else { return false };
    let own = host.and_then(|host| format!("http://{host}").parse::<Origin>().ok());
    listed.contains(&origin) || (origin.has_fixed_host() && own == Some(origin))
}
