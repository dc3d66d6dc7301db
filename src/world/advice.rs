//! What a scene's numbers come to, and what is likely to go wrong. Advice is never a refusal.

use super::prepared::Prepared;
use super::{budget, warnings};
use crate::error::Result;
use crate::scene::{Blend, FlockSettings, Resolved, Scene};

/// What [`Scene::check`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The world's width and height, in points.
    pub size: glam::DVec2,
    /// For each flock, in order of name.
    pub flocks: Vec<FlockFigures>,
    /// The bytes that the state takes on a GPU.
    pub gpu_memory: u64,
    /// The bytes that it takes on the CPU device.
    pub cpu_memory: u64,
    /// Sentences on what may go wrong. Good pieces break these rules.
    pub advice: Vec<String>,
    /// Sentences on what is ignored, dropped or guessed in the scene and in the files that it names.
    pub warnings: Vec<String>,
    /// The bytes that its masks take on the host. Both figures above include them.
    pub mask_memory: u64,
    /// For each picture whose `channel` is "auto": the mask's name, and which was chosen and why.
    pub channels: Vec<(String, String)>,
    /// What [`Scene::freeze`] gives.
    pub frozen: Scene,
}

/// The ratios that decide how a flock moves, whatever its scale.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "ratios")]
pub struct FlockFigures {
    /// The flock's name.
    pub name: String,
    /// Others within the perception radius, were the flock spread evenly. About 20 works well.
    pub neighbours: f64,
    /// The separation radius over the perception radius. About a half works well.
    pub separation_share: f64,
    /// `max_speed^2 / max_force`, in perception radii. A few work well.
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
            advice.extend(
                figures
                    .advice(&flock.settings, scene)
                    .into_iter()
                    .map(|text| format!("flock `{}`: {text}", flock.name)),
            );
            flocks.push(figures);
        }
        if flocks.is_empty() && scene.terrain.is_none() && scene.colonies.is_empty() {
            advice.push(
                "there is no flock, so frames will show only the background; add [flock.NAME] with a `count`".into(),
            );
        }
        let mask_memory = scene.masks.iter().map(|mask| mask.image.bytes()).sum();
        Report {
            size: scene.world.size,
            flocks,
            gpu_memory: budget::bytes(scene, true) + mask_memory,
            cpu_memory: budget::bytes(scene, false) + mask_memory,
            advice,
            warnings: warnings::of_scene(scene, &[]),
            mask_memory,
            channels: scene.masks.iter().filter_map(|mask| Some((mask.name.clone(), mask.choice.clone()?))).collect(),
            frozen: self.scene.frozen(scene),
        }
    }
}

impl FlockFigures {
    fn new(name: &str, flock: &FlockSettings, scene: &Resolved) -> Self {
        let radius = flock.perception_radius;
        Self {
            name: name.into(),
            neighbours: flock.mean_neighbours(),
            separation_share: flock.separation_radius / radius,
            turning_circle: if flock.max_speed == 0.0 {
                0.0
            } else {
                flock.max_speed * flock.max_speed / flock.max_force / radius
            },
            ticks_to_cross: radius * f64::from(scene.world.tick_rate) / flock.max_speed,
        }
    }

    fn advice(&self, flock: &FlockSettings, scene: &Resolved) -> Vec<String> {
        let Self { neighbours, separation_share, turning_circle, ticks_to_cross, .. } = *self;
        let total = flock.total_weight();
        let social = flock.is_social();
        let tick_rate = f64::from(scene.world.tick_rate);
        let pale = scene.look.background.0[..4].iter().all(|&byte| byte > 200);
        let mut advice = Vec::new();
        let mut warn = |applies: bool, problem: &str, remedy: &str| {
            advice.extend(applies.then(|| format!("{problem}; {remedy}")));
        };
        warn(
            total == 0.0
                && !scene.flocks.iter().any(|other| other.name == self.name && other.directed)
                && scene.tracks.is_empty(),
            "every weight is 0, so agents will coast in straight lines",
            "try separation 1.5, alignment 1.5 and cohesion 0.8",
        );
        warn(
            social && neighbours < 4.0,
            &format!("with {neighbours:.1} neighbours each, agents will seldom flock unless something gathers them"),
            "raise `perception_radius`",
        );
        warn(
            social && neighbours > 120.0,
            &format!("with {neighbours:.0} neighbours each, ticks will be slow and the flock will move as one sheet"),
            "lower `perception_radius`",
        );
        warn(
            flock.separation > 0.0 && separation_share < 0.2,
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
            social && turning_circle > 25.0,
            &format!(
                "with a turning circle of {turning_circle:.0} perception radii, flocks will pass through each other"
            ),
            "raise `max_force`",
        );
        warn(
            social && turning_circle < 0.5 && total > 10.0,
            &format!("with a turning circle of {turning_circle:.2} perception radii, agents will jitter in clumps"),
            "lower `max_force`",
        );
        warn(
            social && ticks_to_cross < 1.5,
            &format!("agents cross their perception radius in {ticks_to_cross:.2} ticks, so they will miss each other"),
            "lower `max_speed` or raise `world.tick_rate`",
        );
        warn(
            social && ticks_to_cross > 60.0,
            &format!(
                "agents take {ticks_to_cross:.0} ticks to cross their perception radius, so flocks will form slowly"
            ),
            "raise `max_speed`",
        );
        warn(
            total > tick_rate,
            &format!("the weights add up to {total}, more than the tick rate, so steering will overshoot"),
            "lower them or raise `world.tick_rate`",
        );
        warn(flock.avoid != 0.0 && scene.terrain.is_none(), "`avoid` has nothing to avoid", "add [terrain]");
        warn(
            flock.blend == Blend::Add && pale,
            "added light will hardly show on so pale a background",
            "try `blend = \"over\"`",
        );
        advice
    }
}
