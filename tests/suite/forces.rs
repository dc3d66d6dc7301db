//! Many forces, and flocks whose ticks skip their traits.

use throng::glam::DVec2;
use throng::{ColorBy, Edges, Fit, Flock, Force, Look, Scene, Spawn, View};

use crate::support::*;

/// Vortices and attractors of many ranges, some of them beyond the world's edge.
fn scattered(count: u32) -> Vec<(DVec2, f64, [f64; 2])> {
    let share = |index: u32, step: f64| (f64::from(index) * step).fract();
    let force = |index: u32| {
        let position = DVec2::new(share(index, 0.754_877) * 340.0 - 20.0, share(index, 0.569_84) * 240.0 - 20.0);
        let range = if index == 7 { 500.0 } else { 3.0 + 30.0 * share(index, 0.618_034).powi(3) };
        (position, range, if index.is_multiple_of(2) { [1.0, 0.0] } else { [0.0, 1.0] })
    };
    (0..count).map(force).collect()
}

fn among(forces: &[(DVec2, f64, [f64; 2])], scene: Scene) -> Scene {
    forces.iter().zip(0..).fold(scene, |scene, (&(position, range, [attract, swirl]), index)| {
        scene.force(&format!("f{index}"), Force::at(position).range(range).attract(attract).swirl(swirl))
    })
}

#[test]
fn one_tick_among_hundreds_of_forces_matches_their_formula() {
    let (forces, size) = (scattered(300), DVec2::new(300.0, 200.0));
    for edges in [Edges::Wrap, Edges::Bounce] {
        let flock = Flock::new(2000).max_speed(100.0).spawn_speed(0.0).max_force(1e6);
        let mut world = on_cpu(&among(&forces, Scene::new(size).edges(edges).flock("a", flock)));
        let before = world.agents("a").unwrap();
        world.step(1).unwrap();
        for (before, after) in before.iter().zip(world.agents("a").unwrap()) {
            let steering = |&(position, range, [attract, swirl]): &(DVec2, f64, [f64; 2])| {
                let offset = position - before.position;
                let offset = if edges == Edges::Wrap { shortest(offset, size) } else { offset };
                (1.0 - offset.length() / range).max(0.0)
                    * (offset.normalize() * attract - offset.normalize().perp() * swirl)
            };
            let expected = forces.iter().map(steering).sum::<DVec2>() * 100.0 / 60.0;
            let is_at_edge = before.position.min(size - before.position).min_element() < 1.0;
            assert!(is_at_edge || after.velocity.distance(expected) < 0.1, "{after:?} should move at {expected}");
        }
    }
}

#[test]
fn forces_that_move_are_the_same_on_every_device() {
    let gpus = gpus();
    for (count, flock) in [(3, three_rules(2000)), (400, three_rules(2000)), (400, Flock::new(2000).max_speed(0.0))] {
        let scene = among(&scattered(count), Scene::new([300, 200]).flock("a", flock));
        assert_same(&gpus, &format!("{count} forces"), &scene, |world| {
            for tick in 0..4 {
                world.set("force.f1.position", [90 * tick, 199]).unwrap();
                world.step(2).unwrap();
            }
            frame_after(world, [150, 100], 1)
        });
    }
}

/// Colour by age makes every tick keep the traits, and changes nothing else.
#[test]
fn traits_that_were_skipped_catch_up_with_those_that_never_were() {
    let scene = |color_by: ColorBy| {
        let flock = three_rules(800).capacity(900).color_by(color_by);
        among(&scattered(3), Scene::new([300, 200]).flock("a", flock).look(Look::new().trail(0.0)))
    };
    let run = |world: &mut throng::World| {
        world.step(20).unwrap();
        world.spawn("a", Spawn::Everywhere, 30).unwrap();
        world.step(7).unwrap();
        world.remove_in("a", [0, 0], [60, 60]).unwrap();
        world.step(9).unwrap();
        let checkpoint = world.checkpoint().unwrap();
        world.step(5).unwrap();
        world.restore(&checkpoint).unwrap();
        world.edit_flock("a", |flock| flock.lifetime(0.1)).unwrap();
        world.step(3).unwrap();
        // A long fade shows each agent's age at once.
        world.edit_flock("a", |flock| flock.fade(1.0).color_by(ColorBy::Heading)).unwrap();
        let frame = View::new(world, [300, 200], Fit::Contain).unwrap().frame(world).unwrap();
        world.spawn("a", Spawn::Everywhere, 30).unwrap();
        world.edit_flock("a", |flock| flock.fade(0.0).lifetime(0.0)).unwrap();
        world.step(9).unwrap();
        frame
    };
    let (mut skipping, mut keeping) = (on_cpu(&scene(ColorBy::Heading)), on_cpu(&scene(ColorBy::Age)));
    assert!(run(&mut skipping) == run(&mut keeping));
    assert_eq!(skipping.difference(&mut keeping).unwrap(), None);
    assert_same(&gpus(), "skipping", &scene(ColorBy::Heading), run);
}
