//! The parameters of ants.

use glam::UVec2;

use super::mites::{BRIGHTNESS, HORIZON, MAX_BODIES};
use crate::scene::schema::color::{Color, Colors, Palette};
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::setting::{ANY, Range, Refusal, Setting, list_of};
use crate::scene::schema::shape::Shape;
use crate::scene::schema::sites::Sites;
use crate::scene::schema::value::Value;

/// The most food in one cell.
pub(crate) const MAX_FOOD: u32 = 65_535;
const MAX_HELPINGS: usize = 10_000;
const NESTS: Range = 1.0..=65_536.0;
const BYTE: Range = 0.0..=255.0;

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
    /// `count` ants in all, on their nests.
    pub fn new(count: u32) -> Self {
        Self::default().count(count)
    }

    /// Adds to the `food` that it starts with: `amount` in each cell of a shape.
    #[must_use]
    pub fn feed(mut self, shape: Shape, amount: u32) -> Self {
        if let Value::List(food) = self.values.entry("food").or_insert(Value::List(Vec::new())) {
            food.push(Helping { shape, amount }.write());
        }
        self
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
        fixed food(Value): Vec<Helping> = Is("[]"), "points", ANY;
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
    /// The ants of one nest.
    pub(crate) fn brood(&self) -> u32 {
        self.count.div_ceil(self.nests.count())
    }
}

/// Food over a shape.
#[derive(Clone, Debug)]
pub(crate) struct Helping {
    pub shape: Shape,
    pub amount: u32,
}

impl Helping {
    pub(crate) fn read(value: &Value) -> Result<Self, Refusal> {
        let form =
            || Refusal(Some(format!("{value} needs an `amount` from 0 to {MAX_FOOD}, and one of {}", Shape::FORMS)));
        let Value::Table(mut entries) = value.clone() else { return Err(form()) };
        let amount = entries.remove("amount").and_then(|amount| u32::read(&amount, &(0.0..=MAX_FOOD.into())).ok());
        let shape =
            entries.first_key_value().filter(|_| entries.len() == 1).and_then(|(key, value)| Shape::read(key, value));
        Ok(Self { amount: amount.ok_or_else(form)?, shape: shape.ok_or_else(form)?? })
    }

    pub(crate) fn write(&self) -> Value {
        Value::table([self.shape.entry(), ("amount", self.amount.into())])
    }
}

impl Setting for Vec<Helping> {
    fn accepts(_: &Range) -> String {
        format!("a list of up to {MAX_HELPINGS} tables like {{ disc = [x, y, radius], amount = 200 }}")
    }

    fn read(value: &Value, _: &Range) -> Result<Self, Refusal> {
        list_of(value, 0..=MAX_HELPINGS, Helping::read)
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(Helping::write).collect())
    }
}
