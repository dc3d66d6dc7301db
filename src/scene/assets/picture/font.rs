//! Fonts. Only those given here are used, so a machine's own change nothing.

use std::sync::{Arc, OnceLock};

use resvg::usvg;

use crate::error::Diagnostic;
use crate::scene::assets::files::{Loader, MAX_MEDIA_BYTES};
use crate::scene::schema::setting::nearest;

/// A TrueType or OpenType file.
pub(crate) type Font = Arc<[u8]>;
type Face = fn() -> &'static [u8];

/// The DejaVu faces.
const FONTS: [(&str, Face); 6] = [
    ("sans", dejavu::sans::regular),
    ("sans-bold", dejavu::sans::bold),
    ("sans-light", dejavu::sans::extra_light),
    ("serif", dejavu::serif::regular),
    ("serif-italic", dejavu::serif::italic),
    ("mono", dejavu::sans_mono::regular),
];

pub(crate) fn built_in_font(name: &str) -> Option<Font> {
    FONTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, font)| font().into())
}

/// Returns the built-in font called `name`, or else reads the file of that name.
pub(super) fn load(name: &str, loader: &mut Loader) -> Result<Font, Diagnostic> {
    if let Some(font) = built_in_font(name) {
        return Ok(font);
    }
    loader.bytes(name, MAX_MEDIA_BYTES).map_err(|error| {
        let names = FONTS.map(|(name, _)| name);
        let message = format!("the font \"{name}\" is not built in ({}), and is no file", names.join(", "));
        match nearest(name, names) {
            _ if error.help().is_some() || loader.path(name).exists() => error,
            Some(known) => Diagnostic::new(message).with_help(format!("did you mean \"{known}\"?")),
            None => Diagnostic::new(message)
                .with_help("give the path of a .ttf or .otf file; installed fonts are not searched"),
        }
    })
}

/// A resolver for usvg that answers every request with one font.
pub(super) struct OneFont {
    font: Font,
    /// The first character that the font was found to lack.
    pub lacks: OnceLock<char>,
}

impl OneFont {
    pub(super) fn new(font: Font) -> Self {
        Self { font, lacks: OnceLock::new() }
    }
}

impl usvg::FontResolver for OneFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(&self, character: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        _ = self.lacks.set(character);
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData::new(self.font.clone(), 0))
    }
}
