//! The colony game, over real sockets.

use throng_protocol::{ClientMessage, Mirror, ServerMessage, Viewport};

use crate::support::*;

fn nest_in(mirror: &Mirror, slot: u32) -> Option<&throng_protocol::Nest> {
    mirror.chunks().flat_map(|(_, chunk)| &chunk.nests).find(|nest| u32::from(nest.slot) == slot)
}

fn ants_of(mirror: &Mirror, slot: u32) -> usize {
    mirror.chunks().flat_map(|(_, chunk)| &chunk.ants).filter(|ant| ant.id / 60 == slot).count()
}

#[test]
fn players_found_nests_then_take_wild_ones_and_then_watch() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let mut clients = [(); 4].map(|()| server.connect());
    let nests = clients.each_mut().map(|client| client.join("", None));
    assert_eq!(
        nests.each_ref().map(|nest| nest.as_ref().ok().map(|nest| nest.slot)),
        [Some(1), Some(2), Some(0), None]
    );
    assert_eq!(nests[2].as_ref().unwrap().cell, [20, 20]);
    assert_says(nests[3].as_ref().unwrap_err(), &["Every nest is taken"]);

    let watcher = &mut clients[3];
    watcher.watch(WHOLE_MEADOW);
    assert_eq!([0, 1, 2].map(|slot| ants_of(watcher.mirror(), slot)), [60; 3]);
    assert_eq!(nest_in(watcher.mirror(), 2).unwrap().name, "Nest 2");
    assert_says(&watcher.drop_food([5, 5]).unwrap_err(), &["Only a player"]);
    let health = server.health();
    assert!(health["players"] == 3 && health["connections"] == 4 && health["tick"].as_u64() > Some(0), "{health}");
}

#[test]
fn food_is_seen_by_others_harvested_and_ranked() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let [mut idle, mut keen] = [(); 2].map(|()| server.connect());
    idle.join("idle", None).unwrap();
    idle.watch(WHOLE_MEADOW);
    let [x, y] = keen.join("keen", None).unwrap().cell;
    keen.drop_food([x + 4, y]).unwrap();
    let food_of = |mirror: &Mirror| mirror.chunks().flat_map(|(_, chunk)| chunk.food).map(u32::from).sum::<u32>();
    idle.until_mirror(|mirror| food_of(mirror) > 150);

    // The others' ants may get a little of the 208.
    let score = keen.until(|_, message| match message? {
        ServerMessage::Score { harvest: harvest @ 100.., rank } => Some((harvest, rank)),
        _ => None,
    });
    assert!(score.0 <= 208 && score.1 == 1);
    let (players, leaders) = idle.until(|_, message| match message? {
        ServerMessage::Ranking { players, leaders } if leaders[0].harvest >= 100 => Some((players, leaders)),
        _ => None,
    });
    assert_eq!(
        (players, leaders[0].name.as_str(), leaders[0].cell, leaders[1].name.as_str()),
        (2, "keen", [x, y], "idle")
    );
    let food = |place: &str| server.metric(&format!("throng_food{{place=\"{place}\"}}"));
    wait_until(|| food("ground") + food("carried") + food("delivered") == 208.0);
}

#[test]
fn a_token_brings_a_player_back_and_a_guess_does_not() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let nest = server.connect().join("Ada", None).unwrap();
    wait_until(|| server.health()["players"] == 0);
    let mut returned = server.connect();
    assert_eq!(returned.join("", Some(&nest.token)).unwrap(), nest);

    let guess = "0".repeat(32);
    let mut stranger = server.connect();
    let other = stranger.join("Ada", Some(&guess)).unwrap();
    assert!(other.slot != nest.slot && other.token != guess);
    // A connection that has joined can change its name, and cannot get a second nest.
    assert_eq!(stranger.join("Bo", None).unwrap(), Nest { name: "Bo".into(), ..other });
    for file in ["data/world.sqlite", "data/world.sqlite-wal", "log"] {
        assert!(!String::from_utf8_lossy(&std::fs::read(folder.path().join(file)).unwrap()).contains(&nest.token));
    }
}

