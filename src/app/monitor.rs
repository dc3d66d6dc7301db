//! Choosing the monitor that a kiosk fills.

use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;

use crate::{Error, Result};

/// Returns the monitor that `choice` names, by its number from 1 or by part of its name. With no choice it is the main
/// one, if the system says which that is.
pub(super) fn choose(event_loop: &ActiveEventLoop, choice: Option<&str>) -> Result<Option<MonitorHandle>> {
    let Some(choice) = choice else { return Ok(event_loop.primary_monitor()) };
    let mut known = Vec::new();
    for (monitor, number) in event_loop.available_monitors().zip(1u32..) {
        let name = monitor.name().unwrap_or_default();
        let is_chosen = match choice.parse::<u32>() {
            Ok(chosen) => chosen == number,
            Err(_) => name.to_lowercase().contains(&choice.to_lowercase()),
        };
        if is_chosen {
            return Ok(Some(monitor));
        }
        known.push(format!("{number} ({name}, {}x{})", monitor.size().width, monitor.size().height));
    }
    Err(Error::input(format!("there is no monitor `{choice}`; the monitors are: {}", known.join(", "))))
}
