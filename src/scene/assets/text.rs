//! Reading a text file, however it was saved.

use std::path::Path;
use std::sync::Arc;

use super::files;
use super::files::cannot_read;
use crate::error::{Diagnostic, Source};

/// Reads and decodes a text file of up to `max_bytes`.
pub(crate) fn read(path: &Path, max_bytes: u64) -> Result<Arc<Source>, Diagnostic> {
    source(path, &files::read(path, max_bytes)?)
}

/// Decodes `bytes`, which are the contents of the file at `path`. It is an error if they are not text, or are blank.
pub(crate) fn source(path: &Path, bytes: &[u8]) -> Result<Arc<Source>, Diagnostic> {
    match decode(bytes) {
        None => Err(cannot_read(path, "it is not a text file")),
        Some(text) if text.trim().is_empty() => Err(cannot_read(path, "it is empty")),
        Some(text) => Ok(Arc::new(Source { name: path.display().to_string(), text })),
    }
}

/// Decodes UTF-8, UTF-16 or, failing those, Latin-1; `None` if the bytes are not text. Every line ends in `\n` alone.
pub(crate) fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks::<2>() else { return None };
        char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).collect::<Result<String, _>>().ok()
    };
    // UTF-16 starts with a byte order mark, or else with a character one of whose two bytes is zero.
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes)?,
        _ => match str::from_utf8(bytes) {
            Ok(utf8) => utf8.into(),
            Err(_) => bytes.iter().map(|&latin1| char::from(latin1)).collect(),
        },
    };
    (!text.contains('\0')).then(|| normalize(text))
}

/// Drops a byte order mark, and makes every line end in `\n` alone.
pub(crate) fn normalize(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if text.contains('\r') { text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
