//! Turning wgpu's panic over a lost device into a value.
//!
//! `Device::poll` panics if the driver's wait fails, and has no other way to say so.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Whether this thread is inside [`catch`].
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
}

/// Runs one call to wgpu. If that panics, nothing is printed, and the last line of its message is returned.
pub(crate) fn catch<T>(call: impl FnOnce() -> T) -> Result<T, String> {
    static QUIET_HOOK: Once = Once::new();
    // The hook cannot be changed by a thread that is already unwinding.
    if !std::thread::panicking() {
        QUIET_HOOK.call_once(|| {
            let previous_hook = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                if !IS_CATCHING.get() {
                    previous_hook(info);
                }
            }));
        });
    }
    let was_catching = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    IS_CATCHING.set(was_catching);
    outcome.map_err(|payload| {
        let message = payload.downcast_ref::<String>().map_or("", String::as_str);
        let last_line = message.trim().lines().last();
        last_line.unwrap_or("the driver gave no reason").trim().into()
    })
}
