//! Kill -9, a clean stop, the size of the history, and its export.

use std::path::Path;
use std::time::Duration;

use throng::{Checkpoint, Command, Device, Scene, Shape, Take, World};
use throng_protocol::{ClientMessage, ServerMessage};

use crate::support::*;

/// Exports the history, and returns its take and its checkpoints, oldest first.
pub fn exported(folder: &Path, name: &str) -> (Take, Vec<Checkpoint>) {
    assert_says(&finished(folder, &format!("--export {name}.take"), 0), &["throng render"]);
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_checkpoint = |path: &std::path::PathBuf| {
        path.extension().is_some_and(|ending| ending == "check") && path.file_prefix().unwrap() == name
    };
    let mut checkpoints: Vec<_> = files
        .filter(is_checkpoint)
        .map(|path| Checkpoint::from_bytes(&std::fs::read(path).unwrap()).unwrap())
        .collect();
    checkpoints.sort_by_key(Checkpoint::tick);
    (Take::load(folder.join(format!("{name}.take"))).unwrap(), checkpoints)
}

/// Plays a take in one unbroken run, which must end in the state of the server's last checkpoint.
pub fn assert_replays(take: &Take, start: Option<&Checkpoint>, end: &Checkpoint) -> World {
    let scene = take.scene(&Scene::default()).unwrap();
    let [mut played, mut restored] = [(); 2].map(|()| World::on(&scene, Device::cpu()).unwrap());
    if let Some(start) = start {
        played.restore(start).unwrap();
    }
    played.play(take.clone()).unwrap();
    played.step(take.ticks() - played.tick()).unwrap();
    restored.restore(end).unwrap();
    assert_eq!(played.difference(&mut restored).unwrap(), None);
    restored
}

fn all_food(world: &mut World) -> u64 {
    let stats = world.stats().unwrap().colonies;
    stats.food_on_ground + stats.food_carried + stats.food_delivered
}

/// Joins, and drops food as fast as is allowed until the server dies. Returns each drop that was acknowledged.
fn play_until_killed(mut client: Client, nest: &mut Option<Nest>, seed: u32) -> Vec<(u64, [u32; 2])> {
    let cell_of = |id: u32| [(seed * 37 + id * 11) % 256, (seed * 53 + id * 7) % 192];
    client.send(ClientMessage::View { viewport: WHOLE_MEADOW });
    client.send(ClientMessage::Join { name: format!("P{seed}"), token: nest.as_ref().map(|nest| nest.token.clone()) });
    let mut done = Vec::new();
    while let Ok(message) = client.read() {
        match message {
            Some(ServerMessage::Joined { token, name, slot, cell }) => {
                let now = Nest { token, name, slot, cell };
                let before = nest.replace(now.clone());
                assert!(
                    before.is_none_or(|before| (before.token, before.slot, before.cell) == (now.token, slot, cell))
                );
            }
            Some(ServerMessage::Done { id, tick }) => done.push((tick, cell_of(id))),
            None if (client.updates + u64::from(seed)).is_multiple_of(4) => {
                let id = client.updates as u32;
                client.send(ClientMessage::Food { id, cell: cell_of(id) });
            }
            _ => {}
        }
    }
    done
}

