//! One export shared among machines, with no scheduler: the parts join into what one machine writes.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use throng::{Aov, Codec, Device, Export, Progress, Scene, SplitExport, World};

use crate::support::*;

fn go_on(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// A split export, and the scene that each of its machines starts from.
struct Machines<'a> {
    scene: &'a Scene,
    split: SplitExport,
}

impl<'a> Machines<'a> {
    fn begin(scene: &'a Scene, export: &Export, stretches: u32) -> Self {
        let world = on_cpu(scene);
        let split = SplitExport::new(export, &world, stretches).unwrap();
        split.begin(&world).unwrap();
        Self { scene, split }
    }

    /// Simulates, and renders what is missing from the last stretch back. Stretch 1 is on `second_device`.
    fn work(&self, second_device: &Device) {
        assert!(self.split.simulate(&mut on_cpu(self.scene), "simulator", go_on).unwrap());
        for index in self.split.missing().into_iter().rev() {
            let device = if index == 1 { second_device.clone() } else { Device::cpu() };
            let mut world = World::on(self.scene, device).unwrap();
            assert!(self.split.render(index, &mut world, &format!("n{index}"), go_on).unwrap());
        }
    }

    fn join(&self) -> Result<(), String> {
        self.split.join(&mut on_cpu(self.scene)).map(drop).map_err(|error| error.to_string())
    }

    fn shared_file(&self, name: &str) -> std::path::PathBuf {
        self.split.folder().join(&files_in(self.split.folder())[0]).join(name)
    }

    /// Spoils the `nth` digest under `key` in one of the shared files, as a faulty node would have written it.
    fn spoil(&self, file: &str, key: &str, nth: usize) {
        let path = self.shared_file(file);
        let mut text = fs::read_to_string(&path).unwrap();
        let at = text.match_indices(&format!("{key} = \"")).map(|(at, found)| at + found.len()).nth(nth).unwrap();
        text.replace_range(at..at + 16, "00000000deadbeef");
        fs::write(path, text).unwrap();
    }
}

/// The files of a folder that are not hidden.
fn outputs(folder: &Path) -> Vec<(String, Vec<u8>)> {
    contents(folder).into_iter().filter(|(name, _)| !name.starts_with('.')).collect()
}

#[track_caller]
fn assert_joins(scene: &Scene, name: &str, options: impl Fn(Export) -> Export, device: &Device) {
    let [single, shared] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    options(Export::to(single.path().join(name))).run(&mut on_cpu(scene)).unwrap();
    let machines = Machines::begin(scene, &options(Export::to(shared.path().join(name))), 3);
    assert_eq!(machines.split.missing(), [0, 1, 2], "{name}");
    machines.work(device);
    machines.join().unwrap();
    assert!(machines.split.is_finished() && machines.split.missing().is_empty());
    if name.ends_with("mov") {
        let [ours, theirs] =
            [&shared, &single].map(|folder| ffmpeg(folder.path(), &format!("-i {name} -f framemd5 -")));
        assert!(ours == theirs && ours.len() > 1000, "{name}");
    } else {
        assert!(outputs(shared.path()) == outputs(single.path()), "{name}");
    }
}

fn with_trail(mut scene: Scene, half_life: f64) -> Scene {
    scene.set("look.trail", half_life).unwrap();
    scene
}

#[test]
fn every_format_joins_into_the_single_render() {
    let scene = small_scene();
    let cpu = Device::cpu();
    for name in ["a.mp4", "a.gif", "a.y4m", "%d.png", "a.usda", "%d.ply"] {
        assert_joins(&scene, name, |export| export.seconds(6.5).fps(4).range(1..26), &cpu);
    }
    let folder = with_tone();
    let scene = scene_in(&folder);
    let small = |export: Export| export.size([64, 36]).fps(4);
    assert_joins(&scene, "a.mov", |export| small(export).seconds(3.5), &cpu);
    assert_joins(&scene, "a.mov", |export| small(export).seconds(12.0).codec(Codec::X264), &cpu);
}

#[test]
fn unlike_devices_join_with_blur_loops_and_any_length_of_trail() {
    let devices = gpus();
    let device = devices.last().unwrap();
    let blurred = |export: Export| export.frames(30).fps(10).size([60, 40]).shutter(360.0).samples(2);
    // The shorter trails are laid again by each stretch, and the longer come in its checkpoint.
    for half_life in [0.0, 0.012, 0.5] {
        assert_joins(&with_trail(styled_scene(), half_life), "a.y4m", blurred, device);
        assert_joins(
            &with_trail(small_scene(), half_life),
            "%d.exr",
            |export| blurred(export).aovs([Aov::Flocks]),
            device,
        );
    }
    assert_joins(&scene_3d(), "a.y4m", |export| blurred(export).frames(9), device);
    assert_joins(&everything(), "a.y4m", |export| blurred(export).frames(9).cross_fade(0.5), device);
}

