//! How much memory the system gives this process.

/// The bytes that the machine, its control group and the process's own limits allow, whichever is least.
pub fn allowed() -> usize {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};
    let Ok(mut system) = sysinfo::System::new() else { return usize::MAX };
    let pid = sysinfo::Pid::from_u32(std::process::id());
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing(),
    );
    let of_process = system.process(pid).and_then(|process| process.cgroup_limits());
    let groups = [system.cgroup_limits(), of_process].into_iter().flatten();
    let bounds = groups.map(|group| group.total_memory).chain([system.total_memory()]);
    let known = bounds.filter(|bytes| *bytes > 0).filter_map(|bytes| bytes.try_into().ok());
    known.fold(address_space() / 3 * 2, usize::min)
}

/// The bytes that `ulimit` allows. Unlike the other bounds, this one counts unused stacks, and what the allocator has
/// mapped but freed.
pub fn address_space() -> usize {
    #[cfg(unix)]
    let bounds = {
        use rustix::process::{Resource, getrlimit};
        [Resource::Data, Resource::As].map(|resource| getrlimit(resource).current)
    };
    #[cfg(not(unix))]
    let bounds: [Option<u64>; 0] = [];
    bounds.into_iter().flatten().min().and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX)
}
