//! A finished picture.

use std::fmt;

/// A finished picture: pixels in sRGB, four bytes each, row by row from the top left. Alpha is straight, not
/// premultiplied, and is 255 unless the background is transparent.
#[derive(Clone, PartialEq, Eq)]
pub struct Frame {
    size: [u32; 2],
    pub(crate) rgba: Vec<u8>,
}

impl Frame {
    pub(super) fn new(size: [u32; 2], rgba: Vec<u8>) -> Self {
        Self { size, rgba }
    }

    /// Returns a frame to be written over. It reuses the last of the `spare` buffers, if that is the right size.
    pub(super) fn unwritten(size: [u32; 2], spare: &mut Vec<Vec<u8>>) -> Self {
        let bytes = 4 * size[0] as usize * size[1] as usize;
        let reused = spare.pop().filter(|rgba| rgba.len() == bytes);
        Self { size, rgba: reused.unwrap_or_else(|| vec![0; bytes]) }
    }

    /// Returns the width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Returns the red, green, blue and alpha of every pixel.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// Returns the bytes of [`rgba`](Self::rgba) as a vector, without copying them.
    pub fn into_rgba(self) -> Vec<u8> {
        self.rgba
    }

    /// Returns the red, green, blue and alpha of one pixel, or `None` outside the frame.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        let [width, height] = self.size;
        if x >= width || y >= height {
            return None;
        }
        let (pixels, _) = self.rgba.as_chunks();
        Some(pixels[y as usize * width as usize + x as usize])
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({}x{})", self.size[0], self.size[1])
    }
}
