//! Mites: their slots, their gossip and their routes.

use std::collections::HashSet;

use proptest::prelude::*;
use throng::{Device, Fit, Material, MiteMode, MiteState, Scene, Shape, View, World};

use crate::support::*;

fn after(world: &mut World, ticks: u64) -> Vec<MiteState> {
    world.step(ticks).and_then(|()| world.mites("a")).unwrap()
}

/// A mite that stands in each cell of row 1, from column 2 on.
fn row_of(count: u32) -> String {
    let nests: Vec<_> = (0..count).map(|id| [id + 2, 1]).collect();
    format!("[mites.a]\ncount = {count}\nspeed = 0\nnests = {nests:?}\n")
}

/// No slot has two holders, nobody is in a wall or leaps, and everyone keeps a slot of their own quarter.
fn assert_orderly(world: &mut World, before: &[MiteState]) -> Vec<MiteState> {
    let (now, terrain, mut held) = (after(world, 1), world.terrain().unwrap(), HashSet::new());
    let apart = |a: [u32; 2], b: [u32; 2]| -> u32 {
        (0..2).map(|axis| a[axis].abs_diff(b[axis]).min(terrain.size()[axis] - a[axis].abs_diff(b[axis]))).sum()
    };
    for (mite, was) in now.iter().zip(before).filter(|(mite, _)| mite.mode != MiteMode::Dead) {
        assert_eq!(mite.slot, mite.id >> 2 & 3);
        for cell in [mite.cell].into_iter().chain(mite.next) {
            assert!(held.insert((cell, mite.slot)), "{mite:?} shares a slot on tick {}", world.tick());
            assert_eq!(terrain.get(cell[0], cell[1]), Some(Material::Empty), "{mite:?}");
        }
        assert!(mite.next.is_none_or(|next| apart(mite.cell, next) == 1), "{mite:?}");
        assert!(
            was.mode == MiteMode::Dead || mite.cell == was.cell || Some(mite.cell) == was.next,
            "{was:?}, {mite:?}"
        );
    }
    now
}

fn melee() -> Scene {
    Scene::parse(
        "world.size = [40, 30]\nterrain = { cells = [40, 30], rooms = [20, 15] }\nlook.trail = 0.05
        mites.a = { count = 1500, fields = 5, sense = 2, hunt = 0.9, revive = 0.5, overlay = 'routes' }
        tank.a = { patrol = [[10, 7], [30, 22]], cooldown = 0.2 }
        tank.b = { patrol = [[30, 22], [10, 7]], range = 0 }",
    )
    .unwrap()
}

#[test]
fn the_slot_rule_holds_on_every_tick_under_convergence_revival_and_a_full_table() {
    let mut world = on_cpu(&melee());
    let (mut mites, mut revivals, mut starved, mut fullest) = (after(&mut world, 0), 0, 0, 0);
    for _ in 0..4000 {
        let now = assert_orderly(&mut world, &mites);
        revivals +=
            now.iter().zip(&mites).filter(|(now, was)| was.mode == MiteMode::Dead && now.mode != was.mode).count();
        let hunted: HashSet<_> =
            now.iter().filter(|mite| mite.mode == MiteMode::Hunting).map(|mite| mite.record).collect();
        starved += usize::from(hunted.len() > 1);
        let tank = world.tank("b").unwrap().position;
        fullest = fullest.max(now.iter().filter(|mite| mite.position.distance(tank) < 5.0).count());
        mites = now;
    }
    // Two nests and two goals leave one field for all the sightings.
    assert_eq!(world.stats().unwrap().colonies.peak_fields, 5);
    assert!(revivals > 300 && starved > 1000 && fullest > 120, "{revivals}, {starved}, {fullest}");
}

