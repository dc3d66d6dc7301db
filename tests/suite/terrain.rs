//! Sand and water, and the commands that shape them.

use throng::Material::{Empty, Sand, Wall, Water};
use throng::{Command, Edges, Grid, Look, Material, Scene, Shape, Terrain, World};

use crate::support::*;

/// A point to a cell.
fn scene(size: [u32; 2], build: impl FnOnce(Terrain) -> Terrain) -> Scene {
    Scene::new(size).edges(Edges::Bounce).terrain(build(Terrain::new(size)))
}

fn rect(numbers: [u32; 4]) -> Shape {
    Shape::Rect(numbers.map(f64::from))
}

fn after(scene: &Scene, ticks: u64) -> Grid<Material> {
    let mut world = on_cpu(scene);
    world.step(ticks).unwrap();
    world.terrain().unwrap()
}

fn columns(grid: &Grid<Material>, material: Material) -> Vec<u32> {
    (0..grid.size()[0])
        .map(|x| (0..grid.size()[1]).filter(|&y| grid.get(x, y) == Some(material)).count() as u32)
        .collect()
}

fn total(grid: &Grid<Material>, material: Material) -> u32 {
    columns(grid, material).iter().sum()
}

fn mixed(size: [u32; 2]) -> Scene {
    let [width, height] = size.map(f64::from);
    scene(size, |terrain| {
        terrain
            .friction(0.1)
            .paint(Water, Shape::Rect([0.0, height * 0.1, width * 0.6, height * 0.5]))
            .paint(Sand, Shape::Disc([0.0, height * 0.3, height * 0.25]))
            .paint(Wall, Shape::Line([width * 0.2, height * 0.7, width * 0.5, height * 0.8, 0.0]))
    })
}

#[test]
fn every_grain_is_conserved_over_10_000_ticks_and_walls_stay() {
    for (size, edges) in [
        ([97, 61], Edges::Wrap),
        ([64, 48], Edges::Wrap),
        ([301, 33], Edges::Bounce),
        ([1, 9], Edges::Wrap),
        ([2, 1], Edges::Wrap),
    ] {
        // Slow, so that grains are on the move for thousands of those ticks.
        let mut world = on_cpu(&mixed(size).edges(edges));
        world.set("terrain.fall_speed", 7).unwrap();
        let start = world.terrain().unwrap();
        for _ in 0..1000 {
            world.step(10).unwrap();
            let now = world.terrain().unwrap();
            assert_eq!(
                [Sand, Water].map(|material| total(&now, material)),
                [Sand, Water].map(|material| total(&start, material)),
                "{size:?}"
            );
            assert!(start.cells().iter().zip(now.cells()).all(|(before, now)| (*before == Wall) == (*now == Wall)));
        }
        assert!(size[0] < 3 || world.terrain().unwrap() != start);
    }
}

#[test]
fn fall_speed_is_per_second_and_the_floor_is_the_bottom_row_even_on_a_torus() {
    for (tick_rate, speed) in [(60, 100), (24, 100), (240, 100), (60, 700)] {
        let scene = scene([5, 999], |terrain| terrain.fall_speed(speed.into()).paint(Sand, rect([2, 0, 1, 1])))
            .tick_rate(tick_rate)
            .edges(Edges::Wrap);
        let row_after = |seconds: u32| {
            after(&scene, (seconds * tick_rate).into()).cells().iter().position(|&cell| cell == Sand).unwrap() as u32
                / 5
        };
        assert!(row_after(1).abs_diff(speed) <= 2, "{tick_rate}: {}", row_after(1));
        assert_eq!(row_after(11), 998);
    }
}

fn poured(seed: u64, width: u32, friction: f64) -> Vec<u32> {
    let spout = Shape::Rect([f64::from(width) / 2.0 - 1.2, 2.0, 2.4, 1.0]);
    let mut world =
        on_cpu(&scene([width, 110], |terrain| terrain.friction(friction).source(Sand, spout, 100.0)).seed(seed));
    world.step(1500).unwrap();
    columns(&world.terrain().unwrap(), Sand)
}

