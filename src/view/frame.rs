//! A finished picture.

use std::fmt;

/// Pixels in sRGB, four bytes each, row by row from the top left. Alpha is straight, and 255 unless the
/// background is transparent.
#[derive(Clone, PartialEq, Eq)]
pub struct Frame {
    size: [u32; 2],
    pub(crate) rgba: Vec<u8>,
}

impl Frame {
    pub(super) fn new(size: [u32; 2], rgba: Vec<u8>) -> Self {
        Self { size, rgba }
    }

    /// A frame to be written over, in the memory of a `spare` one if there is any.
    pub(super) fn unwritten(size: [u32; 2], spare: &mut Vec<Vec<u8>>) -> Self {
        let bytes = 4 * size[0] as usize * size[1] as usize;
        Self { size, rgba: spare.pop().filter(|rgba| rgba.len() == bytes).unwrap_or_else(|| vec![0; bytes]) }
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Red, green, blue and alpha of every pixel.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }

    /// One pixel; `None` outside the frame.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 4]> {
        (x < self.size[0] && y < self.size[1])
            .then(|| self.rgba.as_chunks().0[y as usize * self.size[0] as usize + x as usize])
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({}x{})", self.size[0], self.size[1])
    }
}
