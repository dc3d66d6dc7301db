//! The command on a real Vulkan driver that is made to fail.

use std::fs;
use std::path::Path;
use std::process::Command;

use throng::{Command as Recorded, Material, Take};

use crate::desktop::{Desktop, WINDOW, until};
use crate::support::*;

/// A folder with `s.toml`, and the failing driver built in `driver`.
pub fn workplace(scene: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), scene).unwrap();
    fs::create_dir(folder.path().join("driver")).unwrap();
    let loader = finished(Command::new("cc").arg("-print-file-name=libvulkan.so.1").output(), 0).0;
    let mut compiler = Command::new("cc");
    compiler
        .args(["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-o"])
        .arg(folder.path().join("driver/libvulkan.so.1"));
    compiler.arg(format!("-DREAL_LOADER=\"{}\"", loader.trim()));
    finished(compiler.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/failing_driver.c")).output(), 0);
    folder
}

pub fn with_fault(folder: &Path, fault: &str, arguments: &str) -> Command {
    let mut command = command(folder, arguments);
    command.env("LD_LIBRARY_PATH", folder.join("driver")).env("WGPU_BACKEND", "vulkan").env("FAULT", fault);
    command
}

/// Standard error of a command that must fail, without a panic, once the driver has taken so many submissions.
fn failure_after(folder: &Path, fault: &str, submissions: u32, arguments: &str) -> String {
    let mut command = with_fault(folder, fault, &format!("{arguments} --device gpu"));
    let errors = finished(command.env("FAULT_AFTER", submissions.to_string()).output(), 1).1;
    assert!(!errors.contains("panicked"), "{errors}");
    errors
}

#[test]
fn a_render_on_a_failing_driver_stops_and_resumes_to_the_unbroken_film() {
    // Ants, which the audit does not cover.
    let folder = workplace("world.size = [96, 64]\nants.a.count = 300\nlook.trail = 0.1");
    let (home, render) = (folder.path(), "render s.toml --frames 60 --checkpoint-every 0");
    throng(home, &format!("{render} -o whole.y4m --device cpu"), 0);
    for (fault, cause) in [("lose", "the device was lost"), ("drop", "dropped work")] {
        let errors = failure_after(home, fault, 70, &format!("{render} -o {fault}.y4m"));
        assert_says(&errors, &[cause, "`--resume`", "`cpu`"]);
        assert!(!home.join(format!("{fault}.y4m")).exists());
        let notes = throng(home, &format!("{render} -o {fault}.y4m --device cpu --resume"), 0).1;
        assert!(notes.contains("resuming at frame") && !notes.contains("at frame 0"), "{notes}");
        assert!(fs::read(home.join(format!("{fault}.y4m"))).unwrap() == fs::read(home.join("whole.y4m")).unwrap());
    }
}

#[test]
fn no_command_succeeds_on_a_failing_driver_whenever_it_fails() {
    let folder = workplace(&small_scene().to_toml());
    for (fault, cause) in [("lose", "lost"), ("drop", "dropped work")] {
        for (submissions, arguments) in [
            (0, "run s.toml --ticks 5"),
            (1, "run s.toml --ticks 5"),
            (5, "run s.toml --ticks 900"),
            (3, "render s.toml -o a.png --no-audit"),
            (20, "render s.toml -o a.mp4 --frames 30 --no-audit"),
            (30, "render s.toml -o a.gif --frames 10 --loop 0.3 --shutter 180 --no-audit"),
        ] {
            assert_says(&failure_after(folder.path(), fault, submissions, arguments), &[cause]);
        }
    }
    assert_eq!(files_in(folder.path()), ["driver", "s.toml"]);
}

#[test]
fn a_window_that_loses_its_device_loses_no_edit() {
    const SCENE: &str = "# Mine.\nworld.size = [320, 180]\nflock.a.count = 50\nterrain.cells = [80, 45]\n";
    // On the CPU device, it is the window's own that is lost.
    for device in ["gpu", "cpu"] {
        let folder = workplace(SCENE);
        let home = folder.path();
        let arguments = format!("play s.toml --paused --device {device} --set flock.a.cohesion=1.25 {WINDOW}");
        let mut program = with_fault(home, "lose", &arguments);
        program.env("FAULT_FILE", home.join("now")).stderr(fs::File::create(home.join("errors")).unwrap());
        let window = Desktop::open(program);
        window.act("key 8");
        window.drag(1, [320, 56], [320, 336]);
        let has_wall =
            |take: &Take| take.commands().iter().any(|(_, done)| matches!(done, Recorded::Paint(Material::Wall, _)));
        until("the wall in the take", || Take::load(home.join("s.take")).ok().filter(has_wall));

        fs::write(home.join("now"), "").unwrap();
        window.act("key space");
        window.ended_with(1);
        let errors = fs::read_to_string(home.join("errors")).unwrap();
        assert_says(&errors, &["lost", "s-recovered.toml", "--take s.take"]);
        assert!(!errors.contains("panicked"), "{errors}");
        assert_says(&fs::read_to_string(home.join("s-recovered.toml")).unwrap(), &["# Mine.", "cohesion = 1.25"]);
        assert_eq!(fs::read_to_string(home.join("s.toml")).unwrap(), SCENE);
        throng(home, "run s-recovered.toml --take s.take --device cpu", 0);
    }
}
