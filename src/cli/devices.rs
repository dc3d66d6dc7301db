//! `throng devices`

use throng::Device;

use super::failure::{Outcome, say};

pub fn run() -> Outcome {
    let auto = Device::auto().name();
    let describe = |device: &Device, kind: String| {
        let caveat = if device.memory().is_none() { ", if it has 55 bytes of memory for each" } else { "" };
        let chosen = if device.name() == auto { "  (auto)" } else { "" };
        format!("{}{chosen}\n    {kind}; up to {} agents a flock{caveat}", device.name(), device.most_agents())
    };
    say(describe(&Device::cpu(), format!("{} threads", rayon::current_num_threads())))?;
    for adapter in Device::adapters() {
        let info = adapter.get_info();
        say(match Device::open(&adapter) {
            Ok(device) => describe(
                &device,
                format!("{}, {}", if device.is_hardware() { "hardware" } else { "software" }, device.driver()),
            ),
            Err(error) => format!("{}\n    {error}", info.name),
        })?;
    }
    Ok(())
}
