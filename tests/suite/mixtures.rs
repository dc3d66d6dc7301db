//! Random valid scenes of all systems at once, with values from the ends of their declared ranges.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use throng::{Device, Parameter, Scene, Value};

use crate::support::*;

/// Keys whose ranges end at more work than a test can do, and the most that they get here.
const COSTLY: [(&str, f64); 8] = [
    ("count", 600.0),
    ("capacity", 600.0),
    ("cells", 90.0),
    ("nests", 30.0),
    ("preroll", 0.0),
    // With events or emitters, a loop's preroll is at least a whole lap.
    ("loop", 2.0),
    ("fields", 40.0),
    ("rooms", 30.0),
];

fn extreme_number(rng: &mut TestRng, parameter: &Parameter) -> f64 {
    let (low, high) = parameter.range().map_or((0.0, 1e9), |range| range.into_inner());
    let high = COSTLY.iter().find(|(key, _)| *key == parameter.name()).map_or(high, |(_, most)| *most);
    let number = match rng.random_range(0..5) {
        0 => low,
        1 => high,
        2 => 10f64.powf(rng.random_range(-6.0..0.0)) * high,
        _ => 10f64.powf(rng.random_range(-2.0..3.0)) * if low < 0.0 && rng.random() { -1.0 } else { 1.0 },
    };
    if parameter.accepts().contains("whole") { number.round() } else { number }.clamp(low, high)
}

/// A value of each form that it might take.
pub fn candidates(rng: &mut TestRng, parameter: &Parameter) -> Vec<Value> {
    let [a, b] = [(); 2].map(|()| extreme_number(rng, parameter));
    let words = parameter.choices();
    let word = words.get(rng.random_range(0..words.len().max(1))).map(|&word| word.into());
    word.into_iter().chain([a.into(), [a, b].into(), rng.random::<bool>().into()]).collect()
}

/// `scene` with up to 40 changes that leave it valid; and how many those were.
pub fn mixture(rng: &mut TestRng, mut scene: Scene, paths: &[(String, &Parameter)]) -> (Scene, u32) {
    let mut changes = 0;
    for _ in 0..rng.random_range(10..=40) {
        let (path, parameter) = &paths[rng.random_range(0..paths.len())];
        let changed = candidates(rng, parameter).into_iter().find_map(|value| {
            let mut changed = scene.clone();
            changed.set(path, value).and_then(|()| changed.check()).ok().map(|_| changed)
        });
        (changes, scene) = (changes + u32::from(changed.is_some()), changed.unwrap_or(scene));
    }
    (scene, changes)
}

/// `THRONG_FUZZ=N` makes N times as many.
fn check_mixtures(base: &Scene, cases: u32, devices: &[Device]) {
    let cases = cases * std::env::var("THRONG_FUZZ").map_or(1, |times| times.parse().unwrap());
    let (mut rng, paths) = (TestRng::from_seed(RngAlgorithm::ChaCha, &[cases as u8; 32]), on_cpu(base).paths());
    let (mut all_changes, mut failures) = (0, Vec::new());
    for case in 0..cases {
        let (scene, changes) = mixture(&mut rng, base.clone(), &paths);
        let device = devices.iter().cycle().nth(case as usize).map_or(&[][..], std::slice::from_ref);
        let run = std::panic::AssertUnwindSafe(|| {
            assert_same(device, "a mixture", &scene, |world| frame_after(world, [60, 40], 14));
            assert_resumes(&[], &scene, [6, 3]);
        });
        if std::panic::catch_unwind(run).is_err() {
            failures.push(format!("case {case}:\n{}", scene.to_toml()));
        }
        all_changes += changes;
    }
    assert!(failures.is_empty(), "{} failed\n{}", failures.len(), failures.join("\n"));
    assert!(all_changes > 10 * cases, "only {all_changes} changes were valid");
}

#[test]
fn extreme_mixtures_run_and_resume() {
    check_mixtures(&everything(), 200, &[]);
}

#[test]
fn extreme_mixtures_are_identical_everywhere() {
    check_mixtures(&everything(), 24, &gpus());
}

#[test]
fn extreme_mixtures_of_marks_and_motion_run_and_resume() {
    check_mixtures(&styled_scene(), 20, &[]);
}

#[test]
fn extreme_mixtures_of_marks_and_motion_are_identical_everywhere() {
    check_mixtures(&styled_scene(), 6, &gpus());
}
