//! What each behaviour does over time, beside a control without it.

use throng::glam::DVec2;
use throng::{Agent, Edges, Flock, Scene, Spawn};

use crate::support::*;

const SIZE: DVec2 = DVec2::new(400.0, 300.0);

fn scene(flock: Flock) -> Scene {
    Scene::new(SIZE).seed(3).flock("a", flock)
}

fn base() -> Flock {
    Flock::new(1500).perception_radius(20.0).max_speed(100.0).max_force(400.0)
}

fn others<'a>(me: &'a Agent, all: &'a [Agent], size: DVec2) -> impl Iterator<Item = (f64, &'a Agent)> {
    all.iter()
        .filter(|other| other.id != me.id)
        .map(move |other| (shortest(other.position - me.position, size).length(), other))
}

fn spacing(agents: &[Agent], size: DVec2) -> f64 {
    mean(
        agents
            .iter()
            .take(400)
            .map(|me| others(me, agents, size).map(|(distance, _)| distance).fold(f64::MAX, f64::min)),
    )
}

/// 1 when all within `radius` go the same way, and 0 when headings are unrelated.
fn order(agents: &[Agent], size: DVec2, radius: f64) -> f64 {
    let agree = |me: &Agent, other: &Agent| me.velocity.normalize().dot(other.velocity.normalize());
    mean(
        agents.iter().take(400).flat_map(|me| {
            others(me, agents, size).filter(move |near| near.0 < radius).map(move |near| agree(me, near.1))
        }),
    )
}

fn distance_to(agents: &[Agent], target: [f64; 2]) -> f64 {
    mean(agents.iter().map(|agent| shortest(agent.position - DVec2::from(target), SIZE).length()))
}

fn speed(agents: &[Agent]) -> f64 {
    mean(agents.iter().map(|agent| agent.velocity.length()))
}

#[test]
fn with_no_weights_agents_coast_in_straight_lines_and_nothing_is_searched() {
    let mut world = on_cpu(&scene(base().spawn_speed(70.0)));
    let before = world.agents("a").unwrap();
    world.step(600).unwrap();
    for (start, end) in before.iter().zip(world.agents("a").unwrap()) {
        assert_eq!(start.velocity, end.velocity);
        assert!(shortest(start.position + start.velocity * 10.0 - end.position, SIZE).length() < 1e-3);
    }
    assert_eq!(world.stats().unwrap().neighbour_checks, 0);
}

#[test]
fn separation_spaces_and_cohesion_gathers() {
    let calm = || base().alignment(3.0);
    let [control, apart, together] = [calm(), calm().separation(3.0), calm().cohesion(3.0)]
        .map(|flock| spacing(&agents_after(&scene(flock), 400), SIZE));
    assert!(apart > 1.4 * control && together < 0.6 * control, "{apart}, {control}, {together}");
}

#[test]
fn alignment_orders_headings_without_slowing_the_flock() {
    let [control, aligned] = [base(), base().alignment(1.5)].map(|flock| agents_after(&scene(flock), 400));
    let figures = [order(&control, SIZE, 20.0), order(&aligned, SIZE, 20.0), speed(&aligned)];
    assert!(figures[0].abs() < 0.05 && figures[1] > 0.6 && figures[2] > 80.0, "{figures:?}");
}

#[test]
fn seek_and_flee_take_the_shortest_way_across_the_seam() {
    let target = [5.0, 5.0];
    let start = || base().spawn(Spawn::Disc([340.0, 260.0, 10.0])).spawn_speed(0.0).target(target);
    let [control, near, far] =
        [start(), start().seek(3.0), start().flee(3.0)].map(|flock| agents_after(&scene(flock), 50));
    assert!(
        near.iter().all(|agent| agent.velocity.min_element() > 0.0)
            && far.iter().all(|agent| agent.velocity.max_element() < 0.0)
    );
    let [control, near, far] = [control, near, far].map(|agents| distance_to(&agents, target));
    assert!(near < control - 40.0 && far > control + 40.0, "{near}, {control}, {far}");
}

