//! Computing what is drawn over the picture to explain it. This reads the world back, so it runs only while an overlay
//! shows. `ui/overlay_painter.rs` paints the result.

use egui::{Color32, ColorImage};
use glam::{DVec2, DVec3, UVec2};

use super::selection::{Layer, Selection};
use crate::{Agent, Result, Value, World};

/// The most cells of the hash on a side of the picture.
const MAX_CELLS: u32 = 1500;
/// The most neighbours that get a line.
const MAX_NEIGHBOURS: usize = 3000;
/// The heat map's colours in sRGB, from cool to hot.
const HEAT_STOPS: [[f64; 3]; 4] =
    [[40.0, 90.0, 255.0], [40.0, 220.0, 190.0], [255.0, 214.0, 70.0], [255.0, 60.0, 70.0]];
/// The most contour bands in a route's field. None is narrower than a cell.
const ROUTE_BANDS: f64 = 24.0;

pub(super) struct Overlay {
    pub caption: String,
    pub drawing: Drawing,
}

/// An overlay's shapes. Positions and lengths are in the world's points.
pub(super) enum Drawing {
    Nothing,
    Grid(CellImage),
    Sight(Sight),
}

/// A grid of coloured cells.
pub(super) struct CellImage {
    /// One pixel for each cell.
    pub image: ColorImage,
    /// The top left and bottom right corners of the grid.
    pub corners: [DVec2; 2],
    /// Whether lines are drawn between the cells.
    pub ruled: bool,
}

/// What one agent sees.
pub(super) struct Sight {
    pub agent: Agent,
    pub perception_radius: f64,
    pub separation_radius: f64,
    /// The whole width of the field of view, in radians.
    pub angle: f64,
    /// Where the neighbours are. One that is seen across a wrapping edge lies outside the world.
    pub neighbours: Vec<DVec2>,
}

/// Rounds to four significant digits.
pub(super) fn four_digits(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}

/// Returns the heat map's colour, from cool at a `share` of 0 to hot at 1.
fn heat(share: f64, alpha: f64) -> Color32 {
    // Just short of the last stop, so that there is always a next one.
    let position = 2.999 * share.clamp(0.0, 1.0);
    let below = DVec3::from(HEAT_STOPS[position as usize]);
    let above = DVec3::from(HEAT_STOPS[position as usize + 1]);
    let [red, green, blue] = below.lerp(above, position.fract()).to_array();
    Color32::from_rgba_unmultiplied(red as u8, green as u8, blue as u8, (255.0 * alpha) as u8)
}

fn image(size: UVec2, pixels: Vec<Color32>) -> ColorImage {
    ColorImage::new([size.x as usize, size.y as usize], pixels)
}

/// Returns the number, or the list of numbers, that one of a flock's keys has.
fn flock_numbers(world: &World, flock: &str, key: &str) -> Result<Vec<f64>> {
    Ok(match world.get(&format!("flock.{flock}.{key}"))? {
        Value::List(items) => items.iter().filter_map(Value::as_f64).collect(),
        number => number.as_f64().into_iter().collect(),
    })
}

/// Returns the corner and the size of a flock's bounds.
fn flock_bounds(world: &World, flock: &str) -> Result<(DVec2, DVec2)> {
    let bounds = flock_numbers(world, flock, "bounds")?;
    Ok((DVec2::from_slice(&bounds), DVec2::from_slice(&bounds[2..])))
}

/// Colours the visible cells of a flock's spatial hash by how many agents they hold, on a logarithmic scale.
fn hash_cells(world: &mut World, flock: &str, visible: [DVec2; 2]) -> Result<Overlay> {
    let (origin, size) = flock_bounds(world, flock)?;
    let cell_size = world.hash_cell(flock)?;
    // The last row and column take what is left over.
    let last_cell = (size / cell_size).as_uvec2().max(UVec2::ONE) - 1;
    let cell_of = |point: DVec2| ((point - origin) / cell_size).as_uvec2().min(last_cell);
    let first = cell_of(visible[0]);
    let span = cell_of(visible[1]) - first + 1;
    if span.max_element() > MAX_CELLS {
        return Ok(Overlay::caption_only("Zoom in to see the hash's cells"));
    }
    let mut counts = vec![0u32; span.element_product() as usize];
    for agent in world.agents(flock)? {
        let cell = cell_of(agent.position).wrapping_sub(first);
        if cell.cmplt(span).all() {
            counts[(cell.y * span.x + cell.x) as usize] += 1;
        }
    }
    let most = counts.iter().copied().max().unwrap_or(0);
    let color = |&count: &u32| match count {
        0 => Color32::TRANSPARENT,
        _ => heat(f64::from(count).ln() / f64::from(most.max(2)).ln(), 0.4),
    };
    let [width, height] = cell_size.to_array().map(four_digits);
    Ok(Overlay {
        caption: format!("Cells of {width} × {height} points: blue holds 1 agent, and red {most}"),
        drawing: Drawing::Grid(CellImage {
            image: image(span, counts.iter().map(color).collect()),
            corners: [first, first + span].map(|corner| origin + corner.as_dvec2() * cell_size),
            ruled: true,
        }),
    })
}