#[test]
fn kill_9_under_load_loses_no_acknowledged_command_and_food_is_conserved() {
    const PLAYERS: u32 = 40;
    let scene = MEADOW.replace("capacity = 3", "capacity = 90").replace("piles = 0", "piles = 2");
    let folder = folder_with(&scene);
    let mut nests = vec![None; PLAYERS as usize];
    let mut acknowledged = Vec::new();
    for round in 0..cases(12).cases {
        let server = Server::start(&folder, "--checkpoint-every 1 --grace 100000");
        let clients: Vec<_> = (0..PLAYERS).map(|_| server.connect()).collect();
        std::thread::scope(|scope| {
            let players = clients.into_iter().zip(&mut nests).zip(round * PLAYERS..);
            let threads: Vec<_> = players
                .map(|((client, nest), seed)| scope.spawn(move || play_until_killed(client, nest, seed)))
                .collect();
            // The moment is new on every run, and falls anywhere in a tick, a commit or a checkpoint.
            std::thread::sleep(Duration::from_micros(u64::from(getrandom::u32().unwrap() % 1_500_000)));
            drop(server);
            acknowledged.extend(threads.into_iter().flat_map(|thread| thread.join().unwrap()));
        });
    }
    assert!(Server::start(&folder, "--grace 100000").stop().success());

    let (take, checkpoints) = exported(folder.path(), "all");
    let drops = take.commands().iter().filter_map(|(tick, command)| match command {
        Command::AddFood(_, Shape::Disc([x, y, _]), _) => Some((*tick, [*x as u32, *y as u32])),
        _ => None,
    });
    let mut logged: Vec<_> = drops.collect();
    let dropped = 208 * logged.len() as u64;
    assert!(acknowledged.len() > 200, "only {} were acknowledged", acknowledged.len());
    for drop in &acknowledged {
        logged
            .swap_remove(logged.iter().position(|logged| logged == drop).unwrap_or_else(|| panic!("{drop:?} is lost")));
    }
    let mut world = assert_replays(&take, None, checkpoints.last().unwrap());
    let at_start = all_food(&mut World::on(&Scene::parse(&scene).unwrap(), Device::cpu()).unwrap());
    assert_eq!(all_food(&mut world), at_start + dropped);
    assert!(world.stats().unwrap().colonies.food_delivered > 0);
}

#[test]
fn a_clean_stop_says_goodbye_and_another_device_goes_on_from_it() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let mut client = server.connect();
    let nest = client.join("Ada", None).unwrap();
    client.drop_food(nest.cell).unwrap();
    let stopping = std::thread::spawn(|| server.stop());
    assert_eq!(client.until_closed(), (1001, "The server is shutting down.".into()));
    assert!(stopping.join().unwrap().success());
    let (take, checkpoints) = exported(folder.path(), "first");
    assert_eq!([take.ticks(), checkpoints.last().unwrap().tick()], [u64::from(client.mirror().header().tick); 2]);

    let server = Server::start(&folder, "--device gpu");
    let mut client = server.connect();
    assert_eq!(client.join("", Some(&nest.token)).unwrap(), nest);
    client.watch(WHOLE_MEADOW);
    client.drop_food([3, 3]).unwrap();
    // An export does not disturb a server that is running.
    assert_eq!(exported(folder.path(), "meanwhile").0.commands().len(), 3);
    drop(client);
    assert!(server.stop().success());
    let (take, checkpoints) = exported(folder.path(), "second");
    assert_replays(&take, None, checkpoints.last().unwrap());
    assert_says(&finished(folder.path(), "--export scene.toml", 1), &["exists already"]);
}

#[test]
fn the_history_is_bounded_and_plays_from_its_oldest_checkpoint() {
    let folder = folder_with(&MEADOW.replace("capacity = 3", "capacity = 30"));
    // Each round has 21 commands, and ends with a checkpoint.
    for _ in 0..9 {
        let server = Server::start(&folder, "--history 40");
        for _ in 0..3 {
            let mut client = server.connect();
            client.join("", None).unwrap();
            (0..6).for_each(|x| _ = client.drop_food([x, 50]).unwrap());
        }
        assert!(server.stop().success());
    }
    let (take, checkpoints) = exported(folder.path(), "recent");
    assert!((40..=40 + 21).contains(&take.commands().len()), "{}", take.commands().len());
    assert!((2..=6).contains(&checkpoints.len()));
    let mut world = assert_replays(&take, checkpoints.first(), checkpoints.last().unwrap());
    assert_eq!(all_food(&mut world), 9 * 18 * 208);
}

