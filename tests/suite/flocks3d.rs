//! How 3D flocks move, on every device. `pictures3d.rs` has how they look.

use proptest::prelude::*;
use throng::glam::{DVec2, DVec3};
use throng::{Agent, Device, Edges, Export, Fit, Flock, Look, Scene, Spawn, Sprite, Take, View, World};

use crate::support::*;

const SIZE: DVec3 = DVec3::new(40.0, 30.0, 35.0);
const SIGHT: f64 = 4.0;
const TOP_SPEED: f64 = 10.0;
const TARGET: DVec3 = DVec3::new(15.0, 12.0, 20.0);

fn plain(rest: &str) -> Scene {
    let flock =
        "count = 1500\nperception_radius = 4\nmax_speed = 10\nspawn_speed = 7\nmax_force = 40\ntarget = [15, 12, 20]";
    Scene::parse(&format!("world.size = [40, 30, 35]\n[flock.a]\n{flock}\n{rest}")).unwrap()
}

fn round_torus(offset: DVec3) -> DVec3 {
    offset - SIZE * (offset / SIZE).round()
}

/// One agent before a tick, and what it sees.
struct Situation {
    velocity: DVec3,
    to_target: DVec3,
    /// The offset to each neighbour and its velocity, nearest first.
    seen: Vec<(DVec3, DVec3)>,
}

impl Situation {
    fn new(me: &Agent, all: &[Agent], view_angle: f64) -> Self {
        let others = all.iter().filter(|other| other.id != me.id);
        let mut seen: Vec<_> =
            others.map(|other| (round_torus(other.position_3d() - me.position_3d()), other.velocity_3d())).collect();
        seen.retain(|(offset, _)| {
            offset.length() < SIGHT && offset.angle_between(me.velocity_3d()).to_degrees() <= view_angle / 2.0
        });
        seen.sort_by(|a, b| a.0.length().total_cmp(&b.0.length()));
        Self { velocity: me.velocity_3d(), to_target: round_torus(TARGET - me.position_3d()), seen }
    }

    fn aim(&self, toward: DVec3) -> DVec3 {
        toward.try_normalize().map_or(DVec3::ZERO, |way| way * TOP_SPEED - self.velocity)
    }

    /// The forces of separation, alignment and cohesion, by the `nearest`.
    fn boids(&self, nearest: usize) -> [DVec3; 3] {
        let near = || self.seen.iter().take(nearest);
        let push = near().map(|(offset, _)| -offset * (1.0 - offset.length_squared() / 4.0).max(0.0).powi(2)).sum();
        [push, near().map(|(_, velocity)| velocity).sum(), near().map(|(offset, _)| offset).sum()]
            .map(|sum| self.aim(sum))
    }

    fn edge(&self) -> DVec3 {
        let inward =
            self.seen.iter().map(|(offset, _)| offset).sum::<DVec3>() / (SIGHT * self.seen.len().max(1) as f64);
        let crushing = self.seen.iter().filter(|(offset, _)| offset.length() < 1.0).count() as f64;
        TOP_SPEED * inward * ((2.0 * inward.length()).min(1.0) - crushing / 4.0).max(-1.0)
    }

    fn roost(&self) -> DVec3 {
        let (heading, inward) = (self.velocity.with_y(0.0).normalize(), self.to_target.with_y(0.0));
        let strength = (inward.length() / 4.0 - 2.0).clamp(0.0, 1.0) * (1.0 - heading.dot(inward.normalize())) / 2.0;
        TOP_SPEED * strength * inward.reject_from(heading).normalize()
    }
}

