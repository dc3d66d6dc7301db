//! The keys that have an effect only while something else is so.

use crate::scene::resolve::resolved::{Named, Resolved, ResolvedFlock};
use crate::scene::tables::camera::Subject;
use crate::scene::tables::fields::Along;
use crate::scene::tables::flock::{Blend, ColorBy, FlockSettings, RampBy, Sprite};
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
    !matches!(flock.color_by, ColorBy::Fixed | ColorBy::Home | ColorBy::Mask | ColorBy::Rule)
}

/// Whether a ramp that goes `by` this can have any value but its first, as far as age goes.
fn can_age(flock: &FlockSettings, by: RampBy) -> bool {
    by != RampBy::Age || flock.lifetime > 0.0
}

fn has_relation(scene: &Resolved, flock: usize) -> bool {
    scene.relations.iter().any(|relation| relation.settings.flock == scene.flocks[flock].name)
}

fn may_reach_flock(scene: &Resolved, force: usize) -> bool {
    let Named { name, settings: force } = &scene.forces[force];
    let reaches = |flock: &ResolvedFlock| {
        let bounds = flock.settings.arena(&scene.world);
        let (origin, size) = if scene.world.is_3d() {
            scene.world.arena_3d()
        } else {
            (bounds.origin.extend(0.0), bounds.size.extend(0.0))
        };
        let position = force.position.to_dvec3();
        position.distance(position.clamp(origin, origin + size)) <= force.range
    };
    scene.world.edges == Edges::Wrap
        || scene.flocks.iter().any(reaches)
        || scene.tracks.contains_key(&format!("force.{name}.position"))
}

