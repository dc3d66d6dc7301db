//! A world in a page: building it, stepping it and changing it.

use throng::{Command, Device, Fit, Pixels, Prepared, Take, Value, View, World, wgpu};
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Outcome};
use crate::recovery::{Trace, step};
use crate::scene::Draft;
use crate::value::{components, from_js, list, table, to_js};

/// The take is given up when its live pictures pass this. Each checkpoint copies them, and a page has little memory.
const MAX_PICTURE_BYTES: usize = 128 << 20;

/// The most bytes of state on the CPU device. WebAssembly has 4 GiB in all, and frames and checkpoints need room too.
const CPU_MEMORY: u64 = 1 << 30;

#[wasm_bindgen]
pub struct Session {
    pub(crate) prepared: Prepared,
    pub(crate) world: World,
    /// The take that is being played, which may be empty.
    pub(crate) take: Take,
    pub(crate) fit: Fit,
    /// The view that keeps the trails, once something has been drawn.
    pub(crate) view: Option<View>,
    /// What a world on a GPU is drawn into.
    pub(crate) texture: Option<wgpu::Texture>,
    pub(crate) trace: Trace,
    /// Whether every command is kept for a take. Otherwise only those that a recovery would need are.
    pub(crate) keeps_take: bool,
    /// The bytes that live pictures take in the text of the take.
    picture_bytes: usize,
}

/// Opens the device `auto`, `gpu` or `cpu`. For a scene with a rule, `auto` takes even a software adapter.
pub async fn open_device(name: &str, prepared: &Prepared) -> Outcome<Device> {
    if name == "auto"
        && prepared.scene().needs_adapter()
        && let Ok(device) = Device::named_async("gpu").await
    {
        return Ok(device);
    }
    let device = Device::named_async(name).await?;
    Ok(if device.wgpu().is_some() { device } else { device.with_memory(CPU_MEMORY) })
}

#[wasm_bindgen]
impl Session {
    pub async fn start(draft: Draft, device: String, fit: String) -> Outcome<Self> {
        let fit = match fit.as_str() {
            "contain" => Fit::Contain,
            "cover" => Fit::Cover,
            "stretch" => Fit::Stretch,
            _ => return Err(Failure::invalid(format!("`fit` is \"{fit}\", but must be contain, cover or stretch"))),
        };
        let prepared = draft.scene.prepare()?;
        let device = open_device(&device, &prepared).await?;
        let mut world = World::from_prepared_async(&prepared, device).await?;
        world.play(draft.take.clone())?;
        Ok(Self {
            prepared,
            world,
            take: draft.take,
            fit,
            view: None,
            texture: None,
            trace: Trace::default(),
            keeps_take: true,
            picture_bytes: 0,
        })
    }

    /// Returns a `WorldFacts`.
    pub fn facts(&self) -> JsValue {
        let world = &self.world;
        let device = world.device();
        let mut facts: Vec<(&str, Value)> = vec![
            ("device", if device.wgpu().is_some() { "gpu" } else { "cpu" }.into()),
            ("isHardware", device.is_hardware().into()),
            ("size", world.size().to_array().into()),
            ("shape", world.picture_shape().to_array().into()),
            ("tickRate", world.tick_rate().into()),
            ("followsPointer", (!world.pointer_paths().is_empty()).into()),
            ("flocks", list(world.flock_names())),
            ("warnings", list([world.warnings(), world.doubts(&self.take)].concat())),
        ];
        facts.extend(world.depth().map(|depth| ("depth", depth.into())));
        facts.extend(world.loop_ticks().map(|ticks| ("loopTicks", ticks.into())));
        to_js(&table(facts))
    }

    pub fn tick(&self) -> f64 {
        self.world.tick() as f64
    }

    pub async fn step(&mut self, ticks: u32) -> Outcome {
        step(&mut self.world, self.view.as_mut(), ticks.into()).await?;
        self.world.wait_async().await?;
        self.note_progress().await
    }

    /// Applies the commands in a table that is written as an `[[event]]` is.
    pub async fn apply(&mut self, commands: JsValue) -> Outcome {
        for command in Command::read(&from_js(&commands)?)? {
            self.world.apply_async(command).await?;
        }
        self.note_progress().await
    }

    pub async fn show(&mut self, mask: String, width: u32, height: u32, rgba: Vec<u8>) -> Outcome {
        self.world.show_async(&mask, Pixels::new([width, height], rgba)?).await?;
        let bytes = self.world.recorded().last().map_or(0, |(tick, command)| Take::line(*tick, Some(command)).len());
        self.trace.picture_bytes_since = self.trace.picture_bytes_since.saturating_add(bytes);
        if self.keeps_take {
            self.picture_bytes += bytes;
            self.keeps_take = self.picture_bytes <= MAX_PICTURE_BYTES;
        }
        self.note_progress().await
    }

    /// A scene for the plain build has no curve that follows audio, so there this does nothing.
    #[cfg_attr(not(feature = "full"), expect(unused_variables))]
    pub async fn hear(&mut self, samples: Vec<f32>, rate: u32) -> Outcome {
        #[cfg(feature = "full")]
        self.world.hear_async(&samples, rate).await?;
        self.note_progress().await
    }

    /// Moves `world.pointer` to a pixel of the view, if anything follows it.
    #[wasm_bindgen(js_name = movePointer)]
    pub async fn move_pointer(&mut self, x: f64, y: f64) -> Outcome {
        let Some(view) = self.view.as_ref().filter(|_| !self.world.pointer_paths().is_empty()) else { return Ok(()) };
        let size = self.world.size().extend(self.world.depth().unwrap_or(0.0));
        let point = view.point_at_3d(&self.world, [x, y]).min(size).max(Default::default());
        self.world.set_async("world.pointer", list(components(&self.world, point))).await?;
        self.note_progress().await
    }

    pub fn get(&self, path: &str) -> Outcome<JsValue> {
        Ok(to_js(&self.world.get(path)?))
    }

    /// Returns a `Parameter` for each of the world's paths.
    pub fn parameters(&self) -> Outcome<JsValue> {
        let mut described = Vec::new();
        for (path, parameter) in self.world.paths() {
            let value = self.world.get(&path)?;
            let mut entries: Vec<(&str, Value)> = vec![
                ("isWhole", matches!(value, Value::Integer(_)).into()),
                ("value", value),
                ("help", parameter.help().into()),
                ("unit", parameter.unit().into()),
                ("isLive", parameter.is_live().into()),
                ("choices", list(parameter.choices().iter().copied())),
            ];
            entries.extend(parameter.range().map(|range| ("range", [*range.start(), *range.end()].into())));
            entries.extend(self.world.curve(&path).map(|curve| ("curve", curve)));
            entries.push(("path", path.into()));
            described.push(table(entries));
        }
        Ok(to_js(&list(described)))
    }

    /// Returns the text of a take of the run so far.
    pub fn take(&self) -> Outcome<String> {
        if self.picture_bytes > MAX_PICTURE_BYTES {
            return Err(Failure::invalid(format!(
                "there is no take, since its live pictures passed the limit of {} MiB; give the mask a `threshold`, or a \
                 lower `resolution`",
                MAX_PICTURE_BYTES >> 20
            )));
        }
        if !self.keeps_take {
            return Err(Failure::invalid("there is no take, since the world has stopped recording"));
        }
        Ok(self.world.begin_take().with_commands(self.world.recorded().to_vec(), self.world.tick()).to_text())
    }

    #[wasm_bindgen(js_name = stopRecording)]
    pub fn stop_recording(&mut self) {
        self.keeps_take = false;
    }
}
