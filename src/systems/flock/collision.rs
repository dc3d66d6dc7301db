//! A flock among terrain: obstacle avoidance, route following and collision. Twin of `shaders/flock/collision.wgsl`.

use glam::{DVec2, IVec2, IVec4, UVec2};

use super::params::{SteerParams, goal};
use super::steer::{Mix, edge, offset_to, step_of};
use super::units::Units;
use crate::gpu::uniform;
use crate::land::{
    CURRENT_BITS, FieldLayout, Land, SAND, UNREACHED, WALL, WATER, currents_size, is_solid, material_of, unpack_current,
};
use crate::math::{Factor, Key, ONE, random, rotate, round_shift, round_shift2, scaled};
use crate::scene::{FlockSettings, Habitat};
use crate::steering::wrap;

/// The most samples along one probe. A probe longer than this many cells skips some.
const MAX_PROBES: f64 = 64.0;
/// The rotation from the heading to the right-hand probe: 40 degrees, as a Q15 unit vector.
pub(super) const SIDE_PROBE: IVec2 = IVec2::new(25_102, 21_063);
/// How many random positions a buried agent tries in a tick, if its whole row and column are solid.
pub(super) const ESCAPE_TRIES: u32 = 16;
/// The Q15 unit vector 14 degrees off the y axis. A stranded fish moves at this slant to an axis, so that its heading
/// remembers whether it is going left or right.
pub(super) const SLANT: IVec2 = IVec2::new(7_927, 31_794);
/// The `slot` of a flock that has no route field.
const NO_SLOT: u32 = u32::MAX;
/// The fractional bits of the cell coordinates that `to_cell_x` and `to_cell_y` give.
pub(super) const CELL_FRACTION_BITS: u32 = 16;
/// The value of a current that moves one cell a tick.
const CURRENT_PER_CELL: f64 = 1024.0;

/// What a flock needs to know about the terrain and its route.
pub(crate) struct Surroundings {
    /// The size of the world, in points.
    pub world: DVec2,
    /// The size of the terrain, in cells.
    pub cells: UVec2,
    pub has_had_water: bool,
    /// The layout of the route fields.
    pub table: FieldLayout,
    /// Which of the route fields the flock follows.
    pub slot: Option<u32>,
    /// Up to eight points of the goal. An agent with no route heads straight for the nearest.
    pub beacons: Vec<DVec2>,
}

uniform! {
    /// One tick's parameters for a flock among terrain. Lengths are in units of position. Every field is zero in a
    /// world without terrain.
    struct TerrainCollision {
        /// The layout of the route fields.
        table: FieldLayout,
        /// The points that an agent with no route heads for, two to a vector.
        beacons: [IVec4; 4],
        /// The corner of the flock's bounds in the world.
        origin: IVec2,
        /// The size of the world.
        world: IVec2,
        /// The size of the terrain, in cells.
        cells: IVec2,
        /// The size of a cell, rounded down, so that a move of this much never skips a cell.
        cell_size: IVec2,
        /// The base-2 logarithm of `cell_size`, rounded down.
        cell_size_bits: UVec2,
        /// Converts x in the world to 65,536ths of a cell.
        to_cell_x: Factor,
        /// Converts y in the world to 65,536ths of a cell.
        to_cell_y: Factor,
        /// Converts x of a current to how far it carries an agent in a tick.
        to_drift_x: Factor,
        /// Converts y of a current to how far it carries an agent in a tick.
        to_drift_y: Factor,
        /// The cap on a current, so that it carries an agent at most a quarter of the bounds in a tick.
        strongest_current: IVec2,
        escape_key: Key,
        /// The distance between the samples of a probe.
        probe_step: i32,
        /// The number of samples along a probe.
        probes: i32,
        /// `1 / probes`, in Q15.
        probe_share: i32,
        /// 1 if the flock's habitat is water.
        prefers_water: u32,
        /// 1 if the flock's habitat is water and the terrain has ever had any.
        confined_to_water: u32,
        /// Which of the route fields the flock follows, or [`NO_SLOT`].
        slot: u32,
        beacon_count: u32,
        ..pad 3
    }
}

