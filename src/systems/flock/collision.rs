//! How a flock meets the terrain. Twin of `shaders/flock/collision.wgsl`.

use glam::{DVec2, IVec2, IVec4, UVec2};

use super::params::{SteerParams, goal};
use super::steer::{Mix, edge, offset_to, step_of, wrap};
use super::units::Units;
use crate::gpu::uniform;
use crate::land::{
    CURRENT_BITS, FieldLayout, Land, SAND, UNREACHED, WALL, WATER, currents_size, is_solid, material_of, unpack_current,
};
use crate::math::{Factor, Key, ONE, random, rotate, round_shift, round_shift2, scaled};
use crate::scene::{FlockSettings, Habitat};

/// The most cells that a probe samples. A longer one steps over some.
const MAX_PROBES: f64 = 64.0;
/// The side probes are 40 degrees off the heading.
pub(super) const SIDE_PROBE: IVec2 = IVec2::new(25_102, 21_063);
/// Random places tried each tick by an agent with solid ground all along its row and column.
pub(super) const ESCAPE_TRIES: u32 = 16;
/// A stranded fish moves 14 degrees off an axis, so that its heading remembers which way it is going.
pub(super) const SLANT: IVec2 = IVec2::new(7_927, 31_794);
const NO_SLOT: u32 = u32::MAX;

/// What a flock is told of the terrain and of its route.
pub(crate) struct Surroundings {
    pub world: DVec2,
    pub cells: UVec2,
    pub has_had_water: bool,
    pub table: FieldLayout,
    pub slot: Option<u32>,
    /// Up to eight points to head for where there is no way.
    pub beacons: Vec<DVec2>,
}

uniform! {
    /// Lengths are in units of position. It is all zero in a world without terrain.
    struct TerrainCollision {
        table: FieldLayout,
        /// Two to a vector.
        beacons: [IVec4; 4],
        /// Of the flock's bounds, in the world.
        origin: IVec2,
        world: IVec2,
        cells: IVec2,
        /// Rounded down, so that a move of this much never passes over a cell.
        cell_size: IVec2,
        /// The base-2 logarithm of that, rounded down.
        stride_bits: UVec2,
        /// To 65,536ths of a cell.
        to_cell_x: Factor,
        to_cell_y: Factor,
        /// From a current to how far it carries an agent in a tick.
        to_drift_x: Factor,
        to_drift_y: Factor,
        strongest_current: IVec2,
        escape_key: Key,
        probe_step: i32,
        probes: i32,
        /// Q15: one probe step's share of the whole.
        probe_share: i32,
        /// Whether the flock keeps to water.
        watery: u32,
        /// Whether it does, and the terrain has had any.
        swims: u32,
        slot: u32,
        beacon_count: u32,
        ..pad 3
    }
}

impl TerrainCollision {
    pub(super) fn new(flock: &FlockSettings, units: &Units, around: &Surroundings, escape_key: Key) -> Self {
        let (world, cells) = ((around.world * units.per_point).round(), around.cells.as_dvec2());
        let cell = (world / cells).floor();
        let distance = flock.avoid_distance * units.per_point;
        let probes = (distance / cell.min_element()).ceil().clamp(1.0, MAX_PROBES);
        let ([to_cell_x, to_cell_y], drift) =
            ((cells * 65536.0 / world).to_array().map(Factor::new), world / cells * flock.drag / 1024.0);
        let beacon = |index: usize| around.beacons.get(index).map_or(IVec2::ZERO, |&point| goal(point, units));
        Self {
            table: around.table,
            beacons: std::array::from_fn(|pair| (beacon(2 * pair), beacon(2 * pair + 1)).into()),
            origin: units.origin,
            world: world.as_ivec2(),
            cells: around.cells.as_ivec2(),
            cell_size: cell.as_ivec2(),
            stride_bits: cell.as_uvec2().map(u32::ilog2),
            to_cell_x,
            to_cell_y,
            to_drift_x: Factor::new(drift.x),
            to_drift_y: Factor::new(drift.y),
            strongest_current: (units.size.as_dvec2() / 4.0 / drift).min(DVec2::splat(32_767.0)).as_ivec2(),
            escape_key,
            probe_step: (distance / probes).min(units.size.min_element().into()) as i32,
            probes: probes as i32,
            probe_share: ONE / probes as i32,
            watery: (flock.habitat == Habitat::Water).into(),
            swims: (flock.habitat == Habitat::Water && around.has_had_water).into(),
            _pad: [0; 3],
            slot: around.slot.unwrap_or(NO_SLOT),
            beacon_count: around.beacons.len() as u32,
        }
    }

