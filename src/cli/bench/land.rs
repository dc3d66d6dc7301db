//! The terrain's tables, each beside a plain single-threaded version.

use std::collections::VecDeque;
use std::hint::black_box;

use throng::{Device, Edges, Material, Route, Scene, Shape, Terrain, World};

use super::timing::{medians, stepping};
use super::{Row, Setup};
use crate::cli::failure::Outcome;

/// Whether a cell is among the given percentage.
fn chosen(index: u32, percent: u32) -> bool {
    let hash = (index ^ (index >> 9)).wrapping_mul(0x9e37_79b1);
    (hash ^ (hash >> 15)).wrapping_mul(0x85eb_ca6b) / 42_949_673 < percent
}

/// A square world, a point to a cell, with `material` wherever `cells` is true.
fn world(device: &Device, cells: &[bool], material: &str, finish: impl FnOnce(Scene) -> Scene) -> Outcome<World> {
    let side = cells.len().isqrt();
    let rows = cells.chunks(side).flat_map(|row| row.iter().map(|&full| if full { '#' } else { '.' }).chain(['\n']));
    let map = format!("width {side}\nheight {side}\nmap\n{}", rows.collect::<String>());
    let terrain =
        Terrain::default().file("grid.map").legend(throng::Value::parse(&format!("{{ '#' = '{material}' }}")));
    let scene = Scene::new([side as u32; 2]).edges(Edges::Bounce).terrain(terrain).attach("grid.map", map.into_bytes());
    Ok(World::on(&finish(scene), device.clone())?)
}

/// The same blocks, in place, with branches: two passes, as in a tick.
fn plain_sand(cells: &mut [bool], side: usize) {
    for shift in 0..2 {
        for y in (shift..side - 1).step_by(2) {
            for left in (y * side + shift..(y + 1) * side - 1).step_by(2) {
                for (top, beside) in [(left, left + 1), (left + 1, left)] {
                    if cells[top] && !cells[top + side] {
                        cells.swap(top, top + side);
                    } else if cells[top] && !cells[beside] && !cells[beside + side] {
                        cells.swap(top, beside + side);
                    }
                }
            }
        }
    }
}

/// A third of the cells are sand in mid-air, beside a grid half full of sand at rest.
pub fn sand(setup: &mut Setup) -> Outcome {
    let device = &setup.device.clone();
    for side in [setup.scaled(2048, 1024)].into_iter().chain(device.is_hardware().then_some(4096)) {
        let mut cells: Vec<_> = (0..side * side).map(|index| chosen(index, 33)).collect();
        let mut falling = world(device, &cells, "sand", |scene| scene)?;
        let mut settled = world(
            device,
            &(0..side * side).map(|index| index >= side * side / 2).collect::<Vec<_>>(),
            "sand",
            |scene| scene,
        )?;
        settled.step(20)?;
        let mut plain = |ticks| {
            (0..ticks).for_each(|_| plain_sand(black_box(&mut cells), side as usize));
            Ok(())
        };
        let [ms, at_rest, plain] =
            medians(device, [&mut stepping(&mut falling), &mut stepping(&mut settled), &mut plain])?;
        let row = Row::timed(format!("two passes of sand on {side}x{side}"), ms).beside("one plain thread", plain);
        setup.report.add(row.beside("a settled grid", at_rest).passes_of(&mut falling)?)?;
    }
    Ok(())
}

fn plain_field(walls: &[bool], side: usize, goal: usize) -> Vec<u32> {
    let (mut field, mut queue) = (vec![u32::MAX; walls.len()], VecDeque::from([goal]));
    field[goal] = 0;
    while let Some(cell) = queue.pop_front() {
        let (x, y) = (cell % side, cell / side);
        for (inside, next) in [
            (x > 0, cell.wrapping_sub(1)),
            (x + 1 < side, cell + 1),
            (y > 0, cell.wrapping_sub(side)),
            (y + 1 < side, cell + side),
        ] {
            if inside && !walls[next] && field[next] == u32::MAX {
                field[next] = field[cell] + 1;
                queue.push_back(next);
            }
        }
    }
    field
}

/// A fifth of the cells are walls. One of them comes and goes, so that every field is solved on every tick.
pub fn routes(setup: &mut Setup) -> Outcome {
    let device = &setup.device.clone();
    for (side, count) in setup.scaled([(512, 64), (1024, 1)], [(128, 4), (256, 1)]) {
        let goals: Vec<usize> = (1..=count).map(|index| index * 104_729 % (side * side)).collect();
        let walls: Vec<_> = (0..side * side).map(|cell| chosen(cell as u32, 20) && !goals.contains(&cell)).collect();
        let add = |scene: Scene, goal: &usize| {
            scene.route(&goal.to_string(), Route::to([goal % side, goal / side].map(|at| at as f64 + 0.5)))
        };
        let mut world = world(device, &walls, "wall", |scene| goals.iter().fold(scene, add))?;
        let mut solve = |ticks| {
            for _ in 0..ticks {
                world.paint(
                    [Material::Wall, Material::Empty][world.tick() as usize % 2],
                    Shape::Rect([0.0, 0.0, 9.0, 1.0]),
                )?;
                world.step(1)?;
            }
            Ok(world.wait()?)
        };
        let mut plain = |ticks| {
            (0..ticks)
                .flat_map(|_| &goals)
                .for_each(|&goal| drop(black_box(plain_field(&walls, black_box(side), goal))));
            Ok(())
        };
        let [ms, plain] = medians(device, [&mut solve, &mut plain])?;
        let row = Row::timed(format!("route fields on {side}x{side}: {count}"), ms);
        setup.report.add(row.beside("one plain thread", plain))?;
    }
    Ok(())
}
