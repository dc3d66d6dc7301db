//! The engine, bound for Python. It is private to the package: `python/throng` is its only caller, and gives it the
//! names, checks and documentation that users see.

mod arrays;
mod errors;
mod export;
mod files;
mod scene;
mod value;
mod world;

use pyo3::prelude::*;

#[pymodule]
mod _throng {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arrays::encode_png,
        files::{Checkpoint, Take},
        scene::Scene,
        world::World,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `throng` command, and returns its exit status.
    #[pyfunction]
    fn run_command(py: Python<'_>, program: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| throng::run_command(program, arguments))
    }

    /// Lists the names of the devices.
    #[pyfunction]
    fn devices(py: Python<'_>) -> Vec<String> {
        let open_all =
            || throng::Device::adapters().iter().filter_map(|adapter| throng::Device::open(adapter).ok()).collect();
        let adapters: Vec<throng::Device> = py.detach(open_all);
        adapters.iter().chain([&throng::Device::cpu()]).map(throng::Device::name).collect()
    }
}
