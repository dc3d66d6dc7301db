//! The window's thread: events in, frames out.

use std::fmt::Display;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::ModifiersState;
use winit::window::{Fullscreen, Window, WindowId};

use super::engine::{Engine, Launch};
use super::equipment::Equipment;
use super::input_queue::InputQueue;
use super::kiosk::Kiosk;
use super::messages::{ENGINE_ENDED, Request, SharedStatus, Status};
use super::monitor;
use super::options::Options;
use super::played::Played;
use super::screen::{Screen, TextureSlot};
use super::timing::{add_sample, milliseconds_since};
use super::ui::{Controls, Pictures};
use super::viewport::Viewport;
use crate::gpu::catch_fatal;
use crate::{Error, Prepared, Result};

/// The window's size in logical pixels. Beside the controls, it leaves a picture of 16:9.
const DEFAULT_SIZE: [u32; 2] = [1480, 738];
const MIN_SIZE: [u32; 2] = [320, 240];
/// The longest side that a window opens with.
const MAX_SIDE: u32 = 8192;
/// The least time between frames, where nothing else paces them.
const MIN_FRAME_INTERVAL: Duration = Duration::from_millis(6);
/// How soon a frame that could not be shown is tried again.
const RETRY_DELAY: Duration = Duration::from_millis(100);

/// How long after a failure a kiosk starts again.
const RESTART_DELAY: Duration = Duration::from_secs(2);

/// A window that has opened, and the engine behind it.
struct OpenWindow {
    screen: Screen,
    input: egui_winit::State,
    input_queue: InputQueue,
    controls: Controls,
    picture: TextureSlot,
    minimap: TextureSlot,
    title: String,
    /// When the last frame began.
    drawn_at: Instant,
    engine: JoinHandle<Result<Option<Played>>>,
}

/// The handler of winit's events. Its user event is the time by which egui wants a redraw.
struct App {
    context: egui::Context,
    shared: SharedStatus,
    /// What to start an engine with. It is taken when the window opens, unless that is a kiosk.
    launch: Option<Launch>,
    /// The window alone, which outlasts a kiosk's failed device and engine.
    window: Option<Arc<Window>>,
    /// Whether an engine has ever made a picture. A kiosk that fails before that does not try again.
    has_worked: bool,
    /// When a kiosk that has failed starts again.
    restart_at: Option<Instant>,
    modifiers: ModifiersState,
    /// The window, or why it could not open. `None` before that, and after `shut_down`.
    open: Option<Result<OpenWindow>>,
    /// The result of the run, which `shut_down` sets.
    outcome: Result<Option<Played>>,
    /// Why the window can no longer be drawn, if it cannot.
    failure: Option<String>,
    /// When the next frame is wanted.
    redraw_at: Option<Instant>,
}

/// Wakes the window when it is dropped, so that the window learns of the engine's end even after a panic.
struct ExitSignal(SharedStatus);

impl Drop for ExitSignal {
    fn drop(&mut self) {
        self.0.update(|status| status.handled = ENGINE_ENDED);
    }
}

/// Opens a window, and returns when it has closed and the engine has ended.
pub(super) fn run(options: Options, prepared: &Prepared) -> Result<Option<Played>> {
    let event_loop = connect_to_display()?;
    let context = egui::Context::default();
    let proxy = event_loop.create_proxy();
    context.set_request_repaint_callback(move |request| {
        if let Some(time) = Instant::now().checked_add(request.delay) {
            _ = proxy.send_event(time);
        }
    });
    let shared = SharedStatus::new(context.clone(), options.on_warning.clone());
    let kiosk = options.kiosk.is_on.then(|| Kiosk::open(&options.kiosk, &shared)).transpose()?.map(Arc::new);
    let equipment = Arc::new(Equipment::open(&options.connections, prepared, &shared)?);
    let mut app = App {
        launch: Some(Launch { options, shared: shared.clone(), equipment, kiosk }),
        shared,
        context,
        window: None,
        has_worked: false,
        restart_at: None,
        modifiers: ModifiersState::empty(),
        open: None,
        outcome: Ok(None),
        failure: None,
        redraw_at: None,
    };
    let loop_outcome = event_loop.run_app(&mut app);
    app.shut_down();
    let played = app.outcome?;
    loop_outcome.map_err(|error| Error::Window(format!("the window failed: {error}")))?;
    Ok(played)
}

fn no_display(cause: impl Display) -> Error {
    Error::Window(format!("there is no display to open a window on ({cause}); `throng render` needs none"))
}

fn connect_to_display() -> Result<EventLoop<Instant>> {
    let uses_x11_or_wayland = cfg!(all(unix, not(target_vendor = "apple")));
    let is_unset = |name: &str| std::env::var_os(name).is_none_or(|value| value.is_empty());
    if uses_x11_or_wayland && ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].into_iter().all(is_unset) {
        return Err(no_display("DISPLAY is not set"));
    }
    // winit panics if a library that it loads, such as libxkbcommon-x11, is missing.
    let built =
        std::panic::catch_unwind(build_event_loop).map_err(|_| no_display("the window system could not start"))?;
    // winit's message starts with a path in its own source, so only the last part is kept.
    built.map_err(|error| no_display(error.to_string().rsplit(": ").next().unwrap_or_default()))
}

