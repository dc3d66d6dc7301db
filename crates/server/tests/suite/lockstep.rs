//! Worlds in lockstep, followed by a native client. `tests/browser` follows them in Chromium.

use throng::{Checkpoint, Command, Device, Material, Scene, Value, World};
use throng_protocol::{ClientMessage, LockstepFacts, ServerMessage, Tool};

use crate::persistence::{assert_replays, exported};
use crate::support::*;

const POND: &str = "world = { size = [320, 200], edges = 'bounce' }\nterrain.cells = [80, 50]\n\
                    [flock.fish]\ncount = 200\ncapacity = 900\nalignment = 1\n[ants.a]\ncount = 50\nnests = 1";

fn facts(client: &Client) -> LockstepFacts {
    let ServerMessage::Lockstep(facts) = &client.greeting else { panic!("it is the colony game") };
    facts.clone()
}

fn stroke(tool: Tool, to: [f64; 2]) -> ClientMessage {
    ClientMessage::Stroke { id: 0, tool, from: [to[0] - 7.1, to[1]], to }
}

fn value_of(json: &serde_json::Value) -> Value {
    match json {
        serde_json::Value::Array(items) => Value::List(items.iter().map(value_of).collect()),
        serde_json::Value::Object(entries) => {
            Value::Table(entries.iter().map(|(key, value)| (key.clone(), value_of(value))).collect())
        }
        plain => Value::parse(&plain.to_string()),
    }
}

struct Follower {
    client: Client,
    world: World,
}

impl Follower {
    fn new(server: &Server) -> Self {
        let mut client = server.connect();
        let mut world = World::on(&Scene::parse(&facts(&client).scene).unwrap(), Device::cpu()).unwrap();
        client.send(ClientMessage::Sync);
        let bytes = client.until(|_, message| match message? {
            ServerMessage::Checkpoint { bytes, .. } => Some(bytes),
            _ => None,
        });
        client.until(|client, _| (client.pieces.len() == bytes).then_some(()));
        world.restore(&Checkpoint::from_bytes(&client.pieces).unwrap()).unwrap();
        Self { client, world }
    }

    /// Follows the turns up to a digest at `tick` or later. Every digest on the way must be this world's own.
    fn follow_past(&mut self, tick: u64) {
        let world = &mut self.world;
        self.client.until(|_, message| {
            let ServerMessage::Turn(turn) = message? else { return None };
            assert_eq!(turn.tick, world.tick());
            for command in turn.commands.iter().flat_map(|table| Command::read(&value_of(table)).unwrap()) {
                world.apply(command).unwrap();
            }
            world.step(turn.ticks.into()).unwrap();
            assert_eq!(turn.digest?, world.digest().unwrap().to_string());
            (world.tick() >= tick).then_some(())
        });
    }
}

#[test]
fn early_and_late_clients_see_every_tool_and_have_the_servers_digest() {
    let folder = folder_with(POND);
    let server = Server::start(&folder, "");
    let mut early = Follower::new(&server);
    let mut visitor = server.connect();
    let tools = facts(&visitor).tools;
    assert_eq!(tools.len(), 7);
    let mut tick = 0;
    for (tool, index) in tools.into_iter().zip(1..) {
        visitor.send(stroke(tool, [f64::from(index) * 40.1, 100.0 / 3.0]));
        tick = visitor.answer().unwrap();
    }
    // One that is far outside is moved to the edge.
    visitor.send(ClientMessage::Stroke { id: 0, tool: Tool::Wall, from: [-1e308, 1e308], to: [1e308, 150.0] });
    visitor.answer().unwrap();
    let mut late = Follower::new(&server);
    for follower in [&mut early, &mut late] {
        follower.follow_past(tick + 90);
        let terrain = follower.world.terrain().unwrap();
        let cells_of = |material| terrain.cells().iter().filter(|&&cell| cell == material).count();
        assert!(
            [Material::Sand, Material::Water, Material::Wall]
                .iter()
                .all(|&material| (1..40).contains(&cells_of(material)))
        );
        assert_eq!(follower.world.count("fish").unwrap(), 250);
        assert_eq!(follower.world.get("force.throng_visitor_0.attract").unwrap().as_f64(), Some(0.0));
    }
    assert_eq!(server.health()["players"], 3);
}

