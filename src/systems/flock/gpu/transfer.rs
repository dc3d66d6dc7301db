//! Moving a whole flock between the host and a GPU.

use std::ops::Range;

use super::super::attributes::{AgentRecord, Attributes, SteerAccumulator};
use super::super::body::Body;
use super::super::homes::NewHomes;
use super::super::moving_homes::MOVING_HOMES;
use super::super::read::FlockCopy;
use super::{BodyWords, GpuFlock, MotionWords, spans};
use crate::error::Result;
use crate::gpu::{Later, Stream};

/// How many agents are moved between the host and the device at a time.
const TRANSFER_BATCH: u32 = 1 << 20;

impl GpuFlock {
    /// Replaces all the agents. `records` returns the living agents in a range of ids, and the other ids become free.
    pub(crate) async fn write(
        &mut self,
        stream: &mut Stream,
        records: impl Fn(Range<u32>) -> Vec<AgentRecord>,
    ) -> Result<()> {
        self.has_counts = false;
        for page in &self.arrays.pages {
            for ids in spans(page.slots.clone(), TRANSFER_BATCH) {
                let mut bodies: Vec<BodyWords> = ids.clone().map(|id| [0, 0, 0, id | Body::DEAD]).collect();
                let mut motions: Vec<MotionWords> = vec![[0; 2]; ids.len()];
                let mut all_attributes = vec![Attributes::default(); if self.directed { ids.len() } else { 0 }];
                for AgentRecord { body, attributes } in records(ids.clone()) {
                    let at = (body.id - ids.start) as usize;
                    bodies[at] = [body.position.x as u32, body.position.y as u32, body.fine, body.id];
                    motions[at] = [body.coarse, 0];
                    if self.directed {
                        all_attributes[at] = attributes;
                    }
                }
                let first = (ids.start - page.slots.start) as usize;
                stream.upload(&page.bodies, first, &bodies).await?;
                stream.upload(&page.motions, first, &motions).await?;
                stream.upload(&self.attributes, first, &all_attributes).await?;
            }
        }
        Ok(())
    }

    /// Replaces each id's home.
    pub(in super::super) async fn set_homes(&self, stream: &mut Stream, new_homes: &NewHomes<'_>) -> Result<()> {
        match new_homes {
            _ if !self.directed => Ok(()),
            NewHomes::Listed { first, homes } => stream.upload(&self.homes, *first as usize, homes).await,
            NewHomes::Moving { params, quantiles, colors } => {
                let mut buffer_of = |label: &str, words: &[u32]| -> Result<wgpu::Buffer> {
                    let buffer = stream.gpu.guard(|| Ok(stream.gpu.storage(label, size_of_val(words) as u64)))?;
                    stream.write(&buffer, 0, words)?;
                    Ok(buffer)
                };
                let quantiles = buffer_of("quantiles", &quantiles.words)?;
                let colors = buffer_of("colors", colors)?;
                self.run_on_pages(stream, &MOVING_HOMES, &[], params, &[("quantiles", &quantiles), ("colors", &colors)])
            }
        }
    }

    /// Returns the first `count` homes.
    #[cfg(feature = "export")]
    pub(crate) async fn read_homes(&self, stream: &mut Stream, count: usize) -> Result<Vec<super::Home>> {
        stream.read(&self.homes, 0..count).await
    }

    pub(crate) async fn set_tints(&self, stream: &mut Stream, tints: &[u32]) -> Result<()> {
        stream.upload(&self.tints, 0, tints).await
    }

    /// Returns the last tick's accumulators, by id.
    pub(crate) async fn read_accumulators(&self, stream: &mut Stream) -> Result<Vec<SteerAccumulator>> {
        stream.read(&self.accumulators, self.directed_ids()).await
    }

    /// Reads the flock back, and calls `visit` with the living agents, a batch at a time.
    pub(crate) async fn read(&self, stream: &mut Stream, mut visit: impl FnMut(&[Body])) -> Result<()> {
        for page in &self.arrays.pages {
            for span in spans(0..page.slots.len() as u32, TRANSFER_BATCH) {
                let span = span.start as usize..span.end as usize;
                let bodies = stream.read(&page.bodies, span.clone()).await?;
                let motions = stream.read(&page.motions, span).await?;
                visit(&living_bodies(bodies, motions));
            }
        }
        Ok(())
    }

    /// Copies the flock aside on the device, and returns its readback to come. The bodies are in no particular order.
    pub(crate) async fn read_later(&self, stream: &mut Stream) -> Result<Later<FlockCopy>> {
        let mut pages = Vec::new();
        for page in &self.arrays.pages {
            let bodies = stream.read_later(&page.bodies, page.slots.len()).await?;
            let motions = stream.read_later(&page.motions, page.slots.len()).await?;
            pages.push((bodies, motions));
        }
        let attributes = stream.read_later(&self.attributes, self.directed_ids().len()).await?;
        Ok(Box::pin(async move {
            let mut all = Vec::new();
            for (bodies, motions) in pages {
                all.extend(living_bodies(bodies.await?, motions.await?));
            }
            Ok(FlockCopy { bodies: all, attributes: attributes.await? })
        }))
    }
}

/// Joins a page's `bodies` and `motions`, and leaves out the free slots.
fn living_bodies(bodies: Vec<BodyWords>, motions: Vec<MotionWords>) -> Vec<Body> {
    let body = |([x, y, fine, id], [coarse, _rank]): (BodyWords, MotionWords)| Body {
        position: [x as i32, y as i32].into(),
        coarse,
        fine,
        id,
    };
    bodies.into_iter().zip(motions).map(body).filter(|body| !body.is_dead()).collect()
}