#[test]
fn one_tick_of_each_behaviour_matches_plain_floats() {
    type Oracle = fn(&Situation) -> DVec3;
    let cases: [(&str, f64, Oracle); 13] = [
        ("separation = 2", 360.0, |me| 2.0 * me.boids(999)[0]),
        ("alignment = 2", 360.0, |me| 2.0 * me.boids(999)[1]),
        ("cohesion = 2", 360.0, |me| 2.0 * me.boids(999)[2]),
        ("cohesion = 2", 100.0, |me| 2.0 * me.boids(999)[2]),
        ("separation = 3\nalignment = 2\ncohesion = 1\nnearest = 4", 270.0, |me| {
            let [separation, alignment, cohesion] = me.boids(4);
            3.0 * separation + 2.0 * alignment + cohesion
        }),
        ("seek = 2", 360.0, |me| 2.0 * me.aim(me.to_target)),
        ("flee = 2", 360.0, |me| 2.0 * me.aim(-me.to_target)),
        ("arrive = 2\nslowing_radius = 15", 360.0, |me| {
            2.0 * (TOP_SPEED * (me.to_target / 15.0).clamp_length_max(1.0) - me.velocity)
        }),
        ("edge = 9", 300.0, |me| 9.0 * me.edge()),
        ("roost = 3\nroost_radius = 8", 360.0, |me| 3.0 * me.roost()),
        ("level = 2\nslowing_radius = 9", 360.0, |me| {
            2.0 * DVec3::Y * (TOP_SPEED * (me.to_target.y / 9.0).clamp(-1.0, 1.0) - me.velocity.y)
        }),
        ("gravity = [3, 20, -5]", 360.0, |_| DVec3::new(3.0, 20.0, -5.0)),
        ("[force.f]\nposition = [15, 12, 20]\nrange = 18\nattract = 1\nswirl = 2\naxis = [0, 0, 1]", 360.0, |me| {
            let round = TOP_SPEED * me.to_target.normalize().cross(DVec3::Z) - me.velocity;
            (1.0 - me.to_target.length() / 18.0).max(0.0) * (me.aim(me.to_target) + 2.0 * round)
        }),
    ];
    for (keys, view_angle, oracle) in cases {
        let scene = plain(&format!("view_angle = {view_angle}\n{keys}"));
        let (before, after) = (agents_after(&scene, 0), agents_after(&scene, 1));
        let mut matches = 0;
        for (me, next) in before.iter().zip(&after) {
            let change = oracle(&Situation::new(me, &before, view_angle)).clamp_length_max(40.0) / 60.0;
            // As in 2D, the tolerance is 1% of what `max_force` does in a tick.
            matches += usize::from(next.velocity_3d().distance(me.velocity_3d() + change) < 0.4 / 60.0);
            let moved = round_torus(next.position_3d() - me.position_3d());
            assert!(
                moved.distance(next.velocity_3d() / 60.0) < if keys.contains("gravity") { 0.003 } else { 1e-5 },
                "{keys}"
            );
        }
        // The rest have a neighbour within rounding of the limit of their sight.
        assert!(matches >= 1470, "{keys}: {matches}");
    }
}

#[test]
fn wander_stays_inside_its_cone_and_flow_keeps_a_flock_evenly_spread() {
    let scene = plain("wander = 3\nwander_radius = 1\nwander_distance = 2");
    let (before, after) = (agents_after(&scene, 0), agents_after(&scene, 1));
    let desired = before
        .iter()
        .zip(&after)
        .map(|(me, next)| (me, me.velocity_3d() + (next.velocity_3d() - me.velocity_3d()) * 20.0));
    let angles: Vec<f64> = desired
        .inspect(|(_, desired)| assert!((desired.length() - TOP_SPEED).abs() < 0.02))
        .map(|(me, desired)| desired.angle_between(me.velocity_3d()).to_degrees())
        .collect();
    assert!(angles.iter().all(|&angle| angle < 30.1) && mean(angles) > 15.0);

    let mut scene = plain("flow = 20\nflow_scale = 12");
    scene.set("flock.a.max_force", 1000).unwrap();
    let agents = agents_after(&scene, 120);
    let near = |me: &Agent| Situation::new(me, &agents, 360.0);
    // An even spread gives 9.6 neighbours, and those that are close go the same way.
    assert!(mean(agents.iter().map(|me| near(me).seen.len() as f64)) < 14.0);
    let agreement =
        agents.iter().map(near).filter_map(|me| Some(me.seen.first()?.1.normalize().dot(me.velocity.normalize())));
    assert!(mean(agreement) > 0.7);
}

