//! The load tool.

use std::process::{Command, Output};

use crate::support::*;

fn load(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_throng-load")).args(arguments.split(' ')).output().unwrap()
}

fn report(server: &Server, flags: &str) -> serde_json::Value {
    let output = load(&format!("ws://{} {flags} --warm-up 1 --json", server.address));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_load_tool_plays_the_default_world_and_its_mirrors_match() {
    let folder = folder_with(include_str!("../../worlds/meadow.toml"));
    let server = Server::start(&folder, "");
    let facts = server.connect().facts().clone();
    assert_eq!((facts.nests, facts.ants_per_nest, facts.tick_rate), (1000, 500, 10));
    let report = report(&server, "--clients 60 --players 40 --seconds 4");
    assert!(report["connected"] == 60 && report["players"] == 40 && report["mismatches"] == 0, "{report}");
    let number = |key: &str| report[key].as_f64().unwrap();
    assert!(
        number("checks") > 0.0 && number("acknowledged") > 0.0 && number("lag_ms_p99") >= number("lag_ms_p50"),
        "{report}"
    );
    let bytes_per_tick = number("bytes_per_client_second") / number("ticks_per_second");
    assert!((100.0..1100.0).contains(&bytes_per_tick), "{report}");
    // The server counts the warm-up too.
    assert!(server.metric("throng_sent_bytes_total") > 60.0 * 4.0 * number("bytes_per_client_second"));
}

#[test]
fn the_load_tool_takes_turns_in_lockstep_and_stays_on_loopback() {
    let folder = folder_with("[flock.birds]\ncount = 100");
    let server = Server::start(&folder, "--max-connections 4");
    let report = report(&server, "--clients 5 --seconds 1");
    assert!(report["connected"] == 4 && report["ticks_per_second"].as_f64() > Some(0.0), "{report}");

    // This address is not loopback's, though it too would lead to this server.
    let unspecified = server.address.replace("127.0.0.1", "0.0.0.0");
    for (address, cause) in
        [(format!("ws://{unspecified}"), "not on loopback"), (server.address.clone(), "write it like")]
    {
        assert_says(&String::from_utf8(load(&address).stderr).unwrap(), &[cause]);
    }
    let address = server.address.clone();
    drop(server);
    assert_says(&String::from_utf8(load(&format!("ws://{address}")).stderr).unwrap(), &["cannot connect"]);
}
