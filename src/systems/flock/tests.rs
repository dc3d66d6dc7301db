//! The integer rules against the table of behaviours in `f64`, and the vector code against the plain rules.

use std::f64::consts::TAU;

use glam::DVec2;

use super::cpu::CpuFlock;
use super::neighbours::NeighbourRecord;
use super::params::SteerParams;
use super::state::FlockState;
use super::steer::steer;
use super::{AgentRecord, Body, TickParams};
use crate::land::Land;
use crate::math::{every_simd_level, potential, unit};
use crate::scene::{Agent, Edges, Flock, FlockSettings, Scene, Spawn};

/// The default of `world.tick_rate`, which every scene here keeps.
const TICK_RATE: f64 = 60.0;

/// The first flock of a scene, stepped on the CPU without a world round it.
struct Harness {
    scene: crate::scene::Resolved,
    state: FlockState,
    flock: CpuFlock,
    clock: u64,
}

impl Harness {
    fn new(scene: &Scene) -> Self {
        let scene = scene.resolve().unwrap();
        let state = FlockState::new(&scene, 0, &[]);
        let steering = SteerParams::default();
        let mut flock = CpuFlock::new(&state.units, false);
        flock.add(&state.initial_agents(&scene, &steering, Land::default(), 0..state.units.capacity));
        Self { scene, state, flock, clock: 0 }
    }

    /// Advances the clock, and returns the parameters of the tick that this starts.
    fn begin_tick(&mut self) -> SteerParams {
        self.clock += 1;
        self.state.begin_tick(&self.scene, self.clock - 1, None).steering
    }

    fn tick(&mut self, steering: &SteerParams) {
        self.flock.tick(&TickParams { steering: *steering, effect_params: None }, Land::default(), &[], &mut []);
    }

    fn set_bodies(&mut self, bodies: Vec<Body>) {
        let records: Vec<_> = bodies.into_iter().map(|body| AgentRecord { body, ..AgentRecord::default() }).collect();
        self.flock.clear();
        self.flock.add(&records);
    }

    /// Returns the bodies in order of id.
    fn by_id(&self) -> Vec<Body> {
        let mut bodies = self.flock.bodies().to_vec();
        bodies.sort_by_key(|body| body.id);
        bodies
    }
}

/// Returns the next velocity of `me`, by brute force in `f64`, straight from the definition of each behaviour.
fn reference_velocity(
    flock: &FlockSettings,
    steering: &SteerParams,
    me: &Agent,
    all: &[Agent],
    wander_angle: f64,
) -> DVec2 {
    let v = me.velocity;
    let size = flock.bounds.size;
    let dt = 1.0 / TICK_RATE;
    let to = |point: DVec2| {
        let d = point - me.position;
        if steering.grid.wraps != 0 { d - size * (d / size).round() } else { d }
    };
    let aim = |d: DVec2| d.try_normalize().map_or(DVec2::ZERO, |along| along * flock.max_speed - v);
    let mut away = DVec2::ZERO;
    let mut velocity = DVec2::ZERO;
    let mut offset = DVec2::ZERO;
    for other in all.iter().filter(|other| other.id != me.id) {
        let d = to(other.position);
        if d.length() < flock.perception_radius && v.angle_to(d).abs().to_degrees() <= flock.view_angle / 2.0 {
            away -= d * (1.0 - d.length_squared() / flock.separation_radius.powi(2)).max(0.0).powi(2);
            velocity += other.velocity;
            offset += d;
        }
    }
    let heading = v.normalize();
    let target = to(flock.target.to_dvec3().truncate());
    let arriving = target.normalize() * flock.max_speed * (target.length() / flock.slowing_radius).min(1.0) - v;
    let wander =
        heading * flock.wander_distance + heading.rotate(DVec2::from_angle(wander_angle)) * flock.wander_radius;
    let ahead = me.position - flock.bounds.origin + heading * flock.flow_look_ahead;
    let height = |step: DVec2| potential(&steering.noise, (ahead + step) / size * (size / flock.flow_scale).round());
    let slope = |step: DVec2| height(step * 1e-3) - height(-step * 1e-3);
    let curl = DVec2::new(slope(DVec2::Y), -slope(DVec2::X));
    let weights = flock.weights();
    let force = aim(away) * weights.separation
        + aim(velocity) * weights.alignment
        + aim(offset) * weights.cohesion
        + aim(target) * weights.seek
        + aim(-target) * weights.flee
        + arriving * weights.arrive
        + aim(wander) * weights.wander
        + aim(curl) * weights.flow;
    (v + force.clamp_length_max(flock.max_force) * dt).clamp_length(flock.min_speed, flock.max_speed)
}

