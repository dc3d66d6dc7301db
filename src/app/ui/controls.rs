//! The state of the controls, and the layout of the window.

use std::collections::HashMap;
use std::sync::mpsc::Sender;
use std::time::Duration;

use egui::{CentralPanel, Context, Panel, TextureId, Ui};
use glam::DVec2;

use super::overlay_painter::OverlayPainter;
use super::theme;
use super::tools::Tool;
use crate::app::messages::{ExportOptions, Request, Status};
use crate::app::selection::Selection;
use crate::{Drive, Value};

const TOOLBAR_HEIGHT: f32 = 36.0;
const TRANSPORT_HEIGHT: f32 = 72.0;
const PANEL_WIDTH: f32 = 360.0;
/// How often the window looks at the status while the engine has requests to handle.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// The speeds on offer, as multiples of real time.
pub(super) const SPEEDS: [f64; 7] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

/// egui's ids for the status's textures.
pub(in crate::app) struct Pictures {
    pub picture: Option<TextureId>,
    pub minimap: Option<TextureId>,
}

/// A drag of a tool, in the world's points.
#[derive(Clone, Copy)]
pub(super) struct Drag {
    /// Where the tool went down.
    pub start: DVec2,
    /// Where the tool was last.
    pub last: DVec2,
}

/// A value that the panel shows in place of the world's, until the engine has applied it.
pub(super) struct Draft {
    pub value: Value,
    /// The number of the request that sent the value. `None` while it is still being dragged.
    pub request: Option<u64>,
}

pub(in crate::app) struct Controls {
    requests: Sender<Request>,
    /// How many requests have been sent.
    sent: u64,
    /// A moving average of the time to draw the window.
    pub frame_ms: f64,
    /// Set to have the window enter or leave full screen. The window clears it.
    pub toggles_full_screen: bool,
    /// Set to have the window close.
    pub quits: bool,
    /// Whether the window is a kiosk, which shows only the picture and heeds only the key to quit.
    pub(super) is_kiosk: bool,
    /// Whether the controls are hidden, so that only the picture shows.
    pub(super) hidden: bool,
    pub(super) tool: Tool,
    /// The brush's radius, in the window's points.
    pub(super) brush_radius: f32,
    /// The drag in progress, while the tool is down.
    pub(super) drag: Option<Drag>,
    /// The direction of the arrow key that is down.
    pub(super) driving: Option<Drive>,
    pub(super) selection: Selection,
    pub(super) export_options: ExportOptions,
    /// The text in the panel's search box.
    pub(super) search: String,
    /// Set to clear the search box, and give it the focus.
    pub(super) starts_search: bool,
    /// The path of the parameter whose keyframes can be edited. It is empty if none has been chosen.
    pub(super) chosen_path: String,
    /// The panel's drafts, by path.
    pub(super) drafts: HashMap<String, Draft>,
    /// The picture's size that was last sent to the engine, in pixels. Zero before the first.
    pub(super) picture_size: [u32; 2],
    /// Whether the engine will be paused once it has handled every request.
    pub(super) paused: bool,
    /// The speed that the engine will have once it has handled every request.
    pub(super) speed: f64,
    /// The timeline's length in ticks, which is held still while the timeline is being dragged.
    pub(super) held_timeline_span: Option<u64>,
    /// Where the pointer is, while it drags the view.
    pub(super) view_held_at: Option<egui::Pos2>,
    pub(super) overlay: OverlayPainter,
}

impl Controls {
    pub(in crate::app) fn new(context: &Context, requests: Sender<Request>, is_kiosk: bool) -> Self {
        theme::apply(context);
        Self {
            requests,
            sent: 0,
            frame_ms: 0.0,
            toggles_full_screen: false,
            quits: false,
            is_kiosk,
            hidden: is_kiosk,
            tool: Tool::default(),
            brush_radius: 14.0,
            drag: None,
            driving: None,
            selection: Selection::default(),
            export_options: ExportOptions { side: 1920, suffix: ".mp4" },
            search: String::new(),
            starts_search: false,
            chosen_path: String::new(),
            drafts: HashMap::new(),
            picture_size: [0; 2],
            paused: false,
            speed: 1.0,
            held_timeline_span: None,
            view_held_at: None,
            overlay: OverlayPainter::default(),
        }
    }

    /// Sends a request to the engine, and returns its number. The first is 1.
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

    /// Returns whether `status` reflects every request that has been sent.
    pub(in crate::app) fn is_up_to_date(&self, status: &Status) -> bool {
        status.handled >= self.sent
    }

    /// Lays out the whole window for one frame, and sends the requests that its input makes.
    pub(in crate::app) fn show(&mut self, ui: &mut Ui, status: &Status, pictures: &Pictures) {
        if self.is_up_to_date(status) {
            self.paused = status.paused;
            self.speed = status.speed;
        }
        self.drafts.retain(|_, draft| draft.request.is_none_or(|request| request > status.handled));
        if self.selection.tank.is_empty() {
            // The tank that the camera follows is the first choice.
            let followed = status.settings.iter().find(|setting| setting.path == "camera.follow");
            self.selection.tank = followed.and_then(|setting| setting.value.as_str()).unwrap_or_default().into();
        }
        let selection_before = self.selection.clone();
        self.replace_missing_names(status);
        if !self.hidden {
            self.bars_and_panel(ui, status);
        }
        CentralPanel::no_frame().show(ui, |ui| self.picture(ui, status, pictures));
        self.handle_keys(ui, status);
        if self.selection != selection_before {
            self.send(Request::Select(self.selection.clone()));
        }
        if !self.is_up_to_date(status) {
            ui.ctx().request_repaint_after(POLL_INTERVAL);
        }
    }

    /// Replaces each selected name that the world does not have with the first of its kind.
    fn replace_missing_names(&mut self, status: &Status) {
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
    }

    /// Shows the toolbar, the transport and, if there is room, the panel of parameters.
    fn bars_and_panel(&mut self, ui: &mut Ui, status: &Status) {
        let is_ready = status.picture.is_some();
        let frame = egui::Frame::side_top_panel(ui.style());
        let fixed = |panel: Panel, size: f32| panel.exact_size(size).resizable(false).frame(frame);
        fixed(Panel::top("tools"), TOOLBAR_HEIGHT)
            .show(ui, |ui| ui.add_enabled_ui(is_ready, |ui| self.toolbar(ui, status)));
        fixed(Panel::bottom("transport"), TRANSPORT_HEIGHT)
            .show(ui, |ui| ui.add_enabled_ui(is_ready, |ui| self.transport(ui, status)));
        if ui.available_width() > 1.5 * PANEL_WIDTH {
            fixed(Panel::right("panel"), PANEL_WIDTH).show(ui, |ui| self.panel(ui, status));
        }
    }
}
