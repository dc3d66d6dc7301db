//! Agents' paths as an SVG for a pen plotter: in millimetres, with a layer for each pen.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use glam::DVec2;

use super::output::{create_folder_for, write_whole};
use super::pens::{Pen, Pens};
use super::plan::Plan;
use super::progress::ProgressReporter;
use crate::error::{Error, Result};
use crate::scene::{Rect, escaped};
use crate::world::{Crowd, Traced, World};

const A4: [f64; 2] = [297.0, 210.0];
const AGENTS: u32 = 1000;
/// These are in millimetres. A path strays from the agent's own by no more than the tolerance.
const MARGIN: f64 = 10.0;
const PEN: f64 = 0.3;
const TOLERANCE: f64 = 0.02;
/// The length of a dot. Plotters skip a line that has none.
const DOT: f64 = 0.01;
/// More layers than anyone has pens for.
const MANY_LAYERS: usize = 64;
/// A pen with this level in every channel does not show on white paper.
const WHITE: u8 = 245;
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
    layers: BTreeMap<Pen, Layer>,
    spool: File,
}

/// The line that an agent is drawing, in points.
#[derive(Default)]
struct Line {
    pen: Pen,
    points: Vec<DVec2>,
    /// The world's clock when it last grew.
    clock: u64,
    /// Whether the agent has left any mark yet.
    has_drawn: bool,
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
    /// Ends an agent's path. One that has not moved leaves a dot.
    fn end(&mut self, line: &mut Line) -> io::Result<()> {
        let last = line.points.last().map(|&point| self.origin + point * self.scale);
        self.lift(line)?;
        match last.filter(|_| !std::mem::take(&mut line.has_drawn)) {
            Some(point) => self.add(line.pen, &[point, point + DVec2::X * DOT]),
            None => Ok(()),
        }
    }

    /// Draws the line so far, unless it goes nowhere, and empties it.
    fn lift(&mut self, line: &mut Line) -> io::Result<()> {
        let points: Vec<_> = line.points.drain(..).map(|point| self.origin + point * self.scale).collect();
        if points.iter().all(|point| point.distance(points[0]) < TOLERANCE) {
            return Ok(());
        }
        let mut kept = vec![points[0]];
        simplify(&points, &mut kept);
        line.has_drawn = true;
        self.add(line.pen, &kept)
    }

    /// Adds a path through `points`, which are in millimetres.
    fn add(&mut self, pen: Pen, points: &[DVec2]) -> io::Result<()> {
        let layer = self.layers.entry(pen).or_default();
        for (index, point) in points.iter().enumerate() {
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

    /// What would disappoint whoever plots it. It follows the file's name in a sentence.
    fn drawback(&self) -> Option<String> {
        let is_white = |pen: &Pen| pen.iter().all(|&level| level >= WHITE);
        match self.layers.len() {
            0 => Some("is empty, since there was no agent to trace, or none that had a colour".into()),
            _ if self.layers.keys().all(is_white) => {
                Some("has only white lines, which show on dark paper alone".into())
            }
            layers if layers > MANY_LAYERS => Some(format!(
                "has {layers} layers, one for each colour; for fewer pens, give a colour's curve `ease = \"step\"`"
            )),
            _ => None,
        }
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

/// The lines of one flock or colony, by id.
#[derive(Default)]
struct Lines {
    lines: Vec<Line>,
    pens: Pens,
}

impl Lines {
    /// Draws on to where the crowd is when the world's clock reads `clock`.
    fn draw(&mut self, page: &mut Page, crowd: &Crowd, clock: u64) -> io::Result<()> {
        let ink = |agent: &Traced| [agent.color.0[0], agent.color.0[1], agent.color.0[2]];
        let shown = || crowd.agents.iter().filter(|agent| !crowd.has_any_colors || agent.color.0[3] > 0);
        if crowd.has_any_colors {
            self.pens.add_for(&shown().map(ink).collect::<Vec<_>>());
        }
        for agent in shown() {
            self.lines.resize_with(self.lines.len().max(agent.id as usize + 1), Line::default);
            let line = &mut self.lines[agent.id as usize];
            if agent.is_new || line.clock + 1 != clock {
                page.end(line)?;
            }
            line.clock = clock;
            page.extend(line, agent.position, crowd.torus)?;
            let pen = if crowd.has_any_colors { self.pens.nearest(ink(agent)) } else { ink(agent) };
            if pen != line.pen || line.points.len() >= LONGEST_LINE {
                page.lift(line)?;
                // An agent that takes a picture's colour and then rests leaves a dot of it.
                line.has_drawn &= pen == line.pen || !crowd.has_any_colors;
                line.pen = pen;
                line.points.push(agent.position);
            }
        }
        Ok(())
    }
}

/// What of the world a plot leaves out.
fn omissions(plan: &Plan, world: &World) -> Vec<String> {
    let untraced = world.untraced();
    let things = (!untraced.is_empty())
        .then(|| format!("a plot has only agents' paths, and leaves out the {}", untraced.join(", and the ")));
    let tables = &world.scene.colonies;
    let flocks = world.scene.flocks.iter().map(|flock| flock.settings.room());
    let ants = tables.ants.iter().map(|ants| ants.settings.count);
    let most = flocks.chain(ants).chain(tables.mites.iter().map(|mites| mites.settings.count)).max().unwrap_or(0);
    let agents = (plan.export.paths.is_none() && most > AGENTS)
        .then(|| format!("a plot traces {AGENTS} agents of each flock or colony; `--paths` asks for more"));
    things.into_iter().chain(agents).collect()
}

/// Returns how many frames' worth it drew: all, unless it was stopped, which leaves no file.
pub(super) fn run(plan: &Plan, world: &mut World, progress: &mut ProgressReporter) -> Result<u64> {
    let (path, size) = (&plan.export.path, world.size());
    let paper = plan.export.paper.unwrap_or(if size.x < size.y { [A4[1], A4[0]] } else { A4 });
    let scale = ((DVec2::from(paper) - 2.0 * MARGIN) / size).min_element();
    let spool = create_folder_for(path).and_then(tempfile::tempfile_in).map_err(Error::write(path))?;
    let mut page = Page { scale, origin: (DVec2::from(paper) - size * scale) / 2.0, layers: BTreeMap::new(), spool };
    let mut all = Vec::<Lines>::new();
    let (first, last) = (plan.clock_at(0, 0), plan.clock_at(plan.total_frames - 1, 0));
    progress.ticks[1] = last - world.clock;
    progress.warnings.extend(omissions(plan, world));
    loop {
        if !progress.report() {
            return Ok(0);
        }
        if world.clock >= first {
            let crowds = world.trace(plan.export.paths.unwrap_or(AGENTS))?;
            all.resize_with(crowds.len(), Lines::default);
            for (lines, crowd) in all.iter_mut().zip(&crowds) {
                lines.draw(&mut page, crowd, world.clock).map_err(Error::write(path))?;
            }
        }
        if world.clock == last {
            break;
        }
        world.advance(false)?;
        progress.ticks[0] += 1;
    }
    for line in all.iter_mut().flat_map(|lines| &mut lines.lines) {
        page.end(line).map_err(Error::write(path))?;
    }
    if all.iter().any(|lines| lines.pens.has_rounded) {
        progress.warnings.push("a flock has more colours than pens, so some agents are drawn with the nearest".into());
    }
    progress.warnings.extend(page.drawback().map(|drawback| format!("{} {drawback}", path.display())));
    let recipe = plan.recipe_text(None).unwrap_or_default();
    write_whole(path, |file| page.write(file, paper, &recipe))?;
    Ok(plan.total_frames)
}
