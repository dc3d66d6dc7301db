//! Going to a checkpoint, in two phases. The first decodes and checks all of it, and changes nothing. The second can
//! fail only with the device.

use super::checkpoint::{Checkpoint, Head};
use super::colonies::SavedColonies;
use super::running::World;
use crate::error::{Diagnostic, Result};
use crate::land::currents_size;
use crate::record::{Reader, ensure_valid};
use crate::scene::{Command, Resolved, Take, Value};
use crate::systems::flock::{AgentRecord, Body, FlockState};
use crate::systems::routes::RoutesState;
use crate::systems::scent::STRONGEST;
use crate::systems::terrain::TerrainState;

struct SavedTerrain {
    state: TerrainState,
    cells: Vec<u8>,
    currents: Vec<u32>,
}

/// A checkpoint that has been decoded for one world, and is known to be sound.
pub(crate) struct Saved {
    pub head: Head,
    scene: Resolved,
    flocks: Vec<(FlockState, Vec<AgentRecord>)>,
    terrain: Option<SavedTerrain>,
    routes: RoutesState,
    /// Each solved slot, with its field.
    fields: Vec<(u32, Vec<u32>)>,
    scents: Vec<Vec<u32>>,
    colonies: SavedColonies,
}

fn parse_values(text: &str) -> Result<Vec<(String, Value)>> {
    match Take::parse(text)?.commands() {
        [(_, Command::Set(values))] => Ok(values.clone()),
        _ => ensure_valid(false).map(|()| Vec::new()),
    }
}

impl World {
    /// Goes to a checkpoint of the same scene, earlier or later. One that is damaged or of another scene is refused,
    /// and the world is then as it was.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let saved = self.decode(checkpoint)?;
        self.commit(saved)
    }

    pub(crate) fn decode(&mut self, checkpoint: &Checkpoint) -> Result<Saved> {
        if let Some(difference) = self.origin.portable.difference(&checkpoint.scene)? {
            let refusal = Diagnostic::new(format!("the checkpoint is of another scene: {difference}"));
            return Err(refusal
                .with_help("its seed, its values and the files that it names must all be as they were")
                .into());
        }
        let from = &mut Reader(&checkpoint.state);
        let head = Head::read(from)?;
        let flocks = (0..self.flocks.len()).map(|flock| self.decode_flock(flock, from)).collect::<Result<_>>()?;
        let terrain = self.terrain.clone().map(|state| SavedTerrain::read(state, from)).transpose()?;

        let mut routes = self.routes.clone();
        routes.restore(from, head.clock)?;
        let layout = routes.table.layout;
        let mut fields = Vec::new();
        for slot in (0..layout.slots).filter(|&slot| routes.table.is_solved(slot)) {
            fields.push((slot, from.list_of(4 + layout.area())?));
        }

        let mut scents = Vec::new();
        for scent in &self.scene.scents {
            let amounts: Vec<u32> = from.list_of(scent.settings.cells.element_product() as usize)?;
            ensure_valid(amounts.iter().all(|&amount| amount <= STRONGEST))?;
            scents.push(amounts);
        }
        let colonies = self.colonies.decode(&mut self.backend, from)?;

        let off_curves = if from.0.is_empty() { Vec::new() } else { parse_values(&from.text()?)? };
        let tick = head.clock as f64 - self.preroll as f64;
        let scene = self.origin.scene.restored(&parse_values(&head.values)?, &off_curves, tick)?;
        routes.retarget(&scene)?;
        Ok(Saved { head, scene, flocks, terrain, routes, fields, scents, colonies })
    }

    fn decode_flock(&self, flock: usize, from: &mut Reader) -> Result<(FlockState, Vec<AgentRecord>)> {
        let mut state = self.flocks[flock].clone();
        state.restore(from)?;
        let records: Vec<AgentRecord> = if self.scene.flocks[flock].directed {
            from.list()?
        } else {
            from.list::<Body>()?.into_iter().map(|body| AgentRecord { body, ..AgentRecord::default() }).collect()
        };
        ensure_valid(records.is_sorted_by(|a, b| a.body.id < b.body.id))?;
        ensure_valid(records.iter().all(|record| state.units.holds(record)))?;
        state.note_replacement(&records);
        Ok((state, records))
    }

    pub(crate) fn commit(&mut self, saved: Saved) -> Result<()> {
        self.restorations += 1;
        self.clock = saved.head.clock;
        self.scene = saved.scene;
        (self.camera_before.position, self.camera_before.zoom) = saved.head.camera_before;
        self.has_whole_record = saved.head.has_whole_record;
        self.commands = saved.head.commands.commands().into();
        for (flock, (state, records)) in saved.flocks.into_iter().enumerate() {
            self.flocks[flock] = state;
            self.backend.write(flock, &records)?;
        }
        if let Some(SavedTerrain { state, cells, currents }) = saved.terrain {
            self.backend.restore_terrain(&state, &cells, &currents)?;
            self.terrain = Some(state);
        }
        self.routes = saved.routes;
        for (slot, field) in &saved.fields {
            self.backend.set_field(*slot, field)?;
        }
        for (scent, amounts) in saved.scents.iter().enumerate() {
            self.backend.set_scent(scent, amounts)?;
        }
        self.colonies.restore(&mut self.backend, saved.colonies, self.clock)?;
        self.refresh()
    }
}

impl SavedTerrain {
    /// `state` is the world's own, to be brought to the checkpoint's.
    fn read(mut state: TerrainState, from: &mut Reader) -> Result<Self> {
        state.restore(from)?;
        let cells = from.list_of(state.size.element_product() as usize)?;
        let currents = from.list_of(currents_size(state.size).element_product() as usize)?;
        Ok(Self { state, cells, currents })
    }
}
