//! The page's text: the player's card, the ranking, hints and notices. Names are only ever set as text.

use std::cell::Cell;

use glam::Vec2;
use js_sys::Intl;
use throng_protocol::Leader;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlElement, HtmlInputElement};

use crate::page;
use crate::paint::{css_color, nest_color};

const NOTICE_SECONDS: f64 = 3.0;

thread_local! {
    /// When the notice that is showing goes away.
    static NOTICE_END: Cell<Option<f64>> = const { Cell::new(None) };
}

fn element(id: &str) -> HtmlElement {
    page::element(id)
}

fn set_text(id: &str, text: &str) {
    let element = element(id);
    if element.text_content().as_deref() != Some(text) {
        element.set_text_content(Some(text));
    }
}

fn set_nest_color(element: &HtmlElement, slot: u32) {
    _ = element.style().set_property("--nest", &css_color(nest_color(slot)));
}

/// Writes a number as the visitor's language does.
fn number_text(number: u64) -> String {
    let text = Intl::NumberFormat::default().format().call1(&JsValue::UNDEFINED, &(number as f64).into());
    text.ok().and_then(|text| text.as_string()).unwrap_or_default()
}

/// Shows the state of the connection, or with no text nothing.
pub fn show_status(text: &str) {
    set_text("status", text.trim());
}

/// Shows a sentence for a few seconds.
pub fn show_notice(text: &str) {
    set_text("notice", text);
    NOTICE_END.set(Some(page::now() + NOTICE_SECONDS));
}

/// Takes away a notice whose time has ended.
pub fn tend() {
    if NOTICE_END.get().is_some_and(|end| end < page::now()) {
        NOTICE_END.set(None);
        set_text("notice", "");
    }
}

pub fn show_hints(may_drop_food: bool) {
    element("food-hint").set_hidden(!may_drop_food);
}

/// Shows where the camera is, and whether it sees only the overview.
pub fn show_place(centre: Vec2, is_far: bool) {
    let cell = centre.as_uvec2();
    set_text("place", &format!("{}, {}", cell.x, cell.y));
    element("near-hints").set_hidden(is_far);
    element("far-hints").set_hidden(!is_far);
}

pub fn show_player(name: &str, slot: u32) {
    page::element::<HtmlInputElement>("name").set_value(name);
    set_nest_color(&element("player"), slot);
    set_text("watching", "");
    element("player").set_hidden(false);
    element("home").set_hidden(false);
}

pub fn show_watching(why: &str) {
    set_text("watching", why);
    element("player").set_hidden(true);
    element("home").set_hidden(true);
}

pub fn show_score(harvest: u64, rank: u32) {
    set_text("harvest", &number_text(harvest));
    set_text("rank", &number_text(rank.into()));
    // The ranking comes less often, and should not show the player another number.
    if let Ok(Some(own_row)) = element("leaders").query_selector("[aria-current=true] span") {
        own_row.set_text_content(Some(&number_text(harvest)));
    }
}

pub fn show_ranking(players: u32, leaders: &[Leader], own_slot: Option<u32>) {
    set_text("players", &number_text(players.into()));
    element("ranking").set_hidden(leaders.is_empty());
    let list = element("leaders");
    list.set_text_content(None);
    for (row, leader) in leaders.iter().enumerate() {
        let button = add_child(&add_child(&list, "li"), "button");
        _ = button.set_attribute("value", &row.to_string());
        _ = button.set_attribute("aria-current", &(own_slot == Some(leader.slot)).to_string());
        set_nest_color(&button, leader.slot);
        add_child(&button, "bdi").set_text_content(Some(&leader.name));
        add_child(&button, "span").set_text_content(Some(&number_text(leader.harvest)));
    }
}

fn add_child(parent: &HtmlElement, tag: &str) -> HtmlElement {
    let child = page::document().create_element(tag).expect("the tag is valid");
    _ = parent.append_child(&child);
    child.unchecked_into()
}
