//! Collapse is ordinary use: work stays bounded, and nobody is favoured.

use throng::glam::DVec2;
use throng::{Agent, Flock, Look, Scene, Spawn};

use crate::support::*;

fn heap(count: u32, radius: f64) -> Scene {
    Scene::new([600, 400]).flock("a", three_rules(count).spawn(Spawn::Disc([300.0, 200.0, radius])))
}

fn checks_each(scene: &Scene) -> f64 {
    let mut world = on_cpu(scene);
    world.step(1).unwrap();
    let stats = world.stats().unwrap();
    stats.neighbour_checks as f64 / stats.agents as f64
}

#[test]
fn work_per_agent_is_bounded_however_tight_the_heap() {
    let uniform = checks_each(&Scene::new([600, 400]).flock("a", three_rules(200_000)));
    assert!((42.0..46.0).contains(&uniform), "{uniform}");
    assert!(checks_each(&heap(200_000, 0.0)) < uniform);
    for radius in [1.0, 5.0, 20.0, 50.0, 60.0] {
        assert!(checks_each(&heap(200_000, radius)) <= 1024.0, "{radius}");
    }
}

#[test]
fn ordinary_scenes_are_exact_and_stats_count_the_rest() {
    let crowded = |scene: &Scene| {
        let mut world = on_cpu(scene);
        world.step(1).unwrap();
        world.stats().unwrap().crowded_agents
    };
    // 250 neighbours each, with the largest last row and column that there can be.
    let dense = three_rules(31_800).perception_radius(10.0);
    assert_eq!(crowded(&Scene::new([199.9, 199.9]).flock("a", dense.clone())), 0);
    assert_eq!(crowded(&Scene::new([5, 5]).flock("a", dense.count(1000))), 0);
    assert_eq!(crowded(&heap(1000, 0.0)), 0);
    assert_eq!(crowded(&heap(5000, 0.0)), 5000);
}

#[test]
fn a_sample_weighs_as_much_as_those_that_it_stands_for() {
    // Heaps on either side would look alike unweighted, since each is sampled down to about the same number.
    for (left, right) in [(9000, 1500), (1500, 9000)] {
        let flock =
            Flock::new(1 + left + right).perception_radius(20.0).cohesion(1.0).view_angle(360.0).max_speed(100.0);
        let pulls = (0..20).map(|seed| {
            let mut world = on_cpu(&Scene::new([600, 400]).seed(seed).flock("a", flock.clone()));
            let x = |id: u32| {
                if id == 0 {
                    300
                } else if id <= left {
                    288
                } else {
                    312
                }
            };
            world
                .set_agents("a", &(0..=left + right).map(|id| Agent::new(id, [x(id), 210], [0, 0])).collect::<Vec<_>>())
                .unwrap();
            world.step(1).unwrap();
            world.agent("a", 0).unwrap().unwrap().velocity.x
        });
        assert_eq!(pulls.filter(|pull| (*pull > 0.0) == (right > left)).count(), 20);
    }
}

#[test]
fn a_collapsed_flock_saturates_then_disperses_evenly() {
    let mut drift = DVec2::ZERO;
    for seed in 0..6 {
        let flock = Flock::new(20_000)
            .spawn(Spawn::Disc([300.0, 200.0, 0.0]))
            .spawn_speed(0.0)
            .cohesion(0.8)
            .seek(5.0)
            .size(4.0);
        let mut world = on_cpu(&Scene::new([600, 400]).seed(seed).flock("a", flock).look(Look::new().exposure(100.0)));
        assert_eq!(frame_after(&mut world, [600, 400], 10).pixel(300, 200), Some([255; 4]));
        assert_eq!(world.stats().unwrap().crowded_agents, 20_000);
        world.edit_flock("a", |flock| flock.seek(0.0).cohesion(0.0).separation(3.0)).unwrap();
        world.step(240).unwrap();
        let offsets: Vec<_> =
            world.agents("a").unwrap().iter().map(|agent| agent.position - DVec2::new(300.0, 200.0)).collect();
        let spread = mean(offsets.iter().map(|offset| offset.length()));
        let crowded = world.stats().unwrap().crowded_agents;
        assert!(spread > 30.0 && crowded < 6000, "{spread}, {crowded}");
        drift += offsets.iter().sum::<DVec2>() / 20_000.0 / spread / 6.0;
    }
    assert!(drift.length() < 0.05, "{drift}");
}
