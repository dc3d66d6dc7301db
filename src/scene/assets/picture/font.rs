//! Fonts. A machine's own are used only where a scene names their family.

use std::sync::{Arc, LazyLock, OnceLock};

use resvg::usvg;
use skrifa::MetadataProvider;

use crate::error::Diagnostic;
use crate::scene::assets::files::{Loader, MAX_MEDIA_BYTES};
use crate::scene::schema::setting::nearest;

/// One face of a TrueType or OpenType file.
#[derive(Clone)]
pub(crate) struct Font {
    file: Arc<[u8]>,
    /// Which face it is, in a file that holds several.
    index: u32,
    /// The weight to set a variable font in, if one was asked for.
    pub(super) weight: Option<u32>,
}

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

/// The weight of a regular face.
const REGULAR: u32 = 400;

impl Font {
    fn of(file: impl Into<Arc<[u8]>>) -> Self {
        Self { file: file.into(), index: 0, weight: None }
    }

    /// Returns the lightest and the heaviest weight that the face can be set in, if it can be read.
    fn weights(&self) -> Option<[f32; 2]> {
        let face = skrifa::FontRef::from_index(&self.file, self.index).ok()?;
        let axis = face.axes().get_by_tag(skrifa::Tag::new(b"wght"));
        Some(axis.map_or([face.attributes().weight.value(); 2], |axis| [axis.min_value(), axis.max_value()]))
    }
}

fn built_in_font(name: &str) -> Option<Font> {
    FONTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, font)| Font::of(font()))
}

/// Returns the font for text that is no mask's.
pub(crate) fn default_font() -> Font {
    Font::of(dejavu::sans::regular())
}

/// The fonts that are installed on this machine. They are listed when a scene first names one.
static INSTALLED: LazyLock<fontdb::Database> = LazyLock::new(|| {
    let mut database = fontdb::Database::new();
    database.load_system_fonts();
    database
});

fn installed_families() -> impl Iterator<Item = &'static str> {
    INSTALLED.faces().flat_map(|face| &face.families).map(|(family, _)| family.as_str())
}

/// Returns the upright face of an installed `family` that is nearest to `weight`.
fn installed(family: &str, weight: u32) -> Option<Font> {
    let family = installed_families().find(|known| known.eq_ignore_ascii_case(family))?;
    let families = &[fontdb::Family::Name(family)];
    let query = fontdb::Query { families, weight: fontdb::Weight(weight as u16), ..Default::default() };
    INSTALLED.with_face_data(INSTALLED.query(&query)?, |file, index| Font { index, ..Font::of(file) })
}

/// Returns the error for a `name` that is no font of any kind.
fn unknown(name: &str) -> Diagnostic {
    let names = FONTS.map(|(name, _)| name);
    if cfg!(target_family = "wasm") {
        let mistake =
            Diagnostic::new(format!("the font \"{name}\" is not built in ({}), and no file", names.join(", ")));
        return match nearest(name, names) {
            Some(known) => mistake.with_help(format!("did you mean \"{known}\"?")),
            None => mistake.with_help("a page cannot use installed fonts; give the path of a .ttf or .otf file"),
        };
    }
    let message = format!("the font \"{name}\" is not built in ({}), not installed, and no file", names.join(", "));
    match nearest(name, names).or_else(|| nearest(name, installed_families())) {
        Some(known) => Diagnostic::new(message).with_help(format!("did you mean \"{known}\"?")),
        None => Diagnostic::new(message).with_help("install it, or give the path of a .ttf or .otf file"),
    }
}

/// Returns the built-in font called `name`, or else the file of that name, or else the installed family.
fn find(name: &str, weight: u32, loader: &mut Loader) -> Result<Font, Diagnostic> {
    if let Some(font) = built_in_font(name) {
        return Ok(font);
    }
    let weight = if weight == 0 { REGULAR } else { weight };
    // The digest of an installed face is kept under this name, so a recipe can tell another version of it.
    let face_name = format!("{name} {weight}");
    let error = match loader.bytes(name, MAX_MEDIA_BYTES) {
        Ok(file) => return Ok(Font::of(file)),
        Err(error) => error,
    };
    let is_file = loader.path(name).exists() || (error.help().is_some() && !loader.expects(&face_name));
    if is_file {
        return Err(error);
    }
    let font = installed(name, weight).ok_or_else(|| unknown(name))?;
    if !loader.adopt(&face_name, &font.file) {
        let message = format!("the installed font \"{name}\" is not the one that the recipe was made with");
        return Err(Diagnostic::new(message).with_help("install the same version of it"));
    }
    Ok(font)
}

/// Finds a font, and sets it in `weight` unless that is 0. A font that cannot have that weight gets a warning.
pub(super) fn load(name: &str, weight: u32, loader: &mut Loader) -> Result<Font, Diagnostic> {
    let font = find(name, weight, loader)?;
    if weight == 0 {
        return Ok(font);
    }
    if let Some([lightest, heaviest]) = font.weights() {
        let nearest = (weight as f32).min(heaviest).max(lightest);
        if nearest != weight as f32 {
            loader.warnings.push(format!("the font \"{name}\" has no weight {weight}, so it is set in {nearest}"));
        }
    }
    Ok(Font { weight: Some(weight), ..font })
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
        Some(usvg::FontData::new(self.font.file.clone(), self.font.index))
    }
}
