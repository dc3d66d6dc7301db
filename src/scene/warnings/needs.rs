//! The keys that have an effect only while something else is so.

use crate::scene::resolve::resolved::{Named, Resolved, ResolvedFlock};
use crate::scene::tables::flock::{Blend, ColorBy, FlockSettings};
use crate::scene::tables::kinds::Kind;
use crate::scene::tables::world::Edges;

/// Keys that have an effect only while something else is so.
pub(super) struct Need {
    pub kind: Kind,
    pub keys: &'static [&'static str],
    /// Completes "has no effect ...".
    pub without: &'static str,
    /// For the table with this index.
    pub is_met: fn(&Resolved, usize) -> bool,
}

/// Declares [`Need`]s of a flock's keys. A rule can read any of those, so a flock that has one is let be.
macro_rules! of_flock {
    ($keys:expr, $without:literal, |$flock:ident| $is_met:expr) => {
        Need {
            kind: Kind::Flock,
            keys: &$keys,
            without: $without,
            is_met: |scene, index| {
                let $flock = &scene.flocks[index].settings;
                let is_met: bool = $is_met;
                is_met || scene.flocks[index].rule.is_some()
            },
        }
    };
}

fn uses_palette(flock: &FlockSettings) -> bool {
    matches!(flock.color_by, ColorBy::Heading | ColorBy::Speed | ColorBy::Id | ColorBy::Age | ColorBy::Panic)
}

fn has_relation(scene: &Resolved, flock: usize) -> bool {
    scene.relations.iter().any(|relation| relation.settings.flock == scene.flocks[flock].name)
}

fn may_reach_flock(scene: &Resolved, force: usize) -> bool {
    let Named { name, settings: force } = &scene.forces[force];
    let reaches = |flock: &ResolvedFlock| {
        let bounds = flock.settings.arena(&scene.world);
        force.position.distance(force.position.clamp(bounds.origin, bounds.origin + bounds.size)) <= force.range
    };
    scene.world.edges == Edges::Wrap
        || scene.flocks.iter().any(reaches)
        || scene.tracks.contains_key(&format!("force.{name}.position"))
}

pub(super) const NEEDS: &[Need] = &[
    of_flock!(["palette"], "unless `color_by` is \"heading\", \"speed\", \"id\", \"age\" or \"panic\"", |flock| {
        uses_palette(flock)
    }),
    of_flock!(["color"], "unless `color_by` is \"fixed\"", |flock| flock.color_by == ColorBy::Fixed),
    of_flock!(["color_mask"], "unless `color_by` is \"mask\"", |flock| flock.color_by == ColorBy::Mask),
    of_flock!(["target"], "without `seek`, `flee` or `arrive`", |flock| [flock.seek, flock.flee, flock.arrive]
        != [0.0; 3]),
    of_flock!(["slowing_radius"], "without `arrive`", |flock| flock.arrive != 0.0),
    of_flock!(["separation_radius"], "without `separation`", |flock| flock.separation != 0.0),
    of_flock!(["wander_radius", "wander_distance", "wander_rate"], "without `wander`", |flock| flock.wander != 0.0),
    of_flock!(["flow_scale", "flow_speed", "flow_look_ahead"], "without `flow`", |flock| flock.flow != 0.0),
    of_flock!(["sniff_distance", "sniff_angle"], "without `sniff`", |flock| flock.sniff != 0.0),
    of_flock!(["avoid_distance"], "without `avoid`", |flock| flock.avoid != 0.0),
    of_flock!(["color_by"], "as \"age\" without a `lifetime`", |flock| flock.color_by != ColorBy::Age
        || flock.lifetime > 0.0),
    of_flock!(["lifetime_spread"], "without `lifetime`", |flock| flock.lifetime > 0.0),
    Need {
        kind: Kind::Flock,
        keys: &["avoid", "habitat", "drag"],
        without: "without [terrain]",
        is_met: |scene, _| scene.terrain.is_some(),
    },
    Need {
        kind: Kind::Flock,
        keys: &["contagion", "calm", "panic", "panic_speed"],
        without: "without a relation for it to `fear`",
        is_met: has_relation,
    },
    Need {
        kind: Kind::Flock,
        keys: &["color_by"],
        without: "as \"panic\" without a relation for it to `fear`",
        is_met: |scene, index| scene.flocks[index].settings.color_by != ColorBy::Panic || has_relation(scene, index),
    },
    Need {
        kind: Kind::Relation,
        keys: &["other"],
        without: "without `chase`, `avoid`, `fear`, `align` or `eat`",
        is_met: |scene, index| {
            let relation = &scene.relations[index].settings;
            [relation.chase, relation.avoid, relation.fear, relation.align, relation.eat] != [0.0; 5]
        },
    },
    Need {
        kind: Kind::Force,
        keys: &["position", "range"],
        without: "without `attract`, `repel` or `swirl`",
        is_met: |scene, index| {
            let force = &scene.forces[index].settings;
            [force.attract, force.repel, force.swirl] != [0.0; 3]
        },
    },
    Need {
        kind: Kind::Force,
        keys: &["attract", "repel", "swirl"],
        without: "while its `range` does not reach any flock from its `position`",
        is_met: may_reach_flock,
    },
    Need {
        kind: Kind::Audio,
        keys: &["start"],
        without: "without `audio.file`",
        is_met: |scene, _| scene.timing.sound.is_some(),
    },
    Need {
        kind: Kind::Look,
        keys: &["exposure", "bloom"],
        without: "while every flock's `blend` is \"over\"",
        is_met: |scene, _| {
            let has_only_flocks = !scene.flocks.is_empty() && scene.scents.is_empty() && scene.colonies.is_empty();
            !has_only_flocks || scene.flocks.iter().any(|flock| flock.settings.blend == Blend::Add)
        },
    },
    Need {
        kind: Kind::Terrain,
        keys: &["doorway"],
        without: "without `terrain.rooms`",
        is_met: |scene, _| scene.terrain.iter().all(|terrain| terrain.settings.rooms.max_element() > 0),
    },
    Need {
        kind: Kind::Scent,
        keys: &["palette", "level"],
        without: "while its `brightness` is 0",
        is_met: |scene, index| scene.scents[index].settings.brightness > 0.0,
    },
    Need {
        kind: Kind::Look,
        keys: &["bloom_radius"],
        without: "while `look.bloom` is 0",
        is_met: |scene, _| scene.look.bloom > 0.0,
    },
    Need {
        kind: Kind::Camera,
        keys: &["lag"],
        without: "without `camera.follow`",
        is_met: |scene, _| !scene.camera.follow.is_empty(),
    },
    Need {
        kind: Kind::Terrain,
        keys: &["legend"],
        without: "without `terrain.file`",
        is_met: |scene, _| scene.terrain.iter().all(|terrain| terrain.map.is_some()),
    },
];
