//! Choosing and opening a device, and turning its errors into values.

use std::collections::HashMap;
use std::fmt;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::Poll;

use super::kernel::{Kernel, KernelKey, uniform_layout};
use super::memory::{host_memory, integrated_gpu_memory};
use super::tuner::Kernels;
use super::wait::{block_on, poll_once};
use crate::error::{DEVICE_LOST, Diagnostic, Error, NO_ADAPTER, OUT_OF_MEMORY, Result};

/// The least size of a storage buffer. A binding must hold one element of its array, and none is larger than this.
const MIN_BUFFER_BYTES: u64 = 64;

/// The error, if any, that wgpu raised in one error scope.
type ScopeResult = Pin<Box<dyn Future<Output = Option<wgpu::Error>> + Send>>;

/// Where a world runs: the CPU, or a wgpu adapter. Every device gives the same bits. Clones share the device.
#[derive(Clone)]
pub struct Device {
    /// The open GPU, or `None` for the CPU.
    gpu: Option<Arc<Gpu>>,
    /// The limit in bytes that [`with_memory`](Self::with_memory) has set, if any.
    memory: Option<u64>,
    pub(crate) kernels: Kernels,
}

/// An open wgpu device.
pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: wgpu::Limits,
    /// The layout of bind group 0, which all kernels share.
    pub(super) uniform_layout: wgpu::BindGroupLayout,
    /// The query set for timestamps, which all streams share. The first stream creates it.
    pub(super) queries: OnceLock<wgpu::QuerySet>,
    info: wgpu::AdapterInfo,
    /// The cache of compiled pipelines.
    kernels: Mutex<HashMap<KernelKey, Kernel>>,
    /// Why the device was lost, once it has been.
    lost: Arc<OnceLock<String>>,
    /// Error scopes that a browser has yet to report on. A native driver reports at once.
    pending_scopes: Mutex<Vec<ScopeResult>>,
    /// A lock that is held during each submission.
    submit_lock: Mutex<()>,
    /// A piece of WGSL, and what to compile in its place. Tests use it to imitate a driver's bug.
    #[cfg(test)]
    pub fault: OnceLock<(&'static str, &'static str)>,
}

/// Returns an adapter's name and API, such as `llvmpipe [vulkan]`.
fn adapter_name(info: &wgpu::AdapterInfo) -> String {
    format!("{} [{}]", info.name, info.backend)
}

fn default_instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    wgpu::Instance::new(descriptor.with_env())
}

fn is_software(info: &wgpu::AdapterInfo) -> bool {
    info.device_type == wgpu::DeviceType::Cpu
}

impl Device {
    /// Returns the CPU device, which runs on rayon's current thread pool.
    pub fn cpu() -> Self {
        Self { gpu: None, memory: None, kernels: Kernels::Tuned }
    }

    /// Opens the best hardware GPU, or the CPU if there is none. Software adapters are slower than the CPU device.
    pub fn auto() -> Self {
        Self::named("auto").unwrap_or_else(|_| Self::cpu())
    }

    /// Opens the first hardware adapter that will open, or else the CPU.
    async fn best_of(adapters: &[wgpu::Adapter]) -> Self {
        for adapter in adapters {
            if !is_software(&adapter.get_info())
                && let Ok(device) = Self::open_async(adapter).await
            {
                return device;
            }
        }
        Self::cpu()
    }

    /// Opens a device by name: `auto`, `cpu`, `gpu` (the best adapter, software included), or part of an adapter's name
    /// in any letter case.
    pub fn named(name: &str) -> Result<Self> {
        block_on(Self::named_async(name))
    }

    /// The async form of [`named`](Self::named).
    pub async fn named_async(name: &str) -> Result<Self> {
        // The CPU needs no driver, so none is loaded for it.
        if name.eq_ignore_ascii_case("cpu") {
            return Ok(Self::cpu());
        }
        let adapters = Self::list_adapters(&default_instance()).await;
        Self::choose(name, &adapters).await
    }

    /// Opens the device that [`named`](Self::named) would, but from these adapters, of which the first is the best.
    #[doc(alias = "choose", alias = "select")]
    pub fn among(name: &str, adapters: &[wgpu::Adapter]) -> Result<Self> {
        block_on(Self::choose(name, adapters))
    }

    async fn choose(name: &str, adapters: &[wgpu::Adapter]) -> Result<Self> {
        let wanted = match name.to_lowercase().as_str() {
            "auto" => return Ok(Self::best_of(adapters).await),
            "cpu" => return Ok(Self::cpu()),
            "gpu" => String::new(),
            // The driver calls itself llvmpipe under both of its APIs.
            "lavapipe" => "llvmpipe".into(),
            part => part.into(),
        };
        let names: Vec<_> = adapters.iter().map(|adapter| adapter_name(&adapter.get_info())).collect();
        match names.iter().position(|known| known.to_lowercase().contains(&wanted)) {
            Some(index) => Self::open_async(&adapters[index]).await,
            None if names.is_empty() && cfg!(target_family = "wasm") => Err(Error::Device(format!(
                "device `{name}` {NO_ADAPTER}; use a browser with WebGPU, over HTTPS or on localhost, \
                 or the device `cpu`"
            ))),
            None if names.is_empty() => Err(Error::Device(format!(
                "device `{name}` {NO_ADAPTER}; install a Vulkan, Metal, DirectX 12 or OpenGL \
                 driver, or use the device `cpu`, which gives the same result"
            ))),
            None => Err(Diagnostic::new(format!("no adapter's name contains `{name}`"))
                .with_help(format!("the devices are: auto, cpu, gpu, {}", names.join(", ")))
                .into()),
        }
    }

