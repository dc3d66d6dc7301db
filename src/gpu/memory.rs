//! How much of the host's memory there is to take.

/// Allocations under this size are not worth asking the system about.
const SMALL: u64 = 1 << 20;
/// What is left over for the program's own small allocations.
const SPARE: u64 = 64 << 20;

/// The bytes that this process can still take: what is free, within its container's limit and its own.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn host_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    let free = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    let in_container = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    [free, in_container, address_space_left(&mut system)].into_iter().flatten().min()
}

/// A browser does not say how much memory there is.
#[cfg(target_family = "wasm")]
pub(crate) fn host_memory() -> Option<u64> {
    None
}

/// What `ulimit -v` and `ulimit -d` leave, if either is set.
#[cfg(unix)]
fn address_space_left(system: &mut sysinfo::System) -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};

    let [of_addresses, of_data] = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
    of_addresses.or(of_data)?;
    let id = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[id]),
        false,
        ProcessRefreshKind::nothing().with_memory(),
    );
    let process = system.process(id)?;
    let addresses = of_addresses.map(|limit| limit.saturating_sub(process.virtual_memory()));
    let data = of_data.map(|limit| limit.saturating_sub(process.memory()));
    addresses.into_iter().chain(data).min()
}

#[cfg(not(any(unix, target_family = "wasm")))]
fn address_space_left(_: &mut sysinfo::System) -> Option<u64> {
    None
}

/// Refuses work that needs more `bytes` than there are. The refusal starts "it needs".
pub(crate) fn check_memory(bytes: u64) -> Result<(), String> {
    match (bytes >= SMALL).then(host_memory).flatten() {
        Some(free) if bytes.saturating_add(SPARE) > free => Err(format!(
            "it needs about {} MB of memory, and {} MB are free",
            bytes.div_ceil(1_000_000),
            free.saturating_sub(SPARE) / 1_000_000
        )),
        _ => Ok(()),
    }
}

/// What an integrated GPU may take of the host's memory. Metal reports no error beyond that, and drops the work.
#[cfg(not(target_family = "wasm"))]
pub(super) fn shared_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.total_memory() / 4 * 3).filter(|&bytes| bytes > 0)
}

#[cfg(target_family = "wasm")]
pub(super) fn shared_memory() -> Option<u64> {
    None
}
