//! What the mouse, fingers and keys do.

use glam::Vec2;
use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlInputElement, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use crate::app::{App, with_app};
use crate::page;

/// The pixels of scrolling that double or halve the zoom.
const SCROLL_PER_DOUBLING: f32 = 350.0;
/// The pixels that a wheel's line counts as.
const LINE_PIXELS: f32 = 33.0;
/// How much faster a pinch on a touchpad zooms. A browser reports one as a slow wheel with Ctrl held.
const PINCH_FACTOR: f32 = 4.0;
const KEY_PAN_PIXELS: f32 = 80.0;
const ZOOM_STEP: f32 = 1.6;
const MAIN_BUTTON: i16 = 0;

/// Calls `handle` on every event of one name at the element with this id.
fn on<E: JsCast>(id: &str, name: &'static str, handle: impl Fn(&mut App, &E) + 'static) {
    let options = EventListenerOptions::enable_prevent_default();
    let listener = move |event: &Event| with_app(|app| handle(app, event.unchecked_ref()));
    EventListener::new_with_options(&page::element::<Element>(id), name, options, listener).forget();
}

/// Returns where an event is in its element, in CSS pixels.
fn pixel_of(event: &MouseEvent) -> Vec2 {
    Vec2::new(event.offset_x() as f32, event.offset_y() as f32)
}

/// Starts listening to the page.
pub fn listen() {
    on("world", "pointerdown", |app, event: &PointerEvent| {
        if event.button() == MAIN_BUTTON {
            _ = page::element::<Element>("world").set_pointer_capture(event.pointer_id());
            app.gestures.press(event.pointer_id(), pixel_of(event));
        }
    });
    on("world", "pointermove", |app, event: &PointerEvent| {
        app.gestures.drag(event.pointer_id(), pixel_of(event), &mut app.camera);
    });
    on("world", "pointerup", |app, event: &PointerEvent| {
        if app.gestures.release(event.pointer_id()) {
            app.tap(pixel_of(event));
        }
    });
    on("world", "pointercancel", |app, event: &PointerEvent| _ = app.gestures.release(event.pointer_id()));
    on("world", "wheel", scroll);
    on("world", "keydown", press_key);

    on("minimap", "pointerdown", look_at_minimap);
    on("minimap", "pointermove", look_at_minimap);
    on("leaders", "click", visit_leader);
    on("home", "click", |app, _: &Event| app.go_home());
    on("closer", "click", |app, _: &Event| zoom_by(app, ZOOM_STEP));
    on("further", "click", |app, _: &Event| zoom_by(app, 1.0 / ZOOM_STEP));
    on("name", "change", |app, _: &Event| app.rename(page::element::<HtmlInputElement>("name").value()));
}

fn zoom_by(app: &mut App, factor: f32) {
    app.camera.fly_to(app.camera.centre, app.camera.zoom * factor);
}

fn scroll(app: &mut App, event: &WheelEvent) {
    event.prevent_default();
    let mut pixels = event.delta_y() as f32;
    if event.delta_mode() != WheelEvent::DOM_DELTA_PIXEL {
        pixels *= LINE_PIXELS;
    }
    if event.ctrl_key() {
        pixels *= PINCH_FACTOR;
    }
    app.camera.zoom_at(pixel_of(event), (-pixels / SCROLL_PER_DOUBLING).exp2());
}

fn press_key(app: &mut App, event: &KeyboardEvent) {
    if event.ctrl_key() || event.meta_key() || event.alt_key() {
        return;
    }
    match event.key().as_str() {
        "ArrowLeft" => app.camera.pan(KEY_PAN_PIXELS * Vec2::X),
        "ArrowRight" => app.camera.pan(KEY_PAN_PIXELS * Vec2::NEG_X),
        "ArrowUp" => app.camera.pan(KEY_PAN_PIXELS * Vec2::Y),
        "ArrowDown" => app.camera.pan(KEY_PAN_PIXELS * Vec2::NEG_Y),
        "+" | "=" => zoom_by(app, ZOOM_STEP),
        "-" => zoom_by(app, 1.0 / ZOOM_STEP),
        "h" | "Home" => app.go_home(),
        " " | "Enter" => app.tap(app.camera.screen / 2.0),
        _ => return,
    }
    event.prevent_default();
}

fn look_at_minimap(app: &mut App, event: &PointerEvent) {
    if event.buttons() != 0 {
        // The element is a square, whose side stands for the world's longer one.
        let side = page::element::<Element>("minimap").client_width() as f32;
        app.camera.jump_to(pixel_of(event) / side * app.camera.world.max_element(), app.camera.zoom);
    }
}

fn visit_leader(app: &mut App, event: &Event) {
    let button = event.target().and_then(|target| target.dyn_into::<Element>().ok()?.closest("button").ok()?);
    if let Some(row) = button.and_then(|button| button.get_attribute("value")?.parse().ok()) {
        app.visit_leader(row);
    }
}
