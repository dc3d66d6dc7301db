//! `throng farm`: against a stand-in for Slurm's commands, and in the full tier on a real cluster.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use crate::desktop::until;
use crate::support::*;

/// Runs a script at once, and each task of an array in turn. Task 1 is skipped while there is a file `kill`; an empty
/// one is then removed.
const SBATCH: &str = r#"#!/bin/sh
home=$(dirname "$0") script=$(mktemp)
cat >"$script"
sed -n 's/^#SBATCH --job-name=//p' "$script" >"$home/name"
printf '%s\n' "$@" >>"$home/arguments"
for span in $(sed -n 's/^#SBATCH --array=\([^%]*\).*/\1/p' "$script" | tr , ' ' | grep . || echo 0); do
    for task in $(seq "${span%-*}" "${span#*-}"); do
        if [ "$task" = 1 ] && [ -e "$home/kill" ]; then
            [ -s "$home/kill" ] || rm "$home/kill"
            continue
        fi
        SLURM_ARRAY_TASK_ID=$task SLURMD_NODENAME=n$task sh "$script"
    done
done
rm "$script"
echo "$$;cluster"
"#;
/// Prints the file `queue`, if it is asked for the name that the last script had.
const SQUEUE: &str = r#"#!/bin/sh
home=$(dirname "$0")
[ ! -e "$home/queue" ] || case "$*" in *"$(cat "$home/name")"*) cat "$home/queue" ;; esac
"#;

/// A folder with `s.toml`, and the stand-in's commands in `bin`.
fn studio() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), small_scene().to_toml()).unwrap();
    fs::create_dir(folder.path().join("bin")).unwrap();
    for (name, script) in [("sbatch", SBATCH), ("squeue", SQUEUE)] {
        let path = folder.path().join("bin").join(name);
        fs::write(&path, script).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    folder
}

fn farm_command(home: &Path, flags: &str) -> Command {
    let mut command = command(home, &format!("farm s.toml {flags}"));
    command.env("PATH", format!("{}:{}", home.join("bin").display(), std::env::var("PATH").unwrap()));
    command
}

#[track_caller]
fn farm(home: &Path, flags: &str, status: i32) -> String {
    let (out, err) = finished(farm_command(home, flags).output(), status);
    out + &err
}

#[track_caller]
fn assert_same_file(home: &Path, ours: &str, flags: &str) {
    let single = Path::new("single").with_extension(Path::new(ours).extension().unwrap());
    throng(home, &format!("render s.toml --device cpu -o {} {flags}", single.display()), 0);
    assert!(fs::read(home.join(ours)).unwrap() == fs::read(home.join(single)).unwrap(), "{ours}");
}

#[test]
fn a_killed_task_is_tried_again_and_the_same_command_then_has_nothing_to_do() {
    let folder = studio();
    let home = folder.path();
    let flags = "-o a.y4m --frames 9 --jobs 3 --wait";
    fs::write(home.join("bin/kill"), "always").unwrap();
    assert_says(
        &farm(home, flags, 1),
        &["submitted 3 of 3", "the frames 3..6 failed in each of 3 tries", "render-1.log"],
    );
    fs::write(home.join("bin/kill"), "").unwrap();
    assert_says(&farm(home, flags, 0), &["submitted 1 of 3", "wrote a.y4m", "digests agree"]);
    assert_same_file(home, "a.y4m", "--frames 9");
    assert_says(&farm(home, flags, 0), &["nothing is missing from a.y4m"]);
    assert_says(&farm(home, "-o b.y4m --frames 9 --wait --device-on n2=nonesuch", 1), &["on n2, ", "nonesuch"]);
}

#[test]
fn seeds_and_values_each_get_a_render() {
    let folder = studio();
    let home = folder.path();
    farm(home, "-o seeds/{}.png --frames 5 --seeds 3..6 --wait", 0);
    assert_same_file(home, "seeds/4.png", "--frames 5 --seed 4");
    farm(home, "-o a.y4m --frames 5 --vary flock.a.cohesion=0..1 --steps 3 --wait", 0);
    assert_same_file(home, "a-cohesion-0.5.y4m", "--frames 5 --set flock.a.cohesion=0.5");
    farm(home, "-o f/%d.ply --frames 2 --seeds 8,9 --wait", 0);
    assert_eq!(files_in(&home.join("f")), ["seed-8", "seed-9"]);
    fs::write(home.join("bin/queue"), "RUNNING None\n").unwrap();
    assert_says(&farm(home, "-o f/%d.ply --frames 3 --seeds 7,9", 1), &["jobs with other settings"]);
    assert_says(&farm(home, "-o a.png --seeds 1,2 --save-checkpoint c", 2), &["names one file"]);
    assert_says(&farm(home, "-o seeds/{}.png --frames 5 --seeds 3..7 --jobs 2 --dry-run", 0), &["--array=3%2"]);
}

