//! Gravity, wind, impulses, morphs, moving emitters, eases and the camera's angle.

use throng::glam::DVec2;
use throng::{Agent, Scene};

use crate::support::*;

fn scene(text: &str) -> Scene {
    Scene::parse(text).unwrap()
}

#[test]
fn a_thrown_agent_follows_the_parabola_out_of_an_open_world_and_back() {
    for tick_rate in [24, 60, 240] {
        let keys = format!(
            "world = {{ size = [1000, 500], edges = 'open', tick_rate = {tick_rate} }}\nflock.a.gravity = [0, 400]"
        );
        let mut world = on_cpu(&placed(&[[100.0, 300.0, 250.0, -600.0]], &keys));
        for quarter in 1..=12 {
            world.step(tick_rate / 4).unwrap();
            let (time, agent) = (f64::from(quarter) / 4.0, world.agents("a").unwrap()[0]);
            let expected = DVec2::new(100.0 + 250.0 * time, 300.0 - 600.0 * time + 200.0 * time * time);
            assert!(agent.position.distance(expected) < 0.5, "{} and not {expected} at {time} s", agent.position);
            assert!(agent.velocity.distance(DVec2::new(250.0, 400.0 * time - 600.0)) < 0.4, "{agent:?} at {time} s");
        }
    }
}

#[test]
fn the_air_carries_an_agent_to_the_wind_and_to_its_terminal_speed() {
    let keys = "flock.a.gravity = [0, 100]\nflock.a.wind = [80, 0]\nflock.a.air_drag = 2";
    let scene = placed(&[[100.0, 100.0, 0.0, 0.0]], keys);
    for ticks in [30, 300] {
        let expected = DVec2::new(80.0, 50.0) * (1.0 - (-2.0 * ticks as f64 / 60.0).exp());
        let found = agents_after(&scene, ticks)[0].velocity;
        assert!(found.distance(expected) < 1.0, "{found} and not {expected}");
    }
}

#[test]
fn an_agent_beyond_an_open_edge_is_not_drawn() {
    let scene = placed(
        &[[30.0, 20.0, 60.0, 0.0]],
        "world = { size = [40, 40], edges = 'open' }\nflock.a.size = 4\nflock.a.max_speed = 60",
    );
    let is_blank = |ticks| light_of(&frame_of(&scene, ticks)).iter().all(|light| light.max_element() == 0.0);
    assert_eq!([5, 20, 200].map(is_blank), [false, true, true]);
    assert!((agents_after(&scene, 30)[0].position.x - 60.0).abs() < 0.01);
}

#[test]
fn an_impulse_throws_each_agent_outward_at_a_speed_of_its_own() {
    let burst = scene(
        "flock.a = { count = 4000, spawn_speed = 0, spawn = { ring = [960, 540, 50, 100] } }\n\
         [[event]]\nat = 0\nimpulse = { from = [960, 540], speed = [300, 1400], scatter = 20 }",
    );
    let mut speeds = Vec::new();
    for (before, after) in agents_after(&burst, 0).iter().zip(agents_after(&burst, 10)) {
        let outward = before.position - DVec2::new(960.0, 540.0);
        assert!(outward.angle_to(after.velocity).abs() < 10.1f64.to_radians());
        speeds.push(after.velocity.length());
    }
    speeds.sort_by(f64::total_cmp);
    for quarter in 0..=4 {
        assert!((speeds[quarter * 3999 / 4] - (300.0 + 275.0 * quarter as f64)).abs() < 30.0);
    }
}

#[test]
fn speeds_spread_evenly_below_the_top_speed() {
    let agents = agents_after(
        &scene(
            "flock.a = { count = 2000, max_speed = 100, max_force = 1e4, speed_spread = 0.6, seek = 9, target = [9e3, 0] }\nworld = { size = [9e3, 9e3], edges = 'bounce' }",
        ),
        120,
    );
    let speeds: Vec<_> =
        agents.iter().filter(|agent| agent.position.x < 8e3).map(|agent| agent.velocity.length()).collect();
    assert!(speeds.iter().all(|speed| (39.0..100.1).contains(speed)));
    assert!((mean(speeds) - 70.0).abs() < 1.5);
}

/// A red disc that becomes two blue bars at half a second.
fn morph(keys: &str) -> Scene {
    let bars = "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 40 20'><path fill='blue' d='M18 4h8v12h-8zM30 4h8v12h-8z'/></svg>";
    let text = format!(
        "world = {{ size = [400, 200], edges = 'bounce' }}\nlook = {{ background = 'black', dither = false }}\n\
         mask.disc = {{ shape = {{ disc = [70, 100, 60] }}, color = 'red' }}\nmask.bars.file = 'bars.svg'\n\
         [flock.a]\ncount = 3000\nspawn = {{ mask = 'disc' }}\nform = {{ keys = [[0, 'disc'], [0.5, 'bars']] }}\n\
         color_by = 'home'\nblend = 'over'\nsize = 2\n{keys}"
    );
    scene(&text).attach("bars.svg", bars.as_bytes().to_vec())
}

