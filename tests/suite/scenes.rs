//! Scene files and spawn files, good and bad.

use std::fs;

use throng::glam::DVec2;
use throng::{Flock, Scene, Spawn};

use crate::support::*;

#[test]
fn a_mistake_gets_its_line_its_limit_and_the_nearest_name() {
    let cases: [(&str, &[&str]); 19] = [
        ("[flock.a]\ncount = 5\nview_angle = 400", &[":3:", "flock.a.view_angle", "400", "from 1 to 360"]),
        ("[flock.a]\ncount = 5\nseek = nan", &[":3:", "nan", "from -1000 to 1000"]),
        ("[flock.a]\ncount = 5.5", &[":2:", "whole number"]),
        ("[flock.a]\ncount = -5", &[":2:", "from 0 to 4e8"]),
        ("[flock.a]\ncount = 5\nallignment = 1", &[":3:", "did you mean `alignment`"]),
        ("[flock.a]\ncount = 5\ntrail = 1", &[":3:", "did you mean `look.trail`"]),
        ("[flock.a]\ncount = 5\nblend = \"ovre\"", &[":3:", "did you mean \"over\""]),
        ("[flock.a]\ncount = 5\npalette = [\"red\", \"blew\"]", &[":3:", "\"blew\" is not a colour"]),
        ("[flock.a]\ncount = 5\nspawn = { disk = [1, 2, 3] }", &[":3:", "did you mean \"disc\""]),
        ("[flock.a]\ncount = 5\nmax_speed = 10\nmin_speed = 20", &[":4:", "above the `max_speed` of 10"]),
        ("[flock.a]\ncount = 5\nmax_speed = 1e6", &[":3:", "64800", "one tick"]),
        ("[flock.a]\ncount = 5\nbounds = [1000, 0, 1000, 100]", &[":3:", "outside the world"]),
        ("\n[flock.a]\nseek = 1", &[":2:", "no `count`"]),
        ("[flock]\ncount = 5", &[":2:", "[flock.NAME]"]),
        ("[flock.\"../a\"]\ncount = 5", &[":1:", "letters"]),
        ("[wrold]\nsize = [1, 1]", &[":1:", "did you mean `world`"]),
        ("[world]\nsize = [0, 10]", &[":2:", "from 0.001"]),
        ("[world]\nsize = [10, 10", &[":2:", "not valid TOML"]),
        ("aardvark = 1\nformat = 2", &[":2:", "format 2", "update"]),
    ];
    for (text, parts) in cases {
        assert_says(&refusal(Scene::parse(text).and_then(|scene| scene.check())), parts);
    }
    assert_says(
        &refusal(Scene::new([9, 9]).flock("a", Flock::new(1).size(f64::INFINITY)).check()),
        &["flock.a.size", "inf"],
    );
}

#[test]
fn order_spelling_and_encoding_do_not_matter() {
    let expected =
        on_cpu(&Scene::new([300, 200]).flock("a", Flock::new(100)).flock("b", Flock::new(20))).digest().unwrap();
    let folder = tempfile::tempdir().unwrap();
    for bytes in encodings(
        "# café\n[flock.b]\ncount = 2e1\n\n[world]\nedges = \"Wrap\"\nsize = [300.0, 200]\ntick_rate = 60.0\n[flock.a]\ncount = 100\n",
    ) {
        fs::write(folder.path().join("é scene.toml"), bytes).unwrap();
        assert_eq!(on_cpu(&Scene::load(folder.path().join("é scene.toml")).unwrap()).digest().unwrap(), expected);
    }
}

fn spawned(csv: &[u8]) -> throng::Result<Vec<[f64; 4]>> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("start.csv"), csv).unwrap();
    fs::write(folder.path().join("scene.toml"), "[world]\ntick_rate = 64\n[flock.a]\nspawn = { file = \"start.csv\" }")
        .unwrap();
    let agents =
        throng::World::on(&Scene::load(folder.path().join("scene.toml"))?, throng::Device::cpu())?.agents("a")?;
    Ok(agents.iter().map(|agent| [agent.position.x, agent.position.y, agent.velocity.x, agent.velocity.y]).collect())
}

#[test]
fn spawn_files_are_read_as_people_save_them() {
    let forms = [
        "x,y,vx,vy\n1.5,2,-3,4\n1000,20.25,0,0\n",
        "1.5,2,-3,4\n1e3,20.25,0,0",
        "My birds, take 2\n\n\"X\";\"Y\";\"VX\";\"VY\"\n1,5;2;-3;4\n;;;\n1000;20,25;0;0\n",
        "note\tvy\tvx\tid\ty\tx\nb\t0\t0\t2\t20.25\t1000\na\t4\t-3\t1\t2\t1.5\n",
        "# x, y, vx, vy\n\"1,5\", 2, -3, 4,\n\n# the other\n1000, 20.25, 0, 0\n",
    ];
    for bytes in forms.into_iter().flat_map(encodings) {
        assert_eq!(
            spawned(&bytes).unwrap(),
            [[1.5, 2.0, -3.0, 4.0], [1000.0, 20.25, 0.0, 0.0]],
            "{}",
            String::from_utf8_lossy(&bytes)
        );
    }
    assert_eq!(spawned(b"x,y\n1,2").unwrap(), [[1.0, 2.0, 0.0, 0.0]]);
}

