//! Grids of materials from PNG and Moving AI files.

use std::io::Cursor;
use std::sync::Arc;

use glam::UVec2;

use super::files::{Loader, cannot_read};
use super::text;
use crate::error::{Diagnostic, Source};
use crate::scene::schema::color::{Color, luma};
use crate::scene::schema::setting::{ANY, Setting};
use crate::scene::schema::shape::{Legend, Material};
use crate::scene::tables::terrain::{MAX_CELLS, MAX_SIDE};

/// The largest map, in UTF-16 and with room to spare.
const MAX_BYTES: u64 = 256 << 20;
/// How far a pixel's channels may be from a legend's colour, for editors that shift colours a little.
const COLOR_TOLERANCE: u8 = 8;
/// A pixel is clear if its alpha is under this, and dark if its luma is.
const MIDDLE_LEVEL: u8 = 128;

/// A grid of materials that was read from a file.
#[derive(Debug)]
pub(crate) struct Map {
    /// Columns and rows.
    pub size: UVec2,
    /// Each cell's material, row by row.
    pub cells: Vec<Material>,
}

/// Checks that a grid fits a texture and a binding. The error completes "it has ...".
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
    /// Reads the file that the scene calls `name`: as a PNG if its contents or its ending say so, or else as text.
    pub(crate) fn read(loader: &mut Loader, name: &str, legend: &Legend) -> Result<Self, Diagnostic> {
        let bytes = loader.bytes(name, MAX_BYTES)?;
        let path = loader.path(name);
        if bytes.starts_with(b"\x89PNG") || path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("png")) {
            Self::from_png(Cursor::new(&bytes), legend).map_err(|cause| cannot_read(&path, cause))
        } else {
            Self::from_text(&text::source(&path, &bytes)?, legend)
        }
    }

    fn from_png(file: Cursor<&[u8]>, legend: &Legend) -> Result<Self, String> {
        let mut colors = Vec::new();
        for (key, &material) in legend {
            let not_a_color = |_| format!("\"{key}\" in the legend is not a colour");
            colors.push((Color::read(&key.as_str().into(), &ANY).map_err(not_a_color)?, material));
        }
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
        let pixels = bytes[..frame.buffer_size()].chunks_exact(frame.color_type.samples());
        Ok(Self { size, cells: pixels.map(|pixel| material_of_pixel(pixel, &colors)).collect() })
    }

    /// Reads the text format of the Moving AI benchmarks.
    fn from_text(source: &Arc<Source>, legend: &Legend) -> Result<Self, Diagnostic> {
        if let Some(key) = legend.keys().find(|key| key.chars().count() != 1) {
            return Err(Diagnostic::new(format!("\"{key}\" in the legend of a text map must be one character")));
        }
        let mut lines = source.text.lines().map(str::trim).filter(|line| !line.is_empty());
        let (size, mut last_line) = read_header(source, &mut lines)?;
        let UVec2 { x: width, y: height } = size;
        let mut cells = Vec::new();
        let mut rows = 0;
        for line in lines {
            rows += 1;
            last_line = line;
            let found = line.chars().count();
            if rows > height || found != width as usize {
                let message = format!("row {rows} has {found} cells, in a map that is {width} wide and {height} high");
                return Err(mistake_in(source, line, message));
            }
            for character in line.chars() {
                let Some(material) = material_of_character(character, legend) else {
                    let unknown = mistake_in(source, line, format!("`{character}` is no kind of cell"));
                    return Err(unknown.with_help("use . G S @ O T W, or add it to `terrain.legend`"));
                };
                cells.push(material);
            }
        }
        if rows < height {
            return Err(mistake_in(source, last_line, format!("the map ends after {rows} of its {height} rows")));
        }
        Ok(Self { size, cells })
    }
}

/// Returns the material of a pixel that is grey or RGB, with or without alpha. A clear pixel is empty, and one of a
/// colour in the `legend` is its material. Of the rest, dark pixels are walls.
fn material_of_pixel(pixel: &[u8], legend: &[(Color, Material)]) -> Material {
    let has_alpha = pixel.len().is_multiple_of(2);
    if has_alpha && pixel[pixel.len() - 1] < MIDDLE_LEVEL {
        return Material::Empty;
    }
    let rgb = if pixel.len() < 3 { [pixel[0]; 3] } else { [pixel[0], pixel[1], pixel[2]] };
    let distance = |color: &Color| (0..3).map(|channel| color.0[channel].abs_diff(rgb[channel])).fold(0, u8::max);
    let close = legend.iter().filter(|(color, _)| distance(color) <= COLOR_TOLERANCE);
    match close.min_by_key(|(color, _)| distance(color)) {
        Some(&(_, material)) => material,
        None if luma(rgb) < MIDDLE_LEVEL => Material::Wall,
        None => Material::Empty,
    }
}

/// Returns the material of a character in a text map: by the `legend`, or else as the benchmarks define it.
fn material_of_character(character: char, legend: &Legend) -> Option<Material> {
    if let Some(&material) = legend.get(&*character.encode_utf8(&mut [0; 4])) {
        return Some(material);
    }
    match character.to_ascii_uppercase() {
        // The benchmarks' water cannot be entered from the ground.
        '@' | 'O' | 'T' | 'W' => Some(Material::Wall),
        '.' | 'G' | 'S' => Some(Material::Empty),
        _ => None,
    }
}

/// Returns an error that points at `line`, which must be a slice of the text of `source`.
fn mistake_in(source: &Arc<Source>, line: &str, message: impl Into<String>) -> Diagnostic {
    let start = line.as_ptr().addr() - source.text.as_ptr().addr();
    Diagnostic::new(message).at(source, start..start + line.len())
}

/// Reads a text map's `lines` up to the line `map`, and returns the map's size and that line.
fn read_header<'a>(
    source: &Arc<Source>,
    lines: &mut impl Iterator<Item = &'a str>,
) -> Result<(UVec2, &'a str), Diagnostic> {
    let mut width = None;
    let mut height = None;
    for line in lines {
        let side = |word: &str| {
            word.parse::<u32>()
                .map_err(|_| mistake_in(source, line, format!("`{word}` is not a whole number of cells")))
        };
        match line.to_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            ["type", _] => {}
            ["width", word] => width = Some(side(word)?),
            ["height", word] => height = Some(side(word)?),
            ["map"] => {
                let (Some(width), Some(height)) = (width, height) else {
                    return Err(mistake_in(source, line, "the map's `width` and `height` must come first"));
                };
                let size = UVec2::new(width, height);
                check_size(size).map_err(|limit| mistake_in(source, line, format!("the map has {limit}")))?;
                return Ok((size, line));
            }
            _ => {
                let message = "a Moving AI map starts with the lines `type octile`, `height N`, `width N` and `map`";
                return Err(mistake_in(source, line, message));
            }
        }
    }
    Err(mistake_in(source, &source.text[..0], "this map has no line `map`"))
}
