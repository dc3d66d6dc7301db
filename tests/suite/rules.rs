//! A user's own WGSL.

use throng::glam::DVec2;
use throng::{Blend, Curve, Device, Emitter, Flock, Look, Material, Scene, Shape, Spawn, Terrain, World};

use crate::support::*;

fn ruled(count: u32, rule: &str) -> Flock {
    Flock::new(count).rule(rule).max_speed(100.0).spawn_speed(20.0).max_force(3000.0).perception_radius(12.0)
}

#[test]
fn a_rule_sums_its_neighbours_in_points_and_seconds_and_repeats_exactly() {
    // Its names are those of things inside throng, which must not matter.
    let rule = "const ONE = 1.0;
        fn scale(unit: vec2f) -> vec2f { return unit * params.pull * ONE; }
        fn neighbour(me: Agent, other: Agent) -> vec4f { return vec4f(other.position - me.position, other.velocity); }
        fn steer(me: Agent, sum: vec4f) -> vec2f { return scale(sum.xy) + sum.zw / max(neighbours, 1.0) + vec2f(params.wind, 0.0); }";
    let (size, scene) = (
        DVec2::new(200.0, 150.0),
        Scene::new([200, 150]).flock("a", ruled(1500, rule).param("pull", 3.0).param("wind", 90.0)),
    );
    for device in gpus().iter() {
        let mut world = World::on(&scene, device.clone()).unwrap();
        let before = world.agents("a").unwrap();
        world.step(1).unwrap();
        let matches = before.iter().zip(world.agents("a").unwrap()).filter(|(me, after)| {
            let near = before.iter().map(|other| (shortest(other.position - me.position, size), other));
            let near: Vec<_> = near.filter(|(offset, other)| other.id != me.id && offset.length() < 12.0).collect();
            let (offsets, velocities): (DVec2, DVec2) =
                (near.iter().map(|(offset, _)| offset).sum(), near.iter().map(|(_, other)| other.velocity).sum());
            after.velocity.distance(
                me.velocity + (3.0 * offsets + velocities / near.len().max(1) as f64 + DVec2::new(90.0, 0.0)) / 60.0,
            ) < 0.02
        });
        assert!(matches.count() >= 1470, "{device:?}");

        let mut again = World::on(&scene, device.clone()).unwrap();
        again.restore(&world.checkpoint().unwrap()).unwrap();
        let digests = [world, again].map(|mut world| world.step(60).and_then(|()| world.digest()).unwrap());
        assert_eq!(digests[0], digests[1], "{device:?}");
    }
}

#[test]
fn a_rule_has_state_time_live_numbers_randomness_terrain_and_colour() {
    let rule = "fn steer(me: Agent, sum: vec4f) -> vec2f {
            state = vec4f(me.state.x + dt, f32(terrain(me.position + vec2f(20.0, 0.0)) == WALL), 0.0, 0.0);
            return vec2f(0.0, params.jitter * (random() - random()));
        }
        fn color(me: Agent) -> vec4f { return vec4f(me.state.x, me.state.y, time * params.blue, 1.0); }";
    let flock =
        ruled(1, rule).spawn(Spawn::Disc([10.0, 10.0, 0.0])).spawn_speed(0.0).size(8.0).blend(Blend::Over).capacity(2);
    let scene =
        Scene::new([40, 20]).terrain(Terrain::new([4, 2]).paint(Material::Wall, Shape::Rect([30.0, 0.0, 10.0, 20.0])));
    let scene = scene
        .flock("a", flock.param("jitter", 0).param("blue", Curve::keys([(0.0, 0.0), (0.2, 1.0)])))
        .look(Look::new().dither(false));
    let gpus = gpus();
    for device in gpus.iter() {
        let mut world = World::on(&scene, device.clone()).unwrap();
        assert_eq!(frame_after(&mut world, [40, 20], 0).pixel(10, 10), Some([0, 0, 0, 255]), "{device:?}");
        assert_eq!(frame_after(&mut world, [40, 20], 24).pixel(10, 10), Some([102, 255, 102, 255]), "{device:?}");
        assert_says(&refusal(world.set("flock.a.params.green", 1)), &["no names"]);
    }
    let cloud = Scene::new([900, 900]).flock("a", ruled(0, rule).capacity(4000).param("jitter", 600).param("blue", 0));
    let mut world = World::on(&cloud.emitter("e", Emitter::new("a", 1e6).speed(0.0)), gpus[0].clone()).unwrap();
    world.step(2).unwrap();
    // The difference of two even draws has a variance of a sixth.
    let kicks: Vec<_> = world.agents("a").unwrap().iter().map(|agent| agent.velocity.y / 10.0).collect();
    assert!(mean(kicks.clone()).abs() < 0.03 && (mean(kicks.iter().map(|kick| kick * kick)) - 1.0 / 6.0).abs() < 0.015);
}

