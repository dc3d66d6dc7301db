//! The few things that the client asks of its page.

use wasm_bindgen::JsCast;
use web_sys::{Document, Url, Window};

pub fn window() -> Window {
    web_sys::window().expect("the client runs on a page")
}

pub fn document() -> Document {
    window().document().expect("a page has a document")
}

/// Returns the element of `colony.html` that has this id.
pub fn element<T: JsCast>(id: &str) -> T {
    document().get_element_by_id(id).and_then(|element| element.dyn_into().ok()).expect("the page has the element")
}

/// Returns the seconds since the page opened.
pub fn now() -> f64 {
    window().performance().map_or(0.0, |performance| performance.now() / 1000.0)
}

/// Returns an address that is relative to the page's own.
pub fn address(relative: &str) -> Url {
    let page = window().location().href().unwrap_or_default();
    Url::new_with_base(relative, &page).expect("the page has an address")
}

/// Returns the value of a key in the query of the page's address.
pub fn query(key: &str) -> Option<String> {
    address("").search_params().get(key)
}

/// Returns what [`remember`] has kept under `key`.
pub fn recall(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(&storage_key(key)).ok()?
}

/// Keeps a value for later visits, if the browser allows that.
pub fn remember(key: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        _ = storage.set_item(&storage_key(key), value);
    }
}

/// One host may serve several worlds, each under its own path.
fn storage_key(key: &str) -> String {
    format!("throng {} {key}", address(".").pathname())
}
