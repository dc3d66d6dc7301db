//! Routes that run straight, keep clear of walls, and prefer cheap ground.

use throng::Scene;
use throng::glam::DVec2;

use crate::support::*;

/// A world of 400 x 300 with cells of 4, in which a walker goes from (30, 40) to (370, 210).
fn walk(route: &str, rest: &str) -> Scene {
    let keys = format!(
        "world = {{ size = [400, 300], edges = 'bounce' }}\nterrain.cells = [100, 75]\nroute.r = {{ goal = [370, 210], {route} }}\n\
         flock.a.follow = 12\nflock.a.max_speed = 60\nflock.a.max_force = 3000\n{rest}"
    );
    placed(&[[30.0, 40.0, 0.0, 0.0]], &keys)
}

/// Where the walker is on each tick. It must arrive.
fn path_of(scene: &Scene) -> Vec<DVec2> {
    let mut world = on_cpu(scene);
    let path: Vec<_> = (0..800).map(|_| world.step(1).and_then(|()| world.agents("a")).unwrap()[0].position).collect();
    assert!(path[799].distance(DVec2::new(370.0, 210.0)) < 6.0, "it ends at {}", path[799]);
    path
}

#[test]
fn a_straight_route_crosses_open_ground_within_a_cell_or_two_of_the_line() {
    let straying = |route: &str| {
        let along = DVec2::new(340.0, 170.0).normalize();
        path_of(&walk(route, ""))
            .iter()
            .map(|at| along.perp_dot(*at - DVec2::new(30.0, 40.0)).abs())
            .fold(0.0, f64::max)
    };
    let [plain, straight] = ["diagonals = false", "straight = true"].map(straying);
    assert!(plain > 50.0 && straight < 6.0, "{plain} and {straight}");
    assert_says(&walk("diagonals = true", "").check().unwrap().advice.concat(), &["straight = true"]);

    let field = on_cpu(&walk("straight = true", "")).route("r").unwrap();
    for (column, row) in (0..7500).map(|index| (index % 100, index / 100)) {
        let exact = DVec2::new(f64::from(column) - 92.0, f64::from(row) - 52.0).length();
        let excess = field.get(column, row).unwrap().unwrap() - exact;
        assert!((-0.1..1.5).contains(&excess), "{excess} at {column}, {row}");
    }
}

#[test]
fn a_route_keeps_clear_of_a_wall_but_still_takes_a_narrow_door() {
    let post = "terrain.shapes = [{ material = 'wall', disc = [200, 125, 30] }]";
    let nearest = |route: &str| {
        path_of(&walk(route, post))
            .iter()
            .map(|at| at.distance(DVec2::new(200.0, 125.0)) - 30.0)
            .fold(f64::MAX, f64::min)
    };
    let [grazing, clear] = ["straight = true", "straight = true, clearance = 24"].map(nearest);
    assert!(grazing < 8.0 && clear > 20.0, "{grazing} and {clear}");
    let door = "terrain.shapes = [{ material = 'wall', rect = [200, 0, 8, 100] }, { material = 'wall', rect = [200, 112, 8, 188] }]";
    path_of(&walk("straight = true, clearance = 24", door));
    assert_says(&refusal(walk("clearance = 300", "").check()), &["route.r.clearance", "64"]);
}

#[test]
fn a_route_goes_round_dear_ground_and_out_of_its_way_for_a_road() {
    let marsh = path_of(&walk("straight = true, cost_mask = 'm'", "mask.m.shape = { disc = [200, 125, 50] }"));
    assert!(marsh.iter().all(|at| at.distance(DVec2::new(200.0, 125.0)) > 44.0));
    let road = "mask.m.shape = { rect = [0, 260, 400, 20] }";
    assert!(path_of(&walk("straight = true, cost_mask = 'm', cost = 0.1", road)).iter().any(|at| at.y > 258.0));
    // Along the goal's row, ten cells cost 3 each.
    let field =
        on_cpu(&walk("cost_mask = 'm', cost = 3", "mask.m.shape = { rect = [200, 0, 40, 300] }")).route("r").unwrap();
    assert_eq!([62, 40].map(|column| field.get(column, 52).unwrap()), [Some(30.0), Some(72.0)]);
}

#[test]
fn weighted_fields_are_the_same_on_every_device_as_sand_falls_and_resume() {
    let gpus = gpus();
    for edges in ["wrap", "bounce"] {
        let text = format!(
            "world = {{ size = [150, 100], edges = '{edges}' }}\nmask.m = {{ shape = {{ disc = [70, 50, 30] }}, scale = {{ keys = [[0, 1], [0.1, 1.2]], ease = 'step' }} }}\n\
             terrain = {{ cells = [75, 50], rooms = [25, 17], sources = [{{ disc = [30, 10, 3] }}] }}\n\
             route.a = {{ goal = [31, 63], straight = true, clearance = 7, cost_mask = 'm', refresh = 0.1 }}\n\
             route.b = {{ goal = [5, 5], diagonals = true, cost_mask = 'm', cost = 0.3, horizon = 60 }}\n\
             route.c = {{ goal = [120, 80], clearance = 4 }}\nroute.d.goal = [9, 90]\nflock.a = {{ count = 99, follow = 3, route = 'a' }}"
        );
        let scene = Scene::parse(&text).unwrap();
        assert_same(&gpus, edges, &scene, |world| frame_after(world, [60, 40], 8));
        assert_resumes(&gpus[..1], &scene, [4, 4]);
    }
}