/// Every agent on each of so many ticks.
fn history(scene: &Scene, ticks: usize) -> Vec<Vec<Agent>> {
    let mut world = on_cpu(scene);
    (0..=ticks).map(|tick| world.step(u64::from(tick > 0)).and_then(|()| world.agents("a")).unwrap()).collect()
}

#[test]
fn a_morph_takes_its_time_is_staggered_across_the_form_and_bends() {
    let ticks = history(&morph("morph = 0.6\nstagger = 0.4"), 100);
    let (mut sides, mut bulges) = ([Vec::new(), Vec::new()], Vec::new());
    assert_eq!(ticks[0].len(), 3000);
    for (id, first) in ticks[0].iter().enumerate() {
        let at = |tick: usize| ticks[tick][id].position;
        let (from, to) = (first.position, at(100));
        assert!(from.distance(DVec2::new(70.0, 100.0)) < 60.1 && (179.0..381.0).contains(&to.x));
        let leaves = (0..100).find(|&tick| at(tick).distance(from) > 1e-3).unwrap();
        let arrives = (0..=100).find(|&tick| at(tick).distance(to) < 1e-3).unwrap();
        assert!(leaves >= 30 && arrives <= 91 && (33..=37).contains(&(arrives - leaves)), "from {leaves} to {arrives}");
        let longest_step = (1..100).map(|tick| at(tick).distance(at(tick - 1))).fold(0.0, f64::max);
        assert!(longest_step < 2.2 * from.distance(to) / 36.0);
        sides[usize::from(to.x > 280.0)].push(leaves as f64);
        bulges.push((to - from).normalize().perp_dot(at((leaves + arrives) / 2) - from).abs() / from.distance(to));
    }
    let [left, right] = sides.map(mean);
    assert!(right - left > 10.0, "{left} and {right}");
    assert!(mean(bulges) > 0.1);
}

#[test]
fn a_morph_keeps_neighbours_together_and_its_colour_never_pops() {
    let scene = morph("morph = 0.6\nmorph_arc = 0");
    let ticks = history(&scene, 48);
    // Half way, a form that has cracked into slabs has gaps inside each of its two halves.
    let is_covered = |point: DVec2| ticks[48].iter().any(|agent| agent.position.distance(point) < 6.0);
    assert!((60..140).all(|y| is_covered(DVec2::new(140.0, y.into())) && is_covered(DVec2::new(215.0, y.into()))));
    let (start, middle) = (&ticks[0], &ticks[48]);
    let neighbours = (0..300)
        .flat_map(|a| (300..3000).map(move |b| (a, b)))
        .filter(|&(a, b)| start[a].position.distance(start[b].position) < 3.0);
    assert!(mean(neighbours.map(|(a, b)| middle[a].position.distance(middle[b].position))) < 12.0);

    let mut world = on_cpu(&scene);
    let mut redness = || {
        let total: throng::glam::DVec3 = light_of(&frame_after(&mut world, [200, 100], 1)).iter().sum();
        total.x / (total.x + total.z)
    };
    let shares: Vec<_> = (0..70).map(|_| redness()).collect();
    assert_eq!([shares[28], shares[69]], [1.0, 0.0]);
    assert!(shares.windows(2).all(|pair| (0.0..0.06).contains(&(pair[0] - pair[1]))), "{shares:?}");
}

#[test]
fn a_continuous_emitter_lays_an_unbroken_line_and_another_is_advised_to() {
    let comet = "world = { size = [1000, 200], edges = 'bounce' }\nflock.a = { capacity = 3000, lifetime = 5 }\n\
                 [emitter.comet]\nrate = 6000\nspeed = 0\nposition = { keys = [[0, [50, 100]], [0.5, [950, 100]]] }";
    let widest_gap = |scene: &Scene| {
        let mut places: Vec<_> = agents_after(scene, 30).iter().map(|agent| agent.position.x).collect();
        places.sort_by(f64::total_cmp);
        places.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max)
    };
    assert!(widest_gap(&scene(comet)) > 29.0);
    assert_says(&scene(comet).check().unwrap().advice.concat(), &["continuous = true"]);
    assert!(widest_gap(&scene(&format!("{comet}\ncontinuous = true"))) < 0.31);
}

/// What a curve gives `flock.a.seek` on each tick of its first second.
fn values(curve: &str) -> Vec<f64> {
    let mut world = on_cpu(&scene(&format!("flock.a.count = 1\nflock.a.seek = {curve}")));
    (0..=60)
        .map(|tick| world.step(u64::from(tick > 0)).and_then(|()| world.get("flock.a.seek")).unwrap().as_f64().unwrap())
        .collect()
}

