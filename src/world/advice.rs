//! The report on a scene: its derived figures, and advice on what is likely to go wrong. Advice is never a refusal.

use super::budget;
use super::prepared::Prepared;
use super::warnings::scene_warnings;
use crate::error::Result;
use crate::scene::{Blend, FlockSettings, Named, Resolved, ResolvedFlock, ResolvedMask, Scene};

/// With fewer mean neighbours than this, agents seldom flock.
const FEW_NEIGHBOURS: f64 = 4.0;
/// With more mean neighbours than this, ticks are slow and a flock moves as one sheet.
const MANY_NEIGHBOURS: f64 = 120.0;
/// The same for a flock with `nearest`, which sees far but steers by few. With more, its nearest come from a sample.
const MANY_IN_SIGHT: f64 = 400.0;
/// With a separation radius under this share of the perception radius, flocks clot.
const SMALL_SEPARATION_SHARE: f64 = 0.2;
/// With a turning circle of more perception radii than this, flocks pass through each other.
const WIDE_TURN: f64 = 25.0;
/// With a turning circle of fewer perception radii than this, and a [`STRONG_TOTAL_WEIGHT`], agents jitter.
const TIGHT_TURN: f64 = 0.5;
/// The sum of the weights over which a [`TIGHT_TURN`] makes agents jitter.
const STRONG_TOTAL_WEIGHT: f64 = 10.0;
/// Agents that cross their perception radius in fewer ticks than this miss each other.
const FAST_CROSSING_TICKS: f64 = 1.5;
/// Agents that take more ticks than this to cross their perception radius form flocks slowly.
const SLOW_CROSSING_TICKS: f64 = 60.0;
/// Added light hardly shows on a background whose every byte is over this.
const PALE_BYTE: u8 = 200;

/// What [`Scene::check`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The world's width and height, in points.
    pub size: glam::DVec2,
    /// The depth of a 3D world, in points.
    pub depth: Option<f64>,
    /// The figures of each flock, in order of name.
    pub flocks: Vec<FlockFigures>,
    /// The bytes that the state takes on a GPU.
    pub gpu_memory: u64,
    /// The bytes that the state takes on the CPU device.
    pub cpu_memory: u64,
    /// Sentences on what may go wrong. They are rules of thumb, which a good scene may break.
    pub advice: Vec<String>,
    /// Sentences on what is ignored, dropped or guessed in the scene and in the files that it names.
    pub warnings: Vec<String>,
    /// The bytes that the scene's masks take on the host. `gpu_memory` and `cpu_memory` both include them.
    pub mask_memory: u64,
    /// For each picture whose `channel` is "auto": the mask's name, and which channel was chosen and why.
    pub channels: Vec<(String, String)>,
    /// The scene as [`Scene::freeze`] gives it.
    pub frozen: Scene,
}

/// The ratios that decide how a flock moves, whatever its scale.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "ratios")]
pub struct FlockFigures {
    /// The flock's name.
    pub name: String,
    /// How many others an agent would see, were the flock spread evenly; in 3D, where it spawns. About 20 works well.
    pub neighbours: f64,
    /// The separation radius over the perception radius. About a half works well.
    pub separation_share: f64,
    /// The radius of a turn at full speed, `max_speed^2 / max_force`, in perception radii. A few work well.
    pub turning_circle: f64,
    /// Ticks to cross a perception radius at `max_speed`. Several work well.
    pub ticks_to_cross: f64,
}

impl Scene {
    /// Checks the scene as building a world would, without allocating one.
    pub fn check(&self) -> Result<Report> {
        Ok(self.prepare()?.report())
    }
}

impl Prepared {
    /// Returns what [`Scene::check`] does, without reading the scene's files again.
    pub fn report(&self) -> Report {
        let scene = &*self.resolved;
        let mut flocks = Vec::new();
        let mut advice = Vec::new();
        for flock in &scene.flocks {
            let figures = FlockFigures::new(&flock.name, &flock.settings, scene);
            for text in figures.advice(&flock.settings, scene) {
                advice.push(format!("flock `{}`: {text}", flock.name));
            }
            flocks.push(figures);
        }
        if flocks.is_empty() && scene.terrain.is_none() && scene.colonies.is_empty() && scene.layers.is_empty() {
            advice.push(
                "there is no flock, so frames will show only the background; add [flock.NAME] with a `count`".into(),
            );
        }
        advice.extend(better_keys(scene));
        let mask_memory = scene.masks.iter().map(ResolvedMask::bytes).sum();
        Report {
            size: scene.world.size.xy,
            depth: scene.world.size.z,
            flocks,
            gpu_memory: budget::bytes(scene, true) + mask_memory,
            cpu_memory: budget::bytes(scene, false) + mask_memory,
            advice,
            warnings: scene_warnings(scene, &[]),
            mask_memory,
            channels: scene.masks.iter().filter_map(|mask| Some((mask.name.clone(), mask.choice.clone()?))).collect(),
            frozen: self.scene.frozen(scene),
        }
    }
}

