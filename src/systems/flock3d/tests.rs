//! The search against brute force, and the SIMD step against the scalar one.

use glam::IVec3;
use proptest::prelude::*;

use super::audit::steer_scalar;
use super::body::{Body, posture_of};
use super::cpu::{Arrays, CpuFlock};
use super::neighbours::look_around;
use super::search::SortedFlock;
use super::state::{FlockState, TickParams};
use super::steer::Mix;
use crate::hash::Grid3;
use crate::hash::grid3::EXACT_LIMIT_3D;
use crate::math::{every_simd_level, round_shift3};
use crate::scene::{Edges, Flock, Force, Scene, Spawn};
use crate::steering::FINE_BITS;

/// Returns the scene's flock with its first agents, and its first tick.
fn start(scene: &Scene) -> (CpuFlock, TickParams) {
    let scene = scene.resolve().unwrap();
    let mut state = FlockState::new(&scene, 0);
    let mut flock = CpuFlock::new(&state.units, Arrays { is_directed: false, has_pre_step: false });
    for record in state.first_spawner(&scene).initial_agents(0..state.units.capacity) {
        flock.add(&record);
    }
    (flock, state.begin_tick(&scene, 0, &[]))
}

/// Returns every body within the radius of `me`, itself included, nearest first, with the offset to it.
fn brute_force<'a>(grid: &Grid3, bodies: &'a [Body], me: &Body) -> Vec<(&'a Body, IVec3)> {
    let period = grid.period.as_dvec3();
    let offsets = bodies.iter().map(|other| {
        let offset = (grid.near_of(other.position) - grid.near_of(me.position)).as_dvec3();
        (other, offset - period * (offset / period).round() * f64::from(grid.wraps))
    });
    let near = offsets.filter(|(_, offset)| offset.length_squared() < f64::from(grid.radius).powi(2));
    let mut near: Vec<_> = near.map(|(other, offset)| (other, offset.as_ivec3())).collect();
    near.sort_by_key(|(other, offset)| (offset.length_squared(), other.id));
    near
}

prop_compose! {
    /// A heap on a corner of a world that may be thin, or so vast that its table is folded.
    fn heap()(
        sides in prop::array::uniform3(prop_oneof![2.1..8.0, 8.0..100.0, 100.0..20_000.0f64]),
        edges in prop::sample::select(vec![Edges::Wrap, Edges::Bounce, Edges::Open]),
        (count, radius, nearest, seed) in (1..400u32, 0.0..6.0, 1..=16u32, any::<u64>()),
    ) -> Scene {
        let flock = Flock::new(count).perception_radius(1.0).view_angle(360.0).cohesion(1.0).nearest(nearest);
        Scene::new(sides).edges(edges).seed(seed).flock("a", flock.spawn(Spawn::Ball([0.0, 0.0, 0.0, radius])))
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(150))]

    #[test]
    fn neighbours_and_the_nearest_equal_brute_force(scene in heap(), on_lattice in any::<bool>()) {
        let (CpuFlock { mut bodies, mut sorted, .. }, TickParams { steering, .. }) = start(&scene);
        let grid = sorted.grid;
        if on_lattice {
            // Many distances are then equal, so ids must decide.
            let step = (1024.0 / grid.to_near.ratio()) as i32;
            bodies.iter_mut().for_each(|body| body.position = body.position / step * step);
        }
        sorted.build(&bodies, steering.sample_key);
        // A torus that is thinner than a cell is searched several times over, so a small heap can be a crowd there.
        for me in bodies.iter().filter(|me| sorted.census(me.position).crowded == 0) {
            let expected = brute_force(&grid, &bodies, me);
            let mut found = Vec::new();
            sorted.search(me.position, |_, others| found.extend(others.map(|other| (other.id, other.offset))));
            found.sort_by_key(|(id, offset)| (offset.length_squared(), *id));
            prop_assert!(found.into_iter().eq(expected.iter().map(|(other, offset)| (other.id, *offset))));

            let nearest = expected.iter().filter(|(other, _)| other.id != me.id).take(steering.nearest as usize);
            let (sums, _) = look_around(&steering, &sorted, me);
            prop_assert_eq!(sums.offset, nearest.clone().map(|(_, offset)| offset).sum::<IVec3>());
            prop_assert_eq!(sums.velocity, nearest.map(|(other, _)| round_shift3(other.velocity, FINE_BITS)).sum::<IVec3>());
        }
    }
}