#[test]
fn a_deserted_nest_is_abandoned_and_its_slot_is_used_again() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "--grace 1");
    let mut watcher = server.connect();
    watcher.watch(WHOLE_MEADOW);
    let mut player = server.connect();
    let nest = player.join("Ada", None).unwrap();
    player.drop_food(nest.cell).unwrap();
    let harvest_of = |client: &mut Client, least: u64| {
        client.until(|_, message| match message? {
            ServerMessage::Score { harvest, .. } if harvest >= least => Some(harvest),
            _ => None,
        })
    };
    let harvest = harvest_of(&mut player, 50);
    let left_at = server.health()["tick"].as_u64().unwrap();
    drop(player);
    watcher.until_mirror(|mirror| {
        nest_in(mirror, nest.slot).is_some_and(|nest| nest.is_abandoned && nest.name.is_empty())
    });
    assert!(u64::from(watcher.mirror().header().tick) > left_at + 50);
    watcher.until_mirror(|mirror| ants_of(mirror, nest.slot) == 0);

    // The next player has the slot and none of its harvest. The first one's is kept.
    assert_eq!(watcher.join("Bo", None).unwrap().slot, nest.slot);
    assert!(harvest_of(&mut watcher, 0) + harvest <= 208);
    let mut returned = server.connect();
    assert_eq!(returned.join("", Some(&nest.token)).unwrap().name, "Ada");
    assert!(harvest_of(&mut returned, 0) >= harvest);
}

#[test]
fn a_viewport_over_the_cap_gets_overviews_of_a_fixed_size() {
    let folder = folder_with(&MEADOW.replace("[256, 192]", "[8192, 512]"));
    let server = Server::start(&folder, "--max-view-chunks 16");
    let mut client = server.connect();
    client.watch(Viewport { column: 0, row: 0, columns: 4, rows: 4 });
    client.send(ClientMessage::View { viewport: Viewport { column: 0, row: 0, columns: 17, rows: 1 } });
    client.until_mirror(|mirror| mirror.header().viewport.area() == 0);
    client.overview = None;
    let overview = client.until(|client, _| client.overview.clone());
    assert_eq!((overview.size, overview.chunks_per_texel), ([128, 8], 2));
    assert_eq!(overview.texels[0].nest(), Some((0, [0.375, 0.375])));
    assert!(overview.texels.iter().any(|texel| texel.ants > 0));

    client.send(ClientMessage::View { viewport: Viewport { column: 254, row: 14, columns: 255, rows: 255 } });
    client.until_mirror(|mirror| mirror.chunks().count() == 4);
}

#[test]
fn a_stalled_client_holds_nobody_up_and_is_brought_up_to_date() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let [mut stalled, mut lively] = [(); 2].map(|()| server.connect());
    stalled.watch(WHOLE_MEADOW);
    lively.watch(WHOLE_MEADOW);
    // The window is 250 ticks. The lively client gets every one of more than that.
    let (first_tick, first_count) = (lively.mirror().header().tick, lively.updates);
    lively.until(|client, _| (client.updates == first_count + 350).then_some(()));
    assert_eq!(lively.mirror().header().tick, first_tick + 350);

    stalled.until_mirror(|mirror| mirror.header().tick > first_tick + 350 && mirror.chunks().count() == 48);
    assert!(stalled.updates < 340 && server.metric("throng_resyncs_total") >= 1.0);
    let tick = stalled.mirror().header().tick + 10;
    for client in [&mut stalled, &mut lively] {
        client.until_mirror(|mirror| mirror.header().tick == tick);
    }
    assert!(stalled.mirror().chunks().eq(lively.mirror().chunks()));
}

/// Returns a server with a client that has stopped reading 40 kB a tick, which soon fills its socket.
fn with_a_blocked_client(folder: &tempfile::TempDir) -> (Server, Client) {
    let server = Server::start(folder, "--set ants.a.count=100000 --set ants.a.capacity=1");
    let mut blocked = server.connect();
    blocked.watch(WHOLE_MEADOW);
    (server, blocked)
}

#[test]
fn a_client_whose_socket_is_full_holds_nobody_up() {
    let folder = folder_with(MEADOW);
    let (server, mut blocked) = with_a_blocked_client(&folder);
    let mut lively = server.connect();
    lively.watch(Viewport { column: 3, row: 3, columns: 1, rows: 1 });
    let end = lively.mirror().header().tick + 420;
    lively.until_mirror(|mirror| mirror.header().tick >= end);
    assert_eq!(server.metric("throng_resyncs_total"), 0.0);
    blocked.until_mirror(|mirror| mirror.header().tick > end && mirror.chunks().count() == 48);
    assert!(server.metric("throng_resyncs_total") > 0.0);
}

#[test]
#[ignore = "it waits for 35 seconds"]
fn slow_a_client_whose_socket_stays_full_is_dropped() {
    let folder = folder_with(MEADOW);
    let (server, _blocked) = with_a_blocked_client(&folder);
    wait_until(|| server.metric("throng_closes_total{cause=\"too_slow\"}") == 1.0);
}

#[test]
#[ignore = "it waits for 35 seconds"]
fn slow_a_client_that_never_sends_a_receipt_is_dropped() {
    let folder = folder_with(MEADOW);
    let server = Server::start(&folder, "");
    let mut client = server.connect();
    client.receipts = None;
    assert_eq!(client.until_closed().0, 1013);
    assert_eq!(client.updates, 250);
}
