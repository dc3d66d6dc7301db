//! Seeded mutations of each kind of file that the project parses. Each must be read or refused, and never panic.
//!
//! `THRONG_FUZZ=N` makes N times as many.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use throng::{Checkpoint, Device, Fit, Recipe, Result, Scene, Take, View, World};

use crate::support::*;

const NUMBERS: &str = "0 -0.0 -1 1 0.5 255 256 65536 4294967295 4294967296 1e19 -1e19 1e308 1e-320 nan inf -inf";
const SCRAPS: &str = "[ ] { } \" ' , ; = . # \t \n \r \0 \u{feff} é [] {} \"\" true \"pointer\" {keys=[]} [[0,0]]";

fn pick<'a>(rng: &mut TestRng, words: &'a str) -> &'a [u8] {
    words.split(' ').nth(rng.random_range(0..words.split(' ').count())).unwrap().as_bytes()
}

/// One edit of a text. Most change a number, since those get past the syntax.
fn edit_text(rng: &mut TestRng, text: &mut Vec<u8>) {
    let at = rng.random_range(0..=text.len());
    let until = |from: usize, ends: fn(u8) -> bool| (from..text.len()).find(|&at| ends(text[at])).unwrap_or(text.len());
    let (digit, near) = (until(at, |byte| byte.is_ascii_digit()), text.len().min(at + rng.random_range(0..12)));
    let (number, line) = (digit..until(digit, |byte| !b"0123456789.".contains(&byte)), until(at, |byte| byte == b'\n'));
    let line = line..until((line + 1).min(text.len()), |byte| byte == b'\n');
    let (range, new) = match rng.random_range(0..12) {
        0..=5 => (number, pick(rng, NUMBERS).to_vec()),
        6 => (number, pick(rng, SCRAPS).to_vec()),
        7 => (at..near, pick(rng, SCRAPS).to_vec()),
        8 => (line, vec![]),
        9 => (line.clone(), text[line].repeat(2)),
        10 => (at..text.len(), vec![]),
        _ => (at..near, vec![rng.random()]),
    };
    text.splice(range, new);
}

/// One edit that keeps the length, as often near the start as anywhere.
fn edit_bytes(rng: &mut TestRng, bytes: &mut [u8]) {
    let reach = if rng.random() { bytes.len() } else { bytes.len().min(4096) };
    let at = rng.random_range(0..reach - 4);
    let word = [0, 1, 200, 1 << 16, 1 << 31, u32::MAX >> 1, u32::MAX, rng.random()][rng.random_range(0..8)];
    let width = [1, 4][rng.random_range(0..2)];
    bytes[at..at + width].copy_from_slice(&word.to_le_bytes()[..width]);
}

/// Gives `read` so many mutants of `sample`. Some must be read and some refused, or the edits miss the parser.
fn fuzz(cases: u32, sample: &[u8], edit: fn(&mut TestRng, &mut Vec<u8>), read: impl Fn(&[u8]) -> Result<()>) {
    read(sample).unwrap();
    let cases = cases * std::env::var("THRONG_FUZZ").map_or(1, |times| times.parse().unwrap());
    let (mut rng, mut outcomes, mut panics) = (TestRng::deterministic_rng(RngAlgorithm::ChaCha), [0; 2], Vec::new());
    for case in 0..cases {
        let mut mutant = sample.to_vec();
        (0..=case % 3).for_each(|_| edit(&mut rng, &mut mutant));
        match catch_unwind(AssertUnwindSafe(|| read(&mutant))) {
            Ok(outcome) => outcomes[usize::from(outcome.is_ok())] += 1,
            Err(_) => panics.push((case, sample.iter().zip(&mutant).position(|(a, b)| a != b))),
        }
    }
    assert!(panics.is_empty(), "these cases panicked; each with its first changed byte: {panics:?}");
    assert!(outcomes.iter().all(|&count| count > cases / 100), "refused and read: {outcomes:?}");
}