#[test]
fn a_mite_turns_for_8_ticks_and_then_drives_12_256ths_of_a_cell_a_tick() {
    let mut world = on_cpu(&on_cells([99, 99], "mites.a.count = 1"));
    let path: Vec<_> = (0..2000).map(|_| after(&mut world, 1)[0]).collect();
    let mut turns = 0;
    for [was, now] in path.array_windows() {
        let (moved, turned) = ((now.position - was.position).abs() * 256.0, (now.heading - was.heading).abs() % 337.5);
        turns += usize::from(turned != 0.0);
        // The last of a step is what is left of the cell.
        let stride = if now.cell == was.cell { 12.0 } else { 4.0 };
        assert_eq!(
            (moved.min_element(), moved.max_element(), turned),
            if turned == 0.0 { (0.0, stride, 0.0) } else { (0.0, 0.0, 11.25) }
        );
    }
    assert!((200..1000).contains(&turns), "{turns}");
}

#[test]
fn a_contested_slot_goes_to_the_lowest_id_and_the_loser_tries_another() {
    // Both want the tank's cell, and only the second has another way open.
    let scene = |rounds: u32| {
        let walls = "terrain.shapes = [{ rect = [0, 0, 3, 1] }, { rect = [0, 2, 4, 1] }]";
        let rest = format!("mites.a = {{ count = 2, nests = [[0, 1], [2, 1]], rounds = {rounds} }}");
        on_cells([4, 3], &format!("{walls}\n{rest}\ntank.t = {{ position = [1, 1], range = 0 }}"))
    };
    let next = |rounds| after(&mut on_cpu(&scene(rounds)), 1).iter().map(|mite| mite.next).collect::<Vec<_>>();
    assert_eq!(next(1), [Some([1, 1]), None]);
    assert_eq!(next(2), [Some([1, 1]), Some([3, 1])]);
}

#[test]
fn neighbours_vote_a_wanderer_toward_them_away_from_them_or_along() {
    for seed in 0..20 {
        let first_step = |votes: &str| {
            let rest = format!("seed = {seed}\n[mites.a]\ncount = 2\nnests = [[4, 4], [5, 4]]\n{votes}");
            let mut world = on_cpu(&on_cells([9, 9], &rest));
            (after(&mut world, 0)[1].heading, after(&mut world, 1)[0].next.unwrap())
        };
        assert_eq!(first_step("along = 0\nclose = 1").1, [3, 4]);
        let (heading, next) = first_step("");
        // The slot toward the other is taken.
        assert!(
            heading == 0.0 || next == [[5, 4], [4, 5], [3, 4], [4, 3]][heading as usize / 90],
            "{heading}, {next:?}"
        );
    }
    let pair = "mites.a = { count = 5, nests = [[4, 4], [0, 0], [8, 0], [0, 8], [4, 5]], along = 0, close = 0 }";
    assert_eq!(after(&mut on_cpu(&on_cells([9, 9], pair)), 1)[0].next, Some([4, 5]));
}

#[test]
fn news_travels_one_hop_a_tick_with_the_time_of_the_sighting() {
    let mut world = on_cpu(&on_cells([40, 3], &(row_of(30) + "[tank.t]\nposition = [1, 1]\nrange = 0")));
    for tick in 1..=35 {
        for mite in after(&mut world, 1) {
            let seen = Some(tick - i64::from(mite.id)).filter(|&seen| seen > 0);
            assert_eq!((mite.record, mite.record_tick), (seen.map(|_| [1, 1]), seen), "{mite:?}");
            assert_eq!(mite.mode, if seen.is_some() { MiteMode::Hunting } else { MiteMode::Wandering });
        }
    }
}

