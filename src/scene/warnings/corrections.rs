//! What a scene may have that the first release got wrong. `docs/limits.md` lists the corrections, under Upgrading.

use crate::scene::resolve::resolved::Resolved;
use crate::scene::schema::setting::Blending;
use crate::scene::tables::flock::Habitat;

impl Resolved {
    /// Names the first thing in the scene whose result has been corrected since the first release. The name completes
    /// "a correction to ...".
    pub(crate) fn corrected_since_first_release(&self) -> Option<&'static str> {
        let is_whole = |blending: Blending| blending == Blending::WholeNumbers;
        let masks = || self.masks.iter().map(|mask| &mask.settings);
        let things = [
            ("curves on whole numbers", self.tracks.values().any(|track| is_whole(track.address.parameter.blending))),
            ("fish out of water", self.flocks.iter().any(|flock| flock.settings.habitat == Habitat::Water)),
            ("how pictures are read", masks().any(|mask| !mask.file.is_empty())),
            ("the order of text", masks().any(|mask| !mask.text.is_ascii())),
            ("how sound is read", self.timing.sound.is_some()),
        ];
        things.into_iter().find_map(|(what, has)| has.then_some(what))
    }
}
