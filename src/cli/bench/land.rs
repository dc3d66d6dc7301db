//! The terrain's tables, each beside a plain single-threaded version.

use std::collections::VecDeque;
use std::hint::black_box;

use throng::{Edges, Material, Route, Scene, Shape, Terrain, World};

use super::report::Row;
use super::setup::Setup;
use super::timing::{medians, stepping};
use crate::cli::failure::Outcome;

/// One hundredth of the range of a `u32`, rounded up.
const ONE_PERCENT: u32 = 42_949_673;
/// A large prime, whose multiples scatter the goals over a grid.
const GOAL_STRIDE: usize = 104_729;

/// Returns true for a pseudo-random `percent` of all indices.
fn is_chosen(index: u32, percent: u32) -> bool {
    let hash = (index ^ (index >> 9)).wrapping_mul(0x9e37_79b1);
    let hash = (hash ^ (hash >> 15)).wrapping_mul(0x85eb_ca6b);
    hash / ONE_PERCENT < percent
}

/// Returns a square scene with cells of one point, which hold `material` wherever `cells` is true.
fn grid_scene(cells: &[bool], material: &str) -> Scene {
    let side = cells.len().isqrt();
    let mut map = format!("width {side}\nheight {side}\nmap\n");
    for row in cells.chunks(side) {
        map.extend(row.iter().map(|&full| if full { '#' } else { '.' }));
        map.push('\n');
    }
    let legend = throng::Value::parse(&format!("{{ '#' = '{material}' }}"));
    let terrain = Terrain::default().file("grid.map").legend(legend);
    Scene::new([side as u32; 2]).edges(Edges::Bounce).terrain(terrain).attach("grid.map", map.into_bytes())
}

/// The baseline for a tick of sand: two passes over 2x2 Margolus blocks, in place, with branches.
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

/// Times a grid in which a third of the cells are sand in mid-air, beside one that is half full of sand at rest.
pub fn sand(setup: &mut Setup) -> Outcome {
    let device = &setup.device.clone();
    let mut sides = vec![setup.scaled(2048, 1024)];
    if device.is_hardware() {
        sides.push(4096);
    }
    for side in sides {
        let area = side * side;
        let mut cells: Vec<_> = (0..area).map(|index| is_chosen(index, 33)).collect();
        let mut falling = World::on(&grid_scene(&cells, "sand"), device.clone())?;
        let lower_half: Vec<_> = (0..area).map(|index| index >= area / 2).collect();
        let mut settled = World::on(&grid_scene(&lower_half, "sand"), device.clone())?;
        // Long enough for its tiles to count as quiet.
        settled.step(20)?;
        let mut plain = |ticks| {
            for _ in 0..ticks {
                plain_sand(black_box(&mut cells), side as usize);
            }
            Ok(())
        };
        let [ms, at_rest, plain] =
            medians(device, [&mut stepping(&mut falling), &mut stepping(&mut settled), &mut plain])?;
        let row = Row::timed(format!("two passes of sand on {side}x{side}"), ms).beside("one plain thread", plain);
        setup.report.add(row.beside("a settled grid", at_rest).passes_of(&mut falling)?)?;
    }
    Ok(())
}

/// The baseline for a route's field: a breadth-first search from the goal, over four neighbours.
fn plain_field(walls: &[bool], side: usize, goal: usize) -> Vec<u32> {
    let mut field = vec![u32::MAX; walls.len()];
    let mut queue = VecDeque::from([goal]);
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

/// Times routes on a grid in which a fifth of the cells are walls. A short wall comes and goes, so that every field is
/// solved on every tick.
pub fn routes(setup: &mut Setup) -> Outcome {
    let device = &setup.device.clone();
    for (side, count) in setup.scaled([(512, 64), (1024, 1)], [(128, 4), (256, 1)]) {
        let goals: Vec<usize> = (1..=count).map(|index| index * GOAL_STRIDE % (side * side)).collect();
        let walls: Vec<_> = (0..side * side).map(|cell| is_chosen(cell as u32, 20) && !goals.contains(&cell)).collect();
        let mut scene = grid_scene(&walls, "wall");
        for goal in &goals {
            let centre = [goal % side, goal / side].map(|cell| cell as f64 + 0.5);
            scene = scene.route(&goal.to_string(), Route::to(centre));
        }
        let mut world = World::on(&scene, device.clone())?;
        let mut solve = |ticks| {
            for _ in 0..ticks {
                let material = if world.tick().is_multiple_of(2) { Material::Wall } else { Material::Empty };
                world.paint(material, Shape::Rect([0.0, 0.0, 9.0, 1.0]))?;
                world.step(1)?;
            }
            Ok(world.wait()?)
        };
        let mut plain = |ticks| {
            for _ in 0..ticks {
                for &goal in &goals {
                    black_box(plain_field(&walls, black_box(side), goal));
                }
            }
            Ok(())
        };
        let [ms, plain] = medians(device, [&mut solve, &mut plain])?;
        let row = Row::timed(format!("route fields on {side}x{side}: {count}"), ms);
        setup.report.add(row.beside("one plain thread", plain))?;
    }
    Ok(())
}
