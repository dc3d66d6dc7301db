//! `cargo bench`: runs `throng bench` on the CPU device and the best adapter, or on each device that is named.
//!
//! `cargo bench -- [--device NAME]... [ARGUMENTS OF throng bench]`

use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    let mut devices = Vec::new();
    let mut others = Vec::new();
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--bench" => {}
            "--device" => devices.push(vec![argument, arguments.next().unwrap_or_default()]),
            _ => others.push(argument),
        }
    }
    if devices.is_empty() {
        devices = vec![vec!["--device".into(), "cpu".into()], Vec::new()];
    }
    let passes = |device: &Vec<String>| {
        let status = Command::new(env!("CARGO_BIN_EXE_throng")).arg("bench").args(device).args(&others).status();
        status.is_ok_and(|status| status.success())
    };
    if devices.iter().all(passes) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