#[test]
fn one_tick_of_every_behaviour_matches_the_table() {
    let base = || Flock::new(3000).perception_radius(16.0).max_speed(220.0).max_force(800.0).spawn_speed(150.0);
    let three = || base().separation(1.5).alignment(1.5).cohesion(0.8);
    let cases = [
        ("separation", base().separation(1.5)),
        ("alignment", base().alignment(1.5)),
        ("cohesion", base().cohesion(1.5)),
        ("seek", base().seek(1.5).target([20.0, 30.0])),
        ("flee", base().flee(1.5).target([20.0, 30.0])),
        ("arrive", base().arrive(1.5).slowing_radius(120.0)),
        ("wander", base().wander(1.5)),
        ("flow", base().flow(1.5).flow_scale(90.0).flow_look_ahead(25.0)),
        ("capped force", base().separation(15.0).alignment(15.0).cohesion(8.0)),
        ("weak force", three().max_force(20.0)),
        ("speed limits", three().min_speed(149.0).max_speed(151.0)),
        ("narrow view", three().view_angle(100.0)),
        ("all round", three().view_angle(360.0).separation_radius(16.0)),
        ("200 neighbours", three().perception_radius(50.0)),
        ("own bounds", three().bounds([40.0, 30.0, 333.0, 251.0]).flow(1.0)),
        ("everything", three().seek(0.4).flee(0.1).arrive(0.5).wander(0.7).flow(-0.9)),
    ];
    for ((name, flock), edges) in cases.iter().flat_map(|case| [(case, Edges::Wrap), (case, Edges::Bounce)]) {
        let mut harness = Harness::new(&Scene::new([401, 299]).edges(edges).seed(5).flock("a", flock.clone()));
        let units = harness.state.units;
        let flock = harness.scene.flocks[0].settings.clone();
        // Part of the way between two whole phases, so that the flow is a blend.
        harness.state.flow_phase = 0x3_6000_0000;
        let before: Vec<_> = harness.by_id().iter().map(|body| units.agent(body)).collect();
        let steering = harness.begin_tick();
        harness.tick(&steering);
        let mut close = 0;
        for (me, body) in before.iter().zip(harness.by_id()) {
            let wander_angle = f64::from(body.wander()) / 65536.0 * TAU;
            let mut velocity = reference_velocity(&flock, &steering, me, &before, wander_angle);
            let size = flock.bounds.size;
            let mut at = me.position - flock.bounds.origin + velocity / TICK_RATE;
            for axis in 0..2 {
                if (0.0..size[axis]).contains(&at[axis]) {
                    continue;
                }
                at[axis] = at[axis].rem_euclid(size[axis]);
                if edges == Edges::Bounce {
                    at[axis] = size[axis] - at[axis];
                    velocity[axis] = -velocity[axis];
                }
            }
            let after = units.agent(&body);
            let tolerance = 0.01 * flock.max_force / TICK_RATE;
            let moved_right = after.position.distance(at + flock.bounds.origin) < tolerance / TICK_RATE;
            close += usize::from(after.velocity.distance(velocity) < tolerance && moved_right);
        }
        // Neighbours are placed to 1/4,096 of the radius, so with more of them, more on the rim are misjudged.
        let percent = if *name == "200 neighbours" { 95 } else { 99 };
        assert!(close * 100 >= before.len() * percent, "{name}, {edges:?}: only {close} of {} match", before.len());
    }
}