fn build_event_loop() -> Result<EventLoop<Instant>, winit::error::EventLoopError> {
    let mut builder = EventLoop::with_user_event();
    // The default menu's Quit ends the process on the spot. Without that menu, Cmd+Q reaches the controls.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    builder.build()
}

fn create_window(event_loop: &ActiveEventLoop, options: &Options) -> Result<Window> {
    let [width, height] = options.size.unwrap_or(DEFAULT_SIZE);
    let [min_width, min_height] = MIN_SIZE;
    let mut attributes = Window::default_attributes()
        .with_title("throng")
        .with_inner_size(LogicalSize::new(width.clamp(min_width, MAX_SIDE), height.clamp(min_height, MAX_SIDE)))
        .with_min_inner_size(LogicalSize::new(min_width, min_height));
    if options.kiosk.is_on {
        let monitor = monitor::choose(event_loop, options.kiosk.monitor.as_deref())?;
        // With no window manager, nothing heeds the wish for full screen.
        if let Some(monitor) = &monitor {
            attributes = attributes.with_position(monitor.position()).with_inner_size(monitor.size());
        }
        attributes = attributes.with_decorations(false).with_fullscreen(Some(Fullscreen::Borderless(monitor)));
    }
    event_loop.create_window(attributes).map_err(|error| Error::Window(format!("cannot open a window: {error}")))
}

fn title(status: &Status) -> String {
    let name = &status.name;
    let unsaved = if status.unsaved { "*" } else { "" };
    let state = match (&status.error, &status.digest) {
        (Some(error), _) => format!(": {}", error.lines().next().unwrap_or_default()),
        (None, Some(digest)) => format!(": paused at tick {}, digest {digest}", status.tick),
        (None, None) => String::new(),
    };
    format!("{name}{unsaved}{state} - throng")
}

impl OpenWindow {
    /// Updates the title, but only once all input has taken effect, so that it never describes an earlier state.
    fn update_title(&mut self, status: &Status) {
        if !self.input_queue.is_empty() || !self.controls.is_up_to_date(status) {
            return;
        }
        let title = title(status);
        if self.title != title {
            self.screen.window.set_title(&title);
            self.title = title;
        }
    }
}

