//! The keys that birds steer by: against field studies in 3D, and against plain floats in 2D.

use throng::glam::{DMat3, DVec2, DVec3};
use throng::{Agent, Scene, Spawn};

use crate::support::*;

/// Returns the spread along each principal axis, shortest first, and how upright the shortest is.
fn shape(points: &[DVec3]) -> ([f64; 3], f64) {
    let middle = points.iter().sum::<DVec3>() / points.len() as f64;
    let outer = |offset: DVec3| DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
    let covariance = points.iter().map(|point| outer(point - middle)).sum::<DMat3>() / points.len() as f64;
    let power = |matrix: DMat3| (0..300).fold(DVec3::new(0.3, 0.5, 0.7), |axis, _| (matrix * axis).normalize());
    let (longest, shortest) = (power(covariance), power(covariance.inverse()));
    ([shortest, shortest.cross(longest), longest].map(|axis| axis.dot(covariance * axis).sqrt()), shortest.y.abs())
}

/// Returns the share of `points` in the largest group that is joined by steps of under `link`.
fn largest_group(points: &[DVec3], link: f64) -> f64 {
    let mut left = points.to_vec();
    let mut largest = 0;
    while let Some(first) = left.pop() {
        let mut group = vec![first];
        let mut reached = 0;
        while let Some(&point) = group.get(reached) {
            group.extend(left.extract_if(.., |other| other.distance(point) < link));
            reached += 1;
        }
        largest = largest.max(group.len());
    }
    largest as f64 / points.len() as f64
}

/// Ballerini et al. (2008) and Cavagna et al. (2010). With `--nocapture` this prints the figures in the manual.
#[test]
fn two_thousand_starlings_flock_as_field_studies_found() {
    for seed in 1..=3 {
        let mut scene = Scene::built_in("starlings").unwrap().seed(seed);
        scene.set("flock.starlings.count", 2000).unwrap();
        scene.set("flock.falcon.count", 0).unwrap();
        // A hundredth of the birds start as densely. The edge acts as surface tension does, so it would make a ball
        // of a small flock unless it were weaker; and so thin a sheet tears in a sharp turn.
        scene.set("flock.starlings.spawn", Spawn::Ball([300.0, 120.0, 300.0, 9.5])).unwrap();
        scene.set("flock.starlings.edge", 1).unwrap();
        scene.set("flock.starlings.slowing_radius", 15).unwrap();
        scene.set("flock.starlings.roost", 0.4).unwrap();
        let mut world = on_cpu(&scene);
        let mut samples = Vec::new();
        for _ in 0..30 {
            world.step(2 * u64::from(world.tick_rate())).unwrap();
            let birds = world.agents("starlings").unwrap();
            let points: Vec<DVec3> = birds.iter().map(Agent::position_3d).collect();
            let polarisation = birds.iter().map(|bird| bird.velocity_3d().normalize()).sum::<DVec3>().length() / 2000.0;
            let nearest = |me: &DVec3| {
                points.iter().filter(|&other| other != me).map(|other| other.distance(*me)).fold(f64::MAX, f64::min)
            };
            let ([short, middle, long], upright) = shape(&points);
            let spacing = mean(points.iter().step_by(5).map(nearest));
            samples.push([polarisation, spacing, middle / short, long / short, upright, largest_group(&points, 4.0)]);
        }
        let [polarisation, spacing, middle, long, upright, together] =
            [0, 1, 2, 3, 4, 5].map(|figure| mean(samples.iter().map(|sample| sample[figure])));
        let figures = format!(
            "seed {seed}: polarisation {polarisation:.3}, {spacing:.2} m apart, 1 : {middle:.1} : {long:.1}, upright {upright:.2}, together {together:.3}"
        );
        println!("{figures}");
        assert!(polarisation > 0.9 && (0.7..1.5).contains(&spacing) && long >= 3.0 && upright > 0.8, "{figures}");
        assert!(samples.iter().all(|sample| sample[5] >= 0.95), "{figures}");
    }
}

fn flat(keys: &str) -> Scene {
    let flock = "count = 1200\nperception_radius = 8\nmax_speed = 10\nspawn_speed = 7\nmax_force = 400\nview_angle = 250\ntarget = [40, 30]";
    Scene::parse(&format!("world.size = [120, 90]\n[flock.a]\n{flock}\n{keys}")).unwrap()
}

#[test]
fn in_2d_one_tick_of_the_keys_matches_plain_floats() {
    let scene = flat(
        "nearest = 3\nalignment = 1\ncohesion = 2\nedge = 6\nroost = 2\nroost_radius = 20\nlevel = 1\nslowing_radius = 25",
    );
    let (before, size) = (agents_after(&scene, 0), DVec2::new(120.0, 90.0));
    let matches = before.iter().zip(agents_after(&scene, 1)).filter(|(me, next)| {
        let mut seen: Vec<_> = before
            .iter()
            .filter(|other| other.id != me.id)
            .map(|other| (shortest(other.position - me.position, size), other.velocity))
            .collect();
        seen.retain(|(offset, _)| offset.length() < 8.0 && offset.angle_to(me.velocity).abs().to_degrees() <= 125.0);
        seen.sort_by(|a, b| a.0.length().total_cmp(&b.0.length()));
        let aim = |toward: DVec2| toward.try_normalize().map_or(DVec2::ZERO, |way| 10.0 * way - me.velocity);
        let boids = aim(seen.iter().take(3).map(|other| other.1).sum())
            + 2.0 * aim(seen.iter().take(3).map(|other| other.0).sum());
        let inward = seen.iter().map(|other| other.0).sum::<DVec2>() / (8.0 * seen.len().max(1) as f64);
        let crushing = seen.iter().filter(|other| other.0.length() < 2.0).count() as f64;
        let edge = 60.0 * inward * ((2.0 * inward.length()).min(1.0) - crushing / 4.0).max(-1.0);
        let (home, heading) = (shortest(DVec2::new(40.0, 30.0) - me.position, size), me.velocity.normalize());
        let turn = (home.length() / 10.0 - 2.0).clamp(0.0, 1.0) * (1.0 - heading.dot(home.normalize())) / 2.0;
        let roost = 20.0 * turn * home.reject_from(heading).normalize();
        let level = DVec2::Y * (10.0 * (home.y / 25.0).clamp(-1.0, 1.0) - me.velocity.y);
        next.velocity.distance(me.velocity + (boids + edge + roost + level) / 60.0) < 0.006
    });
    assert!(matches.count() >= 1160);
}

#[test]
fn in_2d_they_are_identical_everywhere_and_must_be_in_the_scene() {
    let keys = "nearest = 6\nseparation = 2\nalignment = 3\ncohesion = 0.5\nedge = 2\nroost = 1\nlevel = 0.3";
    let mut heap = flat(&format!("{keys}\nspawn = {{ disc = [3, 3, 5] }}"));
    heap.set("flock.a.count", 4000).unwrap();
    let gpus = gpus();
    for (label, scene, ticks) in [("even", flat(keys), 40), ("a crowd", heap, 3)] {
        assert_same(&gpus, label, &scene, |world| frame_after(world, [120, 90], ticks));
    }
    assert_says(
        &refusal(on_cpu(&flat("lifetime = 9")).set("flock.a.edge", 1)),
        &["flock.a.edge", "set it in the scene"],
    );
}