#[test]
fn a_doubtful_spawn_file_is_refused_at_its_line() {
    let cases: [(&str, &[&str]); 11] = [
        ("x,y,vx,vy\n1,2,3,4\n\n1,two,3,4", &["start.csv:4:", "`y` is \"two\""]),
        ("x,y,vx,vy\n1,2,3", &[":2:", "`vy`"]),
        ("x,y,vx,vy\n1,5,2,5,3,4", &[":2:", "6 fields"]),
        ("x,y,vx,vy\n\"1,234\",2,3,4", &[":2:", "decimals or thousands"]),
        ("x,y,vx,vy\n1,2,nan,4", &[":2:", "`vx`"]),
        ("x,y,vx,vy\n1,2000,3,4", &[":2:", "outside"]),
        ("id,x,y\n1000,1,2\n1000,3,4", &[":3:", "twice"]),
        ("x,y,vel_x,vel_y\n1,2,3,4", &[":1:", "`vx` and `vy`"]),
        (" \n", &["it is empty"]),
        ("x,y,vx,vy\n", &["no agents"]),
        ("a,b,c\n1,2,3", &["no header"]),
    ];
    for (text, parts) in cases {
        assert_says(&refusal(spawned(text.as_bytes())), parts);
    }
}

#[test]
fn spawn_shapes_are_filled_evenly() {
    let spawn = |spawn: Spawn| agents_after(&Scene::new([300, 200]).flock("a", Flock::new(20_000).spawn(spawn)), 0);
    let ring: Vec<_> = spawn(Spawn::Ring([150.0, 100.0, 30.0, 90.0]))
        .iter()
        .map(|agent| agent.position.distance(DVec2::new(150.0, 100.0)))
        .collect();
    assert!(ring.iter().all(|radius| (29.999..90.001).contains(radius)));
    assert!((mean(ring.iter().map(|&radius| f64::from(radius < 60.0))) - 0.375).abs() < 0.015);
    let rect = spawn(Spawn::Rect([10.0, 20.0, 100.0, 50.0]));
    assert!(
        rect.iter().all(|agent| (agent.position - DVec2::new(60.0, 45.0)).abs().cmple(DVec2::new(50.0, 25.0)).all())
    );
    assert!(
        (mean(rect.iter().map(|agent| f64::from(agent.position.x < 35.0 && agent.position.y < 45.0))) - 0.125).abs()
            < 0.01
    );
}

#[test]
fn defaults_keep_their_proportions_from_a_thousand_to_ten_million() {
    for count in [1000, 30_000, 1_000_000, 10_000_000] {
        let report = Scene::new([1920, 1080]).flock("a", three_rules(count)).check().unwrap();
        let flock = &report.flocks[0];
        assert!((flock.neighbours - 20.0).abs() < 0.1 && (flock.separation_share - 0.5).abs() < 0.001, "{flock:?}");
        assert!((3.0..5.0).contains(&flock.turning_circle) && (4.0..15.0).contains(&flock.ticks_to_cross), "{flock:?}");
        assert_eq!(report.advice, [""; 0]);
    }
}

#[test]
fn advice_names_what_will_go_wrong_and_refuses_nothing() {
    let cases = [
        (three_rules(5000).perception_radius(2.0), "seldom flock"),
        (three_rules(5000).perception_radius(300.0), "one sheet"),
        (three_rules(5000).max_force(1.0), "max_force"),
        (three_rules(5000).max_speed(9000.0), "miss"),
        (three_rules(5000).separation(0.0), "into points"),
        (Flock::new(5000), "coast"),
    ];
    for (flock, warning) in cases {
        let scene = Scene::new([1920, 1080]).flock("a", flock);
        assert_says(&scene.check().unwrap().advice.concat(), &[warning]);
        on_cpu(&scene).step(1).unwrap();
    }
    let far_sighted = Flock::new(500).alignment(1.0).perception_radius(45.0);
    for (nearest, is_advised) in [(0, true), (7, false)] {
        let report = Scene::new([100, 100, 100]).flock("a", far_sighted.clone().nearest(nearest)).check().unwrap();
        assert_eq!(report.advice.concat().contains("one sheet"), is_advised, "{report:?}");
    }
}

#[test]
fn files_give_the_same_run_however_they_were_saved_and_whatever_they_are_called() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().join("mes scènes");
    std::fs::create_dir(&home).unwrap();
    let names = [
        ("scene.toml", "été 1.toml"),
        ("run.take", "prise é.take"),
        ("level.map", "île 2.map"),
        ("start.csv", "départ 3.csv"),
    ];
    let digests = [0, 1, 2, 3, 4].map(|encoding| {
        for (name, new) in names {
            let text = std::fs::read_to_string(format_1(name)).unwrap() + "\n\n";
            let text = names.iter().fold(text, |text, (name, new)| text.replace(name, new));
            std::fs::write(home.join(new), &encodings(&text)[encoding]).unwrap();
        }
        let mut world = on_cpu(&Scene::load(home.join(names[0].1)).unwrap());
        world.play(throng::Take::load(home.join(names[1].1)).unwrap()).and_then(|()| world.step(40)).unwrap();
        world.digest().unwrap()
    });
    let mut world = on_cpu(&everything());
    world.play(throng::Take::load(format_1("run.take")).unwrap()).and_then(|()| world.step(40)).unwrap();
    assert_eq!(digests, [world.digest().unwrap(); 5]);
}

#[test]
fn every_number_outside_its_range_is_refused_with_its_key_and_that_range() {
    let scene = everything();
    for (path, parameter) in on_cpu(&scene).paths() {
        let Some(range) = parameter.range().filter(|_| !path.contains("params")) else { continue };
        for number in
            [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -2.0 * range.start().abs() - 1.0, 2.0 * range.end() + 1.0]
        {
            let mut scene = scene.clone();
            let refused = refusal(scene.set(&path, number).and_then(|()| scene.check()));
            assert_says(&refused, &[&path, &parameter.accepts()]);
        }
    }
}
