//! Route fields, against published lengths and a plain Dijkstra.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use throng::Material::{Sand, Wall};
use throng::glam::{DVec2, IVec2};
use throng::{Device, Edges, Flock, Goal, Route, RouteConfig, RouteFields, Scene, Shape, Terrain, World};

use crate::support::*;

struct Maze {
    size: IVec2,
    walls: Vec<u32>,
    wraps: bool,
    diagonals: bool,
}

impl Maze {
    fn dijkstra(&self, goal: &[[u32; 2]], horizon: f64) -> Vec<Option<f64>> {
        let open = |at: IVec2| {
            let at = if self.wraps { at.rem_euclid(self.size) } else { at };
            let index = (at.min_element() >= 0 && at.cmplt(self.size).all()).then_some(at.y * self.size.x + at.x)?;
            (self.walls[index as usize] == 0).then_some(index)
        };
        let mut heap: BinaryHeap<_> = goal
            .iter()
            .filter_map(|&[x, y]| open(IVec2::new(x as i32, y as i32)))
            .map(|index| Reverse((0, index)))
            .collect();
        let mut found = vec![None; self.walls.len()];
        while let Some(Reverse((cost, index))) = heap.pop() {
            if found[index as usize].is_some() || f64::from(cost) / 408.0 > horizon {
                continue;
            }
            found[index as usize] = Some(f64::from(cost) / 408.0);
            let at = IVec2::new(index % self.size.x, index / self.size.x);
            for step in (0..9).map(|i| IVec2::new(i % 3 - 1, i / 3 - 1)) {
                let slanting = step.element_product() != 0;
                if !slanting
                    || self.diagonals && open(at + step * IVec2::X).is_some() && open(at + step * IVec2::Y).is_some()
                {
                    heap.extend(open(at + step).map(|next| Reverse((cost + if slanting { 577 } else { 408 }, next))));
                }
            }
        }
        found
    }

    /// The CPU device through a world, and each adapter through `RouteFields`.
    fn assert_solved(&self, gpus: &[Device], goals: &[Vec<[u32; 2]>], horizon: Option<u32>) {
        let (size, folder) = (self.size.as_uvec2().to_array(), tempfile::tempdir().unwrap());
        let rows = self
            .walls
            .chunks(size[0] as usize)
            .map(|row| row.iter().map(|&wall| if wall == 0 { '.' } else { '@' }).chain(['\n']).collect::<String>());
        std::fs::write(
            folder.path().join("a.map"),
            format!("width {}\nheight {}\nmap\n{}", size[0], size[1], rows.collect::<String>()),
        )
        .unwrap();
        let mut scene = Scene::new(size).edges(if self.wraps { Edges::Wrap } else { Edges::Bounce });
        for (index, goal) in goals.iter().enumerate() {
            let goal = Goal::Points(goal.iter().map(|cell| DVec2::from(cell.map(f64::from)) + 0.5).collect());
            scene = scene.route(
                &index.to_string(),
                Route::to(goal).diagonals(self.diagonals).horizon(horizon.unwrap_or(0).into()),
            );
        }
        let mut world = on_cpu(&scene.terrain(Terrain::default().file(folder.path().join("a.map").to_str().unwrap())));
        let expected: Vec<_> =
            goals.iter().map(|goal| self.dijkstra(goal, horizon.map_or(f64::MAX, f64::from))).collect();
        let label = format!("{size:?}, wraps {}, diagonals {}, horizon {horizon:?}", self.wraps, self.diagonals);
        assert!(
            expected
                .iter()
                .enumerate()
                .all(|(index, expected)| world.route(&index.to_string()).unwrap().cells() == expected),
            "cpu: {label}"
        );
        let config = RouteConfig::new(size, goals.len() as u32).wrap(self.wraps).diagonals(self.diagonals);
        let config = horizon.into_iter().fold(config, |config, cells| config.horizon(cells, 4));
        for gpu in gpus {
            let mut fields = RouteFields::new(gpu, &config, &storage(gpu, bytemuck::cast_slice(&self.walls))).unwrap();
            let slots: Vec<_> = goals.iter().map(|goal| fields.want(goal).unwrap()).collect();
            fields.solve().unwrap();
            assert!(
                slots.iter().zip(&expected).all(|(&slot, expected)| fields.distances(slot).unwrap() == *expected),
                "{gpu:?}: {label}"
            );
        }
    }
}

