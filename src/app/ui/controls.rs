//! The layout of the window, and its keys.

use std::collections::HashMap;
use std::sync::mpsc::Sender;

use egui::{CentralPanel, Context, Event, Key, Panel, TextureId, Ui};

use super::overlay_painter::OverlayPainter;
use super::theme;
use super::tools::Tool;
use crate::app::messages::{ExportOptions, Layer, Request, Selection, Status, ViewMove};
use crate::{Drive, Value};

const TOOLBAR: f32 = 36.0;
const TRANSPORT: f32 = 72.0;
const PANEL: f32 = 360.0;
pub(super) const SPEEDS: [f64; 7] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

pub(in crate::app) struct Pictures {
    pub picture: Option<TextureId>,
    pub minimap: Option<TextureId>,
}

pub(in crate::app) struct Controls {
    requests: Sender<Request>,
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
    pub(super) selection: Selection,
    pub(super) export_options: ExportOptions,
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
    pub(super) overlay: OverlayPainter,
}

impl Controls {
    pub(in crate::app) fn new(context: &Context, requests: Sender<Request>) -> Self {
        theme::apply(context);
        let (sent, frame_ms, toggles_full_screen, quits, bare, tool, stroke, selection, filter, finds, drafts, size) =
            Default::default();
        let (export_options, overlay) = (ExportOptions { side: 1920, suffix: ".mp4" }, OverlayPainter::default());
        Self {
            requests,
            sent,
            frame_ms,
            toggles_full_screen,
            quits,
            bare,
            tool,
            brush: 14.0,
            stroke,
            driving: None,
            selection,
            export_options,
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
    pub(in crate::app) fn send(&mut self, request: Request) -> u64 {
        match request {
            Request::Pause(paused) => self.paused = paused,
            Request::Step(_) => self.paused = true,
            Request::Speed(speed) => self.speed = speed,
            _ => {}
        }
        // If the engine has ended, the window is about to close.
        _ = self.requests.send(request);
        self.sent += 1;
        self.sent
    }

    /// Whether `status` is from after every order.
    pub(in crate::app) fn is_up_to_date(&self, status: &Status) -> bool {
        status.handled >= self.sent
    }

    pub(in crate::app) fn show(&mut self, ui: &mut Ui, status: &Status, pictures: &Pictures) {
        if self.is_up_to_date(status) {
            (self.paused, self.speed) = (status.paused, status.speed);
        }
        self.drafts.retain(|_, (_, sent)| sent.is_none_or(|sent| sent > status.handled));
        if self.selection.tank.is_empty() {
            let followed = status.settings.iter().find(|setting| setting.path == "camera.follow");
            self.selection.tank = followed.and_then(|setting| setting.value.as_str()).unwrap_or_default().into();
        }
        let (before, ready) = (self.selection.clone(), status.picture.is_some());
        for (name, names) in [
            (&mut self.selection.flock, &status.info.flocks),
            (&mut self.selection.route, &status.info.routes),
            (&mut self.selection.tank, &status.info.tanks),
            (&mut self.selection.ants, &status.info.ants),
            (&mut self.selection.depot, &status.info.depots),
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
        CentralPanel::no_frame().show(ui, |ui| self.picture(ui, status, pictures));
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
        if self.selection != before {
            self.send(Request::Select(self.selection.clone()));
        }
        if !self.is_up_to_date(status) {
            ui.ctx().request_repaint_after(std::time::Duration::from_millis(100));
        }
    }

    fn press(&mut self, key: Key, modifiers: egui::Modifiers, typing: bool, status: &Status) {
        let (stride, speed) = (
            if modifiers.shift { status.info.tick_rate.into() } else { 1 },
            SPEEDS.iter().position(|&speed| speed == self.speed).unwrap_or(3),
        );
        let request = match key {
            Key::Q if modifiers.command => return self.quits = true,
            _ if status.picture.is_none() => return,
            Key::S if modifiers.command => Request::Save,
            Key::E if modifiers.command => Request::Export(self.export_options),
            Key::F if modifiers.command => return self.finds = true,
            _ if typing || modifiers.command => return,
            Key::Space => Request::Pause(!self.paused),
            Key::Period => Request::Step(stride),
            Key::Comma => Request::Step(-stride),
            Key::Home => Request::Seek(0),
            Key::End => Request::SeekEnd,
            Key::OpenBracket => Request::Speed(SPEEDS[speed.saturating_sub(1)]),
            Key::CloseBracket => Request::Speed(SPEEDS[(speed + 1).min(SPEEDS.len() - 1)]),
            Key::R => Request::Restart,
            Key::N => Request::Reseed,
            Key::P => Request::Screenshot,
            Key::C => Request::MoveView(ViewMove::Home),
            Key::Escape if status.error.is_some() => Request::Dismiss,
            Key::F11 => return self.toggles_full_screen = true,
            Key::H => return self.bare = !self.bare,
            Key::O => {
                let layers = Layer::offered(&status.info);
                let next = layers
                    .iter()
                    .position(|(layer, _)| *layer == self.selection.layer)
                    .map_or(0, |index| (index + 1) % layers.len());
                return self.selection.layer = layers[next].0;
            }
            _ => return self.tool = Tool::for_key(key, &status.info).unwrap_or(self.tool),
        };
        self.send(request);
    }
}
