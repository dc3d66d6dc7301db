//! What a press and a drag on the picture do.

use egui::Key;
use glam::DVec2;

use super::super::messages::{Facts, Look, Order};
use super::controls::Controls;
use crate::{Command, Drive, Facing, Material, Shape, Spawn, Value};

/// Agents that the spawn tool adds at a press, and at each move.
const LITTER: u32 = 50;
/// The food that the brush leaves in each cell.
const HELPING: u32 = 254;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Tool {
    #[default]
    Pan,
    Follow,
    Attract,
    Repel,
    Spawn,
    Remove,
    Box,
    Brush(Material),
    Goal,
    Send,
    Food,
    Found,
    Abandon,
    Build,
    Turn,
    Demolish,
}

/// In groups: each tool's name, key and help.
pub(super) const TOOLS: [&[(Tool, &str, Key, &str)]; 6] = [
    &[
        (Tool::Pan, "Pan", Key::V, "Drag the view. With any tool, the right button pans and the wheel zooms."),
        (Tool::Follow, "Follow", Key::F, "Follow the nearest agent."),
    ],
    &[
        (Tool::Attract, "Attract", Key::Num1, "Hold to draw every flock in."),
        (Tool::Repel, "Repel", Key::Num2, "Hold to drive every flock away."),
        (Tool::Spawn, "Spawn", Key::Num3, "Add agents, as far as the flock's capacity allows."),
        (Tool::Remove, "Remove", Key::Num4, "Remove the nearest agent."),
        (Tool::Box, "Box", Key::Num5, "Remove the agents in a box."),
    ],
    &[
        (Tool::Brush(Material::Sand), "Sand", Key::Num6, "Paint sand."),
        (Tool::Brush(Material::Water), "Water", Key::Num7, "Paint water."),
        (Tool::Brush(Material::Wall), "Wall", Key::Num8, "Paint walls."),
        (Tool::Brush(Material::Empty), "Erase", Key::Num9, "Erase terrain."),
        (Tool::Goal, "Goal", Key::Num0, "Move the route's goal."),
    ],
    &[(Tool::Send, "Tank", Key::T, "Send a tank somewhere. With any tool, the arrow keys drive it.")],
    &[
        (Tool::Food, "Food", Key::G, "Paint food."),
        (Tool::Found, "Nest", Key::A, "Found a nest, as far as the colony's capacity allows."),
        (Tool::Abandon, "Abandon", Key::Z, "Abandon the nearest nest."),
    ],
    &[
        (Tool::Build, "Depot", Key::D, "Place a depot where there is room."),
        (Tool::Turn, "Turn", Key::U, "Turn a depot."),
        (Tool::Demolish, "Demolish", Key::X, "Remove a depot."),
    ],
];

impl Tool {
    /// What the scene lacks for it, if anything.
    pub(super) fn lacks(self, facts: &Facts) -> Option<&'static str> {
        match self {
            Self::Pan => None,
            Self::Brush(_) => (!facts.has_terrain).then_some("The scene has no [terrain]."),
            Self::Goal => facts.routes.is_empty().then_some("The scene has no route."),
            Self::Send => facts.tanks.is_empty().then_some("The scene has no tank."),
            Self::Food | Self::Found | Self::Abandon => facts.ants.is_empty().then_some("The scene has no ants."),
            Self::Build | Self::Turn | Self::Demolish => facts.depots.is_empty().then_some("The scene has no depot."),
            _ => facts.flocks.is_empty().then_some("The scene has no flock."),
        }
    }

    pub(super) fn of_key(key: Key, facts: &Facts) -> Option<Self> {
        TOOLS
            .into_iter()
            .flatten()
            .find(|(tool, _, own, _)| *own == key && tool.lacks(facts).is_none())
            .map(|(tool, ..)| *tool)
    }

    pub(super) fn has_radius(self) -> bool {
        matches!(self, Self::Brush(_) | Self::Spawn | Self::Food)
    }
}

impl Controls {
    /// The tool has gone down at `at`, or moved there. `radius` is the brush's, in the world.
    pub(super) fn stroke_to(&mut self, at: DVec2, radius: f64, facts: &Facts) {
        let (pressed, [start, last], flock) =
            (self.stroke.is_none(), self.stroke.unwrap_or([at; 2]), self.wants.flock.clone());
        self.stroke = Some([start, at]);
        let swept = Shape::Line([last.x, last.y, at.x, at.y, 2.0 * radius]);
        let order = match self.tool {
            _ if !pressed && at == last => return,
            Tool::Follow if pressed => Order::Look(Look::Follow(flock, at)),
            Tool::Attract => Order::Hold("seek", at),
            Tool::Repel => Order::Hold("flee", at),
            Tool::Spawn => Order::Do(Command::Spawn(flock, Spawn::Disc([at.x, at.y, radius]), LITTER)),
            Tool::Remove if pressed => Order::Do(Command::RemoveNearest(flock, at.into())),
            Tool::Brush(material) => Order::Do(Command::Paint(material, swept)),
            Tool::Goal => Order::Edit(
                format!("route.{}.goal", self.wants.route),
                at.clamp(DVec2::ZERO, facts.size).to_array().into(),
            ),
            Tool::Send if pressed => self.tank_order([("goal", at.to_array().into()), ("drive", Drive::Auto.into())]),
            Tool::Food => Order::Do(Command::Feed(self.wants.ants.clone(), swept, HELPING)),
            Tool::Found if pressed => Order::Do(Command::FoundNest(self.wants.ants.clone(), at.into())),
            Tool::Abandon if pressed => Order::Do(Command::AbandonNest(self.wants.ants.clone(), at.into())),
            Tool::Build if pressed => Order::Do(Command::Build(self.wants.depot.clone(), at.into(), Facing::Right)),
            Tool::Turn if pressed => Order::Do(Command::Turn(at.into())),
            Tool::Demolish if pressed => Order::Do(Command::Demolish(at.into())),
            _ => return,
        };
        self.send(order);
    }

    fn tank_order<const N: usize>(&self, changes: [(&str, Value); N]) -> Order {
        Order::Do(Command::Set(changes.map(|(key, value)| (format!("tank.{}.{key}", self.wants.tank), value)).into()))
    }

    /// An arrow key has gone down or up. The tank drives until the last one that went down comes up.
    pub(super) fn steer(&mut self, key: Key, pressed: bool) {
        let drive = match key {
            Key::ArrowRight => Drive::Right,
            Key::ArrowDown => Drive::Down,
            Key::ArrowLeft => Drive::Left,
            Key::ArrowUp => Drive::Up,
            _ => return,
        };
        if !self.wants.tank.is_empty() && pressed != (self.driving == Some(drive)) {
            self.driving = pressed.then_some(drive);
            self.send(self.tank_order([("drive", self.driving.unwrap_or(Drive::Stop).into())]));
        }
    }

    pub(super) fn end_stroke(&mut self) {
        let Some([start, last]) = self.stroke.take() else { return };
        let (corner, size) = (start.min(last), (start - last).abs());
        if self.tool == Tool::Box {
            self.send(Order::Do(Command::RemoveIn(self.wants.flock.clone(), [corner.x, corner.y, size.x, size.y])));
        }
        // Whatever the tool is now, since a key can change it in the middle of a stroke.
        self.send(Order::Release);
    }
}