#[test]
fn arrive_stops_on_the_target_where_seek_overshoots() {
    let [seeking, arriving] =
        [base().seek(3.0), base().arrive(3.0)].map(|flock| agents_after(&scene(flock.target([90.0, 70.0])), 1200));
    assert!(distance_to(&arriving, [90.0, 70.0]) < 0.1 && speed(&arriving) < 0.1);
    assert!(speed(&seeking) > 5.0);
}

#[test]
fn wander_has_one_character_at_any_tick_rate() {
    let memory = |tick_rate: u32, flock: Flock| {
        let scene = scene(flock.count(20_000)).tick_rate(tick_rate);
        let [start, end] = [0, 2 * tick_rate].map(|ticks| agents_after(&scene, ticks.into()));
        mean(start.iter().zip(&end).map(|(a, b)| a.velocity.normalize().dot(b.velocity.normalize())))
    };
    assert!(memory(60, base()) > 0.9999);
    let [slow, usual, fast] = [30, 60, 240].map(|tick_rate| memory(tick_rate, base().wander(2.0).wander_rate(200.0)));
    assert!(
        (0.3..0.8).contains(&usual) && (slow - usual).abs() < 0.03 && (fast - usual).abs() < 0.03,
        "{slow}, {usual}, {fast}"
    );
}

#[test]
fn flow_is_seeded_evolves_and_has_no_seam() {
    // So strong a weight sets each velocity along the field in one tick.
    let field = |seed: u64, wait: u64, points: &[[f64; 2]]| -> Vec<DVec2> {
        let mut world =
            on_cpu(&scene(base().count(points.len() as u32).flow(60.0).max_force(1e5).flow_scale(90.0)).seed(seed));
        world.step(wait).unwrap();
        world
            .set_agents("a", &points.iter().zip(0..).map(|(&at, id)| Agent::new(id, at, [0, 0])).collect::<Vec<_>>())
            .unwrap();
        world.step(1).unwrap();
        world.agents("a").unwrap().iter().map(|agent| agent.velocity / 100.0).collect()
    };
    let likeness = |a: &[DVec2], b: &[DVec2]| mean(a.iter().zip(b).map(|(a, b)| a.dot(*b)));
    let edge = |inset: f64| {
        (0..300)
            .flat_map(|i| [[inset.rem_euclid(400.0), f64::from(i)], [f64::from(i), inset.rem_euclid(300.0)]])
            .collect::<Vec<_>>()
    };
    let here = field(1, 0, &edge(0.05));
    assert!(likeness(&here, &field(1, 0, &edge(-0.05))) > 0.999);
    assert!(likeness(&here, &field(1, 5, &edge(0.05))) > 0.99);
    assert!(likeness(&here, &field(1, 400, &edge(0.05))) < 0.5);
    assert!(likeness(&here, &field(2, 0, &edge(0.05))) < 0.5);
    assert!(order(&agents_after(&scene(base().flow(3.0)), 200), SIZE, 10.0) > 0.7);
}

#[test]
fn an_agent_does_not_see_behind_it() {
    let turned = |view_angle: f64, degrees: f64| {
        let mut world = on_cpu(&scene(base().count(2).cohesion(1.0).view_angle(view_angle)));
        let other = DVec2::splat(100.0) + DVec2::from_angle(degrees.to_radians()) * 10.0;
        world.set_agents("a", &[Agent::new(0, [100, 100], [50, 0]), Agent::new(1, other, [0, 0])]).unwrap();
        let before = world.agent("a", 0).unwrap().unwrap().velocity;
        world.step(1).unwrap();
        world.agent("a", 0).unwrap().unwrap().velocity != before
    };
    for view_angle in [20.0, 179.0, 180.0, 181.0, 330.0] {
        for side in [1.0, -1.0] {
            assert!(
                turned(view_angle, side * (view_angle / 2.0 - 0.2))
                    && !turned(view_angle, side * (view_angle / 2.0 + 0.2))
            );
        }
        assert!(turned(view_angle, 0.0) && !turned(view_angle, 180.0));
    }
    assert!(turned(360.0, 180.0));
}

