//! A swarm's parameters and its tanks', as integers for one tick.

use super::body::WHOLE_STEP;
use super::combat::MAX_HOPS;
use crate::colony::{Board, NOWHERE, cell_under};
use crate::gpu::uniform;
use crate::math::{Key, Purpose};
use crate::scene::{Edges, Named, Resolved, TankSettings};

uniform! {
    /// Distances are in 256ths of a cell, speeds in 65,536ths of a cell a tick, and turns in 65,536ths a tick.
    struct MiteParams {
        board: Board,
        hunt_key: Key,
        choice_key: Key,
        /// Of mites, and of their nests.
        count: u32,
        nests: u32,
        tanks: u32,
        /// The stamp of a record that is made on this tick.
        now: u32,
        speed: u32,
        turn: u32,
        /// In cells.
        sense: u32,
        /// Of 65,536.
        hunt: u32,
        toward: u32,
        away: u32,
        along: u32,
        close: i32,
        rounds: u32,
        revive: u32,
        /// No tank sees or is sensed beyond so many cells, on either axis.
        reach: u32,
        ..pad 1
    }
}

uniform! {
    /// In the same units.
    struct TankParams {
        goal: u32,
        /// In the order of `Drive`.
        drive: u32,
        /// Where its patrol starts among the places, and its length.
        first_stop: u32,
        stops: u32,
        speed: u32,
        turn: u32,
        turret_turn: u32,
        /// Half of its side.
        girth: i32,
        range: i32,
        cooldown: u32,
        /// In 256ths of a cell a tick.
        bolt_speed: i32,
        bolt_reach: i32,
        bolt_range: i32,
    }
}

struct Rate(f64);

impl Rate {
    fn speed(&self, cells: f64) -> u32 {
        (cells / self.0 * f64::from(WHOLE_STEP)).round().min(WHOLE_STEP.into()) as u32
    }

    fn turn(&self, degrees: f64) -> u32 {
        (degrees / self.0 / 360.0 * 65536.0).round().clamp(1.0, 32768.0) as u32
    }

    fn ticks(&self, seconds: f64) -> u32 {
        (seconds * self.0).round() as u32
    }
}

fn fine(cells: f64) -> i32 {
    (256.0 * cells).round() as i32
}

impl MiteParams {
    /// For the tick that starts at `clock`.
    pub(crate) fn new(scene: &Resolved, swarm: usize, clock: u64) -> Self {
        let (Named { name, settings }, rate) = (&scene.colonies.mites[swarm], Rate(scene.world.tick_rate.into()));
        let cells = scene.terrain.as_ref().map_or(glam::UVec2::ONE, |terrain| terrain.settings.cells);
        let ranges = scene.colonies.tanks_of(swarm).map(|tank| tank.settings.range.ceil() as u32);
        Self {
            board: Board::new(cells, scene.world.edges == Edges::Wrap, true, settings.fields, settings.horizon),
            hunt_key: Key::new(scene.top.seed, name, clock, Purpose::Hunt),
            choice_key: Key::new(scene.top.seed, name, clock, Purpose::Choice),
            count: settings.count,
            nests: settings.nests.count(),
            tanks: scene.colonies.tanks_of(swarm).count() as u32,
            now: clock as u32 + 1,
            speed: rate.speed(settings.speed),
            turn: rate.turn(settings.turn_rate),
            sense: settings.sense,
            hunt: (settings.hunt * 65536.0).round() as u32,
            toward: settings.toward,
            away: settings.away,
            along: settings.along,
            close: fine(settings.close),
            rounds: settings.rounds,
            revive: rate.ticks(settings.revive),
            // A tank and a mite may each be nearly a step out of their cells.
            reach: ranges.map(|range| range + 2).fold(settings.sense, u32::max),
            _pad: [0],
        }
    }

    pub(super) fn params_of_tanks(&self, scene: &Resolved, swarm: usize) -> Vec<TankParams> {
        let (rate, mut next_stop) = (Rate(scene.world.tick_rate.into()), self.nests);
        let tank_params = |Named { settings: tank, .. }: &Named<TankSettings>| {
            let (first_stop, stops) = (next_stop, tank.patrol.0.len() as u32);
            next_stop += stops;
            TankParams {
                goal: tank.goal.map_or(NOWHERE, |goal| cell_under(&self.board, scene.world.size, goal)),
                drive: tank.drive as u32,
                first_stop,
                stops,
                speed: rate.speed(tank.speed),
                turn: rate.turn(tank.turn_rate),
                turret_turn: rate.turn(tank.turret_rate),
                girth: fine(tank.size / 2.0),
                range: fine(tank.range),
                cooldown: rate.ticks(tank.cooldown),
                bolt_speed: fine(tank.bolt_speed / rate.0).clamp(1, 256 * MAX_HOPS),
                bolt_reach: fine(tank.bolt_reach),
                bolt_range: fine(tank.bolt_range),
            }
        };
        scene.colonies.tanks_of(swarm).map(tank_params).collect()
    }
}
