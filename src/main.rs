use mimalloc::MiMalloc;
use triplewire_sparql::limits::memory::Counting;

/// glibc's allocator keeps what a thread has freed for that thread, so large requests on several
/// threads would add up, whatever the count says.
#[global_allocator]
static ALLOCATOR: Counting<MiMalloc> = Counting(MiMalloc);

fn main() -> std::process::ExitCode {
    triplewire::run()
}
