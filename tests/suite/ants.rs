//! Ants: the roulette, trails, food and nests.

use std::collections::HashMap;

use proptest::prelude::*;
use throng::{Command, Fit, Material, Scene, Shape, Take, View, World};

use crate::support::*;

/// A point to a cell, with no terrain.
fn meadow(side: u32, edges: &str, ants: &str) -> Scene {
    Scene::parse(&format!(
        "world = {{ size = [{side}, {side}], edges = '{edges}' }}\n[ants.a]\ncells = [{side}, {side}]\n{ants}"
    ))
    .unwrap()
}

/// On the ground, carried and delivered, each added up from what the world shows of itself.
fn food(world: &mut World) -> [u64; 3] {
    let found = [
        world.food("a").unwrap().cells().iter().map(|&amount| u64::from(amount)).sum(),
        world.ants("a").unwrap().iter().map(|ant| u64::from(ant.load)).sum(),
        world.nests("a").unwrap().iter().map(|nest| nest.delivered).sum(),
    ];
    let stats = world.stats().unwrap().colonies;
    assert_eq!([stats.food_on_ground, stats.food_carried, stats.food_delivered], found);
    found
}

#[test]
fn the_roulettes_frequencies_fit_its_weights() {
    for momentum in [false, true] {
        let rest = format!(
            "count = 3000\nnests = 40\npiles = 60\npile = 60\ndeposit = 3\nevaporation = 0.5\nmomentum = {momentum}"
        );
        let mut world = on_cpu(&meadow(128, "wrap", &rest));
        let (mut before, mut last_steps) = (world.ants("a").unwrap(), HashMap::new());
        // By each neighbour's rank in weight: how often it was picked, and should have been.
        let (mut picked, mut expected) = ([0.0; 8], [0.0; 8]);
        for _ in 0..150 {
            let (trails, now) = (world.pheromone("a").unwrap(), world.step(1).and_then(|()| world.ants("a")).unwrap());
            for (was, now) in before.iter().zip(&now) {
                let step = [0, 1].map(|axis| (now.cell[axis] as i32 - was.cell[axis] as i32 + 129) % 128 - 1);
                let last =
                    if was.load == 0 { last_steps.insert(was.id, step) } else { last_steps.remove(&was.id).and(None) };
                let Some([x, y]) = last else { continue };
                let weigh = |[dx, dy]: [i32; 2]| {
                    let trail = trails
                        .get((was.cell[0] as i32 + dx) as u32 % 128, (was.cell[1] as i32 + dy) as u32 % 128)
                        .unwrap();
                    let favour = if [dx, dy] == [x, y] {
                        16.0
                    } else if dx * x + dy * y > 0 {
                        8.0
                    } else {
                        1.0
                    };
                    ((1.0 + f64::from(trail)) * if momentum { favour } else { 1.0 }, [dx, dy])
                };
                let mut choices = [[-1, -1], [0, -1], [1, -1], [-1, 0], [1, 0], [-1, 1], [0, 1], [1, 1]].map(weigh);
                choices.sort_by(|a, b| a.0.total_cmp(&b.0));
                let total: f64 = choices.iter().map(|(weight, _)| weight).sum();
                assert!(choices.iter().any(|(_, choice)| *choice == step), "{was:?} went to {now:?}");
                for (rank, (weight, choice)) in choices.into_iter().enumerate() {
                    (picked[rank], expected[rank]) =
                        (picked[rank] + f64::from(choice == step), expected[rank] + weight / total);
                }
            }
            before = now;
        }
        let chi_square: f64 =
            picked.iter().zip(expected).map(|(picked, expected)| (picked - expected).powi(2) / expected).sum();
        // Seven degrees of freedom pass 24.3 once in a thousand.
        assert!(
            chi_square < 24.3 && expected[0] > 2000.0 && expected[7] > 2.0 * expected[0],
            "{picked:?} for {expected:?}"
        );
    }
}