#[test]
fn a_turn_banks_a_bird_and_costs_it_height() {
    let height_after = |keys: &str| {
        let flock = "count = 1\nspawn = { ball = [50, 50, 50, 0] }\nspawn_direction = [1, 0, 0]\nmax_speed = 10\nmax_force = 10\nlift = 10";
        let scene = Scene::parse(&format!("world.size = [100, 100, 100]\n[flock.a]\n{flock}\n{keys}")).unwrap();
        agents_after(&scene, 30)[0].velocity.y
    };
    let turning = "seek = 50\ntarget = [50, 50, 90]\nroll_time = 0";
    assert_eq!([height_after(""), height_after(&format!("{turning}\nsink = 0"))], [0.0; 2]);
    // At up to 45 degrees, 29% of the lift is lost: 1.5 points a second in half a second, less what steering wins back.
    assert!((0.7..1.5).contains(&height_after(&format!("{turning}\nsink = 1"))));
}

#[test]
fn no_direction_is_preferred() {
    let mut headings = Vec::new();
    for seed in 0..240 {
        let flock = three_rules(60)
            .perception_radius(4.0)
            .max_speed(12.0)
            .wander(0.3)
            .flow(0.1)
            .nearest(seed % 2 * 7)
            .edge(1.0);
        let agents = agents_after(&Scene::new([12; 3]).seed(seed.into()).flock("a", flock), 200);
        headings.push(agents.iter().map(Agent::velocity_3d).sum::<DVec3>().normalize());
    }
    // Each figure of 240 even draws from a sphere is allowed about three and a half standard errors.
    for axis in 0..3 {
        assert!(mean(headings.iter().map(|heading| heading[axis])).abs() < 0.13);
        assert!((mean(headings.iter().map(|heading| heading[axis].powi(2))) - 1.0 / 3.0).abs() < 0.07);
    }
    // This is 1 along the axes of the grid, and a third along its diagonals.
    assert!((mean(headings.iter().map(|heading| heading.powf(4.0).element_sum())) - 0.6).abs() < 0.04);
}

#[test]
fn edges_wrap_bounce_or_let_agents_go() {
    let at = |edges: Edges| {
        let flock = Flock::new(1).spawn(Spawn::Ball([5.0, 5.0, 9.0, 0.0])).spawn_direction([0, 0, 1]).max_speed(6.0);
        let agent = agents_after(&Scene::new([10; 3]).edges(edges).flock("a", flock), 30)[0];
        DVec2::new(agent.z, agent.vz)
    };
    for (edges, expected) in [(Edges::Wrap, [2.0, 6.0]), (Edges::Bounce, [8.0, -6.0]), (Edges::Open, [12.0, 6.0])] {
        assert!(at(edges).distance(expected.into()) < 1e-3, "{edges:?}: {}", at(edges));
    }
}

#[test]
fn a_hunter_frightens_and_eats_and_emitters_and_lifetimes_balance() {
    let hunter = "[flock.b]\ncount = 1\nmax_speed = 0\nspawn = { ball = [15, 12, 20, 0] }\n";
    let fear = plain(&format!("{hunter}[relation.r]\nflock = 'a'\nother = 'b'\nfear = 9\nradius = 8"));
    let within = |scene: &Scene, ticks: u64, radius: f64| {
        agents_after(scene, ticks).iter().filter(|agent| agent.position_3d().distance(TARGET) < radius).count()
    };
    assert!(within(&fear, 0, 6.0) > 20 && within(&fear, 90, 6.0) == 0);
    assert!(agents_after(&fear, 40).iter().any(|agent| agent.velocity_3d().length() > 1.2 * TOP_SPEED));
    let eat = plain(&format!("{hunter}[relation.r]\nflock = 'b'\nother = 'a'\neat = 5\nradius = 5"));
    assert_eq!(agents_after(&eat, 1).len(), 1500 - within(&eat, 0, 5.0));

    let fountain = "flock.a = { capacity = 900, lifetime = 0.5, max_speed = 9 }\nemitter.e = { rate = 600, position = [9, 9, 9], direction = 0, tilt = 90, spread = 20 }";
    let agents = agents_after(&Scene::parse(&format!("world.size = [30, 30, 30]\n{fountain}")).unwrap(), 60);
    assert_eq!(agents.len(), 300);
    assert!(agents.iter().all(|agent| agent.velocity_3d().angle_between(DVec3::Z).to_degrees() < 10.01));
}

