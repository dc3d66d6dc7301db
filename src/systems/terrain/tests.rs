//! Checks sleeping tiles and the vectorised pass against a plain pass over every block, and the block rule's
//! invariants.

use super::TerrainState;
use super::cpu::CpuTerrain;
use super::grains::{Sweep, step_block};
use super::state::Action;
use crate::land::{Stencil, WALL};
use crate::scene::{Edges, Material, Scene, Shape, Terrain};

/// Runs one pass in place, a block at a time, with no sleep: the oracle.
fn plain_fall(sweep: &Sweep, cells: &mut [u8]) {
    let width = sweep.size.x as i32;
    let height = sweep.size.y;
    for y in (sweep.second..height - 1).step_by(2) {
        let blocks = sweep.blocks(y);
        let limit = width - i32::from(blocks.seam);
        for left in (-(blocks.shift as i32)..limit).step_by(2) {
            let column = |x: i32| if x < 0 { blocks.seam.then_some(limit) } else { (x < limit).then_some(x) };
            let places = [(left, y), (left + 1, y), (left, y + 1), (left + 1, y + 1)]
                .map(|(x, y)| column(x).map(|x| y * width as u32 + x as u32));
            let sticky = [0, 1].map(|side| places[side].is_some_and(|index| sweep.is_sticky(index)));
            let block = places.map(|index| index.map_or(WALL, |index| cells[index as usize]));
            for (index, cell) in places.into_iter().zip(step_block(block, sticky, blocks.salt)) {
                if let Some(index) = index {
                    cells[index as usize] = cell;
                }
            }
        }
    }
}

#[test]
fn sleep_never_alters_the_result() {
    for (size, edges) in [([301, 71], Edges::Wrap), ([300, 70], Edges::Wrap), ([263, 90], Edges::Bounce)] {
        let terrain = Terrain::new(size)
            .friction(0.2)
            .paint(Material::Wall, Shape::Line([30.0, 40.0, 140.0, 48.0, 2.0]))
            .paint(Material::Sand, Shape::Disc([3.0, 20.0, 14.0]))
            .paint(Material::Sand, Shape::Disc([100.0, 20.0, 12.0]))
            .paint(Material::Water, Shape::Rect([170.0, 5.0, 50.0, 30.0]));
        let scene = Scene::new(size).edges(edges).terrain(terrain).resolve().unwrap();
        let terrain = scene.terrain.as_ref().unwrap();
        let (mut state, mut plain) = TerrainState::new(&scene, terrain);
        // `sleepy` runs as a world would. `wakeful` is woken all over before each pass.
        let mut sleepy = CpuTerrain::new(&state, &terrain.settings, plain.clone());
        let mut wakeful = CpuTerrain::new(&state, &terrain.settings, plain.clone());
        let mut slept = 0;
        for clock in 0..2400 {
            let mut actions = state.begin_tick(&terrain.settings, clock);
            if clock % 600 == 599 {
                let hole = Shape::Rect([clock as f64 / 12.0, 30.0, 20.0, 39.0]);
                let stencil = Stencil::new(&hole, &scene, size.into());
                actions.push(state.paint(Material::Empty, None, stencil, clock));
            }
            for action in &actions {
                if let Action::Fall(sweep) | Action::Level(sweep) = action {
                    slept += usize::from(!sleepy.context.stamps.rows_are_awake(0..size[1] as usize, sweep.step));
                    wakeful.context.stamps.wake_all(sweep.step);
                }
                sleepy.run(action);
                wakeful.run(action);
                if let Action::Fall(sweep) = action {
                    plain_fall(sweep, &mut plain);
                    assert!(
                        sweep.second == 0 || plain == sleepy.cells(),
                        "{size:?}: the plain pass differs on tick {clock}"
                    );
                }
            }
            assert!(sleepy.cells() == wakeful.cells() && sleepy.currents == wakeful.currents, "{size:?}, tick {clock}");
            plain.copy_from_slice(sleepy.cells());
        }
        assert!(slept > 500, "{size:?} slept through only {slept} passes");
    }
}

#[test]
fn a_block_keeps_its_grains_and_its_walls_and_has_no_favourite_side() {
    // A case is two bits for the material of each of four cells, and then two for stickiness. Every grain has the shade
    // 16, with which the three salts give fraying and crowding, fraying alone, and crowding alone.
    for (case, salt) in (0..1024u32).flat_map(|case| [16, 20, 0].map(|salt| (case, salt))) {
        let block = [0, 1, 2, 3]
            .map(|cell| (case >> (2 * cell) & 3) as u8)
            .map(|material| if material == 0 { 0 } else { material | 16 });
        let sticky = [case & 256 != 0, case & 512 != 0];
        let mirror = |[a, b, c, d]: [u8; 4]| [b, a, d, c];
        let mut after = step_block(block, sticky, salt);
        assert_eq!(mirror(step_block(mirror(block), [sticky[1], sticky[0]], salt)), after);
        assert!(block.iter().zip(after).all(|(before, after)| (before & 3 == WALL) == (after & 3 == WALL)));
        let mut before = block;
        before.sort();
        after.sort();
        assert_eq!(before, after);
    }
}