/// Shows what an agent sees: the one with the id `followed`, or else the nearest to `pointer`.
fn sight(world: &mut World, flock: &str, followed: Option<u32>, pointer: DVec2) -> Result<Overlay> {
    let agent = match followed {
        Some(id) => world.agent(flock, id)?,
        None => world.nearest(flock, pointer)?,
    };
    let Some(agent) = agent else { return Ok(Overlay::caption_only("The flock is empty")) };
    let radius = flock_numbers(world, flock, "perception_radius")?[0];
    let angle = flock_numbers(world, flock, "view_angle")?[0].to_radians();
    let (_, size) = flock_bounds(world, flock)?;
    let wraps = world.get("world.edges")?.as_str() == Some("wrap");
    let offset_to = |other: &Agent| {
        let offset = other.position - agent.position;
        if wraps { offset - size * (offset / size).round() } else { offset }
    };
    let is_ahead =
        |offset: DVec2| agent.velocity == DVec2::ZERO || agent.velocity.angle_to(offset).abs() <= angle / 2.0;
    let mut neighbours = Vec::new();
    for other in world.agents(flock)? {
        let offset = offset_to(&other);
        if other.id != agent.id && offset.length() < radius && is_ahead(offset) {
            neighbours.push(agent.position + offset);
        }
    }
    let speed = agent.velocity.length();
    let caption =
        format!("Agent {} sees {} others, and moves at {speed:.0} points a second", agent.id, neighbours.len());
    neighbours.truncate(MAX_NEIGHBOURS);
    let separation_radius = flock_numbers(world, flock, "separation_radius")?[0].min(radius);
    let sight = Sight { agent, perception_radius: radius, separation_radius, angle, neighbours };
    Ok(Overlay { caption, drawing: Drawing::Sight(sight) })
}

/// Colours each cell by its distance to a route's goal.
fn route(world: &mut World, name: &str) -> Result<Overlay> {
    let field = world.route(name)?;
    let longest = field.cells().iter().flatten().copied().fold(0.0, f64::max);
    let color = |distance: f64| {
        // Bands, like a map's contours, show which way is down.
        let within_band = (distance * ROUTE_BANDS / longest.max(ROUTE_BANDS)).fract();
        heat(1.0 - distance / longest.max(1.0), 0.55 - 0.3 * within_band)
    };
    let pixels = field.cells().iter().map(|distance| distance.map_or(Color32::TRANSPARENT, color)).collect();
    Ok(Overlay {
        caption: format!("Route {name}: red is the goal, and blue {longest:.0} cells from it"),
        drawing: Drawing::Grid(CellImage {
            image: image(field.size().into(), pixels),
            corners: [DVec2::ZERO, world.size()],
            ruled: false,
        }),
    })
}

impl Overlay {
    fn caption_only(caption: impl ToString) -> Self {
        Self { caption: caption.to_string(), drawing: Drawing::Nothing }
    }

    /// Computes the selected overlay, if there is one. An error becomes its caption.
    ///
    /// `visible` is the top left and bottom right of what the picture shows. The sight overlay is of the `followed`
    /// agent, or else of the nearest to `pointer`.
    pub(super) fn compute(
        world: &mut World,
        selection: &Selection,
        visible: [DVec2; 2],
        followed: Option<&(String, u32)>,
        pointer: DVec2,
    ) -> Option<Self> {
        let overlay = match (selection.layer, followed) {
            (Layer::None, _) => return None,
            _ if world.depth().is_some() => Ok(Self::caption_only("Overlays are for 2D worlds")),
            (Layer::Cells, _) => hash_cells(world, &selection.flock, visible),
            (Layer::Route, _) => route(world, &selection.route),
            (Layer::Sight, Some((flock, id))) => sight(world, flock, Some(*id), pointer),
            (Layer::Sight, None) => sight(world, &selection.flock, None, pointer),
        };
        Some(overlay.unwrap_or_else(Self::caption_only))
    }
}
