//! Grids of materials from PNG and Moving AI files.

use std::io::Cursor;
use std::sync::Arc;

use glam::UVec2;

use super::files::{Loader, cannot_read};
use super::text;
use crate::error::{Diagnostic, Source};
use crate::scene::schema::color::Color;
use crate::scene::schema::setting::{ANY, Setting};
use crate::scene::schema::shape::{Legend, Material};
use crate::scene::tables::terrain::{MAX_CELLS, MAX_SIDE};

/// The largest map, in UTF-16 and with room to spare.
const MAX_BYTES: u64 = 256 << 20;
/// How far a pixel's channels may be from a legend's colour, for editors that shift colours a little.
const COLOR_TOLERANCE: u8 = 8;

#[derive(Debug)]
pub(crate) struct Map {
    pub size: UVec2,
    /// Row by row.
    pub cells: Vec<Material>,
}

pub(crate) fn check_size(size: UVec2) -> Result<(), String> {
    if size.min_element() == 0 || size.max_element() > MAX_SIDE || size.as_u64vec2().element_product() > MAX_CELLS {
        return Err(format!(
            "{}x{} cells, but sides must be from 1 to {MAX_SIDE}, with {MAX_CELLS} cells at most",
            size.x, size.y
        ));
    }
    Ok(())
}

impl Map {
    /// The contents tell which kind of file it is.
    pub(crate) fn read(loader: &mut Loader, name: &str, legend: &Legend) -> Result<Self, Diagnostic> {
        let (bytes, path) = (loader.bytes(name, MAX_BYTES)?, loader.path(name));
        if bytes.starts_with(b"\x89PNG") || path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png")) {
            Self::from_png(Cursor::new(&bytes), legend).map_err(|cause| cannot_read(&path, cause))
        } else {
            Self::from_text(text::source(&path, &bytes)?, legend)
        }
    }

    fn from_png(file: Cursor<&[u8]>, legend: &Legend) -> Result<Self, String> {
        let entry = |(key, &material): (&String, &Material)| {
            let color = Color::read(&key.as_str().into(), &ANY)
                .map_err(|_| format!("\"{key}\" in the legend is not a colour"))?;
            Ok((color.0, material))
        };
        let legend = legend.iter().map(entry).collect::<Result<Vec<_>, String>>()?;
        let broken = |error: png::DecodingError| format!("it is not a whole PNG: {error}");
        let mut decoder = png::Decoder::new(file);
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let size = UVec2::from(decoder.read_header_info().map_err(broken)?.size());
        check_size(size).map_err(|limit| format!("it has {limit}"))?;
        let mut reader = decoder.read_info().map_err(broken)?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let frame = reader.next_frame(&mut bytes).map_err(broken)?;
        if [frame.width, frame.height] != size.to_array() {
            return Err("its first frame does not fill the picture".into());
        }
        let material = |pixel: &[u8]| {
            let rgb = if pixel.len() < 3 { [pixel[0]; 3] } else { [pixel[0], pixel[1], pixel[2]] };
            let off = |color: &[u8; 4]| (0..3).map(|channel| color[channel].abs_diff(rgb[channel])).max();
            let listed = legend
                .iter()
                .filter(|(color, _)| off(color) <= Some(COLOR_TOLERANCE))
                .min_by_key(|(color, _)| off(color));
            let dark = 54 * u32::from(rgb[0]) + 183 * u32::from(rgb[1]) + 19 * u32::from(rgb[2]) < 128 * 256;
            match listed {
                _ if pixel.len().is_multiple_of(2) && pixel[pixel.len() - 1] < 128 => Material::Empty,
                Some(&(_, material)) => material,
                None if dark => Material::Wall,
                None => Material::Empty,
            }
        };
        Ok(Self {
            size,
            cells: bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples()).map(material).collect(),
        })
    }

    fn from_text(source: Arc<Source>, legend: &Legend) -> Result<Self, Diagnostic> {
        let mistake = |line: &str, message: String| {
            let start = line.as_ptr().addr() - source.text.as_ptr().addr();
            Diagnostic::new(message).at(&source, start..start + line.len())
        };
        if let Some(key) = legend.keys().find(|key| key.chars().count() != 1) {
            return Err(Diagnostic::new(format!("\"{key}\" in the legend of a text map must be one character")));
        }
        let (mut lines, mut sides) = (source.text.lines().map(str::trim).filter(|line| !line.is_empty()), [None; 2]);
        let heading = loop {
            let line = lines.next().ok_or_else(|| mistake(&source.text[..0], "this map has no line `map`".into()))?;
            let side = |word: &str| {
                word.parse::<u32>().map_err(|_| mistake(line, format!("`{word}` is not a whole number of cells")))
            };
            match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
                ["type", _] => {}
                ["width", word] => sides[0] = Some(side(word)?),
                ["height", word] => sides[1] = Some(side(word)?),
                ["map"] => break line,
                _ => {
                    return Err(mistake(
                        line,
                        "a Moving AI map starts with the lines `type octile`, `height N`, `width N` and `map`".into(),
                    ));
                }
            }
        };
        let [Some(width), Some(height)] = sides else {
            return Err(mistake(heading, "the map's `width` and `height` must come first".into()));
        };
        check_size(UVec2::new(width, height)).map_err(|limit| mistake(heading, format!("the map has {limit}")))?;
        let (mut cells, mut rows, mut last) = (Vec::new(), 0, heading);
        for line in lines {
            (rows, last) = (rows + 1, line);
            if rows > height || line.chars().count() != width as usize {
                let found = line.chars().count();
                return Err(mistake(
                    line,
                    format!("row {rows} has {found} cells, in a map that is {width} wide and {height} high"),
                ));
            }
            for character in line.chars() {
                cells.push(match (legend.get(&*character.encode_utf8(&mut [0; 4])), character.to_ascii_uppercase()) {
                    (Some(&material), _) => material,
                    // The benchmarks' water cannot be entered from the ground.
                    (None, '@' | 'O' | 'T' | 'W') => Material::Wall,
                    (None, '.' | 'G' | 'S') => Material::Empty,
                    _ => {
                        return Err(mistake(line, format!("`{character}` is no kind of cell"))
                            .with_help("use . G S @ O T W, or add it to `terrain.legend`"));
                    }
                });
            }
        }
        if rows < height {
            return Err(mistake(last, format!("the map ends after {rows} of its {height} rows")));
        }
        Ok(Self { size: UVec2::new(width, height), cells })
    }
}