#[test]
fn agents_on_one_point_part() {
    let mut world = on_cpu(&scene(base().count(2).separation(2.0)));
    world.set_agents("a", &[0, 1].map(|id| Agent::new(id, [100, 100], [30, 0]))).unwrap();
    world.step(60).unwrap();
    assert!(spacing(&world.agents("a").unwrap(), SIZE) > 5.0);
}

#[test]
fn a_stopped_agent_sets_off_along_its_last_heading() {
    let mut world = on_cpu(&scene(base()));
    let before = world.agents("a").unwrap();
    world.edit_flock("a", |flock| flock.max_speed(0.0)).unwrap();
    world.step(100).unwrap();
    assert_eq!(speed(&world.agents("a").unwrap()), 0.0);
    world.edit_flock("a", |flock| flock.max_speed(90.0).min_speed(40.0)).unwrap();
    world.step(1).unwrap();
    for (start, end) in before.iter().zip(world.agents("a").unwrap()) {
        assert!(end.velocity.distance(start.velocity.normalize() * 40.0) < 0.5, "{start:?}, {end:?}");
    }
}

#[test]
fn agents_stay_inside_their_bounds() {
    for edges in [Edges::Wrap, Edges::Bounce] {
        let flock = three_rules(500).bounds([50.0, 60.0, 70.0, 30.0]).max_speed(1800.0).seek(3.0).target([-1e8, 500.0]);
        let mut world = on_cpu(&scene(flock).edges(edges));
        for _ in 0..50 {
            world.step(1).unwrap();
            assert_eq!(world.agents_in("a", [50, 60], [70, 30]).unwrap().len(), 500);
        }
    }
}

#[test]
fn default_flocks_travel_and_neither_stall_nor_clot() {
    let size = DVec2::new(1920.0, 1080.0);
    for count in [1000, 10_000, 50_000] {
        let mut world = on_cpu(&Scene::new(size).flock("a", three_rules(count)));
        let [radius, top] = ["perception_radius", "max_speed"]
            .map(|key| world.get(&format!("flock.a.{key}")).unwrap().as_f64().unwrap());
        let scattered = spacing(&world.agents("a").unwrap(), size);
        world.step(900).unwrap();
        let agents = world.agents("a").unwrap();
        let figures = [speed(&agents) / top, order(&agents, size, radius), spacing(&agents, size) / scattered];
        assert!(
            figures[0] > 0.25 && figures[1] > 0.8 && figures[2] > 0.5,
            "{count}: speed, order and spacing are {figures:?}"
        );
    }
}

#[test]
fn over_many_seeds_a_flock_has_no_preferred_direction() {
    // Slow agents, whose rounding is coarsest, in a square, which favours no axis.
    let flock = three_rules(150).wander(0.3).flow(0.3).speed_ceiling(1e5);
    let drifts: Vec<DVec2> = (0..400)
        .map(|seed| {
            agents_after(&Scene::new([300, 300]).seed(seed).flock("a", flock.clone()), 200)
                .iter()
                .map(|agent| agent.velocity)
                .sum()
        })
        .collect();
    // Harmonics 1, 2 and 4 would show a drift, a favoured axis, and a liking for axes or diagonals.
    for harmonic in [1.0, 2.0, 4.0] {
        let resultant: DVec2 = drifts.iter().map(|drift| DVec2::from_angle(harmonic * drift.to_angle())).sum();
        let rayleigh = resultant.length_squared() / 400.0;
        assert!(rayleigh < 7.0, "harmonic {harmonic}: {rayleigh} has odds under 1 in 1,000");
    }
}
