//! Drawing the world, and handing the picture and its status to the window.

use std::sync::Arc;
use std::time::Instant;

use super::Engine;
use crate::Result;
use crate::app::overlay::Overlay;
use crate::app::run::Run;
use crate::app::timing::{add_sample, milliseconds_since};
use crate::app::viewport::{frame_size, mapping};

impl Engine {
    /// Draws the picture and updates the status, if there is anything new to show.
    pub(super) fn publish(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.needs_publish) {
            return Ok(());
        }
        let began = Instant::now();
        let settings = if self.keeper.is_some() { [].into() } else { self.run.settings() };
        let is_still = self.paused && self.seek_target.is_none();
        let Run { world, view, timeline, .. } = &mut self.run;
        let picture = self.viewport.draw_picture(view, world)?;
        let draw_ms = milliseconds_since(began);
        if let Some(video_out) = &self.equipment.video_out {
            video_out.offer(&self.viewport.presenter, &picture);
        }
        let minimap = if self.keeper.is_some() { None } else { self.viewport.draw_minimap(view, world, is_still)? };

        let mapping = mapping(view, world);
        let visible = mapping.visible(frame_size(view));
        let pointer = self.pointer.unwrap_or(world.size() / 2.0);
        let overlay = Overlay::compute(world, &self.selection, visible, self.viewport.followed.as_ref(), pointer);

        // These read the world back, which is too slow for every frame of a world that plays.
        let stats = if is_still && self.selection.stats { Some(world.stats()?) } else { None };
        let digest = if is_still { Some(world.digest()?.to_string()) } else { None };
        let marks = timeline.seconds_with_commands(world.tick_rate().into());

        self.shared.update(|status| {
            status.picture = Some(picture);
            status.minimap = minimap;
            status.mapping = mapping;
            status.overlay = overlay.map(Arc::new);
            status.has_own_view = self.viewport.framing.is_some() || self.viewport.orbit.is_some();
            status.following = self.viewport.followed.is_some();
            status.tick = world.tick();
            status.furthest = timeline.furthest;
            status.marks = marks.into();
            status.settings = settings;
            status.paused = self.paused;
            status.speed = self.speed;
            status.busy = self.seek_target.is_some().then_some("Winding");
            status.digest = digest;
            if stats.is_some() {
                status.stats = stats;
            }
            status.unsaved = self.document.has_edits();
            status.handled = self.handled;
            add_sample(&mut status.draw_ms, draw_ms);
        });
        Ok(())
    }
}
