//! A few pens for a crowd whose colours come from a picture or a rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// sRGB.
pub(super) type Pen = [u8; 3];

const MOST_PENS: usize = 16;
/// A colour that one agent in so many has is common. It gets a pen unless one is this near, in every channel.
const COMMON: (usize, u8) = (50, 16);
/// The same for a rarer colour. Still rarer ones, such as the blend at the edge between two inks, get none.
const RARE: (usize, u8) = (200, 64);

fn distance(a: Pen, b: Pen) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
}

#[derive(Default)]
pub(super) struct Pens(Vec<Pen>);

impl Pens {
    /// Takes up pens for the `colors` that a crowd has at one moment, the commonest first, while there is room.
    pub(super) fn add_for(&mut self, colors: &[Pen]) {
        // Colours are alike if their channels agree in four bits.
        let mut alike = BTreeMap::<Pen, Vec<Pen>>::new();
        for &color in colors.iter().take_while(|_| self.0.len() < MOST_PENS) {
            alike.entry(color.map(|level| level >> 4)).or_default().push(color);
        }
        let mut groups: Vec<_> = alike.into_values().collect();
        groups.sort_by_key(|group| Reverse(group.len()));
        for mut group in groups {
            group.sort_unstable();
            let median = group[group.len() / 2];
            let away = self.0.iter().map(|&pen| distance(pen, median)).min();
            let is_common = COMMON.0 * group.len() >= colors.len() && away > Some(COMMON.1);
            let is_distinct = RARE.0 * (group.len() - 1) >= colors.len() && away > Some(RARE.1);
            if self.0.len() < MOST_PENS && (away.is_none() || is_common || is_distinct) {
                self.0.push(median);
            }
        }
    }

    pub(super) fn nearest(&self, color: Pen) -> Pen {
        self.0.iter().copied().min_by_key(|&pen| distance(pen, color)).unwrap_or(color)
    }
}
