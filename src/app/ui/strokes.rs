//! What a press and a drag on the picture do with each tool, and how the arrow keys drive a tank.

use egui::Key;
use glam::DVec2;

use super::controls::{Controls, Drag};
use super::tools::Tool;
use crate::app::messages::{Request, ViewMove, WorldInfo};
use crate::{Command, Drive, Facing, Shape, Spawn, Value};

/// Agents that the spawn tool adds at a press, and at each move.
const SPAWN_COUNT: u32 = 50;
/// The food that the brush leaves in each cell.
const FOOD_PER_CELL: u32 = 254;

impl Controls {
    /// Uses the tool at `point`, where it has gone down or been dragged to. `radius` is the brush's, in the world.
    pub(super) fn stroke_to(&mut self, point: DVec2, radius: f64, info: &WorldInfo) {
        let is_press = self.drag.is_none();
        let Drag { start, last } = self.drag.unwrap_or(Drag { start: point, last: point });
        self.drag = Some(Drag { start, last: point });
        if !is_press && point == last {
            return;
        }
        let flock = self.selection.flock.clone();
        let ants = self.selection.ants.clone();
        let swept = Shape::Line([last.x, last.y, point.x, point.y, 2.0 * radius]);
        let request = match self.tool {
            Tool::Follow if is_press => Request::MoveView(ViewMove::Follow(flock, point)),
            Tool::Attract => Request::Hold("seek", point),
            Tool::Repel => Request::Hold("flee", point),
            Tool::Spawn => Request::Apply(Command::Spawn(flock, Spawn::Disc([point.x, point.y, radius]), SPAWN_COUNT)),
            Tool::Remove if is_press => Request::Apply(Command::RemoveNearest(flock, point.into())),
            Tool::Brush(material) => Request::Apply(Command::Paint(material, swept)),
            Tool::Goal => {
                let goal = point.clamp(DVec2::ZERO, info.size);
                Request::Edit(format!("route.{}.goal", self.selection.route), goal.to_array().into())
            }
            Tool::Send if is_press => self.set_tank([("goal", point.to_array().into()), ("drive", Drive::Auto.into())]),
            Tool::Food => Request::Apply(Command::Feed(ants, swept, FOOD_PER_CELL)),
            Tool::Found if is_press => Request::Apply(Command::FoundNest(ants, point.into())),
            Tool::Abandon if is_press => Request::Apply(Command::AbandonNest(ants, point.into())),
            Tool::Build if is_press => {
                Request::Apply(Command::Build(self.selection.depot.clone(), point.into(), Facing::Right))
            }
            Tool::Turn if is_press => Request::Apply(Command::Turn(point.into())),
            Tool::Demolish if is_press => Request::Apply(Command::Demolish(point.into())),
            _ => return,
        };
        self.send(request);
    }

    /// Lifts the tool, if it is down.
    pub(super) fn end_stroke(&mut self) {
        let Some(Drag { start, last }) = self.drag.take() else { return };
        if self.tool == Tool::Box {
            let corner = start.min(last);
            let size = (start - last).abs();
            let command = Command::RemoveIn(self.selection.flock.clone(), [corner.x, corner.y, size.x, size.y]);
            self.send(Request::Apply(command));
        }
        // Sent whatever the tool is now, since a key can change it in the middle of a stroke.
        self.send(Request::Release);
    }

    /// Acts on an arrow key that has gone down or up. The tank drives until the last key that went down comes up.
    pub(super) fn drive_tank(&mut self, key: Key, pressed: bool) {
        let direction = match key {
            Key::ArrowRight => Drive::Right,
            Key::ArrowDown => Drive::Down,
            Key::ArrowLeft => Drive::Left,
            Key::ArrowUp => Drive::Up,
            _ => return,
        };
        let was_down = self.driving == Some(direction);
        if self.selection.tank.is_empty() || pressed == was_down {
            return;
        }
        self.driving = pressed.then_some(direction);
        let drive = self.driving.unwrap_or(Drive::Stop);
        self.send(self.set_tank([("drive", drive.into())]));
    }

    /// Returns the request that sets these keys of the selected tank.
    fn set_tank<const N: usize>(&self, changes: [(&str, Value); N]) -> Request {
        let changes = changes.map(|(key, value)| (format!("tank.{}.{key}", self.selection.tank), value));
        Request::Apply(Command::Set(changes.into()))
    }
}