#[test]
fn a_database_that_does_not_fit_is_refused_and_left_alone() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let nest = server.connect().join("Ada", None).unwrap();
    assert_says(&finished(folder.path(), "scene.toml", 1), &["another server is using data"]);
    assert!(server.stop().success());
    assert_says(&finished(folder.path(), "scene.toml --set seed=5", 1), &["another scene", "seed", "--data"]);
    assert_says(&finished(folder.path(), "scene.toml --mode lockstep", 1), &["its mode is colony"]);

    let path = folder.path().join("data/world.sqlite");
    let whole = std::fs::read(&path).unwrap();
    let changes = [
        ("PRAGMA user_version = 2", "version 2"),
        ("PRAGMA application_id = 7", "not the database of a throng world"),
        ("UPDATE checkpoints SET bytes = substr(bytes, 1, 200)", "damaged"),
    ];
    for (change, cause) in changes {
        rusqlite::Connection::open(&path).unwrap().execute_batch(change).unwrap();
        assert_says(&finished(folder.path(), "scene.toml", 1), &["world.sqlite", cause]);
        std::fs::write(&path, &whole).unwrap();
    }
    std::fs::write(&path, "a letter to a friend").unwrap();
    assert_says(&finished(folder.path(), "scene.toml", 1), &["world.sqlite", "not a database"]);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "a letter to a friend");
    std::fs::write(&path, &whole).unwrap();
    assert_eq!(Server::start(&folder, "").connect().join("", Some(&nest.token)).unwrap(), nest);
}

#[test]
fn a_command_that_cannot_be_stored_is_never_acknowledged() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let mut client = server.connect();
    client.join("", None).unwrap();
    let refuse = "CREATE TRIGGER full BEFORE INSERT ON commands BEGIN SELECT RAISE(ABORT, 'the disk is full'); END";
    rusqlite::Connection::open(folder.path().join("data/world.sqlite")).unwrap().execute_batch(refuse).unwrap();
    client.send(ClientMessage::Food { id: 1, cell: [5, 5] });
    while let Ok(message) = client.read() {
        assert!(!matches!(message, Some(ServerMessage::Done { .. })));
    }
    drop(client);
    assert_eq!(server.stop().code(), Some(1));
    assert_says(&std::fs::read_to_string(folder.path().join("log")).unwrap(), &["cannot write to", "the disk is full"]);
}

#[test]
fn a_stuck_disk_holds_back_acknowledgements_but_not_ticks_and_a_stop_still_sends_them() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let mut client = server.connect();
    client.join("", None).unwrap();
    let other_writer = rusqlite::Connection::open(folder.path().join("data/world.sqlite")).unwrap();
    other_writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    client.send(ClientMessage::Food { id: 1, cell: [5, 5] });
    let end = server.health()["tick"].as_u64().unwrap() + 25;
    client.until(|client, message| {
        assert!(!matches!(message, Some(ServerMessage::Done { .. })));
        (u64::from(client.mirror().header().tick) >= end).then_some(())
    });
    let stopping = std::thread::spawn(|| server.stop());
    wait_until(|| std::fs::read_to_string(folder.path().join("log")).unwrap().contains("stopping"));
    std::thread::sleep(Duration::from_millis(200));
    drop(other_writer);
    client.answer().unwrap();
    assert_eq!(client.until_closed().0, 1001);
    assert!(stopping.join().unwrap().success());
}

/// The fixture has two players, who have each dropped food. It is never written again.
#[test]
fn a_database_of_schema_1_goes_on_with_its_players_and_its_history() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/schema-1");
    let folder = folder_with(&std::fs::read_to_string(fixtures.join("scene.toml")).unwrap());
    std::fs::create_dir(folder.path().join("data")).unwrap();
    std::fs::copy(fixtures.join("world.sqlite"), folder.path().join("data/world.sqlite")).unwrap();
    let (take, checkpoints) = exported(folder.path(), "stored");
    let mut world = assert_replays(&take, None, checkpoints.last().unwrap());
    assert_eq!(world.digest().unwrap().to_string(), "aa81856faeea2f5b");

    let server = Server::start(&folder, "");
    let mut watcher = server.connect();
    watcher.watch(WHOLE_MEADOW);
    let mut names: Vec<_> = watcher.until(|_, message| match message? {
        ServerMessage::Ranking { leaders, .. } => Some(leaders.into_iter().map(|leader| leader.name).collect()),
        _ => None,
    });
    names.sort();
    assert_eq!(names, ["Load 0", "Load 1"]);
    assert!(server.stop().success());
    let (later, checkpoints) = exported(folder.path(), "later");
    assert_replays(&later, None, checkpoints.last().unwrap());
    assert!(later.commands().starts_with(take.commands()));
}