#[test]
fn a_pile_that_is_too_small_goes_to_the_lowest_ids() {
    let scene = meadow(9, "wrap", "count = 4000\nnests = [[4, 4]]\nfood = [{ rect = [3, 3, 3, 3], amount = 101 }]");
    for device in gpus().iter().chain([&throng::Device::cpu()]) {
        let (mut world, mut seen) = (World::on(&scene, device.clone()).unwrap(), HashMap::new());
        for ant in world.step(1).and_then(|()| world.ants("a")).unwrap() {
            let earlier = seen.entry(ant.cell).and_modify(|count| *count += 1).or_insert(0u32);
            assert_eq!(ant.load, 101u32.saturating_sub(2 * *earlier).min(2), "{ant:?} on {device:?}");
        }
        assert_eq!(food(&mut world), [101, 808, 0]);
    }
}

#[test]
fn pheromone_is_laid_once_a_cell_a_tick_saturates_and_evaporates() {
    let mut world = on_cpu(&meadow(
        70,
        "bounce",
        "count = 2000\nnests = [[30, 30]]\nfood = [{ disc = [38, 36, 2], amount = 300 }]",
    ));
    let (mut trails, mut ants) = (world.pheromone("a").unwrap().cells().to_vec(), world.ants("a").unwrap());
    let (mut strongest, mut shared, mut most_chunks) = (0, 0, 0);
    for _ in 0..900 {
        let mut leaving = vec![0u32; 70 * 70];
        ants.iter().filter(|ant| ant.load > 0).for_each(|ant| leaving[(70 * ant.cell[1] + ant.cell[0]) as usize] += 1);
        for (trail, ants) in trails.iter_mut().zip(&leaving) {
            *trail = trail.saturating_sub(1).saturating_add(if *ants > 0 { 10 } else { 0 });
        }
        ants = world.step(1).and_then(|()| world.ants("a")).unwrap();
        assert!(world.pheromone("a").unwrap().cells() == trails, "on tick {}", world.tick());
        let chunks: std::collections::HashSet<_> =
            (0..70 * 70).filter(|&cell| trails[cell] > 0).map(|cell| [cell % 70 / 32, cell / 70 / 32]).collect();
        assert_eq!(world.stats().unwrap().colonies.active_chunks as usize, chunks.len());
        (strongest, most_chunks) = (strongest.max(*trails.iter().max().unwrap()), most_chunks.max(chunks.len()));
        shared += leaving.iter().filter(|&&ants| ants > 1).count();
    }
    assert!(strongest == 255 && shared > 100 && most_chunks > 1, "{strongest}, {shared}, {most_chunks}");
    world.feed("a", Shape::Rect([0.0, 0.0, 70.0, 70.0]), 0).and_then(|()| world.step(300)).unwrap();
    assert_eq!(world.stats().unwrap().colonies.active_chunks, 0);
}

/// For each load that is brought home: the cell that it was found in, and the ticks that it took.
fn returns(world: &mut World, ticks: u64) -> Vec<([u32; 2], u64)> {
    let (mut laden, mut trips) = (HashMap::new(), Vec::new());
    for tick in 0..ticks {
        for ant in world.step(1).and_then(|()| world.ants("a")).unwrap() {
            if ant.load > 0 {
                laden.entry(ant.id).or_insert((ant.cell, tick));
            } else {
                trips.extend(laden.remove(&ant.id).map(|(cell, found)| (cell, tick - found)));
            }
        }
    }
    assert!(trips.len() > 100, "{}", trips.len());
    trips
}

#[test]
fn ants_go_home_straight_in_the_open_and_by_the_shortest_way_among_walls() {
    for ([x, y], ticks) in
        returns(&mut on_cpu(&meadow(60, "wrap", "count = 300\nnests = [[5, 30]]\npiles = 9\npile = 30")), 300)
    {
        assert_eq!(ticks, u64::from(x.abs_diff(5).min(60 - x.abs_diff(5)).max(y.abs_diff(30)).max(1)));
    }
    let rest = "terrain.shapes = [{ rect = [10, 4, 1, 16] }]\nants.a = { count = 300, nests = [[5, 15]], food = [{ disc = [15.5, 15.5, 0], amount = 9000 }] }";
    // Twelve steps up to the cell beside the wall's end, two past it, and twelve down.
    assert!(returns(&mut on_cpu(&on_cells([20, 20], rest)), 600).iter().all(|&trip| trip == ([15, 15], 26)));
}

