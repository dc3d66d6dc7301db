//! The commands that visitors' tools stand for. A visitor chooses only a tool and a place, and never a command.

use throng::glam::DVec2;
use throng::{Command, Force, Material, Scene, Shape, Spawn, Vector, World};
use throng_protocol::Tool;

use crate::options::Action;
use crate::scene::flocks_with_room;

/// How many visitors can attract at once.
const ATTRACTORS: usize = 8;
/// The weight of an attractor that is in use.
const ATTRACTION: f64 = 6.0;
/// How long an attractor goes on after its visitor's last stroke.
const ATTRACTION_SECONDS: f64 = 0.5;
/// A brush's radius, as a share of the world's shorter side.
const BRUSH_SHARE: f64 = 0.015;
/// The longest line of one stroke, in radii of the brush.
const MAX_STROKE_RADII: f64 = 12.0;
/// The agents that one stroke adds.
const SPAWN_COUNT: u32 = 50;
/// The food that one stroke adds to each cell.
const FOOD_AMOUNT: u32 = 16;

fn attractor_name(index: usize) -> String {
    format!("throng_visitor_{index}")
}

/// Returns the scene with the forces that visitors attract with, all switched off.
///
/// They are added whether or not attracting is allowed, so that a stored world still opens when that changes.
pub fn with_attractors(scene: Scene) -> Scene {
    (0..ATTRACTORS).fold(scene, |scene, index| scene.force(&attractor_name(index), Force::default()))
}

/// Returns the tools that an action allows.
pub(super) fn tools_for(action: Action) -> &'static [Tool] {
    match action {
        Action::Attract => &[Tool::Attract],
        Action::Spawn => &[Tool::Spawn],
        Action::Paint => &[Tool::Sand, Tool::Water, Tool::Wall, Tool::Erase],
        Action::Food => &[Tool::Food],
        Action::None => &[],
    }
}

/// One use of a tool, in points.
pub struct Stroke {
    /// A number that no other connection has.
    pub visitor: u64,
    pub tool: Tool,
    pub from: DVec2,
    pub to: DVec2,
}

/// An attractor that is switched on.
#[derive(Clone, Copy)]
struct Lease {
    /// `None` if it was left on before a restart.
    visitor: Option<u64>,
    end_tick: u64,
}

/// Turns strokes into commands.
pub(super) struct Tools {
    /// A brush's radius, in points.
    pub brush: f64,
    /// The flocks that strokes add agents to, in turn.
    flocks_with_room: Vec<String>,
    spawns: usize,
    /// The colony that strokes feed.
    ants: Option<String>,
    /// Whether anything in the scene follows `world.pointer`, which then moves with the attractors.
    has_pointer: bool,
    leases: [Option<Lease>; ATTRACTORS],
}

impl Tools {
    pub fn new(world: &World) -> Self {
        let left_on = |index: usize| {
            let weight = world.get(&format!("force.{}.attract", attractor_name(index))).ok()?.as_f64()?;
            (weight != 0.0).then_some(Lease { visitor: None, end_tick: 0 })
        };
        Self {
            brush: BRUSH_SHARE * world.size().min_element(),
            flocks_with_room: flocks_with_room(world),
            spawns: 0,
            ants: world.ant_names().into_iter().next(),
            has_pointer: !world.pointer_paths().is_empty(),
            leases: std::array::from_fn(left_on),
        }
    }

    /// Returns the commands that switch off the attractors whose time has ended.
    pub fn end_leases(&mut self, tick: u64) -> Vec<Command> {
        let mut commands = Vec::new();
        for (index, lease) in self.leases.iter_mut().enumerate() {
            if lease.take_if(|lease| lease.end_tick <= tick).is_some() {
                commands.push(Command::set(&format!("force.{}.attract", attractor_name(index)), 0.0));
            }
        }
        commands
    }

    /// Returns the command for a stroke, which is kept inside the world and to a short length, or else why there is
    /// none.
    pub fn command_for(&mut self, world: &World, stroke: &Stroke) -> Result<Command, &'static str> {
        const UNUSABLE: &str = "The scene has no use for that tool.";
        let [from, to] = [stroke.from, stroke.to].map(|point| point.clamp(DVec2::ZERO, world.size()));
        let from = to + (from - to).clamp_length_max(MAX_STROKE_RADII * self.brush);
        let line = Shape::line(from, to, 2.0 * self.brush);
        Ok(match stroke.tool {
            Tool::Attract => self.attract(world, stroke.visitor, to)?,
            Tool::Spawn => {
                self.spawns += 1;
                let turn = self.spawns.checked_rem(self.flocks_with_room.len()).ok_or(UNUSABLE)?;
                let area = match world.depth() {
                    Some(depth) => Spawn::Ball([to.x, to.y, depth / 2.0, self.brush]),
                    None => Spawn::Disc([to.x, to.y, self.brush]),
                };
                Command::spawn(&self.flocks_with_room[turn], area, SPAWN_COUNT)
            }
            Tool::Food => {
                Command::add_food(self.ants.as_ref().ok_or(UNUSABLE)?, Shape::disc(to, self.brush), FOOD_AMOUNT)
            }
            Tool::Sand => Command::paint(Material::Sand, line),
            Tool::Water => Command::paint(Material::Water, line),
            Tool::Wall => Command::paint(Material::Wall, line),
            Tool::Erase => Command::erase(line),
        })
    }

    /// Returns the command that moves the visitor's attractor to `point`, taking a free one if need be.
    fn attract(&mut self, world: &World, visitor: u64, point: DVec2) -> Result<Command, &'static str> {
        let own = self.leases.iter().position(|lease| lease.is_some_and(|lease| lease.visitor == Some(visitor)));
        let free = || self.leases.iter().position(Option::is_none);
        let index = own.or_else(free).ok_or("Others are using all of the attractors.")?;
        let ticks = (ATTRACTION_SECONDS * f64::from(world.tick_rate())).ceil() as u64;
        self.leases[index] = Some(Lease { visitor: Some(visitor), end_tick: world.tick() + ticks });

        let force = attractor_name(index);
        // A stroke has no depth, so in a 3D world it acts halfway through.
        let point: Vector = world.depth().map_or(point.into(), |depth| point.extend(depth / 2.0).into());
        let mut changes = vec![
            (format!("force.{force}.attract"), ATTRACTION.into()),
            (format!("force.{force}.position"), point.into()),
        ];
        if self.has_pointer {
            changes.push(("world.pointer".into(), point.into()));
        }
        Ok(Command::Set(changes))
    }
}
