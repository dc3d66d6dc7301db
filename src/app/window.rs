//! The window's thread: events in, frames out.

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, Window, WindowId};

use super::engine::Engine;
use super::input_queue::InputQueue;
use super::messages::{Request, SharedStatus, Status};
use super::player::{Played, Player};
use super::screen::{Screen, TextureSlot};
use super::ui::{Controls, Pictures};
use super::viewport::Viewport;
use crate::gpu::catch_fatal;
use crate::{Error, Result};

/// The picture is then 16:9.
const SIZE: [u32; 2] = [1480, 738];
const MIN_SIZE: [u32; 2] = [320, 240];
/// The least time between frames, where nothing else paces them.
const FRAME: Duration = Duration::from_millis(6);
/// How soon a frame that could not be shown is tried again.
const RETRY: Duration = Duration::from_millis(100);

struct Open {
    screen: Screen,
    input: egui_winit::State,
    input_queue: InputQueue,
    controls: Controls,
    shown: [TextureSlot; 2],
    title: String,
    drawn: Instant,
    engine: JoinHandle<Result<Option<Played>>>,
}

struct App {
    context: egui::Context,
    board: SharedStatus,
    /// Until the window opens.
    player: Option<Player>,
    open: Option<Result<Open>>,
    /// How it ended, once it has.
    outcome: Result<Option<Played>>,
    /// Why the window can no longer be drawn, if it cannot.
    failure: Option<String>,
    /// When to draw next.
    due: Option<Instant>,
}

pub(super) fn run(player: Player) -> Result<Option<Played>> {
    let no_display = |cause: &dyn std::fmt::Display| {
        Error::Window(format!("there is no display to open a window on ({cause}); `throng render` needs none"))
    };
    if cfg!(all(unix, not(target_vendor = "apple")))
        && ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .iter()
            .all(|name| std::env::var_os(name).is_none_or(|value| value.is_empty()))
    {
        return Err(no_display(&"DISPLAY is not set"));
    }
    // winit panics if a library that it loads, such as libxkbcommon-x11, is missing.
    let events = std::panic::catch_unwind(event_loop);
    let events = events.map_err(|_| no_display(&"the window system could not start"))?;
    // Its own text starts with a path in its source.
    let events = events.map_err(|error| no_display(&error.to_string().rsplit(": ").next().unwrap_or_default()))?;
    let (context, proxy) = (egui::Context::default(), events.create_proxy());
    context.set_request_repaint_callback(move |request| {
        Instant::now().checked_add(request.delay).into_iter().for_each(|due| _ = proxy.send_event(due))
    });
    let mut app = App {
        board: SharedStatus::new(context.clone()),
        context,
        player: Some(player),
        open: None,
        outcome: Ok(None),
        failure: None,
        due: None,
    };
    let ran = events.run_app(&mut app);
    app.shut_down();
    let played = app.outcome?;
    ran.map_err(|error| Error::Window(format!("the window failed: {error}")))?;
    Ok(played)
}

fn event_loop() -> Result<EventLoop<Instant>, winit::error::EventLoopError> {
    let mut builder = EventLoop::with_user_event();
    // That menu's Quit ends the process on the spot. Without it, Cmd+Q reaches the controls.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    builder.build()
}

fn title(status: &Status) -> String {
    let (name, unsaved) = (&status.name, if status.unsaved { "*" } else { "" });
    let state = match (&status.error, &status.digest) {
        (Some(error), _) => format!(": {}", error.lines().next().unwrap_or_default()),
        (None, Some(digest)) => format!(": paused at tick {}, digest {digest}", status.tick),
        (None, None) => String::new(),
    };
    format!("{name}{unsaved}{state} - throng")
}

