//! `[ants.NAME]`: colonies that forage.

use glam::UVec2;

use super::colonies::{BRIGHTNESS, HORIZON, MAX_BODIES, default_horizon};
use super::kinds::Kind;
use super::terrain::TerrainSettings;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::limits::{Checked, Limits};
use crate::scene::resolve::resolved::{Named, Resolved};
use crate::scene::resolve::resolver::Resolver;
use crate::scene::schema::color::{Color, Colors, Palette};
use crate::scene::schema::defaults::default;
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, Range, Refusal, Setting, list_of};
use crate::scene::schema::shape::Shape;
use crate::scene::schema::sites::Sites;
use crate::scene::schema::table::Table;
use crate::scene::schema::value::Value;

/// The most food in one cell.
pub(crate) const MAX_FOOD: u32 = 65_535;
/// The most entries in `food`.
const MAX_FOOD_PATCHES: usize = 10_000;
/// The most nests in one colony.
const MAX_NESTS: u32 = 1 << 16;
const NESTS: Range = 1.0..=MAX_NESTS as f64;
const BYTE: Range = 0.0..=255.0;
/// The ants for each nest, by default.
const ANTS_A_NEST: u32 = 1000;
/// The cells for each ant, by default, in a scene with no terrain.
const CELLS_AN_ANT: f64 = 8.0;
/// The default room for nests that commands found.
const SPARE_NESTS: u32 = 8;

table! {
    /// Nests of ants that forage, and lay trails of pheromone home.
    ///
    /// ```
    /// use throng::{Ants, Scene, Shape};
    ///
    /// let ants = Ants::new(20_000).nests([[400, 300]]).feed(Shape::Disc([600.0, 200.0, 12.0]), 500);
    /// let scene = Scene::new([800, 600]).ants("colony", ants);
    /// ```
    Ants
}

impl Ants {
    /// Creates a colony of `count` ants in all, which start on their nests.
    pub fn new(count: u32) -> Self {
        Self::default().count(count)
    }

    /// Adds to the `food` that the colony starts with: `amount` in each cell of `shape`.
    #[must_use]
    pub fn feed(mut self, shape: Shape, amount: u32) -> Self {
        if let Value::List(food) = self.values.entry("food").or_insert(Value::List(Vec::new())) {
            food.push(FoodPatch { shape, amount }.write());
        }
        self
    }
}

impl Scene {
    /// Adds a colony of ants, or replaces the one of that name.
    #[must_use]
    pub fn ants(self, name: &str, ants: Ants) -> Self {
        self.with_table(Kind::Ants.named(name), ants.values)
    }
}

parameters! {
    AntSettings for Ants, |ants| &mut ants.values => {
        /// How many there are at the start. Each nest has an equal share, rounded up, and so has one that is founded.
        fixed count(u32): u32 = Derived("required"), "agents", 0.0..=MAX_BODIES as f64;
        /// The nests at the start.
        fixed nests(impl Into<Sites>): Sites = Derived("one for 1,000 ants"), "points", NESTS;
        /// The most nests that there can be at once.
        fixed capacity(u32): u32 = Derived("up to 8 more than at the start"), "nests", NESTS;
        /// Columns and rows. In a scene with terrain they are its own.
        fixed cells([u32; 2]): UVec2 = Derived("the terrain's, or about eight to an ant"), "", 1.0..=16_384.0;
        /// Food that is there at the start, over any piles. The amount is in each cell.
        fixed food(Value): Vec<FoodPatch> = Is("[]"), "points", ANY;
        /// How many piles of food are scattered in each 32x32 cells, on average.
        fixed piles(f64): f64 = Derived("0 if `food` is given, else 0.25"), "", 0.0..=1024.0;
        /// The food in each cell of such a pile.
        fixed pile(u32): u32 = Is("254"), "", 0.0..=MAX_FOOD as f64;
        /// How far the largest of those piles reach from their middles.
        fixed pile_radius(f64): f64 = Derived("0 if `piles` is given, else 3"), "cells", 0.0..=16.0;
        /// How much food an ant takes.
        live carry(u32): u32 = Is("2"), "", 1.0..=255.0;
        /// The pheromone that a cell gains on a tick when any ant with food leaves it.
        live deposit(u32): u32 = Is("10"), "", BYTE;
        /// The most pheromone in a cell.
        live saturation(u32): u32 = Is("255"), "", BYTE;
        /// The pheromone that every cell loses. A fraction is lost in whole units, now and then.
        live evaporation(f64): f64 = Is("1"), "1/tick", BYTE;
        /// Whether a searching ant favours going on ahead.
        live momentum(bool): bool = Is("true"), "", ANY;
        /// What momentum multiplies the weight of the cell straight ahead by.
        live ahead(u32): u32 = Is("16"), "", 1.0..=1000.0;
        /// The same for the two cells beside that one.
        live aslant(u32): u32 = Is("8"), "", 1.0..=1000.0;
        /// The longest way home that a field holds, among walls; 0 is no bound.
        fixed horizon(u32): u32 = Derived("none if the fields then take under 32 MB, else 64"), "cells", HORIZON;
        /// An ant's length in the picture.
        live size(f64): f64 = Is("0.9"), "cells", 0.0..=16.0;
        /// How brightly ants with food are drawn.
        live brightness(f64): f64 = Is("1"), "", BRIGHTNESS;
        /// How bright the others are, as a share of that.
        live searchers(f64): f64 = Is("0.25"), "", 0.0..=1.0;
        /// The colours of the nests and their ants.
        live palette(impl Into<Palette>): Colors = Is("\"aurora\""), "", ANY;
        /// The colours of more and more pheromone.
        live trail_palette(impl Into<Palette>): Colors = Is("\"ember\""), "", ANY;
        /// How brightly pheromone is drawn.
        live trail_brightness(f64): f64 = Is("1"), "", BRIGHTNESS;
        /// The colour of food.
        live food_color(impl Into<String>): Color = Is("\"#8fe36b\""), "", ANY;
        /// How brightly food is drawn.
        live food_brightness(f64): f64 = Is("1"), "", BRIGHTNESS;
    }
}