#[test]
fn poured_piles_do_not_lean() {
    for (width, friction) in [(160, 0.0), (161, 0.0), (160, 0.15)] {
        let piles: Vec<_> = (0..40).map(|seed| poured(seed, width, friction)).collect();
        let half = |side: &mut dyn Iterator<Item = &u32>| f64::from(side.take(80).sum::<u32>());
        let (left, right) = (
            mean(piles.iter().map(|pile| half(&mut pile.iter()))),
            mean(piles.iter().map(|pile| half(&mut pile.iter().rev()))),
        );
        assert!(
            left > 800.0 && (left / right - 1.0).abs() < 0.02,
            "width {width}, friction {friction}: {left} and {right}"
        );
    }
}

#[test]
fn friction_steepens_piles() {
    let [loose, sticky] =
        [0.0, 0.3].map(|friction| poured(1, 160, friction).iter().filter(|&&height| height > 0).count());
    assert!(sticky * 10 < loose * 9, "{sticky} wide, against {loose}");
}

#[test]
fn sand_crosses_the_seam_only_on_a_torus() {
    for width in [40, 41] {
        let tower = scene([width, 60], |terrain| terrain.paint(Sand, rect([0, 0, 1, 50])));
        assert_eq!(columns(&after(&tower, 300), Sand)[width as usize - 1], 0);
        let heights = columns(&after(&tower.edges(Edges::Wrap), 300), Sand);
        assert!(heights[0].abs_diff(heights[width as usize - 1]) <= 1, "{heights:?}");
    }
}

#[test]
fn water_in_a_tank_128_cells_wide_levels_in_ten_seconds_and_comes_to_rest() {
    for (width, left) in [(128, 0), (600, 250)] {
        for dam in [[0, 8, 64, 120], [0, 0, 20, 128], [100, 120, 28, 8]] {
            let tank = scene([width, 128], |terrain| {
                let walls = terrain.paint(Wall, rect([0, 0, width, 128])).paint(Empty, rect([left, 0, 128, 128]));
                walls.paint(Water, rect([left + dam[0], dam[1], dam[2], dam[3]]))
            });
            let mut world = on_cpu(&tank);
            world.step(10).unwrap();
            assert!(world.stats().unwrap().moving_grains > 0);
            world.step(590).unwrap();
            let depths = &columns(&world.terrain().unwrap(), Water)[left as usize..][..128];
            assert!(depths.iter().max().unwrap() - depths.iter().min().unwrap() <= 1, "{dam:?}: {depths:?}");
            assert_eq!(world.stats().unwrap().moving_grains, 0);
        }
    }
}

#[test]
fn sand_sinks_in_water() {
    let grid = after(
        &scene([20, 60], |terrain| terrain.paint(Water, rect([0, 30, 20, 30])).paint(Sand, rect([0, 0, 20, 10]))),
        400,
    );
    assert!(
        (0..20)
            .all(|x| grid.get(x, 57) == Some(Sand) && grid.get(x, 22) == Some(Water) && grid.get(x, 40) == Some(Water))
    );
}

#[test]
fn a_wall_one_cell_thick_holds_water_at_any_slant() {
    for left in [5.0, 17.3, 33.0] {
        let grid = after(
            &scene([100, 70], |terrain| {
                let vee = terrain
                    .paint(Wall, Shape::Line([left, 5.0, 50.0, 50.0, 0.0]))
                    .paint(Wall, Shape::Line([50.0, 50.0, 95.0, 9.0, 0.0]));
                vee.paint(Water, Shape::Disc([55.0, 20.0, 10.0])).paint(Sand, Shape::Disc([55.0, 20.0, 5.0]))
            }),
            600,
        );
        assert!(grid.cells()[52 * 100..].iter().all(|&cell| cell == Empty), "{left}");
    }
}

