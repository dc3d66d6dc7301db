//! Drawing a world's flocks onto a view's canvases.

use std::sync::Arc;

use super::ops::{Canvas, Op};
use super::picture::View;
use crate::appearance::presence::HandedOver;
use crate::raster::{Projection, TickPart};
use crate::scene::{Blend, Closure, FlockSettings, ResolvedFlock, Sprite};
use crate::systems::flock::{Drawing, MarkParams, StyleTables};
use crate::world::World;

/// A view's part in a loop whose agents hand over one by one.
#[derive(Clone, Copy)]
pub(crate) struct Handover {
    /// The world's clock as the first agent begins to fade.
    pub begins: u64,
    /// The ticks until the last has faded.
    pub ticks: f64,
    /// Whether the view shows the loop's start, whose agents appear, and not its end, whose agents vanish.
    pub arrives: bool,
}

impl Handover {
    /// Returns how far it has got, from 0 to 1, when `until` of the last tick of `world` has passed.
    fn progress(self, world: &World, until: f64) -> f64 {
        ((world.clock as f64 - 1.0 + until - self.begins as f64) / self.ticks).clamp(0.0, 1.0)
    }

    /// Returns how much of this view's run shows then.
    pub(super) fn presence(self, world: &World, until: f64) -> f64 {
        if self.arrives { self.progress(world, until) } else { 1.0 - self.progress(world, until) }
    }
}

/// Returns the drawings that show `part` of a tick. A ribbon that differs from its head is drawn on its own, first.
pub(super) fn parts_to_draw(flock: &FlockSettings, part: TickPart) -> Vec<TickPart> {
    let is_one_mark = flock.sprite.is(Sprite::Fish) || (flock.sprite.is(Sprite::Dot) && flock.trail_width == 1.0);
    let mut parts = vec![part];
    if part.head && part.ribbon.is_some() && !is_one_mark {
        parts = vec![TickPart { head: false, ..part }, TickPart { ribbon: None, ..part }];
    }
    parts.retain(|part| part.head || flock.trail_width > 0.0);
    parts
}

/// A flock's tables, and what they were made for.
#[derive(Clone)]
pub(super) struct CachedTables {
    /// The revision of the world's parameters.
    revision: u64,
    is_styled: bool,
    tables: Arc<StyleTables>,
}

impl View {
    /// Returns how far a loop has handed `flock` over when `until` of the last tick has passed, unless all of it shows.
    pub(super) fn handed_over(&self, world: &World, flock: &ResolvedFlock, until: f64) -> Option<HandedOver> {
        let handover = self.handover?;
        // A flock that closes by itself is the same in both runs, so the film's own run has it throughout.
        let share = if flock.closure == Closure::Closes { 1.0 } else { handover.progress(world, until) };
        let is_whole = share == f64::from(handover.arrives);
        (!is_whole).then_some(HandedOver { share, arrives: handover.arrives })
    }

    /// Returns how the flock with this `index` is drawn.
    pub(super) fn drawing<'a>(
        &self,
        world: &'a World,
        index: usize,
        projection: &'a Projection,
        tick_part: TickPart,
    ) -> Drawing<'a> {
        let flock = &world.scene.flocks[index];
        Drawing {
            scene: &world.scene,
            flock,
            state: &world.systems.flocks.states[index],
            projection,
            clock: world.clock,
            tick_part,
            handed_over: self.handed_over(world, flock, tick_part.until),
        }
    }

    /// Returns the tables of the flock with this `index`, which are made again when its parameters have changed.
    pub(super) fn tables_for(&mut self, index: usize, drawing: &Drawing, revision: u64) -> Arc<StyleTables> {
        let is_styled = drawing.is_styled();
        match &self.style_tables[index] {
            Some(cached) if cached.revision == revision && cached.is_styled == is_styled => cached.tables.clone(),
            _ => {
                let tables = Arc::new(StyleTables::new(drawing.scene, drawing.flock, is_styled));
                self.style_tables[index] = Some(CachedTables { revision, is_styled, tables: tables.clone() });
                tables
            }
        }
    }

    /// Queues the drawing of every flock, in order of name. `canvas` picks the trail or the frame of a blend.
    pub(super) fn draw_flocks(
        &mut self,
        world: &World,
        projection: &Projection,
        canvas: fn(Blend) -> Canvas,
        tick_part: TickPart,
    ) {
        for flock in 0..world.scene.flocks_2d().len() {
            let whole = self.drawing(world, flock, projection, tick_part);
            let settings = &whole.flock.settings;
            let parts = parts_to_draw(settings, tick_part);
            let is_absent = whole.handed_over.is_some_and(|handed| handed.share == f64::from(!handed.arrives));
            if parts.is_empty() || is_absent || self.only_flock.is_some_and(|only| only != flock) {
                continue;
            }
            let tables = self.tables_for(flock, &whole, world.revision);
            // Ink is summed on a canvas of its own, and then laid over what is there.
            let is_ink = settings.blend == Blend::Over;
            let onto = if is_ink { Canvas::InkAccum } else { canvas(settings.blend) };
            for tick_part in parts {
                self.queued.push(if whole.is_styled() {
                    Op::Stamp { flock, onto, stamping: Box::new(Drawing { tick_part, ..whole }.stamping(&tables)) }
                } else {
                    let params = Box::new(MarkParams::new(settings, whole.state, whole.scene, projection, tick_part));
                    Op::Draw { flock, onto, params, tables: tables.clone() }
                });
            }
            if is_ink {
                self.queued.push(Op::ResolveInk {
                    onto: canvas(Blend::Over),
                    fallback: tables.colors.mean(),
                    is_density: false,
                });
            }
        }
    }
}
