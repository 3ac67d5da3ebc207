//! One run of a cluster: clients call, faults strike, members start again, and then the faults end.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use fastrand::Rng;
use futures_util::FutureExt;
use tokio::sync::oneshot;

use super::members::{ReadyFront, Setup};
use super::network::{Connection, Network};
use super::scheduler::{Process, Scheduler, lock};
use crate::config::{Limits, NATS_PIECE_BYTES};
use crate::simulation::START;
use crate::simulation::disk::Disk;
use crate::simulation::outside::Outside;
use crate::simulation::workload::Call;

const WORKERS: usize = 3;

pub struct World {
    random: Rng,
    pub setup: Setup,
    pub scheduler: Scheduler,
    pub network: Network,
    /// The front ends come first.
    machines: Vec<Machine>,
    pub front_count: usize,
    /// The first machine that faults may strike. Some runs spare their front ends.
    first_victim: usize,
    /// The clients' requests by their numbers.
    pub requests: Arc<Mutex<BTreeMap<usize, Request>>>,
    /// How often a worker has taken a partition.
    pub claims: Arc<AtomicUsize>,
}

#[derive(Clone)]
pub struct Request {
    pub call: Call,
    pub front: usize,
    pub is_acknowledged: bool,
}

struct Machine {
    /// Only a front end has a disk.
    disk: Option<Disk>,
    skew_millis: i64,
    life: Option<Life>,
    /// The steady time at which a machine without a process starts a new one.
    start_at: Duration,
}

struct Life {
    process: Process,
    connection: Connection,
    role: Role,
}

enum Role {
    Front(Arc<OnceLock<ReadyFront>>),
    /// The worker stops in order when this sender is dropped.
    Worker {
        _stop: oneshot::Sender<()>,
    },
}

