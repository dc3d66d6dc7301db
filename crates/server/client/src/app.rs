//! The client's state, and what each message from the server does to it.

use std::cell::RefCell;

use glam::{UVec2, Vec2};
use throng_protocol::{
    ClientMessage, ColonyFacts, DecodeError, Leader, Mirror, Overview, Receipts, ServerMessage, Viewport, close_code,
    kind,
};
use wasm_bindgen::prelude::*;

use crate::camera::Camera;
use crate::connection::Connection;
use crate::gestures::Gestures;
use crate::paint::{Moment, Ripple};
use crate::screen::Screen;
use crate::{page, panels};

/// How often the connection is tended, and a new viewport is sent.
const TENDING_MILLISECONDS: i32 = 100;
/// The seconds between requests for a nest, while there is none to be had.
const JOIN_RETRY_SECONDS: f64 = 5.0;
const REFUSED: &str = "The server has not let this page in. It may need `--origin`; its log will say.";

thread_local! {
    static APP: RefCell<App> = RefCell::new(App::new());
}

/// Runs `work` on the one [`App`]. Events come one at a time, so it is never in use.
pub fn with_app(work: impl FnOnce(&mut App)) {
    APP.with_borrow_mut(work);
}

/// Starts drawing and connecting.
pub fn start() {
    let tend = Closure::<dyn Fn()>::new(|| with_app(App::tend)).into_js_value();
    _ = page::window()
        .set_interval_with_callback_and_timeout_and_arguments_0(tend.unchecked_ref(), TENDING_MILLISECONDS);
    draw_every_frame();
}

fn draw_every_frame() {
    with_app(App::draw);
    _ = page::window().request_animation_frame(Closure::once_into_js(draw_every_frame).unchecked_ref());
}

/// What the server has sent on the latest connection. It stays on the screen while there is no connection.
struct Session {
    facts: ColonyFacts,
    mirror: Mirror,
    receipts: Receipts,
    /// When the last update came.
    update_time: f64,
    sent_viewport: Viewport,
    is_open: bool,
}

/// The player's own nest.
#[derive(Clone, Copy)]
struct Home {
    slot: u32,
    place: Vec2,
}

pub struct App {
    pub camera: Camera,
    pub gestures: Gestures,
    pub connection: Connection,
    screen: Screen,
    session: Option<Session>,
    home: Option<Home>,
    token: Option<String>,
    /// A name that the player has typed, until the server has taken it.
    new_name: Option<String>,
    /// When to ask for a nest, or for the new name.
    join_time: Option<f64>,
    /// Whether the camera is still to go to the player's nest.
    wants_to_go_home: bool,
    leaders: Vec<Leader>,
    ripples: Vec<Ripple>,
    next_command: u32,
    frame_time: f64,
}

fn middle_of(cell: [u32; 2]) -> Vec2 {
    UVec2::from(cell).as_vec2() + 0.5
}

/// Returns the place that the page's address names, as in `?at=2000,1500`.
fn linked_place() -> Option<Vec2> {
    let text = page::query("at")?;
    let (x, y) = text.split_once(',')?;
    Some(middle_of([x.parse().ok()?, y.parse().ok()?]))
}

impl App {
    fn new() -> Self {
        let screen = Screen::new();
        Self {
            camera: Camera::new(Vec2::ONE, screen.size()),
            gestures: Gestures::default(),
            connection: Connection::default(),
            screen,
            session: None,
            home: None,
            token: page::recall("token"),
            new_name: None,
            join_time: None,
            wants_to_go_home: linked_place().is_none(),
            leaders: Vec::new(),
            ripples: Vec::new(),
            next_command: 0,
            frame_time: 0.0,
        }
    }

    fn draw(&mut self) {
        let now = page::now();
        self.camera.screen = self.screen.size();
        self.camera.advance((now - std::mem::replace(&mut self.frame_time, now)) as f32);
        self.ripples.retain(|ripple| !ripple.has_ended(now));
        let Some(session) = &self.session else { return };
        let moment = Moment {
            facts: &session.facts,
            mirror: &session.mirror,
            camera: &self.camera,
            phase: ((now - session.update_time) * f64::from(session.facts.tick_rate)).min(1.0) as f32,
            now,
            home: self.home.map(|home| (home.slot, home.place)),
            ripples: &self.ripples,
        };
        self.screen.show(&moment);
    }

    /// Does what is due: connecting, joining, and telling the server where the camera is.
    fn tend(&mut self) {
        if self.connection.tend() {
            self.show_disconnected("");
        }
        panels::tend();
        let Some(session) = self.session.as_mut().filter(|session| session.is_open) else { return };
        // A hidden page needs no chunks.
        let is_hidden = page::document().hidden();
        let viewport = if is_hidden { Viewport::default() } else { self.camera.viewport() };
        if viewport != std::mem::replace(&mut session.sent_viewport, viewport) {
            self.connection.send(&ClientMessage::View { viewport });
        }
        panels::show_place(self.camera.centre, self.camera.shows_overview());
        if self.join_time.take_if(|time| *time <= page::now()).is_some() {
            // Another tab may have joined meanwhile.
            let token = self.token.clone().or_else(|| page::recall("token"));
            self.connection.send(&ClientMessage::Join { name: self.new_name.clone().unwrap_or_default(), token });
        }
    }

    /// Ends the connection. `code` and `reason` are the server's, if it was the one to close.
    pub fn disconnect(&mut self, code: Option<u16>, reason: &str) {
        self.connection.end(code);
        // A browser does not say why a socket was refused.
        let is_refused = reason.is_empty() && self.session.is_none();
        self.show_disconnected(if is_refused { REFUSED } else { reason });
        if code == Some(close_code::WRONG_VERSION) {
            panels::show_status(reason);
        }
    }