#[test]
fn newer_news_always_wins_and_equals_go_to_the_lowest_id() {
    let tanks = "[tank.east]\nposition = [13, 1]\nrange = 0\n[tank.west]\nposition = [1, 1]\nrange = 0";
    let mut world = on_cpu(&on_cells([40, 3], &(row_of(11) + tanks)));
    let columns = |mites: Vec<MiteState>| mites.iter().map(|mite| mite.record.unwrap()[0]).collect::<Vec<_>>();
    assert_eq!(columns(after(&mut world, 20)), [1, 1, 1, 1, 1, 1, 13, 13, 13, 13, 13]);
    world.set("tank.west.goal", [0, 1]).unwrap();
    assert_eq!(columns(after(&mut world, 100)), [13; 11]);

    // The same in a brawl, against the rule worked out from the last tick's records.
    let mut world = on_cpu(&melee());
    let (mut before, mut adopted) = (after(&mut world, 300), 0);
    for _ in 0..40 {
        let (now, tick) = (after(&mut world, 1), world.tick() as i64);
        for (was, now) in before.iter().zip(&now).filter(|(was, now)| ![was.mode, now.mode].contains(&MiteMode::Dead)) {
            let near = |other: &&MiteState| {
                (0..2).all(|axis| (was.cell[axis].abs_diff(other.cell[axis]) + 1) % [40, 30][axis] <= 2)
            };
            let newest = before.iter().filter(near).rev().max_by_key(|other| other.record_tick).unwrap();
            let source = if newest.record_tick > was.record_tick { newest } else { was };
            adopted += usize::from(source.id != was.id);
            assert!(
                now.record_tick == Some(tick) || (now.record, now.record_tick) == (source.record, source.record_tick)
            );
        }
        before = now;
    }
    assert!(adopted > 5000, "{adopted}");
}

#[test]
fn a_mite_that_finds_the_tank_gone_erases_its_record_and_that_spreads() {
    let tank = "[tank.t]\nposition = [2, 1]\nrange = 0\nsize = 0\ngoal = [0, 0]";
    let mut world = on_cpu(&on_cells([40, 3], &(row_of(20) + "sense = 0\n" + tank)));
    assert!(after(&mut world, 25).iter().all(|mite| mite.record == Some([2, 1])));
    while after(&mut world, 1)[0].record.is_some() {
        assert!(world.tick() < 100);
    }
    let gone = world.tick() as i64;
    for hops in 1..20 {
        let (knowing, rest): (Vec<_>, Vec<_>) = after(&mut world, 1).into_iter().partition(|mite| mite.id <= hops);
        assert!(
            knowing
                .iter()
                .all(|mite| (mite.record, mite.record_tick, mite.mode) == (None, Some(gone), MiteMode::Wandering))
        );
        assert!(rest.iter().all(|mite| mite.mode == MiteMode::Hunting));
    }
}

#[test]
fn hunt_is_the_share_that_hunts_and_the_rest_carry_the_news_home() {
    for hunt in [0.0, 0.8, 1.0] {
        let rest = format!(
            "mites.a = {{ count = 5000, nests = [[9, 9]], speed = 0, hunt = {hunt} }}\ntank.t = {{ position = [0, 0], range = 0 }}"
        );
        let mites = after(&mut on_cpu(&on_cells([40, 40], &rest)), 60);
        let told: Vec<_> = mites.iter().filter(|mite| mite.cell[0].max(mite.cell[1]) > 1).collect();
        assert!(told.iter().all(|mite| matches!(mite.mode, MiteMode::Hunting | MiteMode::Carrying)));
        let share = mean(told.iter().map(|mite| f64::from(mite.mode == MiteMode::Hunting)));
        assert!((share - hunt).abs() <= 4.0 * (hunt * (1.0 - hunt) / 5000.0).sqrt(), "{share} for {hunt}");
    }
}

#[test]
fn a_courier_erases_its_record_at_its_nest() {
    let rest = "mites.a = { count = 64, nests = [[6, 4]], hunt = 0 }\ntank.t = { position = [3, 4], range = 0, size = 0, goal = [59, 4], speed = 30 }";
    let mut world = on_cpu(&on_cells([60, 9], rest));
    let (mut before, mut erased) = (after(&mut world, 0), 0);
    for _ in 0..600 {
        let (now, tick) = (after(&mut world, 1), world.tick() as i64);
        for (was, now) in before.iter().zip(&now).filter(|(_, now)| (now.record, now.record_tick) == (None, Some(tick)))
        {
            let home = was.mode == MiteMode::Carrying && was.cell == [6, 4];
            assert!(home || was.record == Some(was.cell), "{was:?}, {now:?}");
            erased += usize::from(home);
        }
        before = now;
    }
    assert!(erased > 0);
}

