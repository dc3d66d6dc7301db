//! A world's whole state, as bytes that any device can take up.

use std::fmt;
use std::sync::Arc;

use super::running::World;
use crate::error::{Diagnostic, Result};
use crate::land::currents_size;
use crate::record::{PendingWriter, Reader, sound};
use crate::scene::{Command, Portable, Take};
use crate::systems::flock::{Body, Member};
use crate::systems::scent::STRONGEST;

/// Goes up when any scene's motion changes, which only the correction of a wrong result may do.
#[cfg(feature = "export")]
pub(crate) const SIMULATION_VERSION: u32 = 1;

/// A moment of a run. A world of the same scene, on any device, goes on from it exactly as the run did.
///
/// ```
/// use throng::{Device, Flock, Scene, World};
///
/// let scene = Scene::new([800, 600]).flock("birds", Flock::new(1000).alignment(1.5));
/// let (mut first, mut second) = (World::new(&scene)?, World::on(&scene, Device::cpu())?);
/// first.step(30)?;
/// second.restore(&first.checkpoint()?)?;
/// assert_eq!(first.digest()?, second.digest()?);
/// # Ok::<(), throng::Error>(())
/// ```
#[derive(Clone)]
pub struct Checkpoint {
    pub(crate) scene: Arc<Portable>,
    pub(crate) adapter: String,
    pub(crate) tick: u64,
    pub(crate) state: Vec<u8>,
    /// A view's; empty if there was none.
    pub(crate) trails: Vec<u8>,
}

impl Checkpoint {
    /// Ticks since time 0.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.state.len() + self.trails.len()
    }

    /// The adapter and driver that it was made on, if the scene has a rule; only there does it repeat exactly.
    pub fn adapter(&self) -> Option<&str> {
        Some(self.adapter.as_str()).filter(|adapter| !adapter.is_empty())
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Checkpoint(tick {}, {} bytes)", self.tick, self.bytes())
    }
}

/// A checkpoint whose largest arrays are still on their way from the device. The world may run on meanwhile.
pub struct PendingCheckpoint {
    scene: Arc<Portable>,
    adapter: String,
    tick: u64,
    state: PendingWriter,
    pub(crate) trails: PendingWriter,
}

impl PendingCheckpoint {
    /// Waits for the arrays, and puts them in order. It may be called on any thread.
    pub fn wait(self) -> Result<Checkpoint> {
        let Self { scene, adapter, tick, state, trails } = self;
        Ok(Checkpoint { scene, adapter, tick, state: state.finish()?, trails: trails.finish()? })
    }
}

impl fmt::Debug for PendingCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PendingCheckpoint(tick {})", self.tick)
    }
}

impl World {
    /// The adapter and driver, if the scene has a rule, whose floats may come out differently on others.
    pub fn adapter(&self) -> Option<String> {
        let has_rule = self.scene.flocks.iter().any(|flock| flock.rule.is_some());
        has_rule.then(|| format!("{}, {}", self.device().name(), self.device().driver()))
    }

    /// The world as it stands. [`View::checkpoint`](crate::View::checkpoint) keeps the trails too.
    pub fn checkpoint(&mut self) -> Result<Checkpoint> {
        self.step(0)?;
        self.begin_capture()?.wait()
    }

    /// The same, even in the middle of the preroll.
    #[cfg(feature = "export")]
    pub(crate) fn capture(&mut self) -> Result<Checkpoint> {
        self.begin_capture()?.wait()
    }