impl TerrainCollision {
    pub(super) fn new(flock: &FlockSettings, units: &Units, surroundings: &Surroundings, escape_key: Key) -> Self {
        let world = (surroundings.world * units.per_point).round();
        let cells = surroundings.cells.as_dvec2();
        let cell = (world / cells).floor();
        let distance = flock.avoid_distance * units.per_point;
        let probes = (distance / cell.min_element()).ceil().clamp(1.0, MAX_PROBES);
        let [to_cell_x, to_cell_y] = (cells * f64::from(1 << CELL_FRACTION_BITS) / world).to_array().map(Factor::new);
        let drift = world / cells * flock.drag / CURRENT_PER_CELL;
        let beacon = |index: usize| surroundings.beacons.get(index).map_or(IVec2::ZERO, |&point| goal(point, units));
        Self {
            table: surroundings.table,
            beacons: std::array::from_fn(|pair| (beacon(2 * pair), beacon(2 * pair + 1)).into()),
            origin: units.origin,
            world: world.as_ivec2(),
            cells: surroundings.cells.as_ivec2(),
            cell_size: cell.as_ivec2(),
            cell_size_bits: cell.as_uvec2().map(u32::ilog2),
            to_cell_x,
            to_cell_y,
            to_drift_x: Factor::new(drift.x),
            to_drift_y: Factor::new(drift.y),
            strongest_current: (units.size.as_dvec2() / 4.0 / drift).min(DVec2::splat(i16::MAX.into())).as_ivec2(),
            escape_key,
            probe_step: (distance / probes).min(units.size.min_element().into()) as i32,
            probes: probes as i32,
            probe_share: ONE / probes as i32,
            prefers_water: (flock.habitat == Habitat::Water).into(),
            confined_to_water: (flock.habitat == Habitat::Water && surroundings.has_had_water).into(),
            slot: surroundings.slot.unwrap_or(NO_SLOT),
            beacon_count: surroundings.beacons.len() as u32,
            _pad: [0; 3],
        }
    }

    pub(super) fn has_terrain(&self) -> bool {
        self.cells.x != 0
    }

    /// Returns the terrain cell under `position`: exactly `floor((position + origin) * cells / world)`.
    ///
    /// The product needs 43 bits. But the guess is at most one off, so the low 32 bits tell which way it is wrong.
    #[inline(always)]
    fn cell_of(&self, position: IVec2) -> IVec2 {
        // Beyond an open edge, the cells on that edge go on.
        let at = (position + self.origin).max(IVec2::ZERO).min(self.world);
        let fine = UVec2::new(self.to_cell_x.scale(at.x as u32), self.to_cell_y.scale(at.y as u32));
        let guess = (fine >> CELL_FRACTION_BITS).as_ivec2();
        let excess = at.wrapping_mul(self.cells).wrapping_sub(guess.wrapping_mul(self.world));
        let too_low = IVec2::from(excess.cmpge(self.world));
        let too_high = IVec2::from(excess.cmplt(IVec2::ZERO));
        (guess + too_low - too_high).min(self.cells - 1)
    }
}

/// Returns the material at `position`. Outside the flock's bounds it is wall.
#[inline(always)]
fn material_at(steering: &SteerParams, land: Land, position: IVec2) -> u8 {
    if position.as_uvec2().cmpge(steering.size.as_uvec2()).any() {
        return WALL;
    }
    let cell = steering.collision.cell_of(position);
    material_of(land.cells[(cell.y * steering.collision.cells.x + cell.x) as usize])
}

/// Returns whether the flock likes to be at `position`: in water if that is its habitat, or else outside solids.
#[inline(always)]
pub(super) fn is_habitat(steering: &SteerParams, land: Land, position: IVec2) -> bool {
    let material = material_at(steering, land, position);
    if steering.collision.prefers_water == 0 { !is_solid(material) } else { material == WATER }
}

