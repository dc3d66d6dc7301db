//! `throng devices`

use throng::Device;

use super::failure::{Outcome, say};

pub fn run() -> Outcome {
    let auto_name = Device::auto().name();
    let describe = |device: &Device, details: String| {
        let caveat = if device.memory().is_none() { ", if it has 55 bytes of memory for each" } else { "" };
        let chosen = if device.name() == auto_name { "  (auto)" } else { "" };
        format!("{}{chosen}\n    {details}; up to {} agents a flock{caveat}", device.name(), device.most_agents())
    };
    say(describe(&Device::cpu(), format!("{} threads", rayon::current_num_threads())))?;
    for adapter in Device::adapters() {
        match Device::open(&adapter) {
            Ok(device) => {
                let kind = if device.is_hardware() { "hardware" } else { "software" };
                say(describe(&device, format!("{kind}, {}", device.driver())))?;
            }
            Err(error) => say(format!("{}\n    {error}", adapter.get_info().name))?,
        }
    }
    Ok(())
}
