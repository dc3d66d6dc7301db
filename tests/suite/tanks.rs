//! Tanks: their driving, their turrets, and what their bolts and tracks do to mites.

use throng::{Material, MiteMode, Shape, World};

use crate::support::*;

/// 40 by 21 cells, with a mite standing in each of `cells`. The first four are in the top left quarters of theirs.
fn range_with(cells: &[[u32; 2]], rest: &str) -> World {
    on_cpu(&on_cells([40, 21], &format!("[mites.a]\ncount = {}\nspeed = 0\nnests = {cells:?}\n{rest}", cells.len())))
}

/// The tick on which each mite first dies, within `ticks` more.
fn deaths(world: &mut World, ticks: u64) -> Vec<Option<u64>> {
    let mut deaths = vec![None; world.mites("a").unwrap().len()];
    for _ in 0..ticks {
        world.step(1).unwrap();
        for mite in world.mites("a").unwrap().iter().filter(|mite| mite.mode == MiteMode::Dead) {
            deaths[mite.id as usize].get_or_insert(world.tick());
        }
    }
    deaths
}

const TANK: &str = "[tank.t]\nposition = [2, 10]\n";

#[test]
fn a_tank_routes_itself_round_a_wall_at_its_own_pace() {
    let mut world = range_with(&[[39, 0]], &format!("{TANK}goal = [8, 10]"));
    world.paint(Material::Wall, Shape::Rect([5.0, 8.0, 1.0, 13.0])).unwrap();
    // A tick to choose, twelve steps, and turns up, right and down.
    world.step(12 * 16 + 3 * 16).unwrap();
    assert_ne!(world.tank("t").unwrap().cell, [8, 10]);
    for ticks in [1, 100] {
        world.step(ticks).unwrap();
        assert_eq!(world.tank("t").unwrap().position.to_array(), [8.5, 10.5]);
    }
    world.set("tank.t.drive", "left").and_then(|()| world.step(200)).unwrap();
    assert_eq!(world.tank("t").unwrap().cell, [6, 10]);
}

#[test]
fn tanks_go_round_their_patrols_and_each_other() {
    let tanks = "[tank.t]\npatrol = [[2, 10], [12, 10]]\n[tank.u]\npatrol = [[12, 10], [2, 10]]";
    let (mut world, mut ends) = (range_with(&[[39, 0]], tanks), Vec::new());
    for _ in 0..2000 {
        world.step(1).unwrap();
        let [one, other] = ["t", "u"].map(|name| world.tank(name).unwrap());
        assert!((one.position - other.position).abs().max_element() >= 1.0);
        ends.extend([[2, 10], [12, 10]].into_iter().find(|&end| end == one.cell));
    }
    ends.dedup();
    assert!(ends.len() >= 6, "{ends:?}");
}

#[test]
fn a_turret_takes_the_least_turning_first_and_fires_when_it_is_on_target_and_cool() {
    // The nearest is a quarter turn away, the next is nearly ahead, and the last is out of range.
    let mut world = range_with(&[[2, 13], [12, 10], [16, 11]], TANK);
    assert_eq!(deaths(&mut world, 200), [Some(31 + 2), Some(1 + 9), None]);
    let mut world = range_with(&[[2, 20]], TANK);
    world.step(7).unwrap();
    assert_eq!(world.tank("t").unwrap().turret, 7.0 * 90.0 / 8.0);
    // It is 91.5 degrees round.
    assert_eq!(deaths(&mut world, 50), [Some(9 + 9)]);
}

#[test]
fn a_bolt_pierces_all_near_its_line_at_a_cell_a_tick() {
    // From the middle of the tank's cell, top left quarters on the diagonal are exactly in line.
    let cells = [[6, 6], [10, 10], [19, 19], [16, 17]];
    let mut world = range_with(&cells, "[tank.t]\nposition = [2, 2]\nturret_rate = 1e7\ncooldown = 100\nrange = 6");
    let flight = |cell: f64| Some(((cell - 2.25) * 2f64.sqrt()).ceil() as u64);
    assert_eq!(deaths(&mut world, 60), [flight(6.0), flight(10.0), flight(19.0), None]);
    assert_eq!(world.tank("t").unwrap().kills, 3);
}

#[test]
fn a_mite_dodges_a_bolt_by_leaving_its_line_unless_it_is_the_target() {
    // Slow bolts, at a mite that is nearly ahead, with another in line behind it.
    let outcome = |speed: f64| {
        let mut world = range_with(&[[12, 10], [16, 10]], &format!("{TANK}bolt_speed = 30\ncooldown = 100"));
        // Walls leave each only the way down.
        for [x, y] in [[12.0, 9.0], [16.0, 9.0]] {
            world.paint(Material::Wall, Shape::Rect([x, y, 1.0, 1.0])).unwrap();
        }
        world.step(1).unwrap();
        for x in [11.0, 13.0, 15.0, 17.0] {
            world.paint(Material::Wall, Shape::Rect([x, 10.0, 1.0, 1.0])).unwrap();
        }
        world
            .set("mites.a.turn_rate", 1e7)
            .and_then(|()| world.set("mites.a.speed", speed))
            .and_then(|()| world.step(1))
            .unwrap();
        world.erase(Shape::Rect([0.0, 0.0, 40.0, 21.0])).unwrap();
        deaths(&mut world, 40).iter().map(Option::is_some).collect::<Vec<_>>()
    };
    assert_eq!(outcome(0.0), [true, true]);
    assert_eq!(outcome(2.0), [true, false]);
}

