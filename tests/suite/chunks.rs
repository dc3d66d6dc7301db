//! Reading ants by chunk, against reads of the whole colony; and adding food.

use throng::{Command, Device, Grid, Scene, Shape, Take, World};

use crate::support::*;

/// 4x3 chunks, of which the last column and row are cut short.
fn meadow() -> Scene {
    let text = "world.size = [100, 70]\n[ants.a]\ncells = [100, 70]\ncount = 300\nnests = [[20, 20], [90, 60]]\n\
                food = [{ disc = [28, 30, 4], amount = 9 }, { disc = [97, 66, 2], amount = 30 }]\nevaporation = 0.6";
    Scene::parse(text).unwrap()
}

fn cut<T: Copy + Default>(grid: &Grid<T>, chunk: u32) -> Vec<T> {
    let corner = [chunk % 4 * 32, chunk / 4 * 32];
    (0..1024).map(|at| grid.get(corner[0] + at % 32, corner[1] + at / 32).unwrap_or_default()).collect()
}

fn chunk_of([x, y]: [u32; 2]) -> u32 {
    y / 32 * 4 + x / 32
}

#[test]
fn chunks_hold_what_the_whole_colony_shows_on_every_device() {
    let gpus = gpus();
    for device in gpus.iter().cloned().chain([Device::cpu()]) {
        let mut world = World::on(&meadow(), device).unwrap();
        assert_eq!(world.chunk_grid("a").unwrap(), [4, 3]);
        world.step(40).unwrap();
        let (ants, food, pheromone) =
            (world.ants("a").unwrap(), world.food("a").unwrap(), world.pheromone("a").unwrap());
        assert!(pheromone.cells().iter().any(|&amount| amount > 0));
        for chunks in [vec![], vec![11, 0, 4, 0], (0..12).collect()] {
            let found: Vec<_> = world.ants_in_chunks("a", &chunks).unwrap().iter().collect();
            let expected: Vec<_> = ants.iter().copied().filter(|ant| chunks.contains(&chunk_of(ant.cell))).collect();
            assert_eq!(&found, if world.device().wgpu().is_some() { &expected } else { &ants });
            let expected: Vec<_> = chunks.iter().map(|&chunk| cut(&food, chunk)).collect();
            assert_eq!(world.food_in_chunks("a", &chunks).unwrap(), expected);
            let expected: Vec<_> = chunks.iter().map(|&chunk| cut(&pheromone, chunk)).collect();
            assert_eq!(world.pheromone_in_chunks("a", &chunks).unwrap(), expected);
        }
        for (totals, chunk) in world.chunk_totals("a").unwrap().cells().iter().zip(0..) {
            let loads: Vec<_> = ants.iter().filter(|ant| chunk_of(ant.cell) == chunk).map(|ant| ant.load).collect();
            assert_eq!((totals.ants, totals.carried), (loads.len() as u32, loads.iter().sum()));
            assert_eq!(totals.food, cut(&food, chunk).into_iter().map(u32::from).sum::<u32>());
            assert_eq!(totals.pheromone, cut(&pheromone, chunk).into_iter().map(u32::from).sum::<u32>());
        }
        let read = world.ants_in_chunks("a", &Vec::from_iter(0..12)).unwrap();
        let (cells, bearings, loads) = read.lanes::<2>(299);
        let last = ants[299];
        assert_eq!(
            (cells[0], bearings[0].into(), loads[0].into()),
            (last.cell[0] + 65_536 * last.cell[1], last.bearing, last.load)
        );
        assert_eq!((cells[1], read.lanes::<4000>(0).0[3999]), (u32::MAX, u32::MAX));
        assert_says(&refusal(world.food_in_chunks("a", &[12])), &["no chunk 12", "4x3"]);
    }
}

#[test]
fn the_changed_chunks_are_those_that_differ() {
    let gpus = gpus();
    for device in gpus.iter().cloned().chain([Device::cpu()]) {
        let mut world = World::on(&meadow(), device).unwrap();
        let start = world.checkpoint().unwrap();
        assert_eq!(world.take_changed_chunks("a").unwrap().len(), 12);
        for round in 0..40 {
            let (food, pheromone) = (world.food("a").unwrap(), world.pheromone("a").unwrap());
            if round == 7 {
                world.add_food("a", Shape::disc([64, 3], 2.0), 500).unwrap();
            }
            world.step(round % 3).unwrap();
            let changed = world.take_changed_chunks("a").unwrap();
            let (new_food, new_pheromone) = (world.food("a").unwrap(), world.pheromone("a").unwrap());
            for chunk in 0..12 {
                let listed = changed.iter().find(|changed| changed.chunk == chunk);
                let (old, new) = (cut(&food, chunk), cut(&new_food, chunk));
                let rows: u32 =
                    (0..32).filter(|row| old[32 * row..][..32] != new[32 * row..][..32]).map(|row| 1 << row).sum();
                let is_fed = round == 7 && [1, 2].contains(&chunk);
                assert_eq!(listed.map_or(0, |listed| listed.food_rows), if is_fed { u32::MAX } else { rows });
                let (old, new) = (cut(&pheromone, chunk), cut(&new_pheromone, chunk));
                let is_listed = listed.is_some_and(|listed| listed.pheromone);
                assert!(if is_listed { old != [0; 1024] || new != [0; 1024] } else { old == new });
            }
        }
        world.restore(&start).unwrap();
        assert!(world.take_changed_chunks("a").unwrap().iter().filter(|changed| changed.pheromone).count() == 12);
    }
}

