//! A swarm's parameters and its tanks', as integers for one tick.

use glam::UVec2;

use super::body::{FINE_CELL, WHOLE_STEP};
use super::combat::MAX_HOPS;
use crate::colony::{Board, NOWHERE, cell_under};
use crate::gpu::uniform;
use crate::math::{Key, Purpose};
use crate::scene::{Drive, Edges, Named, Resolved, TankSettings};

/// The [`TankParams::drive`] of a tank that routes itself to its goal, or round its patrol.
pub(super) const AUTO_DRIVE: u32 = Drive::Auto as u32;
/// How far a tank's search for targets goes past its range, in cells. The tank and the mite may each be nearly a step
/// out of their cells.
const AIM_MARGIN: u32 = 2;

uniform! {
    /// The uniform of the passes of a swarm's tick.
    struct MiteParams {
        board: Board,
        /// The random key that decides whether a mite hunts or carries.
        hunt_key: Key,
        /// The random key that breaks ties between votes.
        choice_key: Key,
        /// The number of mites, alive or dead. It is also the index of the first tank's body.
        mite_count: u32,
        nest_count: u32,
        tank_count: u32,
        /// The stamp of this tick: the clock at its end.
        now: u32,
        /// A mite's speed, in 65,536ths of a cell a tick.
        speed: u32,
        /// How fast a mite turns, in 65,536ths of a turn a tick.
        turn_rate: u32,
        /// How far off a mite senses a tank, in cells on either axis.
        sense_reach: u32,
        /// The chance that a mite hunts on hearing of a tank, in 65,536ths.
        hunt_chance: u32,
        /// Each neighbour's votes for going toward it.
        toward_votes: u32,
        /// Each close neighbour's votes for going away from it.
        away_votes: u32,
        /// Each neighbour's votes for going the way that it faces.
        along_votes: u32,
        /// The distance within which a neighbour is close, in 256ths of a cell.
        close_distance: i32,
        /// The rounds of bidding for slots in a tick.
        rounds: u32,
        /// How many ticks the dead stay dead.
        revive_ticks: u32,
        /// How far round each tank `aim` looks, in cells on either axis. No tank sees or is sensed beyond it.
        aim_reach: u32,
        ..pad 1
    }
}

uniform! {
    /// One tank's parameters.
    struct TankParams {
        /// The packed cell that the tank goes to in place of its patrol, or [`NOWHERE`].
        goal: u32,
        /// The tank's [`Drive`] as a number: [`AUTO_DRIVE`], or else a way plus one. `Stop` is `STILL` plus one.
        drive: u32,
        /// The index in `waypoints` of the first stop of the tank's patrol.
        first_stop: u32,
        /// The number of stops in the tank's patrol; 0 if it has none.
        stop_count: u32,
        /// The tank's speed, in 65,536ths of a cell a tick.
        speed: u32,
        /// How fast the hull turns, in 65,536ths of a turn a tick.
        turn_rate: u32,
        /// How fast the turret turns, in 65,536ths of a turn a tick.
        turret_rate: u32,
        /// Half the side of the square that the tank crushes, in 256ths of a cell.
        half_size: i32,
        /// How far the turret sees, in 256ths of a cell.
        range: i32,
        /// The fewest ticks between shots.
        cooldown: u32,
        /// A bolt's speed, in 256ths of a cell a tick.
        bolt_speed: i32,
        /// How far from its line a bolt kills, in 256ths of a cell.
        bolt_reach: i32,
        /// How far a bolt flies if it meets no obstacle, in 256ths of a cell.
        bolt_range: i32,
    }
}

/// Converts a scene's times and rates, which are in seconds, to integers in ticks.
struct TickRate {
    per_second: f64,
}

impl TickRate {
    fn of(scene: &Resolved) -> Self {
        Self { per_second: scene.world.tick_rate.into() }
    }

    /// Converts a speed to 65,536ths of a cell a tick, up to a whole cell.
    fn speed(&self, cells_per_second: f64) -> u32 {
        (cells_per_second / self.per_second * f64::from(WHOLE_STEP)).round().min(WHOLE_STEP.into()) as u32
    }