#[test]
fn eases_follow_their_curves_and_end_on_the_keyframe() {
    let eased = |ease: &str| values(&format!("{{ keys = [[0, 0], [1, 1]], ease = {ease} }}"));
    let bezier = |a: f64, b: f64, t: f64| 3.0 * (1.0 - t) * t * ((1.0 - t) * a + t * b) + t * t * t;
    for (tick, found) in eased("[0.25, 0.1, 0.25, 1]").into_iter().enumerate() {
        let t = (0..=100_000)
            .map(|step| f64::from(step) / 1e5)
            .find(|&t| bezier(0.25, 0.25, t) >= tick as f64 / 60.0)
            .unwrap();
        assert!((found - bezier(0.1, 1.0, t)).abs() < 1e-4, "tick {tick}");
    }
    let crossings = |values: &[f64]| values.windows(2).filter(|pair| (pair[0] - 1.0) * (pair[1] - 1.0) < 0.0).count();
    let [back, elastic, back_in] = ["'back'", "'elastic'", "'back-in'"].map(eased);
    assert!((back.iter().copied().fold(0.0, f64::max) - 1.1).abs() < 0.005 && crossings(&back) == 1);
    assert!(crossings(&elastic) >= 5 && back_in[20] < -0.05);
    assert!([back, elastic, back_in].iter().all(|values| [values[0], values[60]] == [0.0, 1.0]));
    assert_says(
        &refusal(scene("flock.a.count = 1\nflock.a.seek = { keys = [[0, 0]], ease = [2, 0, 0, 1] }").check()),
        &["flock.a.seek", "0 to 1"],
    );
}

#[test]
fn a_noise_wave_is_smooth_stays_in_its_range_and_does_not_repeat() {
    let noise = values("{ wave = 'noise', period = 0.2, range = [2, 5] }");
    assert!(noise.iter().all(|value| (2.0..=5.0).contains(value)));
    assert!(noise.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.6));
    assert!((0..48).any(|tick| (noise[tick] - noise[tick + 12]).abs() > 0.3));
}

#[test]
fn the_camera_turns_the_picture_clockwise_about_its_middle() {
    let keys = "world.size = [100, 100]\nflock.a.size = 6\nflock.a.color = 'white'\ncamera.angle = 90\n\
                mask.spot = { shape = { disc = [50, 20, 5] }, color = 'red' }\nlayer.spot.mask = 'spot'";
    let frame = frame_of(&placed(&[[80.0, 50.0, 0.0, 0.0]], keys), 0);
    assert_eq!(
        [[50, 80], [80, 50], [50, 20]].map(|[x, y]| pixel_at(&frame, x, y)),
        [[255; 4], [255, 0, 0, 255], [0, 0, 0, 255]]
    );
    assert_says(&refusal(scene("terrain.cells = [9, 9]\ncamera.angle = 5").check()), &["camera.angle", "upright"]);
}

#[test]
fn a_morph_over_more_than_half_of_a_torus_stays_on_the_screen() {
    let far = scene(
        "world = { size = [400, 200], edges = 'wrap' }\nmask.left.shape.disc = [50, 100, 30]\nmask.right.shape.disc = [330, 100, 30]\n\
         flock.a = { count = 300, spawn = { mask = 'left' }, form = { keys = [[0, 'left'], [0.1, 'right']] }, morph = 0.5 }",
    );
    let ticks = history(&far, 40);
    assert!(ticks.iter().flatten().all(|agent| (10.0..370.0).contains(&agent.position.x)));
    assert!(ticks[40].iter().all(|agent| agent.position.x > 299.0));
    assert_same(&gpus(), "a far morph", &far, |world| frame_after(world, [100, 50], 22));
}

#[test]
fn a_newborn_takes_the_time_of_a_morph_to_get_home() {
    let poured = scene(
        "world = { size = [400, 200], edges = 'open' }\nmask.m.shape.disc = [60, 100, 20]\n\
         flock.a = { capacity = 100, form = 'm', morph = 1, morph_arc = 0 }\n\
         [[event]]\nat = 1.5\nspawn = { flock = 'a', count = 100, disc = [300, 100, 5] }",
    );
    let ticks = history(&poured, 152);
    let [born, halfway, home] = [92, 120, 152].map(|tick| mean(ticks[tick].iter().map(|agent| agent.position.x)));
    assert!(born > 295.0 && (halfway - 180.0).abs() < 8.0 && (home - 60.0).abs() < 3.0, "{born}, {halfway}, {home}");
    assert_same(&gpus(), "newborns", &poured, |world| frame_after(world, [100, 50], 120));
}

#[test]
fn an_impulse_reaches_the_agents_that_are_waiting_to_be_let_go() {
    let burst = scene(
        "world = { size = [400, 200], edges = 'open' }\nmask.m.shape.disc = [200, 100, 50]\n\
         flock.a = { count = 500, form = { keys = [[0, 'm'], [1, '']] }, morph = 0.3, stagger = 0.4 }\n\
         [[event]]\nat = 1\nimpulse = { from = [200, 100], speed = [300, 600] }",
    );
    assert!(agents_after(&burst, 64).iter().all(|agent| agent.velocity.length() > 200.0));
}