    /// Lists the adapters that can run compute passes, best first. `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` narrow the
    /// list.
    pub fn adapters() -> Vec<wgpu::Adapter> {
        Self::adapters_of(&default_instance())
    }

    /// Lists the compute adapters of `instance`, best first. Use it for an instance that has a window's surface. A
    /// browser cannot list them without waiting, and gets none; use [`named_async`](Self::named_async) there.
    pub fn adapters_of(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
        block_on(async { Ok(Self::list_adapters(instance).await) }).unwrap_or_default()
    }

    async fn list_adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
        let mut adapters = if cfg!(target_family = "wasm") {
            // A browser offers one adapter, which on a laptop is the weaker unless it is asked for the other.
            let power_preference = wgpu::PowerPreference::HighPerformance;
            let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
            instance.request_adapter(&options).await.into_iter().collect()
        } else {
            instance.enumerate_adapters(wgpu::Backends::all()).await
        };
        adapters.retain(|adapter| {
            adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
                && adapter.get_info().name.to_lowercase().contains(&wanted)
        });
        let saves_power = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
        let preferred = if saves_power { wgpu::DeviceType::IntegratedGpu } else { wgpu::DeviceType::DiscreteGpu };
        // Each part of the key is a drawback, the worst first, and `false` sorts before `true`.
        adapters.sort_by_key(|adapter| {
            let info = adapter.get_info();
            let is_opengl = info.backend == wgpu::Backend::Gl;
            let is_swiftshader = info.name.contains("SwiftShader");
            (is_software(&info), info.device_type != preferred, is_opengl, is_swiftshader)
        });
        adapters
    }

    /// Opens `adapter` with all of its limits.
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        block_on(Self::open_async(adapter))
    }

    /// The async form of [`open`](Self::open).
    pub async fn open_async(adapter: &wgpu::Adapter) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("throng"),
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Error::Device(format!("cannot open {}: {error}", adapter_name(&adapter.get_info()))))?;
        let gpu = Gpu::new(&device, &queue);
        let lost = gpu.lost.clone();
        device.set_device_lost_callback(move |_, message| _ = lost.set(format!("{DEVICE_LOST}: {message}")));
        let lost = gpu.lost.clone();
        device.on_uncaptured_error(Arc::new(move |error| _ = lost.set(error.to_string())));
        Ok(Self { gpu: Some(Arc::new(gpu)), memory: None, kernels: Kernels::Tuned })
    }

    /// Borrows the caller's device. WebGPU's default limits are enough.
    pub fn from_wgpu(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { gpu: Some(Arc::new(Gpu::new(device, queue))), memory: None, kernels: Kernels::Tuned }
    }

    /// Refuses worlds that need more than `bytes`. wgpu cannot tell how much memory a discrete GPU has; without this,
    /// a world that is too large for one fails when it allocates.
    #[must_use]
    pub fn with_memory(self, bytes: u64) -> Self {
        Self { memory: Some(bytes), ..self }
    }

    /// Fixes which variants of the kernels run, to time or test them. The CPU has one of each.
    #[must_use]
    pub fn with_kernels(self, kernels: Kernels) -> Self {
        Self { kernels, ..self }
    }

    /// Returns the wgpu device and queue, or `None` for the CPU.
    pub fn wgpu(&self) -> Option<(&wgpu::Device, &wgpu::Queue)> {
        self.gpu.as_deref().map(|gpu| (&gpu.device, &gpu.queue))
    }

    /// Returns the device's name: `cpu`, or the adapter's name and API.
    pub fn name(&self) -> String {
        self.gpu.as_ref().map_or("cpu".into(), |gpu| adapter_name(&gpu.info))
    }

    /// Returns the adapter's driver and its version. It is empty for the CPU.
    pub fn driver(&self) -> String {
        match &self.gpu {
            Some(gpu) => format!("{} {}", gpu.info.driver, gpu.info.driver_info).trim().into(),
            None => String::new(),
        }
    }

    /// Returns whether this is a real GPU: neither the CPU device nor a software adapter.
    pub fn is_hardware(&self) -> bool {
        self.gpu.as_ref().is_some_and(|gpu| !is_software(&gpu.info))
    }

    /// Returns whether the driver has reset or lost this device. Nothing runs on it after that, but an earlier
    /// [`Checkpoint`](crate::Checkpoint) can be restored on any other device. It is always false for the CPU.
    pub fn is_lost(&self) -> bool {
        self.gpu.as_ref().is_some_and(|gpu| gpu.lost.get().is_some())
    }

    /// Returns the bytes that a world may take, where that is known: on the CPU, on a software adapter, and on an
    /// integrated GPU, whose memory is the host's.
    pub fn memory(&self) -> Option<u64> {
        self.memory.or_else(|| match self.gpu.as_ref().map(|gpu| gpu.info.device_type) {
            None | Some(wgpu::DeviceType::Cpu) => host_memory(),
            Some(wgpu::DeviceType::IntegratedGpu) => integrated_gpu_memory(),
            Some(_) => None,
        })
    }

    /// Runs `work` while no world submits anything to this device, as setting up a window's surface needs.
    #[cfg(feature = "window")]
    pub(crate) fn between_submissions<T>(&self, work: impl FnOnce() -> T) -> T {
        let _guard = self.gpu.as_ref().map(|gpu| gpu.submit_lock.lock().unwrap_or_else(PoisonError::into_inner));
        work()
    }

    pub(crate) fn gpu(&self) -> Option<&Arc<Gpu>> {
        self.gpu.as_ref()
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}

