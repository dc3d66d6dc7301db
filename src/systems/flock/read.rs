//! Reading whole flocks, on whichever device holds them.

use super::attributes::{AgentRecord, Attributes};
use super::body::Body;
use super::system::Flocks;
use crate::error::{Error, Result};
use crate::gpu::{Backend, Later, OnDevice};

/// Puts bodies in order of id.
struct ById {
    bodies: Vec<Body>,
    /// An id beyond the capacity, which only a faulty device could give.
    stray: Option<u32>,
}

impl ById {
    fn new(capacity: u32) -> Self {
        Self { bodies: vec![Body { id: Body::DEAD, ..Body::default() }; capacity as usize], stray: None }
    }

    fn add(&mut self, bodies: &[Body]) {
        for body in bodies {
            match self.bodies.get_mut(body.id as usize) {
                Some(place) => *place = *body,
                None => self.stray = Some(body.id),
            }
        }
    }

    fn living(mut self) -> Result<Vec<Body>> {
        if let Some(id) = self.stray {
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
    /// Hands every living agent of a flock to `take`, some at a time and in no particular order.
    pub(crate) async fn read(&self, backend: &mut Backend, flock: usize, mut take: impl FnMut(&[Body])) -> Result<()> {
        match &self.arrays {
            OnDevice::Cpu(on) => take(on.flocks[flock].bodies()),
            OnDevice::Gpu(on) => on.flocks[flock].read(backend.gpu_stream(), take).await?,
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

    /// Sets aside what [`records`](Self::records) would return now, so that the world can run on meanwhile.
    pub(super) async fn records_later(
        &mut self,
        backend: &mut Backend,
        flock: usize,
    ) -> Result<Later<Vec<AgentRecord>>> {
        self.catch_up(backend, flock);
        let agents = self.read_later(backend, flock).await?;
        Ok(Box::pin(async move {
            let (bodies, by_id) = agents.await?;
            let record =
                |body: Body| AgentRecord { body, attributes: by_id.get(body.id as usize).copied().unwrap_or_default() };
            Ok(bodies.into_iter().map(record).collect())
        }))
    }

    /// Sets aside a flock's living agents, in order of id, and their attributes by id if they have any.
    pub(super) async fn read_later(
        &self,
        backend: &mut Backend,
        flock: usize,
    ) -> Result<Later<(Vec<Body>, Vec<Attributes>)>> {
        let capacity = self.states[flock].units.capacity;
        let unordered: Later<_> = match &self.arrays {
            OnDevice::Cpu(on) => {
                let bodies = on.flocks[flock].bodies().to_vec();
                let attributes = on.flocks[flock].attributes().to_vec();
                Box::pin(async move {
                    let by_id = attributes_by_id(&bodies, &attributes, capacity);
                    Ok((bodies, by_id))
                })
            }
            OnDevice::Gpu(on) => on.flocks[flock].read_later(backend.gpu_stream()).await?,
        };
        Ok(Box::pin(async move {
            let (bodies, attributes) = unordered.await?;
            let mut by_id = ById::new(capacity);
            by_id.add(&bodies);
            Ok((by_id.living()?, attributes))
        }))
    }
}
