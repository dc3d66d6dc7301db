//! Depots, their snatchers, and carriers.

use std::collections::BTreeMap;

use proptest::prelude::*;
use throng::{
    Carriers, Command, Depot, Device, Facing, ItemStats, Material, Role, Scene, Shape, Stop, Take, Wait, World,
};

use crate::support::*;

fn yard(rest: &str) -> World {
    on_cpu(&on_cells([40, 30], rest))
}

fn counts(world: &mut World, name: &str) -> Vec<Vec<u32>> {
    world.depots(name).unwrap().into_iter().map(|depot| depot.counts).collect()
}

fn items(world: &mut World) -> BTreeMap<String, ItemStats> {
    world.stats().unwrap().colonies.items
}

#[test]
fn a_forge_turns_its_inputs_into_outputs_by_its_recipe_over_time() {
    let mut world = yard(
        "depot.forge = { inputs = { ore = 3, coal = 1 }, outputs = { bar = 2 }, at = [9, 9], stock = 7, stack = 12, time = 0.5 }",
    );
    let mut after = |ticks| world.step(ticks).map(|()| counts(&mut world, "forge").concat()).unwrap();
    assert_eq!([after(29), after(1), after(30), after(300)], [[7, 7, 7], [6, 4, 9], [5, 1, 11], [5, 1, 11]]);
    let mut full =
        yard("depot.forge = { inputs = { ore = 1 }, outputs = { bar = 2 }, at = [9, 9], stock = 19, time = 0 }");
    assert_eq!(
        full.step(9).map(|()| counts(&mut full, "forge")).unwrap(),
        [[19, 19]],
        "there is no room for a whole batch"
    );
}

#[test]
fn a_chain_of_snatchers_feeds_a_sink_at_the_pace_of_its_slowest_part() {
    let mut world = yard(
        "depot.mine = { role = 'source', items = 'ore', at = [5, 5], time = 0.1 }
        depot.forge = { inputs = { ore = 2 }, outputs = { bar = 1 }, at = [8, 5], time = 0.2, givers = 1, swing = 0.25 }
        depot.market = { role = 'sink', items = 'bar', at = [11, 5], time = 0, takers = 0 }",
    );
    let sold = |world: &mut World| world.step(3000).map(|()| items(world)["bar"].used).unwrap();
    // One taker brings an ore in two swings of 15 ticks, and a bar needs two.
    assert_eq!([sold(&mut world), sold(&mut world)].array_windows().map(|[a, b]| b - a).sum::<u64>(), 50);
    assert_eq!(counts(&mut world, "mine"), [[20]]);
}

#[test]
fn a_2x2_with_a_reach_of_2_links_the_32_cells_round_it() {
    let ring = |reach: i32| {
        (9 - reach..11 + reach)
            .flat_map(move |y| (9 - reach..11 + reach).map(move |x| [f64::from(x) + 0.5, f64::from(y) + 0.5]))
    };
    let crates: Vec<_> = ring(3).filter(|at| !ring(0).any(|own| own == *at)).collect();
    let scene = on_cells([40, 30], "depot.hub = { items = 'ore', at = [10, 10], stack = 999, swing = 0 }")
        .depot("crate", Depot::new(Role::Store).items("ore").size([1, 1]).stock(1).takers(0).at(crates.clone()));
    let mut world = on_cpu(&scene);
    assert_eq!(world.depots("hub").unwrap()[0].links, 32);
    world.step(200).unwrap();
    // It takes from all but the twelve ahead of it, until it is turned.
    for (at, left) in crates.iter().zip(counts(&mut world, "crate")) {
        assert_eq!(left == [0], ring(2).any(|near| near == *at) && at[0] < 11.0, "{at:?}");
    }
    let turn = |world: &mut World| {
        world.apply(Command::Turn([10.0, 10.0])).and_then(|()| world.step(200)).map(|()| counts(world, "hub")[0][0])
    };
    assert_eq!([turn(&mut world).unwrap(), turn(&mut world).unwrap()], [28, 32]);
}