#[test]
fn a_visitor_draws_a_flock_in_and_a_crash_switches_that_off() {
    let folder = folder_with("world.size = [300, 300]\n[flock.birds]\ncount = 400\nwander = 1\nmax_speed = 100");
    let server = Server::start(&folder, "");
    let mut follower = Follower::new(&server);
    let mut visitor = server.connect();
    let near = |world: &mut World| world.agents_in("birds", [110, 110], [80, 80]).unwrap().len();
    let before = near(&mut follower.world);
    let mut tick = 0;
    let end = server.health()["tick"].as_u64().unwrap() + 240;
    while tick < end {
        visitor.send(stroke(Tool::Attract, [150.0, 150.0]));
        tick = visitor.answer().unwrap();
    }
    drop(server);
    follower.follow_past(tick - 90);
    assert!(near(&mut follower.world) > 3 * before);

    let server = Server::start(&folder, "--allow none");
    let mut follower = Follower::new(&server);
    follower.follow_past(tick + 10);
    assert_eq!(follower.world.get("force.throng_visitor_0.attract").unwrap().as_f64(), Some(0.0));
    drop(follower);
    assert!(server.stop().success());
    let (take, checkpoints) = exported(folder.path(), "all");
    assert_replays(&take, None, checkpoints.last().unwrap());
}

#[test]
fn only_the_tools_that_the_operator_allows_work() {
    let folder = folder_with(POND);
    let server = Server::start(&folder, "--allow attract");
    let mut visitors = [(); 9].map(|()| server.connect());
    assert_eq!(facts(&visitors[0]).tools, [Tool::Attract]);
    for message in
        [stroke(Tool::Wall, [9.0; 2]), stroke(Tool::Spawn, [9.0; 2]), ClientMessage::Food { id: 0, cell: [1, 1] }]
    {
        visitors[0].send(message);
        visitors[0].answer().unwrap_err();
    }
    assert_eq!(server.metric("throng_commands_total"), 0.0);
    visitors.iter_mut().for_each(|visitor| visitor.send(stroke(Tool::Attract, [9.0; 2])));
    assert_eq!(visitors.iter_mut().flat_map(Client::answer).count(), 8);
}

#[test]
fn traffic_after_joining_does_not_depend_on_the_agents() {
    let [few, many] = [100, 10_000].map(|count| {
        let folder = folder_with(&format!("[flock.birds]\ncount = {count}"));
        let server = Server::start(&folder, "");
        let mut follower = Follower::new(&server);
        (0..40).map(|_| follower.client.socket.read().unwrap().len()).sum::<usize>()
    });
    assert!(few.abs_diff(many) < 80 && many < 40 * 70, "{few} and {many}");
}

#[test]
fn a_scenes_files_are_served_by_number() {
    let folder = folder_with("[flock.birds]\nspawn = { file = 'start here.csv' }");
    std::fs::write(folder.path().join("start here.csv"), "x,y,vx,vy\n1,2,3,4\n").unwrap();
    let server = Server::start(&folder, "");
    assert_eq!(facts(&server.connect()).files, ["start here.csv"]);
    assert_eq!(server.get("/files/0").1, "x,y,vx,vy\n1,2,3,4\n");
}

#[test]
fn a_turn_has_only_so_many_strokes() {
    let folder = folder_with("world.tick_rate = 1\nterrain.cells = [64, 36]");
    let server = Server::start(&folder, "");
    let mut visitors = [(); 4].map(|()| server.connect());
    for visitor in &mut visitors {
        (0..25).for_each(|_| visitor.send(stroke(Tool::Wall, [90.0; 2])));
    }
    let ticks: Vec<_> = visitors.iter_mut().flat_map(|visitor| [(); 25].map(|()| visitor.answer())).flatten().collect();
    let busiest = ticks.iter().map(|tick| ticks.iter().filter(|other| *other == tick).count()).max();
    assert_eq!(busiest, Some(32));
}
