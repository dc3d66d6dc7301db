//! Choosing a few pens for a crowd whose colours come from a picture or a rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A pen's colour, in sRGB.
pub(super) type Pen = [u8; 3];

const MAX_PENS: usize = 16;
/// Colours are grouped by the high bits of their channels, without this many low ones.
const IGNORED_BITS: u32 = 4;
/// A colour is common if one agent in this many has it.
const COMMON_ONE_IN: usize = 50;
/// A common colour gets a pen of its own if its [`distance`] to every pen is more than this.
const NEAR: u8 = 16;
/// A rare colour gets a pen of its own if its [`distance`] to every pen is more than this, unless only one agent has
/// it, as on the edge between two inks.
const FAR: u8 = 64;
/// A pen at a greater [`distance`] from a colour than this is visibly another colour.
const VISIBLE: u8 = 2 * NEAR;

/// Returns the greatest difference between two colours in any channel.
fn distance(a: Pen, b: Pen) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
}

/// The pens that have been chosen for one crowd.
#[derive(Default)]
pub(super) struct Pens {
    pens: Vec<Pen>,
    /// Whether any colour has been drawn with a pen that is visibly another.
    pub has_approximated: bool,
}

impl Pens {
    /// Adds pens for the `colors` that a crowd has at one moment, the commonest first, while there is room.
    pub(super) fn add_for(&mut self, colors: &[Pen]) {
        if self.pens.len() >= MAX_PENS {
            return;
        }
        let mut alike = BTreeMap::<Pen, Vec<Pen>>::new();
        for &color in colors {
            alike.entry(color.map(|level| level >> IGNORED_BITS)).or_default().push(color);
        }
        let mut groups: Vec<_> = alike.into_values().collect();
        groups.sort_by_key(|group| Reverse(group.len()));
        for mut group in groups {
            group.sort_unstable();
            let median = group[group.len() / 2];
            let is_common = COMMON_ONE_IN * group.len() >= colors.len();
            let needs_pen = match self.pens.iter().map(|&pen| distance(pen, median)).min() {
                Some(nearest) => (is_common && nearest > NEAR) || (group.len() > 1 && nearest > FAR),
                None => true,
            };
            if needs_pen && self.pens.len() < MAX_PENS {
                self.pens.push(median);
            }
        }
    }

    /// Returns the pen that is nearest to `color`, and notes if that is visibly another colour.
    pub(super) fn nearest(&mut self, color: Pen) -> Pen {
        let pen = self.pens.iter().copied().min_by_key(|&pen| distance(pen, color)).unwrap_or(color);
        self.has_approximated |= distance(pen, color) > VISIBLE;
        pen
    }
}