#[test]
fn placing_turning_and_removing_rebuild_the_links() {
    let mut world = yard(
        "depot.mine = { role = 'source', items = 'ore', at = [5, 5], time = 0 }\ndepot.bin = { items = 'ore', size = [3, 2], capacity = 2 }",
    );
    let mut change =
        |command| world.apply(command).and_then(|()| world.step(100)).and_then(|()| world.depots("bin")).unwrap();
    assert!(change(Command::Build("bin".into(), [6.0, 5.0], Facing::Right)).is_empty(), "there is no room");
    let built = change(Command::Build("bin".into(), [8.5, 5.0], Facing::Left));
    assert_eq!(
        (built[0].corner, built[0].links, &built[0].counts[..]),
        ([7, 4], 1, &[0][..]),
        "the mine is ahead of it"
    );
    let turned = change(Command::Turn([8.5, 5.0]));
    assert!(turned[0].facing == Facing::Up && turned[0].size == [2, 3] && turned[0].counts[0] > 0, "{turned:?}");
    let round = (0..3).map(|_| change(Command::Turn([8.5, 4.5]))).last().unwrap();
    assert_eq!((round[0].corner, round[0].size), (built[0].corner, built[0].size));
    assert_eq!(change(Command::Demolish([5.0, 5.0]))[0].links, 0);
    assert!(change(Command::Demolish([8.5, 5.0])).is_empty());
    let ore = items(&mut world)["ore"];
    assert_eq!((ore.stored, ore.moving, ore.scrapped), (0, 0, ore.made));

    let text = Take::from_iter(world.take_commands()).to_text();
    assert_says(
        &text,
        &["build = { at = [8.5, 5], depot = \"bin\", facing = \"left\" }", "demolish = [5, 5]", "turn = [8.5, 5]"],
    );
    assert_eq!(Take::parse(&text).unwrap().to_text(), text);
}

#[test]
fn nothing_enters_or_leaves_a_blocked_slot() {
    let mut world = yard(
        "depot.mine = { role = 'source', items = ['ore', 'coal'], at = [5, 5], time = 0, stock = 3, blocked = [1] }
        depot.bin = { items = ['ore', 'ore', 'coal'], at = [8, 5], swing = 0, blocked = [0] }",
    );
    world.step(200).unwrap();
    assert_eq!([counts(&mut world, "mine"), counts(&mut world, "bin")].concat(), [vec![20, 3], vec![0, 20, 0]]);
    [[5.0, 5.0], [8.0, 5.0]]
        .into_iter()
        .try_for_each(|at| world.apply(Command::Block(at, Vec::new())))
        .and_then(|()| world.step(200))
        .unwrap();
    assert_eq!(counts(&mut world, "bin"), [[20, 20, 20]]);
}

#[test]
fn no_claimant_starves_whatever_the_rhythm() {
    // Twelve bins and five carriers share one mine, whose period may divide the number of bidders.
    for period in [1, 5, 17, 34] {
        let bins: Vec<_> =
            (0..4).flat_map(|y| (0..3).map(move |x| [11.5 + f64::from(x), 8.5 + f64::from(y)])).collect();
        let stops = [Stop::load([10, 10], "ore"), Stop::unload([7, 10], "ore")];
        let scene = on_cells(
            [40, 30],
            "depot.dump = { role = 'sink', items = 'ore', at = [7, 10], takers = 0, capacity = 1, time = 0 }",
        )
        .depot("mine", Depot::new(Role::Source).items("ore").at([[10, 10]]).time(f64::from(period) / 60.0))
        .depot(
            "bin",
            Depot::new(Role::Sink)
                .items("ore")
                .size([1, 1])
                .at(bins)
                .capacity(12)
                .stack(999)
                .reach(4)
                .swing(0.0)
                .time(1e5),
        )
        .carriers("carts", Carriers::new(5, stops).load(1).speed(60.0).variety(0.0));
        let mut world = on_cpu(&scene);
        world.step(17 * 30 * period as u64).unwrap();
        let (got, carted) = (counts(&mut world, "bin").concat(), items(&mut world)["ore"].used);
        assert!(
            got.iter().all(|count| (29..=31).contains(count)) && (144..=150).contains(&carted),
            "{got:?} and {carted} at {period}"
        );
    }
}

/// What a lone carrier holds each time that it leaves the mine.
fn departures(wait: Wait, unloading: Wait) -> Vec<u32> {
    let stops = [Stop::load([5, 5], "ore").wait(wait), Stop::unload([15, 5], "ore").wait(unloading)];
    let depots = "depot.mine = { role = 'source', items = 'ore', at = [5, 5], time = 1 }\ndepot.bin = { items = 'ore', at = [15, 5], stack = 6 }";
    let (mut world, mut stop) =
        (on_cpu(&on_cells([40, 30], depots).carriers("cart", Carriers::new(1, stops).variety(0.0))), 0);
    let left = (0..1500).filter_map(|_| {
        let cart = world.step(1).and_then(|()| world.carriers("cart")).unwrap().remove(0);
        (std::mem::replace(&mut stop, cart.stop) == 0 && cart.stop == 1)
            .then(|| cart.cargo.map_or(0, |(_, count)| count))
    });
    left.collect()
}