#[test]
fn a_wall_painted_across_a_route_reroutes_the_hunters() {
    // The hunter hears of the tank along the bottom row, and must go round by the gap at the top.
    let rest = "mites.a = { count = 1, nests = [[3, 10]], sense = 8 }\ntank.t = { position = [11, 10], range = 0 }";
    let way = |fields: u32, wall: bool| {
        let mut scene = on_cells([16, 12], rest);
        scene.set("mites.a.fields", fields).unwrap();
        let mut world = on_cpu(&scene);
        world.step(40).unwrap();
        if wall {
            world.paint(Material::Wall, Shape::Rect([7.0, 3.0, 1.0, 9.0])).unwrap();
        }
        let mut cells: Vec<_> = (0..900).map(|_| after(&mut world, 1)[0].cell).collect();
        cells.dedup();
        (cells[0], cells.iter().position(|&cell| cell == [11, 10]))
    };
    assert_eq!(way(128, false), ([4, 10], Some(7)));
    assert_eq!(way(128, true), ([4, 10], Some(7 + 2 * 8)));
    assert_eq!([way(0, false).1, way(0, true).1], [Some(7), None], "with no table, it goes as the crow flies");
}

#[test]
fn a_sightings_field_lasts_just_while_it_is_wanted() {
    let rest = "mites.a = { count = 3, nests = [[3, 3], [20, 3], [20, 9]] }\ntank.t = { position = [4, 4], range = 0, size = 0 }";
    let mut world = on_cpu(&on_cells([24, 12], rest));
    let live = |world: &mut World| world.stats().unwrap().colonies.live_fields;
    assert_eq!([live(&mut world), world.step(1).map(|()| live(&mut world)).unwrap()], [3, 4]);
    world.set("tank.t.drive", "down").unwrap();
    let mut fewest = 9;
    for _ in 0..1500 {
        let wanted: HashSet<_> =
            after(&mut world, 1).iter().filter_map(|mite| mite.record).chain([[3, 3], [20, 3], [20, 9]]).collect();
        assert_eq!(live(&mut world) as usize, wanted.len());
        fewest = fewest.min(wanted.len());
    }
    assert_eq!(fewest, 3);
}

#[test]
fn the_scene_mites_has_its_rooms_and_is_identical_everywhere_after_2000_ticks() {
    let scene = Scene::built_in("mites").unwrap().preroll(0.0);
    let mut world = on_cpu(&scene);
    let rooms: HashSet<_> =
        world.mites("swarm").unwrap().iter().map(|mite| [mite.cell[0] / 20, mite.cell[1] / 15]).collect();
    assert!(rooms.len() == 63 && !rooms.contains(&[3, 3]));
    let walls = world.terrain().unwrap().cells().iter().filter(|&&cell| cell == Material::Wall).count();
    assert_eq!(walls, 64 * (20 + 15 - 1 - 2 * 3));
    assert_same(&gpus(), "mites", &scene, |world| {
        world.step(1990).unwrap();
        let frame = frame_after(world, [320, 240], 10);
        assert!(world.stats().unwrap().colonies.kills > 500);
        assert!(
            world.tank("green").unwrap().position.distance(world.get("camera.position").map(point).unwrap()) < 25.0
        );
        frame
    });
}

fn point(value: throng::Value) -> throng::glam::DVec2 {
    let throng::Value::List(pair) = value else { panic!("{value} is no point") };
    [0, 1].map(|axis| pair[axis].as_f64().unwrap()).into()
}

#[test]
fn a_brawl_in_falling_sand_is_identical_everywhere_and_resumes_anywhere() {
    let mut scene = melee().event(0.6, throng::Command::Paint(Material::Sand, Shape::Disc([30.0, 3.0, 3.0])));
    scene.set("mites.a.horizon", 9).unwrap();
    let gpus = gpus();
    assert_same(&gpus, "melee", &scene, |world| {
        let mut view = View::new(world, [200, 150], Fit::Contain).unwrap();
        view.look_at([2, 8], 5.0).unwrap();
        view.frame_at(world, 120, 0.4).unwrap()
    });
    assert_resumes(&gpus[..1], &scene, [45, 40]);
}

