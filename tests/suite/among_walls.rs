//! Agents in terrain.

use throng::Material::{Sand, Wall, Water};
use throng::glam::DVec2;
use throng::{Agent, Command, Edges, Flock, Habitat, Look, Route, Scene, Shape, Spawn, Sprite, Terrain, World};

use crate::support::*;

fn buried(world: &mut World) -> usize {
    let (grid, size) = (world.terrain().unwrap(), world.size());
    let cell = |agent: &Agent| (agent.position * DVec2::from(grid.size().map(f64::from)) / size).as_uvec2();
    world
        .agents("a")
        .unwrap()
        .iter()
        .filter(|agent| matches!(grid.get(cell(agent).x, cell(agent).y).unwrap(), Wall | Sand))
        .count()
}

/// Back and forth between walls one cell thick, with a blind pocket on the way.
fn maze(flock: Flock, diagonals: bool) -> Scene {
    let walls = [
        [100.0, 0.0, 100.0, 240.0],
        [200.0, 60.0, 200.0, 300.0],
        [300.0, 0.0, 300.0, 250.0],
        [200.0, 150.0, 270.0, 190.0],
    ];
    let terrain = walls
        .into_iter()
        .fold(Terrain::new([133, 100]), |terrain, [a, b, c, d]| terrain.paint(Wall, Shape::Line([a, b, c, d, 0.0])));
    Scene::new([400, 300])
        .edges(Edges::Bounce)
        .terrain(terrain)
        .route("home", Route::to([370, 40]).diagonals(diagonals))
        .flock("a", flock)
}

#[test]
fn a_routed_flock_reaches_the_goal_of_a_maze_and_is_never_in_a_wall() {
    for (flock, diagonals) in
        [(Flock::new(3000), false), (three_rules(3000).cohesion(0.2).alignment(0.5).avoid(1.0), true)]
    {
        let mut world = on_cpu(&maze(flock.follow(4.0).max_speed(120.0), diagonals));
        let mut arrived = vec![false; 3000];
        for _ in 0..1500 {
            assert_eq!(buried(&mut world), 0);
            world.step(1).unwrap();
            world
                .agents_in("a", [345, 15], [50, 50])
                .unwrap()
                .iter()
                .for_each(|agent| arrived[agent.id as usize] = true);
        }
        let count = arrived.iter().filter(|&&arrived| arrived).count();
        assert!(count >= 2970, "{count} of 3000, with diagonals {diagonals}");
    }
    let control = agents_after(&maze(Flock::new(3000).seek(4.0).target([370, 40]).max_speed(120.0), false), 1500);
    assert!(control.iter().filter(|agent| agent.position.x > 300.0).count() < 1500);
}

#[test]
fn where_there_is_no_way_agents_go_straight_for_the_nearest_goal() {
    let route = Route::to(throng::Goal::Points(vec![DVec2::new(10.0, 50.0), DVec2::new(190.0, 50.0)])).horizon(1.0);
    let flock = Flock::new(50).follow(3.0).spawn_speed(0.0).spawn(Spawn::Disc([130.0, 50.0, 1.0]));
    let agents = agents_after(&Scene::new([200, 100]).route("far", route).flock("a", flock), 10);
    assert!(agents.iter().all(|agent| agent.velocity.normalize().x > 0.99));
}

#[test]
fn nobody_tunnels_through_a_thin_wall_at_any_speed() {
    for (speed, edges) in [(30.0, Edges::Wrap), (2000.0, Edges::Bounce), (17_900.0, Edges::Wrap)] {
        let corners = [[200.0, 20.0], [330.0, 150.0], [187.0, 281.0], [60.0, 160.0], [200.0, 20.0]];
        let fence = corners.windows(2).fold(Terrain::new([401, 299]), |terrain, ends| {
            terrain.paint(Wall, Shape::Line([ends[0][0], ends[0][1], ends[1][0], ends[1][1], 0.0]))
        });
        let flock = Flock::new(400)
            .spawn(Spawn::Disc([195.0, 150.0, 80.0]))
            .max_speed(speed)
            .min_speed(speed)
            .flee(3.0)
            .wander(2.0);
        let mut world = on_cpu(&Scene::new([400, 300]).edges(edges).terrain(fence).flock("a", flock));
        for _ in 0..400 {
            world.step(1).unwrap();
            // The corner of an open cell can reach a little over the ideal line.
            let inside = |agent: &Agent| {
                corners.windows(2).all(|ends| {
                    (DVec2::from(ends[1]) - DVec2::from(ends[0]))
                        .normalize()
                        .perp_dot(agent.position - DVec2::from(ends[0]))
                        > -0.5
                })
            };
            assert!(buried(&mut world) == 0 && world.agents("a").unwrap().iter().all(inside), "{speed}");
        }
    }
}