#[test]
fn an_abandoned_nests_ants_walk_home_and_its_slot_is_used_again() {
    let mut world =
        on_cpu(&meadow(64, "bounce", "count = 200\nnests = [[10, 10], [50, 50]]\ncapacity = 3\npiles = 20"));
    world.step(50).unwrap();
    let total: u64 = food(&mut world).iter().sum();
    assert_eq!([world.found_nest("a", [30, 10]).unwrap(), world.found_nest("a", [30, 50]).unwrap()], [Some(2), None]);
    assert_eq!(world.abandon_nest("a", [60, 40]).unwrap(), Some(1));
    assert_eq!(world.found_nest("a", [30, 50]).unwrap(), None, "its ants are still out");
    let far = |world: &mut World| {
        world
            .ants("a")
            .unwrap()
            .iter()
            .filter(|ant| ant.nest == 1)
            .map(|ant| ant.cell[0].abs_diff(50).max(ant.cell[1].abs_diff(50)))
            .max()
    };
    for left in (1..=far(&mut world).unwrap()).rev() {
        assert_eq!(far(&mut world), Some(left));
        world.step(1).unwrap();
    }
    assert_eq!((far(&mut world), world.stats().unwrap().agents), (None, 200));
    assert_eq!(world.found_nest("a", [30, 50]).unwrap(), Some(1));
    assert!(
        world
            .ants("a")
            .unwrap()
            .iter()
            .filter(|ant| ant.cell == [30, 50] && ant.nest == 1)
            .map(|ant| ant.id)
            .eq(100..200)
    );
    assert_eq!(food(&mut world).iter().sum::<u64>(), total);
}

/// The share of successful outbound trips that went the short way, and the food delivered, from tick 2,000 to 4,000.
fn double_bridge(seed: u64, deposit: u32) -> (f64, u64) {
    // The middles of the corridors: 20 cells from nest to food, or 10 down, 20 along and 10 up.
    let walls = "terrain.shapes = [{ rect = [3, 3, 17, 7] }]";
    let ants = format!(
        "count = 500, nests = [[1, 1]], deposit = {deposit}, food = [{{ rect = [21, 1, 1, 1], amount = 65535 }}]"
    );
    let mut world = on_cpu(&on_cells([23, 13], &format!("seed = {seed}\n{walls}\nants.a = {{ {ants} }}")));
    let (mut came_short, mut laden, mut trips, mut early) = ([true; 500], [false; 500], Vec::new(), 0);
    for tick in 1..=4000 {
        for ant in world.step(1).and_then(|()| world.ants("a")).unwrap() {
            let id = ant.id as usize;
            if !std::mem::replace(&mut laden[id], ant.load > 0) && ant.load > 0 && tick > 2000 {
                trips.push(f64::from(came_short[id]));
            }
            // The way that it last crossed the middle by.
            came_short[id] = if ant.cell[0] == 11 { ant.cell[1] < 3 } else { came_short[id] };
        }
        if tick == 2000 {
            early = food(&mut world)[2];
            world.feed("a", Shape::Rect([21.0, 1.0, 1.0, 1.0]), 65535).unwrap();
        }
    }
    (mean(trips), food(&mut world)[2] - early)
}

#[test]
fn trails_recruit_to_the_short_way_of_a_double_bridge() {
    for seed in 0..3 {
        let [(short, harvest), (by_chance, by_luck)] = [10, 0].map(|deposit| double_bridge(seed, deposit));
        println!("seed {seed}: {short:.3} and {harvest}, against {by_chance:.3} and {by_luck}");
        assert!(
            short >= 0.95 && by_chance <= 0.75 && harvest >= 3 * by_luck,
            "{short} and {harvest}, against {by_chance} and {by_luck}"
        );
    }
}