#[test]
fn walls_hide_mites_and_end_bolts_with_a_spark() {
    let tank = "[tank.t]\nposition = [2, 2]\nturret_rate = 1e7\n[look]\nbloom = 0";
    let mut world = range_with(&[[6, 6], [10, 10]], tank);
    world.paint(Material::Wall, Shape::Rect([8.0, 0.0, 1.0, 21.0])).unwrap();
    assert_eq!(deaths(&mut world, 9), [Some(6), None]);
    let struck = |world: &mut World, ticks| frame_after(world, [400, 210], ticks).rgba()[4 * (400 * 85 + 86) + 1];
    assert!(struck(&mut world, 0) > struck(&mut world, 60) + 40);
    assert_eq!(deaths(&mut world, 200)[1], None);
    world.erase(Shape::Rect([8.0, 0.0, 1.0, 21.0])).unwrap();
    assert!(deaths(&mut world, 20)[1].is_some());
}

#[test]
fn a_tank_never_fires_through_another() {
    let mut world = range_with(&[[9, 10]], &format!("{TANK}[tank.u]\nposition = [5, 10]\nrange = 0"));
    assert_eq!(deaths(&mut world, 100), [None]);
    assert_eq!(world.tank("t").unwrap().turret, 0.0);
    world.set("tank.u.goal", [5, 5]).unwrap();
    assert!(deaths(&mut world, 60)[0].is_some());

    // One that drives into the line of a bolt in flight stops it.
    let other = "bolt_speed = 3\ncooldown = 100\n[tank.u]\nposition = [7, 12]\nrange = 0\n";
    let outcome = |goal: &str| deaths(&mut range_with(&[[9, 10]], &format!("{TANK}{other}{goal}")), 200)[0].is_some();
    assert_eq!([outcome(""), outcome("goal = [7, 10]")], [true, false]);
}

#[test]
fn a_tank_crushes_what_is_under_it_only_as_it_moves() {
    let mut world = range_with(&[[2, 10], [5, 10], [5, 11], [9, 10]], &format!("{TANK}range = 0"));
    assert_eq!(deaths(&mut world, 50), [None; 4]);
    world.set("tank.t.goal", [7, 10]).unwrap();
    assert_eq!(deaths(&mut world, 200).iter().map(Option::is_some).collect::<Vec<_>>(), [true, true, false, false]);
}

#[test]
fn a_death_is_a_cry_that_carries_twice_the_sense() {
    let mut world = range_with(&[[10, 10], [12, 8], [10, 13], [13, 12]], &format!("{TANK}cooldown = 100"));
    assert_eq!(deaths(&mut world, 8), [Some(8), None, None, None]);
    let heard: Vec<_> = world.mites("a").unwrap().iter().map(|mite| (mite.record, mite.record_tick)).collect();
    assert_eq!(heard, [(None, None), (Some([2, 10]), Some(8)), (None, None), (None, None)]);
    let stats = world.stats().unwrap().colonies;
    assert_eq!([stats.alive, stats.dead, stats.hunting, stats.kills], [3, 1, 1, 1]);
}

#[test]
fn the_dead_revive_at_their_nest_after_300_ticks_with_no_memory_when_their_slot_is_free() {
    // Two mites of one slot and one nest. The second starts beside it, under the tank, and is crushed.
    let rest = "mites.a = { count = 2, speed = 0, nests = [[3, 10]] }\ntank.t = { position = [4, 10], goal = [9, 10], range = 0 }";
    let mut world = on_cpu(&on_cells([40, 21], rest));
    assert_eq!(deaths(&mut world, 700), [None, Some(3)]);
    assert_eq!(world.mites("a").unwrap()[1].mode, MiteMode::Dead);
    world.set("mites.a.speed", 60).and_then(|()| world.step(20)).unwrap();
    assert_eq!(world.mites("a").unwrap()[1].mode, MiteMode::Wandering);

    let mut world = range_with(&[[3, 10]], &format!("{TANK}cooldown = 1e4\nturret_rate = 1e7\nrange = 0"));
    world.step(5).and_then(|()| world.set("tank.t.range", 12)).unwrap();
    assert_eq!(world.mites("a").unwrap()[0].record, Some([2, 10]));
    assert_eq!(deaths(&mut world, 300), [Some(6)]);
    assert_eq!(world.mites("a").unwrap()[0].mode, MiteMode::Dead);
    let mite = world.step(1).and_then(|()| world.mites("a")).unwrap()[0];
    assert_eq!((mite.mode, mite.cell, mite.record, mite.record_tick), (MiteMode::Wandering, [3, 10], None, None));
}