/// Returns advice on the keys that are off by default, so that older scenes keep their bits, and that this one would be
/// better for.
fn better_keys(scene: &Resolved) -> Vec<String> {
    let mut advice = Vec::new();
    for Named { name, settings } in &scene.emitters {
        if !settings.continuous && scene.tracks.contains_key(&format!("emitter.{name}.position")) {
            advice.push(format!("emitter `{name}`: if it moves fast, it will lay beads; try `continuous = true`"));
        }
    }
    for ResolvedFlock { name, morphs, .. } in scene.flocks_2d() {
        if !morphs && scene.tracks.contains_key(&format!("flock.{name}.form")) {
            advice.push(format!("flock `{name}`: a change of `form` will crack and pop; try `morph = 0.6`"));
        }
    }
    for Named { name, settings } in &scene.routes {
        let is_followed =
            scene.flocks.iter().any(|flock| flock.settings.follow != 0.0 && flock.settings.route == *name);
        if is_followed && !settings.straight {
            advice.push(format!("route `{name}`: agents will cross open ground in a dog-leg; try `straight = true`"));
        }
    }
    advice
}

impl FlockFigures {
    fn new(name: &str, flock: &FlockSettings, scene: &Resolved) -> Self {
        let radius = flock.perception_radius;
        Self {
            name: name.into(),
            neighbours: flock.mean_neighbours(&scene.world),
            separation_share: flock.separation_radius / radius,
            turning_circle: if flock.max_speed == 0.0 {
                0.0
            } else {
                flock.max_speed * flock.max_speed / flock.max_force / radius
            },
            ticks_to_cross: radius * f64::from(scene.world.tick_rate) / flock.max_speed,
        }
    }

    /// Returns a sentence, with a problem and its remedy, for each rule of thumb that the flock breaks.
    fn advice(&self, flock: &FlockSettings, scene: &Resolved) -> Vec<String> {
        let Self { neighbours, separation_share, turning_circle, ticks_to_cross, .. } = *self;
        let total_weight = flock.total_weight();
        let is_social = flock.is_social();
        // Such a flock keeps together, however empty the world round it is.
        let is_gathered = flock.edge > 0.0 || flock.roost > 0.0;
        let most_neighbours = if flock.nearest > 0 { MANY_IN_SIGHT } else { MANY_NEIGHBOURS };
        let tick_rate = f64::from(scene.world.tick_rate);
        let is_pale = scene.layers.is_empty() && scene.look.background.0[..4].iter().all(|&byte| byte > PALE_BYTE);
        let is_directed = scene.flocks.iter().any(|other| other.name == self.name && other.directed);
        let mut advice = Vec::new();
        let mut warn = |applies: bool, problem: &str, remedy: &str| {
            if applies {
                advice.push(format!("{problem}; {remedy}"));
            }
        };
        warn(
            total_weight == 0.0 && !is_directed && !flock.momentum && scene.tracks.is_empty(),
            "every weight is 0, so agents will coast in straight lines",
            "try separation 1.5, alignment 1.5 and cohesion 0.8",
        );
        warn(
            is_social && neighbours < FEW_NEIGHBOURS && !is_gathered,
            &format!("with {neighbours:.1} neighbours each, agents will seldom flock unless something gathers them"),
            "raise `perception_radius`",
        );
        warn(
            is_social && neighbours > most_neighbours,
            &format!("with {neighbours:.0} neighbours each, ticks will be slow and the flock will move as one sheet"),
            "lower `perception_radius`",
        );
        warn(
            flock.separation > 0.0 && separation_share < SMALL_SEPARATION_SHARE,
            "`separation_radius` is so small that flocks will clot",
            "try half of `perception_radius`",
        );
        warn(
            flock.separation > 0.0 && separation_share > 1.0,
            "`separation_radius` is beyond `perception_radius`",
            "no more than that counts",
        );
        warn(
            flock.cohesion > 0.0 && flock.separation <= 0.0,
            "cohesion alone will pull flocks into points",
            "add some `separation`",
        );
        warn(
            is_social && turning_circle > WIDE_TURN,
            &format!(
                "with a turning circle of {turning_circle:.0} perception radii, flocks will pass through each other"
            ),
            "raise `max_force`",
        );
        warn(
            is_social && turning_circle < TIGHT_TURN && total_weight > STRONG_TOTAL_WEIGHT,
            &format!("with a turning circle of {turning_circle:.2} perception radii, agents will jitter in clumps"),
            "lower `max_force`",
        );
        warn(
            is_social && ticks_to_cross < FAST_CROSSING_TICKS,
            &format!("agents cross their perception radius in {ticks_to_cross:.2} ticks, so they will miss each other"),
            "lower `max_speed` or raise `world.tick_rate`",
        );
        warn(
            is_social && ticks_to_cross > SLOW_CROSSING_TICKS,
            &format!(
                "agents take {ticks_to_cross:.0} ticks to cross their perception radius, so flocks will form slowly"
            ),
            "raise `max_speed`",
        );
        warn(
            total_weight > tick_rate,
            &format!("the weights add up to {total_weight}, more than the tick rate, so steering will overshoot"),
            "lower them or raise `world.tick_rate`",
        );
        warn(flock.avoid != 0.0 && scene.terrain.is_none(), "`avoid` has nothing to avoid", "add [terrain]");
        warn(
            flock.blend == Blend::Add && is_pale,
            "added light will hardly show on so pale a background",
            "try `blend = \"over\"`",
        );
        advice
    }
}