#[test]
fn an_ant_is_drawn_gliding_between_its_cells() {
    let rest = "count = 1\nnests = [[8, 8]]\npiles = 0\nsearchers = 1\nsize = 0.3\npalette = ['white']\n[look]\nbloom = 0\nbackground = 'black'";
    let mut world = on_cpu(&meadow(16, "wrap", rest));
    world.abandon_nest("a", [0, 0]).and_then(|_| world.step(1)).and_then(|()| world.found_nest("a", [3, 3])).unwrap();
    let mut view = View::new(&mut world, [320, 320], Fit::Contain).unwrap();
    let mut place = |world: &mut World, tick: u64, fraction: f64| {
        let frame = view.frame_at(world, tick, fraction).unwrap();
        let lit = (0..320 * 320).filter(|&pixel| frame.rgba()[4 * pixel] > 128 && (pixel % 320).max(pixel / 320) > 110);
        [mean(lit.clone().map(|pixel| (pixel % 320) as f64)), mean(lit.map(|pixel| (pixel / 320) as f64))]
    };
    while world.ants("a").unwrap()[0].cell.iter().any(|at| !(8..14).contains(at)) {
        world.step(1).unwrap();
    }
    let tick = world.tick();
    let [start, part, end] =
        [(tick, 0.0), (tick, 0.25), (tick + 1, 0.0)].map(|(tick, fraction)| place(&mut world, tick, fraction));
    assert!((0..2).any(|axis| ((end[axis] - start[axis]).abs() - 20.0).abs() < 0.5), "{start:?} to {end:?}");
    assert!((0..2).all(|axis| (part[axis] - 0.75 * start[axis] - 0.25 * end[axis]).abs() < 0.5), "{part:?}");
}

#[test]
fn commands_on_ants_are_recorded_and_replay() {
    let scene = meadow(40, "wrap", "count = 90\npiles = 0");
    let mut world = on_cpu(&scene);
    world.feed("a", Shape::Disc([9.0, 9.0, 3.0]), 7).and_then(|()| world.step(5)).unwrap();
    world.found_nest("a", [5, 5]).and_then(|_| world.abandon_nest("a", [20, 20])).and_then(|_| world.step(40)).unwrap();
    let text = Take::from_iter(world.take_commands()).to_text();
    assert_says(
        &text,
        &["feed = { amount = 7, ants = \"a\", disc = [9, 9, 3] }", "found = { ants = \"a\", at = [5, 5] }"],
    );
    let mut again = on_cpu(&scene);
    again.play(Take::parse(&text).unwrap()).and_then(|()| again.step(45)).unwrap();
    assert_eq!(again.digest().unwrap(), world.digest().unwrap());
    assert_says(&refusal(world.feed("a", Shape::Disc([9.0, 9.0, 3.0]), 70_000)), &["70000", "65535"]);
    assert_says(&refusal(world.found_nest("b", [1, 1])), &["there is no ants `b`"]);
    assert_says(&refusal(world.found_nest("a", [f64::NAN, 1.0])), &["NaN"]);
}

#[test]
fn mistakes_in_ants_are_named() {
    let cases: [(&str, &[&str]); 6] = [
        ("[ants.a]", &["`ants.a` has no `count`"]),
        ("ants.a = { count = 9, nests = 5, capacity = 4 }", &["ants.a.capacity", "5 nests"]),
        ("ants.a = { count = 16e6, nests = 1, capacity = 2 }", &["ants.a.capacity", "32000000", "16000000"]),
        ("terrain.cells = [9, 9]\nants.a = { count = 9, cells = [8, 8] }", &["ants.a.cells", "the terrain has"]),
        ("ants.a = { count = 9, food = [{ disc = [1, 1, 1] }] }", &["ants.a.food", "needs an `amount`"]),
        ("ants.a = { count = 9, food = [{ mask = 'm', amount = 1 }] }", &["there is no mask `m`"]),
    ];
    for (text, parts) in cases {
        assert_says(&refusal(Scene::parse(text).and_then(|scene| scene.check())), parts);
    }
}

