//! Limits, origins, bad messages and bad flags.

use std::io::Write;

use throng_protocol::{ClientMessage, ServerMessage};
use throng_server::net::{Addresses, is_allowed};
use tokio_tungstenite::tungstenite::Message;

use crate::support::*;

#[test]
fn a_bad_message_closes_only_its_own_connection() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let mut bystander = server.connect();
    bystander.join("", None).unwrap();
    let bad: [(Message, u16); 9] = [
        ("".into(), 1008),
        ("{\"type\":\"demolish\"}".into(), 1008),
        (r#"{"type":"food","id":1,"cell":[-1,2]}"#.into(), 1008),
        (r#"{"type":"food","id":1,"cell":[1,2],"slot":0}"#.into(), 1008),
        (r#"{"type":"sync"}"#.into(), 1008),
        ("[".repeat(1000).into(), 1008),
        (format!("{{\"type\":\"{}\"}}", "é".repeat(300)).into(), 1008),
        (vec![1, 2, 3].into(), 1008),
        (ClientMessage::Join { name: "x".repeat(1024), token: None }.to_text().into(), 1009),
    ];
    for (message, code) in bad {
        let mut client = server.connect();
        client.socket.send(message.clone()).unwrap();
        assert_eq!(client.until_closed().0, code, "{message}");
    }
    // A frame that says it has 2^62 bytes, and then one with a reserved opcode.
    for (bytes, code) in
        [(&[0x81, 0xff, 0x40, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4][..], 1009), (&[0x8f, 0x80, 1, 2, 3, 4], 1008)]
    {
        let mut client = server.connect();
        client.socket.get_mut().write_all(bytes).unwrap();
        assert_eq!(client.until_closed().0, code);
    }
    assert_says(&bystander.drop_food([256, 0]).unwrap_err(), &["outside"]);
    assert_says(&bystander.drop_food([u32::MAX; 2]).unwrap_err(), &["outside"]);
    bystander.drop_food([255, 191]).unwrap();
}

#[test]
fn messages_with_a_wrong_character_anywhere_never_stop_the_server() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let valid = [
        r#"{"type":"view","viewport":{"column":65535,"row":1,"columns":255,"rows":2}}"#,
        r#"{"type":"receipt","updates":18446744073709551615}"#,
        r#"{"type":"food","id":4294967295,"cell":[255,10]}"#,
        r#"{"type":"stroke","id":1,"tool":"wall","from":[1e308,-0.5],"to":[1,2]}"#,
        r#"{"type":"join","name":"\ud83d\udc1c\u0000","token":null}"#,
    ];
    let mut client = server.connect();
    let mut closed = 0;
    for text in valid {
        for (at, letter) in (0..text.len()).zip("90\"{-e".chars().cycle()) {
            client.socket.send(format!("{}{letter}{}", &text[..at], &text[at + 1..]).into()).unwrap();
            // The answer to this shows that the first has been dealt with.
            client.send(ClientMessage::Food { id: 7, cell: [0, 0] });
            loop {
                match client.read() {
                    Ok(Some(ServerMessage::Refused { id: 7, .. } | ServerMessage::Done { id: 7, .. })) => break,
                    Ok(_) => {}
                    Err((code, reason)) => {
                        assert_eq!(code, 1008, "{reason}");
                        (client, closed) = (server.connect(), closed + 1);
                        break;
                    }
                }
            }
        }
    }
    assert!(closed > 100 && server.stop().success());
    assert!(!std::fs::read_to_string(folder.path().join("log")).unwrap().contains("panic"));
}

#[test]
fn commands_and_messages_have_rates() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let [mut first, mut second] = [(); 2].map(|()| server.connect());
    let nest = first.join("", None).unwrap();
    second.join("", Some(&nest.token)).unwrap();
    let start = std::time::Instant::now();
    for id in 0..25 {
        first.send(ClientMessage::Food { id, cell: [9, 9] });
        second.send(ClientMessage::Food { id, cell: [9, 9] });
    }
    let done = (0..25).flat_map(|_| [first.answer(), second.answer()]).flatten().count();
    // One player has one allowance, however many connections it has.
    assert!(done >= 10 && done as f64 <= 10.0 + 5.0 * start.elapsed().as_secs_f64(), "{done}");

    for _ in 0..400 {
        _ = first.socket.write(ClientMessage::View { viewport: WHOLE_MEADOW }.to_text().into());
    }
    _ = first.socket.flush();
    assert_eq!(first.until_closed(), (1008, "Messages came too fast.".into()));

    // The start of a text message, and then empty fragments that never end it.
    _ = second
        .socket
        .get_mut()
        .write_all(&[&[1, 0x80, 0, 0, 0, 0][..], &[0, 0x80, 0, 0, 0, 0].repeat(1_000_000)].concat());
    wait_until(|| server.metric("throng_closes_total{cause=\"too_many_messages\"}") == 2.0);
}

#[test]
fn food_is_refused_unless_the_operator_allows_it() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "--allow none");
    let mut client = server.connect();
    client.join("", None).unwrap();
    assert!(!client.facts().allows_food);
    assert_says(&client.drop_food([1, 1]).unwrap_err(), &["does not allow"]);
}

