//! Changes to a running world.

use glam::DVec2;

use crate::scene::schema::shape::{Material, Shape};
use crate::scene::schema::spawn::Spawn;
use crate::scene::schema::value::{Value, Vector};
use crate::scene::tables::depots::Facing;

/// One agent, in points and seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// Its place in the flock, from 0. It keeps it for life; afterwards another agent may take it.
    pub id: u32,
    /// Where it is.
    pub position: DVec2,
    /// How it moves, in points a second.
    pub velocity: DVec2,
}

impl Agent {
    /// An agent to hand to [`World::set_agents`](crate::World::set_agents).
    pub fn new(id: u32, position: impl Into<Vector>, velocity: impl Into<Vector>) -> Self {
        Self { id, position: position.into().0, velocity: velocity.into().0 }
    }
}

/// A change to a running world. Applying the same commands on the same ticks repeats a run exactly.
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
    /// Makes the named ants' food in each cell of a shape this amount.
    Feed(String, Shape, u32),
    /// Founds a nest of the named ants at a point, if their pool has a slot to spare.
    FoundNest(String, [f64; 2]),
    /// Abandons the named ants' nest that is nearest to a point.
    AbandonNest(String, [f64; 2]),
    /// Places a depot of the named kind with its middle at a point, if there is room there and in its pool.
    Build(String, [f64; 2], Facing),
    /// Removes the depot at a point, if there is one. What it held counts as scrapped.
    Demolish([f64; 2]),
    /// Turns the depot at a point a quarter clockwise, if there is room.
    Turn([f64; 2]),
    /// Blocks these slots of the depot at a point, and opens its others.
    Block([f64; 2], Vec<u32>),
}
