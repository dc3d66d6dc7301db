//! A scene that has been checked, and whose files have been read.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use crate::error::Result;
use crate::scene::{Portable, Resolved, Scene};
use crate::systems::flock::check_rule;

/// A scene with every value checked and every file read and decoded. Checking it and building worlds from it read
/// nothing again, so they agree even if a file changes meanwhile. Clones share it.
///
/// ```
/// use throng::{Device, Scene, World};
///
/// let prepared = Scene::built_in("boids")?.prepare()?;
/// assert!(prepared.report().warnings.is_empty());
/// let world = World::from_prepared(&prepared, Device::cpu())?;
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone)]
#[doc(alias = "resolved")]
pub struct Prepared {
    /// The scene as the user gave it.
    pub(super) scene: Arc<Scene>,
    /// The scene with its defaults filled in and its files decoded.
    pub(crate) resolved: Arc<Resolved>,
}

/// What a world keeps of its scene as it started.
pub(crate) struct Origin {
    /// The parameters before any command or curve, less the starting places from spawn files.
    pub scene: Resolved,
    /// The scene in the form that checkpoints hold.
    pub portable: Arc<Portable>,
    /// The scene as the user gave it.
    pub text: String,
    /// The paths on disk that the scene and its files were read from.
    #[cfg_attr(not(feature = "export"), expect(dead_code))]
    pub files: Vec<PathBuf>,
}

impl Scene {
    /// Checks every value and reads every file that the scene names, once, for any number of reports and worlds.
    pub fn prepare(&self) -> Result<Prepared> {
        let resolved = self.resolve()?;
        for flock in resolved.flocks_2d() {
            check_rule(&resolved, flock)?;
        }
        #[cfg(feature = "3d")]
        for flock in resolved.flocks_3d() {
            crate::systems::flock3d::check_rule(flock)?;
        }
        #[cfg(feature = "colonies")]
        if resolved.colonies.has_goods() {
            crate::systems::depots::DepotSystem::check_sites(&resolved).map_err(|error| self.place(error))?;
        }
        Ok(Prepared { scene: Arc::new(self.clone()), resolved: Arc::new(resolved) })
    }
}

impl Prepared {
    /// The scene that was prepared.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Returns what a world that is built from this scene keeps of it.
    pub(super) fn origin(&self) -> Origin {
        let mut scene = Resolved::clone(&self.resolved);
        // The starting places from a spawn file can take gigabytes, and are needed only to build the world.
        for flock in &mut scene.flocks {
            flock.placed = [].into();
        }
        let portable = Portable::new(&self.scene, &self.resolved).into();
        Origin { scene, portable, text: self.scene.to_toml(), files: self.scene.inputs() }
    }
}

impl fmt::Debug for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Prepared").field(&self.scene).finish()
    }
}
