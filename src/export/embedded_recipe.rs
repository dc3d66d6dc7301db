//! Where a recipe's text is kept inside a file: a PNG's text chunk, an EXR's header, a box of an MP4 or MOV, or an SVG's
//! `<metadata>`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use exr::meta::MetaData;
use exr::meta::attribute::AttributeValue;
use png::text_metadata::ITXtChunk;
use resvg::usvg::roxmltree::Document;

/// The most bytes of a recipe that are read.
const MAX_RECIPE_BYTES: usize = 1 << 28;

const PNG_SIGNATURE: &[u8; 4] = b"\x89PNG";
/// The keyword of the PNG text chunk that holds a recipe.
const PNG_KEYWORD: &str = "throng recipe";
/// In a PNG, a recipe of more bytes than this is compressed. A shorter one is left for any tool to read.
const MAX_UNCOMPRESSED_BYTES: usize = 1 << 16;

const EXR_SIGNATURE: &[u8; 4] = b"\x76\x2f\x31\x01";
/// The name of the EXR attribute that holds a recipe.
pub(super) const EXR_ATTRIBUTE: &str = "throng/recipe";

/// The type of the MP4 box that holds a recipe: `uuid`, and sixteen bytes of our own.
const BOX_TYPE: &[u8; 20] = b"uuidthrong recipe v1";
/// The bytes of that box before the recipe: a 32-bit length, and the type.
const BOX_HEADER_BYTES: u64 = 4 + BOX_TYPE.len() as u64;
/// The least that any MP4 box takes: a 32-bit length, and a type of four letters.
const MIN_BOX_BYTES: u64 = 8;
/// The most top-level boxes that are searched for a recipe.
const MAX_BOXES: usize = 1000;

/// Returns the PNG text chunk that holds `recipe`.
pub(super) fn png_chunk(recipe: &str) -> ITXtChunk {
    let mut chunk = ITXtChunk::new(PNG_KEYWORD, recipe);
    chunk.compressed = recipe.len() > MAX_UNCOMPRESSED_BYTES;
    chunk
}

/// Returns a box that holds `recipe`, to append to any MP4 or MOV. Players skip it.
pub(super) fn mp4_box(recipe: &str) -> Vec<u8> {
    let length = (BOX_HEADER_BYTES + recipe.len() as u64) as u32;
    [&length.to_be_bytes()[..], BOX_TYPE, recipe.as_bytes()].concat()
}

/// Returns whether `path` is a file that starts like a PNG, an EXR, an MP4 or MOV, or an SVG.
pub(super) fn may_be_in(path: &Path) -> bool {
    let mut start = [0; 8];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && (start.starts_with(PNG_SIGNATURE)
            || start.starts_with(EXR_SIGNATURE)
            || start.ends_with(b"ftyp")
            || start.starts_with(b"<?xml"))
}

/// Returns the text of the recipe in a file, if it has one. The file's first bytes tell its format.
pub(super) fn read(path: &Path) -> io::Result<Option<String>> {
    let mut file = File::open(path)?;
    let mut start = [0; 4];
    file.read_exact(&mut start)?;
    file.rewind()?;
    match &start {
        PNG_SIGNATURE => read_png(file),
        EXR_SIGNATURE => read_exr(file),
        b"<?xm" => read_svg(file),
        _ => read_mp4(file),
    }
}

fn read_png(file: File) -> io::Result<Option<String>> {
    let limits = png::Limits { bytes: MAX_RECIPE_BYTES };
    let reader = png::Decoder::new_with_limits(BufReader::new(file), limits).read_info()?;
    let Some(mut chunk) = reader.info().utf8_text.iter().find(|chunk| chunk.keyword == PNG_KEYWORD).cloned() else {
        return Ok(None);
    };
    chunk.decompress_text_with_limit(MAX_RECIPE_BYTES)?;
    Ok(Some(chunk.get_text()?))
}

fn read_exr(file: File) -> io::Result<Option<String>> {
    let headers = MetaData::read_from_buffered(BufReader::new(file), false).map_err(io::Error::other)?.headers;
    match headers.first().and_then(|header| header.own_attributes.other.get(EXR_ATTRIBUTE.as_bytes())) {
        Some(AttributeValue::Text(text)) => String::from_utf8(text.bytes().into()).map(Some).map_err(io::Error::other),
        _ => Ok(None),
    }
}

/// Reads an SVG only up to the end of its `<metadata>`, which comes before its paths.
fn read_svg(file: File) -> io::Result<Option<String>> {
    let mut reader = BufReader::new(file.take(MAX_RECIPE_BYTES as u64));
    let mut head = String::new();
    while !head.trim_end().ends_with("</metadata>") {
        if reader.read_line(&mut head)? == 0 {
            break;
        }
    }
    let Some(start) = head.find("<metadata>") else { return Ok(None) };
    let Ok(metadata) = Document::parse(&head[start..]) else { return Ok(None) };
    let text = metadata.root_element().text();
    Ok(text.filter(|text| text.starts_with("format = ")).map(String::from))
}

/// Walks the top-level boxes of an MP4 or MOV, up to the one that holds a recipe.
fn read_mp4(mut file: File) -> io::Result<Option<String>> {
    let file_length = file.metadata()?.len();
    let mut box_start = 0u64;
    for _ in 0..MAX_BOXES {
        if box_start.saturating_add(BOX_HEADER_BYTES) > file_length {
            break;
        }
        let mut words = [[0; 4]; BOX_HEADER_BYTES as usize / 4];
        file.seek(SeekFrom::Start(box_start))?;
        file.read_exact(words.as_flattened_mut())?;
        let [short_length, _kind, high, low, ..] = words.map(|word| u64::from(u32::from_be_bytes(word)));
        if words[1..].as_flattened() == BOX_TYPE {
            let recipe_bytes = short_length.saturating_sub(BOX_HEADER_BYTES).min(MAX_RECIPE_BYTES as u64);
            let mut recipe = String::new();
            file.take(recipe_bytes).read_to_string(&mut recipe)?;
            return Ok(Some(recipe));
        }
        // A length of 1 says that the real one follows the type, in 64 bits.
        let length = if short_length == 1 { high << 32 | low } else { short_length };
        box_start = box_start.saturating_add(length.max(MIN_BOX_BYTES));
    }
    Ok(None)
}
