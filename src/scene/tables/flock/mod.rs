//! `[flock.NAME]`: the parameters of a flock. Its defaults and limits are in the files beside this one.

mod choices;
pub(crate) mod defaults;
mod limits;
mod sprite;
pub(crate) mod weights;

use std::collections::BTreeMap;

pub use choices::{Blend, ColorBy, Habitat, RampBy, StaggerBy};
pub(crate) use sprite::SpriteSource;
pub use sprite::{Sprite, SpriteSheet};

use super::kinds::Kind;
use super::world::WorldSettings;
use crate::error::Diagnostic;
use crate::scene::definition::Scene;
use crate::scene::resolve::resolved::ResolvedFlock;
use crate::scene::schema::color::{Color, Colors, Palette};
use crate::scene::schema::parameter::Fallback::{Derived, Is};
use crate::scene::schema::parameter::{parameters, table};
use crate::scene::schema::ramp::{Ramp, Shares};
use crate::scene::schema::setting::{ANY, Entries, FAR, Range, Rect, Refusal, Setting};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::value::{Value, Vector};

/// The most agents in one flock.
pub(crate) const MAX_AGENTS: u32 = 400_000_000;

/// The most neighbours that `nearest` can ask for.
pub(crate) const MAX_NEAREST: u32 = 16;

/// The most named numbers that one rule takes.
pub(crate) const MAX_PARAMS: usize = 32;
/// The range of a behaviour's weight, in 1/s.
pub(super) const WEIGHT: Range = -1000.0..=1000.0;
/// The range of a length, in points.
pub(super) const LENGTH: Range = 0.0..=FAR;
/// The range of a speed, in points a second.
pub(super) const SPEED: Range = 0.0..=1e12;
/// The most that a ramp or a rule can multiply a size by.
pub(crate) const MAX_GROWTH: f64 = 64.0;
/// The range of an angle, in degrees.
const DEGREES: Range = -1e6..=1e6;

table! {
    /// A flock's parameters. What is not set has a default; values are checked when the world is built.
    ///
    /// ```
    /// let flock = throng::Flock::new(50_000).separation(1.5).alignment(1.5).cohesion(0.8).palette("aurora");
    /// ```
    #[doc(alias = "boids", alias = "Reynolds")]
    Flock
}

impl Flock {
    /// Creates a flock of `count` agents, which coast until it is given some weights.
    pub fn new(count: u32) -> Self {
        Self::default().count(count)
    }
}

impl Scene {
    /// Adds a flock, or replaces the one of that name. Names are letters, digits, `_` and `-`.
    #[must_use]
    pub fn flock(self, name: &str, flock: Flock) -> Self {
        self.with_table(Kind::Flock.named(name), flock.values)
    }
}