#[test]
fn stats_count_the_grains_that_move() {
    let mut world = on_cpu(&scene([50, 200], |terrain| {
        terrain.paint(Sand, rect([3, 0, 37, 1])).paint(Sand, rect([0, 199, 50, 1]))
    }));
    world.step(5).unwrap();
    assert_eq!(world.stats().unwrap().moving_grains, 37);
}

#[test]
fn sources_pour_at_their_rate_and_drains_swallow() {
    let pouring = |terrain: Terrain| terrain.source(Water, rect([10, 0, 40, 3]), 300.0);
    assert!(total(&after(&scene([100, 100], pouring), 600), Water).abs_diff(3000) < 200);
    let drained = after(
        &scene([100, 100], |terrain| pouring(terrain).paint(Wall, rect([5, 99, 1, 1])).drain(rect([0, 98, 100, 2]))),
        600,
    );
    assert!(total(&drained, Water) < 350 && total(&drained, Wall) == 1);
}

#[test]
fn commands_paint_and_erase_the_cells_whose_centres_they_cover() {
    let mut world = on_cpu(&Scene::new([200, 100]).terrain(Terrain::new([100, 50])));
    let count = |world: &mut World, material| total(&world.terrain().unwrap(), material);
    world.paint(Wall, Shape::Rect([10.0, 10.0, 40.0, 20.0])).unwrap();
    assert_eq!(count(&mut world, Wall), 200);
    world.paint(Sand, Shape::Disc([0.0, 60.0, 20.0])).unwrap();
    assert!(count(&mut world, Sand).abs_diff(314) < 6 && world.terrain().unwrap().get(99, 30) == Some(Sand));
    world.paint(Water, Shape::Disc([120.3, 80.0, 0.0])).unwrap();
    assert_eq!((count(&mut world, Water), world.terrain().unwrap().get(60, 40)), (1, Some(Water)));
    world.apply(Command::Erase(Some(Sand), Shape::Disc([0.0, 0.0, 1e9]))).unwrap();
    assert_eq!([Wall, Sand, Water].map(|material| count(&mut world, material)), [200, 0, 1]);
    world.erase(Shape::Line([0.0, 21.0, 200.0, 21.0, 0.0])).unwrap();
    assert_eq!(count(&mut world, Wall), 180);
    assert_says(&refusal(world.paint(Wall, Shape::Disc([f64::NAN, 0.0, 1.0]))), &["nan"]);
    assert_says(&refusal(on_cpu(&Scene::new([9, 9])).erase(rect([0; 4]))), &["no terrain"]);
}

#[test]
fn events_run_at_their_times_whatever_their_order_in_the_file() {
    let text = "[world]\nsize = [10, 10]\npreroll = 1\n[terrain]\ncells = [10, 10]\n\
        [[event]]\nat = 1\nerase = { rect = [0, 0, 2, 10] }\nset = { look.trail = 2 }\n\
        [[event]]\nat = 0.5\npaint = { material = \"wall\", rect = [0, 0, 5, 10] }";
    let scene = Scene::parse(text).unwrap();
    for scene in [Scene::parse(&scene.freeze().unwrap().to_toml()).unwrap(), scene] {
        assert_eq!([30, 31, 60, 61].map(|ticks| total(&after(&scene, ticks), Wall)), [0, 50, 50, 30]);
        let mut world = on_cpu(&scene);
        world.step(61).unwrap();
        assert!(world.get("look.trail").unwrap().as_f64() == Some(2.0) && world.take_commands().is_empty());
    }
}