    pub(super) fn has_terrain(&self) -> bool {
        self.cells.x != 0
    }

    /// Exactly `floor(position * cells / world)`. The product needs 43 bits, but the guess is so close that the low 32
    /// tell which way it is wrong.
    #[inline(always)]
    fn cell_of(&self, position: IVec2) -> IVec2 {
        let at = position + self.origin;
        let guess =
            (UVec2::new(self.to_cell_x.scale(at.x as u32), self.to_cell_y.scale(at.y as u32)) >> 16u32).as_ivec2();
        let excess = at.wrapping_mul(self.cells).wrapping_sub(guess.wrapping_mul(self.world));
        (guess + IVec2::from(excess.cmpge(self.world)) - IVec2::from(excess.cmplt(IVec2::ZERO))).min(self.cells - 1)
    }
}

/// The material at a position; wall outside the flock's bounds.
#[inline(always)]
fn material_at(steering: &SteerParams, land: Land, position: IVec2) -> u8 {
    if position.as_uvec2().cmpge(steering.size.as_uvec2()).any() {
        return WALL;
    }
    let cell = steering.collision.cell_of(position);
    material_of(land.cells[(cell.y * steering.collision.cells.x + cell.x) as usize])
}

#[inline(always)]
pub(super) fn is_home(steering: &SteerParams, land: Land, position: IVec2) -> bool {
    let material = material_at(steering, land, position);
    if steering.collision.watery == 0 { !is_solid(material) } else { material == WATER }
}

/// How much of a probe is clear, in Q15.
#[inline(always)]
fn probe(steering: &SteerParams, land: Land, mut at: IVec2, along: IVec2) -> i32 {
    let step = scaled(along, steering.collision.probe_step);
    for taken in 0..steering.collision.probes {
        at += step;
        if steering.grid.wraps != 0 {
            at = IVec2::new(wrap(at.x, steering.size.x), wrap(at.y, steering.size.y));
        }
        if !is_home(steering, land, at) {
            return taken * steering.collision.probe_share;
        }
    }
    ONE
}

/// +1 or -1, always the same for one agent, to settle ties without favouring a side.
#[inline(always)]
fn handedness(id: u32) -> i32 {
    (random(Key::default(), id) & 2) as i32 - 1
}

impl Mix {
    /// The desired speed ahead is the share of the way that is clear, and the rest goes to the clearer side.
    #[inline(always)]
    pub(super) fn avoiding(self, steering: &SteerParams, land: Land, id: u32, position: IVec2, heading: IVec2) -> Self {
        let ahead = probe(steering, land, position, heading);
        let [right, left] = [SIDE_PROBE, SIDE_PROBE * IVec2::new(1, -1)]
            .map(|turn| probe(steering, land, position, rotate(heading, turn)));
        if ahead.min(right).min(left) == ONE {
            return self;
        }
        let aside = (right - left).abs().max(ONE - ahead)
            * if right == left { handedness(id) } else { (right - left).signum() };
        let desired = round_shift2(heading * ahead, 15) + round_shift2(heading.perp() * aside, 15);
        Self { pull: self.pull + desired * steering.avoid, drag: self.drag + steering.avoid }
    }

    /// Down the field's slope; to a stop on the goal; or straight for it where there is no way.
    #[inline(always)]
    pub(super) fn following(self, steering: &SteerParams, land: Land, id: u32, position: IVec2) -> Self {
        let (collision, cell) = (&steering.collision, steering.collision.cell_of(position));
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
            return self.aim(
                steering.follow,
                offsets.min_by_key(|offset| (offset.abs() >> 16u32).length_squared()).unwrap_or_default(),
            );
        }
        let slope = |axis: IVec2| {
            let [on, back] = [axis, -axis].map(|step| here.saturating_sub(distance(step)) as i32);
            if 2 * (on - back) + handedness(id) > 0 { on } else { -back }
        };
        self.aim(steering.follow, IVec2::new(slope(IVec2::X), slope(IVec2::Y)))
    }
}