#[test]
fn fields_equal_dijkstra_on_random_maps() {
    let (gpus, mut state, mut pockets) = (gpus(), 1u64, 0);
    let mut random = |below: u32| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as u32 % below
    };
    for (case, size) in
        [[70, 45], [33, 64], [17, 17], [1, 40], [2, 2], [100, 3]].into_iter().flat_map(|size| [size; 8]).enumerate()
    {
        let walls = (0..size[0] * size[1]).map(|_| u32::from(random(100) < 32) * 7).collect();
        let maze =
            Maze { size: size.map(|side| side as i32).into(), walls, wraps: case & 1 != 0, diagonals: case & 2 != 0 };
        let horizon = (case & 4 != 0).then_some(11);
        let mut cell = || size.map(&mut random);
        let goals = [
            vec![cell()],
            vec![[0, 0], size.map(|side| side.min(4) - 1)],
            if horizon.is_none() { vec![cell(), cell(), cell()] } else { vec![cell()] },
        ];
        pockets += maze
            .dijkstra(&goals[2], f64::MAX)
            .iter()
            .zip(&maze.walls)
            .filter(|(found, wall)| found.is_none() && **wall == 0)
            .count();
        maze.assert_solved(&gpus, &goals, horizon);
    }
    assert!(pockets > 1000);
}

#[test]
fn a_serpentine_one_cell_wide_over_512x512_is_exact() {
    let wall = |x: u32, y: u32| y % 2 == 1 && x != if y % 4 == 1 { 511 } else { 0 };
    let maze = Maze {
        size: IVec2::splat(512),
        walls: (0..512 * 512).map(|i| wall(i % 512, i / 512).into()).collect(),
        wraps: false,
        diagonals: true,
    };
    assert_eq!(maze.dijkstra(&[[0, 0]], f64::MAX)[511 * 512], Some(256.0 * 513.0 - 1.0));
    maze.assert_solved(&gpus(), &[vec![[0, 0]]], None);
}

#[test]
#[cfg_attr(not(test_data), ignore = "THRONG_TEST_DATA is not set")]
fn lengths_equal_the_published_optima_of_the_moving_ai_benchmarks() {
    let (gpus, maps) = (gpus(), test_data("movingai", "map"));
    assert!(maps.len() >= 2);
    for map in maps {
        let text = std::fs::read_to_string(map.with_added_extension("scen")).unwrap();
        let problems: Vec<Vec<f64>> = text
            .lines()
            .skip(1)
            .map(|line| line.split('\t').skip(2).map(|field| field.parse().unwrap()).collect())
            .collect();
        assert!(problems.len() > 100);
        for (problems, device) in problems
            .chunks(200)
            .flat_map(|chunk| gpus.iter().cloned().chain([Device::cpu()]).map(move |device| (chunk, device)))
        {
            let scene = Scene::new([problems[0][0], problems[0][1]])
                .edges(Edges::Bounce)
                .terrain(Terrain::default().file(map.to_str().unwrap()));
            let add = |scene: Scene, (index, problem): (usize, &Vec<f64>)| {
                scene.route(&index.to_string(), Route::to([problem[4] + 0.5, problem[5] + 0.5]).diagonals(true))
            };
            let mut world = World::on(&problems.iter().enumerate().fold(scene, add), device.clone()).unwrap();
            for (index, problem) in problems.iter().enumerate() {
                let found = world
                    .route(&index.to_string())
                    .unwrap()
                    .get(problem[2] as u32, problem[3] as u32)
                    .unwrap()
                    .unwrap();
                assert!((found - problem[6]).abs() <= 1e-4 * problem[6], "{device:?}: {found} for {problem:?}");
            }
        }
    }
}

fn corridor() -> Scene {
    Scene::new([30, 60])
        .edges(Edges::Bounce)
        .terrain(Terrain::new([30, 60]))
        .route("home", Route::to([0.5, 59.5]).refresh(1.0))
}

fn from_the_right(world: &mut World) -> Option<f64> {
    world.route("home").unwrap().get(29, 59).unwrap()
}

#[test]
fn a_field_follows_goals_and_walls_at_once_and_sand_at_its_refresh() {
    for device in gpus().iter().cloned().chain([Device::cpu()]) {
        let mut world = World::on(&corridor(), device).unwrap();
        assert_eq!(from_the_right(&mut world), Some(29.0));
        world.set("route.home.goal", [4.5, 59.5]).unwrap();
        world.step(1).unwrap();
        assert_eq!(from_the_right(&mut world), Some(25.0));
        world.paint(Wall, Shape::Rect([10.0, 58.0, 1.0, 2.0])).unwrap();
        world.paint(Sand, Shape::Rect([20.0, 0.0, 1.0, 1.0])).unwrap();
        world.step(1).unwrap();
        assert_eq!(from_the_right(&mut world), Some(29.0));
        world.step(59).unwrap();
        let landed = (0..30).find(|&x| world.terrain().unwrap().get(x, 59) == Some(Sand)).unwrap();
        assert!(world.route("home").unwrap().get(landed, 59).unwrap().is_some());
        world.step(1).unwrap();
        assert_eq!(world.route("home").unwrap().get(landed, 59), Some(None));
    }
}