/// The CPU skips most of the work on a tick with no evaporation, and a GPU does not.
#[test]
fn ticks_without_evaporation_agree_when_the_rule_changes() {
    let changes =
        [("saturation", 12.0), ("deposit", 0.0), ("saturation", 0.0), ("deposit", 9.0), ("saturation", 200.0)];
    let gpus = gpus();
    for device in gpus.iter() {
        let mut worlds = [device.clone(), Device::cpu()].map(|device| World::on(&meadow(), device).unwrap());
        for (key, value) in [("evaporation", 0.0)].into_iter().chain(changes) {
            let [on_gpu, on_cpu] = worlds.each_mut().map(|world| {
                world.set(&format!("ants.a.{key}"), value).unwrap();
                world.step(15).unwrap();
                (world.digest().unwrap(), world.stats().unwrap().colonies.active_chunks)
            });
            assert_eq!(on_gpu, on_cpu, "after {key} = {value}");
        }
    }
}

#[test]
fn only_the_chunks_that_are_asked_for_leave_a_gpu() {
    let scene = Scene::parse("world.size = [1024, 1024]\n[ants.a]\ncells = [1024, 1024]\ncount = 50_000").unwrap();
    for device in gpus().iter() {
        let mut world = World::on(&scene, device.clone()).unwrap();
        world.step(20).unwrap();
        // The bytes that move, beyond the cells and ants themselves.
        let mut overhead = |count: u64| {
            let before = world.bytes_transferred();
            let chunks: Vec<_> = (0..1024).step_by(1024 / count as usize).collect();
            world.food_in_chunks("a", &chunks).unwrap();
            world.pheromone_in_chunks("a", &chunks).unwrap();
            let ants = world.ants_in_chunks("a", &chunks).unwrap().iter().count() as u64;
            world.bytes_transferred() - before - count * 3 * 1024 - 12 * ants
        };
        let (of_few, of_more) = (overhead(16), overhead(64));
        assert_eq!(of_few, of_more);
        assert!(of_few < 1024 * 3 * 1024 / 100, "{of_few} bytes are over a hundredth of the colony");
    }
}

#[test]
fn the_pheromone_rule_and_the_bearings_explain_each_tick() {
    let mut world = on_cpu(&meadow());
    for _ in 0..60 {
        let (ants, mut expected) = (world.ants("a").unwrap(), world.pheromone("a").unwrap().cells().to_vec());
        world.step(1).unwrap();
        let rule = world.pheromone_rule("a").unwrap();
        for (amount, at) in expected.iter_mut().zip(0..) {
            let is_laid_on = ants.iter().any(|ant| ant.load > 0 && ant.cell == [at % 100, at / 100]);
            let gain = if is_laid_on { rule.deposit } else { 0 };
            *amount = amount.saturating_sub(rule.evaporation).saturating_add(gain).min(rule.saturation);
        }
        assert_eq!(world.pheromone("a").unwrap().cells(), expected);
        for (was, now) in ants.iter().zip(world.ants("a").unwrap()).filter(|(was, now)| was.cell != now.cell) {
            let (down, right) = (f64::from(now.bearing) * std::f64::consts::FRAC_PI_4).sin_cos();
            let ahead = [f64::from(was.cell[0]) + right.round(), f64::from(was.cell[1]) + down.round()];
            assert_eq!([ahead[0].rem_euclid(100.0), ahead[1].rem_euclid(70.0)], now.cell.map(f64::from));
        }
    }
}

#[test]
fn added_food_piles_up_to_what_a_cell_holds() {
    let gpus = gpus();
    for device in gpus.iter().cloned().chain([Device::cpu()]) {
        let mut world = World::on(&meadow(), device).unwrap();
        let row = Shape::rect([31, 30], [3, 1]);
        let amounts = |world: &mut World| [31, 32, 33, 34].map(|x| world.food("a").unwrap().get(x, 30).unwrap());
        world.add_food("a", row.clone(), 65_000).unwrap();
        assert_eq!(amounts(&mut world), [65_009, 65_000, 65_000, 0]);
        world.add_food("a", row.clone(), 530).unwrap();
        assert_eq!(amounts(&mut world), [65_535, 65_530, 65_530, 0]);
        assert_says(&refusal(world.add_food("a", row.clone(), 65_536)), &["65535"]);
        let take = Take::from_iter([(3, Command::add_food("a", row, 7))]);
        assert_eq!(Take::parse(&take.to_text()).unwrap(), take);
    }
}