#[test]
fn a_name_stays_text() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let nest = server.connect().join(" '); DROP\n\u{202e}<b>\"蟻\"</b> and much more", None).unwrap();
    assert_eq!(nest.name, "'); DROP <b>\"蟻\"</b> and");
    drop(server);
    assert_eq!(Server::start(&folder, "").connect().join("", Some(&nest.token)).unwrap(), nest);
}

#[test]
fn a_full_server_and_a_wrong_version_say_so() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "--max-connections 2");
    let close_code = |query: &str| match server.open(query, &[]).unwrap().read().unwrap() {
        Message::Close(Some(frame)) => u16::from(frame.code),
        other => panic!("{other:?}"),
    };
    assert_eq!([close_code(""), close_code("?protocol=2")], [4000; 2]);
    let both = [server.connect(), server.connect()];
    assert_eq!(close_code("?protocol=1"), 1013);
    assert_eq!(server.health()["connections"], 2);
    drop(both);
    wait_until(|| server.health()["connections"] == 0);
    server.connect();
}

#[test]
fn only_the_servers_own_page_and_listed_origins_may_connect() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "--origin https://Ants.example/");
    let open = |origin: &str| server.open("?protocol=1", &[("origin", origin)]).map(drop);
    assert_eq!([open(&format!("http://{}", server.address)), open("https://ants.example")], [Ok(()), Ok(())]);
    for origin in
        ["http://ants.example", "https://ants.example:8443", "https://ants.example.test", "null", "http://127.0.0.1:1"]
    {
        assert_says(&open(origin).unwrap_err(), &["403"]);
    }
    for (host, is_own) in [("localhost:80", true), ("[::1]:8090", true), ("rebound.example:8090", false)] {
        assert_eq!(is_allowed(Some(&format!("http://{host}")), Some(host), &[]), is_own, "{host}");
    }
}

#[test]
fn an_address_has_only_so_many_connections() {
    let addresses = Addresses::new(2);
    let admit = |address: &str| addresses.admit(address.parse().unwrap());
    let mut open = Vec::from_iter(
        ["192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1", "2001:db8::2"].map(|address| admit(address).unwrap()),
    );
    assert!(admit("192.0.2.1").is_none() && admit("2001:db8::3").is_none());
    assert!(admit("192.0.2.2").is_some() && admit("2001:db8:0:1::1").is_some());
    open.extend((0..5).map(|_| admit("127.0.0.1").unwrap()));
    open.remove(0);
    assert!(admit("192.0.2.1").is_some());
}

#[test]
fn pages_come_only_from_the_site_and_logs_are_json() {
    let folder = folder_with(MEADOW);
    std::fs::create_dir(folder.path().join("site")).unwrap();
    let server = Server::start(&folder, "--site site");
    assert_says(&server.get("/").1, &["scripts/serve --build"]);
    std::fs::write(folder.path().join("site/colony.html"), "the page").unwrap();
    let (head, body) = server.get("/");
    assert_says(&(head + &body), &["200", "text/html", "content-security-policy", "the page"]);
    for path in ["/../scene.toml", "/%2e%2e/data/world.sqlite", "/files/0"] {
        assert_says(&server.get(path).0, &["404"]);
    }
    assert_says(&server.get("/metrics").1, &["# TYPE throng_tick gauge", "throng_turn_seconds_bucket", "# EOF"]);
    assert!(server.stop().success());
    let log = std::fs::read_to_string(folder.path().join("log")).unwrap();
    let messages: Vec<_> =
        log.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["message"].clone()).collect();
    assert!(messages.contains(&"listening".into()) && messages.last().unwrap() == "stopped");
}

#[test]
fn a_mistake_in_the_flags_is_named_and_makes_no_world() {
    let folder = folder_with(MEADOW);
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mistakes = [
        ("missing.toml", "missing.toml"),
        ("boyds", "boids"),
        ("scene.toml --set ants.a.cont=3", "count"),
        ("scene.toml --set count", "PATH=VALUE"),
        ("scene.toml --allow paint", "[terrain]"),
        ("scene.toml --allow none,food", "cannot go with"),
        ("scene.toml --set ants.a.capacity=60000", "no room for 60000 nests"),
        ("boids --mode colony", "--mode lockstep"),
        ("portrait", "WGSL"),
        ("--export out.take", "no world in data"),
        (&format!("scene.toml --listen {}", taken.local_addr().unwrap()), "cannot listen"),
    ];
    for (flags, cause) in mistakes {
        assert_says(&finished(folder.path(), flags, 1), &[cause]);
        assert!(!folder.path().join("data").exists(), "{flags}");
    }
    assert_says(&finished(folder.path(), "scene.toml --origin ants.example", 2), &["https://"]);
    let other = folder_with(MEADOW);
    std::fs::write(other.path().join("data"), "").unwrap();
    assert_says(&finished(other.path(), "scene.toml", 1), &["data is a file"]);
    assert_says(&finished(folder.path(), "--help", 0), &["[default: 127.0.0.1:8090]"]);
}