#[test]
fn paths_and_values_stay_text() {
    let folder = studio();
    let hostile = "it's \"$(touch ran)\" `touch ran`; *\n#SBATCH --time=1 \\ é";
    let home = folder.path().join(hostile);
    fs::create_dir(&home).unwrap();
    fs::rename(folder.path().join("s.toml"), home.join("s.toml")).unwrap();
    let mut command = farm_command(folder.path(), "--frames 4 --jobs 2 --wait -o");
    command.current_dir(&home).arg(format!("{hostile}.y4m")).arg(format!("--sbatch=--comment={hostile}"));
    finished(command.output(), 0);
    assert_same_file(&home, &format!("{hostile}.y4m"), "--frames 4");
    assert!(!home.join("ran").exists() && !folder.path().join("ran").exists());
    assert_says(
        &fs::read_to_string(folder.path().join("bin/arguments")).unwrap(),
        &[&format!("--comment={hostile}\n")],
    );
}

#[test]
fn without_slurm_it_prints_its_scripts_or_points_to_render() {
    let folder = studio();
    let run = |flags: &str, status: i32| {
        let (out, err) = finished(farm_command(folder.path(), flags).env("PATH", "").output(), status);
        out + &err
    };
    let scripts = run("-o f/%05d.png --jobs 4 --dry-run", 0);
    assert_says(
        &scripts,
        &["--array=0-3", "after:SIMULATE_JOB_ID", "afterany:SIMULATE_JOB_ID:RENDER_JOB_ID", "--requeue"],
    );
    assert_says(&run("-o f/%05d.png", 1), &["needs Slurm", "`throng render`"]);
    assert_says(&run("-o a.mp4 --seconds 3 --dry-run", 0), &["only 2 of the 8 stretches"]);
    assert_says(&run("-o -", 2), &["standard output"]);
    assert_says(&run("-o a.mp4 --sbatch --array=1", 2), &["cannot pass on `--array`"]);
    assert_eq!(files_in(folder.path()), ["bin", "s.toml"]);
}

#[test]
fn jobs_in_the_queue_are_not_submitted_twice_and_ctrl_c_says_how_to_cancel() {
    let folder = studio();
    let home = folder.path();
    fs::write(home.join("bin/kill"), "always").unwrap();
    farm(home, "-o a.y4m --frames 4 --jobs 2", 0);
    fs::write(home.join("bin/queue"), "PENDING Priority\n").unwrap();
    for other in ["-o a.y4m --frames 5", "-o bin/../a.y4m --frames 5"] {
        assert_says(&farm(home, other, 1), &["jobs with other settings", "scancel --name=throng-"]);
    }

    let log = home.join("log");
    let mut waiting = farm_command(home, "-o a.y4m --frames 4 --jobs 2 --wait");
    let waiting = waiting.stdout(Stdio::piped()).stderr(fs::File::create(&log).unwrap()).spawn().unwrap();
    until("the progress", || fs::read_to_string(&log).unwrap().contains("1/2 tasks, waiting (Priority)").then_some(()));
    finished(Command::new("kill").args(["-INT", &waiting.id().to_string()]).output(), 0);
    assert_says(&finished(waiting.wait_with_output(), 1).0, &["in the queue already"]);
    assert_says(&fs::read_to_string(log).unwrap(), &["the jobs go on", "`scancel --name=throng-"]);
}

/// A Slurm cluster of two nodes, which runs until this is dropped.
struct Cluster {
    keeper: Child,
    configuration: PathBuf,
}

impl Cluster {
    fn start() -> Self {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/with-slurm"));
        command.args(["sh", "-c", "echo \"ready $SLURM_CONF\"; cat"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut keeper = command.spawn().unwrap();
        let mut lines = BufReader::new(keeper.stdout.take().unwrap()).lines().map(Result::unwrap);
        let configuration = lines.find_map(|line| line.strip_prefix("ready ").map(PathBuf::from));
        Self { keeper, configuration: configuration.expect("the cluster should start") }
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        drop(self.keeper.stdin.take());
        _ = self.keeper.wait();
    }
}

#[test]
#[ignore = "slow"]
fn slow_a_real_cluster_with_unlike_nodes_and_a_killed_task_gives_the_single_renders_film() {
    let cluster = Cluster::start();
    let folder = studio();
    let home = folder.path();
    let frames = "--seconds 8 --size 640x360 --shutter 180 --samples 4";
    let mut farm = command(home, &format!("farm s.toml -o a.mp4 {frames} --jobs 4 --wait --device-on right=llvmpipe"));
    farm.env("SLURM_CONF", &cluster.configuration).env("WGPU_BACKEND", "vulkan");
    let farm = farm.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

    let logs = home.join(".a.mp4.farm");
    let log_of = |task: u32| fs::read_to_string(logs.join(format!("render-{task}.log"))).unwrap_or_default();
    until("task 1 to start", || log_of(1).contains("its device is").then_some(()));
    let kill = "scancel --signal=KILL --batch \"$(squeue --noheader --array --format=%i | grep '_1$')\"";
    finished(Command::new("sh").args(["-c", kill]).env("SLURM_CONF", &cluster.configuration).output(), 0);

    assert_says(&finished(farm.wait_with_output(), 0).0, &["submitted 4 of 4", "wrote a.mp4"]);
    assert_eq!(log_of(1).matches("job starts").count(), 2);
    assert_says(&(0..4).map(log_of).collect::<String>(), &["its device is cpu", "its device is llvmpipe"]);
    assert_same_file(home, "a.mp4", frames);
}
