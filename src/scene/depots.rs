//! The parameters of depots, carriers and the goods that they handle.

use std::collections::BTreeMap;

use glam::{DVec2, UVec2};

use super::color::Color;
use super::mites::{BRIGHTNESS, HORIZON, MOST_BODIES};
use super::parameter::Fallback::{Derived, Is};
use super::parameter::{parameters, table};
use super::setting::{ANY, FAR, Range, Refusal, Setting, choice, suggest};
use super::sites::Points;
use super::value::{Value, Vector};

pub(crate) const MOST_SLOTS: usize = 8;
/// Kinds of item. Each has a bit in a word, and a shade in a palette.
pub(crate) const MOST_ITEMS: usize = 31;
const MOST_STOPS: usize = 256;
const AMOUNT: Range = 1.0..=65_535.0;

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
    Depot
}

impl Depot {
    /// One with no slots yet, and none placed.
    pub fn new(role: Role) -> Self {
        Self::default().role(role)
    }

    /// Adds an item to what a forge uses for each batch.
    #[must_use]
    pub fn input(self, item: &str, amount: u32) -> Self {
        self.with("inputs", item, amount)
    }

    /// Adds an item to what a forge makes in each batch.
    #[must_use]
    pub fn output(self, item: &str, amount: u32) -> Self {
        self.with("outputs", item, amount)
    }