    /// Flocks are copied aside on the device. Terrain, routes, scent and colonies are read now.
    pub(crate) fn begin_capture(&mut self) -> Result<PendingCheckpoint> {
        let mut state = PendingWriter::default();
        let to = &mut state.now;
        let values = Take::from_iter([(0, Command::Set(self.scene.live_values()))]);
        to.put(&self.clock).text(&values.to_text()).put(&self.camera_before.position).put(&self.camera_before.zoom);
        to.put(&u32::from(self.has_whole_record)).text(&Take::from_iter(self.commands.clone()).to_text());
        for index in 0..self.flocks.len() {
            self.flocks[index].save(&mut state.now);
            if self.scene.flocks[index].directed {
                let members = self.members_later(index)?;
                state.later(|to| members().map(|members| _ = to.list(&members)));
            } else {
                let flock = self.backend.read_later(index, self.flocks[index].units.capacity)?;
                state.later(|to| flock().map(|(bodies, _)| _ = to.list(&bodies)));
            }
        }
        let to = &mut state.now;
        if let Some(terrain) = &self.terrain {
            terrain.save(to);
            to.list(&self.backend.cells()?).list(&self.backend.currents()?);
        }
        self.routes.save(to);
        for slot in (0..self.routes.table.layout.slots).filter(|&slot| self.routes.table.is_solved(slot)) {
            to.list(&self.backend.field(slot)?);
        }
        for (index, scent) in self.scene.scents.iter().enumerate() {
            to.list(&self.backend.scent(index, scent.settings.cells)?);
        }
        self.colonies.save(&mut self.backend, to)?;
        Ok(PendingCheckpoint {
            scene: self.origin.portable.clone(),
            adapter: self.adapter().unwrap_or_default(),
            tick: self.tick(),
            state,
            trails: PendingWriter::default(),
        })
    }

    /// Goes to a checkpoint of the same scene, earlier or later. One of another scene is refused.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if let Some(difference) = self.origin.portable.difference(&checkpoint.scene)? {
            let help = "its seed, its values and the files that it names must all be as they were";
            return Err(Diagnostic::new(format!("the checkpoint is of another scene: {difference}"))
                .with_help(help)
                .into());
        }
        let from = &mut Reader(&checkpoint.state);
        let (clock, values) = (from.get::<u64>()?, Take::parse(&from.text()?)?);
        let [(_, Command::Set(values))] = values.commands() else { return sound(false) };
        let scene = self.origin.scene.restored(values, clock as f64 - self.preroll as f64)?;
        self.routes.retarget(&scene)?;
        (self.clock, self.scene, self.camera_before.position, self.camera_before.zoom) =
            (clock, scene, from.get()?, from.get()?);
        (self.has_whole_record, self.commands) =
            (from.get::<u32>()? != 0, Take::parse(&from.text()?)?.commands().into());
        for (index, (state, flock)) in self.flocks.iter_mut().zip(&self.scene.flocks).enumerate() {
            state.restore(from)?;
            let plain =
                |bodies: Vec<Body>| bodies.into_iter().map(|body| Member { body, ..Member::default() }).collect();
            let members: Vec<Member> = if flock.directed { from.list()? } else { from.list().map(plain)? };
            sound(
                members.is_sorted_by(|a, b| a.body.id < b.body.id)
                    && members.iter().all(|member| state.units.holds(member)),
            )?;
            state.note_replacement(&members);
            self.backend.write(index, &members)?;
        }
        if let Some(terrain) = &mut self.terrain {
            terrain.restore(from)?;
            let (cells, tiles) =
                (terrain.size.element_product() as usize, currents_size(terrain.size).element_product() as usize);
            self.backend.restore_terrain(terrain, &from.list_of(cells)?, &from.list_of(tiles)?)?;
        }
        self.routes.restore(from, clock)?;
        let layout = self.routes.table.layout;
        for slot in (0..layout.slots).filter(|&slot| self.routes.table.is_solved(slot)) {
            self.backend.set_field(slot, &from.list_of(4 + layout.area())?)?;
        }
        for (index, scent) in self.scene.scents.iter().enumerate() {
            let amounts: Vec<u32> = from.list_of(scent.settings.cells.element_product() as usize)?;
            sound(amounts.iter().all(|&amount| amount <= STRONGEST))?;
            self.backend.set_scent(index, &amounts)?;
        }
        self.colonies.restore(&mut self.backend, from, clock)?;
        self.restorations += 1;
        self.refresh()
    }
}
