//! Reading a text file, however it was saved.

use std::path::Path;
use std::sync::Arc;

use super::files;
use super::files::cannot_read;
use crate::error::{Diagnostic, Source};

pub(crate) fn read(path: &Path, most_bytes: u64) -> Result<Arc<Source>, Diagnostic> {
    source(path, &files::read(path, most_bytes)?)
}

/// The text of the file at `path`, which holds `bytes`.
pub(crate) fn source(path: &Path, bytes: &[u8]) -> Result<Arc<Source>, Diagnostic> {
    match decode(bytes) {
        None => Err(cannot_read(path, "it is not a text file")),
        Some(text) if text.trim().is_empty() => Err(cannot_read(path, "it is empty")),
        Some(text) => Ok(Arc::new(Source { name: path.display().to_string(), text })),
    }
}

/// Reads UTF-8, UTF-16 or, failing those, Latin-1. Every line ends in `\n` alone.
pub(crate) fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks::<2>() else { return None };
        char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).collect::<Result<String, _>>().ok()
    };
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(|&byte| char::from(byte)).collect(), String::from),
    };
    (!text.contains('\0')).then(|| tidy(text))
}

pub(crate) fn tidy(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if text.contains('\r') { text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
