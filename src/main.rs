use mimalloc::MiMalloc;
use triplewire::CountingAllocator;

/// glibc's allocator keeps what a thread has freed for that thread, so large requests on several
/// threads would add up, whatever the count says.
#[global_allocator]
static ALLOCATOR: CountingAllocator<MiMalloc> = CountingAllocator(MiMalloc);

fn main() -> std::process::ExitCode {
    triplewire::run()
}