#[test]
fn avoid_brakes_and_turns_to_the_clearer_side_before_a_wall() {
    let approach = |avoid: f64, slant: f64| {
        let terrain =
            Terrain::new([200, 200]).paint(Wall, Shape::Line([150.0 - slant, 0.0, 150.0 + slant, 200.0, 2.0]));
        let mut world = on_cpu(
            &Scene::new([200, 200])
                .terrain(terrain)
                .flock("a", Flock::new(1).avoid(avoid).max_speed(100.0).max_force(1000.0)),
        );
        world.set_agents("a", &[Agent::new(0, [100, 100], [100, 0])]).unwrap();
        world.step(25).unwrap();
        world.agents("a").unwrap()[0].velocity
    };
    assert!(approach(0.0, 40.0).distance(DVec2::new(100.0, 0.0)) < 0.01);
    let [down, up] = [40.0, -40.0].map(|slant| approach(6.0, slant));
    assert!(down.y > 20.0 && up.y < -20.0 && down.x < 85.0 && up.x < 85.0, "{down}, {up}");
    assert!(approach(6.0, 0.0).y.abs() > 20.0);
}

#[test]
fn nothing_spawns_in_solids_and_a_buried_flock_comes_up() {
    let terrain = Terrain::new([100, 100])
        .paint(Wall, Shape::Disc([50.0, 80.0, 15.0]))
        .paint(Water, Shape::Rect([0.0, 90.0, 20.0, 10.0]));
    let scene = |flock: Flock| {
        Scene::new([100, 100]).edges(Edges::Bounce).terrain(terrain.clone()).flock("a", flock.max_speed(5.0))
    };
    assert_eq!(buried(&mut on_cpu(&scene(Flock::new(500).spawn(Spawn::Disc([50.0, 80.0, 3.0]))))), 0);
    assert_eq!(
        on_cpu(&scene(Flock::new(500).habitat(Habitat::Water).spawn(Spawn::Rect([0.0, 70.0, 30.0, 30.0]))))
            .agents_in("a", [0, 90], [20, 10])
            .unwrap()
            .len(),
        500
    );

    let mut world = on_cpu(&scene(Flock::new(2000)));
    assert_eq!(buried(&mut world), 0);
    world.paint(Sand, Shape::Rect([0.0, 10.0, 100.0, 90.0])).unwrap();
    world.step(1).unwrap();
    assert_eq!(world.agents_in("a", [0, 0], [100, 10]).unwrap().len(), 2000);
    world.paint(Wall, Shape::Rect([0.0, 0.0, 100.0, 100.0])).unwrap();
    world.step(3).unwrap();
    world.erase(Shape::Rect([60.0, 60.0, 20.0, 20.0])).unwrap();
    world.step(30).unwrap();
    assert_eq!(buried(&mut world), 0);
}

fn pond(drag: f64) -> Scene {
    let terrain = Terrain::new([200, 100])
        .paint(Water, Shape::Rect([0.0, 30.0, 90.0, 70.0]))
        .paint(Wall, Shape::Rect([90.0, 20.0, 10.0, 80.0]));
    let fish = Flock::new(300)
        .habitat(Habitat::Water)
        .sprite(Sprite::Fish)
        .max_speed(0.0)
        .drag(drag)
        .spawn(Spawn::Rect([50.0, 50.0, 40.0, 40.0]));
    Scene::new([200, 100])
        .edges(Edges::Bounce)
        .terrain(terrain)
        .flock("a", fish)
        .event(1.0, Command::Erase(None, Shape::Rect([90.0, 0.0, 10.0, 100.0])))
}

#[test]
fn digging_a_trench_pulls_fish_along() {
    let middle = |drag: f64, ticks: u64| mean(agents_after(&pond(drag), ticks).iter().map(|agent| agent.position.x));
    assert!(middle(1.0, 60) == middle(1.0, 0) && middle(0.0, 400) == middle(0.0, 0));
    assert!(middle(1.0, 400) > middle(1.0, 0) + 20.0, "{} from {}", middle(1.0, 400), middle(1.0, 0));
}