impl World {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let outside = Outside::new(random.fork(), START);
        outside.state().hang_time = Duration::from_secs(4);
        let limits = Limits {
            max_journal: random.choice([3_000, 20_000, 1 << 20]).unwrap(),
            // A small cache makes the engines write and read their state between snapshots too.
            max_memory: random.choice([32 << 10, 1 << 30]).unwrap(),
            ..Limits::default()
        };
        let lease = Duration::from_millis(random.u64(1_000..=3_000));
        let setup =
            Setup { partitions: random.u32(2..=3), lease, limits, outside: outside.clone() };
        let scheduler = Scheduler::new(random.fork(), outside);
        let network = Network::new(&scheduler, setup.found_cluster(), random.fork());
        let front_count = random.usize(1..=2);
        let machines = Vec::from_iter((0..front_count + WORKERS).map(|index| Machine {
            disk: (index < front_count).then(|| Disk::new(random.fork())),
            skew_millis: random.i64(-300..=300),
            life: None,
            start_at: Duration::from_millis(random.u64(..500)),
        }));
        Self {
            first_victim: if random.u8(..3) == 0 { front_count } else { 0 },
            random,
            setup,
            scheduler,
            network,
            machines,
            front_count,
            requests: Arc::default(),
            claims: Arc::default(),
        }
    }

    pub fn run_with_faults(&mut self, steps: usize) {
        self.network.state().fault_rate = self.random.choice([0.0, 0.01, 0.03, 0.1]).unwrap();
        self.setup.outside.state().unreliability = self.random.choice([0.0, 0.1, 0.3]).unwrap();
        for _ in 0..steps {
            self.start_due_machines();
            for _ in 0..self.random.choice([0, 0, 1, 1, 2]).unwrap() {
                self.make_request();
            }
            // Many faults strike while the request is still on its way through the cluster.
            self.scheduler.run_for(Duration::from_millis(self.random.u64(..40)));
            if self.random.u8(..3) == 0 {
                self.inject_fault();
            }
            self.scheduler.run_for(Duration::from_millis(self.random.u64(..700)));
        }
    }

    /// Ends the faults, starts all machines, and posts again what was not acknowledged.
    pub fn recover(&mut self) {
        self.network.state().fault_rate = 0.0;
        self.setup.outside.state().unreliability = 0.0;
        for machine in &mut self.machines {
            machine.start_at = Duration::ZERO;
        }
        self.start_due_machines();
        let are_ready = |world: &Self| (0..world.front_count).all(|at| world.front(at).is_some());
        assert!(self.run_until(are_ready), "a front end does not start");
        let requests = lock(&self.requests).clone();
        for (number, request) in requests {
            if matches!(request.call, Call::Post(_)) && !request.is_acknowledged {
                self.send(number);
            }
        }
    }

    /// Returns whether the condition came true within a time that no recovery needs.
    pub fn run_until(&self, mut is_done: impl FnMut(&Self) -> bool) -> bool {
        for _ in 0..600 {
            if is_done(self) {
                return true;
            }
            self.scheduler.run_for(Duration::from_millis(500));
        }
        false
    }

    pub fn front(&self, index: usize) -> Option<&ReadyFront> {
        match &self.machines[index].life.as_ref()?.role {
            Role::Front(ready) => ready.get(),
            Role::Worker { .. } => None,
        }
    }

    fn start_due_machines(&mut self) {
        for (index, machine) in self.machines.iter_mut().enumerate() {
            if machine.life.is_some() || machine.start_at > self.scheduler.now() {
                continue;
            }
            let process = self.scheduler.process(machine.skew_millis);
            let connection = self.network.connect();
            let cluster = self.setup.cluster(&process, &connection);
            let role = match &machine.disk {
                Some(disk) => {
                    disk.state().revive(self.random.bool());
                    Role::Front(self.setup.start_front(index, disk, cluster))
                }
                None => {
                    let claims = self.claims.clone();
                    let count_claim = move || _ = claims.fetch_add(1, Ordering::Relaxed);
                    Role::Worker { _stop: self.setup.start_worker(cluster, count_claim) }
                }
            };
            machine.life = Some(Life { process, connection, role });
        }
    }

    fn make_request(&mut self) {
        let number = lock(&self.requests).len();
        let call = match self.random.u8(..100) {
            0..75 => Call::Post(self.random.u8(..4)),
            // Its record takes two messages.
            75 => {
                let text = "x".repeat(NATS_PIECE_BYTES);
                Call::update(number, &format!("INSERT DATA {{ :long :text '{number}{text}' }}"))
            }
            _ => Call::update(number, "INSERT DATA { }"),
        };
        // The order of a key's events holds only if they all go to one front end.
        let front = match call {
            Call::Post(key) => usize::from(key) % self.front_count,
            Call::Update(_) => self.random.usize(..self.front_count),
        };
        lock(&self.requests).insert(number, Request { call, front, is_acknowledged: false });
        self.send(number);
    }

    /// Sends a request to its front end, if that takes requests.
    fn send(&self, number: usize) {
        let Request { call, front, .. } = lock(&self.requests)[&number].clone();
        let (Some(life), Some(ready)) = (&self.machines[front].life, self.front(front)) else {
            return;
        };
        let data = ready.data.clone();
        let requests = self.requests.clone();
        let client = async move {
            call.send(number, &data).await.expect("a front end has refused a request");
            lock(&requests).get_mut(&number).unwrap().is_acknowledged = true;
        };
        life.process.runtime().spawn(client.boxed());
    }

    fn inject_fault(&mut self) {
        // About two faults in three outlast the lease.
        let duration = self.setup.lease.mul_f64(3.0 * self.random.f64());
        let victim = self.random.usize(self.first_victim..self.machines.len());
        let kind = self.random.u8(..14);
        if kind == 0 {
            for life in self.machines[self.first_victim..].iter().flat_map(|machine| &machine.life)
            {
                life.connection.cut(duration, self.random.bool());
            }
            return;
        }
        let machine = &mut self.machines[victim];
        let Some(life) = &machine.life else { return };
        match kind {
            1..4 => life.process.pause(duration),
            4..6 => life.connection.cut(duration, self.random.bool()),
            10.. => life.connection.stall_at_next_entry(duration + self.setup.lease),
            _ => {
                if let Some(disk) = &machine.disk {
                    disk.state().is_dead = true;
                }
                let is_orderly = kind == 6 && machine.disk.is_none();
                if !is_orderly {
                    life.process.kill();
                }
                machine.life = None;
                machine.start_at = self.scheduler.now() + duration;
            }
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // A database that is dropped on a dead disk does not spend time on a last checkpoint.
        for disk in self.machines.iter().flat_map(|machine| &machine.disk) {
            disk.state().is_dead = true;
        }
        self.scheduler.shut_down();
    }
}