#[test]
fn spawn_shapes_and_files_fill_three_dimensions() {
    let spawned = |spawn: Spawn| agents_after(&Scene::new([40; 3]).flock("a", Flock::new(20_000).spawn(spawn)), 0);
    let radii: Vec<_> = spawned(Spawn::Shell([20.0, 20.0, 20.0, 5.0, 15.0]))
        .iter()
        .map(|agent| agent.position_3d().distance(DVec3::splat(20.0)))
        .collect();
    assert!(radii.iter().all(|radius| (4.999..15.001).contains(radius)));
    assert!((mean(radii.iter().map(|&radius| f64::from(radius < 10.0))) - 875.0 / 3250.0).abs() < 0.015);
    let in_box = spawned(Spawn::Box([1.0, 2.0, 3.0, 10.0, 20.0, 30.0]));
    assert!((in_box.iter().map(Agent::position_3d).sum::<DVec3>() / 20_000.0).distance([6.0, 12.0, 18.0].into()) < 0.3);

    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, flock: &str| {
        std::fs::write(
            folder.path().join(name),
            format!("world.size = [9, 9, 9]\nflock.a = {{ max_speed = 5, speed_ceiling = 20, {flock} }}"),
        )
        .unwrap()
    };
    write("first.toml", "count = 50");
    write("second.toml", "spawn = { file = 'one/flock.a.csv' }");
    throng(folder.path(), "run first.toml --ticks 9 --dump one --device cpu", 0);
    throng(folder.path(), "run second.toml --ticks 0 --dump two --device cpu", 0);
    let [one, two] =
        ["one", "two"].map(|name| std::fs::read_to_string(folder.path().join(name).join("flock.a.csv")).unwrap());
    assert!(one.starts_with("id,x,y,z,vx,vy,vz\n") && one == two);
}

#[test]
fn queries_and_edits_equal_brute_force_on_every_device() {
    for device in gpus().iter().chain([&Device::cpu()]) {
        let mut world = World::on(&plain("capacity = 1600\ncohesion = 1"), device.clone()).unwrap();
        world.step(2).unwrap();
        let agents = world.agents("a").unwrap();
        for point in [DVec3::ZERO, TARGET, DVec3::new(-70.0, 29.9, 500.0)] {
            let distance = |agent: &&Agent| round_torus(agent.position_3d() - point).length();
            assert_eq!(
                world.nearest("a", point).unwrap().as_ref(),
                agents.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))
            );
        }
        let is_inside = |agent: &Agent| {
            agent.position_3d().cmpge(DVec3::splat(5.0)).all() && agent.position_3d().cmplt(DVec3::splat(20.0)).all()
        };
        let inside: Vec<_> = agents.iter().copied().filter(is_inside).collect();
        assert_eq!(world.remove_in("a", [5; 3], [15; 3]).unwrap(), inside);
        assert_eq!(world.spawn("a", Spawn::Everywhere, 2).unwrap(), [inside[0].id, inside[1].id]);
        let placed = Agent::new(1599, [1, 2, 3], [0, 0, 0]);
        world.set_agents("a", &[placed]).unwrap();
        assert_eq!(world.agent("a", 1599).unwrap(), Some(placed));
        assert_eq!(world.remove_nearest("a", [1, 2, 3]).unwrap(), Some(placed));
        let mut rows = vec![[0.0; 6]; 1600];
        assert_eq!(world.agents_into_3d("a", &mut rows).unwrap() as usize, 1502 - inside.len());
        assert!(rows[1599][2].is_nan() && world.count("a").unwrap() as usize == 1502 - inside.len());

        let take = world.begin_take().with_commands(world.recorded().to_vec(), 3);
        let mut again = on_cpu(&plain("capacity = 1600\ncohesion = 1"));
        again.play(Take::parse(&take.to_text()).unwrap()).and_then(|()| again.step(3)).unwrap();
        world.step(1).unwrap();
        assert_eq!(again.digest().unwrap(), world.digest().unwrap());
    }
}

