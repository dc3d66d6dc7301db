//! Every variant of every shader, through Chromium's compiler. It applies the standard's rules of uniformity, which naga
//! does not.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tiny_http::{Header, Response, Server};

use super::shaders;
use crate::gpu::{Flag, Shader};

const PATIENCE: Duration = Duration::from_secs(900);

/// A barrier that only some threads reach. The browser must refuse it, or it is checking nothing.
const NOT_UNIFORM: &str = "@compute @workgroup_size(64)
fn main(@builtin(local_invocation_index) index: u32) { if index == 0u { workgroupBarrier(); } }";

fn every_choice_of_flags(shader: &Shader) -> impl Iterator<Item = Vec<Flag>> {
    (0..1u32 << shader.flags.len()).map(|bits| {
        let is_on = |(index, _): &(usize, &Flag)| bits >> index & 1 == 1;
        shader.flags.iter().enumerate().filter(is_on).map(|(_, flag)| *flag).collect()
    })
}

/// Serves the page and the named `modules` on loopback to a headless Chromium, and returns the page's report.
fn report_on(modules: &[(String, &str)]) -> Value {
    let server = Server::http("127.0.0.1:0").unwrap();
    let profile = tempfile::tempdir().unwrap();
    let mut chromium = Command::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    chromium.args(["--headless", "--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader", "--no-first-run"]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]);
    chromium.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        chromium.arg("--no-sandbox");
    }
    chromium
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("http://{}/", server.server_addr()));
    let mut browser = chromium.stderr(Stdio::null()).spawn().expect("Chromium is needed; name it in CHROMIUM");

    let began = Instant::now();
    let mut report = None;
    while report.is_none() && began.elapsed() < PATIENCE && browser.try_wait().unwrap().is_none() {
        let Some(mut request) = server.recv_timeout(Duration::from_secs(1)).unwrap() else { continue };
        let body = match request.url() {
            "/" => include_str!("chromium.html").into(),
            "/modules" => serde_json::to_string(modules).unwrap(),
            "/report" => {
                report = Some(serde_json::from_reader(request.as_reader()).unwrap());
                String::new()
            }
            _ => String::new(),
        };
        let html = Header::from_bytes("Content-Type", "text/html; charset=utf-8").unwrap();
        request.respond(Response::from_string(body).with_header(html)).unwrap();
    }
    _ = browser.kill();
    browser.wait().unwrap();
    report.expect("Chromium ended, or ran out of time, before it reported")
}

#[test]
#[ignore = "full tier"]
fn slow_chromium_accepts_every_variant_of_every_shader() {
    let mut variants = Vec::new();
    for shader in shaders() {
        for flags in every_choice_of_flags(shader) {
            variants.push((format!("{:?} with {flags:?}", shader.files), shader.module(&flags)));
        }
    }
    let mut modules: Vec<_> = variants.iter().map(|(name, module)| (name.clone(), module.text.as_str())).collect();
    modules.push(("the control".into(), NOT_UNIFORM));

    let report = report_on(&modules);
    let (control, ours): (Vec<_>, Vec<_>) =
        report["errors"].as_array().unwrap().iter().partition(|error| error["name"] == "the control");
    let describe = |error: &&Value| {
        let [index, offset] = ["index", "offset"].map(|key| error[key].as_u64().unwrap() as usize);
        format!("{}: {}, in {}", variants[index].1.place_of(offset), error["message"], error["name"])
    };
    assert_eq!(ours.iter().take(10).map(describe).collect::<Vec<_>>(), [""; 0]);
    assert_eq!((report["compiled"].as_u64(), control.len()), (Some(modules.len() as u64), 1));
    println!("Chromium accepted {} variants", variants.len());
}