#[test]
fn the_simulation_lays_no_trails_that_a_stretch_can_lay_itself() {
    let checkpoint_bytes = |half_life: f64| {
        let folder = tempfile::tempdir().unwrap();
        let scene = with_trail(small_scene(), half_life);
        let machines = Machines::begin(&scene, &Export::to(folder.path().join("a.y4m")).seconds(3.0), 3);
        machines.split.simulate(&mut on_cpu(&scene), "simulator", go_on).unwrap();
        checkpoint_parts(&machines.shared_file("stretch-2.check"))[2].len()
    };
    assert!(checkpoint_bytes(0.012) < 100 && checkpoint_bytes(0.1) > 160 * 90 * 16);
}

#[test]
fn only_what_is_missing_is_done_again() {
    let folder = tempfile::tempdir().unwrap();
    let scene = small_scene();
    let export = Export::to(folder.path().join("%d.png")).frames(9).checkpoint_every(Duration::ZERO);
    let machines = Machines::begin(&scene, &export, 3);
    machines.split.simulate(&mut on_cpu(&scene), "simulator", go_on).unwrap();
    assert!(!machines.split.render(1, &mut on_cpu(&scene), "first", stop_at(2)).unwrap());
    assert_says(&machines.join().unwrap_err(), &["0..3 have not been rendered"]);
    let mut first_frame = None;
    let note_start = |progress: Progress| {
        first_frame.get_or_insert(progress.frames);
        ControlFlow::Continue(())
    };
    assert!(machines.split.render(1, &mut on_cpu(&scene), "second", note_start).unwrap());
    assert_eq!((first_frame, machines.split.missing()), (Some(2), vec![0, 2]));
    machines.work(&Device::cpu());
    machines.join().unwrap();
    let whole = outputs(folder.path());

    fs::remove_file(folder.path().join("7.png")).unwrap();
    let machines = Machines::begin(&scene, &export, 5);
    assert_eq!(machines.split.missing(), [2]);
    machines.work(&Device::cpu());
    machines.join().unwrap();
    assert!(whole.len() == 9 && outputs(folder.path()) == whole);

    fs::rename(folder.path().join("8.png"), folder.path().join("1.png")).unwrap();
    assert_eq!(machines.split.missing(), [0, 2]);

    let other = scene.clone().seed(2);
    assert_eq!(Machines::begin(&other, &export, 2).split.missing(), [0, 1]);
    assert_says(&machines.join().unwrap_err(), &["have changed"]);
}

#[test]
fn a_machine_that_still_works_on_an_earlier_export_is_not_believed() {
    let folder = tempfile::tempdir().unwrap();
    let export = Export::to(folder.path().join("a.png")).frames(3);
    let [earlier_scene, later_scene] = [1, 2].map(|seed| small_scene().seed(seed));
    let earlier = Machines::begin(&earlier_scene, &export, 1);
    let mut later = None;
    let begin_later = |_: Progress| {
        later.get_or_insert_with(|| Machines::begin(&later_scene, &export, 1));
        ControlFlow::Continue(())
    };
    earlier.split.render(0, &mut on_cpu(&earlier_scene), "late", begin_later).unwrap();
    assert_eq!(later.unwrap().split.missing(), [0]);
}

#[test]
fn a_faulty_node_is_named_and_its_work_is_done_again() {
    let scene = small_scene();
    for (file, key, nth, says, missing) in [
        ("stretch-1.digests", "state", 1, "node n1 (cpu) is faulty: it rendered the frames 3..6", &[1][..]),
        ("stretch-2.digests", "state", 0, "node n2 (cpu) is faulty", &[2]),
        ("stretch-2.digests", "state", 1, "node n2 (cpu) is faulty", &[2]),
        ("boundary-1.digest", "state", 0, "node simulator (cpu) is faulty: it ran the simulation", &[1, 2]),
        ("stretch-0.digests", "trails", 1, "node n0 (cpu) and node n1 (cpu) agree on the agents at frame 3", &[0, 1]),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let machines = Machines::begin(&scene, &Export::to(folder.path().join("a.y4m")).frames(9), 3);
        machines.work(&Device::cpu());
        machines.spoil(file, key, nth);
        assert_says(&machines.join().unwrap_err(), &[says]);
        assert!(outputs(folder.path()).is_empty());
        assert_eq!(machines.split.missing(), missing, "{file}");
        machines.work(&Device::cpu());
        machines.join().unwrap();
    }
}