#[test]
fn the_table_shares_equal_goals_and_frees_unwanted_ones() {
    let scene = corridor().route("same", Route::to([0.2, 59.9])).route("away", Route::to([9, 9]).resident(false));
    let mut world = on_cpu(&scene.flock("a", Flock::new(1).route("away")));
    let mut counts_with = |follow: f64| {
        world.set("flock.a.follow", follow).unwrap();
        world.step(1).unwrap();
        (world.stats().unwrap().live_routes, world.stats().unwrap().peak_routes, world.route("away").is_ok())
    };
    assert_eq!([0.0, 1.0, 0.0].map(&mut counts_with), [(1, 1, false), (2, 2, true), (1, 2, false)]);
}

#[test]
fn a_horizon_bounds_memory_and_a_goal_may_be_a_shape_or_a_mask() {
    let big = |horizon: f64| {
        Scene::new([4096, 4096]).terrain(Terrain::new([4096, 4096])).route("a", Route::to([5, 5]).horizon(horizon))
    };
    assert!(big(0.0).check().unwrap().gpu_memory - big(50.0).check().unwrap().gpu_memory > 4 * 4090 * 4090);
    let mut world = on_cpu(&corridor().route("home", Route::to([5, 5]).horizon(3.0)));
    assert_says(&refusal(world.set("route.home.goal", [[1, 1], [25, 50]])), &["horizon", "room for"]);

    let (rect, scene) = (Shape::Rect([0.0, 0.0, 10.0, 30.0]), corridor());
    let [masked, shaped] = [Shape::Mask("m".into()), rect.clone()].map(|goal| {
        on_cpu(&scene.clone().mask("m", throng::Mask::new().shape(rect.clone())).route("home", Route::to(goal)))
            .route("home")
            .unwrap()
    });
    assert!(masked == shaped && shaped.get(29, 59) == Some(Some(50.0)));
}

#[test]
fn route_fields_keep_pinned_slots_and_refuse_misuse() {
    let (gpus, config) = (gpus(), RouteConfig::new([4, 1], 2));
    let walls = storage(&gpus[0], &[0; 16]);
    let mut fields = RouteFields::new(&gpus[0], &config, &walls).unwrap();
    let [pinned, passing] = [0, 1].map(|x| fields.want(&[[x, 0]]).unwrap());
    fields.pin(pinned, true).unwrap();
    assert_says(&refusal(fields.want(&[[2, 0]])), &["all 2 slots"]);
    assert_says(&refusal(fields.want(&[[4, 0]])), &["outside"]);
    assert_says(&refusal(fields.distances(passing)), &["no solved field"]);
    fields.solve().unwrap();
    gpus[0].wgpu().unwrap().1.write_buffer(&walls, 8, &[1, 0, 0, 0]);
    fields.walls_changed();
    fields.solve().unwrap();
    assert_eq!((fields.live(), fields.peak()), (1, 2));
    assert_eq!(fields.distances(pinned).unwrap(), [Some(0.0), Some(1.0), None, None]);
    assert_says(&refusal(RouteFields::new(&gpus[0], &RouteConfig::new([5, 1], 1), &walls)), &["20 bytes"]);
    assert_says(&refusal(RouteFields::new(&gpus[0], &RouteConfig::new([9000, 9000], 900), &walls)), &["horizon"]);
    let too_large = RouteFields::new(&gpus[0], &RouteConfig::new([9000, 9000], 900), &walls).unwrap_err();
    assert_eq!(too_large.kind(), throng::ErrorKind::TooLarge);
}

#[test]
fn a_dropped_solve_is_done_again_by_the_next() {
    let gpus = gpus();
    let walls = storage(&gpus[0], &[0; 4 * 128 * 128]);
    let mut fields = RouteFields::new(&gpus[0], &RouteConfig::new([128, 128], 1), &walls).unwrap();
    let slot = fields.want(&[[0, 0]]).unwrap();
    fields.pin(slot, true).unwrap();
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    assert!(std::pin::pin!(fields.solve_async()).poll(&mut context).is_pending());
    assert_says(&refusal(fields.distances(slot)), &["no solved field"]);
    fields.solve().unwrap();
    assert_eq!(fields.distances(slot).unwrap()[127], Some(127.0));
}

#[test]
fn dumps_hold_the_terrain_and_each_route() {
    let folder = tempfile::tempdir().unwrap();
    let scene = "world = { size = [3, 2], edges = 'bounce' }\nroute.home = { goal = [0.5, 0.5], diagonals = true }\n\
        terrain = { cells = [3, 2], shapes = [{ rect = [2, 0, 1, 1] }, { material = 'water', rect = [0, 1, 1, 1] }] }";
    std::fs::write(folder.path().join("a.toml"), scene).unwrap();
    assert_says(
        &throng(folder.path(), "run a.toml --ticks 0 --json --dump .", 0).0,
        &["\"live_routes\":1", "\"moving_grains\":0"],
    );
    let [terrain, route] =
        ["terrain.csv", "route.home.csv"].map(|name| std::fs::read_to_string(folder.path().join(name)).unwrap());
    assert_eq!(
        (terrain.as_str(), route),
        ("0,0,1\n3,0,0\n", format!("0,1,-1\n1,{},{}\n", 577.0 / 408.0, 985.0 / 408.0))
    );
}
