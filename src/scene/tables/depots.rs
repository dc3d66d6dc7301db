//! `[depot.NAME]`: kinds of building that make, keep and use items.

use std::collections::BTreeMap;

use glam::UVec2;

use super::kinds::Kind;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::Color;
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, Blending, Entries, Range, Refusal, Setting, choice, list_of};
use crate::scene::schema::sites::Points;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Value;

/// The most slots in one depot.
pub(crate) const MAX_SLOTS: usize = 8;
/// The most kinds of item in a scene. Each has a bit in a word, and a shade in a palette.
pub(crate) const MAX_ITEMS: usize = 31;
const AMOUNT: Range = 1.0..=65_535.0;
/// The most depots of one kind.
const MAX_CAPACITY: u32 = 1_000_000;
/// The default room for depots that commands build.
const SPARE_DEPOTS: u32 = 64;

table! {
    /// A kind of depot, and where those of that kind stand at the start.
    ///
    /// ```
    /// use throng::{Depot, Role, Scene};
    ///
    /// let scene = Scene::new([480, 270])
    ///     .depot("mine", Depot::new(Role::Source).items("ore").at([[100, 100]]))
    ///     .depot("forge", Depot::new(Role::Forge).input("ore", 2).output("bar", 1).at([[103, 100]]));
    /// ```
    #[doc(alias = "building", alias = "factory")]
    Depot
}

impl Depot {
    /// Creates a kind of depot that has no slots yet, and of which none is placed.
    pub fn new(role: Role) -> Self {
        Self::default().role(role)
    }

    /// Adds an item to what a forge uses for each batch.
    #[must_use]
    pub fn input(self, item: &str, amount: u32) -> Self {
        self.with_amount("inputs", item, amount)
    }

    /// Adds an item to what a forge makes in each batch.
    #[must_use]
    pub fn output(self, item: &str, amount: u32) -> Self {
        self.with_amount("outputs", item, amount)
    }

    fn with_amount(mut self, key: &'static str, item: &str, amount: u32) -> Self {
        let before = self.values.remove(key).unwrap_or(Value::table([]));
        self.values.insert(key, before.merged(Value::table([(item, amount.into())])));
        self
    }
}

choice! {
    /// What a depot does.
    Role {
        /// It keeps its `items`, and gives them up again.
        Store = "store",
        /// It makes its `items` from nothing.
        Source = "source",
        /// It uses its `items` up.
        Sink = "sink",
        /// It turns its `inputs` into its `outputs`.
        Forge = "forge",
    }
}

choice! {
    /// The side of a depot that its givers work on.
    Facing {
        /// Toward larger x.
        Right = "right",
        /// Toward larger y.
        Down = "down",
        /// Toward smaller x.
        Left = "left",
        /// Toward smaller y.
        Up = "up",
    }
}

impl Scene {
    /// Adds a kind of depot, or replaces the one of that name.
    #[must_use]
    pub fn depot(self, name: &str, depot: Depot) -> Self {
        self.with_table(Kind::Depot.named(name), depot.values)
    }
}

parameters! {
    DepotSettings for Depot, |depot| &mut depot.values => {
        /// What it does.
        fixed role(Role): Role = Derived("\"forge\" if it has inputs or outputs, else \"store\""), "", ANY;
        /// The middle of each one at the start.
        fixed at(impl Into<Points>): Points = Is("[]"), "points", ANY;
        /// The most that there can be at once.
        fixed capacity(u32): u32 = Derived("64 more than at the start"), "depots", 0.0..=MAX_CAPACITY as f64;
        /// Its footprint, as it faces right.
        fixed size([u32; 2]): UVec2 = Is("[2, 2]"), "cells", 1.0..=8.0;
        /// The way that each faces at the start.
        fixed facing(Facing): Facing = Is("\"right\""), "", ANY;
        /// The item in each slot of a source, store or sink. An item may have several; there are 8 slots at most.
        fixed items(impl Into<Value>): Vec<String> = Is("[]"), "", ANY;
        /// What a forge uses for each batch. They are its first slots, in order of name.
        fixed inputs(Value): Amounts = Is("{}"), "", AMOUNT;
        /// What it makes. They are its other slots.
        fixed outputs(Value): Amounts = Is("{}"), "", AMOUNT;
        /// The most items in a slot.
        fixed stack(u32): u32 = Is("20"), "", AMOUNT;
        /// The items in each slot at the start.
        fixed stock(u32): u32 = Is("0"), "", 0.0..=65_535.0;
        /// The slots that are blocked at the start, from 0. Nothing enters or leaves those.
        fixed blocked(impl Into<Value>): Slots = Is("[]"), "", ANY;
        /// How long a batch takes.
        live time(f64): f64 = Is("1"), "seconds", 0.0..=1e5;
        /// What each slot of a source makes, or of a sink uses, in a batch.
        live batch(u32): u32 = Is("1"), "", AMOUNT;
        /// Snatchers that fill each slot that takes items, from depots within reach that are not ahead.
        fixed takers(u32): u32 = Is("1"), "", 0.0..=4.0;
        /// Snatchers that empty each slot that gives items, into depots within reach ahead.
        fixed givers(u32): u32 = Is("0"), "", 0.0..=4.0;
        /// How far round its footprint they reach.
        fixed reach(u32): u32 = Is("2"), "cells", 1.0..=4.0;
        /// How long a snatcher takes to swing one way.
        live swing(f64): f64 = Is("0.25"), "seconds", 0.0..=1e5;
        /// The most items that it holds.
        live hand(u32): u32 = Is("1"), "", 1.0..=255.0;
        /// Its colour.
        live color(impl Into<String>): Color = Is("\"#6f86b3\""), "", ANY;
    }
}

