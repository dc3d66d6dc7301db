//! The tools: their names and keys, and what each needs of the scene. `strokes` says what they do.

use egui::Key;

use crate::Material;
use crate::app::messages::WorldInfo;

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

/// The toolbar's groups of tools. Each entry is a tool with its label, key and tooltip.
pub(super) const TOOLS: [&[(Tool, &str, Key, &str)]; 6] = [
    &[
        (
            Tool::Pan,
            "Pan",
            Key::V,
            "Drag the view, or in 3D orbit. With any tool, the right button pans and the wheel zooms.",
        ),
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
    /// Returns a sentence on what the scene lacks for this tool, or `None` if the tool can be used.
    pub(super) fn why_disabled(self, info: &WorldInfo) -> Option<&'static str> {
        match self {
            Self::Pan => None,
            Self::Follow | Self::Box if info.is_3d => Some("The tool is for 2D worlds."),
            Self::Brush(_) => (!info.has_terrain).then_some("The scene has no [terrain]."),
            Self::Goal => info.routes.is_empty().then_some("The scene has no route."),
            Self::Send => info.tanks.is_empty().then_some("The scene has no tank."),
            Self::Food | Self::Found | Self::Abandon => info.ants.is_empty().then_some("The scene has no ants."),
            Self::Build | Self::Turn | Self::Demolish => info.depots.is_empty().then_some("The scene has no depot."),
            _ => info.flocks.is_empty().then_some("The scene has no flock."),
        }
    }

    pub(super) fn is_enabled(self, info: &WorldInfo) -> bool {
        self.why_disabled(info).is_none()
    }

    /// Returns the tool that a key picks, if there is one and it can be used.
    pub(super) fn for_key(key: Key, info: &WorldInfo) -> Option<Self> {
        let &(tool, ..) = TOOLS.into_iter().flatten().find(|(_, _, shortcut, _)| *shortcut == key)?;
        tool.is_enabled(info).then_some(tool)
    }

    /// Returns whether the tool acts on a disc of the brush's size.
    pub(super) fn has_radius(self) -> bool {
        matches!(self, Self::Brush(_) | Self::Spawn | Self::Food)
    }
}
