//! How much of the host's memory is free.

/// Allocations under this size are not worth asking the system about.
const MIN_CHECKED_BYTES: u64 = 1 << 20;
/// Memory that is kept free for the program's own small allocations.
const RESERVED_BYTES: u64 = 64 << 20;
/// Bytes in the "MB" of a message.
const MEGABYTE: u64 = 1_000_000;

/// Returns the bytes that this process can still allocate: free memory, within its container's limit and its own.
/// Returns `None` if the system does not say.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn host_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let free = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let in_container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    [free, in_container, address_space_left(&mut system)].into_iter().flatten().min()
}

/// Returns the bytes that WebAssembly's 4 GiB can still grow by, up to the 2 GiB that one allocation can have.
#[cfg(target_family = "wasm")]
pub(crate) fn host_memory() -> Option<u64> {
    const PAGE_BYTES: u64 = 1 << 16;
    let in_use = std::arch::wasm32::memory_size::<0>() as u64 * PAGE_BYTES;
    Some(((1 << 32) - in_use).min(1 << 31))
}

/// Returns the bytes left under `ulimit -v` and `ulimit -d`, or `None` if neither is set.
#[cfg(unix)]
fn address_space_left(system: &mut sysinfo::System) -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};

    let address_limit = getrlimit(Resource::As).current;
    let data_limit = getrlimit(Resource::Data).current;
    if address_limit.is_none() && data_limit.is_none() {
        return None;
    }
    let id = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[id]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    let process = system.process(id)?;
    let addresses_left = address_limit.map(|limit| limit.saturating_sub(process.virtual_memory()));
    let data_left = data_limit.map(|limit| limit.saturating_sub(process.memory()));
    [addresses_left, data_left].into_iter().flatten().min()
}

#[cfg(not(any(unix, target_family = "wasm")))]
fn address_space_left(_: &mut sysinfo::System) -> Option<u64> {
    None
}

/// Refuses work that needs more `bytes` than the host has free. The message starts "it needs".
pub(crate) fn check_memory(bytes: u64) -> Result<(), String> {
    if bytes < MIN_CHECKED_BYTES {
        return Ok(());
    }
    match host_memory() {
        Some(free) if bytes.saturating_add(RESERVED_BYTES) > free => Err(format!(
            "it needs about {} MB of memory, and {} MB are free",
            bytes.div_ceil(MEGABYTE),
            free.saturating_sub(RESERVED_BYTES) / MEGABYTE
        )),
        _ => Ok(()),
    }
}

/// Returns the bytes that an integrated GPU may take: three quarters of the host's memory. Beyond that, Metal drops the
/// work and reports no error.
#[cfg(not(target_family = "wasm"))]
pub(super) fn integrated_gpu_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.total_memory() / 4 * 3).filter(|&bytes| bytes > 0)
}

#[cfg(target_family = "wasm")]
pub(super) fn integrated_gpu_memory() -> Option<u64> {
    None
}
