//! Tracing agents' paths, tick by tick, into an SVG for a pen plotter.

use std::io;

use glam::DVec2;

use super::clip::clipped;
use super::limits::require;
use super::options::Export;
use super::output::{create_folder_for, write_whole};
use super::pens::{Pen, Pens};
use super::plan::Plan;
use super::progress::ProgressReporter;
use super::svg_page::Page;
use crate::error::{Error, Result};
use crate::gpu::block_on;
use crate::scene::Rect;
use crate::world::{Crowd, Traced, World};

/// Width and height, in millimetres.
const A4_LANDSCAPE: [f64; 2] = [297.0, 210.0];
const A4_PORTRAIT: [f64; 2] = [210.0, 297.0];
/// The blank border of the page, in millimetres, unless the export says.
const DEFAULT_MARGIN: f64 = 10.0;
/// How many agents of each flock or colony are traced, unless the export says.
const DEFAULT_AGENTS: u32 = 1000;
/// A line is drawn on the page when it has this many points, so that memory stays flat.
const MAX_LINE_POINTS: usize = 512;

/// The part of one agent's path that is not on the page yet.
#[derive(Default)]
struct Line {
    pen: Pen,
    /// Positions in the world, oldest first.
    points: Vec<DVec2>,
    /// The world's clock when the line last grew.
    clock: u64,
    /// Whether the agent has left any mark yet.
    has_drawn: bool,
    /// The rectangle outside which the agent is out of sight, if the edges are open.
    window: Option<Rect>,
}

impl Line {
    /// Draws the line so far, unless it goes nowhere, and empties it.
    fn lift_pen(&mut self, page: &mut Page) -> io::Result<()> {
        match self.window {
            Some(window) => {
                for piece in clipped(&self.points, window) {
                    self.has_drawn |= page.draw_line(self.pen, &piece)?;
                }
            }
            None => self.has_drawn |= page.draw_line(self.pen, &self.points)?,
        }
        self.points.clear();
        Ok(())
    }

    /// Ends an agent's path. An agent that has left no mark leaves a dot.
    fn end(&mut self, page: &mut Page) -> io::Result<()> {
        let Some(&last) = self.points.last() else { return Ok(()) };
        self.lift_pen(page)?;
        if !self.has_drawn && self.window.is_none_or(|window| window.contains(last)) {
            page.draw_dot(self.pen, last)?;
        }
        self.has_drawn = false;
        Ok(())
    }

    /// Extends the line to `to` by the shortest way, lifting the pen at each seam of `torus` that it crosses.
    fn extend(&mut self, page: &mut Page, to: DVec2, torus: Option<Rect>) -> io::Result<()> {
        while let Some(Rect { origin, size }) = torus
            && let Some(&from) = self.points.last()
        {
            // On each axis: 1 if the way is across the far edge, -1 if across the near one, and 0 if across neither.
            let laps = ((from - to) / size).round();
            let unwrapped = to + laps * size;
            let edge = origin + laps.max(DVec2::ZERO) * size;
            // On each axis, the fraction of the way at which the edge is met.
            let fractions = DVec2::select(laps.cmpeq(DVec2::ZERO), DVec2::INFINITY, (edge - from) / (unwrapped - from));
            let axis = fractions.min_position();
            if !fractions[axis].is_finite() {
                break;
            }
            let mut crossing = from.lerp(unwrapped, fractions[axis]);
            self.points.push(crossing);
            self.lift_pen(page)?;
            crossing[axis] -= laps[axis] * size[axis];
            self.points.push(crossing);
        }
        self.points.push(to);
        Ok(())
    }
}

/// Follows the agents of one flock or colony.
#[derive(Default)]
struct Tracer {
    /// Indexed by agent id.
    lines: Vec<Line>,
    pens: Pens,
}

