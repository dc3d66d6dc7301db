//! Fields that flocks share, and what a rule can read and do.

use throng::glam::DVec2;
use throng::{Export, Scene, World};

use crate::support::*;

const MIDDLE: DVec2 = DVec2::new(100.0, 100.0);

/// The colour at each point.
type Picture = fn(DVec2) -> [u8; 3];
/// White in the middle, and darker outward.
const GLOW: Picture = |at| [(255.0 - 1.8 * at.distance(MIDDLE)).round() as u8; 3];

fn with_picture(picture: Picture, text: &str) -> Scene {
    let middles = (0..40_000).map(|index| DVec2::new(f64::from(index % 200), f64::from(index / 200)) + 0.5);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 200, 200);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&middles.flat_map(picture).collect::<Vec<_>>()).unwrap();
    let text = format!("world.size = [200, 200]\nmask.photo = {{ file = 'p.png', channel = 'all' }}\n{text}");
    Scene::parse(&text).unwrap().attach("p.png", file)
}

#[test]
fn a_flock_follows_the_contours_the_gradient_or_the_colours_of_a_picture() {
    type Error = fn(DVec2, DVec2) -> f64;
    let cases: [(Picture, &str, Error); 4] = [
        (GLOW, "along = 'contours'", |outward, way| outward.dot(way).abs()),
        (GLOW, "along = 'contours', angle = 90", |outward, way| outward.perp_dot(way).abs()),
        (GLOW, "along = 'gradient'", |outward, way| way.distance(-outward)),
        (|_| [218, 38, 128], "along = 'color'", |_, way| way.distance(DVec2::new(1.0, -1.0).normalize())),
    ];
    let gpus = gpus();
    for (picture, along, error) in cases {
        let flock = "count = 300, spawn = { ring = [100, 100, 40, 80] }, max_speed = 10, max_force = 1e4, flow = 40, flow_field = 'f'";
        let scene = with_picture(
            picture,
            &format!("field.f = {{ mask = 'photo', smoothing = 4, {along} }}\nflock.a = {{ {flock} }}"),
        );
        for agent in agents_after(&scene, 20) {
            let found = error((agent.position - MIDDLE).normalize(), agent.velocity.normalize());
            assert!(found < 0.06, "{along}: {agent:?} is off by {found}");
        }
        assert_same(&gpus, along, &scene, |world| frame_after(world, [50, 50], 10));
    }
}

#[test]
fn two_flocks_share_a_field_of_noise_and_one_that_nothing_follows_is_named() {
    let flock =
        "{ count = 1, spawn = { disc = [700, 300, 0] }, spawn_speed = 0, max_speed = 200, flow_field = 'wind' }";
    let scene =
        Scene::parse(&format!("field.wind = {{}}\nfield.spare = {{}}\nflock.a = {flock}\nflock.b = {flock}")).unwrap();
    assert_says(&scene.check().unwrap().warnings.concat(), &["field `spare` has no effect"]);
    let mut world = on_cpu(&scene);
    world.step(120).unwrap();
    let [a, b] = ["a", "b"].map(|name| world.agents(name).unwrap()[0].position);
    assert!(a == b && a.distance(DVec2::new(700.0, 300.0)) > 50.0);
}

