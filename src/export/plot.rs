//! Agents' paths as an SVG for a pen plotter: in millimetres, with a layer for each pen.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use glam::DVec2;

use super::output::{folder_of, write_whole};
use super::plan::Plan;
use super::shutter::Pace;
use crate::error::{Error, Result};
use crate::scene::{Color, ColorBy, Edges, FlockSettings, Rect, escaped};
use crate::world::{Traced, World};

const A4: [f64; 2] = [297.0, 210.0];
const AGENTS: u32 = 1000;
/// These are in millimetres. A path strays from the agent's own by no more than the tolerance.
const MARGIN: f64 = 10.0;
const PEN: f64 = 0.3;
const TOLERANCE: f64 = 0.02;
/// A line is written out at this many points, and a layer at this many bytes, so that memory stays flat.
const LONGEST_LINE: usize = 512;
const LONGEST_TEXT: usize = 1 << 16;

/// What one pen draws: the stretches of the spool, and then the text.
#[derive(Default)]
struct Layer {
    spooled: Vec<(u64, u64)>,
    text: String,
}

struct Page {
    /// From points to millimetres.
    scale: f64,
    origin: DVec2,
    layers: BTreeMap<[u8; 3], Layer>,
    spool: File,
}

/// The line that an agent is drawing, in points.
#[derive(Default)]
struct Line {
    pen: [u8; 3],
    points: Vec<DVec2>,
    /// The world's clock when it last grew.
    clock: u64,
}

/// Adds to `kept` the points after the first that are needed to stay within the tolerance.
fn simplify(points: &[DVec2], kept: &mut Vec<DVec2>) {
    let (first, last) = (points[0], points[points.len() - 1]);
    let off = |point: DVec2| {
        let share = ((point - first).dot(last - first) / first.distance_squared(last).max(1e-12)).clamp(0.0, 1.0);
        point.distance(first + (last - first) * share)
    };
    match (1..points.len() - 1).map(|index| (off(points[index]), index)).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((distance, index)) if distance > TOLERANCE => {
            [&points[..=index], &points[index..]].iter().for_each(|half| simplify(half, kept))
        }
        _ => kept.push(last),
    }
}

impl Page {
    fn lift(&mut self, line: &mut Line) -> io::Result<()> {
        let points: Vec<_> = line.points.drain(..).map(|point| self.origin + point * self.scale).collect();
        if points.iter().all(|point| point.distance(points[0]) < TOLERANCE) {
            return Ok(());
        }
        let (layer, mut kept) = (self.layers.entry(line.pen).or_default(), vec![points[0]]);
        simplify(&points, &mut kept);
        for (index, point) in kept.iter().enumerate() {
            _ = write!(layer.text, "{}{:.3} {:.3}", if index == 0 { "<path d=\"M" } else { "L" }, point.x, point.y);
        }
        layer.text += "\"/>\n";
        if layer.text.len() > LONGEST_TEXT {
            layer.spooled.push((self.spool.stream_position()?, layer.text.len() as u64));
            self.spool.write_all(std::mem::take(&mut layer.text).as_bytes())?;
        }
        Ok(())
    }

    /// Draws on to `to` by the shortest way, lifting the pen at each seam of `torus` that it crosses.
    fn extend(&mut self, line: &mut Line, to: DVec2, torus: Option<Rect>) -> io::Result<()> {
        while let Some((&from, Rect { origin, size })) = line.points.last().zip(torus) {
            let laps = ((from - to) / size).round();
            let (end, edge) = (to + laps * size, origin + laps.max(DVec2::ZERO) * size);
            let shares = DVec2::select(laps.cmpeq(DVec2::ZERO), DVec2::INFINITY, (edge - from) / (end - from));
            let axis = shares.min_position();
            if !shares[axis].is_finite() {
                break;
            }
            let mut crossing = from.lerp(end, shares[axis]);
            line.points.push(crossing);
            self.lift(line)?;
            crossing[axis] -= laps[axis] * size[axis];
            line.points.push(crossing);
        }
        line.points.push(to);
        Ok(())
    }

