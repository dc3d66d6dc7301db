//! The layers of scent as one of a world's systems.

use async_trait::async_trait;

use super::cpu::CpuScent;
use super::gpu::GpuScent;
use super::spread::{MAX_SCENT, SpreadParams};
use crate::error::Result;
use crate::gpu::{Backend, OnDevice};
use crate::land::{FULL_SCENT, Scent, ScentBindings};
use crate::record::{PendingWriter, Reader, ensure_valid};
use crate::scene::Resolved;
use crate::system::{Context, Footprint, Listing, Saved, System, hash_in_order};

/// Every layer of scent, in the scene's order.
pub(crate) struct Scents {
    arrays: OnDevice<Layers<Scent, CpuScent>, Layers<ScentBindings, GpuScent>>,
}

/// The layers on one device.
struct Layers<Shared, Spreader> {
    /// For each layer, the arrays that flocks smell and lay on.
    shared: Vec<Shared>,
    /// For each layer, what diffuses and evaporates it.
    spreaders: Vec<Spreader>,
}

/// Returns how many cells each layer has.
fn cell_counts(scene: &Resolved) -> Vec<u32> {
    scene.scents.iter().map(|scent| scent.settings.cells.element_product()).collect()
}

impl Scents {
    pub(crate) fn new(backend: &Backend, scene: &Resolved) -> Result<Self> {
        let counts = cell_counts(scene);
        let Some(gpu) = backend.gpu() else {
            let blank = |&cells: &u32| Scent { amounts: vec![0; cells as usize], fresh: vec![0; cells as usize] };
            let shared = counts.iter().map(blank).collect();
            let spreaders = counts.iter().map(|&cells| CpuScent::new(cells as usize)).collect();
            return Ok(Self { arrays: OnDevice::Cpu(Layers { shared, spreaders }) });
        };
        gpu.guard(|| {
            let shared: Vec<_> = counts.iter().map(|&cells| ScentBindings::new(gpu, cells)).collect();
            let spreaders = shared.iter().map(|layer| GpuScent::new(gpu, layer)).collect::<Result<_>>()?;
            Ok(Self { arrays: OnDevice::Gpu(Layers { shared, spreaders }) })
        })
    }

    /// Returns each layer's arrays. The world must be on the CPU device.
    pub(crate) fn on_cpu(&self) -> &[Scent] {
        &self.arrays.cpu().shared
    }

    /// Returns each layer's arrays to change. The world must be on the CPU device.
    pub(crate) fn on_cpu_mut(&mut self) -> &mut [Scent] {
        &mut self.arrays.cpu_mut().shared
    }

    /// Returns each layer's buffers. The world must be on a GPU.
    pub(crate) fn on_gpu(&self) -> &[ScentBindings] {
        &self.arrays.gpu().shared
    }

    /// Adds what was laid on this tick, and then diffuses and evaporates every layer.
    pub(crate) fn step(&mut self, context: &mut Context) {
        for (layer, scent) in context.scene.scents.iter().enumerate() {
            let params = SpreadParams::new(&scent.settings, &context.scene.world);
            match &mut self.arrays {
                OnDevice::Cpu(device) => device.spreaders[layer].step(&params, &mut device.shared[layer]),
                OnDevice::Gpu(device) => device.spreaders[layer].step(&mut context.backend.gpu_stream().batch, &params),
            }
        }
    }

    /// Returns the amount in each cell of a layer, in which [`FULL_SCENT`] is 1.
    pub(crate) async fn read(&self, context: &mut Context<'_>, layer: usize) -> Result<Vec<u32>> {
        let cells = context.scene.scents[layer].settings.cells.element_product() as usize;
        match &self.arrays {
            OnDevice::Cpu(device) => Ok(device.shared[layer].amounts.clone()),
            OnDevice::Gpu(device) => context.backend.gpu_stream().read(&device.shared[layer].amounts, 0..cells).await,
        }
    }
}

#[async_trait]
impl System for Scents {
    fn footprints(scene: &Resolved, _on_gpu: bool) -> Vec<Footprint> {
        let layers = scene.scents.iter().zip(cell_counts(scene));
        // A layer has three arrays of words: its amounts, this tick's deposits, and the two merged.
        let footprint =
            |name: &str, cells: u32| Footprint { path: format!("scent.{name}"), arrays: vec![4 * u64::from(cells); 3] };
        layers.map(|(scent, cells)| footprint(&scent.name, cells)).collect()
    }

    async fn digest(&mut self, context: &mut Context, words: &mut Vec<u64>) -> Result<()> {
        for layer in 0..context.scene.scents.len() {
            words.push(hash_in_order(self.read(context, layer).await?));
        }
        Ok(())
    }

    async fn save(&mut self, context: &mut Context, to: &mut PendingWriter) -> Result<()> {
        for layer in 0..context.scene.scents.len() {
            let amounts = self.read(context, layer).await?;
            to.now.list(&amounts);
        }
        Ok(())
    }

    async fn decode(&self, context: &mut Context, from: &mut Reader) -> Result<Saved> {
        let mut layers = Vec::new();
        for cells in cell_counts(context.scene) {
            let amounts: Vec<u32> = from.list_of(cells as usize)?;
            ensure_valid(amounts.iter().all(|&amount| amount <= MAX_SCENT))?;
            layers.push(amounts);
        }
        Ok(Saved::new(layers))
    }

    async fn restore(&mut self, context: &mut Context, saved: Saved) -> Result<()> {
        let layers: Vec<Vec<u32>> = saved.into_inner();
        for (layer, amounts) in layers.into_iter().enumerate() {
            match &mut self.arrays {
                OnDevice::Cpu(device) => device.shared[layer].amounts = amounts,
                OnDevice::Gpu(device) => {
                    context.backend.gpu_stream().upload(&device.shared[layer].amounts, 0, &amounts).await?
                }
            }
        }
        Ok(())
    }

    async fn listings(&mut self, context: &mut Context) -> Result<Vec<Listing>> {
        let show = |amount: u32| format!("{:?}", f64::from(amount) / f64::from(FULL_SCENT));
        let mut listings = Vec::new();
        for (layer, scent) in context.scene.scents.iter().enumerate() {
            let amounts = self.read(context, layer).await?;
            listings.push(Listing::of_grid(format!("scent `{}`", scent.name), scent.settings.cells.x, &amounts, show));
        }
        Ok(listings)
    }
}