#[test]
fn agents_that_share_a_bucket_from_different_laps_do_not_meet() {
    let (mut flock, params) = start(&Scene::new([400; 3]).flock("a", Flock::new(2).perception_radius(1.0)));
    let grid = flock.sorted.grid;
    // The second is a whole number of laps away, and its 16-bit coordinates are the first's too.
    let apart = IVec3::Z * (f64::from((grid.table.z << 12).max(1 << 16)) / grid.to_near.ratio()) as i32;
    let first = IVec3::splat(1 << 20);
    [flock.bodies[0].position, flock.bodies[1].position] = [first, first + apart];
    let [bucket, other] = [first, first + apart].map(|at| grid.bucket_of(grid.cell_of(grid.near_of(at))));
    assert_eq!(bucket, other);
    flock.sorted.build(&flock.bodies, params.steering.sample_key);
    let mut met = 0;
    flock.sorted.search(first, |_, others| met += others.count());
    assert_eq!(met, 1);
}

#[test]
fn a_flock_that_has_collapsed_costs_each_agent_a_bounded_search() {
    for radius in [0.0, 0.5, 2.0] {
        let heap = Flock::new(60_000).perception_radius(1.0).cohesion(1.0).spawn(Spawn::Ball([9.0, 9.0, 9.0, radius]));
        let (mut flock, params) = start(&Scene::new([50; 3]).flock("a", heap));
        assert!(flock.census(params.steering.sample_key).crowded > 50_000);
        let most = flock.bodies.iter().map(|body| flock.sorted.census(body.position).checks).max();
        assert!(most <= Some(EXACT_LIMIT_3D.into()), "{most:?}");
    }
}

#[test]
fn every_instruction_set_steps_as_the_scalar_code_does() {
    let boids = Flock::new(3000).perception_radius(3.0).separation(1.5).alignment(1.5).cohesion(0.8);
    let birds = boids.clone().nearest(7).edge(2.0).roost(1.0).level(0.5).lift(20.0).min_speed(5.0);
    let all =
        birds.clone().nearest(12).seek(0.3).arrive(0.2).wander(1.0).flow(1.0).speed_spread(0.3).gravity([0, 9, 0]);
    let heap = |flock: &Flock, radius: f64| flock.clone().spawn(Spawn::Ball([0.0, 0.0, 0.0, radius]));
    let flocks = [
        boids.clone().view_angle(360.0),
        heap(&birds, 0.0),
        heap(&birds, 3.0),
        heap(&boids.edge(1.0), 3.0),
        birds,
        all,
    ];
    for (flock, edges) in
        flocks.into_iter().zip([Edges::Wrap, Edges::Bounce, Edges::Wrap, Edges::Open].into_iter().cycle())
    {
        let scene = Scene::new([30, 20, 25])
            .edges(edges)
            .flock("a", flock)
            .force("f", Force::default().attract(0.5).swirl(1.0));
        for level in every_simd_level() {
            let (mut flock, mut params) = start(&scene);
            flock.level = level;
            params.post_step = None;
            if params.steering.edge != 0 {
                (params.steering.panic, params.steering.contagion) = (2000, 20_000);
                flock.bodies.iter_mut().step_by(9).for_each(|body| body.posture = posture_of(500, body.id as i32));
            }
            let mut sorted = SortedFlock::new(flock.sorted.grid, 3000);
            sorted.build(&flock.bodies, params.steering.sample_key);
            let expected: Vec<Body> =
                flock.bodies.iter().map(|body| steer_scalar(&params, &sorted, body, Mix::default())).collect();
            flock.tick(&params, &[]);
            flock.bodies.sort_by_key(|body| body.id);
            assert!(flock.bodies == expected, "{edges:?} at {level:?}");
        }
    }
}
