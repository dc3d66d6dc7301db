//! Choosing pens: a width for each mark, and a few colours for a crowd whose own come from a picture or a rule.

use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A pen's colour, in sRGB.
pub(super) type Ink = [u8; 3];

/// The width of every line, in millimetres, unless widths follow the marks.
const PLAIN_WIDTH: f64 = 0.3;
/// The widths that technical pens come in, in millimetres.
const USUAL_WIDTHS: [f64; 9] = [0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0, 1.4, 2.0];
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

/// What one layer of a plot is drawn with.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pen {
    pub ink: Ink,
    micrometres: u32,
}

impl Pen {
    /// Returns the pen for a mark that is so many millimetres wide, if it has a width. `widths` are those that the
    /// export has asked for, if it has.
    pub(super) fn new(ink: Ink, mark: Option<f64>, widths: Option<&[f64]>) -> Self {
        let mark = mark.unwrap_or(PLAIN_WIDTH).max(f64::MIN_POSITIVE);
        let ratio = |width: f64| (width / mark).max(mark / width);
        let widths = widths.map_or(&[][..], |widths| if widths.is_empty() { &USUAL_WIDTHS } else { widths });
        let width = widths.iter().copied().min_by(|&a, &b| ratio(a).total_cmp(&ratio(b))).unwrap_or(PLAIN_WIDTH);
        Self { ink, micrometres: (width * 1000.0).round() as u32 }
    }

    /// Returns the width, in millimetres.
    pub(super) fn width(self) -> f64 {
        f64::from(self.micrometres) / 1000.0
    }
}

/// Returns the greatest difference between two colours in any channel.
fn distance(a: Ink, b: Ink) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap_or(0)
}

/// The pens that have been chosen for one crowd.
#[derive(Default)]
pub(super) struct Pens {
    pens: Vec<Ink>,
    /// Whether any colour has been drawn with a pen that is visibly another.
    pub has_approximated: bool,
}

impl Pens {
    /// Adds pens for the `colors` that a crowd has at one moment, the commonest first, while there is room.
    pub(super) fn add_for(&mut self, colors: &[Ink]) {
        if self.pens.len() >= MAX_PENS {
            return;
        }
        let mut alike = BTreeMap::<Ink, Vec<Ink>>::new();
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
    pub(super) fn nearest(&mut self, color: Ink) -> Ink {
        let pen = self.pens.iter().copied().min_by_key(|&pen| distance(pen, color)).unwrap_or(color);
        self.has_approximated |= distance(pen, color) > VISIBLE;
        pen
    }
}
