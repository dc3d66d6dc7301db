//! What a press and a drag on the picture do.

use egui::Key;
use glam::DVec2;

use super::controls::Controls;
use crate::app::messages::{Request, ViewMove, WorldInfo};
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
    pub(super) fn lacks(self, info: &WorldInfo) -> Option<&'static str> {
        match self {
            Self::Pan => None,
            Self::Brush(_) => (!info.has_terrain).then_some("The scene has no [terrain]."),
            Self::Goal => info.routes.is_empty().then_some("The scene has no route."),
            Self::Send => info.tanks.is_empty().then_some("The scene has no tank."),
            Self::Food | Self::Found | Self::Abandon => info.ants.is_empty().then_some("The scene has no ants."),
            Self::Build | Self::Turn | Self::Demolish => info.depots.is_empty().then_some("The scene has no depot."),
            _ => info.flocks.is_empty().then_some("The scene has no flock."),
        }
    }

    pub(super) fn for_key(key: Key, info: &WorldInfo) -> Option<Self> {
        TOOLS
            .into_iter()
            .flatten()
            .find(|(tool, _, own, _)| *own == key && tool.lacks(info).is_none())
            .map(|(tool, ..)| *tool)
    }

    pub(super) fn has_radius(self) -> bool {
        matches!(self, Self::Brush(_) | Self::Spawn | Self::Food)
    }
}

impl Controls {
    /// The tool has gone down at `at`, or moved there. `radius` is the brush's, in the world.
    pub(super) fn stroke_to(&mut self, at: DVec2, radius: f64, info: &WorldInfo) {
        let (pressed, [start, last], flock) =
            (self.stroke.is_none(), self.stroke.unwrap_or([at; 2]), self.selection.flock.clone());
        self.stroke = Some([start, at]);
        let swept = Shape::Line([last.x, last.y, at.x, at.y, 2.0 * radius]);
        let request = match self.tool {
            _ if !pressed && at == last => return,
            Tool::Follow if pressed => Request::MoveView(ViewMove::Follow(flock, at)),
            Tool::Attract => Request::Hold("seek", at),
            Tool::Repel => Request::Hold("flee", at),
            Tool::Spawn => Request::Apply(Command::Spawn(flock, Spawn::Disc([at.x, at.y, radius]), LITTER)),
            Tool::Remove if pressed => Request::Apply(Command::RemoveNearest(flock, at.into())),
            Tool::Brush(material) => Request::Apply(Command::Paint(material, swept)),
            Tool::Goal => Request::Edit(
                format!("route.{}.goal", self.selection.route),
                at.clamp(DVec2::ZERO, info.size).to_array().into(),
            ),
            Tool::Send if pressed => self.tank_request([("goal", at.to_array().into()), ("drive", Drive::Auto.into())]),
            Tool::Food => Request::Apply(Command::Feed(self.selection.ants.clone(), swept, HELPING)),
            Tool::Found if pressed => Request::Apply(Command::FoundNest(self.selection.ants.clone(), at.into())),
            Tool::Abandon if pressed => Request::Apply(Command::AbandonNest(self.selection.ants.clone(), at.into())),
            Tool::Build if pressed => {
                Request::Apply(Command::Build(self.selection.depot.clone(), at.into(), Facing::Right))
            }
            Tool::Turn if pressed => Request::Apply(Command::Turn(at.into())),
            Tool::Demolish if pressed => Request::Apply(Command::Demolish(at.into())),
            _ => return,
        };
        self.send(request);
    }

    fn tank_request<const N: usize>(&self, changes: [(&str, Value); N]) -> Request {
        Request::Apply(Command::Set(
            changes.map(|(key, value)| (format!("tank.{}.{key}", self.selection.tank), value)).into(),
        ))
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
        if !self.selection.tank.is_empty() && pressed != (self.driving == Some(drive)) {
            self.driving = pressed.then_some(drive);
            self.send(self.tank_request([("drive", self.driving.unwrap_or(Drive::Stop).into())]));
        }
    }

    pub(super) fn end_stroke(&mut self) {
        let Some([start, last]) = self.stroke.take() else { return };
        let (corner, size) = (start.min(last), (start - last).abs());
        if self.tool == Tool::Box {
            self.send(Request::Apply(Command::RemoveIn(
                self.selection.flock.clone(),
                [corner.x, corner.y, size.x, size.y],
            )));
        }
        // Whatever the tool is now, since a key can change it in the middle of a stroke.
        self.send(Request::Release);
    }
}