    fn write(mut self, file: &mut dyn Write, [width, height]: [f64; 2], recipe: &str) -> io::Result<()> {
        let spaces =
            r#"xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape""#;
        writeln!(file, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(file, r#"<svg {spaces} width="{width}mm" height="{height}mm" viewBox="0 0 {width} {height}">"#)?;
        writeln!(file, "<metadata>{}</metadata>", escaped(recipe))?;
        for (([red, green, blue], layer), number) in self.layers.iter().zip(1..) {
            let (color, style) = (
                format!("#{red:02x}{green:02x}{blue:02x}"),
                r#"fill="none" stroke-linecap="round" stroke-linejoin="round""#,
            );
            let name = format!(r#"id="layer{number}" inkscape:groupmode="layer" inkscape:label="{number} {color}""#);
            writeln!(file, r#"<g {name} stroke="{color}" stroke-width="{PEN}" {style}>"#)?;
            for &(start, length) in &layer.spooled {
                self.spool.seek(SeekFrom::Start(start))?;
                io::copy(&mut (&self.spool).take(length), file)?;
            }
            writeln!(file, "{}</g>", layer.text)?;
        }
        writeln!(file, "</svg>")
    }
}

/// The colour of the palette that is nearest to the agent's; or, for colours from elsewhere, the flock's own.
fn pen(flock: &FlockSettings, traced: &Traced, agents: u32) -> [u8; 3] {
    let (velocity, stops) = (traced.agent.velocity, flock.palette.len() as f64);
    let along = |share: f64| flock.palette[(share.clamp(0.0, 1.0) * (stops - 1.0)).round() as usize];
    let Color([red, green, blue, _]) = match flock.color_by {
        ColorBy::Heading => {
            flock.palette[(libm::atan2(velocity.y, velocity.x) / TAU * stops).round().rem_euclid(stops) as usize]
        }
        ColorBy::Speed => along((velocity.length() - flock.min_speed) / (flock.max_speed - flock.min_speed)),
        ColorBy::Id => flock.palette[(f64::from(traced.agent.id) * stops / f64::from(agents)) as usize],
        ColorBy::Age => along(traced.lived),
        ColorBy::Panic => along(traced.panic),
        _ => flock.color,
    };
    [red, green, blue]
}

/// Returns how many frames' worth it drew: all, unless it was stopped, which leaves no file.
pub(super) fn run(plan: &Plan, world: &mut World, pace: &mut Pace) -> Result<u64> {
    let (path, size) = (&plan.export.path, world.size());
    let paper = plan.export.paper.unwrap_or(if size.x < size.y { [A4[1], A4[0]] } else { A4 });
    let scale = ((DVec2::from(paper) - 2.0 * MARGIN) / size).min_element();
    let spool = folder_of(path).and_then(tempfile::tempfile_in).map_err(Error::write(path))?;
    let mut page = Page { scale, origin: (DVec2::from(paper) - size * scale) / 2.0, layers: BTreeMap::new(), spool };
    let traced = |flock: &crate::scene::ResolvedFlock| flock.settings.room().min(plan.export.paths.unwrap_or(AGENTS));
    let mut lines: Vec<Vec<Line>> =
        world.scene.flocks.iter().map(|flock| (0..traced(flock)).map(|_| Line::default()).collect()).collect();
    let (first, last) = (plan.clock(0, 0), plan.clock(plan.length - 1, 0));
    pace.ticks[1] = last - world.clock;
    while pace.allows() {
        for (flock, lines) in lines.iter_mut().enumerate().filter(|_| world.clock >= first).collect::<Vec<_>>() {
            let (agents, count) = (world.trace(flock, lines.len() as u32)?, lines.len() as u32);
            let settings = &world.scene.flocks[flock].settings;
            let torus = (world.scene.world.edges == Edges::Wrap).then_some(settings.bounds);
            let draw = |traced: &Traced| {
                let (line, pen) = (&mut lines[traced.agent.id as usize], pen(settings, traced, count));
                if traced.is_new || std::mem::replace(&mut line.clock, world.clock) + 1 != world.clock {
                    page.lift(line)?;
                    line.clock = world.clock;
                }
                page.extend(line, traced.agent.position, torus)?;
                if pen != line.pen || line.points.len() >= LONGEST_LINE {
                    page.lift(line)?;
                    (line.pen, line.points) = (pen, vec![traced.agent.position]);
                }
                Ok(())
            };
            agents.iter().try_for_each(draw).map_err(Error::write(path))?;
        }
        if world.clock == last {
            let recipe = plan.recipe_text(None).unwrap_or_default();
            let write = |file: &mut dyn Write| {
                lines
                    .iter_mut()
                    .flatten()
                    .try_for_each(|line| page.lift(line))
                    .and_then(|()| page.write(file, paper, &recipe))
            };
            return write_whole(path, write).map(|()| plan.length);
        }
        world.advance(false)?;
        pace.ticks[0] += 1;
    }
    Ok(0)
}