#[test]
fn fish_are_opaque_in_id_order_face_their_way_and_beat_their_tails() {
    let school = |velocities: [[f64; 2]; 2], size: [u32; 2], ticks: u64| {
        let flock = Flock::new(2)
            .sprite(Sprite::Fish)
            .size(80.0)
            .palette(["red", "blue"])
            .color_by(throng::ColorBy::Id)
            .max_speed(0.0);
        let mut world = on_cpu(&Scene::new([120, 120]).flock("a", flock).look(Look::new().background("lime")));
        world.set_agents("a", &[0, 1].map(|id| Agent::new(id, [60, 60], velocities[id as usize]))).unwrap();
        frame_after(&mut world, size, ticks)
    };
    let crossed = school([[0.0, 1.0], [1.0, 0.0]], [120; 2], 0);
    let strongest = |x: u32, y: u32| (0..3).max_by_key(|&channel| crossed.pixel(x, y).unwrap()[channel]).unwrap();
    assert_eq!([(60, 60), (60, 80), (80, 62), (80, 80)].map(|(x, y)| strongest(x, y)), [2, 0, 2, 1]);
    assert_eq!(crossed.pixel(60, 60), school([[1.0, 0.0]; 2], [120; 2], 0).pixel(60, 60));
    assert!(crossed.pixel(70, 53).unwrap()[2] < crossed.pixel(70, 64).unwrap()[2], "the back is darker than the belly");
    let later = school([[0.0, 1.0], [1.0, 0.0]], [120; 2], 8);
    let changed = |columns: std::ops::Range<u32>| {
        columns
            .flat_map(|x| (45..75).map(move |y| (x, y)))
            .filter(|&(x, y)| {
                let [before, after] = [&crossed, &later].map(|frame| frame.pixel(x, y) == Some([0, 255, 0, 255]));
                before != after
            })
            .count()
    };
    assert!(changed(20..40) > 4 * changed(80..100) + 20);
    assert_ne!(school([[1.0, 0.0]; 2], [3, 3], 0).pixel(1, 1), Some([0, 255, 0, 255]));
}

#[test]
fn agents_in_terrain_are_identical_everywhere() {
    let gpus = gpus();
    let mut fish = pond(1.5)
        .look(Look::new().trail(0.1))
        .flock("b", three_rules(200).avoid(4.0).sprite(Sprite::Fish).size(22.0).palette("ember"));
    fish.set("terrain.caustics", 1).unwrap();
    assert_same(&gpus, "pond", &fish, |world| frame_after(world, [200, 100], 100));
    for edges in [Edges::Wrap, Edges::Bounce] {
        let flock = three_rules(800).follow(3.0).avoid(2.0).max_speed(900.0).bounds([3.0, 5.0, 390.0, 280.0]);
        assert_same(&gpus, "maze", &maze(flock, true).edges(edges), |world| {
            world.step(20).unwrap();
            world.paint(Sand, Shape::Disc([150.0, 150.0, 70.0])).unwrap();
            world.paint(Wall, Shape::Rect([330.0, 0.0, 70.0, 300.0])).unwrap();
            world.step(35).unwrap();
            world.paint(Wall, Shape::Rect([0.0, 100.0, 400.0, 200.0])).unwrap();
            frame_after(world, [133, 100], 2)
        });
    }
}

#[test]
fn fish_that_the_water_leaves_find_their_way_back() {
    let fallen = scene_in(&sample("fish-stranded"));
    // These start on a shelf, behind a ledge, far from a pond in the other corner.
    let mut marooned = fallen.clone();
    let shapes = "[{ rect = [0, 60, 120, 8] }, { rect = [100, 44, 8, 16] }, { rect = [132, 132, 8, 68] }, \
                  { material = 'water', rect = [140, 140, 60, 60] }]";
    marooned.set("terrain.shapes", throng::Value::parse(shapes)).unwrap();
    // No rule of these needs a heading, but the way back does.
    let mut blind = marooned.clone();
    blind.set("flock.fish.wander", 0).and_then(|()| blind.set("flock.fish.view_angle", 360)).unwrap();
    for scene in [fallen, marooned, blind] {
        let mut world = on_cpu(&scene);
        let on_shelf = |id: u32| throng::Agent::new(id, [10.0 + f64::from(id), 50.0], [0, 0]);
        world.set_agents("fish", &(0..50).map(on_shelf).collect::<Vec<_>>()).unwrap();
        world.step(3600).unwrap();
        let terrain = world.terrain().unwrap();
        for fish in world.agents("fish").unwrap() {
            let cell = (fish.position / 4.0).as_uvec2().min(throng::glam::UVec2::splat(49));
            assert_eq!(terrain.cells()[(cell.y * 50 + cell.x) as usize], throng::Material::Water, "{fish:?}");
        }
        assert_same(&gpus(), "fish", &scene, |world| {
            world.set_agents("fish", &(0..50).map(on_shelf).collect::<Vec<_>>()).unwrap();
            frame_after(world, [50, 50], 300)
        });
    }
}