#[test]
fn nonsense_from_a_rule_and_a_crowd_do_no_harm() {
    let rule = "fn neighbour(me: Agent, other: Agent) -> vec4f { state.x += 1.0; return vec4f(1e30 * random(), 1.0 / (dt - dt), 1.0, 0.0); }
        fn steer(me: Agent, sum: vec4f) -> vec2f { return vec2f(sum.z - neighbours + sqrt(-dt) * f32(me.id % 2u), neighbours / 10.0); }";
    let scene =
        Scene::new([200, 200]).flock("a", ruled(6000, rule).spawn(Spawn::Disc([99.0, 99.0, 2.0])).spawn_speed(0.0));
    let mut world = World::on(&scene, gpus()[0].clone()).unwrap();
    world.step(1).unwrap();
    // A weighted sample stands for the 5,999.
    let counted = mean(world.agents("a").unwrap().iter().map(|agent| agent.velocity.y * 600.0));
    assert!(
        (3000.0..9000.0).contains(&counted)
            && world.agents("a").unwrap().iter().all(|agent| agent.velocity.x.abs() < 0.01),
        "{counted}"
    );
}

#[test]
fn a_mistake_in_a_rule_is_shown_at_its_own_file_and_line() {
    let steer = "fn steer(me: Agent, sum: vec4f) -> vec2f {";
    for (rule, parts) in [
        (format!("// é\n{steer}\n  return me.velocty;\n}}"), &["swirl.wgsl:3", "velocty"][..]),
        (format!("{steer}\n  let a = 1.0\n  return vec2f(a);\n}}"), &["swirl.wgsl:3", "expected `;`"]),
        (format!("{steer}\n\n  return vec2f(params.speed);\n}}"), &["swirl.wgsl:3", "speed"]),
        (format!("{steer}\n  return me.velocity * me.id;\n}}"), &["swirl.wgsl:2"]),
        ("\nfn steer(me: Agent) -> vec2f { return me.velocity; }".into(), &["swirl.wgsl:2", "sum: vec4f"]),
        ("\nfn color(me: Agent) -> vec3f { return vec3f(); }".into(), &["swirl.wgsl:2", "-> vec4f"]),
        (format!("{steer}\n  return vec2f();\n"), &["swirl.wgsl:2", "left open"]),
        (
            format!("{steer} return vec2f(); }}\n@group(1) @binding(9) var<storage> mine: f32;"),
            &["swirl.wgsl:2", "var<private>"],
        ),
        ("fn stear() {}".into(), &["does nothing", "fn steer("]),
    ] {
        for bytes in encodings(&rule) {
            assert_says(
                &refusal(Scene::default().attach("swirl.wgsl", bytes).flock("a", ruled(9, "swirl.wgsl")).check()),
                parts,
            );
        }
    }
}

#[test]
fn a_rule_needs_an_adapter_and_says_so() {
    assert_says(
        &refusal(World::on(&Scene::built_in("particle-life").unwrap(), Device::cpu())),
        &["flock.life.rule", "needs a GPU adapter"],
    );
    let folder = tempfile::tempdir().unwrap();
    throng(folder.path(), "new life --from particle-life", 0);
    assert_eq!(files_in(folder.path()), ["life.toml", "particle-life.wgsl"]);
    let arguments =
        "render life.toml -o a.png --frames 2 --size 64x36 --set flock.life.count=200 --set world.preroll=0";
    throng(folder.path(), arguments, 0);
    let (_, errors) = finished(command(folder.path(), arguments).env("WGPU_ADAPTER_NAME", "none such").output(), 2);
    assert_says(&errors, &["needs a GPU adapter", "there is none here"]);
}
