//! Posting what there is to see.

use std::sync::Arc;
use std::time::Instant;

use glam::DVec2;

use super::{Engine, milliseconds};
use crate::Result;
use crate::app::overlay::Overlay;
use crate::app::run::Run;
use crate::app::viewport::mapping;

impl Engine {
    pub(super) fn show(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.stale) {
            return Ok(());
        }
        let (began, settings, resting) = (Instant::now(), self.run.settings(), self.paused && self.goal.is_none());
        let Run { world, view, timeline, .. } = &mut self.run;
        let (picture, draw_ms) = (self.viewport.picture(view, world)?, milliseconds(began));
        let (minimap, mapping) = (self.viewport.minimap(view, world, resting)?, mapping(view, world));
        let seen = [DVec2::ZERO, glam::UVec2::from(view.size()).as_dvec2()].map(|corner| mapping.point(corner));
        let overlay = Overlay::of(
            world,
            &self.selection,
            seen,
            self.viewport.followed.as_ref(),
            self.pointer.unwrap_or(world.size() / 2.0),
        );
        let stats = (resting && self.selection.stats).then(|| world.stats()).transpose()?;
        let (digest, rate) = (resting.then(|| world.digest()).transpose()?, u64::from(world.tick_rate()));
        let after =
            |&second: &u64| timeline.commands.get(timeline.commands.partition_point(|(tick, _)| tick / rate <= second));
        let marks = std::iter::successors(timeline.commands.first().map(|(tick, _)| tick / rate), |second| {
            after(second).map(|(tick, _)| tick / rate)
        })
        .collect();
        self.board.post(|status| {
            (status.picture, status.minimap, status.mapping, status.overlay) =
                (Some(picture), minimap, mapping, overlay.map(Arc::new));
            (status.has_own_view, status.following) = (self.viewport.lens.is_some(), self.viewport.followed.is_some());
            (status.tick, status.furthest, status.marks, status.settings) =
                (world.tick(), timeline.furthest, marks, settings);
            (status.paused, status.speed, status.busy) = (self.paused, self.speed, self.goal.map(|_| "Winding"));
            (status.digest, status.stats) = (digest.map(|digest| digest.to_string()), stats.or(status.stats.take()));
            (status.unsaved, status.handled) = (self.document.is_unsaved(), self.handled);
            status.draw_ms += (draw_ms - status.draw_ms) * 0.2;
        });
        Ok(())
    }
}
