//! A client's mirror against reads of the whole world, on every tick. The server's own encoder runs here, with no sockets.

use std::sync::Arc;

use proptest::prelude::*;
use throng::{Command, Device, Scene, Shape, World};
use throng_protocol::{ColonyFacts, Mirror, Viewport};
use throng_server::colony::{Encoder, Subscription, Watchers, facts_of};

use crate::support::cases;

const CLIENTS: usize = 3;

#[derive(Clone, Debug)]
pub enum Event {
    Ticks(u32),
    Pan(usize, Viewport),
    /// The client misses so many ticks.
    Stall(usize, u32),
    /// The client takes its next frames so many ticks late, all at once.
    Delay(usize, u32),
    Reconnect(usize),
    Rename(String),
    Apply(Command),
}

fn event() -> impl Strategy<Value = Event> {
    let client = || 0..CLIENTS;
    let point = || [0.0..150.0, 0.0..100.0];
    let viewport = (0..6u16, 0..4u16, 0..6u8, 0..5u8).prop_map(|(column, row, columns, rows)| Viewport {
        column,
        row,
        columns,
        rows,
    });
    let set = |key: &'static str, values: std::ops::Range<u32>| {
        values.prop_map(move |value| Event::Apply(Command::set(&format!("ants.a.{key}"), value)))
    };
    prop_oneof![
        8 => (1..25u32).prop_map(Event::Ticks),
        4 => (client(), viewport).prop_map(|(client, viewport)| Event::Pan(client, viewport)),
        1 => (client(), 1..9u32).prop_map(|(client, ticks)| Event::Stall(client, ticks)),
        2 => (client(), 1..6u32).prop_map(|(client, ticks)| Event::Delay(client, ticks)),
        1 => client().prop_map(Event::Reconnect),
        1 => "\\PC{0,8}".prop_map(Event::Rename),
        2 => (point(), 1..40_000u32).prop_map(|(at, food)| Event::Apply(Command::add_food("a", Shape::disc(at, 5.0), food))),
        1 => point().prop_map(|at| Event::Apply(Command::feed("a", Shape::disc(at, 20.0), 0))),
        2 => point().prop_map(|at| Event::Apply(Command::found_nest("a", at))),
        2 => point().prop_map(|at| Event::Apply(Command::abandon_nest("a", at))),
        1 => prop_oneof![set("saturation", 0..256), set("deposit", 0..256), set("evaporation", 0..9), set("carry", 1..256)],
    ]
}

/// Everything in the world after one tick, by the reads that know nothing of chunks.
struct Truth {
    ants: Vec<throng::AntState>,
    nests: Vec<throng::NestState>,
    food: throng::Grid<u16>,
    pheromone: throng::Grid<u8>,
    name: String,
}

impl Truth {
    fn assert_matches(&self, mirror: &Mirror) {
        for ([column, row], chunk) in mirror.chunks() {
            let holds = |[x, y]: [u32; 2]| [x / 32, y / 32] == [column, row];
            let in_world = |[x, y]: [u8; 2]| [32 * column + u32::from(x), 32 * row + u32::from(y)];
            let ants =
                self.ants.iter().filter(|ant| holds(ant.cell)).map(|ant| (ant.id, ant.cell, ant.bearing, ant.load));
            let mirrored =
                chunk.ants.iter().map(|ant| (ant.id, in_world(ant.cell), ant.bearing.into(), ant.load.into()));
            assert_eq!(Vec::from_iter(mirrored), Vec::from_iter(ants));
            let nests = self
                .nests
                .iter()
                .filter(|nest| holds(nest.cell))
                .map(|nest| (nest.slot, nest.cell, nest.abandoned, &self.name));
            let mirrored =
                chunk.nests.iter().map(|nest| (nest.slot.into(), in_world(nest.cell), nest.is_abandoned, &nest.name));
            assert_eq!(Vec::from_iter(mirrored), Vec::from_iter(nests));
            for index in 0..1024 {
                let [x, y] = in_world([(index % 32) as u8, (index / 32) as u8]);
                assert_eq!(chunk.food[index], self.food.get(x, y).unwrap_or(0), "food at {x}, {y}");
                assert_eq!(chunk.pheromone[index], self.pheromone.get(x, y).unwrap_or(0), "pheromone at {x}, {y}");
            }
        }
    }
}

struct Watcher {
    subscription: Subscription,
    mirror: Mirror,
    viewport: Viewport,
    stalled_ticks: u32,
    delayed_ticks: u32,
    queue: Vec<Arc<(throng_server::colony::Frame, Truth)>>,
    /// The ticks since anything has happened to the client.
    calm_ticks: u32,
}

pub struct Game {
    world: World,
    pub facts: ColonyFacts,
    watchers: Arc<Watchers>,
    encoder: Encoder,
    clients: Vec<Watcher>,
    name: String,
    snapshots: usize,
    /// Every update that the first client has had.
    pub updates: Vec<Vec<u8>>,
}

impl Game {
    pub fn new(settings: &str, device: Device) -> Self {
        let scene =
            format!("[ants.a]\ncount = 240\nnests = 3\ncapacity = 4\npiles = 3\npile = 9\npile_radius = 2\n{settings}");
        let world = World::on(&Scene::parse(&scene).unwrap(), device).unwrap();
        let facts = facts_of(&world, "a", 16, true).unwrap();
        let watchers = Arc::new(Watchers::new(facts.chunk_grid()));
        let encoder = Encoder::new("a", &facts, watchers.clone());
        let mut game = Self {
            world,
            facts,
            watchers,
            encoder,
            clients: Vec::new(),
            name: String::new(),
            snapshots: 0,
            updates: Vec::new(),
        };
        game.clients =
            (0..CLIENTS).map(|_| game.connect(Viewport { column: 0, row: 0, columns: 3, rows: 3 })).collect();
        game
    }