prop_compose! {
    /// Many ants on few cells with little food, among walls or not, while nests come and go.
    fn scramble()(
        (width, height, wraps, walled) in (1..45u32, prop_oneof![1..4u32, 1..45u32], any::<bool>(), any::<bool>()),
        (count, nests, carry, pile, piles) in (0..3000u32, 1..9u32, prop_oneof![1..4u32, 1..=255u32], 0..400u32, magnitude(0.0, 3.01)),
        (deposit, saturation, evaporation, momentum) in (0..=255u32, 0..=255u32, magnitude(-2.0, 2.4), any::<bool>()),
        (horizon, seed, zoom, radius) in (0..6u32, any::<u32>(), magnitude(-1.0, 2.0), 0.0..2.0f64),
    ) -> Scene {
        let grid = format!("{}cells = [{width}, {height}]", if walled { "[terrain]\nshapes = [{ disc = [40, 30, 12] }]\n" } else { "" });
        let scene = Scene::parse(&format!(
            "seed = {seed}\nworld = {{ size = [90, 60], edges = '{}' }}\ncamera.zoom = {zoom}\nlook.trail = 0.1
            [ants.a]\ncount = {count}\nnests = {nests}\ncapacity = {}\ncarry = {carry}\npile = {pile}\npiles = {piles}\npile_radius = {radius}
            deposit = {deposit}\nsaturation = {saturation}\nevaporation = {evaporation}\nmomentum = {momentum}\nahead = 1000\nhorizon = {horizon}\n{grid}",
            if wraps { "wrap" } else { "bounce" }, nests + 1,
        ))
        .unwrap();
        let scene = scene.event(0.05, Command::AbandonNest("a".into(), [0.0, 0.0])).event(0.1, Command::FoundNest("a".into(), [70.0, 9.0]));
        let scene = scene.event(0.4, Command::FoundNest("a".into(), [20.0, 50.0]));
        if walled { scene.event(0.2, Command::Paint(Material::Sand, Shape::Disc([70.0, 20.0, 9.0]))) } else { scene }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn food_is_conserved_on_every_tick_of_a_scramble(scene in scramble()) {
        let mut world = on_cpu(&scene);
        let total: u64 = food(&mut world).iter().sum();
        for _ in 0..60 {
            world.step(1).unwrap();
            prop_assert_eq!(food(&mut world).iter().sum::<u64>(), total);
        }
        assert_resumes(&[], &scene, [11, 15]);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn scrambles_are_identical_everywhere_and_resume_anywhere(scene in scramble()) {
        let (scene, gpus) = (scene.event(0.3, Command::Feed("a".into(), Shape::Line([0.0, 0.0, 90.0, 60.0, 9.0]), 3)), gpus());
        assert_same(&gpus, "scramble", &scene, |world| frame_after(world, [90, 60], 40));
        assert_resumes(&gpus[..1], &scene, [10, 15]);
    }
}

#[test]
fn the_scenes_of_ants_are_identical_everywhere() {
    let mut forage = Scene::built_in("forage").unwrap().preroll(0.0);
    for (path, value) in [("count", 40_000.into()), ("nests", 40.into()), ("cells", throng::Value::from([768, 432]))] {
        forage.set(&format!("ants.colony.{path}"), value).unwrap();
    }
    let gpus = gpus();
    for (name, scene, early) in
        [("forage", forage, 0), ("bridge", Scene::built_in("bridge").unwrap().preroll(0.0), 3000)]
    {
        let mut world = on_cpu(&scene);
        let (start, before) = (world.step(early).and_then(|()| world.checkpoint()).unwrap(), world.stats().unwrap());
        assert_same(&gpus, name, &scene, |world| {
            world.restore(&start).and_then(|()| world.step(195)).unwrap();
            assert!(world.stats().unwrap().colonies.food_delivered > before.colonies.food_delivered + 100, "{name}");
            frame_after(world, [320, 180], 5)
        });
    }
}