#[test]
fn a_stop_waits_until_full_until_empty_or_not_at_all() {
    // The bin takes six, so the second load is never all unloaded.
    assert_eq!(departures(Wait::UntilFull, Wait::UntilEmpty), [4, 4]);
    assert!(departures(Wait::UntilFull, Wait::Unrestricted).starts_with(&[4; 6]));
    assert!(departures(Wait::Unrestricted, Wait::UntilEmpty).starts_with(&[0, 1, 2, 1]));
}

#[test]
fn carriers_go_by_their_waypoints_and_round_walls_at_their_speed() {
    let stops = [Stop::waypoint([2, 2]), Stop::waypoint([22, 2]), Stop::waypoint([22, 22])];
    let mut world = on_cpu(&on_cells([40, 30], "").carriers("cart", Carriers::new(1, stops).speed(15.0).variety(0.0)));
    let lap = |world: &mut World| {
        let mut cells = vec![[2, 2]];
        while cells.len() < 10 || cells.last() != Some(&[2, 2]) {
            cells.push(world.step(1).and_then(|()| world.carriers("cart")).unwrap()[0].cell);
            assert!(cells.len() < 1000);
        }
        assert!(cells.contains(&[22, 2]) && cells.contains(&[22, 22]));
        cells
    };
    lap(&mut world);
    let expected = 4.0 * (40.0 + 20.0 * 2f64.sqrt());
    assert!((lap(&mut world).len() as f64 - 1.0 - expected).abs() < 1.0);
    world.paint(Material::Wall, Shape::Rect([12.0, 0.0, 1.0, 26.0])).unwrap();
    assert!(lap(&mut world).iter().filter(|cell| cell[0] == 12).map(|cell| cell[1]).all(|row| row == 26));
}

#[test]
fn mistakes_in_depots_are_named() {
    let mine = "depot.mine = { role = 'source', items = 'ore', at = [50, 50] }\n";
    let cases: [(String, &[&str]); 10] = [
        ("[depot.a]".into(), &["`depot.a` has no slots", "`items`"]),
        ("depot.a = { role = 'sink', inputs = { ore = 1 } }".into(), &["depot.a.inputs", "forge"]),
        ("depot.a = { inputs = { ore = 30 } }".into(), &["depot.a.stack", "30"]),
        ("depot.a = { items = 'ore', stock = 21 }".into(), &["depot.a.stack", "21"]),
        ("depot.a = { items = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'i'] }".into(), &["9 slots", "8"]),
        ("depot.a = { items = 'ore', at = [[50, 50], [54, 50]] }".into(), &["depot.a.at", "no room", "overlaps"]),
        ("depot.a = { items = 'ore', at = [[50, 50], [90, 50]], capacity = 1 }".into(), &["depot.a.capacity", "2"]),
        (format!("{mine}carriers.a = {{ count = 1, stops = [{{ at = [50, 50], load = 'oar' }}] }}"), &["`oar`", "ore"]),
        (
            format!(
                "{mine}carriers.a = {{ count = 1, stops = [{{ at = [50, 50], load = 'ore', wait = 'wait_until_empty' }}] }}"
            ),
            &["for ever"],
        ),
        (format!("{mine}goods.colors.orr = 'red'"), &["goods.colors", "did you mean `ore`"]),
    ];
    for (text, parts) in cases {
        assert_says(&refusal(Scene::parse(&text).and_then(|scene| World::on(&scene, Device::cpu()))), parts);
    }
    assert_says(&refusal(yard("").apply(Command::Demolish([1.0, 1.0]))), &["no depots"]);
}