#[test]
fn a_rule_reads_masks_fields_scent_and_noise_and_ends_its_agent() {
    // Each flock's rule sets its agents' velocity to what it reads.
    let reading = |name: &str, value: &str| {
        format!(
            "[flock.{name}]\ncount = 200\nspawn = {{ ring = [100, 100, 30, 90] }}\nmax_speed = 3\nmax_force = 1e3\n\
             rule = \"\"\"\nfn steer(me: Agent, sum: vec4f) -> vec2f {{ let at = me.position; return ({value} - me.velocity) / dt; }}\n\"\"\"\n"
        )
    };
    let text = [
        "mask.left = { shape = { rect = [0, 0, 100, 200] }, color = '#ff8000' }\nfield.up = { mask = 'photo', along = 'gradient' }\n\
         scent.s = { cells = [4, 4], diffusion = 0, evaporation = 0 }\n\
         flock.layer = { count = 3, max_speed = 0, spawn = { disc = [70, 70, 0] }, deposit = 15 }\n"
            .into(),
        reading("mask", "vec2f(mask_left(at), color_left(at).g)"),
        reading("field", "field_up(at)"),
        reading("scent", "vec2f(scent_s(at), 0.0)"),
        reading("noise", "vec2f(noise(vec3f(at / 20.0, 0.5)), noise(vec3f(at / 20.0 + 0.01, 0.5)))"),
        reading("curl", "curl_noise(vec3f(at / 20.0, 0.5))"),
        "[flock.mortal]\ncount = 200\nmax_speed = 0\nrule = \"\"\"\nfn steer(me: Agent, sum: vec4f) -> vec2f {\n\
         if me.position.x < 100.0 { die(); }\nreturn vec2f(0.0);\n}\n\"\"\""
            .into(),
    ];
    let scene = with_picture(GLOW, &text.concat());
    for device in gpus().iter() {
        let mut world = World::on(&scene, device.clone()).unwrap();
        world.step(2).unwrap();
        let mut check = |name: &str, expected: &dyn Fn(DVec2) -> DVec2| {
            let agents = world.agents(name).unwrap();
            let right = agents.iter().filter(|agent| agent.velocity.distance(expected(agent.position)) < 0.08).count();
            assert!(right >= 198, "{name} on {device:?}: {right}");
        };
        check("mask", &|at| DVec2::new(1.0, 0.5) * f64::from(at.x < 100.0));
        check("field", &|at| (MIDDLE - at).normalize());
        check("scent", &|at| DVec2::X * 0.75 * f64::from((at / 50.0).floor() == DVec2::ONE));
        let noise: Vec<_> = world.agents("noise").unwrap().iter().map(|agent| agent.velocity).collect();
        assert!(noise.iter().all(|pair| pair.x.abs() <= 1.001 && (pair.x - pair.y).abs() < 0.08));
        assert!(noise.iter().any(|pair| pair.x > 0.4) && noise.iter().any(|pair| pair.x < -0.4));
        assert!(world.agents("curl").unwrap().iter().all(|agent| (agent.velocity.length() - 1.0).abs() < 0.01));
        let survivors = world.agents("mortal").unwrap();
        assert!((70..130).contains(&survivors.len()) && survivors.iter().all(|agent| agent.position.x >= 100.0));
    }
}

#[test]
fn a_rule_sets_the_size_and_the_angle_and_a_checkpoint_keeps_them() {
    let keys = "world.size = [60, 60]\nflock.a.sprite = 'triangle'\nflock.a.size = 10\nflock.a.size_by = 'rule'\nflock.a.angle_by = 'rule'\n\
                flock.a.rule = \"\"\"\nfn size(me: Agent) -> f32 { return 4.0; }\nfn angle(me: Agent) -> f32 { return -90.0; }\n\"\"\"";
    let same = "world.size = [60, 60]\nflock.a.sprite = 'triangle'\nflock.a.size = 40\nflock.a.angle = -90\nflock.a.faces_heading = false";
    let agent = [[30.0, 30.0, 0.0, 0.0]];
    let expected = frame_of(&placed(&agent, same), 1);
    for device in gpus().iter() {
        let [mut world, mut restored] = [(); 2].map(|()| World::on(&placed(&agent, keys), device.clone()).unwrap());
        world.step(1).unwrap();
        restored.restore(&world.checkpoint().unwrap()).unwrap();
        for mut world in [world, restored] {
            let frame = frame_after(&mut world, [60, 60], 0);
            assert!(frame.rgba().iter().zip(expected.rgba()).all(|(a, b)| a.abs_diff(*b) <= 3), "{device:?}");
        }
    }
}

#[test]
fn the_strokes_of_the_portrait_do_not_cross() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plot.svg");
    let mut world = World::on(&Scene::built_in("portrait").unwrap(), gpus()[0].clone()).unwrap();
    Export::to(&path).pen_widths([0.2, 0.4, 0.7]).run(&mut world).unwrap();
    let layers = crate::plots::layers_of(&path, 0.0);
    let mut inks: Vec<_> = layers.iter().map(|(ink, _)| ink).collect();
    inks.dedup();
    assert!(inks.len() == 2 && layers.len() > 3, "{inks:?}");
    let lines: Vec<_> = layers.iter().flat_map(|(_, lines)| lines).collect();
    let mut segments: Vec<[DVec2; 2]> =
        lines.iter().flat_map(|line| line.windows(2).map(|ends| [ends[0], ends[1]])).collect();
    assert!(segments.iter().map(|[from, to]| from.distance(*to)).sum::<f64>() > 10_000.0);
    segments.sort_by(|a, b| a[0].x.min(a[1].x).total_cmp(&b[0].x.min(b[1].x)));
    let straddles = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0;
    let mut crossings = 0;
    for (index, &one) in segments.iter().enumerate() {
        let near =
            segments[index + 1..].iter().take_while(|other| other[0].x.min(other[1].x) <= one[0].x.max(one[1].x));
        crossings += near.filter(|&&other| straddles(one, other) && straddles(other, one)).count();
    }
    assert_eq!(crossings, 0, "among {} strokes", lines.len());
}