/// Where an agent comes out of solid ground: up through sand; else at the nearest opening in its row or column.
pub(super) fn surface(steering: &SteerParams, land: Land, id: u32, position: IVec2) -> IVec2 {
    let (collision, is_open) = (&steering.collision, |at: &IVec2| !is_solid(material_at(steering, land, *at)));
    let mut above = position;
    while material_at(steering, land, above) == SAND {
        above.y -= collision.cell_size.y;
    }
    if is_open(&above) {
        return above;
    }
    let (mut far, side) = (IVec2::ZERO, handedness(id));
    while far.cmplt(steering.size).any() {
        far = (far + collision.cell_size).min(steering.size);
        let around =
            [IVec2::new(0, -far.y), IVec2::new(far.x * side, 0), IVec2::new(-far.x * side, 0), IVec2::new(0, far.y)];
        if let Some(found) = around.into_iter().map(|offset| position + offset).find(is_open) {
            return found;
        }
    }
    let anywhere = |attempt: u32| {
        let x = random(collision.escape_key, random(collision.escape_key, id).wrapping_add(attempt));
        (UVec2::new(x, random(collision.escape_key, x)) % steering.size.as_uvec2()).as_ivec2()
    };
    (0..ESCAPE_TRIES).map(anywhere).find(is_open).unwrap_or(position)
}

/// The velocity of a fish that is out of the water. It drops; on the ground it goes on the way that it was going,
/// over whatever it can climb, and turns back from the rest. So it finds any water that lies open to it.
fn stranded(steering: &SteerParams, land: Land, id: u32, position: IVec2, facing: IVec2) -> IVec2 {
    let cell = steering.collision.cell_size;
    let is_blocked = |cells: IVec2| {
        let at = position + cells * cell;
        let wrapped = IVec2::new(wrap(at.x, steering.size.x), wrap(at.y, steering.size.y));
        is_solid(material_at(steering, land, if steering.grid.wraps == 0 { at } else { wrapped }))
    };
    let side = if facing.x == 0 { handedness(id) } else { facing.x.signum() };
    let way = if is_blocked(IVec2::new(side, 0)) {
        if is_blocked(IVec2::NEG_Y) {
            IVec2::new(-side * SLANT.y, SLANT.x)
        } else {
            IVec2::new(side * SLANT.x, -SLANT.y)
        }
    } else if is_blocked(IVec2::Y) || is_blocked(IVec2::new(side, 1)) {
        IVec2::new(side * SLANT.y, SLANT.x)
    } else {
        IVec2::new(side * SLANT.x, SLANT.y)
    };
    scaled(way, steering.max_speed)
}

/// `travel`, among solids and currents. The agent goes one axis and at most one cell at a time, so it cannot tunnel,
/// and slides along what it meets. To a fish in the water, the air is as a wall.
#[inline(always)]
pub(super) fn travel_over(
    steering: &SteerParams,
    land: Land,
    id: u32,
    mut position: IVec2,
    mut velocity: IVec2,
    facing: IVec2,
) -> (IVec2, IVec2) {
    let (collision, mut step) = (&steering.collision, step_of(velocity, steering.step_shift));
    let material = material_at(steering, land, position);
    let is_swimming = collision.swims != 0 && material == WATER;
    let mut flop = IVec2::ZERO;
    if is_solid(material) {
        position = surface(steering, land, id, position);
    } else if collision.swims != 0 && !is_swimming {
        flop = stranded(steering, land, id, position, facing);
        step = step_of(flop, steering.step_shift);
    } else if material == WATER {
        let tile = collision.cell_of(position).as_uvec2() >> CURRENT_BITS;
        let current =
            unpack_current(land.currents[(tile.y * currents_size(collision.cells.as_uvec2()).x + tile.x) as usize]);
        let strength = current.abs().min(collision.strongest_current).as_uvec2();
        step += UVec2::new(collision.to_drift_x.scale(strength.x), collision.to_drift_y.scale(strength.y)).as_ivec2()
            * current.signum();
    }
    let halvings = u32::BITS - (step.abs() >> collision.stride_bits).max_element().leading_zeros();
    let mut step = round_shift2(step, halvings);
    for _ in 0..1 << halvings {
        for axis in 0..2 {
            let (mut to, (inside, bounced)) =
                (position, edge(steering, position[axis] + step[axis], steering.size[axis]));
            to[axis] = inside;
            let ahead = material_at(steering, land, to);
            if is_solid(ahead) || is_swimming && ahead != WATER {
                (step[axis], velocity[axis]) = (0, -round_shift(velocity[axis], 2));
            } else if bounced {
                (position, step[axis], velocity[axis]) = (to, -step[axis], -velocity[axis]);
            } else {
                position = to;
            }
        }
    }
    (position, if flop == IVec2::ZERO { velocity } else { flop })
}