#[test]
fn every_instruction_set_gives_the_bits_of_the_plain_rules() {
    let three = |count: u32| Flock::new(count).separation(1.5).alignment(1.5).cohesion(0.8);
    let scenes = [
        Scene::new([300, 200]).flock("a", three(5001).view_angle(360.0)),
        Scene::new([300, 200])
            .edges(Edges::Bounce)
            .flock("a", three(3000).view_angle(90.0).seek(1.0).wander(1.0).flow(1.0)),
        Scene::new([300, 200])
            .flock("a", Flock::new(999).arrive(60.0).slowing_radius(1.0).max_force(1e6).max_speed(0.0)),
        Scene::new([20, 9]).flock("a", three(300).perception_radius(16.0).min_speed(2.0).spawn_speed(0.0)),
        Scene::new([20, 20]).flock("a", three(2000).perception_radius(16.0)),
        Scene::new([1e6, 1e6]).flock("a", three(4000).perception_radius(8.0).spawn(Spawn::Disc([0.0, 0.0, 90.0]))),
        Scene::new([900, 900]).flock("a", three(2000).perception_radius(5.0)),
        Scene::new([300, 200]).flock("a", three(6000).spawn(Spawn::Disc([1.0, 1.0, 7.0]))),
        Scene::new([300, 200]).flock("a", three(3000).spawn(Spawn::Disc([50.0, 50.0, 0.0]))),
    ];
    for (index, scene) in scenes.iter().enumerate() {
        for level in every_simd_level() {
            let mut harness = Harness::new(scene);
            harness.flock.level = level;
            for tick in 0..6 {
                let steering = harness.begin_tick();
                // From id order, the buckets hold ascending ids.
                harness.set_bodies(harness.by_id());
                harness.flock.sort(&steering);
                let plain =
                    |body: &Body| harness.flock.steer_scalar(&steering, Land::default(), body, Default::default());
                let expected: Vec<_> = harness.by_id().iter().map(plain).collect();
                harness.set_bodies(harness.by_id());
                harness.tick(&steering);
                assert!(harness.by_id() == expected, "scene {index}, tick {tick}, {level:?}");
            }
        }
    }
}

/// Overflow checks are on in tests, so the plain rules would panic here if a sum could wrap.
#[test]
fn sums_hold_with_the_most_neighbours_all_at_the_strongest_distance() {
    for share in [1.0, 0.5, 0.3, 0.01] {
        let flock =
            Flock::new(1024).perception_radius(50.0).separation_radius(50.0 * share).separation(1.0).view_angle(360.0);
        let mut harness =
            Harness::new(&Scene::new([400, 400]).flock("a", flock.max_speed(1000.0).speed_ceiling(1000.0)));
        let units = harness.state.units;
        let place = |id: u32| {
            Agent::new(id, [200.0 + if id == 0 { 0.0 } else { 50.0 * share / 5f64.sqrt() }, 200.0], [1000.0, 0.0])
        };
        harness.set_bodies((0..1024).map(|id| units.body(&place(id), &Body::default())).collect());
        let steering = harness.begin_tick();
        harness.flock.sort(&steering);
        let [alone, heaped] = [0, 1].map(|id| {
            let body = harness.by_id()[id];
            let me = NeighbourRecord::of(&steering.grid, &body);
            let sums = harness.flock.sorted.look_around(&steering, &me, body.id, unit(body.facing()));
            steer(&steering, Land::default(), &body, sums, Default::default());
            sums
        });
        assert!(alone.push.x < -(1 << 29), "the test should come near the limit: {alone:?}");
        assert_eq!(heaped.coincident, 1022);
    }
}
