//! Which file names stand for footage: videos, and numbered files such as `frames/%04d.png`.

use super::files::Loader;

/// The endings of the files that a mask plays.
const VIDEO_ENDINGS: [&str; 17] = [
    "avi", "flv", "gif", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg", "mpg", "mts", "mxf", "ogv", "ts", "webm", "wmv",
    "y4m",
];

/// A name with `%d` or `%04d` in place of a frame's number.
#[cfg_attr(not(feature = "masks"), expect(dead_code))]
pub(crate) struct Pattern<'a> {
    pub text: &'a str,
    /// What comes before the number, any folders included.
    pub prefix: &'a str,
    suffix: &'a str,
}

impl<'a> Pattern<'a> {
    /// Returns the pattern that `name` is, if it is one.
    pub(crate) fn of(name: &'a str) -> Option<Self> {
        let (prefix, rest) = name.rsplit_once('%')?;
        let (width, suffix) = rest.split_once('d')?;
        // A name from an address, such as `my%20dog.png`, is no pattern.
        let is_width = matches!(width.as_bytes(), [] | [b'0', b'1'..=b'9']);
        let ends_number = !suffix.starts_with(char::is_alphanumeric) && !suffix.contains(['/', '\\']);
        (is_width && ends_number).then_some(Self { text: name, prefix, suffix })
    }

    /// Returns the number of the file called `name`, if that matches.
    #[cfg(feature = "masks")]
    pub(crate) fn number_in(&self, name: &str) -> Option<u64> {
        let digits = name.strip_prefix(self.prefix)?.strip_suffix(self.suffix)?;
        digits.parse::<u32>().ok().map(u64::from)
    }
}

/// Whether a mask's `file` is played. A still picture is still, whatever it is called.
pub(crate) fn is_footage(name: &str, loader: &Loader) -> bool {
    let is_still =
        || matches!(loader.first_bytes(name), Some([0x89, b'P', b'N', b'G'] | [0xff, 0xd8, ..] | [b'<', ..]));
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_video = VIDEO_ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending));
    (is_video || Pattern::of(name).is_some()) && !is_still()
}