#[test]
fn mistakes_in_terrain_routes_and_events_get_their_line() {
    let cases: [(&str, &[&str]); 11] = [
        ("[terrain]\ncells = [8192, 8192]", &[":2:", "33554432"]),
        ("[terrain]\nshapes = [{ material = \"snad\", disc = [1, 2, 3] }]", &[":2:", "snad", "\"sand\""]),
        ("[terrain]\nshapes = [{ disk = [1, 2, 3] }]", &[":2:", "did you mean `disc`"]),
        ("[terrain]\nsources = [{ material = \"wall\", disc = [1, 2, 3] }]", &[":2:", "only the materials"]),
        ("[terrain]\nfall_speed = 1e9", &[":2:", "128 cells a tick"]),
        ("[route.home]\ndiagonals = true", &[":1:", "no `goal`"]),
        ("[route.home]\ngoal = [5000, 1]", &[":2:", "outside the world"]),
        ("[route.home]\ngoal = [1, 1]\n[flock.a]\ncount = 1\nroute = \"hmoe\"", &[":5:", "did you mean `home`"]),
        ("[flock.a]\ncount = 1\nfollow = 1", &[":3:", "no route"]),
        ("\n[[event]]\nat = 1\npaint = { disc = [1, 2, 3] }", &[":2:", "no terrain"]),
        ("\n[[event]]\nat = 1\nset = { world.tick_rate = 3 }", &[":2:", "fixed"]),
    ];
    for (text, parts) in cases {
        assert_says(&refusal(Scene::parse(text).and_then(|scene| scene.check())), parts);
    }
}

#[test]
fn sand_has_grain_and_a_lit_edge_and_water_darkens_with_depth() {
    let scene =
        scene([90, 90], |terrain| terrain.paint(Sand, rect([0, 20, 40, 70])).paint(Water, rect([50, 20, 40, 70])));
    let frame = frame_after(&mut on_cpu(&scene.look(Look::new().background("#102030"))), [90, 90], 0);
    let green = |first: u32, y: u32| (first..first + 40).map(|x| frame.pixel(x, y).unwrap()[1]).collect::<Vec<_>>();
    let level = |first: u32, y: u32| mean(green(first, y).into_iter().map(f64::from));
    assert!(
        level(0, 20) > level(0, 22) + 20.0
            && green(0, 50).iter().max().unwrap() - green(0, 50).iter().min().unwrap() > 10
    );
    assert!(level(50, 25) > level(50, 50) + 10.0 && level(50, 50) > level(50, 85) + 10.0);
    assert_eq!(frame.pixel(45, 50), Some([0x10, 0x20, 0x30, 255]));
}

#[test]
fn terrain_is_identical_everywhere_through_sleep_and_waking() {
    let gpus = gpus();
    for (size, edges) in [
        ([301, 41], Edges::Wrap),
        ([130, 36], Edges::Wrap),
        ([97, 50], Edges::Bounce),
        ([1, 1], Edges::Wrap),
        ([3, 7], Edges::Wrap),
    ] {
        assert_same(&gpus, &format!("{size:?}"), &mixed(size).edges(edges), |world| {
            world
                .apply(Command::Set(vec![
                    ("terrain.fall_speed".into(), 600.into()),
                    ("terrain.rays".into(), 1.into()),
                    ("terrain.caustics".into(), 1.into()),
                ]))
                .unwrap();
            world.step(70).unwrap();
            world.erase(Shape::Line([0.0, 0.0, 60.0, 45.0, 5.0])).unwrap();
            world.paint(Water, Shape::Disc([0.0, 3.0, 9.0])).unwrap();
            frame_after(world, [160, 90], 3)
        });
    }
    let taps = scene([70, 40], |terrain| {
        terrain
            .source(Sand, rect([9, 0, 9, 2]), 200.0)
            .source(Water, rect([40, 0, 9, 2]), 500.0)
            .drain(rect([60, 38, 5, 2]))
    });
    assert_same(&gpus, "taps", &taps, |world| frame_after(world, [35, 20], 90));
}

#[test]
fn water_that_falls_on_a_divider_leans_by_about_two_in_a_hundred() {
    let scene = scene_in(&sample("water-leans-left"));
    let on_the_left = |seed: u64| {
        let water = columns(&after(&scene.clone().seed(seed), 900), Material::Water);
        assert_eq!(water.iter().sum::<u32>(), 1200);
        f64::from(water[..100].iter().sum::<u32>())
    };
    let lean = mean((0..20).map(on_the_left)) / 600.0 - 1.0;
    assert!((0.01..0.03).contains(&lean), "{lean}");
}