    fn with(mut self, key: &'static str, item: &str, amount: u32) -> Self {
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

parameters! {
    DepotSettings for Depot, |depot| &mut depot.values => {
        /// What it does.
        fixed role(Role): Role = Derived("\"forge\" if it has inputs or outputs, else \"store\""), "", ANY;
        /// The middle of each one at the start.
        fixed at(impl Into<Points>): Points = Is("[]"), "points", ANY;
        /// The most that there can be at once.
        fixed capacity(u32): u32 = Derived("64 more than at the start"), "depots", 0.0..=1e6;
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
    /// Each slot's item, its amount in a forge's batch, and whether items can be put in and taken out.
    pub(crate) fn slots(&self) -> Vec<(&str, u32, [bool; 2])> {
        let plain =
            self.items.iter().map(|item| (item.as_str(), 0, [self.role != Role::Source, self.role != Role::Sink]));
        let inputs = self.inputs.iter().map(|(item, &amount)| (item.as_str(), amount, [true, false]));
        plain
            .chain(inputs)
            .chain(self.outputs.iter().map(|(item, &amount)| (item.as_str(), amount, [false, true])))
            .collect()
    }

    /// The snatchers of one depot: each one's slot, and whether it gives.
    pub(crate) fn snatchers(&self) -> Vec<(u32, bool)> {
        let of_slot = |((.., [takes, gives]), slot): ((&str, u32, [bool; 2]), u32)| {
            let takers = std::iter::repeat_n((slot, false), self.takers as usize * usize::from(takes));
            takers.chain(std::iter::repeat_n((slot, true), self.givers as usize * usize::from(gives)))
        };
        self.slots().into_iter().zip(0..).flat_map(of_slot).collect()
    }
}

/// Items, and how many of each.
pub(crate) type Amounts = BTreeMap<String, u32>;
/// Items, and the colour of each.
pub(crate) type ItemColors = BTreeMap<String, Color>;

impl<T: Setting + TableEntry> Setting for BTreeMap<String, T> {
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
    pub(crate) fn of(slots: &[u32]) -> Option<Self> {
        slots.iter().try_fold(0, |bits, &slot| (slot < MOST_SLOTS as u32).then(|| bits | 1 << slot)).map(Self)
    }

    pub(crate) fn list(self) -> Vec<u32> {
        (0..MOST_SLOTS as u32).filter(|slot| self.0 >> slot & 1 != 0).collect()
    }
}

impl Setting for Slots {
    fn accepts(_: &Range) -> String {
        "a list of slots, each from 0 to 7".into()
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        let Value::List(slots) = value else { return Err(Refusal::default()) };
        let slots: Vec<_> = slots.iter().map(|slot| u32::read(slot, &(0.0..=7.0))).collect::<Result<_, _>>()?;
        Self::of(&slots).ok_or_else(Refusal::default)
    }

    fn write(&self) -> Value {
        Value::List(self.list().into_iter().map(Value::from).collect())
    }
}

choice! {
    /// When a carrier leaves a stop.
    Wait {
        /// At once, with whatever it could load or unload on arriving.
        Unrestricted = "unrestricted",
        /// Once it is full. This is for loading.
        UntilFull = "wait_until_full",
        /// Once it is empty. This is for unloading.
        UntilEmpty = "wait_until_empty",
    }
}

/// A place on a carrier's round.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub(crate) at: DVec2,
    /// The item, and whether it is loaded.
    pub(crate) cargo: Option<(String, bool)>,
    pub(crate) wait: Wait,
}

impl Stop {
    /// A point to pass through.
    pub fn waypoint(at: impl Into<Vector>) -> Self {
        Self { at: at.into().0, cargo: None, wait: Wait::Unrestricted }
    }

    /// Loads an item from the depot at a point, until the carrier is full.
    pub fn load(at: impl Into<Vector>, item: &str) -> Self {
        Self { cargo: Some((item.into(), true)), wait: Wait::UntilFull, ..Self::waypoint(at) }
    }

    /// Unloads an item into the depot at a point, until the carrier is empty.
    pub fn unload(at: impl Into<Vector>, item: &str) -> Self {
        Self { cargo: Some((item.into(), false)), wait: Wait::UntilEmpty, ..Self::waypoint(at) }
    }

    /// Says when the carrier leaves.
    #[must_use]
    pub fn wait(self, wait: Wait) -> Self {
        Self { wait, ..self }
    }

    fn read(value: &Value) -> Result<Self, Refusal> {
        let hint = |text: String| Refusal(Some(text));
        let Value::Table(entries) = value else { return DVec2::read(value, &(-FAR..=FAR)).map(Self::waypoint) };
        let known = ["at", "load", "unload", "wait"];
        if let Some(key) = entries.keys().find(|key| !known.contains(&key.as_str())) {
            return Err(hint(format!("`{key}` is unknown; {}", suggest(key, &known))));
        }
        let at = DVec2::read(entries.get("at").ok_or_else(|| hint(format!("{value} has no `at`")))?, &(-FAR..=FAR))?;
        let item = |key: &str| entries.get(key).map(|item| String::read(item, &ANY)).transpose();
        let stop = match (item("load")?, item("unload")?) {
            (None, None) => Self::waypoint(at),
            (Some(item), None) => Self::load(at, &item),
            (None, Some(item)) => Self::unload(at, &item),
            _ => return Err(hint("a stop loads or unloads; for both, list the place twice".into())),
        };
        match entries.get("wait").map_or(Ok(stop.wait), |wait| Wait::read(wait, &ANY))? {
            wait if wait == stop.wait || wait == Wait::Unrestricted => Ok(stop.wait(wait)),
            _ => Err(hint(format!(
                "at {value} it would wait for ever; loading waits until full, and unloading until empty"
            ))),
        }
    }

    fn write(&self) -> Value {
        let cargo = self.cargo.iter().map(|(item, loads)| (if *loads { "load" } else { "unload" }, item.write()));
        Value::table(cargo.chain([("at", self.at.write()), ("wait", self.wait.write())]))
    }
}

impl Setting for Vec<Stop> {
    fn accepts(_: &Range) -> String {
        format!(
            "a list of 1 to {MOST_STOPS} of [x, y], or of tables like {{ at = [x, y], load = \"ore\" }} with `load` or `unload`, and maybe `wait`"
        )
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        match value {
            Value::List(stops) if (1..=MOST_STOPS).contains(&stops.len()) => stops.iter().map(Stop::read).collect(),
            _ => Err(Refusal::default()),
        }
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(Stop::write).collect())
    }
}

table! {
    /// Carriers that go round one list of stops, and haul items between the depots there.
    Carriers
}

impl Carriers {
    /// `count` carriers, which start empty at the first stop.
    pub fn new(count: u32, stops: impl IntoIterator<Item = Stop>) -> Self {
        Self::default().count(count).stops(stops.into_iter().collect::<Vec<_>>().write())
    }
}

parameters! {
    CarrierSettings for Carriers, |carriers| &mut carriers.values => {
        /// How many there are.
        fixed count(u32): u32 = Derived("required"), "agents", 0.0..=MOST_BODIES as f64;
        /// Their round.
        fixed stops(Value): Vec<Stop> = Derived("required"), "points", ANY;
        /// The most items that each holds, all of one kind.
        fixed load(u32): u32 = Is("4"), "", 1.0..=255.0;
        /// How fast the fastest go, up to a cell a tick.
        live speed(f64): f64 = Is("12"), "cells/s", 0.0..=1e4;
        /// How much slower the slowest is, as a share of that.
        live variety(f64): f64 = Is("0.25"), "", 0.0..=1.0;
    }
}

table! {
    /// What all of a scene's depots and carriers share.
    Goods
}

impl Goods {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }
}

parameters! {
    GoodsSettings for Goods, |goods| &mut goods.values => {
        /// The colours of items. Those that it leaves out get one each from the palette "aurora".
        live colors(Value): ItemColors = Is("{}"), "", ANY;
        /// The colour of an empty carrier.
        live empty_color(impl Into<String>): Color = Is("\"#27395c\""), "", ANY;
        /// A carrier's length in the picture.
        live size(f64): f64 = Is("0.8"), "cells", 0.0..=16.0;
        /// How far from the middle of its cell a carrier may be drawn, so that a stream has a width.
        live lanes(f64): f64 = Is("0.5"), "cells", 0.0..=16.0;
        /// How brightly carriers are drawn.
        live brightness(f64): f64 = Is("1"), "", BRIGHTNESS;
        /// The longest way to a stop that a field holds; 0 is no bound.
        fixed horizon(u32): u32 = Is("0"), "cells", HORIZON;
    }
}
