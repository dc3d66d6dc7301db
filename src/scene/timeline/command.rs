//! Changes to a running world.

use glam::{DVec2, DVec3};

use super::impulse::Impulse;
use super::pixels::Pixels;
use crate::scene::schema::shape::{Material, Shape};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::value::{Value, Vector};
use crate::scene::tables::depots::Facing;

/// One agent, in points and seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[doc(alias = "boid", alias = "particle")]
pub struct Agent {
    /// The agent's number in its flock, from 0. It keeps that for life; afterwards another agent may take it.
    pub id: u32,
    /// The agent's position, in points.
    pub position: DVec2,
    /// The agent's velocity, in points a second.
    pub velocity: DVec2,
    /// The third coordinate of the agent's position. It is 0 in a 2D world.
    pub z: f64,
    /// The third component of the agent's velocity. It is 0 in a 2D world.
    pub vz: f64,
}

impl Agent {
    /// Creates an agent to hand to [`World::set_agents`](crate::World::set_agents).
    pub fn new(id: u32, position: impl Into<Vector>, velocity: impl Into<Vector>) -> Self {
        let position = position.into().to_dvec3();
        let velocity = velocity.into().to_dvec3();
        Self { id, position: position.truncate(), velocity: velocity.truncate(), z: position.z, vz: velocity.z }
    }

    /// Returns the agent's position with its z.
    pub fn position_3d(&self) -> DVec3 {
        self.position.extend(self.z)
    }

    /// Returns the agent's velocity with its z.
    pub fn velocity_3d(&self) -> DVec3 {
        self.velocity.extend(self.vz)
    }
}

/// A change to a running world. Applying the same commands on the same ticks repeats a run exactly.
///
/// Each variant has a constructor whose arguments have names. Positions and sizes are in points.
///
/// ```
/// use throng::{Command, Material, Shape};
///
/// let pour = Command::paint(Material::Sand, Shape::disc([400, 50], 20.0));
/// assert_eq!(pour, Command::Paint(Material::Sand, Shape::Disc([400.0, 50.0, 20.0])));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Sets live parameters by dotted path, to values or curves: all of them, or none if one is wrong.
    Set(Vec<(String, Value)>),
    /// Gives the named flock's agents with these ids these positions and velocities. A free id comes to life.
    SetAgents(String, Vec<Agent>),
    /// Adds up to so many agents to the named flock, in an area, as far as its capacity allows.
    Spawn(String, Spawn, u32),
    /// Removes the named flock's agent that is nearest to a point.
    RemoveNearest(String, [f64; 2]),
    /// Removes the named flock's agents in `[x, y, width, height]`.
    RemoveIn(String, [f64; 4]),
    /// Fills a shape of the terrain with a material.
    Paint(Material, Shape),
    /// Empties a shape of the terrain of one material, or of all.
    Erase(Option<Material>, Shape),
    /// Sets the named ants' food in each cell of a shape to this amount.
    #[doc(alias = "SetFood", alias = "food")]
    Feed(String, Shape, u32),
    /// Founds a nest of the named ants at a point, if their pool has a slot to spare.
    #[doc(alias = "AddNest")]
    FoundNest(String, [f64; 2]),
    /// Abandons the named ants' nest that is nearest to a point.
    #[doc(alias = "RemoveNest")]
    AbandonNest(String, [f64; 2]),
    /// Places a depot of the named kind with its middle at a point, if there is room there and in its pool.
    #[doc(alias = "AddDepot")]
    Build(String, [f64; 2], Facing),
    /// Removes the depot at a point, if there is one. What it held counts as scrapped.
    #[doc(alias = "RemoveDepot")]
    Demolish([f64; 2]),
    /// Turns the depot at a point a quarter clockwise, if there is room.
    #[doc(alias = "RotateDepot", alias = "rotate")]
    Turn([f64; 2]),
    /// Blocks these slots of the depot at a point, and opens its others.
    #[doc(alias = "BlockSlots", alias = "disable")]
    Block([f64; 2], Vec<u32>),
    /// Throws agents away from a point.
    Impulse(Impulse),
    /// Adds this amount to the named ants' food in each cell of a shape, up to the most that a cell holds.
    AddFood(String, Shape, u32),
    /// In 3D, removes the named flock's agent that is nearest to a point.
    RemoveNearest3d(String, [f64; 3]),
    /// In 3D, removes the named flock's agents in `[x, y, z, width, height, depth]`.
    RemoveIn3d(String, [f64; 6]),
    /// Puts a picture in the named live mask.
    Show(String, Pixels),
    /// Gives the curves at these paths, which follow audio, each a level from 0 to 1 until the next. A path that has no
    /// such curve is passed over.
    Levels(Vec<(String, f64)>),
}