impl App {
    fn start(&self, events: &ActiveEventLoop, player: Player) -> Result<Open> {
        let logical = |[width, height]: [u32; 2]| {
            winit::dpi::LogicalSize::new(width.clamp(MIN_SIZE[0], 8192), height.clamp(MIN_SIZE[1], 8192))
        };
        let attributes = Window::default_attributes()
            .with_title("throng")
            .with_inner_size(logical(player.size.unwrap_or(SIZE)))
            .with_min_inner_size(logical(MIN_SIZE));
        let window = Arc::new(
            events
                .create_window(attributes)
                .map_err(|error| Error::Window(format!("cannot open a window: {error}")))?,
        );
        let (screen, device) = Screen::new(
            window.clone(),
            events.owned_display_handle(),
            &player.device,
            player.document.scene()?.needs_adapter(),
        )?;
        let longest = Some(screen.device.limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(
            self.context.clone(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            longest,
        );
        let ((sender, requests), viewport, board) =
            (mpsc::channel(), Viewport::new(&screen.device, &screen.queue), self.board.clone());
        let engine = thread::spawn(move || {
            // However the engine ends, the window must wake to learn of it.
            struct ExitSignal(SharedStatus);
            impl Drop for ExitSignal {
                fn drop(&mut self) {
                    self.0.post(|status| status.handled = u64::MAX);
                }
            }
            let _exit_signal = ExitSignal(board.clone());
            Engine::main_loop(player, device, viewport, board, requests)
        });
        let controls = Controls::new(&self.context, sender);
        window.request_redraw();
        Ok(Open {
            screen,
            input,
            input_queue: InputQueue::default(),
            controls,
            shown: Default::default(),
            title: String::new(),
            drawn: Instant::now(),
            engine,
        })
    }

    /// Has the engine finish the take and any export, and waits for it.
    fn shut_down(&mut self) {
        let Some(open) = self.open.take() else { return };
        self.outcome = open.and_then(|Open { mut controls, engine, screen, .. }| {
            controls.send(self.failure.take().map_or(Request::Quit, Request::Abandon));
            screen.window.set_visible(false);
            let outcome = engine.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // wgpu may panic as it lets go of a lost device's surface.
            _ = catch_fatal(|| drop(screen));
            outcome
        });
    }

    fn draw(&mut self, events: &ActiveEventLoop) {
        let Some(Ok(Open {
            screen,
            input,
            input_queue,
            controls,
            shown: [picture, minimap],
            title: titled,
            drawn,
            ..
        })) = &mut self.open
        else {
            return;
        };
        let (status, window, began) = (self.board.read().clone(), screen.window.clone(), Instant::now());
        let pictures = Pictures {
            picture: screen.id_of(picture, status.picture.as_ref()),
            minimap: screen.id_of(minimap, status.minimap.as_ref()),
        };
        let mut raw = input.take_egui_input(&window);
        raw.events = input_queue.share(raw.events);
        let output = self.context.run_ui(raw, |ui| controls.show(ui, &status, &pictures));
        if !input_queue.is_empty() {
            self.context.request_repaint();
        }
        input.handle_platform_output(&window, output.platform_output);
        let shapes = self.context.tessellate(output.shapes, output.pixels_per_point);
        // wgpu and egui panic on a lost device, in several places.
        match catch_fatal(|| screen.present(&shapes, output.textures_delta, output.pixels_per_point)) {
            _ if screen.presenter.is_lost() => {
                self.failure = Some(format!("{}: the device was lost", screen.presenter.name()));
            }
            Err(cause) => {
                self.failure = Some(format!("the window cannot be drawn on {}: {cause}", screen.presenter.name()))
            }
            Ok(false) => self.due = Some(began + RETRY),
            Ok(true) => {}
        }
        controls.frame_ms += (began.elapsed().as_secs_f64() * 1e3 - controls.frame_ms) * 0.2;
        *drawn = began;
        if input_queue.is_empty() && controls.is_up_to_date(&status) && *titled != title(&status) {
            *titled = title(&status);
            window.set_title(titled);
        }
        if std::mem::take(&mut controls.toggles_full_screen) {
            window.set_fullscreen(window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
        }
        if controls.quits || self.failure.is_some() {
            events.exit();
        }
    }
}

impl ApplicationHandler<Instant> for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(player) = self.player.take() {
            self.open = Some(self.start(events, player));
        }
        self.due = Some(Instant::now());
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        self.open.iter_mut().flatten().for_each(|open| open.screen.lose_surface());
    }

    /// On macOS, Quit in the Dock ends the process as soon as this returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shut_down();
    }

    fn user_event(&mut self, _: &ActiveEventLoop, due: Instant) {
        self.due = Some(self.due.map_or(due, |other| other.min(due)));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (&event, &mut self.open) {
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => events.exit(),
            (WindowEvent::RedrawRequested, _) => self.draw(events),
            (_, Some(Ok(open))) => {
                let response = open.input.on_window_event(&open.screen.window, &event);
                if response.repaint {
                    self.user_event(events, Instant::now())
                }
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(Ok(open)) = self.open.as_ref().filter(|_| self.board.read().handled != u64::MAX) else {
            return events.exit();
        };
        let due = self.due.map(|due| due.max(open.drawn + FRAME));
        if due.is_some_and(|due| due <= Instant::now()) {
            self.due = None;
            open.screen.window.request_redraw();
        }
        events.set_control_flow(due.filter(|_| self.due.is_some()).map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }
}