    fn show_disconnected(&mut self, reason: &str) {
        let was_open = self.session.as_mut().is_some_and(|session| std::mem::take(&mut session.is_open));
        if was_open || !reason.is_empty() {
            panels::show_status(&format!("{reason} Connecting again…"));
        }
    }

    pub fn take_text(&mut self, text: &str) {
        match serde_json::from_str(text) {
            Ok(ServerMessage::Colony(facts)) => self.begin_session(facts),
            // The server has been started again with another kind of world, which has another page.
            Ok(ServerMessage::Lockstep(_)) => _ = page::window().location().reload(),
            Ok(ServerMessage::Joined { token, name, slot, cell }) => self.take_nest(token, &name, slot, cell),
            Ok(ServerMessage::NoNest { reason }) => {
                self.home = None;
                panels::show_watching(&format!("{reason} You are watching until one is free."));
                self.join_time = Some(page::now() + JOIN_RETRY_SECONDS);
                self.look_closer_at_start();
            }
            Ok(ServerMessage::TryLater { .. }) => self.join_time = Some(page::now() + 1.0),
            Ok(ServerMessage::Score { harvest, rank }) => panels::show_score(harvest, rank),
            Ok(ServerMessage::Ranking { players, leaders }) => {
                panels::show_ranking(players, &leaders, self.home.map(|home| home.slot));
                self.leaders = leaders;
            }
            Ok(ServerMessage::Refused { reason, .. }) => panels::show_notice(&reason),
            // A later server may send more kinds of message than this client knows.
            Ok(_) | Err(_) => {}
        }
    }

    fn begin_session(&mut self, facts: ColonyFacts) {
        let world = UVec2::from(facts.cells).as_vec2();
        let is_new_world = world != self.camera.world;
        if is_new_world {
            self.camera = Camera::new(world, self.screen.size());
        }
        self.camera.max_chunks = facts.max_view_chunks;
        if is_new_world && let Some(place) = linked_place() {
            self.camera.jump_to(place, self.camera.close_zoom());
        }
        if page::query("watch").is_none() {
            self.join_time = Some(0.0);
        } else {
            panels::show_watching("You are watching.");
            self.look_closer_at_start();
        }
        panels::show_status("");
        panels::show_hints(facts.allows_food && self.join_time.is_some());
        let mirror = Mirror::new(&facts);
        let receipts = Receipts::new(facts.tick_rate);
        self.session = Some(Session {
            facts,
            mirror,
            receipts,
            update_time: 0.0,
            sent_viewport: Viewport::default(),
            is_open: true,
        });
    }

    fn take_nest(&mut self, token: String, name: &str, slot: u32, cell: [u32; 2]) {
        page::remember("token", &token);
        self.token = Some(token);
        if self.join_time.is_none() {
            self.new_name = None;
        }
        let place = middle_of(cell);
        let has_moved = self.home.replace(Home { slot, place }).is_some_and(|old| old.place != place);
        panels::show_player(name, slot);
        if std::mem::take(&mut self.wants_to_go_home) || has_moved {
            self.go_home();
        }
    }

    /// Shows a watcher some ants, unless the camera has been placed already.
    fn look_closer_at_start(&mut self) {
        if self.wants_to_go_home && self.camera.shows_overview() {
            self.camera.fly_to(self.camera.centre, self.camera.close_zoom());
            self.wants_to_go_home = false;
        }
    }

    pub fn take_binary(&mut self, bytes: &[u8]) {
        if let Err(error) = self.try_binary(bytes) {
            self.disconnect(None, &format!("Something went wrong: {error}."));
        }
    }

    fn try_binary(&mut self, bytes: &[u8]) -> Result<(), DecodeError> {
        match (bytes.first(), &mut self.session) {
            (Some(&kind::OVERVIEW), _) => self.screen.set_overview(Overview::from_message(bytes)?),
            (Some(&kind::UPDATE), Some(session)) => {
                session.mirror.apply(bytes)?;
                session.update_time = page::now();
                if let Some(receipt) = session.receipts.count() {
                    self.connection.send(&receipt);
                    self.connection.note_success();
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Drops food at a pixel or, from the overview, goes there.
    pub fn tap(&mut self, pixel: Vec2) {
        let Some(session) = &self.session else { return };
        let place = self.camera.place_at(pixel);
        if self.camera.shows_overview() {
            return self.visit(place.clamp(Vec2::ZERO, self.camera.world));
        }
        let is_inside = place.cmpge(Vec2::ZERO).all() && place.cmplt(self.camera.world).all();
        if is_inside && session.is_open && session.facts.allows_food && self.home.is_some() {
            self.next_command += 1;
            self.connection.send(&ClientMessage::Food { id: self.next_command, cell: place.as_uvec2().into() });
            self.ripples.push(Ripple { place: place.floor() + 0.5, start: page::now() });
        }
    }

    pub fn rename(&mut self, name: String) {
        self.new_name = Some(throng_protocol::clean_name(&name));
        self.join_time = Some(0.0);
    }

    pub fn go_home(&mut self) {
        if let Some(home) = self.home {
            self.visit(home.place);
        }
    }

    /// Goes to the nest in a row of the ranking.
    pub fn visit_leader(&mut self, row: usize) {
        if let Some(leader) = self.leaders.get(row) {
            self.visit(middle_of(leader.cell));
        }
    }

    fn visit(&mut self, place: Vec2) {
        self.camera.fly_to(place, self.camera.close_zoom());
    }
}
