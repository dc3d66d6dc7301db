//! The rectangle of chunks that a client watches.

use serde::{Deserialize, Serialize};

/// A rectangle of chunks. One with no columns or no rows is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewport {
    /// The leftmost column of chunks.
    pub column: u16,
    /// The top row of chunks.
    pub row: u16,
    /// The width, in chunks.
    pub columns: u8,
    /// The height, in chunks.
    pub rows: u8,
}

impl Viewport {
    /// Returns the number of chunks.
    pub fn area(self) -> u32 {
        u32::from(self.columns) * u32::from(self.rows)
    }

    /// Returns the column and row of each chunk, row by row.
    pub fn chunks(self) -> impl Iterator<Item = [u32; 2]> {
        let [left, top] = self.corner();
        let columns = left..left + u32::from(self.columns);
        let rows = top..top + u32::from(self.rows);
        rows.flat_map(move |row| columns.clone().map(move |column| [column, row]))
    }

    /// Returns where a chunk comes in [`chunks`](Self::chunks), if it is in the rectangle.
    pub fn index_of(self, [column, row]: [u32; 2]) -> Option<usize> {
        let [left, top] = self.corner();
        let across = column.checked_sub(left).filter(|&across| across < self.columns.into())?;
        let down = row.checked_sub(top).filter(|&down| down < self.rows.into())?;
        Some((down * u32::from(self.columns) + across) as usize)
    }

    /// Returns the part of the rectangle that is on a grid of so many columns and rows of chunks.
    #[must_use]
    pub fn clipped(self, [columns, rows]: [u32; 2]) -> Self {
        let [left, top] = self.corner();
        Self {
            columns: columns.saturating_sub(left).min(self.columns.into()) as u8,
            rows: rows.saturating_sub(top).min(self.rows.into()) as u8,
            ..self
        }
    }

    fn corner(self) -> [u32; 2] {
        [self.column.into(), self.row.into()]
    }
}
