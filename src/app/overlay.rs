//! What is drawn over the picture to explain it. These read the world back, so they run only while they show.

use egui::{Color32, ColorImage};
use glam::{DVec2, UVec2};

use super::messages::{Layer, Selection};
use crate::{Agent, Result, Value, World};

/// The most cells of the hash on a side of the picture.
const MAX_CELLS: u32 = 1500;
const MAX_NEIGHBOURS: usize = 3000;

pub(super) struct Overlay {
    pub caption: String,
    pub drawing: Drawing,
}

/// In points.
pub(super) enum Drawing {
    Nothing,
    /// A pixel to a cell, and whether to rule lines between them.
    Grid {
        image: ColorImage,
        corners: [DVec2; 2],
        ruled: bool,
    },
    /// `angle` is the whole width of the view, in radians.
    Sight {
        agent: Agent,
        radius: f64,
        separation: f64,
        angle: f64,
        neighbours: Vec<DVec2>,
    },
}

fn numbers(value: Value) -> Vec<f64> {
    match value {
        Value::List(items) => items.iter().filter_map(Value::as_f64).collect(),
        number => number.as_f64().into_iter().collect(),
    }
}

/// To four digits.
pub(super) fn short(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

/// From cool at 0 to hot at 1.
fn heat(share: f64, alpha: f64) -> Color32 {
    let (stops, at) = (
        [[40.0, 90.0, 255.0], [40.0, 220.0, 190.0], [255.0, 214.0, 70.0], [255.0, 60.0, 70.0]],
        2.999 * share.clamp(0.0, 1.0),
    );
    let [red, green, blue] =
        glam::DVec3::from(stops[at as usize]).lerp(stops[at as usize + 1].into(), at.fract()).to_array();
    Color32::from_rgba_unmultiplied(red as u8, green as u8, blue as u8, (255.0 * alpha) as u8)
}

fn image(size: UVec2, pixels: Vec<Color32>) -> ColorImage {
    ColorImage::new([size.x as usize, size.y as usize], pixels)
}

struct Subject<'a> {
    world: &'a mut World,
    flock: &'a str,
}

impl Subject<'_> {
    fn get(&self, key: &str) -> Result<Vec<f64>> {
        self.world.get(&format!("flock.{}.{key}", self.flock)).map(numbers)
    }

    /// The corner and size.
    fn bounds(&self) -> Result<(DVec2, DVec2)> {
        self.get("bounds").map(|bounds| (DVec2::from_slice(&bounds), DVec2::from_slice(&bounds[2..])))
    }

    fn cells(self, seen: [DVec2; 2]) -> Result<Overlay> {
        let ((origin, size), cell) = (self.bounds()?, self.world.hash_cell(self.flock)?);
        // The last row and column take what is left over.
        let cell_of =
            |point: DVec2| ((point - origin) / cell).as_uvec2().min((size / cell).as_uvec2().max(UVec2::ONE) - 1);
        let (first, span) = (cell_of(seen[0]), cell_of(seen[1]) - cell_of(seen[0]) + 1);
        if span.max_element() > MAX_CELLS {
            return Ok(Overlay { caption: "Zoom in to see the hash's cells".into(), drawing: Drawing::Nothing });
        }
        let mut counts = vec![0u32; span.element_product() as usize];
        for at in self
            .world
            .agents(self.flock)?
            .iter()
            .map(|agent| cell_of(agent.position).wrapping_sub(first))
            .filter(|at| at.cmplt(span).all())
        {
            counts[(at.y * span.x + at.x) as usize] += 1;
        }
        let most = counts.iter().copied().max().unwrap_or(0);
        let color = |&count: &u32| {
            if count == 0 {
                Color32::TRANSPARENT
            } else {
                heat(f64::from(count).ln() / f64::from(most.max(2)).ln(), 0.4)
            }
        };
        Ok(Overlay {
            caption: format!(
                "Cells of {} × {} points: blue holds 1 agent, and red {most}",
                short(cell.x),
                short(cell.y)
            ),
            drawing: Drawing::Grid {
                image: image(span, counts.iter().map(color).collect()),
                corners: [first, first + span].map(|corner| origin + corner.as_dvec2() * cell),
                ruled: true,
            },
        })
    }

    fn sight(self, followed: Option<u32>, near: DVec2) -> Result<Overlay> {
        let agent = match followed {
            Some(id) => self.world.agent(self.flock, id)?,
            None => self.world.nearest(self.flock, near)?,
        };
        let Some(agent) = agent else {
            return Ok(Overlay { caption: "The flock is empty".into(), drawing: Drawing::Nothing });
        };
        let (radius, angle, (_, size)) =
            (self.get("perception_radius")?[0], self.get("view_angle")?[0].to_radians(), self.bounds()?);
        let wraps = self.world.get("world.edges")?.as_str() == Some("wrap");
        let offset = |other: &Agent| {
            let offset = other.position - agent.position;
            if wraps { offset - size * (offset / size).round() } else { offset }
        };
        let in_view = |offset: &DVec2| {
            offset.length() < radius
                && (agent.velocity == DVec2::ZERO || agent.velocity.angle_to(*offset).abs() <= angle / 2.0)
        };
        let seen: Vec<_> = self
            .world
            .agents(self.flock)?
            .iter()
            .filter(|other| other.id != agent.id)
            .map(offset)
            .filter(in_view)
            .collect();
        Ok(Overlay {
            caption: format!(
                "Agent {} sees {} others, and moves at {:.0} points a second",
                agent.id,
                seen.len(),
                agent.velocity.length()
            ),
            drawing: Drawing::Sight {
                agent,
                radius,
                separation: self.get("separation_radius")?[0].min(radius),
                angle,
                neighbours: seen.iter().take(MAX_NEIGHBOURS).map(|offset| agent.position + offset).collect(),
            },
        })
    }
}

fn route(world: &mut World, name: &str) -> Result<Overlay> {
    let field = world.route(name)?;
    let longest = field.cells().iter().flatten().copied().fold(0.0, f64::max);
    // Bands, like a map's contours, show which way is down.
    let color = |distance: f64| {
        heat(1.0 - distance / longest.max(1.0), 0.55 - 0.3 * (distance * 24.0 / longest.max(24.0)).fract())
    };
    let pixels = field.cells().iter().map(|distance| distance.map_or(Color32::TRANSPARENT, color)).collect();
    Ok(Overlay {
        caption: format!("Route {name}: red is the goal, and blue {longest:.0} cells from it"),
        drawing: Drawing::Grid {
            image: image(field.size().into(), pixels),
            corners: [DVec2::ZERO, world.size()],
            ruled: false,
        },
    })
}

impl Overlay {
    /// `seen` is the corners of what the picture shows. The agent is the one followed, or else the nearest to `pointer`.
    pub(super) fn of(
        world: &mut World,
        selection: &Selection,
        seen: [DVec2; 2],
        followed: Option<&(String, u32)>,
        pointer: DVec2,
    ) -> Option<Self> {
        let drawn = match (selection.layer, followed) {
            (Layer::None, _) => return None,
            (Layer::Cells, _) => Subject { world, flock: &selection.flock }.cells(seen),
            (Layer::Route, _) => route(world, &selection.route),
            (Layer::Sight, Some((flock, id))) => Subject { world, flock }.sight(Some(*id), pointer),
            (Layer::Sight, None) => Subject { world, flock: &selection.flock }.sight(None, pointer),
        };
        Some(drawn.unwrap_or_else(|error| Self { caption: error.to_string(), drawing: Drawing::Nothing }))
    }
}
