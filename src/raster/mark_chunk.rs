//! A chunk of marks, as a structure of arrays.

use glam::{IVec2, UVec4};

use super::mark::Mark;

/// The most marks that are made and drawn together.
pub(crate) const CHUNK: usize = 256;

/// One value for each mark of a chunk.
pub(super) type Column = [i32; CHUNK];

/// Up to [`CHUNK`] marks, as a structure of arrays, so that loops over them vectorise.
pub(crate) struct Marks {
    pub(super) head_x: Column,
    pub(super) head_y: Column,
    tail_x: Column,
    tail_y: Column,
    pub colors: [UVec4; CHUNK],
}

impl Marks {
    pub(crate) const BLANK: Self =
        Self { head_x: [0; _], head_y: [0; _], tail_x: [0; _], tail_y: [0; _], colors: [UVec4::ZERO; _] };

    #[inline(always)]
    pub(crate) fn get(&self, i: usize) -> Mark {
        Mark {
            head: IVec2::new(self.head_x[i], self.head_y[i]),
            tail: IVec2::new(self.tail_x[i], self.tail_y[i]),
            color: self.colors[i],
        }
    }

    /// Sets the ends of mark `i`, in subpixels, and leaves its colour as it is.
    #[inline(always)]
    pub(crate) fn set_ends(&mut self, i: usize, head: IVec2, tail: IVec2) {
        self.head_x[i] = head.x;
        self.head_y[i] = head.y;
        self.tail_x[i] = tail.x;
        self.tail_y[i] = tail.y;
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, i: usize, mark: Mark) {
        self.set_ends(i, mark.head, mark.tail);
        self.colors[i] = mark.color;
    }
}