impl Tracer {
    /// Extends each agent's line to where it is in `crowd`, which is from when the world's clock read `clock`.
    fn follow(&mut self, export: &Export, page: &mut Page, crowd: &Crowd, clock: u64) -> io::Result<()> {
        let rgb = |agent: &Traced| [agent.color.0[0], agent.color.0[1], agent.color.0[2]];
        let visible = || crowd.agents.iter().filter(|agent| !crowd.has_any_colors || agent.color.0[3] > 0);
        if crowd.has_any_colors {
            let colors: Vec<_> = visible().map(rgb).collect();
            self.pens.add_for(&colors);
        }
        for agent in visible() {
            let id = agent.id as usize;
            if id >= self.lines.len() {
                self.lines.resize_with(id + 1, Line::default);
            }
            let line = &mut self.lines[id];
            if agent.is_new || line.clock + 1 != clock {
                line.end(page)?;
            }
            line.clock = clock;
            line.window = crowd.window;
            line.extend(page, agent.position, crowd.torus)?;
            let ink = if crowd.has_any_colors { self.pens.nearest(rgb(agent)) } else { rgb(agent) };
            let pen = Pen::new(ink, agent.width.map(|points| points * page.scale), export.pen_widths.as_deref());
            if pen != line.pen || line.points.len() >= MAX_LINE_POINTS {
                line.lift_pen(page)?;
                if ink != line.pen.ink && crowd.has_any_colors {
                    // An agent that takes a picture's colour and then rests leaves a dot of it.
                    line.has_drawn = false;
                }
                line.pen = pen;
                line.points.push(agent.position);
            }
        }
        Ok(())
    }
}

/// Returns warnings about what of the world a plot leaves out.
fn omission_warnings(plan: &Plan, world: &World) -> Vec<String> {
    let mut warnings = Vec::new();
    let untraced = world.untraced();
    if !untraced.is_empty() {
        warnings.push(format!("a plot has only agents' paths, and leaves out the {}", untraced.join(", and the ")));
    }
    let flocks = world.scene.flocks.iter().map(|flock| flock.settings.pool_size());
    let ants = world.scene.colonies.ants.iter().map(|ants| ants.settings.count);
    let mites = world.scene.colonies.mites.iter().map(|mites| mites.settings.count);
    let has_more_agents = flocks.chain(ants).chain(mites).any(|agents| agents > DEFAULT_AGENTS);
    if plan.export.paths.is_none() && has_more_agents {
        warnings
            .push(format!("a plot traces {DEFAULT_AGENTS} agents of each flock or colony; `--paths` asks for more"));
    }
    warnings
}

/// Returns the page for a world of `size`, and its margin. It fails if that leaves no room.
pub(super) fn paper_and_margin(export: &Export, size: DVec2) -> Result<([f64; 2], f64)> {
    let paper @ [width, height] = export.paper.unwrap_or(if size.x < size.y { A4_PORTRAIT } else { A4_LANDSCAPE });
    let margin = export.margin.unwrap_or(DEFAULT_MARGIN);
    require(
        2.0 * margin < width.min(height),
        format_args!("a margin of {margin} mm leaves nothing of a page of {width}x{height}"),
    )?;
    Ok((paper, margin))
}

/// Runs the world for the plan's length, and writes the SVG. Returns how many frames' worth it drew: all, or none if it
/// was stopped, which leaves no file.
pub(super) fn run(plan: &Plan, world: &mut World, progress: &mut ProgressReporter) -> Result<u64> {
    let path = &plan.export.path;
    let size = world.size();
    let (paper, margin) = paper_and_margin(plan.export, size)?;
    let spool = create_folder_for(path).and_then(tempfile::tempfile_in).map_err(Error::write(path))?;
    let mut page = Page::new(paper, margin, size, spool);
    let mut tracers = Vec::new();
    let first_clock = plan.clock_at(0);
    let last_clock = plan.clock_at(plan.total_frames - 1);
    progress.total_ticks = last_clock - world.clock;
    progress.warnings.extend(omission_warnings(plan, world));

    loop {
        if !progress.report() {
            return Ok(0);
        }
        if world.clock >= first_clock {
            let crowds = block_on(world.trace(plan.export.paths.unwrap_or(DEFAULT_AGENTS)))?;
            tracers.resize_with(crowds.len(), Tracer::default);
            for (tracer, crowd) in tracers.iter_mut().zip(&crowds) {
                tracer.follow(plan.export, &mut page, crowd, world.clock).map_err(Error::write(path))?;
            }
        }
        if world.clock == last_clock {
            break;
        }
        block_on(world.advance(false))?;
        progress.ticks += 1;
    }
    for line in tracers.iter_mut().flat_map(|tracer| &mut tracer.lines) {
        line.end(&mut page).map_err(Error::write(path))?;
    }

    if tracers.iter().any(|tracer| tracer.pens.has_approximated) {
        progress.warnings.push("a flock has more colours than pens, so some agents are drawn with the nearest".into());
    }
    if let Some(warning) = page.warning() {
        progress.warnings.push(format!("{} {warning}", path.display()));
    }
    let recipe = plan.recipe_text(None).unwrap_or_default();
    write_whole(path, |file| page.write(file, &recipe))?;
    Ok(plan.total_frames)
}