/// Marches a ray from `at` in the Q15 direction `along`. Returns the Q15 share of it that is clear: before the first
/// sample outside the habitat.
#[inline(always)]
fn probe(steering: &SteerParams, land: Land, mut at: IVec2, along: IVec2) -> i32 {
    let step = scaled(along, steering.collision.probe_step);
    for taken in 0..steering.collision.probes {
        at += step;
        if steering.grid.wraps != 0 {
            at = IVec2::new(wrap(at.x, steering.size.x), wrap(at.y, steering.size.y));
        }
        if !is_habitat(steering, land, at) {
            return taken * steering.collision.probe_share;
        }
    }
    ONE
}

/// Returns +1 or -1, always the same for one agent, to break ties without favouring a side.
#[inline(always)]
fn handedness(id: u32) -> i32 {
    (random(Key::default(), id) & 2) as i32 - 1
}

impl Mix {
    /// Adds obstacle avoidance, by three probes. The desired speed ahead is the share of the way ahead that is clear,
    /// and the agent turns to the clearer side.
    #[inline(always)]
    pub(super) fn avoiding(self, steering: &SteerParams, land: Land, id: u32, position: IVec2, heading: IVec2) -> Self {
        let ahead = probe(steering, land, position, heading);
        let [right, left] = [SIDE_PROBE, SIDE_PROBE * IVec2::new(1, -1)]
            .map(|turn| probe(steering, land, position, rotate(heading, turn)));
        if ahead.min(right).min(left) == ONE {
            return self;
        }
        let side = if right == left { handedness(id) } else { (right - left).signum() };
        let aside = (right - left).abs().max(ONE - ahead) * side;
        let desired = round_shift2(heading * ahead, 15) + round_shift2(heading.perp() * aside, 15);
        Self { pull: self.pull + desired * steering.avoid, drag: self.drag + steering.avoid }
    }

    /// Adds route following: down the gradient of the route's distance field. On the goal the agent brakes, and where
    /// there is no route it heads for the nearest beacon.
    #[inline(always)]
    pub(super) fn following(self, steering: &SteerParams, land: Land, id: u32, position: IVec2) -> Self {
        let collision = &steering.collision;
        let cell = collision.cell_of(position);
        let distance = |step: IVec2| collision.table.distance(land.fields, collision.slot, cell + step);
        let here = distance(IVec2::ZERO);
        if here == 0 {
            return Self { drag: self.drag + steering.follow, ..self };
        }
        if here >= UNREACHED {
            let beacons =
                collision.beacons.iter().flat_map(|pair| [IVec2::new(pair.x, pair.y), IVec2::new(pair.z, pair.w)]);
            let offsets =
                beacons.take(collision.beacon_count as usize).map(|beacon| offset_to(steering, position, beacon));
            let nearest = offsets.min_by_key(|offset| (offset.abs() >> 16u32).length_squared());
            return self.aim(steering.follow, nearest.unwrap_or_default());
        }
        let slope = |axis: IVec2| {
            let [on, back] = [axis, -axis].map(|step| here.saturating_sub(distance(step)) as i32);
            if 2 * (on - back) + handedness(id) > 0 { on } else { -back }
        };
        self.aim(steering.follow, IVec2::new(slope(IVec2::X), slope(IVec2::Y)))
    }
}

/// Returns where a buried agent comes out: straight up through sand, or else at the nearest opening in its row or
/// column, or else at a random open position. If it finds none, it stays where it is.
pub(super) fn escape_solid(steering: &SteerParams, land: Land, id: u32, position: IVec2) -> IVec2 {
    let collision = &steering.collision;
    let is_open = |at: &IVec2| !is_solid(material_at(steering, land, *at));
    let mut above = position;
    while material_at(steering, land, above) == SAND {
        above.y -= collision.cell_size.y;
    }
    if is_open(&above) {
        return above;
    }
    let side = handedness(id);
    let mut far = IVec2::ZERO;
    while far.cmplt(steering.size).any() {
        far = (far + collision.cell_size).min(steering.size);
        let surroundings =
            [IVec2::new(0, -far.y), IVec2::new(far.x * side, 0), IVec2::new(-far.x * side, 0), IVec2::new(0, far.y)];
        if let Some(found) = surroundings.into_iter().map(|offset| position + offset).find(is_open) {
            return found;
        }
    }
    let anywhere = |attempt: u32| {
        let x = random(collision.escape_key, random(collision.escape_key, id).wrapping_add(attempt));
        (UVec2::new(x, random(collision.escape_key, x)) % steering.size.as_uvec2()).as_ivec2()
    };
    (0..ESCAPE_TRIES).map(anywhere).find(is_open).unwrap_or(position)
}

