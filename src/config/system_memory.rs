//! How much memory the system gives this process.

/// What the machine, its control group and the process's own limits allow, whichever is least.
pub fn allowed() -> usize {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate};
    let Ok(mut system) = sysinfo::System::new() else { return usize::MAX };
    let own = sysinfo::Pid::from_u32(std::process::id());
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing(),
    );
    let groups = [system.cgroup_limits(), system.process(own).and_then(|it| it.cgroup_limits())];
    let bounds = groups.into_iter().flatten().map(|it| it.total_memory);
    let bounds = bounds.chain([system.total_memory()]).filter(|it| *it > 0);
    bounds.filter_map(|it| it.try_into().ok()).fold(address_space() / 3 * 2, usize::min)
}

/// What `ulimit` allows. Unlike the other bounds, it counts unused stacks, and what the allocator has
/// mapped but freed.
pub fn address_space() -> usize {
    #[cfg(unix)]
    let bounds = {
        use rustix::process::{Resource, getrlimit};
        [Resource::Data, Resource::As].map(|it| getrlimit(it).current)
    };
    #[cfg(not(unix))]
    let bounds: [Option<u64>; 0] = [];
    bounds.into_iter().flatten().min().and_then(|it| it.try_into().ok()).unwrap_or(usize::MAX)
}