fn bytes_of(name: &str) -> Vec<u8> {
    fs::read(format_1(name)).unwrap()
}

/// A world, unless it is a large one.
fn small_world(scene: &Scene) -> Result<World> {
    World::on(&scene.clone().preroll(0.0), Device::cpu().with_memory(4 << 20))
}

fn show(world: &mut World, ticks: u64) -> Result<()> {
    let mut view = View::new(world, [24, 16], Fit::Contain)?;
    view.step(world, ticks)?;
    view.frame(world).and_then(|_| world.stats()).and_then(|_| world.digest()).map(drop)
}

/// Runs the scene of the samples with the file `name` replaced.
fn fuzz_file(cases: u32, name: &str, original: &[u8], edit: fn(&mut TestRng, &mut Vec<u8>)) {
    let folder = tempfile::tempdir().unwrap();
    for name in ["scene.toml", "level.map", "start.csv"] {
        fs::write(folder.path().join(name), bytes_of(name)).unwrap();
    }
    fuzz(cases, original, edit, |mutant| {
        fs::write(folder.path().join(name), mutant).unwrap();
        show(&mut small_world(&Scene::load(folder.path().join("scene.toml"))?)?, 2)
    });
}

#[test]
fn scenes() {
    fuzz_file(2000, "scene.toml", &bytes_of("scene.toml"), edit_text);
}

#[test]
fn spawn_files() {
    fuzz_file(500, "start.csv", &bytes_of("start.csv"), edit_text);
    fuzz_file(500, "start.csv", b"Hawks\n\"ID\";Y;X;note\n2;8,25;10,5;\"a;b\"\n# c\n1;1,5e1;50;d\n", edit_text);
}

#[test]
fn maps() {
    fuzz_file(1000, "level.map", &bytes_of("level.map"), edit_text);
}

#[test]
fn takes() {
    let (text, scene) = (String::from_utf8(bytes_of("run.take")).unwrap(), everything());
    let commands: String = text.split_inclusive('\n').filter(|line| !line.contains("scene = ")).collect();
    fuzz(1000, commands.as_bytes(), edit_text, |mutant| {
        let (take, mut world) = (Take::parse(&String::from_utf8_lossy(mutant))?, small_world(&scene)?);
        assert_eq!(Take::parse(&take.to_text()).map(|again| again.to_text()).ok(), Some(take.to_text()));
        world.play(take).and_then(|()| world.step(35)).and_then(|()| show(&mut world, 1))
    });
}

#[test]
fn recipes() {
    let (folder, film) = (tempfile::tempdir().unwrap(), bytes_of("film.mp4"));
    let (path, text) = (folder.path().join("film.mp4"), film.windows(10).position(|at| at == b"format = 1").unwrap());
    let read = |film: &[u8]| {
        fs::write(&path, film).unwrap();
        let recipe = Recipe::load(&path)?.assets(format_1(""));
        recipe.export(folder.path().join("out.png")).check(&small_world(&recipe.scene()?)?)
    };
    let length = u32::from_be_bytes(*film[text - 24..].first_chunk().unwrap()) as usize - 24;
    let boxed = |recipe: &[u8]| [&(recipe.len() as u32 + 24).to_be_bytes(), &film[text - 20..text], recipe].concat();
    let recipe = &film[text..text + length];
    let (settings, scene) = recipe.split_at(recipe.windows(8).position(|at| at == b"\nscene =").unwrap());
    fuzz(700, settings, edit_text, |mutant| read(&boxed(&[mutant, scene].concat())));
    fuzz(300, &film, |rng, bytes| edit_bytes(rng, bytes), read);
}