    pub fn usual(device: Device) -> Self {
        Self::new("cells = [150, 100]\nevaporation = 0.4\n[world]\nsize = [150, 100]", device)
    }

    fn connect(&self, viewport: Viewport) -> Watcher {
        let mut subscription = Subscription::new(&self.facts, self.watchers.clone());
        subscription.set_viewport(viewport);
        let mirror = Mirror::new(&self.facts);
        Watcher { subscription, mirror, viewport, stalled_ticks: 0, delayed_ticks: 0, queue: Vec::new(), calm_ticks: 0 }
    }

    pub fn play(&mut self, event: Event) {
        match event {
            Event::Ticks(ticks) => (0..ticks).for_each(|_| self.tick()),
            Event::Pan(client, viewport) => {
                let client = &mut self.clients[client];
                (client.viewport, client.calm_ticks) = (viewport, 0);
            }
            Event::Stall(client, ticks) => self.clients[client].stalled_ticks = ticks,
            Event::Delay(client, ticks) => self.clients[client].delayed_ticks = ticks,
            Event::Reconnect(client) => self.clients[client] = self.connect(self.clients[client].viewport),
            Event::Rename(name) => self.name = name,
            Event::Apply(command) => self.world.apply(command).unwrap(),
        }
    }

    fn tick(&mut self) {
        let world = &mut self.world;
        world.step(1).unwrap();
        let (ants, nests) = (world.ants("a").unwrap(), world.nests("a").unwrap());
        self.encoder.set_nests(nests.iter().map(|nest| (nest, self.name.as_str())));
        let (food, pheromone) = (world.food("a").unwrap(), world.pheromone("a").unwrap());
        let news = Arc::new((
            self.encoder.encode(world, 0).unwrap(),
            Truth { ants, nests, food, pheromone, name: self.name.clone() },
        ));
        self.snapshots += news.0.snapshot_count();
        for (index, client) in self.clients.iter_mut().enumerate() {
            client.calm_ticks += 1;
            if client.stalled_ticks > 0 {
                (client.stalled_ticks, client.calm_ticks) = (client.stalled_ticks - 1, 0);
                continue;
            }
            client.queue.push(news.clone());
            if client.delayed_ticks > 0 {
                (client.delayed_ticks, client.calm_ticks) = (client.delayed_ticks - 1, 0);
                continue;
            }
            for news in client.queue.drain(..) {
                // As in the server, a pan takes effect once the frame has been made.
                client.subscription.set_viewport(client.viewport);
                let mut update = Vec::new();
                client.subscription.update(&news.0, &mut update);
                client.mirror.apply(&update).unwrap();
                news.1.assert_matches(&client.mirror);
                self.updates.extend((index == 0).then_some(update));
            }
            // A mirror that had no chunks would pass all of that.
            let on_grid = client.viewport.clipped(self.facts.chunk_grid()).area();
            let expected = if on_grid <= self.facts.max_view_chunks { on_grid } else { 0 };
            assert!(client.calm_ticks < 18 || client.mirror.chunks().count() as u32 == expected);
        }
    }
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn a_mirror_equals_the_world_through_joins_pans_stalls_and_reconnects(
        seed in 0..1000u32,
        cells in prop_oneof![Just([150, 100]), Just([128, 64]), Just([32, 32]), Just([20, 33])],
        edges in prop_oneof![Just("wrap"), Just("bounce")],
        events in prop::collection::vec(event(), 20..70),
    ) {
        let settings = format!("cells = {cells:?}\nevaporation = 0.{seed}\n[world]\nsize = [150, 100]\nedges = '{edges}'");
        let mut game = Game::new(&settings, Device::cpu());
        for event in events.into_iter().chain([Event::Ticks(30)]) {
            game.play(event);
        }
    }
}

proptest! {
    #![proptest_config(cases(3))]

    /// A GPU gives only the ants in the chunks that are followed, so ants also come from nowhere and vanish.
    #[test]
    fn a_mirror_equals_a_world_on_a_gpu(events in prop::collection::vec(event(), 40)) {
        let mut game = Game::usual(Device::named("gpu").unwrap());
        for event in events.into_iter().chain([Event::Ticks(30)]) {
            game.play(event);
        }
    }
}

#[test]
fn checksums_come_round_and_a_quiet_chunk_costs_nothing() {
    let mut game = Game::usual(Device::cpu());
    game.play(Event::Ticks(300));
    assert!(game.clients[0].mirror.checks() >= 7);
    for _ in 0..3 {
        game.play(Event::Apply(Command::abandon_nest("a", [0, 0])));
    }
    game.play(Event::Ticks(200));
    // The header, and two bits for each of nine chunks.
    assert_eq!(game.updates.last().unwrap().len(), 18 + 3);
}

#[test]
fn a_client_that_pans_wildly_causes_only_so_many_snapshots() {
    let mut game = Game::new("cells = [640, 128]\n[world]\nsize = [640, 128]\ntick_rate = 16", Device::cpu());
    for round in 0..80 {
        game.play(Event::Pan(0, Viewport { column: round % 5 * 4, row: 0, columns: 4, rows: 4 }));
        game.play(Event::Ticks(1));
    }
    // The other clients' nine; two viewports at once; and two more in each of the five seconds.
    assert!((100..=9 + 32 + 5 * 32).contains(&game.snapshots), "{}", game.snapshots);
}
