//! Reading a session's world.

use js_sys::{Array, Float64Array, Int16Array, Uint8Array};
use throng::{Agent, Grid, Value, World, wgpu};
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Outcome};
use crate::session::Session;
use crate::value::{components, list, table, to_js, vector_of};

/// The bytes of one agent in a buffer: x, y, vx and vy as `f32`.
const AGENT_BYTES: u64 = 16;
/// The largest flock that is read as one array, which then takes 512 MiB.
const MAX_AGENTS_READ: u32 = 1 << 24;

fn described(world: &World, agent: Agent) -> Value {
    let [position, velocity] = [agent.position_3d(), agent.velocity_3d()].map(|vector| list(components(world, vector)));
    table([("id", agent.id.into()), ("position", position), ("velocity", velocity)])
}

/// Returns a grid's columns, its rows and `cells`.
fn with_size<T: Copy>(grid: &Grid<T>, cells: JsValue) -> Array {
    let [columns, rows] = grid.size();
    Array::of3(&columns.into(), &rows.into(), &cells)
}

/// A buffer that a flock is written into.
#[wasm_bindgen]
pub struct AgentBuffer(wgpu::Buffer);

#[wasm_bindgen]
impl AgentBuffer {
    /// Returns the `GPUBuffer`.
    pub fn raw(&self) -> JsValue {
        self.0.as_webgpu().cloned().into()
    }
}

#[wasm_bindgen]
impl Session {
    pub async fn digest(&mut self) -> Outcome<String> {
        Ok(self.world.digest_async().await?.to_string())
    }

    pub async fn stats(&mut self) -> Outcome<JsValue> {
        let figures = self.world.stats_async().await?.figures();
        Ok(to_js(&table(figures.into_iter().map(|(name, figure)| (name, figure.into())))))
    }

    pub async fn count(&mut self, flock: String) -> Outcome<u32> {
        Ok(self.world.count_async(&flock).await?)
    }

    /// Returns x, y, vx and vy for each id up to the flock's capacity, or NaNs where it is free. In 3D, z and vz follow y
    /// and vy.
    pub async fn agents(&mut self, flock: String) -> Outcome<Vec<f64>> {
        let capacity = self.world.capacity(&flock)?;
        if capacity > MAX_AGENTS_READ {
            let message = format!("`agents` reads at most {MAX_AGENTS_READ} agents; use `agentBuffer` or `agentsIn`");
            return Err(Failure::invalid(message));
        }
        if self.world.depth().is_some() {
            let mut rows = vec![[0.0; 6]; capacity as usize];
            self.world.agents_into_3d_async(&flock, &mut rows).await?;
            return Ok(rows.into_flattened());
        }
        let mut rows = vec![[0.0; 4]; capacity as usize];
        self.world.agents_into_async(&flock, &mut rows).await?;
        Ok(rows.into_flattened())
    }

    pub async fn nearest(&mut self, flock: String, point: Vec<f64>) -> Outcome<JsValue> {
        let agent = self.world.nearest_async(&flock, vector_of(&point)?).await?;
        Ok(agent.map_or(JsValue::UNDEFINED, |agent| to_js(&described(&self.world, agent))))
    }

    #[wasm_bindgen(js_name = agentsIn)]
    pub async fn agents_in(&mut self, flock: String, corner: Vec<f64>, size: Vec<f64>) -> Outcome<JsValue> {
        let agents = self.world.agents_in_async(&flock, vector_of(&corner)?, vector_of(&size)?).await?;
        Ok(to_js(&list(agents.into_iter().map(|agent| described(&self.world, agent)))))
    }

    #[wasm_bindgen(js_name = hashCell)]
    pub fn hash_cell(&self, flock: &str) -> Outcome<Vec<f64>> {
        Ok(self.world.hash_cell(flock)?.to_array().into())
    }

    pub async fn terrain(&mut self) -> Outcome<Array> {
        let grid = self.world.terrain_async().await?;
        let numbers: Vec<u8> = grid.cells().iter().map(|&material| material as u8).collect();
        Ok(with_size(&grid, Uint8Array::from(&numbers[..]).into()))
    }

    pub async fn scent(&mut self, name: String) -> Outcome<Array> {
        let grid = self.world.scent_async(&name).await?;
        Ok(with_size(&grid, Float64Array::from(grid.cells()).into()))
    }

    pub async fn route(&mut self, name: String) -> Outcome<Array> {
        let grid = self.world.route_async(&name).await?;
        let distances: Vec<f64> = grid.cells().iter().map(|distance| distance.unwrap_or(f64::INFINITY)).collect();
        Ok(with_size(&grid, Float64Array::from(&distances[..]).into()))
    }

    /// Returns the scene's mono samples and their rate, if it has a sound.
    pub fn sound(&self) -> Option<Array> {
        self.world.sound().map(|(samples, rate)| Array::of2(&Int16Array::from(samples), &rate.into()))
    }

    #[wasm_bindgen(js_name = newAgentBuffer)]
    pub fn new_agent_buffer(&self, flock: &str) -> Outcome<AgentBuffer> {
        let on_cpu = || Failure::invalid("a world on the CPU device has no buffers; read its `agents` instead");
        let (device, _) = self.world.device().wgpu().ok_or_else(on_cpu)?;
        Ok(AgentBuffer(device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("agents"),
            size: AGENT_BYTES * u64::from(self.world.capacity(flock)?.max(1)),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        })))
    }

    #[wasm_bindgen(js_name = writeAgents)]
    pub async fn write_agents(&mut self, flock: String, buffer: &AgentBuffer) -> Outcome {
        Ok(self.world.write_agents_async(&flock, &buffer.0).await?)
    }
}