impl Gpu {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            device: device.clone(),
            queue: queue.clone(),
            limits: device.limits(),
            uniform_layout: uniform_layout(device),
            queries: OnceLock::new(),
            info: device.adapter_info(),
            kernels: Mutex::default(),
            lost: Arc::default(),
            pending_scopes: Mutex::default(),
            submit_lock: Mutex::default(),
            #[cfg(test)]
            fault: OnceLock::new(),
        }
    }

    pub(super) fn kernels(&self) -> MutexGuard<'_, HashMap<KernelKey, Kernel>> {
        self.kernels.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn submit(&self, commands: Option<wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        let _guard = self.submit_lock.lock().unwrap_or_else(PoisonError::into_inner);
        self.queue.submit(commands)
    }

    /// Returns roughly the most instructions in one submission. On the slowest GPU of this type, they take a fraction
    /// of the two seconds after which Windows resets a GPU (TDR).
    pub(super) fn budget(&self) -> u64 {
        match self.info.device_type {
            wgpu::DeviceType::DiscreteGpu | wgpu::DeviceType::Cpu => 1 << 37,
            _ => 1 << 34,
        }
    }

    /// Returns the most bytes in one storage binding, a multiple of 16. Offsets inside one stay within an `i32`.
    pub(crate) fn largest_binding(&self) -> u64 {
        let device_limit = self.limits.max_storage_buffer_binding_size.min(self.limits.max_buffer_size);
        let bytes = device_limit.min(i32::MAX as u64);
        bytes - bytes % 16
    }

    /// Creates a storage buffer of zeros, of at least `bytes`.
    pub(crate) fn storage(&self, label: &str, bytes: u64) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
        self.buffer(label, bytes.next_multiple_of(16).max(MIN_BUFFER_BYTES), usage)
    }

    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Makes the error for a failure of this GPU, which names the adapter and suggests the CPU.
    pub(super) fn failure(&self, cause: impl fmt::Display) -> Error {
        Error::Device(format!("{}: {cause}; the device `cpu` gives the same result", adapter_name(&self.info)))
    }

    /// Runs `work`, turning any error that wgpu raises meanwhile into a value. It waits only after such an error,
    /// and never in a browser, where the error comes from the next [`wait`](Self::wait) instead.
    pub(crate) fn guard<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let mut raised = None;
        for scope in scopes.into_iter().rev() {
            let mut popped: ScopeResult = Box::pin(scope.pop());
            match poll_once(popped.as_mut()) {
                Poll::Ready(error) => raised = raised.or(error),
                Poll::Pending => self.pending_scopes.lock().unwrap_or_else(PoisonError::into_inner).push(popped),
            }
        }
        // A lost device may be why this work failed, but wgpu reports that only when a poll finds the queue empty.
        #[cfg(not(target_family = "wasm"))]
        if raised.is_some() {
            _ = super::fatal::catch(|| self.device.poll(wgpu::PollType::wait_indefinitely()));
        }
        self.check(raised)?;
        result
    }

    /// Takes the error scopes that [`guard`](Self::guard) could not wait for.
    pub(super) fn take_pending_scopes(&self) -> Vec<ScopeResult> {
        std::mem::take(&mut self.pending_scopes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Fails if wgpu has `raised` an error, or if the device is lost.
    pub(crate) fn check(&self, raised: Option<wgpu::Error>) -> Result<()> {
        match (raised, self.lost.get()) {
            (Some(wgpu::Error::OutOfMemory { .. }), _) => Err(self.failure(OUT_OF_MEMORY)),
            (_, Some(cause)) => Err(self.failure(cause)),
            (Some(error), None) => Err(self.failure(error)),
            (None, None) => Ok(()),
        }
    }

    /// Notes that the device is lost, and returns the error for that.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn mark_lost(&self, cause: &str) -> Error {
        self.failure(self.lost.get_or_init(|| format!("{DEVICE_LOST}: {cause}")))
    }
}
