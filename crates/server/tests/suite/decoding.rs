//! The client's decoders, on damaged and on random bytes.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use throng::{Command, Device, Shape};
use throng_protocol::{ColonyFacts, DecodeError, Mirror, Overview, Texel, Viewport, clean_name};

use crate::mirror::{Event, Game};
use crate::support::cases;

/// A real run of updates, with every kind of part.
static RECORDED: LazyLock<(ColonyFacts, Vec<Vec<u8>>)> = LazyLock::new(|| {
    let mut game = Game::usual(Device::cpu());
    game.play(Event::Ticks(240));
    game.play(Event::Reconnect(0));
    game.updates.clear();
    for round in 0..6 {
        game.play(Event::Ticks(3));
        game.play(Event::Rename(format!("ant {round} é")));
        game.play(Event::Apply(Command::add_food("a", Shape::disc([50, 50], 4.0), 7)));
        game.play(Event::Pan(0, Viewport { column: round % 2, row: 0, columns: 3, rows: 3 }));
    }
    (game.facts, game.updates)
});

#[derive(Clone, Debug)]
enum Damage {
    Flip(Index, u8),
    Cut(Index),
    Insert(Index, Vec<u8>),
    Fill(Index, u8),
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        4 => (any::<Index>(), 0..8u8).prop_map(|(at, bit)| Damage::Flip(at, bit)),
        1 => any::<Index>().prop_map(Damage::Cut),
        1 => (any::<Index>(), prop::collection::vec(any::<u8>(), 1..40)).prop_map(|(at, bytes)| Damage::Insert(at, bytes)),
        1 => (any::<Index>(), prop_oneof![Just(0), Just(255)]).prop_map(|(at, byte)| Damage::Fill(at, byte)),
    ]
}

fn damaged(bytes: &[u8], damages: Vec<Damage>) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for damage in damages {
        let length = bytes.len();
        match damage {
            Damage::Flip(at, bit) => bytes[at.index(length)] ^= 1 << bit,
            Damage::Cut(at) => bytes.truncate(1 + at.index(length)),
            Damage::Insert(at, more) => _ = bytes.splice(at.index(length)..at.index(length), more),
            Damage::Fill(at, byte) => bytes[at.index(length)..].iter_mut().take(6).for_each(|old| *old = byte),
        }
    }
    bytes
}

fn overview() -> Overview {
    let mut texels = vec![Texel::default(); 12];
    (texels[1].ants, texels[5].pheromone, texels[7].food) = (3, 15, 9);
    texels[11].set_nest(23, [0.3, 0.99]);
    Overview { size: [4, 3], chunks_per_texel: 2, texels }
}

proptest! {
    #![proptest_config(cases(20_000))]

    #[test]
    fn a_damaged_update_is_refused_or_leaves_a_mirror_that_can_be_drawn(
        victim: Index,
        damages in prop::collection::vec(damage(), 1..4),
    ) {
        let (facts, updates) = &*RECORDED;
        let mut updates = updates.clone();
        let victim = victim.get_mut(&mut updates);
        *victim = damaged(victim, damages);
        let mut mirror = Mirror::new(facts);
        for update in updates {
            let outcome = mirror.apply(&update);
            assert!(mirror.chunks().count() <= if outcome.is_ok() { 16 } else { 0 });
            let mut ants = mirror.chunks().flat_map(|(_, chunk)| &chunk.ants);
            prop_assert!(ants.all(|ant| ant.cell[0] < 32 && ant.cell[1] < 32 && ant.bearing < 8));
        }
    }

    #[test]
    fn random_bytes_after_a_real_header_are_refused_or_taken(body in prop::collection::vec(any::<u8>(), 0..600), at: Index) {
        let (facts, updates) = &*RECORDED;
        let mut mirror = Mirror::new(facts);
        let (before, rest) = updates.split_at(at.index(updates.len()));
        before.iter().for_each(|update| mirror.apply(update).unwrap());
        let outcome = mirror.apply(&[&rest[0][..18], &body].concat());
        prop_assert!(outcome.is_ok() || mirror.chunks().count() == 0);
        prop_assert!(mirror.apply(&body).is_err() || body[0] == 1);
        prop_assert!(Overview::from_message(&body).is_err() || body[0] == 2);
    }

    #[test]
    fn a_damaged_overview_is_refused_or_has_its_size(damages in prop::collection::vec(damage(), 1..4)) {
        if let Ok(read) = Overview::from_message(&damaged(&overview().to_message(), damages)) {
            prop_assert_eq!(read.texels.len(), usize::from(read.size[0]) * usize::from(read.size[1]));
            prop_assert!(!read.texels.is_empty() && read.chunks_per_texel > 0);
        }
    }

    #[test]
    fn a_name_is_one_short_line(name: String) {
        let clean = clean_name(&name);
        let has_control = clean.contains(|letter: char| letter.is_control() || letter == '\u{202e}');
        prop_assert!(clean.chars().count() <= 24 && !has_control);
        prop_assert_eq!(clean_name(&clean), clean);
    }
}

#[test]
fn an_overview_reads_back() {
    let read = Overview::from_message(&overview().to_message()).unwrap();
    assert_eq!(read, overview());
    assert_eq!(read.texels[11].nest(), Some((11, [0.375, 0.875])));
}

#[test]
fn a_lost_update_and_a_wrong_rule_are_noticed() {
    let (facts, updates) = &*RECORDED;
    let apply_all = |updates: &[Vec<u8>]| {
        let mut mirror = Mirror::new(facts);
        updates.iter().try_for_each(|update| mirror.apply(update))
    };
    assert_eq!(apply_all(updates), Ok(()));
    assert_eq!(apply_all(&[&updates[..4], &updates[5..]].concat()), Err(DecodeError::MissingChunk));
    let mut wrong = updates.clone();
    // The byte for evaporation.
    wrong[2][9] += 1;
    assert_eq!(apply_all(&wrong), Err(DecodeError::Mismatch));
}