pub(super) const NEEDS: &[Need] = &[
    of_flock!(
        ["palette", "palette_blend", "palette_weights"],
        "unless `color_by` is \"heading\", \"speed\", \"id\", \"age\", \"panic\", \"density\", \"random\", \"depth\" or \"bank\"",
        |flock| uses_palette(flock)
    ),
    Need {
        kind: Kind::Flock,
        keys: &["color"],
        without: "unless `color_by` is \"fixed\"",
        is_met: |scene, index| {
            let ResolvedFlock { settings, rule, morphs, .. } = &scene.flocks[index];
            let has_no_home = *morphs && settings.color_by == ColorBy::Home && settings.form.is_empty();
            settings.color_by == ColorBy::Fixed || has_no_home || rule.is_some()
        },
    },
    of_flock!(["color_mask"], "unless `color_by` is \"mask\"", |flock| {
        flock.color_by == ColorBy::Mask || (flock.has_ramp_by(RampBy::Mask) && flock.ramp_mask == flock.color_mask)
    }),
    of_flock!(["size_ramp"], "while `size_by` is \"none\"", |flock| flock.size_by != RampBy::None),
    of_flock!(["opacity_ramp"], "while `opacity_by` is \"none\"", |flock| flock.opacity_by != RampBy::None),
    of_flock!(["angle_ramp"], "while `angle_by` is \"none\"", |flock| flock.angle_by != RampBy::None),
    of_flock!(["size_by"], "as \"age\" without a `lifetime`", |flock| can_age(flock, flock.size_by)),
    of_flock!(["opacity_by"], "as \"age\" without a `lifetime`", |flock| can_age(flock, flock.opacity_by)),
    of_flock!(["angle_by"], "as \"age\" without a `lifetime`", |flock| can_age(flock, flock.angle_by)),
    of_flock!(["ramp_mask"], "unless a ramp goes by \"mask\"", |flock| flock.has_ramp_by(RampBy::Mask)),
    of_flock!(["density_range"], "unless a ramp or the colour goes by \"density\"", |flock| {
        flock.has_ramp_by(RampBy::Density) || flock.color_by == ColorBy::Density
    }),
    of_flock!(["faces_heading", "angle", "angle_by", "angle_ramp", "spin"], "on a dot; give it a `sprite`", |flock| {
        !flock.sprite.is(Sprite::Dot)
    }),
    Need {
        kind: Kind::Flock,
        keys: &["faces_heading", "angle"],
        without: "on a bird or a fish in 3D, which turns with its agent",
        is_met: |scene, index| {
            let sprite = &scene.flocks[index].settings.sprite;
            !(scene.world.is_3d() && (sprite.is(Sprite::Bird) || sprite.is(Sprite::Fish)))
        },
    },
    Need {
        kind: Kind::Flock,
        keys: &["mask_depth"],
        without: "without a mask",
        is_met: |scene, _| !scene.masks.is_empty(),
    },
    of_flock!(["wind"], "while `air_drag` is 0", |flock| flock.air_drag > 0.0 || flock.wind.length() == 0.0),
    of_flock!(["morph", "stagger"], "without a `form`", |flock| !flock.form.is_empty()),
    of_flock!(["stagger_by"], "without `stagger`", |flock| flock.stagger > 0.0),
    of_flock!(["morph_arc"], "without `morph`", |flock| flock.morph > 0.0),
    of_flock!(["flow_field"], "while `flow` is 0", |flock| flock.flow != 0.0),
    of_flock!(
        ["flow_scale", "flow_speed", "flow_look_ahead"],
        "with a `flow_field`, which has keys of its own",
        |flock| { flock.flow_field.is_empty() }
    ),
    of_flock!(["target"], "without `seek`, `flee`, `arrive`, `roost` or `level`", |flock| {
        [flock.seek, flock.flee, flock.arrive, flock.roost, flock.level] != [0.0; 5]
    }),
    of_flock!(["slowing_radius"], "without `arrive` or `level`", |flock| flock.arrive != 0.0 || flock.level != 0.0),
    of_flock!(["roost_radius"], "without `roost`", |flock| flock.roost != 0.0),
    of_flock!(["nearest"], "without `separation`, `alignment` or `cohesion`", |flock| {
        [flock.separation, flock.alignment, flock.cohesion] != [0.0; 3]
    }),
    of_flock!(["roll_time", "sink"], "while `lift` is 0", |flock| flock.lift > 0.0),
    of_flock!(["beat_rate"], "unless `sprite` is \"bird\" or \"fish\"", |flock| {
        flock.sprite.is(Sprite::Bird) || flock.sprite.is(Sprite::Fish)
    }),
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
        kind: Kind::Flock,
        keys: &["size_by", "opacity_by", "angle_by"],
        without: "while a ramp goes by \"panic\" and there is no relation to `fear`",
        is_met: |scene, index| !scene.flocks[index].settings.has_ramp_by(RampBy::Panic) || has_relation(scene, index),
    },
    Need {
        kind: Kind::Field,
        keys: &["scale", "speed", "evolution"],
        without: "unless `along` is \"noise\"",
        is_met: |scene, index| scene.fields[index].settings.along == Along::Noise,
    },
    Need {
        kind: Kind::Field,
        keys: &["mask", "smoothing"],
        without: "while `along` is \"noise\"",
        is_met: |scene, index| scene.fields[index].settings.along != Along::Noise,
    },
    Need {
        kind: Kind::Layer,
        keys: &["from", "to", "radial"],
        without: "without two colours in its `gradient`",
        is_met: |scene, index| scene.layers[index].settings.gradient.len() > 1,
    },
    Need {
        kind: Kind::Route,
        keys: &["cost"],
        without: "without a `cost_mask`",
        is_met: |scene, index| !scene.routes[index].settings.cost_mask.is_empty(),
    },
    Need {
        kind: Kind::Route,
        keys: &["diagonals"],
        without: "on a `straight` route, whose ways run at any angle",
        is_met: |scene, index| !scene.routes[index].settings.straight,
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
        kind: Kind::Force,
        keys: &["axis"],
        without: "without `swirl`",
        is_met: |scene, index| scene.forces[index].settings.swirl != 0.0,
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
        without: "without `camera.follow`, or in 3D a flock to `look_at`",
        is_met: |scene, _| !scene.camera.follow.is_empty() || matches!(scene.camera.look_at, Subject::Flock(_)),
    },
    Need {
        kind: Kind::Camera,
        keys: &["focus"],
        without: "while `camera.aperture` is 0",
        is_met: |scene, _| scene.camera.aperture > 0.0,
    },
    Need {
        kind: Kind::Camera,
        keys: &["fog_color"],
        without: "while `camera.fog` is 0",
        is_met: |scene, _| scene.camera.fog > 0.0,
    },
    Need {
        kind: Kind::Terrain,
        keys: &["legend"],
        without: "without `terrain.file`",
        is_met: |scene, _| scene.terrain.iter().all(|terrain| terrain.map.is_some()),
    },
];