/// Returns the velocity of a fish that is out of the water. It falls. On the ground it keeps going the same way, climbs
/// what it can, and turns back from the rest. So it finds any water that it can reach.
fn stranded_velocity(steering: &SteerParams, land: Land, id: u32, position: IVec2, facing: IVec2) -> IVec2 {
    let cell = steering.collision.cell_size;
    let is_blocked = |cells: IVec2| {
        let at = position + cells * cell;
        let wrapped = IVec2::new(wrap(at.x, steering.size.x), wrap(at.y, steering.size.y));
        is_solid(material_at(steering, land, if steering.grid.wraps == 0 { at } else { wrapped }))
    };
    let side = if facing.x == 0 { handedness(id) } else { facing.x.signum() };
    let way = if is_blocked(IVec2::new(side, 0)) {
        let turn_back = IVec2::new(-side * SLANT.y, SLANT.x);
        let climb = IVec2::new(side * SLANT.x, -SLANT.y);
        if is_blocked(IVec2::NEG_Y) { turn_back } else { climb }
    } else if is_blocked(IVec2::Y) || is_blocked(IVec2::new(side, 1)) {
        // Along the ground.
        IVec2::new(side * SLANT.y, SLANT.x)
    } else {
        // Falling.
        IVec2::new(side * SLANT.x, SLANT.y)
    };
    scaled(way, steering.max_speed)
}

/// Returns the position and the velocity after one tick of movement among solids and currents.
///
/// The agent moves in substeps of one axis and at most one cell, so it cannot tunnel, and it slides along what it
/// meets. To a fish in the water, the air is a wall.
#[inline(always)]
pub(super) fn travel_over(
    steering: &SteerParams,
    land: Land,
    id: u32,
    mut position: IVec2,
    mut velocity: IVec2,
    facing: IVec2,
) -> (IVec2, IVec2) {
    let collision = &steering.collision;
    let mut step = step_of(velocity, steering.step_shift);
    let material = material_at(steering, land, position);
    let is_swimming = collision.confined_to_water != 0 && material == WATER;
    let mut flopping = IVec2::ZERO;
    if is_solid(material) {
        position = escape_solid(steering, land, id, position);
    } else if collision.confined_to_water != 0 && !is_swimming {
        flopping = stranded_velocity(steering, land, id, position, facing);
        step = step_of(flopping, steering.step_shift);
    } else if material == WATER {
        let tile = collision.cell_of(position).as_uvec2() >> CURRENT_BITS;
        let tile_index = tile.y * currents_size(collision.cells.as_uvec2()).x + tile.x;
        let current = unpack_current(land.currents[tile_index as usize]);
        let strength = current.abs().min(collision.strongest_current).as_uvec2();
        let drift = UVec2::new(collision.to_drift_x.scale(strength.x), collision.to_drift_y.scale(strength.y));
        step += drift.as_ivec2() * current.signum();
    }
    // Halve the step until it is within one cell.
    let halvings = u32::BITS - (step.abs() >> collision.cell_size_bits).max_element().leading_zeros();
    let mut step = round_shift2(step, halvings);
    for _ in 0..1 << halvings {
        for axis in 0..2 {
            let (inside, bounced) = edge(steering, position[axis] + step[axis], steering.size[axis]);
            let mut to = position;
            to[axis] = inside;
            let ahead = material_at(steering, land, to);
            if is_solid(ahead) || is_swimming && ahead != WATER {
                // Rebound at a quarter of the speed.
                step[axis] = 0;
                velocity[axis] = -round_shift(velocity[axis], 2);
            } else if bounced {
                position = to;
                step[axis] = -step[axis] & steering.rebound;
                velocity[axis] = -velocity[axis] & steering.rebound;
            } else {
                position = to;
            }
        }
    }
    (position, if flopping == IVec2::ZERO { velocity } else { flopping })
}