impl DepotSettings {
    /// Returns a depot's slots, as `(item, amount, [takes, gives])`: the amount is in a forge's batch, and the flags
    /// say whether items can be put in and taken out.
    pub(crate) fn slots(&self) -> Vec<(&str, u32, [bool; 2])> {
        let takes = self.role != Role::Source;
        let gives = self.role != Role::Sink;
        let items = self.items.iter().map(|item| (item.as_str(), 0, [takes, gives]));
        let inputs = self.inputs.iter().map(|(item, &amount)| (item.as_str(), amount, [true, false]));
        let outputs = self.outputs.iter().map(|(item, &amount)| (item.as_str(), amount, [false, true]));
        items.chain(inputs).chain(outputs).collect()
    }

    /// Returns the snatchers of one depot, as `(slot, gives)`. One that does not give takes.
    pub(crate) fn snatchers(&self) -> Vec<(u32, bool)> {
        let mut snatchers = Vec::new();
        for (slot, (_, _, [takes, gives])) in (0..).zip(self.slots()) {
            if takes {
                snatchers.extend(std::iter::repeat_n((slot, false), self.takers as usize));
            }
            if gives {
                snatchers.extend(std::iter::repeat_n((slot, true), self.givers as usize));
            }
        }
        snatchers
    }
}

/// Items, and how many of each.
pub(crate) type Amounts = BTreeMap<String, u32>;
/// Items, and the colour of each.
pub(crate) type ItemColors = BTreeMap<String, Color>;

impl<T: Setting + TableEntry> Setting for BTreeMap<String, T> {
    type Argument = Value;

    const BLENDING: Blending = T::BLENDING;
    const ENTRIES: Entries = Entries::Open;

    fn accepts(range: &Range) -> String {
        format!("a table of items like {}, each {}", T::EXAMPLE, T::accepts(range))
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        let Value::Table(entries) = value else { return Err(Refusal::default()) };
        entries.iter().map(|(item, value)| Ok((item.clone(), T::read(value, range)?))).collect()
    }

    fn write(&self) -> Value {
        Value::table(self.iter().map(|(item, value)| (item.as_str(), value.write())))
    }
}

/// What a table of items can hold.
pub(crate) trait TableEntry {
    /// Such a table as a scene writes it, for messages.
    const EXAMPLE: &str;
}

impl TableEntry for u32 {
    const EXAMPLE: &str = "{ ore = 2, coal = 1 }";
}

impl TableEntry for Color {
    const EXAMPLE: &str = "{ ore = \"orange\" }";
}

/// Some of a depot's slots, a bit each.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slots(pub u32);

impl Slots {
    /// Returns the set of these slots; `None` if a depot cannot have one of them.
    pub(crate) fn of(slots: &[u32]) -> Option<Self> {
        let mut bits = 0;
        for &slot in slots {
            if slot >= MAX_SLOTS as u32 {
                return None;
            }
            bits |= 1 << slot;
        }
        Some(Self(bits))
    }

    /// Returns the numbers of the slots, in order.
    pub(crate) fn list(self) -> Vec<u32> {
        (0..MAX_SLOTS as u32).filter(|slot| self.0 & (1 << slot) != 0).collect()
    }
}

impl Setting for Slots {
    type Argument = Value;

    fn accepts(_: &Range) -> String {
        format!("a list of slots, each from 0 to {}", MAX_SLOTS - 1)
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        let slots = list_of(value, 0..=usize::MAX, |slot| u32::read(slot, &(0.0..=(MAX_SLOTS - 1) as f64)))?;
        Self::of(&slots).ok_or_else(Refusal::default)
    }

    fn write(&self) -> Value {
        Value::List(self.list().into_iter().map(Value::from).collect())
    }
}

/// Reads every kind of depot, and fills in its defaults.
pub(crate) fn resolve(resolver: &mut Resolver) -> Result<Vec<Named<DepotSettings>>, Diagnostic> {
    resolver.named(Kind::Depot, |depot: &mut DepotSettings, _, given| {
        let converts_items = !depot.inputs.is_empty() || !depot.outputs.is_empty();
        default!(depot.role, given, if converts_items { Role::Forge } else { Role::Store });
        default!(depot.capacity, given, (depot.at.0.len() as u32 + SPARE_DEPOTS).min(MAX_CAPACITY));
        Ok(())
    })
}

impl Limits for DepotSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        let is_forge = self.role == Role::Forge;
        if is_forge && !self.items.is_empty() {
            return Err(table.mistake("items", "is not for a forge, which has `inputs` and `outputs`"));
        }
        for (key, amounts) in [("inputs", &self.inputs), ("outputs", &self.outputs)] {
            if !is_forge && !amounts.is_empty() {
                return Err(table.mistake(key, "is only for a forge"));
            }
        }
        let slots = self.slots().len();
        if slots == 0 {
            return Err(table.mistake_in_whole("has no slots; give it `items`, or `inputs` and `outputs`"));
        }
        if slots > MAX_SLOTS {
            return Err(table.mistake_in_whole(format_args!("has {slots} slots, and the limit is {MAX_SLOTS}")));
        }
        if self.blocked.0 >> slots != 0 {
            return Err(table.mistake("blocked", format_args!("names a slot past the last, which is {}", slots - 1)));
        }
        let largest = self.inputs.values().chain(self.outputs.values()).copied().fold(self.stock, u32::max);
        if largest > self.stack {
            let what = format_args!("is {}, but its `stock` or recipe needs {largest}", self.stack);
            return Err(table.mistake("stack", what));
        }
        let placed = self.at.0.len();
        if placed > self.capacity as usize {
            return Err(table.mistake("capacity", format_args!("is {}, under the {placed} in `at`", self.capacity)));
        }
        scene.check_points(table, "at", &self.at.0)
    }
}