    /// Converts a rate of turning to 65,536ths of a turn a tick, from 1 to half a turn.
    fn turn_rate(&self, degrees_per_second: f64) -> u32 {
        const WHOLE_TURN: f64 = 65536.0;
        (degrees_per_second / self.per_second / 360.0 * WHOLE_TURN).round().clamp(1.0, WHOLE_TURN / 2.0) as u32
    }

    /// Converts a time to the nearest number of ticks.
    fn ticks(&self, seconds: f64) -> u32 {
        (seconds * self.per_second).round() as u32
    }
}

/// Converts a length in cells to 256ths of a cell.
fn to_fine(cells: f64) -> i32 {
    (f64::from(FINE_CELL) * cells).round() as i32
}

impl MiteParams {
    /// Returns the parameters of the swarm with the index `swarm`, for the tick that starts at `clock`.
    pub(crate) fn new(scene: &Resolved, swarm: usize, clock: u64) -> Self {
        let Named { name, settings } = &scene.colonies.mites[swarm];
        let rate = TickRate::of(scene);
        let cells = scene.terrain.as_ref().map_or(UVec2::ONE, |terrain| terrain.settings.cells);
        let tank_reaches = scene.colonies.tanks_of(swarm).map(|tank| tank.settings.range.ceil() as u32 + AIM_MARGIN);
        Self {
            board: Board::new(cells, scene.world.edges == Edges::Wrap, true, settings.fields, settings.horizon),
            hunt_key: Key::new(scene.top.seed, name, clock, Purpose::Hunt),
            choice_key: Key::new(scene.top.seed, name, clock, Purpose::Choice),
            mite_count: settings.count,
            nest_count: settings.nests.count(),
            tank_count: scene.colonies.tanks_of(swarm).count() as u32,
            now: clock as u32 + 1,
            speed: rate.speed(settings.speed),
            turn_rate: rate.turn_rate(settings.turn_rate),
            sense_reach: settings.sense,
            hunt_chance: (settings.hunt * 65536.0).round() as u32,
            toward_votes: settings.toward,
            away_votes: settings.away,
            along_votes: settings.along,
            close_distance: to_fine(settings.close),
            rounds: settings.rounds,
            revive_ticks: rate.ticks(settings.revive),
            aim_reach: tank_reaches.fold(settings.sense, u32::max),
            _pad: [0],
        }
    }

    /// Returns the number of mites and tanks together.
    pub(super) fn body_count(&self) -> u32 {
        self.mite_count + self.tank_count
    }

    /// Returns the parameters of each tank that fights the swarm with the index `swarm`.
    pub(super) fn params_of_tanks(&self, scene: &Resolved, swarm: usize) -> Vec<TankParams> {
        let rate = TickRate::of(scene);
        // The patrols follow the nests in `waypoints`.
        let mut next_stop = self.nest_count;
        let tank_params = |Named { settings: tank, .. }: &Named<TankSettings>| {
            let first_stop = next_stop;
            let stop_count = tank.patrol.0.len() as u32;
            next_stop += stop_count;
            TankParams {
                goal: tank.goal.map_or(NOWHERE, |goal| cell_under(&self.board, scene.world.size.xy, goal)),
                drive: tank.drive as u32,
                first_stop,
                stop_count,
                speed: rate.speed(tank.speed),
                turn_rate: rate.turn_rate(tank.turn_rate),
                turret_rate: rate.turn_rate(tank.turret_rate),
                half_size: to_fine(tank.size / 2.0),
                range: to_fine(tank.range),
                cooldown: rate.ticks(tank.cooldown),
                bolt_speed: to_fine(tank.bolt_speed / rate.per_second).clamp(1, FINE_CELL * MAX_HOPS),
                bolt_reach: to_fine(tank.bolt_reach),
                bolt_range: to_fine(tank.bolt_range),
            }
        };
        scene.colonies.tanks_of(swarm).map(tank_params).collect()
    }
}