impl App {
    /// Opens the window if it is not open, and then a device; and starts the engine's thread.
    fn start(&mut self, event_loop: &ActiveEventLoop, launch: Launch) -> Result<OpenWindow> {
        let options = &launch.options;
        let window = match &self.window {
            Some(window) => window.clone(),
            None => self.window.insert(Arc::new(create_window(event_loop, options)?)).clone(),
        };
        let display = event_loop.owned_display_handle();
        let needs_adapter = options.document.scene()?.needs_adapter();
        let (screen, device) = Screen::new(window.clone(), display, &options.device, needs_adapter)?;
        let max_texture_side = screen.device.limits().max_texture_dimension_2d as usize;
        let input = egui_winit::State::new(
            self.context.clone(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(max_texture_side),
        );
        let (sender, requests) = mpsc::channel();
        let viewport = Viewport::new(&screen);
        let controls = Controls::new(&self.context, sender, launch.kiosk.is_some());
        let engine = thread::spawn(move || {
            let _exit_signal = ExitSignal(launch.shared.clone());
            Engine::main_loop(launch, device, viewport, requests)
        });
        window.request_redraw();
        Ok(OpenWindow {
            screen,
            input,
            input_queue: InputQueue::default(),
            controls,
            picture: TextureSlot::default(),
            minimap: TextureSlot::default(),
            title: String::new(),
            drawn_at: Instant::now(),
            engine,
        })
    }

    /// Starts an engine, if there is one to start.
    fn launch(&mut self, event_loop: &ActiveEventLoop) {
        let Some(launch) = self.launch.take() else { return };
        self.launch = launch.kiosk.is_some().then(|| launch.clone());
        // wgpu may panic on a driver that has not yet come back.
        let started = catch_fatal(|| self.start(event_loop, launch));
        self.open = Some(started.unwrap_or_else(|cause| Err(Error::Device(cause))));
    }

    /// Ends the engine and the device that have failed. A kiosk then plans to start again, and any other window closes.
    fn handle_failure(&mut self, event_loop: &ActiveEventLoop) {
        self.has_worked |= self.shared.lock().picture.is_some();
        if self.launch.is_none() || !self.has_worked {
            return event_loop.exit();
        }
        self.stop_engine();
        if let Err(error) = std::mem::replace(&mut self.outcome, Ok(None)) {
            self.shared.warn(format!("{error}; the kiosk starts again"));
        }
        *self.shared.lock() = Status::default();
        self.restart_at = Some(Instant::now() + RESTART_DELAY);
    }

    /// Hides the window, and ends the engine. A second call does nothing.
    fn shut_down(&mut self) {
        if let Some(window) = self.window.take() {
            window.set_visible(false);
        }
        self.stop_engine();
        self.launch = None;
    }

    /// Has the engine finish the take and stop any export, and waits for it.
    fn stop_engine(&mut self) {
        let Some(open) = self.open.take() else { return };
        self.outcome = open.and_then(|OpenWindow { mut controls, engine, screen, .. }| {
            controls.send(self.failure.take().map_or(Request::Quit, Request::Abandon));
            let outcome = engine.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            // wgpu may panic as it lets go of a lost device's surface.
            _ = catch_fatal(|| drop(screen));
            outcome
        });
    }

    /// Asks for a frame at `time`, unless one is wanted sooner.
    fn redraw_by(&mut self, time: Instant) {
        self.redraw_at = Some(self.redraw_at.map_or(time, |other| other.min(time)));
    }

    /// Runs the controls on one frame's input, and presents them.
    fn draw(&mut self, event_loop: &ActiveEventLoop) {
        let (Some(Ok(open)), None) = (&mut self.open, &self.failure) else { return };
        let status = self.shared.lock().clone();
        let window = open.screen.window.clone();
        let began = Instant::now();
        let pictures = Pictures {
            picture: open.screen.register(&mut open.picture, status.picture.as_ref()),
            minimap: open.screen.register(&mut open.minimap, status.minimap.as_ref()),
        };

        let mut input = open.input.take_egui_input(&window);
        input.events = open.input_queue.next_frame(input.events);
        let output = self.context.run_ui(input, |ui| open.controls.show(ui, &status, &pictures));
        if !open.input_queue.is_empty() {
            self.context.request_repaint();
        }
        open.input.handle_platform_output(&window, output.platform_output);

        let shapes = self.context.tessellate(output.shapes, output.pixels_per_point);
        // wgpu and egui panic on a lost device, in several places.
        let presented = catch_fatal(|| open.screen.present(&shapes, output.textures_delta, output.pixels_per_point));
        let presenter = &open.screen.presenter;
        match presented {
            _ if presenter.is_lost() => self.failure = Some(format!("{}: the device was lost", presenter.name())),
            Err(cause) => self.failure = Some(format!("the window cannot be drawn on {}: {cause}", presenter.name())),
            Ok(false) => self.redraw_at = Some(began + RETRY_DELAY),
            Ok(true) => {}
        }
        add_sample(&mut open.controls.frame_ms, milliseconds_since(began));
        open.drawn_at = began;

        open.update_title(&status);
        if std::mem::take(&mut open.controls.toggles_full_screen) {
            let is_windowed = window.fullscreen().is_none();
            window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
        }
        if open.controls.quits {
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Instant> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.window.is_none() && self.open.is_none() {
            self.launch(event_loop);
        }
        self.redraw_at = Some(Instant::now());
    }

    fn suspended(&mut self, _: &ActiveEventLoop) {
        if let Some(Ok(open)) = &mut self.open {
            open.screen.drop_surface();
        }
    }

    /// On macOS, Quit in the Dock ends the process as soon as this returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shut_down();
    }

    fn user_event(&mut self, _: &ActiveEventLoop, time: Instant) {
        self.redraw_by(time);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.draw(event_loop),
            // While a kiosk waits to start again, there are no controls to see the key that quits.
            WindowEvent::KeyboardInput { event, .. } if self.restart_at.is_some() => {
                if event.logical_key == "q" && (self.modifiers.control_key() || self.modifiers.super_key()) {
                    event_loop.exit();
                }
            }
            _ => {
                if let WindowEvent::ModifiersChanged(modifiers) = &event {
                    self.modifiers = modifiers.state();
                }
                let Some(Ok(open)) = &mut self.open else { return };
                let response = open.input.on_window_event(&open.screen.window, &event);
                if response.repaint {
                    self.redraw_by(Instant::now());
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.restart_at.take_if(|time| *time <= Instant::now()).is_some() {
            self.launch(event_loop);
        }
        let engine_has_ended = self.shared.lock().handled == ENGINE_ENDED;
        if engine_has_ended || self.failure.is_some() || matches!(self.open, Some(Err(_))) {
            self.handle_failure(event_loop);
        }
        let Some(Ok(open)) = &self.open else {
            return event_loop.set_control_flow(self.restart_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
        };
        let Some(wanted) = self.redraw_at else { return event_loop.set_control_flow(ControlFlow::Wait) };
        let due = wanted.max(open.drawn_at + MIN_FRAME_INTERVAL);
        if due <= Instant::now() {
            self.redraw_at = None;
            open.screen.window.request_redraw();
            event_loop.set_control_flow(ControlFlow::Wait);
        } else {
            event_loop.set_control_flow(ControlFlow::WaitUntil(due));
        }
    }
}