#[test]
fn a_rule_works_in_three_dimensions() {
    let rule = "rule = '''
        fn neighbour(me: Agent, other: Agent) -> vec4f { return vec4f(other.position - me.position, other.velocity.z); }
        fn steer(me: Agent, sum: vec4f) -> vec3f { return sum.xyz + vec3f(0.0, 0.0, sum.w / 4.0) + 0.0 * curl_noise(vec4f(me.position, time)); }
        fn color(me: Agent) -> vec4f { return vec4f(me.position / world_size, 1.0); }'''";
    for device in gpus().iter() {
        let mut world = World::on(&plain(rule), device.clone()).unwrap();
        let before = world.agents("a").unwrap();
        assert!(light_of(&frame_after(&mut world, [64, 36], 1)).iter().any(|light| light.z > 0.02));
        let matches = before.iter().zip(world.agents("a").unwrap()).filter(|(me, next)| {
            let force: DVec3 = Situation::new(me, &before, 360.0)
                .seen
                .iter()
                .map(|(offset, velocity)| offset + DVec3::Z * velocity.z / 4.0)
                .sum();
            next.velocity_3d().distance(me.velocity_3d() + force.clamp_length_max(40.0) / 60.0) < 0.004
        });
        assert!(matches.count() >= 1470, "{device:?}");
    }
    let flat = "rule = 'fn steer(me: Agent, sum: vec4f) -> vec2f { return sum.xy; }'";
    assert_says(&refusal(plain(flat).check()), &["-> vec3f"]);
}

#[test]
fn what_has_no_meaning_in_a_world_is_refused_by_name() {
    for (text, parts) in [
        ("world.size = [9, 9, 9]\nterrain.cells = [4, 4]", &["[terrain]", "2D worlds"][..]),
        ("world.size = [9, 9, 9]\nflock.a = { count = 1, avoid = 1 }", &["flock.a.avoid", "2D worlds"]),
        ("world.size = [9, 9, 9]\nflock.a = { count = 1, target = [1, 2] }", &["flock.a.target", "[x, y, z]"]),
        ("world.size = [9, 9, 9]\nflock.a = { count = 1, spawn = { disc = [1, 2, 3] } }", &["disc", "`ball`"]),
        ("world.size = [9, 9, 9]\nflock.a = { count = 1, color_by = 'density' }", &["color_by", "2D worlds"]),
        (
            "world.size = [9, 9, 9]\nflock.a = { count = 1, perception_radius = 5 }",
            &["perception_radius", "4.5 at most"],
        ),
        ("world.size = [9, 9, 9]\nflock.abc.count = 1\ncamera.look_at = 'abd'", &["abd", "abc"]),
        ("flock.a = { count = 1, lift = 3 }", &["flock.a.lift", "3D worlds"]),
        ("flock.a = { count = 1, gravity = [0, 1, 0] }", &["flock.a.gravity", "[x, y]"]),
        ("camera.fog = 3", &["camera.fog", "3D worlds"]),
    ] {
        assert_says(&refusal(Scene::parse(text).and_then(|scene| scene.check())), parts);
    }
    let mut world = on_cpu(&plain(""));
    assert_says(&refusal(world.nearest("a", [1, 2])), &["2D worlds"]);
    assert_says(&refusal(world.set("flock.a.seek_x", 1)), &["seek"]);
    assert_says(&refusal(world.agents_into("a", &mut [[0.0; 4]; 1500])), &["agents_into_3d"]);
    assert_says(&refusal(Export::to("never.svg").check(&world)), &["a plot", "2D worlds"]);
}

#[test]
fn what_has_no_effect_gets_a_warning() {
    for (keys, warning) in [
        ("sprite = 'bird'\nangle = 90", "`flock.a.angle` has no effect on a bird"),
        ("mask_depth = 2", "`flock.a.mask_depth` has no effect"),
        ("spawn = { ball = [9, 9, 900, 5] }", "spawns outside"),
        ("[force.f]\nattract = 1\naxis = [1, 0, 0]", "`force.f.axis` has no effect"),
        ("[camera]\nposition = [20, 15, 17.5]", "is the point in `look_at`"),
    ] {
        assert_says(&plain(keys).check().unwrap().warnings.concat(), &[warning]);
    }
}

#[test]
fn a_fountain_that_loops_is_full_at_the_start_and_moves_alike_in_each_lap() {
    let world = "world = { size = [30, 30, 30], loop = 1 }\nemitter.e = { rate = 333.3, position = [9, 9, 9] }";
    let flock = "flock.a = { capacity = 900, lifetime = 0.8, max_speed = 9, flow = 2, flow_speed = 3 }";
    let scene = Scene::parse(&format!("{world}\n{flock}")).unwrap();
    let [first, second] = [0, 60].map(|ticks| {
        let mut places: Vec<_> =
            agents_after(&scene, ticks).iter().map(|agent| agent.position_3d().to_array()).collect();
        places.sort_by(|a, b| a.partial_cmp(b).unwrap());
        places
    });
    assert!(first.len() > 260 && first == second);
}

#[test]
fn a_world_with_everything_is_identical_everywhere_and_goes_on_from_a_checkpoint() {
    let gpus = gpus();
    assert_eq!(scene_3d().check().unwrap().warnings, [""; 0]);
    assert_same(&gpus, "everything", &scene_3d(), |world| {
        let mut view = View::new(world, [200, 120], Fit::Contain).unwrap();
        view.warm_up(world).unwrap();
        view.frame_at(world, 40, 0.37).unwrap()
    });
    assert_resumes(&gpus, &scene_3d(), [10, 12]);
}

#[test]
fn awkward_worlds_are_identical_everywhere() {
    let heap = |radius: f64| three_rules(5000).perception_radius(2.0).spawn(Spawn::Ball([0.5, 0.5, 0.5, radius]));
    let gpus = gpus();
    for (label, size, flock) in [
        ("two cells", [4.0, 4.1, 5.0], three_rules(200).perception_radius(2.0)),
        ("folded, on the seam", [3000.0; 3], heap(12.0)),
        ("cells wider than the world is deep", [50_000.0, 90.0, 4.0], heap(15.0)),
        ("cells wider than the world", [4.0, 90.0, 50_000.0], heap(15.0)),
        ("a crowd", [30.0; 3], heap(2.0).nearest(5).edge(1.0)),
        ("one point", [30.0; 3], heap(0.0).spawn_speed(0.0)),
        ("nobody", [30.0; 3], three_rules(0)),
    ] {
        assert_same(&gpus, label, &Scene::new(size).flock("a", flock), |world| frame_after(world, [64, 36], 3));
    }
}

#[test]
fn recipes_strips_and_the_audit_work_in_three_dimensions() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    std::fs::write(home.join("scene.toml"), scene_3d().to_toml()).unwrap();
    let still = "--size 96x64 --frames 16 --shutter 180 --samples 2";
    throng(home, &format!("render scene.toml -o a.png {still} --device cpu"), 0);
    throng(home, "render a.png -o b.png --device gpu", 0);
    throng(home, &format!("render scene.toml -o c.png {still} --device cpu --tile-rows 24"), 0);
    let [first, again, in_strips] = ["a.png", "b.png", "c.png"].map(|name| decoded(&home.join(name), "rgb24"));
    assert!(first == again && first == in_strips);
}

#[test]
fn a_flock_takes_at_most_96_bytes_an_agent_on_a_gpu() {
    let birds = three_rules(1_000_000).nearest(7).edge(1.0).roost(1.0).level(1.0).wander(1.0).sprite(Sprite::Bird);
    for flock in [three_rules(1_000_000), birds] {
        let report = Scene::new([944; 3]).flock("a", flock).check().unwrap();
        assert!(report.gpu_memory <= 96_000_000, "{report:?}");
    }
}

prop_compose! {
    /// Any scale, with lengths and speeds from far below to far above the world's own.
    fn extreme_scene()(
        (side, aspects, tick_rate) in (magnitude(-1.0, 6.0), prop::array::uniform2(magnitude(-1.5, 1.5)), prop::sample::select(vec![1, 60, 10_000])),
        (count, seed, nearest) in (0..600u32, any::<u64>(), 0..=16u32),
        edges in prop::sample::select(vec![Edges::Wrap, Edges::Bounce, Edges::Open]),
        weights in prop::array::uniform11(prop_oneof![Just(0.0), -3.0..3.0f64, -1000.0..1000.0f64]),
        lengths in prop::array::uniform10(magnitude(-4.0, 0.5)),
        (speed, slowest, headroom, force) in (prop_oneof![Just(1.0), magnitude(-6.0, 0.0)], 0.0..1.0f64, magnitude(0.0, 1.9), magnitude(-3.0, 3.0)),
        (view, trail, exposure, lens) in (1.0..400.0f64, magnitude(-4.0, 1.0), magnitude(-5.0, 2.69), magnitude(-1.0, 2.2)),
        sprite in prop::sample::select(vec![Sprite::Dot, Sprite::Bird, Sprite::Square]),
    ) -> Scene {
        let size = DVec3::new(1.0, aspects[0], aspects[1]) * side;
        let [sight, apart, slowing, roost, cell, ahead, heap, mark, aperture, fog] = lengths.map(|share| share * side);
        let speed = speed * size.min_element() * f64::from(tick_rate) * 0.999_999;
        let flock = Flock::new(count).spawn(Spawn::Ball([0.0, 0.0, 0.0, heap])).target([side * 7.3, -fog, 0.0]).view_angle(view.min(360.0))
            .perception_radius(sight.min(size.min_element() / 2.0)).separation_radius(apart).slowing_radius(slowing).roost_radius(roost)
            .flow_scale(cell).flow_look_ahead(ahead).nearest(nearest).lift(speed * slowest * force).sprite(sprite).size(mark)
            .max_speed(speed).min_speed(speed * slowest).speed_ceiling(speed * headroom).max_force(speed * force);
        let camera = throng::Camera::new().position([-ahead, cell, -roost]).look_at("a").aperture(aperture / 30.0).fog(fog * 100.0).field_of_view(lens);
        let mut scene = Scene::new(size).seed(seed).tick_rate(tick_rate).edges(edges).flock("a", flock).camera(camera)
            .look(Look::new().trail(trail).exposure(exposure));
        let keys = ["separation", "alignment", "cohesion", "seek", "flee", "arrive", "wander", "flow", "edge", "roost", "level"];
        for (key, weight) in keys.iter().zip(weights) {
            scene.set(&format!("flock.a.{key}"), weight).unwrap();
        }
        scene
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn extreme_scenes_overflow_nothing_and_restore(scene in extreme_scene()) {
        let mut world = on_cpu(&scene);
        frame_after(&mut world, [48, 32], 4);
        let [top, ceiling] = ["max_speed", "speed_ceiling"].map(|key| world.get(&format!("flock.a.{key}")).unwrap().as_f64().unwrap());
        let grain = (ceiling * 1e-6).max(world.size().max_element() * 1e-15 * f64::from(world.tick_rate()));
        for agent in world.agents("a").unwrap() {
            prop_assert!(agent.velocity_3d().length() <= top * 1.0003 + 2.0 * grain, "{agent:?} is above {top}");
        }
        let checkpoint = world.checkpoint().unwrap();
        world.restore(&checkpoint).unwrap();
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn extreme_scenes_are_identical_everywhere(scene in extreme_scene()) {
        assert_same(&gpus(), "extreme", &scene, |world| frame_after(world, [48, 32], 3));
    }
}