#[test]
fn a_large_swarm_is_the_same_sorted_on_any_threads_and_unsorted_on_a_gpu() {
    let rest = "terrain.rooms = [20, 15]\nmites.a = { count = 40_000, fields = 4, speed = 20, overlay = 'belief' }\ntank.t.patrol = [[9, 9], [50, 50]]";
    let (scene, run) = (on_cells([160, 120], rest), |world: &mut World| frame_after(world, [100, 75], 260));
    assert_same(&gpus()[..1], "large", &scene, run);
    let [one, seven] = [1, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&mut on_cpu(&scene)))
    });
    assert!(one == seven);
}

#[test]
fn overlays_light_the_cells_that_they_describe() {
    let lit = |overlay: &str| {
        let rest = row_of(6)
            + &format!(
                "brightness = 0\noverlay = '{overlay}'\n[tank.t]\nposition = [1, 1]\nrange = 0\n[look]\nbloom = 0\nbackground = 'black'"
            );
        let frame = frame_after(&mut on_cpu(&on_cells([12, 3], &rest)), [120, 30], 4);
        (2..12).map(|column| frame.rgba()[4 * (120 * 15 + 10 * column + 5)]).collect::<Vec<_>>()
    };
    assert_eq!(lit("none"), [0; 10]);
    assert_eq!(lit("occupancy").iter().map(|&red| red > 0).collect::<Vec<_>>(), [&[true; 6][..], &[false; 4]].concat());
    let (belief, routes) = (lit("belief"), lit("routes"));
    assert!(belief[3] > 0 && belief[4..] == [0; 6], "{belief:?}");
    assert!(routes[..5].is_sorted_by(|a, b| a > b) && routes[9] > 0, "{routes:?}");
}

#[test]
fn a_close_view_finds_by_cell_all_the_mites_that_a_wide_one_draws() {
    let mut world = on_cpu(&melee());
    world.set("look.bloom", 0).and_then(|()| world.set("look.dither", false)).and_then(|()| world.step(200)).unwrap();
    world.set("mites.a.overlay", "none").unwrap();
    let whole = View::new(&mut world, [1280, 960], Fit::Contain).unwrap().frame(&mut world).unwrap();
    for [x, y] in [[0, 0], [8, 5], [36, 27]] {
        let mut view = View::new(&mut world, [128, 96], Fit::Contain).unwrap();
        view.look_at([f64::from(x) + 2.0, f64::from(y) + 1.5], 10.0).unwrap();
        let rows = whole.rgba().chunks(4 * 1280).skip(32 * y as usize).take(96);
        let crop: Vec<_> = rows.flat_map(|row| row[128 * x as usize..][..512].to_vec()).collect();
        assert!(view.frame(&mut world).unwrap().rgba() == crop, "at {x}, {y}");
    }
}

#[test]
fn the_command_dumps_mites_and_counts_them() {
    let folder = tempfile::tempdir().unwrap();
    let scene = on_cells([12, 3], &(row_of(5) + "[tank.t]\nposition = [1, 1]\nrange = 0"));
    std::fs::write(folder.path().join("row.toml"), scene.to_toml()).unwrap();
    let (out, _) = throng(folder.path(), "run row.toml --ticks 2 --json --dump out --device cpu", 0);
    let stats = &serde_json::from_str::<serde_json::Value>(&out).unwrap()["stats"];
    assert_eq!(
        ["alive", "dead", "hunting", "kills", "live_fields", "peak_fields"].map(|key| stats[key].as_u64().unwrap()),
        [5, 0, 2, 0, 6, 6]
    );
    assert_eq!(
        std::fs::read_to_string(folder.path().join("out/mites.a.csv")).unwrap(),
        "id,cell_x,cell_y,slot,alive,mode,record_x,record_y,record_tick\n0,2,1,0,1,1,1,1,2\n1,3,1,0,1,1,1,1,1\n\
         2,4,1,0,1,0,-1,-1,-1\n3,5,1,0,1,0,-1,-1,-1\n4,6,1,1,1,0,-1,-1,-1\n"
    );
}