parameters! {
    FlockSettings for Flock, |flock| &mut flock.values => {
        /// How many agents there are at the start.
        fixed count(u32): u32 = Derived("required, unless there is a spawn file or a capacity"), "agents", 0.0..=MAX_AGENTS as f64;
        /// The most that there can be; 0 is the count.
        fixed capacity(u32): u32 = Is("0"), "agents", 0.0..=MAX_AGENTS as f64;
        /// Where they start.
        fixed spawn(Spawn): Spawn as File = Is("\"everywhere\""), "points", ANY;
        /// How fast they start.
        fixed spawn_speed(f64): f64 = Derived("max_speed"), "points/s", SPEED;
        /// The way that they all start, as [x, y, z]. With [0, 0, 0] each has its own.
        fixed spawn_direction(impl Into<Vector>): Vector where Only3d = Derived("[0, 0, 0]"), "", -FAR..=FAR;
        /// The part of the world that they wrap round or bounce in.
        fixed bounds([f64; 4]): Rect where Only2d = Derived("the whole world"), "points", 1e-3..=FAR;
        /// How far an agent sees. Raising it gives larger, smoother flocks and costs time.
        fixed perception_radius(f64): f64 = Derived("twenty neighbours' worth"), "points", 1e-6..=FAR;
        /// The most that `max_speed` can be raised to while the world runs. Velocity is stored as a share of it.
        fixed speed_ceiling(f64): f64 = Derived("4 x max_speed; with `momentum`, enough for its falls and impulses"), "points/s", 1e-9..=1e13;
        /// The speed that every behaviour aims for, and the limit.
        live max_speed(f64): f64 = Derived("13.75 perception radii a second"), "points/s", SPEED;
        /// The least speed. Raising it keeps agents from hovering.
        live min_speed(f64): f64 = Is("0"), "points/s", SPEED;
        /// The most by which an agent's own top speed and starting speed are less, as a share of them.
        live speed_spread(f64): f64 = Is("0"), "", 0.0..=1.0;
        /// Whether an agent keeps speed above `max_speed`, up to `speed_ceiling`, until steering or the air takes it.
        live momentum(bool): bool = Derived("true if it has gravity or wind, or an event gives it an impulse"), "", ANY;
        /// An acceleration that `max_force` does not limit.
        live gravity(impl Into<Vector>): Vector = Is("[0, 0]"), "points/s²", -1e12..=1e12;
        /// The velocity of the air.
        live wind(impl Into<Vector>): Vector = Is("[0, 0]"), "points/s", -1e12..=1e12;
        /// How fast an agent takes on the air's velocity. It falls at `gravity` over this in the end.
        live air_drag(f64): f64 = Derived("1 with a wind, else 0"), "1/s", 0.0..=1000.0;
        /// The limit on steering. Raising it allows tighter turns.
        live max_force(f64): f64 = Derived("a turning circle of 3.8 perception radii"), "points/s²", 0.0..=1e15;
        /// The width of the view, centred on the heading. Narrow views make files and lanes.
        live view_angle(f64): f64 = Is("330"), "degrees", 1.0..=360.0;
        /// Weight: steer away from close neighbours.
        live separation(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// How close a neighbour must be to push. No more than `perception_radius` counts.
        live separation_radius(f64): f64 = Derived("half of perception_radius"), "points", LENGTH;
        /// Weight: steer the way that neighbours are going.
        live alignment(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: steer toward the middle of the neighbours.
        live cohesion(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// How many of the nearest that it sees an agent steers by, as birds do; 0 is all of them.
        live nearest(u32): u32 = Is("0"), "agents", 0.0..=MAX_NEAREST as f64;
        /// Weight: at the flock's rim, steer inward. Raising it gives a crisper outline.
        live edge(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: turn back when further than `roost_radius` from the target; in 3D, horizontally.
        live roost(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// How far an agent can stray before it turns back. A roost smaller than the flock destroys its order.
        live roost_radius(f64): f64 = Derived("a quarter of the world's width"), "points", LENGTH;
        /// Weight: return to the height of the target, and fly level there.
        live level(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// The weight that wings carry: a turn that pulls this hard banks by 45 degrees. At 0 an agent never banks.
        live lift(f64): f64 where Only3d = Derived("0.6 x max_force for birds, else 0"), "points/s²", 0.0..=1e15;
        /// About how long an agent takes to roll into a bank.
        live roll_time(f64): f64 where Only3d = Is("0.15"), "seconds", 0.0..=1000.0;
        /// How much height a bank costs: the share of the `lift` that it tilts away, by which an agent then falls.
        live sink(f64): f64 where Only3d = Is("0.5"), "", 0.0..=4.0;
        /// The point that `seek`, `flee`, `arrive`, `roost` and `level` refer to.
        live target(impl Into<Vector>): Vector as Place = Derived("the middle of the bounds"), "points", -FAR..=FAR;
        /// Weight: steer toward the target.
        live seek(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: steer away from the target.
        live flee(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Weight: steer toward the target, and stop there.
        live arrive(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// Where `arrive` and `level` start to slow. Raising it lessens overshoot.
        live slowing_radius(f64): f64 = Derived("two seconds at max_speed"), "points", LENGTH;
        /// Weight: steer toward a point that drifts round a circle ahead.
        live wander(f64): f64 = Is("0"), "1/s", WEIGHT;
        /// The radius of that circle. Raising it gives sharper turns.
        live wander_radius(f64): f64 = Derived("perception_radius"), "points", LENGTH;
        /// How far ahead that circle is. Raising it gives straighter paths.
        live wander_distance(f64): f64 = Derived("1.5 x perception_radius"), "points", LENGTH;
        /// How far the point typically drifts in one second. Raising it gives shorter bends.
        live wander_rate(f64): f64 = Is("120"), "degrees/√s", 0.0..=1e4;
        /// Weight: steer along `flow_field`, or else along curl noise of the flock's own.
        live flow(f64): f64 = Derived("2 with a `flow_field`, else 0"), "1/s", WEIGHT;
        /// The name of the field that `flow` follows.
        fixed flow_field(impl Into<String>): String where Only2d = Is("\"\""), "", ANY;
        /// The width of the noise's cells, rounded so that a whole number span the bounds.
        live flow_scale(f64): f64 = Derived("a third of the bounds' mean side"), "points", 1e-6..=FAR;
        /// How fast the field changes: at 1 it is wholly new each second.
        live flow_speed(f64): f64 = Is("0.3"), "1/s", 0.0..=1000.0;
        /// How far ahead an agent reads the field. Raising it makes agents cut corners.
        live flow_look_ahead(f64): f64 = Is("0"), "points", LENGTH;
        /// Weight: steer to the clearer side of solid terrain, and brake before it.
        live avoid(f64): f64 where Only2d = Is("0"), "1/s", WEIGHT;
        /// How far the three probes reach. Raising it gives earlier, wider turns, and costs time.
        live avoid_distance(f64): f64 where Only2d = Derived("0.4 seconds at max_speed"), "points", LENGTH;
        /// Where in the terrain it spawns and stays.
        fixed habitat(Habitat): Habitat where Only2d = Is("\"open\""), "", ANY;
        /// How much of the water's current carries an agent along.
        live drag(f64): f64 where Only2d = Is("1"), "", 0.0..=100.0;
        /// Weight: steer along the route.
        live follow(f64): f64 where Only2d = Is("0"), "1/s", WEIGHT;
        /// The name of the route to follow.
        live route(impl Into<String>): String where Only2d = Derived("the scene's route, if it has just one"), "", ANY;
        /// How long an agent lives, set when it appears; 0 is for ever.
        live lifetime(f64): f64 = Is("0"), "seconds", 0.0..=1e5;
        /// The most by which a life is shorter than that, as a share of it.
        live lifetime_spread(f64): f64 = Is("0"), "", 0.0..=1.0;
        /// The share of a neighbour's panic that an agent catches each tick. Raising it carries waves further.
        live contagion(f64): f64 = Is("0.9"), "", 0.0..=1.0;
        /// The half-life of panic.
        live calm(f64): f64 = Is("0.4"), "seconds", 0.0..=1000.0;
        /// Weight: when panicked, steer away from neighbours who are more so.
        live panic(f64): f64 = Is("3"), "1/s", WEIGHT;
        /// What full panic multiplies `max_speed` by, up to `speed_ceiling`.
        live panic_speed(f64): f64 = Is("1.5"), "", 1.0..=4.0;
        /// The name of a mask, or in 3D of a model, in which each agent has a home.
        live form(impl Into<String>): String = Is("\"\""), "", ANY;
        /// How thick a mask is, as a form or a place to spawn. It stands halfway through the world's depth.
        fixed mask_depth(f64): f64 where Only3d = Is("0"), "points", LENGTH;
        /// How closely agents keep to their homes. At 1 they are exactly there, and at rest.
        live gather(f64): f64 = Derived("1 with a `morph` or a `stagger`, else 0"), "", 0.0..=1.0;
        /// How long each agent takes to reach its home, when `form` changes or `gather` leaves 0.
        live morph(f64): f64 where Only2d = Is("0"), "seconds", 0.0..=3600.0;
        /// The time between the first agent to set off, or to be let go, and the last.
        live stagger(f64): f64 where Only2d = Is("0"), "seconds", 0.0..=3600.0;
        /// The order in which they do.
        fixed stagger_by(StaggerBy): StaggerBy where Only2d = Is("\"x\""), "", ANY;
        /// About how far an agent's way home bends, clockwise; 0 is straight.
        live morph_arc(f64): f64 where Only2d = Is("60"), "degrees", -360.0..=360.0;
        /// The name of the scent that it lays.
        fixed lays(impl Into<String>): String where Only2d = Derived("the scene's scent, if it has just one"), "", ANY;
        /// How much scent each agent adds to its cell.
        live deposit(f64): f64 where Only2d = Is("0"), "1/s", 0.0..=1000.0;
        /// The name of the scent that it steers by.
        fixed smells(impl Into<String>): String where Only2d = Derived("the scene's scent, if it has just one"), "", ANY;
        /// Weight: steer toward the strongest of three smells ahead; if negative, toward the faintest.
        live sniff(f64): f64 where Only2d = Is("0"), "1/s", WEIGHT;
        /// How far ahead it smells. Raising it gives a coarser network.
        live sniff_distance(f64): f64 where Only2d = Derived("0.15 seconds at max_speed"), "points", LENGTH;
        /// How far to each side it smells.
        live sniff_angle(f64): f64 where Only2d = Is("30"), "degrees", 0.0..=180.0;
        /// Your own behaviour: a WGSL file, or the WGSL itself. It needs an adapter.
        fixed rule(impl Into<String>): String as File = Is("\"\""), "", ANY;
        /// Named numbers that the rule reads as `params.NAME`.
        live params(Value): Params = Is("{}"), "", -1e30..=1e30;
        /// What an agent is drawn as.
        fixed sprite(Sprite): SpriteSource as File = Is("\"dot\""), "", ANY;
        /// The diameter of a dot, or the longer side of any other sprite.
        live size(f64): f64 = Derived("1 for a million at 1920 x 1080, more for fewer"), "points", LENGTH;
        /// The most by which an agent is smaller than that, as a share of it.
        live size_spread(f64): f64 = Is("0"), "", 0.0..=1.0;
        /// What picks an agent's place along `size_ramp`.
        live size_by(RampBy): RampBy = Derived("with a ramp, \"age\" if agents die and else \"random\"; or \"none\""), "", ANY;
        /// What `size` is multiplied by, at even steps.
        live size_ramp(impl Into<Vec<f64>>): Ramp = Is("[0, 1]"), "", 0.0..=MAX_GROWTH;
        /// How often a bird beats its wings, or a fish its tail. Each has its own rate, within a quarter of this.
        fixed beat_rate(f64): f64 where Only3d = Derived("8 for birds, else 3"), "1/s", 0.0..=1000.0;
        /// The width of an agent's trail, as a share of its size. At 0 it leaves none.
        live trail_width(f64): f64 = Derived("1 for dots, else 0.1"), "", 0.0..=4.0;
        /// Whether a sprite is turned to face its way.
        live faces_heading(bool): bool = Derived("true, unless it has an `angle_by` or a `spin`"), "", ANY;
        /// How much further every sprite is turned, clockwise. A picture that faces up needs 90.
        live angle(f64): f64 = Is("0"), "degrees", DEGREES;
        /// What picks an agent's place along `angle_ramp`.
        live angle_by(RampBy): RampBy where Only2d = Derived("as for `size_by`"), "", ANY;
        /// What is added to `angle`, at even steps.
        live angle_ramp(impl Into<Vec<f64>>): Ramp where Only2d = Is("[0, 360]"), "degrees", DEGREES;
        /// The fastest that a sprite spins, either way. Each has a rate and a starting angle of its own.
        live spin(f64): f64 where Only2d = Is("0"), "degrees/s", 0.0..=1e5;
        /// The colour of every mark, when `color_by` is "fixed". Colours tint a sprite's picture.
        live color(impl Into<String>): Color = Derived("white for a sprite from a file, else \"#ffd9a0\""), "", ANY;
        /// The colours that `color_by` picks from.
        live palette(impl Into<Palette>): Colors = Is("\"aurora\""), "", ANY;
        /// Whether an agent can have a colour between two of the palette's.
        live palette_blend(bool): bool = Is("true"), "", ANY;
        /// How much of the palette each colour takes; the same, if none is given.
        live palette_weights(impl Into<Vec<f64>>): Shares = Is("[]"), "", 0.0..=1e9;
        /// What picks an agent's colour.
        live color_by(ColorBy): ColorBy = Derived("\"rule\" if that has `color`, \"mask\" with a `color_mask`, \"random\" with `palette_weights`, \"heading\" with a palette, else \"fixed\""), "", ANY;
        /// The name of the mask for `color_by = "mask"`.
        fixed color_mask(impl Into<String>): String where Only2d = Is("\"\""), "", ANY;
        /// The name of the mask for the ramps that go by "mask".
        fixed ramp_mask(impl Into<String>): String where Only2d = Derived("its `color_mask`, or the scene's mask if it has just one"), "", ANY;
        /// The density at the end of a ramp or a palette, as a multiple of the full flock's when spread evenly.
        live density_range(f64): f64 where Only2d = Is("6"), "", 1e-3..=1e6;
        /// How long an agent takes to fade in after it appears, and out before its life ends.
        live fade(f64): f64 = Is("0"), "seconds", 0.0..=1e5;
        /// The strength of each mark.
        live opacity(f64): f64 = Is("1"), "", 0.0..=1.0;
        /// What picks an agent's place along `opacity_ramp`.
        live opacity_by(RampBy): RampBy = Derived("as for `size_by`"), "", ANY;
        /// What `opacity` is multiplied by, at even steps.
        live opacity_ramp(impl Into<Vec<f64>>): Ramp = Is("[0, 1]"), "", 0.0..=1.0;
        /// Whether marks are light or ink.
        fixed blend(Blend): Blend = Derived("\"over\" for fish, birds and files, else \"add\""), "", ANY;
    }
}

/// A rule's numbers, by name.
pub(crate) type Params = BTreeMap<String, f64>;

impl Setting for Params {
    type Argument = Value;

    const ENTRIES: Entries = Entries::Declared;

    fn accepts(_: &Range) -> String {
        format!("a table of up to {MAX_PARAMS} numbers, like {{ strength = 2.5 }}, with names that WGSL allows")
    }

    fn read(value: &Value, range: &Range) -> Result<Self, Refusal> {
        let is_name = |name: &String| {
            name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !naga::keywords::wgsl::RESERVED.contains(&name.as_str())
        };
        match value {
            Value::Table(entries) if entries.len() <= MAX_PARAMS && entries.keys().all(is_name) => {
                entries.iter().map(|(name, number)| Ok((name.clone(), f64::read(number, range)?))).collect()
            }
            _ => Err(Refusal::default()),
        }
    }

    fn write(&self) -> Value {
        Value::table(self.iter().map(|(name, number)| (name.as_str(), number.write())))
    }
}

impl Flock {
    /// Sets one of the rule's `params`, to a number or a [`Curve`](crate::Curve).
    #[must_use]
    pub fn param(mut self, name: &str, value: impl Into<Value>) -> Self {
        let before = self.values.remove("params").unwrap_or(Value::table([]));
        self.params(before.merged(Value::table([(name, value.into())])))
    }
}

impl FlockSettings {
    /// Returns the most agents that the flock can hold.
    pub(crate) fn pool_size(&self) -> u32 {
        self.capacity.max(self.count)
    }

    /// Returns the rectangle that the agents can be in: the bounds, and with open edges a margin round them.
    pub(crate) fn arena(&self, world: &WorldSettings) -> Rect {
        let margin = world.margin();
        Rect { origin: self.bounds.origin - margin, size: self.bounds.size + 2.0 * margin }
    }

    /// Returns how long agents live on average, in seconds; 0 is for ever.
    pub(crate) fn mean_lifetime(&self) -> f64 {
        self.lifetime * (1.0 - self.lifetime_spread / 2.0)
    }

    /// Returns the key and the value of `size_by`, `opacity_by` and `angle_by`.
    pub(crate) fn ramps_by(&self) -> [(&'static str, RampBy); 3] {
        [("size_by", self.size_by), ("opacity_by", self.opacity_by), ("angle_by", self.angle_by)]
    }

    /// Whether any ramp goes by `source`.
    pub(crate) fn has_ramp_by(&self, source: RampBy) -> bool {
        self.ramps_by().iter().any(|(_, by)| *by == source)
    }

    /// Returns the first key whose value needs more than an agent's body to draw it.
    pub(crate) fn key_that_shows_attributes(&self) -> Option<&'static str> {
        let colors_by_state =
            matches!(self.color_by, ColorBy::Age | ColorBy::Panic | ColorBy::Home | ColorBy::Mask | ColorBy::Rule);
        let ramps = self.ramps_by().map(|(key, by)| (key, matches!(by, RampBy::Age | RampBy::Panic | RampBy::Rule)));
        let others = [("fade", self.fade > 0.0), ("color_by", colors_by_state), ("spin", self.spin > 0.0)];
        others.into_iter().chain(ramps).find_map(|(key, applies)| applies.then_some(key))
    }

    /// Whether a behaviour that looks at neighbours is on.
    pub(crate) fn is_social(&self) -> bool {
        self.separation != 0.0 || self.alignment != 0.0 || self.cohesion != 0.0 || self.edge != 0.0
    }

    /// Returns the keys that birds steer by, with their values. In 2D they make the flock a directed one.
    pub(crate) fn bird_keys(&self) -> [(&'static str, f64); 4] {
        [("nearest", f64::from(self.nearest)), ("edge", self.edge), ("roost", self.roost), ("level", self.level)]
    }

    /// Returns the first of those that is on.
    pub(crate) fn bird_key(&self) -> Option<&'static str> {
        self.bird_keys().into_iter().find_map(|(key, value)| (value != 0.0).then_some(key))
    }

    /// Returns the mean number of agents within `perception_radius`, were the flock full and spread evenly. In 3D
    /// that is over the shape that it spawns in, since most of a sky stays empty.
    pub(crate) fn mean_neighbours(&self, world: &WorldSettings) -> f64 {
        if let Some(depth) = world.size.z {
            let ball = |radius: f64| 4.0 / 3.0 * std::f64::consts::PI * radius * radius * radius;
            let volume = match self.spawn {
                Spawn::Ball([.., radius]) => ball(radius),
                Spawn::Shell([.., inner, outer]) => ball(outer) - ball(inner),
                Spawn::Box([.., width, height, depth]) => width * height * depth,
                _ => self.bounds.area() * depth,
            };
            return f64::from(self.pool_size()) * (ball(self.perception_radius) / volume).min(1.0);
        }
        let seen = std::f64::consts::PI * self.perception_radius * self.perception_radius;
        f64::from(self.pool_size()) * (seen / self.bounds.area()).min(1.0)
    }
}

/// Returns the settings of the flock that is called `name`.
pub(crate) fn find_flock<'a>(flocks: &'a [ResolvedFlock], name: &str) -> Result<&'a FlockSettings, Diagnostic> {
    let index = Kind::Flock.find(name, flocks.iter().map(|flock| &flock.name))?;
    Ok(&flocks[index].settings)
}
