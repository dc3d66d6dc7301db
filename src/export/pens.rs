//! A few pens for a crowd whose colours come from a picture or a rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// sRGB.
pub(super) type Pen = [u8; 3];

const MAX_PENS: usize = 16;
/// A colour that one agent in so many has is common.
const COMMON: usize = 50;
/// A common colour gets a pen unless one is this near, in every channel.
const NEAR: u8 = 16;
/// Any other gets one if none is this near, unless only one agent has it, as on the edge between two inks.
const FAR: u8 = 64;

fn distance(a: Pen, b: Pen) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
}

#[derive(Default)]
pub(super) struct Pens {
    pens: Vec<Pen>,
    /// Whether any colour has been drawn with a pen that is visibly another.
    pub has_rounded: bool,
}

impl Pens {
    /// Takes up pens for the `colors` that a crowd has at one moment, the commonest first, while there is room.
    pub(super) fn add_for(&mut self, colors: &[Pen]) {
        // Colours are alike if their channels agree in four bits.
        let mut alike = BTreeMap::<Pen, Vec<Pen>>::new();
        for &color in colors.iter().take_while(|_| self.pens.len() < MAX_PENS) {
            alike.entry(color.map(|level| level >> 4)).or_default().push(color);
        }
        let mut groups: Vec<_> = alike.into_values().collect();
        groups.sort_by_key(|group| Reverse(group.len()));
        for mut group in groups {
            group.sort_unstable();
            let median = group[group.len() / 2];
            let away = self.pens.iter().map(|&pen| distance(pen, median)).min();
            let is_common = COMMON * group.len() >= colors.len() && away > Some(NEAR);
            let is_distinct = group.len() > 1 && away > Some(FAR);
            if self.pens.len() < MAX_PENS && (away.is_none() || is_common || is_distinct) {
                self.pens.push(median);
            }
        }
    }

    pub(super) fn nearest(&mut self, color: Pen) -> Pen {
        let pen = self.pens.iter().copied().min_by_key(|&pen| distance(pen, color)).unwrap_or(color);
        self.has_rounded |= distance(pen, color) > 2 * NEAR;
        pen
    }
}