#[test]
fn mistakes_in_a_swarm_are_named() {
    let cases: [(&str, &[&str]); 8] = [
        ("[mites.a]\nhunt = 1", &["`mites.a` has no `count`"]),
        ("mites.a = { count = 5, nests = [] }", &["mites.a.nests", "from 1 to"]),
        ("mites.a = { count = 5, nests = [[5000, 1]] }", &["mites.a.nests", "outside the world"]),
        ("[tank.t]", &["`tank.t` has no swarm", "[mites.NAME]"]),
        ("mites.swarm.count = 5\ntank.t.mites = 'swam'", &["did you mean `swarm`"]),
        ("mites.a.count = 5\ntank.one = {}\ncamera.follow = 'onee'", &["there is no tank `onee`"]),
        ("terrain.rooms = [1, 9]", &["terrain.rooms", "at least 2"]),
        ("terrain.cells = [1, 1]\nmites.a.count = 1\ntank = { a = {}, b = {} }", &["no free cell"]),
    ];
    for (text, parts) in cases {
        assert_says(&refusal(Scene::parse(text).and_then(|scene| World::on(&scene, Device::cpu()))), parts);
    }
    let huge = Scene::parse("terrain.cells = [4000, 4000]\nmites.a.count = 16e6").unwrap();
    assert_says(&refusal(Device::cpu().with_memory(1 << 30).admit(&huge)), &["`mites.a` does not fit", "MB"]);
}

prop_compose! {
    /// From a single cell up, with every number at either end of its range.
    fn extreme_swarm()(
        (width, height, wraps, tick_rate) in (1..30u32, prop_oneof![1..4u32, 1..30u32], any::<bool>(), prop::sample::select(vec![1, 60, 10_000])),
        (count, nests, fields, horizon, sense, rounds) in (0..900u32, 1..40u32, 0..9u32, 0..9u32, 0..=8u32, 1..=4u32),
        [speed, tank_speed, bolt_speed, turn] in prop::array::uniform4(magnitude(0.0, 4.0)),
        (range, size, reach, hunt, zoom) in (0.0..48.0f64, 0.0..2.0f64, 0.0..0.5f64, 0.0..1.0f64, magnitude(-2.0, 3.0)),
        overlay in prop::sample::select(vec!["none", "occupancy", "belief", "routes"]),
    ) -> Scene {
        let tank = format!("speed = {tank_speed}, bolt_speed = {bolt_speed}, range = {range}, size = {size}, bolt_reach = {reach}, bolt_range = 100, cooldown = 0, turret_rate = 1e7");
        Scene::parse(&format!(
            "world = {{ size = [90, 60], tick_rate = {tick_rate}, edges = '{}' }}\nterrain = {{ cells = [{}, {height}], shapes = [{{ disc = [0, 0, 9] }}] }}
            mites.a = {{ count = {count}, nests = {nests}, fields = {fields}, horizon = {horizon}, sense = {sense}, rounds = {rounds}, speed = {speed}, turn_rate = {}, hunt = {hunt}, revive = 0, size = {}, overlay = '{overlay}', brightness = 16 }}
            tank.a = {{ {tank}, patrol = [[0, 0], [90, 60], [40, 0]] }}\ntank.b = {{ {tank}, drive = 'left' }}
            camera = {{ follow = 'b', lag = 0, zoom = {zoom} }}\nlook.trail = 1",
            if wraps { "wrap" } else { "bounce" }, width + 3, turn * 100.0, size * size * 4.0,
        ))
        .unwrap()
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn extreme_swarms_overflow_nothing_and_restore(scene in extreme_swarm()) {
        assert_resumes(&[], &scene, [9, 6]);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn extreme_swarms_are_identical_everywhere(scene in extreme_swarm()) {
        assert_same(&gpus(), "extreme", &scene, |world| frame_after(world, [48, 32], 12));
    }
}
