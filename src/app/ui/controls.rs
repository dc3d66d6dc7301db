//! The layout of the window, and its keys.

use std::collections::HashMap;
use std::sync::mpsc::Sender;

use egui::{CentralPanel, Context, Event, Key, Panel, TextureId, Ui};

use super::super::messages::{Layer, Look, Order, Shipment, Status, Wants};
use super::overlays::Cache;
use super::theme;
use super::tools::Tool;
use crate::{Drive, Value};

const TOOLBAR: f32 = 36.0;
const TRANSPORT: f32 = 72.0;
const PANEL: f32 = 360.0;
pub(super) const SPEEDS: [f64; 7] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

pub(in super::super) struct Pictures {
    pub picture: Option<TextureId>,
    pub minimap: Option<TextureId>,
}

pub(in super::super) struct Controls {
    orders: Sender<Order>,
    /// How many have been sent.
    sent: u64,
    pub frame_ms: f64,
    pub toggles_full_screen: bool,
    pub quits: bool,
    /// Whether only the picture shows.
    bare: bool,
    pub(super) tool: Tool,
    /// The brush's radius, in the window's points.
    pub(super) brush: f32,
    /// Where the tool went down, and where it was last, in the world.
    pub(super) stroke: Option<[glam::DVec2; 2]>,
    /// The arrow key that is down.
    pub(super) driving: Option<Drive>,
    pub(super) wants: Wants,
    pub(super) shipment: Shipment,
    pub(super) filter: String,
    pub(super) finds: bool,
    /// Values that are being changed, or that the engine has not yet taken up, with the order that sent each.
    pub(super) drafts: HashMap<String, (Value, Option<u64>)>,
    pub(super) size: [u32; 2],
    /// The last that were asked for, which hold until the engine has heard them.
    paused: bool,
    speed: f64,
    /// The timeline's length in ticks, while it is being dragged.
    pub(super) span: Option<u64>,
    pub(super) overlay: Cache,
}

impl Controls {
    pub(in super::super) fn new(context: &Context, orders: Sender<Order>) -> Self {
        theme::apply(context);
        let (sent, frame_ms, toggles_full_screen, quits, bare, tool, stroke, wants, filter, finds, drafts, size) =
            Default::default();
        let (shipment, overlay) = (Shipment { side: 1920, ending: ".mp4" }, Cache::default());
        Self {
            orders,
            sent,
            frame_ms,
            toggles_full_screen,
            quits,
            bare,
            tool,
            brush: 14.0,
            stroke,
            driving: None,
            wants,
            shipment,
            filter,
            finds,
            drafts,
            size,
            paused: false,
            speed: 1.0,
            span: None,
            overlay,
        }
    }

    /// Returns the order's number.
    pub(in super::super) fn send(&mut self, order: Order) -> u64 {
        match order {
            Order::Pause(paused) => self.paused = paused,
            Order::Step(_) => self.paused = true,
            Order::Speed(speed) => self.speed = speed,
            _ => {}
        }
        // If the engine has ended, the window is about to close.
        _ = self.orders.send(order);
        self.sent += 1;
        self.sent
    }

    /// Whether `status` is from after every order.
    pub(in super::super) fn is_heard(&self, status: &Status) -> bool {
        status.heard >= self.sent
    }

    pub(in super::super) fn show(&mut self, ui: &mut Ui, status: &Status, pictures: &Pictures) {
        if self.is_heard(status) {
            (self.paused, self.speed) = (status.paused, status.speed);
        }
        self.drafts.retain(|_, (_, sent)| sent.is_none_or(|sent| sent > status.heard));
        if self.wants.tank.is_empty() {
            let followed = status.settings.iter().find(|setting| setting.path == "camera.follow");
            self.wants.tank = followed.and_then(|setting| setting.value.as_str()).unwrap_or_default().into();
        }
        let (before, ready) = (self.wants.clone(), status.picture.is_some());
        for (name, names) in [
            (&mut self.wants.flock, &status.facts.flocks),
            (&mut self.wants.route, &status.facts.routes),
            (&mut self.wants.tank, &status.facts.tanks),
            (&mut self.wants.ants, &status.facts.ants),
            (&mut self.wants.depot, &status.facts.depots),
        ] {
            if !names.contains(name) {
                *name = names.first().cloned().unwrap_or_default();
            }
        }
        if !self.bare {
            let frame = egui::Frame::side_top_panel(ui.style());
            Panel::top("tools")
                .exact_size(TOOLBAR)
                .resizable(false)
                .frame(frame)
                .show(ui, |ui| ui.add_enabled_ui(ready, |ui| self.toolbar(ui, status)));
            Panel::bottom("transport")
                .exact_size(TRANSPORT)
                .resizable(false)
                .frame(frame)
                .show(ui, |ui| ui.add_enabled_ui(ready, |ui| self.transport(ui, status)));
            if ui.available_width() > 1.5 * PANEL {
                Panel::right("panel")
                    .exact_size(PANEL)
                    .resizable(false)
                    .frame(frame)
                    .show(ui, |ui| self.panel(ui, status));
            }
        }
        CentralPanel::no_frame().show(ui, |ui| self.stage(ui, status, pictures));
        let typing = ui.ctx().text_edit_focused();
        for event in ui.input(|input| input.events.clone()) {
            let Event::Key { key, pressed, modifiers, .. } = event else { continue };
            if !(typing && pressed) {
                self.steer(key, pressed);
            }
            if pressed {
                self.press(key, modifiers, typing, status);
            }
        }
        if self.wants != before {
            self.send(Order::Watch(self.wants.clone()));
        }
        if !self.is_heard(status) {
            ui.ctx().request_repaint_after(std::time::Duration::from_millis(100));
        }
    }

    fn press(&mut self, key: Key, modifiers: egui::Modifiers, typing: bool, status: &Status) {
        let (stride, speed) = (
            if modifiers.shift { status.facts.tick_rate.into() } else { 1 },
            SPEEDS.iter().position(|&speed| speed == self.speed).unwrap_or(3),
        );
        let order = match key {
            Key::Q if modifiers.command => return self.quits = true,
            _ if status.picture.is_none() => return,
            Key::S if modifiers.command => Order::Save,
            Key::E if modifiers.command => Order::Export(self.shipment),
            Key::F if modifiers.command => return self.finds = true,
            _ if typing || modifiers.command => return,
            Key::Space => Order::Pause(!self.paused),
            Key::Period => Order::Step(stride),
            Key::Comma => Order::Step(-stride),
            Key::Home => Order::Seek(0),
            Key::End => Order::SeekEnd,
            Key::OpenBracket => Order::Speed(SPEEDS[speed.saturating_sub(1)]),
            Key::CloseBracket => Order::Speed(SPEEDS[(speed + 1).min(SPEEDS.len() - 1)]),
            Key::R => Order::Restart,
            Key::N => Order::Reseed,
            Key::P => Order::Screenshot,
            Key::C => Order::Look(Look::Home),
            Key::Escape if status.mistake.is_some() => Order::Dismiss,
            Key::F11 => return self.toggles_full_screen = true,
            Key::H => return self.bare = !self.bare,
            Key::O => {
                let layers = Layer::offered(&status.facts);
                let next = layers
                    .iter()
                    .position(|(layer, _)| *layer == self.wants.layer)
                    .map_or(0, |index| (index + 1) % layers.len());
                return self.wants.layer = layers[next].0;
            }
            _ => return self.tool = Tool::of_key(key, &status.facts).unwrap_or(self.tool),
        };
        self.send(order);
    }
}
