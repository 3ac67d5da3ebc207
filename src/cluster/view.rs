//! What a worker tells its partitions after each heartbeat.

use std::time::Instant;

use triplewire_sparql::term::Time;

#[derive(Clone, Copy)]
pub struct ClusterView {
    /// JetStream has every event from before this time, of all front ends that have a lease.
    pub low_watermark: Option<Time>,
    /// From then on, other workers may take this one for gone.
    pub lease_end: Instant,
    pub is_stopping: bool,
}