impl AntSettings {
    /// Returns the number of ants in one nest.
    pub(crate) fn brood(&self) -> u32 {
        self.count.div_ceil(self.nests.count())
    }
}

/// The same `amount` of food in each cell of a shape.
#[derive(Clone, Debug)]
pub(crate) struct FoodPatch {
    pub shape: Shape,
    pub amount: u32,
}

impl FoodPatch {
    pub(crate) fn read(value: &Value) -> Result<Self, Refusal> {
        let malformed =
            || Refusal::hint(format!("{value} needs an `amount` from 0 to {MAX_FOOD}, and one of {}", Shape::FORMS));
        let Value::Table(mut entries) = value.clone() else { return Err(malformed()) };
        let amount = entries.remove("amount").ok_or_else(malformed)?;
        let amount = u32::read(&amount, &(0.0..=MAX_FOOD.into())).map_err(|_| malformed())?;
        let shape = Shape::read_only_entry(&entries).ok_or_else(malformed)??;
        Ok(Self { shape, amount })
    }

    pub(crate) fn write(&self) -> Value {
        Value::table([self.shape.entry(), ("amount", self.amount.into())])
    }
}

impl Setting for Vec<FoodPatch> {
    type Argument = Value;

    fn accepts(_: &Range) -> String {
        format!("a list of up to {MAX_FOOD_PATCHES} tables like {{ disc = [x, y, radius], amount = 200 }}")
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        list_of(value, 0..=MAX_FOOD_PATCHES, FoodPatch::read)
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(FoodPatch::write).collect())
    }
}

/// Reads every colony of ants, and fills in its defaults.
pub(crate) fn resolve(
    resolver: &mut Resolver,
    world: &WorldSettings,
    terrain: Option<&TerrainSettings>,
) -> Result<Vec<Named<AntSettings>>, Diagnostic> {
    resolver.named(Kind::Ants, |ants: &mut AntSettings, table, given| {
        table.require(given, "count")?;
        default!(ants.nests, given, Sites::Scattered((ants.count / ANTS_A_NEST).max(1)));
        let nests = ants.nests.count();
        let nests_that_fit = (MAX_BODIES / ants.brood().max(1)).min(MAX_NESTS);
        default!(ants.capacity, given, nests_that_fit.min(nests + SPARE_NESTS).max(nests));

        let aspect = world.size.xy.max_element() / world.size.xy.min_element();
        let longer_side = (CELLS_AN_ANT * f64::from(ants.count) * aspect).sqrt().clamp(160.0, 8192.0);
        default!(ants.cells, given, terrain.map_or(world.grid(longer_side), |terrain| terrain.cells));
        default!(ants.piles, given, if given.contains_key("food") { 0.0 } else { 0.25 });
        default!(ants.pile_radius, given, if given.contains_key("piles") { 0.0 } else { 3.0 });
        default!(ants.horizon, given, default_horizon(ants.cells, ants.capacity));
        Ok(())
    })
}

impl Limits for AntSettings {
    fn check_fixed(&self, scene: &Resolved, table: &Table) -> Checked {
        scene.check_points(table, "nests", self.nests.points())?;
        for food in &self.food {
            scene.check_shape(&food.shape).map_err(|error| error.about(table.path("food")))?;
        }
        if let Some(terrain) = &scene.terrain
            && terrain.settings.cells != self.cells
        {
            let what = format_args!("is {}, but the terrain has {}; leave it out", self.cells, terrain.settings.cells);
            return Err(table.mistake("cells", what));
        }
        let nests = self.nests.count();
        if self.capacity < nests {
            return Err(table.mistake("capacity", format_args!("is {}, under its {nests} nests", self.capacity)));
        }
        let pool = u64::from(self.capacity) * u64::from(self.brood());
        if pool > u64::from(MAX_BODIES) {
            let what = format_args!("makes a pool of {pool} ants, and the limit is {MAX_BODIES}");
            return Err(table.mistake("capacity", what));
        }
        scene.check_cell_size(table, self.cells)
    }
}