/// The checksum is made to fit, so that the mutants reach the state's own checks.
#[test]
fn checkpoints() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), everything());
    let (path, parts) = (folder.path().join("moment"), checkpoint_parts(&format_1("moment.checkpoint")));
    // State and head together, and then the trails, which are much longer.
    for (cases, sample) in [(4000, [&parts[1][..], &parts[0]].concat()), (400, parts[2].clone())] {
        let edit = |rng: &mut TestRng, bytes: &mut Vec<u8>| match rng.random_range(0..20) {
            0 => bytes.truncate(bytes.len() - 1),
            _ => edit_bytes(rng, bytes),
        };
        fuzz(cases, &sample, edit, |mutant| {
            let (state, head) = mutant.split_at(parts[1].len());
            let changed = if sample == parts[2] { [&parts[0], &parts[1], mutant] } else { [head, state, &parts[2]] };
            write_checkpoint(&path, &changed.map(Vec::from));
            let (checkpoint, mut world) = (Checkpoint::load(&path)?, on_cpu(&scene));
            let mut view = View::new(&mut world, [96, 64], Fit::Contain)?;
            view.restore(&mut world, &checkpoint).and_then(|()| view.step(&mut world, 3))?;
            view.frame(&mut world).and_then(|_| world.stats()).map(drop)
        });
    }
}

#[test]
fn a_take_keeps_the_sign_of_zero() {
    let text = "take = 1\n{ demolish = [-0.0, 0], tick = 1 }\n";
    assert_eq!(Take::parse(text).unwrap().to_text(), text);
}

#[test]
fn a_check_finds_depots_that_overlap() {
    let mut scene = everything();
    scene.set("depot.mine.at", [[20, 36]]).unwrap();
    assert_says(&refusal(scene.check()), &["depot.mine.at", "[20, 36]", "no room"]);
}

#[test]
fn a_spreadsheets_error_is_not_taken_for_a_comment() {
    let read = |rows: &str| {
        let scene = Scene::parse("flock.a.spawn.file = 'a.csv'").unwrap().attach("a.csv", rows.as_bytes().to_vec());
        World::on(&scene, Device::cpu())?.count("a")
    };
    assert_eq!(read("x,y\n1,2\n#note\n# 3,4\n5,6\n").unwrap(), 2);
    assert_says(&refusal(read("x,y\n1,2\n#DIV/0!,4\n")), &["a.csv:3", "#DIV/0!", "comment"]);
}

#[test]
fn no_agent_is_born_fast_enough_to_cross_its_bounds_in_a_tick() {
    for (key, rest) in [("flock.a.spawn_speed", ""), ("emitter.e.speed", "flock.a.speed_ceiling = 1e12")] {
        let scene = Scene::parse(&format!("flock.a.count = 9\n{key} = 1e11\n{rest}")).unwrap();
        assert_says(&refusal(scene.check()), &[key, "crosses its bounds in one tick"]);
    }
}

#[test]
fn an_agent_that_is_placed_at_any_speed_can_be_drawn() {
    let scene = Scene::parse("flock.a = { count = 9, speed_ceiling = 1e12 }\nlook.trail = 0.1").unwrap();
    assert_same(&gpus()[..1], "a fast agent", &scene, |world| {
        let fast = throng::Command::SetAgents("a".into(), vec![throng::Agent::new(0, [9.0, 9.0], [6e11, -6e11])]);
        world.play((0..4).map(|tick| (tick, fast.clone())).collect()).unwrap();
        let mut view = View::new(world, [64, 36], Fit::Contain).unwrap();
        view.frame_at(world, 1, 0.5).and_then(|_| view.frame_at(world, 3, 0.0)).unwrap()
    });
}

#[test]
fn a_checkpoint_with_too_strong_a_scent_is_refused() {
    let (folder, scene) = (tempfile::tempdir().unwrap(), Scene::parse("scent.a.cells = [4, 4]").unwrap());
    let path = folder.path().join("moment");
    on_cpu(&scene).checkpoint().and_then(|checkpoint| checkpoint.save(&path)).unwrap();
    let mut parts = checkpoint_parts(&path);
    *parts[1].last_mut().unwrap() = 255;
    write_checkpoint(&path, &parts);
    assert_says(&refusal(on_cpu(&scene).restore(&Checkpoint::load(&path).unwrap())), &["damaged"]);
}
