//! Reading whole flocks, on whichever device holds them.

use super::attributes::{AgentRecord, Attributes};
use super::body::Body;
use super::system::Flocks;
use crate::error::{Error, Result};
use crate::gpu::{Backend, Later, OnDevice};

/// A copy on the host of a flock's living agents.
pub(crate) struct FlockCopy {
    pub bodies: Vec<Body>,
    /// The attributes, indexed by agent id. It is empty unless the flock is directed.
    pub attributes: Vec<Attributes>,
}

/// A table that puts bodies in order of id.
struct ById {
    /// Indexed by agent id. An id that has not been added is dead.
    bodies: Vec<Body>,
    /// An id beyond the capacity, which only a faulty device could give.
    invalid_id: Option<u32>,
}

impl ById {
    fn new(capacity: u32) -> Self {
        Self { bodies: vec![Body { id: Body::DEAD, ..Body::default() }; capacity as usize], invalid_id: None }
    }

    fn add(&mut self, bodies: &[Body]) {
        for body in bodies {
            match self.bodies.get_mut(body.id as usize) {
                Some(place) => *place = *body,
                None => self.invalid_id = Some(body.id),
            }
        }
    }

    /// Returns the bodies that were added, in order of id.
    fn living(mut self) -> Result<Vec<Body>> {
        if let Some(id) = self.invalid_id {
            return Err(Error::Device(format!("the device returned an agent with the impossible id {id}")));
        }
        self.bodies.retain(|body| !body.is_dead());
        Ok(self.bodies)
    }
}

/// Orders by id the `attributes` that the CPU keeps beside its `bodies`. A plain flock has none.
fn attributes_by_id(bodies: &[Body], attributes: &[Attributes], capacity: u32) -> Vec<Attributes> {
    let mut by_id = vec![Attributes::default(); if attributes.is_empty() { 0 } else { capacity as usize }];
    for (body, own) in bodies.iter().zip(attributes) {
        by_id[body.id as usize] = *own;
    }
    by_id
}

impl Flocks {
    /// Calls `visit` with the living agents of a flock, a batch at a time and in no particular order.
    pub(crate) async fn read(&self, backend: &mut Backend, flock: usize, mut visit: impl FnMut(&[Body])) -> Result<()> {
        match &self.arrays {
            OnDevice::Cpu(on) => visit(on.flocks[flock].bodies()),
            OnDevice::Gpu(on) => on.flocks[flock].read(backend.gpu_stream(), visit).await?,
        }
        Ok(())
    }

    /// Returns a flock's living agents, in order of id.
    pub(crate) async fn bodies(&self, backend: &mut Backend, flock: usize) -> Result<Vec<Body>> {
        let mut by_id = ById::new(self.states[flock].units.capacity);
        self.read(backend, flock, |bodies| by_id.add(bodies)).await?;
        by_id.living()
    }

    /// Returns a flock's living agents with their attributes, in order of id.
    pub(crate) async fn records(&mut self, backend: &mut Backend, flock: usize) -> Result<Vec<AgentRecord>> {
        self.records_later(backend, flock).await?.await
    }

    /// Copies aside what [`records`](Self::records) would return now, so that the world can run on until it arrives.
    pub(super) async fn records_later(
        &mut self,
        backend: &mut Backend,
        flock: usize,
    ) -> Result<Later<Vec<AgentRecord>>> {
        self.catch_up(backend, flock);
        let agents = self.read_later(backend, flock).await?;
        Ok(Box::pin(async move {
            let FlockCopy { bodies, attributes: by_id } = agents.await?;
            let record =
                |body: Body| AgentRecord { body, attributes: by_id.get(body.id as usize).copied().unwrap_or_default() };
            Ok(bodies.into_iter().map(record).collect())
        }))
    }

    /// Copies a flock aside, and returns its readback to come. The bodies are in order of id.
    pub(super) async fn read_later(&self, backend: &mut Backend, flock: usize) -> Result<Later<FlockCopy>> {
        let capacity = self.states[flock].units.capacity;
        let unordered: Later<_> = match &self.arrays {
            OnDevice::Cpu(on) => {
                let bodies = on.flocks[flock].bodies().to_vec();
                let attributes = on.flocks[flock].attributes().to_vec();
                Box::pin(async move {
                    let attributes = attributes_by_id(&bodies, &attributes, capacity);
                    Ok(FlockCopy { bodies, attributes })
                })
            }
            OnDevice::Gpu(on) => on.flocks[flock].read_later(backend.gpu_stream()).await?,
        };
        Ok(Box::pin(async move {
            let FlockCopy { bodies, attributes } = unordered.await?;
            let mut by_id = ById::new(capacity);
            by_id.add(&bodies);
            Ok(FlockCopy { bodies: by_id.living()?, attributes })
        }))
    }
}