impl Command {
    /// Sets the live parameter at a dotted `path`, such as `flock.starlings.cohesion`, to a `value` or a
    /// [`Curve`](crate::Curve). [`Command::Set`] sets several at once.
    pub fn set(path: &str, value: impl Into<Value>) -> Self {
        Self::Set(vec![(path.into(), value.into())])
    }

    /// Gives the agents of `flock` that have the ids of `agents` their positions and velocities. A free id comes to
    /// life.
    pub fn set_agents(flock: &str, agents: impl Into<Vec<Agent>>) -> Self {
        Self::SetAgents(flock.into(), agents.into())
    }

    /// Adds `count` agents to `flock`, spread over `area`, or as many as its capacity allows.
    pub fn spawn(flock: &str, area: Spawn, count: u32) -> Self {
        Self::Spawn(flock.into(), area, count)
    }

    /// Removes the agent of `flock` that is nearest to `point`.
    pub fn remove_nearest(flock: &str, point: impl Into<Vector>) -> Self {
        match point.into() {
            Vector { xy, z: None } => Self::RemoveNearest(flock.into(), xy.into()),
            Vector { xy, z: Some(z) } => Self::RemoveNearest3d(flock.into(), xy.extend(z).into()),
        }
    }

    /// Removes the agents of `flock` in the rectangle, or in 3D the box, that has this least `corner` and `size`.
    pub fn remove_in(flock: &str, corner: impl Into<Vector>, size: impl Into<Vector>) -> Self {
        let corner = corner.into();
        let size = size.into();
        let [x, y] = corner.to_array();
        let [width, height] = size.to_array();
        match corner.z.zip(size.z) {
            None => Self::RemoveIn(flock.into(), [x, y, width, height]),
            Some((z, depth)) => Self::RemoveIn3d(flock.into(), [x, y, z, width, height, depth]),
        }
    }

    /// Throws agents away from a point, as `impulse` describes.
    pub fn impulse(impulse: Impulse) -> Self {
        Self::Impulse(impulse)
    }

    /// Puts `pixels` in the live mask called `mask`.
    pub fn show(mask: &str, pixels: Pixels) -> Self {
        Self::Show(mask.into(), pixels)
    }

    /// Gives each curve that follows audio, by its dotted path, a level from 0 to 1.
    pub fn levels<'a>(levels: impl IntoIterator<Item = (&'a str, f64)>) -> Self {
        Self::Levels(levels.into_iter().map(|(path, level)| (path.into(), level)).collect())
    }

    /// Fills the terrain's cells under `shape` with `material`.
    pub fn paint(material: Material, shape: Shape) -> Self {
        Self::Paint(material, shape)
    }

    /// Empties the terrain's cells under `shape`, whatever they hold.
    pub fn erase(shape: Shape) -> Self {
        Self::Erase(None, shape)
    }

    /// Empties the terrain's cells under `shape` that hold `material`.
    pub fn erase_only(material: Material, shape: Shape) -> Self {
        Self::Erase(Some(material), shape)
    }

    /// Sets the food of the colony called `ants` to `amount` in each cell under `shape`. A cell holds 65,535 at most.
    pub fn feed(ants: &str, shape: Shape, amount: u32) -> Self {
        Self::Feed(ants.into(), shape, amount)
    }

    /// Adds `amount` to the food of the colony called `ants` in each cell under `shape`, up to 65,535 in a cell.
    pub fn add_food(ants: &str, shape: Shape, amount: u32) -> Self {
        Self::AddFood(ants.into(), shape, amount)
    }

    /// Adds a nest to the colony called `ants` at `point`, if the colony has capacity for another.
    pub fn found_nest(ants: &str, point: impl Into<Vector>) -> Self {
        Self::FoundNest(ants.into(), point.into().to_array())
    }

    /// Removes the nest of the colony called `ants` that is nearest to `point`.
    pub fn abandon_nest(ants: &str, point: impl Into<Vector>) -> Self {
        Self::AbandonNest(ants.into(), point.into().to_array())
    }

    /// Places a depot of the kind called `depot` with its middle at `point`, and its givers on the side `facing`. It
    /// does nothing if there is no room there, or the kind is at its capacity.
    pub fn build(depot: &str, point: impl Into<Vector>, facing: Facing) -> Self {
        Self::Build(depot.into(), point.into().to_array(), facing)
    }

    /// Removes the depot at `point`, if there is one. What it held counts as scrapped.
    pub fn demolish(point: impl Into<Vector>) -> Self {
        Self::Demolish(point.into().to_array())
    }

    /// Turns the depot at `point` a quarter clockwise, if there is room.
    pub fn turn(point: impl Into<Vector>) -> Self {
        Self::Turn(point.into().to_array())
    }

    /// Blocks these `slots`, numbered from 0 to 7, of the depot at `point`, and opens its others.
    pub fn block(point: impl Into<Vector>, slots: impl IntoIterator<Item = u32>) -> Self {
        Self::Block(point.into().to_array(), slots.into_iter().collect())
    }
}