prop_compose! {
    /// Depots of every role, packed close with small stacks, and crowds of carriers between them; while some are built,
    /// turned, blocked and demolished.
    fn bustle()(
        kinds in prop::collection::vec((0..4usize, 1..4u32, 1..4u32, [0..=4u32, 0..=4u32, 1..=4u32], (3..12u32, 1..5u32, 0..4u32, 0..3u32)), 2..7),
        places in prop::collection::vec(0..9usize, 36),
        (carriers, load, speed, wraps) in (0..400u32, 1..9u32, 5.0..70.0f64, any::<bool>()),
        changes in prop::collection::vec((0..5u32, 0.0..24.0f64, 0.0..18.0f64), 0..20),
    ) -> Scene {
        let mut scene = on_cells([24, 18], "look.trail = 0.1").edges(if wraps { throng::Edges::Wrap } else { throng::Edges::Bounce });
        let middle = |index: usize| [(index % 6 * 4) as f64 + 1.5, (index / 6 * 3) as f64 + 1.5];
        for (kind, &(role, width, height, [takers, givers, reach], (stack, hand, time, swing))) in kinds.iter().enumerate() {
            let depot = match [Role::Source, Role::Store, Role::Sink, Role::Forge][role] {
                Role::Forge => Depot::new(Role::Forge).input("ore", 2).input("coal", 1).output("bar", 3),
                role => Depot::new(role).items(["ore", "coal", "bar", "ore"]).batch(hand),
            };
            let at: Vec<_> = (0..36).filter(|&index| places[index] == kind).map(middle).collect();
            let depot = depot.size([width, height]).takers(takers).givers(givers).reach(reach).stack(stack).stock(2).hand(hand).at(at);
            scene = scene.depot(&format!("d{kind}"), depot.time(f64::from(time) / 60.0).swing(f64::from(swing) / 60.0));
        }
        let stops = [Stop::load(middle(0), "ore"), Stop::unload(middle(8), "ore").wait(Wait::Unrestricted), Stop::waypoint([20, 3]), Stop::load(middle(9), "bar").wait(Wait::Unrestricted), Stop::unload(middle(1), "bar")];
        scene = scene.carriers("carts", Carriers::new(carriers, stops).load(load).speed(speed));
        for (index, &(change, x, y)) in changes.iter().enumerate() {
            let build = Command::Build(format!("d{}", index % kinds.len()), [x, y], Facing::Down);
            let all = [build, Command::Demolish([x, y]), Command::Turn([x, y]), Command::Block([x, y], vec![0, 2]), Command::Paint(Material::Wall, Shape::Disc([x, y, 1.5]))];
            scene = scene.event(index as f64 / 15.0, all[change as usize].clone());
        }
        scene
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_item_is_conserved_on_every_tick_of_a_bustle(scene in bustle()) {
        let mut world = on_cpu(&scene);
        let (start, names) = (items(&mut world), (0..7).map(|kind| format!("d{kind}")).filter(|name| scene.get(&format!("depot.{name}.stack")).is_some()).collect::<Vec<_>>());
        for _ in 0..120 {
            let now = world.step(1).map(|()| items(&mut world)).unwrap();
            for (item, now) in &now {
                prop_assert_eq!(now.stored + now.moving + now.used + now.scrapped, start[item].stored + now.made, "{}", item);
            }
            let mut stored = 0;
            for name in &names {
                let (counts, stack) = (counts(&mut world, name).concat(), scene.get(&format!("depot.{name}.stack")).unwrap().as_f64().unwrap());
                prop_assert!(counts.iter().all(|&count| f64::from(count) <= stack));
                stored += counts.iter().map(|&count| u64::from(count)).sum::<u64>();
            }
            prop_assert_eq!(stored, now.values().map(|item| item.stored).sum::<u64>());
        }
        assert_resumes(&[], &scene, [31, 20]);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn bustles_are_identical_everywhere_and_resume_anywhere(scene in bustle()) {
        let gpus = gpus();
        assert_same(&gpus, "bustle", &scene, |world| frame_after(world, [240, 180], 90));
        assert_resumes(&gpus[..1], &scene, [31, 20]);
    }
}

#[test]
fn the_foundry_keeps_to_its_recipes_and_is_identical_everywhere() {
    let scene = Scene::built_in("foundry").unwrap();
    let items = items(&mut on_cpu(&scene));
    assert!(
        items["gear"].used > 0 && items["bar"].made == items["coal"].used && items["ore"].used == 2 * items["bar"].made,
        "{items:?}"
    );
    assert_same(&gpus(), "foundry", &scene.preroll(0.0), |world| {
        world.step(115).map(|()| frame_after(world, [960, 540], 5)).unwrap()
    });
}
