//! A flock's `sprite`: one that is built in, or the frames of a file.

use super::Flock;
use crate::scene::assets::built_in_sprites::BIRD_FPS;
use crate::scene::schema::setting::{ANY, Range, Refusal, Setting, choice, suggest};
use crate::scene::schema::value::Value;

/// The most frames in one sheet.
const MAX_FRAMES: u32 = 256;
const MAX_FPS: f64 = 1000.0;
const DEFAULT_FPS: f64 = 12.0;

choice! {
    /// What an agent is drawn as.
    Sprite {
        /// A disc.
        Dot = "dot",
        /// An opaque fish that faces its way and beats its tail. Higher ids are in front.
        Fish = "fish",
        /// A bird from above, which beats its wings. Its size is its span.
        Bird = "bird",
        /// A soft head, with a tail that thins and fades.
        Streak = "streak",
        /// A triangle that points its way.
        Triangle = "triangle",
        /// A square.
        Square = "square",
    }
}

/// A PNG, JPEG or SVG that agents are drawn as. It faces right, and may hold the frames of an animation.
///
/// ```
/// use throng::{Flock, SpriteSheet};
///
/// let leaves = Flock::new(5000).sprite_sheet(SpriteSheet::new("leaf.png").frames(8).fps(12.0));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "texture", alias = "flipbook")]
pub struct SpriteSheet {
    pub(crate) file: String,
    pub(crate) frames: u32,
    columns: Option<u32>,
    fps: f64,
}

impl SpriteSheet {
    /// Creates a sheet of one frame.
    pub fn new(file: impl Into<String>) -> Self {
        Self { file: file.into(), frames: 1, columns: None, fps: DEFAULT_FPS }
    }

    /// Sets how many frames of equal size the picture holds, in reading order.
    #[must_use]
    pub fn frames(self, frames: u32) -> Self {
        Self { frames, ..self }
    }

    /// Sets how many frames there are in a row. Unless set, they are all in one.
    #[must_use]
    pub fn columns(self, columns: u32) -> Self {
        Self { columns: Some(columns), ..self }
    }

    /// Sets the frames a second: 12 unless set. Each agent starts at a frame of its own, and at 0 it keeps that.
    #[must_use]
    pub fn fps(self, fps: f64) -> Self {
        Self { fps, ..self }
    }

    /// Returns the columns and rows of frames.
    #[cfg(feature = "masks")]
    pub(crate) fn grid(&self) -> glam::UVec2 {
        let columns = self.columns.unwrap_or(self.frames);
        glam::UVec2::new(columns, self.frames.div_ceil(columns))
    }

    /// Reads a table, which has these `keys`.
    fn read<'a>(value: &Value, mut keys: impl Iterator<Item = &'a String>) -> Result<Self, Refusal> {
        const KEYS: [&str; 4] = ["file", "frames", "columns", "fps"];
        if let Some(key) = keys.find(|key| !KEYS.contains(&key.as_str())) {
            return Err(Refusal::hint(format!("`{key}` is unknown; {}", suggest(key, &KEYS))));
        }
        let file = value.get("file").and_then(Value::as_str).filter(|file| !file.is_empty());
        let file = file.ok_or_else(|| Refusal::hint("it needs `file`, the name of a picture"))?;
        let frames = option(value, "frames", 1.0..=MAX_FRAMES.into())?.unwrap_or(1);
        let columns = option(value, "columns", 1.0..=f64::from(frames))?;
        let fps = option(value, "fps", 0.0..=MAX_FPS)?.unwrap_or(DEFAULT_FPS);
        Ok(Self { file: file.into(), frames, columns, fps })
    }
}

/// Reads the entry `key` of a sheet, if it has one.
fn option<T: Setting>(sheet: &Value, key: &str, range: Range) -> Result<Option<T>, Refusal> {
    let wrong = |_| Refusal::hint(format!("`{key}` must be {}", T::accepts(&range)));
    sheet.get(key).map(|value| T::read(value, &range).map_err(wrong)).transpose()
}

impl From<SpriteSheet> for Value {
    fn from(SpriteSheet { file, frames, columns, fps }: SpriteSheet) -> Self {
        let entries = [("file", file.into()), ("frames", frames.into()), ("fps", fps.into())];
        Self::table(entries.into_iter().chain(columns.map(|columns| ("columns", columns.into()))))
    }
}

impl Flock {
    /// Draws each agent as a picture from a file. It sets the key `sprite`.
    #[must_use]
    pub fn sprite_sheet(mut self, sheet: SpriteSheet) -> Self {
        self.values.insert("sprite", sheet.into());
        self
    }
}

/// A checked `sprite`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SpriteSource {
    BuiltIn(Sprite),
    File(SpriteSheet),
}

impl Default for SpriteSource {
    fn default() -> Self {
        Self::BuiltIn(Sprite::Dot)
    }
}

impl SpriteSource {
    pub(crate) fn is(&self, sprite: Sprite) -> bool {
        *self == Self::BuiltIn(sprite)
    }

    pub(crate) fn is_file(&self) -> bool {
        matches!(self, Self::File(_))
    }

    /// Returns the frames that it plays in a second.
    pub(crate) fn fps(&self) -> f64 {
        match self {
            Self::File(sheet) => sheet.fps,
            Self::BuiltIn(Sprite::Bird) => BIRD_FPS,
            Self::BuiltIn(_) => 0.0,
        }
    }
}

impl Setting for SpriteSource {
    type Argument = Sprite;

    const CHOICES: &[&str] = Sprite::CHOICES;

    fn accepts(_: &Range) -> String {
        let names = Sprite::CHOICES.iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ");
        format!("{names}, a picture's file, or {{ file = \"leaf.png\", frames = 8, columns = 4, fps = 12 }}")
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        match value {
            Value::Table(entries) => SpriteSheet::read(value, entries.keys()).map(Self::File),
            Value::Text(file) if file.contains('.') => Ok(Self::File(SpriteSheet::new(file))),
            _ => Sprite::read(value, &ANY).map(Self::BuiltIn),
        }
    }

    fn write(&self) -> Value {
        match self {
            Self::BuiltIn(sprite) => sprite.write(),
            Self::File(sheet) => sheet.clone().into(),
        }
    }
}
