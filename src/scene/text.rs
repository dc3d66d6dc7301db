//! Reading a text file, however it was saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::error::{Diagnostic, Source};

/// Reads UTF-8, UTF-16 or, failing those, Latin-1, of at most `most_bytes`. Every line ends in `\n` alone.
pub(super) fn read(path: &Path, most_bytes: u64) -> Result<Arc<Source>, Diagnostic> {
    let name = path.display().to_string();
    let cannot = |cause: &dyn std::fmt::Display| Diagnostic::new(format!("cannot read {name}: {cause}"));
    let too_large = || cannot(&format_args!("it is larger than the limit of {} MiB", most_bytes >> 20));
    let file = File::open(path).map_err(|error| cannot(&error))?;
    if file.metadata().is_ok_and(|metadata| metadata.len() > most_bytes) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    if file.take(most_bytes + 1).read_to_end(&mut bytes).map_err(|error| cannot(&error))? as u64 > most_bytes {
        return Err(too_large());
    }
    let text = decode(bytes).filter(|text| !text.contains('\0')).ok_or_else(|| cannot(&"it is not a text file"))?;
    let text = Some(tidy(text)).filter(|text| !text.trim().is_empty()).ok_or_else(|| cannot(&"it is empty"))?;
    Ok(Arc::new(Source { name, text }))
}

fn decode(bytes: Vec<u8>) -> Option<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks::<2>() else { return None };
        char::decode_utf16(pairs.iter().map(|&pair| unit(pair))).collect::<Result<String, _>>().ok()
    };
    match bytes.as_slice() {
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes),
        _ => Some(
            String::from_utf8(bytes)
                .unwrap_or_else(|other| other.as_bytes().iter().map(|&byte| char::from(byte)).collect()),
        ),
    }
}

pub(super) fn tidy(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    if text.contains('\r') { text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
